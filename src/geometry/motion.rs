//! How a body moves through one step.

use glam::{Quat, Vec3};
use parry3d::math::Pose;

use super::path::RigidPath;
use super::span::Span;
use super::transform::DTransform;
use crate::base::check;
use crate::base::error::Result;

/// The path of a rigid body from fraction 0 of a step to fraction 1.
///
/// Every kind of motion rotates at a constant rate along the shortest arc. So a turn of more than
/// 180 degrees in one step is taken as the smaller turn the other way. A [`Pose`] converts to a
/// motion that stays still.
///
/// ```
/// use hitsense::{Motion, Pose, Vec3};
///
/// // A hilt 1 m from the shoulder turns a quarter circle about it.
/// let start = Pose::translation(1.0, 0.0, 0.0);
/// let end = Pose::rotation(Vec3::Y * std::f32::consts::FRAC_PI_2) * start;
/// let halfway = Motion::screw(start, end).pose_at(0.5).unwrap();
/// assert!((halfway.translation.length() - 1.0).abs() < 1e-6); // on the arc, not the chord
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    start: Pose,
    end: Pose,
    pivot: Pivot,
}

/// What a body turns about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pivot {
    /// A point in the body's own space.
    Local(Vec3),
    /// A point in the world, at the start and at the end.
    World(Vec3, Vec3),
    /// The axis that the two poses imply.
    Screw,
}

impl Pivot {
    /// Gives each of its points that is in the world's space.
    pub fn each_point(&mut self, point: &mut dyn FnMut(&mut Vec3)) {
        if let Self::World(start, end) = self {
            [start, end].into_iter().for_each(point);
        }
    }
}

impl Motion {
    /// A body that stays where it is.
    #[inline]
    pub fn still(pose: Pose) -> Self {
        Self::about(pose, pose, Vec3::ZERO)
    }

    /// The body rotates about `pivot`, a point in its local space, while that point moves in a
    /// straight line. Use it for anything that runs or rolls.
    #[inline]
    pub fn about(start: Pose, end: Pose, pivot: Vec3) -> Self {
        Self::new(start, end, Pivot::Local(pivot))
    }

    /// The body rotates about a point in world space, such as a wielder's shoulder. That pivot
    /// moves in a straight line from `pivot_start` to `pivot_end`. If the body's distance from the
    /// pivot differs between the two poses, it changes at a constant rate during the turn.
    pub fn about_moving(start: Pose, end: Pose, pivot_start: Vec3, pivot_end: Vec3) -> Self {
        Self::new(start, end, Pivot::World(pivot_start, pivot_end))
    }

    /// A screw motion: the body rotates about the one fixed axis that takes `start` to `end`, and
    /// slides along that axis. This finds a door's hinge, or the pivot of a standing wielder's
    /// swing, from the two poses alone.
    pub fn screw(start: Pose, end: Pose) -> Self {
        Self::new(start, end, Pivot::Screw)
    }

    #[inline]
    pub(crate) fn new(start: Pose, end: Pose, pivot: Pivot) -> Self {
        Self { start, end, pivot }
    }

    /// The pose at fraction 0.
    #[inline]
    pub fn start(&self) -> Pose {
        self.start
    }

    /// The pose at fraction 1.
    #[inline]
    pub fn end(&self) -> Pose {
        self.end
    }

    /// The pose at `fraction`, or `None` if that is outside 0..=1 or the motion is not valid.
    pub fn pose_at(&self, fraction: f32) -> Option<Pose> {
        self.validate().and(check::fraction("fraction", fraction)).ok()?;
        Some(self.pose_within(fraction))
    }

    /// The pose of a valid motion at a valid fraction.
    pub(crate) fn pose_within(&self, fraction: f32) -> Pose {
        if fraction == 0.0 {
            self.start
        } else if fraction == 1.0 || self.is_still() {
            self.end
        } else {
            let transform = self.path(Span::WHOLE).transform(fraction.into());
            let rotation: Quat = glam::DQuat::from_mat3(&transform.basis).as_quat();
            Pose::from_parts(transform.origin.as_vec3(), rotation)
        }
    }

    /// The part of a valid motion that falls in a valid `span`, as a whole step's.
    pub(crate) fn valid_window(&self, span: Span) -> Self {
        let start = self.pose_within(span.start);
        if span.start == span.end {
            return Self::still(start);
        }
        let pivot = match self.pivot {
            Pivot::World(from, to) => {
                Pivot::World(from.lerp(to, span.start), from.lerp(to, span.end))
            }
            pivot => pivot,
        };
        Self { start, end: self.pose_within(span.end), pivot }
    }

    /// Gives each of its points that is in the world's space.
    pub(crate) fn each_point(&mut self, point: &mut dyn FnMut(&mut Vec3)) {
        point(&mut self.start.translation);
        point(&mut self.end.translation);
        self.pivot.each_point(point);
    }

    #[inline]
    pub(crate) fn pivot(&self) -> Pivot {
        self.pivot
    }

    #[inline]
    pub(crate) fn is_still(&self) -> bool {
        same_pose(&self.start, &self.end)
    }

    #[inline]
    pub(crate) fn validate(&self) -> Result<()> {
        check::pose(&self.start)?;
        check::pose(&self.end)?;
        match self.pivot {
            Pivot::Local(pivot) => check::point("pivot", pivot),
            Pivot::World(start, end) => {
                check::point("pivot", start).and(check::point("pivot", end))
            }
            Pivot::Screw => Ok(()),
        }
    }

    /// Whether it would [pass](Self::validate). This is several times quicker, since it makes no error.
    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        let has_valid_pivot = match self.pivot {
            Pivot::Local(pivot) => check::is_point(pivot),
            Pivot::World(start, end) => check::is_point(start) & check::is_point(end),
            Pivot::Screw => true,
        };
        has_valid_pivot & check::is_pose(&self.start) & check::is_pose(&self.end)
    }

    /// Where a valid motion stands, if it does not move during `span`.
    #[inline(always)]
    pub(crate) fn rest(&self, span: Span) -> Option<DTransform> {
        (span.is_end() || self.is_still()).then(|| DTransform::of(&self.end))
    }

    /// The part of a valid motion that falls in `span`, stretched to run from 0 to 1.
    #[inline(always)]
    pub(crate) fn path(&self, span: Span) -> RigidPath {
        match self.rest(span) {
            Some(transform) => RigidPath::still(transform),
            None if self.start.rotation == self.end.rotation && span == Span::WHOLE => {
                let shift = self.end.translation.as_dvec3() - self.start.translation.as_dvec3();
                RigidPath::straight(DTransform::of(&self.start), shift)
            }
            None => self.turning_path(span),
        }
    }

    fn turning_path(&self, span: Span) -> RigidPath {
        let path = match self.pivot {
            Pivot::Local(pivot) => {
                let at = |pose| DTransform::of(pose).point(pivot.as_dvec3());
                RigidPath::new(&self.start, &self.end, Some([at(&self.start), at(&self.end)]))
            }
            Pivot::World(start, end) => {
                RigidPath::new(&self.start, &self.end, Some([start.as_dvec3(), end.as_dvec3()]))
            }
            Pivot::Screw => RigidPath::new(&self.start, &self.end, None),
        };
        if span == Span::WHOLE { path } else { path.window(span.start.into(), span.end.into()) }
    }
}

impl From<Pose> for Motion {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self::still(pose)
    }
}

/// Equality that ignores the pose's padding field.
#[inline]
pub(crate) fn same_pose(one: &Pose, other: &Pose) -> bool {
    one.translation == other.translation && one.rotation == other.rotation
}
