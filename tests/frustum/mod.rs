//! Frustums, their two tests, and culling.

mod building;
mod camera;
mod culling;
mod volumes;
