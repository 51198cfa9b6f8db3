//! A map from entities that is gone through in each step, in much the same order.
//!
//! Its values lie in the order in which they came, and a search tries the one after the last that was found. So a pass
//! reads memory in sequence and hashes next to nothing. Any other order only costs the hash.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

pub(crate) struct Roster<T> {
    /// Each value's entity, and whether it has been kept in this pass.
    entities: Vec<(Entity, bool)>,
    values: Vec<T>,
    slots: EntityHashMap<usize>,
    last_found: usize,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self { entities: Vec::new(), values: Vec::new(), slots: default(), last_found: 0 }
    }
}

impl<T> Roster<T> {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn get(&self, entity: Entity) -> Option<&T> {
        Some(&self.values[*self.slots.get(&entity)?])
    }

    /// An entity's value, which then outlasts this pass.
    #[inline]
    pub fn keep(&mut self, entity: Entity) -> Option<&mut T> {
        let next = self.last_found + 1;
        self.last_found = match self.entities.get(next) {
            Some(&(expected, _)) if expected == entity => next,
            _ => *self.slots.get(&entity)?,
        };
        self.entities[self.last_found].1 = true;
        Some(&mut self.values[self.last_found])
    }

    /// Adds and keeps the value of an entity that has none.
    pub fn insert(&mut self, entity: Entity, value: T) {
        self.slots.insert(entity, self.values.len());
        self.entities.push((entity, true));
        self.values.push(value);
    }

    /// The last value takes its place, as in one of Bevy's tables.
    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        let slot = self.slots.remove(&entity)?;
        self.entities.swap_remove(slot);
        if let Some(&(moved, _)) = self.entities.get(slot) {
            self.slots.insert(moved, slot);
        }
        Some(self.values.swap_remove(slot))
    }

    /// Ends a pass, and gives up the values that were not kept in it.
    pub fn end_pass(&mut self, mut removed: impl FnMut(T)) {
        for slot in (0..self.entities.len()).rev() {
            let (entity, is_kept) = &mut self.entities[slot];
            if !std::mem::take(is_kept) {
                let entity = *entity;
                self.remove(entity).into_iter().for_each(&mut removed);
            }
        }
    }
}
