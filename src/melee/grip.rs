//! How a weapon is held in one frame.

use glam::{DQuat, Vec3};
use parry3d::math::Pose;

use super::weapon::Weapon;
use crate::base::check;
use crate::base::error::Result;

/// Where a weapon is in one frame. A [`Pose`] converts to one.
///
/// Between two grips, the weapon rotates about the wielder's [pivot](Self::about) if both grips
/// have one. Otherwise it follows the [screw motion](crate::Motion::screw) between them. Give a
/// pivot if the wielder runs: at ten steps a second, the screw motion can be 12 cm off.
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
    wielder: Option<Vec3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hold {
    Pose(Pose),
    Points { hilt: Vec3, tip: Vec3 },
}

impl From<Pose> for Grip {
    fn from(pose: Pose) -> Self {
        Self { hold: Hold::Pose(pose), pivot: None, wielder: None }
    }
}

impl Grip {
    /// A grip from two points in world space, such as two sockets on a blade.
    ///
    /// The weapon's first capsule is placed from `hilt` to `tip`. With
    /// [`move_part`](super::Swing::move_part), that part is placed instead. For a part that is not
    /// a capsule, the weapon is placed with its origin at `hilt`, and +X toward `tip`.
    ///
    /// Two points say nothing about roll, so the blade takes the smallest rotation from one frame
    /// to the next. That is exact if the blade is perpendicular to the axis of its swing. If the
    /// real blade sweeps out a cone, this path cuts inside the cone. If the blade's length changes
    /// during a step, the longer length is used.
    pub fn two_point(hilt: Vec3, tip: Vec3) -> Self {
        Self { hold: Hold::Points { hilt, tip }, pivot: None, wielder: None }
    }

    /// The same grip, with a pivot: the point in world space that the wielder swings about in this
    /// frame.
    #[must_use]
    pub fn about(self, pivot: Vec3) -> Self {
        Self { pivot: Some(pivot), ..self }
    }

    /// The same grip, with a point in the wielder's body that is never inside a wall, such as their
    /// chest.
    ///
    /// This stops a wielder from striking through a blocker that their hand has clipped through. At
    /// the moment when it would strike a target beyond that blocker, the swing is blocked instead.
    #[must_use]
    pub fn wielder(self, wielder: Vec3) -> Self {
        Self { wielder: Some(wielder), ..self }
    }

    /// Where this puts a weapon, or one `part` of it, that was at `last`.
    #[inline]
    pub(super) fn place(
        &self,
        (weapon, part): (&Weapon, usize),
        last: &Pose,
    ) -> Result<WeaponPose> {
        let (pose, length) = match self.hold {
            Hold::Pose(pose) => (pose, None),
            Hold::Points { hilt, tip } => {
                check::point("hilt", hilt).and(check::point("tip", tip))?;
                let (rotation, blade) =
                    (last.rotation.as_dquat().normalize(), tip.as_dvec3() - hilt.as_dvec3());
                let spine = weapon.spine(part);
                let from = rotation * spine.axis;
                let rotation = least_turn(from, blade.try_normalize().unwrap_or(from)) * rotation;
                let translation = hilt.as_dvec3() - rotation * spine.hilt;
                (
                    Pose::from_parts(translation.as_vec3(), rotation.as_quat()),
                    Some(blade.length() as f32),
                )
            }
        };
        let weapon_pose = WeaponPose { pose, pivot: self.pivot, wielder: self.wielder, length };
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
    pub wielder: Option<Vec3>,
    /// The length of the first capsule, if the grip sets it.
    pub length: Option<f32>,
}

impl WeaponPose {
    #[inline]
    pub fn validate(&self) -> Result<()> {
        check::pose(&self.pose)?;
        check::point("pivot", self.pivot.unwrap_or_default())?;
        check::point("wielder", self.wielder.unwrap_or_default())?;
        check::amount("the blade's length", self.length.unwrap_or_default())
    }
}
