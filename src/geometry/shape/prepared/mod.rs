//! What is worked out once for a shape, shared by its instances, and carried to every query.
//!
//! It only makes queries faster. The same exact tests decide with or without it, so the bits are the
//! same.

mod build;
pub(crate) mod mesh;
mod tiles;
mod traverse;
mod types;
pub(crate) mod voxels;

pub(crate) use traverse::Candidate;
pub(crate) use types::{ConvexChildren, Prepared, ShapeRef};
