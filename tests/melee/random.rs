//! Random swings on every kind of shape, judged by the oracle.
//!
//! The tests near the origin make 3,800 swings in all, so `HITSENSE_SCALE=27` makes over 100,000.

use super::kit::{Event, STEP, step, swing};
use hitsense::melee::{Grip, Weapon};
use hitsense::{Motion, Pose, Quat, Vec3};
use oracle::{Blade, DQuat, DVec3, Kind, Model, Random, Rigid, Sweep, Verdict};
use support::scale::scaled;

/// Radians. At half a turn the short way round is not defined.
const WIDEST_TURN: f32 = 3.1;
/// The fraction of a step over which velocities are differenced.
const INSTANT: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    Screw,
    Pivot,
    TwoPoints,
}

/// One step of a blade, for the crate and for the oracle.
#[derive(Clone, Debug)]
pub struct Stroke {
    pub weapon: Weapon,
    pub grips: [Grip; 2],
    pub blade: Blade,
    pub motion: oracle::Motion,
}

/// Two poses, either side of `middle`. Some barely turn, and some do not move.
fn poses_around(random: &mut Random, middle: Pose) -> [Pose; 2] {
    let most = [0.0, random.scale(1e-6, 0.1), WIDEST_TURN, WIDEST_TURN][random.below(4)];
    let (half_turn, pivot) = (random.turn(most / 2.0), random.point(0.5));
    let run = random.unit_vector() * random.scale(0.01, 2.0) * f32::from(random.chance(0.7));
    [(half_turn.inverse(), -run), (half_turn, run)].map(|(turn, run)| {
        let place = middle.translation + (pivot - turn * pivot + run);
        Pose::from_parts(place, (turn * middle.rotation).normalize())
    })
}

impl Stroke {
    /// A stroke whose blade passes near `place`.
    pub fn random(random: &mut Random, place: Vec3, hold: Hold) -> Self {
        let radius = if random.chance(0.3) { 0.0 } else { random.scale(0.001, 0.15) };
        let hilt = random.point(0.3);
        let is_fist = hold != Hold::TwoPoints && random.chance(0.1);
        let tip = hilt + random.unit_vector() * random.range(0.2, 2.0) * f32::from(!is_fist);
        let rotation = random.rotation();
        let middle = Pose::from_parts(place - rotation * hilt.lerp(tip, random.unit()), rotation);
        let poses @ [start, end] = poses_around(random, middle);
        if hold == Hold::TwoPoints {
            return Self::by_points(poses.map(|pose| [pose * hilt, pose * tip]), radius);
        }
        let (grips, motion) = if hold == Hold::Pivot {
            let (shoulder, lunge) = (random.point(0.7), random.point(0.2));
            let [first, last] = [start * shoulder, end * (shoulder + lunge)];
            let motion = oracle::Motion::about_world_pivot(start, end, first.into(), last.into());
            ([Grip::from(start).about(first), Grip::from(end).about(last)], motion)
        } else {
            (poses.map(Grip::from), oracle::Motion::screw(start, end))
        };
        let blade = Blade { hilt: hilt.into(), tip: tip.into(), radius: radius.into() };
        Self { weapon: Weapon::blade(hilt, tip, radius).unwrap(), grips, blade, motion }
    }

    /// The screw that makes the least turn, with the longer of the two lengths.
    fn by_points(ends: [[Vec3; 2]; 2], radius: f32) -> Self {
        let [first, last] = ends.map(|[hilt, tip]| tip.as_dvec3() - hilt.as_dvec3());
        let rotation = DQuat::from_rotation_arc(DVec3::X, first.normalize());
        let turn = DQuat::from_rotation_arc(first.normalize(), last.normalize());
        let tip = DVec3::X * first.length().max(last.length());
        Self {
            weapon: Weapon::two_point(radius).unwrap(),
            grips: ends.map(|[hilt, tip]| Grip::two_point(hilt, tip)),
            blade: Blade { hilt: DVec3::ZERO, tip, radius: radius.into() },
            motion: oracle::Motion::screw(
                Rigid::new(ends[0][0].into(), rotation),
                Rigid::new(ends[1][0].into(), turn * rotation),
            ),
        }
    }

    /// The point of the axis that is `along` the blade at `fraction`.
    pub fn axis_point(&self, fraction: f32, along: f32) -> DVec3 {
        self.motion.at(fraction.into()).to_world(self.blade.hilt.lerp(self.blade.tip, along.into()))
    }

    pub fn against<'a>(&self, model: &'a Model, model_motion: oracle::Motion) -> Sweep<'a> {
        Sweep { blade: self.blade, blade_motion: self.motion, model, model_motion }
    }
}

/// Metres a step, of the part of a body that is at `point`.
fn velocity(motion: &oracle::Motion, fraction: f64, point: DVec3) -> DVec3 {
    let local = motion.at(fraction).to_local(point);
    let [before, after] = [-INSTANT, INSTANT].map(|by| motion.at(fraction + by).to_world(local));
    (after - before) / (2.0 * INSTANT)
}

/// What is wrong with a step's event, or with the lack of one.
pub fn fault(stroke: &Stroke, sweep: &Sweep, event: Option<&Event>, within: f64) -> Option<String> {
    let verdict = sweep.judge(event.map(|event| event.fraction.into()), within);
    if verdict != Verdict::Sound {
        return Some(format!("{verdict:?}"));
    }
    let event = event?;
    let (fraction, point) = (f64::from(event.fraction), event.point.as_dvec3());
    let local = sweep.model_motion.at(fraction).to_local(point);
    let axis = stroke.axis_point(event.fraction, event.along);
    let relative =
        velocity(&stroke.motion, fraction, point) - velocity(&sweep.model_motion, fraction, point);
    // Each body turns by up to pi, so an error in the point counts up to two pi times.
    let slip = relative.distance((event.velocity * STEP).into()) / std::f64::consts::TAU;
    let errors = [
        ("the point is off the target", sweep.model.distance(local)),
        ("`along` is off the point", axis.distance(point) - stroke.blade.radius),
        ("the normal is not a unit", (event.normal.as_dvec3().length() - 1.0).abs()),
        ("the velocity is off", slip),
    ];
    let wrong = errors.into_iter().find(|(_, error)| error.is_nan() || *error > within);
    wrong.map(|(what, error)| format!("{what} by {error}"))
}

fn target_motion(random: &mut Random, middle: Pose, moves: bool) -> (Motion, oracle::Motion) {
    let ([start, end], pivot) = (poses_around(random, middle), random.point(0.3));
    match (moves, random.chance(0.3)) {
        (false, _) => (middle.into(), oracle::Motion::still(middle)),
        (true, true) => (Motion::screw(start, end), oracle::Motion::screw(start, end)),
        (true, false) => (
            Motion::about(start, end, pivot),
            oracle::Motion::about_local_pivot(start, end, pivot.into()),
        ),
    }
}

/// Makes `count` swings at each kind of shape, `distance` from the origin, with every hold in turn.
fn run(distance: f32, within: f64, holds: &[Hold], moves: bool, count: usize) {
    let (count, mut contacts, mut faults) = (scaled(count), 0, Vec::new());
    let family = (distance as u64) << 8 | (holds[0] as u64) << 1 | u64::from(moves);
    for (kind, index) in Kind::ALL.into_iter().flat_map(|kind| (0..count).map(move |n| (kind, n))) {
        let random = &mut Random::new(family << 40 | (kind as u64) << 32 | index as u64);
        let shape = random.shape(kind);
        let rotation = if random.chance(0.2) { Quat::IDENTITY } else { random.rotation() };
        let pose = Pose::from_parts(random.unit_vector() * distance, rotation);
        let (motion, model_motion) = target_motion(random, pose, moves);
        let miss_by = random.scale(0.02, 1.0);
        let place = pose * random.point(miss_by);
        let stroke = Stroke::random(random, place, holds[index % holds.len()]);

        let model = Model::new(&*shape);
        let mut swing = swing(stroke.weapon.clone(), stroke.grips[0], stroke.grips[1]);
        let events = step(&mut swing, &[(motion, shape)]);
        assert!(events.len() <= 1, "{kind:?} {index}: {events:?}");
        contacts += events.iter().filter(|event| event.fraction > 0.0).count();
        let sweep = stroke.against(&model, model_motion);
        if let Some(fault) = fault(&stroke, &sweep, events.first(), within) {
            if faults.is_empty() {
                println!("{events:?}\n{:?}\n{:?}\n{motion:?}", stroke.weapon, stroke.grips);
            }
            faults.push(format!("{kind:?} {index}: {fault}"));
        }
    }
    let swings = count * Kind::ALL.len();
    println!("{swings} swings, {contacts} contacts after the start");
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(8)]);
    assert!(contacts * 8 > swings, "too few contacts to show anything");
}

const EVERY_HOLD: [Hold; 3] = [Hold::TwoPoints, Hold::Screw, Hold::Pivot];

mod near_the_origin {
    use super::*;
    use oracle::TOLERANCE;

    #[test]
    fn screws_meet_still_shapes() {
        run(0.0, TOLERANCE, &[Hold::Screw], false, 40);
    }

    #[test]
    fn screws_meet_moving_shapes() {
        run(0.0, TOLERANCE, &[Hold::Screw], true, 40);
    }

    #[test]
    fn named_pivots_meet_still_shapes() {
        run(0.0, TOLERANCE, &[Hold::Pivot], false, 40);
    }

    #[test]
    fn named_pivots_meet_moving_shapes() {
        run(0.0, TOLERANCE, &[Hold::Pivot], true, 40);
    }

    #[test]
    fn two_point_blades_meet_still_and_moving_shapes() {
        for moves in [false, true] {
            run(0.0, TOLERANCE, &[Hold::TwoPoints], moves, 20);
        }
    }
}

#[test]
fn a_kilometre_out_swings_hold_to_a_millimetre() {
    for moves in [false, true] {
        run(1e3, 1e-3, &EVERY_HOLD, moves, 24);
    }
}

#[test]
fn ten_kilometres_out_swings_hold_to_a_centimetre() {
    for moves in [false, true] {
        run(1e4, 1e-2, &EVERY_HOLD, moves, 24);
    }
}
