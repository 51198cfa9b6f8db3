//! Leading a target under drag and wind, by the shooting method.
//!
//! After any one time, the shots in all directions lie on a closed surface around a shot that was merely
//! dropped. The target is met when that surface passes it, which is a root in the time alone.

use glam::{DMat3, DVec3, Vec3};

use super::course::{Course, Leg, travel};
use super::lead::{Lead, Trajectory};
use crate::ballistics::chords::ChordBudget;
use crate::ballistics::integration::Ballistics;
use crate::ballistics::settings::BulletSettings;
use crate::base::tolerance::{LEAD, accuracy_at};
use crate::base::{check, math};

/// Each time that is tried is this many times the last.
const GROWTH: f64 = 1.3;

/// The most iterations of any one search. Each usually takes under ten.
const ITERATIONS: usize = 40;

/// Leads a target with a shot that leaves at `speed`, and is affected by gravity, drag and wind as
/// in a pool with these `settings`. Returns `None` if the bullet cannot reach the target within its
/// life and range, or a value is not valid.
///
/// ```
/// use hitsense::Vec3;
/// use hitsense::aim::{self, Trajectory};
/// use hitsense::bullet::{BulletSettings, Drag};
///
/// let rifle = BulletSettings::default().gravity(Vec3::Y * -9.81).drag(Drag::G7 { coefficient: 0.25 }).wind(Vec3::Z * 5.0);
/// let lead = aim::lead_with_drag(Vec3::ZERO, 800.0, Vec3::X * 600.0, Vec3::ZERO, &rifle, Trajectory::Low).unwrap();
/// assert!(lead.direction.y > 0.0 && lead.direction.z < 0.0); // high, and into the wind
/// ```
#[doc(alias("firing_solution", "windage", "holdover"))]
pub fn lead_with_drag(
    muzzle: Vec3,
    speed: f32,
    target: Vec3,
    course: impl Into<Course>,
    settings: &BulletSettings,
    trajectory: Trajectory,
) -> Option<Lead> {
    check::positive("speed", speed).and(settings.validate()).ok()?;
    check::points("a point", &[muzzle, target]).ok()?;
    lead_within(&ChordBudget::full(), muzzle, speed, (target, course.into()), settings, trajectory)
}

pub(super) fn lead_within(
    budget: &ChordBudget,
    muzzle: Vec3,
    speed: f32,
    (target, course): (Vec3, Course),
    settings: &BulletSettings,
    trajectory: Trajectory,
) -> Option<Lead> {
    let problem = Interception {
        ballistics: Ballistics::new(settings, 1.0),
        settings,
        budget,
        speed: speed.into(),
        offset: target.as_dvec3() - muzzle.as_dvec3(),
        legs: course.legs()?,
    };
    let Trial { seconds, direction, .. } = problem.solve(trajectory)?;
    let point = target.as_dvec3() + travel(&problem.legs, seconds);
    Some(Lead { direction: direction.as_vec3(), seconds: seconds as f32, point: point.as_vec3() })
}

struct Interception<'a> {
    ballistics: Ballistics<'a>,
    settings: &'a BulletSettings,
    budget: &'a ChordBudget,
    speed: f64,
    offset: DVec3,
    legs: [Leg; 2],
}

/// The shot that is in line with the target after some time.
#[derive(Clone, Copy)]
struct Trial {
    seconds: f64,
    direction: DVec3,
    /// Metres that it is then past the target: negative if it is short.
    excess: f64,
    /// Metres from it to the target, and along its path.
    miss: f64,
    length: f64,
}

impl Interception<'_> {
    fn solve(&self, trajectory: Trajectory) -> Option<Trial> {
        let (life, range) = (f64::from(self.settings.life), f64::from(self.settings.range));
        let closing =
            self.speed + self.legs[0].velocity.length() + self.settings.wind.as_dvec3().length();
        let (start, mut seconds) =
            (self.trial(0.0)?, self.offset.length().max(LEAD) / closing * 0.8);
        let mut found = Some(start).filter(|start| start.miss == 0.0);
        let [mut earlier, mut last] = [start; 2];
        while (found.is_none() || trajectory == Trajectory::High)
            && last.seconds < life
            && last.length <= 2.0 * range
        {
            let Some(next) = self.trial(seconds.min(life)) else { break };
            let mut offer = |root: Option<Trial>| {
                let root = root.filter(|root| root.length <= range);
                found = if trajectory == Trajectory::Low { found.or(root) } else { root.or(found) };
            };
            let turns = if next.excess <= last.excess {
                earlier.excess <= last.excess
            } else {
                next.seconds == life
            };
            if (last.excess < 0.0) != (next.excess < 0.0) {
                offer(self.root(last, next));
            } else if turns && earlier.excess.max(next.excess) < 0.0 {
                // Near the greatest range, the two arcs lie between two of the times that are tried.
                match self.peak(earlier.seconds, next.seconds) {
                    Some(peak) if peak.excess >= 0.0 => {
                        offer(self.root(earlier, peak));
                        offer(self.root(peak, next));
                    }
                    // At the very edge of its reach a shot only touches the target, so rounding decides whether it
                    // gets there. One that falls short by less than the crate's finest accuracy counts.
                    peak => offer(peak.filter(|peak| peak.miss <= accuracy_at(DVec3::ZERO))),
                }
            }
            (earlier, last, seconds) = (last, next, seconds * GROWTH);
        }
        found
    }

    /// Where a shot is after `seconds`, and the length of its path. `None` if that takes too many substeps.
    fn fly(&self, velocity: DVec3, seconds: f64) -> Option<(DVec3, f64)> {
        let chords = self.ballistics.chords(DVec3::ZERO, velocity, seconds, self.budget);
        let (end, time, length) = chords.fold((DVec3::ZERO, 0.0, 0.0), |(.., length), chord| {
            (chord.ends[1], chord.times[1], length + chord.length())
        });
        (time == seconds).then_some((end, length))
    }

    /// Broyden's method on the direction. Without drag its first guess is exact.
    fn trial(&self, seconds: f64) -> Option<Trial> {
        let dropped = self.fly(DVec3::ZERO, seconds)?.0;
        let goal = self.offset + travel(&self.legs, seconds) - dropped;
        let (wanted, mut inverse) = (math::unit_or_any(goal), DMat3::IDENTITY);
        let (mut direction, mut before, mut best) = (wanted, None, None::<(f64, Trial)>);
        for _ in 0..ITERATIONS {
            let (end, length) = self.fly(direction * self.speed, seconds)?;
            let (reached, reach) = (end - dropped, (end - dropped).length());
            let (error, excess) = (reached.normalize_or(wanted) - wanted, reach - goal.length());
            if best.is_none_or(|(least, _)| error.length() < least) {
                best = Some((
                    error.length(),
                    Trial { seconds, direction, excess, miss: reached.distance(goal), length },
                ));
            }
            // Far from a root, only the sign of the excess matters.
            if error.length() * reach <= (0.5 * LEAD).max(1e-3 * excess.abs()) {
                break;
            }
            if let Some((old_direction, old_error)) = before.replace((direction, error)) {
                let (step, implied): (DVec3, _) =
                    (direction - old_direction, inverse * (error - old_error));
                let row = inverse.transpose() * step / step.dot(implied);
                let update = DMat3::from_cols(
                    (step - implied) * row.x,
                    (step - implied) * row.y,
                    (step - implied) * row.z,
                );
                inverse = if update.is_finite() { inverse + update } else { DMat3::IDENTITY };
            }
            direction = (direction - (inverse * error).clamp_length_max(0.5)).normalize_or(wanted);
        }
        best.map(|(_, trial)| trial)
    }

    /// The Illinois method, between trials on either side of the target.
    fn root(&self, mut far: Trial, mut near: Trial) -> Option<Trial> {
        for _ in 0..ITERATIONS {
            let share = near.excess / (near.excess - far.excess);
            let next = self.trial(near.seconds + (far.seconds - near.seconds) * share)?;
            if next.miss <= LEAD {
                return Some(next);
            }
            far = if (next.excess < 0.0) == (near.excess < 0.0) {
                Trial { excess: far.excess * 0.5, ..far }
            } else {
                near
            };
            near = next;
        }
        None
    }

    /// A trial between two times that gets past the target, or else the one that comes nearest, by ternary search.
    fn peak(&self, mut start: f64, mut end: f64) -> Option<Trial> {
        let mut best = None;
        for _ in 0..ITERATIONS / 2 {
            let [early, late] = [0.45, 0.55].map(|share| self.trial(start + (end - start) * share));
            let (early, late) = (early?, late?);
            best = Some(if early.excess > late.excess { early } else { late });
            if early.excess.max(late.excess) >= 0.0 {
                break;
            }
            if early.excess > late.excess { end = late.seconds } else { start = early.seconds }
        }
        best
    }
}
