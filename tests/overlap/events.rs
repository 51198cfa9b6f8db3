//! Begin and end events with known answers.

use super::kit::{Watched, along, cube};
use hitsense::overlap::Change::{Began, Ended};
use hitsense::overlap::OverlapTracker;
use hitsense::parry3d::shape::{Cuboid, TriMesh};
use hitsense::{Error, Joined, JoinedId, Pose, SharedShape, Vec3};
use support::disguise::{Custom, Shows};

fn gate() -> SharedShape {
    SharedShape::cuboid(0.05, 1.0, 1.0)
}

#[test]
fn an_overlap_ends_once_when_a_party_is_removed() {
    let mut world = Watched::default();
    let (stays, goes) = (world.add(cube(), 0.0), world.add(cube(), 0.5));
    let began = world.expect(&[(Began, 1.0)])[0];
    assert!(world.tracker.overlaps_of(stays).eq([goes]));
    world.scene.remove(goes);
    let ended = world.expect(&[(Ended, 1.0)])[0];
    assert_eq!([began, ended].map(|event| (event.first, event.second)), [(stays, goes); 2]);
    world.expect(&[]);
    assert_eq!(world.tracker.pairs().len(), 0);
}

#[test]
fn a_reused_slot_is_a_new_object() {
    let mut world = Watched::default();
    let (zone, old) = (world.add(cube(), 0.0), world.add(cube(), 0.5));
    world.step();
    world.scene.remove(old);
    let new = world.add(cube(), 0.5);
    let events = world.expect(&[(Ended, 1.0), (Began, 1.0)]);
    assert_eq!([events[0].other(zone), events[1].other(zone)], [Some(old), Some(new)]);
    assert_eq!(events[0].other(new), None);
}

#[test]
fn a_change_of_layers_ends_an_overlap_and_begins_it_again() {
    let mut world = Watched::default();
    let (_, ghost) = (world.add(cube(), 0.0), world.add(cube(), 0.5));
    for (layers, change) in [(1, Began), (2, Ended), (3, Began)] {
        world.scene.set_layers(ghost, layers).unwrap();
        world.expect(&[(change, 1.0)]);
        world.expect(&[]);
    }
}

#[test]
fn a_fast_ball_that_passes_through_a_thin_trigger_begins_and_ends() {
    let mut world = Watched::default();
    let (_, ball) = (world.add(gate(), 0.0), world.add(SharedShape::ball(0.05), -1.5));
    for (x, expected) in [(-0.5, &[][..]), (0.5, &[(Began, 0.4), (Ended, 0.6)]), (1.5, &[])] {
        world.scene.move_to(ball, along(x)).unwrap();
        world.expect(expected);
    }
}

#[test]
fn a_ball_that_stops_in_a_trigger_begins_in_one_step_and_ends_in_a_later_one() {
    let mut world = Watched::default();
    let (_, ball) = (world.add(gate(), 0.0), world.add(SharedShape::ball(0.05), -1.0));
    for (x, expected) in [(0.0, &[(Began, 0.9)][..]), (0.05, &[]), (0.55, &[(Ended, 0.1)])] {
        world.scene.move_to(ball, along(x)).unwrap();
        world.expect(expected);
    }
}

#[test]
fn a_trigger_that_moves_over_a_still_capsule_begins_and_ends() {
    let mut world = Watched::default();
    let (_, laser) = (world.add(SharedShape::capsule_y(0.5, 0.15), 0.0), world.add(gate(), 1.0));
    world.scene.move_to(laser, along(-1.0)).unwrap();
    world.expect(&[(Began, 0.4), (Ended, 0.6)]);
}

#[test]
fn a_ball_that_crosses_only_the_bounds_of_a_trigger_is_not_reported() {
    for (offset, expected) in [(0.8, &[][..]), (0.7, &[(Began, 0.45), (Ended, 0.55)])] {
        let mut world = Watched::default();
        world.add(SharedShape::ball(0.9), 0.0);
        let at = |x| Pose::translation(x, offset, offset);
        let ball = world.scene.insert(SharedShape::ball(0.1), at(-2f32.sqrt()), ()).unwrap();
        world.scene.move_to(ball, at(2f32.sqrt())).unwrap();
        world.expect(expected);
    }
}

#[test]
fn a_teleport_passes_nothing_and_ends_what_it_leaves() {
    let mut world = Watched::default();
    let (_, ball) = (world.add(gate(), 0.0), world.add(SharedShape::ball(0.05), -1.0));
    for (x, expected) in [(1.0, &[][..]), (0.0, &[(Began, 1.0)]), (9.0, &[(Ended, 1.0)])] {
        world.scene.teleport(ball, along(x)).unwrap();
        world.expect(expected);
    }
}

#[test]
fn a_fast_body_of_any_convex_shape_or_a_compound_is_swept_through_a_thin_trigger() {
    let corners = [Vec3::X, -Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * 0.2);
    let wheel = |x| (along(x), SharedShape::cuboid(0.1, 0.1, 0.1));
    for shape in [
        SharedShape::cuboid(0.2, 0.3, 0.4),
        SharedShape::round_cuboid(0.1, 0.3, 0.4, 0.1),
        SharedShape::cylinder(0.5, 0.2),
        SharedShape::cone(0.5, 0.2),
        SharedShape::convex_hull(&corners).unwrap(),
        SharedShape::compound(vec![wheel(-0.1), wheel(0.1)]),
    ] {
        let surface = SharedShape::new(TriMesh::from(Cuboid::new(Vec3::new(0.05, 1.0, 1.0))));
        for trigger in [gate(), surface, SharedShape::compound(vec![(Pose::IDENTITY, gate())])] {
            let mut world = Watched::default();
            let (_, body) = (world.add(trigger, 0.0), world.add(shape.clone(), -1.0));
            world.scene.move_to(body, along(1.0)).unwrap();
            world.expect(&[(Began, 0.375), (Ended, 0.625)]);
        }
    }
}

#[test]
fn at_one_instant_leaving_comes_before_entering() {
    for (from, to) in [(-1.0, 1.0), (1.0, -1.0)] {
        for way in ["teleport", "teleport and walk", "walk"] {
            // The rooms are as far apart as the player is wide.
            let mut world = Watched::default();
            _ = [-1.0, 1.0].map(|x| world.add(SharedShape::cuboid(0.75, 1.0, 1.0), x));
            let player = world.add(SharedShape::capsule_y(0.5, 0.25), from);
            world.step();
            if way.contains("teleport") {
                world.scene.teleport(player, along(to)).unwrap();
            }
            if way.contains("walk") {
                world.scene.move_to(player, along(to * 1.1)).unwrap();
            }
            let events = world.step();
            assert!(events.iter().map(|event| event.kind).eq([Ended, Began]), "{way}: {events:?}");
            assert!((events[1].fraction - events[0].fraction) < 1e-4, "{way}: {events:?}");
        }
    }
}

#[test]
fn checkpoints_are_reported_in_the_order_in_which_they_are_passed() {
    let mut world = Watched::default();
    let [last, first] = [7.0, 2.0].map(|x| world.add(gate(), x));
    let car = world.add(SharedShape::ball(0.45), 0.0);
    world.scene.move_to(car, along(10.0)).unwrap();
    let events = world.expect(&[(Began, 0.15), (Ended, 0.25), (Began, 0.65), (Ended, 0.75)]);
    assert!(events.iter().map(|event| event.other(car)).eq([first, first, last, last].map(Some)));
}

#[test]
fn things_in_two_joined_worlds_overlap_though_their_ids_are_equal() {
    let (zones, bodies) = ([(along(0.0), cube())], [(along(1.0), cube())]);
    let mut tracker = OverlapTracker::new();
    tracker.step(&Joined(&zones, &bodies), |_, _| true, &mut Vec::new()).unwrap();
    assert!(tracker.pairs().eq([(JoinedId::First(0), JoinedId::Second(0))]));
}

#[test]
fn a_pair_that_cannot_be_tested_is_an_error_that_changes_nothing() {
    let opaque = || SharedShape::new(Custom(cube(), Shows::Nothing));
    for shape in [opaque(), SharedShape::compound(vec![(Pose::IDENTITY, opaque())])] {
        let mut world = Watched::default();
        let (zone, ball) = (world.add(shape, 0.0), world.add(SharedShape::ball(0.1), -0.5));
        let mut events = world.expect(&[(Began, 1.0)]);
        world.scene.remove(ball);
        let stranger = world.add(cube(), 0.5);

        let Watched { scene, tracker } = &mut world;
        assert_eq!(tracker.step(scene, |_, _| true, &mut events), Err(Error::UnsupportedPair));
        assert!(events[0].kind == Began && tracker.pairs().eq([(zone, ball)]));

        tracker.step(scene, |one, other| ![one, other].contains(&stranger), &mut events).unwrap();
        assert!(events.iter().map(|event| (event.kind, event.second)).eq([(Ended, ball)]));
    }
}

#[test]
fn a_warm_tracker_allocates_nothing() {
    let mut world = Watched::default();
    let shapes = [cube(), SharedShape::ball(0.6), SharedShape::cone(0.5, 0.5)];
    let ids: Vec<_> =
        shapes.iter().cycle().take(90).map(|shape| world.add(shape.clone(), 0.0)).collect();
    let (mut events, mut seen) = (Vec::new(), 0);
    let mut run = || {
        for spacing in [0.7, 3.0, 0.4, 1.1] {
            world.scene.begin_step();
            for (index, &id) in ids.iter().enumerate() {
                world.scene.move_to(id, along(index as f32 * spacing)).unwrap();
            }
            world.tracker.step(&world.scene, |_, _| true, &mut events).unwrap();
            seen += events.len();
        }
    };
    (0..3).for_each(|_| run());
    assert_eq!(allocation_counter::measure(run).count_total, 0);
    assert!(seen > 1000);
}
