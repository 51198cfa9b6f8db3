//! The plugin in headless apps, beside direct calls on a plain `Scene`.

mod bad_input;
mod engines;
mod following;
mod kit;
mod systems;
