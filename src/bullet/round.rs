//! How a pool keeps its bullets.

use alloc::vec::Vec;

use glam::DVec3;

use super::notes::{Chain, Notes};
use super::shot::{Bullet, BulletId, BulletState, Shot};
use crate::base::slots::{Slots, put};

/// The parts of a bullet's state that add up over many steps, and so are kept in `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Kinematics {
    pub position: DVec3,
    pub velocity: DVec3,
    pub age: f64,
    pub flown: f64,
}

impl Kinematics {
    #[inline]
    pub fn of_shot<T>(shot: &Shot<T>) -> Self {
        Self {
            position: shot.origin.as_dvec3(),
            velocity: shot.velocity.as_dvec3(),
            age: 0.0,
            flown: 0.0,
        }
    }
}

/// The end of the list of bullets by age.
const NONE: u32 = u32::MAX;

/// One slot's bullet.
#[derive(Clone, Debug)]
pub(super) struct Round<T> {
    pub kinematics: Kinematics,
    /// The fraction of the coming step at which it starts to fly.
    pub start: f32,
    /// The slots of the bullets fired just before and just after it.
    older: u32,
    newer: u32,
    /// The bullet's notes. One in plain flight has none, and one in any other state has some.
    pub notes: Chain,
    pub state: BulletState,
    /// Whether it has just been fired or has just bounced, so that it has no path behind it.
    pub fresh: bool,
    pub payload: T,
}

impl<T> Round<T> {
    /// A bullet that has just been fired.
    #[inline]
    pub fn new(kinematics: Kinematics, start: f32, payload: T) -> Self {
        let (notes, state) = (Chain::EMPTY, BulletState::Flying);
        Self { kinematics, start, older: NONE, newer: NONE, notes, state, fresh: true, payload }
    }

    /// Flies it to `end`, with nothing in the way.
    #[inline(always)]
    pub fn move_to(&mut self, end: &Kinematics) {
        self.fresh &= self.kinematics.position.cmpeq(end.position).all();
        self.kinematics = *end;
    }

    pub fn view(&self, id: BulletId) -> Bullet<'_, T> {
        let Kinematics { position, velocity, age, flown } = self.kinematics;
        Bullet {
            id,
            position: position.as_vec3(),
            velocity: velocity.as_vec3(),
            age: age as f32,
            distance: flown as f32,
            state: self.state,
            payload: &self.payload,
        }
    }
}

/// The slots, linked in the order of firing so that the oldest is found at once.
#[derive(Clone, Debug)]
pub(super) struct Rounds<T> {
    pub slots: Slots,
    pub by_slot: Vec<Option<Round<T>>>,
    pub notes: Notes,
    pub oldest: u32,
    newest: u32,
    pub len: usize,
}

impl<T> Rounds<T> {
    pub fn new(slots: Slots, by_slot: Vec<Option<Round<T>>>) -> Self {
        Self { slots, by_slot, notes: Notes::default(), oldest: NONE, newest: NONE, len: 0 }
    }

    #[inline]
    pub fn at(&mut self, slot: u32) -> Option<&mut Round<T>> {
        self.by_slot.get_mut(slot as usize)?.as_mut()
    }

    /// Puts the newest bullet in a slot that has been taken.
    #[inline]
    pub fn fill(&mut self, slot: u32, round: Round<T>) {
        let older = core::mem::replace(&mut self.newest, slot);
        match self.at(older) {
            Some(older) => older.newer = slot,
            None => self.oldest = slot,
        }
        put(&mut self.by_slot, slot as usize, Some(Round { older, newer: NONE, ..round }), || None);
        self.len += 1;
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) -> Option<(BulletId, T)> {
        let Round { older, newer, notes, payload, .. } =
            self.by_slot.get_mut(slot as usize)?.take()?;
        self.notes.release(notes);
        match self.at(older) {
            Some(older) => older.newer = newer,
            None => self.oldest = newer,
        }
        match self.at(newer) {
            Some(newer) => newer.older = older,
            None => self.newest = older,
        }
        let id = BulletId(self.slots.handle(slot));
        self.slots.release(slot);
        self.len -= 1;
        Some((id, payload))
    }

    /// The bullets, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (BulletId, &Round<T>)> {
        let at = |slot: u32| Some((slot, self.by_slot.get(slot as usize)?.as_ref()?));
        let rounds = core::iter::successors(at(self.oldest), move |(_, round)| at(round.newer));
        rounds.map(|(slot, round)| (BulletId(self.slots.handle(slot)), round))
    }
}

impl<T: PartialEq> PartialEq for Rounds<T> {
    fn eq(&self, other: &Self) -> bool {
        let motion = |round: &Round<T>| (round.kinematics, round.start, round.state, round.fresh);
        self.slots == other.slots
            && self.iter().zip(other.iter()).all(|((id, one), (other_id, round))| {
                (id, motion(one), &one.payload) == (other_id, motion(round), &round.payload)
                    && self.notes.iter(one.notes).eq(other.notes.iter(round.notes))
            })
    }
}
