//! A whole pool's step, with the rays of many bullets cast in one call.

use super::event::Expiry;
use super::flight::{Fate, Flight, Refinement, Traveller};
use super::leg::Leg;
use super::pool::Rounds;
use super::round::BulletId;
use crate::base::math::nearest_along;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// The bullets whose rays are cast in one call.
const GROUP: usize = 128;

/// The bullets that are flown together.
struct Group<Id> {
    /// The slot, and the time in the step, of each whose next leg is in the batch.
    active: [(u32, f64); GROUP],
    legs: [Leg; GROUP],
    rays: [Ray; GROUP],
    hits: [Option<Hit<Id>>; GROUP],
}

impl<W: RayWorld + ?Sized, T: Clone> Flight<'_, W, T> {
    pub fn step(&mut self, rounds: &mut Rounds<T>) {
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
            let nearest = from + delta * nearest_along(from, delta, position);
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
