//! Casting again with exclusions.

use smallvec::SmallVec;

use super::query::Ray;
use crate::geometry::hit::Hit;

/// A query for the first hit among the colliders that a filter keeps.
pub(crate) type Cast<'a, Id> = &'a dyn Fn(&Ray, &dyn Fn(Id) -> bool) -> Option<Hit<Id>>;

/// The colliders that one ray has hit so far, which it is cast again without.
pub(crate) struct Exclusions<Id>(SmallVec<[Id; 32]>);

impl<Id: Copy + Eq> Exclusions<Id> {
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    /// Leaves out `id` too, and gives `cast` the filter for what is left.
    pub fn cast_without(
        &mut self,
        id: Id,
        cast: impl FnOnce(&dyn Fn(Id) -> bool) -> Option<Hit<Id>>,
    ) -> Option<Hit<Id>> {
        self.0.push(id);
        let is_left = |id| !self.0.contains(&id);
        // A world that ignores its filter would repeat itself for ever.
        cast(&is_left).filter(|hit| is_left(hit.id))
    }
}
