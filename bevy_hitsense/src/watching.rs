//! Finds what the game moves in `Update`, and gives each [`Place`] that it carries its [`FrameMotion`].
//!
//! Only transforms that have changed are read, so a level that stands still costs next to nothing.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::clock::Clock;
use crate::frame_motion::{FrameMotion, Move};
use crate::hierarchy::{descendants, lineage};
use crate::owner::Owners;
use crate::place::{Place, Watched};
use crate::placement::split;

/// Marks an entity that has been moved in `Update`. It is never removed, since a rollback may bring that motion back.
#[derive(Component)]
pub(crate) struct MovedInFrames;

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

type Noted = (&'static mut Watched, &'static Transform, Option<&'static ChildOf>);

pub(crate) fn before_update(
    mut nodes: ParamSet<(Query<Noted, IsStale>, Query<Noted, Allow<Disabled>>)>,
    mut orphans: RemovedComponents<ChildOf>,
) {
    let note = |(mut watched, own, parent): (Mut<Watched>, &Transform, Option<&ChildOf>)| {
        watched.0 = Some((*own, parent.map(ChildOf::parent)));
    };
    nodes.p0().iter_mut().for_each(note);
    // Losing a parent changes no component that is left.
    for orphan in orphans.read() {
        nodes.p1().get_mut(orphan).into_iter().for_each(note);
    }
}

type Node = (Option<&'static Watched>, Option<&'static Transform>, Option<&'static ChildOf>);

#[derive(SystemParam)]
pub(crate) struct Frame<'w, 's> {
    changed:
        Query<'w, 's, (Entity, Node), (With<Watched>, Or<(Changed<Transform>, Changed<ChildOf>)>)>,
    nodes: Query<'w, 's, Node, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children>,
}

/// An entity's transform and its parent, as `Update` began and as it ended.
fn ends(
    (watched, own, parent): (Option<&Watched>, Option<&Transform>, Option<&ChildOf>),
) -> [(Transform, Option<Entity>); 2] {
    let end = (own.copied().unwrap_or_default(), parent.map(ChildOf::parent));
    [watched.and_then(|it| it.0).filter(|_| own.is_some()).unwrap_or(end), end]
}

impl Frame<'_, '_> {
    /// An entity's transform in the world, at one of the two [`ends`].
    fn transform(&self, entity: Entity, end: usize) -> Affine3A {
        let link = |entity| Some(ends(self.nodes.get(entity).ok()?)[end]);
        let links = lineage(entity, |it| link(it)?.1).filter_map(link);
        links.fold(Affine3A::IDENTITY, |below, (own, _)| own.compute_affine() * below)
    }

    /// It turns about the nearest entity that the game has moved, so all that is below that one stays rigid.
    fn move_of(&self, entity: Entity) -> Option<Move> {
        let ends = |entity| self.nodes.get(entity).ok().map(ends);
        let is_moved = |&entity: &Entity| ends(entity).is_some_and(|[from, to]| from != to);
        let mover = lineage(entity, |it| ends(it)?[1].1).find(is_moved)?;
        let [from, to] = [0, 1].map(|end| split(&self.transform(entity, end)));
        Move::between([from?.0, to?.0], self.transform(mover, 1).translation.into())
    }
}

pub(crate) fn after_update(
    frame: Frame,
    placed: Query<(), With<Place>>,
    mut known: Query<(Entity, &mut Place), With<MovedInFrames>>,
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    mut moves: Local<EntityHashMap<Option<Move>>>,
    mut commands: Commands,
) {
    for (top, node) in &frame.changed {
        let [from, to] = ends(node);
        if from != to {
            let carried = descendants(top, &frame.children).filter(|&it| placed.contains(it));
            for entity in carried.chain([top]) {
                moves.entry(entity).or_insert_with(|| frame.move_of(entity));
            }
        }
    }
    let (seconds, overstep) = (time.delta_secs(), fixed.overstep().as_secs_f32());
    let add = move |mut place: Mut<Place>, made: Option<Move>| {
        // A change between steps would be taken for a rollback.
        let frames = &mut place.bypass_change_detection().frames;
        if made.is_some() || frames.is_some() {
            let frames = frames.get_or_insert_with(|| Box::new(FrameMotion::new(overstep)));
            frames.add_frame(made.unwrap_or_default(), seconds, overstep);
        }
    };
    for (entity, place) in &mut known {
        add(place, moves.remove(&entity).flatten());
    }
    for (entity, made) in moves.drain().filter(|(_, made)| made.is_some()) {
        // A new place would jump in the next step, and so lose this frame.
        let new = Place { now: Some(frame.transform(entity, 0)), ..default() };
        commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
            let place = entity.insert_if_new((MovedInFrames, new)).get_mut();
            place.into_iter().for_each(|place| add(place, made));
        });
    }
}

/// The place whose motion in frames an entity shares. A bone has none of its own, unless it is itself moved there.
pub(crate) fn carrier<'a>(
    entity: Entity,
    owners: &Owners,
    places: &'a Query<&Place>,
) -> Option<&'a Place> {
    owners.lineage(entity).find_map(|it| places.get(it).ok())
}

pub(crate) fn step(mut places: Populated<&mut Place, With<MovedInFrames>>, clock: Res<Clock>) {
    for mut place in places.iter_mut().filter(|place| place.frames.is_some()) {
        let poses = place.poses();
        place.frames.take_if(|frames| !poses.is_some_and(|poses| frames.step(clock.fixed, poses)));
    }
}
