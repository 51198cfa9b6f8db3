//! The narrow phase: rays, sweeps and distances on one shape at a time.
//!
//! Every shape is a set of convex sub-shapes. Inputs and outputs are `f32`; everything between is
//! `f64`, so accuracy does not depend on where a query is made.

pub(crate) mod aabb;
pub(crate) mod clip;
pub(crate) mod collider;
pub(crate) mod distance;
pub(crate) mod eye;
pub mod frustum;
pub(crate) mod hit;
pub(crate) mod keyframes;
pub(crate) mod motion;
pub(crate) mod path;
pub(crate) mod prepared_shape;
pub(crate) mod ray;
pub(crate) mod seams;
pub(crate) mod shape;
pub(crate) mod span;
pub(crate) mod sweep;
pub(crate) mod transform;
