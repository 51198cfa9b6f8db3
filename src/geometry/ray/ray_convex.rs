//! Ray casts on convex shapes: closed forms where there is one, else conservative advancement.

use glam::{DVec3, Vec3};

use parry3d::shape::Shape;

use super::convex_hit::ConvexHit;
use super::ray_hull::{self, HullCast};
use super::ray_triangle::ShearedRay;
use crate::base::math;
use crate::base::tolerance::{EDGE, GLANCING, JOINT, SEAM, TOUCH};
use crate::geometry::aabb::{DAabb, slabs};
use crate::geometry::distance::closest_points::separate_point;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::hull::Hull;
use crate::geometry::shape::region::SweptVolume;
use crate::geometry::sweep::toi;

/// Where the segment from `from` to `from + delta` first meets `convex`.
pub(crate) fn cast(convex: &Convex, from: DVec3, delta: DVec3) -> Option<ConvexHit> {
    match convex.core {
        Core::Segment(a, b) => capsule(a, b, convex.radius, from, delta),
        Core::Cuboid(half) if convex.radius == 0.0 => cuboid(half, from, delta),
        Core::Triangle(corners) if convex.radius == 0.0 => {
            ShearedRay::new(from, delta)?.triangle(corners)
        }
        Core::HalfSpace(normal) => {
            let (height, descent) = (from.dot(normal), -delta.dot(normal));
            let enter =
                if height <= 0.0 { 0.0 } else { (descent > 0.0).then(|| height / descent)? };
            ConvexHit::solid(enter, normal)
        }
        Core::Opaque(shape) => opaque(shape, from, delta),
        Core::Cylinder { half_height, radius } if convex.radius == 0.0 => {
            cylinder(half_height, radius, from, delta)
        }
        Core::Hull(Hull::Box([low, high])) if convex.radius == 0.0 => {
            aabb([low, high], from, delta)
        }
        Core::Hull(hull) => {
            let ray = SweptVolume::capsule([from; 2], SEAM, delta);
            convex.may_meet(&ray, 1.0).then(|| self::hull(convex, &hull, from, delta))?
        }
        _ => by_advancement(convex, from, delta),
    }
}

/// `convex` is `hull`, perhaps rounded.
pub(crate) fn hull(convex: &Convex, hull: &Hull, from: DVec3, delta: DVec3) -> Option<ConvexHit> {
    match if convex.radius == 0.0 { ray_hull::cast(hull, from, delta) } else { HullCast::Unclear } {
        HullCast::Miss => None,
        HullCast::Entry { fraction, normal, is_near_edge } => {
            let is_at_edge =
                || is_near_edge && ends_near(convex, from + delta * fraction, normal, delta);
            Some(ConvexHit::solid(fraction, normal)?.at_edge_if(is_at_edge))
        }
        HullCast::Unclear => by_advancement(convex, from, delta),
    }
}

fn by_advancement(convex: &Convex, from: DVec3, delta: DVec3) -> Option<ConvexHit> {
    let touch = toi::linear(convex, 0.0, [from; 2], delta, 1.0)?;
    // A graze within tolerance can end just past the point where the surface turns away.
    let away = touch.normal.dot(delta).max(0.0) / delta.length_squared().max(f64::MIN_POSITIVE);
    let hit = ConvexHit::solid(touch.time, touch.normal - delta * away)?;
    Some(
        hit.at_edge_if(|| {
            convex.radius == 0.0 && ends_near(convex, touch.point, touch.normal, delta)
        }),
    )
}

/// Whether the face that a ray along `delta` enters ends within [`EDGE`] of `entry`, on the side
/// that the ray comes from.
fn ends_near(convex: &Convex, entry: DVec3, normal: DVec3, delta: DVec3) -> bool {
    // Head on to an edge, the ray has no such side, and the normal is between those of two faces.
    let (first, second) = normal.any_orthonormal_pair();
    let backward = (-delta).normalize_or_zero().reject_from_normalized(normal);
    let sides =
        if backward.length() > GLANCING { &[backward.normalize()][..] } else { &[first, second] };
    sides.iter().any(|side| {
        separate_point(convex, entry + side * EDGE).is_some_and(|plane| plane.distance > SEAM)
    })
}

/// parry's own ray cast, which is in `f32`, on just the stretch that is in the shape's box.
fn opaque(shape: &dyn Shape, from: DVec3, delta: DVec3) -> Option<ConvexHit> {
    let bounds = DAabb::of(&shape.compute_local_aabb()).padded(JOINT);
    let (enter, leave) = slabs(bounds.half_extents(), from - bounds.center(), delta);
    let (start, end) = (enter.max_element().max(0.0), leave.min_element().min(1.0));
    let ray = parry3d::query::Ray::new(
        (from + delta * start).as_vec3(),
        (delta * (end - start)).as_vec3(),
    );
    let hit = (start <= end).then(|| shape.cast_local_ray_and_get_normal(&ray, 1.0, true))??;
    let normal = hit.normal.as_dvec3().try_normalize().unwrap_or(-delta);
    let facing = if normal.dot(delta) > 0.0 { -normal } else { normal };
    ConvexHit::solid(start + (end - start) * f64::from(hit.time_of_impact), facing)
}

/// When a line comes within `radius` of the origin: its closest approach, and half the time that
/// it spends inside. Starting from the closest approach avoids the quadratic formula's
/// cancellation at long range. A line that does not move is inside for ever or never.
#[inline(always)]
pub(crate) fn time_in_ball(radius: f64, from: DVec3, delta: DVec3) -> Option<(f64, f64)> {
    let speed_squared = delta.length_squared();
    if speed_squared == 0.0 {
        return (from.length_squared() <= radius * radius).then_some((0.0, f64::INFINITY));
    }
    let inverse = 1.0 / speed_squared;
    let closest = -from.dot(delta) * inverse;
    let depth = radius * radius - (from + delta * closest).length_squared();
    (depth >= 0.0).then(|| (closest, math::sqrt(depth * inverse)))
}

/// Ray against capsule, reduced to ray against ball: the ball is centred on the axis, level with
/// where the ray enters the capsule's infinite cylinder. A bare segment gets a radius of [`TOUCH`].
#[inline(always)]
pub(crate) fn capsule(
    a: DVec3,
    b: DVec3,
    radius: f64,
    from: DVec3,
    delta: DVec3,
) -> Option<ConvexHit> {
    let radius = radius.max(TOUCH);
    let (axis, mut from) = (b - a, from - a);
    let length_squared = axis.length_squared();
    if length_squared > 0.0 {
        let scaled = axis * (1.0 / length_squared);
        let (level, climb) = (from.dot(scaled), delta.dot(scaled));
        let (closest, half) = time_in_ball(radius, from - axis * level, delta - axis * climb)?;
        from -= axis * (level + climb * (closest - half).max(0.0)).clamp(0.0, 1.0);
    }
    let (closest, half) = time_in_ball(radius, from, delta)?;
    if closest + half < 0.0 {
        return None;
    }
    let enter = closest - half;
    ConvexHit::solid(enter, from + delta * enter)
}

/// The overlap of the times within an infinite cylinder and between the two caps. A bare segment
/// gets a radius of [`TOUCH`].
#[inline(always)]
pub(crate) fn cylinder(
    half_height: f64,
    radius: f64,
    from: DVec3,
    delta: DVec3,
) -> Option<ConvexHit> {
    let (closest, half) = time_in_ball(radius.max(TOUCH), from.with_y(0.0), delta.with_y(0.0))?;
    let (enter, leave) =
        slabs(DVec3::splat(half_height), DVec3::splat(from.y), DVec3::splat(delta.y));
    let last = enter.y.max(closest - half);
    if leave.y.min(closest + half) < last.max(0.0) {
        return None;
    }
    let point = from + delta * last.max(0.0);
    let outward = point.with_y(0.0);
    let normal = if last == enter.y { DVec3::Y * -delta.y } else { outward };
    let inner = (radius - EDGE).max(0.0);
    let is_at_rim =
        || point.y.abs() >= half_height - EDGE && outward.length_squared() >= inner * inner;
    Some(ConvexHit::solid(last, normal)?.at_edge_if(is_at_rim))
}

/// For a box from its lowest corner to its highest.
#[inline(always)]
pub(crate) fn aabb([low, high]: [Vec3; 2], from: DVec3, delta: DVec3) -> Option<ConvexHit> {
    let bounds = DAabb { min: low.into(), max: high.into() };
    cuboid(bounds.half_extents(), from - bounds.center(), delta)
}

/// The slab test.
#[inline(always)]
pub(crate) fn cuboid(half: DVec3, from: DVec3, delta: DVec3) -> Option<ConvexHit> {
    let (enter, leave) = slabs(half, from, delta);
    let (last, first) = (enter.max_element(), leave.min_element());
    if last > first || first < 0.0 {
        return None;
    }
    let (x, y) = (enter.x == last, enter.y == last);
    let axis = glam::BVec3::new(x, y & !x, !(x | y));
    let faces_near =
        || ((last - enter) * delta.abs()).cmple(DVec3::splat(EDGE)).bitmask().count_ones();
    Some(
        ConvexHit::solid(last, DVec3::select(axis, -delta, DVec3::ZERO))?
            .at_edge_if(|| faces_near() > 1),
    )
}
