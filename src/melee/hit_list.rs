//! The hit list: whom and what a swing has met, and when an owner may be struck again.

use alloc::vec::Vec;

use super::scrapes::Scrapes;
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::base::{check, math};
use crate::world::stamp::LastStep;

settings! {
    /// The settings of a [`Swing`](super::Swing) or a [`PointTracker`](super::PointTracker).
    ///
    /// ```
    /// let chainsaw = hitsense::melee::SwingSettings::default().repeat_after(Some(0.1));
    /// assert_eq!(chainsaw.max_owners, None);
    /// ```
    pub struct SwingSettings {
        /// Seconds until an owner can be struck again, or `None` to strike each owner only once in
        /// a swing.
        repeat_after: Option<f32> = None,
        /// The swing stops on striking this many different owners.
        max_owners: Option<u32> = None,
        /// The largest gap, in metres, between the rays that a swing casts at colliders that show
        /// no shape. Anything wider than this is struck.
        gap: f32 = 0.05,
    }
}

impl SwingSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::positive("repeat_after", self.repeat_after.unwrap_or(1.0))?;
        check::at_least_one("max_owners", self.max_owners.unwrap_or(1) as usize)?;
        check::positive("gap", self.gap)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct HitList<Owner> {
    pub settings: SwingSettings,
    /// Each owner struck, and the seconds from then to the start of this step.
    pub struck: Vec<(Owner, f64)>,
    pub scrapes: Scrapes,
    /// Whether it went on into another weapon, and may still be in it as this step starts.
    pub clashing: bool,
    pub step: StepState,
    pub last_step: LastStep,
}

/// What has come of the step that is being resolved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct StepState {
    /// The fraction at which it was cut short, and whether that was by a parry.
    pub cut: Option<f32>,
    pub parried: bool,
    pub scrapes: u32,
    pub clashing: bool,
}

impl<Owner: Copy + Eq> HitList<Owner> {
    pub fn new(settings: SwingSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            settings,
            struck: Vec::new(),
            scrapes: Scrapes::default(),
            clashing: false,
            step: StepState::default(),
            last_step: LastStep::default(),
        })
    }

    pub fn clear(&mut self) {
        self.struck.clear();
        self.scrapes.clear();
        self.last_step.forget();
        self.clashing = false;
    }

    pub fn check_step(&self, seconds: f32) -> Result<()> {
        check::step(seconds)?;
        let repeats = self
            .settings
            .repeat_after
            .map_or(0.0, |interval| f64::from(seconds) / f64::from(interval));
        check::divisions("the step over repeat_after", math::divisions(repeats))
    }

    pub fn has_struck(&self, owner: Owner) -> bool {
        self.struck.iter().any(|&(struck, _)| struck == owner)
    }

    /// The fraction of this step from which an owner can be struck.
    pub fn open_from(&self, owner: Owner, seconds: f32) -> Option<f32> {
        let last = self.struck.iter().find(|&&(struck, _)| struck == owner);
        last.map_or(Some(0.0), |&(_, since)| self.ready_at(since, seconds))
    }

    /// The fraction of this step from which an owner struck `since` seconds before it can be struck again.
    pub fn ready_at(&self, since: f64, seconds: f32) -> Option<f32> {
        let wait = f64::from(self.settings.repeat_after?) - since;
        if wait <= 0.0 {
            Some(0.0)
        } else {
            (wait < f64::from(seconds)).then(|| (wait / f64::from(seconds)) as f32)
        }
    }

    /// Notes a strike, and gives the fraction from which the owner can be struck again in this step.
    pub fn strike(&mut self, owner: Owner, fraction: f32, seconds: f32) -> Option<f32> {
        let mut since = -f64::from(fraction) * f64::from(seconds);
        match self.struck.iter_mut().find(|(struck, _)| *struck == owner) {
            Some((_, last)) => {
                // A tie can round a strike earlier, but never brings the next one forward.
                since =
                    since.min(*last - f64::from(self.settings.repeat_after.unwrap_or_default()));
                *last = since;
            }
            None => self.struck.push((owner, since)),
        }
        if self.settings.max_owners.is_some_and(|most| self.struck.len() >= most as usize) {
            self.step.cut = Some(fraction);
            return None;
        }
        self.ready_at(since, seconds)
    }

    /// Ends the step, and gives the fraction at which it was cut short.
    pub fn finish(&mut self, seconds: f32) -> Option<f32> {
        for (_, since) in &mut self.struck {
            *since += f64::from(seconds);
        }
        let StepState { cut, clashing, .. } = core::mem::take(&mut self.step);
        self.clashing = clashing;
        cut
    }
}
