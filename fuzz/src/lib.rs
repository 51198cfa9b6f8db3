//! What the fuzz targets share: turning bytes into values, shapes and motions.

#![forbid(unsafe_code)]

mod bodies;
mod input;

pub use bodies::{Body, Travel};
pub use input::Input;
