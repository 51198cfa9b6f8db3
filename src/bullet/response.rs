//! What the game is asked at an impact, and what it answers.

use glam::Vec3;

use super::shot::BulletId;
use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::geometry::hit::Hit;
use crate::world::Hitbox;

/// A bullet has hit something, and the game must say what happens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact<'a, Id, T> {
    /// What it hit, and where. The hit's fraction is of the step.
    pub hit: Hit<Id>,
    /// The owner and index of what it hit, if that is a hitbox. An answer of `Pass` or `Pierce` holds for all of that
    /// owner's hitboxes.
    pub hitbox: Option<Hitbox>,
    /// The bullet's velocity as it arrives.
    pub velocity: Vec3,
    /// The velocity of the surface at that point: zero if it is still, or the world cannot say.
    pub surface_velocity: Vec3,
    /// If the collider is about to crush the bullet, this is the collider on the bullet's other side. An answer of
    /// [`Pass`](Response::Pass) then lets the first collider pass over the bullet. The game is asked about each side in
    /// turn, starting with the one that moves against the others. If none may pass, the bullet ends as
    /// [`Crushed`](super::Expiry::Crushed). A hitbox passes without the game being asked.
    pub pinned_against: Option<Id>,
    /// Which bullet it is, or `None` for a hitscan shot or a prediction.
    pub bullet: Option<BulletId>,
    /// Seconds since it was fired. Use it for a grenade that arms itself.
    pub age: f32,
    /// Metres that it has flown. Use it for damage that falls off with distance.
    pub distance: f32,
    /// The game's data for the bullet.
    pub payload: &'a T,
}

/// What a bullet does at an impact. An answer with a value that is not valid is taken as `Stop`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Response {
    /// It ends here.
    Stop,
    /// It flies on as if nothing were there.
    Pass,
    /// It goes through, if the wall is thin enough and the bullet is fast enough. Otherwise it lodges.
    Pierce(Material),
    /// It bounces, taking the surface's own velocity into account. Once a bounce would be under a millimetre high it
    /// slides, and then comes to rest.
    Bounce {
        /// The bounciness, from 0 to 1: the speed away from the surface, as a share of the speed into it.
        restitution: f32,
        /// The Coulomb coefficient: the tangential impulse, as a share of the normal impulse. It works the same way in
        /// a bounce as in a slide, and 0.4 suits a grenade.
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
        /// The greatest thickness that a bullet can go through, in metres along its path.
        max_thickness: f32 = 0.5,
        /// The speed that a bullet loses for each metre, in metres a second.
        loss_per_metre: f32 = 1000.0,
        /// The speed that a bullet loses in going through a sheet, such as a fence of one quad. With `None` it lodges
        /// there. A wall that is too thick always stops a bullet, even if the wall is only the faces of a mesh.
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
