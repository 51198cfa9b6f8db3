//! What the tests and the fuzz targets share.

#![forbid(unsafe_code)]

pub mod disguise;
pub mod mirror;
pub mod near;
pub mod plain;
pub mod scale;
pub mod stage;
