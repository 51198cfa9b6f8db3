//! The gap between a segment, or any convex shape, and the core of a piece.

use glam::{DVec2, DVec3};
use parry3d::shape::Shape;

use super::piece::{Core, rim};
use super::simplex::{Simplex, Vertex};
use crate::ground::math::{self, nearest_along};
use crate::ground::tolerance::DISTANCE;

/// A plane that keeps two cores apart. Cores that overlap have none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The unit normal, from the piece toward the other shape.
    pub normal: DVec3,
    /// The piece's core lies wholly at or below this height along the normal.
    pub height: f64,
    /// The distance between the cores.
    pub distance: f64,
    /// The nearest point on the piece's core.
    pub point: DVec3,
    /// How far along the segment its nearest point is.
    pub along: f64,
}

impl Separation {
    /// From the two nearest points.
    #[inline]
    fn between(point: DVec3, other: DVec3, along: f64) -> Option<Self> {
        let distance = point.distance(other);
        (distance > DISTANCE).then(|| {
            let normal = (other - point) / distance;
            Self { normal, height: normal.dot(point), distance, point, along }
        })
    }
}

/// When a distance is known well enough.
#[derive(Clone, Copy)]
pub(crate) struct Accuracy {
    /// The radii around the two cores, so that the true gap is the distance less this.
    pub radii: f64,
    /// The share of that gap by which the answer may be off.
    pub share: f64,
}

impl Accuracy {
    pub const FULL: Self = Self { radii: 0.0, share: 0.0 };
}

/// Separates the segment between `ends` from `core`. `simplex` carries the last answer for this
/// pair, to start from.
#[inline]
pub(crate) fn from_segment(
    core: &Core,
    ends: [DVec3; 2],
    accuracy: Accuracy,
    simplex: &mut Simplex,
) -> Option<Separation> {
    let [start, end] = ends;
    match *core {
        Core::Segment(a, b) => {
            let (along, other) = nearest_between_segments(start, end - start, a, b - a);
            return Separation::between(a + (b - a) * other, start + (end - start) * along, along);
        }
        Core::HalfSpace(normal) => {
            let (lowest, along) =
                if (end - start).dot(normal) < 0.0 { (end, 1.0) } else { (start, 0.0) };
            let distance = lowest.dot(normal);
            let point = lowest - normal * distance;
            return (distance > 0.0).then_some(Separation {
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
    if let Some(point) = (start == end).then(|| project(core, start)).flatten() {
        // The support, not the point, gives the height: it holds however the normal is rounded.
        let found = Separation::between(point, start, 0.0)?;
        return Some(Separation { height: core.support(found.normal).dot(found.normal), ..found });
    }
    let delta = end - start;
    let support =
        |direction: DVec3| if delta.dot(direction) > 0.0 { DVec3::X } else { DVec3::ZERO };
    gjk(core, support, |tag| start + delta * tag.x, accuracy, simplex)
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
pub(crate) fn nearest_between_segments(
    from: DVec3,
    delta: DVec3,
    other_from: DVec3,
    other_delta: DVec3,
) -> (f64, f64) {
    // The lines' nearest point, clamped; then each segment's reply to the other.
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

/// The Gilbert-Johnson-Keerthi distance from `core` to a shape whose `support` gives a tag, which
/// `place` turns into a point.
///
/// Unlike the usual form, this keeps the best separating plane that it has proved and returns
/// that. Stopping early, for any reason, then only shortens a sweep's next step.
pub(crate) fn gjk(
    core: &Core,
    support: impl Fn(DVec3) -> DVec3,
    place: impl Fn(DVec3) -> DVec3,
    accuracy: Accuracy,
    simplex: &mut Simplex,
) -> Option<Separation> {
    /// Round shapes gain two bits an iteration, so `f64` runs out first.
    const MAX_ITERATIONS: usize = 96;

    let vertex = |normal: DVec3| {
        let (tag, second) = (support(-normal), core.support(normal));
        Vertex { tag, second, difference: place(tag) - second }
    };
    *simplex = if simplex.is_empty() {
        simplex.with(vertex(place(DVec3::ZERO)))?
    } else {
        simplex.moved(&place)
    };

    let mut distance = simplex.nearest.length();
    let (mut proved, mut plane) = (f64::NEG_INFINITY, (DVec3::Y, 0.0));
    for _ in 0..MAX_ITERATIONS {
        if distance <= DISTANCE {
            return None;
        }
        let normal = simplex.nearest / distance;
        let new = vertex(normal);
        let gap = new.difference.dot(normal);
        if gap > proved {
            (proved, plane) = (gap, (normal, new.second.dot(normal)));
        }
        if distance - proved <= DISTANCE + (distance - accuracy.radii).max(0.0) * accuracy.share {
            break;
        }
        match simplex.with(new) {
            Some(next) if next.nearest.length() < distance => *simplex = next,
            None if proved <= 0.0 => return None,
            _ => break,
        }
        distance = simplex.nearest.length();
    }
    let (tag, point) = simplex.witnesses();
    let (normal, height) = plane;
    // A custom support map may give NaN, which proves nothing.
    proved.is_finite().then_some(Separation { normal, height, distance, point, along: tag.x })
}

/// For a custom shape: the nearest of evenly spaced points, refined by ternary search. That is
/// exact for a convex shape; a concave one may hide a feature between the points.
fn sampled(shape: &dyn Shape, [start, end]: [DVec3; 2]) -> Option<Separation> {
    const SAMPLES: u32 = 32;
    const REFINEMENTS: u32 = 32;

    let at = |along: f64| {
        let sample = start + (end - start) * along;
        let projection = shape.project_local_point(sample.as_vec3(), true);
        let usable = !projection.is_inside && projection.point.is_finite();
        usable.then(|| Separation::between(projection.point.as_dvec3(), sample, along)).flatten()
    };
    let nearer = |a: Separation, b: Separation| if b.distance < a.distance { b } else { a };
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
