//! The worlds other than the scene: closures, slices, the past, rapier's, wrappers and joins.

pub mod broad_phase;
mod closure;
mod conformance;
mod forwarding;
mod history;
mod intervals;
mod joined;
mod mixed;
mod order;
mod push_out;
#[cfg(feature = "rapier")]
mod rapier;
#[cfg(feature = "rapier")]
mod rapier_motions;
mod recorded;
mod seams;
mod slice;
