//! The work that one call asks of a pool: checking its arguments, setting its clock, and running it.

use alloc::vec::Vec;

use super::event::{BulletEvent, Expiry};
use super::listeners::Listeners;
use super::notes::Note;
use super::pool::BulletPool;
use super::round::Kinematics;
use super::shot::{BulletId, BulletState, Shot};
use super::simulation::{Projectile, Respond, Simulation};
use super::substep::{Clock, Overshoot};
use crate::ballistics::integration::{Ballistics, ENDLESS};
use crate::ballistics::settings::BulletSettings;
use crate::base::error::{Error, Result};
use crate::base::{check, math};
use crate::world::ShapeWorld;

/// A shot to [predict](BulletPool::predict), and how far ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction<T> {
    shot: Shot<T>,
    seconds: f32,
    step: f32,
}

impl<T> Prediction<T> {
    /// The first `seconds` of `shot`, flown in steps of a sixtieth of a second.
    pub const fn new(shot: Shot<T>, seconds: f32) -> Self {
        Self { shot, seconds, step: 1.0 / 60.0 }
    }

    /// The same prediction, in steps of this many seconds. If that is the game's own step, the real shot matches the
    /// prediction to the last bit.
    #[must_use]
    pub fn step(self, seconds: f32) -> Self {
        Self { step: seconds, ..self }
    }
}

impl<T: Clone> BulletPool<T> {
    pub(super) fn run<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        work: Work<T>,
        keep: &dyn Fn(&T, W::Id) -> bool,
        respond: &mut Respond<W::Id, T>,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        let clock = work.plan(&self.settings)?;
        match work {
            Work::Step(seconds) if seconds > 0.0 => {
                self.last_step.check_begun(world)?;
                // Bullets that have yet to fly may well have been fired after the shift.
                let shift = self.last_step.check_origin(world, "bullet pool");
                if shift.is_err() && self.iter().any(|bullet| bullet.age > 0.0) {
                    return shift;
                }
                self.last_step.note(world);
                self.hold_back_late();
            }
            Work::CatchUp(id, seconds) => {
                self.get(id).ok_or(Error::StaleId)?;
                if let Some(span) = Self::check_span(world, seconds)? {
                    self.begin_late(id, span)?;
                }
            }
            _ => {}
        }
        let Self { settings, rounds, listeners, cache, sorter, .. } = self;
        let ballistics = work.ballistics(settings);
        let is_prediction = matches!(work, Work::Predict(_));
        events.clear();
        if clock.seconds > 0.0 {
            let mut simulation = Simulation {
                overshoot: Overshoot::for_world(world),
                world,
                settings,
                clock,
                ballistics,
                tracers: settings.tracers || is_prediction,
                listeners: if is_prediction { Listeners::NONE } else { listeners },
                cache,
                ids: Default::default(),
                open_impacts: Default::default(),
                keep,
                respond,
                events,
            };
            match &work {
                Work::Step(_) => simulation.step(rounds),
                Work::CatchUp(id, _) => simulation.step_one(rounds, *id),
                Work::Hitscan(shots) => shots.iter().for_each(|shot| simulation.hitscan(shot)),
                Work::Predict(prediction) => simulation.predict(prediction),
            }
        }
        if clock.per_second > 0.0 || matches!(work, Work::Hitscan([_, _, ..])) {
            sorter.sort(events, |event| event.fraction);
        }
        Ok(())
    }
}

pub(super) enum Work<'a, T> {
    Step(f32),
    CatchUp(BulletId, f32),
    Hitscan(&'a [Shot<T>]),
    Predict(Prediction<T>),
}

impl<T> Work<'_, T> {
    fn ballistics<'a>(&self, settings: &'a BulletSettings) -> Ballistics<'a> {
        match self {
            Self::Step(_) | Self::CatchUp(..) => Ballistics::new(settings, 1.0),
            Self::Hitscan(_) => Ballistics::straight(),
            Self::Predict(it) => Ballistics::new(settings, it.shot.gravity_scale.unwrap_or(1.0)),
        }
    }

    /// Checks the work, and gives its clock.
    fn plan(&self, settings: &BulletSettings) -> Result<Clock> {
        let frozen = |seconds, first| Clock::frozen(seconds, first, settings);
        match self {
            &(Self::Step(seconds) | Self::CatchUp(_, seconds)) => {
                check::step(seconds)?;
                let seconds = f64::from(seconds);
                self.ballistics(settings).check_step(seconds)?;
                Ok(Clock { per_second: 1.0 / seconds, ..frozen(seconds, 0.0) })
            }
            Self::Hitscan(shots) => {
                for shot in *shots {
                    shot.validate(settings.gravity)?;
                    let speed = shot.velocity.as_dvec3().length();
                    check::that(speed > 0.0, "a hitscan shot's speed", speed, "more than zero")?;
                }
                // A hitscan shot has a life only so that it ends if a bounce leaves it with no speed.
                Ok(Clock { life: ENDLESS, ..frozen(f64::INFINITY, 1.0) })
            }
            Self::Predict(Prediction { shot, seconds, step }) => {
                shot.validate(settings.gravity)?;
                check::step(*seconds)
                    .and(check::step(*step))
                    .and(check::positive("step", *step))?;
                let steps = math::divisions(f64::from(*seconds) / f64::from(*step));
                check::divisions("the number of steps in a prediction", steps)?;
                self.ballistics(settings).check_step(seconds.max(*step).into())?;
                Ok(frozen((*step).into(), 1.0))
            }
        }
    }
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    fn hitscan(&mut self, shot: &Shot<T>) {
        self.clock.first = shot.fraction.map_or(1.0, f64::from);
        self.take_up(Note::of_shot(shot));
        let mut bullet = Projectile::new(None, &shot.payload, Kinematics::of_shot(shot), 0.0);
        if self.take_through_step(&mut bullet).is_continue() {
            let _ = self.expire(&bullet, Expiry::Impacts);
        }
    }

    /// Nothing wakes a bullet in a frozen world, so this ends once it is at rest or stuck.
    fn predict(&mut self, Prediction { shot, seconds, .. }: &Prediction<T>) {
        self.take_up(Note::of_shot(shot));
        let mut bullet = Projectile::new(None, &shot.payload, Kinematics::of_shot(shot), 0.0);
        let (step, whole) = (self.clock.seconds, f64::from(*seconds));
        let mut time = f64::from(shot.fraction.unwrap_or_default()) * step;
        for index in 0..math::divisions(whole / step) {
            let begun = step * index as f64;
            self.clock.seconds = step.min(whole - begun);
            self.clock.report = Some([begun / whole, 1.0 / whole]);
            let Projectile { kinematics, state, fresh, .. } = bullet;
            bullet = Projectile {
                state,
                fresh,
                ..Projectile::new(None, &shot.payload, kinematics, core::mem::take(&mut time))
            };
            if self.take_through_step(&mut bullet).is_break()
                || matches!(bullet.state, BulletState::Resting | BulletState::Stuck)
            {
                return;
            }
        }
    }
}
