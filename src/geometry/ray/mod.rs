//! Ray casts on one shape.

pub(crate) mod convex_hit;
pub(crate) mod exclusions;
pub(crate) mod leaving;
pub(crate) mod local_ray;
mod query;
pub(crate) mod ray_compound;
pub(crate) mod ray_convex;
mod ray_hull;
pub(crate) mod ray_mesh;
pub(crate) mod ray_triangle;
pub(crate) mod surface_walk;

pub use query::Ray;
