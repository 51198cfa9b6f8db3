//! Aim assist and lock-on: who is nearest to the crosshair, counting only what is visible of them.
//!
//! 1. `candidates` collects the hitboxes in the cone, and `bounds` measures their angles from the aim, 16 at a time.
//! 2. `targets` takes the owners in the order of those angles, and only as many as the caller reads.
//! 3. `search` finds one owner's nearest visible point. In the open that takes one ray. Behind cover it subtracts the
//!    `outline` of each obstacle from a hitbox's own, in `scan`. Shapes that have no simple outline are left to
//!    `probe`.

mod bounds;
mod candidates;
mod cone;
mod lanes;
mod lookout;
mod nearest;
mod outline;
mod part;
mod probe;
mod scan;
mod search;
mod shadow;
mod targets;
#[cfg(test)]
mod tests;

pub use cone::AimCone;
pub use targets::{AimAssist, AimTarget};
