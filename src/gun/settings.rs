//! What makes a gun.

use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;

/// A thousand rounds a second, so that the longest step has fewer than
/// [`MAX_DIVISIONS`](crate::limits::MAX_DIVISIONS) shots.
const MAX_ROUNDS_PER_MINUTE: f32 = 60_000.0;

/// What a pull of the trigger does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FireMode {
    /// Fires for as long as the trigger is held.
    #[default]
    Automatic,
    /// Fires once for each pull. If the gun is not ready yet, it fires as soon as it is, provided
    /// that the trigger is still held.
    Single,
    /// Fires this many rounds for each pull, even if the trigger is released. The burst ends early
    /// if the magazine runs out or a reload starts.
    Burst(u32),
    /// Fires bursts of this many rounds for as long as the trigger is held. This suits enemies.
    RepeatingBurst(u32),
}

impl FireMode {
    /// The shots in a burst, if it fires those.
    pub(super) fn burst(self) -> Option<u32> {
        match self {
            Self::Burst(shots) | Self::RepeatingBurst(shots) => Some(shots),
            Self::Automatic | Self::Single => None,
        }
    }
}

settings! {
    /// The settings of a [`Gun`](super::Gun).
    pub struct GunSettings {
        /// What a pull of the trigger does.
        mode: FireMode = FireMode::Automatic,
        /// The rate of fire, up to 60,000.
        rounds_per_minute: f32 = 600.0,
        /// The rounds that a full magazine holds. A new gun is full.
        magazine: u32 = 30,
        /// The spare rounds that a new gun has outside its magazine, or `None` for unlimited.
        spare: Option<u32> = None,
        /// How long a reload takes.
        reload_seconds: f32 = 2.0,
        /// Whether firing the last round, or pulling the trigger when empty, starts a reload.
        reload_when_empty: bool = true,
        /// The pellets in one round.
        pellets: u32 = 1,
        /// Pellets leave within this angle of the aim.
        spread_half_angle: Angle = Angle::ZERO,
        /// The minimum time, in seconds, from the last round of a burst to the first round of the
        /// next.
        burst_pause: f32 = 0.0,
    }
}

impl GunSettings {
    pub(super) fn validate(&self) -> Result<()> {
        let rate = self.rounds_per_minute;
        check::that(
            rate > 0.0 && rate <= MAX_ROUNDS_PER_MINUTE,
            "rounds_per_minute",
            rate,
            "more than zero, and at most 60,000",
        )?;
        check::at_least_one("the shots in a burst", self.mode.burst().unwrap_or(1) as usize)?;
        check::amount("burst_pause", self.burst_pause)?;
        check::at_least_one("magazine", self.magazine as usize)?;
        check::amount("reload_seconds", self.reload_seconds)?;
        check::at_least_one("pellets", self.pellets as usize)
            .and(check::divisions("pellets", self.pellets as usize))?;
        check::half_angle("spread_half_angle", self.spread_half_angle)
    }
}
