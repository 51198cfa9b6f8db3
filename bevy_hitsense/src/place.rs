//! Where entities are in this fixed step.
//!
//! `GlobalTransform` is only brought up to date once a frame, so places are composed from `Transform`.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;
use hitsense::Pose;
use hitsense::limits::MAX_COORDINATE;

use crate::log::Log;

/// The most ancestors that are followed. It ends the walk around a cycle of parents.
pub(crate) const MAX_DEPTH: usize = 256;

/// Insert this when you put an entity somewhere else, as for a respawn. It and everything below it then
/// pass nothing on the way. The next fixed step removes it.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(storage = "SparseSet")]
pub struct Teleported;

/// An entity's transform in the world, which is `None` while it is not valid.
#[derive(Component, Clone, Copy, Default)]
#[require(Transform)]
pub(crate) struct Place {
    pub now: Option<Affine3A>,
    /// As of the last step, or `None` if it did not move here from there.
    pub before: Option<Affine3A>,
}

impl Place {
    /// Where it starts and ends the step, without its scale.
    pub fn poses(&self) -> Option<[Pose; 2]> {
        let now = pose_of(&self.now?);
        Some([self.before.as_ref().map_or(now, pose_of), now])
    }
}

fn pose_of(transform: &Affine3A) -> Pose {
    let (_, rotation, translation) = transform.to_scale_rotation_translation();
    Pose::from_parts(translation, rotation.normalize())
}

#[derive(Clone, Copy)]
pub(crate) struct WorldTransform {
    pub affine: Affine3A,
    pub is_teleported: bool,
}

type Node = (Option<&'static Transform>, Option<&'static ChildOf>, Has<Teleported>);

/// Composes transforms, each ancestor's once.
#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    nodes: Query<'w, 's, Node, Allow<Disabled>>,
    ancestors: Local<'s, EntityHashMap<Option<WorldTransform>>>,
    /// The entity that was located last. Bones are listed depth first, so it is usually the next one's parent.
    last: Local<'s, Option<(Entity, Option<WorldTransform>)>>,
}

impl Hierarchy<'_, '_> {
    /// Call this first in each step.
    pub fn forget(&mut self) {
        self.ancestors.clear();
        *self.last = None;
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.nodes.contains(entity)
    }

    /// An entity's transform in the world, or `None` if it is gone or a transform on the way is not valid.
    pub fn locate(&mut self, entity: Entity, log: &mut Log) -> Option<WorldTransform> {
        let world = self.compose(entity, MAX_DEPTH, log);
        *self.last = Some((entity, world));
        world
    }

    fn compose(&mut self, entity: Entity, depth: usize, log: &mut Log) -> Option<WorldTransform> {
        let (own, parent, is_teleported) = self.nodes.get(entity).ok()?;
        let affine = own.map_or(Affine3A::IDENTITY, Transform::compute_affine);
        let mut world = WorldTransform { affine, is_teleported };
        if let Some(parent) = parent.map(ChildOf::parent) {
            let last = self.last.as_ref().filter(|last| last.0 == parent).map(|last| &last.1);
            let above = match last.or_else(|| self.ancestors.get(&parent)) {
                Some(known) => *known,
                None if depth == 0 => {
                    log.once(
                        entity,
                        "is left out",
                        format_args!("it has over {MAX_DEPTH} ancestors"),
                    );
                    None
                }
                None => {
                    let above = self.compose(parent, depth - 1, log);
                    self.ancestors.insert(parent, above);
                    above
                }
            }?;
            world.affine = above.affine * affine;
            world.is_teleported |= above.is_teleported;
        }
        if !is_valid(&world.affine) {
            let own = self.nodes.get(entity).ok()?.0.copied().unwrap_or_default();
            let cause = format_args!("it is not finite or is out of range: {own:?}");
            log.once(entity, "has a transform that is ignored", cause);
            return None;
        }
        Some(world)
    }
}

fn is_valid(transform: &Affine3A) -> bool {
    transform.matrix3.is_finite()
        && transform.translation.abs().cmple(Vec3A::splat(MAX_COORDINATE)).all()
}

pub(crate) fn locate(
    mut places: Query<(Entity, &mut Place)>,
    mut hierarchy: Hierarchy,
    mut log: Log,
) {
    hierarchy.forget();
    for (entity, mut place) in &mut places {
        let world = hierarchy.locate(entity, &mut log);
        // A bone of no size only loses its hitbox, but anything else needs a direction to face.
        let world = world.filter(|world| {
            let has_size = world.affine.matrix3.determinant().is_normal();
            if !has_size {
                log.once(entity, "has a transform that is ignored", format_args!("it has no size"));
            }
            has_size
        });
        let before = place.now.filter(|_| world.is_some_and(|world| !world.is_teleported));
        *place = Place { now: world.map(|world| world.affine), before };
    }
}

pub(crate) fn end_teleports(teleported: Query<Entity, With<Teleported>>, mut commands: Commands) {
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}
