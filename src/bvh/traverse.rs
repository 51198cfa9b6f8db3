//! Depth-first traversal of a BVH, for one query.

use core::ops::ControlFlow;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::node::{Aabb3A, Child, Node, WIDTH, set_bits};
use crate::base::prefetch::prefetch_at;

/// What goes through a tree, cheapest boxes first.
pub(crate) trait BvhQuery: Copy {
    /// The lanes that cost no more than the limit, and the cost of each: a fraction or a distance.
    fn test<S: Simd>(&self, simd: S, node: &Node) -> (mask32x8<S>, f32x8<S>);
    /// The greatest cost of interest.
    fn limit(&mut self) -> &mut f32;
    /// Asks for the memory of a leaf that will be tested later.
    #[inline(always)]
    fn prefetch(&self, _leaf: usize) {}
}

/// A query, and the items that its tree's leaves stand for.
pub(crate) struct Prefetching<'a, Query, Item>(pub Query, pub &'a [Item]);

impl<Query: Copy, Item> Clone for Prefetching<'_, Query, Item> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Query: Copy, Item> Copy for Prefetching<'_, Query, Item> {}

impl<Query: BvhQuery, Item> BvhQuery for Prefetching<'_, Query, Item> {
    #[cfg_attr(optimized, inline(always))]
    fn test<S: Simd>(&self, simd: S, node: &Node) -> (mask32x8<S>, f32x8<S>) {
        self.0.test(simd, node)
    }

    #[inline(always)]
    fn limit(&mut self) -> &mut f32 {
        self.0.limit()
    }

    #[inline(always)]
    fn prefetch(&self, leaf: usize) {
        prefetch_at(self.1, leaf);
    }
}

/// Enough for any usual tree. A deeper one spills into recursion.
const STACK: usize = 32;

/// Gives the leaves below `start` that `query` meets, nearer ones first. `leaf` returns the
/// greatest cost still of interest, or a negative number to stop; so does this.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn nearest_first<S: Simd>(
    simd: S,
    nodes: &[Node],
    start: Child,
    mut query: impl BvhQuery,
    mut leaf: impl FnMut(usize) -> f32,
) -> f32 {
    // A cost is never negative, so its bits sort as it does, and two entries are ordered without a branch.
    let (mut stack, mut len) = ([0_u64; STACK], 0);
    let mut next = start;
    loop {
        if next.is_leaf() {
            *query.limit() = leaf(next.index());
        } else {
            let node = &nodes[next.index()];
            let (met, enter) = query.test(simd, node);
            let mut lanes = set_bits(met.to_bitmask());
            if let Some(first) = lanes.next() {
                let entry = |lane: usize| {
                    u64::from(enter[lane % WIDTH].to_bits()) << 32
                        | u64::from(node.children[lane % WIDTH])
                };
                next = node.child(first % WIDTH);
                let mut nearest = entry(first);
                for lane in lanes {
                    let other = entry(lane);
                    let far = nearest.max(other);
                    nearest = nearest.min(other);
                    match Child(far as u32) {
                        later if later.is_leaf() => query.prefetch(later.index()),
                        later => prefetch_at(nodes, later.index()),
                    }
                    if len < STACK {
                        stack[len] = far;
                        len += 1;
                    } else {
                        *query.limit() = spill(simd, nodes, Child(far as u32), query, &mut leaf);
                    }
                    next = Child(nearest as u32);
                }
                continue;
            }
        }
        loop {
            if len == 0 {
                return *query.limit();
            }
            len -= 1;
            let entry = stack[len % STACK];
            if f32::from_bits((entry >> 32) as u32) <= *query.limit() {
                next = Child(entry as u32);
                break;
            }
        }
    }
}

/// [`nearest_first`] out of line, with a stack of its own.
#[cold]
#[inline(never)]
pub(crate) fn spill<S: Simd>(
    simd: S,
    nodes: &[Node],
    start: Child,
    query: impl BvhQuery,
    leaf: &mut dyn FnMut(usize) -> f32,
) -> f32 {
    simd.vectorize(
        #[inline(always)]
        || nearest_first(simd, nodes, start, query, leaf),
    )
}

/// Whether `leaf` accepts any of the leaves that `query` meets. Order gains nothing here, so a node's children go on the
/// stack as they are, without a branch to mispredict.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn any_leaf<S: Simd>(
    simd: S,
    nodes: &[Node],
    query: &impl BvhQuery,
    mut leaf: impl FnMut(usize) -> bool,
) -> bool {
    let (mut stack, mut len, mut next) = ([0; STACK + WIDTH], 0, Child::ROOT);
    loop {
        if next.is_leaf() {
            if leaf(next.index()) {
                return true;
            }
        } else if len > STACK {
            let mut stop_at_hit = |index| if leaf(index) { -1.0 } else { *{ *query }.limit() };
            if spill(simd, nodes, next, *query, &mut stop_at_hit) < 0.0 {
                return true;
            }
        } else {
            let node = &nodes[next.index()];
            let children = u32x8::load_array_ref(simd, &node.children);
            let met = query.test(simd, node).0;
            if let Some(last) = met.to_bitmask().checked_ilog2() {
                len += append(&mut stack[len..len + WIDTH], children, met) - 1;
                next = node.child(last as usize % WIDTH);
                continue;
            }
        }
        let Some(top) = len.checked_sub(1) else { return false };
        (next, len) = (Child(stack[top]), top);
    }
}

/// Gives the lanes of `met` by their `enter` fractions, least first, while those are within the limit.
/// `lane` returns the greatest fraction still of interest; so does this.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn lanes_in_order<S: Simd>(
    simd: S,
    (met, enter): (mask32x8<S>, f32x8<S>),
    mut limit: f32,
    mut lane: impl FnMut(usize) -> f32,
) -> f32 {
    if met.to_bitmask() == 0 {
        return limit;
    }
    let (never, lanes) =
        (f32x8::splat(simd, f32::INFINITY), u32x8::from_fn(simd, |lane| lane as u32));
    let mut enter = met.select(enter, never);
    loop {
        let least = enter.reduce_min();
        let next = enter.simd_eq(least).to_bitmask().trailing_zeros();
        if least > limit || next as usize >= WIDTH {
            return limit;
        }
        limit = lane(next as usize);
        enter = lanes.simd_eq(next).select(never, enter);
    }
}

/// The lanes of `node` that touch `aabb`.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn touching<S: Simd>(simd: S, node: &Node, aabb: &Aabb3A) -> mask32x8<S> {
    let mut touches = mask32x8::splat(simd, true);
    for (axis, [low, high]) in node.planes.iter().enumerate() {
        touches &= f32x8::load_array_ref(simd, low).simd_le(aabb.max[axis])
            & f32x8::load_array_ref(simd, high).simd_ge(aabb.min[axis]);
    }
    touches
}

/// The most nodes, and the most leaves, that wait in [`each_leaf`].
const QUEUE: usize = 64;

/// Gives the leaves below node `index`, going down the lanes that `select` sets. `prefetch` is given them all first.
///
/// It goes breadth first, and appends each node's children without a branch to mispredict.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn each_leaf<S: Simd>(
    simd: S,
    nodes: &[Node],
    index: usize,
    select: impl Fn(&Node) -> mask32x8<S> + Copy,
    prefetch: impl Fn(usize),
    mut leaf: impl FnMut(usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (mut queue, mut leaves) = ([0; QUEUE + WIDTH], [0; QUEUE + WIDTH]);
    let (mut head, mut tail, mut found) = (0, 1, 0);
    queue[0] = index as u32;
    while head < tail && tail <= QUEUE && found <= QUEUE {
        let node = &nodes[queue[head] as usize];
        let (met, children) = (select(node), u32x8::load_array_ref(simd, &node.children));
        // A leaf is negative, and a spare lane is -1.
        let signed = children.cast_signed();
        tail += append(&mut queue[tail..tail + WIDTH], children, met & signed.simd_gt(-1));
        found += append(&mut leaves[found..found + WIDTH], children, met & signed.simd_lt(-1));
        head += 1;
    }
    leaves[..found].iter().for_each(|&child| prefetch(Child(child).index()));
    for &child in &leaves[..found] {
        leaf(Child(child).index())?;
    }
    if head < tail {
        each_leaf_of(simd, nodes, &queue[head..tail], select, &mut leaf)
    } else {
        ControlFlow::Continue(())
    }
}

/// [`each_leaf`] out of line, for the nodes that it had no room to look at.
#[inline(never)]
fn each_leaf_of<S: Simd>(
    simd: S,
    nodes: &[Node],
    waiting: &[u32],
    select: impl Fn(&Node) -> mask32x8<S> + Copy,
    leaf: &mut dyn FnMut(usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    simd.vectorize(
        #[inline(always)]
        || {
            for &index in waiting {
                each_leaf(simd, nodes, index as usize, select, |_| {}, &mut *leaf)?;
            }
            ControlFlow::Continue(())
        },
    )
}

/// Writes the chosen lanes of `values` to the start of `room`, and counts them.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn append<S: Simd>(room: &mut [u32], values: u32x8<S>, chosen: mask32x8<S>) -> usize {
    values.compress(chosen).store_slice(room);
    chosen.to_bitmask().count_ones() as usize
}
