//! Swings with answers in closed form, each of which defeats a simpler tracer.

use super::kit::*;
use hitsense::melee::{Grip, Outcome, PointTracker, Role, Swing, SwingSettings};
use hitsense::{Pose, Scene, SharedShape, Vec3};

/// Metres. No point of these blades travels farther in the step.
const TRAVEL: f32 = 4.0;

#[test]
fn the_arc_reaches_a_ball_that_straight_rays_miss() {
    let world = [ball(polar(45.0, 1.1), 0.1)];
    let event = only(step(&mut cut(90.0), &world));
    assert_at(&event, 0.44205, TRAVEL);
    assert!((event.along - 0.913).abs() * LENGTH <= MILLIMETRE, "{event:?}");
    assert_near(event.point, polar(0.44205 * 90.0, 1.2f32.sqrt()));
    assert_near(event.normal, polar(0.44205 * 90.0 - 90.0, 1.0));
    assert_eq!((event.kind, event.swing, event.weapon_part), (struck(0), 0, 0));

    let sockets: Vec<_> = (0..=12u8).map(|index| Vec3::X * 0.1 * f32::from(index)).collect();
    let (mut rays, mut events) = (PointTracker::new(SwingSettings::default()).unwrap(), Vec::new());
    rays.begin(&sockets).unwrap();
    rays.move_to(&sockets.iter().map(|&socket| turn(90.0) * socket).collect::<Vec<_>>()).unwrap();
    rays.step(&world, STEP, Role::Target, &mut events).unwrap();
    assert_eq!(events, []);
}

#[test]
fn a_thin_pole_does_not_slip_through() {
    let world = [still(Vec3::new(0.1, 0.0, -1.0), SharedShape::capsule_y(1.0, 0.01))];
    let mut swing = swing(blade(0.0, LENGTH, 0.01), Pose::IDENTITY, turn(130.0));
    assert_at(&only(step(&mut swing, &world)), 0.63961, TRAVEL);
}

#[test]
fn a_hilt_away_from_the_pivot_follows_its_arc() {
    // The weapon's own origin is its hilt, so only the screw can recover the pivot.
    let hand = Pose::translation(0.6, 0.0, 0.0);
    let mut swing = swing(sword(), hand, turn(120.0) * hand);
    assert_at(&only(step(&mut swing, &[ball(polar(60.0, 1.7), 0.05)])), 0.48595, TRAVEL);
}

#[test]
fn a_running_wielder_swings_about_the_named_pivot() {
    let hilt = Vec3::X * 0.6;
    let start = Grip::from(Pose::IDENTITY).about(Vec3::ZERO);
    let end = Grip::from(Pose::from_translation(hilt) * turn(90.0)).about(hilt);
    let world = [ball(Vec3::new(1.1, 0.0, -0.8), 0.05)];
    assert_at(&only(step(&mut swing(sword(), start, end), &world)), 0.46368, TRAVEL);
}

#[test]
fn what_crossed_in_the_last_step_is_not_struck_in_this_one() {
    let mut scene = Scene::new();
    let id = scene.insert(SharedShape::ball(0.1), Pose::translation(0.6, 0.0, 1.0), ()).unwrap();
    let strikes = |scene: &Scene| {
        let mut events = Vec::new();
        cut(0.0).step(scene, STEP, |_| Role::Target(0), &mut events).unwrap();
        events.len()
    };
    scene.begin_step();
    scene.move_to(id, Pose::translation(0.6, 0.0, -1.0)).unwrap();
    assert_eq!(strikes(&scene), 1);
    scene.begin_step();
    assert_eq!(strikes(&scene), 0);
}

#[test]
fn a_ball_that_crosses_a_still_blade_is_struck() {
    let world = [moving_ball(Vec3::new(0.6, 0.0, 1.0), Vec3::new(0.6, 0.0, -1.0), 0.1)];
    let event = only(step(&mut cut(0.0), &world));
    assert_at(&event, 0.45, 2.0);
    assert_near(event.point, Vec3::X * 0.6);
    assert_near(event.velocity * STEP, Vec3::Z * 2.0);
}

fn wall_and_ball() -> [Body; 2] {
    [still(Vec3::X * 0.55, SharedShape::cuboid(0.05, 2.0, 2.0)), ball(Vec3::X, 0.1)]
}

#[test]
fn a_wall_stops_a_thrust_before_the_ball_behind_it() {
    let mut thrust = swing(blade(-1.2, 0.0, 0.0), Pose::IDENTITY, Pose::translation(1.2, 0.0, 0.0));
    let event = only(step_as(&mut thrust, &wall_and_ball(), first_blocks));
    assert_eq!(event.kind, blocked(0));
    assert_at(&event, 0.41667, 1.2);
    assert_near(event.normal, -Vec3::X);
    assert_near(thrust.stopped_at().unwrap().translation, Vec3::X * 0.5);

    thrust.move_to(Pose::translation(1.5, 0.0, 0.0)).unwrap();
    assert_eq!(step_as(&mut thrust, &wall_and_ball(), first_blocks), []);
}

#[test]
fn a_blade_that_begins_through_a_wall_strikes_nothing_behind_it() {
    for degrees in [0.0, 40.0] {
        let event = only(step_as(&mut cut(degrees), &wall_and_ball(), first_blocks));
        assert_eq!((event.kind, event.fraction), (blocked(0), 0.0));
    }
}

#[test]
fn twelve_hitboxes_of_one_owner_take_one_strike() {
    // The last in the list is the first in the blade's way.
    let world: Vec<_> =
        (0..12u8).map(|index| ball(polar(140.0 - 11.0 * f32::from(index), 1.0), 0.08)).collect();
    let (mut swing, mut events) = (cut(0.0), Vec::new());
    for degrees in [30.0, 60.0, 90.0, 120.0, 150.0] {
        swing.move_to(turn(degrees)).unwrap();
        events.extend(step_as(&mut swing, &world, |_| Role::Target(7)));
    }
    assert_eq!(only(events).kind, Outcome::Struck { collider: 11, owner: 7 });
}

#[test]
fn a_teleport_strikes_nothing_on_the_way() {
    let far = Pose::translation(0.0, 0.0, -20.0);
    let mut world: Vec<_> =
        (2..19u8).map(|z| ball(Vec3::new(0.5, 0.0, -f32::from(z)), 0.4)).collect();
    world.push(ball(far * polar(60.0, 1.0), 0.1));
    let mut swing = cut(30.0);
    assert_eq!(step(&mut swing, &world), []);
    swing.teleport(far * turn(30.0)).unwrap();
    assert_eq!(step(&mut swing.clone(), &world), []);

    swing.move_to(far * turn(90.0)).unwrap();
    let event = only(step(&mut swing, &world));
    assert_eq!(event.kind, struck(17));
    assert_at(&event, (meeting(60.0, 1.0, 0.1) - 30.0) / 60.0, TRAVEL);
}

#[test]
fn a_new_swing_does_not_sweep_from_where_the_last_one_ended() {
    let world = [ball(polar(90.0, 1.0), 0.1)];
    let mut swing = cut(30.0);
    step(&mut swing, &world);
    swing.end();
    swing.begin(turn(150.0)).unwrap();
    swing.move_to(turn(170.0)).unwrap();
    assert_eq!(step(&mut swing, &world), []);
}

#[test]
fn a_swing_that_has_not_begun_or_has_ended_strikes_nothing() {
    let world = [ball(Vec3::X * 0.5, 0.3)];
    let mut ended = cut(90.0);
    let stale = step(&mut ended.clone(), &world);
    assert_eq!(stale.len(), 1);
    ended.end();
    for mut swing in [Swing::new(sword(), SwingSettings::default()).unwrap(), ended] {
        swing.teleport(Pose::IDENTITY).unwrap();
        swing.move_to(turn(10.0)).unwrap();
        let mut events = stale.clone();
        swing.step(&world, STEP, Role::Target, &mut events).unwrap();
        assert!(events.is_empty() && !swing.is_active() && swing.stopped_at().is_none());
    }
}

#[test]
fn a_turn_is_exact_up_to_half_a_circle_and_then_goes_the_short_way() {
    let world = [ball(polar(90.0, 1.0), 0.1), ball(polar(-90.0, 1.0), 0.1)];
    for (degrees, id) in [(179.9, 0), (180.1, 1)] {
        let event = only(step(&mut cut(degrees), &world));
        assert_eq!(event.kind, struck(id));
        assert_at(&event, meeting(90.0, 1.0, 0.1) / 179.9, TRAVEL);
    }
}
