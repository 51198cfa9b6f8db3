//! A bullet meets an owner once: the game's one answer holds for all of their hitboxes, and the one impact names
//! the best-ranked hitbox that the bullet reaches.

use core::ops::{ControlFlow, Range};

use glam::DVec3;
use smallvec::SmallVec;

use super::event::Happening;
use super::notes::{MetOwner, OpenImpact, Owed};
use super::response::{Material, Response};
use super::simulation::{NESTING, Projectile, Simulation};
use crate::geometry::aabb::DAabb;
use crate::geometry::clip::{Coverage, Segment};
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::rank::Attack;
use crate::world::{Hitbox, OwnerId, ShapeWorld, hits};

/// Metres past the last of an owner's hitboxes that it has met, within which a bullet looks for more as a step ends.
const OWNER_REACH: f64 = 4.0;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    #[inline]
    pub fn hitbox(&self, id: W::Id, time: f64) -> Option<Hitbox> {
        self.world.hitbox_at(id, self.clock.fraction(time))
    }

    /// The game's earlier answer, if the bullet has already been let into the owner of `hit`. If this hitbox has the
    /// best rank so far, the impact that was reported is changed to name it.
    pub fn answer_for(
        &mut self,
        bullet: &Projectile<W::Id, T>,
        hit: &Hit<W::Id>,
        owner: OwnerId,
    ) -> Option<Response> {
        let material = self.cache.met.iter().find(|met| met.owner == owner)?.material;
        if let Some(index) = self.open_impacts.iter().rposition(|open| open.met.owner == owner) {
            self.open_impacts[index].flown = bullet.kinematics.flown;
            let hit = self.ranked(
                bullet,
                hit,
                (bullet.kinematics.position, self.way_through(bullet, hit.id, hit.point.into())),
            );
            self.rename(self.open_impacts[index].event, &hit, bullet.time);
        }
        Some(material.map_or(Response::Pass, Response::Pierce))
    }

    /// Notes the answer to the impact that has just been reported.
    pub fn remember(&mut self, bullet: &Projectile<W::Id, T>, owner: OwnerId, response: Response) {
        let material = match response {
            Response::Pass => None,
            Response::Pierce(material) => Some(material),
            _ => return,
        };
        let met = MetOwner { owner, material };
        self.cache.met.push(met);
        self.open_impacts.push(OpenImpact {
            met,
            event: self.events.len() - 1,
            flown: bullet.kinematics.flown,
        });
    }

    /// The bullet's unit direction, relative to the point of a collider that is at `point`.
    pub fn way_through(&self, bullet: &Projectile<W::Id, T>, id: W::Id, point: DVec3) -> DVec3 {
        (bullet.kinematics.velocity - self.frame_of(id).velocity(point, bullet.time))
            .normalize_or_zero()
    }

    /// The same hit, naming the hitbox that it counts as by rank if the bullet goes straight on from `start` along
    /// `way`.
    pub fn ranked(
        &self,
        bullet: &Projectile<W::Id, T>,
        hit: &Hit<W::Id>,
        (start, way): (DVec3, DVec3),
    ) -> Hit<W::Id> {
        let (hitbox, most) = (
            &|id| self.hitbox(id, bullet.time),
            (self.clock.range - bullet.kinematics.flown).max(0.0),
        );
        let attack = Attack {
            world: self.world,
            instant: self.clock.fraction(bullet.time),
            way,
            most,
            hitbox,
        };
        attack.counts_as(*hit, &mut |metres, only| {
            self.cast_ahead(bullet, (start, way), metres, only)
        })
    }

    /// The first hit between two distances along a line, with the world frozen, and its distance.
    fn cast_ahead(
        &self,
        bullet: &Projectile<W::Id, T>,
        (start, way): (DVec3, DVec3),
        metres: Range<f64>,
        only: &dyn Fn(W::Id) -> bool,
    ) -> Option<(Hit<W::Id>, f64)> {
        let [from, to] =
            [metres.start, metres.end].map(|metres| (start + way * metres, bullet.time));
        let hit = self.cast_ball(&self.clock.ray(from, to), bullet.radius, &|id| {
            only(id) && (self.keep)(bullet.payload, id)
        })?;
        Some((hit, metres.start + (metres.end - metres.start) * f64::from(hit.fraction)))
    }

    /// Makes the impact at this place among the events name the hitbox of `reached`, if that has the higher rank.
    fn rename(&mut self, event: usize, reached: &Hit<W::Id>, time: f64) {
        if let Some(new) = self.hitbox(reached.id, time)
            && let Happening::Impact { hit, hitbox: Some(old), .. } = &mut self.events[event].kind
            && new.rank > old.rank
        {
            (hit.id, hit.part, *old) = (reached.id, reached.part, new);
        }
    }

    /// A step may end between a hand and the head behind it. The impact is this step's, so it names what the bullet
    /// will reach if everything goes on as it is.
    pub fn close_impacts(&mut self, bullet: &Projectile<W::Id, T>) {
        while let Some(OpenImpact { met, event, flown }) = self.open_impacts.pop() {
            let reach = (OWNER_REACH + flown).min(self.clock.range) - bullet.kinematics.flown;
            if reach <= 0.0 || !self.cache.met.contains(&met) {
                continue;
            }
            let is_theirs =
                |id| self.hitbox(id, bullet.time).is_some_and(|hitbox| hitbox.owner == met.owner);
            let (theirs, position) =
                (self.hitboxes_near(bullet, reach, &is_theirs), bullet.kinematics.position);
            let mut reached = SmallVec::<[Hit<W::Id>; NESTING]>::new();
            for &(id, center) in theirs.iter().filter(|(id, _)| !self.is_marked(*id)) {
                let line = (position, self.way_through(bullet, id, center));
                let in_the_way =
                    |other| other == id || !(is_theirs(other) || self.is_marked(other));
                if let Some((hit, metres)) = self.cast_ahead(bullet, line, 0.0..reach, &in_the_way)
                    && hit.id == id
                    && met.material.is_none_or(|it| {
                        self.gets_through(bullet, (id, center), metres, (&theirs, &it))
                    })
                {
                    reached.push(self.ranked(bullet, &hit, (position + line.1 * metres, line.1)));
                }
            }
            reached.iter().for_each(|hit| self.rename(event, hit, bullet.time));
        }
    }

    /// The hitboxes within `reach` of the bullet that are `wanted`, each with a point of it.
    fn hitboxes_near(
        &self,
        bullet: &Projectile<W::Id, T>,
        reach: f64,
        wanted: &dyn Fn(W::Id) -> bool,
    ) -> SmallVec<[(W::Id, DVec3); NESTING]> {
        let (mut found, position) = (SmallVec::<[_; NESTING]>::new(), bullet.kinematics.position);
        self.world.visit(
            DAabb::between(position, position).padded(reach).to_aabb(),
            &mut |collider| {
                found.extend(
                    wanted(collider.id)
                        .then(|| (collider.id, collider.motion.end().translation.as_dvec3())),
                );
                ControlFlow::Continue(())
            },
        );
        if !self.world.shows_every_shape() {
            let ahead = position + bullet.kinematics.velocity.normalize_or_zero() * reach;
            for hit in hits(self.world, &Ray::new(position.as_vec3(), ahead.as_vec3()), wanted) {
                found.extend(
                    found
                        .iter()
                        .all(|known| known.0 != hit.id)
                        .then_some((hit.id, hit.point.into())),
                );
            }
        }
        // The order of a visit must not decide between two of one rank.
        found.sort_unstable_by_key(|&(id, _)| self.world.key(id));
        found
    }

    /// Whether the bullet can go this many `metres` toward one of an owner's hitboxes, piercing the others on the way.
    fn gets_through(
        &self,
        bullet: &Projectile<W::Id, T>,
        (id, center): (W::Id, DVec3),
        metres: f64,
        (theirs, material): (&[(W::Id, DVec3)], &Material),
    ) -> bool {
        let relative = bullet.kinematics.velocity - self.frame_of(id).velocity(center, bullet.time);
        let (most, instant) = (f64::from(material.max_thickness), self.clock.fraction(bullet.time));
        let line = &Segment::frozen(
            bullet.kinematics.position,
            relative.normalize_or_zero(),
            -most..metres + 2.0 * most,
            instant,
        );
        let (mut entered, mut ahead) = (Coverage::default(), Coverage::default());
        for &(other, _) in
            theirs.iter().filter(|(other, _)| *other != id && (self.keep)(bullet.payload, *other))
        {
            self.clip(other, |clipper| {
                clipper.each_stretch(line, &mut |stretch| {
                    let Range { start, end } = stretch.range(line);
                    if start < metres && end > 0.0 {
                        entered.add(start..end);
                        ahead.add(start.max(0.0)..end.min(metres));
                    }
                });
            });
        }
        let speed = Owed::paid(self.cache.single.owed, relative.length());
        entered.runs().iter().all(|run| run.end - run.start <= most)
            && ahead.total() * f64::from(material.loss_per_metre) < speed
    }
}
