//! Points that are uniform by solid angle.

use super::gallery::{ALIKE, Exhibit, gallery};
use hitsense::aim::{Surface, visible_point};
use hitsense::{Collider, Pose, SharedShape, Vec3};
use oracle::{DVec3, Kind, Mesh, Model, Random, TOLERANCE};
use support::property::Cases;
use support::{any, for_all};

/// Where the first ray in a uniformly random direction that meets the exhibit does so.
fn by_random_rays(exhibit: &Exhibit, from: DVec3, random: &mut Random) -> DVec3 {
    let (centre, radius) = exhibit.ball();
    loop {
        let direction = random.unit_vector().as_dvec3();
        let to = from + direction * (from.distance(centre) + radius);
        if (centre - from).cross(direction).length() <= radius
            && let Some(crossing) = exhibit.model.crossings(from, to).first()
        {
            return crossing.point;
        }
    }
}

fn assert_uniform(exhibit: &Exhibit, viewpoint: Vec3) {
    let [mut own, mut other] = [1, 2].map(Random::new);
    let pose = own.pose(5.0);
    let collider = Collider::new(&*exhibit.shape, pose);
    let mut drawn = || {
        let hit = visible_point(&collider, pose * viewpoint, || own.unit()).unwrap();
        (pose.inverse() * hit.point).as_dvec3()
    };
    let mut expected = || by_random_rays(exhibit, viewpoint.as_dvec3(), &mut other);
    let misfit = exhibit.misfit([&mut drawn, &mut expected]);
    assert!(misfit < ALIKE, "{} from {viewpoint}: {misfit}", exhibit.name);
}

#[test]
fn points_are_uniform_by_solid_angle_on_every_kind_from_close_by() {
    gallery().iter().for_each(|exhibit| assert_uniform(exhibit, Vec3::new(0.7, 0.9, 1.1)));
}

#[test]
fn points_are_uniform_by_solid_angle_on_every_kind_from_afar() {
    gallery().iter().for_each(|exhibit| assert_uniform(exhibit, Vec3::new(-3.0, 4.0, 2.5)));
}

#[test]
fn points_are_uniform_along_a_plank_and_from_inside_a_room() {
    assert_uniform(&Exhibit::new(SharedShape::cuboid(3.0, 0.1, 0.3), 2), Vec3::new(2.0, 1.5, 1.0));
    let room = Mesh::cuboid(Vec3::new(3.0, 1.0, 2.0)).shape();
    assert_uniform(&Exhibit::new(room, 2), Vec3::new(2.0, 0.5, -1.0));
}

#[test]
fn the_test_of_uniformity_catches_points_that_are_uniform_by_area() {
    let (exhibit, from) = (Exhibit::new(SharedShape::ball(1.0), 2), DVec3::new(1.0, 1.2, 1.4));
    let ([mut own, mut other], surface) =
        ([1, 2].map(Random::new), Surface::new(&exhibit.shape).unwrap());
    let mut facing = || loop {
        let point = surface.sample(Pose::IDENTITY, || own.unit()).unwrap().point.as_dvec3();
        if point.dot(from - point) > 0.0 {
            break point;
        }
    };
    assert!(
        exhibit.misfit([&mut facing, &mut || by_random_rays(&exhibit, from, &mut other)])
            > 2.0 * ALIKE
    );
}

#[test]
fn points_on_random_shapes_are_on_the_surface_and_in_plain_view() {
    let has_area = |kind: &Kind| !matches!(kind, Kind::HalfSpace | Kind::Segment | Kind::Polyline);
    for kind in Kind::ALL.into_iter().filter(has_area) {
        for_all!(
            Cases { count: 150, seed: kind as u64 },
            [
                pose = any::pose(5.0),
                from = any::offset(3.0, 900.0),
                shape = any::shape_of(kind),
                seed = any::seed()
            ],
            {
                let (shape, from, mut random) = (shape.build(), pose * from, Random::new(seed));
                let hit =
                    visible_point(&Collider::new(&*shape, pose).with_id(7), from, || random.unit());
                let hit = hit.expect("a point");
                let (model, point) = (Model::new(&*shape).placed(pose), hit.point.as_dvec3());
                assert!(hit.id == 7 && model.distance(point).abs() <= TOLERANCE, "{hit:?}");
                assert!(hit.normal.dot(from - hit.point) >= 0.0, "{hit:?}");
                assert!(model.segment_distance(from.as_dvec3(), point) >= -TOLERANCE, "{hit:?}");
            }
        );
    }
}

#[test]
fn a_wire_and_a_sliver_that_lie_aslant_in_their_own_space_have_points() {
    let mut random = Random::new(5);
    let sliver = SharedShape::triangle(-Vec3::ONE, Vec3::X * 1e-5, Vec3::ONE);
    for shape in [SharedShape::capsule(-Vec3::ONE, Vec3::ONE, 1e-5), sliver] {
        let collider = Collider::new(&*shape, Pose::IDENTITY);
        for _ in 0..100 {
            assert!(
                visible_point(&collider, random.unit_vector() * 9.0, || random.unit()).is_some()
            );
        }
    }
}

#[test]
fn there_is_no_point_from_inside_on_a_bare_line_or_with_bad_values() {
    let (ball, mut random) = (SharedShape::ball(1.0), Random::new(4));
    let cases = [
        (ball.clone(), Pose::IDENTITY, Vec3::X * 0.5),
        (ball.clone(), Pose::IDENTITY, Vec3::NAN),
        (ball, Pose::from_translation(Vec3::INFINITY), Vec3::X * 5.0),
        (SharedShape::ball(f32::NAN), Pose::IDENTITY, Vec3::X * 5.0),
        (SharedShape::halfspace(Vec3::X), Pose::IDENTITY, Vec3::X * 5.0),
        (SharedShape::segment(Vec3::ZERO, Vec3::ONE), Pose::IDENTITY, Vec3::X * 5.0),
    ];
    for (shape, pose, from) in cases {
        assert_eq!(visible_point(&Collider::new(&*shape, pose), from, || random.unit()), None);
    }
}
