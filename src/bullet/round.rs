//! One bullet: as it is fired, as it is kept, and as the game sees it.

use glam::{DVec3, Vec3};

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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot<T> {
    origin: Vec3,
    velocity: Vec3,
    pub(super) fraction: Option<f32>,
    payload: T,
}

impl<T> Shot<T> {
    /// A shot that leaves as the coming step begins. As a hitscan, it sees everything at its end pose.
    pub const fn new(origin: Vec3, velocity: Vec3, payload: T) -> Self {
        Self { origin, velocity, fraction: None, payload }
    }

    /// The same shot, leaving at this fraction of the step, such as a [`GunEvent`](crate::gun::GunEvent)'s.
    #[must_use]
    pub fn at(self, fraction: f32) -> Self {
        Self { fraction: Some(fraction), ..self }
    }

    pub(super) fn into_round(self) -> Result<Round<T>> {
        let start = self.fraction.unwrap_or_default();
        check::point("origin", self.origin)
            .and(check::point("velocity", self.velocity))
            .and(check::fraction("fraction", start))?;
        let (position, velocity) = (self.origin.as_dvec3(), self.velocity.as_dvec3());
        let state = State { position, velocity, age: 0.0, flown: 0.0 };
        Ok(Round {
            state,
            start,
            older: NONE,
            newer: NONE,
            fresh: true,
            marked: false,
            payload: self.payload,
        })
    }
}

/// A bullet in flight.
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
    /// Metres along its path.
    pub distance: f32,
    /// The game's data.
    pub payload: &'a T,
}

/// What accumulates, and so is kept in `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    pub position: DVec3,
    pub velocity: DVec3,
    pub age: f64,
    pub flown: f64,
}

/// The end of the list of bullets by age.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Round<T> {
    pub state: State,
    /// The fraction of the coming step at which it starts to fly.
    pub start: f32,
    /// The slots of the bullets fired just before and just after it.
    pub older: u32,
    pub newer: u32,
    /// Whether it has just been fired or has just bounced, so that it has no path behind it.
    pub fresh: bool,
    /// Whether it has [marks](super::marks).
    pub marked: bool,
    pub payload: T,
}

impl<T> Round<T> {
    pub fn view(&self, id: BulletId) -> Bullet<'_, T> {
        let State { position, velocity, age, flown } = self.state;
        Bullet {
            id,
            position: position.as_vec3(),
            velocity: velocity.as_vec3(),
            age: age as f32,
            distance: flown as f32,
            payload: &self.payload,
        }
    }
}
