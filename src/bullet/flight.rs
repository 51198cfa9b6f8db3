//! One bullet's way through one step, in straight legs.

use alloc::vec::Vec;

use glam::DVec3;

use super::event::{BulletEvent, Expiry, Happening, Impact, Listener, Response};
use super::leg::{Course, Leg, Overlap};
use super::marks::{Mark, Marks};
use super::medium::{Medium, Used};
use super::round::{BulletId, Round, State};
use super::settings::BulletSettings;
use crate::base::math;
use crate::base::tolerance::{GLANCING, joint_at};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::path::sag;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// A leg that meets a surface at a glance lands far from where the curve does. It is flown again in
/// pieces of this share until the two are within the path's tolerance, at most [`REFINEMENTS`] times.
const REFINEMENT: f64 = 0.25;
const REFINEMENTS: u32 = 3;

/// The longest leg for now, how many times that has been shortened, and until when in the step.
#[derive(Clone, Copy)]
pub(super) struct Refinement {
    longest: f64,
    count: u32,
    until: f64,
}

impl Refinement {
    pub const NONE: Self = Self { longest: f64::INFINITY, count: 0, until: 0.0 };

    /// For flying `leg` again from `time`.
    fn finer(self, leg: &Leg, time: f64) -> Self {
        Self {
            longest: (leg.end_time - time) * REFINEMENT,
            count: self.count + 1,
            until: leg.end_time,
        }
    }
}

/// The game's answer to an impact.
pub(super) type Respond<'a, Id, T> = dyn FnMut(&Impact<Id, T>) -> Response + 'a;

/// A leg, its ray, and what that met.
type Cast<Id> = (Leg, Ray, Option<Hit<Id>>);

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

impl<W: RayWorld + ?Sized, T: Clone> Flight<'_, W, T> {
    /// Flies a bullet on to the end of the step.
    pub fn fly(&mut self, bullet: &mut Traveller<T>, mut refinement: Refinement) -> Fate {
        while bullet.time < self.course.seconds && bullet.impacts < self.settings.max_impacts {
            if bullet.time >= refinement.until {
                refinement = Refinement::NONE;
            }
            let mut used = Used::new();
            let (leg, ray, hit) = self.cast_leg(bullet, refinement.longest, &mut used);
            let fate = self.settle(bullet, (&leg, &ray, hit.as_ref()), &used, &mut refinement);
            if fate == Fate::Ended {
                return fate;
            }
        }
        Fate::Flying
    }

    /// As [`fly`](Self::fly), for a bullet with no marks whose next leg has been cast.
    #[inline(always)]
    pub fn fly_on(
        &mut self,
        bullet: &mut Traveller<T>,
        leg: &Leg,
        ray: &Ray,
        hit: Option<&Hit<W::Id>>,
    ) -> Fate {
        let hit = hit.filter(|hit| leg.reaches(&bullet.round.state, hit));
        let mut refinement = Refinement::NONE;
        let fate = self.settle(bullet, (leg, ray, hit), &[], &mut refinement);
        if fate == Fate::Ended { fate } else { self.fly(bullet, refinement) }
    }

    /// Flies a leg that has been cast, or leaves the bullet where it is to fly it again in finer ones.
    #[inline(always)]
    fn settle(
        &mut self,
        bullet: &mut Traveller<T>,
        (leg, ray, hit): (&Leg, &Ray, Option<&Hit<W::Id>>),
        used: &[Mark],
        refinement: &mut Refinement,
    ) -> Fate {
        match hit {
            Some(hit)
                if refinement.count < REFINEMENTS && self.lands_wide(bullet, leg, ray, hit) =>
            {
                *refinement = refinement.finer(leg, bullet.time);
                Fate::Flying
            }
            Some(hit) => self.reach(bullet, leg, ray, hit),
            None => self.complete(bullet, leg, used),
        }
    }

    /// Plans the bullet's next leg, of at most `longest` seconds, and casts its ray.
    fn cast_leg(&self, bullet: &Traveller<T>, longest: f64, used: &mut Used) -> Cast<W::Id> {
        let Round { state, fresh, payload, .. } = &*bullet.round;
        // From a surface that it was let through, the ray starts early, to meet any other there.
        // From anywhere else that could start it behind a wall that it has bounced off.
        let is_crossing = |mark: &Mark| matches!(mark, Mark::Crossing(_));
        let starts_early = !fresh && self.marks.current.iter().any(is_crossing);
        let mut cast = |course: &Course| {
            let (leg, ray) = course.plan(state, bullet.time, longest, starts_early);
            let hit = self.medium.cast(&ray, self.marks, &|id| (self.keep)(payload, id), used);
            (leg, ray, hit.filter(|hit| leg.reaches(state, hit)))
        };
        match cast(&self.course) {
            // Along a wall, rounding can put the leg's own end through it though a longer ray is clear.
            (.., None) if self.marks.current.contains(&Mark::Bounced) => {
                cast(&Course { overlap: Overlap::None, ..self.course })
            }
            found => found,
        }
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
    fn complete(&mut self, bullet: &mut Traveller<T>, leg: &Leg, used: &[Mark]) -> Fate {
        let length = leg.end.flown - bullet.round.state.flown;
        // A thin bullet may still be on a surface after a short leg. A thick one's cast can tell.
        if self.medium.radius > 0.0 || length > joint_at(leg.end.position) / GLANCING {
            self.marks.current.retain(|mark| mark.key().is_none());
            used.iter().for_each(|&mark| self.marks.set(mark));
        }
        self.travel(bullet, leg.end, leg.end_time);
        bullet.round.fresh &= length == 0.0;
        leg.expiry.map_or(Fate::Flying, |reason| self.expire(bullet, reason))
    }

    /// Flies a leg as far as its hit.
    #[inline(always)]
    fn reach(&mut self, bullet: &mut Traveller<T>, leg: &Leg, ray: &Ray, hit: &Hit<W::Id>) -> Fate {
        let start = bullet.round.state;
        let (mut state, time) = leg.partway(&start, bullet.time, leg.share(&start, hit).min(1.0));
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
    #[inline(always)]
    pub fn travel(&mut self, bullet: &mut Traveller<T>, end: State, end_time: f64) {
        let (start, start_time) = (bullet.round.state, bullet.time);
        (bullet.round.state, bullet.time) = (end, end_time);
        if (self.settings.tracers || !self.listeners.is_empty()) && start.position != end.position {
            self.report_leg(bullet, &start, start_time);
        }
    }

    fn report_leg(&mut self, bullet: &Traveller<T>, start: &State, start_time: f64) {
        let (end, end_time) = (bullet.round.state, bullet.time);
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
    #[inline(always)]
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

    #[inline(always)]
    pub fn emit(&mut self, bullet: &Traveller<T>, time: f64, what: Happening<W::Id>) {
        let fraction = self.course.fraction(time);
        self.events.push(BulletEvent {
            kind: what,
            fraction,
            bullet: bullet.id,
            payload: bullet.round.payload.clone(),
        });
    }
}
