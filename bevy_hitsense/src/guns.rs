//! Guns that fire from their entities into a pool.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::reflect::ReflectFromReflect;
use hitsense::Pose;
use hitsense::bullet::{BulletSettings, Shot};
use hitsense::gun::{self, Gun, GunAction, GunEvent, GunSettings};
#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use crate::aim_assist::AimAssist;
use crate::clock::Clock;
use crate::collider_ref::ColliderRef;
use crate::log::Log;
use crate::owner::Owners;
use crate::place::Place;
use crate::projectiles::{Projectiles, Round};
use crate::query::HitQuery;
use crate::reflection::from_reflect_by_clone;
use crate::warning_shots::{Shooting, WarningShots};

/// A gun whose muzzle is at its entity, and points along that one's forward, which is -Z. A shot goes where the gun
/// points in the step in which it is fired, and shots leave a moving muzzle evenly spaced. All that it does is a
/// [`GunMessage`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// use bevy_hitsense::hitsense::gun::GunSettings;
///
/// fn arm(commands: &mut Commands, camera: Entity) -> Result {
///     let bullets = commands.spawn(Projectiles::new(default())?).id();
///     let rifle = Firearm::new(GunSettings::default().rounds_per_minute(700.0), bullets, 900.0)?;
///     commands.spawn((rifle, ChildOf(camera)));
///     Ok(())
/// }
///
/// fn shoot(mut rifle: Single<&mut Firearm>, buttons: Res<ButtonInput<MouseButton>>) {
///     rifle.set_trigger(buttons.pressed(MouseButton::Left));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug, FromReflect, from_reflect = false)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), reflect(Serialize, Deserialize))]
#[cfg_attr(not(feature = "serde"), reflect(opaque))]
#[require(Place)]
pub struct Firearm {
    /// Its magazine, timers and settings.
    #[reflect(ignore)]
    pub gun: Gun,
    /// The entity of the [`Projectiles`] that it fires into.
    #[entities]
    pub pool: Entity,
    /// Metres a second at the muzzle.
    pub speed: f32,
    /// Whether its shots arrive at once, in a straight line, and meet everything where it ends the step. They still
    /// pierce and ricochet by the pool's rules, and are its messages. By default they fly.
    pub is_hitscan: bool,
    /// A point in the world to fire at, in place of straight ahead.
    pub aim: Option<Vec3>,
    /// Metres behind the muzzle. If a wall cuts these, the shot hits its near side. There are none by default.
    pub barrel: f32,
    /// A bit for each layer that its rounds meet: all, by default.
    pub mask: u32,
    /// The state of its random numbers, which each round advances. Guns with the same seed have the same spread, in any
    /// app. It starts at 0, so give each gun its own, such as its network id.
    pub seed: u64,
    is_held: bool,
    /// Whether the trigger has been held at any time since the last step.
    was_pulled: bool,
}

from_reflect_by_clone!(Firearm);

impl Firearm {
    /// A loaded gun.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: GunSettings, pool: Entity, speed: f32) -> hitsense::Result<Self> {
        Ok(Self {
            gun: Gun::new(settings)?,
            pool,
            speed,
            is_hitscan: false,
            aim: None,
            barrel: 0.0,
            mask: u32::MAX,
            seed: 0,
            is_held: false,
            was_pulled: false,
        })
    }

    /// Holds or releases the trigger. A tap between two fixed steps still fires.
    pub fn set_trigger(&mut self, is_held: bool) {
        self.was_pulled |= is_held && !self.is_held;
        self.is_held = is_held;
    }

    /// Sends the pellets of one round along a line.
    fn discharge(
        &self,
        pool: &mut Projectiles,
        ((origin, aim), round, event): ((Vec3, Vec3), Round, GunEvent),
        random: &mut fastrand::Rng,
    ) -> hitsense::Result<()> {
        for way in self.gun.pellets(aim, || random.f32()) {
            let shot = Shot::new(origin, way * self.speed, round);
            match self.is_hitscan {
                true => pool.hitscans.push((round.shooter, shot)),
                false => _ = pool.fire(shot.at(event.fraction))?,
            }
        }
        Ok(())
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

/// All that a shot's line depends on.
#[derive(SystemParam)]
pub(crate) struct Aiming<'w, 's> {
    world: HitQuery<'w, 's>,
    owners: Owners<'w, 's>,
    places: Query<'w, 's, &'static Place>,
    assists: Query<'w, 's, &'static AimAssist>,
    warnings: Query<'w, 's, &'static WarningShots>,
    clock: Res<'w, Clock>,
}

impl Aiming<'_, '_> {
    /// How far a gun is carried in the step. It is aimed as the step begins, so the swing of its muzzle does not count.
    /// Nor does what the game did in frames, which the player saw before they fired.
    fn travel(&self, gun: &Place, (firearm, shooter): (Entity, Entity)) -> Vec3 {
        let is_unturned = || gun.before.zip(gun.now).is_some_and(|(a, b)| a.matrix3 == b.matrix3);
        let is_carried =
            gun.before.is_some() && self.owners.lineage(firearm).skip(1).any(|it| it == shooter);
        let carrier = self.places.get(shooter).ok().filter(|_| is_carried);
        let carrier = carrier.or(Some(gun).filter(|_| is_unturned()));
        carrier.map_or(Vec3::ZERO, Place::way_in_step)
    }

    /// Where a shot starts and its direction, or `None` if it must be held back.
    fn line(
        &self,
        (entity, firearm, flight): (Entity, &Firearm, &BulletSettings),
        (muzzle, shooter): (Pose, Entity),
        random: &mut fastrand::Rng,
        log: &mut Log,
    ) -> hitsense::Result<Option<(Vec3, Vec3)>> {
        let (mut origin, forward) = (muzzle.translation, muzzle.rotation * Vec3::NEG_Z);
        if firearm.barrel != 0.0 {
            let is_wall = |id: ColliderRef| {
                id.is_open_to(shooter, firearm.mask) && !self.world.substances.lets_bullets_pass(id)
            };
            origin =
                gun::check_muzzle(&self.world, origin - forward * firearm.barrel, origin, is_wall)?
                    .origin;
        }
        let mut point = firearm.aim.or_else(|| {
            let assist = self.owners.lineage(entity).find_map(|it| self.assists.get(it).ok())?;
            Some(assist.targets().first().filter(|_| assist.bends_shots)?.point)
        });
        if let Ok(warning) = self.warnings.get(entity) {
            let place = self.places.get(warning.target).ok();
            let Some((pose, place)) = place.and_then(Place::pose).zip(place) else {
                let cause =
                    format_args!("their target {} is no Owner in the world", warning.target);
                log.once(entity, "fires no warning shots", cause);
                return Ok(None);
            };
            let straight = firearm
                .is_hitscan
                .then(|| BulletSettings::default().range(flight.range).radius(flight.radius));
            let round = Shooting {
                shooter,
                mask: firearm.mask,
                muzzle: origin,
                flight: straight.as_ref().unwrap_or(flight),
                speed: firearm.speed,
                spread: firearm.gun.settings().spread_half_angle,
            };
            let target = (pose.translation, place.velocity(&self.clock));
            let Some(safe) = warning.aim(&self.world, &round, target, || random.f32())? else {
                return Ok(None);
            };
            point = Some(safe);
        }
        Ok(Some((origin, point.and_then(|it| (it - origin).try_normalize()).unwrap_or(forward))))
    }
}

pub(crate) fn fire(
    mut firearms: Query<(Entity, &mut Firearm, &Place)>,
    mut pools: Query<&mut Projectiles>,
    aiming: Aiming,
    mut log: Log,
    mut events: Local<Vec<GunEvent>>,
    mut messages: MessageWriter<GunMessage>,
) {
    // While time stands still, a tap waits for it to go on.
    if aiming.clock.seconds == 0.0 {
        return;
    }
    // A query's order depends on the entities' past, which a rollback does not restore.
    let in_order = |entity: &Entity| entity.index_u32();
    for (entity, firearm, place) in firearms.iter_mut().sort_unstable_by_key::<Entity, _>(in_order)
    {
        let Some(end) = place.pose() else { continue };
        let Some(shooter) = aiming.owners.of(entity, &mut log) else { continue };
        let firearm = firearm.into_inner();
        let Ok(mut pool) = pools.get_mut(firearm.pool) else {
            let cause = format_args!("its pool {} has no Projectiles", firearm.pool);
            log.once(entity, "cannot fire", cause);
            continue;
        };
        let is_held = std::mem::take(&mut firearm.was_pulled) || firearm.is_held;
        log.ok(entity, "cannot fire", firearm.gun.step(is_held, aiming.clock.seconds, &mut events));

        for event in events.drain(..) {
            let mut muzzle = end;
            if !firearm.is_hitscan {
                muzzle.translation -=
                    aiming.travel(place, (entity, shooter)) * (1.0 - event.fraction);
            }
            if event.kind == GunAction::Fired {
                let random = &mut fastrand::Rng::with_seed(firearm.seed);
                let line = aiming.line(
                    (entity, firearm, pool.settings()),
                    (muzzle, shooter),
                    random,
                    &mut log,
                );
                let fired = line.and_then(|line| {
                    let round = Round { shooter, firearm: Some(entity), mask: firearm.mask };
                    line.map(|line| firearm.discharge(&mut pool, (line, round, event), random))
                        .transpose()
                });
                firearm.seed = random.get_seed();
                if log.ok(entity, "lost a shot", fired) == Some(None) {
                    // A gun that has filled up again since has no room for the round.
                    _ = firearm.gun.set_rounds(firearm.gun.rounds().saturating_add(1));
                    continue;
                }
            }
            messages.write(GunMessage {
                firearm: entity,
                shooter,
                muzzle: muzzle.translation,
                event,
            });
        }
    }
}
