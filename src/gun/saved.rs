//! The saved forms of a gun and its settings.

use serde::{Deserialize, Serialize};

use super::mechanism::{Gun, Trigger};
use super::settings::{FireMode, GunSettings};
use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{saved_as, saved_enum, saved_form, saved_settings};

saved_enum! {
    enum SavedFireMode for FireMode as "FireMode" {
        Automatic,
        Single,
        Burst(u32),
        RepeatingBurst(u32),
    }
}

saved_settings! {
    struct SavedGunSettings for GunSettings as "GunSettings", escape mode = FireMode::Burst(0);
    format 1 {
        mode: FireMode = FireMode::Automatic,
        rounds_per_minute: f32 = 600.0,
        magazine: u32 = 30,
        spare: Option<u32> = None,
        reload_seconds: f32 = 2.0,
        reload_when_empty: bool = true,
        pellets: u32 = 1,
        spread_half_angle: Angle = Angle::ZERO,
    }
    format 2 {
        burst_pause: f32 = 0.0,
    }
}

saved_as!(Gun => SavedGun);

saved_form! {
    struct SavedGun as "Gun";
    format 1 {
        settings: GunSettings,
        rounds: u32,
        spare: Option<u32> = None,
        seconds_until_ready: f64,
        seconds_until_reloaded: Option<f64> = None,
        trigger: SavedTrigger,
        shots_left_in_burst: u32,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Trigger")]
enum SavedTrigger {
    Released,
    Pulled,
    Spent,
}

impl SavedGun {
    fn save(gun: &Gun) -> Self {
        Self {
            settings: gun.settings.clone(),
            rounds: gun.rounds,
            spare: gun.spare,
            seconds_until_ready: gun.cooldown,
            seconds_until_reloaded: gun.reload,
            trigger: match gun.trigger {
                Trigger::Released => SavedTrigger::Released,
                Trigger::Pulled => SavedTrigger::Pulled,
                Trigger::Spent => SavedTrigger::Spent,
            },
            shots_left_in_burst: gun.burst,
        }
    }

    fn load(self) -> Result<Gun> {
        let (cooldown, reload, burst) =
            (self.seconds_until_ready, self.seconds_until_reloaded, self.shots_left_in_burst);
        check::total("seconds_until_ready", cooldown)?;
        let reload_time = 0.0..=2.0 * f64::from(crate::base::limits::MAX_COORDINATE);
        let left = reload.unwrap_or_default();
        check::that(
            reload_time.contains(&left),
            "seconds_until_reloaded",
            left,
            "from zero to the longest reload",
        )?;
        let longest = self.settings.mode.burst().unwrap_or(1);
        check::that(burst < longest, "shots_left_in_burst", burst, "fewer than a whole burst")?;
        let trigger = match self.trigger {
            SavedTrigger::Released => Trigger::Released,
            SavedTrigger::Pulled => Trigger::Pulled,
            SavedTrigger::Spent => Trigger::Spent,
        };
        let mut gun = Gun::new(self.settings)?;
        gun.set_rounds(self.rounds)?;
        Ok(Gun { spare: self.spare, cooldown, reload, trigger, burst, ..gun })
    }
}
