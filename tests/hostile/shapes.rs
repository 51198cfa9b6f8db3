//! One collider, and the values that describe it.

use super::kit::{MOTIONS, THERE};
use super::table::{Input, answer, feed, unless_empty};
use hitsense::aim::{self, Surface};
use hitsense::parry3d::shape::{Cone, Cuboid, Cylinder};
use hitsense::{Collider, Hit, Pose, Ray, Scene, SharedShape, Sweep, Vec3};
use std::ops::ControlFlow;

/// The shapes that parry builds from any numbers without a panic of its own. A mirror leaves some
/// sizes negative, so those are coordinates.
const SHAPES: [fn(&Input) -> SharedShape; 7] = [
    |input| SharedShape::ball(input.amount(0.5)),
    |input| SharedShape::new(Cuboid::new(input.point(Vec3::splat(0.5)))),
    |input| SharedShape::new(input.capsule()),
    |input| {
        SharedShape::new(Cylinder {
            half_height: input.coordinate(0.5),
            radius: input.coordinate(0.5),
        })
    },
    |input| {
        SharedShape::new(Cone { half_height: input.amount(0.5), radius: input.coordinate(0.5) })
    },
    |input| SharedShape::round_cone(input.amount(0.5), input.coordinate(0.5), input.amount(0.1)),
    |input| {
        let [a, b, c] = [Vec3::Y, Vec3::Z - Vec3::Y, -Vec3::Z - Vec3::Y].map(|at| input.point(at));
        SharedShape::triangle(a, b, c)
    },
];

/// Feeds a query with each shape, and a box on each kind of motion.
#[track_caller]
fn feed_colliders(query: impl Fn(&Input, Collider) -> Option<String>) {
    for shape in SHAPES {
        feed(|input| query(input, Collider::new(&*shape(input), Pose::from_translation(THERE))));
    }
    for kind in 0..MOTIONS {
        feed(|input| query(input, Collider::new(&Cuboid::new(Vec3::ONE), input.motion(kind))));
    }
}

#[test]
fn rays() {
    feed_colliders(|input, collider| {
        let ray = input.ray();
        let mut hits = Vec::from_iter(collider.cast(&ray).into_iter().chain(collider.exit(&ray)));
        collider.each_hit(&ray, |hit| {
            hits.push(hit);
            ControlFlow::Continue(())
        });
        unless_empty(hits)
    });
}

#[test]
fn sweeps() {
    for is_ball in [true, false] {
        feed_colliders(|input, collider| answer(collider.sweep(&input.sweep(is_ball))));
        feed(|input| answer(Sweep::bounds(&input.sweep(is_ball))));
    }
}

#[test]
fn nearest_points_and_bounds() {
    feed_colliders(|input, collider| answer(collider.nearest_point(input.point(Vec3::ZERO))));
    feed_colliders(|_, collider| answer(collider.bounds()));
}

#[test]
fn distances_and_overlaps() {
    feed_colliders(|input, collider| {
        let shape = SHAPES[1](input);
        let other = Collider::new(&*shape, input.pose(THERE));
        let distance = collider.distance(&other).unwrap();
        assert_eq!(collider.overlaps(&other), Ok(distance == 0.0));
        answer(Some(distance).filter(|&distance| distance != f32::INFINITY))
    });
}

#[test]
fn poses_along_a_motion() {
    for kind in 0..MOTIONS {
        feed(|input| answer(input.motion(kind).pose_at(input.fraction(0.5))));
    }
}

#[test]
fn a_hit_from_what_an_engine_reports() {
    feed(|input| {
        let [from, to, normal] = [(); 3].map(|()| Vec3::from([1.0; 3].map(|each| input.any(each))));
        let hit = Hit::on(&Ray::new(from, to), (), input.any(0.5), normal);
        assert!(hit.normal.is_normalized() && (0.0..=1.0).contains(&hit.fraction));
        answer(Some(hit))
    });
}

#[test]
fn shapes_that_are_kept() {
    for shape in SHAPES {
        feed(|input| answer(Scene::new().insert(shape(input), input.pose(THERE), ()).ok()));
        feed(|input| {
            answer(Surface::new(&shape(input)).ok()?.sample(input.pose(THERE), input.random()))
        });
    }
}

#[test]
fn visible_points() {
    feed_colliders(|input, collider| {
        let mut random = fastrand::Rng::with_seed(1);
        answer(aim::visible_point(&collider, input.point(Vec3::ZERO), || random.f32()))
    });
    let shape = Cuboid::new(Vec3::ONE);
    let collider = Collider::new(&shape, Pose::from_translation(THERE));
    feed(|input| answer(aim::visible_point(&collider, Vec3::ZERO, input.random())));
}
