//! What the tests and the fuzz targets share.

#![forbid(unsafe_code)]

pub mod any;
pub mod disguise;
pub mod exposed;
pub mod mirror;
pub mod near;
pub mod plain;
pub mod property;
pub mod route;
pub mod scale;
pub mod stage;

#[doc(hidden)]
pub use proptest;
