//! Pools of bullets and grenades.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::reflect::ReflectFromReflect;
use hitsense::bullet::{
    BulletEvent, BulletId, BulletPool, BulletSettings, BulletState, Impact, Response, Shot,
};
#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use crate::carriers::Ball;
use crate::clock::Clock;
use crate::collider_ref::ColliderRef;
use crate::holders::Holders;
use crate::lag::Lag;
use crate::log::Log;
use crate::query::HitQuery;
use crate::reflection::from_reflect_by_clone;
use crate::smooth_bullets::SmoothBullets;

/// Metres a second. A slower round is taken to be thrown. It may bounce by a hook or a substance, and it is in the air
/// for too long for anyone to tell if its target is met a frame late.
const FASTEST_THROW: f32 = 40.0;

/// What a projectile carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
#[non_exhaustive]
pub struct Round {
    /// The owner who fired it, and whom it never hits. It flies on if they are despawned.
    pub shooter: Entity,
    /// The [`Firearm`](crate::Firearm) that it came from, if any.
    pub firearm: Option<Entity>,
    /// A bit for each layer that it meets.
    pub mask: u32,
}

impl Round {
    /// A round that is thrown or fired by hand, and meets every layer.
    pub const fn by(shooter: Entity) -> Self {
        Self { shooter, firearm: None, mask: u32::MAX }
    }

    pub(crate) fn ball(&self, center: Vec3, radius: f32, fraction: f32) -> Ball {
        Ball { center, radius, fraction, shooter: self.shooter, mask: self.mask }
    }
}

/// The rounds of a pool that have yet to fly, by id. Each has the seconds of the frames that have been drawn since it
/// was thrown, or `None` once it is in the playback, where it may wait for a paused clock.
#[derive(Clone, Debug, Default)]
pub(crate) struct Throws(pub Vec<(BulletId, Option<f32>)>);

type Respond = dyn Fn(&Impact<ColliderRef, Round>, Response) -> Response + Send + Sync;

/// A function cannot be saved, so a pool loses it with a warning.
#[derive(Clone, Default)]
struct Responder(Option<Arc<Respond>>);

impl std::fmt::Debug for Responder {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Responder {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0.is_some() {
            warn!(
                "Projectiles are saved without their `responding` function: set it again, or use HitHooks"
            );
        }
        to.serialize_unit()
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Responder {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        <()>::deserialize(from).map(|()| Self(None))
    }
}

/// A pool of one kind of round, which it dereferences to. Give it an entity of its own, so that bullets
/// outlive the guns that fire them. All that happens to them is a [`BulletMessage`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// use bevy_hitsense::hitsense::bullet::{BulletSettings, Response, Shot};
///
/// fn spawn(mut commands: Commands) -> Result {
///     let mut grenades = Projectiles::new(BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05))?;
///     grenades.response = Response::Bounce { restitution: 0.3, friction: 0.5 };
///     commands.spawn(grenades);
///     Ok(())
/// }
///
/// fn throw(grenades: &mut Projectiles, thrower: Entity, hand: &GlobalTransform) -> Result {
///     grenades.fire(Shot::new(hand.translation(), hand.forward() * 12.0, Round::by(thrower)))?;
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Debug, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, FromReflect, from_reflect = false)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), reflect(Serialize, Deserialize))]
#[cfg_attr(not(feature = "serde"), reflect(opaque))]
#[component(map_entities = map_entities)]
pub struct Projectiles {
    /// What its rounds do at an impact. By default they stop, unless a [`Substance`](crate::Substance) says otherwise.
    /// Any other answer holds for every substance that is not passed, so a grenade bounces off what a bullet pierces.
    /// With `Bounce`, they meet what the game moves in `Update` [at its true speed](crate#where-things-are).
    #[reflect(ignore)]
    pub response: Response,
    #[deref]
    #[reflect(ignore)]
    pub(crate) pool: BulletPool<Round>,
    #[reflect(ignore)]
    respond: Responder,
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(default))]
    holders: Holders,
    /// Whether the rounds that last went into the empty pool were slow. It holds while any round lives, since one that
    /// lies on a lift would fall through it if the lift changed its place.
    #[cfg_attr(feature = "serde", serde(default))]
    is_thrown: bool,
    /// A save has none, since it has no playback.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) throws: Throws,
    /// The hitscan shots of this step, each with its shooter.
    #[reflect(ignore)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) hitscans: Vec<(Entity, Shot<Round>)>,
}

from_reflect_by_clone!(Projectiles);

fn map_entities(projectiles: &mut Projectiles, mapper: &mut impl EntityMapper) {
    let mut is_new_world = false;
    let bullets = Vec::from_iter(projectiles.iter().map(|bullet| (bullet.id, bullet.state)));
    for &(id, _) in &bullets {
        if let Some(Round { shooter, firearm, .. }) = projectiles.payload_mut(id) {
            let old = std::mem::replace(shooter, mapper.get_mapped(*shooter));
            *firearm = firearm.map(|firearm| mapper.get_mapped(firearm));
            is_new_world |= old != *shooter;
        }
    }
    projectiles.holders.map_entities(mapper);
    // A round that stuck while the game itself stepped the pool has no known holder, and might jump onto another.
    for (id, state) in bullets {
        if is_new_world && state == BulletState::Stuck && !projectiles.holders.has(id) {
            _ = projectiles.set_velocity(id, Vec3::ZERO);
        }
    }
}

impl Projectiles {
    /// An empty pool, whose rounds do what each [`Substance`](crate::Substance) says, or else stop.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: BulletSettings) -> hitsense::Result<Self> {
        let pool = BulletPool::new(settings)?;
        Ok(Self {
            response: Response::Stop,
            pool,
            respond: default(),
            holders: default(),
            is_thrown: false,
            throws: default(),
            hitscans: Vec::new(),
        })
    }

    /// Lets `respond` answer each impact. It is told the usual answer. To decide by the game's own components, use
    /// [`HitHooks`](crate::HitHooks).
    #[must_use]
    pub fn responding(
        self,
        respond: impl Fn(&Impact<ColliderRef, Round>, Response) -> Response + Send + Sync + 'static,
    ) -> Self {
        Self { respond: Responder(Some(Arc::new(respond))), ..self }
    }

    /// Whether any of its rounds flies in the playback.
    pub(crate) fn is_played_back(&self) -> bool {
        self.pass() == Pass::PlayedBack && !self.is_empty()
    }

    /// The pass in which its rounds fly.
    fn pass(&self) -> Pass {
        let may_bounce = self.is_thrown || matches!(self.response, Response::Bounce { .. });
        if may_bounce { Pass::PlayedBack } else { Pass::Drawn }
    }
}

/// Where the colliders that the game moves in `Update` are, while projectiles fly. A step has a pass for each.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Pass {
    /// They are where they were last drawn, which is what a player aims at.
    #[default]
    Drawn,
    /// They are a frame or two behind that, and have their true speeds.
    PlayedBack,
}

/// Settles each pool's pass.
pub(crate) fn choose_passes(mut pools: Query<&mut Projectiles>) {
    for mut pool in pools.iter_mut().filter(|pool| !pool.is_empty()) {
        if pool.iter().all(|round| round.age == 0.0) {
            let is_thrown = pool.iter().all(|round| round.velocity.length() < FASTEST_THROW);
            pool.is_thrown = is_thrown;
        }
    }
}

/// Something happened to a projectile or a hitscan shot.
///
/// One pool's messages come in three runs: those of late projectiles in their shooters' past, those of the step in time
/// order, and those of hitscan shots. The grenades of all pools fly before any other round.
///
/// A grenade's event in or on something that is moved in `Update` is placed on that
/// [as it was last drawn](crate#where-things-are).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct BulletMessage {
    /// The entity of its [`Projectiles`].
    pub pool: Entity,
    /// What happened, and to which round.
    pub event: BulletEvent<ColliderRef, Round>,
}

/// The game's answer to an impact, which is told the usual one.
pub(crate) type Decide<'a> = dyn FnMut(&Impact<ColliderRef, Round>, Response) -> Response + 'a;

#[derive(SystemParam)]
pub(crate) struct Flight<'w, 's> {
    pools: Query<'w, 's, (Entity, &'static mut Projectiles, Option<&'static mut SmoothBullets>)>,
    lags: Query<'w, 's, &'static Lag>,
    world: HitQuery<'w, 's>,
    clock: Res<'w, Clock>,
    pass: Res<'w, Pass>,
    log: Log<'w, 's>,
    events: Local<'s, Vec<BulletEvent<ColliderRef, Round>>>,
    late: Local<'s, Vec<(BulletId, f32)>>,
    messages: MessageWriter<'w, BulletMessage>,
}

impl Flight<'_, '_> {
    pub fn step(&mut self, decide: &mut Decide) {
        let Self { pools, lags, world, clock, pass, log, events, late, messages } = self;
        let lag_of = |shooter| lags.get(shooter).map_or(0.0, |lag| lag.0);
        let keep =
            |round: &Round, collider: ColliderRef| collider.is_open_to(round.shooter, round.mask);
        let in_order = |entity: &Entity| entity.index_u32();
        for (entity, mut projectiles, mut smooth) in
            pools.iter_mut().sort_unstable_by_key::<Entity, _>(in_order)
        {
            let flies = projectiles.pass() == **pass && !projectiles.is_empty();
            let scans = **pass == Pass::Drawn && !projectiles.hitscans.is_empty();
            if let Some(smooth) = smooth.as_mut().filter(|_| flies || projectiles.is_empty()) {
                smooth.begin_step(&projectiles);
            }
            if !flies && !scans {
                continue;
            }
            let Projectiles { response, pool, respond, holders, hitscans, .. } = &mut *projectiles;
            holders.begin_step(world, clock.seconds > 0.0);
            let mut answer = |impact: &Impact<ColliderRef, Round>| {
                let own = world.substances.bullets(impact.hit.id);
                let usual = own
                    .filter(|&it| *response == Response::Stop || it == Response::Pass)
                    .unwrap_or(*response);
                let answer = decide(
                    impact,
                    respond.0.as_ref().map_or(usual, |respond| respond(impact, usual)),
                );
                if let Some(round) = impact.bullet.filter(|_| answer != Response::Stop) {
                    holders.note(world, round, impact.hit.id);
                }
                answer
            };
            let mut report = |flown, events: &mut Vec<_>| {
                log.ok(entity, "cannot fly its projectiles", flown);
                messages.write_batch(
                    events.drain(..).map(|event| BulletMessage { pool: entity, event }),
                );
            };

            if flies && !lags.is_empty() && clock.seconds > 0.0 {
                let new = pool.iter().filter(|bullet| bullet.age == 0.0);
                late.extend(new.map(|bullet| (bullet.id, lag_of(bullet.payload.shooter))));
            }
            for (id, lag) in late.drain(..) {
                let Some((past, seconds)) = world.history.missed(lag) else { continue };
                let past = &world.with_past(Some(past));
                report(pool.catch_up(id, past, seconds, keep, &mut answer, events), events);
            }
            if flies {
                report(pool.step(&*world, clock.seconds, keep, &mut answer, events), events);
            }
            for (shooter, shot) in hitscans.extract_if(.., |_| scans) {
                let flown = match world.history.step_seen(lag_of(shooter)) {
                    None => pool.hitscan(&*world, shot, keep, &mut answer, events),
                    past => pool.hitscan(&world.with_past(past), shot, keep, &mut answer, events),
                };
                report(flown, events);
            }
            holders.end_step(pool);
            if let Some(smooth) = &mut smooth {
                smooth.end_step(pool);
            }
        }
    }
}
