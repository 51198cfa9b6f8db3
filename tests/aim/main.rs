//! Random points, near misses and leading, as a game uses them.

#[path = "../support/disguise.rs"]
mod disguise;
#[path = "../support/near.rs"]
mod near;
#[path = "../support/scale.rs"]
mod scale;

mod clearance;
mod gallery;
mod leading;
mod near_misses;
mod surfaces;
mod visible;
