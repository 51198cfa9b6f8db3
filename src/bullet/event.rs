//! What the game is asked at an impact, what it answers, and what it is told afterwards.

use glam::Vec3;

use super::round::BulletId;
use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::geometry::hit::Hit;

/// A bullet has met something, and the game must say what happens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact<'a, Id, T> {
    /// What it met, and where. The fraction is of the step.
    pub hit: Hit<Id>,
    /// The bullet's velocity as it arrives.
    pub velocity: Vec3,
    /// The game's data for the bullet.
    pub payload: &'a T,
}

/// What a bullet does at an impact. One with a value that is not valid is taken as `Stop`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Response {
    /// It ends here.
    Stop,
    /// It flies on as if nothing were there.
    Pass,
    /// It goes through to the first back face, if that is near enough and it has the speed.
    Pierce(Material),
    /// It bounces as if off something at rest.
    Bounce {
        /// The share of its speed into the surface that it leaves with, from 0 to 1.
        restitution: f32,
        /// The share of its speed along the surface that it loses, from 0 to 1.
        friction: f32,
    },
}

impl Response {
    #[inline]
    pub(super) fn or_stop(self) -> Self {
        let checked = match &self {
            Self::Pierce(material) => material.validate(),
            Self::Bounce { restitution, friction } => check::fraction("restitution", *restitution)
                .and(check::fraction("friction", *friction)),
            Self::Stop | Self::Pass => Ok(()),
        };
        if checked.is_ok() { self } else { Self::Stop }
    }
}

settings! {
    /// How something resists being pierced.
    #[derive(Copy)]
    pub struct Material {
        /// How far past the entry, in metres along the path, the exit is looked for.
        max_thickness: f32 = 0.5,
        /// The speed lost for each metre of it, in metres a second.
        loss_per_metre: f32 = 1000.0,
        /// For a surface with no exit in reach, such as a wall of one quad: the speed lost in going
        /// through it as a thin sheet, or `None` to lodge in it. A solid that is too thick always lodges.
        sheet_loss: Option<f32> = None,
    }
}

impl Material {
    pub(super) fn validate(&self) -> Result<()> {
        check::amount("max_thickness", self.max_thickness)
            .and(check::amount("loss_per_metre", self.loss_per_metre))?;
        check::amount("sheet_loss", self.sheet_loss.unwrap_or_default())
    }
}

/// Someone who hears bullets go by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Listener {
    /// Where they are.
    pub position: Vec3,
    /// How near a bullet must come, in metres.
    pub radius: f32,
}

impl Listener {
    /// A listener.
    pub const fn new(position: Vec3, radius: f32) -> Self {
        Self { position, radius }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check::point("a listener's position", self.position)
            .and(check::amount("a listener's radius", self.radius))
    }
}

/// Why a bullet ended without being told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Expiry {
    /// Its life ran out.
    Life,
    /// It flew its range, or out past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    Range,
    /// It failed to pierce something.
    Lodged,
    /// It was a hitscan shot, and had its greatest number of impacts.
    Impacts,
}

/// Something that happened to a bullet. Every bullet ends with an impact that is answered
/// [`Response::Stop`], or with [`Expired`](Self::Expired).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Happening<Id> {
    /// It met something.
    #[non_exhaustive]
    Impact {
        /// What, and where. The fraction is of the step.
        hit: Hit<Id>,
        /// Its velocity as it arrived.
        velocity: Vec3,
        /// What the game answered.
        response: Response,
    },
    /// It came out of something that it pierced.
    #[non_exhaustive]
    Exit {
        /// Where. The normal points out of the thing, and the fraction is of the step.
        hit: Hit<Id>,
        /// Its velocity as it left.
        velocity: Vec3,
        /// Metres from the entry: zero for a sheet.
        thickness: f32,
    },
    /// It ended.
    #[non_exhaustive]
    Expired {
        /// Why.
        reason: Expiry,
        /// Where.
        position: Vec3,
    },
    /// It made its closest approach to a listener. This comes once for each bullet and listener, and
    /// not for a bullet that is fired away from them.
    #[non_exhaustive]
    FlewBy {
        /// The listener's index.
        listener: usize,
        /// Where the bullet was.
        point: Vec3,
        /// How near it came, in metres.
        distance: f32,
    },
    /// It flew one straight leg, which ended at the event's fraction. This is only reported with
    /// [`tracers`](super::BulletSettings#structfield.tracers) on.
    #[non_exhaustive]
    Flew {
        /// Where the leg began.
        from: Vec3,
        /// Where it ended.
        to: Vec3,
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
