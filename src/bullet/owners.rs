//! A bullet meets an owner once: the game's one answer holds for all of their hitboxes.

use core::ops::Range;

use glam::Vec3;

use super::impact::Arrival;
use super::notes::MetOwner;
use super::response::Response;
use super::simulation::{Projectile, Simulation};
use crate::base::math;
use crate::geometry::hit::Hit;
use crate::geometry::sweep::Sweep;
use crate::world::hitbox::counts_as;
use crate::world::{OwnerId, RayWorld};

impl<W: RayWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// What the game answered, if the bullet has been let into this owner.
    pub fn answer_for(&self, owner: OwnerId) -> Option<Response> {
        let met = self.cache.met.iter().find(|met| met.owner == owner)?;
        Some(met.material.map_or(Response::Pass, Response::Pierce))
    }

    pub fn remember(&mut self, owner: OwnerId, response: Response) {
        match response {
            Response::Pass => self.cache.met.push(MetOwner { owner, material: None }),
            Response::Pierce(material) => {
                self.cache.met.push(MetOwner { owner, material: Some(material) })
            }
            _ => {}
        }
    }

    /// The hit, with the hitbox that it counts as. The bullet is taken straight on, as the hitbox sees it.
    pub fn ranked(&self, bullet: &Projectile<W::Id, T>, arrival: &Arrival<W::Id>) -> Hit<W::Id> {
        let ((position, time), world) = (bullet.here(), self.caster.world);
        let way =
            math::unit_or_any(bullet.kinematics.velocity - arrival.frame.velocity(position, time));
        let mut onward = |metres: Range<f64>, only: &dyn Fn(W::Id) -> bool| {
            let [from, to] =
                [metres.start, metres.end].map(|metres| (position + way * metres, time));
            let (ray, keep) =
                (self.clock.ray(from, to), |id| only(id) && (self.keep)(bullet.payload, id));
            let hit = match self.caster.shapes.filter(|_| bullet.radius > 0.0) {
                Some(shapes) => shapes
                    .sweep(&Sweep::ball(ray.from, ray.to, bullet.radius).during(ray.span()), &keep),
                None => world.cast(&ray, &keep),
            }?;
            Some((hit, metres.start + (metres.end - metres.start) * f64::from(hit.fraction)))
        };
        let holds = |holder, point: Vec3, _| {
            world.any_hit(&self.clock.ray((point.into(), time), (point.into(), time)), &|id| {
                id == holder
            })
        };
        counts_as(
            arrival.hit,
            &|id| world.hitbox(id),
            &holds,
            (self.clock.range - bullet.kinematics.flown).max(0.0),
            &mut onward,
        )
    }
}
