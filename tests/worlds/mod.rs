//! The worlds other than the scene: closures, slices, the past, rapier's, and those that wrap or join others.

mod closure;
mod conformance;
mod forwarding;
mod history;
mod joined;
#[cfg(feature = "rapier")]
mod rapier;
mod recorded;
mod slice;
