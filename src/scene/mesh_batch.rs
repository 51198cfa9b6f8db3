//! One batch of rays among the triangles of one mesh.

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::DVec3;

use crate::base::prefetch::prefetch_at;
use crate::bvh::batch::{Leaves, RAYS, WorkItem};
use crate::bvh::node::{WIDTH, set_bits};
use crate::geometry::ray::ray_mesh::{Crossings, MeshHit, MeshRay};
use crate::geometry::shape::prepared::mesh::MeshBvh;

/// The pairs of a ray and a packet that are taken together.
const CHUNK: usize = 128;

/// With `ANY`, it only finds which rays hit.
pub(super) struct MeshBatch<'a, F, const ANY: bool> {
    mesh: &'a MeshBvh,
    pub rays: [MeshRay; RAYS],
    /// Gives a ray in `f64`, by its number.
    exact: F,
    pub best: [Option<MeshHit>; RAYS],
    /// A bit for each ray that has hit.
    pub hit: u64,
}

impl<'a, F, const ANY: bool> MeshBatch<'a, F, ANY> {
    #[inline(always)]
    pub fn new(mesh: &'a MeshBvh, exact: F) -> Self {
        Self { mesh, rays: [MeshRay::default(); RAYS], exact, best: [None; RAYS], hit: 0 }
    }
}

impl<S: Simd, F: Fn(usize) -> (DVec3, DVec3), const ANY: bool> Leaves<S> for MeshBatch<'_, F, ANY> {
    #[inline(always)]
    fn prefetch(&self, leaf: usize) {
        prefetch_at(&self.mesh.packets, leaf);
    }

    /// Each pass has no branch but the last, so that many pairs are in the processor at once.
    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], limits: &mut [f32; RAYS]) {
        let (mut promising, mut earliest) = ([0; CHUNK], [[0.0; WIDTH]; CHUNK]);
        for pairs in pairs.chunks(CHUNK) {
            let mut count = 0;
            for pair in pairs.iter().map(|&pair| WorkItem(pair)) {
                let (ray, packet) = (&self.rays[pair.ray()], &self.mesh.packets[pair.index()]);
                promising[count % CHUNK] = pair.0;
                count += usize::from(
                    ray.shadows(simd, packet, limits[pair.ray()]).candidates.any_true(),
                );
            }
            // Sure hits shorten their rays before any triangle gets the exact test.
            for (&pair, earliest) in promising[..count].iter().zip(&mut earliest) {
                let pair = WorkItem(pair);
                let (ray, packet) = (&self.rays[pair.ray()], &self.mesh.packets[pair.index()]);
                let Crossings { earliest: least, latest } =
                    ray.crossings(simd, &ray.shadows(simd, packet, 1.0));
                least.store_slice(earliest);
                let limit = &mut limits[pair.ray()];
                if ANY {
                    let is_sure = latest.simd_lt(1.0).any_true();
                    self.hit |= u64::from(is_sure) << pair.ray();
                    *limit = core::hint::select_unpredictable(is_sure, -1.0, *limit);
                } else {
                    *limit = limit.min(latest.reduce_min());
                }
            }
            for (chunk, earliest) in promising[..count].chunks(64).zip(earliest.chunks(64)) {
                let lanes = |index: usize, limits: &[f32; RAYS]| {
                    let limit = limits[WorkItem(chunk[index]).ray()];
                    let lanes = f32x8::load_array_ref(simd, &earliest[index]).simd_le(limit);
                    lanes.to_bitmask() * u64::from(limit >= 0.0)
                };
                let open = (0..chunk.len())
                    .fold(0, |bits, index| bits | u64::from(lanes(index, limits) != 0) << index);
                for index in set_bits(open) {
                    let pair = WorkItem(chunk[index]);
                    let (ray, packet) = (pair.ray(), &self.mesh.packets[pair.index()]);
                    packet.confirm(lanes(index, limits), (self.exact)(ray), &mut self.best[ray]);
                    if let Some(best) = &self.best[ray] {
                        limits[ray] = if ANY { -1.0 } else { best.order().0.min(limits[ray]) };
                        self.hit |= 1 << ray;
                    }
                }
            }
        }
    }
}
