//! Leading a target with a shot that feels no drag.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::course::{Course, Leg, travel};
use crate::base::{check, math};

/// Which arc to choose, if a shot can reach the target by more than one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Trajectory {
    /// The arc that arrives first.
    #[default]
    Low,
    /// The arc that arrives last, like a mortar's.
    High,
}

/// How to hit a moving target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lead {
    /// The unit direction to fire in.
    pub direction: Vec3,
    /// The time of flight, in seconds.
    pub seconds: f32,
    /// Where the shot and the target meet.
    pub point: Vec3,
}

/// Leads a target with a shot that flies straight at `speed`. `course` is the target's velocity, or
/// a [`Course`] if the target accelerates. Returns `None` if the target outruns the shot, or a
/// value is not valid.
///
/// ```
/// use hitsense::{Vec3, aim};
///
/// let lead = aim::lead(Vec3::ZERO, 5.0, Vec3::X * 8.0, Vec3::Z * 3.0).unwrap();
/// assert_eq!((lead.seconds, lead.point), (2.0, Vec3::new(8.0, 0.0, 6.0)));
/// ```
pub fn lead(muzzle: Vec3, speed: f32, target: Vec3, course: impl Into<Course>) -> Option<Lead> {
    lead_with_gravity(muzzle, speed, target, course, Vec3::ZERO, Trajectory::Low)
}

/// Leads a target with a shot that leaves at `speed` and falls under `gravity`, with no drag.
/// Returns `None` if the target is out of reach, or a value is not valid.
///
/// ```
/// use hitsense::Vec3;
/// use hitsense::aim::{self, Trajectory};
///
/// let mortar = |range| aim::lead_with_gravity(Vec3::ZERO, 20.0, Vec3::X * range, Vec3::ZERO, Vec3::Y * -10.0, Trajectory::High);
/// assert_eq!(mortar(20.0).unwrap().direction.y.asin().to_degrees().round(), 75.0);
/// assert_eq!(mortar(41.0), None);
/// ```
#[doc(alias("SuggestProjectileVelocity", "intercept"))]
pub fn lead_with_gravity(
    muzzle: Vec3,
    speed: f32,
    target: Vec3,
    course: impl Into<Course>,
    gravity: Vec3,
    trajectory: Trajectory,
) -> Option<Lead> {
    check::positive("speed", speed)
        .and(check::points("a point", &[muzzle, target, gravity]))
        .ok()?;
    let (legs, speed) = (course.into().legs()?, f64::from(speed));
    // Seen from a frame that falls with the shot, it flies straight and the target accelerates
    // upward. They meet when the target is `speed x time` away, which is a quartic in the time.
    let meetings = |leg: &Leg| {
        let (offset, velocity, rise) = (
            target.as_dvec3() - muzzle.as_dvec3() + leg.offset,
            leg.velocity,
            (leg.acceleration - gravity.as_dvec3()) * 0.5,
        );
        let quartic = [
            offset.length_squared(),
            2.0 * offset.dot(velocity),
            velocity.length_squared() + 2.0 * offset.dot(rise) - speed * speed,
            2.0 * velocity.dot(rise),
            rise.length_squared(),
        ];
        let times = roots(&quartic, [leg.start, leg.end]).into_iter();
        times.map(move |seconds| (seconds, offset + (velocity + rise * seconds) * seconds))
    };
    let mut meetings = legs.iter().filter(|leg| leg.start < leg.end).flat_map(meetings);
    let (seconds, way) = match trajectory {
        Trajectory::Low => meetings.next(),
        Trajectory::High => meetings.next_back(),
    }?;
    let point: DVec3 = target.as_dvec3() + travel(&legs, seconds);
    let direction = math::unit_or_any(way);
    Some(Lead { direction: direction.as_vec3(), seconds: seconds as f32, point: point.as_vec3() })
}

/// The roots, in order, of the polynomial with these coefficients (lowest power first) between two
/// times. It is monotonic between its derivative's roots, so bisection finds them all,
/// with none of the cancellation of the closed forms.
fn roots(coefficients: &[f64], times: [f64; 2]) -> SmallVec<[f64; 5]> {
    let mut found = SmallVec::new();
    if coefficients.len() < 2 {
        return found;
    }
    let value = |time: f64| {
        coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * time + coefficient)
    };
    let slopes: SmallVec<[f64; 5]> = coefficients
        .iter()
        .enumerate()
        .skip(1)
        .map(|(power, coefficient)| power as f64 * coefficient)
        .collect();
    let mut start = times[0];
    for end in roots(&slopes, times).into_iter().chain([times[1]]) {
        let (first, last) = (value(start), value(end));
        if first == 0.0 {
            found.push(start);
        } else if last != 0.0 && (first < 0.0) != (last < 0.0) {
            // Positive numbers are in the order of their bits, so this ends within 64 halvings.
            let (mut low, mut high) = (start.to_bits(), end.to_bits());
            while high - low > 1 {
                let middle = low.midpoint(high);
                *if (value(f64::from_bits(middle)) < 0.0) == (first < 0.0) {
                    &mut low
                } else {
                    &mut high
                } = middle;
            }
            found.push(f64::from_bits(high));
        }
        start = end;
    }
    found.dedup();
    found
}
