//! Pooled bullets: ballistic flight, impacts, piercing, ricochets, sliding, fly-bys and decals.
//!
//! ```
//! use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
//! use hitsense::{Pose, SharedShape, Vec3};
//!
//! let world = [(Pose::translation(40.0, 0.0, 0.0), SharedShape::cuboid(0.01, 5.0, 5.0))];
//! let mut bullets = BulletPool::new(BulletSettings::default().gravity(Vec3::Y * -9.81))?;
//! bullets.fire(Shot::new(Vec3::ZERO, Vec3::X * 800.0, "tracer"))?;
//!
//! let mut events = Vec::new();
//! bullets.step(&world, 0.1, |_payload, _id| true, |_impact| Response::Stop, &mut events)?;
//!
//! let Happening::Impact { hit, .. } = events[0].kind else { panic!() };
//! assert!((hit.point.y + 0.012).abs() < 0.002); // it has dropped 12 mm
//! assert!(bullets.is_empty());
//! # Ok::<(), hitsense::Error>(())
//! ```

// The private modules use these words:
// - A *substep* is one straight piece of a bullet's curved path, and is tested as one ray or sweep.
// - A bullet is *let into* a collider when the game answers `Pass` or `Pierce`, or when it is fired from inside one.
// - A *mark* remembers such a collider. Its *cursor* says how far ahead that collider's surfaces are dealt with.
// - A *crossing* is a place where the bullet's centre goes through a surface of a marked collider.
// - A *junction* is a run of crossings that are too close together to tell apart.
// - A *wall* is a solid part that the bullet is piercing, and a *sheet* is one that has no thickness.
// - The *skin* is the gap, about 0.1 mm, that a bullet keeps from surfaces once it has bounced.
// - A *support* is a surface that the game has answered `Bounce` for, and that the bullet slides or rests on.
// - *Drift* is the velocity of a surface at the bullet.

// What the game uses.
mod control;
mod decal;
mod event;
mod late;
mod limbs;
mod origin;
mod pool;
mod response;
mod ring;
mod shot;
mod stepping;
mod work;

// What a pool keeps.
mod cache;
mod listeners;
mod notes;
mod round;
#[cfg(feature = "serde")]
mod saved;

// What a step is made of.
mod casting;
mod contacts;
mod friction;
mod homing;
mod marks;
mod mover;
mod simulation;
mod substep;
mod surface;
mod toll;

// The states, and what leads from one to another.
mod anchor;
mod ball;
mod batch;
mod crossing;
mod flight;
mod fly_by;
mod generous;
mod impact;
mod junction;
mod owners;
mod penetration;
mod pinning;
mod rest;
mod ricochet;
mod slide;
mod states;
mod walls;

pub use decal::{Decal, Placement};
pub use event::{BulletEvent, Expiry, Happening, Listener};
pub use pool::{BulletPool, Fired};
pub use response::{Impact, Material, Response};
pub use ring::Ring;
pub use shot::{Bullet, BulletId, BulletState, Homing, Shot};
pub use work::Prediction;

pub use crate::ballistics::drag::Drag;
pub use crate::ballistics::settings::{BulletSettings, WhenFull};
