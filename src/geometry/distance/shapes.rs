//! The distance between two shapes at rest, by branch and bound over their sub-shapes.

use glam::DVec3;

use super::closest_points::{offset_from, separate_point};
use super::convex_pair::convex_distance;
use super::overlap::overlaps;
use crate::base::error::Result;
use crate::base::tolerance::TOUCH;
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::bounds::bounds_at;
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::transform::DTransform;

/// The gap between two shapes, with `second` placed by `transform` in the space of `first`. It is
/// zero if they touch, and infinite if either has no valid part.
pub(crate) fn distance(first: ShapeRef, second: ShapeRef, transform: &DTransform) -> Result<f64> {
    if overlaps(first, second, transform)? {
        return Ok(0.0);
    }
    let (mut best, reach) = (Ok(f64::INFINITY), DAabb::FAR);
    let limit = |best: &Result<f64>| match *best {
        Ok(gap) if gap > 0.0 => gap.min(reach),
        _ => sub_shape::STOP,
    };
    let inverse = transform.inverse();
    let Some(bounds) = bounds_at(second.shape, transform) else { return best };
    let near_second = Neighborhood { bounds, reach };
    sub_shape::traverse(first, &near_second, &mut |one: &SubShape| {
        let placed = inverse.then(&one.transform());
        let near_one = Neighborhood { bounds: one.convex.bounds(&placed), reach: limit(&best) };
        sub_shape::traverse(second, &near_one, &mut |other: &SubShape| {
            let relative = other.transform().inverse().then(&placed);
            best = best.and_then(|best| {
                Ok(best.min(convex_distance(&other.convex, &one.convex, &relative, false)?))
            });
            limit(&best)
        });
        limit(&best)
    });
    // Rounding may put the gap just under what the test found to be apart.
    best.map(|gap| gap.max(TOUCH))
}

/// Whether a closed form shows that all within `depth` of `point` is inside `shape`.
pub(crate) fn is_deep_in(shape: ShapeRef, point: DVec3, depth: f64) -> bool {
    let Some(convex) = shape.convex() else { return false };
    let holds = |point| {
        offset_from(&convex.core, point)
            .is_some_and(|offset| offset.length_squared() <= convex.radius * convex.radius)
    };
    // A convex shape that holds the corners of an octahedron holds the ball within it.
    DVec3::AXES
        .map(|axis| axis * (2.0 * depth))
        .into_iter()
        .all(|way| holds(point + way) && holds(point - way))
}

/// The point of `shape` nearest to `point`, which is that point itself inside a solid.
pub(crate) fn nearest_point(shape: ShapeRef, point: DVec3) -> Option<DVec3> {
    if SolidMesh::of(shape.shape).is_some_and(|solid| solid.contains(shape.prepared, point)) {
        return Some(point);
    }
    let mut best: Option<((f64, Option<u32>), DVec3)> = None;
    let region = Neighborhood { bounds: DAabb::between(point, point), reach: DAabb::FAR };
    sub_shape::traverse(shape, &region, &mut |part| {
        let transform = part.transform();
        let found = separate_point(&part.convex, transform.local_point(point));
        let (gap, nearest) = match found {
            Some(found) if found.distance > part.convex.radius => {
                let surface = found.point + found.normal * part.convex.radius;
                (found.distance - part.convex.radius, transform.point(surface))
            }
            _ => (0.0, point),
        };
        if best.is_none_or(|(order, _)| (gap, part.index) < order) {
            best = Some(((gap, part.index), nearest));
        }
        best.map_or(
            sub_shape::GO_ON,
            |((gap, _), _)| if gap > 0.0 { gap + TOUCH } else { sub_shape::STOP },
        )
    });
    best.map(|(_, nearest)| nearest)
}
