//! Swings, parries and point trackers, as a game uses them.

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
mod recoil;
mod sliding;
mod traced;
mod weapons;
