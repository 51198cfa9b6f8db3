//! What the game is asked at an impact, and what it answers.

use glam::Vec3;

use super::shot::BulletId;
use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::geometry::hit::Hit;
use crate::world::Hitbox;

/// A bullet has met something, and the game must say what happens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact<'a, Id, T> {
    /// What it met, and where. The fraction is of the step.
    pub hit: Hit<Id>,
    /// Whose that is, if it is a hitbox. To pass or pierce one is to do so to all of its owner's.
    pub hitbox: Option<Hitbox>,
    /// The bullet's velocity as it arrives.
    pub velocity: Vec3,
    /// The velocity of the surface at that point: zero if it is still, or the world cannot say.
    pub surface_velocity: Vec3,
    /// If the collider is about to crush the bullet, what it pins it against. [`Pass`](Response::Pass) then lets the
    /// collider pass over the bullet. The game is asked about each jaw in turn, the one that moves against the rest
    /// first, and if none may pass the bullet ends as [`Crushed`](super::Expiry::Crushed). A hitbox passes unasked.
    pub pinned_against: Option<Id>,
    /// Which bullet it is, or `None` for a hitscan shot or a prediction.
    pub bullet: Option<BulletId>,
    /// Seconds since it was fired, as for a grenade that arms itself.
    pub age: f32,
    /// Metres along its path, as for damage that falls off.
    pub distance: f32,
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
    /// It goes through to the far side, if that is near enough and it has the speed.
    Pierce(Material),
    /// It bounces, in the frame of the surface. Once a hop would be under a millimetre it slides, and
    /// then comes to rest.
    Bounce {
        /// The share of its speed into the surface that it leaves with, from 0 to 1.
        restitution: f32,
        /// Coulomb's coefficient: the speed that it loses along the surface, for each metre a second that the
        /// surface changes its speed into it. It is the same in a bounce as in a slide, and 0.4 suits a grenade.
        friction: f32,
    },
    /// It stays where it hit, and goes wherever that collider goes. A hitscan shot stops.
    Stick,
}

impl Response {
    #[inline]
    pub(super) fn or_stop(self) -> Self {
        let checked = match &self {
            Self::Pierce(material) => material.validate(),
            Self::Bounce { restitution, friction } => check::fraction("restitution", *restitution)
                .and(check::amount("friction", *friction)),
            Self::Stop | Self::Pass | Self::Stick => Ok(()),
        };
        if checked.is_ok() { self } else { Self::Stop }
    }
}

settings! {
    /// How something resists being pierced.
    #[derive(Copy)]
    pub struct Material {
        /// The most metres of it, along the path, that a bullet can go through.
        max_thickness: f32 = 0.5,
        /// The speed lost for each metre of it, in metres a second.
        loss_per_metre: f32 = 1000.0,
        /// The speed lost in going through a sheet, such as a fence of one quad, or `None` to lodge in it. A
        /// wall that is too thick always lodges a bullet, even if it is only the faces of a mesh.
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
