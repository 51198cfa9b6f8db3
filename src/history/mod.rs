//! Lag compensation: a scene's recent past, as a world.

mod frame;
mod past;
mod ring;
#[cfg(feature = "serde")]
mod saved;
mod view;

pub use past::Past;
pub use ring::History;
