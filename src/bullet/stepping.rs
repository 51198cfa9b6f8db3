//! A whole pool's step, in batches of rays; and hitscan shots, by the same rules.

use alloc::vec::Vec;

use super::ballistics::{Ballistics, ENDLESS};
use super::event::{BulletEvent, Expiry, Impact, Response};
use super::flight::{Fate, Flight, Refinement, Respond, Traveller};
use super::leg::{Course, Leg, Overlap};
use super::medium::Medium;
use super::pool::{BulletPool, Rounds};
use super::round::{BulletId, Shot};
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::ground::check;
use crate::ground::error::Result;
use crate::world::{RayWorld, ShapeWorld};

/// The bullets whose rays are cast in one call.
const GROUP: usize = 128;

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
    /// thickness, so two parts of one collider within that count as one, and a wall under a tenth of
    /// a millimetre thick counts as a sheet. In a world that gives no faces, the next surface of the
    /// same mesh is taken as the exit.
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
        let Self { settings, rounds, listeners, marks, order } = self;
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
            flight.hitscan(&mut Traveller { id: None, round, time: 0.0, impacts: 0 });
        } else if course.seconds > 0.0 {
            flight.step(rounds);
            sort(events, order);
        }
        Ok(())
    }
}

enum Work<T> {
    Step(f32),
    Hitscan(Shot<T>),
}

/// The bullets that are flown together.
struct Group<Id> {
    /// The slot, and the time in the step, of each whose next leg is in the batch.
    active: [(u32, f64); GROUP],
    legs: [Leg; GROUP],
    rays: [Ray; GROUP],
    hits: [Option<Hit<Id>>; GROUP],
}

impl<W: RayWorld + ?Sized, T: Clone> Flight<'_, W, T> {
    fn hitscan(&mut self, bullet: &mut Traveller<T>) {
        if self.fly(bullet, Refinement::NONE) == Fate::Flying {
            self.expire(bullet, Expiry::Impacts);
        }
    }

    fn step(&mut self, rounds: &mut Rounds<T>) {
        let mut group = Group {
            active: [(0, 0.0); GROUP],
            legs: [Leg::default(); GROUP],
            rays: [Ray::default(); GROUP],
            hits: [None; GROUP],
        };
        let (mut count, mut next) = (0, 0);
        loop {
            // Those with legs still to fly stay in the group, and it is topped up with more.
            while count < GROUP && next < rounds.by_slot.len() {
                if let Some(round) = &mut rounds.by_slot[next] {
                    let time = f64::from(core::mem::take(&mut round.start)) * self.course.seconds;
                    if round.marked || self.medium.radius > 0.0 || time >= self.course.seconds {
                        self.fly_alone(rounds, next as u32, time, Self::resume);
                    } else {
                        group.active[count] = (next as u32, time);
                        count += 1;
                    }
                }
                next += 1;
            }
            if count == 0 {
                return self.marks.finish_step();
            }
            count = self.fly_together(rounds, &mut group, count);
        }
    }

    /// Flies one leg of each of `count` bullets, and gives how many have more to fly.
    #[inline]
    fn fly_together(
        &mut self,
        rounds: &mut Rounds<T>,
        group: &mut Group<W::Id>,
        count: usize,
    ) -> usize {
        let Group { active, legs, rays, hits } = group;
        for (index, &(slot, time)) in active[..count].iter().enumerate() {
            if let Some(round) = &rounds.by_slot[slot as usize] {
                (legs[index], rays[index]) =
                    self.course.plan(&round.state, time, f64::INFINITY, false);
            }
        }
        let keep = |index: usize, id| {
            rounds.by_slot[active[index].0 as usize]
                .as_ref()
                .is_some_and(|round| (self.keep)(&round.payload, id))
        };
        self.medium.world.cast_batch(&rays[..count], &keep, &mut hits[..count]);

        let mut remaining = 0;
        for index in 0..count {
            let ((slot, time), leg) = (active[index], &legs[index]);
            let Some(round) = &mut rounds.by_slot[slot as usize] else { continue };
            if hits[index].is_some()
                || leg.expiry.is_some()
                || self.is_heard(round.state.position, leg)
            {
                self.fly_alone(rounds, slot, time, |flight, bullet| {
                    flight.fly_on(bullet, leg, &rays[index], hits[index].as_ref())
                });
                continue;
            }
            round.fresh &= leg.end.flown == round.state.flown;
            if self.settings.tracers {
                let id = Some(BulletId(rounds.slots.handle(slot)));
                self.travel(&mut Traveller { id, round, time, impacts: 0 }, leg.end, leg.end_time);
            } else {
                round.state = leg.end;
            }
            active[remaining] = (slot, leg.end_time);
            remaining += usize::from(leg.end_time < self.course.seconds);
        }
        remaining
    }

    #[inline]
    fn is_heard(&self, from: glam::DVec3, leg: &Leg) -> bool {
        self.listeners.iter().any(|listener| {
            let (position, delta) = (listener.position.as_dvec3(), leg.end.position - from);
            let nearest = from + delta * crate::ground::math::nearest_along(from, delta, position);
            nearest.distance_squared(position)
                <= f64::from(listener.radius) * f64::from(listener.radius)
        })
    }

    /// Takes up a bullet's marks and any wait that is due, and flies it.
    fn resume(&mut self, bullet: &mut Traveller<T>) -> Fate {
        if let Some(BulletId(handle)) = bullet.id.filter(|_| bullet.round.marked) {
            self.marks.load(handle.index);
            let age = &mut bullet.round.state.age;
            let delay = self.marks.take_delay().min(self.course.life - *age).max(0.0);
            let waited = delay.min(self.course.seconds - bullet.time);
            self.marks.delay(delay - waited);
            (bullet.time, *age) = (bullet.time + waited, *age + waited);
        }
        self.fly(bullet, Refinement::NONE)
    }

    /// Has `fly` take one bullet to the end of the step, and keeps or removes it.
    #[inline(always)]
    fn fly_alone(
        &mut self,
        rounds: &mut Rounds<T>,
        slot: u32,
        time: f64,
        fly: impl FnOnce(&mut Self, &mut Traveller<T>) -> Fate,
    ) {
        let id = Some(BulletId(rounds.slots.handle(slot)));
        let Some(round) = &mut rounds.by_slot[slot as usize] else { return };
        let mut bullet = Traveller { id, round, time, impacts: 0 };
        if fly(self, &mut bullet) == Fate::Ended || self.wait(&mut bullet) == Fate::Ended {
            rounds.remove(slot);
        } else {
            bullet.round.marked = self.marks.store(slot);
        }
    }

    /// One that has had all its impacts waits out the step, and grows older as it does.
    fn wait(&mut self, bullet: &mut Traveller<T>) -> Fate {
        let (left, life) =
            (self.course.seconds - bullet.time, self.course.life - bullet.round.state.age);
        if left > 0.0 && left >= life {
            bullet.time += life.max(0.0);
            return self.expire(bullet, Expiry::Life);
        }
        bullet.round.state.age += left;
        Fate::Flying
    }
}

/// Sorts by fraction, and keeps events at one fraction in the order in which they happened. Events
/// are large, so their numbers are sorted in `order` and each is then moved once.
fn sort<Id, T>(events: &mut [BulletEvent<Id, T>], order: &mut Vec<u64>) {
    // A fraction is never negative, so its bits sort as it does.
    let keys = events
        .iter()
        .zip(0..)
        .map(|(event, index)| u64::from(event.fraction.to_bits()) << 32 | index);
    order.clear();
    order.extend(keys);
    order.sort_unstable();
    for first in 0..order.len() {
        let mut place = first;
        loop {
            let source = core::mem::replace(&mut order[place], place as u64) as u32 as usize;
            if source == first {
                break;
            }
            events.swap(place, source);
            place = source;
        }
    }
}
