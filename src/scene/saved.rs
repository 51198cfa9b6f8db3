//! The saved form of a scene's ids.

use alloc::vec::Vec;

use super::id::ColliderId;
use super::restore::SceneIds;
use crate::base::error::Result;
use crate::base::saved::{SavedSlots, check_sorted, saved_as, saved_form};
use crate::world::hitbox::{SavedHitbox, load_depths, save_depths};

saved_as!(SceneIds => SavedIds);

saved_form! {
    struct SavedIds as "SceneIds";
    format 1 {
        slots: SavedSlots,
    }
    format 2 {
        hitboxes: Vec<(ColliderId, SavedHitbox)> = Vec::new(),
    }
    format 3 {
        /// For the hitboxes that have one, by their places in the list.
        rank_depths: Vec<(u32, f32)> = Vec::new(),
    }
}

impl SavedIds {
    fn save(ids: &SceneIds) -> Self {
        let hitboxes = ids.hitboxes.iter().map(|&(id, hitbox)| (id, SavedHitbox::save(hitbox)));
        let rank_depths = save_depths(ids.hitboxes.iter().map(|(_, hitbox)| hitbox));
        Self { slots: SavedSlots::save(&ids.slots), hitboxes: hitboxes.collect(), rank_depths }
    }

    fn load(self) -> Result<SceneIds> {
        check_sorted("the place of a hitbox", &self.hitboxes, |(id, _)| *id)?;
        let mut hitboxes: Vec<_> =
            self.hitboxes.into_iter().map(|(id, hitbox)| (id, hitbox.load())).collect();
        load_depths(&self.rank_depths, hitboxes.iter_mut().map(|(_, hitbox)| hitbox))?;
        Ok(SceneIds { slots: self.slots.load()?, hitboxes })
    }
}
