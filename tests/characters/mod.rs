//! Rigs, owners and their ranks, and a past that moves.

mod kit;
mod owners;
mod past;
mod ranks;
mod rigs;
mod skins;
mod stretches;
