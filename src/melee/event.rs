//! What the game tells a swing about colliders, and what a swing tells the game.

use glam::{DVec3, Vec3};

use crate::geometry::hit::Hit;

/// What a collider is to a swing. The function that gives it must be pure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role<Owner> {
    /// A hitbox. Its owner is struck once, however many hitboxes it has.
    Target(Owner),
    /// A wall or a shield, which ends the swing.
    Blocker,
    /// Nothing: the wielder's own body, say.
    Ignored,
}

/// What came of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome<Id, Owner> {
    /// A target was struck.
    Struck {
        /// The first of the owner's hitboxes that was touched.
        collider: Id,
        /// Whose it is.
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
}

/// One contact of a weapon. A step's events are in time order, and ties go to what is nearer the hilt.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeleeEvent<Id, Owner> {
    /// What was touched, and what came of it.
    pub kind: Outcome<Id, Owner>,
    /// The swing's index in the slice given to [`step_all`](super::step_all), and otherwise 0.
    pub swing: usize,
    /// When, as a fraction of the step.
    pub fraction: f32,
    /// The point on the thing that was touched.
    pub point: Vec3,
    /// Its unit normal there, facing the weapon.
    pub normal: Vec3,
    /// Its triangle or compound child, as in [`Hit::part`].
    pub collider_part: Option<u32>,
    /// Which of the weapon's capsules, or of a tracker's points, touched it.
    pub weapon_part: usize,
    /// How far along that capsule: 0 at its first end and 1 at its second. Always 0 for a point.
    pub along: f32,
    /// The weapon's velocity there relative to what it touched, in metres a second. Rays cannot
    /// tell how a target moves, so a traced swing or a tracker gives the weapon's own velocity.
    pub velocity: Vec3,
    /// The distance from the hilt, or a point's index, which settles ties.
    pub(super) reach: f32,
}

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
            velocity: weapon_point.velocity.as_vec3(),
            reach: weapon_point.reach,
        }
    }

    pub(super) fn precedes(&self, other: &Self) -> bool {
        (self.fraction, self.reach) < (other.fraction, other.reach)
    }
}

impl<Id: Copy, Owner: Copy> Outcome<Id, Owner> {
    pub(super) fn collider(&self) -> Option<Id> {
        match *self {
            Self::Struck { collider, .. } | Self::Blocked { collider } => Some(collider),
            Self::Parried { .. } => None,
        }
    }

    pub(super) fn owner(&self) -> Option<Owner> {
        if let Self::Struck { owner, .. } = *self { Some(owner) } else { None }
    }
}
