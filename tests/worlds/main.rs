//! The worlds other than the scene: closures, slices, and those that wrap or join others.

#[path = "../support/plain.rs"]
mod plain;
#[path = "../support/scale.rs"]
mod scale;
#[path = "../support/stage.rs"]
mod stage;

mod closure;
mod forwarding;
mod joined;
mod recorded;
mod slice;
