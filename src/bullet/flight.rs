//! One bullet's way through one step, in straight legs.

use alloc::vec::Vec;

use glam::DVec3;

use super::ballistics::Ballistics;
use super::event::{BulletEvent, Expiry, Happening, Impact, Listener, Response};
use super::marks::{Mark, Marks};
use super::medium::{Medium, Used};
use super::round::{BulletId, Round, State};
use super::settings::BulletSettings;
use crate::geometry::entry::slabs;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::path::sag;
use crate::geometry::ray::Ray;
use crate::ground::limits::MAX_COORDINATE;
use crate::ground::math;
use crate::ground::tolerance::{GLANCING, joint_at};
use crate::world::RayWorld;

/// A leg that meets a surface at a glance lands far from where the curve does. It is flown again in
/// pieces of this share until the two are within the path's tolerance, at most [`REFINEMENTS`] times.
const REFINEMENT: f64 = 0.25;
const REFINEMENTS: u32 = 3;

/// The game's answer to an impact.
pub(super) type Respond<'a, Id, T> = dyn FnMut(&Impact<Id, T>) -> Response + 'a;

/// A leg, its ray, and what that met.
pub(super) type Cast<Id> = (Leg, Ray, Option<Hit<Id>>);

/// Everything that the bullets of one step share.
pub(super) struct Flight<'a, W: RayWorld + ?Sized, T> {
    pub medium: Medium<'a, W>,
    pub settings: &'a BulletSettings,
    pub course: Course<'a>,
    pub listeners: &'a [Listener],
    pub marks: &'a mut Marks,
    pub keep: &'a dyn Fn(&T, W::Id) -> bool,
    pub respond: &'a mut Respond<'a, W::Id, T>,
    pub events: &'a mut Vec<BulletEvent<W::Id, T>>,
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
    /// Whether every leg must overlap the one before.
    pub overlaps: bool,
}

/// A straight leg that a bullet is about to fly.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leg {
    /// The state at its end, and the time in the step.
    pub end: State,
    pub end_time: f64,
    /// Metres by which its ray starts behind the bullet.
    overlap: f64,
    /// Why the bullet goes no farther than this.
    pub expiry: Option<Expiry>,
}

/// The bullet being flown.
pub(super) struct Traveller<'a, T> {
    pub id: Option<BulletId>,
    pub round: &'a mut Round<T>,
    /// Seconds into the step.
    pub time: f64,
    pub impacts: u32,
}

/// How a bullet comes out of a leg or an impact.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Flying,
    Ended,
}

impl Course<'_> {
    #[inline(always)]
    pub fn fraction(&self, time: f64) -> f32 {
        ((self.first + time * self.per_second) as f32).min(1.0)
    }

    /// The next leg from `time`, of at most `longest` seconds, and its ray.
    #[inline(always)]
    pub fn plan(&self, state: &State, time: f64, longest: f64, overlaps: bool) -> (Leg, Ray) {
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
        let mut leg =
            Leg { end, end_time, overlap: 0.0, expiry: (seconds >= life).then_some(Expiry::Life) };
        if end.flown >= self.range || end.position.abs().max_element() > f64::from(MAX_COORDINATE) {
            self.cut_at_range(state, time, &mut leg);
        }
        let mut from = state.position;
        if overlaps && length > 0.0 {
            leg.overlap = joint_at(from);
            let most = DVec3::splat(MAX_COORDINATE.into());
            from = (from - delta * (leg.overlap / length)).clamp(-most, most);
        }
        (
            leg,
            Ray::new(from.as_vec3(), leg.end.position.as_vec3())
                .during(self.fraction(time)..self.fraction(leg.end_time)),
        )
    }

    #[cold]
    fn cut_at_range(&self, state: &State, time: f64, leg: &mut Leg) {
        let delta = leg.end.position - state.position;
        let (_, leave) = slabs(DVec3::splat(MAX_COORDINATE.into()), state.position, delta);
        let share =
            ((self.range - state.flown) / delta.length()).min(leave.min_element()).clamp(0.0, 1.0);
        (leg.end, leg.end_time) = leg.partway(state, time, share);
        leg.expiry = Some(Expiry::Range);
    }
}

impl Leg {
    /// The state and the time at `share` of the way from `start`.
    fn partway(&self, start: &State, time: f64, share: f64) -> (State, f64) {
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

impl<W: RayWorld + ?Sized, T: Clone> Flight<'_, W, T> {
    /// Flies a bullet on to the end of the step. `cast` is its next leg, if that has been cast.
    pub fn fly(&mut self, bullet: &mut Traveller<T>, mut cast: Option<Cast<W::Id>>) -> Fate {
        // The longest leg for now, how many times that has been shortened, and until when.
        let (mut longest, mut refinements, mut until) = (f64::INFINITY, 0, 0.0);
        while bullet.time < self.course.seconds && bullet.impacts < self.settings.max_impacts {
            if bullet.time >= until {
                (longest, refinements) = (f64::INFINITY, 0);
            }
            let mut used = Used::new();
            let (leg, ray, hit) = cast.take().unwrap_or_else(|| {
                let Round { state, fresh, payload, .. } = &*bullet.round;
                let overlaps = !fresh && (self.course.overlaps || self.marks.any_collider());
                let (leg, ray) = self.course.plan(state, bullet.time, longest, overlaps);
                (
                    leg,
                    ray,
                    self.medium.cast(&ray, self.marks, &|id| (self.keep)(payload, id), &mut used),
                )
            });
            let fate = match hit {
                Some(hit)
                    if refinements < REFINEMENTS && self.lands_wide(bullet, &leg, &ray, &hit) =>
                {
                    (longest, refinements) =
                        ((leg.end_time - bullet.time) * REFINEMENT, refinements + 1);
                    until = leg.end_time;
                    continue;
                }
                Some(hit) => self.reach(bullet, &leg, &ray, &hit),
                None => self.complete(bullet, &leg, &used),
            };
            if fate == Fate::Ended {
                return fate;
            }
        }
        Fate::Flying
    }

    /// Whether the curve meets the plane of `hit` farther from it than the path's tolerance.
    #[inline]
    fn lands_wide(&self, bullet: &Traveller<T>, leg: &Leg, ray: &Ray, hit: &Hit<W::Id>) -> bool {
        let stray = sag(
            self.course.ballistics.bend(bullet.round.state.velocity),
            leg.end_time - bullet.time,
        );
        let length = leg.end.flown - bullet.round.state.flown;
        hit.face != Face::Inside
            && stray * length
                > 4.0
                    * f64::from(self.settings.path_tolerance)
                    * ray.delta().dot(hit.normal.as_dvec3()).abs()
    }

    /// Flies a whole leg that met nothing.
    fn complete(&mut self, bullet: &mut Traveller<T>, leg: &Leg, used: &Used) -> Fate {
        let length = leg.end.flown - bullet.round.state.flown;
        if !self.marks.current.is_empty() && length > joint_at(leg.end.position) / GLANCING {
            self.marks.current.retain(|mark| mark.key().is_none_or(|key| used.contains(&key)));
            if self.medium.radius == 0.0 {
                self.leave_surfaces();
            }
        }
        self.travel(bullet, leg.end, leg.end_time);
        bullet.round.fresh &= length == 0.0;
        leg.expiry.map_or(Fate::Flying, |reason| self.expire(bullet, reason))
    }

    /// Flies a leg as far as its hit.
    fn reach(&mut self, bullet: &mut Traveller<T>, leg: &Leg, ray: &Ray, hit: &Hit<W::Id>) -> Fate {
        let start = bullet.round.state;
        let length = leg.end.flown - start.flown;
        let along = f64::from(hit.fraction) * (length + leg.overlap) - leg.overlap;
        let (mut state, time) = leg.partway(
            &start,
            bullet.time,
            if along > 0.0 { (along / length).min(1.0) } else { 0.0 },
        );
        // On the ray that was cast, which rounding has moved a little from the leg.
        state.position = ray.point(hit.fraction.into());
        self.travel(bullet, state, time);
        self.impact(bullet, *hit, (ray.from.as_dvec3(), ray.span.start))
    }

    /// From here on, meeting a marked collider's surface is a new impact.
    pub fn leave_surfaces(&mut self) {
        for mark in &mut self.marks.current {
            *mark = mark.key().map_or(*mark, Mark::Within);
        }
    }

    /// Moves the bullet in a straight line, and reports the tracer and the fly-bys.
    #[inline]
    pub fn travel(&mut self, bullet: &mut Traveller<T>, end: State, end_time: f64) {
        let (start, start_time) = (bullet.round.state, bullet.time);
        (bullet.round.state, bullet.time) = (end, end_time);
        if start.position == end.position {
            return;
        }
        for index in 0..self.listeners.len() {
            let delta = end.position - start.position;
            let along = math::nearest_along(
                start.position,
                delta,
                self.listeners[index].position.as_dvec3(),
            );
            // One that is still closing in will be nearer on a later leg.
            if along < 1.0 {
                let fired_away = along == 0.0 && start.flown == 0.0;
                self.hear(
                    bullet,
                    index,
                    start.position + delta * along,
                    (!fired_away).then_some(start_time + (end_time - start_time) * along),
                );
            }
        }
        if self.settings.tracers {
            self.emit(
                bullet,
                end_time,
                Happening::Flew { from: start.position.as_vec3(), to: end.position.as_vec3() },
            );
        }
    }

    /// Marks a listener within reach of `point` as having heard, and reports it if there is a `time`.
    fn hear(&mut self, bullet: &Traveller<T>, index: usize, point: DVec3, time: Option<f64>) {
        let (Listener { position, radius }, mark) =
            (self.listeners[index], Mark::Heard(index as u32));
        let squared = point.distance_squared(position.as_dvec3());
        if squared <= f64::from(radius) * f64::from(radius) && !self.marks.current.contains(&mark) {
            self.marks.current.push(mark);
            if let Some(time) = time {
                self.emit(
                    bullet,
                    time,
                    Happening::FlewBy {
                        listener: index,
                        point: point.as_vec3(),
                        distance: math::sqrt(squared) as f32,
                    },
                );
            }
        }
    }

    /// Ends the bullet with `last`. Whoever it was still closing in on hears it here.
    #[inline]
    pub fn end(&mut self, bullet: &Traveller<T>, last: Happening<W::Id>) -> Fate {
        for index in 0..self.listeners.len() {
            self.hear(bullet, index, bullet.round.state.position, Some(bullet.time));
        }
        self.emit(bullet, bullet.time, last);
        self.marks.current.clear();
        Fate::Ended
    }

    pub fn expire(&mut self, bullet: &Traveller<T>, reason: Expiry) -> Fate {
        self.end(
            bullet,
            Happening::Expired { reason, position: bullet.round.state.position.as_vec3() },
        )
    }

    #[inline]
    pub fn emit(&mut self, bullet: &Traveller<T>, time: f64, what: Happening<W::Id>) {
        let (fraction, sequence) = (self.course.fraction(time), self.events.len() as u32);
        self.events.push(BulletEvent {
            what,
            fraction,
            bullet: bullet.id,
            payload: bullet.round.payload.clone(),
            sequence,
        });
    }
}
