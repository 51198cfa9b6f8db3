//! Depth-first traversal of a BVH, for one query.

use core::ops::ControlFlow;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::node::{Aabb3A, Child, Node, WIDTH, set_bits};
use super::simd_ray::SimdRay;

/// Enough for any usual tree. A deeper one spills into recursion.
const STACK: usize = 32;

/// Gives the leaves below `start` that `simd_ray` meets, nearer ones first. `leaf` returns the
/// greatest fraction still of interest, or a negative number to stop; so does this.
#[inline(always)]
pub(crate) fn nearest_first<S: Simd>(
    simd: S,
    nodes: &[Node],
    start: Child,
    mut simd_ray: SimdRay,
    mut leaf: impl FnMut(usize) -> f32,
) -> f32 {
    let mut stack = [(0.0, Child::ROOT); STACK];
    let mut len = 0;
    let mut next = start;
    loop {
        if next.is_leaf() {
            simd_ray.limit = leaf(next.index());
        } else {
            let node = &nodes[next.index()];
            let (met, enter) = simd_ray.test(simd, node);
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
                        simd_ray.limit = spill(simd, nodes, far.1, simd_ray, &mut leaf);
                    }
                }
                next = nearest.1;
                continue;
            }
        }
        loop {
            if len == 0 {
                return simd_ray.limit;
            }
            len -= 1;
            let (enter, child) = stack[len % STACK];
            if enter <= simd_ray.limit {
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
    simd_ray: SimdRay,
    leaf: &mut dyn FnMut(usize) -> f32,
) -> f32 {
    simd.vectorize(
        #[inline(always)]
        || nearest_first(simd, nodes, start, simd_ray, leaf),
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

/// Gives the leaves below node `index`, going down the lanes whose bits `select` sets.
pub(crate) fn each_leaf<S: Simd>(
    simd: S,
    nodes: &[Node],
    index: usize,
    select: impl Fn(&Node) -> u64 + Copy,
    leaf: &mut impl FnMut(usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    simd.vectorize(
        #[inline(always)]
        || {
            let node = &nodes[index];
            for child in set_bits(select(node)).map(|lane| node.child(lane % WIDTH)) {
                if !child.is_leaf() {
                    each_leaf(simd, nodes, child.index(), select, leaf)?;
                } else if child != Child::NONE {
                    leaf(child.index())?;
                }
            }
            ControlFlow::Continue(())
        },
    )
}
