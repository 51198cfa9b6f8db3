//! What the game tells a swing about colliders, and what a swing tells the game.

use glam::{DVec3, Vec3};

use crate::geometry::hit::Hit;
use crate::world::Hitbox;

/// How a swing treats a collider. The function that returns it must be pure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role<Owner> {
    /// A hitbox. Its owner is struck once, however many hitboxes it has.
    Target(Owner),
    /// A wall or a shield, which ends the swing.
    Blocker,
    /// A collider that the swing passes through, such as the wielder's own body.
    Ignored,
}

/// The result of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome<Id, Owner> {
    /// A target was struck.
    Struck {
        /// The first of the owner's hitboxes that was touched, or the one that [outranks](Hitbox) it.
        collider: Id,
        /// The owner of that hitbox.
        owner: Owner,
    },
    /// A blocker ended the swing.
    Blocked {
        /// The blocker.
        collider: Id,
    },
    /// Another weapon ended the swing. That swing gets an event of its own.
    Parried {
        /// The other swing's index in the slice given to [`step_all`](super::step_all).
        by: usize,
    },
    /// The swing touched a blocker, and the game answered [`Reaction::GoOn`].
    #[non_exhaustive]
    Scraped {
        /// The blocker.
        collider: Id,
    },
    /// The swing touched another weapon, and the game answered [`Reaction::GoOn`].
    #[non_exhaustive]
    Clashed {
        /// The other swing's index.
        with: usize,
    },
}

/// The game's answer to a contact. See [`step_all_with`](super::step_all_with).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reaction {
    /// The swing ends here, and the event is reported unchanged.
    Stop,
    /// The swing continues. A block is reported as [`Scraped`](Outcome::Scraped), and a parry as
    /// [`Clashed`](Outcome::Clashed).
    GoOn,
    /// The swing continues with no event. A target does not count as struck.
    Ignore,
}

/// One contact of a weapon. A step's events are in time order. Of two contacts at the same instant,
/// the one nearer the hilt comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeleeEvent<Id, Owner> {
    /// What was touched, and the result.
    pub kind: Outcome<Id, Owner>,
    /// The swing's index in the slice given to [`step_all`](super::step_all), or 0 for a swing that
    /// is stepped alone.
    pub swing: usize,
    /// When, as a fraction of the step.
    pub fraction: f32,
    /// The point on the thing that was touched.
    pub point: Vec3,
    /// The unit surface normal at that point, facing the weapon.
    pub normal: Vec3,
    /// The triangle or compound child that was touched, as in [`Hit::part`].
    pub collider_part: Option<u32>,
    /// The label of the collider that was touched, if it is a hitbox.
    pub hitbox: Option<Hitbox>,
    /// The index of the weapon's part, or of the tracker's point, that made the contact.
    pub weapon_part: usize,
    /// Where the contact is along that part, from 0 at its first end to 1 at the other. For a part
    /// that is not a capsule, this is measured along its longest side. It is always 0 for a
    /// tracker's point.
    pub along: f32,
    /// The weapon's velocity at the contact, relative to what it touched, in m/s. If the world does
    /// not know how that collider moves, this is the weapon's own velocity.
    pub velocity: Vec3,
    /// The distance from the hilt, or a point's index, which settles ties.
    pub(super) reach: f32,
    pub(super) ticket: Ticket,
}

/// What the resolver keeps with an event while it works. The game's events all have `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ticket {
    None,
    /// A candidate from a search that began at `start`, when the step had had so many scrapes.
    Found {
        start: f32,
        scrapes: u32,
    },
    /// A candidate clash, and where it is on the other weapon.
    Clash {
        part: u32,
        along: f32,
        reach: f32,
    },
    /// It has happened, after so many others.
    Happened(usize),
}

/// Metres a step. A stroke may take no time to speak of, and its velocity must still be finite.
const FASTEST: f64 = 1e15;

/// Where on a weapon a contact is, and how fast that place moves in metres a step.
#[derive(Clone, Copy)]
pub(super) struct WeaponPoint {
    pub part: usize,
    pub along: f32,
    pub reach: f32,
    pub velocity: DVec3,
}

impl<Id, Owner> MeleeEvent<Id, Owner> {
    /// An event for `hit`, whose fraction is of the step. Until the step is resolved, its
    /// velocity is in metres a step.
    pub(super) fn new<Any>(
        outcome: Outcome<Id, Owner>,
        hit: &Hit<Any>,
        weapon_point: WeaponPoint,
    ) -> Self {
        Self {
            kind: outcome,
            swing: 0,
            fraction: hit.fraction,
            point: hit.point,
            normal: hit.normal,
            collider_part: hit.part,
            weapon_part: weapon_point.part,
            along: weapon_point.along,
            velocity: weapon_point.velocity.clamp_length_max(FASTEST).as_vec3(),
            hitbox: None,
            reach: weapon_point.reach,
            ticket: Ticket::None,
        }
    }

    /// A candidate clash as the other weapon has it.
    pub(super) fn reply(&self) -> Option<Self> {
        let (&Outcome::Parried { by }, Ticket::Clash { part, along, reach }) =
            (&self.kind, self.ticket)
        else {
            return None;
        };
        Some(Self {
            kind: Outcome::Parried { by: self.swing },
            swing: by,
            normal: -self.normal,
            velocity: -self.velocity,
            weapon_part: part as usize,
            along,
            reach,
            ticket: Ticket::Clash {
                part: self.weapon_part as u32,
                along: self.along,
                reach: self.reach,
            },
            ..*self
        })
    }

    pub(super) fn precedes(&self, other: &Self) -> bool {
        (self.fraction, self.reach) < (other.fraction, other.reach)
    }
}

impl<Id: Copy, Owner: Copy> Outcome<Id, Owner> {
    pub(super) fn collider(&self) -> Option<Id> {
        match *self {
            Self::Struck { collider, .. }
            | Self::Blocked { collider }
            | Self::Scraped { collider } => Some(collider),
            Self::Parried { .. } | Self::Clashed { .. } => None,
        }
    }

    pub(super) fn owner(&self) -> Option<Owner> {
        if let Self::Struck { owner, .. } = *self { Some(owner) } else { None }
    }
}

impl Reaction {
    /// What happens unless the game decides.
    pub(super) fn usual<Id, Owner>(event: &MeleeEvent<Id, Owner>) -> Self {
        if matches!(event.kind, Outcome::Struck { .. }) { Self::GoOn } else { Self::Stop }
    }
}
