//! Bad values are refused by name, and change nothing.

use super::kit::*;
use hitsense::melee::{self, Grip, PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::{Error, Pose, Quat, RaysOnly, Vec3};

const BAD_POINTS: [Vec3; 3] = [Vec3::NAN, Vec3::INFINITY, Vec3::splat(1e9)];
const BAD_SECONDS: [f32; 4] = [-0.1, f32::NAN, f32::INFINITY, 61.0];

fn target() -> [Body; 1] {
    [ball(polar(45.0, 1.0), 0.1)]
}

#[test]
fn bad_settings_are_refused_by_name() {
    let good = SwingSettings::default;
    let mut bad = vec![("max_owners", good().max_owners(Some(0))), ("gap", good().gap(0.0))];
    for value in [-1.0, f32::NAN] {
        bad.extend([
            ("gap", good().gap(value)),
            ("repeat_after", good().repeat_after(Some(value))),
        ]);
    }
    for (field, settings) in bad {
        let errors = [
            Swing::<u8>::new(sword(), settings.clone()).unwrap_err(),
            PointTracker::<u8>::new(settings).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.to_string().contains(field)), "{errors:?}");
    }
}

#[test]
fn bad_weapons_are_refused() {
    assert!(Weapon::new([]).is_err());
    for radius in [-0.1, f32::NAN, f32::INFINITY] {
        assert!(Weapon::blade(Vec3::ZERO, Vec3::X, radius).is_err());
        assert!(Weapon::two_point(radius).is_err());
    }
    for point in BAD_POINTS {
        assert!(
            Weapon::blade(point, Vec3::X, 0.1).is_err()
                && Weapon::blade(Vec3::X, point, 0.1).is_err()
        );
    }
}

#[test]
fn a_refused_call_leaves_the_swing_and_its_events_as_they_were() {
    let mut grips: Vec<Grip> = [Quat::NAN, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)]
        .map(|rotation| Pose::from_rotation(rotation).into())
        .to_vec();
    for point in BAD_POINTS {
        grips.extend([Pose::from_translation(point).into(), Grip::from(turn(5.0)).about(point)]);
        grips.extend([Grip::two_point(point, Vec3::X), Grip::two_point(Vec3::X, point)]);
    }
    let (mut swing, world) = (cut(90.0), target());
    let expected = step(&mut swing.clone(), &world);
    for grip in grips {
        let results = [swing.begin(grip), swing.move_to(grip), swing.teleport(grip)];
        assert!(results.iter().all(Result::is_err), "{grip:?}");
    }
    let mut events = expected.clone();
    for seconds in BAD_SECONDS {
        assert!(swing.step(&world, seconds, Role::Target, &mut events).is_err());
        assert!(swing.step(&RaysOnly(&world), seconds, Role::Target, &mut events).is_err());
    }
    assert_eq!((events.len(), &events), (1, &expected));
    assert_eq!(step(&mut swing, &world), expected);
}

#[test]
fn one_swing_beyond_a_limit_leaves_all_of_them_as_they_were() {
    let fine = SwingSettings::default();
    for settings in [fine.clone().gap(1e-6), fine.repeat_after(Some(1e-9))] {
        let mut swings = [cut(90.0), swing_with(settings, sword(), turn(0.0), turn(90.0))];
        let (before, role) = (format!("{swings:?}"), |_, id| Role::Target(id));
        let result = melee::step_all(
            &mut swings,
            &RaysOnly(&target()),
            STEP,
            role,
            |_, _| false,
            &mut vec![],
        );
        assert!(matches!(result, Err(Error::BeyondLimit { .. })), "{result:?}");
        assert_eq!(format!("{swings:?}"), before);
    }
}

#[test]
fn a_refused_call_leaves_a_tracker_as_it_was() {
    let mut tracker = PointTracker::new(SwingSettings::default()).unwrap();
    tracker.begin(&[Vec3::ZERO; 2]).unwrap();
    tracker.move_to(&[Vec3::X; 2]).unwrap();
    let before = format!("{tracker:?}");
    for points in BAD_POINTS.map(|point| [Vec3::Y, point]) {
        let results = [tracker.begin(&points), tracker.move_to(&points), tracker.teleport(&points)];
        assert!(results.iter().all(Result::is_err), "{points:?}");
    }
    assert!(tracker.move_to(&[Vec3::Y]).is_err() && tracker.teleport(&[Vec3::Y; 3]).is_err());
    for seconds in BAD_SECONDS {
        assert!(tracker.step(&target(), seconds, Role::Target, &mut Vec::new()).is_err());
    }
    assert_eq!(format!("{tracker:?}"), before);
}

#[test]
fn a_step_of_no_time_still_strikes_with_a_finite_velocity() {
    for repeat_after in [None, Some(0.1)] {
        let settings = SwingSettings::default().repeat_after(repeat_after);
        let (mut swing, mut events) =
            (swing_with(settings, sword(), turn(0.0), turn(90.0)), vec![]);
        swing.step(&target(), 0.0, Role::Target, &mut events).unwrap();
        assert!(only(events).velocity.is_finite());
    }
}

#[test]
fn a_two_point_blade_that_reverses_in_one_step_sweeps_some_half_circle() {
    let [start, end] = [Vec3::X, -Vec3::X].map(|tip| Grip::two_point(Vec3::ZERO, tip));
    let mut swing = swing(Weapon::two_point(0.0).unwrap(), start, end);
    let event = only(step(&mut swing, &[ball(-Vec3::X * 0.8, 0.1)]));
    assert_at(&event, meeting(180.0, 0.8, 0.1) / 180.0, 2.5);
}
