//! The nodes that are reached from the noise. Every ear searches them often, so they are also kept in SIMD lanes.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::Vec3;
use smallvec::SmallVec;

use super::lanes::{LANES, lanes, offsets};
use super::medium::Medium;
use super::node::{GREED, Node};
use crate::base::simd;

/// The most nodes on each side of a search. They are on the stack, so that listening allocates nothing.
pub(super) const MAX_NODES: usize = 640;

/// Metres added to a distance, so that two nodes in one place can be divided by theirs.
const LEAST_DISTANCE: f32 = 1e-6;

/// Sixteen nodes, stored by axis and then by lane. A lane with no node holds NaN, which fails every comparison.
#[repr(align(64))]
struct Block {
    places: [[f32; LANES]; 3],
    headings: [[f32; LANES]; 3],
    lengths: [f32; LANES],
    penalties: [f32; LANES],
    handicaps: [[f32; LANES]; 6],
}

/// The ways that go through each node of a block and then straight to one node of an ear.
struct Ways<S: Simd> {
    /// From the ear's node to each of the block's, and how long that is.
    offsets: [f32x16<S>; 3],
    metres: f32x16<S>,
    length: f32x16<S>,
    cost: f32x16<S>,
}

impl Block {
    #[cfg_attr(optimized, inline(always))]
    fn ways<S: Simd>(&self, simd: S, toward: &Node, medium: &Medium) -> Ways<S> {
        let ([x, y, z], back) = (offsets(simd, &self.places, toward.place), toward.heading);
        let [u, v, w] = offsets(simd, &self.headings, Vec3::ZERO);
        let metres = (x * x + y * y + z * z).sqrt() + LEAST_DISTANCE;
        let inverse = f32x16::splat(simd, 1.0) / metres;
        // These are `Medium::penalty` at each end of the link.
        let here = u * u + v * v + w * w + (u * x + v * y + w * z) * inverse;
        let there = (x * back.x + y * back.y + z * back.z) * -inverse + back.length_squared();
        let bends = (here * medium.right_angle + 1.0) * (there * medium.right_angle + 1.0);
        let length = f32x16::from_slice(simd, &self.lengths) + metres + toward.length;
        let cost = length * f32x16::from_slice(simd, &self.penalties) * toward.penalty * bends;
        Ways { offsets: [x, y, z], metres, length, cost }
    }

    /// Each node's handicap for the face that is opposite to its offset. It is `Node::face_toward` in lanes.
    #[cfg_attr(optimized, inline(always))]
    fn handicaps<S: Simd>(&self, simd: S, [x, y, z]: [f32x16<S>; 3]) -> f32x16<S> {
        let (mut longest, mut handicap) = (f32x16::splat(simd, -1.0), f32x16::splat(simd, 0.0));
        for (offset, faces) in [x, y, z].into_iter().zip(self.handicaps.chunks(2)) {
            let ahead = f32x16::from_slice(simd, &faces[0]);
            let behind = f32x16::from_slice(simd, &faces[1]);
            let is_longest = offset.abs().simd_gt(longest);
            handicap = is_longest.select(offset.simd_gt(0.0).select(behind, ahead), handicap);
            longest = is_longest.select(offset.abs(), longest);
        }
        handicap
    }
}

/// How the nodes are scored for a link.
pub(super) struct Scan<'a> {
    /// The node of an ear that each would go straight to.
    pub toward: &'a Node,
    pub medium: &'a Medium,
    /// The nodes before this one are left out, and so is any whose way would cost more than `bound`.
    pub first: usize,
    pub bound: f32,
    /// A node's score is that cost times `weights[0] + weights[1] * metres`, for a link of so many metres.
    pub weights: [f32; 2],
}

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: SmallVec<[Node; MAX_NODES]>,
    blocks: SmallVec<[Block; MAX_NODES / LANES]>,
}

impl Tree {
    /// Gives the node's index, if there is room for it.
    pub fn push(&mut self, node: Node) -> Option<u16> {
        let index = Some(self.nodes.len()).filter(|index| *index < MAX_NODES)?;
        if index.is_multiple_of(LANES) {
            let none = [f32::NAN; LANES];
            let (places, headings, handicaps) = ([none; 3], [none; 3], [none; 6]);
            self.blocks.push(Block { places, headings, lengths: none, penalties: none, handicaps });
        }
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        for axis in 0..3 {
            block.places[axis][lane] = node.place[axis];
            block.headings[axis][lane] = node.heading[axis];
        }
        (block.lengths[lane], block.penalties[lane]) = (node.length, node.penalty);
        self.nodes.push(node);
        self.refresh(index as u16);
        Some(index as u16)
    }

    /// Copies a node's handicaps into the lanes. It must follow each sweep from the node.
    pub fn refresh(&mut self, index: u16) {
        let index = usize::from(index);
        let faces = &mut self.blocks[index / LANES].handicaps;
        for (face, handicap) in faces.iter_mut().zip(self.nodes[index].handicaps()) {
            face[index % LANES] = handicap;
        }
    }

    /// Runs a check that may mark the nodes up to `last` as cracks. If it fails, their lanes are brought up to date.
    pub fn check_way(&mut self, last: u16, check: impl FnOnce(&mut [Node]) -> bool) -> bool {
        let (passes, mut index) = (check(&mut self.nodes), last);
        while !passes && index != u16::MAX {
            self.refresh(index);
            index = self.nodes[usize::from(index)].parent;
        }
        passes
    }

    /// The node with the least cost times handicap for a sweep `toward` an ear, if that is under `ceiling`.
    /// A node whose way would cost more than `bound` is left out.
    pub fn best_to_sweep(
        &self,
        toward: &Node,
        medium: &Medium,
        bound: f32,
        ceiling: f32,
    ) -> Option<u16> {
        dispatch!(simd::level(), simd => self.best_to_sweep_with(simd, toward, medium, [bound, ceiling]))
    }

    #[cfg_attr(optimized, inline(always))]
    fn best_to_sweep_with<S: Simd>(
        &self,
        simd: S,
        toward: &Node,
        medium: &Medium,
        [bound, mut ceiling]: [f32; 2],
    ) -> Option<u16> {
        let mut best = None;
        for (number, block) in self.blocks.iter().enumerate() {
            let Ways { offsets, metres, length, cost } = block.ways(simd, toward, medium);
            let greed = metres / length * GREED + (1.0 - GREED);
            let score = cost * block.handicaps(simd, offsets) * greed;
            for lane in lanes((cost.simd_le(bound) & score.simd_lt(ceiling)).to_bitmask()) {
                if score[lane] < ceiling {
                    (ceiling, best) = (score[lane], Some((number * LANES + lane) as u16));
                }
            }
        }
        best
    }

    /// Gives each node whose score is under `ceiling`, with its index and its score.
    /// `found` returns the ceiling from then on.
    #[inline(always)]
    pub fn scan(&self, scan: &Scan, ceiling: f32, found: impl FnMut(u16, &Node, f32) -> f32) {
        dispatch!(simd::level(), simd => self.scan_with(simd, scan, ceiling, found));
    }

    #[cfg_attr(optimized, inline(always))]
    fn scan_with<S: Simd>(
        &self,
        simd: S,
        &Scan { toward, medium, first, bound, weights }: &Scan,
        mut ceiling: f32,
        mut found: impl FnMut(u16, &Node, f32) -> f32,
    ) {
        let nodes = &self.nodes[..];
        for (number, block) in self.blocks.iter().enumerate().skip(first / LANES) {
            let Ways { metres, cost, .. } = block.ways(simd, toward, medium);
            let score = cost * (metres * weights[1] + weights[0]);
            let passed = (cost.simd_le(bound) & score.simd_lt(ceiling)).to_bitmask();
            for lane in lanes(passed & (u64::MAX << first.saturating_sub(number * LANES))) {
                let index = number * LANES + lane;
                if score[lane] < ceiling {
                    ceiling = found(index as u16, &nodes[index], score[lane]);
                }
            }
        }
    }

    /// Whether a node within `reach` of this one serves for it.
    pub fn has_one_like(&self, node: &Node, reach: f32) -> bool {
        dispatch!(simd::level(), simd => self.has_one_like_with(simd, node, reach))
    }

    #[cfg_attr(optimized, inline(always))]
    fn has_one_like_with<S: Simd>(&self, simd: S, node: &Node, reach: f32) -> bool {
        for (block, nodes) in self.blocks.iter().zip(self.nodes.chunks(LANES)) {
            let [x, y, z] = offsets(simd, &block.places, node.place);
            let near = (x * x + y * y + z * z).simd_le(reach * reach).to_bitmask();
            if lanes(near).any(|lane| nodes[lane].serves_for(node)) {
                return true;
            }
        }
        false
    }
}
