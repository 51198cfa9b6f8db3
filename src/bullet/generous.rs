//! A bullet that is wider to hitboxes than to the level, so that a near miss counts and cover is not clipped.

use glam::DVec3;
use smallvec::SmallVec;

use super::casting::CastSubstep;
use super::impact::Arrival;
use super::response::Response;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use crate::base::tolerance::accuracy_at;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::ShapeWorld;

/// Metres. If the bullet itself would hit an owner within this distance, that hit counts, and not a near miss of their
/// arm on the way.
const TRUE_HIT_REACH: f64 = 2.0;

/// The most hitboxes in one substep that the wide ball can touch without hitting them.
const MAX_PASSED: usize = 64;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Finds a near miss: the first hitbox that a ball of `hitbox_radius` meets before the hit of `cast`, and that the
    /// bullet itself would miss.
    pub fn near_hit(
        &self,
        bullet: &Projectile<W::Id, T>,
        cast: &CastSubstep<W::Id>,
    ) -> Option<Hit<W::Id>> {
        (self.settings.hitbox_radius > bullet.radius && !self.cache.single.has_touched)
            .then_some(())?;
        let (limit, way) =
            (cast.hit.map_or(1.0, |hit| hit.fraction), cast.ray.delta().normalize_or_zero());
        let (ray, owner_of) =
            (cast.ray.part(0.0, limit.into()), |id| Some(self.hitbox(id, bullet.time)?.owner));
        let is_solid = |id| !self.is_marked(id) && self.can_meet(bullet, id);
        let is_met = |owner| self.cache.met.iter().any(|met| met.owner == owner);
        let mut passed = SmallVec::<[W::Id; MAX_PASSED]>::new();
        while passed.len() < MAX_PASSED {
            let is_new = |id| {
                owner_of(id).is_some_and(|owner| !is_met(owner))
                    && !passed.contains(&id)
                    && is_solid(id)
            };
            let hit = self.cast_ball(&ray, self.settings.hitbox_radius, &is_new)?;
            let (center, instant) =
                (ray.point(hit.fraction.into()), ray.span.at(hit.fraction.into()));
            let from_center =
                |to: DVec3| Ray::new(center.as_vec3(), to.as_vec3()).during(instant..instant);
            let ahead =
                from_center(center + self.way_through(bullet, hit.id, center) * TRUE_HIT_REACH);
            let is_true_hit = self
                .cast_ball(&ahead, bullet.radius, &is_solid)
                .is_some_and(|it| owner_of(it.id) == owner_of(hit.id));
            let is_behind = (hit.point.as_dvec3() - center).dot(way) < -accuracy_at(center)
                && hit.face == Face::Inside;
            let is_cover = |id| owner_of(id).is_none() && is_solid(id);
            if !(is_true_hit
                || is_behind
                || self.world.any_hit(&from_center(hit.off_surface().as_dvec3()), &is_cover))
            {
                return Some(Hit { fraction: hit.fraction * limit, face: Face::Front, ..hit });
            }
            passed.push(hit.id);
        }
        None
    }

    /// Flies a substep as far as a near hit, which is an impact that the bullet does not go into.
    pub fn graze(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        cast: &CastSubstep<W::Id>,
        hit: Hit<W::Id>,
    ) -> Fate {
        let (there, time) = cast.substep.partway(
            &bullet.kinematics,
            bullet.time,
            cast.substep.share(&hit).min(1.0),
        );
        self.travel(bullet, there, time);
        let arrival =
            Arrival { hit, frame: &self.frame_of(hit.id), from: bullet.here(), curve: None };
        let (response, impact) = self.ask(bullet, &arrival);
        match (response, impact) {
            (Response::Pass | Response::Pierce(_), Some(impact)) => {
                self.report(bullet, impact);
                if response != Response::Pass {
                    self.emit_exit(bullet, hit, 0.0);
                }
                GOES_ON
            }
            (Response::Stick, _) => {
                let (from, onto) = (bullet.here(), (hit.point.as_dvec3(), time));
                bullet.kinematics.position = self.push(bullet, (from, onto), None)?;
                self.obey(bullet, &Arrival { from: bullet.here(), ..arrival }, (response, impact))
            }
            _ => self.obey(bullet, &arrival, (response, impact)),
        }
    }
}
