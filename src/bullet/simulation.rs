//! What the bullets of one step share, and what every state does with it.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::ControlFlow;

use glam::DVec3;

use super::cache::ContactCache;
use super::casting::{BulletCaster, BulletQuery, NeededMarks};
use super::event::{BulletEvent, Expiry, Happening};
use super::far_side::Passage;
use super::listeners::Listeners;
use super::notes::Crossing;
use super::response::{Impact, Response};
use super::round::Kinematics;
use super::shot::{BulletId, BulletState};
use super::substep::{Clock, Overshoot, Substep};
use super::surface::SurfaceFrame;
use crate::ballistics::integration::Ballistics;
use crate::ballistics::settings::BulletSettings;
use crate::base::tolerance::{GLANCING, joint_at};
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// The game's answer to an impact.
pub(super) type Respond<'a, Id, T> = dyn FnMut(&Impact<Id, T>) -> Response + 'a;

/// The bullet has had its last event.
pub(super) struct Ended;

/// Whether a bullet goes on.
pub(super) type Fate = ControlFlow<Ended>;

pub(super) const GOES_ON: Fate = ControlFlow::Continue(());

pub(super) struct Simulation<'a, W: RayWorld + ?Sized, T> {
    pub caster: BulletCaster<'a, W>,
    pub settings: &'a BulletSettings,
    pub clock: Clock,
    /// For the bullet that is being flown.
    pub ballistics: Ballistics<'a>,
    pub overshoot: Overshoot,
    pub tracers: bool,
    pub listeners: &'a Listeners,
    pub cache: &'a mut ContactCache,
    /// What the last [`cast_substep`](Self::cast_substep) found.
    pub needed: RefCell<NeededMarks>,
    pub keep: &'a dyn Fn(&T, W::Id) -> bool,
    pub respond: &'a mut Respond<'a, W::Id, T>,
    pub events: &'a mut Vec<BulletEvent<W::Id, T>>,
}

/// The bullet that is being flown. It is a copy, so a callback that panics leaves the pool's as it was.
pub(super) struct Projectile<'a, Id, T> {
    pub id: Option<BulletId>,
    pub payload: &'a T,
    pub kinematics: Kinematics,
    pub state: BulletState,
    pub fresh: bool,
    pub radius: f32,
    /// Seconds into the step.
    pub time: f64,
    /// In this step: the impacts that the game was asked about, and the contacts that it was not.
    pub impacts: u32,
    pub corrections: u32,
    /// Whether it has had all its impacts, and waits for the next step.
    pub waits: bool,
    /// What it last hit in this step, which carries it while it waits.
    pub carrier: Option<Id>,
    /// The way through the wall that it has just entered.
    pub passage: Option<Passage<Id>>,
}

impl<'a, Id, T> Projectile<'a, Id, T> {
    /// A bullet in flight, `time` into the step.
    #[inline(always)]
    pub fn new(id: Option<BulletId>, payload: &'a T, kinematics: Kinematics, time: f64) -> Self {
        Self {
            id,
            payload,
            kinematics,
            state: BulletState::Flying,
            fresh: true,
            radius: 0.0,
            time,
            impacts: 0,
            corrections: 0,
            waits: false,
            carrier: None,
            passage: None,
        }
    }

    /// Where it is, and when.
    #[inline(always)]
    pub fn here(&self) -> (DVec3, f64) {
        (self.kinematics.position, self.time)
    }
}

/// A substep, its ray, and what that met.
pub(super) struct CastSubstep<Id> {
    pub substep: Substep,
    pub ray: Ray,
    pub hit: Option<Hit<Id>>,
}

impl<W: RayWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    #[inline(always)]
    pub fn frame_of(&self, id: W::Id) -> SurfaceFrame {
        SurfaceFrame::new(self.caster.motion_of(id), &self.clock)
    }

    /// The first new impact along `ray` of a ball of `radius`, among the colliders that both the game
    /// and `also` accept.
    pub fn cast(
        &self,
        bullet: &Projectile<W::Id, T>,
        (ray, radius): (&Ray, f32),
        also: &dyn Fn(W::Id) -> bool,
    ) -> Option<Hit<W::Id>> {
        let keep = |id| also(id) && (self.keep)(bullet.payload, id);
        let query = BulletQuery { radius, marks: &self.cache.marks, keep: &keep, behind: 0.0 };
        self.caster.cast(ray, &query, &mut NeededMarks::new())
    }

    pub fn cast_substep(
        &self,
        bullet: &Projectile<W::Id, T>,
        mut substep: Substep,
        overshoot: Overshoot,
        also: &dyn Fn(W::Id) -> bool,
    ) -> CastSubstep<W::Id> {
        // Starting early from anywhere but a surface could start behind a wall that it has bounced off.
        let crossing =
            self.cache.marks.iter().rev().find_map(|mark| mark.crossing).filter(|_| !bullet.fresh);
        let drift = crossing.map(|crossing| crossing.drift.as_dvec3());
        let mut overshoot = if bullet.radius > 0.0 { Overshoot::None } else { overshoot };
        let keep = |id| also(id) && (self.keep)(bullet.payload, id);
        loop {
            let ray = self.clock.ray_for(bullet.here(), &mut substep, drift, overshoot);
            let mut needed = self.needed.borrow_mut();
            needed.clear();
            let query = BulletQuery {
                radius: bullet.radius,
                marks: &self.cache.marks,
                keep: &keep,
                behind: substep.behind(),
            };
            let hit =
                self.caster.cast(&ray, &query, &mut needed).filter(|hit| substep.reaches(hit));
            // Along a wall, rounding can put the substep's own end through it though a longer ray is clear.
            if hit.is_some() || overshoot == Overshoot::None || !self.cache.single.bounced {
                return CastSubstep { substep, ray, hit };
            }
            overshoot = Overshoot::None;
        }
    }

    /// Flies a whole substep that met nothing.
    pub fn complete(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        cast: &CastSubstep<W::Id>,
    ) -> Fate {
        bullet.fresh &= cast.substep.end.position == bullet.kinematics.position;
        self.keep_marks(bullet);
        self.travel(bullet, cast.substep.end, cast.substep.end_time);
        self.expire_after(bullet, &cast.substep)
    }

    /// Drops the marks on colliders that the last substep's cast has left behind. A thin bullet may still be on a
    /// surface that its ray has not reached, which [`travel`](Self::travel) keeps track of.
    pub fn keep_marks(&mut self, bullet: &Projectile<W::Id, T>) {
        let needed = self.needed.get_mut();
        self.cache.marks.retain_mut(|mark| {
            let still_needed = needed.iter().find(|needed| needed.key == mark.key);
            let is_on_surface = bullet.radius == 0.0 && mark.crossing.is_some();
            *mark = still_needed.copied().unwrap_or(*mark);
            still_needed.is_some() || is_on_surface
        });
    }

    /// Moves the bullet in a straight line, and reports the tracer and the fly-bys.
    #[inline(always)]
    pub fn travel(&mut self, bullet: &mut Projectile<W::Id, T>, end: Kinematics, end_time: f64) {
        let (start, start_time) = (bullet.kinematics, bullet.time);
        self.move_to(bullet, end, end_time);
        if !self.listeners.is_empty() {
            self.report_fly_bys(bullet, &start, start_time);
        }
        if self.tracers && start.position != end.position {
            let (from, to) = (start.position.as_vec3(), end.position.as_vec3());
            self.emit(bullet, end_time, Happening::Flew { from, to });
        }
    }

    /// The same with no reports.
    #[inline(always)]
    pub fn move_to(&mut self, bullet: &mut Projectile<W::Id, T>, end: Kinematics, end_time: f64) {
        let (start, start_time) = bullet.here();
        (bullet.kinematics, bullet.time) = (end, end_time);
        if !self.cache.marks.is_empty() {
            self.leave_crossings(bullet, end.position - start, end_time - start_time);
        }
    }

    /// Counts the way from each surface that the bullet's centre has crossed.
    fn leave_crossings(&mut self, bullet: &Projectile<W::Id, T>, delta: DVec3, seconds: f64) {
        let end = bullet.kinematics.position;
        let is_crossed = |crossing: Crossing| bullet.radius == 0.0 || crossing.by_centre;
        for mark in self.cache.marks.iter_mut().filter(|mark| mark.crossing.is_some_and(is_crossed))
        {
            mark.crossing = mark.crossing.and_then(|mut crossing| {
                let way = (delta - crossing.drift.as_dvec3() * seconds).length() as f32;
                crossing.travelled = (crossing.travelled + way).max(0.0);
                (f64::from(crossing.travelled) <= joint_at(end) / GLANCING).then_some(crossing)
            });
        }
    }

    /// Ends the bullet with `last`.
    #[inline(always)]
    pub fn end(&mut self, bullet: &Projectile<W::Id, T>, last: Happening<W::Id>) -> Fate {
        if !self.listeners.is_empty() {
            self.report_last_fly_bys(bullet);
        }
        self.emit(bullet, bullet.time, last);
        ControlFlow::Break(Ended)
    }

    pub fn expire(&mut self, bullet: &Projectile<W::Id, T>, reason: Expiry) -> Fate {
        let position = bullet.kinematics.position.as_vec3();
        self.end(bullet, Happening::Expired { reason, position })
    }

    pub fn expire_after(&mut self, bullet: &Projectile<W::Id, T>, substep: &Substep) -> Fate {
        substep.expiry.map_or(GOES_ON, |reason| self.expire(bullet, reason))
    }

    #[inline(always)]
    pub fn emit(&mut self, bullet: &Projectile<W::Id, T>, time: f64, kind: Happening<W::Id>) {
        let (fraction, payload) = (self.clock.reported(time), bullet.payload.clone());
        self.events.push(BulletEvent { kind, fraction, bullet: bullet.id, payload });
    }
}
