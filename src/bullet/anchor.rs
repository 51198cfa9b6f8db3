//! Bullets that are stuck to a surface, and go wherever that goes.

use glam::DVec3;

use super::impact::Arrival;
use super::notes::Anchor;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use crate::base::check;
use crate::base::tolerance::{accuracy_at, longest_standoff, skin_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::distance::shapes::nearest_point;
use crate::geometry::hit::Face;
use crate::geometry::ray::Ray;
use crate::world::{ShapeWorld, find_within};

/// Metres that a holder's surface can draw back in one step and still hold the bullet.
const GRIP: f64 = 0.1;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    pub fn stick(&mut self, bullet: &mut Projectile<W::Id, T>, arrival: &Arrival<W::Id>) -> Fate {
        self.stand_clear(bullet, arrival)?;
        self.report_last_fly_bys(bullet);
        let (hit, (position, time)) = (&arrival.hit, bullet.here());
        let transform = self.world.collider(hit.id).and_then(|holder| holder.end_transform());
        let at_end = arrival.frame.carry(position, time, self.clock.seconds);
        let local = transform.map(|transform| transform.local_point(at_end).as_vec3());
        self.cache.single.anchor =
            Some(Anchor { key: self.world.key(hit.id), normal: hit.normal, local });
        self.cache.supports.clear();
        self.cache.walls.clear();
        (bullet.state, bullet.carrier) = (BulletState::Stuck, Some(hit.id));
        GOES_ON
    }

    /// Goes with what the bullet is stuck to, to the end of the step, or falls if that is gone.
    pub fn follow_anchor(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let Some(mut anchor) = self.cache.single.anchor else {
            return self.wake(bullet, BulletState::Flying);
        };
        let Some(id) = bullet.carrier.or_else(|| self.find_holder(bullet, &anchor)) else {
            return self.wake(bullet, BulletState::Flying);
        };
        let (frame, time) = (self.frame_of(id), bullet.time);
        anchor.normal = frame.rotate(anchor.normal.as_dvec3(), time, self.clock.seconds).as_vec3();
        // By the pose where there is one, so that it also follows a teleport or an engine's body.
        if let Some((local, holder)) = anchor.local.zip(self.world.collider(id))
            && let Some(transform) = holder.end_transform()
        {
            let mut place = transform.point(local.as_dvec3());
            // One that stuck in this very step is where it should be.
            if bullet.carrier.is_none() {
                let Some(found) = on_surface(
                    &holder.with_id(()),
                    (place, anchor.normal.as_dvec3()),
                    bullet.radius.into(),
                ) else {
                    return self.wake(bullet, BulletState::Flying);
                };
                if found != place {
                    (place, anchor.local) = (found, Some(transform.local_point(found).as_vec3()));
                }
            }
            let position = frame.carry(place, self.clock.seconds, time);
            if check::is_point(position.as_vec3()) {
                bullet.kinematics.position = position;
            }
        }
        let mut substep = self.ride(bullet, &frame, f64::INFINITY);
        substep.end.velocity = frame.velocity(substep.end.position, substep.end_time);
        self.cache.single.anchor = Some(anchor);
        self.be_carried(bullet, &substep)
    }

    fn find_holder(&self, bullet: &Projectile<W::Id, T>, anchor: &Anchor) -> Option<W::Id> {
        let (position, time) = bullet.here();
        let reach = f64::from(bullet.radius) + longest_standoff(position);
        if anchor.local.is_none() {
            let ray = self
                .clock
                .ray((position, time), (position - anchor.normal.as_dvec3() * reach, time));
            return Some(self.world.cast(&ray, &|id| self.world.key(id) == anchor.key)?.id);
        }
        let near = DAabb::between(position, position).padded(reach);
        find_within(self.world, anchor.key, near.to_aabb())
            .or_else(|| self.world.id_with_key(anchor.key))
    }
}

/// The place of a ball that was stuck at `place`, as its holder ends the step. That is elsewhere if the holder has
/// changed shape, and nowhere if it has shrunk away.
fn on_surface(holder: &Collider, (place, normal): (DVec3, DVec3), radius: f64) -> Option<DVec3> {
    let (transform, height) = (holder.end_transform()?, radius + skin_at(place));
    let nearest = transform.point(nearest_point(holder.shape_ref(), transform.local_point(place))?);
    let distance = nearest.distance(place);
    if distance > 0.0 && (distance - height).abs() <= accuracy_at(place) + 2.0 * skin_at(place) {
        return Some(place);
    }
    if distance > 0.0 {
        return (distance <= height + GRIP)
            .then(|| nearest + (place - nearest) * (height / distance));
    }
    // The holder has grown around it, so it looks for the surface from ever farther out.
    let reaches = core::iter::successors(Some(GRIP), |reach| Some(reach * 4.0)).take(6);
    let mut hits = reaches.filter_map(|reach| {
        holder.cast(&Ray::new((place + normal * reach).as_vec3(), place.as_vec3()).during(1.0..1.0))
    });
    let surface = hits.find(|hit| hit.face != Face::Inside);
    Some(surface.map_or(place, |hit| hit.point.as_dvec3() + hit.normal.as_dvec3() * height))
}
