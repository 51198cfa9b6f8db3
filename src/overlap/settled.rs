//! The pairs of things that stand still, set aside so that a step need not go through them.
//!
//! A level's props touch in thousands of places. Such a pair changes only if a party does, or the game's filter changes
//! its mind. Either brings all the pairs back for one step.

use alloc::vec::Vec;

use super::candidates::{CandidatePair, OverlapPair, merge};
use crate::world::Key;

/// No fewer pairs than this are set aside, so that someone who stops and starts does not disturb the rest.
const FEWEST: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct SettledPairs<Id> {
    /// Those that overlap, and those whose boxes touch and that the filter refuses. Both are sorted by keys.
    pub overlapping: Vec<OverlapPair<Id>>,
    refused: Vec<OverlapPair<Id>>,
    /// The keys of all their parties, sorted.
    parties: Vec<Key>,
}

impl<Id> Default for SettledPairs<Id> {
    fn default() -> Self {
        Self { overlapping: Vec::new(), refused: Vec::new(), parties: Vec::new() }
    }
}

impl<Id: Copy> SettledPairs<Id> {
    pub fn has_party(&self, key: Key) -> bool {
        self.parties.binary_search(&key).is_ok()
    }

    /// Whether `keep` still gives the answers that it gave.
    #[inline]
    pub fn are_kept_as_before(&self, keep: impl Fn(Id, Id) -> bool) -> bool {
        let is_kept = |pair: &OverlapPair<Id>| keep(pair.ids[0], pair.ids[1]);
        self.overlapping.iter().all(is_kept) && !self.refused.iter().any(is_kept)
    }

    /// Puts them all back among the `candidates`, and among those that overlap at `present`.
    pub fn bring_back(
        &mut self,
        candidates: &mut Vec<CandidatePair<Id>>,
        present: &mut Vec<OverlapPair<Id>>,
    ) {
        merge(present, self.overlapping.iter().copied(), |pair| pair.keys);
        for (pairs, touches) in [(&mut self.overlapping, Some(true)), (&mut self.refused, None)] {
            merge(candidates, pairs.drain(..).map(|pair| CandidatePair { pair, touches }), |it| {
                it.pair.keys
            });
        }
        self.parties.clear();
    }

    /// Sets aside the `candidates` that are `still`, if there are enough, once a step has judged them.
    pub fn set_aside(
        &mut self,
        (candidates, present): (&mut Vec<CandidatePair<Id>>, &mut Vec<OverlapPair<Id>>),
        is_still: impl Fn(&OverlapPair<Id>) -> bool,
    ) {
        if candidates.iter().filter(|it| is_still(&it.pair)).count() < FEWEST {
            return;
        }
        self.bring_back(candidates, present);
        candidates.retain(|CandidatePair { pair, touches }| {
            let overlaps = present.binary_search_by_key(&pair.keys, |other| other.keys).is_ok();
            // A pair whose shapes do not touch is dropped, and found again if a party changes.
            if is_still(pair) && *touches != Some(false) {
                if overlaps { &mut self.overlapping } else { &mut self.refused }.push(*pair);
                self.parties.extend(pair.keys);
            }
            !is_still(pair)
        });
        present.retain(|pair| !is_still(pair));
        self.parties.sort_unstable();
        self.parties.dedup();
    }
}

impl<Id> SettledPairs<Id> {
    /// These pairs that overlap and the `others`, in the order of their keys.
    pub fn with<'a>(
        &'a self,
        others: &'a [OverlapPair<Id>],
    ) -> impl ExactSizeIterator<Item = &'a OverlapPair<Id>> {
        let (lists, mut next) = ([&self.overlapping[..], others], [0, 0]);
        (0..lists[0].len() + lists[1].len()).map(move |_| {
            let [own, other] = [0, 1].map(|list| lists[list].get(next[list]));
            let list =
                usize::from(own.is_none_or(|own| other.is_some_and(|it| it.keys < own.keys)));
            next[list] += 1;
            &lists[list][next[list] - 1]
        })
    }
}
