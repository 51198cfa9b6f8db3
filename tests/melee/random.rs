//! Random swings on every kind of shape, judged by the oracle.
//!
//! The tests near the origin make 3,800 swings in all, so `HITSENSE_SCALE=27` makes over 100,000.

use super::kit::{Event, STEP, step, swing};
use hitsense::melee::{Grip, Weapon};
use hitsense::{Motion, Pose, Quat, Vec3};
use oracle::{Blade, DQuat, DVec3, Kind, Model, Rigid, Sweep, Verdict};
use proptest::prop_oneof;
use proptest::strategy::{Just, Strategy};
use support::property::Cases;
use support::scale::scaled;
use support::{any, arbitrary, for_all};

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

arbitrary! {
    /// A turn about a pivot, with a run. Some barely turn, and some do not move.
    struct Passage {
        half_turn: Quat = half_turn(),
        pivot: Vec3 = any::point(0.5),
        half_run: Vec3 = any::sometimes(0.3, Vec3::ZERO, any::offset(0.01, 2.0)),
    }
}

fn half_turn() -> impl Strategy<Value = Quat> {
    let slight = (any::direction(), any::scale(1e-6, 0.1), any::unit())
        .prop_map(|(axis, most, share)| Quat::from_axis_angle(axis, most * share / 2.0));
    prop_oneof![1 => Just(Quat::IDENTITY), 2 => any::turn(WIDEST_TURN / 2.0), 1 => slight]
}

impl Passage {
    /// Two poses, either side of `middle`.
    fn around(&self, middle: Pose) -> [Pose; 2] {
        let Self { half_turn, pivot, half_run } = *self;
        [(half_turn.inverse(), -half_run), (half_turn, half_run)].map(|(turn, run)| {
            let place = middle.translation + (pivot - turn * pivot + run);
            Pose::from_parts(place, (turn * middle.rotation).normalize())
        })
    }
}

arbitrary! {
    /// A blade and its motion, yet to be held and put somewhere.
    pub struct Cut {
        passage: Passage = any::of::<Passage>(),
        rotation: Quat = any::rotation(),
        radius: f32 = any::sometimes(0.3, 0.0, any::scale(0.001, 0.15)),
        hilt: Vec3 = any::point(0.3),
        direction: Vec3 = any::direction(),
        length: f32 = any::range(0.2, 2.0),
        /// A fist has no length. It cannot be held by two points.
        is_fist: bool = any::chance(0.1),
        /// Which point of the blade passes near the place.
        along: f32 = any::unit(),
        /// A named pivot, and how far it moves, in the weapon's space.
        shoulder: Vec3 = any::point(0.7),
        lunge: Vec3 = any::point(0.2),
    }
}

impl Stroke {
    /// A stroke whose blade passes near `place`.
    pub fn new(cut: &Cut, place: Vec3, hold: Hold) -> Self {
        let Cut { rotation, radius, hilt, shoulder, lunge, .. } = *cut;
        let is_fist = hold != Hold::TwoPoints && cut.is_fist;
        let tip = hilt + cut.direction * cut.length * f32::from(!is_fist);
        let middle = Pose::from_parts(place - rotation * hilt.lerp(tip, cut.along), rotation);
        let poses @ [start, end] = cut.passage.around(middle);
        if hold == Hold::TwoPoints {
            return Self::by_points(poses.map(|pose| [pose * hilt, pose * tip]), radius);
        }
        let (grips, motion) = if hold == Hold::Pivot {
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

arbitrary! {
    struct Target {
        passage: Passage = any::of::<Passage>(),
        is_screw: bool = any::chance(0.3),
        pivot: Vec3 = any::point(0.3),
        rotation: Quat = any::sometimes(0.2, Quat::IDENTITY, any::rotation()),
        /// The direction from the origin.
        outward: Vec3 = any::direction(),
    }
}

fn target_motion(target: &Target, middle: Pose, moves: bool) -> (Motion, oracle::Motion) {
    let ([start, end], pivot) = (target.passage.around(middle), target.pivot);
    match (moves, target.is_screw) {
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
    let (count, mut contacts) = (count * Kind::ALL.len(), 0);
    let seed = (distance as u64) << 8 | (holds[0] as u64) << 1 | u64::from(moves);
    for_all!(
        Cases { count, seed },
        [
            hold = any::in_turn(holds.iter().copied().map(Just)),
            target = any::of::<Target>(),
            cut = any::of::<Cut>(),
            miss_by = (any::point(1.0), any::scale(0.02, 1.0)).prop_map(|(way, size)| way * size),
            shape = any::every_shape()
        ],
        {
            let pose = Pose::from_parts(target.outward * distance, target.rotation);
            let (motion, model_motion) = target_motion(&target, pose, moves);
            let (stroke, shape) = (Stroke::new(&cut, pose * miss_by, hold), shape.build());

            let model = Model::new(&*shape);
            let mut swing = swing(stroke.weapon.clone(), stroke.grips[0], stroke.grips[1]);
            let events = step(&mut swing, &[(motion, shape)]);
            assert!(events.len() <= 1, "{events:?}");
            contacts += events.iter().filter(|event| event.fraction > 0.0).count();
            let fault =
                fault(&stroke, &stroke.against(&model, model_motion), events.first(), within);
            assert_eq!(
                fault, None,
                "{events:?}\n{:?}\n{:?}\n{motion:?}",
                stroke.weapon, stroke.grips
            );
        }
    );
    let swings = scaled(count);
    println!("{swings} swings, {contacts} contacts after the start");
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
