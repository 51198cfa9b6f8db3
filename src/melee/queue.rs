//! A step's candidate contacts in time order, and the events that have happened, in one `Vec`.
//!
//! Stepping has no memory of its own. So the candidates are a heap at the front of the game's list, and
//! the events lie behind them in any order until the end.

use core::cmp::Ordering;

use super::candidates::Events;
use super::event::{MeleeEvent, Outcome, Ticket};
use crate::base::heap::{self, Heap};
use crate::world::Key;

pub(super) struct Queue<'a, Id, Owner> {
    pub events: &'a mut Events<Id, Owner>,
    key: &'a dyn Fn(Id) -> Key,
    candidates: usize,
    happened: usize,
}

impl<'a, Id: Copy, Owner: Copy> Queue<'a, Id, Owner> {
    pub fn new(events: &'a mut Events<Id, Owner>, key: &'a dyn Fn(Id) -> Key) -> Self {
        Self { events, key, candidates: 0, happened: 0 }
    }

    /// The first candidate, counting those that have been appended to `events` since the last call.
    pub fn pop(&mut self) -> Option<MeleeEvent<Id, Owner>> {
        let key = self.key;
        let heap = Heap { before: &|one, other| order(key, one, other).is_lt(), swap: heap::swap };
        for new in self.candidates + self.happened..self.events.len() {
            heap::swap(self.events, self.candidates, new);
            self.candidates += 1;
            heap.push(&mut self.events[..self.candidates]);
        }
        let left = self.candidates.checked_sub(1)?;
        heap.pop(&mut self.events[..self.candidates]);
        self.candidates = left;
        Some(self.events.swap_remove(left))
    }

    /// Keeps an event. No candidates have been appended since the last `pop`.
    pub fn report(&mut self, event: MeleeEvent<Id, Owner>) {
        self.events.push(MeleeEvent { ticket: Ticket::Happened(self.happened), ..event });
        self.happened += 1;
    }

    /// Leaves the events as they happened, once there are no candidates.
    pub fn finish(self) {
        self.events.sort_unstable_by_key(|event| {
            if let Ticket::Happened(place) = event.ticket { place } else { 0 }
        });
        self.events.iter_mut().for_each(|event| event.ticket = Ticket::None);
    }
}

/// By time, and then nearest to the hilt. In a tie a blocker wins, so that nothing is struck through a
/// wall that it touches.
pub(super) fn order<Id: Copy, Owner: Copy>(
    key: &dyn Fn(Id) -> Key,
    one: &MeleeEvent<Id, Owner>,
    other: &MeleeEvent<Id, Owner>,
) -> Ordering {
    let last_resort = |event: &MeleeEvent<Id, Owner>| {
        let by = if let Outcome::Parried { by } = event.kind { by } else { 0 };
        (event.kind.owner().is_some(), event.kind.collider().map(key), event.swing, by)
    };
    let order = one.fraction.total_cmp(&other.fraction).then(one.reach.total_cmp(&other.reach));
    order.then_with(|| last_resort(one).cmp(&last_resort(other)))
}
