//! One batch of straight sweeps among the triangles of a mesh that lies still at the origin.

use fearless_simd::Simd;

use super::rough::RoughSweep;
use crate::base::prefetch::prefetch_at;
use crate::bvh::batch::{Leaves, RAYS, WorkItem};
use crate::bvh::traverse::lanes_in_order;
use crate::geometry::path::RigidPath;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::prepared::mesh::{MeshBvh, TrianglePacket};
use crate::geometry::shape::sub_shape::SubShape;
use crate::geometry::sweep::Sweep;
use crate::geometry::sweep::contact::PartCollector;

pub(super) struct MeshSweeps<'a> {
    pub mesh: &'a MeshBvh,
    pub path: RigidPath,
    pub sweeps: &'a [Sweep],
    pub rough: &'a [RoughSweep; RAYS],
    pub parts: [PartCollector; RAYS],
}

impl MeshSweeps<'_> {
    /// Gives the sweep's new limit.
    #[inline(never)]
    fn test_triangle(&mut self, index: usize, packet: &TrianglePacket, lane: usize) -> f32 {
        let convex = Convex { core: Core::Triangle(packet.triangle(lane)), radius: 0.0 };
        let part = SubShape { index: Some(packet.parts[lane]), placement: None, convex };
        let (swept, parts) = (self.sweeps[index].valid_swept_capsule(), &mut self.parts[index]);
        parts.offer(swept.part_contact(&part, &self.path, parts.limit())) as f32
    }
}

impl<S: Simd> Leaves<S> for MeshSweeps<'_> {
    #[inline(always)]
    fn prefetch(&self, leaf: usize) {
        prefetch_at(&self.mesh.packets, leaf);
    }

    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], limits: &mut [f32; RAYS]) {
        let mesh = self.mesh;
        for pair in pairs.iter().map(|&pair| WorkItem(pair)) {
            let (index, packet) = (pair.ray(), &mesh.packets[pair.index()]);
            let volume = self.rough[index].for_planes(mesh.largest_triangle);
            let met = volume.triangles(simd, &packet.corners, limits[index]);
            limits[index] = lanes_in_order(simd, met, limits[index], |lane| {
                self.test_triangle(index, packet, lane)
            });
        }
    }
}
