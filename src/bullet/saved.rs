//! The saved forms of pools, rings and decals.
//!
//! A loaded pool or ring takes memory as it fills and not all at once, so a damaged capacity cannot
//! cause a huge allocation.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::decal::Decal;
use super::drag::Drag;
use super::event::{Listener, Material};
use super::marks::{Mark, Marks};
use super::pool::{BulletPool, Rounds};
use super::ring::{self, Ring};
use super::round::{BulletId, NONE, Round, State};
use super::settings::{BulletSettings, WhenFull};
use crate::base::check;
use crate::base::error::Result;
use crate::base::event_sort::EventSorter;
use crate::base::limits::MAX_COORDINATE;
use crate::base::saved::{SavedSlots, saved_as, saved_enum, saved_form, saved_settings};
use crate::world::Key;

saved_enum! {
    enum SavedWhenFull for WhenFull as "WhenFull" {
        Refuse,
        RecycleOldest,
    }
}

saved_enum! {
    enum SavedDrag for Drag as "Drag" {
        None,
        Quadratic(f32),
        G1 { coefficient: f32 },
        G7 { coefficient: f32 },
        Table { coefficient: f32, curve: Vec<(f32, f32)> },
    }
}

saved_settings! {
    struct SavedBulletSettings for BulletSettings as "BulletSettings", escape capacity = 0;
    format 1 {
        capacity: usize = 1024,
        when_full: WhenFull = WhenFull::Refuse,
        gravity: Vec3 = Vec3::ZERO,
        wind: Vec3 = Vec3::ZERO,
        drag: Drag = Drag::None,
        air_density: f32 = 1.225,
        speed_of_sound: f32 = 340.29,
        life: f32 = 10.0,
        range: f32 = 10_000.0,
        radius: f32 = 0.0,
        path_tolerance: f32 = 0.001,
        max_impacts: u32 = 16,
        tracers: bool = false,
    }
}

saved_settings! {
    struct SavedMaterial for Material as "Material", escape max_thickness = -1.0;
    format 1 {
        max_thickness: f32 = 0.5,
        loss_per_metre: f32 = 1000.0,
        sheet_loss: Option<f32> = None,
    }
}

saved_as!(BulletPool<T: Clone> => SavedPool);
saved_as!(Ring<T: Clone> => SavedRing);
saved_as!(Decal<Id: Copy> => SavedDecal);

saved_form! {
    struct SavedPool<T> as "BulletPool";
    format 1 {
        settings: BulletSettings,
        listeners: Vec<SavedListener>,
        slots: SavedSlots,
        /// Oldest first.
        bullets: Vec<SavedBullet<T>>,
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

impl<T: Clone> SavedPool<T> {
    fn save(pool: &BulletPool<T>) -> Self {
        let save_mark = |mark| match mark {
            Mark::Within(key) => SavedMark::Within(key),
            Mark::Crossing(key) => SavedMark::Crossing(key),
            Mark::Heard(listener) => SavedMark::HeardBy(listener),
            Mark::Bounced => SavedMark::Bounced,
            Mark::Early(bits) => SavedMark::Waits(f32::from_bits(bits)),
        };
        let save = |(id, round): (BulletId, &Round<T>)| {
            let State { position, velocity, age, flown } = round.state;
            let marks = pool.marks.of(id.0.index).filter(|_| round.marked).map(save_mark).collect();
            SavedBullet {
                id,
                position,
                velocity,
                age,
                distance: flown,
                leaves_at: round.start,
                fresh: round.fresh,
                marks,
                payload: round.payload.clone(),
            }
        };
        Self {
            settings: pool.settings.clone(),
            listeners: pool
                .listeners
                .iter()
                .map(|&Listener { position, radius }| SavedListener { position, radius })
                .collect(),
            slots: SavedSlots::save(&pool.rounds.slots),
            bullets: pool.rounds.iter().map(save).collect(),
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
        let mut pool = BulletPool {
            settings: self.settings,
            rounds: Rounds::new(slots, 0),
            listeners: Vec::new(),
            marks: Marks::default(),
            sorter: EventSorter::default(),
        };
        pool.set_listeners(
            &self
                .listeners
                .iter()
                .map(|&SavedListener { position, radius }| Listener::new(position, radius))
                .collect::<Vec<_>>(),
        )?;
        for bullet in self.bullets {
            let (id, slot) = (bullet.id, bullet.id.0.index);
            let is_own = unfilled.remove(&id.0);
            check::that(
                is_own,
                "a bullet's slot",
                slot,
                "one that is in use at its generation, by no other bullet",
            )?;
            let (round, marks) = bullet.load()?;
            pool.rounds.fill(slot, round);
            pool.marks.kept.extend(marks.map(|mark| (slot, mark)));
        }
        pool.marks.kept.sort_unstable();
        Ok(pool)
    }
}

impl<T> SavedBullet<T> {
    fn load(self) -> Result<(Round<T>, impl Iterator<Item = Mark>)> {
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
        let state = State { position, velocity, age, flown: distance };
        let round = Round {
            state,
            start: leaves_at,
            older: NONE,
            newer: NONE,
            fresh,
            marked: !marks.is_empty(),
            payload,
        };
        let load_mark = |mark| match mark {
            SavedMark::Within(key) => Mark::Within(key),
            SavedMark::Crossing(key) => Mark::Crossing(key),
            SavedMark::HeardBy(listener) => Mark::Heard(listener),
            SavedMark::Bounced => Mark::Bounced,
            SavedMark::Waits(seconds) => Mark::Early(seconds.to_bits()),
        };
        Ok((round, marks.into_iter().map(load_mark)))
    }
}

saved_form! {
    struct SavedRing<T> as "Ring";
    format 1 {
        capacity: usize,
        /// Oldest first.
        entries: Vec<T>,
    }
}

impl<T: Clone> SavedRing<T> {
    fn save(ring: &Ring<T>) -> Self {
        Self { capacity: ring.capacity, entries: ring.iter().cloned().collect() }
    }

    fn load(self) -> Result<Ring<T>> {
        let Self { capacity, entries, .. } = self;
        ring::validate_capacity(capacity)?;
        check::that(
            entries.len() <= capacity,
            "the number of entries",
            entries.len() as f64,
            "at most the capacity",
        )?;
        Ok(Ring { entries: entries.into(), capacity })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Decal", deny_unknown_fields)]
struct SavedDecal<Id> {
    collider: Id,
    /// In the collider's own space.
    point: Vec3,
    normal: Vec3,
}

impl<Id: Copy> SavedDecal<Id> {
    fn save(&Decal { collider, point, normal }: &Decal<Id>) -> Self {
        Self { collider, point, normal }
    }

    fn load(self) -> Result<Decal<Id>> {
        let Self { collider, point, normal } = self;
        check::point("point", point).and(check::direction("normal", normal))?;
        Ok(Decal { collider, point, normal })
    }
}
