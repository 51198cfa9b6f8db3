//! The saved forms of the near-miss settings and of pacing.

use super::pacing::{Pacing, PacingSettings};
use super::settings::NearMissSettings;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{saved_as, saved_form, saved_settings};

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

saved_settings! {
    struct SavedPacingSettings for PacingSettings as "PacingSettings", escape closing_seconds = -1.0;
    format 1 {
        closing_seconds: f32 = 2.0,
        recovery_seconds: f32 = 4.0,
        first_radius: f32 = 3.0,
        last_radius: f32 = 1.5,
    }
}

saved_as!(Pacing => SavedPacing);

saved_form! {
    struct SavedPacing as "Pacing";
    format 1 {
        settings: PacingSettings,
        progress_before: f64,
        change: f64,
    }
}

impl SavedPacing {
    fn save(pacing: &Pacing) -> Self {
        Self {
            settings: pacing.settings.clone(),
            progress_before: pacing.start,
            change: pacing.change,
        }
    }

    fn load(self) -> Result<Pacing> {
        let Self { settings, progress_before: start, change } = self;
        check::that((0.0..=1.0).contains(&start), "progress_before", start, "from 0 to 1")?;
        check::that(change.is_finite(), "change", change, "finite")?;
        Ok(Pacing { start, change, ..Pacing::new(settings)? })
    }
}
