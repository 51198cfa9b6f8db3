//! The time of impact of a moving capsule with a convex shape, by conservative advancement (Mirtich).
//!
//! Each iteration finds a separating plane and advances as far as that plane is sure to hold. There are
//! two departures from the usual form:
//!
//! - The usual step is bounded by the greatest possible speed, which crawls when a blade skims a
//!   surface. This one uses the true closing speed and bounds only the acceleration.
//! - A turning blade's tip reaches the plane before the point that will really touch, so safe steps
//!   close only a share of the gap each. The search also tries a Newton step, and keeps it if the plane
//!   where it lands holds backward as far as the safe step.

use glam::DVec3;

use super::segment_path::SegmentState;
use crate::base::math;
use crate::base::tolerance::{GAP_SHARE, JOINT, TOI_MARGIN, TOUCH, touch_after};
use crate::geometry::distance::closest_points;
use crate::geometry::distance::closest_points::fallback_normal;
use crate::geometry::distance::gjk::{DistanceAccuracy, SeparatingPlane};
use crate::geometry::distance::simplex::Simplex;
use crate::geometry::shape::convex::{Convex, Core};

/// After this many iterations the capsule has grazed the convex shape within two millimetres for a long
/// way, and that is reported as a touch, never as a miss.
pub(super) const MAX_ITERATIONS: u32 = 1 << 16;

/// After this many Newton steps that prove nothing, the capsule is grazing and only safe steps are tried.
pub(super) const MAX_FAILED_NEWTON_STEPS: u32 = 2;

/// Metres. A search that stops with a wider gap than this has crawled, and its time is refined.
pub(super) const CRAWLED: f64 = 2.0 * TOUCH;

/// Bounds on the relative motion, which hold for the whole sweep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MotionBounds {
    /// Bounds the acceleration of the capsule's ends, as the convex shape sees them.
    pub acceleration: f64,
    /// A unit vector that the acceleration is square to, if there is one.
    pub square_to: Option<DVec3>,
    pub bounding_ball: Option<BoundingBall>,
}

/// A ball around the convex shape's core, as the capsule sees it. A plane fixed to the convex shape holds only
/// briefly when a long blade turns past a small thing; one fixed to the blade then holds longer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundingBall {
    pub center: DVec3,
    /// Bounds the speed of its surface about its centre.
    pub tumbling: f64,
    /// Bounds the acceleration of the centre.
    pub acceleration: f64,
}

/// The first contact, in the convex shape's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeOfImpact {
    pub time: f64,
    /// How far along the capsule's axis.
    pub along: f64,
    pub point: DVec3,
    pub normal: DVec3,
    /// The gap at time 0: negative for an overlap, and minus infinity if the cores meet. Zero for a
    /// later contact.
    pub gap: f64,
}

/// The capsule and the plane that keeps it from the convex shape, at one time.
struct ToiSample {
    time: f64,
    axis: SegmentState,
    plane: SeparatingPlane,
    /// How far clear of the plane each end is.
    gaps: [f64; 2],
    /// Bounds their acceleration toward it.
    acceleration: f64,
}

/// The first time, up to `limit`, that the capsule of `radius` about `axis_at(time)` touches
/// `convex`. The limit only cuts the search short: it never changes a result's bits.
#[inline(always)]
pub(crate) fn time_of_impact(
    convex: &Convex,
    radius: f64,
    bounds: &MotionBounds,
    limit: f64,
    axis_at: impl Fn(f64) -> SegmentState,
) -> Option<TimeOfImpact> {
    let radii = convex.radius + radius;
    let accuracy = DistanceAccuracy { radii, share: GAP_SHARE, is_test: false };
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
        let share = bounds
            .square_to
            .filter(|_| !concave)
            .map_or(1.0, |axis| axis.cross(plane.normal).length());
        Some(ToiSample {
            time,
            axis,
            plane,
            acceleration: bounds.acceleration * share,
            gaps: [gap(axis.ends[0]), gap(axis.ends[1])],
        })
    };

    let Some(mut now) = sample(0.0) else { return Some(initial_overlap(&axis_at(0.0))) };
    let mut failed_newton_steps =
        if bounds.bounding_ball.is_some() && !concave { 0 } else { MAX_FAILED_NEWTON_STEPS };
    for iteration in 0..MAX_ITERATIONS {
        if now.gap() <= touch_after(iteration) {
            break;
        }
        let mut safe = now.time + now.safe_step(bounds, concave);
        // What would start the next sweep touching ends this one, and so has its true normal.
        if safe > 1.0 && now.time < 1.0 && now.may_end_touching(safe) {
            safe = 1.0;
        }
        if safe > limit || safe.is_nan() {
            return None;
        }
        if failed_newton_steps < MAX_FAILED_NEWTON_STEPS
            && let Some(time) = Some(now.newton_step()).filter(|&time| safe < time && time < 1.0)
        {
            let proved = |next: &ToiSample| next.gap() > 0.0 && next.has_held(time - safe, bounds);
            if let Some(next) = sample(time).filter(proved) {
                now = next;
                continue;
            }
            failed_newton_steps += 1;
        }
        let Some(next) = sample(safe) else { return Some(impact(convex, &now.plane, safe)) };
        now = next;
    }
    if now.time == 0.0 {
        let gap = now.plane.distance - radii;
        return Some(TimeOfImpact { gap, ..impact(convex, &now.plane, 0.0) });
    }
    if now.gap() > CRAWLED && !concave {
        now = close_in(now, ToiSample::gap, &mut |now| {
            Some(now.newton_step()).filter(|&time| time <= 1.0).and_then(&mut sample)
        });
    }
    // One more safe step ends every contact at the same gap. Otherwise the edge of the next triangle
    // of a flat mesh could come first by the tolerance, with a normal that leans.
    let last = now.time + now.safe_step(bounds, concave);
    let speed = now.axis.velocities[0].length().max(now.axis.velocities[1].length());
    let is_short = now.gap() > TOI_MARGIN && (last - now.time) * speed <= JOINT;
    let time = if is_short { last.min(1.0) } else { now.time };
    (time <= limit).then(|| impact(convex, &now.plane, time))
}

/// Times a graze by Newton's method, from a `sample` that already counts as a touch.
///
/// Safe steps close only a small share of a graze's gap each, so they stop wherever the widening tolerance meets them,
/// which depends on the step rate. Newton's steps prove nothing, but so near a touch they can skip nothing deep.
#[cold]
pub(super) fn close_in<S>(
    mut sample: S,
    gap: impl Fn(&S) -> f64,
    newton_step: &mut dyn FnMut(&S) -> Option<S>,
) -> S {
    /// Each must at least halve the gap, so these take the widest tolerance down to the narrowest.
    const MAX_STEPS: usize = 9;

    for _ in 0..MAX_STEPS {
        let nearer = |next: &S| (0.0..0.5 * gap(&sample)).contains(&gap(next));
        let Some(next) = newton_step(&sample).filter(nearer) else { break };
        sample = next;
        if gap(&sample) <= TOUCH {
            break;
        }
    }
    sample
}

impl ToiSample {
    #[inline(always)]
    fn gap(&self) -> f64 {
        self.gaps[0].min(self.gaps[1])
    }

    /// Whether the gap, which takes until `safe` to close, may be within the tolerance by time 1.
    #[inline(always)]
    fn may_end_touching(&self, safe: f64) -> bool {
        // The bound on the gap is concave in time, so it is above this straight line.
        let share = (1.0 - self.time) / (safe - self.time);
        self.gap() + (TOI_MARGIN - self.gap()) * share <= 2.0 * TOUCH
    }

    /// How long the shapes are sure to stay apart.
    #[inline(always)]
    fn safe_step(&self, bounds: &MotionBounds, concave: bool) -> f64 {
        let by_end = |end: usize| {
            let velocity = self.axis.velocities[end];
            let closing =
                if concave { velocity.length() } else { -velocity.dot(self.plane.normal) };
            time_to_close(self.gaps[end] - TOI_MARGIN, closing, self.acceleration)
        };
        let by_ends = by_end(0).min(by_end(1));
        bounds.bounding_ball.filter(|_| !concave).map_or(by_ends, |ball| {
            let closing = ball.tumbling - self.axis.velocity_at(ball.center).dot(self.plane.normal);
            by_ends.max(time_to_close(self.gap() - TOI_MARGIN, closing, ball.acceleration))
        })
    }

    /// Whether they are sure to have been apart for this long. The bounds on the gap are concave, so
    /// only their far end need be looked at.
    #[inline(always)]
    fn has_held(&self, duration: f64, bounds: &MotionBounds) -> bool {
        let holds = |gap: f64, opening: f64, acceleration: f64| {
            gap >= (opening + 0.5 * acceleration * duration) * duration
        };
        let by_end = |end: usize| {
            holds(
                self.gaps[end],
                self.axis.velocities[end].dot(self.plane.normal),
                self.acceleration,
            )
        };
        (by_end(0) & by_end(1))
            || bounds.bounding_ball.is_some_and(|ball| {
                let opening =
                    ball.tumbling + self.axis.velocity_at(ball.center).dot(self.plane.normal);
                holds(self.gap(), opening, ball.acceleration)
            })
    }

    /// Newton's estimate of when the closest point reaches the plane. It tends to fall short.
    #[inline(always)]
    fn newton_step(&self) -> f64 {
        let [first, second] = self.axis.velocities;
        let closing = -first.lerp(second, self.plane.along).dot(self.plane.normal);
        self.time + time_to_close(self.gap() - TOI_MARGIN, closing, self.acceleration)
    }
}

/// The positive root of `gap = speed t + acceleration t^2 / 2`, in the form that does not cancel.
#[inline]
pub(super) fn time_to_close(gap: f64, speed: f64, acceleration: f64) -> f64 {
    if acceleration == 0.0 {
        return if speed > 0.0 { gap / speed } else { f64::INFINITY };
    }
    let root = math::sqrt(speed * speed + 2.0 * acceleration * gap);
    if speed > 0.0 { 2.0 * gap / (speed + root) } else { (root - speed) / acceleration }
}

#[inline]
pub(super) fn impact(convex: &Convex, plane: &SeparatingPlane, time: f64) -> TimeOfImpact {
    let point = plane.point + plane.normal * convex.radius.min(plane.distance);
    TimeOfImpact { time, along: plane.along, point, normal: plane.normal, gap: 0.0 }
}

/// The contact of a capsule whose axis starts within the core.
fn initial_overlap(axis: &SegmentState) -> TimeOfImpact {
    let point = axis.ends[0];
    TimeOfImpact {
        time: 0.0,
        along: 0.0,
        point,
        normal: fallback_normal(axis.velocities[0], point),
        gap: f64::NEG_INFINITY,
    }
}

/// The first touch of a capsule that moves by `delta` without turning.
pub(crate) fn linear(
    convex: &Convex,
    radius: f64,
    ends: [DVec3; 2],
    delta: DVec3,
    limit: f64,
) -> Option<TimeOfImpact> {
    time_of_impact(convex, radius, &MotionBounds::default(), limit, |time| {
        SegmentState::linear(ends, delta, time)
    })
}
