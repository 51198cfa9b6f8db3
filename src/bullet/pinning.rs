//! A projectile that has no room between two surfaces. Only the game can know which of them may pass over it.

use core::ops::ControlFlow;

use glam::DVec3;

use super::ball::Ball;
use super::contacts::{CONTACT_RANGE, Contact};
use super::event::Expiry;
use super::listeners::Waypoint;
use super::mover::{Blocker, Pinned};
use super::notes::Support;
use super::response::Response;
use super::simulation::{Ended, Fate, GOES_ON, Projectile, Simulation};
use crate::base::tolerance::skin_at;
use crate::world::ShapeWorld;

/// Two surfaces press against each other if the cosine between their normals is under this. A floor and a wall do not.
const OPPOSED: f64 = -0.05;

impl<'a, W: ShapeWorld + ?Sized, T: Clone> Simulation<'a, W, T> {
    /// Gives `work` the bullet as a ball, to move or to look around.
    pub fn with_ball<R>(
        &self,
        bullet: &Projectile<W::Id, T>,
        work: impl FnOnce(&Ball<'a, '_, W>) -> R,
    ) -> R {
        let (keep, marks) = (&|id| self.can_meet(bullet, id), &self.cache.marks[..]);
        work(&Ball { world: self.world, clock: self.clock, radius: self.own_radius(), keep, marks })
    }

    /// [Pushes](Ball::push) the bullet along a path and clear of any `surface` that it has just met, unless it is
    /// crushed on the way.
    pub fn push(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        (mut from, goal): (Waypoint, Waypoint),
        surface: Option<Support>,
    ) -> ControlFlow<Ended, DVec3> {
        // A wall that a grenade was thrown from within is marked too. Nothing may shove the grenade on through that
        // wall, so a push that meets no new surface ignores marks.
        let heeds_marks = surface.is_some() || !self.cache.single.has_touched;
        loop {
            let push = |ball: &Ball<'a, '_, W>| {
                Ball { marks: if heeds_marks { ball.marks } else { &[] }, ..*ball }.push(
                    (from, goal),
                    if surface.is_some() { surface.as_slice() } else { &self.cache.supports },
                )
            };
            match self.with_ball(bullet, push) {
                Ok(place) => return ControlFlow::Continue(place),
                Err(Pinned { at, contacts, blocker }) => {
                    from = at;
                    // A push may start a moment in the past, and a wall may have moved over that place since.
                    if at.1 >= bullet.time {
                        (bullet.kinematics.position, bullet.time) = at;
                    }
                    self.pin(bullet, &contacts, blocker)?;
                }
            }
        }
    }

    /// Lets one of the surfaces that pin the bullet pass over it, or else ends the bullet as crushed. Those surfaces
    /// are its `contacts`, and any `blocker` that is in its only way out.
    #[cold]
    pub fn pin(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        contacts: &[Contact<'a, W::Id>],
        blocker: Blocker<W::Id>,
    ) -> Fate {
        let (position, time) = bullet.here();
        let blocker = blocker.map(|hit| {
            let (normal, frame) = (hit.normal.as_dvec3(), self.frame_of(hit.id));
            Contact { hit, normal, gap: 0.0, frame, support: None }
        });
        let planes = || contacts.iter().chain(&blocker).filter(|contact| contact.has_plane());
        if let Some(soft) = planes().find(|contact| self.hitbox(contact.hit.id, time).is_some()) {
            self.let_over(soft.hit.id);
            return GOES_ON;
        }
        let velocity = |contact: &Contact<W::Id>| contact.frame.velocity(position, time);
        let across = |side: &Contact<'a, W::Id>| {
            let others = planes().filter(|other| other.hit.id != side.hit.id);
            others
                .min_by(|a, b| a.normal.dot(side.normal).total_cmp(&b.normal.dot(side.normal)))
                .copied()
                .unwrap_or(*side)
        };
        let mut sides: smallvec::SmallVec<[_; 6]> =
            planes().map(|side| (side, across(side))).collect();
        if sides.iter().any(|(side, other)| side.normal.dot(other.normal) < OPPOSED) {
            sides.retain(|(side, other)| side.normal.dot(other.normal) < OPPOSED);
        }
        // The game is first asked about the surface that moves against the others.
        let order = |side: &Contact<W::Id>| {
            let against: f64 = planes().map(|other| velocity(other).distance(velocity(side))).sum();
            (against as f32, velocity(side).length() as f32)
        };
        while let Some(index) = (0..sides.len())
            .reduce(|a, b| if order(sides[b].0) > order(sides[a].0) { b } else { a })
        {
            let (side, other) = sides[index];
            sides.retain(|(next, _)| next.hit.id != side.hit.id);
            let (response, impact) =
                self.consult(bullet, (side.hit, &side.frame), Some(other.hit.id));
            if response == Response::Pass {
                self.report(bullet, impact);
                self.let_over(side.hit.id);
                return GOES_ON;
            }
        }
        self.expire(bullet, Expiry::Crushed)
    }

    /// The bullet does not meet this collider again until it has been clear of it.
    pub fn let_over(&mut self, id: W::Id) {
        let key = self.world.key(id);
        self.cache.passing_over.push(key);
        self.cache.supports.retain(|support| support.key != key);
    }

    /// Forgets the colliders that have passed over the bullet and are now clear of it.
    pub fn drop_passed_over(&mut self, bullet: &Projectile<W::Id, T>) {
        let (world, clock, radius) = (self.world, self.clock, self.own_radius());
        self.cache.passing_over.retain(|&key| {
            let ball = Ball { world, clock, radius, keep: &|id| world.key(id) == key, marks: &[] };
            ball.is_near_anything(
                bullet.here(),
                CONTACT_RANGE * skin_at(bullet.kinematics.position),
            )
        });
    }
}
