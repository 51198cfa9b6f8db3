//! Components of one shape each: hitboxes, walls and triggers. Each is a rig of one bone, so it follows
//! its entity's scale, and its clones share what is prepared for the shape.

use std::slice;

use bevy::prelude::*;
use hitsense::SharedShape;
use hitsense::character::{BoneHitbox, Rig};

use crate::colliders::{Colliders, Kind, Placement};
use crate::log::Log;
use crate::owner::{ImpliedOwner, Owners};
use crate::place::Place;

/// A part of someone that weapons can hit. It belongs to the [`Owner`](crate::Owner) at or above it.
#[derive(Component, Clone, Debug)]
#[require(Place, ImpliedOwner)]
pub struct HitboxShape {
    /// A bit for each layer that it is on: the first, by default.
    pub layers: u32,
    rig: Rig,
}

impl HitboxShape {
    /// A hitbox of rank 0.
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn new(shape: SharedShape) -> hitsense::Result<Self> {
        Self::ranked(shape, 0)
    }

    /// A hitbox that [outranks](hitsense::Hitbox) its owner's lower ones: a head in a body's capsule.
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn ranked(shape: SharedShape, rank: i32) -> hitsense::Result<Self> {
        Ok(Self { layers: 1, rig: Rig::new(1, [BoneHitbox::new(0, shape).rank(rank)])? })
    }
}

/// A wall, a door or a lift that is not a physics engine's.
#[derive(Component, Clone, Debug)]
#[require(Place)]
pub struct Obstacle {
    /// A bit for each layer that it is on: the first, by default.
    pub layers: u32,
    rig: Rig,
}

impl Obstacle {
    /// An obstacle of any shape.
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn new(shape: SharedShape) -> hitsense::Result<Self> {
        Ok(Self { layers: 1, rig: Rig::new(1, [BoneHitbox::new(0, shape)])? })
    }
}

/// Sends a [`TriggerMessage`](crate::TriggerMessage) when an owner's hitboxes begin or end touching it.
/// Nothing else meets it.
#[derive(Component, Clone, Debug)]
#[require(Place)]
pub struct TriggerVolume {
    /// A bit for each layer of hitboxes that it notices: all, by default.
    pub mask: u32,
    rig: Rig,
}

impl TriggerVolume {
    /// A trigger of any shape. A mesh has no inside, unless it is a [`SolidMesh`](hitsense::SolidMesh).
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn new(shape: SharedShape) -> hitsense::Result<Self> {
        Ok(Self { mask: u32::MAX, rig: Rig::new(1, [BoneHitbox::new(0, shape)])? })
    }
}

pub(crate) trait OneShape: Component {
    const KIND: Kind;

    /// Its rig, and its layers.
    fn parts(&self) -> (&Rig, u32);
}

impl OneShape for HitboxShape {
    const KIND: Kind = Kind::Hitbox;

    fn parts(&self) -> (&Rig, u32) {
        (&self.rig, self.layers)
    }
}

impl OneShape for Obstacle {
    const KIND: Kind = Kind::Obstacle;

    fn parts(&self) -> (&Rig, u32) {
        (&self.rig, self.layers)
    }
}

impl OneShape for TriggerVolume {
    const KIND: Kind = Kind::Trigger;

    fn parts(&self) -> (&Rig, u32) {
        (&self.rig, self.mask)
    }
}

pub(crate) fn follow<C: OneShape>(
    shapes: Query<(Entity, Ref<C>, &Place)>,
    owners: Owners,
    mut colliders: ResMut<Colliders>,
    mut log: Log,
) {
    for (entity, shape, place) in &shapes {
        let mut owner = None;
        if C::KIND == Kind::Hitbox {
            let Some(own) = owners.of(entity, &mut log) else { continue };
            owner = Some(own);
        } else if place.now == place.before
            && !shape.is_changed()
            && colliders.keep(C::KIND, entity)
        {
            continue;
        }
        let (rig, layers) = shape.parts();
        let placement = Placement {
            rig,
            owner,
            layers,
            bones: &[entity],
            transforms: place.now.as_ref().map(slice::from_ref),
            is_teleported: place.before.is_none(),
            is_new: shape.is_changed(),
        };
        log.ok(entity, "cannot be placed", colliders.place(C::KIND, entity, placement));
    }
}

/// Queries between two steps must not find an entity that is gone.
pub(crate) fn remove<C: OneShape>(removed: On<Remove<C>>, mut colliders: ResMut<Colliders>) {
    colliders.remove(C::KIND, removed.entity);
}
