//! The saved form of a scene's ids.

use super::restore::SceneIds;
use crate::base::error::Result;
use crate::base::saved::{SavedSlots, saved_as, saved_form};

saved_as!(SceneIds => SavedIds);

saved_form! {
    struct SavedIds as "SceneIds";
    format 1 {
        slots: SavedSlots,
    }
}

impl SavedIds {
    fn save(ids: &SceneIds) -> Self {
        Self { slots: SavedSlots::save(&ids.0) }
    }

    fn load(self) -> Result<SceneIds> {
        self.slots.load().map(SceneIds)
    }
}
