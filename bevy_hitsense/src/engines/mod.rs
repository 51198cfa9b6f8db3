//! The physics engines' colliders as one broad phase. With no engine it is empty.

#[cfg(feature = "avian")]
pub(crate) mod avian;
#[cfg(any(feature = "avian", feature = "rapier"))]
pub(crate) mod motions;
#[cfg(feature = "rapier")]
pub(crate) mod rapier;

use std::ops::ControlFlow;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::broad_phase::{BroadPhase, RaySearch};
use hitsense::{Aabb, Collider, Hitbox, Key, OwnerId};

use crate::colliders::{ColliderRef, Colliders};
use crate::owner::Owners;

/// A collider under its entity and its layers.
type Found<'a> = Collider<'a, (Entity, u32)>;

/// One engine's solid colliders, each with its motion.
trait Engine {
    fn collider(&self, entity: Entity) -> Option<Found<'_>>;

    /// Gives the colliders in the boxes of its trees that have a `cost`, roughly cheapest first.
    fn walk(&self, cost: &dyn Fn(&Aabb) -> Option<f32>, found: &mut dyn FnMut(Found));
}

#[derive(SystemParam)]
pub(crate) struct Engines<'w, 's> {
    #[cfg(feature = "avian")]
    avian: avian::Avian<'w, 's>,
    #[cfg(feature = "rapier")]
    rapier: rapier::Rapier<'w, 's>,
    owners: Owners<'w, 's>,
    pub own: Res<'w, Colliders>,
}

impl Engines<'_, '_> {
    fn each(&self) -> impl Iterator<Item = &dyn Engine> {
        let engines: [Option<&dyn Engine>; _] = [
            #[cfg(feature = "avian")]
            self.avian.is_running().then_some(&self.avian),
            #[cfg(feature = "rapier")]
            self.rapier.is_running().then_some(&self.rapier),
        ];
        engines.into_iter().flatten()
    }

    pub fn are_running(&self) -> bool {
        self.each().next().is_some()
    }

    pub fn collider(&self, entity: Entity) -> Option<Collider<'_, ColliderRef>> {
        self.name(self.each().find_map(|engine| engine.collider(entity))?)
    }

    /// An owner's collider is their hitbox. If they have hitboxes of their own, it only serves to move them
    /// and is left out.
    fn name<'a>(&self, collider: Found<'a>) -> Option<Collider<'a, ColliderRef>> {
        let (entity, layers) = collider.id;
        let owner = self.owners.named(entity);
        let is_shown = self.owners.exists(entity)
            && owner.is_none_or(|owner| !self.own.owners.contains(&owner));
        is_shown.then(|| collider.with_id(ColliderRef { entity, owner, layers, own: None }))
    }

    fn walk(
        &self,
        cost: &dyn Fn(&Aabb) -> Option<f32>,
        mut found: impl FnMut(Collider<ColliderRef>),
    ) {
        for engine in self.each() {
            engine.walk(cost, &mut |collider| self.name(collider).into_iter().for_each(&mut found));
        }
    }
}

impl BroadPhase for &Engines<'_, '_> {
    type Id = ColliderRef;

    fn key(&self, id: ColliderRef) -> Key {
        id.entity.to_bits().into()
    }

    fn collider(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
        Engines::collider(self, id.entity)
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, ColliderRef>) -> ControlFlow<()>,
    ) {
        // A break prunes every box that is left, in this tree and the next.
        let goes_on = std::cell::Cell::new(true);
        let meets =
            |other: &Aabb| (other.mins.cmple(bounds.maxs) & other.maxs.cmpge(bounds.mins)).all();
        self.walk(&|other| (goes_on.get() && meets(other)).then_some(0.0), |collider| {
            goes_on.set(goes_on.get() && found(collider).is_continue());
        });
    }

    fn search(&self, ray: &RaySearch<'_, ColliderRef>) {
        self.walk(&|bounds| ray.entry(bounds), |collider| ray.offer(collider));
    }

    fn knows_motion(&self) -> bool {
        true
    }

    fn hitbox(&self, id: ColliderRef) -> Option<Hitbox> {
        Some(Hitbox::new(OwnerId(id.owner?.to_bits()), 0))
    }
}
