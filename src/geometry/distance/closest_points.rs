//! The closest points of a segment and a convex core: by a closed form where there is one, else GJK.

use glam::{DVec2, DVec3};
use parry3d::shape::Shape;

use super::gjk::{self, DistanceAccuracy, SeparatingPlane};
use super::simplex::{self, Simplex};
use crate::base::math::{self, nearest_along};
use crate::base::tolerance::DISTANCE;
use crate::geometry::shape::convex::{Convex, Core, rim};
use crate::geometry::shape::hull::Hull;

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
        _ => {}
    }
    if let Some(found) = by_false_position(core, ends, accuracy) {
        return found;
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

/// For a core whose nearest point has a closed form. The squared distance is convex along the segment,
/// so this finds the root of its slope, by the Illinois form of false position. `None` if there is no
/// closed form, or the search has not settled.
#[inline(always)]
fn by_false_position(
    core: &Core,
    [start, end]: [DVec3; 2],
    accuracy: DistanceAccuracy,
) -> Option<Option<SeparatingPlane>> {
    /// The slope is straight between the regions of a box or a triangle, so they take two or three.
    const MAX_ITERATIONS: usize = 10;

    let delta = end - start;
    let plane = |offset: DVec3, along: f64| {
        let distance = offset.length();
        (distance > DISTANCE).then(|| {
            // The support, not the point, gives the height: it holds however the normal is rounded.
            let (normal, point) = (offset * (1.0 / distance), start + delta * along - offset);
            SeparatingPlane {
                normal,
                height: core.support(normal).dot(normal),
                distance,
                point,
                along,
            }
        })
    };
    let first = offset_from(core, start)?;
    let mut low = (0.0, first.dot(delta));
    if low.1 >= 0.0 {
        return Some(plane(first, 0.0));
    }
    let last = offset_from(core, end)?;
    let mut high = (1.0, last.dot(delta));
    if high.1 <= 0.0 {
        return Some(plane(last, 1.0));
    }
    let mut was_low = None;
    for _ in 0..MAX_ITERATIONS {
        let along = low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1));
        let offset = offset_from(core, start + delta * along)?;
        let (slope, distance) = (offset.dot(delta), offset.length());
        // The plane through this point is nearer to one end of the segment by this much.
        let shortfall = (slope * along).max(slope * (along - 1.0)) / distance;
        if distance <= DISTANCE || accuracy.is_met(distance - shortfall, distance) {
            return Some(plane(offset, along));
        }
        let is_low = slope < 0.0;
        let (moved, kept) = if is_low { (&mut low, &mut high) } else { (&mut high, &mut low) };
        *moved = (along, slope);
        if was_low.replace(is_low) == Some(is_low) {
            kept.1 *= 0.5;
        }
    }
    None
}

/// From the nearest point of a core to `point`, where there is a closed form.
#[inline(always)]
pub(crate) fn offset_from(core: &Core, point: DVec3) -> Option<DVec3> {
    match *core {
        Core::Cuboid(half) => Some(point - point.clamp(-half, half)),
        Core::Hull(Hull::Box([low, high])) => {
            Some(point - point.clamp(low.as_dvec3(), high.as_dvec3()))
        }
        Core::Segment(a, b) => Some(point - a - (b - a) * nearest_along(a, b - a, point)),
        Core::Triangle([a, b, c]) => {
            Some(simplex::nearest_on_triangle([point - a, point - b, point - c]).point)
        }
        Core::Cylinder { half_height, radius } => {
            let (outward, above) =
                (point.with_y(0.0), point.y - point.y.clamp(-half_height, half_height));
            let distance = outward.length();
            let share = if distance > radius { 1.0 - radius / distance } else { 0.0 };
            Some((outward * share).with_y(above))
        }
        Core::Cone { half_height, radius } => {
            Some(point - nearest_on_cone(half_height, radius, point))
        }
        _ => None,
    }
}

fn nearest_on_cone(half_height: f64, radius: f64, point: DVec3) -> DVec3 {
    let flat = DVec2::new(point.with_y(0.0).length(), point.y);
    let (apex, slope) = (DVec2::Y * half_height, DVec2::new(radius, -2.0 * half_height));
    if flat.x <= radius && flat.y <= -half_height {
        point.with_y(-half_height)
    } else if flat.x <= radius && flat.y <= half_height && slope.perp_dot(flat - apex) <= 0.0 {
        point
    } else {
        let nearest =
            apex + slope * nearest_along(apex.extend(0.0), slope.extend(0.0), flat.extend(0.0));
        rim(point, nearest.x).with_y(nearest.y)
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
