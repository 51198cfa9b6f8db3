//! The levels and the stopwatch that all the benchmarks share.

// Each benchmark uses its own part of this.
#![allow(dead_code)]

pub mod agreement;
pub mod levels;
pub mod parry;
pub mod timing;
pub mod work;
