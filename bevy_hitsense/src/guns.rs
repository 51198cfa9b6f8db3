//! Guns that fire from their entities into a pool.

use bevy::prelude::*;
use hitsense::Pose;
use hitsense::bullet::Shot;
use hitsense::gun::{self, Gun, GunAction, GunEvent, GunSettings};

use crate::colliders::ColliderRef;
use crate::log::Log;
use crate::owner::Owners;
use crate::place::Place;
use crate::projectiles::{Projectiles, Round};
use crate::query::HitQuery;

/// A gun whose muzzle is at its entity, and points along that one's forward, which is -Z. Shots leave a
/// moving muzzle evenly spaced. All that it does is a [`GunMessage`].
#[derive(Component, Clone, Debug)]
#[require(Place)]
pub struct Firearm {
    /// Its magazine, timers and settings.
    pub gun: Gun,
    /// The entity of the [`Projectiles`] that it fires into.
    #[entities]
    pub pool: Entity,
    /// Metres a second at the muzzle.
    pub speed: f32,
    /// A point in the world to fire at, in place of straight ahead.
    pub aim: Option<Vec3>,
    /// Metres behind the muzzle. If a wall cuts these, the shot hits its near side. There are none by default.
    pub barrel: f32,
    /// A bit for each layer that its rounds meet: all, by default.
    pub mask: u32,
    is_held: bool,
    /// Whether the trigger has been held at any time since the last step.
    was_pulled: bool,
    /// For the spread. It is seeded by the entity, so a run repeats.
    random: Option<fastrand::Rng>,
}

impl Firearm {
    /// A loaded gun.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: GunSettings, pool: Entity, speed: f32) -> hitsense::Result<Self> {
        let (gun, mask) = (Gun::new(settings)?, u32::MAX);
        Ok(Self {
            gun,
            pool,
            speed,
            aim: None,
            barrel: 0.0,
            mask,
            is_held: false,
            was_pulled: false,
            random: None,
        })
    }

    /// Holds or releases the trigger. A tap between two fixed steps still fires.
    pub fn set_trigger(&mut self, is_held: bool) {
        self.was_pulled |= is_held && !self.is_held;
        self.is_held = is_held;
    }

    /// Where a shot starts, and its aim.
    fn line(
        &self,
        world: &HitQuery,
        muzzle: Pose,
        round: &Round,
    ) -> hitsense::Result<(Vec3, Vec3)> {
        let (mut origin, forward) = (muzzle.translation, muzzle.rotation * Vec3::NEG_Z);
        if self.barrel != 0.0 {
            let is_wall = |id: ColliderRef| id.is_open_to(round.shooter, round.mask);
            origin =
                gun::check_muzzle(world, origin - forward * self.barrel, origin, is_wall)?.origin;
        }
        Ok((origin, self.aim.and_then(|point| (point - origin).try_normalize()).unwrap_or(forward)))
    }
}

/// A [`Firearm`] fired, clicked or reloaded.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GunMessage {
    /// The gun's entity.
    pub firearm: Entity,
    /// Its owner.
    pub shooter: Entity,
    /// Where the muzzle was, for a flash or a noise.
    pub muzzle: Vec3,
    /// What it did, and when.
    pub event: GunEvent,
}

pub(crate) fn fire(
    mut firearms: Query<(Entity, &mut Firearm, &Place)>,
    mut pools: Query<&mut Projectiles>,
    (world, owners): (HitQuery, Owners),
    time: Res<Time>,
    mut log: Log,
    mut events: Local<Vec<GunEvent>>,
    mut messages: MessageWriter<GunMessage>,
) {
    for (entity, firearm, place) in &mut firearms {
        let Some(shooter) = place.now.and_then(|_| owners.of(entity, &mut log)) else { continue };
        let firearm = firearm.into_inner();
        let Ok(mut pool) = pools.get_mut(firearm.pool) else {
            log.once(
                entity,
                "cannot fire",
                format_args!("its pool {} has no Projectiles", firearm.pool),
            );
            continue;
        };
        let is_held = std::mem::take(&mut firearm.was_pulled) || firearm.is_held;
        log.ok(entity, "cannot fire", firearm.gun.step(is_held, time.delta_secs(), &mut events));

        for event in events.drain(..) {
            let Some([start, end]) = place.poses() else { continue };
            let muzzle = start.lerp(&end, event.fraction);
            messages.write(GunMessage {
                firearm: entity,
                shooter,
                muzzle: muzzle.translation,
                event,
            });
            if event.kind != GunAction::Fired {
                continue;
            }
            let round = Round { shooter, firearm: Some(entity), mask: firearm.mask };
            let fired = firearm.line(&world, muzzle, &round).and_then(|(origin, aim)| {
                let random = firearm
                    .random
                    .get_or_insert_with(|| fastrand::Rng::with_seed(entity.to_bits()));
                firearm.gun.pellets(aim, || random.f32()).try_for_each(|way| {
                    pool.fire(Shot::new(origin, way * firearm.speed, round).at(event.fraction))
                        .map(drop)
                })
            });
            log.ok(entity, "lost a shot", fired);
        }
    }
}
