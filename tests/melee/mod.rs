//! Swings, parries and point trackers, as a game uses them.

mod bad_input;
mod drawing;
mod keyframes;
mod kit;
mod known;
mod lockstep;
mod order;
mod owners;
mod parries;
mod points;
mod random;
mod rates;
mod reactions;
mod recoil;
mod rough_ground;
mod sliding;
mod solids;
mod traced;
mod weapons;
