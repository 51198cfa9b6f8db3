//! The private bounding volume hierarchy: eight children a node, tested at once with SIMD.
//!
//! The tree only prunes. It never decides a result, so its shape and the SIMD level cannot change
//! one.

pub(crate) mod batch;
pub(crate) mod build;
pub(crate) mod copy;
pub(crate) mod dynamic;
pub(crate) mod node;
pub(crate) mod pairs;
pub(crate) mod simd_ball;
pub(crate) mod simd_ray;
pub(crate) mod traverse;
