//! Random points, near misses and leading, as a game uses them.

mod clearance;
mod gallery;
mod leading;
mod near_misses;
mod surfaces;
mod visible;
