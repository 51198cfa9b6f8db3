//! What makes a pool of bullets.

use glam::Vec3;

use super::drag::Drag;
use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;

/// What a full pool does when another shot is fired. The caller is told in either case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WhenFull {
    /// Returns [`Error::PoolFull`](crate::Error::PoolFull).
    #[default]
    Refuse,
    /// Replaces the oldest bullet with the new one, and returns the bullet that was replaced.
    RecycleOldest,
}

settings! {
    /// The settings of a [`BulletPool`](crate::bullet::BulletPool). They apply to all of its
    /// bullets, so use one pool for each kind of ammunition.
    pub struct BulletSettings {
        /// The most bullets in flight at once.
        capacity: usize = 1024,
        /// What happens when a shot is fired and the pool is full.
        when_full: WhenFull = WhenFull::Refuse,
        /// The acceleration of gravity, in m/s². It is zero by default, since no axis is assumed to
        /// be up.
        gravity: Vec3 = Vec3::ZERO,
        /// The wind's velocity, in m/s. It affects bullets only if there is drag.
        wind: Vec3 = Vec3::ZERO,
        /// How air slows a bullet.
        drag: Drag = Drag::None,
        /// The density of the air, in kg/m³. Only G1, G7 and table drag use it.
        air_density: f32 = 1.225,
        /// The speed of sound, in m/s. Only G1, G7 and table drag use it.
        speed_of_sound: f32 = 340.29,
        /// A bullet expires after this many seconds.
        life: f32 = 10.0,
        /// A bullet expires after this many metres along its path.
        range: f32 = 10_000.0,
        /// Each bullet is swept as a ball of this radius, unless its shot gives another radius.
        radius: f32 = 0.0,
        /// A larger radius that applies only against [hitboxes](crate::Hitbox). A near miss then
        /// counts as a hit, but the bullet does not clip the shooter's own cover.
        ///
        /// The hitbox must be in plain sight of the bullet. If the bullet would hit the same owner
        /// anyway, that real hit counts instead. The larger radius no longer applies once the
        /// bullet has bounced.
        hitbox_radius: f32 = 0.0,
        /// A curved path is flown as straight substeps, which stay within this many metres of the
        /// curve.
        path_tolerance: f32 = 0.001,
        /// The most impacts that one bullet has in one step. After that the bullet waits for the
        /// next step, and is carried along by the last thing that it hit. A collider that moves
        /// into a waiting bullet still hits it.
        max_impacts: u32 = 16,
        /// Whether to report each substep that a bullet flies, as
        /// [`Happening::Flew`](crate::bullet::Happening::Flew).
        tracers: bool = false,
    }
}

impl BulletSettings {
    pub(crate) fn validate(&self) -> Result<()> {
        check::at_least_one("capacity", self.capacity)
            .and(check::capacity("capacity", self.capacity))?;
        check::point("gravity", self.gravity).and(check::point("wind", self.wind))?;
        self.drag.validate()?;
        check::amount("air_density", self.air_density)
            .and(check::positive("speed_of_sound", self.speed_of_sound))?;
        check::positive("life", self.life).and(check::positive("range", self.range))?;
        check::amount("hitbox_radius", self.hitbox_radius)?;
        check::amount("radius", self.radius)
            .and(check::positive("path_tolerance", self.path_tolerance))?;
        check::at_least_one("max_impacts", self.max_impacts as usize)
            .and(check::divisions("max_impacts", self.max_impacts as usize))
    }
}
