//! A closed mesh that is declared solid has an inside.

use hitsense::overlap::{Change, OverlapTracker};
use hitsense::parry3d::shape::TriMesh;
use hitsense::{
    Collider, Error, Face, Pose, Ray, RayWorld, Scene, SharedShape, SolidMesh, Sweep, Vec3,
};
use oracle::{DVec3, Mesh, Model};
use proptest::strategy::Just;
use support::scale::scaled;
use support::{any, for_all};

fn tri_mesh(mesh: &Mesh) -> TriMesh {
    mesh.shape().as_trimesh().unwrap().clone()
}

#[test]
fn a_ball_that_walks_into_the_middle_of_one_begins_once_and_does_not_end() {
    let (mut scene, mut tracker) = (Scene::new(), OverlapTracker::default());
    let lake = SolidMesh::new(tri_mesh(&Mesh::cuboid(Vec3::splat(3.0)))).unwrap();
    scene.insert(lake.into(), Pose::IDENTITY, ()).unwrap();
    let ball = scene.insert(SharedShape::ball(0.3), Pose::translation(5.0, 0.0, 0.0), ()).unwrap();
    let (mut events, mut changes) = (Vec::new(), Vec::new());
    for step in (0..50_u8).rev() {
        scene.begin_step();
        scene.move_to(ball, Pose::translation(0.1 * f32::from(step), 0.0, 0.0)).unwrap();
        tracker.step(&scene, |_, _| true, &mut events).unwrap();
        changes.extend(events.iter().map(|event| event.kind));
    }
    assert_eq!(changes, [Change::Began]);
}

#[test]
fn every_query_knows_what_is_inside_even_if_the_mesh_is_mirrored() {
    let mut inside = 0;
    for_all!(
        600,
        [
            mirror = any::one_of([Vec3::ONE, Vec3::new(1.0, 1.0, -1.0)]),
            pose = any::pose(3.0),
            place = any::point(1.0),
            sphere = any::sphere_mesh(Just(1.0), 3..=6)
        ],
        {
            let mesh = tri_mesh(&sphere.mesh()).scaled(mirror);
            let model = Model::new(&mesh);
            if model.distance(place.as_dvec3()) < 0.02 {
                return;
            }
            // All of the inside can be seen from the middle.
            let is_inside = model.crossings(DVec3::ZERO, place.as_dvec3()).is_empty();
            let (solid, point) = (SharedShape::from(SolidMesh::new(mesh).unwrap()), pose * place);
            let (collider, mut scene) = (Collider::new(&*solid, pose), Scene::new());
            scene.insert(solid.clone(), pose, ()).unwrap();
            let (ray, pea) = (Ray::new(point, pose.translation), SharedShape::ball(0.01));
            let face = if is_inside { Face::Inside } else { Face::Front };
            assert_eq!(
                (collider.cast(&ray).unwrap().face, scene.cast(&ray, &|_| true).unwrap().face),
                (face, face)
            );
            let answers = [
                collider.sweep(&Sweep::ball(point, point, 0.01)).is_some(),
                collider.overlaps(&Collider::new(&*pea, Pose::from_translation(point))).unwrap(),
                collider.nearest_point(point).unwrap().distance(point) < 0.001,
            ];
            assert_eq!(answers, [is_inside; 3]);
            inside += usize::from(is_inside);
        }
    );
    assert!(inside > scaled(100), "{inside}");
}

#[test]
fn an_open_mesh_is_refused_with_an_edge_of_its_hole() {
    let mut mesh = Mesh::cuboid(Vec3::ONE);
    let hole = mesh.indices.pop().unwrap().map(|index| mesh.vertices[index as usize]);
    let error = SolidMesh::new(tri_mesh(&mesh)).unwrap_err();
    assert!(
        matches!(error, Error::OpenMesh { from, to, .. } if hole.contains(&from) && hole.contains(&to))
    );
    assert!(error.to_string().contains("is open"), "{error}");
}

#[test]
fn a_mesh_whose_triangles_share_no_vertex_is_closed_all_the_same() {
    let cube = Mesh::cuboid(Vec3::ONE);
    let vertices =
        cube.indices.iter().flatten().map(|&index| cube.vertices[index as usize]).collect();
    let indices = (0..12).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
    assert!(SolidMesh::new(tri_mesh(&Mesh { vertices, indices })).is_ok());
}
