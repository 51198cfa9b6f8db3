//! Many rays through the scene together.

use fearless_simd::{Simd, dispatch};

use super::body::Form;
use super::cast::Answer;
use super::id::ColliderId;
use super::mesh::{Mesh, MeshHit, MeshRay};
use super::store::Store;
use crate::geometry::chord::Chord;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::ground::simd;
use crate::tree::batch::{Leaves, Pair, Queues, RAYS};
use crate::tree::node::set_bits;
use crate::tree::probe::Probe;

/// With fewer rays than this, going together does not repay setting up for it.
const FEWEST_RAYS: usize = 8;

/// How many meshes can wait for the rays of a batch to gather. Any more are tested ray by ray.
const WAITING_MESHES: usize = 8;

/// The leaves that are taken together: one for each bit of a `u64`.
const CHUNK: usize = 64;

type Keep<'a> = &'a dyn Fn(usize, ColliderId) -> bool;

impl Store {
    pub fn cast_batch(&self, rays: &[Ray], keep: Keep, hits: &mut [Option<Hit<ColliderId>>]) {
        dispatch!(simd::level(), simd => self.answer_all(simd, rays, keep, hits));
    }

    pub fn any_hit_batch(&self, rays: &[Ray], keep: Keep, blocked: &mut [bool]) {
        dispatch!(simd::level(), simd => self.answer_all(simd, rays, keep, blocked));
    }

    #[inline(always)]
    pub(super) fn answer_all<S: Simd, A: Answer>(
        &self,
        simd: S,
        rays: &[Ray],
        keep: Keep,
        answers: &mut [A],
    ) {
        let count = rays.len().min(answers.len());
        if count < FEWEST_RAYS {
            for (index, (ray, answer)) in rays.iter().zip(answers).enumerate() {
                *answer = self.answer(simd, ray, &|id| keep(index, id));
            }
            return;
        }
        let mut queues = Queues::new();
        let batches = rays[..count].chunks(RAYS).zip(answers[..count].chunks_mut(RAYS));
        for (batch, (rays, answers)) in batches.enumerate() {
            let waiting = [(0, 0); WAITING_MESHES];
            let mut colliders =
                Colliders { store: self, rays, answers, keep, base: batch * RAYS, waiting };
            colliders.run(simd, &mut queues);
        }
    }
}

/// One batch among the scene's colliders.
struct Colliders<'a, A> {
    store: &'a Store,
    rays: &'a [Ray],
    answers: &'a mut [A],
    keep: Keep<'a>,
    /// The number of the batch's first ray, as the filter knows it.
    base: usize,
    /// The slot of a mesh, and a bit for each ray that has reached it.
    waiting: [(usize, u64); WAITING_MESHES],
}

impl<A: Answer> Colliders<'_, A> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, queues: &mut Queues) {
        let mut valid = 0;
        for (index, (ray, answer)) in self.rays.iter().zip(self.answers.iter_mut()).enumerate() {
            *answer = A::NOTHING;
            if ray.is_valid() {
                valid |= 1 << index;
                self.store.test_unbounded(ray, &|id| (self.keep)(self.base + index, id), answer);
                let probe = &mut queues.probes[index % RAYS];
                *probe = Probe::along(ray);
                probe.limit = answer.limit();
            }
        }
        queues.run(simd, self.store.tree.nodes(), valid, self);
        for (slot, rays) in self.waiting {
            if rays.count_ones() as usize >= FEWEST_RAYS {
                simd.vectorize(
                    #[inline(always)]
                    || self.test_mesh(simd, slot, rays, queues),
                );
            } else {
                for ray in set_bits(rays) {
                    self.test_one(simd, slot, ray);
                }
            }
        }
    }

    /// Puts off a ray that has reached a mesh, if there is room, until the rest have too.
    #[inline(always)]
    fn defer(&mut self, slot: usize, ray: usize) -> bool {
        let body = &self.store.bodies[slot];
        if body.form != Form::Mesh || !body.rests_for(&self.rays[ray]) {
            return false;
        }
        let entry = self.waiting.iter_mut().find(|(other, rays)| *other == slot || *rays == 0);
        entry.map(|entry| *entry = (slot, entry.1 | 1 << ray)).is_some()
    }

    #[inline(always)]
    fn test_one<S: Simd>(&mut self, simd: S, slot: usize, ray: usize) {
        let (keep, number) = (self.keep, self.base + ray);
        self.store.test(
            simd,
            slot,
            &self.rays[ray],
            &|id| keep(number, id),
            &mut self.answers[ray],
        );
    }

    #[inline(always)]
    fn test_mesh<S: Simd>(&mut self, simd: S, slot: usize, rays: u64, queues: &mut Queues) {
        let Some(mesh) = self.store.mesh(slot) else { return };
        let (id, frame) = (self.store.id(slot), self.store.bodies[slot].frame());
        let mut packets = Packets::<A>::new(mesh);
        let mut live = 0;
        for ray in set_bits(rays).map(|ray| ray % RAYS) {
            let limit = self.answers[ray].limit();
            if limit >= 0.0
                && (self.keep)(self.base + ray, id)
                && let Some(prepared) = MeshRay::new(mesh, &Chord::whole(&self.rays[ray], &frame))
            {
                (packets.rays[ray], queues.probes[ray]) = prepared;
                queues.probes[ray].limit = limit;
                live |= 1 << ray;
            }
        }
        queues.run(simd, &mesh.nodes, live, &mut packets);
        for ray in set_bits(packets.hit) {
            if let Some(best) = &packets.best[ray % RAYS] {
                best.offer_to(&mut self.answers[ray], id, &self.rays[ray], &frame);
            }
        }
    }
}

impl<S: Simd, A: Answer> Leaves<S> for Colliders<'_, A> {
    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], probes: &mut [Probe; RAYS]) {
        for pairs in pairs.chunks(CHUNK) {
            // First sort them by form, with no branch: the loads overlap, and each form's test then
            // runs many times in a row.
            let (mut capsules, mut cuboids) = (0, 0);
            for (index, &pair) in pairs.iter().enumerate() {
                let form = self.store.bodies[Pair(pair).index()].form;
                capsules |= u64::from(form == Form::Capsule) << index;
                cuboids |= u64::from(form == Form::Cuboid) << index;
            }
            let others = !(capsules | cuboids) & (u64::MAX >> (CHUNK - pairs.len()));
            for group in [capsules, cuboids, others] {
                for pair in set_bits(group).map(|index| Pair(pairs[index])) {
                    let (ray, slot) = (pair.ray(), pair.index());
                    if !self.defer(slot, ray) && probes[ray].limit >= 0.0 {
                        self.test_one(simd, slot, ray);
                        probes[ray].limit = self.answers[ray].limit();
                    }
                }
            }
        }
    }
}

/// One batch among the triangles of one mesh.
struct Packets<'a, A> {
    mesh: &'a Mesh,
    rays: [MeshRay; RAYS],
    best: [Option<MeshHit>; RAYS],
    /// A bit for each ray that has hit.
    hit: u64,
    kind: core::marker::PhantomData<A>,
}

impl<'a, A> Packets<'a, A> {
    #[inline(always)]
    fn new(mesh: &'a Mesh) -> Self {
        Self {
            mesh,
            rays: [MeshRay::default(); RAYS],
            best: [None; RAYS],
            hit: 0,
            kind: core::marker::PhantomData,
        }
    }
}

impl<S: Simd, A: Answer> Leaves<S> for Packets<'_, A> {
    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], probes: &mut [Probe; RAYS]) {
        let touched = pairs.iter().map(|&pair| self.mesh.packets[Pair(pair).index()].touch());
        core::hint::black_box(touched.fold(0, |all, bits| all ^ bits));
        for pairs in pairs.chunks(CHUNK) {
            // First the wide test on every pair, with no branch, so that the loads overlap.
            let (mut lanes, mut promising) = ([0u8; CHUNK], 0u64);
            for (index, pair) in pairs.iter().map(|&pair| Pair(pair)).enumerate() {
                let found =
                    self.rays[pair.ray()].candidates(simd, &self.mesh.packets[pair.index()]);
                lanes[index % CHUNK] = found as u8;
                promising |= u64::from(found != 0) << index;
            }
            for index in set_bits(promising) {
                let pair = Pair(pairs[index]);
                let (ray, probe) = (pair.ray(), &mut probes[pair.ray()]);
                if A::ANY && probe.limit < 0.0 {
                    continue;
                }
                self.rays[ray].confirm(
                    &self.mesh.packets[pair.index()],
                    lanes[index % CHUNK].into(),
                    &mut self.best[ray],
                );
                if let Some(best) = &self.best[ray] {
                    probe.limit = best.limit::<A>().min(probe.limit);
                    self.hit |= 1 << ray;
                }
            }
        }
    }
}
