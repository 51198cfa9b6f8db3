//! Explosions, which catch owners and dynamic bodies.

use bevy::prelude::*;
use hitsense::RayWorld;
use hitsense::bullet::{Happening, Response};
use hitsense::vision::{Blast, Caught, Occluder};

use crate::carriers::{Carriers, Shares};
use crate::inbox::Inbox;
use crate::log::Log;
use crate::projectiles::{BulletMessage, Pass, Projectiles};
use crate::query::HitQuery;

/// A kind of explosion. Put it beside [`Projectiles`](crate::Projectiles), and each of their rounds goes off where it
/// ends: a rocket as it stops, and a grenade as its `life` runs out. For a barrel, write a [`Detonation`].
///
/// It is an [`ExplosionMessage`], and each owner and dynamic body that it reaches is a [`BlastMessage`]. Whatever stops a
/// bullet gives shelter.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn spawn_rockets(mut commands: Commands) -> Result {
///     commands.spawn((Projectiles::new(default())?, Explosive::new(5.0)));
///     Ok(())
/// }
///
/// fn hurt(mut blasts: MessageReader<BlastMessage>) {
///     for blast in blasts.read() {
///         info!("{} takes {} damage", blast.caught.who, 100.0 * blast.strength());
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Explosive {
    /// How far it reaches, in metres.
    pub radius: f32,
    /// The radius of its fireball, which reaches over a kerb: 0.5 m by default.
    pub size: f32,
    /// Whether it goes through one body to the next. By default a body is a shield.
    pub through_bodies: bool,
}

impl Explosive {
    /// An explosion that reaches `radius` metres.
    pub const fn new(radius: f32) -> Self {
        Self { radius, size: 0.5, through_bodies: false }
    }

    fn blast(&self) -> hitsense::Result<Blast<Entity>> {
        let blast = Blast::new(self.radius)?.size(self.size)?;
        Ok(if self.through_bodies { blast.through_bodies() } else { blast })
    }
}

/// Write this to set off an explosion in the next fixed step.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn blow_up(barrel: On<Received<BulletMessage>>, places: Query<&GlobalTransform>, mut commands: Commands) -> Result {
///     let (center, by) = (places.get(barrel.entity)?.translation(), barrel.message.event.payload.shooter);
///     commands.entity(barrel.entity).despawn();
///     commands.write_message(Detonation::new(Explosive::new(6.0), center, by));
///     Ok(())
/// }
/// ```
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detonation {
    /// What goes off.
    pub explosive: Explosive,
    /// Where.
    pub center: Vec3,
    /// Whom it is put down to. It catches them too.
    pub by: Entity,
}

impl Detonation {
    /// An explosion at `center`, which is put down to `by`.
    pub const fn new(explosive: Explosive, center: Vec3, by: Entity) -> Self {
        Self { explosive, center, by }
    }
}

/// An explosion went off, whether or not it reached anyone: for its flash and its noise. It dereferences to the
/// [`Detonation`].
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref)]
#[non_exhaustive]
pub struct ExplosionMessage(pub Detonation);

/// An explosion reached an owner or a dynamic body. One explosion's messages come nearest first.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlastMessage {
    /// The explosion.
    pub detonation: Detonation,
    /// Whom it reached, how much of them, and the direction in which to push them.
    pub caught: Caught<Entity>,
}

impl BlastMessage {
    /// The share of them that is exposed, times a falloff from 1 at the centre to 0 at the radius.
    pub fn strength(&self) -> f32 {
        let falloff = 1.0 - self.caught.distance / self.detonation.explosive.radius;
        self.caught.exposure.share * falloff.max(0.0)
    }
}

pub(crate) fn explode(
    (mut bullets, mut inbox): (MessageReader<BulletMessage>, ResMut<Inbox>),
    explosives: Query<(&Explosive, Option<&Projectiles>)>,
    (world, carriers, pass): (HitQuery, Carriers, Res<Pass>),
    (mut caught, mut shares): (Local<Vec<Caught<Entity>>>, Local<Shares>),
    mut log: Log,
    (mut explosions, mut messages): (MessageWriter<ExplosionMessage>, MessageWriter<BlastMessage>),
) {
    let rounds = bullets.read().filter_map(|BulletMessage { pool, event }| {
        let (&explosive, rounds) = explosives.get(*pool).ok()?;
        let place = match event.kind {
            Happening::Impact { hit, response: Response::Stop, .. } => hit.off_surface(),
            Happening::Expired { position, .. } => position,
            _ => return None,
        };
        // The blast sees the world as the step ends, by when a lift may have risen past the place of the event.
        let is_solid = |id| !matches!(world.substances.blast(id), Occluder::Passes(1.0..));
        let center = world.carry(place, event.fraction, &is_solid).unwrap_or(place);
        let drawn = match rounds.filter(|_| *pass == Pass::PlayedBack) {
            Some(rounds) => {
                let ball = event.payload.ball(place, rounds.settings().radius, event.fraction);
                carriers.as_drawn(&ball, center, &mut shares)
            }
            None => center,
        };
        Some((*pool, center, Detonation { explosive, center: drawn, by: event.payload.shooter }))
    });
    let asked = match inbox.detonations.is_empty() || *pass != Pass::Drawn {
        true => Vec::new(),
        false => std::mem::take(&mut inbox.detonations),
    };
    for (source, center, detonation) in
        rounds.chain(asked.into_iter().map(|it| (it.by, it.center, it)))
    {
        let outcome = detonation.explosive.blast().and_then(|mut blast| {
            blast.catch(&world, center, |id| world.substances.blast(id), &mut caught)
        });
        let outcome = log.ok(source, "has an explosion that does nothing", outcome);
        explosions.write_batch(outcome.map(|()| ExplosionMessage(detonation)));
        let reached = caught.drain(..).filter(|caught| caught.exposure.share > 0.0);
        messages.write_batch(reached.map(|caught| BlastMessage { detonation, caught }));
    }
}
