//! The closest points of a segment and a convex core: by a closed form where there is one, else GJK.

use glam::{DVec2, DVec3};
use parry3d::shape::Shape;

use super::gjk::{self, DistanceAccuracy, SeparatingPlane};
use super::simplex::{self, Simplex};
use crate::base::math::{self, nearest_along};
use crate::base::tolerance::DISTANCE;
use crate::geometry::shape::convex::{Convex, Core, rim};

/// Separates the segment between `ends` from `core`. `simplex` carries the last answer for this
/// pair, to start from.
#[inline]
pub(crate) fn segment_core(
    core: &Core,
    ends: [DVec3; 2],
    accuracy: DistanceAccuracy,
    simplex: &mut Simplex,
) -> Option<SeparatingPlane> {
    let [start, end] = ends;
    match *core {
        Core::Segment(a, b) => {
            let (along, other) = segment_segment(start, end - start, a, b - a);
            return SeparatingPlane::between(
                a + (b - a) * other,
                start + (end - start) * along,
                along,
            );
        }
        Core::HalfSpace(normal) => {
            let (lowest, along) =
                if (end - start).dot(normal) < 0.0 { (end, 1.0) } else { (start, 0.0) };
            let distance = lowest.dot(normal);
            let point = lowest - normal * distance;
            return (distance > 0.0).then_some(SeparatingPlane {
                normal,
                height: 0.0,
                distance,
                point,
                along,
            });
        }
        Core::Opaque(shape) => return sampled(shape, ends),
        Core::Triangle(corners) => {
            if let Some((offset, along)) = triangle_to_end(corners, ends) {
                let distance = offset.length();
                let (normal, point) =
                    (offset / distance, if along == 0.0 { start } else { end } - offset);
                let height =
                    corners.map(|corner| corner.dot(normal)).into_iter().fold(f64::MIN, f64::max);
                return (distance > DISTANCE).then_some(SeparatingPlane {
                    normal,
                    height,
                    distance,
                    point,
                    along,
                });
            }
        }
        _ => {}
    }
    if let Some(point) = (start == end).then(|| project(core, start)).flatten() {
        // The support, not the point, gives the height: it holds however the normal is rounded.
        let found = SeparatingPlane::between(point, start, 0.0)?;
        return Some(SeparatingPlane {
            height: core.support(found.normal).dot(found.normal),
            ..found
        });
    }
    let delta = end - start;
    let support =
        |direction: DVec3| if delta.dot(direction) > 0.0 { DVec3::X } else { DVec3::ZERO };
    gjk::distance(core, support, |tag| start + delta * tag.x, accuracy, simplex)
}

/// The plane that separates `point` from the core of `convex`, or `None` if it is in the core.
pub(crate) fn separate_point(convex: &Convex, point: DVec3) -> Option<SeparatingPlane> {
    let simplex = &mut Simplex::default();
    segment_core(&convex.core, [point; 2], DistanceAccuracy::FULL, simplex)
}

/// The shortest way from a triangle to a segment and how far along the segment that ends, if it is at
/// the end that is nearer to the triangle's plane.
#[inline(always)]
fn triangle_to_end([a, b, c]: [DVec3; 3], [start, end]: [DVec3; 2]) -> Option<(DVec3, f64)> {
    if start == end {
        return Some((simplex::nearest_on_triangle([start - a, start - b, start - c]).point, 0.0));
    }
    let normal = (b - a).cross(c - a);
    let is_end = normal.dot(end - a).abs() < normal.dot(start - a).abs();
    let (near, far) = if is_end { (end, start) } else { (start, end) };
    let offset = simplex::nearest_on_triangle([near - a, near - b, near - c]).point;
    (offset.dot(far - near) >= 0.0).then_some((offset, f64::from(u8::from(is_end))))
}

/// The nearest point of a core, where there is a closed form.
fn project(core: &Core, point: DVec3) -> Option<DVec3> {
    let flat = || DVec2::new(point.with_y(0.0).length(), point.y);
    let revolve = |flat: DVec2| rim(point, flat.x).with_y(flat.y);
    match *core {
        Core::Cuboid(half) => Some(point.clamp(-half, half)),
        Core::Cylinder { half_height, radius } => {
            let corner = DVec2::new(radius, half_height);
            let flat = flat();
            let height = flat.y.clamp(-half_height, half_height);
            Some(if flat.x <= radius {
                point.with_y(height)
            } else {
                revolve(flat.min(corner).with_y(height))
            })
        }
        Core::Cone { half_height, radius } => {
            let flat = flat();
            let (apex, slope) = (DVec2::Y * half_height, DVec2::new(radius, -2.0 * half_height));
            if flat.x <= radius && flat.y <= -half_height {
                Some(point.with_y(-half_height))
            } else if flat.x <= radius
                && flat.y <= half_height
                && slope.perp_dot(flat - apex) <= 0.0
            {
                Some(point)
            } else {
                let along = nearest_along(apex.extend(0.0), slope.extend(0.0), flat.extend(0.0));
                Some(revolve(apex + slope * along))
            }
        }
        _ => None,
    }
}

/// How far along each of two segments they come nearest. Parallel ones give the first such place.
#[inline]
pub(crate) fn segment_segment(
    from: DVec3,
    delta: DVec3,
    other_from: DVec3,
    other_delta: DVec3,
) -> (f64, f64) {
    // Ericson 5.1.9: clamp the lines' closest point, then project onto each segment in turn.
    let normal = delta.cross(other_delta);
    let area_squared = normal.length_squared();
    let along = if area_squared > 0.0 {
        ((other_from - from).cross(other_delta).dot(normal) / area_squared).clamp(0.0, 1.0)
    } else {
        0.0
    };
    let other = nearest_along(other_from, other_delta, from + delta * along);
    (nearest_along(from, delta, other_from + other_delta * other), other)
}

/// For a custom shape: the nearest of evenly spaced points, refined by ternary search. That is
/// exact for a convex shape; a concave one may hide a feature between the points.
fn sampled(shape: &dyn Shape, [start, end]: [DVec3; 2]) -> Option<SeparatingPlane> {
    const SAMPLES: u32 = 32;
    const REFINEMENTS: u32 = 32;

    let at = |along: f64| {
        let sample = start + (end - start) * along;
        let projection = shape.project_local_point(sample.as_vec3(), true);
        let usable = !projection.is_inside && projection.point.is_finite();
        usable
            .then(|| SeparatingPlane::between(projection.point.as_dvec3(), sample, along))
            .flatten()
    };
    let nearer =
        |a: SeparatingPlane, b: SeparatingPlane| if b.distance < a.distance { b } else { a };
    let mut best = at(0.0)?;
    if start == end {
        return Some(best);
    }
    let ray = parry3d::query::Ray::new(start.as_vec3(), (end - start).as_vec3());
    if shape.intersects_local_ray(&ray, 1.0) {
        return None;
    }
    for sample in 1..=SAMPLES {
        best = nearer(best, at(f64::from(sample) / f64::from(SAMPLES))?);
    }
    let spacing = 1.0 / f64::from(SAMPLES);
    let (mut low, mut high) = ((best.along - spacing).max(0.0), (best.along + spacing).min(1.0));
    for _ in 0..REFINEMENTS {
        let third = (high - low) / 3.0;
        let (left, right) = (at(low + third)?, at(high - third)?);
        if left.distance < right.distance {
            high = right.along;
        } else {
            low = left.along;
        }
        best = nearer(best, nearer(left, right));
    }
    Some(best)
}

/// A normal for a contact so deep that no plane separates: against the motion, if there is any.
pub(crate) fn fallback_normal(velocity: DVec3, away: DVec3) -> DVec3 {
    (-velocity).try_normalize().unwrap_or_else(|| math::unit_or_any(away))
}
