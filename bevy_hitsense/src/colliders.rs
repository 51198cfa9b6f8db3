//! The plugin's own scene, and the one name for a collider there or in an engine.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::math::Affine3A;
use bevy::prelude::*;
use hitsense::character::{Character, Rig};
use hitsense::{ColliderId, OwnerId, Pose, Scene};

/// A collider, as queries and messages name it. Its entities may have been despawned since.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ColliderRef {
    /// The entity that has it. For a hitbox of a rig, this is the bone.
    pub entity: Entity,
    /// Whose hitbox it is, or `None` for a wall.
    pub owner: Option<Entity>,
    /// A bit for each layer that it is on. For an engine's collider, these are its memberships.
    pub layers: u32,
    /// Its id in the plugin's scene, or `None` if it is an engine's.
    pub(crate) own: Option<ColliderId>,
}

impl PartialEq for ColliderRef {
    fn eq(&self, other: &Self) -> bool {
        self.own == other.own && (self.own.is_some() || self.entity == other.entity)
    }
}

impl Eq for ColliderRef {}

impl ColliderRef {
    /// Whether an attack that is `attacker`'s, and meets the layers in `mask`, can touch it.
    pub(crate) fn is_open_to(&self, attacker: Entity, mask: u32) -> bool {
        self.layers & mask != 0 && self.owner != Some(attacker)
    }
}

/// The component that colliders come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Hitbox,
    Rig,
    Obstacle,
    Trigger,
}

/// The scene's layer for all but triggers.
pub(crate) const SOLIDS: u32 = 1;
const TRIGGERS: u32 = 2;

/// What one component says in one step.
pub(crate) struct Placement<'a> {
    pub rig: &'a Rig,
    pub owner: Option<Entity>,
    pub layers: u32,
    pub bones: &'a [Entity],
    /// The bones' transforms in the world, or `None` to stay as it is.
    pub transforms: Option<&'a [Affine3A]>,
    pub is_teleported: bool,
    /// Whether the component has changed.
    pub is_new: bool,
}

struct Spawned {
    character: Character,
    owner: Option<Entity>,
    /// The last step in which its component was there.
    step: u64,
}

#[derive(Resource, Default)]
pub(crate) struct Colliders {
    pub scene: Scene<ColliderRef>,
    /// The owners who have hitboxes in the scene.
    pub owners: EntityHashSet,
    /// For each kind.
    spawned: [EntityHashMap<Spawned>; 4],
    step: u64,
}

impl Colliders {
    pub fn begin_step(&mut self) {
        self.scene.begin_step();
        self.owners.clear();
        self.step += 1;
    }

    /// Removes the colliders of what was not placed in this step, such as a disabled entity.
    pub fn end_step(&mut self) {
        for spawned in &mut self.spawned {
            for (_, gone) in spawned.extract_if(|_, spawned| spawned.step != self.step) {
                gone.character.despawn(&mut self.scene);
            }
        }
    }

    pub fn remove(&mut self, kind: Kind, entity: Entity) {
        if let Some(spawned) = self.spawned[kind as usize].remove(&entity) {
            spawned.character.despawn(&mut self.scene);
        }
    }

    /// Removes the hitboxes on one bone of a rig.
    pub fn sever(&mut self, entity: Entity, bone: usize) {
        let Some(Spawned { character, .. }) = self.spawned[Kind::Rig as usize].get(&entity) else {
            return;
        };
        for (id, hitbox) in character.colliders().zip(character.rig().hitboxes()) {
            if hitbox.bone == bone {
                self.scene.remove(id);
            }
        }
    }

    pub fn of(&self, kind: Kind, entity: Entity) -> impl Iterator<Item = ColliderRef> {
        let spawned = self.spawned[kind as usize].get(&entity);
        let ids = spawned.into_iter().flat_map(|spawned| spawned.character.colliders());
        ids.filter_map(|id| self.scene.data(id).copied())
    }

    /// Spawns or moves an entity's colliders. On an error they stay as they were.
    pub fn place(
        &mut self,
        kind: Kind,
        entity: Entity,
        placement: Placement,
    ) -> hitsense::Result<()> {
        let Placement { rig, owner, transforms, .. } = placement;
        self.owners.extend(owner);
        let fits = |spawned: &&mut Spawned| {
            spawned.owner == owner
                && spawned.character.rig().hitboxes().len() == rig.hitboxes().len()
        };
        let Some(spawned) = self.spawned[kind as usize].get_mut(&entity).filter(fits) else {
            self.remove(kind, entity);
            return self.spawn(kind, entity, &placement);
        };
        spawned.step = self.step;
        let character = &mut spawned.character;
        if placement.is_new {
            if !std::ptr::eq(character.rig().hitboxes(), rig.hitboxes()) {
                character.set_rig(rig)?;
            }
            name(&mut self.scene, character, &placement);
        }
        match transforms {
            Some(bones) if placement.is_teleported => {
                character.teleport(&mut self.scene, Pose::IDENTITY, bones)
            }
            Some(bones) => character.pose(&mut self.scene, Pose::IDENTITY, bones),
            None => Ok(()),
        }
    }

    /// Keeps the colliders of a wall that has not changed, and says whether it has any.
    pub fn keep(&mut self, kind: Kind, entity: Entity) -> bool {
        self.spawned[kind as usize]
            .get_mut(&entity)
            .map(|spawned| spawned.step = self.step)
            .is_some()
    }

    fn spawn(&mut self, kind: Kind, entity: Entity, placement: &Placement) -> hitsense::Result<()> {
        let Placement { rig, owner, layers, transforms: Some(bones), .. } = *placement else {
            return Ok(());
        };
        let (scene, id) = (&mut self.scene, OwnerId(owner.unwrap_or(entity).to_bits()));
        let unnamed = ColliderRef { entity, owner, layers, own: None };
        let character = Character::spawn(scene, rig, id, Pose::IDENTITY, bones, unnamed)?;
        name(scene, &character, placement);
        character.set_layers(scene, if kind == Kind::Trigger { TRIGGERS } else { SOLIDS })?;
        if owner.is_none() {
            character.colliders().try_for_each(|id| scene.set_hitbox(id, None))?;
        }
        self.spawned[kind as usize].insert(entity, Spawned { character, owner, step: self.step });
        Ok(())
    }
}

fn name(scene: &mut Scene<ColliderRef>, character: &Character, placement: &Placement) {
    let Placement { rig, owner, layers, bones, .. } = *placement;
    for (id, hitbox) in character.colliders().zip(rig.hitboxes()) {
        if let Some((name, &entity)) = scene.data_mut(id).zip(bones.get(hitbox.bone)) {
            *name = ColliderRef { entity, owner, layers, own: Some(id) };
        }
    }
}

pub(crate) fn begin_step(mut colliders: ResMut<Colliders>) {
    colliders.begin_step();
}

pub(crate) fn end_step(mut colliders: ResMut<Colliders>) {
    colliders.end_step();
}
