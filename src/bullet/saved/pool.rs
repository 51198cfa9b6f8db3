//! The saved form of a pool.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::details::SavedDetails;
use super::walls::{self, SavedPassage};
use crate::ballistics::integration::Ballistics;
use crate::ballistics::settings::BulletSettings;
use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_COORDINATE;
use crate::base::saved::{SavedSlots, saved_as, saved_form};
use crate::bullet::cache::ContactCache;
use crate::bullet::event::Listener;
use crate::bullet::notes::Note;
use crate::bullet::pool::BulletPool;
use crate::bullet::round::{Kinematics, Round, Rounds};
use crate::bullet::shot::{BulletId, BulletState};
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
        /// One for each listener, or in format 2 none if they all stand still.
        listener_velocities: Vec<Vec3> = Vec::new(),
        /// For the bullets that do more than fly.
        details: Vec<(BulletId, SavedDetails)> = Vec::new(),
    }
    format 3 {
        /// For the bullets that are in or at something that they have been let into.
        passages: Vec<(BulletId, SavedPassage)> = Vec::new(),
        /// For the bullets that home on a target that moves.
        target_velocities: Vec<(BulletId, Vec3)> = Vec::new(),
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
    /// This and the next are only in formats 1 and 2.
    Within(Key),
    Crossing(Key),
    HeardBy(u32),
    Bounced,
    /// In seconds. Only format 1 has it.
    Waits(f32),
}

impl SavedMark {
    fn save(note: Note) -> Option<Self> {
        Some(match note {
            Note::Heard(listener) => Self::HeardBy(listener),
            Note::HasTouched => Self::Bounced,
            _ => return None,
        })
    }

    fn load(&self) -> Option<Note> {
        match *self {
            Self::HeardBy(listener) => Some(Note::Heard(listener)),
            Self::Bounced => Some(Note::HasTouched),
            Self::Within(_) | Self::Crossing(_) | Self::Waits(_) => None,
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
        let details = details.collect();
        let passages = rounds.iter().filter_map(|(id, round)| {
            cache.unpack(rounds.notes.iter(round.notes));
            Some((id, SavedPassage::save(&cache)?))
        });
        let target_velocity = |(id, round): (BulletId, &Round<T>)| {
            rounds.notes.iter(round.notes).filter_map(move |note| match note {
                Note::Homing(homing) if homing.velocity != Vec3::ZERO => {
                    Some((id, homing.velocity))
                }
                _ => None,
            })
        };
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
                .map(|listener| listener.velocity)
                .collect(),
            details,
            passages: passages.collect(),
            target_velocities: rounds.iter().flat_map(target_velocity).collect(),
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

        let mut spare_details =
            self.details.len() + self.passages.len() + self.target_velocities.len();
        let mut target_velocities = BTreeMap::from_iter(self.target_velocities);
        let (mut details, mut passages) =
            (BTreeMap::from_iter(self.details), BTreeMap::from_iter(self.passages));
        for bullet in self.bullets {
            let (id, slot) = (bullet.id, bullet.id.0.index);
            let is_own = unfilled.remove(&id.0);
            check::that(
                is_own,
                "a bullet's slot",
                slot,
                "one that is in use at its generation, by no other bullet",
            )?;
            let (details, passage) = (details.remove(&id), passages.remove(&id));
            spare_details -= usize::from(details.is_some()) + usize::from(passage.is_some());
            let mut round = bullet.load(details, &mut pool.cache, &pool.settings)?;
            passage.map_or(Ok(()), |passage| passage.load(&mut pool.cache))?;
            if let Some((homing, velocity)) =
                pool.cache.single.homing.as_mut().zip(target_velocities.remove(&id))
            {
                (homing.velocity, spare_details) = (velocity, spare_details - 1);
                homing.validate()?;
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
    /// Leaves its notes in `cache`.
    fn load(
        self,
        mut details: Option<SavedDetails>,
        cache: &mut ContactCache,
        settings: &BulletSettings,
    ) -> Result<Round<T>> {
        let Self { position, velocity, age, distance, leaves_at, fresh, marks, payload, .. } = self;
        let mut round =
            Round::new(Kinematics { position, velocity, age, flown: distance }, leaves_at, payload);
        validate(&round.kinematics).and(check::fraction("leaves_at", leaves_at))?;
        check::divisions("the number of marks", marks.len())?;
        cache.unpack(marks.iter().filter_map(SavedMark::load));
        let mut crossings =
            details.as_mut().map(|it| core::mem::take(&mut it.crossings)).into_iter().flatten();
        (round.fresh, round.state) =
            (fresh, details.map_or(Ok(round.state), |it| it.load(cache, settings))?);
        cache.single.has_touched |=
            !matches!(round.state, BulletState::Flying | BulletState::Piercing);
        let is_thick = cache.single.radius.unwrap_or(settings.radius) > 0.0;
        let waits = marks.iter().find_map(|mark| {
            if let SavedMark::Waits(seconds) = *mark { Some(seconds) } else { None }
        });
        for mark in &marks {
            match *mark {
                SavedMark::Within(key) => _ = walls::mark_on(cache, key),
                SavedMark::Crossing(key) => {
                    let (drift, travelled, by_centre) = crossings.next().unwrap_or_default();
                    check::point("a crossing's velocity", drift)
                        .and(check::amount("the metres since a crossing", travelled))?;
                    let by_rim = is_thick && !by_centre && waits.is_none();
                    walls::mark_surface(cache, key, &round.kinematics, (travelled, by_rim));
                }
                _ => {}
            }
        }
        if let Some(seconds) = waits {
            check::amount("a bullet's wait", seconds)?;
            walls::rewind(
                &mut round.kinematics,
                cache,
                &Ballistics::new(settings, 1.0),
                seconds.into(),
            );
            validate(&round.kinematics)?;
        }
        Ok(round)
    }
}

fn validate(&Kinematics { position, velocity, age, flown }: &Kinematics) -> Result<()> {
    /// A bullet that falls across the whole working range ends up faster than it can be fired.
    const HEADROOM: f64 = 16.0;
    let fields = [
        ("position", position),
        ("velocity", velocity),
        ("age", DVec3::splat(age)),
        ("distance", DVec3::splat(flown)),
    ];
    for (field, values) in fields {
        for value in values.to_array() {
            let is_in_reach = value.abs() <= HEADROOM * f64::from(MAX_COORDINATE);
            check::that(is_in_reach, field, value, "within reach of MAX_COORDINATE")?;
        }
    }
    check::total("age", age).and(check::total("distance", flown))
}
