//! Distances and closest points.

pub(crate) mod closest_points;
mod convex_pair;
pub(crate) mod gjk;
pub(crate) mod half_spaces;
pub(crate) mod overlap;
pub(crate) mod penetration;
pub(crate) mod shapes;
pub(crate) mod simplex;
