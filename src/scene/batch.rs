//! Many rays through the scene together.

use fearless_simd::{Simd, dispatch};

use super::body::ShapeKind;
use super::cast::HitCollector;
use super::collider_set::ColliderSet;
use super::id::ColliderId;
use super::mesh_batch::MeshBatch;
use super::rough::RoughSweep;
use super::sieve::{PAIRS, Sieve};
use crate::base::prefetch::prefetch_at;
use crate::base::simd;
use crate::bvh::batch::{FEWEST_RAYS, FIRST_STAGE, Leaves, Queues, RAYS, WorkItem};
use crate::bvh::node::{WIDTH, set_bits};
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::ray::ray_mesh::MeshRay;
use crate::geometry::seams;

/// How many meshes can wait for the rays of a batch to gather. Any more are tested ray by ray.
const WAITING_MESHES: usize = 8;

type Keep<'a> = &'a dyn Fn(usize, ColliderId) -> bool;

impl ColliderSet {
    pub fn cast_batch(&self, rays: &[Ray], keep: Keep, hits: &mut [Option<Hit<ColliderId>>]) {
        dispatch!(simd::level(), simd => self.collect_batch(simd, rays, keep, hits));
        // Hardly any hit is at an edge, and this finds that out with no branch on which rays hit.
        let is_at_edge = |hit: &Option<Hit<_>>| hit.is_some_and(|hit| hit.is_at_edge);
        if !hits.iter().take(rays.len()).fold(false, |any, hit| any | is_at_edge(hit)) {
            return;
        }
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

    #[cfg_attr(optimized, inline(always))]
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
        let sieve = &mut Sieve::new();
        let batches = rays[..count].chunks(RAYS).zip(collectors[..count].chunks_mut(RAYS));
        for (batch, (rays, collectors)) in batches.enumerate() {
            let waiting = [(0, 0); WAITING_MESHES];
            let mut colliders = ColliderBatch {
                set: self,
                rays,
                collectors,
                keep,
                base: batch * RAYS,
                level: None,
                waiting,
                sieve,
            };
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
    /// The slot of the level, once every ray has tried it.
    level: Option<usize>,
    /// The slot of a mesh, and a bit for each ray that has reached it.
    waiting: [(usize, u64); WAITING_MESHES],
    sieve: &'a mut Sieve,
}

impl<A: HitCollector> ColliderBatch<'_, A> {
    #[cfg_attr(optimized, inline(always))]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        queues: &mut Queues,
        [among_colliders, in_meshes]: &mut [f32; 2],
    ) {
        let is_at_rest = |&level: &usize| {
            let body = &self.set.bodies[level];
            !body.moving || self.rays.iter().all(|ray| body.rests_for(ray))
        };
        self.level = self.set.level.filter(is_at_rest);
        self.collectors.fill(A::NOTHING);
        if let Some(level) = self.level {
            let valid =
                self.rays.iter().rev().fold(0, |bits, ray| bits << 1 | u64::from(ray.is_valid()));
            simd.vectorize(
                #[inline(always)]
                || self.test_mesh(simd, level, valid, (queues, in_meshes)),
            );
            if self.set.len == 1 {
                return;
            }
        }
        let mut open = 0;
        for (index, (ray, collector)) in
            self.rays.iter().zip(self.collectors.iter_mut()).enumerate()
        {
            if ray.is_valid() {
                self.set.test_unbounded(ray, &|id| (self.keep)(self.base + index, id), collector);
                queues.set_ray(index, (ray.from, ray.to - ray.from), collector.limit());
                open |= u64::from(collector.limit() >= 0.0) << index;
            }
        }
        queues.run(simd, self.set.tree.nodes(), open, among_colliders, self);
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
        if self.level == Some(slot) {
            return true;
        }
        let entry = self.waiting.iter_mut().find(|(other, rays)| *other == slot || *rays == 0);
        entry.map(|entry| *entry = (slot, entry.1 | 1 << ray)).is_some()
    }

    #[cfg_attr(optimized, inline(always))]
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

    #[cfg_attr(optimized, inline(always))]
    fn test_mesh<S: Simd>(
        &mut self,
        simd: S,
        slot: usize,
        rays: u64,
        (queues, first_stage): (&mut Queues, &mut f32),
    ) {
        if A::ANY {
            self.test_mesh_for::<S, true>(simd, slot, rays, (queues, first_stage));
        } else {
            self.test_mesh_for::<S, false>(simd, slot, rays, (queues, first_stage));
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn test_mesh_for<S: Simd, const ANY: bool>(
        &mut self,
        simd: S,
        slot: usize,
        rays: u64,
        (queues, first_stage): (&mut Queues, &mut f32),
    ) {
        let Some(mesh) = self.set.mesh(slot) else { return };
        let (id, body, all) = (self.set.id(slot), &self.set.bodies[slot], self.rays);
        let mut packets = MeshBatch::<_, ANY>::new(
            mesh,
            #[inline(always)]
            |ray: usize| body.exact_ray(&all[ray]),
        );
        let mut live = 0;
        for ray in set_bits(rays).map(|ray| ray % RAYS) {
            let limit = self.collectors[ray].limit();
            if limit >= 0.0 && (self.keep)(self.base + ray, id) {
                let (from, delta) = body.rounded_ray(&self.rays[ray]);
                packets.rays[ray] = MeshRay::new(mesh, from, delta);
                queues.set_ray(ray, (from, delta), limit);
                live |= 1 << ray;
            }
        }
        queues.run(simd, &mesh.nodes, live, first_stage, &mut packets);
        let transform = body.level_transform();
        for ray in set_bits(packets.hit) {
            self.collectors[ray].note_hit();
            if let Some(best) = packets.best[ray % RAYS].as_ref().filter(|_| !ANY) {
                best.offer_to(&mut self.collectors[ray], id, &self.rays[ray], &transform);
            }
        }
    }
}

impl<S: Simd, A: HitCollector> Leaves<S> for ColliderBatch<'_, A> {
    #[inline(always)]
    fn prefetch(&self, leaf: usize) {
        prefetch_at(&self.set.bodies, leaf);
    }

    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], limits: &mut [f32; RAYS]) {
        for pairs in pairs.chunks(PAIRS) {
            let mut moving = 0;
            self.sieve.fill(pairs.iter().enumerate().map(
                #[inline(always)]
                |(index, &pair)| {
                    let (slot, number) = (WorkItem(pair).index(), WorkItem(pair).ray());
                    let (body, ray) = (&self.set.bodies[slot], &self.rays[number]);
                    moving |= u64::from(!body.rests_for(ray)) << index;
                    (body, RoughSweep::of_ray(ray).ball(limits[number]))
                },
            ));
            let open = self.sieve.may_meet(simd) | moving;
            // Sorted by kind, each test runs many times in a row. The costly shapes come last, when their data has
            // arrived and the others have shortened the rays.
            let (mut capsules, mut costly) = (0, 0);
            for index in set_bits(open) {
                let kind = self.set.bodies[WorkItem(pairs[index]).index()].kind;
                capsules |= u64::from(kind == ShapeKind::Capsule) << index;
                costly |= u64::from(kind.has_own_data()) << index;
            }
            for index in set_bits(costly) {
                self.set.prefetch_prepared(WorkItem(pairs[index]).index());
            }
            for group in [capsules, open & !(capsules | costly), costly] {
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
