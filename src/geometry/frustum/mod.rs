//! View frustums. Build one from a camera, a matrix or six planes. Then test single volumes against
//! it, quickly or exactly, or cull many boxes at once.
//!
//! ```
//! use hitsense::frustum::{Containment, Fov, Frustum};
//! use hitsense::{Aabb, Angle, Eye, Vec3};
//!
//! let eye = Eye::new(Vec3::ZERO, -Vec3::Z, Vec3::Y);
//! let frustum = Frustum::perspective(&eye, Fov::Vertical(Angle::degrees(60.0)), 16.0 / 9.0, 0.1..100.0)?;
//!
//! let chest = Aabb::from_half_extents(Vec3::new(0.0, 0.0, -10.0), Vec3::ONE);
//! assert_eq!(frustum.test(chest), Containment::Inside);
//! assert_eq!(frustum.test(Vec3::Z), Containment::Outside);
//! # Ok::<(), hitsense::Error>(())
//! ```

mod camera;
mod cull;
mod oblique;
mod planes;
#[cfg(feature = "serde")]
mod saved;
mod screen;
mod volume;

pub use camera::{Depth, Fov};
pub use cull::BoxSet;
pub use planes::{Frustum, Plane};
pub use volume::{Containment, Volume};
