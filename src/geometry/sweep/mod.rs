//! Shape casts: the time of impact of a moving capsule or convex shape with a moving shape.

mod ball_toi;
pub(crate) mod contact;
mod convex_toi;
mod leaving;
mod linear;
pub(crate) mod lockstep;
mod onward;
mod query;
pub(crate) mod rounded_boxes;
pub(crate) mod segment_path;
pub(crate) mod swept_capsule;
pub(crate) mod swept_shape;
pub(crate) mod toi;
pub(crate) mod wires;

pub use query::Sweep;
