//! Collects one striker's first contact with each collider that a search wants.

use alloc::vec::Vec;

use super::event::{MeleeEvent, Outcome};
use super::scrapes::Scrapes;

pub(super) type Events<Id, Owner> = Vec<MeleeEvent<Id, Owner>>;

/// Gives what touching a collider would come to, or `None` if it is not wanted.
pub(super) type Wanted<'a, Id, Owner> = &'a dyn Fn(Id) -> Option<Outcome<Id, Owner>>;

pub(super) struct Candidates<'a, Id, Owner> {
    wanted: Wanted<'a, Id, Owner>,
    scrapes: &'a Scrapes,
    events: &'a mut Events<Id, Owner>,
    /// Where this search's contacts start in `events`.
    first: usize,
}

impl<'a, Id: Copy + Eq, Owner: Copy> Candidates<'a, Id, Owner> {
    pub fn new(
        wanted: Wanted<'a, Id, Owner>,
        scrapes: &'a Scrapes,
        events: &'a mut Events<Id, Owner>,
    ) -> Self {
        Self { wanted, scrapes, first: events.len(), events }
    }

    fn position(&self, id: Id) -> Option<usize> {
        (self.first..self.events.len())
            .find(|&index| self.events[index].kind.collider() == Some(id))
    }

    /// What touching a collider would come to, unless it is not wanted or is touched before `fraction`.
    #[inline]
    pub fn outcome(&self, id: Id, fraction: f32) -> Option<Outcome<Id, Owner>> {
        let is_open = || {
            fraction == 0.0
                || self.position(id).is_none_or(|index| fraction <= self.events[index].fraction)
        };
        (self.wanted)(id).filter(|_| is_open())
    }

    /// The surfaces to let through, if there are any and `outcome` is a block.
    #[inline]
    pub fn scrapes_for(&self, outcome: &Outcome<Id, Owner>) -> Option<&'a Scrapes> {
        (outcome.owner().is_none() && !self.scrapes.faces.is_empty()).then_some(self.scrapes)
    }

    pub fn is_empty(&self) -> bool {
        self.events.len() == self.first
    }

    /// Adds a contact with a collider that has had none.
    pub fn push(&mut self, event: MeleeEvent<Id, Owner>) {
        self.events.push(event);
    }

    /// Adds a contact, or keeps the one that its collider has if that is first.
    pub fn offer(&mut self, event: MeleeEvent<Id, Owner>) {
        match event.kind.collider().and_then(|id| self.position(id)) {
            Some(index) if event.precedes(&self.events[index]) => self.events[index] = event,
            Some(_) => {}
            None => self.push(event),
        }
    }
}
