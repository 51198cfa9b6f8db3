//! The saved forms of rings and decals.

use alloc::vec::Vec;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{saved_as, saved_form};
use crate::bullet::decal::Decal;
use crate::bullet::ring::{self, Ring};

saved_as!(Ring<T: Clone> => SavedRing);
saved_as!(Decal<Id: Copy> => SavedDecal);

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
