//! The gun's state machine. It advances from event to event, so a step's length changes nothing.

use alloc::vec::Vec;

use core::ops::Range;

use glam::Vec3;

use super::settings::{FireMode, GunSettings};
use crate::base::error::Result;
use crate::base::tolerance::STEP_ROUNDING;
use crate::base::{check, math};

/// Something that a gun did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GunAction {
    /// A round left the muzzle.
    Fired,
    /// A dry fire: the trigger was pulled with the magazine empty, and no reload began. This
    /// happens once for each pull.
    Clicked,
    /// The gun is empty, and began to reload automatically.
    BeganReload,
    /// A reload finished.
    Reloaded,
}

/// Something that a gun did, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GunEvent {
    /// What it did.
    pub kind: GunAction,
    /// When it happened, as a fraction of the step. Fire from the muzzle's position at this
    /// fraction, so that bullets leave a moving gun evenly spaced.
    pub fraction: f32,
}

/// A press or a release of the trigger within a step, for [`Gun::step_timed`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriggerInput {
    held: bool,
    fraction: f32,
}

impl TriggerInput {
    /// The trigger is pressed at this fraction of the step.
    pub const fn press(fraction: f32) -> Self {
        Self { held: true, fraction }
    }

    /// The trigger is released at this fraction of the step.
    pub const fn release(fraction: f32) -> Self {
        Self { held: false, fraction }
    }
}

/// A gun's trigger, magazine and timers.
///
/// ```
/// use hitsense::gun::{FireMode, Gun, GunAction, GunSettings};
///
/// let settings = GunSettings::default().mode(FireMode::Burst(3)).magazine(2).spare(Some(5));
/// let (mut gun, mut events) = (Gun::new(settings)?, Vec::new());
/// gun.step(true, 3.0, &mut events)?;
///
/// use GunAction::{BeganReload, Fired, Reloaded};
/// assert!(events.iter().map(|event| event.kind).eq([Fired, Fired, BeganReload, Reloaded]));
/// assert_eq!((gun.rounds(), gun.spare()), (2, Some(3)));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gun {
    pub(super) settings: GunSettings,
    pub(super) rounds: u32,
    pub(super) spare: Option<u32>,
    /// Seconds until it can fire.
    pub(super) cooldown: f64,
    /// Seconds until the reload in progress finishes.
    pub(super) reload: Option<f64>,
    pub(super) trigger: Trigger,
    /// The shots that a burst still owes.
    pub(super) burst: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trigger {
    Released,
    Pulled,
    /// Still held, but this pull has done all that it will.
    Spent,
}

impl Gun {
    /// A loaded gun that is ready to fire.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: GunSettings) -> Result<Self> {
        settings.validate()?;
        let (rounds, spare) = (settings.magazine, settings.spare);
        Ok(Self {
            settings,
            rounds,
            spare,
            cooldown: 0.0,
            reload: None,
            trigger: Trigger::Released,
            burst: 0,
        })
    }

    /// Advances the gun by `seconds`, with the trigger held or released for the whole step.
    /// Replaces the contents of `events` with what the gun did, in order. Nothing fires in a step
    /// of zero length.
    ///
    /// # Errors
    /// If `seconds` is not valid.
    pub fn step(
        &mut self,
        trigger_held: bool,
        seconds: f32,
        events: &mut Vec<GunEvent>,
    ) -> Result<()> {
        self.step_timed(&[TriggerInput { held: trigger_held, fraction: 0.0 }], seconds, events)
    }

    /// Like [`step`](Self::step), but each press and release of the trigger has its own fraction of
    /// the step. Until the first input, the trigger stays as it was. A tap that is shorter than a
    /// step still fires.
    ///
    /// ```
    /// use hitsense::gun::{Gun, GunSettings, TriggerInput};
    ///
    /// let (mut rifle, mut events) = (Gun::new(GunSettings::default())?, Vec::new());
    /// rifle.step_timed(&[TriggerInput::press(0.2), TriggerInput::release(0.6)], 0.05, &mut events)?;
    /// assert_eq!((events.len(), events[0].fraction), (1, 0.2));
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `seconds` or a fraction is not valid, or the inputs are too many or not in time order.
    pub fn step_timed(
        &mut self,
        inputs: &[TriggerInput],
        seconds: f32,
        events: &mut Vec<GunEvent>,
    ) -> Result<()> {
        const FIELD: &str = "a trigger input's fraction";
        check::step(seconds).and(check::divisions("the number of trigger inputs", inputs.len()))?;
        inputs.iter().try_fold(0.0, |last, &TriggerInput { fraction, .. }| {
            check::fraction(FIELD, fraction)?;
            check::that(fraction >= last, FIELD, fraction, "at least the one before")
                .map(|()| fraction)
        })?;
        events.clear();
        // Until the step is over, both timers count from its start.
        let (seconds, mut now) = (f64::from(seconds), 0.0);
        let closing = (seconds - STEP_ROUNDING).max(seconds * 0.5);
        for input in inputs {
            let time = f64::from(input.fraction) * seconds;
            // Inputs are rounded as steps are, but a press is acted on however soon it is released.
            let until = if self.trigger == Trigger::Pulled && time > 0.0 {
                (time - STEP_ROUNDING).max(f64::next_up(now))
            } else {
                time
            };
            self.run(now..until.min(closing), seconds, events);
            now = time;
            self.trigger = match self.trigger {
                _ if !input.held => Trigger::Released,
                Trigger::Released => Trigger::Pulled,
                held => held,
            };
        }
        self.run(now..closing, seconds, events);
        // An idle gun saves up no shots.
        self.cooldown = (self.cooldown - seconds).max(0.0);
        self.reload = self.reload.map(|finish| (finish - seconds).max(0.0));
        Ok(())
    }

    /// Does all that falls due in these seconds of the step, with the trigger as it is.
    fn run(
        &mut self,
        Range { start: mut now, end }: Range<f64>,
        seconds: f64,
        events: &mut Vec<GunEvent>,
    ) {
        loop {
            let next = match self.reload {
                Some(finish) => finish.max(now),
                None if self.burst == 0 && self.trigger != Trigger::Pulled => break,
                None if self.rounds == 0 && self.reloads_itself() => now,
                None => self.cooldown.max(now),
            };
            if next >= end {
                break;
            }
            now = next;
            self.act(now, &mut |action| {
                events.push(GunEvent { kind: action, fraction: (now / seconds) as f32 })
            });
        }
    }

    /// Does the one thing that is due at `now`.
    fn act(&mut self, now: f64, emit: &mut dyn FnMut(GunAction)) {
        if self.reload.take().is_some() {
            let taken = self.room().min(self.spare.unwrap_or(u32::MAX));
            (self.rounds, self.spare) =
                (self.rounds + taken, self.spare.map(|spare| spare - taken));
            return emit(GunAction::Reloaded);
        }
        if self.rounds > 0 {
            self.fire(now);
            emit(GunAction::Fired);
        } else if !self.reloads_itself() {
            self.trigger = Trigger::Spent;
            emit(GunAction::Clicked);
        }
        if self.rounds == 0 {
            self.burst = 0;
            if self.reloads_itself() {
                self.reload = Some(now + f64::from(self.settings.reload_seconds));
                emit(GunAction::BeganReload);
            }
        }
    }

    fn fire(&mut self, now: f64) {
        if self.burst == 0 {
            (self.burst, self.trigger) = match self.settings.mode {
                FireMode::Automatic => (1, Trigger::Pulled),
                FireMode::Single => (1, Trigger::Spent),
                FireMode::Burst(shots) => (shots, Trigger::Spent),
                FireMode::RepeatingBurst(shots) => (shots, Trigger::Pulled),
            };
        }
        (self.burst, self.rounds) = (self.burst - 1, self.rounds - 1);
        let ends_burst = self.settings.mode.burst().is_some() && self.burst.min(self.rounds) == 0;
        let pause = if ends_burst { self.settings.burst_pause.into() } else { 0.0 };
        self.cooldown = now + (60.0 / f64::from(self.settings.rounds_per_minute)).max(pause);
    }

    fn room(&self) -> u32 {
        self.settings.magazine - self.rounds
    }

    fn reloads_itself(&self) -> bool {
        self.settings.reload_when_empty && self.spare != Some(0)
    }

    /// Starts a reload at the beginning of the next step. Returns false, and does nothing, if the
    /// magazine is full, there are no spare rounds, or the gun is already reloading. The magazine
    /// is refilled only when the reload finishes.
    pub fn reload(&mut self) -> bool {
        let starts = self.reload.is_none() && self.room() > 0 && self.spare != Some(0);
        if starts {
            (self.reload, self.burst) = (Some(self.settings.reload_seconds.into()), 0);
        }
        starts
    }

    /// Cancels the reload in progress, and returns whether there was one. No rounds are lost.
    pub fn cancel_reload(&mut self) -> bool {
        self.reload.take().is_some()
    }

    /// The seconds until the reload finishes, or `None` if the gun is not reloading.
    pub fn reload_remaining(&self) -> Option<f32> {
        self.reload.map(|seconds| seconds as f32)
    }

    /// The rounds in the magazine.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// The spare rounds outside the magazine, or `None` if they are unlimited.
    pub fn spare(&self) -> Option<u32> {
        self.spare
    }

    /// Sets the spare rounds outside the magazine, as after an ammunition pickup. `None` means
    /// unlimited.
    pub fn set_spare(&mut self, spare: Option<u32>) {
        self.spare = spare;
    }

    /// Sets the rounds in the magazine, as for a gun that is found half empty.
    ///
    /// # Errors
    /// If `rounds` is more than the magazine holds.
    pub fn set_rounds(&mut self, rounds: u32) -> Result<()> {
        check::that(rounds <= self.settings.magazine, "rounds", rounds, "at most the magazine")?;
        (self.rounds, self.burst) = (rounds, self.burst.min(rounds));
        Ok(())
    }

    /// The gun's settings.
    pub fn settings(&self) -> &GunSettings {
        &self.settings
    }

    /// Changes the settings, as for a fire selector, or a spread that widens while running. The
    /// rounds, the spare rounds and the timers stay as they are. Changing the fire mode ends a
    /// burst.
    ///
    /// # Errors
    /// If a setting is not valid, or the rounds in the magazine would no longer fit.
    pub fn set_settings(&mut self, settings: GunSettings) -> Result<()> {
        settings.validate()?;
        let fits = self.rounds <= settings.magazine;
        check::that(fits, "magazine", settings.magazine, "at least the rounds that are in it")?;
        if settings.mode != self.settings.mode {
            self.burst = 0;
        }
        self.settings = settings;
        Ok(())
    }

    /// A random unit direction for each pellet of one round. The directions are uniform by solid
    /// angle within the spread around `aim`. `random` must give numbers in 0..1. The iterator is
    /// empty if `aim` is zero or not finite.
    #[doc(alias("VRandCone", "spread"))]
    pub fn pellets<R: FnMut() -> f32>(
        &self,
        aim: Vec3,
        mut random: R,
    ) -> impl Iterator<Item = Vec3> + use<R> {
        let (aim, cosine) =
            (aim.as_dvec3().try_normalize(), libm::cos(self.settings.spread_half_angle.wide()));
        (0..self.settings.pellets)
            .map_while(move |_| Some(math::within_cone(aim?, cosine, &mut random).as_vec3()))
    }

    /// Like [`pellets`](Self::pellets), for a 2D game. The directions are uniform by angle, in the
    /// plane that is perpendicular to `normal`. The iterator is also empty if `normal` is zero, not
    /// finite or parallel to `aim`.
    pub fn pellets_in_plane<R: FnMut() -> f32>(
        &self,
        aim: Vec3,
        normal: Vec3,
        mut random: R,
    ) -> impl Iterator<Item = Vec3> + use<R> {
        let (normal, spread) =
            (normal.as_dvec3().try_normalize(), self.settings.spread_half_angle.wide());
        let aim = normal.and_then(|normal| math::flattened(aim.as_dvec3(), normal).try_normalize());
        (0..self.settings.pellets).map_while(move |_| {
            Some(math::within_arc(aim?, normal?, spread, &mut random).as_vec3())
        })
    }
}
