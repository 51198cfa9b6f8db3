//! A whole flight, as the straight pieces that stay within the path tolerance of it.

use core::cell::Cell;

use glam::DVec3;

use super::integration::Ballistics;
use crate::base::limits::MAX_DIVISIONS;

#[derive(Clone, Copy, Debug)]
pub(crate) struct FlightChord {
    pub ends: [DVec3; 2],
    /// Seconds from the muzzle to each end.
    pub times: [f64; 2],
    /// At the start.
    pub velocity: DVec3,
}

impl FlightChord {
    pub fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }
}

/// The chords that one search may fly in all, so that extreme settings cannot make it hang.
pub(crate) struct ChordBudget(Cell<usize>);

impl ChordBudget {
    /// A rifle's lead at 600 m takes about a thousand.
    pub const fn full() -> Self {
        Self(Cell::new(16 * MAX_DIVISIONS))
    }

    fn spend(&self) -> Option<()> {
        self.0.get().checked_sub(1).map(|left| self.0.set(left))
    }
}

impl Ballistics<'_> {
    /// The first `seconds` of a flight. The last chord ends sooner if there would be too many.
    pub fn chords(
        &self,
        mut position: DVec3,
        mut velocity: DVec3,
        seconds: f64,
        budget: &ChordBudget,
    ) -> impl Iterator<Item = FlightChord> {
        let mut now = 0.0;
        (0..MAX_DIVISIONS).map_while(move |_| {
            budget.spend()?;
            let until =
                (now < seconds).then(|| (now + self.substep_seconds(velocity)).min(seconds))?;
            let (delta, next) = self.advance(velocity, until - now);
            let chord =
                FlightChord { ends: [position, position + delta], times: [now, until], velocity };
            (position, velocity, now) = (chord.ends[1], next, until);
            Some(chord)
        })
    }
}
