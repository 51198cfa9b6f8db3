//! A meter that turns sight and other stimuli into suspicion and alarm.

use alloc::vec::Vec;

use glam::Vec3;

use super::sight::Sight;
use super::stimulus::{LastKnown, Sense, Stimulus};
use crate::base::check;
use crate::base::error::Result;
use crate::base::origin;
use crate::base::settings::settings;

settings! {
    /// How an [`Awareness`] meter behaves. The meter runs from 0 to 1, and is alerted at 1.
    pub struct AwarenessSettings {
        /// The meter at which the unaware become suspicious.
        suspicious_at: f32 = 0.3,
        /// The meter at which the suspicious become unaware again. It is below `suspicious_at`.
        calm_at: f32 = 0.1,
        /// The meter at which the alerted become merely suspicious. It is from `calm_at` up to, but not, 1.
        stand_down_at: f32 = 0.5,
        /// Seconds with no sign of the target before the meter starts to drain.
        drain_delay: f32 = 2.0,
        /// The share of the meter that drains each second.
        drain_rate: f32 = 0.2,
        /// Seconds with no sign of it after which the target is forgotten altogether, or `None` for never.
        forget_after: Option<f32> = Some(20.0),
    }
}

impl AwarenessSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::fraction("suspicious_at", self.suspicious_at)?;
        check::that(
            (0.0..self.suspicious_at).contains(&self.calm_at),
            "calm_at",
            self.calm_at,
            "zero or more, and below suspicious_at",
        )?;
        check::that(
            (self.calm_at..1.0).contains(&self.stand_down_at),
            "stand_down_at",
            self.stand_down_at,
            "calm_at or more, and below 1",
        )?;
        check::amount("drain_delay", self.drain_delay)?;
        check::amount("drain_rate", self.drain_rate)?;
        check::amount("forget_after", self.forget_after.unwrap_or_default())
    }
}

/// How alarmed an observer is about a target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Alertness {
    /// Has noticed nothing.
    #[default]
    Unaware,
    /// Has noticed something.
    Suspicious,
    /// Knows that the target is there.
    Alerted,
}

/// A change in an [`Awareness`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AwarenessChange {
    /// The alertness went up one level, to this.
    Rose(Alertness),
    /// The alertness went down one level, to this.
    Fell(Alertness),
    /// Where the target was last known to be has been forgotten.
    Forgot,
    /// A [`Stimulus`] came, by this sense. Any rise that it causes follows.
    Sensed(Sense),
}

/// A change, and when in the step it came.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AwarenessEvent {
    /// What changed.
    pub kind: AwarenessChange,
    /// When, as a fraction of the step.
    pub fraction: f32,
}

/// One observer's awareness of one target. It fills and drains alike at any step rate, because each
/// change is placed at its exact time within a step.
///
/// ```
/// use hitsense::Vec3;
/// use hitsense::vision::{Alertness, Awareness, AwarenessChange, AwarenessSettings, Sight};
///
/// let mut awareness = Awareness::new(AwarenessSettings::default())?;
/// let mut events = Vec::new();
/// awareness.step(&Sight::of(Vec3::X, 0.5), 1.0, &mut events)?;
///
/// assert_eq!((awareness.meter(), awareness.alertness()), (0.5, Alertness::Suspicious));
/// assert_eq!((events[0].kind, events[0].fraction), (AwarenessChange::Rose(Alertness::Suspicious), 0.6));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Awareness {
    pub(super) settings: AwarenessSettings,
    pub(super) meter: f64,
    pub(super) alertness: Alertness,
    pub(super) position: Option<Vec3>,
    pub(super) velocity: Vec3,
    pub(super) seconds_unseen: f64,
    /// A stimulus that is newer than the last sight.
    pub(super) clue: Option<Clue>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Clue {
    pub sense: Sense,
    pub position: Vec3,
    pub velocity: Vec3,
    pub seconds_ago: f64,
    pub direction: Vec3,
}

impl Awareness {
    /// An empty meter.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: AwarenessSettings) -> Result<Self> {
        settings.validate().map(|()| Self::blank(settings))
    }

    /// The meter's settings.
    pub fn settings(&self) -> &AwarenessSettings {
        &self.settings
    }

    pub(super) fn blank(settings: AwarenessSettings) -> Self {
        Self {
            settings,
            meter: 0.0,
            alertness: Alertness::Unaware,
            position: None,
            velocity: Vec3::ZERO,
            seconds_unseen: 0.0,
            clue: None,
        }
    }

    /// Lets `seconds` pass with the target as in `sight`, and replaces the contents of `events` with
    /// the changes, in order.
    ///
    /// # Errors
    /// If `seconds`, or the sight's rate or point, is not valid.
    pub fn step(
        &mut self,
        sight: &Sight,
        seconds: f32,
        events: &mut Vec<AwarenessEvent>,
    ) -> Result<()> {
        check::step(seconds)?;
        validate_sight(sight)?;
        events.clear();
        self.advance(sight, seconds, &mut |event| events.push(event));
        Ok(())
    }

    /// Raises the meter at once, and replaces the contents of `events` with the changes, at fraction 0.
    ///
    /// # Errors
    /// If the stimulus is not valid.
    pub fn notice(&mut self, stimulus: &Stimulus, events: &mut Vec<AwarenessEvent>) -> Result<()> {
        stimulus.validate()?;
        events.clear();
        self.take_in(stimulus, &mut |kind| events.push(AwarenessEvent { kind, fraction: 0.0 }));
        Ok(())
    }

    pub(super) fn take_in(&mut self, stimulus: &Stimulus, emit: &mut dyn FnMut(AwarenessChange)) {
        let LastKnown { sense, position, velocity, seconds_ago, direction } = stimulus.clue;
        if self.last_known().is_none_or(|known| seconds_ago <= known.seconds_ago) {
            self.clue = Some(Clue {
                sense,
                position,
                velocity,
                seconds_ago: seconds_ago.into(),
                direction,
            });
        }
        let raised = (self.meter + f64::from(stimulus.amount)).min(stimulus.up_to.into());
        self.meter = self.meter.max(raised);
        emit(AwarenessChange::Sensed(sense));
        self.rise(|change, _| emit(change));
    }

    /// Lets `seconds` pass in which nobody has checked on a target that was in sight.
    #[inline]
    pub(super) fn hold(&mut self, seconds: f64) {
        self.seconds_unseen += seconds;
        self.clue.iter_mut().for_each(|clue| clue.seconds_ago += seconds);
    }

    /// Fills the meter for the time that it was held, once a second look has seen the target too.
    /// The next [`advance`](Self::advance) reports any rise.
    pub(super) fn catch_up(&mut self, rate: f32) {
        self.meter = (self.meter + f64::from(rate) * self.seconds_unseen).min(1.0);
    }

    /// Gives each level that the meter has reached, with its mark.
    fn rise(&mut self, mut emit: impl FnMut(AwarenessChange, f64)) {
        for (level, mark) in
            [(Alertness::Suspicious, self.settings.suspicious_at.into()), (Alertness::Alerted, 1.0)]
        {
            if self.alertness < level && self.meter >= mark {
                self.alertness = level;
                emit(AwarenessChange::Rose(level), mark);
            }
        }
    }

    #[inline]
    pub(super) fn advance(
        &mut self,
        sight: &Sight,
        seconds: f32,
        emit: &mut dyn FnMut(AwarenessEvent),
    ) {
        let seconds = f64::from(seconds);
        let mut emit = |change, time: f64| {
            let fraction = if time > 0.0 { (time / seconds).min(1.0) as f32 } else { 0.0 };
            emit(AwarenessEvent { kind: change, fraction });
        };
        if sight.seen {
            self.fill(sight, seconds, &mut emit);
        } else {
            self.drain(seconds, &mut emit);
        }
    }

    fn fill(&mut self, sight: &Sight, seconds: f64, emit: &mut dyn FnMut(AwarenessChange, f64)) {
        let (before, rate) = (self.meter, f64::from(sight.rate));
        self.meter = if sight.instant { 1.0 } else { (before + rate * seconds).min(1.0) };
        (self.position, self.seconds_unseen) = (sight.best_point.or(self.position), 0.0);
        (self.velocity, self.clue) = (sight.velocity, None);
        self.rise(|change, mark| {
            emit(change, if sight.instant { 0.0 } else { (mark - before) / rate })
        });
    }

    fn drain(&mut self, seconds: f64, emit: &mut dyn FnMut(AwarenessChange, f64)) {
        let quiet = self.clue.map_or(self.seconds_unseen, |clue| clue.seconds_ago);
        self.hold(seconds);
        let settings = &self.settings;
        let from_now = |total: f32| (f64::from(total) - quiet).max(0.0);
        let (start, forget) =
            (from_now(settings.drain_delay), settings.forget_after.map_or(f64::INFINITY, from_now));
        // Dividing by a rate of -0 would give a time of minus infinity.
        let rate = f64::from(settings.drain_rate.abs());
        let (before, forgets) = (self.meter, forget <= seconds);
        self.meter =
            if forgets { 0.0 } else { (before - rate * (seconds - start).max(0.0)).max(0.0) };
        for (level, mark) in [
            (Alertness::Suspicious, settings.stand_down_at),
            (Alertness::Unaware, settings.calm_at),
        ] {
            if self.alertness > level && self.meter <= f64::from(mark) {
                self.alertness = level;
                emit(
                    AwarenessChange::Fell(level),
                    forget.min(start + (before - f64::from(mark)) / rate),
                );
            }
        }
        if forgets && (self.position.is_some() || self.clue.is_some()) {
            (self.position, self.velocity, self.clue) = (None, Vec3::ZERO, None);
            emit(AwarenessChange::Forgot, forget);
        }
    }

    /// How full the meter is, from 0 to 1.
    pub fn meter(&self) -> f32 {
        self.meter as f32
    }

    /// How alarmed the observer is.
    pub fn alertness(&self) -> Alertness {
        self.alertness
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin).
    ///
    /// A meter is never given the world, so unlike a [`Crowd`](super::Crowd) it cannot tell if this call is forgotten.
    /// Its [`last_known`](Self::last_known) place is then in the old origin until the target is next seen or heard.
    ///
    /// # Errors
    /// If that would put a place that it remembers out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| self.places().for_each(point))
    }

    pub(super) fn places(&mut self) -> impl Iterator<Item = &mut Vec3> {
        self.position.iter_mut().chain(self.clue.as_mut().map(|clue| &mut clue.position))
    }

    /// The place to search: the latest that any sense has given, unless it has been forgotten.
    pub fn last_known(&self) -> Option<LastKnown> {
        let (velocity, seconds_ago) = (self.velocity, self.seconds_unseen);
        let seen = self.position.map(|position| Clue {
            sense: Sense::Sight,
            position,
            velocity,
            seconds_ago,
            direction: Vec3::ZERO,
        });
        let Clue { sense, position, velocity, seconds_ago, direction } = self.clue.or(seen)?;
        Some(LastKnown { sense, position, velocity, seconds_ago: seconds_ago as f32, direction })
    }

    pub(super) fn is_blank(&self) -> bool {
        self.meter == 0.0 && self.position.is_none() && self.clue.is_none()
    }
}

pub(super) fn validate_sight(sight: &Sight) -> Result<()> {
    check::total("rate", sight.rate.into())?;
    check::point("velocity", sight.velocity)?;
    check::point("best_point", sight.best_point.unwrap_or_default())
}
