//! The pieces of the world that kept proofs rest on, each of which is checked in every step.
//!
//! A piece is compared by its own geometry and role, so a change is noticed in any world, however it was made.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::piece::{Surface, each_piece, hash_of_triangle, mix};
use super::role::Role;
use super::tolerance::crack_at;
use super::walls::{Used, WorldWalls, memo};
use crate::geometry::aabb::DAabb;
use crate::world::{Key, ShapeWorld};

/// The most steps for which a proof is kept, and so for which a piece is checked after its last use.
const LIFETIME: u64 = 128;

/// The step in which a proof that is made `now` lapses. `stagger` keeps those of one step from lapsing together.
pub(super) fn lapse(now: u64, stagger: u64) -> u64 {
    now + LIFETIME - stagger % (LIFETIME / 2)
}

/// How many recent pieces are remembered, and for how many steps at most.
const RECENT: usize = 1 << 13;
const RECENT_STEPS: u64 = 32;

/// With more changes than this in one step, as at a shift of the origin, every proof is dropped.
const MAX_CHANGES: usize = 64;

/// The pieces that one proof rests on, as a Bloom filter. A false match costs only a fresh proof.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Basis([u64; 8]);

impl Basis {
    /// Two words of the filter, each with one bit.
    fn bits(fingerprint: u64) -> [(usize, u64); 2] {
        [fingerprint, fingerprint >> 32].map(|hash| ((hash >> 6) as usize % 8, 1 << (hash % 64)))
    }

    fn may_hold(&self, fingerprint: u64) -> bool {
        Self::bits(fingerprint).iter().all(|&(word, bit)| self.0[word] & bit != 0)
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry<Id> {
    piece: Used<Id>,
    key: Key,
    role: Role,
    last_used: u64,
}

impl<Id> Entry<Id> {
    fn order(&self) -> (Key, Option<u32>, u64) {
        (self.key, self.piece.part, self.piece.fingerprint)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Ledger<Id> {
    /// In order, each once.
    entries: Vec<Entry<Id>>,
    /// Those that are new in this step.
    fresh: Vec<Entry<Id>>,
    /// The fingerprints of those that have changed since the last step.
    changed: Vec<u64>,
    /// A direct-mapped cache of pieces that have been entered lately, which spares most searches of the entries.
    recent: Vec<u64>,
    /// The number of this step.
    now: u64,
}

impl<Id: Copy + Eq> Ledger<Id> {
    pub const fn new() -> Self {
        Self {
            entries: Vec::new(),
            fresh: Vec::new(),
            changed: Vec::new(),
            recent: Vec::new(),
            now: 0,
        }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Starts a step. Finds the pieces that have changed, and forgets those and any that no proof can still rest on.
    pub fn audit<W: ShapeWorld<Id = Id> + ?Sized>(&mut self, world: &W, role: &dyn Fn(Id) -> Role) {
        self.now += 1;
        self.merge_fresh();
        self.changed.clear();
        self.changed.reserve(MAX_CHANGES + 1);
        let (mut last_collider, mut last_role) = (None, None);
        self.entries.retain(|entry| {
            if self.now - entry.last_used > LIFETIME + RECENT_STEPS {
                return false;
            }
            let Used { collider: id, part, fingerprint, .. } = entry.piece;
            let own = part.map_or(id, |part| world.part_id(id, part));
            let surface =
                memo(&mut last_collider, id, || Surface::of(&world.collider(id)?.with_id(())));
            let is_there = match surface.as_ref().zip(part) {
                Some((surface, part)) => surface
                    .triangle(part)
                    .is_some_and(|corners| hash_of_triangle(&corners) == fingerprint),
                None => still_has(world, &entry.piece),
            };
            // The game is never asked about a collider that has gone.
            let is_same = is_there && *memo(&mut last_role, own, || role(own)) == entry.role;
            if !is_same && self.changed.len() <= MAX_CHANGES {
                self.changed.push(fingerprint);
            }
            is_same
        });
        if self.recent.is_empty()
            || !self.changed.is_empty()
            || self.now.is_multiple_of(RECENT_STEPS)
        {
            self.recent.clear();
            self.recent.resize(RECENT, 0);
        }
    }

    /// Whether a proof that lapses in the step `due` has not, and nothing that it rests on has changed since the last step.
    #[inline]
    pub fn upholds(&self, basis: &Basis, due: u64) -> bool {
        self.now < due
            && self.changed.len() <= MAX_CHANGES
            && !self.changed.iter().any(|&piece| basis.may_hold(piece))
    }

    /// Enters the pieces that a proof has used, so that it can be kept.
    pub fn commit<W: ShapeWorld<Id = Id> + ?Sized>(&mut self, walls: &WorldWalls<W>) -> Basis {
        let (world, mut basis) = (walls.world, Basis::default());
        for &piece in walls.used() {
            for (word, bit) in Basis::bits(piece.fingerprint) {
                basis.0[word] |= bit;
            }
            let (id, part) = (piece.collider, piece.part);
            let key = world.key(id);
            let tag = piece.fingerprint
                ^ mix(mix(key.value, key.branch), part.map_or(u64::MAX, u64::from));
            if core::mem::replace(&mut self.recent[tag as usize % RECENT], tag) == tag {
                continue;
            }
            match self.entries.binary_search_by_key(&(key, part, piece.fingerprint), Entry::order) {
                Ok(index) => self.entries[index].last_used = self.now,
                Err(_) => {
                    let role = (walls.role)(part.map_or(id, |part| world.part_id(id, part)));
                    self.fresh.push(Entry { piece, key, role, last_used: self.now });
                }
            }
        }
        basis
    }

    /// Merges two sorted lists in place, from the back.
    fn merge_fresh(&mut self) {
        self.fresh.sort_unstable_by_key(Entry::order);
        self.fresh.dedup_by_key(|entry| entry.order());
        let mut old = self.entries.len();
        self.entries.extend_from_slice(&self.fresh);
        while let Some(entry) = self.fresh.pop() {
            let place = self.entries[..old].partition_point(|other| other.order() < entry.order());
            self.entries.copy_within(place..old, place + self.fresh.len() + 1);
            (self.entries[place + self.fresh.len()], old) = (entry, place);
        }
    }
}

fn still_has<W: ShapeWorld + ?Sized>(world: &W, used: &Used<W::Id>) -> bool {
    let Some(collider) = world.collider(used.collider) else { return false };
    let near = DAabb::between(used.point, used.point).padded(crack_at(used.point));
    let flow = each_piece(&collider.with_id(()), &near, &mut |part, piece| {
        let is_it = part == used.part && piece.fingerprint() == used.fingerprint;
        if is_it { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    flow.is_break()
}
