//! Enemy fire that misses at first, and closes in while the player stays exposed.

use crate::base::check;
use crate::base::error::Result;
use crate::base::settings::settings;

settings! {
    /// The settings of a [`Pacing`].
    pub struct PacingSettings {
        /// The seconds that the player must be fully exposed before shots are aimed to hit.
        closing_seconds: f32 = 2.0,
        /// The seconds that the player must be in cover to undo all of that progress.
        recovery_seconds: f32 = 4.0,
        /// The first misses land within this many metres of the player.
        first_radius: f32 = 3.0,
        /// The last misses land within this many metres of the player. Leave room for the player's
        /// body and the near miss's `clearance`.
        last_radius: f32 = 1.5,
    }
}

impl PacingSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::positive("closing_seconds", self.closing_seconds)?;
        check::positive("recovery_seconds", self.recovery_seconds)?;
        check::positive("first_radius", self.first_radius)?;
        check::positive("last_radius", self.last_radius)
    }
}

/// Makes an enemy miss at first, and land shots closer for as long as the player stays exposed.
/// Progress depends on time, and not on the number of steps or shots, so it is the same at any step
/// rate.
///
/// ```
/// use hitsense::aim::{Pacing, PacingSettings};
///
/// let mut pacing = Pacing::new(PacingSettings::default())?;
/// pacing.step(1.0, 4.0)?; // four seconds in the open
/// assert_eq!([0.0, 0.25, 0.5].map(|fraction| pacing.miss_radius(fraction)), [Some(3.0), Some(2.25), None]);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("accuracy_ramp", "first_shot_misses"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Pacing {
    pub(super) settings: PacingSettings,
    /// The progress as the last step began, from 0 to 1.
    pub(super) start: f64,
    /// What that step added to it, were it not held to that range.
    pub(super) change: f64,
}

impl Pacing {
    /// An enemy who has not begun to close in.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: PacingSettings) -> Result<Self> {
        settings.validate().map(|()| Self { settings, start: 0.0, change: 0.0 })
    }

    /// Advances by `seconds`. `exposure` is the fraction of the player that is in the open, such as
    /// a sight's score. At an exposure of 0.5, the shots close in half as fast. They move away
    /// again only while the exposure is 0.
    ///
    /// # Errors
    /// If `exposure` is not from 0 to 1, or `seconds` is not valid.
    pub fn step(&mut self, exposure: f32, seconds: f32) -> Result<()> {
        check::fraction("exposure", exposure).and(check::step(seconds))?;
        let rate = if exposure > 0.0 {
            f64::from(exposure) / f64::from(self.settings.closing_seconds)
        } else {
            -1.0 / f64::from(self.settings.recovery_seconds)
        };
        (self.start, self.change) = (self.progress(1.0), rate * f64::from(seconds));
        Ok(())
    }

    /// The [`radius`](super::NearMissSettings#structfield.radius) to use for a near miss that is
    /// fired at this `fraction` of the last step. Returns `None` if the shot should be aimed to
    /// hit.
    pub fn miss_radius(&self, fraction: f32) -> Option<f32> {
        let (progress, settings) = (self.progress(fraction), &self.settings);
        let [first, last] = [settings.first_radius, settings.last_radius].map(f64::from);
        (progress < 1.0).then_some((first * (1.0 - progress) + last * progress) as f32)
    }

    /// The pacing's settings.
    pub fn settings(&self) -> &PacingSettings {
        &self.settings
    }

    fn progress(&self, fraction: f32) -> f64 {
        let fraction = if fraction > 0.0 { fraction.min(1.0) } else { 0.0 };
        (self.start + self.change * f64::from(fraction)).clamp(0.0, 1.0)
    }
}
