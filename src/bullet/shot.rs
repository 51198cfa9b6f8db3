//! One bullet as the game fires it, and as the game sees it.

use glam::Vec3;

use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::base::slots::Handle;

/// Names one bullet in a pool. Once that is gone the id finds nothing, even after its slot is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct BulletId(pub(super) Handle);

impl BulletId {
    /// The id as a number, to keep in an engine's user data or to send.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// The id that [`to_bits`](Self::to_bits) gave this number for.
    pub fn from_bits(bits: u64) -> Self {
        Self(Handle::from_bits(bits))
    }
}

/// A bullet to fire, with the game's own data of type `T`: the shooter and the damage, say.
///
/// ```
/// use hitsense::{Vec3, bullet::Shot};
///
/// let bubble = Shot::new(Vec3::ZERO, Vec3::X * 4.0, "bubble").radius(0.2).gravity_scale(-0.1);
/// assert_ne!(bubble, bubble.at(0.5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot<T> {
    pub(super) origin: Vec3,
    pub(super) velocity: Vec3,
    pub(super) fraction: Option<f32>,
    pub(super) radius: Option<f32>,
    pub(super) gravity_scale: Option<f32>,
    pub(super) payload: T,
}

impl<T> Shot<T> {
    /// A shot that leaves as the coming step begins. If it is used as a hitscan shot, it sees every collider at its end
    /// pose.
    pub const fn new(origin: Vec3, velocity: Vec3, payload: T) -> Self {
        Self { origin, velocity, fraction: None, radius: None, gravity_scale: None, payload }
    }

    /// The same shot, leaving at this fraction of the step, such as a [`GunEvent`](crate::gun::GunEvent)'s. A hitscan shot then sees every collider
    /// where it is at that fraction, so leave this out for a shot that was aimed at end poses, as by aim assist.
    #[must_use]
    pub fn at(self, fraction: f32) -> Self {
        Self { fraction: Some(fraction), ..self }
    }

    /// The same shot, with this radius in place of the pool's.
    #[must_use]
    pub fn radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// The same shot, with the pool's gravity multiplied by this. A negative scale makes it rise.
    #[doc(alias("ProjectileGravityScale"))]
    #[must_use]
    pub fn gravity_scale(self, scale: f32) -> Self {
        Self { gravity_scale: Some(scale), ..self }
    }

    #[inline(always)]
    pub(super) fn validate(&self, gravity: Vec3) -> Result<()> {
        check::point("origin", self.origin)?;
        check::point("velocity", self.velocity)?;
        check::fraction("fraction", self.fraction.unwrap_or_default())?;
        self.radius.map_or(Ok(()), |radius| check::amount("radius", radius))?;
        self.gravity_scale.map_or(Ok(()), |scale| validate_gravity_scale(scale, gravity))
    }
}

pub(super) fn validate_gravity_scale(scale: f32, gravity: Vec3) -> Result<()> {
    check::coordinate("gravity_scale", scale)?;
    check::point("gravity times gravity_scale", gravity * scale)
}

/// Steers a flying bullet toward a target. Its speed relative to the target stays the same. See
/// [`BulletPool::set_homing`](super::BulletPool::set_homing).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Homing {
    /// Where the target is as the coming step ends.
    pub target: Vec3,
    /// The target's velocity, in metres a second. The bullet leads the target, and expects it to keep this velocity in
    /// later steps.
    pub velocity: Vec3,
    /// The most that the bullet turns in a second.
    pub turn_rate: Angle,
}

impl Homing {
    /// Homing on `target`, by at most `turn_rate` a second.
    pub const fn new(target: Vec3, turn_rate: Angle) -> Self {
        Self { target, velocity: Vec3::ZERO, turn_rate }
    }

    /// Sets [`velocity`](Self#structfield.velocity), for a target that moves.
    #[must_use]
    pub const fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// Moves the target on by a step, in case the game does not say where it has gone.
    pub(super) fn follow(&mut self, seconds: f64) {
        let next = self.target + self.velocity * seconds as f32;
        self.target = if check::is_point(next) { next } else { self.target };
    }

    pub(super) fn validate(&self) -> Result<()> {
        check::point("target", self.target)
            .and(check::point("a target's velocity", self.velocity))?;
        check::amount("turn_rate, in radians", self.turn_rate.to_radians())
    }
}

/// What a bullet is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BulletState {
    /// It is in the air.
    #[default]
    Flying,
    /// It is partway through something that it pierces.
    Piercing,
    /// It is moving along one or more surfaces, against friction.
    Sliding,
    /// It lies still on a surface, and is carried by it.
    Resting,
    /// It is fixed to what it hit, and collides with nothing.
    Stuck,
}

/// A bullet in a pool.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bullet<'a, T> {
    /// Its id.
    pub id: BulletId,
    /// Where it is.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// Seconds since it was fired.
    pub age: f32,
    /// Metres that it has flown or slid. Being carried does not count.
    pub distance: f32,
    /// What it is doing.
    pub state: BulletState,
    /// The game's data.
    pub payload: &'a T,
}
