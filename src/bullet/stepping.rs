//! The calls that fly bullets: a pool's step, and hitscan shots by the same rules.

use alloc::vec::Vec;

use super::ballistics::{Ballistics, ENDLESS};
use super::event::{BulletEvent, Expiry, Impact, Response};
use super::flight::{Fate, Flight, Refinement, Respond, Traveller};
use super::leg::{Course, Overlap};
use super::medium::Medium;
use super::pool::BulletPool;
use super::round::Shot;
use crate::base::check;
use crate::base::error::Result;
use crate::world::{RayWorld, ShapeWorld};

impl<T: Clone> BulletPool<T> {
    /// Flies every bullet through a step of `seconds`, and replaces the contents of `events` with
    /// what happened, in time order.
    ///
    /// A bullet only meets the colliders that `keep` accepts for its data, which is how it ignores
    /// its shooter. At each impact `respond` says what it does. Those calls are in time order for
    /// one bullet, but not from one bullet to another. Nothing flies in a step of no length.
    ///
    /// # Errors
    /// If `seconds` is not valid, or is so long that the paths need too many legs.
    pub fn step<W: ShapeWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        let medium = Medium { world, shapes: Some(&world), radius: self.settings.radius };
        self.run(medium, Work::Step(seconds), &keep, &mut respond, events)
    }

    /// As [`step`](Self::step), by rays alone.
    ///
    /// Piercing is then a best effort. A solid's exit is found by casting back from the greatest
    /// thickness, so two parts of one collider within that count as one, and a wall under 0.1 mm
    /// thick (0.4 mm at 1 km from the origin) counts as a sheet. In a world that gives no faces, the
    /// next surface of the same mesh is taken as the exit.
    ///
    /// # Errors
    /// As [`step`](Self::step), or if the bullets have a radius.
    pub fn step_traced<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        seconds: f32,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(self.by_rays(world)?, Work::Step(seconds), &keep, &mut respond, events)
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
        let medium = Medium { world, shapes: Some(&world), radius: self.settings.radius };
        self.run(medium, Work::Hitscan(shot), &keep, &mut respond, events)
    }

    /// As [`hitscan`](Self::hitscan), by rays alone, with the limits of [`step_traced`](Self::step_traced).
    ///
    /// # Errors
    /// As [`hitscan`](Self::hitscan), or if the bullets have a radius.
    pub fn hitscan_traced<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        shot: Shot<T>,
        keep: impl Fn(&T, W::Id) -> bool,
        mut respond: impl FnMut(&Impact<W::Id, T>) -> Response,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        self.run(self.by_rays(world)?, Work::Hitscan(shot), &keep, &mut respond, events)
    }

    fn by_rays<'a, W: RayWorld + ?Sized>(&self, world: &'a W) -> Result<Medium<'a, W>> {
        let radius = self.settings.radius;
        check::that(radius == 0.0, "radius", radius, "zero for bullets that fly by rays alone")?;
        Ok(Medium { world, shapes: None, radius })
    }

    fn run<W: RayWorld + ?Sized>(
        &mut self,
        medium: Medium<W>,
        work: Work<T>,
        keep: &dyn Fn(&T, W::Id) -> bool,
        respond: &mut Respond<W::Id, T>,
        events: &mut Vec<BulletEvent<W::Id, T>>,
    ) -> Result<()> {
        let Self { settings, rounds, listeners, marks, sorter } = self;
        let (range, overlap) =
            (settings.range.into(), Overlap::for_world(medium.world, medium.radius));
        let (course, mut lone) = match work {
            Work::Step(seconds) => {
                check::step(seconds)?;
                let (ballistics, seconds) = (Ballistics::new(settings), f64::from(seconds));
                ballistics.check_step(seconds)?;
                (
                    Course {
                        ballistics,
                        seconds,
                        first: 0.0,
                        per_second: 1.0 / seconds,
                        life: settings.life.into(),
                        range,
                        overlap,
                    },
                    None,
                )
            }
            Work::Hitscan(shot) => {
                let first = shot.fraction.map_or(1.0, f64::from);
                let round = shot.into_round()?;
                let speed = round.state.velocity.length();
                check::that(speed > 0.0, "a hitscan shot's speed", speed, "more than zero")?;
                // The life only ends a shot that a bounce has left with no speed.
                let (seconds, life) = (f64::INFINITY, ENDLESS);
                (
                    Course {
                        ballistics: Ballistics::straight(),
                        seconds,
                        first,
                        per_second: 0.0,
                        life,
                        range,
                        overlap,
                    },
                    Some(round),
                )
            }
        };
        events.clear();
        let mut flight =
            Flight { medium, settings, course, listeners, marks, keep, respond, events };
        if let Some(round) = &mut lone {
            let mut bullet = Traveller { id: None, round, time: 0.0, impacts: 0 };
            if flight.fly(&mut bullet, Refinement::NONE) == Fate::Flying {
                flight.expire(&bullet, Expiry::Impacts);
            }
        } else if course.seconds > 0.0 {
            flight.step(rounds);
            sorter.sort(events, |event| event.fraction);
        }
        Ok(())
    }
}

enum Work<T> {
    Step(f32),
    Hitscan(Shot<T>),
}
