//! Rectangles, alone and in a tracker.

use hitsense::Vec2;
use hitsense::overlap::{self, Change, OverlapTracker, PairCache, Rect};
use oracle::Random;
use std::collections::BTreeSet;
use support::scale::scaled;

fn tile(x: f32, y: f32) -> Rect {
    Rect::from_min_max(Vec2::new(x, y), Vec2::new(x + 1.0, y + 1.0))
}

fn bad_rects() -> [Rect; 4] {
    let ends = [(0.6, 0.4), (f32::NAN, 1.0), (0.0, f32::INFINITY), (-1e8, 1.0)];
    ends.map(|(low, high)| Rect::from_min_max(Vec2::new(low, 0.0), Vec2::new(high, 1.0)))
}

/// Whether `other` overlaps the tile at the origin, which every way of asking must agree on.
#[track_caller]
fn touches_first_tile(other: Rect) -> bool {
    let (own, mut memory) = (tile(0.0, 0.0), PairCache::new());
    let answers = [
        other.overlaps(&own),
        overlap::pairs(&[own, other], &mut memory).unwrap() == [(0, 1)],
        overlap::pairs_between(&[own], &[other], &mut memory).unwrap() == [(0, 0)],
        overlap::pairs_between(&[other], &[own], &mut memory).unwrap() == [(0, 0)],
    ];
    assert_eq!(answers, [own.overlaps(&other); 4]);
    answers[0]
}

#[test]
fn rectangles_that_share_only_an_edge_or_a_corner_overlap() {
    for other in [tile(1.0, 0.0), tile(0.5, -1.0), tile(1.0, 1.0), Rect::default()] {
        assert!(touches_first_tile(other));
    }
    assert!(!touches_first_tile(tile(1f32.next_up(), 0.0)));
}

#[test]
fn a_rectangle_gives_back_its_centre_and_size_and_holds_its_edge() {
    let rect = Rect::from_center_size(Vec2::new(1.0, -2.0), Vec2::new(4.0, 6.0));
    assert_eq!((rect.min, rect.max), (Vec2::new(-1.0, -5.0), Vec2::new(3.0, 1.0)));
    assert_eq!((rect.center(), rect.size()), (Vec2::new(1.0, -2.0), Vec2::new(4.0, 6.0)));
    assert!(rect.contains(rect.max) && !rect.contains(Vec2::new(0.0, 1.01)));
}

#[test]
fn a_bad_rectangle_overlaps_nothing_and_a_tracker_refuses_it() {
    let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
    let good = [(0u32, tile(0.0, 0.0)), (1, tile(0.5, 0.0))];
    tracker.step_rects(good, |_, _| true, &mut events).unwrap();
    for bad in bad_rects() {
        assert!(!touches_first_tile(bad));
        assert!(tracker.step_rects([good[0], (1, bad)], |_, _| true, &mut events).is_err());
        assert!(events.len() == 1 && tracker.pairs().eq([(0, 1)]));
    }
}

#[test]
fn events_are_the_differences_between_sets_of_pairs() {
    let mut random = Random::new(1);
    let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
    let (mut things, mut before, mut seen) = (Vec::new(), BTreeSet::new(), 0);
    for step in 0..scaled(3000) as u32 {
        // An id is a slot and a generation, and may own several rectangles.
        things.retain(|_| random.chance(0.95));
        for _ in 0..random.below(5) {
            things.push(((random.below(4) as u32, step), random.point(4.0).round()));
        }
        things.iter_mut().for_each(|thing| thing.1 += random.point(0.6).round());
        things.reverse();
        let keep = |one: (u32, u32), other: (u32, u32)| (one.0 + 2 * other.0 + step / 7) % 5 < 4;
        let rects = things.iter().map(|&(id, at)| (id, tile(at.x, at.y)));
        tracker.step_rects(rects, keep, &mut events).unwrap();

        let mut now = BTreeSet::new();
        for &(one, here) in &things {
            for &(other, there) in &things {
                let touch = (here - there).truncate().abs().max_element() <= 1.0;
                now.extend((one < other && touch && keep(one, other)).then_some((one, other)));
            }
        }
        let change = |pair| if now.contains(pair) { Change::Began } else { Change::Ended };
        let expected = now.symmetric_difference(&before).map(|pair| (change(pair), *pair));
        assert!(events.iter().map(|event| (event.kind, (event.first, event.second))).eq(expected));
        assert!(tracker.pairs().eq(now.iter().copied()));
        (before, seen) = (now, seen + events.len());
    }
    assert!(seen > scaled(30_000), "only {seen} events");
}
