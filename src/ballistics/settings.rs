//! What makes a pool of bullets.

use glam::Vec3;

use super::drag::Drag;
use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;

/// What a full pool does with another shot. Either way the caller is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WhenFull {
    /// Returns [`Error::PoolFull`](crate::Error::PoolFull).
    #[default]
    Refuse,
    /// Takes the slot of the bullet that was fired longest ago, and hands that bullet back.
    RecycleOldest,
}

settings! {
    /// What makes a [`BulletPool`](crate::bullet::BulletPool). A pool holds one kind of round.
    pub struct BulletSettings {
        /// The most bullets in flight at once.
        capacity: usize = 1024,
        /// What happens to a shot beyond that.
        when_full: WhenFull = WhenFull::Refuse,
        /// In metres a second squared. There is none by default, since no axis is assumed to be up.
        gravity: Vec3 = Vec3::ZERO,
        /// The air's velocity, which acts through drag.
        wind: Vec3 = Vec3::ZERO,
        /// How air slows a bullet.
        drag: Drag = Drag::None,
        /// In kilograms a cubic metre, for drag by a curve.
        air_density: f32 = 1.225,
        /// In metres a second, for drag by a curve.
        speed_of_sound: f32 = 340.29,
        /// A bullet expires after this many seconds.
        life: f32 = 10.0,
        /// A bullet expires after this many metres along its path.
        range: f32 = 10_000.0,
        /// A bullet is a ball of this radius, unless its shot has one of its own.
        radius: f32 = 0.0,
        /// A larger radius for [hitboxes](crate::Hitbox) alone, so that a near miss counts and the shooter's own cover
        /// is not clipped. The hitbox must be in plain sight of the bullet, and a true hit on the same owner comes
        /// first. It holds until the bullet bounces.
        hitbox_radius: f32 = 0.0,
        /// A curved path is flown in straight legs that stay within this many metres of it.
        path_tolerance: f32 = 0.001,
        /// The most impacts of one bullet in one step. It then waits for the next, carried by what it last
        /// hit, and only what comes at it counts beyond this.
        max_impacts: u32 = 16,
        /// Whether each leg flown is reported, as [`Happening::Flew`](crate::bullet::Happening::Flew).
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
