//! The saved forms of eyesight and of every vision setting.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{saved_as, saved_enum, saved_form, saved_settings};
use crate::geometry::frustum::Fov;
use crate::vision::awareness::AwarenessSettings;
use crate::vision::crowd::CrowdSettings;
use crate::vision::fan::FanSettings;
use crate::vision::field::FieldOfView;
use crate::vision::floor_cone::FloorConeSettings;
use crate::vision::zones::{Vision, VisionSettings, Zone};

saved_enum! {
    enum SavedFieldOfView for FieldOfView as "FieldOfView" {
        Cone { half_angle: Angle, range: f32 },
        Sector { horizontal_half_angle: Angle, vertical_half_angle: Angle, range: f32 },
        Frustum { fov: Fov, aspect: f32, near: f32, far: f32 },
        Profile(Vec<(f32, Angle)>),
    }
}

saved_enum! {
    enum SavedZone for Zone as "Zone" {
        Gradual { field: FieldOfView, rate: f32 },
        Instant(FieldOfView),
    }
}

saved_settings! {
    struct SavedVisionSettings for VisionSettings as "VisionSettings", escape zones = Vec::new();
    format 1 {
        zones: Vec<Zone> = vec![Zone::Gradual {
            field: FieldOfView::Cone { half_angle: Angle::degrees(60.0), range: 20.0 },
            rate: 1.0,
        }],
        threshold: f32 = 0.25,
        softness: f32 = 0.0,
        keep_range_factor: f32 = 1.2,
    }
}

saved_settings! {
    struct SavedAwarenessSettings for AwarenessSettings as "AwarenessSettings", escape suspicious_at = -1.0;
    format 1 {
        suspicious_at: f32 = 0.3,
        calm_at: f32 = 0.1,
        stand_down_at: f32 = 0.5,
        drain_delay: f32 = 2.0,
        drain_rate: f32 = 0.2,
        forget_after: Option<f32> = Some(20.0),
    }
}

saved_as!(CrowdSettings => SavedCrowdSettings);

saved_form! {
    struct SavedCrowdSettings as "CrowdSettings", escape ray_budget = Some(0);
    format 1 {
        /// A limit on lines of sight, which loads as `max_rays`. It is written as `None`.
        ray_budget: Option<usize> = None,
        awareness: AwarenessSettings = AwarenessSettings::default(),
    }
    format 2 {
        max_rays: Option<usize> = None,
    }
}

impl SavedCrowdSettings {
    fn save(settings: &CrowdSettings) -> Self {
        let CrowdSettings { awareness, max_rays } = settings.clone();
        Self { ray_budget: None, awareness, max_rays }
    }

    fn load(self) -> Result<CrowdSettings> {
        let Self { ray_budget, awareness, max_rays } = self;
        check::at_least_one("ray_budget", ray_budget.unwrap_or(1))?;
        // Every line of sight takes a ray, so the smaller of the two limits keeps within both.
        let max_rays = ray_budget.into_iter().chain(max_rays).min();
        let settings = CrowdSettings { awareness, max_rays };
        settings.validate().map(|()| settings)
    }
}

saved_settings! {
    struct SavedFloorConeSettings for FloorConeSettings as "FloorConeSettings", escape spacing = -1.0;
    format 1 {
        spacing: f32 = 0.5,
        spokes: usize = 144,
        refinements: u32 = 4,
    }
}

saved_settings! {
    struct SavedFanSettings for FanSettings as "FanSettings", escape range = -1.0;
    format 1 {
        half_angle: Angle = Angle::degrees(60.0),
        range: f32 = 20.0,
        rays: usize = 48,
        refinements: u32 = 6,
    }
}

saved_as!(Vision => SavedVision);

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct SavedVision(VisionSettings);

impl SavedVision {
    fn save(vision: &Vision) -> Self {
        Self(vision.settings().clone())
    }

    fn load(self) -> Result<Vision> {
        Vision::new(self.0)
    }
}
