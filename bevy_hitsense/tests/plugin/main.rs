//! The plugin in headless apps.

#[cfg(all(feature = "animation", feature = "mesh"))]
mod animation;
mod bad_input;
mod bounces;
mod combat;
mod engines;
#[cfg(all(feature = "animation", feature = "mesh"))]
mod fighter;
mod following;
mod kit;
mod netcode;
mod pacing;
mod places;
#[cfg(feature = "serde")]
mod scenes;
#[cfg(all(feature = "animation", feature = "mesh"))]
mod stage;
mod systems;
mod vehicles;
