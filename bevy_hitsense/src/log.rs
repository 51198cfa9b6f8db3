//! One log line for each problem, however many steps it lasts.

use std::collections::HashSet;
use std::fmt::Display;

use bevy::ecs::entity::Entities;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

#[derive(Resource, Default)]
pub(crate) struct Logged(HashSet<(Option<Entity>, &'static str)>);

#[derive(SystemParam)]
pub(crate) struct Log<'w, 's> {
    logged: ResMut<'w, Logged>,
    entities: &'w Entities,
    names: Query<'w, 's, &'static Name>,
}

impl Log<'_, '_> {
    /// Logs `cause`, unless this entity, or with `None` the app, has had this `problem` before.
    #[cold]
    pub fn once(
        &mut self,
        entity: impl Into<Option<Entity>>,
        problem: &'static str,
        cause: impl Display,
    ) {
        let (entity, logged) = (entity.into(), &mut self.logged.0);
        if logged.contains(&(entity, problem)) {
            return;
        }
        // Forgetting the despawned only when the set would grow keeps the cost constant.
        if logged.len() == logged.capacity() {
            logged.retain(|(entity, _)| entity.is_none_or(|entity| self.entities.contains(entity)));
        }
        logged.insert((entity, problem));
        match entity.map(|entity| (entity, self.names.get(entity))) {
            Some((entity, Ok(name))) => warn!("entity {entity} ({name}) {problem}: {cause}"),
            Some((entity, Err(_))) => warn!("entity {entity} {problem}: {cause}"),
            None => warn!("{problem}: {cause}"),
        }
    }

    /// The value, or `None` with the error logged [once](Self::once).
    pub fn ok<T>(
        &mut self,
        entity: impl Into<Option<Entity>>,
        problem: &'static str,
        result: Result<T, impl Display>,
    ) -> Option<T> {
        result.map_err(|error| self.once(entity, problem, error)).ok()
    }
}
