//! The saved form of the near-miss settings.

use super::near_miss::NearMissSettings;
use crate::base::saved::saved_settings;

saved_settings! {
    struct SavedNearMissSettings for NearMissSettings as "NearMissSettings", escape radius = -1.0;
    format 1 {
        radius: f32 = 3.0,
        clearance: f32 = 0.3,
        beyond: f32 = 0.0,
        fly_by_range: Option<f32> = Some(1000.0),
        attempts: usize = 32,
    }
}
