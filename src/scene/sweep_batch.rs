//! Many sweeps through the scene together.

use fearless_simd::{Simd, dispatch};
use smallvec::SmallVec;

use super::collider_set::ColliderSet;
use super::id::ColliderId;
use super::mesh_sweeps::MeshSweeps;
use super::rough::RoughSweep;
use super::sieve::{PAIRS, Sieve};
use crate::base::prefetch::prefetch_at;
use crate::base::simd;
use crate::bvh::batch::{FEWEST_RAYS, Leaves, Queues, RAYS, WorkItem};
use crate::bvh::node::set_bits;
use crate::geometry::hit::Hit;
use crate::geometry::path::RigidPath;
use crate::geometry::sweep::Sweep;
use crate::geometry::sweep::contact::{Contact, ContactCollector, PartCollector};

/// Metres. A longer sweep gains more from going alone, nearest first, than from company.
const LONGEST: f64 = 25.0;

type Keep<'a> = &'a dyn Fn(usize, ColliderId) -> bool;

struct SweepBatch<'a> {
    set: &'a ColliderSet,
    sweeps: &'a [Sweep],
    keep: Keep<'a>,
    /// The number of the batch's first sweep, as the filter knows it.
    base: usize,
    hits: &'a mut [Option<Hit<ColliderId>>],
    rough: [RoughSweep; RAYS],
    sieve: &'a mut Sieve,
    /// A bit for each sweep that has tried the level.
    past_level: u64,
    /// For those that have a contact: where among `collectors` theirs is, counting from 1.
    places: [u8; RAYS],
    collectors: SmallVec<[ContactCollector<ColliderId, ColliderId>; RAYS]>,
}

impl ColliderSet {
    pub fn sweep_batch(&self, sweeps: &[Sweep], keep: Keep, hits: &mut [Option<Hit<ColliderId>>]) {
        let count = sweeps.len().min(hits.len());
        if count < FEWEST_RAYS {
            for (index, (sweep, hit)) in sweeps.iter().zip(hits).enumerate() {
                *hit = self.sweep(sweep, &|id| keep(index, id));
            }
            return;
        }
        let (mut queues, sieve) = (Queues::new(), &mut Sieve::new());
        for (batch, (sweeps, hits)) in
            sweeps[..count].chunks(RAYS).zip(hits.chunks_mut(RAYS)).enumerate()
        {
            let (base, places, collectors) = (batch * RAYS, [0; RAYS], SmallVec::new());
            let mut batch = SweepBatch {
                set: self,
                sweeps,
                keep,
                base,
                hits,
                rough: [RoughSweep::default(); RAYS],
                sieve,
                past_level: 0,
                places,
                collectors,
            };
            dispatch!(simd::level(), simd => batch.run(simd, &mut queues));
        }
    }
}

impl SweepBatch<'_> {
    #[cfg_attr(optimized, inline(always))]
    fn run<S: Simd>(&mut self, simd: S, queues: &mut Queues) {
        let (mut together, mut straight) = (0, 0);
        for (index, sweep) in self.sweeps.iter().enumerate() {
            let volume = sweep.is_valid().then(
                #[inline(always)]
                || {
                    let swept = sweep.valid_swept_capsule();
                    straight |= u64::from(swept.path.angle == 0.0) << index;
                    swept.volume()
                },
            );
            self.hits[index] = None;
            match volume.filter(|volume| volume.delta.length_squared() <= LONGEST * LONGEST) {
                Some(volume) => {
                    queues.set(index, volume.simd_ray(), 1.0);
                    self.rough[index] = RoughSweep::of(&volume);
                    together |= 1 << index;
                    self.set
                        .unbounded
                        .iter()
                        .for_each(|&slot| _ = self.test_one(index, slot as usize));
                }
                None => {
                    self.hits[index] =
                        self.set.sweep(sweep, &|id| (self.keep)(self.base + index, id))
                }
            }
        }
        if let Some(level) = self.set.level {
            simd.vectorize(
                #[inline(always)]
                || self.test_level(simd, level, together & straight, queues),
            );
        }
        let open = if self.set.len == 1 { together & !self.past_level } else { together };
        queues.run_stage(simd, self.set.tree.nodes(), open, self);
        for (index, &place) in self.places.iter().enumerate().filter(|(_, place)| **place > 0) {
            let (first, keep) = (self.collectors[usize::from(place) - 1].finish(), |id| {
                (self.keep)(self.base + index, id)
            });
            self.hits[index] = first.map(|hit| self.set.settled(hit, &self.sweeps[index], &keep));
        }
    }

    /// Takes the `straight` sweeps through the level's own tree together, if that lies still at the origin.
    #[cfg_attr(optimized, inline(always))]
    fn test_level<S: Simd>(&mut self, simd: S, slot: usize, straight: u64, queues: &mut Queues) {
        let (body, id) = (&self.set.bodies[slot], self.set.id(slot));
        let Some(mesh) = self.set.mesh(slot).filter(|_| body.is_at_origin() && !body.moving) else {
            return;
        };
        let kept = set_bits(straight).filter(|index| (self.keep)(self.base + index, id));
        let kept = kept.fold(0, |bits, index| bits | 1 << index);
        let (path, rough) = (RigidPath::still(body.level_transform()), self.rough);
        let parts = [PartCollector::new(1.0); RAYS];
        let mut triangles = MeshSweeps { mesh, path, sweeps: self.sweeps, rough: &rough, parts };
        queues.run_stage(simd, &mesh.nodes, kept, &mut triangles);
        for index in set_bits(kept) {
            if let Some(contact) = triangles.parts[index % RAYS].finish() {
                self.offer(index, id, contact);
            }
        }
        self.past_level = straight;
    }

    /// Gives the sweep's new limit.
    fn test_one(&mut self, index: usize, slot: usize) -> f32 {
        let (sweep, id) = (&self.sweeps[index], self.set.id(slot));
        let place = usize::from(self.places[index]).checked_sub(1);
        let limit = place.map_or(1.0, |place| self.collectors[place].limit());
        if !(self.keep)(self.base + index, id) {
            return limit;
        }
        let contact = self.set.contact(slot, &sweep.valid_swept_capsule(), sweep.span, limit);
        contact.map_or(limit, |contact| self.offer(index, id, contact))
    }

    /// Takes a sweep's contact, and gives its new limit.
    fn offer(&mut self, index: usize, id: ColliderId, contact: Contact) -> f32 {
        let place = &mut self.places[index];
        if *place == 0 {
            self.collectors.push(ContactCollector::new());
            *place = self.collectors.len() as u8;
        }
        let collector = &mut self.collectors[usize::from(*place) - 1];
        collector.offer(id, id, Some(contact));
        collector.limit()
    }
}

impl<S: Simd> Leaves<S> for SweepBatch<'_> {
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
                    let (body, ray) =
                        (&self.set.bodies[WorkItem(pair).index()], WorkItem(pair).ray());
                    moving |= u64::from(body.moving && !self.sweeps[ray].span.is_end()) << index;
                    (body, self.rough[ray].ball(limits[ray]))
                },
            ));
            for pair in set_bits(self.sieve.may_meet(simd) | moving).map(|it| WorkItem(pairs[it])) {
                let (ray, slot) = (pair.ray(), pair.index());
                let is_done = self.set.level == Some(slot) && self.past_level >> ray & 1 == 1;
                let sweep = (&self.rough[ray], self.sweeps[ray].span);
                if !is_done && self.set.may_meet(simd, slot, sweep, limits[ray]) {
                    limits[ray] = self.test_one(ray, slot);
                }
            }
        }
    }
}
