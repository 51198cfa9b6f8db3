//! A set of a roadmap's points, with one bit for each.

/// A full roadmap has this many points, and its links take half a megabyte.
pub(super) const MAX_POINTS: usize = 2048;

const WORDS: usize = MAX_POINTS / 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Set([u64; WORDS]);

impl Set {
    pub const EMPTY: Self = Self([0; WORDS]);

    #[inline]
    pub fn has(&self, point: u16) -> bool {
        self.0[usize::from(point / 64)] >> (point % 64) & 1 != 0
    }

    #[inline]
    pub fn put(&mut self, point: u16, is_member: bool) {
        let word = &mut self.0[usize::from(point / 64)];
        *word = *word & !(1 << (point % 64)) | u64::from(is_member) << (point % 64);
    }

    /// The members that are not in `other`, in order.
    #[inline(always)]
    pub fn without(&self, other: &Self) -> impl Iterator<Item = u16> + use<> {
        let mut words: [u64; WORDS] = core::array::from_fn(|it| self.0[it] & !other.0[it]);
        // Most words are empty. One bit for each that is not saves a mispredicted branch at every word.
        let mut filled = (0..WORDS).fold(0u64, |bits, it| bits | u64::from(words[it] != 0) << it);
        core::iter::from_fn(move || {
            let index = (filled != 0).then_some(filled.trailing_zeros() as usize % WORDS)?;
            let word = words[index];
            words[index] = word & word.wrapping_sub(1);
            filled ^= u64::from(words[index] == 0) << index;
            Some((index * 64) as u16 + word.trailing_zeros() as u16)
        })
    }
}
