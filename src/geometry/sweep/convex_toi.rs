//! The time of impact of two convex shapes, by conservative advancement.
//!
//! As for a [capsule](super::toi), a step uses the true closing speed and bounds only the
//! acceleration. Velocity is affine in position, so one support query gives the point that would be
//! nearest to the separating plane at any later time. The plane is tried fixed to either shape.

use glam::DVec3;

use super::toi::{CRAWLED, MAX_ITERATIONS, TimeOfImpact, close_in, impact, time_to_close};
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{GAP_SHARE, TOI_MARGIN, touch_after};
use crate::geometry::distance::closest_points::{fallback_normal, separate_point};
use crate::geometry::distance::gjk::{self, DistanceAccuracy, SeparatingPlane};
use crate::geometry::distance::simplex::Simplex;
use crate::geometry::path::RigidState;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::transform::DTransform;

/// The shape that moves, as the other one sees it.
pub(super) struct MovingConvex<'a> {
    /// The support mapping of its core, in its own space.
    pub support: &'a dyn Fn(DVec3) -> DVec3,
    /// A point of that core.
    pub center: DVec3,
    pub radius: f64,
    pub state_at: &'a dyn Fn(f64) -> RigidState,
    /// Bounds on the acceleration of its points, and on that of the other shape's as it sees them.
    pub accelerations: [f64; 2],
}

/// The two shapes at one time.
struct Sample {
    time: f64,
    state: RigidState,
    plane: SeparatingPlane,
    /// The normal and the height of the parallel plane that touches the mover's core, in the mover's space.
    own_plane: (DVec3, f64),
    gap: f64,
}

const AT_REST: RigidState =
    RigidState { transform: DTransform::IDENTITY, spin: DVec3::ZERO, velocity: DVec3::ZERO };

/// The first time, up to `limit`, that `mover` touches `convex`, which has a support mapping or is a
/// half-space.
pub(super) fn time_of_impact(
    convex: &Convex,
    mover: &MovingConvex,
    limit: f64,
) -> Option<TimeOfImpact> {
    let (radii, mut simplex) = (convex.radius + mover.radius, Simplex::default());
    let mut sample = |time: f64| {
        let state = (mover.state_at)(time);
        let plane = separate(&convex.core, mover, &state.transform, radii, &mut simplex)?;
        let away = state.transform.local_vector(-plane.normal);
        let nearest = (mover.support)(away);
        let gap = state.transform.point(nearest).dot(plane.normal) - plane.height - radii;
        Some(Sample { time, state, plane, own_plane: (away, nearest.dot(away)), gap })
    };
    let Some(mut now) = sample(0.0) else { return Some(initial_overlap(convex, mover)) };
    for iteration in 0..MAX_ITERATIONS {
        if now.gap <= touch_after(iteration) {
            break;
        }
        let Sample { time, state, plane, own_plane: (away, height), .. } = &now;
        let (room, most) = (radii + TOI_MARGIN, 2.0 - time);
        let mut step = safe_step(
            mover.support,
            state,
            (plane.normal, plane.height + room),
            mover.accelerations[0],
            most,
        );
        if state.spin != DVec3::ZERO && !matches!(convex.core, Core::HalfSpace(_)) {
            step = step.max(safe_step(
                &|way| convex.core.support(way),
                &AT_REST.seen_by(state),
                (*away, height + room),
                mover.accelerations[1],
                most,
            ));
        }
        let time = time + step;
        if time > limit || time.is_nan() {
            return None;
        }
        let Some(next) = sample(time) else { return Some(impact(convex, plane, time)) };
        now = next;
    }
    if now.gap > CRAWLED {
        now = close_in(now, |now| now.gap, &mut |Sample { time, state, plane, gap, .. }| {
            let closing = -state.velocity_at(plane.point).dot(plane.normal);
            let time = time + time_to_close(gap - TOI_MARGIN, closing, mover.accelerations[0]);
            Some(time).filter(|&time| time <= 1.0).and_then(&mut sample)
        });
    }
    let gap = if now.time == 0.0 { now.plane.distance - radii } else { 0.0 };
    (now.time <= limit).then(|| TimeOfImpact { gap, ..impact(convex, &now.plane, now.time) })
}

fn separate(
    core: &Core,
    mover: &MovingConvex,
    transform: &DTransform,
    radii: f64,
    simplex: &mut Simplex,
) -> Option<SeparatingPlane> {
    let support = |direction| (mover.support)(transform.local_vector(direction));
    if let Core::HalfSpace(normal) = *core {
        let lowest = transform.point(support(-normal));
        let distance = lowest.dot(normal);
        let point = lowest - normal * distance;
        return (distance > 0.0).then_some(SeparatingPlane {
            normal,
            height: 0.0,
            distance,
            point,
            along: 0.0,
        });
    }
    let accuracy = DistanceAccuracy { radii, share: GAP_SHARE, is_test: false };
    gjk::distance(core, support, |tag| transform.point(tag), accuracy, simplex)
}

/// How long, up to `most`, a shape in `state` is sure to stay above a plane.
///
/// The bound on its gap is concave in time. Each support point's own root is therefore too late, and
/// the next one's is nearer. The root of the chord back to time 0 is never too late.
fn safe_step(
    support: &dyn Fn(DVec3) -> DVec3,
    state: &RigidState,
    (normal, height): (DVec3, f64),
    acceleration: f64,
    most: f64,
) -> f64 {
    /// A polytope's points seldom change more than once.
    const REFINEMENTS: usize = 3;

    // The gap and the closing speed of the point that is nearest after `time`.
    let nearest_after = |time: f64| {
        let way = -(normal + normal.cross(state.spin) * time);
        let point = state.transform.point(support(state.transform.local_vector(way)));
        (point.dot(normal) - height, -state.velocity_at(point).dot(normal))
    };
    let (first_gap, closing) = nearest_after(0.0);
    let (mut time, mut safe) = (time_to_close(first_gap, closing, acceleration).min(most), 0.0f64);
    for _ in 0..REFINEMENTS {
        let (gap, closing) = nearest_after(time);
        let left = gap - (closing + 0.5 * acceleration * time) * time;
        if left >= -0.5 * TOI_MARGIN {
            return time;
        }
        safe = safe.max(time * first_gap / (first_gap - left));
        time = time_to_close(gap, closing, acceleration).min(time);
    }
    safe
}

/// The contact of cores that start overlapping, at the point nearest to the mover's middle.
fn initial_overlap(convex: &Convex, mover: &MovingConvex) -> TimeOfImpact {
    let state = (mover.state_at)(0.0);
    let center = state.transform.point(mover.center);
    let Some(plane) = separate_point(convex, center) else {
        let normal = fallback_normal(state.velocity_at(center), center);
        return TimeOfImpact {
            time: 0.0,
            along: 0.0,
            point: center,
            normal,
            gap: f64::NEG_INFINITY,
        };
    };
    // Of several parts, the one nearest to the middle is the deepest.
    TimeOfImpact { gap: plane.distance - f64::from(MAX_COORDINATE), ..impact(convex, &plane, 0.0) }
}
