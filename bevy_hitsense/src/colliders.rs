//! The plugin's own scene.
//!
//! It holds no state of its own. Each step makes it agree with the components and their [`Place`]s, whatever it held
//! before, so a rollback need not restore it.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashSet;
use bevy::math::Affine3A;
use bevy::prelude::*;
use hitsense::character::{BoneTransform, Character, Rig};
use hitsense::{ColliderId, Hitbox, Motion, OwnerId, Pose, RayWorld, Scene, SceneView};

use crate::collider_ref::ColliderRef;
use crate::fitted::{Fitted, FittedShapes, Source};
use crate::place::Place;
use crate::placement::{Placement, split};
use crate::roster::Roster;

/// The scene's layers.
pub(crate) const WALLS: u32 = 1;
pub(crate) const HITBOXES: u32 = 2;
const TRIGGERS: u32 = 4;

/// The component that colliders come from. One entity may have several.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Kind {
    Hitbox,
    Rig,
    Obstacle,
    Trigger,
    Engine,
}

/// Where a collider comes from. Unlike its id, this holds in any app once its entity is mapped.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Address {
    pub kind: Kind,
    /// The entity that has the component, which for a rig is its root.
    pub entity: Entity,
    /// Which of how many colliders it is. A rig of another size has none of the same.
    index: usize,
    count: usize,
}

/// Hitboxes on bones.
pub(crate) struct Skeleton<'a> {
    pub rig: &'a Rig,
    pub bones: &'a [Entity],
    /// The bones' transforms in the world, or `None` to stay as it is.
    pub transforms: Option<&'a [Placement]>,
    /// Whether the bones may be other entities than in the last pass.
    pub has_changed: bool,
}

/// One collider, which may be large.
pub(crate) struct Solid<'a> {
    pub source: Source<'a>,
    /// The body that it is part of, with the point in the world that that turns about.
    pub body: Option<(Entity, Vec3)>,
}

struct Shown {
    character: Character,
    /// The name of its colliders, but for their bones and ids.
    name: ColliderRef,
    /// Whether its colliders are yet to be named after their bones.
    has_new_bones: bool,
    life: u32,
    /// For a solid: its shape, where it ends the step, and its body.
    solid: Option<(Arc<Fitted>, Affine3A, Option<Entity>)>,
}

impl Shown {
    fn is_named(&self, name: &ColliderRef, place: &Place) -> bool {
        let own = &self.name;
        (own.owner, own.layers, own.nature, self.life)
            == (name.owner, name.layers, name.nature, place.jumps)
            && !self.has_new_bones
    }

    fn despawn(self, scene: &mut Scene<ColliderRef>, addresses: &mut HashMap<ColliderId, Address>) {
        self.character.colliders().for_each(|id| _ = addresses.remove(&id));
        self.character.despawn(scene);
    }

    fn rename(
        &mut self,
        scene: &mut Scene<ColliderRef>,
        (kind, name): (Kind, ColliderRef),
        bones: &[Entity],
        place: &Place,
    ) {
        (self.name, self.has_new_bones, self.life) = (name, false, place.jumps);
        let solid = if name.owner.is_some() { HITBOXES } else { WALLS };
        for (id, own) in self.character.colliders().zip(self.character.rig().hitboxes()) {
            let hitbox = name.owner.map(|owner| {
                let mut hitbox = scene.hitbox(id).unwrap_or(Hitbox::new(OwnerId(0), 0));
                (hitbox.owner, hitbox.life) = (OwnerId(owner.to_bits()), place.jumps);
                hitbox
            });
            // These fail only for an id that is gone, and none is.
            _ = scene.set_hitbox(id, hitbox);
            _ = scene.set_layers(id, if kind == Kind::Trigger { TRIGGERS } else { solid });
            if let Some((data, &entity)) = scene.data_mut(id).zip(bones.get(own.bone)) {
                *data = ColliderRef { entity, own: Some(id), ..name };
            }
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Colliders {
    pub scene: Scene<ColliderRef>,
    /// The owners who have hitboxes that are neither shields nor an engine's colliders.
    pub owners: EntityHashSet,
    /// When the scene last agreed with every [`Place`].
    pub tick: Tick,
    /// For each kind.
    shown: [Roster<Shown>; 5],
    addresses: HashMap<ColliderId, Address>,
    shapes: FittedShapes,
}

impl Colliders {
    /// Begins a pass over all the components.
    pub fn begin(&mut self) {
        self.owners.clear();
    }

    /// Removes the colliders of what was not in this pass, such as a disabled entity.
    pub fn end(&mut self, tick: Tick) {
        for shown in &mut self.shown {
            shown.end_pass(|gone| gone.despawn(&mut self.scene, &mut self.addresses));
        }
        self.tick = tick;
    }

    /// Keeps an entity's colliders as they are, and says whether it has any.
    pub fn keep(&mut self, kind: Kind, entity: Entity) -> bool {
        self.shown[kind as usize].keep(entity).is_some()
    }

    pub fn remove(&mut self, kind: Kind, entity: Entity) {
        if let Some(shown) = self.shown[kind as usize].remove(entity) {
            shown.despawn(&mut self.scene, &mut self.addresses);
        }
    }

    pub fn of(&self, kind: Kind, entity: Entity) -> impl Iterator<Item = ColliderRef> {
        let shown = self.shown[kind as usize].get(entity);
        let ids = shown.into_iter().flat_map(|shown| shown.character.colliders());
        ids.filter_map(|id| self.scene.data(id).copied())
    }

    /// The walls and the hitboxes. If there is nothing else, no search need look at a collider's layers.
    #[inline]
    pub fn solids(&self) -> SceneView<'_> {
        match self.shown[Kind::Trigger as usize].is_empty() {
            true => SceneView::from(&self.scene),
            false => self.scene.view(WALLS | HITBOXES),
        }
    }

    /// The name of a collider in the scene. One that is gone is on no layer.
    #[inline]
    pub fn name(&self, id: ColliderId) -> ColliderRef {
        let gone = ColliderRef { own: Some(id), ..ColliderRef::new(Entity::PLACEHOLDER, None, 0) };
        self.scene.data(id).copied().unwrap_or(gone)
    }

    /// `None` if it was in the scene and is gone.
    pub fn address(&self, collider: ColliderRef) -> Option<Address> {
        match collider.own {
            Some(id) => self.addresses.get(&id).copied(),
            None => {
                Some(Address { kind: Kind::Engine, entity: collider.entity, index: 0, count: 1 })
            }
        }
    }

    /// The collider in the scene that has this address.
    pub fn at(&self, Address { kind, entity, index, count }: Address) -> Option<ColliderRef> {
        let ids = Some(self.shown[kind as usize].get(entity)?.character.colliders());
        Some(self.name(ids.filter(|ids| ids.len() == count)?.nth(index)?))
    }

    /// The body that an engine's moving collider is part of.
    pub fn body_of(&self, collider: Entity) -> Option<Entity> {
        self.shown[Kind::Engine as usize].get(collider)?.solid.as_ref()?.2
    }

    /// Spawns or poses the hitboxes of `name`'s entity. On an error they stay as they were.
    pub fn show_skeleton(
        &mut self,
        (kind, name): (Kind, ColliderRef),
        Skeleton { rig, bones, transforms, has_changed }: Skeleton,
        place: &Place,
    ) -> hitsense::Result<()> {
        let fits = |shown: &&mut Shown| shown.character.colliders().len() == rig.hitboxes().len();
        let Some(shown) = self.shown[kind as usize].keep(name.entity).filter(fits) else {
            self.remove(kind, name.entity);
            let Some(transforms) = transforms else { return Ok(()) };
            return self.spawn((kind, name), (rig, bones, transforms), place);
        };
        shown.has_new_bones |= has_changed;
        if !std::ptr::eq(shown.character.rig().hitboxes(), rig.hitboxes()) {
            shown.character.set_rig(rig)?;
            shown.has_new_bones = true;
        }
        let (scene, has_jumped) = (&mut self.scene, place.before.is_none());
        match transforms {
            Some(bones) if has_jumped => shown.character.teleport(scene, Pose::IDENTITY, bones)?,
            Some(bones) => shown.character.pose(scene, Pose::IDENTITY, bones)?,
            None => {}
        }
        if has_jumped || !shown.is_named(&name, place) {
            shown.rename(scene, (kind, name), bones, place);
        }
        Ok(())
    }

    /// The same for a single collider. One that has no size, or whose shape cannot be fitted, is left out.
    pub fn show_solid(
        &mut self,
        (kind, name): (Kind, ColliderRef),
        Solid { source, body }: Solid,
        place: &Place,
    ) -> hitsense::Result<()> {
        let (bones, shown) = (&[name.entity], self.shown[kind as usize].keep(name.entity));
        let Some(now) = place.now else { return Ok(()) };
        let old = shown.as_ref().and_then(|shown| shown.solid.as_ref());
        let stays = |(fitted, end, _): &(Arc<Fitted>, _, _)| {
            now == *end && place.before == place.now && fitted.is_of(source)
        };
        if old.is_some_and(stays) && shown.as_ref().is_some_and(|it| it.is_named(&name, place)) {
            return Ok(());
        }
        let Some((end, stretch)) = split(&now) else {
            self.remove(kind, name.entity);
            return Ok(());
        };
        let is_new = old.is_none();
        let fitted = match old.filter(|old| old.0.fits(source, stretch)) {
            Some(old) => old.0.clone(),
            None => {
                self.shapes.get(source, stretch).inspect_err(|_| self.remove(kind, name.entity))?
            }
        };
        if is_new {
            self.spawn((kind, name), (&fitted.rig, bones, &[end]), place)?;
        }
        let Some(shown) = self.shown[kind as usize].keep(name.entity) else { return Ok(()) };
        let (scene, character) = (&mut self.scene, &mut shown.character);
        if !std::ptr::eq(character.rig().hitboxes(), fitted.rig.hitboxes()) {
            character.set_rig(&fitted.rig)?;
            character.pose(scene, Pose::IDENTITY, &[end])?;
        }
        let offset = fitted.rig.hitboxes()[0].offset;
        let start = place.before.as_ref().and_then(split).map(|(start, _)| start * offset);
        let pivot = body.map_or(end.translation, |(_, center)| center);
        let end = end * offset;
        character.colliders().try_for_each(|id| match start {
            None => scene.teleport(id, end),
            Some(start) if start == end => scene.set_motion(id, end.into()),
            Some(start) => scene.set_motion(id, Motion::about(start, end, end.inverse() * pivot)),
        })?;
        shown.solid = Some((fitted, now, body.map(|(body, _)| body)));
        if start.is_none() || !shown.is_named(&name, place) {
            shown.rename(scene, (kind, name), bones, place);
        }
        Ok(())
    }

    fn spawn<B: Copy + Into<BoneTransform>>(
        &mut self,
        (kind, name): (Kind, ColliderRef),
        (rig, bones, transforms): (&Rig, &[Entity], &[B]),
        place: &Place,
    ) -> hitsense::Result<()> {
        self.remove(kind, name.entity);
        let scene = &mut self.scene;
        let character = Character::spawn(scene, rig, OwnerId(0), Pose::IDENTITY, transforms, name)?;
        let address =
            |index| Address { kind, entity: name.entity, index, count: rig.hitboxes().len() };
        self.addresses.extend(character.colliders().zip((0..).map(address)));
        let mut shown = Shown { character, name, has_new_bones: true, life: 0, solid: None };
        shown.rename(scene, (kind, name), bones, place);
        self.shown[kind as usize].insert(name.entity, shown);
        Ok(())
    }
}
