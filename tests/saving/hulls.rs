//! A hull is saved as its points, and must be built again from them whatever its proportions.

use super::formats::Format;
use hitsense::{History, Hitbox, OwnerId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use oracle::Mesh;
use support::scale::scaled;
use support::{any, for_all};

#[test]
fn a_needle_a_plate_and_a_flat_hull_keep_every_corner() {
    let side = || any::scale(0.001, 30.0);
    let depth = any::sometimes(0.2, 0.0, side());
    let mut built = 0;
    for_all!(200, [x = side(), y = side(), z = depth, pose = any::pose(3.0)], {
        let (cube, half) = (Mesh::cuboid(Vec3::ONE), Vec3::new(x, y, z));
        let corners = Vec::from_iter(cube.vertices.iter().map(|&it| pose * (it * half)));
        let hull = SharedShape::convex_mesh(corners.clone(), &cube.indices)
            .or_else(|| SharedShape::convex_hull(&corners));
        let Some(hull) = hull else { return };
        built += 1;
        let (mut scene, mut history) = (Scene::new(), History::new(2).unwrap());
        let id = scene.insert(hull.clone(), Pose::IDENTITY, ()).unwrap();
        scene.set_hitbox(id, Some(Hitbox::new(OwnerId(1), 0))).unwrap();
        history.record(0.0, &scene).unwrap();

        let loaded: History = Format::Json.load(&Format::Json.save(&history)).unwrap();
        let past = loaded.at(0.0).unwrap();
        let shape = past.shape_of(id).unwrap().shape;
        let points = [shape, &*hull].map(|it| it.as_convex_polyhedron().unwrap().points());
        assert_eq!(points[0], points[1]);
    });
    assert!(built > scaled(180), "parry built only {built} of the hulls");
}

#[test]
fn a_long_thin_hull_keeps_every_corner() {
    let corners = [
        [2.820_905_4, -0.695_169_03, 0.273_898_7],
        [2.751_509_2, -0.577_720_2, 0.441_414_7],
        [3.059_742_7, -0.676_345_2, 0.359_643_28],
        [2.990_346_4, -0.558_896_4, 0.527_159_33],
        [-0.244_025_99, -21.058_947, 13.281_646],
        [-0.313_422_3, -20.941_498, 13.449_162],
        [-0.005_188_623, -21.040_123, 13.367_391],
        [-0.074_584_93, -20.922_674, 13.534_906],
    ]
    .map(Vec3::from);
    let beam = SharedShape::convex_mesh(corners.into(), &Mesh::cuboid(Vec3::ONE).indices);
    let (mut scene, mut history) = (Scene::new(), History::new(2).unwrap());
    let id = scene.insert(beam.unwrap(), Pose::IDENTITY, ()).unwrap();
    scene
        .set_hitbox(id, Some(Hitbox::new(OwnerId(1), 0)))
        .and(history.record(0.0, &scene))
        .unwrap();
    for format in Format::ALL {
        let loaded: History = format.load(&format.save(&history)).unwrap();
        let middle = corners.iter().sum::<Vec3>() / 8.0;
        for corner in corners {
            let just_inside = corner.move_towards(middle, 0.1);
            assert!(
                loaded.at(0.0).unwrap().any_hit(&Ray::new(just_inside, just_inside), &|_| true)
            );
        }
    }
}
