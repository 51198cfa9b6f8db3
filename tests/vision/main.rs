//! Fields of view, looks, awareness, crowds and outlines, as a game uses them.

#[path = "../support/scale.rs"]
mod scale;

mod awareness;
mod crowds;
mod fans;
mod fields;
mod kit;
mod looks;
mod polygons;
