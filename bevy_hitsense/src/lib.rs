#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod colliders;
mod engines;
#[cfg(feature = "gizmos")]
mod gizmos;
mod guns;
mod log;
mod melee;
#[cfg(feature = "mesh")]
mod meshes;
mod owner;
mod perception;
mod place;
mod plugin;
mod projectiles;
mod query;
mod rigs;
mod shapes;
mod substance;
mod triggers;

pub use colliders::ColliderRef;
#[cfg(feature = "gizmos")]
pub use gizmos::HitsenseGizmos;
pub use guns::{Firearm, GunMessage};
pub use hitsense;
pub use melee::{MeleeMessage, MeleeWeapon};
#[cfg(feature = "mesh")]
pub use meshes::MeshObstacles;
pub use owner::{OwnedBy, Owner};
pub use perception::{AwarenessMessage, NoiseMessage, Perceivable, Perception, Senses};
pub use place::Teleported;
pub use plugin::{HitsensePlugin, HitsenseSystems};
pub use projectiles::{BulletMessage, Projectiles, Round};
pub use query::HitQuery;
pub use rigs::HitboxRig;
pub use shapes::{HitboxShape, Obstacle, TriggerVolume};
pub use substance::Substance;
pub use triggers::TriggerMessage;

/// Everything in this crate, and what its commonest calls need from hitsense.
pub mod prelude {
    pub use crate::*;
    #[doc(no_inline)]
    pub use hitsense::{RayWorld, ShapeWorld, SharedShape, melee::Weapon};
}
