//! A generational index allocator, for the scene and the bullet pool.
//!
//! This is not `slotmap` because a saved game must get back the very same free list, in a form
//! that we control, and because each owner lays out its own slots for speed.

use alloc::vec::Vec;

use super::error::{Error, Result};

/// A slot's index and generation. The generation is odd while the slot is in use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle {
    pub index: u32,
    pub generation: u32,
}

impl core::fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "{}v{}", self.index, self.generation)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Handle {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (self.index, self.generation).serialize(to)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Handle {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        <(u32, u32)>::deserialize(from).map(|(index, generation)| Self { index, generation })
    }
}

impl Handle {
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.index) << 32 | u64::from(self.generation)
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { index: (bits >> 32) as u32, generation: bits as u32 }
    }
}

/// Hands out slots, reusing the one most recently freed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slots {
    /// Odd while the slot is in use.
    pub(super) generations: Vec<u32>,
    pub(super) free: Vec<u32>,
}

impl Slots {
    pub fn with_capacity(capacity: usize) -> Result<Self> {
        Ok(Self { generations: reserved(capacity)?, free: reserved(capacity)? })
    }

    pub fn take(&mut self) -> Handle {
        let index = self.free.pop().unwrap_or_else(|| {
            push_frugally(&mut self.generations, 0);
            self.generations.len() as u32 - 1
        });
        self.generations[index as usize] += 1;
        self.handle(index)
    }

    /// Frees a slot that is in use.
    #[inline]
    pub fn release(&mut self, index: u32) {
        let generation = &mut self.generations[index as usize];
        *generation = generation.wrapping_add(1);
        // A slot that has run out of generations is retired, so no old handle comes back to life.
        if *generation != 0 {
            self.free.push(index);
        }
    }

    #[inline]
    pub fn handle(&self, index: u32) -> Handle {
        Handle { index, generation: self.generations[index as usize] }
    }

    /// Gets ready to give the handles of the slots around `index`.
    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        super::prefetch::prefetch_at(&self.generations, index as usize);
    }

    /// The handle's slot, unless it is stale.
    #[inline]
    pub fn find(&self, handle: Handle) -> Option<usize> {
        let index = handle.index as usize;
        (handle.generation % 2 == 1 && self.generations.get(index) == Some(&handle.generation))
            .then_some(index)
    }

    /// The handles in use, by slot.
    pub fn handles(&self) -> impl Iterator<Item = Handle> + '_ {
        (0..self.generations.len() as u32)
            .map(|index| self.handle(index))
            .filter(|handle| handle.generation % 2 == 1)
    }
}

/// An empty list with room for `capacity` items, or an error where `Vec` would abort.
pub(crate) fn reserved<T>(capacity: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(capacity).map_err(|_| Error::OutOfMemory { capacity })?;
    Ok(list)
}

/// Pushes, growing by an eighth where `Vec` would double: for long lists of large things.
pub(crate) fn push_frugally<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 8 + 8);
    }
    list.push(item);
}

/// Puts `item` in slot `index`, filling any slots before it with `vacant`.
pub(crate) fn put<T>(list: &mut Vec<T>, index: usize, item: T, vacant: impl Fn() -> T) {
    while list.len() <= index {
        push_frugally(list, vacant());
    }
    list[index] = item;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_that_runs_out_of_generations_is_never_reused() {
        let mut slots = Slots::default();
        let first = slots.take();
        slots.generations[0] = u32::MAX;
        slots.release(0);
        assert_eq!(slots.take().index, 1);
        assert_eq!(slots.find(first), None);
    }
}
