//! Triggers, magazines, spread and muzzles, as a game uses them.

#[path = "../support/near.rs"]
mod near;
#[path = "../support/scale.rs"]
mod scale;

mod bad_input;
mod kit;
mod modes;
mod muzzle;
mod random;
mod rates;
mod reloads;
mod spread;
