//! The saved form of a pool.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::details::SavedDetails;
use crate::ballistics::settings::BulletSettings;
use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_COORDINATE;
use crate::base::saved::{SavedSlots, saved_as, saved_form};
use crate::bullet::cache::ContactCache;
use crate::bullet::event::Listener;
use crate::bullet::notes::{Crossing, Mark, Note};
use crate::bullet::pool::BulletPool;
use crate::bullet::round::{Kinematics, Round, Rounds};
use crate::bullet::shot::BulletId;
use crate::world::Key;

saved_as!(BulletPool<T: Clone> => SavedPool);

saved_form! {
    struct SavedPool<T> as "BulletPool";
    format 1 {
        settings: BulletSettings,
        listeners: Vec<SavedListener>,
        slots: SavedSlots,
        /// Oldest first.
        bullets: Vec<SavedBullet<T>>,
    }
    format 2 {
        /// One for each listener, or none if they all stand still.
        listener_velocities: Vec<Vec3> = Vec::new(),
        /// For the bullets that format 1 cannot hold whole.
        details: Vec<(BulletId, SavedDetails)> = Vec::new(),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Listener", deny_unknown_fields)]
struct SavedListener {
    position: Vec3,
    radius: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Bullet", deny_unknown_fields)]
struct SavedBullet<T> {
    id: BulletId,
    position: DVec3,
    velocity: DVec3,
    age: f64,
    distance: f64,
    /// The fraction of the coming step at which it starts to fly.
    leaves_at: f32,
    /// Whether it has no path behind it, having just been fired or bounced.
    fresh: bool,
    marks: Vec<SavedMark>,
    payload: T,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Mark")]
enum SavedMark {
    Within(Key),
    Crossing(Key),
    HeardBy(u32),
    Bounced,
    /// In seconds.
    Waits(f32),
}

impl SavedMark {
    fn save(note: Note) -> Option<Self> {
        Some(match note {
            Note::Mark(Mark { key, crossing: None }) => Self::Within(key),
            Note::Mark(Mark { key, crossing: Some(_) }) => Self::Crossing(key),
            Note::Heard(listener) => Self::HeardBy(listener),
            Note::Bounced => Self::Bounced,
            Note::Wait(seconds) => Self::Waits(seconds),
            _ => return None,
        })
    }

    fn load(&self) -> Note {
        match *self {
            Self::Within(key) => Note::Mark(Mark { key, crossing: None }),
            Self::Crossing(key) => Note::Mark(Mark { key, crossing: Some(Crossing::default()) }),
            Self::HeardBy(listener) => Note::Heard(listener),
            Self::Bounced => Note::Bounced,
            Self::Waits(seconds) => Note::Wait(seconds),
        }
    }
}

impl<T: Clone> SavedPool<T> {
    fn save(pool: &BulletPool<T>) -> Self {
        let (rounds, mut cache) = (&pool.rounds, ContactCache::default());
        let save = |(id, round): (BulletId, &Round<T>)| {
            let Kinematics { position, velocity, age, flown: distance } = round.kinematics;
            let marks = rounds.notes.iter(round.notes).filter_map(SavedMark::save).collect();
            let (leaves_at, fresh, payload) = (round.start, round.fresh, round.payload.clone());
            SavedBullet { id, position, velocity, age, distance, leaves_at, fresh, marks, payload }
        };
        let details = rounds.iter().filter_map(|(id, round)| {
            cache.unpack(rounds.notes.iter(round.notes));
            Some((id, SavedDetails::save(round.state, &cache)?))
        });
        let any_moves = pool.listeners.all.iter().any(|listener| listener.velocity != Vec3::ZERO);
        Self {
            settings: pool.settings.clone(),
            listeners: pool
                .listeners
                .all
                .iter()
                .map(|&Listener { position, radius, .. }| SavedListener { position, radius })
                .collect(),
            slots: SavedSlots::save(&rounds.slots),
            bullets: rounds.iter().map(save).collect(),
            listener_velocities: pool
                .listeners
                .all
                .iter()
                .filter(|_| any_moves)
                .map(|listener| listener.velocity)
                .collect(),
            details: details.collect(),
        }
    }

    fn load(self) -> Result<BulletPool<T>> {
        let (slots, count) = (self.slots.load()?, self.bullets.len());
        let mut unfilled: BTreeSet<_> = slots.handles().collect();
        let fits = count == unfilled.len() && count <= self.settings.capacity;
        check::that(
            fits,
            "the number of bullets",
            count as f64,
            "the number of slots in use, and within the capacity",
        )?;
        let mut pool = BulletPool::with_rounds(self.settings, Rounds::new(slots, Vec::new()));
        pool.set_listeners(&load_listeners(&self.listeners, &self.listener_velocities)?)?;

        let (mut spare_details, mut details) =
            (self.details.len(), BTreeMap::from_iter(self.details));
        for bullet in self.bullets {
            let (id, slot) = (bullet.id, bullet.id.0.index);
            let is_own = unfilled.remove(&id.0);
            check::that(
                is_own,
                "a bullet's slot",
                slot,
                "one that is in use at its generation, by no other bullet",
            )?;
            pool.cache.unpack(bullet.marks.iter().map(SavedMark::load));
            let mut round = bullet.load()?;
            if let Some(details) = details.remove(&id) {
                round.state = details.load(&mut pool.cache, &pool.settings)?;
                spare_details -= 1;
            }
            round.notes = pool.rounds.notes.store(pool.cache.pack());
            pool.rounds.fill(slot, round);
        }
        check::that(
            spare_details == 0,
            "the number of details with no bullet of their own",
            spare_details as f64,
            "0",
        )?;
        Ok(pool)
    }
}

fn load_listeners(listeners: &[SavedListener], velocities: &[Vec3]) -> Result<Vec<Listener>> {
    let fits = velocities.is_empty() || velocities.len() == listeners.len();
    check::that(
        fits,
        "the number of listener_velocities",
        velocities.len() as f64,
        "0, or that of the listeners",
    )?;
    let velocities = velocities.iter().copied().chain(core::iter::repeat(Vec3::ZERO));
    let load = |(saved, velocity): (&SavedListener, Vec3)| {
        Listener::new(saved.position, saved.radius).velocity(velocity)
    };
    Ok(listeners.iter().zip(velocities).map(load).collect())
}

impl<T> SavedBullet<T> {
    fn load(self) -> Result<Round<T>> {
        /// A bullet that falls across the whole working range ends up faster than it can be fired.
        const HEADROOM: f64 = 16.0;
        let Self { position, velocity, age, distance, leaves_at, fresh, marks, payload, .. } = self;
        for (field, values) in [
            ("position", position),
            ("velocity", velocity),
            ("age", DVec3::splat(age)),
            ("distance", DVec3::splat(distance)),
        ] {
            for value in values.to_array() {
                check::that(
                    value.abs() <= HEADROOM * f64::from(MAX_COORDINATE),
                    field,
                    value,
                    "within reach of MAX_COORDINATE",
                )?;
            }
        }
        check::total("age", age)
            .and(check::total("distance", distance))
            .and(check::fraction("leaves_at", leaves_at))?;
        for mark in &marks {
            if let SavedMark::Waits(seconds) = *mark {
                check::amount("a bullet's wait", seconds)?;
            }
        }
        let mut round =
            Round::new(Kinematics { position, velocity, age, flown: distance }, leaves_at, payload);
        round.fresh = fresh;
        Ok(round)
    }
}
