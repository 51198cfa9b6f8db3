//! The notes of the one bullet that is being flown, unpacked for use.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::listeners::Approach;
use super::notes::{Anchor, Mark, MetOwner, Note, Owed, Support, Wall};
use super::shot::Homing;
use crate::base::tolerance::SAME_SURFACE;
use crate::world::Key;

/// The most surfaces that hold a bullet at once, which is as many as can box it in.
pub(super) const MAX_SUPPORTS: usize = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct ContactCache {
    pub marks: Vec<Mark>,
    pub met: Vec<MetOwner>,
    pub heard: Vec<u32>,
    /// In the order in which they were entered.
    pub walls: Vec<Wall>,
    pub supports: SmallVec<[Support; MAX_SUPPORTS]>,
    /// The colliders that have pinned the bullet and may pass over it.
    pub passing_over: Vec<Key>,
    pub single: SingleNotes,
    /// Working memory for one substep's fly-bys.
    pub in_earshot: Vec<(usize, Approach)>,
}

/// The notes of which a bullet has at most one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SingleNotes {
    pub has_touched: bool,
    pub owed: Option<Owed>,
    pub anchor: Option<Anchor>,
    pub homing: Option<Homing>,
    pub radius: Option<f32>,
    pub gravity_scale: Option<f32>,
}

impl ContactCache {
    #[inline]
    pub fn unpack(&mut self, notes: impl Iterator<Item = Note>) {
        self.marks.clear();
        self.met.clear();
        self.heard.clear();
        self.walls.clear();
        self.supports.clear();
        self.passing_over.clear();
        self.single = SingleNotes::default();
        notes.for_each(|note| match note {
            Note::Mark(mark) => self.marks.push(mark),
            Note::Met(met) => self.met.push(met),
            Note::Heard(listener) => self.heard.push(listener),
            Note::HasTouched => self.single.has_touched = true,
            Note::Wall(wall) => self.walls.push(wall),
            Note::Owed(owed) => self.single.owed = Some(owed),
            Note::Support(support) => self.supports.push(support),
            Note::PassingOver(key) => self.passing_over.push(key),
            Note::Anchor(anchor) => self.single.anchor = Some(anchor),
            Note::Homing(homing) => self.single.homing = Some(homing),
            Note::Radius(radius) => self.single.radius = Some(radius),
            Note::GravityScale(scale) => self.single.gravity_scale = Some(scale),
        });
    }

    pub fn pack(&self) -> impl Iterator<Item = Note> + '_ {
        let SingleNotes { has_touched, owed, anchor, homing, radius, gravity_scale } = self.single;
        (self.marks.iter().copied().map(Note::Mark))
            .chain(self.met.iter().copied().map(Note::Met))
            .chain(self.heard.iter().copied().map(Note::Heard))
            .chain(has_touched.then_some(Note::HasTouched))
            .chain(self.walls.iter().copied().map(Note::Wall))
            .chain(owed.map(Note::Owed))
            .chain(self.supports.iter().copied().map(Note::Support))
            .chain(self.passing_over.iter().copied().map(Note::PassingOver))
            .chain(anchor.map(Note::Anchor))
            .chain(homing.map(Note::Homing))
            .chain(radius.map(Note::Radius))
            .chain(gravity_scale.map(Note::GravityScale))
    }

    /// The same when the game has sent the bullet another way, on which it may hit an owner again.
    pub fn turn(&mut self) {
        self.lose_track();
        if self.walls.is_empty() {
            self.met.clear();
        }
    }

    /// Forgets what lay ahead, once the bullet has changed direction. Any surface is now a new impact, and each wall's
    /// exit must be found again.
    pub fn lose_track(&mut self) {
        self.marks.iter_mut().for_each(|mark| *mark = Mark::new(mark.key, 0.0, None));
        for wall in &mut self.walls {
            wall.remaining = Wall::UNKNOWN;
        }
        self.single.owed = None;
    }

    /// Adds a support. It replaces any that faces the same way, or else the oldest if there is no room.
    pub fn add_support(&mut self, support: Support) {
        self.supports.retain(|other| f64::from(other.normal.dot(support.normal)) < SAME_SURFACE);
        if self.supports.len() >= MAX_SUPPORTS {
            self.supports.remove(0);
        }
        self.supports.push(support);
    }
}
