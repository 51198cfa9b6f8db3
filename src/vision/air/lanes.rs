//! Places in SIMD lanes. Their users keep to correctly rounded operations, so every instruction set gives the same bits.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

pub(super) const LANES: usize = 16;

/// The vector to each place, by axis.
#[cfg_attr(optimized, inline(always))]
pub(super) fn offsets<S: Simd>(
    simd: S,
    [x, y, z]: &[[f32; LANES]; 3],
    from: Vec3,
) -> [f32x16<S>; 3] {
    [
        f32x16::from_slice(simd, x) - from.x,
        f32x16::from_slice(simd, y) - from.y,
        f32x16::from_slice(simd, z) - from.z,
    ]
}

/// The lanes whose bits are set, in order.
#[inline(always)]
pub(super) fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
