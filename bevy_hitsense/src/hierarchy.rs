//! The one rule for where an entity is, and whether it jumped there.
//!
//! A physics body is where its engine has it. Anything else is where its `Transform` puts it in its parent.
//! `GlobalTransform` is of no use, since it is only brought up to date once a frame. An entity jumps if it or an
//! ancestor does.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::Pose;

use crate::log::Log;
use crate::placement::Placement;

/// The most ancestors that are followed. It ends the walk around a cycle of parents.
pub(crate) const MAX_DEPTH: usize = 256;

/// What is known of an entity in this step, besides its `Transform`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Override {
    /// Where the physics engine has it.
    pub pose: Option<Pose>,
    pub has_jumped: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Overrides(pub EntityHashMap<Override>);

#[derive(Clone, Copy)]
pub(crate) struct Located {
    pub placement: Placement,
    entity: Entity,
    pub has_jumped: bool,
    pub is_disabled: bool,
    is_valid: bool,
}

type Node =
    (Option<&'static Transform>, Option<&'static ChildOf>, Has<Disabled>, Has<GlobalTransform>);

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    /// Nearly every node is enabled and has a transform, and those are quicker to look up by themselves.
    usual: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
    nodes: Query<'w, 's, Node, Allow<Disabled>>,
    overrides: Res<'w, Overrides>,
    /// The last entity that was located, after all its ancestors. The next one's parent is usually among them.
    lineage: Local<'s, Vec<Located>>,
}

impl Hierarchy<'_, '_> {
    /// Call this first in each run of a system.
    pub fn begin(&mut self) {
        self.lineage.clear();
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.nodes.contains(entity)
    }

    #[inline]
    pub fn is_overridden(&self, entity: Entity) -> bool {
        !self.overrides.0.is_empty() && self.overrides.0.contains_key(&entity)
    }

    /// An entity's transform in the world, or `None` if it is gone or a transform on the way is not valid or has been removed.
    #[inline]
    pub fn locate(&mut self, entity: Entity, log: &mut Log) -> Option<&Located> {
        self.push(entity, MAX_DEPTH, log);
        self.lineage.last().filter(|located| located.is_valid)
    }

    /// Makes the lineage the entity's own.
    #[inline(always)]
    fn push(&mut self, entity: Entity, depth: usize, log: &mut Log) {
        let (own, parent, is_disabled, mut is_valid) = match self.usual.get(entity) {
            Ok((own, parent)) => (*own, parent.map(ChildOf::parent), false, true),
            Err(_) => self.unusual(entity),
        };
        match parent {
            Some(parent) => match self.lineage.iter().rposition(|known| known.entity == parent) {
                Some(index) => self.lineage.truncate(index + 1),
                None => self.push_ancestor(parent, depth, log),
            },
            None => self.lineage.clear(),
        }
        let above = self.lineage.last();
        let mut placement = Placement::of(&own, above.map(|above| &above.placement));
        let mut has_jumped = above.is_some_and(|above| above.has_jumped);
        is_valid &= above.is_none_or(|above| above.is_valid);
        if !self.overrides.0.is_empty()
            && let Some(known) = self.overrides.0.get(&entity)
        {
            has_jumped |= known.has_jumped;
            placement = known.pose.map_or(placement, |pose| placement.put_at(pose));
        }
        if is_valid && !placement.is_in_range() {
            self.refuse(entity, log);
            is_valid = false;
        }
        self.lineage.push(Located { placement, entity, has_jumped, is_disabled, is_valid });
    }

    fn push_ancestor(&mut self, entity: Entity, depth: usize, log: &mut Log) {
        if depth > 0 {
            return self.push(entity, depth - 1, log);
        }
        log.once(entity, "is left out", format_args!("it has over {MAX_DEPTH} ancestors"));
        self.lineage.clear();
        self.lineage.push(Located {
            placement: Placement::ZERO,
            entity,
            has_jumped: false,
            is_disabled: false,
            is_valid: false,
        });
    }

    /// The transform and the parent of any entity, whether it is disabled, and whether it has a place.
    #[cold]
    fn unusual(&self, entity: Entity) -> (Transform, Option<Entity>, bool, bool) {
        let Ok((own, parent, is_disabled, is_spatial)) = self.nodes.get(entity) else {
            return (Transform::IDENTITY, None, false, false);
        };
        // Netcode may take a transform away for a moment, which must not send the entity to the origin and back.
        let has_place = own.is_some() || !is_spatial;
        (own.copied().unwrap_or_default(), parent.map(ChildOf::parent), is_disabled, has_place)
    }

    #[cold]
    fn refuse(&self, entity: Entity, log: &mut Log) {
        let own = self.nodes.get(entity).ok().and_then(|node| node.0.copied()).unwrap_or_default();
        let cause = format_args!("it is not finite or is out of range: {own:?}");
        log.once(entity, "has a transform that is ignored", cause);
    }
}

/// An entity's descendants. A cycle of parents can only lead back to it, and the walk ends there.
pub(crate) fn descendants(
    root: Entity,
    children: &Query<&Children>,
) -> impl Iterator<Item = Entity> {
    children.iter_descendants(root).take_while(move |&entity| entity != root)
}

/// An entity and then its ancestors, by a function that gives a parent.
pub(crate) fn lineage(
    entity: Entity,
    parent: impl Fn(Entity) -> Option<Entity>,
) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), move |&entity| parent(entity)).take(MAX_DEPTH)
}
