//! The triangles of a mesh that are joined to a given one.

use parry3d::shape::TriMesh;
use smallvec::SmallVec;

/// The most triangles that are listed, which keeps the search quick and off the heap.
const MOST: usize = 128;

/// The triangles that share edges with `first`, and with those, by a breadth-first flood fill. Edges
/// are matched by position, since exporters split vertices.
pub(crate) fn around(mesh: &TriMesh, first: u32) -> SmallVec<[u32; MOST]> {
    let mut shell = SmallVec::new();
    shell.extend(((first as usize) < mesh.num_triangles()).then_some(first));
    let mut done = 0;
    while let Some(triangle) = shell.get(done).map(|&index| mesh.triangle(index)) {
        for other in mesh.bvh().intersect_aabb(&triangle.local_aabb()) {
            let shared = || {
                mesh.triangle(other)
                    .vertices()
                    .iter()
                    .filter(|corner| triangle.vertices().contains(corner))
                    .count()
            };
            if shell.len() < MOST && !shell.contains(&other) && shared() >= 2 {
                shell.push(other);
            }
        }
        done = if shell.len() < MOST { done + 1 } else { MOST };
    }
    shell
}
