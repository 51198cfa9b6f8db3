//! A fixed pool of bullets in flight.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use glam::Vec3;

use super::event::Listener;
use super::marks::Marks;
use super::round::{Bullet, BulletId, NONE, Round, Shot};
use super::settings::{BulletSettings, WhenFull};
use crate::base::check;
use crate::base::draw::{Color, Draw};
use crate::base::error::{Error, Result};
use crate::base::event_sort::EventSorter;
use crate::base::slots::{Slots, put};

/// Bullets in flight, each with the game's own data of type `T`.
///
/// ```
/// use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
/// use hitsense::{Scene, Vec3};
///
/// let (sky, mut events) = (Scene::<()>::new(), Vec::new());
/// let mut pool = BulletPool::new(BulletSettings::default().life(1.0))?;
/// let flare = pool.fire(Shot::new(Vec3::ZERO, Vec3::Y * 40.0, "flare"))?.id;
///
/// pool.step(&sky, 0.75, |_, _| true, |_| Response::Stop, &mut events)?;
/// assert_eq!(pool.get(flare).unwrap().position.y, 30.0);
/// pool.step(&sky, 0.75, |_, _| true, |_| Response::Stop, &mut events)?;
/// assert!(pool.get(flare).is_none() && events[0].payload == "flare"); // it has expired
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("projectile", "UProjectileMovementComponent", "ObjectPool"))]
#[derive(Clone, Debug)]
pub struct BulletPool<T> {
    pub(super) settings: BulletSettings,
    pub(super) rounds: Rounds<T>,
    pub(super) listeners: Vec<Listener>,
    pub(super) marks: Marks,
    pub(super) sorter: EventSorter,
}

impl<T: PartialEq> PartialEq for BulletPool<T> {
    fn eq(&self, other: &Self) -> bool {
        let marks = |pool: &Self, id: BulletId| pool.marks.of(id.0.index).collect::<Vec<_>>();
        (&self.settings, &self.listeners) == (&other.settings, &other.listeners)
            && self.rounds.slots == other.rounds.slots
            && self.rounds.iter().eq(other.rounds.iter())
            // A bullet that was removed by hand leaves its marks behind until the next step.
            && self.rounds.iter().all(|(id, round)| !round.marked || marks(self, id) == marks(other, id))
    }
}

/// What came of firing a shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fired<T> {
    /// The new bullet.
    pub id: BulletId,
    /// The bullet that gave up its slot, with its data, under [`WhenFull::RecycleOldest`].
    pub recycled: Option<(BulletId, T)>,
}

/// The slots, threaded on a list in the order of firing so that the oldest is at hand.
#[derive(Clone, Debug)]
pub(super) struct Rounds<T> {
    pub slots: Slots,
    pub by_slot: Vec<Option<Round<T>>>,
    pub oldest: u32,
    newest: u32,
    pub len: usize,
}

impl<T> Rounds<T> {
    pub fn new(slots: Slots, capacity: usize) -> Self {
        Self { slots, by_slot: Vec::with_capacity(capacity), oldest: NONE, newest: NONE, len: 0 }
    }

    #[inline]
    fn at(&mut self, slot: u32) -> Option<&mut Round<T>> {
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
        let Round { older, newer, payload, .. } = self.by_slot.get_mut(slot as usize)?.take()?;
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

impl<T> BulletPool<T> {
    /// An empty pool, with the memory for all its bullets.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: BulletSettings) -> Result<Self> {
        settings.validate()?;
        let rounds = Rounds::new(Slots::with_capacity(settings.capacity), settings.capacity);
        Ok(Self {
            settings,
            rounds,
            listeners: Vec::new(),
            marks: Marks::default(),
            sorter: EventSorter::default(),
        })
    }

    /// Adds a bullet, which flies from the coming step on.
    ///
    /// # Errors
    /// If the shot is not valid, or the pool is full and set to [refuse](WhenFull::Refuse).
    #[inline]
    pub fn fire(&mut self, shot: Shot<T>) -> Result<Fired<T>> {
        let (round, capacity) = (shot.into_round()?, self.settings.capacity);
        let recycled = match self.settings.when_full {
            _ if self.rounds.len < capacity => None,
            WhenFull::Refuse => return Err(Error::PoolFull { capacity }),
            WhenFull::RecycleOldest => self.rounds.remove(self.rounds.oldest),
        };
        let handle = self.rounds.slots.take();
        self.rounds.fill(handle.index, round);
        Ok(Fired { id: BulletId(handle), recycled })
    }

    /// Takes a bullet out of the air, with no event, and gives back its data.
    pub fn remove(&mut self, id: BulletId) -> Option<T> {
        Some(self.rounds.remove(self.rounds.slots.find(id.0)? as u32)?.1)
    }

    /// Takes every bullet out of the air, with no event.
    pub fn clear(&mut self) {
        while self.rounds.remove(self.rounds.oldest).is_some() {}
    }

    /// The bullet with this id, if it is still in flight.
    pub fn get(&self, id: BulletId) -> Option<Bullet<'_, T>> {
        Some(self.rounds.by_slot[self.rounds.slots.find(id.0)?].as_ref()?.view(id))
    }

    /// A bullet's data, to change.
    pub fn payload_mut(&mut self, id: BulletId) -> Option<&mut T> {
        Some(&mut self.rounds.at(self.rounds.slots.find(id.0)? as u32)?.payload)
    }

    /// The bullets in flight, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = Bullet<'_, T>> {
        self.rounds.iter().map(|(id, round)| round.view(id))
    }

    /// How many bullets are in flight.
    pub fn len(&self) -> usize {
        self.rounds.len
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The pool's settings.
    pub fn settings(&self) -> &BulletSettings {
        &self.settings
    }

    /// Changes the wind.
    ///
    /// # Errors
    /// If it is not valid.
    pub fn set_wind(&mut self, wind: Vec3) -> Result<()> {
        check::point("wind", wind).map(|()| self.settings.wind = wind)
    }

    /// Sets who hears [fly-bys](super::Happening::FlewBy), and where they now are. A listener is
    /// known by their index, so keep the order from step to step.
    ///
    /// # Errors
    /// If a listener is not valid.
    pub fn set_listeners(&mut self, listeners: &[Listener]) -> Result<()> {
        check::divisions("the number of listeners", listeners.len())?;
        listeners.iter().try_for_each(Listener::validate)?;
        listeners.clone_into(&mut self.listeners);
        Ok(())
    }

    /// Draws each bullet as a streak of the way that it flies in a sixtieth of a second.
    pub fn draw(&self, draw: &mut dyn Draw) {
        for bullet in self.iter() {
            draw.line(bullet.position - bullet.velocity / 60.0, bullet.position, Color::BULLET);
        }
    }
}
