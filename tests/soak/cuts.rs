//! A piece of a user's level that fits in the hall. The oracle tries every triangle, so a whole level is too slow.

use hitsense::parry3d::shape::TypedShape;
use hitsense::{Scene, ShapeWorld, SharedShape, Vec3};
use oracle::Random;

use crate::assets::HALL;

/// The triangles and hulls that lie wholly in the hall, once a random corner of the level is put in its middle.
pub fn cut(level: &Scene, seed: u64) -> Vec<SharedShape> {
    let shapes = || level.iter().map(|(id, _)| level.collider(id).unwrap().shape.as_typed_shape());
    let corners = Vec::from_iter(shapes().flat_map(|shape| match shape {
        TypedShape::TriMesh(mesh) => mesh.vertices(),
        TypedShape::ConvexPolyhedron(hull) => hull.points(),
        _ => &[],
    }));
    let middle = *corners[Random::new(seed).below(corners.len())];
    let fits = |corner: &Vec3| (corner - middle).abs().cmplt(HALL - 0.5).all();
    let moved = |corners: &[Vec3]| Vec::from_iter(corners.iter().map(|corner| corner - middle));
    let piece = |shape| match shape {
        TypedShape::TriMesh(mesh) => {
            let kept =
                mesh.triangles().map(|it| [it.a, it.b, it.c]).filter(|it| it.iter().all(fits));
            let corners = moved(&Vec::from_iter(kept.flatten()));
            let indices = (0..corners.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]);
            SharedShape::trimesh(corners, indices.collect()).ok()
        }
        TypedShape::ConvexPolyhedron(hull) if hull.points().iter().all(fits) => {
            SharedShape::convex_hull(&moved(hull.points()))
        }
        _ => None,
    };
    shapes().filter_map(piece).collect()
}
