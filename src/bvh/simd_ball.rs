//! A rounded box at rest, prepared for the distance to eight boxes at once.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use glam::Vec3;

use super::node::Node;
use super::traverse::BvhQuery;
use crate::base::tolerance::{ROUNDING, SEAM};

/// Its cost is the squared distance, so a search meets first what is most likely to touch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SimdBall {
    low: Vec3,
    high: Vec3,
    pub limit: f32,
}

impl SimdBall {
    /// Everything within `radius` of a box.
    #[inline(always)]
    pub fn new(center: Vec3, half_extents: Vec3, radius: f32) -> Self {
        let magnitude = (center.abs() + half_extents).max_element() + radius;
        let reach = radius + (magnitude * ROUNDING + SEAM as f32);
        Self { low: center - half_extents, high: center + half_extents, limit: reach * reach }
    }
}

impl BvhQuery for SimdBall {
    #[cfg_attr(optimized, inline(always))]
    fn test<S: Simd>(&self, simd: S, node: &Node) -> (mask32x8<S>, f32x8<S>) {
        let mut squared = f32x8::splat(simd, 0.0);
        for (axis, [low, high]) in node.planes.iter().enumerate() {
            let above = f32x8::load_array_ref(simd, low) - self.high[axis];
            let gap = above.max(self.low[axis] - f32x8::load_array_ref(simd, high)).max(0.0);
            squared = gap.mul_add(gap, squared);
        }
        (squared.simd_le(self.limit), squared)
    }

    #[inline(always)]
    fn limit(&mut self) -> &mut f32 {
        &mut self.limit
    }
}
