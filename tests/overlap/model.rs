//! A tracker on a changing scene, against a model of balls and cubes that do not turn.
//!
//! Everything is on a grid, so exact touches are common and all other gaps are plain.

use hitsense::overlap::{Change, OverlapTracker};
use hitsense::{ColliderId, Pose, Scene, SharedShape, Vec3};
use oracle::{DVec3, Random};
use std::collections::{BTreeMap, BTreeSet};
use support::scale::scaled;

/// Metres. Far under any gap that the grid allows.
const TOUCH: f64 = 1e-7;

#[derive(Clone, Copy, Debug)]
struct Thing {
    is_ball: bool,
    size: f64,
    layers: u32,
    start: Vec3,
    end: Vec3,
}

fn gap(things: [Thing; 2], fraction: f64) -> f64 {
    let [here, there] = things.map(|it| it.start.as_dvec3().lerp(it.end.as_dvec3(), fraction));
    let size =
        |round| things.iter().filter(|it| it.is_ball == round).map(|it| it.size).sum::<f64>();
    ((here - there).abs() - size(false)).max(DVec3::ZERO).length() - size(true)
}

/// The gap is convex in time, so a ternary search finds the least.
fn least_gap(things: [Thing; 2]) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while high - low > 1e-9 {
        let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        if gap(things, left) < gap(things, right) { high = right } else { low = left }
    }
    gap(things, low)
}

fn stir(scene: &mut Scene, things: &mut BTreeMap<ColliderId, Thing>, random: &mut Random) {
    let place = |random: &mut Random| random.point(8.0).round() / 4.0;
    scene.begin_step();
    things.retain(|&id, _| random.chance(0.93) || scene.remove(id).is_none());
    for _ in 0..random.below(4) {
        let (is_ball, size, at) = (random.chance(0.5), [0.25, 0.5][random.below(2)], place(random));
        let shape =
            if is_ball { SharedShape::ball(size) } else { SharedShape::cuboid(size, size, size) };
        let id = scene.insert(shape, Pose::from_translation(at), ()).unwrap();
        things.insert(id, Thing { is_ball, size: size.into(), layers: 1, start: at, end: at });
    }
    for (&id, thing) in things {
        thing.start = thing.end;
        if random.chance(0.05) {
            thing.start = place(random);
            thing.end = thing.start;
            scene.teleport(id, Pose::from_translation(thing.end)).unwrap();
        }
        if random.chance(0.3) {
            let nearby = thing.start + random.point(1.0).round() / 4.0;
            thing.end = if random.chance(0.7) { nearby } else { place(random) };
            scene.move_to(id, Pose::from_translation(thing.end)).unwrap();
        }
        if random.chance(0.05) {
            thing.layers = random.below(4) as u32;
            scene.set_layers(id, thing.layers).unwrap();
        }
    }
}

#[test]
fn events_follow_the_model_through_inserts_moves_teleports_layers_and_removals() {
    let (mut random, mut scene, mut things) = (Random::new(1), Scene::new(), BTreeMap::new());
    let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
    let (mut before, mut passes) = (BTreeSet::new(), 0);
    for step in 0..scaled(2500) {
        stir(&mut scene, &mut things, &mut random);
        let keep = |one, other| things[&one].layers & things[&other].layers != 0;
        tracker.step(&scene, keep, &mut events).unwrap();

        let (mut now, mut expected) = (BTreeSet::new(), BTreeMap::new());
        for (&first, &one) in &things {
            for (&second, &other) in things.range(first..).skip(1) {
                let (pair, both) = ((first, second), [one, other]);
                if !keep(first, second) {
                } else if gap(both, 1.0) <= TOUCH {
                    now.insert(pair);
                } else if !before.contains(&pair) && least_gap(both) <= TOUCH {
                    expected.insert(pair, vec![Change::Began, Change::Ended]);
                    passes += 1;
                }
            }
        }
        expected.extend(now.difference(&before).map(|&pair| (pair, vec![Change::Began])));
        expected.extend(before.difference(&now).map(|&pair| (pair, vec![Change::Ended])));

        let mut got = BTreeMap::<_, Vec<_>>::new();
        for event in &events {
            got.entry((event.first, event.second)).or_default().push(event.kind);
        }
        assert_eq!(got, expected, "step {step}");
        assert!(events.is_sorted_by_key(|event| event.fraction));
        assert!(tracker.pairs().eq(now.iter().copied()));
        for &id in things.keys() {
            let others =
                things.keys().filter(|&&other| now.contains(&(id.min(other), id.max(other))));
            assert!(tracker.overlaps_of(id).eq(others.copied()));
        }
        before = now;
    }
    assert!(passes > scaled(1000), "only {passes} passes right through");
}
