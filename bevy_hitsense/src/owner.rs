//! Whose an entity is.

use bevy::ecs::entity::Entities;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::hierarchy::{MAX_DEPTH, lineage};
use crate::log::Log;
use crate::place::{Place, Watched};

/// Marks someone: the hitboxes, weapons and senses at and below this entity are theirs. They are
/// struck once by a swing or a bullet, and never by their own.
///
/// With no `Owner` above it, an entity belongs to the topmost [`HitboxShape`](crate::HitboxShape) at
/// or above it, or else to itself. Senses or a gun that are inside their own physics body belong to that.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn spawn(mut commands: Commands) -> Result {
///     let body = HitboxShape::new(SharedShape::capsule_y(0.5, 0.3))?;
///     let head = HitboxShape::ranked(SharedShape::ball(0.12), 1)?;
///     commands.spawn((Owner, children![body, (head, Transform::from_xyz(0.0, 0.7, 0.0))]));
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Place)]
pub struct Owner;

/// Gives this entity, and those below it, to an owner that is not above it: a thrown axe, or a ragdoll's
/// limb. If that one is despawned, they do nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn throw(commands: &mut Commands, axe: Entity, thrower: Entity) {
///     commands.entity(axe).remove_parent_in_place().insert(OwnedBy(thrower));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
pub struct OwnedBy(#[entities] pub Entity);

/// Owns what is below it, unless something above does.
#[derive(Component, Default)]
#[require(Place)]
pub(crate) struct ImpliedOwner;

/// Marks a bone of the rig on that entity, so that it stays its owner's when a ragdoll takes it out of the hierarchy.
#[derive(Component)]
#[require(Watched)]
pub(crate) struct BoneOf(pub Entity);

type Link = (
    Option<&'static ChildOf>,
    (Has<Owner>, Option<&'static OwnedBy>),
    (Has<ImpliedOwner>, Option<&'static BoneOf>),
);

#[derive(SystemParam)]
pub(crate) struct Owners<'w, 's> {
    links: Query<'w, 's, Link, Allow<Disabled>>,
    entities: &'w Entities,
}

impl Owners<'_, '_> {
    /// The owner that something at or above `entity` names, which may have been despawned.
    pub fn named(&self, mut entity: Entity) -> Option<Entity> {
        let (mut implied, mut start, mut has_bones) = (None, entity, false);
        for _ in 0..MAX_DEPTH {
            let Ok((parent, (is_owner, owned_by), (implies, bone))) = self.links.get(entity) else {
                break;
            };
            if let Some(owner) = owned_by.map(|owner| owner.0).or(is_owner.then_some(entity)) {
                return Some(owner);
            }
            implied = implies.then_some(entity).or(implied);
            has_bones |= bone.is_some();
            let Some(next) = parent.map(ChildOf::parent).or_else(|| {
                // Only a ragdoll's bones get here, so no other's link to its rig is read.
                start = std::mem::take(&mut has_bones).then(|| self.topmost_rig(start))??;
                Some(start)
            }) else {
                break;
            };
            entity = next;
        }
        implied
    }

    /// The rig of the topmost bone at or above `entity`.
    #[cold]
    fn topmost_rig(&self, entity: Entity) -> Option<Entity> {
        let rigs = self.lineage(entity).filter_map(|it| Some(self.links.get(it).ok()?.2.1?.0));
        rigs.filter(|&root| self.exists(root)).last()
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

    /// An entity and then its ancestors.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        lineage(entity, |entity| Some(self.links.get(entity).ok()?.0?.parent()))
    }
}
