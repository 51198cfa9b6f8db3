//! Flight through empty air, which bullets fly and aiming solves.

pub(crate) mod chords;
pub(crate) mod drag;
pub(crate) mod integration;
pub(crate) mod settings;
mod tables;
