//! Perception for AI: sight, hearing, awareness, crowds, view cones, and exposure to blasts and fire.
//!
//! A [`Vision`] describes a kind of eyesight, which many guards can share. [`Observer::look`]
//! scores how well one target is seen, and an [`Awareness`] meter turns those scores into suspicion
//! and alarm. A [`Crowd`] does both for every observer and target in range, in batches and within a
//! budget. It also reacts to a [`Noise`] or any other [`Stimulus`]. A [`Blast`] and [`rank_cover`]
//! measure how much of a body is [exposed](Exposure). These work on any
//! [`RayWorld`](crate::RayWorld).
//!
//! If the world shows its shapes, [`is_hidden`] can prove that nothing in one region is visible
//! from another, and a [`Relevance`] tells a server which players each client may be told about.
//!
//! ```
//! use hitsense::vision::{BodyPoint, Observer, Occluder, Target, Vision, VisionSettings};
//! use hitsense::{Eye, Pose, SharedShape, Vec3};
//!
//! // A wall 1.2 m high, 4 m in front of the guard.
//! let world = [(Pose::translation(4.0, 0.6, 0.0), SharedShape::cuboid(0.1, 0.6, 5.0))];
//! let vision = Vision::new(VisionSettings::default())?;
//! let guard = Observer::new("guard", Eye::new(Vec3::Y * 1.7, Vec3::X, Vec3::Y), &vision);
//!
//! let body = [(1.7, 3.0), (0.4, 1.0)].map(|(y, weight)| BodyPoint::new(Vec3::new(5.0, y, 0.0), weight));
//! let sight = guard.look(&world, &Target::new("thief", &body), |_| Occluder::Opaque);
//! assert!(sight.seen && sight.saw(0) && !sight.saw(1));
//! assert_eq!(sight.score, 0.75);
//! # Ok::<(), hitsense::Error>(())
//! ```

mod air;
mod awareness;
mod blast;
mod cover;
mod crowd;
mod edges;
mod envelope;
mod exposure;
mod fan;
mod field;
mod floor_cone;
mod hearing;
mod look;
mod occlusion;
mod polygon;
#[cfg(feature = "serde")]
mod saved;
mod sides;
mod sight;
mod sounding;
mod source;
mod stimulus;
mod sure;
mod target;
mod zones;

pub use awareness::{Alertness, Awareness, AwarenessChange, AwarenessEvent, AwarenessSettings};
pub use blast::{Blast, Caught};
pub use cover::{Cover, Hider, Threat, rank_cover};
pub use crowd::{Crowd, CrowdEvent, CrowdSettings};
pub use exposure::Exposure;
pub use fan::{FanSettings, fan};
pub use field::FieldOfView;
pub use floor_cone::{Floor, FloorCone, FloorConeSettings};
pub use hearing::Noise;
pub use look::Observer;
pub use occlusion::Occluder;
pub use polygon::{Sector, VisibilityPolygon};
pub use sight::Sight;
pub use stimulus::{LastKnown, Sense, Stimulus};
pub use sure::{Player, Relevance, is_hidden};
pub use target::{BodyPoint, Target};
pub use zones::{Vision, VisionSettings, Zone};
