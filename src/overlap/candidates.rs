//! The pairs of things whose boxes touch, kept from step to step where a world can tell what changed.

use alloc::vec::Vec;

use parry3d::bounding_volume::BoundingVolume;

use super::pairs::aabb;
use super::rect::Rect;
use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_PAIRS;
use crate::bvh::node::Aabb3A;
use crate::bvh::pairs::PairFinder;
use crate::geometry::aabb::DAabb;
use crate::world::Revision;
use crate::world::{Key, ShapeWorld, visit_kept};

/// Two things, the one with the lower key first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OverlapPair<Id> {
    pub keys: [Key; 2],
    pub ids: [Id; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CandidatePair<Id> {
    pub pair: OverlapPair<Id>,
    /// Whether their shapes touch, if that has been tested since either changed.
    pub touches: Option<bool>,
}

impl<Id: Copy> CandidatePair<Id> {
    fn new(one: (Key, Id), other: (Key, Id)) -> Self {
        let (first, second) = if one.0 < other.0 { (one, other) } else { (other, one) };
        Self {
            pair: OverlapPair { keys: [first.0, second.0], ids: [first.1, second.1] },
            touches: None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct CandidatePairs<Id> {
    /// Sorted by keys, each once.
    pub pairs: Vec<CandidatePair<Id>>,
    revision: Revision,
    /// Everything, when it was last all looked at. Both are sorted by key.
    things: Vec<(Key, Id, Aabb3A)>,
    pub changed: Vec<(Key, Id)>,
    added: Vec<CandidatePair<Id>>,
    finder: PairFinder,
}

impl<Id> Default for CandidatePairs<Id> {
    fn default() -> Self {
        let (pairs, revision, things, changed, added, finder) = Default::default();
        Self { pairs, revision, things, changed, added, finder }
    }
}

impl<Id: Copy> CandidatePairs<Id> {
    /// Asks `world` what has changed, and gives its revision and whether only that need be looked at.
    pub fn find_changes<W: ShapeWorld<Id = Id> + ?Sized>(&mut self, world: &W) -> (Revision, bool) {
        // An error leaves no revision, and so the next update starts afresh.
        let mut revision = core::mem::take(&mut self.revision);
        self.changed.clear();
        let is_known =
            world.changes(&mut revision, &mut |id| self.changed.push((world.key(id), id)));
        self.changed.sort_unstable_by_key(|thing| thing.0);
        self.changed.dedup_by_key(|thing| thing.0);
        (revision, is_known && 2 * self.changed.len() <= self.things.len())
    }

    /// Brings the pairs up to date with `world`, given its [changes](Self::find_changes).
    pub fn update<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        (revision, are_few): (Revision, bool),
    ) -> Result<()> {
        if are_few {
            self.update_changed(world)?;
        } else {
            self.things.clear();
            visit_kept(world, DAabb::EVERYWHERE.to_aabb(), &|_| true, |collider| {
                let thing = |bounds| (world.key(collider.id), collider.id, Aabb3A::of(&bounds));
                self.things.extend(collider.bounds().map(thing));
            });
            self.pair_all()?;
        }
        self.revision = revision;
        Ok(())
    }

    pub fn set_rects(&mut self, rects: impl IntoIterator<Item = (Id, Rect)>) -> Result<()>
    where
        Id: Into<Key>,
    {
        self.revision = Revision::default();
        self.things.clear();
        for (id, rect) in rects {
            rect.validate().and(check::capacity("the number of things", self.things.len() + 1))?;
            self.things.push((id.into(), id, aabb(&rect)));
        }
        self.pair_all()
    }

    fn pair_all(&mut self) -> Result<()> {
        let Self { pairs, things, finder, .. } = self;
        check::capacity("the number of things", things.len())?;
        things.sort_unstable_by_key(|thing| thing.0);
        let found = finder.within(things.iter().map(|thing| thing.2))?;
        let found = found.map(|(first, second)| (things[first], things[second]));
        pairs.clear();
        pairs.extend(
            found
                .filter(|(one, other)| one.0 != other.0)
                .map(|(one, other)| CandidatePair::new((one.0, one.1), (other.0, other.1))),
        );
        // Several rectangles may share a key.
        pairs.sort_unstable_by_key(|candidate| candidate.pair.keys);
        pairs.dedup_by_key(|candidate| candidate.pair.keys);
        Ok(())
    }

    /// Finds the pairs of the changed things again, and keeps the others.
    fn update_changed<W: ShapeWorld<Id = Id> + ?Sized>(&mut self, world: &W) -> Result<()> {
        let Self { pairs, changed, added, .. } = self;
        let has_changed = |key: Key| changed.binary_search_by_key(&key, |thing| thing.0).is_ok();
        pairs.retain(|candidate| !candidate.pair.keys.into_iter().any(has_changed));
        added.clear();
        for &(key, id) in changed.iter() {
            let Some(bounds) = world.collider(id).and_then(|collider| collider.bounds()) else {
                continue;
            };
            // Two that have both changed are paired once.
            let is_new = |other| {
                Some(world.key(other)).is_some_and(|other| other > key || !has_changed(other))
            };
            visit_kept(world, bounds, &is_new, |other| {
                if other.bounds().is_some_and(|other| other.intersects(&bounds))
                    && added.len() <= MAX_PAIRS
                {
                    added.push(CandidatePair::new((key, id), (world.key(other.id), other.id)));
                }
            });
            check::pairs(pairs.len() + added.len())?;
        }
        added.sort_unstable_by_key(|candidate| candidate.pair.keys);
        merge(pairs, added.iter().copied(), |it| it.pair.keys);
        Ok(())
    }
}

/// Merges two sorted lists into the first, from the back, so that it needs no third.
pub(super) fn merge<T: Copy>(
    pairs: &mut Vec<T>,
    added: impl DoubleEndedIterator<Item = T> + ExactSizeIterator,
    keys: impl Fn(&T) -> [Key; 2],
) {
    let (mut end, total) = (pairs.len(), pairs.len() + added.len());
    for (before, new) in added.enumerate().rev() {
        pairs.resize(total, new);
        let place = pairs[..end].partition_point(|old| keys(old) < keys(&new));
        pairs.copy_within(place..end, place + before + 1);
        (pairs[place + before], end) = (new, place);
    }
}
