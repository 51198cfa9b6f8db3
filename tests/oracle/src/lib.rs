//! Slow, plain answers in `f64` that tests compare against.
//!
//! Nothing here calls the crate under test or a parry query: parry only supplies shape data.
//! Lengths are metres, and a fraction runs from 0 to 1. Inputs must be finite.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod convex;
mod crossing;
mod distance;
mod frustum;
mod hull;
mod judge;
mod model;
mod motion;
mod part;
mod random;
mod shapes;
mod sight;

pub use crossing::{Crossing, Passage};
pub use distance::Bracket;
pub use frustum::frustum_box_margin;
pub use glam::{DQuat, DVec2, DVec3};
pub use judge::{Blade, Sweep, TOLERANCE, TOUCH, Verdict};
pub use model::Model;
pub use motion::{Motion, Rigid};
pub use random::Random;
pub use shapes::{Kind, Mesh};
pub use sight::{Sight, sight};
