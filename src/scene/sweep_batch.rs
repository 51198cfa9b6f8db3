//! Many sweeps through the scene together.

use fearless_simd::{Simd, dispatch};
use smallvec::SmallVec;

use super::collider_set::ColliderSet;
use super::id::ColliderId;
use super::rough::RoughSweep;
use crate::base::simd;
use crate::bvh::batch::{FEWEST_RAYS, Leaves, Queues, RAYS, WorkItem};
use crate::geometry::hit::Hit;
use crate::geometry::sweep::Sweep;
use crate::geometry::sweep::contact::ContactCollector;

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
        let mut queues = Queues::new();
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
                places,
                collectors,
            };
            dispatch!(simd::level(), simd => batch.run(simd, &mut queues));
        }
    }
}

impl SweepBatch<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, queues: &mut Queues) {
        let mut together = 0;
        for (index, sweep) in self.sweeps.iter().enumerate() {
            let volume = sweep.swept_capsule().map(|swept| swept.volume());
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
        queues.run_stage(simd, self.set.tree.nodes(), together, self);
        for (index, &place) in self.places.iter().enumerate().filter(|(_, place)| **place > 0) {
            let (first, keep) = (self.collectors[usize::from(place) - 1].finish(), |id| {
                (self.keep)(self.base + index, id)
            });
            self.hits[index] = first.map(|hit| self.set.settled(hit, &self.sweeps[index], &keep));
        }
    }

    /// Gives the sweep's new limit.
    fn test_one(&mut self, index: usize, slot: usize) -> f32 {
        let (sweep, id, place) = (&self.sweeps[index], self.set.id(slot), &mut self.places[index]);
        let limit =
            usize::from(*place).checked_sub(1).map_or(1.0, |place| self.collectors[place].limit());
        if !(self.keep)(self.base + index, id) {
            return limit;
        }
        let contact = self.set.contact(slot, &sweep.valid_swept_capsule(), sweep.span, limit);
        if contact.is_none() {
            return limit;
        }
        if *place == 0 {
            self.collectors.push(ContactCollector::new());
            *place = self.collectors.len() as u8;
        }
        let collector = &mut self.collectors[usize::from(*place) - 1];
        collector.offer(id, id, contact);
        collector.limit()
    }
}

impl<S: Simd> Leaves<S> for SweepBatch<'_> {
    #[inline(always)]
    fn test(&mut self, simd: S, pairs: &[u32], limits: &mut [f32; RAYS]) {
        // Reading all the bodies first has them on their way from memory together.
        let generations =
            pairs.iter().map(|&pair| self.set.bodies[WorkItem(pair).index()].generation);
        core::hint::black_box(generations.fold(0, |all, bits| all ^ bits));
        for (ray, slot) in pairs.iter().map(|&pair| (WorkItem(pair).ray(), WorkItem(pair).index()))
        {
            if self.set.may_meet(simd, slot, (&self.rough[ray], self.sweeps[ray].span), limits[ray])
            {
                limits[ray] = self.test_one(ray, slot);
            }
        }
    }
}
