//! A user's own level, for the tests that take one.

use hitsense::{Pose, Scene, SharedShape, Vec3};

/// Reads an OBJ file as one mesh, or a `.hulls` file, which has a hull on each line as `x y z x y z ...`.
/// Some formats, such as Quake's, list a face's corners clockwise.
pub fn load(path: &str, is_clockwise: bool) -> Scene {
    let mut shapes = Vec::new();
    if path.ends_with(".hulls") {
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let numbers = Vec::from_iter(line.split_whitespace().map(|it| it.parse().unwrap()));
            let points = Vec::from_iter(numbers.chunks(3).map(Vec3::from_slice));
            shapes.extend(SharedShape::convex_hull(&points));
        }
    } else {
        for tobj::Model { mesh, .. } in tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).unwrap().0 {
            let points = mesh.positions.chunks(3).map(Vec3::from_slice).collect();
            let wind = |&[a, b, c]: &[u32; 3]| if is_clockwise { [a, c, b] } else { [a, b, c] };
            let triangles = mesh.indices.as_chunks().0.iter().map(wind).collect();
            shapes.extend(SharedShape::trimesh(points, triangles));
        }
    }
    assert!(!shapes.is_empty(), "{path} has no faces, or its lines do not end in line feeds");
    let mut scene = Scene::new();
    shapes.into_iter().for_each(|shape| _ = scene.insert(shape, Pose::IDENTITY, ()).unwrap());
    scene.begin_step();
    scene
}
