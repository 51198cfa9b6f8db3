//! The two traits that every system runs on, and the worlds that wrap or join others.

pub mod broad_phase;
mod closure;
pub mod conformance;
pub(crate) mod exact_rays;
mod forward;
pub(crate) mod hitbox;
mod joined;
mod key;
#[cfg(feature = "rapier")]
mod rapier;
mod recast;
mod recorded;

pub(crate) mod revision;
mod slice;
mod traits;
mod window;

pub use closure::FnWorld;
pub use hitbox::{Hitbox, OwnerId};
pub use joined::{Joined, JoinedId};
pub use key::Key;
#[cfg(feature = "rapier")]
pub use rapier::RapierWorld;
pub use recorded::{Query, Recorded};
pub(crate) use traits::{BATCH, hit_order, hits, keep_first, visit_kept};
pub use traits::{RayWorld, ShapeWorld};
pub(crate) use window::Window;
