//! Many rays through the scene together.

use fearless_simd::{Simd, dispatch};

use super::body::ShapeKind;
use super::cast::HitCollector;
use super::collider_set::ColliderSet;
use super::id::ColliderId;
use crate::base::simd;
use crate::bvh::batch::{FEWEST_RAYS, FIRST_STAGE, Leaves, Queues, RAYS, WorkItem};
use crate::bvh::node::{WIDTH, set_bits};
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::ray::local_ray::LocalRay;
use crate::geometry::ray::ray_mesh::{MeshHit, MeshRay};
use crate::geometry::seams;
use crate::geometry::shape::prepared::mesh::MeshBvh;

/// How many meshes can wait for the rays of a batch to gather. Any more are tested ray by ray.
const WAITING_MESHES: usize = 8;

/// The leaves that are taken together: one for each bit of a `u64`.
const CHUNK: usize = 64;

type Keep<'a> = &'a dyn Fn(usize, ColliderId) -> bool;

impl ColliderSet {
    pub fn cast_batch(&self, rays: &[Ray], keep: Keep, hits: &mut [Option<Hit<ColliderId>>]) {
        dispatch!(simd::level(), simd => self.collect_batch(simd, rays, keep, hits));
        for (index, (ray, hit)) in rays.iter().zip(hits).enumerate() {
            if let Some(hit) = hit.as_mut().filter(|hit| hit.is_at_edge) {
                *hit = seams::settle_ray(*hit, ray, &|ray, also| {
                    self.first(ray, &|id| also(id) && keep(index, id))
                });
            }
        }
    }

    pub fn any_hit_batch(&self, rays: &[Ray], keep: Keep, blocked: &mut [bool]) {
        dispatch!(simd::level(), simd => self.collect_batch(simd, rays, keep, blocked));
    }

    #[inline(always)]
    pub(super) fn collect_batch<S: Simd, A: HitCollector>(
        &self,
        simd: S,
        rays: &[Ray],
        keep: Keep,
        collectors: &mut [A],
    ) {
        let count = rays.len().min(collectors.len());
        if count < FEWEST_RAYS {
            for (index, (ray, collector)) in rays.iter().zip(collectors).enumerate() {
                *collector = self.collect(simd, ray, &|id| keep(index, id));
            }
            return;
        }
        // A few colliders are all in the root, so stages would prune nothing among them.
        let among_colliders = if self.len <= WIDTH { f32::INFINITY } else { FIRST_STAGE };
        let (mut queues, mut first_stages) = (Queues::new(), [among_colliders, FIRST_STAGE]);
        let batches = rays[..count].chunks(RAYS).zip(collectors[..count].chunks_mut(RAYS));
        for (batch, (rays, collectors)) in batches.enumerate() {
            let waiting = [(0, 0); WAITING_MESHES];
            let mut colliders =
                ColliderBatch { set: self, rays, collectors, keep, base: batch * RAYS, waiting };
            colliders.run(simd, &mut queues, &mut first_stages);
        }
    }
}

/// One batch among the scene's colliders.
struct ColliderBatch<'a, A> {
    set: &'a ColliderSet,
    rays: &'a [Ray],
    collectors: &'a mut [A],
    keep: Keep<'a>,
    /// The number of the batch's first ray, as the filter knows it.
    base: usize,
    /// The slot of a mesh, and a bit for each ray that has reached it.
    waiting: [(usize, u64); WAITING_MESHES],
}

impl<A: HitCollector> ColliderBatch<'_, A> {
    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        queues: &mut Queues,
        [among_colliders, in_meshes]: &mut [f32; 2],
    ) {
        let mut valid = 0;
        for (index, (ray, collector)) in
            self.rays.iter().zip(self.collectors.iter_mut()).enumerate()
        {
            *collector = A::NOTHING;
            if ray.is_valid() {
                valid |= 1 << index;
                self.set.test_unbounded(ray, &|id| (self.keep)(self.base + index, id), collector);
                queues.set(index, ray.simd(), collector.limit());
            }
        }
        queues.run(simd, self.set.tree.nodes(), valid, among_colliders, self);
        for (slot, rays) in self.waiting {
            if rays.count_ones() as usize >= FEWEST_RAYS {
                simd.vectorize(
                    #[inline(always)]
                    || self.test_mesh(simd, slot, rays, (queues, in_meshes)),
                );
            } else {
                for ray in set_bits(rays) {
                    self.test_one(simd, slot, ray);
                }
            }
        }
    }

    /// Defers a ray that has reached a mesh, if there is room, so that the mesh gets one batch.
    #[inline(always)]
    fn defer(&mut self, slot: usize, ray: usize) -> bool {
        let body = &self.set.bodies[slot];
        if body.kind != ShapeKind::Mesh || !body.rests_for(&self.rays[ray]) {
            return false;
        }
        let entry = self.waiting.iter_mut().find(|(other, rays)| *other == slot || *rays == 0);
        entry.map(|entry| *entry = (slot, entry.1 | 1 << ray)).is_some()
    }

    #[inline(always)]
    fn test_one<S: Simd>(&mut self, simd: S, slot: usize, ray: usize) {
        let (keep, number) = (self.keep, self.base + ray);
        self.set.test(
            simd,
            slot,
            &self.rays[ray],
            &|id| keep(number, id),
            &mut self.collectors[ray],
        );
    }

    #[inline(always)]
    fn test_mesh<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        rays: u64,
        (queues, first_stage): (&mut Queues, &mut f32),
    ) {
        let Some(mesh) = self.set.mesh(slot) else { return };
        let (id, transform) = (self.set.id(slot), self.set.bodies[slot].transform());
        let mut packets = MeshBatch::<A>::new(mesh);
        let mut live = 0;
        for ray in set_bits(rays).map(|ray| ray % RAYS) {
            let limit = self.collectors[ray].limit();
            let LocalRay { from, delta, .. } = LocalRay::whole(&self.rays[ray], &transform);
            if limit >= 0.0
                && (self.keep)(self.base + ray, id)
                && let Some(prepared) = MeshRay::new(mesh, from, delta)
            {
                packets.rays[ray] = prepared.0;
                queues.set(ray, prepared.1, limit);
                live |= 1 << ray;
            }
        }
        queues.run(simd, &mesh.nodes, live, first_stage, &mut packets);
        for ray in set_bits(packets.hit) {
            if let Some(best) = &packets.best[ray % RAYS] {
                best.offer_to(&mut self.collectors[ray], id, &self.rays[ray], &transform);
            }
        }
    }
}

impl<S: Simd, A: HitCollector> Leaves<S> for ColliderBatch<'_, A> {
    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], limits: &mut [f32; RAYS]) {
        for pairs in pairs.chunks(CHUNK) {
            // First sort them by kind, with no branch: the loads overlap, and each kind's test then
            // runs many times in a row.
            let (mut capsules, mut cuboids) = (0, 0);
            for (index, &pair) in pairs.iter().enumerate() {
                let kind = self.set.bodies[WorkItem(pair).index()].kind;
                capsules |= u64::from(kind == ShapeKind::Capsule) << index;
                cuboids |= u64::from(kind == ShapeKind::Cuboid) << index;
            }
            let others = !(capsules | cuboids) & (u64::MAX >> (CHUNK - pairs.len()));
            for group in [capsules, cuboids, others] {
                for pair in set_bits(group).map(|index| WorkItem(pairs[index])) {
                    let (ray, slot) = (pair.ray(), pair.index());
                    if !self.defer(slot, ray) && limits[ray] >= 0.0 {
                        self.test_one(simd, slot, ray);
                        limits[ray] = self.collectors[ray].limit();
                    }
                }
            }
        }
    }
}

/// One batch among the triangles of one mesh.
struct MeshBatch<'a, A> {
    mesh: &'a MeshBvh,
    rays: [MeshRay; RAYS],
    best: [Option<MeshHit>; RAYS],
    /// A bit for each ray that has hit.
    hit: u64,
    kind: core::marker::PhantomData<A>,
}

impl<'a, A> MeshBatch<'a, A> {
    #[inline(always)]
    fn new(mesh: &'a MeshBvh) -> Self {
        Self {
            mesh,
            rays: [MeshRay::default(); RAYS],
            best: [None; RAYS],
            hit: 0,
            kind: core::marker::PhantomData,
        }
    }
}

impl<S: Simd, A: HitCollector> Leaves<S> for MeshBatch<'_, A> {
    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], limits: &mut [f32; RAYS]) {
        let touched = pairs.iter().map(|&pair| self.mesh.packets[WorkItem(pair).index()].touch());
        core::hint::black_box(touched.fold(0, |all, bits| all ^ bits));
        for pairs in pairs.chunks(CHUNK) {
            // First the wide test on every pair, with no branch, so that the loads overlap.
            let (mut lanes, mut promising) = ([0u8; CHUNK], 0u64);
            for (index, pair) in pairs.iter().map(|&pair| WorkItem(pair)).enumerate() {
                let found =
                    self.rays[pair.ray()].candidates(simd, &self.mesh.packets[pair.index()]);
                lanes[index % CHUNK] = found as u8;
                promising |= u64::from(found != 0) << index;
            }
            for index in set_bits(promising) {
                let pair = WorkItem(pairs[index]);
                let (ray, limit) = (pair.ray(), &mut limits[pair.ray()]);
                if A::ANY && *limit < 0.0 {
                    continue;
                }
                self.rays[ray].confirm(
                    &self.mesh.packets[pair.index()],
                    lanes[index % CHUNK].into(),
                    &mut self.best[ray],
                );
                if let Some(best) = &self.best[ray] {
                    *limit = best.limit::<A>().min(*limit);
                    self.hit |= 1 << ray;
                }
            }
        }
    }
}
