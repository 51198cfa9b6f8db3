//! The plane test on many boxes at once.

use alloc::vec::Vec;

use fearless_simd::{Simd, dispatch, f32x8, f32x16, prelude::*, u32x16};
use parry3d::bounding_volume::Aabb;

use super::planes::Frustum;
use super::volume::padded;
use crate::base::simd;

const LANES: usize = 16;

/// By axis, then low or high side, then lane. A lane with no valid box holds NaN, which fails
/// every comparison.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Block([[[f32; LANES]; 2]; 3]);

/// A list of bounding boxes, laid out for [`Frustum::cull`]. Each box is identified by its index. A
/// box that is not valid keeps its index, but is never in view.
///
/// ```
/// use hitsense::frustum::{BoxSet, Frustum};
/// use hitsense::{Aabb, Eye, Vec2, Vec3};
///
/// let boxes: BoxSet = (0..100).map(|x| Aabb::from_half_extents(Vec3::X * x as f32, Vec3::splat(0.2))).collect();
/// let frustum = Frustum::orthographic(&Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), Vec2::ONE, 9.5..12.5)?;
///
/// let mut visible = Vec::new();
/// frustum.cull(&boxes, &mut visible);
/// assert_eq!(visible, [10, 11, 12]);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BoxSet {
    blocks: Vec<Block>,
    len: usize,
}

impl BoxSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends a box. Its index is the set's length before the call.
    pub fn push(&mut self, bounds: Aabb) {
        if self.len.is_multiple_of(LANES) {
            self.blocks.push(Block([[[f32::NAN; LANES]; 2]; 3]));
        }
        self.len += 1;
        self.write(self.len - 1, &bounds);
    }

    /// Replaces the box at `index`.
    ///
    /// # Errors
    /// If there is no such index.
    pub fn set(&mut self, index: usize, bounds: Aabb) -> crate::base::error::Result<()> {
        crate::base::check::that(
            index < self.len,
            "index",
            index as f64,
            "less than the number of boxes",
        )?;
        self.write(index, &bounds);
        Ok(())
    }

    #[inline]
    fn write(&mut self, index: usize, bounds: &Aabb) {
        let [min, max] = padded(bounds, 0.0).unwrap_or([glam::Vec3::NAN; 2]);
        for (axis, [low, high]) in self.blocks[index / LANES].0.iter_mut().enumerate() {
            (low[index % LANES], high[index % LANES]) = (min[axis], max[axis]);
        }
    }

    /// Removes every box, and keeps the memory.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.len = 0;
    }

    /// How many boxes there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl Extend<Aabb> for BoxSet {
    fn extend<I: IntoIterator<Item = Aabb>>(&mut self, boxes: I) {
        boxes.into_iter().for_each(|bounds| self.push(bounds));
    }
}

impl FromIterator<Aabb> for BoxSet {
    fn from_iter<I: IntoIterator<Item = Aabb>>(boxes: I) -> Self {
        let mut set = Self::new();
        set.extend(boxes);
        set
    }
}

impl Frustum {
    /// Replaces the contents of `visible` with the indices of the boxes that may be in view, in
    /// rising order. These are the boxes for which [`test`](Self::test) does not give `Outside`.
    pub fn cull(&self, boxes: &BoxSet, visible: &mut Vec<u32>) {
        dispatch!(simd::level(), simd => self.cull_with(simd, boxes, visible));
    }

    #[cfg_attr(optimized, inline(always))]
    fn cull_with<S: Simd>(&self, simd: S, boxes: &BoxSet, visible: &mut Vec<u32>) {
        /// Blocks whose survivors are gathered on the stack before they are appended.
        const RUN: usize = 64;
        visible.clear();
        let mut survivors = [0; RUN * LANES];
        let mut indices = u32x16::from_fn(simd, |lane| lane as u32);
        for run in boxes.blocks.chunks(RUN) {
            let mut count = 0;
            for block in run {
                let inside = self.passes::<S, f32x16<S>>(simd, &block.0);
                indices.compress(inside).store_slice(&mut survivors[count..count + LANES]);
                count += inside.to_bitmask().count_ones() as usize;
                indices += LANES as u32;
            }
            visible.extend_from_slice(&survivors[..count]);
        }
    }

    /// The bits of the eight boxes, stored per axis, that pass the plane test.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn passing_lanes<S: Simd>(&self, simd: S, boxes: &[[[f32; 8]; 2]; 3]) -> u64 {
        self.passes::<S, f32x8<S>>(simd, boxes).to_bitmask()
    }

    /// For each plane, only the corner farthest along its normal need be inside.
    #[cfg_attr(optimized, inline(always))]
    fn passes<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        simd: S,
        [x, y, z]: &[[V::Array; 2]; 3],
    ) -> V::Mask {
        let mut passes = V::Mask::splat(simd, true);
        for plane in &self.planes {
            let normal = plane.normal;
            let x = V::load_array_ref(simd, &x[usize::from(normal.x >= 0.0)]);
            let y = V::load_array_ref(simd, &y[usize::from(normal.y >= 0.0)]);
            let z = V::load_array_ref(simd, &z[usize::from(normal.z >= 0.0)]);
            passes &= ((x * normal.x + y * normal.y) + (z * normal.z + plane.offset)).simd_ge(0.0);
        }
        passes
    }
}
