//! The frame of a collider that a bullet meets, in metres and seconds.

use glam::DVec3;

use super::substep::Clock;
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{ROUNDING, clearance_at};
use crate::geometry::distance::half_spaces::HalfSpace;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::path::RigidPath;
use crate::geometry::span::Span;

#[derive(Clone, Copy)]
pub(super) struct SurfaceFrame {
    /// Through the whole step. `None` if it is still, or the world is frozen or does not say.
    path: Option<RigidPath>,
    /// Steps in a second.
    rate: f64,
}

impl SurfaceFrame {
    #[inline(always)]
    pub fn new(motion: Option<Motion>, clock: &Clock) -> Self {
        match motion {
            Some(motion) if !motion.is_still() => Self::moving(&motion, clock),
            _ => Self { path: None, rate: 0.0 },
        }
    }

    fn moving(motion: &Motion, clock: &Clock) -> Self {
        let moves = clock.per_second > 0.0 && motion.validate().is_ok();
        Self { path: moves.then(|| motion.path(Span::WHOLE)), rate: clock.per_second }
    }

    #[inline]
    pub fn moves(&self) -> bool {
        self.path.is_some()
    }

    /// The fraction of the step, which is held to its end.
    fn fraction(&self, time: f64) -> f64 {
        (time * self.rate).min(1.0)
    }

    /// The velocity of its point that is at `point` at `time`.
    #[inline(always)]
    pub fn velocity(&self, point: DVec3, time: f64) -> DVec3 {
        self.path.as_ref().map_or(DVec3::ZERO, |path| {
            let velocity = path.at(self.fraction(time)).velocity_at(point) * self.rate;
            velocity.clamp_length_max(MAX_COORDINATE.into())
        })
    }

    /// How far off that velocity may be, since it comes from poses in `f32`.
    pub fn velocity_error(&self, point: DVec3) -> f64 {
        let size =
            |path: &RigidPath| point.abs().max(path.transform(1.0).origin.abs()).max_element();
        self.path.as_ref().map_or(0.0, |path| size(path) * f64::from(ROUNDING) * 0.25 * self.rate)
    }

    /// Radians a second.
    pub fn spin(&self) -> DVec3 {
        self.path.as_ref().map_or(DVec3::ZERO, |path| path.at(0.0).spin * self.rate)
    }

    /// The acceleration that keeps a bullet at `point` moving steadily at `relative` in this frame:
    /// centripetal plus Coriolis.
    pub fn acceleration(&self, point: DVec3, relative: DVec3, time: f64) -> DVec3 {
        self.path.as_ref().map_or(DVec3::ZERO, |path| {
            let own = path.acceleration_at(point, self.fraction(time)) * (self.rate * self.rate);
            own + self.spin().cross(relative) * 2.0
        })
    }

    /// Where its point that is at `point` at time `start` is at time `end`.
    pub fn carry(&self, point: DVec3, start: f64, end: f64) -> DVec3 {
        self.path
            .as_ref()
            .map_or(point, |path| path.carry(point, self.fraction(start), self.fraction(end)))
    }

    /// The same for a direction.
    pub fn rotate(&self, vector: DVec3, start: f64, end: f64) -> DVec3 {
        self.path
            .as_ref()
            .map_or(vector, |path| path.rotate(vector, self.fraction(end) - self.fraction(start)))
    }
}

/// The displacements from `center` at `time` that keep a bullet of `radius` clear of a surface which
/// was met at `then`.
pub(super) fn clear_of<Id>(
    hit: &Hit<Id>,
    (frame, then): (&SurfaceFrame, f64),
    (center, time): (DVec3, f64),
    radius: f32,
) -> HalfSpace {
    let point = frame.carry(hit.point.as_dvec3(), then, time);
    let normal = frame.rotate(hit.normal.as_dvec3(), then, time).normalize();
    HalfSpace {
        normal,
        offset: f64::from(radius) + clearance_at(center) - normal.dot(center - point),
    }
}
