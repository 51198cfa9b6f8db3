//! What the engines move: their clock, their bodies, and the colliders on those.

use std::marker::PhantomData;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::engine::{Body, Mover, MovingBodies};
use crate::clock::Clock;
use crate::hierarchy::Overrides;
use crate::log::Log;
use crate::place::Place;

/// A dynamic body that has gone more than this many steps' worth of its speed was put there. The slack is
/// for an engine that steps once a frame.
const TELEPORT_STEPS: f32 = 4.0;

/// Metres. Beyond its speed, a solver may push a body this far out of a contact.
const DEPENETRATION: f32 = 0.1;

#[derive(SystemParam)]
pub(crate) struct Movers<'w, 's> {
    #[cfg(feature = "avian")]
    avian: super::avian::Moving<'w, 's>,
    #[cfg(feature = "rapier")]
    rapier: super::rapier::Moving<'w, 's>,
    lifetimes: PhantomData<(&'w (), &'s ())>,
}

impl Movers<'_, '_> {
    fn engines(&self) -> impl Iterator<Item = &dyn MovingBodies> {
        let engines: [&dyn MovingBodies; _] = [
            #[cfg(feature = "avian")]
            &self.avian,
            #[cfg(feature = "rapier")]
            &self.rapier,
        ];
        engines.into_iter()
    }

    pub fn each(&self, mut found: impl FnMut(Mover)) {
        self.engines().for_each(|engine| engine.each_mover(&mut found));
    }
}

pub(crate) fn read_clock(movers: Movers, time: Res<Time>, mut clock: ResMut<Clock>, mut log: Log) {
    let fixed = time.delta_secs();
    let seconds = movers.engines().find_map(|engine| engine.seconds(fixed, &mut log));
    *clock = Clock { fixed, seconds: seconds.unwrap_or(fixed) };
}

/// Notes where each body is, and whether its speed can have taken it there.
pub(crate) fn track(
    movers: Movers,
    mut places: Query<Option<&mut Place>>,
    clock: Res<Clock>,
    mut overrides: ResMut<Overrides>,
    mut commands: Commands,
) {
    for engine in movers.engines() {
        let slack = DEPENETRATION * engine.length_unit();
        engine.each_body(&mut |Body { entity, pose, speed }| {
            let known = overrides.0.entry(entity).or_default();
            known.pose = Some(pose);
            let Some(speed) = speed else { return };
            let Ok(Some(mut place)) = places.get_mut(entity) else {
                commands.entity(entity).try_insert(Place { speed, ..default() });
                return;
            };
            let most = speed.max(place.speed) * clock.seconds * TELEPORT_STEPS + slack;
            known.has_jumped |= place
                .now
                .is_some_and(|last| pose.translation.distance(last.translation.into()) > most);
            place.reborrow().map_unchanged(|place| &mut place.speed).set_if_neq(speed);
        });
        engine.each_mover(&mut |mover| {
            if matches!(places.get(mover.entity), Ok(None)) {
                commands.entity(mover.entity).try_insert_if_new(Place::default());
            }
        });
    }
}
