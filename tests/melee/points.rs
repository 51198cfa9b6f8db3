//! Loose points, each on a straight line.

use super::kit::*;
use hitsense::melee::{PointTracker, Role, SwingSettings};
use hitsense::{FnWorld, RayWorld, SharedShape, Vec3};

/// Three claws, one above another, `x` metres along.
fn claws(x: f32) -> [Vec3; 3] {
    [0.0, 0.5, 1.0].map(|y| Vec3::new(x, y, 0.0))
}

fn tracker(settings: SwingSettings) -> PointTracker<usize> {
    let mut tracker = PointTracker::new(settings).unwrap();
    tracker.begin(&claws(0.0)).unwrap();
    tracker
}

fn rake(
    tracker: &mut PointTracker<usize>,
    to: f32,
    bodies: &[Body],
    role: fn(usize) -> Role<usize>,
) -> Vec<Event> {
    let mut events = Vec::new();
    tracker.move_to(&claws(to)).unwrap();
    tracker
        .step(&FnWorld::new(|ray, keep| bodies.cast(ray, keep)), STEP, role, &mut events)
        .unwrap();
    events
}

fn pane(x: f32) -> Body {
    still(Vec3::X * x, SharedShape::cuboid(0.0, 2.0, 2.0))
}

#[test]
fn events_are_in_time_order_and_name_the_point() {
    let world = [(1.5, 0.0), (0.6, 1.0), (1.1, 0.5), (1.0, 0.25)]
        .map(|(x, y)| ball(Vec3::new(x, y, 0.0), 0.1));
    let events = rake(&mut tracker(SwingSettings::default()), 2.0, &world, Role::Target);
    assert_eq!(outcomes(&events), [struck(1), struck(2), struck(0)]);
    for (event, (claw, x)) in events.iter().zip([(2, 0.5), (1, 1.0), (0, 1.4)]) {
        assert_eq!((event.weapon_part, event.along), (claw, 0.0));
        assert_at(event, x / 2.0, 2.0);
        assert_near(event.point, claws(x)[claw]);
        assert_near(event.normal, -Vec3::X);
        assert_near(event.velocity * STEP, Vec3::X * 2.0);
    }
}

#[test]
fn a_tie_goes_to_the_earlier_point() {
    let event = only(rake(&mut tracker(SwingSettings::default()), 2.0, &[pane(1.0)], Role::Target));
    assert_eq!(event.weapon_part, 0);
}

#[test]
fn a_wall_that_stops_one_point_stops_them_all() {
    let world = [ball(Vec3::new(1.0, 1.0, 0.0), 0.1), ball(Vec3::X * 1.5, 0.1), pane(0.5)];
    let mut tracker = tracker(SwingSettings::default());
    assert_eq!(outcomes(&rake(&mut tracker, 2.0, &world, first_blocks)), [struck(2), blocked(0)]);
    assert!(!tracker.is_active());
    assert_eq!(rake(&mut tracker, 0.0, &world, first_blocks), []);
}

#[test]
fn a_sheet_at_the_joint_of_two_steps_is_struck_once() {
    for x in (1..200u8).map(|x| f32::from(x) * 0.0137) {
        let mut tracker = tracker(SwingSettings::default());
        let events = [x, x + 1.0].map(|to| rake(&mut tracker, to, &[pane(x)], Role::Target));
        assert_eq!(outcomes(&events.concat()), [struck(0)], "at {x}");
    }
}

#[test]
fn teleports_and_new_swings_leave_no_trail() {
    let (mut tracker, world) = (tracker(SwingSettings::default()), [1.0, 5.0, 11.0].map(pane));
    assert_eq!(outcomes(&rake(&mut tracker, 2.0, &world, Role::Target)), [struck(0)]);
    tracker.teleport(&claws(10.0)).unwrap();
    assert_eq!(outcomes(&rake(&mut tracker, 12.0, &world, Role::Target)), [struck(2)]);
    tracker.teleport(&claws(0.0)).unwrap();
    assert_eq!(rake(&mut tracker, 2.0, &world, Role::Target), []);
    tracker.end();
    assert_eq!(rake(&mut tracker, 6.0, &world, Role::Target), []);
    tracker.begin(&claws(12.0)).unwrap();
    assert_eq!(outcomes(&rake(&mut tracker, 10.0, &world, Role::Target)), [struck(2)]);
}

#[test]
fn points_obey_the_limit_on_owners_and_the_interval() {
    let mut limited = tracker(SwingSettings::default().max_owners(Some(2)));
    let events = rake(&mut limited, 4.0, &[3.0, 2.0, 1.0].map(pane), Role::Target);
    assert_eq!(outcomes(&events), [struck(2), struck(1)]);

    let mut saw = tracker(SwingSettings::default().repeat_after(Some(0.04)));
    let events = rake(&mut saw, 1.0, &[ball(Vec3::ZERO, 2.0)], Role::Target);
    assert_eq!(outcomes(&events), [struck(0); 3]);
    assert_near(events[2].point.with_y(0.0), Vec3::X * 0.8);
}

#[test]
fn a_point_meets_a_moving_target_where_it_then_is() {
    let world = [moving_ball(Vec3::new(1.0, 0.0, -1.0), Vec3::new(1.0, 0.0, 1.0), 0.1)];
    let (mut tracker, mut events) = (tracker(SwingSettings::default()), Vec::new());
    tracker.move_to(&claws(2.0)).unwrap();
    tracker.step(&world, STEP, Role::Target, &mut events).unwrap();
    assert_at(&only(events), 0.5 - 0.1 / 8f32.sqrt(), 3.0);
}

#[test]
fn a_point_reports_its_velocity_relative_to_a_target_that_moves() {
    let world = [moving_ball(Vec3::X * 2.0, Vec3::X, 0.2)];
    let (mut fist, mut events) = (PointTracker::new(SwingSettings::default()).unwrap(), Vec::new());
    fist.begin(&[Vec3::ZERO]).and(fist.move_to(&[Vec3::X * 2.0])).unwrap();
    fist.step(&world, STEP, Role::Target, &mut events).unwrap();
    assert_near(only(events).velocity * STEP, Vec3::X * 3.0);
}
