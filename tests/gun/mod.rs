//! Triggers, magazines, spread and muzzles, as a game uses them.

mod bad_input;
mod kit;
mod modes;
mod muzzle;
mod random;
mod rates;
mod reloads;
mod spread;
mod timed;
