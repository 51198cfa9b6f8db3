//! A weapon's shape, and how it is held in one frame.

use glam::{DQuat, Vec3};
use parry3d::math::Pose;
use parry3d::shape::Capsule;
use smallvec::SmallVec;

use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::geometry::shape::convex::validate_capsule;

/// One or more capsules in the weapon's own space. The first end of the first is the hilt.
///
/// ```
/// use hitsense::{Vec3, melee::Weapon, parry3d::shape::Capsule};
///
/// let haft = Capsule::new(Vec3::ZERO, Vec3::Y * 0.9, 0.02);
/// let edge = Capsule::new(Vec3::new(0.15, 0.7, 0.0), Vec3::new(0.15, 0.95, 0.0), 0.01);
/// let axe = Weapon::new([haft, edge])?;
/// assert_eq!(axe.capsules().len(), 2);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Weapon {
    capsules: SmallVec<[Capsule; 2]>,
}

impl Weapon {
    /// A weapon of these capsules. One with no length, such as a fist, is a ball.
    ///
    /// # Errors
    /// If there are none, or one is not valid.
    pub fn new(capsules: impl IntoIterator<Item = Capsule>) -> Result<Self> {
        let capsules: SmallVec<_> = capsules.into_iter().take(MAX_DIVISIONS + 1).collect();
        check::at_least_one("the number of capsules", capsules.len())?;
        check::divisions("the number of capsules", capsules.len())?;
        capsules.iter().try_for_each(validate_capsule)?;
        Ok(Self { capsules })
    }

    /// A weapon of one capsule.
    ///
    /// # Errors
    /// If it is not valid.
    pub fn blade(hilt: Vec3, tip: Vec3, radius: f32) -> Result<Self> {
        Self::new([Capsule::new(hilt, tip, radius)])
    }

    /// A blade to hold by [`Grip::two_point`], which gives its length. In its own space it runs
    /// from the origin along +X.
    ///
    /// # Errors
    /// If the radius is not valid.
    pub fn two_point(radius: f32) -> Result<Self> {
        Self::blade(Vec3::ZERO, Vec3::X, radius)
    }

    /// The capsules.
    pub fn capsules(&self) -> &[Capsule] {
        &self.capsules
    }

    pub(super) fn hilt(&self) -> Vec3 {
        self.capsules[0].segment.a
    }

    /// The direction of the first capsule, in the weapon's space.
    pub(super) fn axis(&self) -> glam::DVec3 {
        let segment = self.capsules[0].segment;
        (segment.b.as_dvec3() - segment.a.as_dvec3()).try_normalize().unwrap_or(glam::DVec3::X)
    }
}

impl PartialEq for Weapon {
    fn eq(&self, other: &Self) -> bool {
        let fields = |capsule: &Capsule| (capsule.segment, capsule.radius);
        self.capsules.iter().map(fields).eq(other.capsules.iter().map(fields))
    }
}

/// Where a weapon is in one frame. A [`Pose`] converts to one.
///
/// Between two grips the weapon turns about the wielder's pivot if both name one, and otherwise
/// follows the [screw](crate::Motion::screw) that joins them. Name the pivot for a wielder who
/// runs: at ten steps a second the screw alone can be 12 cm off.
///
/// ```
/// use hitsense::{Pose, Vec3, melee::Grip};
///
/// let (hand, shoulder) = (Pose::translation(0.6, 1.4, 0.0), Vec3::new(0.0, 1.5, 0.0));
/// assert_ne!(Grip::from(hand).about(shoulder), Grip::from(hand));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grip {
    hold: Hold,
    pivot: Option<Vec3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hold {
    Pose(Pose),
    Points { hilt: Vec3, tip: Vec3 },
}

impl From<Pose> for Grip {
    fn from(pose: Pose) -> Self {
        Self { hold: Hold::Pose(pose), pivot: None }
    }
}

impl Grip {
    /// Lays the weapon's first capsule from `hilt` to `tip`, in the world.
    ///
    /// Two points say nothing of roll, so the blade makes the least turn from one frame to the
    /// next. That is exact for a blade square to the axis of its swing; one that sweeps a cone cuts
    /// inside it. If its length changes, a step uses the longer.
    pub fn two_point(hilt: Vec3, tip: Vec3) -> Self {
        Self { hold: Hold::Points { hilt, tip }, pivot: None }
    }

    /// The same grip, with the point in the world that the wielder swings about in this frame.
    #[must_use]
    pub fn about(self, pivot: Vec3) -> Self {
        Self { pivot: Some(pivot), ..self }
    }

    /// Where this puts `weapon`, which was at `last`.
    pub(super) fn place(&self, weapon: &Weapon, last: &Pose) -> Result<WeaponPose> {
        let (pose, length) = match self.hold {
            Hold::Pose(pose) => (pose, None),
            Hold::Points { hilt, tip } => {
                check::point("hilt", hilt).and(check::point("tip", tip))?;
                let (rotation, blade) =
                    (last.rotation.as_dquat().normalize(), tip.as_dvec3() - hilt.as_dvec3());
                let from = rotation * weapon.axis();
                let rotation = least_turn(from, blade.try_normalize().unwrap_or(from)) * rotation;
                let translation = hilt.as_dvec3() - rotation * weapon.hilt().as_dvec3();
                (
                    Pose::from_parts(translation.as_vec3(), rotation.as_quat()),
                    Some(blade.length() as f32),
                )
            }
        };
        let weapon_pose = WeaponPose { pose, pivot: self.pivot, length };
        weapon_pose.validate().map(|()| weapon_pose)
    }
}

/// The shortest rotation between two unit vectors. glam's rounds small turns to none.
fn least_turn(from: glam::DVec3, to: glam::DVec3) -> DQuat {
    let halfway = (from + to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    DQuat::from_vec4(from.cross(halfway).extend(from.dot(halfway))).normalize()
}

/// A grip worked out for one weapon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WeaponPose {
    pub pose: Pose,
    pub pivot: Option<Vec3>,
    /// The length of the first capsule, if the grip sets it.
    pub length: Option<f32>,
}

impl WeaponPose {
    pub fn validate(&self) -> Result<()> {
        check::pose(&self.pose)?;
        check::point("pivot", self.pivot.unwrap_or_default())?;
        check::amount("the blade's length", self.length.unwrap_or_default())
    }
}
