//! The two traits that every system runs on, and the worlds that wrap or join others.

mod closure;
mod forward;
mod joined;
mod key;
mod recast;
mod recorded;
pub(crate) mod shapes;
mod slice;
mod traits;

pub use closure::FnWorld;
pub use joined::{Joined, JoinedId};
pub use key::Key;
pub use recorded::{Query, Recorded};
pub use traits::{RayWorld, ShapeWorld};

/// How many rays a system hands to a world at once. Its buffers for them are on the stack.
pub(crate) const BATCH: usize = 64;
