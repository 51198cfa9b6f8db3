//! The saved form of a gun.

use serde::{Deserialize, Serialize};

use super::mechanism::{Gun, Trigger};
use super::settings::{FireMode, GunSettings};
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{Version, saved_as};

saved_as!(Gun => SavedGun);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Gun", deny_unknown_fields)]
struct SavedGun {
    version: Version,
    settings: GunSettings,
    rounds: u32,
    spare: Option<u32>,
    seconds_until_ready: f64,
    seconds_until_reloaded: Option<f64>,
    trigger: SavedTrigger,
    shots_left_in_burst: u32,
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
            version: Version,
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
        let longest = if let FireMode::Burst(shots) = self.settings.mode { shots } else { 1 };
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
