//! What a few bullets must remember: the things that they are passing through, and who has heard them.
//!
//! Most bullets have no marks, so these are kept beside the pool and not in every slot.

use alloc::vec::Vec;

use crate::base::limits::MAX_COORDINATE;
use crate::world::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    /// The game has answered for this collider, so being in it is no new impact.
    Within(Key),
    /// As `Within`, and the bullet is at a surface of it that it has been let through.
    Crossing(Key),
    /// The listener with this index has had their fly-by.
    Heard(u32),
    /// It has bounced in a world that is not watertight, and so may be sliding along a wall.
    Bounced,
    /// It was moved through a wall ahead of time, and waits for the seconds with these bits.
    Early(u32),
}

impl Mark {
    pub fn key(self) -> Option<Key> {
        if let Self::Within(key) | Self::Crossing(key) = self { Some(key) } else { None }
    }
}

/// Marks with their bullets' slots. A step reads the last list and writes the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    /// Sorted by slot.
    pub kept: Vec<(u32, Mark)>,
    pub next: Vec<(u32, Mark)>,
    /// Those of the bullet that is being flown.
    pub current: Vec<Mark>,
}

impl Marks {
    pub fn of(&self, slot: u32) -> impl Iterator<Item = Mark> + '_ {
        let own = &self.kept[self.kept.partition_point(|&(other, _)| other < slot)..];
        own.iter().take_while(move |&&(other, _)| other == slot).map(|&(_, mark)| mark)
    }

    pub fn load(&mut self, slot: u32) {
        let mut current = core::mem::take(&mut self.current);
        current.extend(self.of(slot));
        self.current = current;
    }

    /// Keeps the current marks for the next step, and says whether there are any.
    pub fn store(&mut self, slot: u32) -> bool {
        let any = !self.current.is_empty();
        self.next.extend(self.current.drain(..).map(|mark| (slot, mark)));
        any
    }

    pub fn finish_step(&mut self) {
        self.next.sort_unstable();
        self.kept.clear();
        core::mem::swap(&mut self.kept, &mut self.next);
    }

    /// The current mark on a collider.
    pub fn on(&self, key: Key) -> Option<Mark> {
        self.current.iter().copied().find(|mark| mark.key() == Some(key))
    }

    /// Adds a mark, in place of any on the same collider.
    pub fn set(&mut self, mark: Mark) {
        self.current
            .retain(|&other| other != mark && (mark.key().is_none() || other.key() != mark.key()));
        self.current.push(mark);
    }

    /// Adds to the time that the bullet must wait.
    pub fn delay(&mut self, seconds: f64) {
        if seconds > 0.0 {
            let total = (self.take_delay() + seconds).min(MAX_COORDINATE.into());
            self.current.push(Mark::Early((total as f32).to_bits()));
        }
    }

    pub fn take_delay(&mut self) -> f64 {
        let mut total = 0.0;
        self.current.retain(|&mark| {
            let Mark::Early(bits) = mark else { return true };
            total += f64::from(f32::from_bits(bits));
            false
        });
        total
    }

    pub fn any_collider(&self) -> bool {
        self.current.iter().any(|mark| mark.key().is_some())
    }
}
