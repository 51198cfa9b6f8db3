//! Pairs among boxes and rectangles, against the loop over all pairs.

use hitsense::overlap::{self, Bounded, PairCache, Rect};
use hitsense::{Aabb, Vec3};
use oracle::Random;
use support::scale::scaled;

/// Places the box with this index.
type Layout = fn(&mut Random, usize) -> Aabb;

fn all_pairs(firsts: &[Aabb], seconds: &[Aabb]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (first, one) in firsts.iter().enumerate() {
        for (second, other) in seconds.iter().enumerate() {
            let meet = |axis| {
                let lows = [one.mins[axis], other.mins[axis]];
                lows.iter().all(|&low| low <= one.maxs[axis] && low <= other.maxs[axis])
            };
            pairs.extend((0..3).all(meet).then_some((first, second)));
        }
    }
    pairs
}

/// Checks both functions, and gives the number of pairs.
fn check(things: &[impl Bounded], split: usize, [within, between]: &mut [PairCache; 2]) -> usize {
    let boxes: Vec<_> = things.iter().map(Bounded::bounds).collect();
    let mut expected = all_pairs(&boxes, &boxes);
    expected.retain(|(first, second)| first < second);
    assert_eq!(overlap::pairs(things, within).unwrap(), expected);
    assert_eq!(
        overlap::pairs_between(&things[..split], &things[split..], between).unwrap(),
        all_pairs(&boxes[..split], &boxes[split..])
    );
    expected.len()
}

/// Keeps the same memory while things drift, jump, turn bad, come and go.
fn agrees_with_the_loop(layout: Layout) {
    let (mut random, mut found) = (Random::new(1), 0);
    let mut memory = [PairCache::new(), PairCache::new()];
    for round in 0..scaled(40) {
        let count = if round < 10 { round } else { random.scale(10.0, 500.0) as usize };
        let mut boxes: Vec<_> = (0..count).map(|index| layout(&mut random, index)).collect();
        let split = random.below(count + 1);
        for unrest in [0.02, 0.02, 1.0, 0.0] {
            found += check(&boxes, split, &mut memory);
            for each in &mut boxes {
                if random.chance(unrest) {
                    let index = random.below(count);
                    *each = layout(&mut random, index);
                } else if random.chance(0.01) {
                    each.maxs.x = [f32::NAN, each.mins.x - 1.0][random.below(2)];
                } else if random.chance(0.3) {
                    *each = each.translated(random.point(0.1));
                }
            }
        }
        let flat = |each: &Aabb| Rect::from_min_max(each.mins.truncate(), each.maxs.truncate());
        check(&boxes.iter().map(flat).collect::<Vec<_>>(), split, &mut memory);
        memory.swap(0, 1);
    }
    assert!(found > scaled(1000), "only {found} pairs");
}

fn scattered(random: &mut Random, _: usize) -> Aabb {
    Aabb::from_half_extents(random.point(8.0), random.point(1.0).abs())
}

#[test]
fn scattered_things() {
    agrees_with_the_loop(scattered);
}

#[test]
fn tight_clusters_far_apart() {
    agrees_with_the_loop(|random, index| {
        let cluster = Random::new(index as u64 % 5).point(1e5);
        Aabb::from_half_extents(cluster + random.point(1.0), Vec3::splat(0.2))
    });
}

#[test]
fn things_lined_up_edge_to_edge() {
    agrees_with_the_loop(|_, index| {
        Aabb::from_half_extents(Vec3::AXES[index % 3] * (index / 3) as f32, Vec3::splat(0.5))
    });
}

#[test]
fn sizes_from_a_millimetre_to_a_thousand_kilometres() {
    agrees_with_the_loop(|random, _| {
        let half = Vec3::from([(); 3].map(|()| random.scale(1e-3, 1e6)));
        Aabb::from_half_extents(random.unit_vector() * random.scale(1e-3, 1e6), half)
    });
}

#[test]
fn points_all_in_one_place() {
    agrees_with_the_loop(|_, _| Aabb::new(Vec3::ONE, Vec3::ONE));
}

#[test]
fn warm_memory_allocates_nothing() {
    let mut random = Random::new(2);
    let frames = [(); 3].map(|()| Vec::from_iter((0..500).map(|_| scattered(&mut random, 0))));
    let (mut memory, mut found) = (PairCache::new(), 0);
    let mut run = || {
        frames.iter().for_each(|boxes| found += overlap::pairs(boxes, &mut memory).unwrap().len());
    };
    (0..3).for_each(|_| run());
    assert_eq!(allocation_counter::measure(run).count_total, 0);
    assert!(found > 1000);
}
