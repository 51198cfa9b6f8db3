//! What raises a meter from outside, and the place that it gives to search.

use glam::Vec3;

use crate::base::check;
use crate::base::error::Result;

/// How an observer learned about a target.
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

/// The latest information about a target's position, from any sense.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LastKnown {
    /// The sense that gave the information.
    pub sense: Sense,
    /// Where the target was.
    pub position: Vec3,
    /// The target's velocity, or zero if that was not given.
    pub velocity: Vec3,
    /// The age of the information, in seconds, at the end of the last step.
    pub seconds_ago: f32,
    /// For a noise, the unit direction from the listener toward where the sound came from. If the
    /// sound came through a doorway, this points at the doorway. It is zero for any other sense.
    pub direction: Vec3,
}

/// An event that raises an awareness meter at once, and tells the observer where to search.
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
    /// What the observer learns. This replaces what they knew, unless it is older.
    pub clue: LastKnown,
    /// The fraction of an awareness meter that the stimulus fills.
    pub amount: f32,
    /// The stimulus raises a meter no higher than this level, from 0 to 1.
    pub up_to: f32,
}

impl Stimulus {
    /// A stimulus that says that a target is at `position` now.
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

    /// A stimulus that passes on what another observer knows. The information keeps its age, so two
    /// guards who tell each other the same thing still forget it in time.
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
