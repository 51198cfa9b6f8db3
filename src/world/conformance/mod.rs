//! A check for the author of an adapter: does this world keep the rules that the systems rely on?
//!
//! Put the three [`SOLIDS`] in an otherwise empty world, and hand [`check_rays`] the world and their
//! ids. It names the first rule that is broken. [`check_leaving`] and [`check_motion`] are for what a world
//! may do without. If an engine keeps a tree for each kind of body, make the solids of different kinds.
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
