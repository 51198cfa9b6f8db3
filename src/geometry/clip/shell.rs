//! The triangles of a mesh that are joined to a given one.

use parry3d::shape::{Shape, TriMesh};
use smallvec::SmallVec;

use crate::geometry::shape::solid_mesh::SolidMesh;

/// The most triangles that are looked at, which keeps the search quick and off the heap.
const MOST: usize = 128;

/// The first thing that `wanted` gives for a triangle that is joined to `first`, by a breadth-first flood fill
/// across edges. Shared indices tell two shells apart even where they coincide. Failing those, edges are matched
/// by position, since exporters split vertices.
pub(super) fn find<T>(
    shape: &dyn Shape,
    first: u32,
    wanted: &dyn Fn(u32) -> Option<T>,
) -> Option<T> {
    let mesh = SolidMesh::surface_of(shape)
        .as_trimesh()
        .filter(|it| (first as usize) < it.num_triangles())?;
    flood(mesh, first, wanted, |part| mesh.indices()[part as usize])
        .or_else(|| flood(mesh, first, wanted, |part| *mesh.triangle(part).vertices()))
}

fn flood<T, Corner: PartialEq>(
    mesh: &TriMesh,
    first: u32,
    wanted: &dyn Fn(u32) -> Option<T>,
    corners: impl Fn(u32) -> [Corner; 3],
) -> Option<T> {
    let (mut shell, mut done) = (SmallVec::<[u32; MOST]>::from_slice(&[first]), 0);
    while let Some(&part) = shell.get(done) {
        let own = corners(part);
        for other in mesh.bvh().intersect_aabb(&mesh.triangle(part).local_aabb()) {
            if corners(other).iter().filter(|corner| own.contains(corner)).count() >= 2
                && !shell.contains(&other)
            {
                if let Some(found) = wanted(other) {
                    return Some(found);
                }
                (shell.len() < MOST).then(|| shell.push(other))?;
            }
        }
        done += 1;
    }
    None
}
