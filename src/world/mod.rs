//! The two traits that every system runs on, and the worlds that wrap or join others.

pub mod broad_phase;
mod by_part;
mod closure;
pub mod conformance;
pub(crate) mod exact_rays;
mod forward;
pub(crate) mod hitbox;
mod interval;
mod joined;
mod key;
mod push_out;
pub(crate) mod rank;
#[cfg(feature = "rapier")]
mod rapier;
#[cfg(feature = "rapier")]
mod rapier_motions;
mod rays_only;
mod recast;
mod recorded;
mod revision;
mod slice;
pub(crate) mod stamp;
mod sweeps;
mod traits;

pub use by_part::ByPart;
pub use closure::FnWorld;
pub use hitbox::{Hitbox, OwnerId};
pub use interval::Interval;
pub(crate) use interval::with_clipper;
pub use joined::{Joined, JoinedId};
pub use key::Key;
pub use rays_only::RaysOnly;
pub use recorded::{Query, Recorded};
pub use revision::Revision;
pub use stamp::Stamp;
pub(crate) use traits::{BATCH, find_within, hit_order, hits, keep_first, visit_kept};
pub use traits::{RayWorld, ShapeWorld};
#[cfg(feature = "rapier")]
pub use {rapier::RapierWorld, rapier_motions::RapierMotions};
