//! Flies grenades among the colliders as the [playback](crate::frame_motion) of `Update`'s motion has them.
//!
//! The colliders are put there and back within one exclusive system, so none of the game's systems finds them late. A
//! grenade also goes off there, or the lift that it lies on could hide its blast.

use bevy::ecs::message::MessageMutator;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use hitsense::bullet::{BulletEvent, Happening};
use hitsense::{ColliderId, Motion, RayWorld};

use crate::carriers::{Carriers, Shares};
use crate::colliders::{Colliders, Kind};
use crate::owner::Owners;
use crate::place::Place;
use crate::projectiles::{BulletMessage, Pass, Projectiles};
use crate::rigs::HitboxRig;
use crate::watching::{MovedInFrames, carrier};

/// The schedule in which projectiles fly and go off. It runs once for each [`Pass`].
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fly;

/// Colliders, each with a motion that it does not now have.
type Motions = Vec<(ColliderId, Motion)>;

type Playback = (
    Query<'static, 'static, (Entity, &'static Place), With<MovedInFrames>>,
    Query<'static, 'static, Entity, With<HitboxRig>>,
    Query<'static, 'static, &'static Place>,
    Owners<'static, 'static>,
    Res<'static, Colliders>,
);

pub(crate) fn fly(
    world: &mut World,
    pools: &mut QueryState<&Projectiles>,
    playback: &mut SystemState<Playback>,
    mut motions: Local<Motions>,
) {
    if pools.iter(world).any(Projectiles::is_played_back) {
        motions.clear();
        list_played(playback, world, &mut motions);
        swap(world, &mut motions);
        run(world, Pass::PlayedBack);
        swap(world, &mut motions);
    }
    run(world, Pass::Drawn);
}

fn run(world: &mut World, pass: Pass) {
    world.insert_resource(pass);
    _ = world.try_run_schedule(Fly);
}

/// Moves the places in the grenades' messages to the world as it was last drawn, where a game puts its effects.
pub(crate) fn report_as_drawn(
    mut messages: MessageMutator<BulletMessage>,
    pools: Query<&Projectiles>,
    (carriers, pass): (Carriers, Res<Pass>),
    mut shares: Local<Shares>,
) {
    if *pass == Pass::Drawn {
        return messages.clear();
    }
    for BulletMessage { pool, event: BulletEvent { kind, fraction, payload, .. } } in
        messages.read()
    {
        match kind {
            Happening::Impact { hit, .. } | Happening::Exit { hit, .. } => {
                if let Some(to) = carriers.frames_of(hit.id).and_then(|it| it.to_drawn(*fraction)) {
                    (hit.point, hit.normal) = (to * hit.point, to.rotation * hit.normal);
                }
            }
            Happening::Expired { position, .. }
            | Happening::BeganSliding { position, .. }
            | Happening::CameToRest { position, .. }
            | Happening::Woke { position, .. } => {
                let radius = pools.get(*pool).map_or(0.0, |pool| pool.settings().radius);
                let ball = payload.ball(*position, radius, *fraction);
                *position = carriers.as_drawn(&ball, *position, &mut shares);
            }
            _ => {}
        }
    }
}

/// Gives each collider the motion that is listed for it, and lists the one that it had.
fn swap(world: &mut World, motions: &mut Motions) {
    let Some(mut colliders) = world.get_resource_mut::<Colliders>() else { return };
    let scene = &mut colliders.scene;
    for (id, motion) in motions {
        // A hook may have despawned it.
        if let Some(old) = scene.motion_of(*id) {
            _ = scene.set_motion(*id, std::mem::replace(motion, old));
        }
    }
}

/// Lists each collider that is played back, with its motion there.
fn list_played(playback: &mut SystemState<Playback>, world: &World, motions: &mut Motions) {
    let Ok((moved, rigs, places, owners, colliders)) = playback.get(world) else { return };
    let moved = || moved.iter().filter(|(_, place)| place.frames.is_some());
    if moved().next().is_none() {
        return;
    }
    let mut add = |id: Option<ColliderId>, place: &Place, is_limb: bool| {
        let Some((id, drawn)) = id.zip(id.and_then(|id| colliders.scene.motion_of(id))) else {
            return;
        };
        motions.extend(played(drawn, place, is_limb).map(|motion| (id, motion)));
    };
    for (entity, place) in moved() {
        for kind in [Kind::Hitbox, Kind::Obstacle, Kind::Engine] {
            colliders.of(kind, entity).for_each(|collider| add(collider.own, place, false));
        }
    }
    for limb in rigs.iter().flat_map(|rig| colliders.of(Kind::Rig, rig)) {
        if let Some(place) = carrier(limb.entity, &owners, &places) {
            add(limb.own, place, true);
        }
    }
}

/// The motion in the playback of a collider that is `drawn` so, and is carried by the entity that has this place.
fn played(drawn: Motion, place: &Place, is_limb: bool) -> Option<Motion> {
    let frames = place.frames.as_ref()?;
    let ([from, to], [late_from, late_to]) = (place.poses()?, frames.played?);
    let start = late_from * (from.inverse() * drawn.start());
    let held = to.inverse() * drawn.end();
    // A limb also turns at its joints, so no point of its carrier is a pivot for it.
    let pivot = if is_limb { Vec3::ZERO } else { held.inverse() * frames.pivot };
    Some(Motion::about(start, late_to * held, pivot))
}
