//! A fixed pool of bullets in flight.

use alloc::vec::Vec;

use glam::Vec3;

use super::cache::ContactCache;
use super::event::Listener;
use super::listeners::Listeners;
use super::notes::Note;
use super::round::{Kinematics, Round, Rounds};
use super::shot::{Bullet, BulletId, Shot};
use crate::ballistics::settings::{BulletSettings, WhenFull};
use crate::base::check;
use crate::base::draw::{Color, Draw};
use crate::base::error::{Error, Result};
use crate::base::event_sort::EventSorter;
use crate::base::slots::{Slots, reserved};
use crate::world::stamp::{LastStep, SceneStep};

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
    pub(super) listeners: Listeners,
    pub(super) last_step: LastStep,
    /// The bullets that `catch_up` has flown since the pool's last step. One that has flown into a step that the pool
    /// has yet to take comes with that step, and the fraction of it that it has flown.
    pub(super) late: Vec<(BulletId, Option<(SceneStep, f32)>)>,
    /// Working memory for one bullet at a time.
    pub(super) cache: ContactCache,
    pub(super) sorter: EventSorter,
}

impl<T: PartialEq> PartialEq for BulletPool<T> {
    fn eq(&self, other: &Self) -> bool {
        (&self.settings, &self.listeners.all, &self.rounds)
            == (&other.settings, &other.listeners.all, &other.rounds)
    }
}

/// The result of firing a shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fired<T> {
    /// The new bullet.
    pub id: BulletId,
    /// The bullet that was removed to make room, with its data. There is one only under [`WhenFull::RecycleOldest`].
    pub recycled: Option<(BulletId, T)>,
}

impl<T> BulletPool<T> {
    /// An empty pool, with the memory for all its bullets.
    ///
    /// # Errors
    /// If a setting is not valid, or there is not the memory.
    pub fn new(settings: BulletSettings) -> Result<Self> {
        settings.validate()?;
        let (by_slot, slots) =
            (reserved(settings.capacity)?, Slots::with_capacity(settings.capacity)?);
        Ok(Self::with_rounds(settings, Rounds::new(slots, by_slot)))
    }

    pub(super) fn with_rounds(settings: BulletSettings, rounds: Rounds<T>) -> Self {
        let (last_step, late, cache, sorter) = Default::default();
        Self { settings, rounds, listeners: Listeners::default(), last_step, late, cache, sorter }
    }

    /// Adds a bullet, which flies from the coming step on.
    ///
    /// # Errors
    /// If the shot is not valid, or the pool is full and set to [refuse](WhenFull::Refuse).
    #[inline]
    pub fn fire(&mut self, shot: Shot<T>) -> Result<Fired<T>> {
        shot.validate(self.settings.gravity)?;
        let capacity = self.settings.capacity;
        let recycled = match self.settings.when_full {
            _ if self.rounds.len < capacity => None,
            WhenFull::Refuse => return Err(Error::PoolFull { capacity }),
            WhenFull::RecycleOldest => self.rounds.remove(self.rounds.oldest),
        };
        let handle = self.rounds.slots.take();
        let (notes, start) = (Note::of_shot(&shot), shot.fraction.unwrap_or_default());
        let mut round = Round::new(Kinematics::of_shot(&shot), start, shot.payload);
        round.notes = self.rounds.notes.store(notes);
        self.rounds.fill(handle.index, round);
        Ok(Fired { id: BulletId(handle), recycled })
    }

    /// Removes a bullet, with no event, and gives back its data.
    pub fn remove(&mut self, id: BulletId) -> Option<T> {
        Some(self.rounds.remove(self.rounds.slots.find(id.0)? as u32)?.1)
    }

    /// Removes every bullet, with no event.
    pub fn clear(&mut self) {
        while self.rounds.remove(self.rounds.oldest).is_some() {}
    }

    /// The bullet with this id, if it has not ended.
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

    /// Whether the pool has no bullets.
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
        self.listeners.set(listeners);
        Ok(())
    }

    /// Draws each bullet as a streak, as long as the distance that it flies in a sixtieth of a second.
    pub fn draw(&self, draw: &mut dyn Draw) {
        for bullet in self.iter() {
            draw.line(bullet.position - bullet.velocity / 60.0, bullet.position, Color::BULLET);
        }
    }
}
