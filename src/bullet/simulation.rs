//! The data that all the bullets of one step share, and the operations that every state uses.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use glam::DVec3;
use smallvec::SmallVec;

use super::cache::ContactCache;
use super::event::{BulletEvent, Expiry, Happening};
use super::listeners::Listeners;
use super::notes::{Note, OpenImpact};
use super::response::{Impact, Response};
use super::round::Kinematics;
use super::shot::{BulletId, BulletState};
use super::substep::{Clock, Overshoot, Substep};
use super::surface::SurfaceFrame;
use crate::ballistics::integration::Ballistics;
use crate::ballistics::settings::BulletSettings;
use crate::base::tolerance::skin_at;
use crate::world::{Key, ShapeWorld};

/// How many colliders a bullet can be inside at once before its step allocates.
pub(super) const NESTING: usize = 32;

/// The game's answer to an impact.
pub(super) type Respond<'a, Id, T> = dyn FnMut(&Impact<Id, T>) -> Response + 'a;

/// The bullet has had its last event.
pub(super) struct Ended;

/// Whether a bullet goes on.
pub(super) type Fate = ControlFlow<Ended>;

pub(super) const GOES_ON: Fate = ControlFlow::Continue(());

pub(super) struct Simulation<'a, W: ShapeWorld + ?Sized, T> {
    pub world: &'a W,
    pub settings: &'a BulletSettings,
    pub clock: Clock,
    /// For the bullet that is being flown.
    pub ballistics: Ballistics<'a>,
    pub overshoot: Overshoot,
    pub tracers: bool,
    pub listeners: &'a Listeners,
    pub cache: &'a mut ContactCache,
    /// The ids of the marked colliders of the bullet that is being flown, and its impacts on owners.
    pub ids: SmallVec<[(Key, W::Id); NESTING]>,
    pub open_impacts: SmallVec<[OpenImpact; NESTING]>,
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
    /// The number of impacts in this step that the game was asked about. `corrections` counts the contacts that were
    /// settled without asking.
    pub impacts: u32,
    pub corrections: u32,
    /// The time of its last contact, and how many of its contacts at that time were stalls. A stall is a contact that
    /// no bounce can settle: one with a surface that it is not moving into, or that it is sunk in.
    pub stalls: (f64, usize),
    /// Whether it has used up this step's impacts, and waits for the next step.
    pub waits: bool,
    /// What it last hit in this step, which carries it while it waits.
    pub carrier: Option<Id>,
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
            stalls: (0.0, 0),
            waits: false,
            carrier: None,
        }
    }

    /// Where it is, and when.
    #[inline(always)]
    pub fn here(&self) -> (DVec3, f64) {
        (self.kinematics.position, self.time)
    }

    /// Notes a contact, and gives the number of stalls since time last went on.
    pub fn count_stall(&mut self, is_stall: bool) -> usize {
        let earlier = if self.stalls.0 == self.time { self.stalls.1 } else { 0 };
        self.stalls = (self.time, earlier + usize::from(is_stall));
        self.stalls.1
    }

    /// Whether being pushed clear has failed to let it fly on.
    pub fn is_stalled(&self) -> bool {
        self.stalls.0 == self.time && self.stalls.1 > 1
    }
}

impl<'a, W: ShapeWorld + ?Sized, T: Clone> Simulation<'a, W, T> {
    #[inline(always)]
    pub fn frame_of(&self, id: W::Id) -> SurfaceFrame<'a> {
        SurfaceFrame::of(self.world, id, &self.clock)
    }

    /// Whether the game's filter accepts a collider, and that is not passing over the bullet.
    #[inline]
    pub fn can_meet(&self, bullet: &Projectile<W::Id, T>, id: W::Id) -> bool {
        (self.keep)(bullet.payload, id)
            && self.cache.passing_over.iter().all(|&key| key != self.world.key(id))
    }

    /// The radius that the game gave the bullet that is being flown.
    pub fn own_radius(&self) -> f32 {
        self.cache.single.radius.unwrap_or(self.settings.radius)
    }

    /// The radius with which it flies, which is at least a skin once it has touched something.
    pub fn radius_of(&self, bullet: &Projectile<W::Id, T>) -> f32 {
        let skin =
            if self.cache.single.has_touched { skin_at(bullet.kinematics.position) } else { 0.0 };
        self.own_radius().max(skin as f32)
    }

    /// Makes the bullet with these notes the one that is being flown.
    #[inline]
    pub fn take_up(&mut self, notes: impl Iterator<Item = Note>) {
        self.cache.unpack(notes);
        self.ids.clear();
        self.open_impacts.clear();
    }

    /// Flies a whole substep that met nothing.
    pub fn complete(&mut self, bullet: &mut Projectile<W::Id, T>, substep: &Substep) -> Fate {
        bullet.fresh &= substep.end.position == bullet.kinematics.position;
        self.travel(bullet, substep.end, substep.end_time);
        self.expire_after(bullet, substep)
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
        let start = bullet.here();
        (bullet.kinematics, bullet.time) = (end, end_time);
        if !self.cache.marks.is_empty() {
            self.advance_marks(start, bullet.here());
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
