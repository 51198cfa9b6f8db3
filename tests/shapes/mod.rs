//! One collider at a time: rays, sweeps, distances and bounds on every kind of shape.

mod awkward;
mod bad_input;
mod convex_sweeps;
mod custom;
mod degenerate;
mod distances;
mod known;
mod mirrors;
mod motions;
mod rays;
mod seams;
mod solid_meshes;
mod sweeps;
mod touching;
mod trial;
