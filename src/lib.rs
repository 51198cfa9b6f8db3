//! Front page.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;
// The scripted fight is also a unit test, and names the crate as a user does.
#[cfg(test)]
extern crate self as hitsense;

mod geometry;
mod ground;
mod scene;
mod tree;
mod world;

mod history;

pub mod aim;
pub mod bullet;
pub mod gun;
pub mod melee;
pub mod overlap;
pub mod vision;

pub use geometry::collider::Collider;
pub use geometry::eye::Eye;
pub use geometry::frustum;
pub use geometry::hit::{Face, Hit};
pub use geometry::motion::Motion;
pub use geometry::ray::Ray;
pub use geometry::sweep::Sweep;
pub use ground::angle::Angle;
pub use ground::error::{Error, Result};
pub use ground::{draw, limits};
pub use history::{History, Past};
pub use scene::{ColliderId, Scene, SceneIds, SceneView};
pub use world::conformance;
pub use world::{FnWorld, Joined, JoinedId, Key, Query, RayWorld, Recorded, ShapeWorld};

pub use glam;
#[doc(no_inline)]
pub use glam::{Quat, Vec2, Vec3};
pub use parry3d;
#[doc(no_inline)]
pub use parry3d::{bounding_volume::Aabb, math::Pose, shape::SharedShape};

#[cfg(feature = "rapier")]
pub use {rapier3d, world::RapierWorld};
