//! Conservative advancement: the first time that a moving capsule touches a convex piece.
//!
//! Each iteration finds a plane that separates the two and jumps as far ahead as that plane is
//! sure to hold (Mirtich). The usual bound on the jump uses the greatest possible speed, so it
//! crawls when a blade skims a surface. This one uses the true closing speed and bounds only the
//! acceleration, so it converges as Newton's method does and skims in long strides.

use glam::DVec3;

use super::piece::{Core, Piece};
use super::separation::{self, Accuracy, Separation, fallback_normal};
use super::simplex::Simplex;
use crate::ground::math;
use crate::ground::tolerance::{TOUCH, TOUCH_GROWTH};

/// After this many iterations the capsule has grazed the piece within two millimetres for tens of
/// metres, and that is reported as a touch, never as a miss.
const MAX_ITERATIONS: u32 = 1 << 16;

/// While the shapes are apart, their gap need only be known to this share.
const GAP_SHARE: f64 = 0.02;

/// A capsule's axis at one instant, in the piece's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub ends: [DVec3; 2],
    pub velocities: [DVec3; 2],
    /// The capsule's angular velocity relative to the piece.
    pub spin: DVec3,
}

impl Axis {
    /// A point on its way from `from` to `from + delta`.
    #[inline]
    pub fn point(from: DVec3, delta: DVec3, time: f64) -> Self {
        Self { ends: [from + delta * time; 2], velocities: [delta; 2], spin: DVec3::ZERO }
    }

    /// The velocity of the capsule's point that is now at `point`.
    #[inline]
    fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocities[0] + self.spin.cross(point - self.ends[0])
    }
}

/// What is known about the relative motion over the whole time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bend {
    /// Bounds the acceleration of the capsule's ends, as the piece sees them.
    pub acceleration: f64,
    pub orbit: Option<Orbit>,
}

/// A ball around the piece's core, as the capsule sees it. A plane fixed to the piece holds only
/// briefly when a long blade turns past a small thing; one fixed to the blade then holds longer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orbit {
    pub center: DVec3,
    pub radius: f64,
    /// Bounds the acceleration of the centre.
    pub acceleration: f64,
}

/// The first touch, in the piece's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub time: f64,
    /// How far along the capsule's axis.
    pub along: f64,
    pub point: DVec3,
    pub normal: DVec3,
}

/// The first time, up to `limit`, that the capsule of `radius` about `axis_at(time)` touches
/// `piece`. The limit only cuts the search short: it never changes a result's bits.
#[inline]
pub(crate) fn first_touch(
    piece: &Piece,
    radius: f64,
    bend: &Bend,
    limit: f64,
    axis_at: impl Fn(f64) -> Axis,
) -> Option<Touch> {
    let radii = piece.radius + radius;
    let accuracy = Accuracy { radii, share: GAP_SHARE };
    let mut simplex = Simplex::default();
    let mut last: Option<Separation> = None;
    let mut time = 0.0;
    let mut iteration = 0;
    loop {
        let axis = axis_at(time);
        let found = separation::from_segment(&piece.core, axis.ends, accuracy, &mut simplex);
        let Some(plane) = found else {
            return Some(last.map_or_else(|| buried(&axis), |plane| touch(piece, &plane, time)));
        };
        let gaps = match piece.core {
            Core::Opaque(_) => [plane.distance - radii; 2],
            _ => axis.ends.map(|end| end.dot(plane.normal) - plane.height - radii),
        };
        let tolerance = TOUCH + TOUCH_GROWTH * f64::from(iteration);
        if gaps[0].min(gaps[1]) <= tolerance || iteration == MAX_ITERATIONS {
            return Some(touch(piece, &plane, time));
        }
        // Aiming just short of the surface leaves a gap to take the normal from.
        time += stride(piece, &axis, &plane, gaps.map(|gap| gap - TOUCH * 0.5), bend);
        if time > limit || time.is_nan() {
            return None;
        }
        (last, iteration) = (found, iteration + 1);
    }
}

/// How long the shapes are sure to stay apart.
#[inline]
fn stride(piece: &Piece, axis: &Axis, plane: &Separation, gaps: [f64; 2], bend: &Bend) -> f64 {
    let concave = matches!(piece.core, Core::Opaque(_));
    let [first, second] = [0, 1].map(|end| {
        let velocity = axis.velocities[end];
        let closing = if concave { velocity.length() } else { -velocity.dot(plane.normal) };
        time_to_close(gaps[end], closing, bend.acceleration)
    });
    let by_piece = first.min(second);
    match bend.orbit {
        Some(orbit) if !concave => {
            let tumbling = axis.spin.length() * orbit.radius;
            let closing = tumbling - axis.velocity_at(orbit.center).dot(plane.normal);
            by_piece.max(time_to_close(gaps[0].min(gaps[1]), closing, orbit.acceleration))
        }
        _ => by_piece,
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
fn touch(piece: &Piece, plane: &Separation, time: f64) -> Touch {
    let point = plane.point + plane.normal * piece.radius.min(plane.distance);
    Touch { time, along: plane.along, point, normal: plane.normal }
}

/// The touch of a capsule whose axis starts within the core.
fn buried(axis: &Axis) -> Touch {
    let point = axis.ends[0];
    Touch { time: 0.0, along: 0.0, point, normal: fallback_normal(axis.velocities[0], point) }
}

/// The first touch of a ball that moves straight from `from` to `from + delta`.
pub(crate) fn straight(piece: &Piece, radius: f64, from: DVec3, delta: DVec3) -> Option<Touch> {
    first_touch(piece, radius, &Bend::default(), 1.0, |time| Axis::point(from, delta, time))
}
