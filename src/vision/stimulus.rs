//! What raises a meter from outside, and the place that it gives to search.

use glam::Vec3;

use crate::base::check;
use crate::base::error::Result;

/// How something came to be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sense {
    /// By looking.
    Sight,
    /// By a [`Noise`](super::Noise).
    Hearing,
    /// By being hurt or touched.
    Damage,
    /// By being told.
    Report,
}

/// The latest that is known of where a target is, by any sense.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LastKnown {
    /// How it is known.
    pub sense: Sense,
    /// Where the target was.
    pub position: Vec3,
    /// How it was moving, or zero if that was not given.
    pub velocity: Vec3,
    /// Seconds from then to the end of the last step.
    pub seconds_ago: f32,
    /// For a noise, the unit direction that it came from, at the ear: toward the doorway, if it came through
    /// one. It is zero for any other sense.
    pub direction: Vec3,
}

/// Something that raises a meter at once, and says where to search.
///
/// ```
/// use hitsense::Vec3;
/// use hitsense::vision::{Alertness, Awareness, AwarenessSettings, Sense, Stimulus};
///
/// let (mut victim, mut events) = (Awareness::new(AwarenessSettings::default())?, Vec::new());
/// let mut comrade = victim.clone();
/// victim.notice(&Stimulus::new(Sense::Damage, Vec3::X * 30.0, 1.0), &mut events)?;
/// comrade.notice(&Stimulus::report(victim.last_known().unwrap(), 0.5), &mut events)?;
///
/// assert_eq!((victim.alertness(), comrade.alertness()), (Alertness::Alerted, Alertness::Suspicious));
/// assert_eq!(comrade.last_known().unwrap().position, Vec3::X * 30.0);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("FAIStimulus", "ReportDamageEvent", "UAISense_Team"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stimulus {
    /// What it tells. That replaces what was known, unless it is older.
    pub clue: LastKnown,
    /// The share of a meter that it fills.
    pub amount: f32,
    /// It raises a meter no higher than this, from 0 to 1.
    pub up_to: f32,
}

impl Stimulus {
    /// News that a target is at `position` now.
    pub const fn new(sense: Sense, position: Vec3, amount: f32) -> Self {
        let clue = LastKnown {
            sense,
            position,
            velocity: Vec3::ZERO,
            seconds_ago: 0.0,
            direction: Vec3::ZERO,
        };
        Self { clue, amount, up_to: 1.0 }
    }

    /// What someone else knows, passed on. It keeps its age, so that two guards who tell each other
    /// the same thing still forget it in time.
    pub const fn report(known: LastKnown, amount: f32) -> Self {
        Self {
            clue: LastKnown { sense: Sense::Report, direction: Vec3::ZERO, ..known },
            amount,
            up_to: 1.0,
        }
    }

    /// Sets [`up_to`](Self#structfield.up_to).
    #[must_use]
    pub const fn up_to(self, up_to: f32) -> Self {
        Self { up_to, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check::point("position", self.clue.position)?;
        check::point("velocity", self.clue.velocity)?;
        check::point("direction", self.clue.direction)?;
        check::total("seconds_ago", self.clue.seconds_ago.into())?;
        check::total("amount", self.amount.into())?;
        check::fraction("up_to", self.up_to)
    }
}
