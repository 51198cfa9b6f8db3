//! Tests for the author of an adapter. They check that a world follows the rules that the systems
//! rely on.
//!
//! Put the three [`SOLIDS`] in an otherwise empty world, and pass the world and their ids to
//! [`check_rays`]. It returns the first rule that is broken. [`check_leaving`] and [`check_motion`]
//! test optional features. If the engine keeps a separate tree for each kind of body, make each
//! solid a different kind.
//!
//! ```
//! use hitsense::{Pose, Scene, SharedShape, conformance};
//!
//! let mut scene = Scene::new();
//! let ids = conformance::SOLIDS.map(|solid| {
//!     let half = solid.half_extents;
//!     let shape = SharedShape::cuboid(half.x, half.y, half.z);
//!     scene.insert(shape, Pose::from_translation(solid.center), ()).unwrap()
//! });
//! assert_eq!(conformance::check_rays(&scene, ids), Ok(()));
//! assert_eq!(conformance::check_shapes(&scene, ids), Ok(()));
//! ```

mod rays;
mod rules;
mod shapes;

pub use rays::{check_leaving, check_rays};
pub use rules::{Rule, SOLIDS, Solid, Violation};
pub use shapes::{check_motion, check_shapes};
