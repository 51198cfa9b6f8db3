//! Random shapes, motions and queries in one part of space, for tests of whole worlds.
//!
//! A share of everything sits on a grid, where ties and exact touches are common.

use hitsense::parry3d::shape::Capsule;
use hitsense::{Motion, Pose, Ray, SharedShape, Sweep, Vec3};
use oracle::{Kind, Mesh, Random};
use std::ops::Range;

pub struct Stage {
    pub random: Random,
    centre: Vec3,
    reach: f32,
    /// Shapes that many colliders share.
    stock: [SharedShape; 3],
}

impl Stage {
    /// A cube that reaches `reach` from `centre` along each axis.
    pub fn new(seed: u64, centre: Vec3, reach: f32) -> Self {
        let stock = [
            SharedShape::cuboid(0.5, 0.5, 0.5),
            SharedShape::ball(0.5),
            Mesh::cuboid(Vec3::splat(0.5)).shape(),
        ];
        Self { random: Random::new(seed), centre, reach, stock }
    }

    /// Any kind of shape. Half-spaces are rare, because each hides half of the others.
    pub fn shape(&mut self) -> SharedShape {
        let kind = Kind::ALL[self.random.below(Kind::ALL.len())];
        if self.random.chance(if kind == Kind::HalfSpace { 0.85 } else { 0.3 }) {
            return self.stock[self.random.below(self.stock.len())].clone();
        }
        self.random.shape(kind)
    }

    pub fn point(&mut self) -> Vec3 {
        self.centre + self.random.point(self.reach)
    }

    pub fn pose(&mut self) -> Pose {
        match self.random.below(3) {
            0 => Pose::from_translation(self.point().round()),
            _ => Pose::from_parts(self.point(), self.random.rotation()),
        }
    }

    /// Where something at `pose` may be a step later.
    pub fn pose_after(&mut self, pose: Pose) -> Pose {
        let stride = self.random.scale(0.001, self.reach);
        let turn = if self.random.chance(0.3) { 0.0 } else { 3.0 };
        let rotation = (self.random.turn(turn) * pose.rotation).normalize();
        Pose::from_parts(pose.translation + self.random.point(stride), rotation)
    }

    pub fn motion(&mut self) -> Motion {
        let start = self.pose();
        let (end, pivot) = (self.pose_after(start), self.random.point(1.0));
        match self.random.below(5) {
            0 => Motion::about(start, end, pivot),
            1 => Motion::about_moving(start, end, start * pivot, end * (pivot / 2.0)),
            2 => Motion::screw(start, end),
            _ => start.into(),
        }
    }

    fn span(&mut self) -> Range<f32> {
        let time = self.random.unit();
        [0.0..1.0, 0.0..time, time..1.0, time..time, 0.0..0.0, 1.0..1.0, 1.0..1.0, 1.0..1.0]
            [self.random.below(8)]
        .clone()
    }

    /// Mostly ordinary rays, with some along the grid, of no length, very long, or not valid.
    pub fn ray(&mut self) -> Ray {
        let (from, to) = (self.point(), self.point());
        let ray = match self.random.below(16) {
            0..4 => {
                let along =
                    Vec3::AXES[self.random.below(3)] * (self.random.point(self.reach).round());
                let middle = (from * 2.0).round() / 2.0;
                Ray::new(middle - along, middle + along)
            }
            4 => Ray::new(from, from),
            5 => {
                let along = self.random.unit_vector() * self.random.scale(100.0, 1e6);
                Ray::new(from - along, from + along)
            }
            6 if self.random.chance(0.3) => Ray::new(from, to.with_y(f32::NAN)),
            _ => Ray::new(from, to),
        };
        ray.during(self.span())
    }

    pub fn rays(&mut self, count: usize) -> Vec<Ray> {
        (0..count).map(|_| self.ray()).collect()
    }

    pub fn sweep(&mut self) -> Sweep {
        let radius = [0.0, 0.5, self.random.scale(0.001, 0.5)][self.random.below(3)];
        let sweep = if self.random.chance(0.5) {
            let path = self.ray();
            Sweep::ball(path.from, path.to, radius)
        } else {
            let capsule = Capsule::new(self.random.point(1.0), self.random.point(1.0), radius);
            Sweep::capsule(capsule, self.motion())
        };
        sweep.during(self.span())
    }
}
