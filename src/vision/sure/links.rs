//! A cache of which triangle is beyond an edge, filled as patches are flooded.
//!
//! A link is only a hint: the triangle is read from the world each time, and must still share the edge. So nothing
//! need be done when the world changes, and a lost link costs only a search.

use alloc::vec::Vec;

use super::sheet::Edge;

/// The most links that are kept: enough for the walls of a large level.
const MAX_LINKS: usize = 1 << 17;

/// The steps for which an edge with nothing beyond it is not searched again.
const DEAD_END_STEPS: u16 = 256;

/// A collider, and the number of one of its triangles.
pub(super) type Address<Id> = (Id, u32);

#[derive(Clone, Copy, Debug)]
struct Link<Id> {
    /// Part of a hash of the edge and its own triangle.
    tag: u16,
    step: u16,
    beyond: Option<Address<Id>>,
}

/// A direct-mapped cache: a link replaces any other that has its slot.
#[derive(Clone, Debug)]
pub(super) struct Links<Id> {
    slots: Vec<Link<Id>>,
    step: u16,
}

impl<Id: Copy> Links<Id> {
    pub const fn new() -> Self {
        Self { slots: Vec::new(), step: 0 }
    }

    /// Starts a step, with room for at least so many links.
    pub fn begin_step(&mut self, links: usize) {
        self.step = self.step.wrapping_add(1);
        let count = links.min(MAX_LINKS).next_power_of_two();
        if count > self.slots.len() {
            self.slots.resize(count, Link { tag: 0, step: 0, beyond: None });
        }
    }

    fn slot(&self, edge: &Edge) -> usize {
        edge.number as usize & self.slots.len().wrapping_sub(1)
    }

    /// What was found beyond an edge, if that is known.
    #[inline]
    pub fn get(&self, edge: &Edge) -> Option<Option<Address<Id>>> {
        let link = self.slots.get(self.slot(edge)).filter(|link| link.tag == edge.tag)?;
        (link.beyond.is_some() || self.step.wrapping_sub(link.step) < DEAD_END_STEPS)
            .then_some(link.beyond)
    }

    pub fn set(&mut self, edge: &Edge, beyond: Option<Address<Id>>) {
        let slot = self.slot(edge);
        if let Some(link) = self.slots.get_mut(slot) {
            *link = Link { tag: edge.tag, step: self.step, beyond };
        }
    }
}
