//! Several poses in a step, active fractions, and parts that move by themselves.

use super::kit::*;
use hitsense::melee::{self, Grip, Outcome, Role, Weapon};
use hitsense::{Capsule, Pose, RaysOnly, Vec3};

#[test]
fn a_spin_of_270_degrees_in_four_poses_strikes_behind() {
    let mut spin = cut(0.0);
    spin.move_through([0.0, 1.0, 2.0, 3.0].map(|key| (key / 3.0, turn(90.0 * key)))).unwrap();
    let (world, mut traced) = ([ball(polar(135.0, 1.1), 0.1)], Vec::new());
    spin.clone().step(&RaysOnly(&world), STEP, Role::Target, &mut traced).unwrap();
    let event = only(step(&mut spin, &world));
    assert_at(&event, 0.48068, 5.2);
    assert!((event.velocity.length() - 1.095 * 270f32.to_radians() / STEP).abs() < 0.1);
    assert!((only(traced).fraction - 0.48068).abs() * 5.2 <= 0.05);
}

#[test]
fn a_target_has_its_own_share_of_its_motion_in_each_part_of_the_step() {
    let world = [moving_ball(Vec3::new(0.6, 0.0, 1.0), Vec3::new(0.6, 0.0, -1.0), 0.1)];
    let held = |active| {
        let mut swing = cut(0.0);
        swing
            .move_through([0.2, 0.4, 0.7, 1.0].map(|at| (at, Pose::IDENTITY)))
            .and(swing.strike_during(active))
            .unwrap();
        step(&mut swing, &world)
    };
    assert_at(&only(held(-3.0..9.0)), 0.45, 2.0);
    assert_near(only(held(0.0..1.0)).velocity, Vec3::Z * 20.0);
    assert_eq!(only(held(0.5..1.0)).fraction, 0.5);
    assert_eq!([held(0.6..1.0), held(0.0..0.4), held(0.5..0.5)], [[]; 3]);
}

#[test]
fn active_fractions_last_one_step_and_hold_for_parries() {
    let mut swings = [
        cut(90.0),
        swing(
            blade(0.0, 0.0, 0.05),
            Pose::from_translation(polar(45.0, 1.0)),
            Pose::from_translation(polar(45.0, 1.0)),
        ),
    ];
    let (nothing, mut events): ([Body; 0], _) = ([], Vec::new());
    swings[1].strike_during(0.7..1.0).unwrap();
    melee::step_all(&mut swings, &nothing, STEP, |_, _| Role::Blocker, |_, _| true, &mut events)
        .unwrap();
    assert_eq!(events, []);
    swings[0].move_through([(0.25, turn(60.0)), (0.5, turn(30.0))]).unwrap();
    melee::step_all(&mut swings, &nothing, STEP, |_, _| Role::Blocker, |_, _| true, &mut events)
        .unwrap();
    assert!(events.len() == 2 && matches!(events[0].kind, Outcome::Parried { .. }));
    assert_at(&events[0], (45.0 - 0.05f32.asin().to_degrees()) / 120.0, 2.1);
    assert_near(
        swings[0].stopped_at().unwrap() * Vec3::X,
        polar(45.0 + 0.05f32.asin().to_degrees(), 1.0),
    );
}

#[test]
fn each_link_of_a_whip_follows_its_own_grips() {
    let whip = Weapon::new([Capsule::new(Vec3::ZERO, Vec3::X, 0.0); 2]).unwrap();
    let mut swing = swing(whip, Pose::IDENTITY, Pose::IDENTITY);
    let link = |degrees| Grip::two_point(Vec3::X, Vec3::X + polar(degrees, 2.0));
    swing.move_part(1, [(0.0, link(0.0)), (1.0, link(60.0))]).unwrap();
    let world = [30.0, 90.0].map(|degrees| ball(Vec3::X + polar(degrees, 1.8), 0.1));
    let event = only(step(&mut swing, &world));
    assert_eq!((event.kind, event.weapon_part), (struck(0), 1));
    assert_at(&event, meeting(30.0, 1.8, 0.1) / 60.0, 1.9);
    // It goes on from where it was.
    swing.move_part(1, [(1.0, link(120.0))]).unwrap();
    assert_at(&only(step(&mut swing, &world)), meeting(30.0, 1.8, 0.1) / 60.0, 1.9);
}

#[test]
fn poses_out_of_order_are_refused_and_change_nothing() {
    let mut swing = cut(90.0);
    let before = swing.clone();
    for fractions in [&[0.5, 0.5][..], &[0.7, 0.2], &[0.5, 1.5], &[f32::NAN], &[]] {
        assert!(swing.move_through(fractions.iter().map(|&at| (at, turn(10.0)))).is_err());
        assert!(swing.move_part(0, fractions.iter().map(|&at| (at, turn(10.0)))).is_err());
    }
    let error = swing.move_through([(0.7, turn(1.0)), (0.2, turn(2.0))]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "a pose's fraction is 0.2, but must be later than the one before"
    );
    assert!(
        swing.move_part(1, [(1.0, turn(1.0))]).is_err() && swing.strike_during(0.7..0.2).is_err()
    );
    assert!(
        swing.move_through((0..1_000_000).map(|at| (at as f32 * 1e-6, Pose::IDENTITY))).is_err()
    );
    assert_eq!(swing, before);
}
