//! One shape at a time: rays, exits, distances and sweeps.
//!
//! Every shape is a set of convex [`piece`]s, found through [`parts`]. Inputs and outputs are
//! `f32`; everything between is `f64`, so accuracy does not depend on where a query is made.

mod advance;
pub(crate) mod chord;
pub(crate) mod collider;
mod distance;
pub(crate) mod entry;
pub(crate) mod eye;
pub(crate) mod frame;
pub mod frustum;
pub(crate) mod hit;
pub(crate) mod motion;
pub(crate) mod mover;
mod outline;
pub(crate) mod parts;
pub(crate) mod path;
pub(crate) mod piece;
pub(crate) mod ray;
pub(crate) mod region;
pub(crate) mod separation;
pub(crate) mod simplex;
pub(crate) mod sweep;
pub(crate) mod track;
pub(crate) mod validate;
mod walk;
