//! Frustums, their two tests, and culling.

#[path = "../support/scale.rs"]
mod scale;

mod building;
mod camera;
mod culling;
mod volumes;
