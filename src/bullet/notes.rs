//! What a few bullets must remember from one step to the next.
//!
//! Most bullets have nothing, so notes are kept beside the pool, as a linked list for each bullet in
//! one arena, and not in every slot.

use alloc::vec::Vec;

use glam::Vec3;

use super::response::Material;
use super::shot::{Homing, Shot};
use crate::geometry::clip::{Crossing, Entry};
use crate::world::{Key, OwnerId};

/// A collider that the bullet has been let into, so that being in it is no new impact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mark {
    pub key: Key,
    /// Metres ahead of the bullet, in the collider's frame, up to which its surfaces have been dealt with.
    pub cursor: f32,
    pub touch: Option<Touch>,
    /// Metres that the bullet has gone since it was in the collider or at one of its surfaces.
    pub gone: f32,
    pub ahead: Ahead,
}

impl Mark {
    pub fn new(key: Key, cursor: f32, touch: Option<Touch>) -> Self {
        Self { key, cursor, touch, gone: 0.0, ahead: Ahead::Unknown }
    }
}

/// What the last cast found of a marked collider. It holds until the bullet moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ahead {
    Unknown,
    Nothing,
    /// The bullet is in the collider or is leaving it, with nothing to ask or to report.
    Passage,
    Crossing,
}

/// The game's answer for a part that a thick bullet has touched, and that its centre has yet to enter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Touch {
    pub part: Option<u32>,
    /// `None` if the bullet passes it.
    pub material: Option<Material>,
}

/// An owner that the game has let the bullet into, with the material if it pierces them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MetOwner {
    pub owner: OwnerId,
    pub material: Option<Material>,
}

/// An impact of this step on an owner that the bullet has been let into.
#[derive(Clone, Copy)]
pub(super) struct OpenImpact {
    pub met: MetOwner,
    /// Its place among the step's events.
    pub event: usize,
    /// How far the bullet had flown at the last of their hitboxes.
    pub flown: f64,
}

/// A part that the bullet is partway through. Lengths are along its path, in the part's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wall {
    pub key: Key,
    pub entry: Entry,
    /// Metres to where the exit is expected, or [`UNKNOWN`](Self::UNKNOWN).
    pub remaining: f32,
    /// Metres of the wall that the bullet has gone through, in this part and the ones before it. It starts below
    /// zero if the entry was dealt with a hair before the bullet got there.
    pub thickness: f32,
    pub loss_per_metre: f32,
    pub max_thickness: f32,
}

impl Wall {
    /// The value of `remaining` once the bullet has changed direction, and the exit must be found again.
    pub const UNKNOWN: f32 = -1.0;

    pub fn new(
        key: Key,
        entry: &Crossing,
        &Material { loss_per_metre, max_thickness, .. }: &Material,
    ) -> Self {
        Self {
            key,
            entry: entry.as_entry(),
            remaining: 0.0,
            thickness: 0.0,
            loss_per_metre,
            max_thickness,
        }
    }

    /// Whether the two are of one material.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.loss_per_metre, self.max_thickness) == (other.loss_per_metre, other.max_thickness)
    }
}

/// A surface that the bullet slides or rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Support {
    pub key: Key,
    pub normal: Vec3,
    /// The surface's velocity, when it was last looked at.
    pub drift: Vec3,
    pub friction: f32,
    /// Extra metres that the bullet may be from the surface without losing it. A shift of origin can make the skin
    /// thinner, and this covers the difference.
    pub slack: f32,
}

impl Support {
    /// A support with no friction, for a surface that the game has yet to answer for.
    pub fn at(key: Key, normal: Vec3) -> Self {
        Self { key, normal, drift: Vec3::ZERO, friction: 0.0, slack: 0.0 }
    }
}

/// Where the bullet is stuck.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Anchor {
    pub key: Key,
    /// The surface's normal, in the world.
    pub normal: Vec3,
    /// The bullet's place in the collider's own space, where the world shows its poses.
    pub local: Option<Vec3>,
}

/// Speed that a wall has cost a bullet but that has not been taken off yet. It arises when a step ends partway through
/// the wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Owed {
    /// Metres a second.
    pub speed: f32,
    /// The bullet's speed in the wall's frame at that time, if it is known.
    pub out_of: Option<f32>,
}

impl Owed {
    /// What is left of the bullet's `speed` in the wall's frame, once the debt is paid. Rounding changes that speed from
    /// step to step if the wall moves, by more than a bullet that is about to lodge has left. So the debt is scaled too.
    pub fn paid(owed: Option<Self>, speed: f64) -> f64 {
        let Some(Self { speed: debt, out_of }) = owed else { return speed };
        let scale = out_of.filter(|&then| then > 0.0).map_or(1.0, |then| speed / f64::from(then));
        (speed - f64::from(debt) * scale).max(0.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Note {
    Mark(Mark),
    Met(MetOwner),
    /// The listener with this index has had their fly-by.
    Heard(u32),
    /// It has bounced or stuck, and so is a ball of at least a skin's radius.
    HasTouched,
    Wall(Wall),
    Owed(Owed),
    Support(Support),
    /// This collider has pinned it, and may pass over it.
    PassingOver(Key),
    Anchor(Anchor),
    Homing(Homing),
    Radius(f32),
    GravityScale(f32),
}

impl Note {
    #[inline]
    pub fn of_shot<T>(shot: &Shot<T>) -> impl Iterator<Item = Self> + use<T> {
        shot.radius.map(Self::Radius).into_iter().chain(shot.gravity_scale.map(Self::GravityScale))
    }
}

/// One bullet's notes: the index of the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Chain(u32);

impl Chain {
    pub const EMPTY: Self = Self(u32::MAX);
}

#[derive(Clone, Debug)]
pub(super) struct Notes {
    /// Each note, and the rest of its chain.
    nodes: Vec<(Note, Chain)>,
    free: Chain,
}

impl Default for Notes {
    fn default() -> Self {
        Self { nodes: Vec::new(), free: Chain::EMPTY }
    }
}

impl Notes {
    pub fn iter(&self, chain: Chain) -> impl Iterator<Item = Note> + '_ {
        let node = |Chain(index)| self.nodes.get(index as usize);
        core::iter::successors(node(chain), move |(_, rest)| node(*rest)).map(|&(note, _)| note)
    }

    #[inline]
    pub fn store(&mut self, notes: impl Iterator<Item = Note>) -> Chain {
        let (mut first, mut last) = (Chain::EMPTY, Chain::EMPTY);
        notes.for_each(|note| {
            let new = self.add(note);
            *self.nodes.get_mut(last.0 as usize).map_or(&mut first, |(_, rest)| rest) = new;
            last = new;
        });
        first
    }

    /// Gives each point that a bullet homes on.
    pub fn each_target(&mut self, point: &mut dyn FnMut(&mut Vec3)) {
        for (note, _) in &mut self.nodes {
            if let Note::Homing(homing) = note {
                point(&mut homing.target);
            }
        }
    }

    /// Gives the supports of one bullet.
    pub fn each_support(&mut self, mut chain: Chain, mut found: impl FnMut(&mut Support)) {
        while let Some((note, rest)) = self.nodes.get_mut(chain.0 as usize) {
            if let Note::Support(support) = note {
                found(support);
            }
            chain = *rest;
        }
    }

    fn add(&mut self, note: Note) -> Chain {
        let Some(node) = self.nodes.get_mut(self.free.0 as usize) else {
            self.nodes.push((note, Chain::EMPTY));
            return Chain(self.nodes.len() as u32 - 1);
        };
        let (_, next_free) = core::mem::replace(node, (note, Chain::EMPTY));
        core::mem::replace(&mut self.free, next_free)
    }

    #[inline]
    pub fn release(&mut self, mut chain: Chain) {
        while let Some(node) = self.nodes.get_mut(chain.0 as usize) {
            // A free node holds a note that means nothing by itself.
            let (_, next) = core::mem::replace(node, (Note::HasTouched, self.free));
            (self.free, chain) = (chain, next);
        }
    }
}
