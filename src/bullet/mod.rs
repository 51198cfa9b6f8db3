//! Pooled bullets: ballistic flight, impacts, piercing, ricochets, fly-bys and decals.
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

mod ballistics;
mod decal;
mod drag;
mod event;
mod flight;
mod group;
mod impact;
mod leg;
mod marks;
mod medium;
mod pool;
mod ring;
mod round;
#[cfg(feature = "serde")]
mod saved;
mod settings;
mod stepping;
mod tables;

pub use decal::{Decal, Placement};
pub use drag::Drag;
pub use event::{BulletEvent, Expiry, Happening, Impact, Listener, Material, Response};
pub use pool::{BulletPool, Fired};
pub use ring::Ring;
pub use round::{Bullet, BulletId, Shot};
pub use settings::{BulletSettings, WhenFull};
