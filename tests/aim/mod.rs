//! Aim assist, random points, near misses and leading, as a game uses them.

mod assist;
mod clearance;
mod drag_leading;
mod gallery;
mod leading;
mod near_misses;
mod on_screen;
mod pacing;
mod real_shots;
mod surfaces;
mod visible;
