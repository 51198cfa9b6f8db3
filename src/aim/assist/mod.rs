//! Aim assist and lock-on: who is nearest to the crosshair, by the part of them that shows.

mod candidates;
mod cone;
mod lookout;
mod nearest;
mod occluder;
mod search;
mod targets;

pub use cone::AimCone;
pub use targets::{AimAssist, AimTarget};
