//! A fixed ring that reuses its oldest entry.

use alloc::collections::VecDeque;

use crate::base::check;
use crate::base::error::Result;
use crate::base::slots::reserved;

/// Holds a fixed number of the latest bullet holes, sparks or casings.
///
/// ```
/// let mut casings = hitsense::bullet::Ring::new(2)?;
/// casings.push('a');
/// casings.push('b');
/// assert_eq!(casings.push('c'), Some('a'));
/// assert!(casings.iter().eq(&['b', 'c']));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ring<T> {
    pub(super) entries: VecDeque<T>,
    pub(super) capacity: usize,
}

impl<T> Ring<T> {
    /// An empty ring, with the memory for all its entries.
    ///
    /// # Errors
    /// If the capacity is zero or beyond the [limit](crate::limits), or there is not the memory.
    pub fn new(capacity: usize) -> Result<Self> {
        validate_capacity(capacity)?;
        Ok(Self { entries: reserved(capacity)?.into(), capacity })
    }

    /// Adds an entry. If the ring is full, the oldest entry is removed and given back.
    pub fn push(&mut self, entry: T) -> Option<T> {
        let oldest = if self.len() == self.capacity { self.entries.pop_front() } else { None };
        self.entries.push_back(entry);
        oldest
    }

    /// Lets `keep` change each entry, and removes those for which it returns false.
    pub fn retain(&mut self, keep: impl FnMut(&mut T) -> bool) {
        self.entries.retain_mut(keep);
    }

    /// The entries, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.entries.iter()
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The most that it holds.
    pub fn capacity(&self) -> usize {
        self.capacity
    }
}

pub(super) fn validate_capacity(capacity: usize) -> Result<()> {
    check::at_least_one("capacity", capacity).and(check::capacity("capacity", capacity))
}
