//! The Gilbert-Johnson-Keerthi (GJK) distance between two convex shapes.

use glam::DVec3;

use super::simplex::{Simplex, Vertex};
use crate::base::tolerance::{DISTANCE, TOUCH};
use crate::geometry::shape::convex::Core;

/// A plane that keeps two cores apart. Cores that overlap have none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SeparatingPlane {
    /// The unit normal, from the convex shape toward the other shape.
    pub normal: DVec3,
    /// The convex shape's core lies wholly at or below this height along the normal.
    pub height: f64,
    /// The distance between the cores.
    pub distance: f64,
    /// The nearest point on the convex shape's core.
    pub point: DVec3,
    /// How far along the segment its nearest point is.
    pub along: f64,
}

impl SeparatingPlane {
    /// From the two nearest points.
    #[inline]
    pub fn between(point: DVec3, other: DVec3, along: f64) -> Option<Self> {
        let distance = point.distance(other);
        (distance > DISTANCE).then(|| {
            let normal = (other - point) / distance;
            Self { normal, height: normal.dot(point), distance, point, along }
        })
    }
}

/// When a distance is known well enough.
#[derive(Clone, Copy)]
pub(crate) struct DistanceAccuracy {
    /// The radii around the two cores, so that the true gap is the distance less this.
    pub radii: f64,
    /// The share of that gap by which the answer may be off.
    pub share: f64,
    /// Whether all that matters is if the shapes touch.
    pub is_test: bool,
}

impl DistanceAccuracy {
    pub const FULL: Self = Self { radii: 0.0, share: 0.0, is_test: false };

    /// Whether a distance that lies between `proved` and `found` is known well enough.
    #[inline(always)]
    pub(super) fn is_met(&self, proved: f64, found: f64) -> bool {
        let touching = self.radii + TOUCH;
        found - proved <= DISTANCE + (found - self.radii).max(0.0) * self.share
            || (self.is_test && (proved > touching || found <= touching))
    }
}

/// The Gilbert-Johnson-Keerthi distance from `core` to a shape whose `support` gives a tag, which
/// `place` turns into a point.
///
/// Unlike the usual form, this keeps the best separating plane that it has proved and returns
/// that. Stopping early, for any reason, then only shortens a sweep's next step.
pub(crate) fn distance(
    core: &Core,
    support: impl Fn(DVec3) -> DVec3,
    place: impl Fn(DVec3) -> DVec3,
    accuracy: DistanceAccuracy,
    simplex: &mut Simplex,
) -> Option<SeparatingPlane> {
    /// Round shapes gain two bits an iteration, so `f64` runs out first.
    const MAX_ITERATIONS: usize = 96;

    let vertex = |normal: DVec3| {
        let (tag, second) = (support(-normal), core.support(normal));
        Vertex { tag, second, difference: place(tag) - second }
    };
    if simplex.is_empty() {
        let first = vertex(place(DVec3::ZERO));
        simplex.reduce(&simplex.with(first.difference)?, first);
    } else {
        simplex.follow(&place);
    }

    let mut distance = simplex.nearest.length();
    let (mut proved, mut plane) = (f64::NEG_INFINITY, (DVec3::Y, 0.0));
    for _ in 0..MAX_ITERATIONS {
        if distance <= DISTANCE {
            return None;
        }
        let normal = simplex.nearest * (1.0 / distance);
        let new = vertex(normal);
        let gap = new.difference.dot(normal);
        if gap > proved {
            (proved, plane) = (gap, (normal, new.second.dot(normal)));
        }
        if accuracy.is_met(proved, distance) {
            break;
        }
        match simplex.with(new.difference) {
            Some(next) if next.point.length_squared() < simplex.nearest.length_squared() => {
                simplex.reduce(&next, new);
            }
            // The origin is enclosed, or too near for rounding to tell.
            _ if proved <= 0.0 => return None,
            _ => break,
        }
        distance = simplex.nearest.length();
    }
    let (tag, point) = simplex.witnesses();
    let (normal, height) = plane;
    // A custom support map may give NaN, which proves nothing.
    proved.is_finite().then_some(SeparatingPlane { normal, height, distance, point, along: tag.x })
}
