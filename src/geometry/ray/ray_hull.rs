//! A ray against a convex hull, by Minkowski portal refinement on its points.
//!
//! Looking along the ray, GJK in two dimensions finds a triangle of points around it. Pivots as in the
//! simplex method then bring that triangle forward until it is a face. This settles the clear cases, and
//! leaves whatever is within the tolerance of touching to conservative advancement.

use glam::{DVec2, DVec3};

use crate::base::math;
use crate::base::tolerance::{DISTANCE, EDGE, TOUCH};
use crate::geometry::shape::hull::Hull;

/// Metres. A miss by this much is one for conservative advancement too.
const CLEAR: f64 = 4.0 * TOUCH;

/// Each stage takes about three iterations.
const MAX_ITERATIONS: usize = 48;

pub(super) enum HullCast {
    Miss,
    Entry {
        fraction: f64,
        /// A unit vector.
        normal: DVec3,
        /// Whether an edge of the hull may be within [`EDGE`].
        is_near_edge: bool,
    },
    Unclear,
}

/// A point of the hull: from the ray's start, and as seen along the ray.
#[derive(Clone, Copy)]
struct PortalVertex {
    offset: DVec3,
    seen: DVec2,
}

pub(super) fn cast(hull: &Hull, from: DVec3, delta: DVec3) -> HullCast {
    let Some(forward) = delta.try_normalize() else { return HullCast::Unclear };
    let (right, up) = forward.any_orthonormal_pair();
    let support = |direction: DVec3| {
        let offset = hull.support(direction) - from;
        PortalVertex { offset, seen: DVec2::new(offset.dot(right), offset.dot(up)) }
    };
    // The farthest point to one side, or the answer if that does not get past the ray.
    let beyond = |side: DVec2| {
        let vertex = support(right * side.x + up * side.y);
        let reach = vertex.seen.dot(side);
        if reach > 0.0 {
            Ok(vertex)
        } else if reach * reach > CLEAR * CLEAR * side.length_squared() {
            Err(HullCast::Miss)
        } else {
            Err(HullCast::Unclear)
        }
    };
    let portal = find_portal(support(-forward), beyond);
    portal.map_or_else(|answer| answer, |portal| refine(portal, support, delta))
}

/// Three points that wind anticlockwise around the ray.
#[inline(always)]
fn find_portal(
    mut a: PortalVertex,
    beyond: impl Fn(DVec2) -> Result<PortalVertex, HullCast>,
) -> Result<[PortalVertex; 3], HullCast> {
    let mut b = beyond(-a.seen)?;
    if a.seen.perp_dot(b.seen) < 0.0 {
        core::mem::swap(&mut a, &mut b);
    }
    for _ in 0..MAX_ITERATIONS {
        let c = beyond((b.seen - a.seen).perp())?;
        if b.seen.perp_dot(c.seen) < 0.0 {
            a = c;
        } else if c.seen.perp_dot(a.seen) < 0.0 {
            b = c;
        } else {
            return Ok([a, b, c]);
        }
    }
    Err(HullCast::Unclear)
}

#[inline(always)]
fn refine(
    mut portal: [PortalVertex; 3],
    support: impl Fn(DVec3) -> PortalVertex,
    delta: DVec3,
) -> HullCast {
    for _ in 0..MAX_ITERATIONS {
        let [a, b, c] = portal.map(|vertex| vertex.offset);
        let normal = (c - a).cross(b - a);
        let (new, length_squared) = (support(normal), normal.length_squared());
        let gain = (new.offset - a).dot(normal);
        if gain <= 0.0 || gain * gain <= DISTANCE * DISTANCE * length_squared {
            return entry(&portal, normal / math::sqrt(length_squared), delta);
        }
        // The new point replaces whichever leaves the ray inside.
        let [first, second, third] = portal.map(|vertex| new.seen.perp_dot(vertex.seen) >= 0.0);
        let replaced = if first & !second { 2 } else { usize::from(!second | third) };
        portal[replaced] = new;
    }
    HullCast::Unclear
}

/// The answer, given a portal that lies in a face.
#[inline(always)]
fn entry(portal: &[PortalVertex; 3], normal: DVec3, delta: DVec3) -> HullCast {
    let (height, descent) = (-portal[0].offset.dot(normal), -delta.dot(normal));
    if height > CLEAR && height - descent > CLEAR {
        return HullCast::Miss;
    }
    let fraction = height / descent;
    let [a, b, c] = portal.map(|vertex| vertex.offset - delta * fraction);
    let (mut is_within, mut is_near_edge) = (true, false);
    for (start, end) in [(a, b), (b, c), (c, a)] {
        // The distance to this edge, times its length.
        let (area, length_squared) = (end.cross(start).dot(normal), start.distance_squared(end));
        is_within &= area >= 0.0 || area * area <= DISTANCE * DISTANCE * length_squared;
        is_near_edge |= area * area <= EDGE * EDGE * length_squared;
    }
    // A portal that is seen edge on gives NaN, or a point outside it.
    if is_within && height > CLEAR && descent >= height {
        HullCast::Entry { fraction, normal, is_near_edge }
    } else {
        HullCast::Unclear
    }
}
