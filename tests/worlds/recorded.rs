//! A recording world changes no answer, and notes each query once.

use super::slice::{any_bodies, build, plain, queries};
use hitsense::draw::Color;
use hitsense::{
    Aabb, Collider, Pose, Query, Ray, RayWorld, Recorded, ShapeWorld, SharedShape, Sweep, Vec3,
};
use std::ops::ControlFlow;
use support::for_all;

const HITS: Ray = Ray::new(Vec3::ZERO, Vec3::new(6.0, 0.0, 0.0));
const MISSES: Ray = Ray::new(Vec3::ZERO, Vec3::Y);

fn two_balls() -> Recorded<[(Pose, SharedShape); 2]> {
    Recorded::new([4.0, 5.5].map(|x| (Pose::translation(x, 0.0, 0.0), SharedShape::ball(1.0))))
}

#[test]
fn recording_changes_no_answer() {
    let mut hits = 0;
    for_all!(1, [queries = queries(200), bodies = any_bodies(20..=20)], {
        let bodies = build(&bodies);
        hits += plain(&bodies, |index| index).check_all(&Recorded::new(&bodies), &queries);
    });
    assert!(hits > 0);
}

#[test]
fn each_ray_is_recorded_once_in_order_with_its_answer() {
    let world = two_balls();
    let first = world.cast(&HITS, &|_| true).unwrap();
    world.cast_after(&HITS, &first, &|_| true);
    world.cast_all(&HITS, &|_| true, &mut Vec::new());
    // The third ray has no place for its answer, so it is never asked.
    world.cast_batch(&[MISSES, HITS, HITS], &|_, _| true, &mut [None; 2]);
    world.any_hit(&HITS, &|_| true);
    world.any_hit_batch(&[HITS, MISSES], &|_, _| true, &mut [false; 3]);

    let summary = world.take().into_iter().map(|query| match query {
        Query::Cast { ray, hit, .. } => (ray, Ok(hit.map(|point| point.x))),
        Query::AnyHit { ray, blocked, .. } => (ray, Err(blocked)),
        other => panic!("{other:?}"),
    });
    let casts = [
        (HITS, Some(3.0)),
        (HITS, Some(4.5)),
        (HITS, Some(3.0)),
        (MISSES, None),
        (HITS, Some(3.0)),
    ];
    let mut expected = casts.map(|(ray, x)| (ray, Ok(x))).to_vec();
    expected.extend([(HITS, Err(true)), (HITS, Err(true)), (MISSES, Err(false))]);
    assert_eq!(summary.collect::<Vec<_>>(), expected);
    assert!(world.take().is_empty());
}

#[test]
fn sweeps_visits_and_overlaps_are_recorded_once_each() {
    let (world, ball) = (two_balls(), SharedShape::ball(0.5));
    let (region, touch) = (Aabb::new(Vec3::ZERO, Vec3::ONE), Vec3::X * 3.0);
    world.sweep(&Sweep::ball(HITS.from, HITS.to, 0.5), &|_| true);
    world.visit(region, &mut |_| ControlFlow::Continue(()));
    world
        .overlaps(&Collider::new(&*ball, Pose::from_translation(touch)), &|_| true, &mut Vec::new())
        .unwrap();
    let queries = world.take();
    let [
        Query::Sweep { hit: Some(hit), .. },
        Query::Region { bounds: visited, .. },
        Query::Region { bounds: probed, .. },
    ] = queries[..]
    else {
        panic!("{queries:?}");
    };
    assert!(
        hit.distance(touch) <= 1e-3 && visited == region && probed.contains_local_point(touch),
        "{queries:?}"
    );
}

#[test]
fn a_callback_may_query_the_world_that_is_recording() {
    let world = two_balls();
    world.cast(&HITS, &|_| !world.any_hit(&MISSES, &|_| true));
    world.visit(Aabb::new(HITS.from, HITS.to), &mut |_| {
        world.any_hit(&MISSES, &|_| true);
        ControlFlow::Break(())
    });
    assert!(world.take().len() >= 4);
}

#[test]
fn queries_are_drawn_in_the_colour_of_their_answer_and_unusable_ones_not_at_all() {
    let world = two_balls();
    let colors = || {
        let mut colors = Vec::new();
        for query in world.take() {
            query.draw(&mut |_: Vec3, _: Vec3, color: Color| colors.push(color));
        }
        colors.dedup();
        colors
    };
    let lost = Ray::new(Vec3::NAN, Vec3::X);
    for (ray, expected) in [(HITS, &[Color::HIT][..]), (MISSES, &[Color::CLEAR]), (lost, &[])] {
        world.cast(&ray, &|_| true);
        world.any_hit(&ray, &|_| true);
        world.sweep(&Sweep::ball(ray.from, ray.to, 0.1), &|_| true);
        assert_eq!(colors(), expected, "{ray:?}");
    }
    world.visit(Aabb::new(Vec3::NAN, Vec3::ONE), &mut |_| ControlFlow::Continue(()));
    assert_eq!(colors(), []);
}
