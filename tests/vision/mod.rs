//! Fields of view, looks, awareness, crowds and outlines, as a game uses them.

mod awareness;
mod crowds;
mod fans;
mod fields;
mod kit;
mod looks;
mod polygons;
