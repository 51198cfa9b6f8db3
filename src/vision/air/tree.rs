//! The nodes that are reached from the noise. Every ear searches them often, so they are also kept in SIMD lanes.
//!
//! The lanes use only operations that are correctly rounded, so every instruction set gives the same bits.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::Vec3;
use smallvec::SmallVec;

use super::medium::Medium;
use super::node::Node;
use crate::base::simd;

/// The most nodes on each side of a search. They are on the stack, so that listening allocates nothing.
pub(super) const MAX_NODES: usize = 640;

const LANES: usize = 16;

/// Metres added to a distance, so that two nodes in one place can be divided by theirs.
const LEAST_DISTANCE: f32 = 1e-6;

/// By axis and then lane. A lane with no node holds NaN, which fails every comparison.
#[repr(align(64))]
struct Block {
    places: [[f32; LANES]; 3],
    headings: [[f32; LANES]; 3],
    lengths: [f32; LANES],
    penalties: [f32; LANES],
}

/// What the nodes are weighed by.
pub(super) struct Scan<'a> {
    /// The node of an ear that each would go straight to.
    pub toward: &'a Node,
    pub medium: &'a Medium,
    /// The nodes before this one are left out, and so is any whose way would cost more than `bound`.
    pub first: usize,
    pub bound: f32,
    /// A node's score is that cost, times the first of these and the second for each metre of the link.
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
            let (places, headings) = ([none; 3], [none; 3]);
            self.blocks.push(Block { places, headings, lengths: none, penalties: none });
        }
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        for axis in 0..3 {
            block.places[axis][lane] = node.place[axis];
            block.headings[axis][lane] = node.heading[axis];
        }
        (block.lengths[lane], block.penalties[lane]) = (node.length, node.penalty);
        self.nodes.push(node);
        Some(index as u16)
    }

    /// Gives each node whose score is under `ceiling`, with its index, its score and the metres of its link.
    /// `found` returns the ceiling from then on.
    #[inline(always)]
    pub fn scan(&self, scan: &Scan, ceiling: f32, found: impl FnMut(u16, &Node, [f32; 2]) -> f32) {
        dispatch!(simd::level(), simd => self.scan_with(simd, scan, ceiling, found));
    }

    #[inline(always)]
    fn scan_with<S: Simd>(
        &self,
        simd: S,
        &Scan { toward, medium, first, bound, weights }: &Scan,
        mut ceiling: f32,
        mut found: impl FnMut(u16, &Node, [f32; 2]) -> f32,
    ) {
        let (nodes, back) = (&self.nodes[..], toward.heading);
        for (number, block) in self.blocks.iter().enumerate().skip(first / LANES) {
            let [x, y, z] = offsets(simd, &block.places, toward.place);
            let [u, v, w] = offsets(simd, &block.headings, Vec3::ZERO);
            let metres = (x * x + y * y + z * z).sqrt() + LEAST_DISTANCE;
            let inverse = f32x16::splat(simd, 1.0) / metres;
            // These are `Medium::penalty` at each end of the link.
            let here = u * u + v * v + w * w + (u * x + v * y + w * z) * inverse;
            let there = (x * back.x + y * back.y + z * back.z) * -inverse + back.length_squared();
            let bends = (here * medium.right_angle + 1.0) * (there * medium.right_angle + 1.0);
            let length = f32x16::from_slice(simd, &block.lengths) + metres + toward.length;
            let cost = length * f32x16::from_slice(simd, &block.penalties) * toward.penalty * bends;
            let score = cost * (metres * weights[1] + weights[0]);
            let passed = (cost.simd_le(bound) & score.simd_lt(ceiling)).to_bitmask();
            for lane in lanes(passed & (u64::MAX << first.saturating_sub(number * LANES))) {
                let index = number * LANES + lane;
                if score[lane] < ceiling {
                    ceiling = found(index as u16, &nodes[index], [score[lane], metres[lane]]);
                }
            }
        }
    }

    /// Whether a node within `reach` of this one serves for it.
    pub fn has_one_like(&self, node: &Node, reach: f32) -> bool {
        dispatch!(simd::level(), simd => self.has_one_like_with(simd, node, reach))
    }

    #[inline(always)]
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

#[inline(always)]
fn offsets<S: Simd>(simd: S, [x, y, z]: &[[f32; LANES]; 3], from: Vec3) -> [f32x16<S>; 3] {
    [
        f32x16::from_slice(simd, x) - from.x,
        f32x16::from_slice(simd, y) - from.y,
        f32x16::from_slice(simd, z) - from.z,
    ]
}

/// The lanes whose bits are set, in order.
#[inline(always)]
fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
