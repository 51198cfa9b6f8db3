//! Whose an entity is.

use bevy::ecs::entity::Entities;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::log::Log;
use crate::place::{MAX_DEPTH, Place};

/// Marks someone: the hitboxes, weapons and senses at and below this entity are theirs. They are
/// struck once by a swing or a bullet, and never by their own.
///
/// With no `Owner` above it, an entity belongs to the topmost [`HitboxShape`](crate::HitboxShape) at
/// or above it, or else to itself.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Place)]
pub struct Owner;

/// Gives this entity, and those below it, to an owner that is not above it: a thrown axe, or a ragdoll's
/// limb. If that one is despawned, they do nothing.
#[derive(Component, Clone, Copy, Debug)]
pub struct OwnedBy(#[entities] pub Entity);

/// Owns what is below it, unless something above does.
#[derive(Component, Default)]
pub(crate) struct ImpliedOwner;

type Link = (Option<&'static ChildOf>, Has<Owner>, Option<&'static OwnedBy>, Has<ImpliedOwner>);

#[derive(SystemParam)]
pub(crate) struct Owners<'w, 's> {
    links: Query<'w, 's, Link>,
    entities: &'w Entities,
}

impl Owners<'_, '_> {
    /// The owner that something at or above `entity` names, which may have been despawned.
    pub fn named(&self, mut entity: Entity) -> Option<Entity> {
        let mut implied = None;
        for _ in 0..MAX_DEPTH {
            let Ok((parent, is_owner, owned_by, implies)) = self.links.get(entity) else { break };
            if let Some(owner) = owned_by.map(|owner| owner.0).or(is_owner.then_some(entity)) {
                return Some(owner);
            }
            implied = implies.then_some(entity).or(implied);
            let Some(parent) = parent else { break };
            entity = parent.parent();
        }
        implied
    }

    /// Whom `entity` acts for, or `None` if they have been despawned.
    pub fn of(&self, entity: Entity, log: &mut Log) -> Option<Entity> {
        let owner = self.named(entity).unwrap_or(entity);
        if !self.exists(owner) {
            log.once(entity, "is left out", format_args!("its owner {owner} has been despawned"));
            return None;
        }
        Some(owner)
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.entities.contains(entity)
    }
}
