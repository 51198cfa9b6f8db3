//! Makes a physics body the owner of the senses and guns that are inside it.
//!
//! With no owner it would be a wall around them, and they could neither see nor shoot.

use bevy::prelude::*;
use hitsense::{Ray, RayWorld};

use crate::collider_ref::{ColliderRef, Nature};
use crate::colliders::Kind;
use crate::guns::Firearm;
use crate::log::Log;
use crate::owner::{ImpliedOwner, Owners};
use crate::perception::Senses;
use crate::place::Place;
use crate::placement::Placement;
use crate::query::HitQuery;
use crate::rigs::HitboxRig;

pub(crate) fn imply_owners(
    things: Query<(Entity, &Place), Or<(With<Senses>, With<Firearm>)>>,
    (world, owners): (HitQuery, Owners),
    mut commands: Commands,
) {
    if !world.walls.has_engine() {
        return;
    }
    for (entity, place) in things.iter().filter(|(entity, _)| owners.named(*entity).is_none()) {
        let Some(at) = place.now.map(|now| Vec3::from(now.translation)) else { continue };
        let own = &world.walls.own;
        // A camera may be sunk in a wall of the level that it is a child of, so a static body must be its own.
        let body_of = |id: ColliderRef| {
            let moves = own.of(Kind::Engine, id.entity).any(|moving| moving == id);
            let body = own.body_of(id.entity).unwrap_or(id.entity);
            let carries = match moves {
                true => owners.lineage(entity).any(|above| above == body),
                false => id.own.is_none() && id.entity == entity,
            };
            (carries && id.nature != Nature::Sensor).then_some(body)
        };
        let around = world.cast(&Ray::new(at, at), &|id| body_of(id).is_some());
        if let Some(body) = around.and_then(|hit| body_of(hit.id)) {
            commands.entity(body).try_insert(ImpliedOwner);
        }
    }
}

/// A rig that is inside the body that carries it may be a rider or that body's own model, which only the game can know.
pub(crate) fn warn_of_buried_rigs(
    rigs: Query<(Entity, &Place), Changed<HitboxRig>>,
    (world, owners): (HitQuery, Owners),
    mut log: Log,
) {
    for (root, place) in rigs.iter().filter(|_| world.walls.has_engine()) {
        let bones = || place.bones.iter().filter(|&&bone| bone != Placement::ZERO);
        let middle = bones().map(|bone| Vec3::from(bone.affine().translation)).sum::<Vec3>()
            / bones().count() as f32;
        let carries = |id: ColliderRef| {
            let body = world.walls.own.body_of(id.entity).filter(|_| id.nature != Nature::Sensor);
            id.owner != owners.named(root)
                && owners.lineage(root).skip(1).any(|it| Some(it) == body)
        };
        if let Some(around) = world.cast(&Ray::new(middle, middle), &carries) {
            let cause = format_args!(
                "the collider {} is around them. If that is its own body, make that an Owner and give this OwnedBy",
                around.id.entity
            );
            log.once(root, "has hitboxes that nothing can reach", cause);
        }
    }
}
