//! Swings, parries and point trackers, as a game uses them.

#[path = "../support/scale.rs"]
mod scale;

mod bad_input;
mod drawing;
mod kit;
mod known;
mod order;
mod owners;
mod parries;
mod points;
mod random;
mod rates;
mod sliding;
mod traced;
mod weapons;
