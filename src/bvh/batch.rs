//! Many rays through a tree together, breadth first.
//!
//! One ray spends most of its time waiting: for a node to arrive from memory, or on a branch that
//! was guessed wrong. A queue of (ray, node) pairs has neither wait. Each pair tests eight boxes
//! and appends the survivors without a branch, and the pairs do not depend on one another.

use fearless_simd::{Simd, prelude::*, u32x8};
use glam::{Vec3, Vec3A};

use super::node::{Child, Node, WIDTH, set_bits};
use super::simd_ray::SimdRay;
use super::traverse::{self, BvhQuery, append};
use crate::base::prefetch::prefetch_at;

/// The rays in a batch: one for each bit of a `u64`.
pub(crate) const RAYS: usize = 64;
const RAY_BITS: u32 = RAYS.ilog2();

/// With fewer rays than this, going together does not repay setting up for it.
pub(crate) const FEWEST_RAYS: usize = 8;
const CAPACITY: usize = 1024;

/// The pairs that are tested before any of their survivors is appended. Where a survivor goes
/// depends on the tests before it, and a processor holds later loads back behind such a store.
const ROUND: usize = 64;

/// A pair's node is prefetched this many pairs before its turn. Past the end of the queue, that asks for a stale node,
/// which does no harm.
const LEAD: usize = 8;

/// A ray's first stage is this many metres, or this share of it if that is more. Each later one ends
/// so many times as far along.
pub(crate) const FIRST_STAGE: f32 = 10.0;
const LEAST_STAGE: f32 = 1.0 / 27.0;
const STAGE_GROWTH: f32 = 3.0;

/// A stage runs on to the end of a ray that is less than this many times as long. A short last stage would not repay
/// starting again from the root.
const LAST_STAGE: f32 = 1.5;

/// A ray's number in the low bits, under the index of a node or a leaf.
#[derive(Clone, Copy)]
pub(crate) struct WorkItem(pub u32);

impl WorkItem {
    #[inline(always)]
    pub fn new(ray: usize, index: usize) -> Self {
        Self((index << RAY_BITS | ray) as u32)
    }

    #[inline(always)]
    pub fn ray(self) -> usize {
        self.0 as usize % RAYS
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        Child(self.0).index() >> RAY_BITS
    }
}

/// Tests the leaves that a batch reaches.
pub(crate) trait Leaves<S: Simd> {
    /// Asks for the memory of a leaf that will soon be tested.
    fn prefetch(&self, leaf: usize);

    /// Tests each [`WorkItem`], and lowers the limits of the rays that hit something.
    fn test(&mut self, simd: S, pairs: &[u32], limits: &mut [f32; RAYS]);
}

/// Working memory, which can serve many batches.
pub(crate) struct Queues {
    /// Each with the start and the limit of its stage.
    simd_rays: [SimdRay; RAYS],
    /// The greatest fraction of the whole ray that is still of interest.
    limits: [f32; RAYS],
    /// The most metres that any ray goes along an axis.
    longest: f32,
    nodes: [u32; CAPACITY + ROUND * WIDTH],
    leaves: [u32; CAPACITY + ROUND * WIDTH],
    /// Each lane's pair with its leaf bit, or zero where the ray missed.
    met: [[u32; WIDTH]; ROUND],
}

impl Queues {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            simd_rays: [SimdRay::default(); RAYS],
            limits: [0.0; RAYS],
            longest: 0.0,
            nodes: [0; CAPACITY + ROUND * WIDTH],
            leaves: [0; CAPACITY + ROUND * WIDTH],
            met: [[0; WIDTH]; ROUND],
        }
    }

    /// Takes the rays whose bits are set in `rays` through the tree.
    ///
    /// Breadth first, no hit prunes what is behind it. So a long ray goes in a few stages, each longer
    /// than the last, until one has a hit. `first_stage` is in metres, and adapts to the tree.
    #[cfg_attr(optimized, inline(always))]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        nodes: &[Node],
        mut rays: u64,
        first_stage: &mut f32,
        leaves: &mut impl Leaves<S>,
    ) {
        let (mut ends, mut is_first) = ([0.0; RAYS], true);
        let are_short = core::mem::take(&mut self.longest) <= *first_stage * LAST_STAGE;
        while rays != 0 {
            let mut goes_on = 0_u64;
            for index in set_bits(if are_short { 0 } else { rays }).map(|ray| ray % RAYS) {
                let ray = &mut self.simd_rays[index];
                ray.start = ends[index];
                ends[index] =
                    (ray.start * STAGE_GROWTH).max(ray.fraction_at(*first_stage)).max(LEAST_STAGE);
                if ends[index] * LAST_STAGE < self.limits[index] {
                    goes_on |= 1 << index;
                    ray.limit = ends[index];
                } else {
                    ray.limit = self.limits[index];
                }
            }
            self.run_stage(simd, nodes, rays, leaves);
            let is_open = |&ray: &usize| self.limits[ray % RAYS] >= ends[ray % RAYS];
            rays = set_bits(goes_on).filter(is_open).fold(0, |bits, ray| bits | 1 << ray);
            // Where most rays outlast the first stage, the next batch has a longer one.
            if core::mem::take(&mut is_first) && 2 * rays.count_ones() > goes_on.count_ones() {
                *first_stage *= STAGE_GROWTH;
            }
        }
    }

    /// Sets a ray, with its limit.
    #[inline(always)]
    pub fn set(&mut self, index: usize, mut ray: SimdRay, limit: f32) {
        ray.limit = limit;
        (self.simd_rays[index % RAYS], self.limits[index % RAYS]) = (ray, limit);
    }

    /// The same for a plain ray from `from` along `delta`, which [`run`](Self::run) may take in stages.
    #[inline(always)]
    pub fn set_ray(&mut self, index: usize, (from, delta): (Vec3, Vec3), limit: f32) {
        let length = Vec3A::from(delta).abs().max_element();
        self.longest = if length > self.longest { length } else { self.longest };
        self.set(index, SimdRay::new(from, delta, Vec3::ZERO), limit);
    }

    /// Takes those rays through the tree from their starts to their limits.
    #[cfg_attr(optimized, inline(always))]
    pub fn run_stage<S: Simd>(
        &mut self,
        simd: S,
        nodes: &[Node],
        rays: u64,
        leaves: &mut impl Leaves<S>,
    ) {
        let (mut head, mut tail, mut found) = (0, 0, 0);
        for ray in set_bits(rays) {
            self.nodes[tail] = WorkItem::new(ray, 0).0;
            tail += 1;
        }
        loop {
            while head < tail && tail < CAPACITY && found < CAPACITY {
                let count = ROUND.min(tail - head);
                let pairs = self.nodes[head..head + count].iter().zip(&self.nodes[head + LEAD..]);
                for ((&pair, &later), lanes) in pairs.zip(&mut self.met) {
                    prefetch_at(nodes, WorkItem(later).index());
                    let pair = WorkItem(pair);
                    let node = &nodes[pair.index()];
                    let (met, _) = self.simd_rays[pair.ray()].test(simd, node);
                    let children = u32x8::load_array_ref(simd, &node.children);
                    let pairs =
                        children << RAY_BITS | children & Child::LEAF_BIT | pair.ray() as u32;
                    met.select(pairs, u32x8::splat(simd, 0)).store_slice(lanes);
                }
                head += count;
                let known = found;
                for lanes in &self.met[..count] {
                    let pairs = u32x8::load_array_ref(simd, lanes);
                    let signed = pairs.cast_signed();
                    tail += append(&mut self.nodes[tail..tail + WIDTH], pairs, signed.simd_gt(0));
                    found +=
                        append(&mut self.leaves[found..found + WIDTH], pairs, signed.simd_lt(0));
                }
                for &pair in &self.leaves[known..found] {
                    leaves.prefetch(WorkItem(pair).index());
                }
            }
            leaves.test(simd, &self.leaves[..found], &mut self.limits);
            if head == tail {
                return;
            }
            for (ray, &limit) in self.simd_rays.iter_mut().zip(&self.limits) {
                ray.limit = ray.limit.min(limit);
            }
            // Out of room. The older half of a queue that is truly full goes depth first.
            while tail - head > CAPACITY / 2 {
                self.depth_first(simd, nodes, WorkItem(self.nodes[head]), leaves);
                head += 1;
            }
            self.nodes.copy_within(head..tail, 0);
            (head, tail, found) = (0, tail - head, 0);
        }
    }

    #[cold]
    #[inline(never)]
    fn depth_first<S: Simd>(
        &mut self,
        simd: S,
        nodes: &[Node],
        pair: WorkItem,
        leaves: &mut impl Leaves<S>,
    ) {
        let ray = pair.ray();
        traverse::spill(
            simd,
            nodes,
            Child(pair.index() as u32),
            self.simd_rays[ray],
            &mut |leaf| {
                simd.vectorize(
                    #[inline(always)]
                    || leaves.test(simd, &[WorkItem::new(ray, leaf).0], &mut self.limits),
                );
                self.simd_rays[ray].limit.min(self.limits[ray])
            },
        );
    }
}
