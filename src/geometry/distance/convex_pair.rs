//! The distance between two convex shapes at rest.

use super::closest_points;
use super::gjk::{self, DistanceAccuracy};
use super::simplex::Simplex;
use crate::base::error::{Error, Result};
use crate::base::tolerance::{ROUNDING, TOUCH};
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::transform::DTransform;

/// The gap between two convex shapes, with `other` placed by `transform` in the space of `convex`.
/// If this `is_test`, the answer is only right about being zero or not.
pub(super) fn convex_distance(
    convex: &Convex,
    other: &Convex,
    transform: &DTransform,
    is_test: bool,
) -> Result<f64> {
    let accuracy = DistanceAccuracy { radii: convex.radius + other.radius, share: 0.0, is_test };
    let simplex = &mut Simplex::default();
    let cores = match (convex.core, other.core) {
        (_, Core::Segment(a, b)) => {
            let ends = [transform.point(a), transform.point(b)];
            closest_points::segment_core(&convex.core, ends, accuracy, simplex)
                .map_or(0.0, |found| found.distance)
        }
        (Core::Segment(..), _) => {
            return convex_distance(other, convex, &transform.inverse(), is_test);
        }
        (Core::Opaque(_), _) | (_, Core::Opaque(_)) => return Err(Error::UnsupportedPair),
        (Core::HalfSpace(normal), Core::HalfSpace(other)) => {
            // Unless they face each other squarely, they meet somewhere.
            let facing = (normal + transform.basis * other).length() <= f64::from(ROUNDING);
            if facing { transform.origin.dot(normal) } else { 0.0 }
        }
        (Core::HalfSpace(normal), _) => {
            transform.point(other.core.support(transform.local_vector(-normal))).dot(normal)
        }
        (_, Core::HalfSpace(_)) => {
            return convex_distance(other, convex, &transform.inverse(), is_test);
        }
        _ => {
            let support = |direction| other.core.support(transform.local_vector(direction));
            gjk::distance(&convex.core, support, |tag| transform.point(tag), accuracy, simplex)
                .map_or(0.0, |found| found.distance)
        }
    };
    let gap = cores - convex.radius - other.radius;
    Ok(if gap > TOUCH { gap } else { 0.0 })
}
