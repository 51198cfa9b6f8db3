//! A tracker that only looks at what has changed, against one that looks at everything.

use super::kit::cube;
use hitsense::limits::MAX_PAIRS;
use hitsense::overlap::{self, OverlapTracker, PairCache};
use hitsense::{
    Aabb, ColliderId, Error, Joined, Pose, Revision, Scene, ShapeWorld, SharedShape, Vec3,
};
use oracle::Random;
use std::cell::Cell;
use support::scale::scaled;

/// One edit of any kind, to a few things.
fn edit(scene: &mut Scene, ids: &mut Vec<ColliderId>, random: &mut Random) {
    let shape = |random: &mut Random| [cube(), SharedShape::ball(0.6)][random.below(2)].clone();
    let index = random.below(ids.len());
    let (id, pose) = (ids[index], random.pose(5.0));
    match random.below(8) {
        0 => ids.push(scene.insert(shape(random), pose, ()).unwrap()),
        1 => scene.remove(ids.swap_remove(index)).unwrap(),
        2 => scene.teleport(id, pose).unwrap(),
        3 => scene.set_shape(id, shape(random)).unwrap(),
        4 => scene.set_layers(id, random.below(4) as u32).unwrap(),
        _ => scene.move_to(id, random.pose(0.7) * scene.pose(id).unwrap()).unwrap(),
    }
}

#[test]
fn the_events_are_those_of_a_full_search_through_edits_skipped_steps_and_rollbacks() {
    let (mut random, mut scene) = (Random::new(1), Scene::new());
    let mut ids =
        Vec::from_iter((0..150).map(|_| scene.insert(cube(), random.pose(5.0), ()).unwrap()));
    let (mut tracker, mut saved) = (OverlapTracker::new(), (scene.clone(), ids.clone()));
    let (mut events, mut expected, mut count) = (Vec::new(), Vec::new(), 0);
    let (mut mask, mut rule) = (1, 0);
    for step in 0..scaled(600) {
        scene.begin_step();
        let edits = if random.chance(0.02) { 100 } else { random.below(6) };
        (0..edits).for_each(|_| edit(&mut scene, &mut ids, &mut random));
        match random.below(40) {
            0 => saved = (scene.clone(), ids.clone()),
            1 => (scene, ids) = saved.clone(),
            2 => mask = 1 + random.below(3) as u32,
            3 | 4 => rule += 1,
            5..15 => continue,
            _ => {}
        }
        let keep = |one: ColliderId, other: ColliderId| {
            !(one.to_bits() + other.to_bits() + rule).is_multiple_of(5)
        };
        // A copy of the scene is a stranger to the tracker, which then looks at all of it.
        tracker.clone().step(&scene.clone().view(mask), keep, &mut expected).unwrap();
        tracker.step(&scene.view(mask), keep, &mut events).unwrap();
        assert_eq!(events, expected, "step {step}");
        count += events.len();
    }
    assert!(count > scaled(1000), "{count}");
}

#[test]
fn the_same_holds_for_two_scenes_that_are_joined() {
    let mut random = Random::new(3);
    let mut halves = [(); 2].map(|()| {
        let mut scene = Scene::new();
        let ids =
            Vec::from_iter((0..80).map(|_| scene.insert(cube(), random.pose(5.0), ()).unwrap()));
        (scene, ids)
    });
    let (mut tracker, mut events, mut expected) = (OverlapTracker::new(), Vec::new(), Vec::new());
    for step in 0..100 {
        for (scene, ids) in &mut halves {
            scene.begin_step();
            (0..random.below(4)).for_each(|_| edit(scene, ids, &mut random));
        }
        let [(one, _), (other, _)] = &halves;
        let strangers = Joined(one.clone(), other.clone());
        tracker.clone().step(&strangers, |_, _| true, &mut expected).unwrap();
        tracker.step(&Joined(one, other), |_, _| true, &mut events).unwrap();
        assert_eq!(events, expected, "step {step}");
    }
    let (world, mut revision) = (Joined(&halves[0].0, &halves[1].0), Revision::default());
    assert_eq!([(); 2].map(|()| world.changes(&mut revision, &mut |_| {})), [false, true]);
}

#[test]
fn still_things_that_touch_are_set_aside_and_come_back_when_one_is_edited_or_the_filter_changes() {
    let (mut random, mut scene) = (Random::new(2), Scene::new());
    let mut ids =
        Vec::from_iter((0..500).map(|_| scene.insert(cube(), random.pose(5.0), ()).unwrap()));
    let runner = scene.insert(SharedShape::ball(0.6), Pose::IDENTITY, ()).unwrap();
    let (mut tracker, mut events, mut expected, mut rule) =
        (OverlapTracker::new(), Vec::new(), Vec::new(), 0);
    for step in 0..scaled(150) {
        scene.begin_step();
        scene.move_to(runner, random.pose(5.0)).unwrap();
        match random.below(12) {
            0 => edit(&mut scene, &mut ids, &mut random),
            1 => rule += 1,
            _ => {}
        }
        let keep = |one: ColliderId, other: ColliderId| {
            !(one.to_bits() + other.to_bits() + rule).is_multiple_of(5)
        };
        let mut thorough = tracker.clone();
        thorough.step(&scene.clone(), keep, &mut expected).unwrap();
        tracker.step(&scene, keep, &mut events).unwrap();
        assert_eq!(events, expected, "step {step}");
        assert!(tracker == thorough && tracker.pairs().is_sorted() && tracker.pairs().len() > 200);
    }
}

#[test]
fn too_many_things_in_one_place_are_refused_and_the_tracker_goes_on() {
    let (mut scene, mut tracker, mut events) = (Scene::new(), OverlapTracker::new(), Vec::new());
    let shape = cube();
    let park = |scene: &mut Scene| scene.insert(shape.clone(), Pose::IDENTITY, ()).unwrap();
    (0..2).for_each(|_| _ = park(&mut scene));
    tracker.step(&scene, |_, _| true, &mut events).unwrap();
    let (parked, before, asked) =
        (Vec::from_iter((0..20_000).map(|_| park(&mut scene))), tracker.clone(), Cell::new(false));

    let memory = allocation_counter::measure(|| {
        let refused = tracker.step(&scene, |_, _| asked.replace(true), &mut events);
        assert!(
            matches!(refused, Err(Error::BeyondLimit { limit: "MAX_PAIRS", .. })),
            "{refused:?}"
        );
    });
    assert!(
        tracker == before && !asked.get() && memory.bytes_max < 32 * MAX_PAIRS as u64,
        "{memory:?}"
    );
    parked.into_iter().for_each(|id| scene.remove(id).unwrap());
    tracker.step(&scene, |_, _| true, &mut events).unwrap();
    assert_eq!((events.len(), tracker.pairs().len()), (0, 1));

    let boxes = vec![Aabb::new(Vec3::ZERO, Vec3::ONE); 3000];
    assert!(overlap::pairs(&boxes, &mut PairCache::new()).is_err());
}
