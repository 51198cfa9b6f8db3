//! Owners who enter and leave trigger volumes.
//!
//! A trigger remembers only its [`Occupants`]. Each step first compares them with who is in it as the step starts,
//! which differs after a spawn, a despawn, a jump or a load. Then it follows the step's motions.

use std::ops::ControlFlow;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use hitsense::broad_phase::{BroadPhase, ExactWorld};
use hitsense::overlap::{Change, OverlapEvent, OverlapTracker};
use hitsense::{Aabb, Collider, Key, RayWorld, ShapeWorld};

use crate::collider_ref::ColliderRef;
use crate::colliders::Kind;
use crate::log::Log;
use crate::query::HitQuery;
use crate::shapes::{Occupants, TriggerVolume};

/// The first of an owner's hitboxes entered a [`TriggerVolume`], or the last left it. One who passes right through in
/// one step gives both. A despawn of either ends it too.
///
/// A step's messages are in time order, and at one instant leaving one trigger comes before entering another.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriggerMessage {
    /// The trigger's entity.
    pub trigger: Entity,
    /// Who entered or left.
    pub owner: Entity,
    /// Which it was.
    pub kind: Change,
    /// When, as a fraction of the step. It is 0 for a spawn, a despawn or a jump.
    pub fraction: f32,
}

/// One trigger and the hitboxes near it, so that the tracker need not look at the rest of the level.
struct Nearby<'a, 'w, 's> {
    world: &'a HitQuery<'w, 's>,
    ids: &'a [ColliderRef],
    /// Whether each is held where it starts the step.
    is_frozen: bool,
}

impl BroadPhase for Nearby<'_, '_, '_> {
    type Id = ColliderRef;

    fn key(&self, id: ColliderRef) -> Key {
        self.world.key(id)
    }

    fn collider(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
        let mut collider = self.world.collider(id)?;
        if self.is_frozen {
            collider.motion = collider.motion.start().into();
        }
        Some(collider)
    }

    fn visit(&self, _: Aabb, found: &mut dyn FnMut(Collider<'_, ColliderRef>) -> ControlFlow<()>) {
        _ = self.ids.iter().filter_map(|&id| self.collider(id)).try_for_each(found);
    }

    fn knows_motion(&self) -> bool {
        true
    }
}

/// Memory that is reused.
#[derive(Default)]
pub(crate) struct Contacts {
    tracker: OverlapTracker<ColliderRef>,
    nearby: Vec<ColliderRef>,
    /// The owner of each hitbox that touches the trigger.
    touching: Vec<Entity>,
    events: Vec<OverlapEvent<ColliderRef>>,
}

impl Contacts {
    /// Finds who is touching a trigger as the step starts, and the events after that.
    fn find(&mut self, world: &HitQuery, trigger: Option<ColliderRef>) -> hitsense::Result<()> {
        let Self { tracker, nearby, touching, events } = self;
        nearby.clear();
        touching.clear();
        events.clear();
        let Some((trigger, bounds)) =
            trigger.and_then(|it| Some((it, world.collider(it)?.bounds()?)))
        else {
            return Ok(());
        };
        world.visit(bounds, &mut |Collider { id, .. }| {
            nearby.extend(id.owner.filter(|_| id.layers & trigger.layers != 0).map(|_| id));
            ControlFlow::Continue(())
        });
        if nearby.is_empty() {
            return Ok(());
        }
        nearby.push(trigger);
        let near = |is_frozen| ExactWorld(Nearby { world, ids: nearby, is_frozen });
        let keep = |one, other| one == trigger || other == trigger;
        // The tracker holds the last trigger's pairs, whose ids may be these with other owners.
        tracker.step(&near(true), |_, _| false, events)?;
        tracker.step(&near(true), keep, events)?;
        touching.extend(tracker.overlaps_of(trigger).filter_map(|hitbox| hitbox.owner));
        tracker.step(&near(false), keep, events)?;
        // At one instant beginnings go first, so that an owner stays inside as one hitbox takes over from another.
        let is_new = |event: &OverlapEvent<_>| event.kind == Change::Began;
        events.sort_by(|one, other| {
            one.fraction.total_cmp(&other.fraction).then(is_new(other).cmp(&is_new(one)))
        });
        Ok(())
    }
}

/// Makes the occupants of `trigger` those who are `touching` it.
fn settle(
    (trigger, occupants): (Entity, &mut Mut<Occupants>),
    touching: &[Entity],
    fraction: f32,
    changes: &mut Vec<TriggerMessage>,
) {
    while let Some(index) = occupants.iter().position(|owner| !touching.contains(owner)) {
        let owner = occupants.0.remove(index);
        changes.push(TriggerMessage { trigger, owner, kind: Change::Ended, fraction });
    }
    while let Some(&owner) = touching.iter().filter(|owner| !occupants.contains(owner)).min() {
        occupants.0.push(owner);
        changes.push(TriggerMessage { trigger, owner, kind: Change::Began, fraction });
    }
}

pub(crate) fn track(
    mut triggers: Populated<(Entity, &mut Occupants), Allow<Disabled>>,
    world: HitQuery,
    mut log: Log,
    (mut contacts, mut changes): (Local<Contacts>, Local<Vec<TriggerMessage>>),
    mut messages: MessageWriter<TriggerMessage>,
) {
    for (trigger, mut occupants) in triggers.iter_mut() {
        let found = contacts.find(&world, world.walls.own.of(Kind::Trigger, trigger).next());
        if log.ok(trigger, "cannot be tested", found).is_none() {
            continue;
        }
        let Contacts { touching, events, .. } = &mut *contacts;
        settle((trigger, &mut occupants), touching, 0.0, &mut changes);
        for event in events.iter() {
            let Some(owner) = event.first.owner.or(event.second.owner) else { continue };
            match (event.kind, touching.iter().position(|&it| it == owner)) {
                (Change::Began, _) => touching.push(owner),
                (Change::Ended, index) => _ = index.map(|index| touching.swap_remove(index)),
            }
            settle((trigger, &mut occupants), touching, event.fraction, &mut changes);
        }
    }
    // A graze begins and ends at one instant, and that end must stay after its beginning.
    let is_entry = |index: usize| {
        let own = changes[index];
        let before = changes[..=index].iter().rev();
        let mut same =
            before.take_while(|it| (it.trigger, it.fraction) == (own.trigger, own.fraction));
        same.any(|it| it.owner == own.owner && it.kind == Change::Began)
    };
    let mut ordered =
        Vec::from_iter((0..changes.len()).map(|index| (changes[index], is_entry(index))));
    ordered.sort_by(|(one, enters), (other, other_enters)| {
        let tie = (enters, one.trigger.index_u32()).cmp(&(other_enters, other.trigger.index_u32()));
        one.fraction.total_cmp(&other.fraction).then(tie)
    });
    messages.write_batch(ordered.into_iter().map(|(change, _)| change));
    changes.clear();
}

/// Everyone leaves a trigger that is despawned.
pub(crate) fn empty(
    removed: On<Remove<TriggerVolume>>,
    mut triggers: Query<&mut Occupants, Allow<Disabled>>,
    mut messages: MessageWriter<TriggerMessage>,
) {
    if let Ok(mut occupants) = triggers.get_mut(removed.entity) {
        let mut changes = Vec::new();
        settle((removed.entity, &mut occupants), &[], 0.0, &mut changes);
        messages.write_batch(changes);
    }
}
