//! Every test of the public API, in one program so that the generic code is compiled once.
//!
//! `cargo test --test main melee::` runs one folder.

mod aim;
mod allocation;
mod bullets;
mod characters;
mod determinism;
mod frustum;
mod gun;
mod hostile;
mod level_file;
mod melee;
mod overlap;
mod planar;
#[cfg(feature = "serde")]
mod saving;
mod scene;
mod shapes;
mod units;
mod vision;
mod worlds;
