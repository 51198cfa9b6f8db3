//! The order of events, and what a blocker cuts off.

use super::kit::*;
use hitsense::melee::Role;
use hitsense::{Pose, SharedShape, Vec3};
use support::{any, for_all};

#[test]
fn strikes_come_in_time_order_wherever_they_are_on_the_blade() {
    let place = (any::range(15.0, 160.0), any::range(0.3, 1.1));
    for_all!(100, [places = any::many(20..=20, place)], {
        let world = places.iter().map(|&(degrees, distance)| ball(polar(degrees, distance), 0.05));
        let world = Vec::from_iter(world);
        let events = step(&mut cut(170.0), &world);
        assert!(
            events.len() == world.len() && events.is_sorted_by_key(|event| event.fraction),
            "{events:?}"
        );
        for (id, (degrees, distance)) in places.into_iter().enumerate() {
            let event = events.iter().find(|event| event.kind == struck(id)).unwrap();
            assert_at(event, meeting(degrees, distance, 0.05) / 170.0, 3.0 * distance);
        }
    });
}

#[test]
fn a_tie_goes_to_what_is_nearer_the_hilt() {
    // The blade meets the flat sides of both boxes at once.
    for degrees in [0.0, 20.0, 37.0, 64.0] {
        let place = |distance| turn(degrees) * Pose::translation(distance, 0.0, -0.1);
        let [near, far] =
            [0.4, 0.9].map(|distance| (place(distance).into(), SharedShape::cuboid(0.1, 0.1, 0.1)));
        let swing = swing(sword(), turn(-30.0), turn(90.0));

        let wall_is_near = [near.clone(), far.clone()];
        let events = step_as(&mut swing.clone(), &wall_is_near, first_blocks);
        assert_eq!(outcomes(&events), [blocked(0)], "at {degrees}");
        let events = step_as(&mut swing.clone(), &[far, near], first_blocks);
        assert_eq!(outcomes(&events), [struck(1), blocked(0)], "at {degrees}");
    }
}

#[test]
fn a_blade_that_begins_inside_things_meets_them_from_the_hilt_out() {
    let world = [0.8, 1.1, 0.5, 0.2].map(|x| ball(Vec3::X * x, 0.1));
    let events = step_as(&mut cut(90.0), &world, first_blocks);
    assert_eq!(outcomes(&events), [struck(3), struck(2), blocked(0)]);
}

#[test]
fn a_target_in_front_of_a_long_blocker_is_reached_where_the_blade_enters_it() {
    // The blade enters the wall at 0.3. The small ball lies within it, nearer the hilt than its middle.
    let world =
        [still(Vec3::X * 0.7, SharedShape::cuboid(0.4, 1.0, 1.0)), ball(Vec3::X * 0.4, 0.05)];
    assert_eq!(outcomes(&step_as(&mut cut(10.0), &world, first_blocks)), [blocked(0)]);
}

#[test]
fn a_blocker_spares_what_comes_later_and_leaves_the_pose_for_the_recoil() {
    let world = [60.0, 90.0, 30.0].map(|degrees| ball(polar(degrees, 1.0), 0.1));
    let mut swing = cut(120.0);
    assert!(swing.is_active() && swing.stopped_at().is_none());
    assert_eq!(outcomes(&step_as(&mut swing, &world, first_blocks)), [struck(2), blocked(0)]);
    assert!(!swing.is_active());

    swing.move_to(turn(170.0)).unwrap();
    swing.teleport(turn(90.0)).unwrap();
    assert_eq!(step(&mut swing, &world), []);
    assert_near(swing.stopped_at().unwrap() * Vec3::X, polar(meeting(60.0, 1.0, 0.1), 1.0));

    let mut ended = swing.clone();
    ended.end();
    swing.begin(Pose::IDENTITY).unwrap();
    assert!(ended.stopped_at().is_none() && swing.stopped_at().is_none() && swing.is_active());
}

#[test]
fn an_ignored_collider_neither_blocks_nor_is_struck() {
    let world = [ball(Vec3::ZERO, 0.4), ball(polar(45.0, 1.0), 0.1)];
    let role = |id| if id == 0 { Role::Ignored } else { Role::Target(id) };
    assert_eq!(outcomes(&step_as(&mut cut(90.0), &world, role)), [struck(1)]);
}

#[test]
fn a_shield_that_arrives_too_late_does_not_block() {
    let target = ball(polar(30.0, 1.0), 0.1);
    // It rises through the plane of the swing ahead of the target, early or late in the step.
    for (depth, expected) in [(0.1, blocked(0)), (0.9, struck(1))] {
        let place = polar(15.0, 0.8);
        let shield = moving_ball(place - Vec3::Y * depth, place + Vec3::Y * (1.0 - depth), 0.1);
        let events = step_as(&mut cut(90.0), &[shield, target.clone()], first_blocks);
        assert_eq!(outcomes(&events), [expected]);
    }
}
