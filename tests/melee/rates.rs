//! The same swing at different step rates.

use super::kit::*;
use hitsense::melee::{Grip, Outcome, Role, SwingSettings, Weapon};
use hitsense::{Pose, Quat, Scene, SharedShape, Vec3};
use oracle::{Kind, Model};
use support::any::ShapeDesc;
use support::scale::scaled;
use support::{any, arbitrary, for_all};

const RATES: [u16; 4] = [10, 30, 60, 240];
/// Every swing lasts three steps at the slowest rate.
const TENTHS: u16 = 3;
/// Seconds. About a millimetre of the blade's travel.
const SAME_TIME: f32 = 1e-4;
/// Metres. The blade's.
const RADIUS: f32 = 0.01;

/// A shape, where it starts, its velocity and its role.
type Prop = (SharedShape, Pose, Vec3, Role<usize>);
/// Each outcome with the index of its prop, and its time.
type Log = Vec<(Outcome<usize, usize>, f32)>;

fn play(rate: u16, settings: &SwingSettings, props: &[Prop], grip: impl Fn(f32) -> Grip) -> Log {
    play_with(blade(0.0, LENGTH, RADIUS), rate, settings, props, grip)
}

fn play_with(
    weapon: Weapon,
    rate: u16,
    settings: &SwingSettings,
    props: &[Prop],
    grip: impl Fn(f32) -> Grip,
) -> Log {
    let mut scene = Scene::new();
    let ids: Vec<_> = (props.iter().enumerate())
        .map(|(index, (shape, pose, ..))| scene.insert(shape.clone(), *pose, index).unwrap())
        .collect();
    let mut swing = swing_with(settings.clone(), weapon, grip(0.0), grip(0.0));
    let (seconds, mut events, mut log) = (f32::from(rate).recip(), Vec::new(), Log::new());
    for frame in 1..=rate * TENTHS / 10 {
        let time = f32::from(frame) * seconds;
        scene.begin_step();
        for (&id, (_, pose, velocity, _)) in ids.iter().zip(props) {
            scene.move_to(id, Pose::from_translation(*velocity * time) * *pose).unwrap();
        }
        swing.move_to(grip(time)).unwrap();
        let index = |id| *scene.data(id).unwrap();
        swing.step(&scene, seconds, |id| props[index(id)].3, &mut events).unwrap();
        log.extend(events.iter().map(|event| {
            let outcome = match event.kind {
                Outcome::Struck { collider, .. } => struck(index(collider)),
                Outcome::Blocked { collider } => blocked(index(collider)),
                other => panic!("{other:?}"),
            };
            (outcome, time - (1.0 - event.fraction) * seconds)
        }));
    }
    log
}

#[track_caller]
fn assert_same(got: &Log, expected: &Log, context: &str) {
    let same = got.len() == expected.len()
        && (got.iter().zip(expected)).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= SAME_TIME);
    assert!(same, "{context}:\n{got:?}\n{expected:?}");
}

arbitrary! {
    /// A prop near where the blade will be at `seconds`.
    struct InTheWay {
        velocity: Vec3 = any::sometimes(0.5, Vec3::ZERO, any::point(2.0)),
        seconds: f32 = any::range(0.05, 0.3),
        off_by: Vec3 = any::point(0.4),
        rotation: Quat = any::rotation(),
        shape: ShapeDesc = any::shape_among(Kind::CONVEX_SOLIDS),
    }
}

fn agree_at_every_rate(running: bool) {
    let mut strikes = 0;
    for_all!(
        60,
        [
            props = any::many(12..=12, any::of::<InTheWay>()),
            body = any::pose(5.0),
            speed = any::range(8.0, 20.0),
            run = any::point(4.0),
            wrist = any::turn(0.6)
        ],
        {
            let (run, arm) = (run * f32::from(running), Pose::from_parts(Vec3::X * 0.6, wrist));
            let hand = |time: f32| {
                let spin = Pose::from_rotation(Quat::from_rotation_y(speed * time));
                Pose::from_translation(run * time) * body * spin * arm
            };
            let props: Vec<Prop> = (props.iter().enumerate())
                .map(|(index, prop)| {
                    let place = hand(prop.seconds) * (Vec3::X + prop.off_by);
                    let role = if index == 0 { Role::Blocker } else { Role::Target(index / 2) };
                    (
                        prop.shape.build(),
                        Pose::from_parts(place, prop.rotation),
                        prop.velocity,
                        role,
                    )
                })
                .collect();
            let grip = |time| match running {
                true => Grip::from(hand(time)).about(body.translation + run * time),
                false => hand(time).into(),
            };
            let logs = RATES.map(|rate| play(rate, &SwingSettings::default(), &props, grip));
            for (log, rate) in logs.iter().zip(RATES).skip(1) {
                assert_same(log, &logs[0], &format!("at {rate}"));
            }
            strikes += logs[0].len();
        }
    );
    assert!(strikes > scaled(120), "only {strikes} strikes");
}

#[test]
fn a_swing_about_a_fixed_pivot_strikes_alike_at_every_rate() {
    agree_at_every_rate(false);
}

#[test]
fn a_running_swing_about_a_named_pivot_strikes_alike_at_every_rate() {
    agree_at_every_rate(true);
}

#[test]
fn a_chainsaw_bites_at_its_interval_at_every_rate() {
    let log =
        [(SharedShape::ball(0.3), Pose::translation(1.0, 0.0, 0.0), Vec3::ZERO, Role::Target(0))];
    // Shorter than a step, longer than one, and ending on the joint between two.
    for (interval, bites) in [(0.035, 9), (0.13, 3), (0.2, 2), (0.0045, 67)] {
        let settings = SwingSettings::default().repeat_after(Some(interval));
        let expected = (0..bites).map(|bite: u8| (struck(0), f32::from(bite) * interval)).collect();
        for rate in RATES {
            let got = play(rate, &settings, &log, |time| turn(time * 10.0).into());
            assert_same(&got, &expected, &format!("every {interval} s at {rate}"));
        }
    }
}

#[test]
fn a_blade_that_starts_a_step_just_short_of_a_graze_is_blocked_as_in_a_longer_step() {
    // The blade clips the top half millimetre of a ball. At 240 a second, a step ends 5 mm before it touches.
    let (speed, step_ends) = (12.0, 0.05 * 11.0);
    let first_touch = (0.21f32.powi(2) - 0.2095f32.powi(2)).sqrt();
    let ball = Pose::translation(0.5, -0.2095, step_ends + 0.005 + first_touch);
    let props = [(SharedShape::ball(0.2), ball, Vec3::ZERO, Role::Blocker)];
    for rate in RATES {
        let thrust = |time| Pose::from_translation(Vec3::Z * speed * time).into();
        let got = play(rate, &SwingSettings::default(), &props, thrust);
        assert_same(&got, &vec![(blocked(0), (step_ends + 0.005) / speed)], &format!("at {rate}"));
    }
}

#[test]
fn a_graze_late_in_a_long_step_is_timed_as_in_a_short_one() {
    let body =
        Pose::from_rotation(Quat::from_xyzw(0.17371434, -0.5356822, -0.78709745, -0.25168577));
    let wrist = Quat::from_xyzw(-0.021588955, 0.026449474, 0.060873102, 0.99756145);
    let run = Vec3::new(1.1, -0.2, 3.544);
    let hand = |time: f32| {
        let spin = Pose::from_rotation(Quat::from_rotation_y(9.2 * time));
        Pose::from_translation(run * time) * body * spin * Pose::from_parts(Vec3::X * 0.6, wrist)
    };
    let pose = Pose::from_parts(
        hand(0.102) * Vec3::new(0.747, 0.1545, 0.154),
        Quat::from_xyzw(0.96350825, 0.14063835, 0.10571654, -0.20173481),
    );
    let cone = SharedShape::round_cone(0.407, 0.336, 0.0333);
    let prop = (cone, pose, Vec3::new(-0.86, -1.15, -0.61), Role::Blocker);
    let expected = vec![(blocked(0), first_touch(&prop, hand))];
    let (props, grip) = ([prop], |time| Grip::from(hand(time)).about(run * time));
    for rate in RATES {
        let got = play(rate, &SwingSettings::default(), &props, grip);
        assert_same(&got, &expected, &format!("at {rate}"));
    }
}

#[test]
fn a_convex_weapon_that_grazes_a_log_is_timed_alike_at_every_rate() {
    // A rounded box with no width is the same blade, but it is swept as a convex shape.
    let rod = SharedShape::round_cuboid(LENGTH / 2.0, 0.0, 0.0, RADIUS);
    let rod = Weapon::of_shapes([(Pose::translation(LENGTH / 2.0, 0.0, 0.0), rod)]).unwrap();
    let hand = |time: f32| Pose::rotation(Vec3::Y * 9.0 * time) * Pose::rotation(Vec3::Z * 0.27);
    // The blade cuts 1.5 mm into the log.
    let pose = Pose::new(Vec3::new(0.66, -0.3, -0.6), Vec3::new(-0.2, 0.53, 0.01));
    let log = (SharedShape::round_cuboid(2.0, 0.0, 0.0, 0.2942), pose, Vec3::ZERO, Role::Target(0));
    let expected = vec![(struck(0), first_touch(&log, hand))];
    let (props, grip) = ([log], |time| Grip::from(hand(time)).about(Vec3::ZERO));
    for rate in RATES {
        let got = play_with(rod.clone(), rate, &SwingSettings::default(), &props, grip);
        assert_same(&got, &expected, &format!("at {rate}"));
    }
}

/// When the oracle first finds the blade touching a prop.
fn first_touch((shape, pose, velocity, _): &Prop, hand: impl Fn(f32) -> Pose) -> f32 {
    let model = Model::new(&**shape);
    let touches = |&time: &f32| {
        let [hilt, tip] = [0.0, LENGTH].map(|along| (hand(time) * (Vec3::X * along)).into());
        let placed = model.placed(Pose::from_translation(*velocity * time) * *pose);
        placed.segment_distance(hilt, tip) <= RADIUS.into()
    };
    (0..u16::MAX).map(|tick| f32::from(tick) * SAME_TIME / 5.0).find(touches).unwrap()
}
