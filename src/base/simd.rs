//! The choice of instruction set.

use fearless_simd::Level;

/// The best SIMD level: the processor's with `std`, else the one that the build targets.
#[inline(always)]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = tests::FORCED.get() {
        return level;
    }
    Level::try_detect().unwrap_or(Level::baseline())
}

#[cfg(test)]
#[path = "../../tests/support/fight/mod.rs"]
mod fight;

#[cfg(test)]
mod tests {
    use std::{cell::Cell, vec::Vec};

    use super::Level;
    use super::fight::{Fight, HASH};

    std::thread_local! {
        pub static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
    }

    /// The levels that this processor has.
    fn levels() -> Vec<Level> {
        let best = super::level();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let lower = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2).filter(|_| best.as_avx512().is_some()),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let lower = [None];
        lower.into_iter().flatten().chain([best]).collect()
    }

    #[test]
    fn the_fight_has_its_pinned_hash_at_every_level() {
        let hash_at = |level| {
            FORCED.set(Some(level));
            (level, Fight::whole().unwrap().hash)
        };
        let hashes: Vec<_> = levels().into_iter().map(hash_at).collect();
        std::println!("{hashes:x?}");
        assert!(hashes.iter().all(|&(_, hash)| hash == HASH), "not all of them are {HASH:x}");
    }
}
