//! Who sees and hears whom.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use hitsense::Eye;
use hitsense::vision::{self, BodyPoint, Crowd, CrowdEvent, CrowdSettings, Noise, Target, Vision};

use crate::log::Log;
use crate::owner::{Owner, Owners};
use crate::place::Place;
use crate::query::HitQuery;

/// Eyes and ears at an entity, usually a head, which look along its forward, -Z. What they find is their
/// owner's, who has one such component. Each change in awareness is an [`AwarenessMessage`].
#[derive(Component, Clone, Debug)]
#[require(Place)]
#[non_exhaustive]
pub struct Senses {
    /// How they see.
    pub vision: Vision,
    /// As [`Observer::watches`](vision::Observer#structfield.watches).
    pub watches: u64,
    /// As [`Observer::hearing_threshold`](vision::Observer#structfield.hearing_threshold).
    pub hearing_threshold: f32,
    /// As [`Observer::interval`](vision::Observer#structfield.interval).
    pub interval: f32,
    /// As [`Observer::asleep`](vision::Observer#structfield.asleep).
    pub asleep: bool,
}

/// The eye of senses whose entity has no valid place. They sleep there, deaf, and keep what they know.
const NOWHERE: Eye = Eye::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y);

impl Senses {
    /// Senses that are awake, and watch every faction in every step.
    pub fn new(vision: Vision) -> Self {
        let vision::Observer { watches, hearing_threshold, interval, asleep, .. } =
            vision::Observer::new((), NOWHERE, &vision);
        Self { vision, watches, hearing_threshold, interval, asleep }
    }

    fn observer(&self, who: Entity, place: &Place) -> vision::Observer<'_, Entity> {
        let observer = vision::Observer::new(who, eye(place).unwrap_or(NOWHERE), &self.vision)
            .watches(self.watches)
            .interval(self.interval);
        match place.now {
            Some(_) => observer.hearing_threshold(self.hearing_threshold).asleep(self.asleep),
            None => observer.hearing_threshold(f32::INFINITY).asleep(true),
        }
    }
}

pub(crate) fn eye(place: &Place) -> Option<Eye> {
    let now = place.now?;
    Some(Eye::new(now.translation.into(), (-now.z_axis).into(), now.y_axis.into()))
}

/// Makes an entity an [`Owner`] whom [`Senses`] can see.
#[derive(Component, Clone, Debug)]
#[require(Owner)]
#[non_exhaustive]
pub struct Perceivable {
    /// Up to 64 places on the body, in the entity's own space.
    pub points: Vec<BodyPoint>,
    /// As [`Target::visibility`](Target#structfield.visibility).
    pub visibility: f32,
    /// As [`Target::factions`](Target#structfield.factions).
    pub factions: u64,
}

impl Perceivable {
    /// Someone who is plain to see at these points, which count alike.
    pub fn new(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points = points.into_iter().map(|point| BodyPoint::new(point, 1.0)).collect();
        Self { points, visibility: 1.0, factions: u64::MAX }
    }
}

/// What every owner knows of every other. It dereferences to the crowd, to read awareness from or to feed
/// with a wound or a shout. Insert one of your own to give it a budget or other meters.
#[derive(Resource, Clone, Debug, Deref, DerefMut)]
pub struct Perception(pub Crowd<Entity>);

impl Default for Perception {
    fn default() -> Self {
        Self(Crowd::new(CrowdSettings::default()).expect("the default settings are valid"))
    }
}

/// Write this to make a noise, which the next fixed step's [`Senses`] may hear.
#[derive(Message, Clone, Copy, Debug)]
pub struct NoiseMessage(pub Noise<Entity>);

/// One owner's awareness of another changed.
#[derive(Message, Clone, Copy, Debug, Deref)]
pub struct AwarenessMessage(pub CrowdEvent<Entity>);

#[derive(Default)]
pub(crate) struct Buffers {
    observers: EntityHashSet,
    points: Vec<BodyPoint>,
    noises: Vec<Noise<Entity>>,
    events: Vec<CrowdEvent<Entity>>,
}

pub(crate) fn perceive(
    (senses, bodies): (Query<(Entity, &Senses, &Place)>, Query<(Entity, &Perceivable, &Place)>),
    (world, owners): (HitQuery, Owners),
    mut crowd: ResMut<Perception>,
    time: Res<Time>,
    mut log: Log,
    mut buffers: Local<Buffers>,
    (mut made, mut messages): (MessageReader<NoiseMessage>, MessageWriter<AwarenessMessage>),
) {
    let Buffers { observers: known, points, noises, events } = &mut *buffers;
    known.clear();
    let observers = Vec::from_iter(senses.iter().filter_map(|(entity, senses, place)| {
        let who = owners.of(entity, &mut log)?;
        if !known.insert(who) {
            log.once(entity, "senses nothing", format_args!("its owner {who} has other Senses"));
            return None;
        }
        Some(senses.observer(who, place))
    }));

    noises.clear();
    noises.extend(made.read().map(|noise| noise.0));
    let mut hear = |noises: &[Noise<Entity>]| {
        crowd.hear(&world, &observers, noises, |id| world.substances.sound(id), events)?;
        messages.write_batch(events.drain(..).map(AwarenessMessage));
        Ok::<_, hitsense::Error>(())
    };
    // One noise that is not valid must not silence the rest.
    if !noises.is_empty() && hear(noises).is_err() {
        noises.iter().for_each(|noise| _ = log.ok(noise.who, "is not heard", hear(&[*noise])));
    }

    let seconds = time.delta_secs();
    let placed = || {
        bodies.iter().filter_map(|(who, body, place)| Some((who, body, place.now?, place.before)))
    };
    points.clear();
    points.extend(placed().flat_map(|(_, body, now, _)| {
        body.points
            .iter()
            .map(move |point| BodyPoint::new(now.transform_point3(point.position), point.weight))
    }));
    let mut rest = points.as_slice();
    let targets = Vec::from_iter(placed().filter_map(|(who, body, now, before)| {
        let moved = before
            .filter(|_| seconds > 0.0)
            .map(|before| (now.translation - before.translation) / seconds);
        let target = Target::new(who, rest.split_off(..body.points.len())?);
        Some(
            target
                .visibility(body.visibility)
                .factions(body.factions)
                .velocity(moved.unwrap_or_default().into()),
        )
    }));
    let stepped =
        crowd.step(&world, &observers, &targets, seconds, |id| world.occluder(id), events);
    log.ok(None, "nobody sees anything", stepped);
    messages.write_batch(events.drain(..).map(AwarenessMessage));
}

pub(crate) fn forget(removed: On<Remove<Perceivable>>, mut crowd: ResMut<Perception>) {
    crowd.forget(removed.entity);
}
