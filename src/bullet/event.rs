//! What the game is told about its bullets.

use glam::Vec3;

use super::response::Response;
use super::shot::BulletId;
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::hit::Hit;
use crate::world::Hitbox;

/// Someone who hears bullets go by, and so gets [`FlewBy`](Happening::FlewBy) events.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Listener {
    /// Where they are as the step ends.
    pub position: Vec3,
    /// How near a bullet must come, in metres.
    pub radius: f32,
    /// How they move through the step, in metres a second.
    pub velocity: Vec3,
}

impl Listener {
    /// A listener who stands still.
    pub const fn new(position: Vec3, radius: f32) -> Self {
        Self { position, radius, velocity: Vec3::ZERO }
    }

    /// Sets [`velocity`](Self#structfield.velocity), for a listener who moves, as on a train.
    #[must_use]
    pub const fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check::point("a listener's velocity", self.velocity)?;
        check::point("a listener's position", self.position)
            .and(check::amount("a listener's radius", self.radius))
    }
}

/// Why a bullet ended without being told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Expiry {
    /// The bullet reached the end of the pool's `life`.
    Life,
    /// The bullet flew the pool's `range`, or out past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    Range,
    /// The bullet stopped in something that it was piercing.
    Lodged,
    /// A hitscan shot reached the pool's `max_impacts`.
    Impacts,
    /// The bullet was [pinned](super::Impact::pinned_against) between surfaces, and the game let none of them pass over
    /// it.
    Crushed,
}

/// Something that happened to a bullet. Every bullet ends with an impact that is answered
/// [`Response::Stop`], or with [`Expired`](Self::Expired).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Happening<Id> {
    /// The bullet hit something.
    #[non_exhaustive]
    Impact {
        /// What it hit, and where. The hit's fraction is of the step.
        hit: Hit<Id>,
        /// The owner and index of what it hit, if that is a hitbox.
        hitbox: Option<Hitbox>,
        /// Its velocity as it arrived.
        velocity: Vec3,
        /// The velocity of the surface at that point.
        surface_velocity: Vec3,
        /// Seconds since it was fired.
        age: f32,
        /// Metres that it has flown.
        distance: f32,
        /// What the game answered.
        response: Response,
    },
    /// The bullet came out of something that it pierced. Parts of one collider that touch and have the same material
    /// give one exit between them, and so do all the hitboxes of an owner.
    #[non_exhaustive]
    Exit {
        /// Where it came out. The normal points out of the collider, and the fraction is of the step.
        hit: Hit<Id>,
        /// Its velocity as it left.
        velocity: Vec3,
        /// Metres from the entry to the exit. It is zero for a sheet, such as a single quad.
        thickness: f32,
    },
    /// The bullet ended without an answer of `Stop`.
    #[non_exhaustive]
    Expired {
        /// Why it ended.
        reason: Expiry,
        /// Where it ended.
        position: Vec3,
    },
    /// The bullet made its closest approach to a listener. This comes once for each bullet and listener, and not for a
    /// bullet that is fired away from them.
    #[non_exhaustive]
    FlewBy {
        /// The listener's index.
        listener: usize,
        /// Where the bullet was.
        point: Vec3,
        /// How near it came, in metres.
        distance: f32,
    },
    /// The bullet flew one straight segment of its path, which ended at the event's fraction. This is only reported
    /// with [`tracers`](super::BulletSettings#structfield.tracers) on.
    #[non_exhaustive]
    Flew {
        /// Where the segment began.
        from: Vec3,
        /// Where it ended.
        to: Vec3,
    },
    /// The bullet's bounces died out, and it began to slide on what it last hit.
    #[non_exhaustive]
    BeganSliding {
        /// Where it was.
        position: Vec3,
    },
    /// The bullet stopped sliding, and is now carried by what it lies on.
    #[non_exhaustive]
    CameToRest {
        /// Where it was.
        position: Vec3,
    },
    /// The bullet was at rest or stuck, and moves again. The surface under it was removed, tilted or jerked, or
    /// something moved into it.
    #[non_exhaustive]
    Woke {
        /// Where it was.
        position: Vec3,
    },
}

/// Something that happened to a bullet, and when. A step's events are in time order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BulletEvent<Id, T> {
    /// What happened.
    pub kind: Happening<Id>,
    /// When, as a fraction of the step.
    pub fraction: f32,
    /// To which bullet, or `None` for a hitscan shot.
    pub bullet: Option<BulletId>,
    /// A copy of the game's data for it.
    pub payload: T,
}
