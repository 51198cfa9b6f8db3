//! A whole pool's step, with the rays or balls of many plain bullets cast in one call.

use super::casting::CastSubstep;
use super::event::Happening;
use super::flight::Refinement;
use super::notes::Chain;
use super::round::Rounds;
use super::shot::{BulletId, BulletState};
use super::simulation::{Fate, Projectile, Simulation};
use super::substep::{Overshoot, Substep};
use crate::ballistics::integration::Airflow;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::ShapeWorld;

/// The bullets whose rays are cast in one call.
const GROUP: usize = 128;

/// The bullets that are flown together.
struct BulletGroup<Id> {
    /// The slot, and the time in the step, of each whose next substep is in the batch.
    active: [(u32, f64); GROUP],
    airflows: [Airflow; GROUP],
    substeps: [Substep; GROUP],
    rays: [Ray; GROUP],
    hits: [Option<Hit<Id>>; GROUP],
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    pub fn step(&mut self, rounds: &mut Rounds<T>) {
        let mut group = BulletGroup {
            active: [(0, 0.0); GROUP],
            airflows: [Airflow::default(); GROUP],
            substeps: [Substep::default(); GROUP],
            rays: [Ray::default(); GROUP],
            hits: [None; GROUP],
        };
        let (mut count, mut next) = (0, 0);
        loop {
            // Those with substeps still to fly stay in the group, and it is topped up with more.
            while count < GROUP && next < rounds.by_slot.len() {
                if let Some(round) = &mut rounds.by_slot[next] {
                    let time = self.clock.take_start(&mut round.start);
                    let is_plain = round.notes == Chain::EMPTY
                        && round.state == BulletState::Flying
                        && self.settings.hitbox_radius <= self.settings.radius;
                    if is_plain && time < self.clock.seconds {
                        group.active[count] = (next as u32, time);
                        count += 1;
                    } else {
                        self.fly_alone(rounds, next as u32, time, Self::take_through_step);
                    }
                }
                next += 1;
            }
            if count == 0 {
                return;
            }
            count = self.fly_together(rounds, &mut group, count);
        }
    }

    /// The same for one bullet, if it is still there.
    pub fn step_one(&mut self, rounds: &mut Rounds<T>, id: BulletId) {
        if rounds.slots.find(id.0).is_some()
            && let Some(time) =
                rounds.at(id.0.index).map(|round| self.clock.take_start(&mut round.start))
        {
            self.fly_alone(rounds, id.0.index, time, Self::take_through_step);
        }
    }

    /// Flies one substep of each of `count` bullets, and gives how many have more to fly.
    #[inline(always)]
    fn fly_together(
        &mut self,
        rounds: &mut Rounds<T>,
        group: &mut BulletGroup<W::Id>,
        count: usize,
    ) -> usize {
        let (BulletGroup { active, airflows, substeps, rays, hits }, clock) = (group, self.clock);
        let overshoot = if self.settings.radius > 0.0 { Overshoot::None } else { self.overshoot };
        // In a loop of its own, one bullet's search of the drag curve overlaps the next one's.
        if self.ballistics.has_drag() {
            for (&(slot, _), airflow) in active[..count].iter().zip(airflows.iter_mut()) {
                if let Some(round) = &rounds.by_slot[slot as usize] {
                    *airflow = self.ballistics.airflow(round.kinematics.velocity);
                }
            }
        }
        for (index, &(slot, time)) in active[..count].iter().enumerate() {
            if let Some(round) = &rounds.by_slot[slot as usize] {
                let start = &round.kinematics;
                let (seconds, motion) = self.ballistics.next_substep(
                    start.velocity,
                    &airflows[index],
                    clock.within(start, time, f64::INFINITY),
                );
                let mut substep = clock.substep(start, time, seconds, motion);
                rays[index] = clock.ray_for((start.position, time), &mut substep, None, overshoot);
                substeps[index] = substep;
            }
        }
        let keep = |index: usize, id| {
            let round = rounds.by_slot[active[index].0 as usize].as_ref();
            round.is_some_and(|round| (self.keep)(&round.payload, id))
        };
        self.cast_batch(&rays[..count], &keep, &mut hits[..count]);

        let mut remaining = 0;
        for index in 0..count {
            let ((slot, time), substep) = (active[index], &mut substeps[index]);
            let Some(round) = &mut rounds.by_slot[slot as usize] else { continue };
            let (from, to) =
                ((round.kinematics.position, time), (substep.end.position, substep.end_time));
            hits[index].iter().for_each(|hit| self.time_hit(substep, (from, None), hit));
            if let Some(hit) = hits[index].as_ref().filter(|hit| substep.reaches(hit)) {
                let cast = CastSubstep {
                    substep: *substep,
                    ray: rays[index],
                    hit: Some(*hit),
                    is_crossing: false,
                };
                self.land(rounds, (slot, time), &cast, hit);
            } else if substep.expiry.is_some() || self.listeners.any_in_earshot(from, to, &clock) {
                self.fly_alone(rounds, slot, time, |simulation, bullet| {
                    bullet.fresh &= from.0 == to.0;
                    simulation.travel(bullet, substep.end, substep.end_time);
                    simulation.expire_after(bullet, substep)?;
                    simulation.run_states(bullet, Refinement::NONE)
                });
            } else {
                (round.kinematics, round.fresh) = (substep.end, round.fresh && from.0 == to.0);
                if self.tracers && from.0 != to.0 {
                    let id = Some(BulletId(rounds.slots.handle(slot)));
                    let tracer = Happening::Flew { from: from.0.as_vec3(), to: to.0.as_vec3() };
                    self.emit(
                        &Projectile::new(id, &round.payload, substep.end, to.1),
                        to.1,
                        tracer,
                    );
                }
                active[remaining] = (slot, substep.end_time);
                remaining += usize::from(substep.end_time < clock.seconds);
            }
        }
        remaining
    }

    /// Takes a bullet whose substep has a hit to the end of the step. Out of line, this leaves the loop above lean.
    #[inline(never)]
    fn land(
        &mut self,
        rounds: &mut Rounds<T>,
        (slot, time): (u32, f64),
        cast: &CastSubstep<W::Id>,
        hit: &Hit<W::Id>,
    ) {
        self.fly_alone(rounds, slot, time, |simulation, bullet| {
            let mut refinement = Refinement::NONE;
            simulation.fly_to_hit(bullet, (cast, hit), &mut refinement)?;
            simulation.run_states(bullet, refinement)
        });
    }

    /// Calls `fly` to take one bullet to the end of the step, and then keeps or removes the bullet.
    #[inline(always)]
    fn fly_alone(
        &mut self,
        rounds: &mut Rounds<T>,
        slot: u32,
        time: f64,
        fly: impl FnOnce(&mut Self, &mut Projectile<W::Id, T>) -> Fate,
    ) {
        let id = Some(BulletId(rounds.slots.handle(slot)));
        let Some(round) = &mut rounds.by_slot[slot as usize] else { return };
        self.take_up(rounds.notes.iter(round.notes));
        let mut bullet = Projectile::new(id, &round.payload, round.kinematics, time);
        (bullet.state, bullet.fresh, bullet.radius) =
            (round.state, round.fresh, self.settings.radius);
        if fly(self, &mut bullet).is_break() {
            rounds.remove(slot);
            return;
        }
        (round.kinematics, round.state, round.fresh) =
            (bullet.kinematics, bullet.state, bullet.fresh);
        rounds.notes.release(round.notes);
        round.notes = rounds.notes.store(self.cache.pack());
    }
}
