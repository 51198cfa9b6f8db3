//! The saved form of an overlap tracker.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::tracker::{Couple, OverlapTracker};
use crate::ground::check;
use crate::ground::error::Result;
use crate::ground::saved::{Version, check_sorted, saved_as};
use crate::world::Key;

saved_as!(OverlapTracker<Id: Copy, Eq> => SavedTracker);

#[derive(Serialize, Deserialize)]
#[serde(rename = "OverlapTracker", deny_unknown_fields)]
struct SavedTracker<Id> {
    version: Version,
    pairs: Vec<SavedCouple<Id>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pair", deny_unknown_fields)]
struct SavedCouple<Id> {
    ids: [Id; 2],
    keys: [Key; 2],
}

impl<Id: Copy + Eq> SavedTracker<Id> {
    fn save(tracker: &OverlapTracker<Id>) -> Self {
        Self {
            version: Version,
            pairs: tracker
                .current
                .iter()
                .map(|&Couple { ids, keys }| SavedCouple { ids, keys })
                .collect(),
        }
    }

    fn load(self) -> Result<OverlapTracker<Id>> {
        check_sorted("the position of a pair", &self.pairs, |pair| pair.keys)?;
        let mut tracker = OverlapTracker::new();
        for SavedCouple { ids, keys } in self.pairs {
            check_sorted("the position of a pair's key", &keys, |&key| key)?;
            check::that(ids[0] != ids[1], "the number of different ids in a pair", 1, "2")?;
            tracker.current.push(Couple { ids, keys });
        }
        Ok(tracker)
    }
}
