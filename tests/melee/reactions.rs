//! The game decides each contact, and a wielder's hand may be through a door.

use super::kit::*;
use hitsense::melee::{self, Grip, Outcome, Reaction, Role, Swing, Weapon};
use hitsense::{Pose, SharedShape, Vec3};
use oracle::Mesh;
use support::route::routed;

/// Goes on along what faces up, and stops at anything else that blocks.
fn scrape_floors(event: &Event) -> Reaction {
    if matches!(event.kind, Outcome::Blocked { .. }) && event.normal.y < 0.7 {
        Reaction::Stop
    } else {
        Reaction::GoOn
    }
}

/// A floor along +X with these heights a metre apart, and a wall at its end, as one mesh.
fn corridor(heights: &[f32]) -> Body {
    let mut rungs =
        Vec::from_iter(heights.iter().zip(0u8..).map(|(&y, x)| Vec3::new(x.into(), y, 0.0)));
    rungs.push(rungs[rungs.len() - 1].with_y(3.0));
    let vertices = rungs.iter().flat_map(|rung| [rung.with_z(-1.0), rung.with_z(1.3)]).collect();
    let indices = (0..heights.len() as u32)
        .flat_map(|quad| [[0, 1, 2], [1, 3, 2]].map(|corners| corners.map(|at| at + 2 * quad)));
    still(Vec3::ZERO, Mesh { vertices, indices: indices.collect() }.shape())
}

/// Drags a blade's tip 20 cm deep toward the wall at x = 4. Fractions are of the whole way.
fn drag(world: &[Body], steps: u8, is_traced: bool) -> Vec<Event> {
    let at = |share: f32| Pose::translation(0.5 + 4.0 * share, (1.1 - 3.0 * share).max(0.8), 0.0);
    let mut swings = [swing(Weapon::blade(Vec3::ZERO, -Vec3::Y, 0.01).unwrap(), at(0.0), at(0.0))];
    let (mut all, mut events) = (Vec::new(), Vec::new());
    for index in 0..steps {
        let share = |fraction: f32| (f32::from(index) + fraction) / f32::from(steps);
        swings[0]
            .move_through((1..=10).map(|key| key as f32 / 10.0).map(|key| (key, at(share(key)))))
            .unwrap();
        melee::step_all_with(
            &mut swings,
            &*routed(world, is_traced),
            STEP,
            |_, _| Role::Blocker,
            scrape_floors,
            &mut events,
        )
        .unwrap();
        events.iter_mut().for_each(|event| event.fraction = share(event.fraction));
        all.append(&mut events);
    }
    all
}

#[test]
fn a_blade_scrapes_a_floor_once_and_stops_at_the_wall_whatever_they_are_made_of() {
    let block =
        |x, y, half_height| still(Vec3::new(x, y, 0.0), SharedShape::cuboid(0.5, half_height, 1.0));
    let tiles =
        [0.5, 1.5, 2.5, 3.5].map(|x| block(x, -0.5, 0.5)).into_iter().chain([block(4.5, 1.0, 2.0)]);
    let tiles = Vec::from_iter(tiles);
    let compound = SharedShape::compound(
        tiles.iter().map(|(motion, shape)| (motion.end(), shape.clone())).collect(),
    );
    for (number, world) in [vec![corridor(&[0.0; 5])], tiles, vec![still(Vec3::ZERO, compound)]]
        .into_iter()
        .enumerate()
    {
        for (steps, is_traced) in [(1, false), (40, false), (1, true), (40, true)] {
            let events = drag(&world, steps, is_traced);
            let [scrape, block] = events[..] else {
                panic!("{number}, {steps}, {is_traced}: {events:#?}")
            };
            assert!(matches!(
                (scrape.kind, block.kind),
                (Outcome::Scraped { .. }, Outcome::Blocked { .. })
            ));
            let within = if is_traced { 0.05 } else { MILLIMETRE } / 4.0;
            assert!(
                (scrape.fraction - 0.03).abs() <= within
                    && (block.fraction - 3.49 / 4.0).abs() <= within,
                "{number}, {steps}, {is_traced}: {events:#?}"
            );
        }
    }
}

#[test]
fn the_far_side_of_a_gap_is_not_the_surface_that_was_scraped() {
    let tiles =
        [0.7, 3.0].map(|x| still(Vec3::new(x, -0.5, 0.0), SharedShape::cuboid(0.5, 0.5, 1.0)));
    for (steps, is_traced) in [(1, false), (40, false), (1, true), (40, true)] {
        let events = drag(&tiles, steps, is_traced);
        assert_eq!(events.len(), 2, "{steps} steps, traced {is_traced}: {events:?}");
        assert!((events[1].point.x - 2.5).abs() < 1e-3 && events[1].normal.x < -0.99, "{events:?}");
    }
}

#[test]
fn uneven_ground_is_scraped_by_its_faces_as_far_as_the_wall() {
    for (steps, is_traced) in [(1, false), (40, false), (40, true)] {
        let events = drag(&[corridor(&[0.0, 0.05, -0.05, 0.1, 0.0])], steps, is_traced);
        let (last, scrapes) = events.split_last().unwrap();
        assert!(last.kind == blocked(0) && (last.point.x - 4.0).abs() < MILLIMETRE, "{events:#?}");
        assert!(
            (1..=8).contains(&scrapes.len()) && scrapes.iter().all(|scrape| scrape.normal.y > 0.98)
        );
    }
}

fn step_with(
    swings: &mut [Swing<usize>],
    world: &[Body],
    react: impl FnMut(&Event) -> Reaction,
) -> Vec<Event> {
    let mut events = Vec::new();
    melee::step_all_with(swings, world, STEP, |_, id| Role::Target(id), react, &mut events)
        .unwrap();
    events
}

#[test]
fn a_strike_can_be_ignored_or_can_stop_the_swing() {
    let (world, mut swings) =
        ([20.0, 40.0, 60.0, 80.0].map(|degrees| ball(polar(degrees, 1.0), 0.1)), [cut(90.0)]);
    let mut answers = [Reaction::Ignore, Reaction::GoOn, Reaction::Stop].into_iter();
    assert_eq!(
        outcomes(&step_with(&mut swings, &world, |_| answers.next().unwrap())),
        [struck(1), struck(2)]
    );
    assert_near(swings[0].stopped_at().unwrap() * Vec3::X, polar(meeting(60.0, 1.0, 0.1), 1.0));
}

#[test]
fn a_heavy_blow_goes_on_through_a_guard_that_it_stops() {
    let guard = Pose::from_translation(polar(30.0, 1.0));
    let mut swings = [cut(31.0), swing(blade(0.0, 0.0, 0.1), guard, guard)];
    let world = [ball(polar(70.0, 1.0), 0.1)];
    let heavy_wins = |event: &Event| if event.swing == 0 { Reaction::GoOn } else { Reaction::Stop };
    let mut events = step_with(&mut swings, &world, heavy_wins);
    events.sort_by_key(|event| event.swing);
    assert!(matches!(
        outcomes(&events)[..],
        [Outcome::Clashed { with: 1, .. }, Outcome::Parried { by: 0 }]
    ));
    // The guard is raised again while the blade is still in it, which is no new clash.
    swings[1].begin(guard).and(swings[0].move_to(turn(90.0))).unwrap();
    assert_eq!(outcomes(&step_with(&mut swings, &world, heavy_wins)), [struck(0)]);
}

#[test]
fn nothing_is_struck_through_a_door_that_the_hand_has_clipped() {
    let world = |door_reach| {
        [
            still(Vec3::X * 0.325, SharedShape::cuboid(0.025, 1.0, door_reach)),
            ball(Vec3::X * 1.1, 0.3),
        ]
    };
    let outcome = |door_reach, wielder: Option<Vec3>, is_traced| {
        let grip = |degrees| {
            wielder.map_or(turn(degrees).into(), |at| Grip::from(turn(degrees)).wielder(at))
        };
        let (mut swing, mut events) =
            (swing(blade(0.5, 1.2, 0.01), grip(-35.0), grip(35.0)), Vec::new());
        Swing::step(
            &mut swing,
            &*routed(&world(door_reach), is_traced),
            STEP,
            first_blocks,
            &mut events,
        )
        .unwrap();
        only(events).kind
    };
    for is_traced in [false, true] {
        assert_eq!(outcome(1.0, None, is_traced), struck(1));
        assert_eq!(outcome(1.0, Some(Vec3::ZERO), is_traced), blocked(0));
        // A post that the arm reaches past hides nothing.
        assert_eq!(outcome(0.02, Some(Vec3::ZERO), is_traced), struck(1));
    }
}

#[test]
fn a_clipped_door_is_scraped_once_at_any_step_rate() {
    let door = still(Vec3::X * 0.325, SharedShape::cuboid(0.025, 1.0, 1.0));
    let (world, grip) =
        ([door, ball(Vec3::X * 1.1, 0.3)], |at| Grip::from(turn(at)).wielder(Vec3::ZERO));
    for steps in [1_u8, 8, 64] {
        let (mut swings, mut kinds) =
            ([swing(blade(0.5, 1.2, 0.01), grip(-35.0), grip(-35.0))], Vec::new());
        for step in 1..=steps {
            let (role, mut events) = (|_, id| first_blocks(id), Vec::new());
            swings[0].move_to(grip(70.0 * f32::from(step) / f32::from(steps) - 35.0)).unwrap();
            melee::step_all_with(&mut swings, &world, STEP, role, |_| Reaction::GoOn, &mut events)
                .unwrap();
            kinds.extend(events.iter().map(|event| event.kind));
        }
        assert!(
            matches!(kinds[..], [Outcome::Scraped { collider: 0, .. }]),
            "{kinds:?} in {steps} steps"
        );
    }
}
