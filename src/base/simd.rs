//! The choice of instruction set.

use fearless_simd::Level;

/// The best SIMD level: the processor's with `std`, else the one that the build targets.
#[inline(always)]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = FORCED.get() {
        return level;
    }
    Level::try_detect().unwrap_or(Level::baseline())
}

#[cfg(test)]
std::thread_local! {
    static FORCED: core::cell::Cell<Option<Level>> = const { core::cell::Cell::new(None) };
}

/// Checks that `run` gives one result at every level that this processor has, and gives that.
#[cfg(test)]
pub(crate) fn same_at_every_level<T: PartialEq>(run: impl Fn() -> T) -> T {
    let (best, expected) = (level(), run());
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [None];
    for level in lower.into_iter().flatten() {
        FORCED.set(Some(level));
        let found = run();
        FORCED.set(None);
        assert!(found == expected, "{level:?} differs from {best:?}");
    }
    expected
}
