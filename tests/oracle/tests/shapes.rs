//! Still shapes against closed forms.

use glam::{Vec3, dvec2, dvec3};
use oracle::{DQuat, DVec3, Kind, Mesh, Model, Passage, Random, Rigid, frustum_box_margin, sight};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn distances_match_closed_forms() {
    let cube = Mesh::cuboid(Vec3::ONE);
    let hull = SharedShape::convex_hull(&cube.vertices).unwrap();
    for (shape, point, expected) in [
        (SharedShape::ball(0.5), DVec3::ZERO, -0.5),
        (SharedShape::cylinder(1.0, 1.0), dvec3(0.0, 5.0, 4.0), 5.0),
        (SharedShape::cylinder(1.0, 0.5), DVec3::ZERO, -0.5),
        (SharedShape::cone(1.0, 2.0), DVec3::ZERO, -(0.5_f64.sqrt())),
        (SharedShape::round_cone(1.0, 2.0, 0.25), dvec3(0.0, 2.0, 0.0), 0.75),
        (SharedShape::halfspace(Vec3::Y), dvec3(7.0, -2.0, 1.0), -2.0),
        (hull.clone(), dvec3(4.0, 5.0, 0.3), 5.0),
        (hull, dvec3(0.75, 0.0, 0.0), -0.25),
        (cube.shape(), dvec3(0.75, 0.0, 0.0), 0.25),
        (SharedShape::voxels(Vec3::ONE, &[[1, 0, -1].into()]), dvec3(1.5, 0.5, -0.5), -0.5),
    ] {
        assert_near(Model::new(&*shape).distance(point), expected);
    }
}

#[test]
fn a_seam_is_crossed_once() {
    let model = Model::new(&*Mesh::cuboid(Vec3::ONE).shape());
    let crossings = model.crossings(dvec3(-0.3, -0.4, -0.2), dvec3(-1.7, 1.4, -0.8));
    assert_eq!(crossings.len(), 1);
    assert_eq!(crossings[0].passage, Passage::Back);
    assert_near(crossings[0].fraction, 0.5);
    assert_near(crossings[0].normal.x, -1.0);
}

#[test]
fn solids_are_entered_and_left_as_a_union() {
    let round = Model::new(&*SharedShape::round_cuboid(0.3, 0.5, 0.2, 0.05));
    assert_near(
        round.crossings(dvec3(1.0, -1.0, 3.0), dvec3(0.2, -0.4, -0.2))[0].fraction,
        0.85984,
    );

    let child = |x| (Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.5, 0.5, 0.5));
    let pair = Model::new(&*SharedShape::compound(vec![child(0.0), child(0.8)]));
    let crossings = pair.crossings(DVec3::ZERO, DVec3::X * 2.0);
    assert_eq!(crossings.len(), 1);
    assert_eq!((crossings[0].passage, crossings[0].part), (Passage::Exit, 1));
    assert_near(crossings[0].point.x, 1.3);
    assert_near(crossings[0].normal.x, 1.0);
}

#[test]
fn a_bumpy_sphere_is_closed_and_faces_outward() {
    let mut random = Random::new(1);
    let mesh = Mesh::bumpy_sphere(&mut random, 1.0, 5);
    assert_eq!(mesh.indices.len(), 100);
    let model = Model::new(&*mesh.shape());
    let others: Vec<Vec3> = (0..200).map(|_| random.unit_vector()).collect();
    for toward in mesh.vertices.iter().chain(&others) {
        let crossings = model.crossings(DVec3::ZERO, toward.as_dvec3() * 2.0);
        assert_eq!(crossings.len(), 1);
        assert_eq!(crossings[0].passage, Passage::Back);
    }
}

#[test]
fn height_field_triangles_are_numbered_as_in_parry() {
    let mut random = Random::new(2);
    for _ in 0..10 {
        let shape = random.shape(Kind::HeightField);
        let (model, field) = (Model::new(&*shape), shape.as_heightfield().unwrap());
        for index in 0..field.triangles().count() as u32 {
            let centre = field.triangle_at_id(index).unwrap().center();
            assert_near(model.part_distance(index, centre.as_dvec3()), 0.0);
        }
    }
}

#[test]
fn distances_between_models_agree_with_segment_distances() {
    let mut random = Random::new(3);
    for kind in Kind::ALL.repeat(10) {
        let model = Model::new(&*random.shape(kind)).placed(random.pose(0.5));
        let (from, to) = (random.point(1.5), random.point(1.5));
        let bracket = model.distance_to(&Model::new(&*SharedShape::capsule(from, to, 0.125)));
        let distance = (model.segment_distance(from.as_dvec3(), to.as_dvec3()) - 0.125).max(0.0);
        assert!(bracket.lower - 1e-8 <= distance && distance <= bracket.upper + 1e-8, "{kind:?}");
        assert!(bracket.upper - bracket.lower < 1e-3, "{kind:?}: {bracket:?}");
    }
}

#[test]
fn a_box_beside_a_frustum_edge_is_outside() {
    let corners = std::array::from_fn(|bits| {
        let depth = if bits & 4 == 0 { 0.55 } else { 2.5 };
        let [across, up] =
            [1, 2].map(|bit| if bits & bit == 0 { -depth } else { depth } * 0.525_f64.tan());
        dvec3(depth, across, 2.0 + up / 1.8)
    });
    let margin = |centre, half| {
        frustum_box_margin(&corners, Rigid::new(centre, DQuat::IDENTITY), DVec3::splat(half))
    };
    assert!(margin(dvec3(2.7, 0.0, 0.5), 0.5) < -0.01);
    assert_near(margin(dvec3(2.9, 0.0, 2.0), 0.5), 0.1);
    assert_near(margin(dvec3(3.1, 0.0, 2.0), 0.5), -0.1);
    assert!(margin(dvec3(1.5, 0.0, 2.0), 0.0) > 0.1);
    assert!(margin(DVec3::ZERO, 100.0) > 90.0);
}

#[test]
fn touching_walls_hide_a_point_with_no_margin() {
    let walls = [[dvec2(1.0, -1.0), dvec2(1.0, 0.0)], [dvec2(1.0, 0.0), dvec2(1.0, 1.0)]];
    let look = |x, y| sight(dvec2(0.0, 0.0), dvec2(x, y), &walls);
    assert!(!look(3.0, 0.0).seen && look(3.0, 0.0).margin == 0.0);
    assert!(!look(3.0, 1.0).seen && look(3.0, 1.0).margin > 0.3);
    assert!(look(0.0, 5.0).seen && look(0.0, 5.0).margin == 1.0);
}
