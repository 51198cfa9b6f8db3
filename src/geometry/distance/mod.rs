//! Diposes and closest points.

pub(crate) mod closest_points;
pub(crate) mod gjk;
pub(crate) mod half_spaces;
pub(crate) mod shapes;
pub(crate) mod simplex;
