//! A slice of posed shapes, and the methods that `ShapeWorld` provides.

use hitsense::parry3d::shape::{Ball, Shape};
use hitsense::{Motion, Pose, Ray, RayWorld, ShapeWorld, SharedShape, Vec3};
use proptest::strategy::BoxedStrategy;
use std::ops::RangeInclusive;
use support::any::{ShapeDesc, Travel};
use support::plain::Plain;
use support::{any, for_all};

pub type Bodies = Vec<(Motion, SharedShape)>;

pub fn any_bodies(counts: RangeInclusive<usize>) -> BoxedStrategy<Vec<(ShapeDesc, Travel)>> {
    any::many(counts, any::body(Vec3::ZERO, 2.0))
}

pub fn queries(count: usize) -> BoxedStrategy<any::Queries> {
    any::queries(Vec3::ZERO, 2.0, count)
}

pub fn build(bodies: &[(ShapeDesc, Travel)]) -> Bodies {
    bodies.iter().map(|(shape, travel)| (travel.motion(), shape.build())).collect()
}

/// The same bodies for a plain loop, with `name` giving the id for each index.
pub fn plain<Id>(bodies: &[(Motion, SharedShape)], name: impl Fn(usize) -> Id) -> Plain<Id> {
    let numbered = bodies.iter().cloned().enumerate();
    Plain(numbered.map(|(index, (motion, shape))| (name(index), motion, shape)).collect())
}

#[test]
fn a_slice_agrees_with_a_plain_loop() {
    let mut hits = 0;
    for_all!(60, [queries = queries(40), bodies = any_bodies(0..=39)], {
        let bodies = build(&bodies);
        hits += plain(&bodies, |index| index).check_all(&bodies.as_slice(), &queries);
    });
    assert!(hits > 400, "only {hits} rays hit");
}

#[test]
fn an_empty_slice_answers_nothing() {
    for_all!(1, [queries = queries(40)], {
        assert_eq!(plain(&[], |index| index).check_all(&Bodies::new().as_slice(), &queries), 0);
    });
}

#[test]
fn a_slice_takes_borrowed_shapes_at_plain_poses() {
    let ball = Ball::new(1.0);
    let world = [8.0, 4.0].map(|x| (Pose::translation(x, 0.0, 0.0), &ball as &dyn Shape));
    let hit = world.cast(&Ray::new(Vec3::ZERO, Vec3::X * 12.0), &|_| true).unwrap();
    assert_eq!((hit.id, hit.fraction), (1, 0.25));
    assert_eq!(world.collider(1).map(|found| found.motion.end()), Some(world[1].0));
    assert!(world.collider(2).is_none() && world.collider(usize::MAX).is_none());
}

#[test]
fn a_slice_of_motions_knows_motion() {
    let motion = Motion::screw(Pose::IDENTITY, Pose::translation(1.0, 0.0, 0.0));
    assert!([(motion, SharedShape::ball(1.0))].knows_motion());
}

#[test]
fn unusable_entries_of_a_slice_hide_none_of_the_others() {
    let world = [
        (Pose::from_translation(Vec3::NAN), SharedShape::ball(1.0)),
        (Pose::IDENTITY, SharedShape::ball(f32::NAN)),
        (Pose::IDENTITY, SharedShape::round_cuboid(1.0, 1.0, 1.0, -1.0)),
        (Pose::IDENTITY, SharedShape::ball(1.0)),
    ];
    let ray = Ray::new(Vec3::X * 4.0, Vec3::ZERO);
    assert_eq!(world.cast(&ray, &|_| true).map(|hit| hit.id), Some(3));
    let sweep = hitsense::Sweep::ball(ray.from, ray.to, 0.5);
    assert_eq!(world.sweep(&sweep, &|_| true).map(|hit| hit.id), Some(3));
    let mut ids = Vec::new();
    world.overlaps(&world.collider(3).unwrap().with_id(()), &|_| true, &mut ids).unwrap();
    assert_eq!(ids, [3]);
}
