//! Makes the plugin's scene agree with the components.

use std::slice;

use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

use crate::collider_ref::{ColliderRef, Nature};
use crate::colliders::{Colliders, Kind, Skeleton, Solid};
use crate::engines::movers::Movers;
use crate::fitted::Source;
use crate::log::Log;
use crate::owner::Owners;
use crate::place::Place;
use crate::placement::Placement;
use crate::rigs::HitboxRig;
use crate::shapes::{HitboxShape, Obstacle, TriggerVolume};
use crate::substance::Substance;

#[derive(SystemParam)]
pub(crate) struct Sources<'w, 's> {
    hitboxes: Query<'w, 's, (Entity, &'static HitboxShape, &'static Place)>,
    rigs: Query<'w, 's, (Entity, Ref<'static, HitboxRig>, &'static Place)>,
    obstacles: Query<'w, 's, (Entity, Ref<'static, Obstacle>, Ref<'static, Place>)>,
    triggers: Query<'w, 's, (Entity, &'static TriggerVolume, &'static Place)>,
    substances: Query<'w, 's, &'static Substance>,
    movers: Movers<'w, 's>,
    places: Query<'w, 's, Ref<'static, Place>>,
    owners: Owners<'w, 's>,
    log: Log<'w, 's>,
    ticks: SystemChangeTick,
}

impl Sources<'_, '_> {
    fn show(&mut self, colliders: &mut Colliders) {
        let (owners, log) = (&self.owners, &mut self.log);
        let (then, now) = (colliders.tick, self.ticks.this_run());
        colliders.begin();
        for (entity, HitboxShape { rig, layers }, place) in &self.hitboxes {
            let Some(owner) = owners.of(entity, log) else { continue };
            if !self.substances.get(entity).is_ok_and(|it| it.stops_blades == Some(true)) {
                colliders.owners.insert(owner);
            }
            let placement = place.now.map(Placement::from);
            let transforms = placement.as_ref().map(slice::from_ref);
            let name = (Kind::Hitbox, ColliderRef::new(entity, Some(owner), *layers));
            let skeleton = Skeleton { rig, bones: &[entity], transforms, has_changed: false };
            log.ok(entity, "cannot be placed", colliders.show_skeleton(name, skeleton, place));
        }
        for (entity, rig, place) in self.rigs.iter().filter(|(_, rig, _)| rig.has_bones()) {
            let Some(owner) = owners.of(entity, log) else { continue };
            colliders.owners.insert(owner);
            let transforms = (place.bones.len() == rig.bones.len()).then_some(&place.bones[..]);
            let name = (Kind::Rig, ColliderRef::new(entity, Some(owner), rig.layers));
            let has_changed = rig.last_changed().is_newer_than(then, now);
            let skeleton = Skeleton { rig: &rig.rig, bones: &rig.bones, transforms, has_changed };
            log.ok(entity, "cannot be posed", colliders.show_skeleton(name, skeleton, place));
        }

        for (entity, wall, place) in &self.obstacles {
            // Most walls stand still, and their places are then left unchanged.
            let has_changed =
                [wall.last_changed(), place.last_changed()].map(|it| it.is_newer_than(then, now));
            if has_changed != [false; 2] || !colliders.keep(Kind::Obstacle, entity) {
                let name = (Kind::Obstacle, ColliderRef::new(entity, None, wall.layers));
                let solid = Solid { source: Source::Rig(&wall.rig), body: None };
                log.ok(entity, "cannot be placed", colliders.show_solid(name, solid, &place));
            }
        }
        for (entity, TriggerVolume { rig, mask }, place) in &self.triggers {
            let name = (Kind::Trigger, ColliderRef::new(entity, None, *mask));
            let solid = Solid { source: Source::Rig(rig), body: None };
            log.ok(entity, "cannot be placed", colliders.show_solid(name, solid, place));
        }

        self.movers.each(|mover| {
            let (entity, nature) = (mover.entity, mover.nature);
            let Ok(place) = self.places.get(entity) else { return };
            let owner = owners.named(entity).filter(|_| nature != Nature::Sensor);
            // An owner's collider is their hitbox, unless they have others. Then it only serves to move them, if it
            // has no substance of its own.
            let is_part = |owner| owner != entity && self.substances.contains(entity);
            if owner.is_none_or(|owner| !colliders.owners.contains(&owner) || is_part(owner)) {
                let name = ColliderRef { nature, ..ColliderRef::new(entity, owner, mover.layers) };
                let solid = Solid { source: Source::Scaled(mover.shape), body: mover.body };
                let shown = colliders.show_solid((Kind::Engine, name), solid, &place);
                log.ok(entity, "has a collider that is left out", shown);
            }
        });
        colliders.end(self.ticks.this_run());
    }
}

/// Shows this step's motions.
pub(crate) fn follow(mut sources: Sources, mut colliders: ResMut<Colliders>) {
    // A scene builds its best tree as its first step begins, which would be wasted on an empty one.
    if !colliders.scene.is_empty() {
        colliders.scene.begin_step();
    }
    sources.show(&mut colliders);
}

/// After a rollback, puts every collider at rest where its restored [`Place`] has it.
pub(crate) fn restore(mut sources: Sources, mut colliders: ResMut<Colliders>) {
    let is_restored = |place: Ref<Place>| {
        place.last_changed().is_newer_than(colliders.tick, sources.ticks.this_run())
            && place.now.is_some()
    };
    if sources.places.iter().any(is_restored) {
        sources.show(&mut colliders);
        colliders.scene.begin_step();
    }
}

/// Queries between two steps must not find an entity that is gone.
pub(crate) fn remove<C: Component>(kind: Kind) -> impl Fn(On<Remove<C>>, ResMut<Colliders>) {
    move |removed, mut colliders| colliders.remove(kind, removed.entity)
}
