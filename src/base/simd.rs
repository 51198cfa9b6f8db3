//! The choice of instruction set.

use fearless_simd::Level;

/// The best SIMD level: the processor's with `std`, else the one that the build targets.
#[inline(always)]
pub(crate) fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}
