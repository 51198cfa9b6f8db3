//! Shapes and motions, each with its twin for the oracle.

use crate::Input;
use hitsense::parry3d::shape::Capsule;
use hitsense::{Collider, Motion, Pose, SharedShape, Vec3};
use oracle::{Blade, Kind, Mesh, Model, Random, Sweep};

/// One motion, for the crate and for the oracle.
#[derive(Clone, Copy, Debug)]
pub struct Travel {
    pub motion: Motion,
    pub exact: oracle::Motion,
}

impl Travel {
    pub fn still(pose: Pose) -> Self {
        Self { motion: pose.into(), exact: oracle::Motion::still(pose) }
    }

    pub fn screw(start: Pose, end: Pose) -> Self {
        Self { motion: Motion::screw(start, end), exact: oracle::Motion::screw(start, end) }
    }

    pub fn about(start: Pose, end: Pose, pivot: Vec3) -> Self {
        let exact = oracle::Motion::about_local_pivot(start, end, pivot.into());
        Self { motion: Motion::about(start, end, pivot), exact }
    }

    pub fn about_moving(start: Pose, end: Pose, [first, last]: [Vec3; 2]) -> Self {
        let exact = oracle::Motion::about_world_pivot(start, end, first.into(), last.into());
        Self { motion: Motion::about_moving(start, end, first, last), exact }
    }
}

/// A shape on its way through a step.
pub struct Body {
    pub shape: SharedShape,
    pub model: Model,
    pub travel: Travel,
}

impl Body {
    pub fn collider(&self) -> Collider<'_> {
        Collider::new(&*self.shape, self.travel.motion)
    }

    /// The oracle's view of a capsule that travels while this body does.
    pub fn swept_by(&self, capsule: &Capsule, travel: &Travel) -> Sweep<'_> {
        let [hilt, tip] = [capsule.segment.a, capsule.segment.b].map(Into::into);
        Sweep {
            blade: Blade { hilt, tip, radius: capsule.radius.into() },
            blade_motion: travel.exact,
            model: &self.model,
            model_motion: self.travel.exact,
        }
    }
}

impl std::fmt::Debug for Body {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:?} on {:?}", self.shape.as_typed_shape(), self.travel.motion)
    }
}

impl Input<'_> {
    /// A shape on the grid, which may be flat or a point, or a random one of any kind.
    pub fn shape(&mut self) -> SharedShape {
        match self.below(16) {
            0 => SharedShape::ball(self.size()),
            1 => SharedShape::cuboid(self.size(), self.size(), self.size()),
            2 => SharedShape::new(self.capsule()),
            3 => SharedShape::cylinder(self.size(), self.size()),
            4 => SharedShape::cone(self.size(), self.size()),
            5 => SharedShape::triangle(self.point(), self.point(), self.point()),
            6 => SharedShape::round_cuboid(self.size(), self.size(), self.size(), self.size()),
            7 => Mesh::cuboid(self.point().abs() / 2.0).shape(),
            8 => {
                let child =
                    |_| (self.pose(Vec3::ZERO), SharedShape::cuboid(0.25, self.size(), 0.5));
                SharedShape::compound((0..3).map(child).collect())
            }
            _ => Random::new(self.seed()).shape(self.pick(&Kind::ALL)),
        }
    }

    pub fn capsule(&mut self) -> Capsule {
        Capsule::new(self.point() / 2.0, self.point() / 2.0, self.size() / 2.0)
    }

    /// Where something at `pose` is a step later.
    pub fn pose_after(&mut self, pose: Pose) -> Pose {
        Pose::from_parts(pose.translation + self.point(), (self.turn() * pose.rotation).normalize())
    }

    pub fn travel(&mut self, site: Vec3) -> Travel {
        let start = self.pose(site);
        match self.below(4) {
            0 => Travel::still(start),
            1 => Travel::screw(start, self.pose_after(start)),
            2 => Travel::about(start, self.pose_after(start), self.point() / 2.0),
            _ => Travel::about_moving(start, self.pose_after(start), self.pivots(site)),
        }
    }

    pub fn pivots(&mut self, site: Vec3) -> [Vec3; 2] {
        [(); 2].map(|()| site + self.point() / 2.0)
    }

    pub fn body(&mut self, site: Vec3) -> Body {
        let shape = self.shape();
        Body { model: Model::new(&*shape), shape, travel: self.travel(site) }
    }
}
