//! Fits a late bullet's flight through the past to the pool's own steps.

use super::pool::BulletPool;
use super::shot::BulletId;
use crate::base::check;
use crate::base::error::Result;
use crate::world::RayWorld;
use crate::world::stamp::{PastSpan, Shown, Stamp};

/// The share by which a duration may differ from the length of its span, since two clocks of one game round
/// differently.
const CLOCK_ERROR: f64 = 0.01;

impl<T> BulletPool<T> {
    /// Checks that `seconds` is the length of the world's past, and gives that past if there is one.
    pub(super) fn check_span<W: RayWorld + ?Sized>(
        world: &W,
        seconds: f32,
    ) -> Result<Option<PastSpan>> {
        let mut found = None;
        world.stamps(&mut |Stamp(shown)| match shown {
            Shown::Past(span) if span.seconds > 0.0 => found = Some(span),
            _ => {}
        });
        let fits = |span: &PastSpan| {
            (f64::from(seconds) - span.seconds).abs() <= CLOCK_ERROR * span.seconds
        };
        let allowed = "the length of the span that was given to `History::during`";
        check::that(found.as_ref().is_none_or(fits), "seconds", seconds, allowed)?;
        Ok(found)
    }

    /// Readies a bullet for its flight through `span`.
    pub(super) fn begin_late(&mut self, id: BulletId, span: PastSpan) -> Result<()> {
        let age = self.get(id).map_or(0.0, |bullet| bullet.age);
        let is_late = || self.late.iter().any(|(other, _)| *other == id);
        check::that(
            age == 0.0 || is_late() || !self.last_step.is_known(),
            "the age of a late bullet",
            age,
            "0: call `catch_up` before the pool's `step` has flown it",
        )?;
        // A shot's fraction is of one tick, however many the span has.
        if let Some(round) = self.rounds.at(id.0.index) {
            round.start *= (span.tick / span.seconds).min(1.0) as f32;
        }
        self.late.retain(|(other, _)| *other != id && self.rounds.slots.find(other.0).is_some());
        self.late.push((id, span.end.filter(|(step, _)| !self.last_step.was(step))));
        Ok(())
    }

    /// Holds back the late bullets that have already flown part of the step that is now beginning.
    pub(super) fn hold_back_late(&mut self) {
        for (id, ahead) in self.late.drain(..) {
            let Some((step, fraction)) = ahead else { continue };
            let slot = self.rounds.slots.find(id.0).filter(|_| self.last_step.was(&step));
            if let Some(round) = slot.and_then(|slot| self.rounds.at(slot as u32)) {
                round.start = fraction;
            }
        }
    }
}
