//! Resolves a step's candidate contacts, in time order, into the events that happen.
//!
//! All the swings are resolved together, so a blade that a wall has stopped parries nothing later,
//! and one that has been parried strikes nothing later.

use alloc::vec::Vec;

use super::event::{MeleeEvent, Outcome, Role};
use super::hit_list::HitList;
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{LONGEST_MELEE_TIE, MELEE_TIE};
use crate::world::RayWorld;

pub(super) type Events<Id, Owner> = Vec<MeleeEvent<Id, Owner>>;

/// Gives what touching a collider would come to, or `None` if it is not wanted.
pub(super) type Wanted<'a, Id, Owner> = &'a dyn Fn(Id) -> Option<Outcome<Id, Owner>>;

/// Appends a striker's first contact with each wanted collider, from a fraction of the step on.
pub(super) type Gather<'a, T, Id, Owner> =
    &'a dyn Fn(&T, f32, Wanted<Id, Owner>, &mut Events<Id, Owner>);

/// One step of some strikers: swings, or a tracker.
pub(super) struct Resolver<'a, W: RayWorld + ?Sized, T, Owner> {
    pub world: &'a W,
    pub seconds: f32,
    pub role: &'a dyn Fn(usize, W::Id) -> Role<Owner>,
    pub hit_list: fn(&mut T) -> &mut HitList<Owner>,
    pub read_hit_list: fn(&T) -> &HitList<Owner>,
    pub gather: Gather<'a, T, W::Id, Owner>,
}

impl<W: RayWorld + ?Sized, T, Owner: Copy + Eq> Resolver<'_, W, T, Owner> {
    /// `events` holds the possible parries, and is left holding what happened.
    pub fn resolve(&self, strikers: &mut [T], events: &mut Events<W::Id, Owner>) {
        for (index, striker) in strikers.iter().enumerate() {
            let (hit_list, first) = ((self.read_hit_list)(striker), events.len());
            self.find(
                index,
                striker,
                0.0,
                &|owner| owner.is_none_or(|owner| !hit_list.has_struck(owner)),
                events,
            );
            for &(struck, since) in &hit_list.struck {
                if let Some(start) = hit_list.ready_at(since, self.seconds) {
                    self.find(index, striker, start, &|owner| owner == Some(struck), events);
                }
            }
            snap_ties(&mut events[first..]);
        }
        self.sort(events);

        // `events[..done]` has happened, and `events[next..]` may yet.
        let (mut done, mut next) = (0, 0);
        while let Some(&event) = events.get(next) {
            next += 1;
            let hit_list = (self.read_hit_list)(&strikers[event.swing]);
            let repeats = hit_list.settings.repeat_after.is_some();
            let is_spent =
                !repeats && event.kind.owner().is_some_and(|owner| hit_list.has_struck(owner));
            if is_spent || !self.happens(strikers, &event) {
                continue;
            }
            events[done] = MeleeEvent { velocity: self.per_second(event.velocity), ..event };
            done += 1;
            let Some(owner) = event.kind.owner() else { continue };
            if repeats {
                // Its later contacts with this owner are found again, from when it may strike.
                let mut position = 0;
                events.retain(|other| {
                    position += 1;
                    position <= next
                        || other.swing != event.swing
                        || other.kind.owner() != Some(owner)
                });
            }
            let striker = &mut strikers[event.swing];
            if let Some(start) =
                (self.hit_list)(striker).strike(owner, event.fraction, self.seconds)
            {
                self.find(event.swing, striker, start, &|other| other == Some(owner), events);
                self.sort(&mut events[next..]);
            }
        }
        events.truncate(done);
    }

    /// Appends contacts with the targets whose owner `wanted` accepts, and with blockers if it accepts `None`.
    fn find(
        &self,
        index: usize,
        striker: &T,
        start: f32,
        wanted: &dyn Fn(Option<Owner>) -> bool,
        events: &mut Events<W::Id, Owner>,
    ) {
        let outcome = |collider| match (self.role)(index, collider) {
            Role::Target(owner) => {
                wanted(Some(owner)).then_some(Outcome::Struck { collider, owner })
            }
            Role::Blocker => wanted(None).then_some(Outcome::Blocked { collider }),
            Role::Ignored => None,
        };
        let first = events.len();
        (self.gather)(striker, start, &outcome, events);
        for event in &mut events[first..] {
            event.swing = index;
        }
    }

    /// Whether the event's swing is still going. If the event ends it, it is cut short.
    fn happens(&self, strikers: &mut [T], event: &MeleeEvent<W::Id, Owner>) -> bool {
        let going = (self.read_hit_list)(&strikers[event.swing]).cut.is_none();
        match event.kind {
            Outcome::Blocked { .. } if going => {
                (self.hit_list)(&mut strikers[event.swing]).cut = Some(event.fraction)
            }
            Outcome::Parried { by } => {
                // Simultaneous parries all happen, so that the order of the swings does not matter.
                let can_parry = |index: usize| {
                    let hit_list = (self.read_hit_list)(&strikers[index]);
                    hit_list.cut.is_none_or(|cut| hit_list.parried && cut == event.fraction)
                };
                let happens = can_parry(event.swing) && can_parry(by);
                for index in [event.swing, by].into_iter().filter(|_| happens) {
                    let hit_list = (self.hit_list)(&mut strikers[index]);
                    (hit_list.cut, hit_list.parried) = (Some(event.fraction), true);
                }
                return happens;
            }
            _ => {}
        }
        going
    }

    fn sort(&self, events: &mut [MeleeEvent<W::Id, Owner>]) {
        // In a tie a blocker wins, so that nothing is struck through a wall that it touches.
        let last_resort = |event: &MeleeEvent<W::Id, Owner>| {
            let by = if let Outcome::Parried { by } = event.kind { by } else { 0 };
            let key = event.kind.collider().map(|id| self.world.key(id));
            (event.kind.owner().is_some(), key, event.swing, by)
        };
        events.sort_unstable_by(|a, b| {
            let order = a.fraction.total_cmp(&b.fraction).then(a.reach.total_cmp(&b.reach));
            order.then_with(|| last_resort(a).cmp(&last_resort(b)))
        });
    }

    fn per_second(&self, per_step: glam::Vec3) -> glam::Vec3 {
        if self.seconds == 0.0 {
            return glam::Vec3::ZERO;
        }
        (per_step.as_dvec3() / f64::from(self.seconds))
            .clamp_length_max(MAX_COORDINATE.into())
            .as_vec3()
    }
}

/// Gives contacts that differ only by the accuracy of the sweep the very same fraction.
fn snap_ties<Id, Owner>(events: &mut [MeleeEvent<Id, Owner>]) {
    events.sort_unstable_by(|a, b| {
        a.fraction.total_cmp(&b.fraction).then(a.reach.total_cmp(&b.reach))
    });
    let mut first = f32::NEG_INFINITY;
    for event in events {
        let lag = event.fraction - first;
        if lag <= LONGEST_MELEE_TIE && lag * event.velocity.length() <= MELEE_TIE {
            event.fraction = first;
        }
        first = event.fraction;
    }
}
