//! The saved forms of pools, rings and decals.
//!
//! A loaded pool or ring takes memory as it fills and not all at once, so a damaged capacity cannot
//! cause a huge allocation.

mod decals;
mod details;
mod pool;
mod settings;
mod walls;
