//! The time of impact of a ball that moves straight, as a thick bullet does.
//!
//! Most such contacts are with a face or with a capsule, where the time has a closed form. Edges, corners, misses and
//! balls that start in contact are left to [conservative advancement](super::toi), which ends at the same gap.

use glam::DVec3;

use super::toi::{self, TimeOfImpact};
use crate::base::tolerance::{JOINT, TOI_MARGIN, TOUCH};
use crate::geometry::aabb::slabs;
use crate::geometry::distance::closest_points::offset_from;
use crate::geometry::ray::ray_convex;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::hull::Hull;

/// The squared sine of a triangle's first angle, below which rounding would tilt its normal too far to use.
const SLIVER: f64 = 1e-8;

/// As [`toi::linear`], for a ball whose centre moves from `from` by `delta`.
#[inline]
pub(super) fn first_touch(
    convex: &Convex,
    radius: f64,
    (from, delta): (DVec3, DVec3),
    limit: f64,
) -> Option<TimeOfImpact> {
    let ball = Ball { from, delta, reach: convex.radius + radius };
    let found = match convex.core {
        Core::Triangle(corners) => ball.meet_triangle(corners),
        Core::Cuboid(half) => ball.meet_box(half),
        Core::Hull(Hull::Box([low, high])) => {
            let (low, high) = (low.as_dvec3(), high.as_dvec3());
            Ball { from: from - (low + high) * 0.5, ..ball }.meet_box((high - low) * 0.5)
        }
        Core::Segment(a, b) => ball.meet_segment(a, b),
        _ => None,
    };
    let Some((time, normal)) = found else {
        return toi::linear(convex, radius, [from; 2], delta, limit);
    };
    let point = from + delta * time - normal * (radius + TOI_MARGIN);
    (time <= limit).then_some(TimeOfImpact { time, along: 0.0, point, normal, gap: 0.0 })
}

/// Each method gives the time and the unit normal of a contact, or `None` if it cannot tell.
struct Ball {
    from: DVec3,
    delta: DVec3,
    /// Its own radius and the shape's.
    reach: f64,
}

impl Ball {
    /// When it reaches a plane that its centre starts `height` above, if it starts clear of that.
    #[inline(always)]
    fn time_to_plane(&self, height: f64, normal: DVec3) -> Option<f64> {
        let (gap, speed) = (height - self.reach, -self.delta.dot(normal));
        (gap > 2.0 * TOUCH && gap - TOI_MARGIN <= speed).then(|| (gap - TOI_MARGIN) / speed)
    }

    #[inline(always)]
    fn meet_triangle(&self, [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec3)> {
        let front = (b - a).cross(c - a);
        let lengths = a.distance_squared(b) * a.distance_squared(c);
        (front.length_squared() > SLIVER * lengths).then_some(())?;
        let normal = front * (1.0 / front.length()).copysign(front.dot(self.from - a));
        let time = self.time_to_plane(normal.dot(self.from - a), normal)?;
        let center = self.from + self.delta * time;
        let is_inside =
            |start: DVec3, end: DVec3| (end - start).cross(center - start).dot(front) >= 0.0;
        (is_inside(a, b) & is_inside(b, c) & is_inside(c, a)).then_some((time, normal))
    }

    #[inline(always)]
    fn meet_box(&self, half: DVec3) -> Option<(f64, DVec3)> {
        let axis = slabs(half + self.reach, self.from, self.delta).0.max_position();
        let normal = DVec3::AXES[axis] * 1f64.copysign(self.from[axis]);
        let time = self.time_to_plane(self.from[axis].abs() - half[axis], normal)?;
        let is_within = (self.from + self.delta * time).abs().cmple(half).bitmask() | 1 << axis;
        (is_within == 0b111).then_some((time, normal))
    }

    #[inline(always)]
    fn meet_segment(&self, a: DVec3, b: DVec3) -> Option<(f64, DVec3)> {
        let offset = |point| offset_from(&Core::Segment(a, b), point);
        let clear = self.reach + 2.0 * TOUCH;
        // The normal of a thinner pair is too short to trust.
        (self.reach > JOINT && offset(self.from)?.length_squared() > clear * clear).then_some(())?;
        let entry = ray_convex::capsule(a, b, self.reach + TOI_MARGIN, self.from, self.delta)?;
        let normal = offset(self.from + self.delta * entry.fraction)?.try_normalize()?;
        (entry.fraction > 0.0).then_some((entry.fraction, normal))
    }
}
