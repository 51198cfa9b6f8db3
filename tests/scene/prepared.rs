//! A prepared shape gives the bits that the bare shape does, at sizes where its trees matter.

use hitsense::glam::IVec3;
use hitsense::parry3d::shape::{Ball, HeightField, HeightFieldCellStatus};
use hitsense::parry3d::utils::Array2;
use hitsense::{
    Motion, Pose, PreparedShape, Ray, RayWorld, Scene, ShapeWorld, SharedShape, SolidMesh, Vec3,
};
use oracle::{Kind, Mesh, Random};
use support::plain::Plain;
use support::{any, for_all};

/// Checks every query on `shape`, at rest and on the move, among the points within `reach` of `centre`.
fn agrees_with_the_bare_shape(cases: usize, shape: SharedShape, centre: Vec3, reach: f32) {
    let (prepared, mut hits) = (PreparedShape::new(shape.clone()).unwrap(), 0);
    for_all!(
        cases,
        [
            shift = any::sometimes(0.4, Vec3::ZERO, any::point(0.5)),
            turn = any::sometimes(0.6, Vec3::ZERO, any::offset(1e-4, 0.2)),
            queries = any::queries(centre, reach, 48)
        ],
        {
            let mut scene = Scene::new();
            let id = scene.insert_prepared(prepared.clone(), Pose::IDENTITY, ()).unwrap();
            let start = Pose::from_translation(centre + shift)
                * Pose::rotation(turn)
                * Pose::from_translation(-centre);
            let motion = Motion::about(start, Pose::IDENTITY, centre);
            scene.set_motion(id, motion).unwrap();
            hits += Plain(vec![(id, motion, shape.clone())]).check_all(&scene, &queries);
        }
    );
    assert!(hits > 4 * cases, "{hits}");
}

#[test]
fn a_height_field_too_large_for_a_tree_of_triangles() {
    let mut random = Random::new(1);
    let heights = Array2::new(731, 742, (0..731 * 742).map(|_| random.range(-0.4, 0.4)).collect());
    let mut field = HeightField::new(heights, Vec3::new(-400.0, 1.0, 380.0));
    for cell in 0..4000 {
        let status = HeightFieldCellStatus::from_bits_truncate(random.below(8) as u8);
        field.set_cell_status(729 - cell % 50, 740 - cell / 50, status);
    }
    // The last rows and columns, whose tiles are not full, and the middle.
    let field = SharedShape::new(field);
    agrees_with_the_bare_shape(6, field.clone(), Vec3::new(-199.0, 0.0, 189.0), 2.0);
    agrees_with_the_bare_shape(3, field, Vec3::ZERO, 2.0);
}

#[test]
fn voxels_in_many_chunks() {
    let mut random = Random::new(2);
    let cells = Vec::from_iter((0..1500).map(|_| random.point(14.0).as_ivec3() + IVec3::X));
    for size in [Vec3::new(0.2, 0.25, 0.3), Vec3::new(0.2, -0.25, 0.3)] {
        let voxels = SharedShape::voxels(Vec3::ONE, &cells).scale_dyn(size, 0).unwrap();
        agrees_with_the_bare_shape(8, SharedShape(voxels.into()), Vec3::ZERO, 3.0);
    }
}

#[test]
fn a_compound_of_many_kinds() {
    let mut random = Random::new(3);
    let kinds =
        Kind::CONVEX_SOLIDS.iter().chain(&[Kind::Triangle, Kind::HeightField]).cycle().take(60);
    let children = kinds.map(|&kind| (random.pose(3.0), random.shape(kind))).collect();
    agrees_with_the_bare_shape(12, SharedShape::compound(children), Vec3::ZERO, 3.0);
}

#[test]
fn a_fine_mesh_as_a_sheet_and_as_a_solid() {
    let mesh = Mesh::bumpy_sphere(&mut Random::new(4), 2.0, 16).shape();
    let solid = SolidMesh::new(mesh.as_trimesh().unwrap().clone()).unwrap();
    for shape in [mesh, solid.into()] {
        agrees_with_the_bare_shape(12, shape, Vec3::ZERO, 2.5);
    }
}

#[test]
fn hulls_with_many_faces_and_brushes_far_from_their_origin() {
    let (mut random, far) = (Random::new(5), Vec3::new(300.0, -20.0, 450.0));
    let gem = Vec::from_iter((0..150).map(|_| random.unit_vector() * Vec3::new(2.0, 1.0, 0.5)));
    let block = Mesh::cuboid(Vec3::new(1.5, 0.5, 1.0)).vertices;
    for points in [&gem[..], &block, &block[..6]] {
        let hull =
            SharedShape::convex_hull(&Vec::from_iter(points.iter().map(|point| point + far)));
        agrees_with_the_bare_shape(16, hull.unwrap(), far, 2.0);
    }
}

#[test]
fn a_collider_whose_shape_the_game_replaces_forgets_what_was_prepared() {
    let mut scene = Scene::new();
    let id = scene.insert(Mesh::cuboid(Vec3::ONE).shape(), Pose::IDENTITY, ()).unwrap();
    let (mut collider, ball) = (scene.collider(id).unwrap(), Ball::new(2.0));
    collider.shape = &ball;
    assert_eq!(collider.cast(&Ray::new(Vec3::X * 4.0, Vec3::ZERO)).unwrap().fraction, 0.5);
}

#[test]
fn a_shape_that_is_prepared_or_known_is_not_built_again() {
    let mesh = || Mesh::bumpy_sphere(&mut Random::new(4), 2.0, 40).shape();
    let (mut scene, shape) = (Scene::new(), mesh());
    let id = scene.insert(shape.clone(), Pose::IDENTITY, ()).unwrap();
    let [first, second] = [(); 2].map(|()| PreparedShape::new(mesh()).unwrap());
    let memory = allocation_counter::measure(|| {
        scene.set_shape(id, shape).unwrap();
        scene.set_prepared_shape(id, first).unwrap();
        scene.insert_prepared(second, Pose::translation(9.0, 0.0, 0.0), ()).unwrap();
    });
    // A tree for one of these takes hundreds of kilobytes.
    assert!(memory.bytes_total < 10_000, "{memory:?}");
    assert!(scene.any_hit(&Ray::new(Vec3::X * 9.0, Vec3::X * 15.0), &|_| true));
    assert!(PreparedShape::new(SharedShape::ball(f32::NAN)).is_err());
}
