//! The distance between two shapes at rest, by branch and bound over their sub-shapes.

use glam::DVec3;
use parry3d::shape::Shape;

use super::closest_points::{self, separate_point};
use super::gjk::{self, DistanceAccuracy};
use super::simplex::Simplex;
use crate::base::error::{Error, Result};
use crate::base::tolerance::{ROUNDING, TOUCH};
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::transform::DTransform;

/// The gap between two shapes, with `second` placed by `transform` in the space of `first`. It is
/// zero if they touch, and infinite if it is more than `reach` or either has no valid part.
pub(crate) fn distance(
    first: &dyn Shape,
    second: &dyn Shape,
    transform: &DTransform,
    reach: f64,
) -> Result<f64> {
    let mut best = Ok(f64::INFINITY);
    let limit = |best: &Result<f64>| match *best {
        Ok(gap) if gap > 0.0 => gap.min(reach),
        _ => sub_shape::STOP,
    };
    let inverse = transform.inverse();
    let Some(bounds) = sub_shape::bounds_at(second, transform) else { return best };
    let near_second = Neighborhood { bounds, reach };
    sub_shape::traverse(first, &near_second, &mut |one: &SubShape| {
        let placed = inverse.then(&one.transform());
        let near_one = Neighborhood { bounds: one.convex.bounds(&placed), reach: limit(&best) };
        sub_shape::traverse(second, &near_one, &mut |other: &SubShape| {
            let relative = other.transform().inverse().then(&placed);
            best = best.and_then(|best| {
                Ok(best.min(convex_distance(&other.convex, &one.convex, &relative)?))
            });
            limit(&best)
        });
        limit(&best)
    });
    best.map(|gap| {
        let is_held =
            || holds_part(first, second, &inverse) || holds_part(second, first, transform);
        if gap > 0.0 && is_held() {
            0.0
        } else if gap <= reach {
            gap
        } else {
            f64::INFINITY
        }
    })
}

/// Whether `shape` is a solid mesh with a part of `other` inside it, given that none touches its
/// surface. `transform` places `shape` in the space of `other`.
fn holds_part(shape: &dyn Shape, other: &dyn Shape, transform: &DTransform) -> bool {
    let Some(solid) = SolidMesh::of(shape) else { return false };
    let Some(bounds) = sub_shape::bounds_at(shape, transform) else { return false };
    let mut holds = false;
    sub_shape::traverse(other, &Neighborhood { bounds, reach: 0.0 }, &mut |part| {
        let point = part.transform().point(part.convex.any_point());
        holds = solid.contains(transform.local_point(point));
        if holds { sub_shape::STOP } else { sub_shape::GO_ON }
    });
    holds
}

/// The gap between two convex shapes, with `other` placed by `transform` in the space of `convex`.
fn convex_distance(convex: &Convex, other: &Convex, transform: &DTransform) -> Result<f64> {
    let simplex = &mut Simplex::default();
    let cores = match (convex.core, other.core) {
        (_, Core::Segment(a, b)) => {
            let ends = [transform.point(a), transform.point(b)];
            closest_points::segment_core(&convex.core, ends, DistanceAccuracy::FULL, simplex)
                .map_or(0.0, |found| found.distance)
        }
        (Core::Segment(..), _) => return convex_distance(other, convex, &transform.inverse()),
        (Core::Opaque(_), _) | (_, Core::Opaque(_)) => return Err(Error::UnsupportedPair),
        (Core::HalfSpace(normal), Core::HalfSpace(other)) => {
            // Unless they face each other squarely, they meet somewhere.
            let facing = (normal + transform.basis * other).length() <= f64::from(ROUNDING);
            if facing { transform.origin.dot(normal) } else { 0.0 }
        }
        (Core::HalfSpace(normal), _) => {
            transform.point(other.core.support(transform.local_vector(-normal))).dot(normal)
        }
        (_, Core::HalfSpace(_)) => return convex_distance(other, convex, &transform.inverse()),
        _ => {
            let support = |direction| other.core.support(transform.local_vector(direction));
            gjk::distance(
                &convex.core,
                support,
                |tag| transform.point(tag),
                DistanceAccuracy::FULL,
                simplex,
            )
            .map_or(0.0, |found| found.distance)
        }
    };
    let gap = cores - convex.radius - other.radius;
    Ok(if gap > TOUCH { gap } else { 0.0 })
}

/// The point of `shape` nearest to `point`, which is that point itself inside a solid.
pub(crate) fn nearest_point(shape: &dyn Shape, point: DVec3) -> Option<DVec3> {
    if SolidMesh::of(shape).is_some_and(|solid| solid.contains(point)) {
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
