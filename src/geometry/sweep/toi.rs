//! Conservative advancement: the first time that a moving capsule touches a convex piece.
//!
//! Each iteration finds a plane that separates the two and jumps as far ahead as that plane is
//! sure to hold (Mirtich). The usual bound on the jump uses the greatest possible speed, so it
//! crawls when a blade skims a surface. This one uses the true closing speed and bounds only the
//! acceleration, so it skims in long strides.
//!
//! A turning blade's tip reaches such a plane before the point that will really touch, so safe
//! strides close only a share of the gap each time. The search therefore also leaps by Newton's
//! method, and keeps a leap if the plane where it lands holds backward as far as the safe stride.

use glam::DVec3;

use super::segment_path::SegmentState;
use crate::base::math;
use crate::base::tolerance::{GAP_SHARE, TOI_MARGIN, TOUCH, TOUCH_GROWTH};
use crate::geometry::distance::closest_points;
use crate::geometry::distance::closest_points::fallback_normal;
use crate::geometry::distance::gjk::{DistanceAccuracy, SeparatingPlane};
use crate::geometry::distance::simplex::Simplex;
use crate::geometry::shape::convex::{Convex, Core};

/// After this many iterations the capsule has grazed the piece within two millimetres for tens of
/// metres, and that is reported as a touch, never as a miss.
const MAX_ITERATIONS: u32 = 1 << 16;

/// After this many leaps that prove nothing, the capsule is grazing and only strides are tried.
const MAX_FAILED_LEAPS: u32 = 2;

/// What is known about the relative motion over the whole time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MotionBounds {
    /// Bounds the acceleration of the capsule's ends, as the piece sees them.
    pub acceleration: f64,
    /// A unit vector that the acceleration is square to, if there is one.
    pub square_to: Option<DVec3>,
    pub bounding_ball: Option<BoundingBall>,
}

/// A ball around the piece's core, as the capsule sees it. A plane fixed to the piece holds only
/// briefly when a long blade turns past a small thing; one fixed to the blade then holds longer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundingBall {
    pub center: DVec3,
    pub radius: f64,
    /// Bounds the acceleration of the centre.
    pub acceleration: f64,
}

/// The first touch, in the piece's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeOfImpact {
    pub time: f64,
    /// How far along the capsule's axis.
    pub along: f64,
    pub point: DVec3,
    pub normal: DVec3,
}

/// The capsule and the plane that keeps it from the piece, at one time.
struct ToiSample {
    time: f64,
    axis: SegmentState,
    plane: SeparatingPlane,
    /// How far clear of the plane each end is.
    gaps: [f64; 2],
}

/// The first time, up to `limit`, that the capsule of `radius` about `axis_at(time)` touches
/// `piece`. The limit only cuts the search short: it never changes a result's bits.
#[inline]
pub(crate) fn time_of_impact(
    convex: &Convex,
    radius: f64,
    bounds: &MotionBounds,
    limit: f64,
    axis_at: impl Fn(f64) -> SegmentState,
) -> Option<TimeOfImpact> {
    let radii = convex.radius + radius;
    let accuracy = DistanceAccuracy { radii, share: GAP_SHARE };
    let concave = matches!(convex.core, Core::Opaque(_));
    let mut simplex = Simplex::default();
    let mut sample = |time: f64| {
        let axis = axis_at(time);
        let plane = closest_points::segment_core(&convex.core, axis.ends, accuracy, &mut simplex)?;
        let gap = |end: DVec3| {
            if concave {
                plane.distance - radii
            } else {
                end.dot(plane.normal) - plane.height - radii
            }
        };
        Some(ToiSample { time, axis, plane, gaps: [gap(axis.ends[0]), gap(axis.ends[1])] })
    };

    let Some(mut now) = sample(0.0) else { return Some(buried(&axis_at(0.0))) };
    let mut failed_leaps =
        if bounds.bounding_ball.is_some() && !concave { 0 } else { MAX_FAILED_LEAPS };
    for iteration in 0..MAX_ITERATIONS {
        if now.gap() <= TOUCH + TOUCH_GROWTH * f64::from(iteration) {
            break;
        }
        let safe = now.time + now.stride(TimeDirection::Forward, bounds, concave);
        if safe > limit || safe.is_nan() {
            return None;
        }
        if failed_leaps < MAX_FAILED_LEAPS
            && let Some(time) = Some(now.leap(bounds)).filter(|&time| safe < time && time < 1.0)
        {
            let proved = |next: &ToiSample| {
                next.gap() > 0.0
                    && time - next.stride(TimeDirection::Backward, bounds, concave) <= safe
            };
            if let Some(next) = sample(time).filter(proved) {
                now = next;
                continue;
            }
            failed_leaps += 1;
        }
        let Some(next) = sample(safe) else { return Some(touch(convex, &now.plane, safe)) };
        now = next;
    }
    (now.time <= limit).then(|| touch(convex, &now.plane, now.time))
}

#[derive(Clone, Copy)]
enum TimeDirection {
    Forward,
    Backward,
}

impl ToiSample {
    #[inline(always)]
    fn gap(&self) -> f64 {
        self.gaps[0].min(self.gaps[1])
    }

    /// Bounds the acceleration of the capsule's ends toward the plane.
    #[inline(always)]
    fn acceleration(&self, bounds: &MotionBounds) -> f64 {
        let share = |axis: DVec3| axis.cross(self.plane.normal).length();
        bounds.acceleration * bounds.square_to.map_or(1.0, share)
    }

    /// How long the shapes are sure to stay apart, or to have been.
    #[inline(always)]
    fn stride(&self, direction: TimeDirection, bounds: &MotionBounds, concave: bool) -> f64 {
        let (toward, margin) = match direction {
            TimeDirection::Forward => (-self.plane.normal, TOI_MARGIN),
            TimeDirection::Backward => (self.plane.normal, 0.0),
        };
        let acceleration = if concave { bounds.acceleration } else { self.acceleration(bounds) };
        let by_end = |end: usize| {
            let velocity = self.axis.velocities[end];
            let closing = if concave { velocity.length() } else { velocity.dot(toward) };
            time_to_close(self.gaps[end] - margin, closing, acceleration)
        };
        let by_piece = by_end(0).min(by_end(1));
        match bounds.bounding_ball {
            Some(bounding_ball) if !concave => {
                let tumbling = self.axis.spin.length() * bounding_ball.radius;
                let closing = tumbling + self.axis.velocity_at(bounding_ball.center).dot(toward);
                by_piece.max(time_to_close(
                    self.gap() - margin,
                    closing,
                    bounding_ball.acceleration,
                ))
            }
            _ => by_piece,
        }
    }

    /// When the point that is now nearest could reach the plane: a guess that tends to fall short.
    #[inline(always)]
    fn leap(&self, bounds: &MotionBounds) -> f64 {
        let [first, second] = self.axis.velocities;
        let closing = -first.lerp(second, self.plane.along).dot(self.plane.normal);
        self.time + time_to_close(self.gap() - TOI_MARGIN, closing, self.acceleration(bounds))
    }
}

/// The positive root of `gap = speed t + acceleration t^2 / 2`, in the form that does not cancel.
#[inline]
fn time_to_close(gap: f64, speed: f64, acceleration: f64) -> f64 {
    if acceleration == 0.0 {
        return if speed > 0.0 { gap / speed } else { f64::INFINITY };
    }
    let root = math::sqrt(speed * speed + 2.0 * acceleration * gap);
    if speed > 0.0 { 2.0 * gap / (speed + root) } else { (root - speed) / acceleration }
}

#[inline]
fn touch(convex: &Convex, plane: &SeparatingPlane, time: f64) -> TimeOfImpact {
    let point = plane.point + plane.normal * convex.radius.min(plane.distance);
    TimeOfImpact { time, along: plane.along, point, normal: plane.normal }
}

/// The touch of a capsule whose axis starts within the core.
fn buried(axis: &SegmentState) -> TimeOfImpact {
    let point = axis.ends[0];
    TimeOfImpact {
        time: 0.0,
        along: 0.0,
        point,
        normal: fallback_normal(axis.velocities[0], point),
    }
}

/// The first touch of a ball that moves straight from `from` to `from + delta`.
pub(crate) fn straight(
    convex: &Convex,
    radius: f64,
    from: DVec3,
    delta: DVec3,
) -> Option<TimeOfImpact> {
    time_of_impact(convex, radius, &MotionBounds::default(), 1.0, |time| {
        SegmentState::point(from, delta, time)
    })
}
