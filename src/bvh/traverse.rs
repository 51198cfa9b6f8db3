//! Depth-first traversal of a BVH, for one query.

use core::ops::ControlFlow;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::node::{Aabb3A, Child, Node, WIDTH, set_bits};

/// What goes through a tree, cheapest boxes first.
pub(crate) trait BvhQuery: Copy {
    /// The lanes that cost no more than the limit, and the cost of each: a fraction or a distance.
    fn test<S: Simd>(&self, simd: S, node: &Node) -> (mask32x8<S>, f32x8<S>);
    /// The greatest cost of interest.
    fn limit(&mut self) -> &mut f32;
}

/// Enough for any usual tree. A deeper one spills into recursion.
const STACK: usize = 32;

/// Gives the leaves below `start` that `query` meets, nearer ones first. `leaf` returns the
/// greatest cost still of interest, or a negative number to stop; so does this.
#[inline(always)]
pub(crate) fn nearest_first<S: Simd>(
    simd: S,
    nodes: &[Node],
    start: Child,
    mut query: impl BvhQuery,
    mut leaf: impl FnMut(usize) -> f32,
) -> f32 {
    let mut stack = [(0.0, Child::ROOT); STACK];
    let mut len = 0;
    let mut next = start;
    loop {
        if next.is_leaf() {
            *query.limit() = leaf(next.index());
        } else {
            let node = &nodes[next.index()];
            let (met, enter) = query.test(simd, node);
            let mut lanes = set_bits(met.to_bitmask());
            if let Some(first) = lanes.next() {
                let entry = |lane: usize| (enter[lane % WIDTH], node.child(lane % WIDTH));
                let mut nearest = entry(first);
                for lane in lanes {
                    let other = entry(lane);
                    let (near, far) =
                        if other.0 < nearest.0 { (other, nearest) } else { (nearest, other) };
                    nearest = near;
                    if len < STACK {
                        stack[len] = far;
                        len += 1;
                    } else {
                        *query.limit() = spill(simd, nodes, far.1, query, &mut leaf);
                    }
                }
                next = nearest.1;
                continue;
            }
        }
        loop {
            if len == 0 {
                return *query.limit();
            }
            len -= 1;
            let (enter, child) = stack[len % STACK];
            if enter <= *query.limit() {
                next = child;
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

/// Gives the lanes of `met` by their `enter` fractions, least first, while those are within the limit.
/// `lane` returns the greatest fraction still of interest; so does this.
#[inline(always)]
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
#[inline(always)]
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

/// Gives the leaves below node `index`, going down the lanes that `select` sets.
///
/// It goes breadth first, and appends each node's children without a branch to mispredict.
pub(crate) fn each_leaf<S: Simd>(
    simd: S,
    nodes: &[Node],
    index: usize,
    select: impl Fn(&Node) -> mask32x8<S> + Copy,
    leaf: &mut dyn FnMut(usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    simd.vectorize(
        #[inline(always)]
        || {
            let (mut queue, mut leaves) = ([0; QUEUE + WIDTH], [0; QUEUE + WIDTH]);
            let (mut head, mut tail, mut found) = (0, 1, 0);
            queue[0] = index as u32;
            while head < tail && tail <= QUEUE && found <= QUEUE {
                let node = &nodes[queue[head] as usize];
                let (met, children) = (select(node), u32x8::load_array_ref(simd, &node.children));
                // A leaf is negative, and a spare lane is -1.
                let signed = children.cast_signed();
                tail += append(&mut queue[tail..tail + WIDTH], children, met & signed.simd_gt(-1));
                found +=
                    append(&mut leaves[found..found + WIDTH], children, met & signed.simd_lt(-1));
                head += 1;
            }
            for &child in &leaves[..found] {
                leaf(Child(child).index())?;
            }
            // What there was no room for.
            queue[head..tail]
                .iter()
                .try_for_each(|&below| each_leaf(simd, nodes, below as usize, select, leaf))
        },
    )
}

/// Writes the chosen lanes of `values` to the start of `room`, and counts them.
#[inline(always)]
pub(crate) fn append<S: Simd>(room: &mut [u32], values: u32x8<S>, chosen: mask32x8<S>) -> usize {
    values.compress(chosen).store_slice(room);
    chosen.to_bitmask().count_ones() as usize
}
