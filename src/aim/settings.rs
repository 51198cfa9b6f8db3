//! How near a near miss comes.

use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;

settings! {
    /// How near a [`near_miss`](super::near_miss()) comes.
    pub struct NearMissSettings {
        /// The shot lands within this many metres of the player. A fly-by passes within this
        /// distance of their head.
        radius: f32 = 3.0,
        /// The line of fire stays this many metres from every spared body. The line is taken as
        /// straight and thin, unless [`fired_with`](super::Standoff::fired_with) describes the real
        /// shot.
        clearance: f32 = 0.3,
        /// The line of fire must also keep its clearance for this many metres past the point that
        /// it hits. Use it for bullets that pierce.
        beyond: f32 = 0.0,
        /// If there is no cover to hit, the shot may fly by the player's head instead. It must then
        /// keep its clearance for this many metres past the head. `None` forbids fly-bys.
        fly_by_range: Option<f32> = Some(1000.0),
        /// The number of random tries for each collider. The searches of the whole world and for a
        /// fly-by each get as many.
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
