//! How a collider that a bullet meets is moving, in metres and seconds. It is the frame of reference for a bounce or a
//! slide.

use glam::DVec3;
use smallvec::SmallVec;

use super::substep::Clock;
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::ROUNDING;
use crate::geometry::keyframes::Track;
use crate::geometry::motion::Motion;
use crate::geometry::path::RigidPath;
use crate::geometry::span::Span;
use crate::world::ShapeWorld;

#[derive(Clone, Copy)]
pub(super) struct SurfaceFrame<'a> {
    course: Course<'a>,
    /// Steps in a second.
    rate: f64,
}

#[derive(Clone, Copy)]
enum Course<'a> {
    /// It is still, or the world is frozen or does not say.
    Still,
    /// One path, through the whole step.
    Steady(RigidPath),
    Keyframed(Track<'a>),
}

/// A path that the frame keeps to between two times.
struct Leg {
    path: RigidPath,
    start: f64,
    /// The share of the path that passes in a second.
    rate: f64,
}

impl Leg {
    fn fraction(&self, time: f64) -> f64 {
        ((time - self.start) * self.rate).clamp(0.0, 1.0)
    }
}

impl<'a> SurfaceFrame<'a> {
    pub const STILL: Self = Self { course: Course::Still, rate: 0.0 };

    #[inline(always)]
    pub fn of<W: ShapeWorld + ?Sized>(world: &'a W, id: W::Id, clock: &Clock) -> Self {
        let motion = (clock.per_second != 0.0).then(|| world.motion_of(id));
        match motion {
            Some(motion) if motion.is_none_or(|it| !it.is_still()) => {
                Self::moving(world, id, motion, clock)
            }
            _ => Self::STILL,
        }
    }

    /// The same for a collider that may move, whose world has given this `motion` for it.
    fn moving<W: ShapeWorld + ?Sized>(
        world: &'a W,
        id: W::Id,
        motion: Option<Motion>,
        clock: &Clock,
    ) -> Self {
        let collider = world.knows_motion().then(|| world.collider(id)).flatten();
        let course =
            match (collider.and_then(|it| it.track()), motion.or(collider.map(|it| it.motion))) {
                (Some(track), _) => Course::Keyframed(track),
                (None, Some(motion)) if !motion.is_still() && motion.is_valid() => {
                    Course::Steady(motion.path(Span::WHOLE))
                }
                _ => Course::Still,
            };
        Self { course, rate: clock.per_second }
    }

    #[inline]
    pub fn moves(&self) -> bool {
        !matches!(self.course, Course::Still)
    }

    #[inline(always)]
    fn leg(&self, time: f64) -> Option<Leg> {
        match self.course {
            Course::Still => None,
            Course::Steady(path) => Some(Leg { path, start: 0.0, rate: self.rate }),
            Course::Keyframed(track) => {
                let (span, collider) = track.at((time * self.rate) as f32);
                let (start, rate) = (f64::from(span.start) / self.rate, self.rate / span.length());
                Some(Leg { path: collider?.motion.path(Span::WHOLE), start, rate })
                    .filter(|_| rate.is_finite())
            }
        }
    }

    /// The time until which the collider keeps the motion that it has at `time`.
    pub fn steady_until(&self, time: f64) -> f64 {
        let Course::Keyframed(track) = self.course else { return f64::INFINITY };
        let end = track.at((time * self.rate) as f32).0.end;
        if end < 1.0 { f64::from(end) / self.rate } else { f64::INFINITY }
    }

    /// The velocity of the collider's point that is at `point` at `time`.
    #[inline(always)]
    pub fn velocity(&self, point: DVec3, time: f64) -> DVec3 {
        self.leg(time).map_or(DVec3::ZERO, |leg| {
            let velocity = leg.path.at(leg.fraction(time)).velocity_at(point) * leg.rate;
            velocity.clamp_length_max(MAX_COORDINATE.into())
        })
    }

    /// A bound on the error of that velocity, which comes from poses in `f32`.
    pub fn velocity_error(&self, point: DVec3, time: f64) -> f64 {
        self.leg(time).map_or(0.0, |leg| {
            let size = point.abs().max(leg.path.transform(1.0).origin.abs()).max_element();
            size * f64::from(ROUNDING) * 0.25 * leg.rate
        })
    }

    /// Radians a second.
    pub fn spin(&self, time: f64) -> DVec3 {
        self.leg(time).map_or(DVec3::ZERO, |leg| leg.path.first_state().spin * leg.rate)
    }

    /// The acceleration that keeps a bullet at `point` moving steadily at `relative` in this frame:
    /// centripetal plus Coriolis.
    pub fn acceleration(&self, point: DVec3, relative: DVec3, time: f64) -> DVec3 {
        self.leg(time).map_or(DVec3::ZERO, |leg| {
            let own = leg.path.acceleration_at(point, leg.fraction(time)) * (leg.rate * leg.rate);
            own + self.spin(time).cross(relative) * 2.0
        })
    }

    /// Where the collider's point that is at `point` at the time `start` has got to by the time `end`.
    #[inline(always)]
    pub fn carry(&self, point: DVec3, start: f64, end: f64) -> DVec3 {
        if !self.moves() {
            return point;
        }
        self.follow(point, start, end, &|path, point, [start, end]| path.carry(point, start, end))
    }

    /// The same for a direction.
    pub fn rotate(&self, vector: DVec3, start: f64, end: f64) -> DVec3 {
        self.follow(vector, start, end, &|path, vector, [start, end]| {
            path.rotate(vector, end - start)
        })
    }

    /// Moves `value` by each leg between two times, which may run backward.
    fn follow(
        &self,
        value: DVec3,
        start: f64,
        end: f64,
        by: &dyn Fn(&RigidPath, DVec3, [f64; 2]) -> DVec3,
    ) -> DVec3 {
        let along =
            |value, leg: Leg| by(&leg.path, value, [leg.fraction(start), leg.fraction(end)]);
        let next = |&time: &f64| {
            Some(self.steady_until(time)).filter(|&until| time < until && until < start.max(end))
        };
        if !matches!(self.course, Course::Keyframed(_)) {
            return self.leg(start).map_or(value, |leg| along(value, leg));
        }
        let mut times: SmallVec<[f64; 64]> =
            core::iter::successors(Some(start.min(end)), next).collect();
        if end < start {
            times.reverse();
        }
        times.into_iter().filter_map(|time| self.leg(time)).fold(value, along)
    }
}
