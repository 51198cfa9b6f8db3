//! Fields of view, looks, awareness, crowds and outlines, as a game uses them.

mod awareness;
mod blasts;
mod budgets;
mod corners;
mod crowds;
mod exposure;
mod fans;
mod fields;
mod flood;
mod floor_cones;
mod hearing;
mod kit;
mod levels;
mod looks;
mod moving_blasts;
mod polygons;
mod senses;
mod sites;
mod smoke;
mod sure;
