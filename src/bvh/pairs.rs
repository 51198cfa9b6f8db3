//! Every overlapping pair among boxes, by a tree that is kept from call to call.
//!
//! A tree copes with any sizes and spread, where a grid or a sweep has a worst case. Building one
//! costs several times as much as using it, and a game's boxes move little between calls, so the
//! last tree is refitted and tried first. If it takes too long, it is rebuilt.

use alloc::vec::Vec;

use fearless_simd::{Simd, dispatch, mask32x8, prelude::*, u32x8};
use glam::Vec3A;

use super::build::{self, BuildPrimitive};
use super::node::{Aabb3A, Child, Node, WIDTH};
use super::traverse::{append, touching};
use crate::base::error::Result;
use crate::base::limits::MAX_PAIRS;
use crate::base::{check, simd};

/// The pairs that are opened together, none of which waits for another.
const ROUND: usize = 4096;

/// Two lists of [`Child`] values that grow together, with room for a whole vector past their end.
#[derive(Clone, Debug, Default)]
struct PairList {
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    len: usize,
}

impl PairList {
    /// Appends each chosen lane of `firsts`, paired with `second`.
    #[cfg_attr(optimized, inline(always))]
    fn push<S: Simd>(&mut self, simd: S, firsts: u32x8<S>, second: Child, chosen: mask32x8<S>) {
        let room = self.len..self.len + WIDTH;
        if room.end > self.firsts.len() {
            self.grow();
        }
        u32x8::splat(simd, second.0).store_slice(&mut self.seconds[room.clone()]);
        self.len += append(&mut self.firsts[room], firsts, chosen);
    }

    fn append(&mut self, other: &Self) {
        let room = self.len..self.len + other.len;
        self.len = room.end;
        if room.end > self.firsts.len() {
            self.grow();
        }
        self.firsts[room.clone()].copy_from_slice(&other.firsts[..other.len]);
        self.seconds[room].copy_from_slice(&other.seconds[..other.len]);
    }

    #[cold]
    fn grow(&mut self) {
        let room = 2 * self.len + 8 * WIDTH;
        self.firsts.resize(room, 0);
        self.seconds.resize(room, 0);
    }

    #[inline(always)]
    fn iter(&self, start: usize) -> impl Iterator<Item = (Child, Child)> + '_ {
        self.firsts[start..self.len]
            .iter()
            .zip(&self.seconds[start..])
            .map(|(&first, &second)| (Child(first), Child(second)))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PairFinder {
    /// Children come before their parents, so the root is last.
    nodes: Vec<Node>,
    /// The boxes in the tree, then any outside it, then each node's.
    aabbs: Vec<Aabb3A>,
    items: Vec<BuildPrimitive>,
    /// The fewest node tests that a search has taken since the tree was built.
    effort: usize,
    /// Overlapping pairs that hold a node: those that wait, and those that a round has found.
    rounds: [PairList; 2],
    found: PairList,
    /// The pairs as sortable numbers.
    sorted: Vec<u64>,
}

impl PairFinder {
    /// The overlapping pairs among `boxes`, each with the lower index first, in order.
    pub fn within(
        &mut self,
        boxes: impl Iterator<Item = Aabb3A>,
    ) -> Result<impl Iterator<Item = (usize, usize)> + '_> {
        self.aabbs.clear();
        self.aabbs.extend(boxes);
        self.find(self.aabbs.len(), false)
    }

    /// The overlapping pairs of an index in `firsts` and one in `seconds`, in order.
    pub fn between(
        &mut self,
        firsts: impl Iterator<Item = Aabb3A>,
        seconds: impl Iterator<Item = Aabb3A>,
    ) -> Result<impl Iterator<Item = (usize, usize)> + '_> {
        self.aabbs.clear();
        self.aabbs.extend(firsts);
        let in_tree = self.aabbs.len();
        self.aabbs.extend(seconds);
        Ok(self.find(in_tree, true)?.map(move |(first, second)| (first, second - in_tree)))
    }

    fn find(
        &mut self,
        in_tree: usize,
        between: bool,
    ) -> Result<impl Iterator<Item = (usize, usize)> + '_> {
        let boxes = self.aabbs.len();
        let budget = self.effort + self.effort / 3 + WIDTH;
        let reusable = self.items.len() == in_tree && !self.nodes.is_empty();
        if let Some(effort) = reusable.then(|| self.attempt(boxes, between, budget)).flatten() {
            self.effort = self.effort.min(effort);
        } else {
            self.rebuild(in_tree);
            self.effort = self.attempt(boxes, between, usize::MAX).unwrap_or_default();
        }
        check::pairs(self.found.len)?;
        self.sorted.clear();
        self.sorted.extend(self.found.iter(0).map(|(first, second)| {
            let (first, second) = (first.index() as u64, second.index() as u64);
            first.min(second) << 32 | first.max(second)
        }));
        self.sorted.sort_unstable();
        Ok(self.sorted.iter().map(|&pair| ((pair >> 32) as usize, pair as u32 as usize)))
    }

    fn rebuild(&mut self, in_tree: usize) {
        // An empty box still needs a lane, since it may not be empty next time.
        let placeholder = Aabb3A { min: Vec3A::ZERO, max: Vec3A::ZERO };
        let item = |(index, aabb)| {
            BuildPrimitive::new(index, if aabb == &Aabb3A::EMPTY { &placeholder } else { aabb })
        };
        self.items.clear();
        self.items.extend(self.aabbs[..in_tree].iter().enumerate().map(item));
        self.nodes.clear();
        self.nodes.reserve(in_tree / 3);
        let root = build::build(&mut self.items, &mut self.nodes);
        self.nodes.push(root);
    }

    /// Refits the tree and searches it. Gives the node tests taken, or `None` past `budget` or
    /// [`MAX_PAIRS`].
    fn attempt(&mut self, boxes: usize, between: bool, budget: usize) -> Option<usize> {
        dispatch!(simd::level(), simd => self.attempt_with(simd, boxes, between, budget))
    }

    #[cfg_attr(optimized, inline(always))]
    fn attempt_with<S: Simd>(
        &mut self,
        simd: S,
        boxes: usize,
        between: bool,
        budget: usize,
    ) -> Option<usize> {
        let Self { nodes, aabbs, items, rounds: [round, next], found, .. } = self;
        let slot = |child: Child| child.index() + if child.is_leaf() { 0 } else { boxes };
        (round.len, found.len) = (0, 0);
        aabbs.truncate(boxes);
        aabbs.reserve(nodes.capacity());
        for node in nodes.iter_mut() {
            let mut union = Aabb3A::EMPTY;
            for lane in 0..WIDTH {
                let aabb = aabbs.get(slot(node.child(lane))).unwrap_or(&Aabb3A::EMPTY);
                node.set_aabb(lane, aabb);
                union = union.merged(aabb);
            }
            aabbs.push(union);
        }

        if between {
            let root = nodes.last()?;
            for (index, aabb) in aabbs[..boxes].iter().enumerate().skip(items.len()) {
                meet(
                    simd,
                    Child::leaf(index as u32),
                    touching(simd, root, aabb),
                    root,
                    round,
                    found,
                );
            }
        } else {
            // Two boxes have exactly one lowest common ancestor, so each pair comes once.
            let lanes = u32x8::from_fn(simd, |lane| lane as u32);
            for node in nodes.iter() {
                for lane in 0..WIDTH - 1 {
                    let touches =
                        touching(simd, node, &node.aabb(lane)) & lanes.simd_gt(lane as u32);
                    meet(simd, node.child(lane), touches, node, round, found);
                }
            }
        }

        // A stack, so that a crowd in one place reaches the limit before it fills the memory.
        let mut effort = boxes;
        while round.len > 0 {
            let taken = round.len.saturating_sub(ROUND)..round.len;
            effort += taken.len();
            if effort > budget || found.len > MAX_PAIRS {
                return None;
            }
            next.len = 0;
            for (first, second) in round.iter(taken.start) {
                // The two subtrees are descended alternately: the one descended last is listed first.
                let (whole, opened) =
                    if second.is_leaf() { (second, first) } else { (first, second) };
                let node = &nodes[opened.index()];
                meet(simd, whole, touching(simd, node, &aabbs[slot(whole)]), node, next, found);
            }
            round.len = taken.start;
            round.append(next);
        }
        Some(effort)
    }
}

/// Pairs `whole` with the lanes of `node` that it touches: as a result where both are leaves.
#[cfg_attr(optimized, inline(always))]
fn meet<S: Simd>(
    simd: S,
    whole: Child,
    touches: mask32x8<S>,
    node: &Node,
    round: &mut PairList,
    found: &mut PairList,
) {
    let children = u32x8::load_array_ref(simd, &node.children);
    let both_leaves = (children & whole.0).cast_signed().simd_lt(0);
    found.push(simd, children, whole, touches & both_leaves);
    round.push(simd, children, whole, touches & !both_leaves);
}
