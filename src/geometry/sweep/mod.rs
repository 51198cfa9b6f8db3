//! Shape casts: the time of impact of a moving capsule with a moving shape.

pub(crate) mod contact;
mod leaving;
mod linear;
mod query;
pub(crate) mod segment_path;
pub(crate) mod swept_capsule;
pub(crate) mod toi;

pub use query::Sweep;
