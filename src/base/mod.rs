//! The bottom layer: errors, units, limits and the small tools that everything else uses.

pub(crate) mod angle;
pub(crate) mod check;
pub mod draw;
pub(crate) mod error;
pub(crate) mod event_sort;
pub(crate) mod heap;
pub(crate) mod lanes;
pub mod limits;
pub(crate) mod math;
pub(crate) mod origin;
pub(crate) mod prefetch;
#[cfg(feature = "serde")]
pub(crate) mod saved;
pub(crate) mod settings;
pub(crate) mod simd;
pub(crate) mod slots;
pub(crate) mod tolerance;
