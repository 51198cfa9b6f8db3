//! Each message again as entity events, for observers.

use bevy::prelude::*;
use hitsense::bullet::Happening;
use hitsense::melee::Outcome;

use crate::blasts::{BlastMessage, ExplosionMessage};
use crate::guns::GunMessage;
use crate::melee::MeleeMessage;
use crate::perception::AwarenessMessage;
use crate::projectiles::BulletMessage;
use crate::triggers::TriggerMessage;

/// A message, as an event on the entity that caused it. It dereferences to the message.
///
/// | Message | `Caused` by | [`Received`] by |
/// |---|---|---|
/// | [`MeleeMessage`] | The wielder | Whom or what the weapon touched |
/// | [`GunMessage`] | The shooter | |
/// | [`BulletMessage`] | The shooter | At an impact, whom or what it hit |
/// | [`ExplosionMessage`] | Whoever set it off | |
/// | [`BlastMessage`] | Whoever set it off | Whom or what it caught |
/// | [`AwarenessMessage`] | The observer | The target |
/// | [`TriggerMessage`] | The trigger | Whoever entered or left |
///
/// For a hitbox, that is its owner. The events of a step are triggered as it ends.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn add_hit_marker(commands: &mut Commands, player: Entity) {
///     commands.entity(player).observe(|blow: On<Caused<MeleeMessage>>| info!("you hit {:?}", blow.struck));
/// }
/// ```
#[derive(EntityEvent, Clone, Debug, Deref)]
pub struct Caused<M: Message> {
    /// Who caused it.
    pub entity: Entity,
    /// What happened.
    #[deref]
    pub message: M,
}

/// A message, as an event on the entity that it happened to. [`Caused`] lists them.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// #[derive(Component)]
/// struct Health(f32);
///
/// fn take_damage(blow: On<Received<MeleeMessage>>, mut health: Query<&mut Health>) {
///     if let Some(mut health) = blow.struck.and_then(|who| health.get_mut(who).ok()) {
///         health.0 -= blow.message.event.velocity.length();
///     }
/// }
///
/// App::new().add_observer(take_damage);
/// ```
#[derive(EntityEvent, Clone, Debug, Deref)]
pub struct Received<M: Message> {
    /// Whom it happened to.
    pub entity: Entity,
    /// What happened.
    #[deref]
    pub message: M,
}

trait Parties: Message + Clone {
    /// Who caused it, and whom it happened to.
    fn parties(&self) -> (Entity, Option<Entity>);
}

impl Parties for MeleeMessage {
    fn parties(&self) -> (Entity, Option<Entity>) {
        let touched = match self.event.kind {
            Outcome::Blocked { collider, .. } | Outcome::Scraped { collider, .. } => {
                Some(collider.owner.unwrap_or(collider.entity))
            }
            _ => self.struck.or(self.parried_by).or(self.clashed_with),
        };
        (self.wielder, touched)
    }
}

impl Parties for GunMessage {
    fn parties(&self) -> (Entity, Option<Entity>) {
        (self.shooter, None)
    }
}

impl Parties for BulletMessage {
    fn parties(&self) -> (Entity, Option<Entity>) {
        let hit = match self.event.kind {
            Happening::Impact { hit, .. } => Some(hit.id.owner.unwrap_or(hit.id.entity)),
            _ => None,
        };
        (self.event.payload.shooter, hit)
    }
}

impl Parties for ExplosionMessage {
    fn parties(&self) -> (Entity, Option<Entity>) {
        (self.by, None)
    }
}

impl Parties for BlastMessage {
    fn parties(&self) -> (Entity, Option<Entity>) {
        (self.detonation.by, Some(self.caught.who))
    }
}

impl Parties for AwarenessMessage {
    fn parties(&self) -> (Entity, Option<Entity>) {
        (self.observer, Some(self.target))
    }
}

impl Parties for TriggerMessage {
    fn parties(&self) -> (Entity, Option<Entity>) {
        (self.trigger, Some(self.owner))
    }
}

pub(crate) fn trigger(
    (blows, shots, bullets): (
        MessageReader<MeleeMessage>,
        MessageReader<GunMessage>,
        MessageReader<BulletMessage>,
    ),
    (explosions, blasts): (MessageReader<ExplosionMessage>, MessageReader<BlastMessage>),
    (changes, visits): (MessageReader<AwarenessMessage>, MessageReader<TriggerMessage>),
    mut commands: Commands,
) {
    trigger_each(blows, &mut commands);
    trigger_each(shots, &mut commands);
    trigger_each(bullets, &mut commands);
    trigger_each(explosions, &mut commands);
    trigger_each(blasts, &mut commands);
    trigger_each(changes, &mut commands);
    trigger_each(visits, &mut commands);
}

fn trigger_each<M: Parties>(mut messages: MessageReader<M>, commands: &mut Commands) {
    for message in messages.read() {
        let (cause, receiver) = message.parties();
        commands.trigger(Caused { entity: cause, message: message.clone() });
        if let Some(entity) = receiver {
            commands.trigger(Received { entity, message: message.clone() });
        }
    }
}
