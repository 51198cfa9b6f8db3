//! Spatial queries for 3D action games: did the sword hit, does the guard see me, where did the
//! bullet land, where should a warning shot go.
//!
//! The crate is plain functions and structs over [parry3d] shapes. It owns no thread, clock or
//! global, and has no `unsafe`. Blades and bullets use continuous collision detection, so nothing
//! tunnels. Searching these pages for a Unity, Unreal or Godot name finds the item that does its job.
//!
//! ```
//! use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
//! use hitsense::{Pose, Scene, SharedShape, Vec3};
//!
//! let mut scene = Scene::new();
//! let orc = scene.insert(SharedShape::ball(0.5), Pose::translation(5.0, -1.0, 0.0), "orc")?;
//! let mut bullets = BulletPool::new(BulletSettings::default())?;
//! let mut events = Vec::new();
//!
//! // Each step: begin it, move what moves, then run the systems.
//! scene.begin_step();
//! scene.move_to(orc, Pose::translation(5.0, 1.0, 0.0))?;
//! bullets.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, "archer"))?;
//! bullets.step(&scene, 0.1, |_, _| true, |_| Response::Stop, &mut events)?;
//!
//! // The orc is clear of the line at both ends of the step, and is hit on the way.
//! let Happening::Impact { hit, .. } = events[0].kind else { panic!() };
//! assert_eq!(scene.data(hit.id), Some(&"orc"));
//! # Ok::<(), hitsense::Error>(())
//! ```
//!
//! # Systems
//!
//! | Module | Answers | Start with |
//! |---|---|---|
//! | [`character`] | Where an animated character's hitboxes are, and whose | [`Rig`](character::Rig) |
//! | [`melee`] | What a weapon strikes along its arc, and what stops it | [`Swing`](melee::Swing) |
//! | [`vision`] | Line of sight: whom a guard sees or hears, what a blast reaches, where to take cover | [`Vision`](vision::Vision) |
//! | [`frustum`] | What a camera has in view | [`Frustum`](frustum::Frustum) |
//! | [`gun`] | When each shot leaves | [`Gun`](gun::Gun) |
//! | [`bullet`] | Where each projectile or hitscan shot lands, pierces or bounces | [`BulletPool`](bullet::BulletPool) |
//! | [`aim`] | Who is nearest to the crosshair, and where to shoot to hit or to miss safely | [`AimAssist`](aim::AimAssist), [`near_miss`](aim::near_miss) |
//! | [`overlap`] | What begins and ends touching | [`OverlapTracker`](overlap::OverlapTracker) |
//!
//! # Worlds
//!
//! A [`RayWorld`] is anything that casts a ray, and a [`ShapeWorld`] also shows what shapes it can. Each
//! collider is met exactly if it shows its shape, and by rays if not.
//!
//! | World | Is |
//! |---|---|
//! | [`Scene`] | The built-in one: the fastest, and it knows how things move within a step |
//! | A slice of `(Pose, SharedShape)` | Enough for a one-off question |
//! | [`FnWorld`], or your own [`RayWorld`] in [`RaysOnly`] | An engine's ray cast, which [`conformance`] checks |
//! | [`ExactWorld`](broad_phase::ExactWorld) | An engine's own tree and parry shapes, with exact answers |
//! | `RapierWorld` | rapier's query view, with the feature `rapier` |
//! | [`Joined`] | Two as one, such as an engine's walls and a scene of hitboxes |
//! | [`Past`] | Hitboxes as they were, from a [`History`], for lag compensation |
//! | [`ByPart`] | Another world, with an id for each triangle or child, for windows in a level's mesh |
//! | [`Recorded`] | Another world, with every query kept for [drawing](draw) |
//!
//! # Conventions
//!
//! - Lengths are metres and times are seconds. No axis is assumed to be up.
//! - A step runs from fraction 0 to 1. Events carry their fraction and come in time order.
//! - A call that fills a `Vec` replaces its contents, and allocates nothing once that is warm.
//! - Randomness comes in as a closure that gives an `f32` in 0..1.
//! - State is plain `Clone` data, so a rollback is a clone.
//! - Bad input to anything with state is an [`Error`] that changes nothing. Bad input to a query
//!   finds nothing. Neither panics.
//!
//! # Features
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | The SIMD level picked at run time. Without it the crate is `no_std` + `alloc`. |
//! | `serde` | Saving and loading of settings and running state |
//! | `rapier` | `RapierWorld` and `RapierMotions` |
//! | `enhanced-determinism` | parry's feature of that name, for the same bits on every platform |
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod ballistics;
mod base;
mod bvh;
mod geometry;
mod scene;
mod world;

mod history;
#[cfg(test)]
mod simd_levels;

pub mod aim;
pub mod bullet;
pub mod character;
pub mod gun;
pub mod melee;
pub mod overlap;
pub mod vision;

pub use base::angle::Angle;
pub use base::error::{Error, Result};
pub use base::{draw, limits};
pub use geometry::collider::Collider;
pub use geometry::eye::Eye;
pub use geometry::frustum;
pub use geometry::hit::{Face, Hit};
pub use geometry::motion::Motion;
pub use geometry::prepared_shape::PreparedShape;
pub use geometry::ray::Ray;
pub use geometry::shape::solid_mesh::SolidMesh;
pub use geometry::sweep::Sweep;
pub use history::{History, Past};
pub use scene::{ColliderId, Scene, SceneIds, SceneView};
pub use world::{
    ByPart, FnWorld, Hitbox, Interval, Joined, JoinedId, Key, OwnerId, Query, RayWorld, RaysOnly,
    Recorded, Revision, ShapeWorld, Stamp,
};
pub use world::{broad_phase, conformance};

pub use glam;
#[doc(no_inline)]
pub use glam::{Mat4, Quat, Vec2, Vec3};
pub use parry3d;
#[doc(no_inline)]
pub use parry3d::{bounding_volume::Aabb, math::Pose, shape::Capsule, shape::SharedShape};

#[cfg(feature = "rapier")]
pub use {rapier3d, world::RapierMotions, world::RapierWorld};

/// Runs the code in the README and the manual as doctests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(#[doc = include_str!($path)] mod $name {})*};
    }

    pages! {
        readme: "../README.md",
        aim: "../docs/aim.md",
        characters: "../docs/characters.md",
        engines: "../docs/engines.md",
        exposure: "../docs/exposure.md",
        frustum: "../docs/frustum.md",
        game_loop: "../docs/game-loop.md",
        guns_and_bullets: "../docs/guns-and-bullets.md",
        lag_compensation: "../docs/lag-compensation.md",
        melee: "../docs/melee.md",
        overlap: "../docs/overlap.md",
        sure_visibility: "../docs/sure-visibility.md",
        vision: "../docs/vision.md",
        two_d_and_units: "../docs/2d-and-units.md",
        worlds: "../docs/worlds.md",
    }

    #[cfg(feature = "serde")]
    pages! { saving: "../docs/saving.md", }
}
