#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The modules are in layers, and each imports only from its own and those before it.

// Plumbing.
mod clock;
mod cloning;
mod log;
mod reflection;

// Where things are, and whose.
mod frame_motion;
mod hierarchy;
mod owner;
mod place;
mod placement;
mod twist;
mod watching;

// The components that colliders come from.
#[cfg(feature = "mesh")]
mod fitting;
#[cfg(feature = "mesh")]
mod mesh_data;
#[cfg(feature = "mesh")]
mod meshes;
mod rigs;
mod shapes;

// The world.
mod aliases;
mod carriers;
mod collider_ref;
mod colliders;
mod engines;
mod fitted;
mod follow;
mod holders;
mod lag;
mod named;
mod query;
mod rewound;
mod roster;
mod substance;

// The systems.
mod aim_assist;
mod animation;
mod blasts;
#[cfg(feature = "camera")]
mod camera;
mod chest;
mod guns;
mod inbox;
mod melee;
mod melee_weapon;
mod perception;
mod projectiles;
mod relevance;
mod riders;
mod smooth_bullets;
mod throws;
mod triggers;
mod warning_shots;
mod weapon_path;

// What joins them.
#[cfg(any(feature = "avian", feature = "rapier"))]
mod embodied;
mod events;
#[cfg(feature = "gizmos")]
mod gizmos;
mod hooks;
mod misplaced;
mod playback;
mod plugin;

pub use aim_assist::AimAssist;
#[cfg(feature = "animation")]
pub use animation::clips::FixedAnimation;
pub use blasts::{BlastMessage, Detonation, ExplosionMessage, Explosive};
#[cfg(feature = "camera")]
pub use camera::CameraView;
pub use collider_ref::ColliderRef;
pub use events::{Caused, Received};
#[cfg(feature = "mesh")]
pub use fitting::FitRig;
#[cfg(feature = "gizmos")]
pub use gizmos::HitsenseGizmos;
pub use guns::{Firearm, GunMessage};
pub use hitsense;
pub use hooks::HitHooks;
pub use inbox::Inbox;
pub use lag::{HitHistory, Lag};
pub use melee::MeleeMessage;
pub use melee_weapon::MeleeWeapon;
#[cfg(feature = "mesh")]
pub use meshes::MeshObstacles;
pub use owner::{OwnedBy, Owner};
pub use perception::{AwarenessMessage, NoiseMessage, Perceivable, Perception, Senses};
pub use place::{Place, Teleported};
pub use plugin::{HitsensePlugin, HitsenseSystems};
pub use projectiles::{BulletMessage, Projectiles, Round};
pub use query::HitQuery;
pub use relevance::{Relevant, Viewer};
pub use rigs::{HitboxRig, OnBone};
pub use shapes::{HitboxShape, Obstacle, Occupants, TriggerVolume};
pub use smooth_bullets::SmoothBullets;
pub use substance::Substance;
pub use triggers::TriggerMessage;
pub use warning_shots::WarningShots;

/// Everything in this crate, and what its commonest calls need from hitsense.
pub mod prelude {
    pub use crate::*;
    #[doc(no_inline)]
    pub use hitsense::{RayWorld, ShapeWorld, SharedShape, melee::Weapon};
}

/// Runs the code in the manual as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/animation.md")]
    mod animation {}
    #[doc = include_str!("../docs/netcode.md")]
    mod netcode {}
}
