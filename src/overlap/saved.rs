//! The saved form of an overlap tracker.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::candidates::OverlapPair;
use super::tracker::OverlapTracker;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{check_sorted, saved_as, saved_form};
use crate::world::Key;

saved_as!(OverlapTracker<Id: Copy, Eq> => SavedOverlapTracker);

saved_form! {
    struct SavedOverlapTracker<Id> as "OverlapTracker";
    format 1 {
        pairs: Vec<SavedOverlapPair<Id>>,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pair", deny_unknown_fields)]
struct SavedOverlapPair<Id> {
    ids: [Id; 2],
    keys: [Key; 2],
}

impl<Id: Copy + Eq> SavedOverlapTracker<Id> {
    fn save(tracker: &OverlapTracker<Id>) -> Self {
        Self {
            pairs: tracker
                .settled
                .with(&tracker.current)
                .map(|&OverlapPair { ids, keys }| SavedOverlapPair { ids, keys })
                .collect(),
        }
    }

    fn load(self) -> Result<OverlapTracker<Id>> {
        check_sorted("the position of a pair", &self.pairs, |pair| pair.keys)?;
        let mut tracker = OverlapTracker::new();
        for SavedOverlapPair { ids, keys } in self.pairs {
            check_sorted("the position of a pair's key", &keys, |&key| key)?;
            check::that(ids[0] != ids[1], "the number of different ids in a pair", 1, "2")?;
            tracker.current.push(OverlapPair { ids, keys });
        }
        Ok(tracker)
    }
}
