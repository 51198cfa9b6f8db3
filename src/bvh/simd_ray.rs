//! A ray or a swept box, prepared for the slab test against eight boxes at once.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use glam::{Vec3, Vec3A};

use super::node::{Node, Planes};
use super::traverse::BvhQuery;
use crate::base::tolerance::{LEAST_RAY_STEP, ROUNDING, SEAM};

/// The slab test, padded so that rounding never loses a box. Since it only prunes, it may fuse
/// its multiplications and additions where the processor can.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct SimdRay {
    /// Fractions per metre.
    inverse: Vec3A,
    /// The fractions at which the padded segment's front and back pass zero on each axis.
    enter: Vec3A,
    leave: Vec3A,
    /// Which side of a box is met first on each axis: 1 for the high one.
    sides: [u8; 3],
    /// The least fraction of interest.
    pub start: f32,
    /// The greatest fraction of interest. Below zero, the ray meets nothing.
    pub limit: f32,
}

impl SimdRay {
    /// A box of `half_extents` whose centre moves from `from` by `delta`.
    #[inline(always)]
    pub fn new(from: Vec3, delta: Vec3, half_extents: Vec3) -> Self {
        let (from, delta, half_extents) =
            (Vec3A::from(from), Vec3A::from(delta), Vec3A::from(half_extents));
        let size = delta.abs();
        let magnitude = (from.abs() + size + half_extents).max_element();
        let padding = (half_extents + (magnitude * ROUNDING + SEAM as f32)).copysign(delta);
        let inverse = size.max(Vec3A::splat(LEAST_RAY_STEP)).copysign(delta).recip();
        let negative = delta.is_negative_bitmask() as u8;
        Self {
            inverse,
            enter: -(from + padding) * inverse,
            leave: (padding - from) * inverse,
            sides: [negative & 1, negative >> 1 & 1, negative >> 2 & 1],
            start: 0.0,
            limit: 1.0,
        }
    }

    /// The fraction at which it has gone so many metres along its longest axis.
    #[inline(always)]
    pub fn fraction_at(&self, metres: f32) -> f32 {
        self.inverse.abs().min_element() * metres
    }

    /// Whether it meets one box, by two opposite corners, within its limit.
    #[inline(always)]
    pub fn meets(&self, [low, high]: [Vec3; 2]) -> bool {
        let (low, high) = (Vec3A::from(low) * self.inverse, Vec3A::from(high) * self.inverse);
        let (enter, leave) = (low.min(high) + self.enter, low.max(high) + self.leave);
        enter.max_element().max(self.start) <= leave.min_element().min(self.limit)
    }

    /// The boxes that the ray meets within its limit, and the fraction at which it enters each.
    #[cfg_attr(optimized, inline(always))]
    pub fn test_planes<S: Simd>(&self, simd: S, planes: &Planes) -> (mask32x8<S>, f32x8<S>) {
        let (enter_x, leave_x) = self.slab(simd, planes, 0);
        let (enter_y, leave_y) = self.slab(simd, planes, 1);
        let (enter_z, leave_z) = self.slab(simd, planes, 2);
        let enter = enter_x.max(enter_y).max(enter_z.max(self.start));
        let leave = leave_x.min(leave_y).min(leave_z.min(self.limit));
        (enter.simd_le(leave), enter)
    }

    #[cfg_attr(optimized, inline(always))]
    fn slab<S: Simd>(&self, simd: S, planes: &Planes, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let side = usize::from(self.sides[axis] & 1);
        let near = f32x8::load_array_ref(simd, &planes[axis][side]);
        let far = f32x8::load_array_ref(simd, &planes[axis][side ^ 1]);
        let inverse = self.inverse[axis];
        (near.mul_add(inverse, self.enter[axis]), far.mul_add(inverse, self.leave[axis]))
    }
}

impl BvhQuery for SimdRay {
    #[cfg_attr(optimized, inline(always))]
    fn test<S: Simd>(&self, simd: S, node: &Node) -> (mask32x8<S>, f32x8<S>) {
        self.test_planes(simd, &node.planes)
    }

    #[inline(always)]
    fn limit(&mut self) -> &mut f32 {
        &mut self.limit
    }
}
