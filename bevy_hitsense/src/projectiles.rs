//! Pools of bullets and grenades.

use std::sync::Arc;

use bevy::prelude::*;
use hitsense::bullet::{BulletEvent, BulletPool, BulletSettings, Impact, Response};

use crate::colliders::ColliderRef;
use crate::log::Log;
use crate::query::HitQuery;

/// What a projectile carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

type Responder = dyn Fn(&Impact<ColliderRef, Round>, Response) -> Response + Send + Sync;

/// A pool of one kind of round, which it dereferences to. Give it an entity of its own, so that bullets
/// outlive the guns that fire them. All that happens to them is a [`BulletMessage`].
#[derive(Component, Clone, Deref, DerefMut)]
pub struct Projectiles {
    #[deref]
    pool: BulletPool<Round>,
    respond: Option<Arc<Responder>>,
}

impl Projectiles {
    /// An empty pool, whose rounds do what each [`Substance`](crate::Substance) says, or else stop.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: BulletSettings) -> hitsense::Result<Self> {
        Ok(Self { pool: BulletPool::new(settings)?, respond: None })
    }

    /// Lets `respond` answer each impact, as for a grenade that bounces. It is told the usual answer.
    #[must_use]
    pub fn responding(
        self,
        respond: impl Fn(&Impact<ColliderRef, Round>, Response) -> Response + Send + Sync + 'static,
    ) -> Self {
        Self { respond: Some(Arc::new(respond)), ..self }
    }
}

/// Something happened to a projectile. One pool's messages are in time order.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct BulletMessage {
    /// The entity of its [`Projectiles`].
    pub pool: Entity,
    /// What happened, and to which round.
    pub event: BulletEvent<ColliderRef, Round>,
}

pub(crate) fn fly(
    mut pools: Query<(Entity, &mut Projectiles)>,
    world: HitQuery,
    time: Res<Time>,
    mut log: Log,
    mut events: Local<Vec<BulletEvent<ColliderRef, Round>>>,
    mut messages: MessageWriter<BulletMessage>,
) {
    for (entity, mut projectiles) in &mut pools {
        let Projectiles { pool, respond } = &mut *projectiles;
        let keep =
            |round: &Round, collider: ColliderRef| collider.is_open_to(round.shooter, round.mask);
        let answer = |impact: &Impact<ColliderRef, Round>| {
            let usual = world.substances.bullets(impact.hit.id);
            respond.as_ref().map_or(usual, |respond| respond(impact, usual))
        };
        let stepped = pool.step(&world, time.delta_secs(), keep, answer, &mut events);
        log.ok(entity, "cannot fly its projectiles", stepped);
        messages.write_batch(events.drain(..).map(|event| BulletMessage { pool: entity, event }));
    }
}
