//! The straight legs that stand for a curved path, and the ray for each.

use glam::DVec3;

use super::ballistics::Ballistics;
use super::event::Expiry;
use super::round::State;
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{GLANCING, joint_at};
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::ray::ray_convex::slabs;
use crate::world::RayWorld;

/// How far a leg's ray runs on past its end, so that a surface at the joint is met in any engine.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overlap {
    /// The world is watertight.
    None,
    /// A longer ray in the same span is early everywhere, so among moving things it is kept to a
    /// thousandth of the leg.
    Slight,
    /// Enough for a surface that is met at a glance.
    Full,
}

impl Overlap {
    pub fn for_world<W: RayWorld + ?Sized>(world: &W, radius: f32) -> Self {
        if radius > 0.0 || world.is_watertight() {
            Self::None
        } else if world.knows_motion() {
            Self::Slight
        } else {
            Self::Full
        }
    }

    fn metres(self, end: DVec3, length: f64) -> f64 {
        let joint = joint_at(end);
        match self {
            Self::None => 0.0,
            Self::Slight => (length * 1e-3).clamp(joint, joint / GLANCING),
            Self::Full => joint / GLANCING,
        }
    }
}

/// What it takes to plan a leg.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub ballistics: Ballistics<'a>,
    pub seconds: f64,
    /// A time in the step is the fraction `first + time * per_second`. For a hitscan shot that is fixed.
    pub first: f64,
    pub per_second: f64,
    pub life: f64,
    pub range: f64,
    pub overlap: Overlap,
}

/// A straight leg that a bullet is about to fly.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leg {
    /// The state at its end, and the time in the step.
    pub end: State,
    pub end_time: f64,
    /// Metres by which its ray starts early, and runs on.
    margins: [f64; 2],
    /// Why the bullet goes no farther than this.
    pub expiry: Option<Expiry>,
}

impl Course<'_> {
    #[inline(always)]
    pub fn fraction(&self, time: f64) -> f32 {
        ((self.first + time * self.per_second) as f32).min(1.0)
    }

    /// The next leg from `time`, of at most `longest` seconds, and its ray.
    #[inline(always)]
    pub fn plan(&self, state: &State, time: f64, longest: f64, starts_early: bool) -> (Leg, Ray) {
        let (left, life) = (self.seconds - time, self.life - state.age);
        let seconds =
            self.ballistics.leg_seconds(state.velocity).min(longest).min(left).min(life).max(0.0);
        let (delta, velocity) = self.ballistics.advance(state.velocity, seconds);
        let length = delta.length();
        let end = State {
            position: state.position + delta,
            velocity,
            age: state.age + seconds,
            flown: state.flown + length,
        };
        let end_time = if seconds == left { self.seconds } else { time + seconds };
        let expiry = (seconds >= life).then_some(Expiry::Life);
        let mut leg = Leg { end, end_time, margins: [0.0; 2], expiry };
        let most = DVec3::splat(MAX_COORDINATE.into());
        if (end.flown >= self.range) | end.position.abs().cmpgt(most).any() {
            leg = self.cut_at_range(state, time, leg);
        }
        let (mut from, mut to) = (state.position, leg.end.position);
        if (starts_early || self.overlap != Overlap::None) && length > 0.0 {
            let early = if starts_early { joint_at(from) } else { 0.0 };
            leg.margins = [early, self.overlap.metres(to, length)];
            from = (from - delta * (leg.margins[0] / length)).clamp(-most, most);
            to = (to + delta * (leg.margins[1] / length)).clamp(-most, most);
        }
        let span = self.fraction(time)..self.fraction(leg.end_time);
        (leg, Ray::new(from.as_vec3(), to.as_vec3()).during(span))
    }

    #[cold]
    fn cut_at_range(&self, state: &State, time: f64, leg: Leg) -> Leg {
        let delta = leg.end.position - state.position;
        let (_, leave) = slabs(DVec3::splat(MAX_COORDINATE.into()), state.position, delta);
        let share =
            ((self.range - state.flown) / delta.length()).min(leave.min_element()).clamp(0.0, 1.0);
        let (end, end_time) = leg.partway(state, time, share);
        Leg { end, end_time, expiry: Some(Expiry::Range), ..leg }
    }
}

impl Leg {
    /// How far along the leg from `start` a hit of its ray is: over 1 if it is past the end.
    #[inline]
    pub fn share<Id>(&self, start: &State, hit: &Hit<Id>) -> f64 {
        let (length, [early, late]) = (self.end.flown - start.flown, self.margins);
        let along = f64::from(hit.fraction) * (early + length + late) - early;
        if along > 0.0 { along / length } else { 0.0 }
    }

    /// Whether a hit of its ray belongs to this leg. One past the end does if the end is so near
    /// that surface that the next ray might start through it.
    #[inline]
    pub fn reaches<Id>(&self, start: &State, hit: &Hit<Id>) -> bool {
        let end = self.end.position;
        self.margins[1] == 0.0
            || self.share(start, hit) <= 1.0
            || (hit.point.as_dvec3() - end).dot(hit.normal.as_dvec3()).abs() <= joint_at(end)
    }

    /// The state and the time at `share` of the way from `start`.
    #[inline]
    pub fn partway(&self, start: &State, time: f64, share: f64) -> (State, f64) {
        let between = |from: f64, to: f64| from + (to - from) * share;
        let state = State {
            position: start.position + (self.end.position - start.position) * share,
            velocity: start.velocity + (self.end.velocity - start.velocity) * share,
            age: between(start.age, self.end.age),
            flown: between(start.flown, self.end.flown),
        };
        (state, between(time, self.end_time))
    }
}
