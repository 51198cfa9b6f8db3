//! The two traits that every system runs on, and the worlds that wrap or join others.

mod closure;
pub mod conformance;
mod forward;
mod joined;
mod key;
#[cfg(feature = "rapier")]
mod rapier;
mod recast;
mod recorded;
pub(crate) mod shapes;
mod slice;
mod traits;

pub use closure::FnWorld;
pub use joined::{Joined, JoinedId};
pub use key::Key;
#[cfg(feature = "rapier")]
pub use rapier::RapierWorld;
pub use recorded::{Query, Recorded};
pub use traits::{RayWorld, ShapeWorld};

/// How many rays a system hands to a world at once. Its buffers for them are on the stack.
pub(crate) const BATCH: usize = 64;
