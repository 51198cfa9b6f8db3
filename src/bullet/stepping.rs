//! The calls that fly bullets: a pool's step, and hitscan shots and predictions by the same rules.

use alloc::vec::Vec;

use super::casting::BulletCaster;
use super::event::{BulletEvent, Expiry};
use super::integration::{Ballistics, ENDLESS};
use super::listeners::Listeners;
use super::notes::Note;
use super::pool::BulletPool;
use super::response::{Impact, Response};
use super::round::Kinematics;
use super::settings::BulletSettings;
use super::shot::{BulletState, Shot};
use super::simulation::{Projectile, Respond, Simulation};
use super::substep::{Clock, Overshoot};
use crate::base::error::Result;
use crate::base::{check, math};
use crate::world::{RayWorld, ShapeWorld};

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

    /// The same, in steps of this many seconds. With the game's own, the pool then does just the same,
    /// to the last bit.
    #[must_use]
    pub fn step(self, seconds: f32) -> Self {
        Self { step: seconds, ..self }
    }
}

impl<T: Clone> BulletPool<T> {
    /// Flies every bullet through a step of `seconds`, and replaces the contents of `events` with
    /// what happened, in time order.
    ///
    /// A bullet only meets the colliders that `keep` accepts for its data, which is how it ignores
    /// its shooter. At each impact `respond` says what it does. Those calls are in time order for
    /// one bullet, but not from one bullet to another. Nothing flies in a step of no length.
    ///
    /// If a callback panics, each bullet is left either as it was or further on, and the pool can
    /// still be used.
    ///
    /// # Errors
    /// If `seconds` is not valid, or is so long that the paths need too many substeps.
    pub fn step<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(
            BulletCaster::new(world, Some(&world)),
            Work::Step(seconds),
            &keep,
            &mut respond,
            events,
        )
    }

    /// As [`step`](Self::step), by rays alone.
    ///
    /// Piercing is then a best effort. A solid's exit is found by casting back from the greatest
    /// thickness, so two parts of one collider within that count as one, and a wall under 0.1 mm
    /// thick (0.4 mm at 1 km from the origin) counts as a sheet. In a world that gives no faces, the
    /// next surface of the same mesh is taken as the exit.
    ///
    /// # Errors
    /// As [`step`](Self::step), or if a bullet has a radius.
    pub fn step_traced<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(BulletCaster::new(world, None), Work::Step(seconds), &keep, &mut respond, events)
    }

    /// Flies one shot at once, in a straight line, to the end of the pool's range, by the rules of
    /// [`step`](Self::step). It takes no slot, and its speed only matters for piercing.
    ///
    /// # Errors
    /// If the shot is not valid or has no speed.
    pub fn hitscan<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        shot: Shot<T>,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(
            BulletCaster::new(world, Some(&world)),
            Work::Hitscan(shot),
            &keep,
            &mut respond,
            events,
        )
    }

    /// As [`hitscan`](Self::hitscan), by rays alone, with the limits of [`step_traced`](Self::step_traced).
    ///
    /// # Errors
    /// As [`hitscan`](Self::hitscan), or if a bullet has a radius.
    pub fn hitscan_traced<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        shot: Shot<T>,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(BulletCaster::new(world, None), Work::Hitscan(shot), &keep, &mut respond, events)
    }

    /// Flies one shot ahead of time without firing it, as for an aiming arc, and replaces the contents
    /// of `events` with what it would do. Its path is the [`Flew`](super::Happening::Flew) events.
    ///
    /// The world stands still at its end poses, nobody hears it, and fractions are of the whole time
    /// that was asked for.
    ///
    /// ```
    /// use hitsense::bullet::{BulletPool, BulletSettings, Happening, Prediction, Response, Shot};
    /// use hitsense::{Pose, SharedShape, Vec3};
    ///
    /// let floor = [(Pose::IDENTITY, SharedShape::halfspace(Vec3::Y))];
    /// let mut grenades = BulletPool::new(BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05))?;
    /// let (throw, mut arc) = (Shot::new(Vec3::Y, Vec3::new(6.0, 3.0, 0.0), ()), Vec::new());
    /// let bounce = Response::Bounce { restitution: 0.3, friction: 0.4 };
    /// grenades.predict(&floor, Prediction::new(throw, 3.0), |_, _| true, |_| bounce, &mut arc)?;
    ///
    /// assert!(matches!(arc.last().unwrap().kind, Happening::CameToRest { .. }));
    /// assert!(grenades.is_empty());
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shot or a time is not valid, or there would be too many steps or substeps.
    #[doc(alias("PredictProjectilePath", "trajectory"))]
    pub fn predict<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        prediction: Prediction<T>,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(
            BulletCaster::new(world, Some(&world)),
            Work::Predict(prediction),
            &keep,
            &mut respond,
            events,
        )
    }

    /// As [`predict`](Self::predict), by rays alone, with the limits of [`step_traced`](Self::step_traced).
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or if the shot has a radius.
    pub fn predict_traced<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        prediction: Prediction<T>,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(
            BulletCaster::new(world, None),
            Work::Predict(prediction),
            &keep,
            &mut respond,
            events,
        )
    }

    fn run<W: RayWorld + ?Sized>(
        &mut self,
        caster: BulletCaster<W>,
        work: Work<T>,
        keep: &dyn Fn(&T, W::Id) -> bool,
        respond: &mut Respond<W::Id, T>,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        if caster.shapes.is_none() {
            let radius = self.greatest_radius(&work);
            check::that(
                radius == 0.0,
                "radius",
                radius,
                "zero for bullets that fly by rays alone",
            )?;
        }
        let Self { settings, rounds, listeners, cache, sorter } = self;
        let (clock, ballistics) = work.plan(settings)?;
        let is_prediction = matches!(work, Work::Predict(_));
        events.clear();
        let mut simulation = Simulation {
            overshoot: Overshoot::for_world(caster.world),
            caster,
            settings,
            clock,
            ballistics,
            tracers: settings.tracers || is_prediction,
            listeners: if is_prediction { Listeners::NONE } else { listeners },
            cache,
            needed: Default::default(),
            keep,
            respond,
            events,
        };
        match work {
            Work::Step(_) if clock.seconds == 0.0 => {}
            Work::Step(_) => {
                simulation.step(rounds);
                sorter.sort(events, |event| event.fraction);
            }
            Work::Hitscan(shot) => simulation.hitscan(&shot),
            Work::Predict(prediction) => simulation.predict(&prediction),
        }
        Ok(())
    }

    fn greatest_radius(&self, work: &Work<T>) -> f32 {
        let (Work::Hitscan(shot) | Work::Predict(Prediction { shot, .. })) = work else {
            return self.rounds.notes.greatest_radius().max(self.settings.radius);
        };
        shot.radius.unwrap_or(self.settings.radius)
    }
}

enum Work<T> {
    Step(f32),
    Hitscan(Shot<T>),
    Predict(Prediction<T>),
}

impl<T> Work<T> {
    /// Checks the work, and gives its clock and ballistics.
    fn plan<'a>(&self, settings: &'a BulletSettings) -> Result<(Clock, Ballistics<'a>)> {
        let (life, range) = (settings.life.into(), settings.range.into());
        let frozen =
            |seconds, first| Clock { seconds, first, per_second: 0.0, report: None, life, range };
        match self {
            &Self::Step(seconds) => {
                check::step(seconds)?;
                let (ballistics, seconds) = (Ballistics::new(settings, 1.0), f64::from(seconds));
                ballistics.check_step(seconds)?;
                Ok((Clock { per_second: 1.0 / seconds, ..frozen(seconds, 0.0) }, ballistics))
            }
            Self::Hitscan(shot) => {
                shot.validate(settings.gravity)?;
                let speed = shot.velocity.as_dvec3().length();
                check::that(speed > 0.0, "a hitscan shot's speed", speed, "more than zero")?;
                // The life only ends a shot that a bounce has left with no speed.
                let clock = frozen(f64::INFINITY, shot.fraction.map_or(1.0, f64::from));
                Ok((Clock { life: ENDLESS, ..clock }, Ballistics::straight()))
            }
            Self::Predict(Prediction { shot, seconds, step }) => {
                shot.validate(settings.gravity)?;
                check::step(*seconds)
                    .and(check::step(*step))
                    .and(check::positive("step", *step))?;
                let steps = math::divisions(f64::from(*seconds) / f64::from(*step));
                check::divisions("the number of steps in a prediction", steps)?;
                let ballistics = Ballistics::new(settings, shot.gravity_scale.unwrap_or(1.0));
                ballistics.check_step(seconds.max(*step).into())?;
                Ok((frozen((*step).into(), 1.0), ballistics))
            }
        }
    }
}

impl<W: RayWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    fn hitscan(&mut self, shot: &Shot<T>) {
        self.cache.unpack(Note::of_shot(shot));
        let mut bullet = Projectile::new(None, &shot.payload, Kinematics::of_shot(shot), 0.0);
        if self.take_through_step(&mut bullet).is_continue() {
            let _ = self.expire(&bullet, Expiry::Impacts);
        }
    }

    /// Nothing wakes a bullet in a frozen world, so this ends once it is at rest or stuck.
    fn predict(&mut self, Prediction { shot, seconds, .. }: &Prediction<T>) {
        self.cache.unpack(Note::of_shot(shot));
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
