//! The one way that a projectile moves along what it touches: collide and slide, as a character's mover does.
//!
//! The goal is projected onto the planes of the [contacts](super::contacts), and the ball is swept to that place.
//! The projection only chooses where to go. It is the sweep that keeps the ball on its side of every surface:
//! the ball is swept against what it starts clear of, and its centre against the rest.

use core::cell::Cell;
use core::ops::ControlFlow;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::ball::Ball;
use super::contacts::{Contact, Contacts, SAME_SUPPORT, TOO_NEAR};
use super::listeners::Waypoint;
use super::notes::Support;
use super::simulation::NESTING;
use crate::base::limits::MAX_DIVISIONS;

use crate::base::tolerance::{accuracy_at, longest_standoff, skin_at};
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::sweep::Sweep;
use crate::geometry::sweep::contact::ContactCollector;
use crate::geometry::sweep::swept_capsule::SweptCapsule;
use crate::world::{ShapeWorld, keep_first};

/// Surfaces that close on a ball may squeeze it out at up to this many times their own speed. In a sharper wedge it is
/// pinned.
pub(super) const SQUIRT: f64 = 3.0;

/// A ball that has no room for its whole skin makes do with this share of it. With less than that it is pinned.
const THINNEST_SKIN: f64 = 0.25;

/// Moving surfaces must stay at least this share of a skin from the ball's centre, or the ball is pinned.
const LEAST_ROOM: f64 = 0.1;

/// A push that has met this many surfaces is in a corner. The ball stays there, or is pinned if it does not fit.
const MAX_SURFACES: u32 = 8;

/// The most moves in one push.
const MAX_MOVES: usize = 4096;

/// The surface that is in a ball's way, if any.
pub(super) type Blocker<Id> = Option<Hit<Id>>;

/// A move that a sweep has shown to be clear.
pub(super) struct Move<Id> {
    /// Where the move ends. `share` is how much of the time to the goal it takes.
    pub to: Waypoint,
    pub share: f64,
    /// The surface that ends the move, if any.
    pub hit: Option<Hit<Id>>,
}

/// Where a ball had no more room, and between what.
pub(super) struct Pinned<'a, Id> {
    pub at: Waypoint,
    pub contacts: Contacts<'a, Id>,
    /// Any other surface that is in its only way out.
    pub blocker: Blocker<Id>,
}

/// A hit of the ball's centre, moved halfway back so that the centre never ends on the surface.
fn short_of<Id>(hit: Hit<Id>) -> Hit<Id> {
    Hit { fraction: 0.5 * hit.fraction, ..hit }
}

impl<Id> Contact<'_, Id> {
    /// The places that are at least `gap` from this contact's plane at the time `end`. They are given as displacements
    /// from where the ball was when the contact was found.
    pub fn half_space(&self, (from, start): Waypoint, end: f64, gap: f64) -> HalfSpace {
        let normal = self.frame.rotate(self.normal, start, end).normalize();
        let on_plane = self.frame.carry(from + self.normal * (gap - self.gap), start, end);
        HalfSpace::through(on_plane - from, normal)
    }

    fn faces_like(&self, normal: Vec3) -> bool {
        self.has_plane() && self.normal.dot(normal.as_dvec3()) >= SAME_SUPPORT
    }

    /// How much nearer to this contact's plane a straight move by `delta` is at its middle than at its ends. It is zero
    /// unless the plane turns.
    fn dip(&self, from: Waypoint, delta: DVec3, end: f64) -> f64 {
        let gap_at = |share: f64| {
            let plane = self.half_space(from, from.1 + (end - from.1) * share, 0.0);
            plane.normal.dot(delta * share) - plane.offset
        };
        if self.frame.moves() { 0.5 * (self.gap + gap_at(1.0)) - gap_at(0.5) } else { 0.0 }
    }
}

impl<'a, W: ShapeWorld + ?Sized> Ball<'a, '_, W> {
    /// Moves the ball toward `goal` along its `contacts` at `from`, as far as the next surface that `also` accepts. It
    /// is an error if the ball is pinned, and the error holds any other surface that blocks the way out.
    pub fn advance(
        &self,
        (from, goal): (Waypoint, Waypoint),
        contacts: &[Contact<W::Id>],
        also: &dyn Fn(W::Id) -> bool,
    ) -> Result<Move<W::Id>, Blocker<W::Id>> {
        let (skin, radius) = (skin_at(from.0), self.radius_at(from.0));
        let planes = || contacts.iter().filter(|contact| contact.has_plane());
        let time_at =
            |share: f64| if share < 1.0 { from.1 + (goal.1 - from.1) * share } else { goal.1 };
        // A sweep cannot start from an overlap, so a slimmer ball is swept, which starts clear of every contact.
        let nearest = radius + planes().map(|contact| contact.gap).fold(skin, f64::min);
        let slim = (nearest - TOO_NEAR * skin).clamp(0.5 * nearest.min(radius), radius);
        let (leeway, shortest) =
            (0.5 * (nearest - slim), self.clock.seconds / MAX_DIVISIONS as f64);
        let mut share = 1.0;
        let keep = &|id| also(id) && (self.keep)(id);
        let (delta, hit) = loop {
            let (wish, end) = ((goal.0 - from.0) * share, time_at(share));
            let carried =
                || planes().map(|contact| contact.frame.carry(from.0, from.1, end) - from.0);
            let closing = carried().map(|delta| delta.distance(wish)).fold(0.0, f64::max);
            let overlap = planes().map(|contact| -contact.gap).fold(0.0, f64::max);
            let farthest = longest_standoff(from.0) + SQUIRT * (closing + overlap);
            let project = |gap: &dyn Fn(&Contact<W::Id>) -> f64| {
                let bounds: HalfSpaces =
                    planes().map(|it| it.half_space(from, end, gap(it))).collect();
                Some(bounds.project(wish)?.point).filter(|delta| delta.distance(wish) <= farthest)
            };
            let squeezed = |it: &Contact<W::Id>| it.gap.min(THINNEST_SKIN * skin);
            match project(&|_| skin).or_else(|| project(&squeezed)) {
                Some(delta)
                    if end - from.1 <= shortest
                        || planes().all(|it| it.dip(from, delta, end) <= leeway) =>
                {
                    let hit = self.first_hit([from, (from.0 + delta, end)], slim, contacts, keep);
                    // During a wide turn the ball can dip into a plane at any point. A slimmed ball has no room to
                    // spare for that, so it tries a shorter move.
                    let dips = |hit: Hit<W::Id>| {
                        planes().any(|it| {
                            it.frame.moves() && it.hit.id == hit.id && it.faces_like(hit.normal)
                        })
                    };
                    if slim == radius || end - from.1 <= shortest || !hit.is_some_and(dips) {
                        break (delta, hit);
                    }
                }
                // A plane stands for its surface only near the ball, so a shorter move may find that there is room.
                None if closing <= (0.25 * radius).max(skin) || end <= from.1 => return Err(None),
                _ => {}
            }
            share *= 0.5;
        };
        // The centre must stay far enough from a moving surface to be clearly on one side of it.
        if let Some(hit) = hit
            && nearest < LEAST_ROOM * skin
            && planes().any(|contact| contact.frame.moves())
        {
            return Err(Some(hit));
        }
        let fraction = hit.map_or(1.0, |hit| hit.fraction.into());
        Ok(Move {
            to: (from.0 + delta * fraction, time_at(share * fraction)),
            share: share * fraction,
            hit,
        })
    }

    /// Takes the ball as near to `goal` as it can get, and clear of everything. The game is not asked about the
    /// surfaces on the way.
    pub fn push(
        &self,
        (mut from, mut goal): (Waypoint, Waypoint),
        supports: &[Support],
    ) -> Result<DVec3, Pinned<'a, W::Id>> {
        let (mut supports, mut surfaces) = (SmallVec::<[Support; 8]>::from_slice(supports), 0);
        for _ in 0..MAX_MOVES {
            let contacts = self.contacts(from, &supports);
            let Move { to, share, hit } = match self.advance((from, goal), &contacts, &|_| true) {
                Ok(clear) => clear,
                Err(blocker) => return Err(Pinned { at: from, contacts, blocker }),
            };
            if share == 1.0 && hit.is_none() && to.1 == goal.1 {
                return Ok(to.0);
            }
            let turned = |it: &Contact<W::Id>| Hit {
                normal: it.frame.rotate(it.normal, from.1, to.1).as_vec3(),
                ..it.hit
            };
            let solid = contacts.iter().filter(|it| it.has_plane()).map(turned);
            supports = solid
                .chain(hit)
                .map(|hit| Support::at(self.world.key(hit.id), hit.normal))
                .collect();
            surfaces += u32::from(hit.is_some());
            if surfaces >= MAX_SURFACES {
                let is_sunk = |it: &Contact<W::Id>| it.has_plane() && it.gap < -accuracy_at(from.0);
                if contacts.iter().any(is_sunk) {
                    return Err(Pinned { at: from, contacts, blocker: hit });
                }
                if goal.1 == to.1 {
                    return Ok(to.0);
                }
                goal.0 = contacts.first().map_or(to.0, |it| it.frame.carry(to.0, to.1, goal.1));
            }
            from = to;
        }
        Err(Pinned { at: from, contacts: self.contacts(from, &supports), blocker: None })
    }

    /// The first surface on a path. The surfaces of the `contacts` are tested only against a ball of the radius `slim`.
    fn first_hit(
        &self,
        path: [Waypoint; 2],
        slim: f64,
        contacts: &[Contact<W::Id>],
        keep: &dyn Fn(W::Id) -> bool,
    ) -> Option<Hit<W::Id>> {
        let (radius, (mut hit, is_sunk)) =
            (self.radius_at(path[0].0), self.sweep(path, slim, keep, &|_| true));
        if is_sunk {
            let center = self.sweep(path, 0.0, &|id| keep(id) && !self.is_marked(id), &|_| true).0;
            keep_first(self.world, &mut hit, center.map(short_of));
        }
        let needs_rays = !self.world.shows_every_shape()
            && (path[0].0 != path[1].0 || self.world.knows_motion());
        let by_rays = |radius, counts: &dyn Fn(Vec3) -> bool| {
            needs_rays.then(|| self.sweep_by_rays(path, radius, keep, counts)).flatten()
        };
        keep_first(self.world, &mut hit, by_rays(slim, &|_| true));
        if slim < radius {
            // New surfaces meet the whole ball, or each would leave it less room than the last.
            let is_new = |normal| !contacts.iter().any(|it| it.faces_like(normal));
            let shown = self.sweep(path, radius, keep, &|hit| is_new(hit.normal)).0;
            keep_first(self.world, &mut hit, shown);
            keep_first(self.world, &mut hit, by_rays(radius, &is_new));
        }
        hit
    }

    /// Sweeps a ball of `radius`, and gives its first hit that `counts`, on a part that it starts clear of. It also
    /// says whether the ball starts in a collider that it has not been let into.
    fn sweep(
        &self,
        [from, to]: [Waypoint; 2],
        radius: f64,
        keep: &dyn Fn(W::Id) -> bool,
        counts: &dyn Fn(&Hit) -> bool,
    ) -> (Option<Hit<W::Id>>, bool) {
        let is_sunk = Cell::new(false);
        let (swept, span) =
            (SweptCapsule::ball(from.0, to.0, radius), self.clock.span(from.1, to.1));
        let mut first = ContactCollector::new();
        self.world.visit(swept.bounds().to_aabb(), &mut |collider| {
            let can_meet =
                from.0 != to.0 || collider.track().is_some() || !collider.motion.is_still();
            if can_meet && keep(collider.id) {
                let counts = |hit: &Hit| {
                    let is_inside = hit.face == Face::Inside;
                    is_sunk.set(is_sunk.get() || (is_inside && !self.is_marked(collider.id)));
                    !is_inside && counts(hit)
                };
                let contact = collider.with_id(()).contact_in_pieces(
                    &swept.into(),
                    span,
                    first.limit(),
                    Some(&|_, test| test().filter(|contact| counts(&contact.hit))),
                );
                let contact = contact.filter(|contact| counts(&contact.hit));
                first.offer(collider.id, self.world.key(collider.id), contact);
            }
            ControlFlow::Continue(())
        });
        (first.finish(), is_sunk.get())
    }

    /// The same among colliders that show no shape. Rays find a surface only to the crate's accuracy, so the ball may
    /// seem to start in one. Such a collider is tested against a ball that is slimmer by that accuracy, or failing that
    /// against the centre alone. So is one whose first hit has a normal that `counts` rejects.
    fn sweep_by_rays(
        &self,
        [from, to]: [Waypoint; 2],
        radius: f64,
        keep: &dyn Fn(W::Id) -> bool,
        counts: &dyn Fn(Vec3) -> bool,
    ) -> Option<Hit<W::Id>> {
        let is_ahead = |hit: &Hit<W::Id>| hit.face != Face::Inside && counts(hit.normal);
        let ray = self.clock.ray(from, to);
        let ball = |radius: f64| Sweep::ball(ray.from, ray.to, radius as f32).during(ray.span());
        let (slimmer, mut first) = ((radius - accuracy_at(from.0)).max(0.5 * radius), None);
        let mut touched = SmallVec::<[W::Id; NESTING]>::new();
        loop {
            let is_new =
                |id| self.world.collider(id).is_none() && !touched.contains(&id) && keep(id);
            match self.world.sweep(&ball(radius), &is_new) {
                Some(hit) if !is_ahead(&hit) && !touched.contains(&hit.id) => {
                    let is_own = &|id| id == hit.id;
                    let center = || self.world.cast(&ray, is_own).filter(is_ahead).map(short_of);
                    keep_first(
                        self.world,
                        &mut first,
                        self.world.sweep(&ball(slimmer), is_own).filter(is_ahead).or_else(center),
                    );
                    touched.push(hit.id);
                }
                hit => {
                    keep_first(self.world, &mut first, hit);
                    return first;
                }
            }
        }
    }
}
