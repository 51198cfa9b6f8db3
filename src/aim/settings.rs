//! How near a near miss comes.

use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;

settings! {
    /// How near a [`near_miss`](super::near_miss()) comes.
    pub struct NearMissSettings {
        /// The shot lands within this many metres of the player, or passes as near to their head.
        radius: f32 = 3.0,
        /// The line of fire stays this many metres from every spared body. It is straight and thin, unless
        /// [`fired_with`](super::Standoff::fired_with) gives the real shot.
        clearance: f32 = 0.3,
        /// The line must also be clear for this many metres past the cover, for rounds that pierce.
        beyond: f32 = 0.0,
        /// With no cover to hit, the shot may pass the player's head instead, and must then be clear
        /// for this many metres past it. With `None` it may not.
        fly_by_range: Option<f32> = Some(1000.0),
        /// The tries for each collider, and again for the whole world and for a fly-by.
        attempts: usize = 32,
    }
}

impl NearMissSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::positive("radius", self.radius).and(check::amount("clearance", self.clearance))?;
        check::amount("beyond", self.beyond)
            .and(check::amount("fly_by_range", self.fly_by_range.unwrap_or_default()))?;
        check::at_least_one("attempts", self.attempts)
            .and(check::divisions("attempts", self.attempts))
    }
}
