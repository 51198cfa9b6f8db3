//! A whole pool's step, with the rays or balls of many plain bullets cast in one call.

use fearless_simd::dispatch;

use super::casting::Landing;
use super::event::Happening;
use super::flight::Refinement;
use super::notes::Chain;
use super::round::{Round, Rounds};
use super::shot::{BulletId, BulletState};
use super::simulation::{Fate, Projectile, Simulation};
use super::substep::{Clock, Overshoot, Substep};
use crate::ballistics::integration::{Airflow, Ballistics};
use crate::base::prefetch::prefetch_at;
use crate::base::simd;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::ShapeWorld;

/// The bullets whose rays are cast in one call.
const GROUP: usize = 256;

/// The bullets that are flown together.
struct BulletGroup<Id> {
    count: usize,
    /// The slot, and the time in the step, of each whose next substep is in the batch.
    active: [(u32, f64); GROUP],
    airflows: [Airflow; GROUP],
    substeps: [Substep; GROUP],
    rays: [Ray; GROUP],
    hits: [Option<Hit<Id>>; GROUP],
}

impl<Id> BulletGroup<Id> {
    /// Plans the next substep of each bullet, and its ray.
    #[inline(always)]
    fn plan<T>(
        &mut self,
        rounds: &[Option<Round<T>>],
        (clock, ballistics): (Clock, Ballistics),
        (has_drag, overshoot): (bool, Overshoot),
    ) {
        let count = self.count.min(GROUP);
        // In a loop of its own, one bullet's search of the drag curve overlaps the next one's.
        for index in 0..if has_drag { count } else { 0 } {
            if let Some(round) = &rounds[self.active[index].0 as usize] {
                self.airflows[index] = ballistics.airflow(round.kinematics.velocity);
            }
        }
        for index in 0..count {
            let (slot, time) = self.active[index];
            let Some(Round { kinematics: start, .. }) = &rounds[slot as usize] else { continue };
            let (seconds, motion) = ballistics.next_substep(
                start.velocity,
                has_drag.then_some(&self.airflows[index]),
                clock.within(start, time, f64::INFINITY),
            );
            let mut substep = clock.substep(start, time, seconds, motion);
            self.rays[index] = clock.ray_for((start.position, time), &mut substep, None, overshoot);
            self.substeps[index] = substep;
        }
    }
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    pub fn step(&mut self, rounds: &mut Rounds<T>) {
        let mut group = BulletGroup {
            count: 0,
            active: [(0, 0.0); GROUP],
            airflows: [Airflow::default(); GROUP],
            substeps: [Substep::default(); GROUP],
            rays: [Ray::default(); GROUP],
            hits: [None; GROUP],
        };
        let (clock, mut next) = (self.clock, 0);
        let may_be_plain = self.settings.hitbox_radius <= self.settings.radius;
        loop {
            // Those with substeps still to fly stay in the group, and it is topped up with more.
            let (mut count, mut alone_from) = (group.count, None);
            for round in &mut rounds.by_slot[next..] {
                if count >= GROUP {
                    break;
                }
                if let Some(round) = round {
                    let time = clock.take_start(&mut round.start);
                    let is_plain =
                        (round.notes == Chain::EMPTY) & (round.state == BulletState::Flying);
                    if !(may_be_plain & is_plain & (time < clock.seconds)) {
                        alone_from = Some(time);
                        break;
                    }
                    group.active[count] = (next as u32, time);
                    count += 1;
                }
                next += 1;
            }
            group.count = count;
            match alone_from {
                Some(time) => {
                    self.fly_alone(rounds, next as u32, time, Self::take_through_step);
                    next += 1;
                }
                None if count == 0 => return,
                None => self.fly_together(rounds, &mut group),
            }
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

    /// Flies one substep of each bullet in the group, and keeps in it those that have more to fly.
    #[inline(never)]
    fn fly_together(&mut self, rounds: &mut Rounds<T>, group: &mut BulletGroup<W::Id>) {
        let (count, seconds) = (group.count.min(GROUP), self.clock.seconds);
        let overshoot = if self.settings.radius > 0.0 { Overshoot::None } else { self.overshoot };
        let (laws, by_slot) = ((self.clock, self.ballistics), &rounds.by_slot[..]);
        // The usual case is compiled by itself, with no branches. Wider instructions give the same bits, in fewer steps.
        dispatch!(simd::level(), _simd => match (self.ballistics.has_drag(), overshoot) {
            (false, Overshoot::None) => group.plan(by_slot, laws, (false, Overshoot::None)),
            way => group.plan(by_slot, laws, way),
        });
        // Few bullets need their ids, so no earlier read has brought those into the cache.
        group.active[..count].iter().step_by(8).for_each(|&(slot, _)| rounds.slots.prefetch(slot));
        let keep = |index: usize, id| {
            let round = rounds.by_slot[group.active[index].0 as usize].as_ref();
            round.is_some_and(|round| (self.keep)(&round.payload, id))
        };
        self.cast_batch(&group.rays[..count], &keep, &mut group.hits[..count]);

        let (is_quiet, mut remaining) = (!self.tracers && self.listeners.is_empty(), 0);
        for index in 0..count {
            let (slot, substep) = (group.active[index].0, &group.substeps[index]);
            // The next group's bullets arrive from memory while this one's land.
            prefetch_at(&rounds.by_slot, slot as usize + GROUP);
            let end_time = substep.end_time;
            let is_flying = if is_quiet & group.hits[index].is_none() & substep.expiry.is_none() {
                rounds.by_slot[slot as usize]
                    .iter_mut()
                    .for_each(|round| round.move_to(&substep.end));
                true
            } else {
                self.finish_substep(rounds, group, index)
            };
            if is_flying & (end_time < seconds) {
                group.active[remaining % GROUP] = (slot, end_time);
                remaining += 1;
            }
        }
        group.count = remaining;
    }

    /// Flies a substep that may have something to report, and tells whether the bullet is still with its group. If not,
    /// it has been taken to the end of the step.
    #[inline(never)]
    fn finish_substep(
        &mut self,
        rounds: &mut Rounds<T>,
        group: &mut BulletGroup<W::Id>,
        index: usize,
    ) -> bool {
        let ((slot, time), substep) = (group.active[index], &mut group.substeps[index]);
        let Some(round) = &mut rounds.by_slot[slot as usize] else { return false };
        let (from, to) =
            ((round.kinematics.position, time), (substep.end.position, substep.end_time));
        group.hits[index].iter().for_each(|hit| self.time_hit(substep, (from, None), hit));
        if let Some(hit) = group.hits[index].as_ref().filter(|hit| substep.reaches(hit)) {
            let landing = Landing { substep, ray: &group.rays[index], hit, is_crossing: false };
            self.fly_alone(rounds, slot, time, |simulation, bullet| {
                let mut refinement = Refinement::NONE;
                simulation.fly_to_hit(bullet, landing, &mut refinement)?;
                simulation.run_states(bullet, refinement)
            });
            return false;
        }
        if substep.expiry.is_some() || self.listeners.any_in_earshot(from, to, &self.clock) {
            self.fly_alone(rounds, slot, time, |simulation, bullet| {
                simulation.complete(bullet, substep)?;
                simulation.run_states(bullet, Refinement::NONE)
            });
            return false;
        }
        round.move_to(&substep.end);
        if self.tracers && from.0 != to.0 {
            let id = Some(BulletId(rounds.slots.handle(slot)));
            let tracer = Happening::Flew { from: from.0.as_vec3(), to: to.0.as_vec3() };
            self.emit(&Projectile::new(id, &round.payload, substep.end, to.1), to.1, tracer);
        }
        true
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
