//! Blade against blade.

use super::kit::*;
use super::random::{Cut, Hold, Stroke, fault};
use hitsense::melee::{self, Outcome, Role, Swing, Weapon};
use hitsense::parry3d::shape::Capsule;
use hitsense::{Pose, RaysOnly, Vec3};
use oracle::{Blade, Model, TOLERANCE};
use proptest::strategy::Strategy;
use support::scale::scaled;
use support::{any, for_all};

/// A still, upright blade of radius 1 cm, a metre out.
fn guard(degrees: f32) -> Swing<usize> {
    let pose = Pose::from_translation(polar(degrees, 1.0));
    swing(Weapon::blade(-Vec3::Y, Vec3::Y, 0.01).unwrap(), pose, pose)
}

fn fight(swings: &mut [Swing<usize>], world: &[Body]) -> Vec<Event> {
    let mut events = Vec::new();
    melee::step_all(swings, world, STEP, |_, id| first_blocks(id), |_, _| true, &mut events)
        .unwrap();
    events
}

/// Each event's swing and outcome.
fn story(events: &[Event]) -> Vec<(usize, Outcome<usize, usize>)> {
    events.iter().map(|event| (event.swing, event.kind)).collect()
}

fn parried(swing: usize, by: usize) -> (usize, Outcome<usize, usize>) {
    (swing, Outcome::Parried { by })
}

/// The two events of one parry come in either order.
#[track_caller]
fn assert_parry(events: &[Event], [one, other]: [usize; 2]) {
    let mut story = story(events);
    story.sort_by_key(|(swing, _)| *swing);
    assert_eq!(story, [parried(one, other), parried(other, one)]);
    assert_eq!(events[0].fraction, events[1].fraction);
}

#[test]
fn a_parry_stops_both_blades_and_spares_what_lay_ahead() {
    let world = [170.0, 20.0, 80.0].map(|degrees| ball(polar(degrees, 1.0), 0.1));
    let mut swings = [cut(100.0), guard(50.0)];
    let events = fight(&mut swings, &world);
    assert_eq!(story(&events[..1]), [(0, struck(1))]);
    assert_parry(&events[1..], [0, 1]);

    let degrees = meeting(50.0, 1.0, 0.01);
    let [cutter, guarder] =
        [0, 1].map(|swing| *events[1..].iter().find(|e| e.swing == swing).unwrap());
    assert_at(&cutter, degrees / 100.0, 2.0);
    assert_near(cutter.point, polar(degrees, 1.0));
    assert_near(cutter.normal, polar(degrees - 90.0, 1.0));
    assert_near(guarder.normal, -cutter.normal);
    assert_near(cutter.velocity * STEP, polar(degrees + 90.0, 100f32.to_radians()));
    assert_near(guarder.velocity * STEP, -cutter.velocity * STEP);
    assert_near(Vec3::new(cutter.along, guarder.along, 0.0), Vec3::new(1.0 / LENGTH, 0.5, 0.0));
    assert_near(swings[0].stopped_at().unwrap() * Vec3::X, polar(degrees, 1.0));
    assert!(!swings[0].is_active() && !swings[1].is_active());
    assert_eq!(fight(&mut swings, &world), []);
}

#[test]
fn allies_pass_through_each_other() {
    let (mut swings, mut events) = ([guard(30.0), cut(100.0), guard(60.0)], Vec::new());
    let parries = |low, high| {
        assert!(low < high);
        (low, high) != (0, 1)
    };
    let world: &[Body] = &[];
    melee::step_all(&mut swings, world, STEP, |_, _| Role::Ignored, parries, &mut events).unwrap();
    assert_parry(&events, [1, 2]);
    assert!(swings[0].is_active());
}

#[test]
fn of_three_blades_the_first_two_to_meet_stop_and_the_third_goes_on() {
    let mut swings = [guard(70.0), guard(30.0), cut(100.0)];
    assert_parry(&fight(&mut swings, &[]), [1, 2]);
    assert!(swings[0].is_active());
}

#[test]
fn a_blade_that_a_wall_has_stopped_parries_nothing() {
    let mut swings = [cut(100.0), guard(70.0)];
    let events = fight(&mut swings, &[ball(polar(30.0, 1.0), 0.1)]);
    assert_eq!(story(&events), [(0, blocked(0))]);
    assert!(swings[1].is_active());
}

#[test]
fn a_blade_whose_opponent_was_stopped_goes_on_to_strike() {
    // The guard starts inside a wall that is above the plane of the cut.
    let world = [ball(polar(40.0, 1.0) + Vec3::Y, 0.1), ball(polar(80.0, 1.0), 0.1)];
    let events = fight(&mut [cut(100.0), guard(40.0)], &world);
    assert_eq!(story(&events), [(1, blocked(0)), (0, struck(1))]);
}

#[test]
fn a_sheathed_weapon_parries_nothing() {
    let mut swings = [cut(100.0), guard(40.0)];
    swings[1].end();
    assert_eq!(fight(&mut swings, &[]), []);
}

/// Cuts that all pass near the origin.
fn cuts<const N: usize>() -> [impl Strategy<Value = (Cut, Vec3, Hold)>; N] {
    [(); N].map(|()| (any::of::<Cut>(), any::point(0.2), any::one_of([Hold::Screw, Hold::Pivot])))
}

fn strokes<const N: usize>(cuts: [(Cut, Vec3, Hold); N]) -> [Stroke; N] {
    cuts.map(|(cut, place, hold)| Stroke::new(&cut, place, hold))
}

fn ready(stroke: &Stroke) -> Swing<usize> {
    swing(stroke.weapon.clone(), stroke.grips[0], stroke.grips[1])
}

#[test]
fn two_moving_blades_meet_when_the_oracle_says() {
    let mut parries = 0;
    for_all!(1500, [cuts = cuts::<2>()], {
        let pair = strokes(cuts);
        let events = fight(&mut pair.each_ref().map(ready), &[]);
        for (index, (own, other)) in [(&pair[0], &pair[1]), (&pair[1], &pair[0])].iter().enumerate()
        {
            let Blade { hilt, tip, radius } = other.blade;
            let model = Model::new(&Capsule::new(hilt.as_vec3(), tip.as_vec3(), radius as f32));
            let event = events.iter().find(|event| event.swing == index);
            let sweep = own.against(&model, other.motion);
            // Blades that start resting on each other may draw apart, which is tested by itself.
            if event.is_none_or(|event| event.fraction > 0.0) && sweep.gap(0.0).abs() <= 1e-3 {
                return;
            }
            let fault = fault(own, &sweep, event, TOLERANCE);
            assert_eq!(fault, None, "swing {index}: {events:?}");
        }
        parries += events.len() / 2;
    });
    assert!(parries > scaled(200), "only {parries} parries");
}

/// Fights with the swings in this order, and gives the events as if they had not been reordered.
fn fight_in_order(swings: &[Swing<usize>], world: &[Body], order: &[usize]) -> Vec<Event> {
    let mut events =
        fight(&mut order.iter().map(|&at| swings[at].clone()).collect::<Vec<_>>(), world);
    assert!(events.is_sorted_by_key(|event| event.fraction), "{events:?}");
    for event in &mut events {
        event.swing = order[event.swing];
        if let Outcome::Parried { by } = &mut event.kind {
            *by = order[*by];
        }
    }
    // Parries at one instant may be listed in either order.
    events.sort_by_key(|event| match event.kind {
        Outcome::Parried { by } => (event.swing, Some(by)),
        _ => (event.swing, None),
    });
    events
}

#[test]
fn a_brawl_comes_out_the_same_in_any_order() {
    let mut parries = 0;
    for_all!(400, [cuts = cuts::<4>(), balls = any::many(4..=4, any::point(0.8))], {
        let swings = strokes(cuts).each_ref().map(ready);
        let world = Vec::from_iter(balls.into_iter().map(|center| ball(center, 0.15)));
        let expected = fight_in_order(&swings, &world, &[0, 1, 2, 3]);
        for order in [[3, 2, 1, 0], [1, 3, 0, 2], [2, 0, 1, 3]] {
            assert_eq!(fight_in_order(&swings, &world, &order), expected, "{order:?}");
        }
        parries += expected.iter().filter(|e| matches!(e.kind, Outcome::Parried { .. })).count();
    });
    assert!(parries > scaled(200), "only {parries} parries");
}

#[test]
fn a_blade_that_meets_two_at_the_same_instant_does_so_in_any_order() {
    let upright = |x, y| {
        let pose = Pose::translation(x, y, -0.5);
        swing(Weapon::blade(-Vec3::Y, Vec3::Y, 0.01).unwrap(), pose, pose)
    };
    let push = swing(sword(), Pose::IDENTITY, Pose::translation(0.0, 0.0, -1.0));
    // Raised or lowered, the guards are met nearer their own hilts or their tips.
    for raise in [[0.0, 0.0], [0.9, -0.9], [-0.9, 0.9], [0.9, 0.9], [1.005, 1.005]] {
        let swings = [push.clone(), upright(0.4, raise[0]), upright(0.8, raise[1])];
        let expected = fight_in_order(&swings, &[], &[0, 1, 2]);
        assert!(expected.len() >= 2, "{expected:?}");
        for order in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let events = fight_in_order(&swings, &[], &order);
            assert_eq!(story(&events), story(&expected), "raised {raise:?}, {order:?}");
        }
    }
}

#[test]
fn traced_swings_parry_exactly() {
    let world = [ball(polar(80.0, 1.0), 0.1)];
    let (mut swings, mut events) = ([cut(100.0), guard(50.0)], Vec::new());
    let expected = fight(&mut swings.clone(), &world);
    melee::step_all(
        &mut swings,
        &RaysOnly(&world),
        STEP,
        |_, _| Role::Blocker,
        |_, _| true,
        &mut events,
    )
    .unwrap();
    assert_parry(&events, [0, 1]);
    assert_eq!(events, expected);
}
