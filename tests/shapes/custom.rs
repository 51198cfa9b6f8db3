//! Shapes of the game's own: built-in ones in disguise, so that the oracle knows the answers.

use super::trial::{Describe, ORIGIN, Property, Subject, at_origin, run};
use super::{distances, motions, rays, sweeps};
use hitsense::{Collider, Error, Pose, Scene, ShapeWorld, SharedShape};
use oracle::Kind;
use proptest::arbitrary::Arbitrary;
use proptest::strategy::{BoxedStrategy, Strategy};
use support::any;
use support::any::ShapeDesc;
use support::disguise::{Custom, Shows};

/// Those that show enough to be measured against any other shape.
const OPEN: [(Shows, Kind); 5] = [
    (Shows::SupportMap, Kind::Cuboid),
    (Shows::SupportMap, Kind::Cone),
    (Shows::SupportMap, Kind::Ball),
    (Shows::Parts, Kind::Compound),
    (Shows::Parts, Kind::TriangleMesh),
];

#[derive(Debug)]
struct Disguised(Shows, ShapeDesc);

impl Describe for Disguised {
    fn subject(&self) -> Subject {
        let plain = self.1.build();
        Subject { tested: SharedShape::new(Custom(plain.clone(), self.0)), plain }
    }
}

fn disguised((shows, kind): (Shows, Kind)) -> BoxedStrategy<Disguised> {
    any::shape_of(kind).prop_map(move |shape| Disguised(shows, shape)).boxed()
}

fn run_disguised<I: Arbitrary + 'static>(count: usize, property: Property<I>) {
    // Opaque shapes are as exact as their own queries, and parry's are exact on a box.
    let kinds = [OPEN.as_slice(), &[(Shows::Nothing, Kind::Cuboid)]].concat();
    run(ORIGIN, count, kinds.into_iter().map(disguised), property);
}

#[test]
fn rays_hit_custom_shapes() {
    run_disguised(200, rays::cast);
}

#[test]
fn rays_cross_and_exit_custom_shapes() {
    run_disguised(100, rays::crossings);
}

#[test]
fn rays_meet_moving_custom_shapes() {
    run_disguised(60, sweeps::ray_on_moving);
}

#[test]
fn balls_touch_custom_shapes() {
    run_disguised(60, sweeps::ball);
}

#[test]
fn capsules_touch_moving_custom_shapes() {
    run_disguised(60, sweeps::capsule_on_moving);
}

#[test]
fn custom_shapes_have_nearest_points() {
    run_disguised(100, distances::nearest_point);
}

#[test]
fn bounds_hold_custom_shapes() {
    run_disguised(20, motions::bounds);
}

#[test]
fn convex_and_composite_custom_shapes_have_a_distance_to_every_kind() {
    run(ORIGIN, 3 * Kind::ALL.len(), OPEN.map(disguised), distances::pair);
}

#[test]
fn a_scene_answers_for_custom_shapes_as_a_collider_does() {
    run_disguised(50, rays::scene_agrees);
}

fn opaque_box() -> SharedShape {
    SharedShape::new(Custom(SharedShape::cuboid(1.0, 1.0, 1.0), Shows::Nothing))
}

#[test]
fn an_opaque_shape_has_a_distance_to_a_ball() {
    let (opaque, ball) = (opaque_box(), SharedShape::ball(0.5));
    let ball = Collider::new(&*ball, Pose::translation(3.0, 0.0, 0.0));
    assert_eq!(at_origin(&opaque).distance(&ball), Ok(1.5));
    assert_eq!(ball.distance(&at_origin(&opaque)), Ok(1.5));
}

#[test]
fn an_unsupported_pair_is_an_error_even_inside_a_compound() {
    let (opaque, nested) =
        (opaque_box(), SharedShape::compound(vec![(Pose::IDENTITY, opaque_box())]));
    for shape in [&opaque, &nested] {
        assert_eq!(at_origin(shape).overlaps(&at_origin(&opaque)), Err(Error::UnsupportedPair));
        assert_eq!(at_origin(&opaque).distance(&at_origin(shape)), Err(Error::UnsupportedPair));
    }
}

#[test]
fn an_overlap_query_with_an_unsupported_pair_still_gives_the_rest() {
    let mut scene = Scene::new();
    let [_, ball] = [opaque_box(), SharedShape::ball(0.5)]
        .map(|shape| scene.insert(shape, Pose::IDENTITY, ()).unwrap());
    let mut ids = Vec::new();
    let result = scene.overlaps(&at_origin(&opaque_box()), &|_| true, &mut ids);
    assert_eq!((result, ids), (Err(Error::UnsupportedPair), vec![ball]));
}
