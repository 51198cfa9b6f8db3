//! Resolves a step's candidate contacts, in time order, into the events that happen.
//!
//! All the swings are resolved together, so a blade that a wall has stopped parries nothing later,
//! and one that has been parried strikes nothing later.

use core::ops::Range;

use glam::Vec3;

use super::candidates::{Candidates, Events};
use super::event::{MeleeEvent, Outcome, Reaction, Role, Ticket};
use super::ground::Ground;
use super::hit_list::HitList;
use super::queue::{self, Queue};
use super::scrapes::{MAX_SCRAPES, Scrape};
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{LONGEST_MELEE_TIE, MELEE_TIE};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::RayWorld;
use crate::world::rank::Attack;

/// What is stepped: some swings, or a tracker.
pub(super) trait Strikers<W: RayWorld + ?Sized, Owner> {
    fn count(&self) -> usize;

    fn hit_list(&self, index: usize) -> &HitList<Owner>;

    fn hit_list_mut(&mut self, index: usize) -> &mut HitList<Owner>;

    /// Finds one's contacts from a fraction of the step on.
    fn gather(&self, index: usize, world: &W, start: f32, found: &mut Candidates<W::Id, Owner>);

    /// How many metres the place that made `contact` can be carried on as it was going.
    fn reach_onward(&self, contact: &MeleeEvent<W::Id, Owner>) -> f64;

    /// Finds what its part meets between two such distances, with the world frozen. The fractions are of
    /// that stretch.
    fn gather_onward(
        &self,
        contact: &MeleeEvent<W::Id, Owner>,
        world: &W,
        metres: Range<f64>,
        found: &mut Candidates<W::Id, Owner>,
    );

    /// Where the wielder and the hilt are at `contact`, if that is known.
    fn wielder_and_hilt(&self, contact: &MeleeEvent<W::Id, Owner>) -> Option<[Vec3; 2]>;
}

/// The game's answer to a contact.
pub(super) type React<'a, Id, Owner> = dyn FnMut(&MeleeEvent<Id, Owner>) -> Reaction + 'a;

pub(super) struct Resolver<'a, W: RayWorld + ?Sized, S, Owner> {
    pub strikers: &'a mut S,
    pub world: &'a W,
    pub seconds: f32,
    pub role: &'a dyn Fn(usize, W::Id) -> Role<Owner>,
    pub react: &'a mut React<'a, W::Id, Owner>,
}

impl<W: RayWorld + ?Sized, S: Strikers<W, Owner>, Owner: Copy + Eq> Resolver<'_, W, S, Owner> {
    /// `events` holds the possible parries, and is left holding what happened.
    pub fn resolve(mut self, events: &mut Events<W::Id, Owner>) {
        for index in 0..self.strikers.count() {
            let (hit_list, first) = (self.strikers.hit_list(index), events.len());
            self.find(
                index,
                0.0,
                &|owner| owner.is_none_or(|owner| !hit_list.has_struck(owner)),
                events,
            );
            for &(struck, since) in &hit_list.struck {
                if let Some(start) = hit_list.ready_at(since, self.seconds) {
                    self.find(index, start, &|owner| owner == Some(struck), events);
                }
            }
            snap_ties(&mut events[first..]);
        }
        let world = self.world;
        let key = |id| world.key(id);
        let mut queue = Queue::new(events, &key);
        while let Some(event) = queue.pop() {
            let hit_list = self.strikers.hit_list(event.swing);
            // A strike or a scrape outdates what was found before it, which is then searched for again.
            match (event.kind, event.ticket) {
                (Outcome::Parried { by }, _) => self.clash(&event, by, &mut queue),
                _ if hit_list.step.cut.is_some() => {}
                (Outcome::Struck { collider, owner }, Ticket::Found { start, .. })
                    if hit_list.open_from(owner, self.seconds) == Some(start) =>
                {
                    self.strike(event, collider, owner, &mut queue);
                }
                (Outcome::Blocked { collider }, Ticket::Found { scrapes, .. })
                    if scrapes == hit_list.step.scrapes =>
                {
                    self.block(&event, collider, &mut queue);
                }
                _ => {}
            }
        }
        queue.finish();
    }

    /// Appends contacts with the targets whose owner `wanted` accepts, and with blockers if it accepts `None`.
    fn find(
        &self,
        index: usize,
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
        let (hit_list, first) = (self.strikers.hit_list(index), events.len());
        self.strikers.gather(
            index,
            self.world,
            start,
            &mut Candidates::new(&outcome, &hit_list.scrapes, events),
        );
        for event in &mut events[first..] {
            (event.swing, event.ticket) =
                (index, Ticket::Found { start, scrapes: hit_list.step.scrapes });
        }
    }

    /// Asks the game, and reports the event as it is if the swing stops, or as any `going_on` if it goes on.
    fn decide(
        &mut self,
        event: &MeleeEvent<W::Id, Owner>,
        going_on: Option<Outcome<W::Id, Owner>>,
        queue: &mut Queue<W::Id, Owner>,
    ) -> Reaction {
        let per_second = event.velocity.as_dvec3() / f64::from(self.seconds);
        let shown = MeleeEvent {
            velocity: if self.seconds == 0.0 {
                Vec3::ZERO
            } else {
                per_second.clamp_length_max(MAX_COORDINATE.into()).as_vec3()
            },
            hitbox: event.kind.collider().and_then(|id| self.world.hitbox_at(id, event.fraction)),
            ticket: Ticket::None,
            ..*event
        };
        let is_spent = self.strikers.hit_list(event.swing).step.scrapes as usize >= MAX_SCRAPES;
        let is_block = matches!(event.kind, Outcome::Blocked { .. });
        let reaction = if is_spent && is_block { Reaction::Stop } else { (self.react)(&shown) };
        match reaction {
            Reaction::Stop => {
                self.strikers.hit_list_mut(event.swing).step.cut = Some(event.fraction);
                queue.report(shown);
            }
            Reaction::GoOn => {
                going_on.into_iter().for_each(|kind| queue.report(MeleeEvent { kind, ..shown }))
            }
            Reaction::Ignore => {}
        }
        reaction
    }

    fn strike(
        &mut self,
        mut event: MeleeEvent<W::Id, Owner>,
        collider: W::Id,
        owner: Owner,
        queue: &mut Queue<W::Id, Owner>,
    ) {
        if let Some(wall) = self.clipped(&event) {
            let (kind, point, normal) =
                (Outcome::Blocked { collider: wall.id }, wall.point, wall.normal);
            let blocked = MeleeEvent { kind, point, normal, collider_part: wall.part, ..event };
            let scrapes = &self.strikers.hit_list(event.swing).scrapes;
            let is_new = !scrapes.has_part(self.world.key(wall.id), wall.part);
            match self.decide(
                &blocked,
                is_new.then_some(Outcome::Scraped { collider: wall.id }),
                queue,
            ) {
                Reaction::Ignore => {}
                Reaction::GoOn if is_new => return self.scrape(&blocked, wall.id, queue),
                _ => return,
            }
        }
        if self.world.hitbox_at(collider, event.fraction).is_some() {
            let hit = self.ranked(&event, collider, owner, queue.events);
            (event.kind, event.collider_part) =
                (Outcome::Struck { collider: hit.id, owner }, hit.part);
        }
        let reaction = self.decide(&event, Some(event.kind), queue);
        if reaction != Reaction::Ignore
            && let Some(start) =
                self.strikers.hit_list_mut(event.swing).strike(owner, event.fraction, self.seconds)
            && reaction == Reaction::GoOn
        {
            self.find(event.swing, start, &|other| other == Some(owner), queue.events);
        }
    }

    /// The blocker between the wielder and `contact`, if one also hides the hilt from them.
    fn clipped(&self, contact: &MeleeEvent<W::Id, Owner>) -> Option<Hit<W::Id>> {
        let [wielder, hilt] = self.strikers.wielder_and_hilt(contact)?;
        let wall_before = |point| {
            let line = Ray::new(wielder, point).during(contact.fraction..contact.fraction);
            self.world.cast(&line, &|id| (self.role)(contact.swing, id) == Role::Blocker)
        };
        wall_before(hilt).and_then(|_| wall_before(contact.point))
    }

    /// The hit that a strike counts as. The end of `scratch` is its working memory.
    fn ranked(
        &self,
        contact: &MeleeEvent<W::Id, Owner>,
        id: W::Id,
        owner: Owner,
        scratch: &mut Events<W::Id, Owner>,
    ) -> Hit<W::Id> {
        let (world, role) = (self.world, |id| (self.role)(contact.swing, id));
        let hit_of = |event: &MeleeEvent<W::Id, Owner>, id| {
            let MeleeEvent { fraction, point, normal, collider_part: part, .. } = *event;
            Hit::new(id, fraction, (point, normal), Face::Unknown, part)
        };
        let mut onward = |metres: Range<f64>, only: &dyn Fn(W::Id) -> bool| {
            let wanted = |collider| {
                (only(collider) && role(collider) != Role::Ignored)
                    .then_some(Outcome::Struck { collider, owner })
            };
            let (scrapes, first) = (&self.strikers.hit_list(contact.swing).scrapes, scratch.len());
            self.strikers.gather_onward(
                contact,
                world,
                metres.clone(),
                &mut Candidates::new(&wanted, scrapes, scratch),
            );
            let next = scratch
                .drain(first..)
                .min_by(|one, other| queue::order(&|id| world.key(id), one, other))?;
            Some((
                hit_of(&next, next.kind.collider()?),
                metres.start + (metres.end - metres.start) * f64::from(next.fraction),
            ))
        };
        let (instant, most) = (contact.fraction, self.strikers.reach_onward(contact));
        let hitbox = &|id| world.hitbox_at(id, instant).filter(|_| role(id) == Role::Target(owner));
        let way = contact.velocity.as_dvec3().normalize_or_zero();
        Attack { world, instant, way, most, hitbox }.counts_as(hit_of(contact, id), &mut onward)
    }

    fn block(
        &mut self,
        event: &MeleeEvent<W::Id, Owner>,
        collider: W::Id,
        queue: &mut Queue<W::Id, Owner>,
    ) {
        if self.decide(event, Some(Outcome::Scraped { collider }), queue) != Reaction::Stop {
            self.scrape(event, collider, queue);
        }
    }

    /// Remembers a surface that the swing goes on along, and finds the blockers after it.
    fn scrape(
        &mut self,
        event: &MeleeEvent<W::Id, Owner>,
        collider: W::Id,
        queue: &mut Queue<W::Id, Owner>,
    ) {
        let (hit_list, key) = (self.strikers.hit_list_mut(event.swing), self.world.key(collider));
        let scrape =
            Scrape { key, part: event.collider_part, point: event.point, normal: event.normal };
        hit_list.scrapes.add(scrape, Ground::around(self.world, collider, &scrape, event.fraction));
        hit_list.step.scrapes += 1;
        self.find(event.swing, event.fraction, &|owner| owner.is_none(), queue.events);
    }

    fn clash(
        &mut self,
        event: &MeleeEvent<W::Id, Owner>,
        by: usize,
        queue: &mut Queue<W::Id, Owner>,
    ) {
        let both = [event.swing, by].map(|index| self.strikers.hit_list(index));
        // Simultaneous parries all happen, so that the order of the swings does not matter.
        if !both
            .iter()
            .all(|side| side.step.cut.is_none_or(|cut| side.step.parried && cut == event.fraction))
        {
            return;
        }
        let is_old = event.fraction == 0.0 && both.iter().any(|side| side.clashing);
        for (side, with) in
            event.reply().into_iter().flat_map(|reply| [(*event, by), (reply, event.swing)])
        {
            let stops = !is_old
                && self.decide(&side, Some(Outcome::Clashed { with }), queue) == Reaction::Stop;
            let state = &mut self.strikers.hit_list_mut(side.swing).step;
            (state.parried, state.clashing) = (state.parried || stops, state.clashing || !stops);
        }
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
