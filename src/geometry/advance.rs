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

use super::piece::{Core, Piece};
use super::separation::{self, Accuracy, Separation, fallback_normal};
use super::simplex::Simplex;
use super::track::Axis;
use crate::ground::math;
use crate::ground::tolerance::{TOUCH, TOUCH_GROWTH};

/// After this many iterations the capsule has grazed the piece within two millimetres for tens of
/// metres, and that is reported as a touch, never as a miss.
const MAX_ITERATIONS: u32 = 1 << 16;

/// While the shapes are apart, their gap need only be known to this share.
const GAP_SHARE: f64 = 0.02;

/// After this many leaps that prove nothing, the capsule is grazing and only strides are tried.
const MAX_FAILED_LEAPS: u32 = 2;

/// What is known about the relative motion over the whole time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bend {
    /// Bounds the acceleration of the capsule's ends, as the piece sees them.
    pub acceleration: f64,
    /// A unit vector that the acceleration is square to, if there is one.
    pub square_to: Option<DVec3>,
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

/// The capsule and the plane that keeps it from the piece, at one time.
struct Sample {
    time: f64,
    axis: Axis,
    plane: Separation,
    /// How far clear of the plane each end is.
    gaps: [f64; 2],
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
    let concave = matches!(piece.core, Core::Opaque(_));
    let mut simplex = Simplex::default();
    let mut sample = |time: f64| {
        let axis = axis_at(time);
        let plane = separation::from_segment(&piece.core, axis.ends, accuracy, &mut simplex)?;
        let gap = |end: DVec3| {
            if concave {
                plane.distance - radii
            } else {
                end.dot(plane.normal) - plane.height - radii
            }
        };
        Some(Sample { time, axis, plane, gaps: [gap(axis.ends[0]), gap(axis.ends[1])] })
    };

    let Some(mut now) = sample(0.0) else { return Some(buried(&axis_at(0.0))) };
    let mut failed_leaps = if bend.orbit.is_some() && !concave { 0 } else { MAX_FAILED_LEAPS };
    for iteration in 0..MAX_ITERATIONS {
        if now.gap() <= TOUCH + TOUCH_GROWTH * f64::from(iteration) {
            break;
        }
        let safe = now.time + now.stride(Direction::Forward, bend, concave);
        if safe > limit || safe.is_nan() {
            return None;
        }
        if failed_leaps < MAX_FAILED_LEAPS
            && let Some(time) = Some(now.leap(bend)).filter(|&time| safe < time && time < 1.0)
        {
            let proved = |next: &Sample| {
                next.gap() > 0.0 && time - next.stride(Direction::Backward, bend, concave) <= safe
            };
            if let Some(next) = sample(time).filter(proved) {
                now = next;
                continue;
            }
            failed_leaps += 1;
        }
        let Some(next) = sample(safe) else { return Some(touch(piece, &now.plane, safe)) };
        now = next;
    }
    (now.time <= limit).then(|| touch(piece, &now.plane, now.time))
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Sample {
    /// Metres. Aiming just short of the surface leaves a gap to take the normal from.
    const MARGIN: f64 = TOUCH * 0.5;

    #[inline(always)]
    fn gap(&self) -> f64 {
        self.gaps[0].min(self.gaps[1])
    }

    /// Bounds the acceleration of the capsule's ends toward the plane.
    #[inline(always)]
    fn acceleration(&self, bend: &Bend) -> f64 {
        let share = |axis: DVec3| axis.cross(self.plane.normal).length();
        bend.acceleration * bend.square_to.map_or(1.0, share)
    }

    /// How long the shapes are sure to stay apart, or to have been.
    #[inline(always)]
    fn stride(&self, direction: Direction, bend: &Bend, concave: bool) -> f64 {
        let (toward, margin) = match direction {
            Direction::Forward => (-self.plane.normal, Self::MARGIN),
            Direction::Backward => (self.plane.normal, 0.0),
        };
        let acceleration = if concave { bend.acceleration } else { self.acceleration(bend) };
        let by_end = |end: usize| {
            let velocity = self.axis.velocities[end];
            let closing = if concave { velocity.length() } else { velocity.dot(toward) };
            time_to_close(self.gaps[end] - margin, closing, acceleration)
        };
        let by_piece = by_end(0).min(by_end(1));
        match bend.orbit {
            Some(orbit) if !concave => {
                let tumbling = self.axis.spin.length() * orbit.radius;
                let closing = tumbling + self.axis.velocity_at(orbit.center).dot(toward);
                by_piece.max(time_to_close(self.gap() - margin, closing, orbit.acceleration))
            }
            _ => by_piece,
        }
    }

    /// When the point that is now nearest could reach the plane: a guess that tends to fall short.
    #[inline(always)]
    fn leap(&self, bend: &Bend) -> f64 {
        let [first, second] = self.axis.velocities;
        let closing = -first.lerp(second, self.plane.along).dot(self.plane.normal);
        self.time + time_to_close(self.gap() - Self::MARGIN, closing, self.acceleration(bend))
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
