//! Where to aim: aim assist and lock-on, leading a moving target, shots that miss on purpose, and random points
//! on shapes.
//!
//! Randomness comes in as a closure that gives numbers in 0..1, so any generator will do.
//!
//! ```
//! use hitsense::aim::{self, NearMissSettings, Standoff};
//! use hitsense::{Collider, Pose, SharedShape, Vec3};
//!
//! let world = [(Pose::translation(10.0, 0.0, 1.5), SharedShape::cuboid(0.5, 0.5, 0.5))];
//! let (body, at) = (SharedShape::capsule_y(0.5, 0.4), Vec3::X * 10.0);
//! let spared = [Collider::new(&*body, Pose::from_translation(at))];
//!
//! let mut random = fastrand::Rng::with_seed(1);
//! let standoff = Standoff::new(Vec3::ZERO, at, &spared);
//! let miss = aim::near_miss(&world, &standoff, &NearMissSettings::default(), |_| Some(1.0), || random.f32())?;
//! assert_eq!(miss.unwrap().cover.unwrap().id, 0); // into the crate beside the player
//! # Ok::<(), hitsense::Error>(())
//! ```

mod assist;
mod course;
mod drag_lead;
mod lead;
mod line_of_fire;
mod near_miss;
mod pacing;
mod patch;
#[cfg(feature = "serde")]
mod saved;
mod search;
mod settings;
mod standoff;
mod surface;
mod visible;

pub use assist::{AimAssist, AimCone, AimTarget};
pub use course::Course;
pub use drag_lead::lead_with_drag;
pub use lead::{Lead, Trajectory, lead, lead_with_gravity};
pub use near_miss::near_miss;
pub use pacing::{Pacing, PacingSettings};
pub use search::NearMiss;
pub use settings::NearMissSettings;
pub use standoff::Standoff;
pub use surface::{Surface, SurfacePoint};
pub use visible::visible_point;
