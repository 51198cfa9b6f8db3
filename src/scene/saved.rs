//! The saved form of a scene's ids.

use alloc::vec::Vec;

use super::id::ColliderId;
use super::restore::SceneIds;
use crate::base::error::Result;
use crate::base::saved::{SavedSlots, check_sorted, saved_as, saved_form};
use crate::world::hitbox::SavedHitbox;

saved_as!(SceneIds => SavedIds);

saved_form! {
    struct SavedIds as "SceneIds";
    format 1 {
        slots: SavedSlots,
    }
    format 2 {
        hitboxes: Vec<(ColliderId, SavedHitbox)> = Vec::new(),
    }
}

impl SavedIds {
    fn save(ids: &SceneIds) -> Self {
        let hitboxes = ids.hitboxes.iter().map(|&(id, hitbox)| (id, SavedHitbox::save(hitbox)));
        Self { slots: SavedSlots::save(&ids.slots), hitboxes: hitboxes.collect() }
    }

    fn load(self) -> Result<SceneIds> {
        check_sorted("the place of a hitbox", &self.hitboxes, |(id, _)| *id)?;
        let hitboxes = self.hitboxes.into_iter().map(|(id, hitbox)| (id, hitbox.load())).collect();
        Ok(SceneIds { slots: self.slots.load()?, hitboxes })
    }
}
