//! Owners who enter and leave trigger volumes.

use std::collections::HashMap;
use std::ops::ControlFlow;

use bevy::prelude::*;
use hitsense::broad_phase::{BroadPhase, ExactWorld};
use hitsense::overlap::{Change, OverlapEvent, OverlapTracker};
use hitsense::{Aabb, Collider, Key, RayWorld, ShapeWorld};

use crate::colliders::{ColliderRef, Colliders, Kind};
use crate::log::Log;
use crate::query::HitQuery;
use crate::shapes::TriggerVolume;

/// The first of an owner's hitboxes entered a [`TriggerVolume`], or the last left it. A ball or a capsule
/// that passes right through in one step gives both. A despawn of either ends it too.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriggerMessage {
    /// The trigger's entity.
    pub trigger: Entity,
    /// Who entered or left.
    pub owner: Entity,
    /// Which it was.
    pub kind: Change,
    /// When, as a fraction of the step.
    pub fraction: f32,
}

/// The triggers and the hitboxes near them, so that the tracker need not look at the rest of the level.
struct Nearby<'a, 'w, 's> {
    world: &'a HitQuery<'w, 's>,
    ids: &'a [ColliderRef],
}

impl BroadPhase for Nearby<'_, '_, '_> {
    type Id = ColliderRef;

    fn key(&self, id: ColliderRef) -> Key {
        self.world.key(id)
    }

    fn collider(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
        self.world.collider(id)
    }

    fn visit(&self, _: Aabb, found: &mut dyn FnMut(Collider<'_, ColliderRef>) -> ControlFlow<()>) {
        _ = self.ids.iter().filter_map(|&id| self.collider(id)).try_for_each(found);
    }

    fn knows_motion(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub(crate) struct Contacts {
    tracker: OverlapTracker<ColliderRef>,
    /// The trigger and the owner of each pair of colliders that touch, as they were when it began.
    pairs: HashMap<[Key; 2], [Entity; 2]>,
    /// How many pairs each trigger has with each owner.
    counts: HashMap<[Entity; 2], usize>,
    nearby: Vec<ColliderRef>,
    events: Vec<OverlapEvent<ColliderRef>>,
}

/// The trigger and the owner, if these are a trigger and a hitbox that it notices.
fn parties(one: ColliderRef, other: ColliderRef) -> Option<[Entity; 2]> {
    match (one.owner, other.owner) {
        _ if one.layers & other.layers == 0 => None,
        (None, Some(owner)) => Some([one.entity, owner]),
        (Some(owner), None) => Some([other.entity, owner]),
        _ => None,
    }
}

pub(crate) fn track(
    triggers: Query<Entity, With<TriggerVolume>>,
    colliders: Res<Colliders>,
    world: HitQuery,
    mut log: Log,
    mut contacts: Local<Contacts>,
    mut messages: MessageWriter<TriggerMessage>,
) {
    let Contacts { tracker, pairs, counts, nearby, events } = &mut *contacts;
    nearby.clear();
    for trigger in triggers.iter().flat_map(|entity| colliders.of(Kind::Trigger, entity)) {
        let Some(bounds) = world.collider(trigger).and_then(|collider| collider.bounds()) else {
            continue;
        };
        nearby.push(trigger);
        world.visit(bounds, &mut |collider| {
            nearby.extend(parties(trigger, collider.id).map(|_| collider.id));
            ControlFlow::Continue(())
        });
    }
    nearby.sort_unstable_by_key(|&id| world.key(id));
    nearby.dedup();

    let near = ExactWorld(Nearby { world: &world, ids: nearby });
    let stepped = tracker.step(&near, |one, other| parties(one, other).is_some(), events);
    log.ok(None, "a trigger cannot be tested", stepped);
    // At one instant beginnings go first, so that an owner whose hitbox is replaced stays inside.
    let is_new = |event: &OverlapEvent<_>| event.kind == Change::Began;
    events.sort_by(|one, other| {
        one.fraction.total_cmp(&other.fraction).then(is_new(other).cmp(&is_new(one)))
    });
    for OverlapEvent { kind, first, second, fraction, .. } in events.drain(..) {
        let keys = [first, second].map(|id| world.key(id));
        let parties = match kind {
            Change::Began => {
                parties(first, second).inspect(|&parties| _ = pairs.insert(keys, parties))
            }
            Change::Ended => pairs.remove(&keys),
        };
        let Some(parties @ [trigger, owner]) = parties else { continue };
        let count = counts.entry(parties).or_default();
        let was_inside = *count > 0;
        *count = if kind == Change::Began { *count + 1 } else { *count - 1 };
        if was_inside != (*count > 0) {
            messages.write(TriggerMessage { trigger, owner, kind, fraction });
        }
        if *count == 0 {
            counts.remove(&parties);
        }
    }
}
