//! The colliders that were edited last, so that a system need not look at the others again.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::id::ColliderId;
use crate::world::Revision;

/// It keeps at least one edit for so many colliders. After more, looking at them all costs little more.
const COLLIDERS_FOR_AN_EDIT: usize = 4;
const LEAST_EDITS: usize = 64;

#[derive(Default)]
pub(super) struct Journal {
    pub identity: Arc<()>,
    /// A ring, whose length is a power of two.
    ids: Vec<ColliderId>,
    edits: u64,
    /// Nothing is known of the edits before this one.
    first: u64,
}

/// A copy of a scene goes its own way, so no revision of the one holds for the other.
impl Clone for Journal {
    fn clone(&self) -> Self {
        Self { ids: self.ids.clone(), ..Self::default() }
    }
}

impl Journal {
    /// Makes room for a scene of so many slots.
    pub fn grow(&mut self, slots: usize) {
        let length = (slots / COLLIDERS_FOR_AN_EDIT).max(LEAST_EDITS).next_power_of_two();
        if length > self.ids.len() {
            self.ids.resize(length, ColliderId::from_bits(0));
            self.forget();
        }
    }

    #[inline]
    pub fn note(&mut self, id: ColliderId) {
        let place = self.place(self.edits);
        self.ids[place] = id;
        self.edits += 1;
    }

    /// Everything has changed.
    pub fn forget(&mut self) {
        self.edits += 1;
        self.first = self.edits;
    }

    /// Brings `since` up to date, and gives the edits after it if they are all known.
    pub fn catch_up(
        &self,
        since: &mut Revision,
        mask: Option<u32>,
    ) -> Option<impl Iterator<Item = ColliderId>> {
        let now =
            Revision { scene: Some(self.identity.clone()), mask, edits: self.edits, halves: None };
        let then = core::mem::replace(since, now);
        let is_own = then.scene.is_some_and(|scene| Arc::ptr_eq(&scene, &self.identity))
            && then.mask == mask;
        let is_kept =
            || then.edits >= self.first && self.edits - then.edits <= self.ids.len() as u64;
        (is_own && is_kept())
            .then(|| (then.edits..self.edits).map(|edit| self.ids[self.place(edit)]))
    }

    #[inline]
    fn place(&self, edit: u64) -> usize {
        edit as usize & (self.ids.len() - 1)
    }
}
