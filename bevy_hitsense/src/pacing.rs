//! Gives a wall that is moved in `Update` its true speed in every fixed step.
//!
//! A wall carries and throws what touches it, so its speed cannot be corrected afterwards as a blow's is. Instead the
//! entity that the game moves gets a [`Backlog`], and steps see it, with all that is below it, where that has got to.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::Pose;

use crate::backlog::{Backlog, Watched};
use crate::clock::Clock;
use crate::collider_ref::Nature;
use crate::colliders::{Colliders, Kind};
use crate::frame_motion::Twist;
use crate::guns::Firearm;
use crate::hierarchy::Overrides;
use crate::owner::Owners;
use crate::place::Place;

/// Marks an entity that has had a backlog. It is never removed, since a rollback may bring that back.
#[derive(Component)]
pub(crate) struct Paced;

type IsNewLink = (With<Watched>, Or<(Added<Watched>, Changed<ChildOf>)>, Allow<Disabled>);

pub(crate) fn watch_ancestors(
    linked: Query<Entity, IsNewLink>,
    watched: Query<(), (With<Watched>, Allow<Disabled>)>,
    owners: Owners,
    mut commands: Commands,
) {
    for entity in &linked {
        for above in owners.lineage(entity).skip(1).take_while(|&it| !watched.contains(it)) {
            commands.entity(above).try_insert_if_new(Watched::default());
        }
    }
}

type IsStale = (Or<(Added<Watched>, Changed<Transform>, Changed<ChildOf>)>, Allow<Disabled>);

pub(crate) fn before_update(
    mut stale: Query<(&mut Watched, &Transform, Option<&ChildOf>), IsStale>,
    mut overrides: ResMut<Overrides>,
) {
    overrides.0.clear();
    for (mut watched, own, parent) in &mut stale {
        watched.0 = Some((*own, parent.map(ChildOf::parent)));
    }
}

#[derive(SystemParam)]
pub(crate) struct Scenery<'w, 's> {
    nodes: Query<'w, 's, (Option<&'static Children>, Has<Firearm>)>,
    colliders: Res<'w, Colliders>,
    owners: Owners<'w, 's>,
}

impl Scenery<'_, '_> {
    /// Whether an entity is nobody's, and carries a wall and no gun. A player and their aim must never be late.
    fn contains(&self, top: Entity) -> bool {
        if self.owners.named(top).is_some() {
            return false;
        }
        let is_wall = |entity| {
            let mut all = [Kind::Obstacle, Kind::Engine]
                .into_iter()
                .flat_map(|kind| self.colliders.of(kind, entity));
            all.any(|it| it.owner.is_none() && it.nature == Nature::Solid)
        };
        let (mut open, mut has_wall) = (vec![top], false);
        while let Some(entity) = open.pop() {
            let Ok((children, is_gun)) = self.nodes.get(entity) else { continue };
            if is_gun {
                return false;
            }
            has_wall = has_wall || is_wall(entity);
            // A cycle of parents can only lead back to the top.
            open.extend(children.into_iter().flatten().filter(|&&child| child != top));
        }
        has_wall
    }
}

/// Adds the frame to each backlog. The overrides then undo that motion, so that it is not measured a second time.
pub(crate) fn after_update(
    changed: Query<(Entity, &Watched, &Transform, Option<&ChildOf>), Changed<Transform>>,
    mut paced: Query<(Entity, &mut Place), With<Paced>>,
    scenery: Scenery,
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    mut overrides: ResMut<Overrides>,
    mut moved: Local<EntityHashMap<(Twist, Option<Entity>)>>,
    mut commands: Commands,
) {
    let (seconds, overstep) = (time.delta_secs(), fixed.overstep().as_secs_f32());
    for (entity, watched, own, parent) in &changed {
        let parent = parent.map(ChildOf::parent);
        let Some((from, _)) = watched.0.filter(|&(_, old)| old == parent) else { continue };
        let [from, to] = [&from, own].map(|it| Pose::from_parts(it.translation, it.rotation));
        let motion = Twist::between(from, to);
        if motion != Twist::default() && motion.is_in_range() && scenery.contains(entity) {
            overrides.0.entry(entity).or_default().unplayed = Some(motion.pose());
            moved.insert(entity, (motion, parent));
        }
    }
    let add = move |backlog: &mut Option<Box<Backlog>>, moved| match moved {
        Some((motion, parent)) => {
            backlog.take_if(|it| it.parent != parent);
            let new = || Box::new(Backlog::new(parent, overstep));
            backlog.get_or_insert_with(new).add_frame(motion, seconds, overstep);
        }
        None => {
            backlog.take_if(|it| it.is_played());
            backlog.iter_mut().for_each(|it| it.add_frame(Twist::default(), seconds, overstep));
        }
    };
    // A change between steps would be taken for a rollback.
    for (entity, mut place) in &mut paced {
        add(&mut place.bypass_change_detection().backlog, moved.remove(&entity));
    }
    for (entity, motion) in moved.drain() {
        commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
            if let Some(mut place) =
                entity.insert_if_new((Paced, Place::default())).get_mut::<Place>()
            {
                add(&mut place.bypass_change_detection().backlog, Some(motion));
            }
        });
    }
}

/// Plays a step's worth of each backlog. A jump takes all of it at once.
pub(crate) fn play(
    mut paced: Populated<(Entity, &mut Place, Option<&ChildOf>), With<Paced>>,
    watched: Query<(), With<Watched>>,
    (owners, clock): (Owners, Res<Clock>),
    mut overrides: ResMut<Overrides>,
) {
    let jumped =
        overrides.0.iter().filter(|&(&it, known)| known.has_jumped && watched.contains(it));
    let jumped = Vec::from_iter(jumped.map(|(&entity, _)| entity));
    let is_within = |entity, top| owners.lineage(entity).any(|it| it == top);
    for (entity, place, parent) in paced.iter_mut().filter(|(_, place, _)| place.backlog.is_some())
    {
        let backlog = &mut place.into_inner().backlog;
        let jumps = jumped.iter().any(|&it| is_within(entity, it) || is_within(it, entity));
        backlog.take_if(|it| jumps || it.parent != parent.map(ChildOf::parent));
        if let Some(backlog) = backlog {
            backlog.play(clock.fixed);
            overrides.0.entry(entity).or_default().unplayed = Some(backlog.unplayed());
        }
    }
}
