//! The two traits that every system runs on, and the worlds that wrap or join others.

pub mod broad_phase;
mod by_part;
pub(crate) mod carry;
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
mod ray_world;
mod rays_only;
mod recast;
mod recorded;
mod revision;
mod shape_world;
mod slice;
pub(crate) mod stamp;
mod sweeps;

pub use by_part::ByPart;
pub use closure::FnWorld;
pub use hitbox::{Hitbox, OwnerId};
pub use interval::Interval;
pub(crate) use interval::with_clipper;
pub use joined::{Joined, JoinedId};
pub use key::Key;
pub use ray_world::RayWorld;
pub(crate) use ray_world::{BATCH, hit_order, hits, keep_first};
pub use rays_only::RaysOnly;
pub use recorded::{Query, Recorded};
pub use revision::Revision;
pub use shape_world::ShapeWorld;
pub(crate) use shape_world::{find_within, visit_kept};
pub use stamp::Stamp;
#[cfg(feature = "rapier")]
pub use {rapier::RapierWorld, rapier_motions::RapierMotions};
