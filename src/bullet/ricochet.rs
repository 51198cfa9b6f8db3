//! Bounces, in the frame of the surface, with Coulomb friction.

use glam::DVec3;

use super::cache::MAX_SUPPORTS;
use super::contacts::{Contact, TOO_NEAR};
use super::event::Happening;
use super::friction::{self, ContactPlane};
use super::impact::{Arrival, is_buried};
use super::limbs::NUDGE;
use super::listeners::Waypoint;
use super::notes::Support;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::surface::SurfaceFrame;
use crate::base::limits::MAX_COORDINATE;
use crate::base::math;
use crate::base::tolerance::{
    GLANCING, REST_SPEED, SAME_SURFACE, SHORTEST_SLIDE, accuracy_at, skin_at,
};
use crate::geometry::hit::{Face, Hit};
use crate::world::ShapeWorld;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    pub fn ricochet(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        restitution: f32,
        friction: f32,
    ) -> Fate {
        let (hit, frame, hit_time) = (&arrival.hit, arrival.frame, bullet.time);
        let behind = self.back_off(bullet, arrival);
        self.meet_plane_exactly(bullet, arrival);
        let (position, time) = bullet.here();
        let normal = frame.rotate(hit.normal.as_dvec3(), hit_time, time).normalize();
        let surface = frame.velocity(position - normal * f64::from(bullet.radius), time);
        let drift = self.swing_of(bullet, hit.id, frame).map_or(surface, |swing| surface - swing);
        let relative = bullet.kinematics.velocity - drift;
        let is_buried = is_buried(hit, position);
        // A ray from inside a solid meets no surface. Its normal opposes the ray, which must be as the solid sees it.
        let has_no_surface = is_buried && bullet.radius == 0.0;
        let normal = if has_no_surface { -relative.normalize_or(-normal) } else { normal };
        let (closing, along) = (-normal.dot(relative), relative.reject_from_normalized(normal));

        let overlaps = f64::from(bullet.radius) - hit.height_of(position) > accuracy_at(position);
        let stalls = bullet.count_stall(closing <= REST_SPEED || (overlaps && !is_buried));
        // The bullet can neither get clear of these surfaces nor lie on them all. Unless it is pinned, it will report
        // impacts here for ever.
        if stalls > 2 * MAX_SUPPORTS {
            bullet.stalls.1 = 0;
            let contacts = self.contacts_at(bullet, bullet.here(), &self.cache.supports);
            return self.pin(bullet, &contacts, Some(Hit { face: Face::Front, ..*hit }));
        }

        // Bouncing is over once the next hop would be lower than the crate's accuracy.
        let pressing =
            if is_buried { 0.0 } else { self.pressing(bullet, frame, normal, drift + along) };
        let leaving = (closing * f64::from(restitution)).max(-closing);
        let is_sliding = bullet.state == BulletState::Sliding && !is_buried;
        let settles = leaving * leaving < 2.0 * pressing * accuracy_at(position)
            || (is_sliding && leaving <= REST_SPEED + frame.velocity_error(position, time));
        let leaving = if settles { 0.0 } else { leaving };
        // Coulomb friction is a share of the normal impulse, and can at most stop the slip.
        let grip = f64::from(friction) * (closing + leaving).max(0.0);
        let along = along - along.clamp_length_max(grip);
        // The bullet restarts a skin above the surface. It loses the speed for that height, or it would bounce for
        // ever.
        let leaving = math::sqrt((leaving * leaving - 2.0 * pressing * skin_at(position)).max(0.0));
        let velocity = drift + along + normal * leaving;
        bullet.kinematics.velocity = velocity.clamp_length_max(2.0 * f64::from(MAX_COORDINATE));

        let support = Support {
            drift: surface.as_vec3(),
            friction,
            ..Support::at(self.world.key(hit.id), normal.as_vec3())
        };
        // A bullet that was fired from partly inside a wall is left to fly out of it, if it can.
        let is_sunk = hit.face == Face::Inside
            && bullet.kinematics.age == 0.0
            && !self.cache.single.has_touched
            && overlaps
            && self.has_way_out(bullet, hit.id);
        let is_overtaken = normal.dot(surface - velocity) > NUDGE && drift != surface;
        if is_overtaken {
            self.let_over(hit.id);
        } else if is_buried || (is_sunk && !settles) {
            self.mark(hit.id, 0.0, None);
        }
        let stays_put = is_buried || (is_sunk && !settles);
        self.restart(bullet, (!stays_put).then_some((behind, support)))?;
        if is_sliding && settles {
            // The push has lifted the bullet, which pays for that from its speed. In a funnel of many faces it is
            // pushed at each one, and would otherwise circle for ever.
            let work = self.ballistics.gravity.dot(position - bullet.kinematics.position).max(0.0);
            let speed = math::sqrt((along.length_squared() - 2.0 * work).max(0.0));
            bullet.kinematics.velocity -= along - along.clamp_length_max(speed);
        }
        // A slide asks about every contact that is no support, so even a surface that it is leaving becomes one.
        let stays_on = || settles || is_sliding || self.is_squeezed(bullet, support);
        if !is_overtaken && !stays_put && stays_on() {
            self.cache.add_support(support);
            if core::mem::replace(&mut bullet.state, BulletState::Sliding) == BulletState::Flying {
                let position = bullet.kinematics.position.as_vec3();
                self.emit(bullet, time, Happening::BeganSliding { position });
            }
        }
        GOES_ON
    }

    /// Moves the bullet just clear of the surface that it has come to.
    pub fn stand_clear(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
    ) -> Fate {
        let (hit, behind) = (&arrival.hit, self.back_off(bullet, arrival));
        bullet.count_stall(true);
        let is_buried = is_buried(hit, bullet.kinematics.position);
        self.restart(
            bullet,
            (!is_buried).then_some((behind, Support::at(self.world.key(hit.id), hit.normal))),
        )
    }

    /// Starts the bullet on a new path, as a ball. If `clear_of` gives a surface and a safe place behind the bullet, it
    /// is pushed from there to just clear of that surface.
    fn restart(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        clear_of: Option<(Waypoint, Support)>,
    ) -> Fate {
        (bullet.fresh, self.cache.single.has_touched) = (true, true);
        self.cache.lose_track();
        if let Some((behind, surface)) = clear_of {
            let here = bullet.here();
            bullet.kinematics.position = self.push(bullet, (behind, here), Some(surface))?;
        }
        bullet.radius = self.radius_of(bullet);
        GOES_ON
    }

    /// Whether a collider leaves the bullet a diameter of room in some direction. A hollow smaller than it does not.
    fn has_way_out(&self, bullet: &Projectile<W::Id, T>, id: W::Id) -> bool {
        let ((position, time), reach) = (bullet.here(), 2.0 * f64::from(bullet.radius));
        DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).any(|way| {
            let ray = self.clock.ray((position, time), (position + way * reach, time));
            self.world.cast(&ray, &|other| other == id).is_none_or(|hit| hit.face == Face::Inside)
        })
    }

    /// Whether the bullet is in a crack that it cannot fly in, since there is no room for its skin or pushing it clear
    /// has failed.
    fn is_squeezed(&self, bullet: &Projectile<W::Id, T>, surface: Support) -> bool {
        let contacts = self.with_ball(bullet, |ball| ball.contacts(bullet.here(), &[surface]));
        let least = TOO_NEAR * skin_at(bullet.kinematics.position);
        let is_tight = |contact: &Contact<W::Id>| contact.gap < least || bullet.is_stalled();
        bullet.state != BulletState::Piercing
            && contacts.iter().any(|contact| contact.has_plane() && is_tight(contact))
    }

    /// How hard a bullet that moves along a surface at `velocity` is pressed to it, as an acceleration.
    fn pressing(
        &self,
        bullet: &Projectile<W::Id, T>,
        frame: &SurfaceFrame,
        normal: DVec3,
        velocity: DVec3,
    ) -> f64 {
        if bullet.state == BulletState::Piercing {
            return 0.0;
        }
        let (position, time) = bullet.here();
        let mut pull = self.ballistics.gravity;
        if bullet.state == BulletState::Sliding {
            // The other supports take their share of gravity, and add their friction.
            let others = self
                .cache
                .supports
                .iter()
                .filter(|other| other.normal.as_dvec3().dot(normal) < SAME_SURFACE);
            let planes: friction::ContactPlanes = others.map(ContactPlane::of).collect();
            let start = friction::solve(velocity, velocity, &planes).velocity;
            pull = (friction::solve(start, start + pull * SHORTEST_SLIDE, &planes).velocity
                - start)
                / SHORTEST_SLIDE;
        }
        let own = frame.acceleration(position, velocity - frame.velocity(position, time), time);
        normal.dot(own - pull).max(0.0)
    }

    /// Takes the bullet from where its chord meets the surface to where its parabola meets that plane,
    /// so that a run of bounces does not depend on where the steps fall.
    fn meet_plane_exactly(&self, bullet: &mut Projectile<W::Id, T>, arrival: &Arrival<W::Id>) {
        let Some((start, substep)) = arrival.curve.filter(|_| arrival.hit.face != Face::Inside)
        else {
            return;
        };
        let (duration, elapsed) = (substep.end_time - arrival.from.1, bullet.time - arrival.from.1);
        let chord = (substep.end.position - start.position) / duration;
        let acceleration = (substep.end.velocity - start.velocity) / duration;
        let (normal, (position, time)) = (arrival.hit.normal.as_dvec3(), bullet.here());
        let closing = normal.dot(arrival.frame.velocity(position, time) - chord);
        let bulge = -0.5 * normal.dot(acceleration);
        if !(closing > 0.0 && bulge >= 0.0 && acceleration.is_finite()) {
            return;
        }
        // The root of `closing (elapsed - t) + bulge t (duration - t)`, in the form that does not cancel.
        let (slope, gap) = (closing - bulge * duration, closing * elapsed);
        let root = math::sqrt(slope * slope + 4.0 * bulge * gap);
        let meeting =
            if slope > 0.0 { 2.0 * gap / (slope + root) } else { (root - slope) / (2.0 * bulge) };
        let meeting = meeting.min(duration).max(elapsed);
        let (delay, kinematics) = (meeting - elapsed, &mut bullet.kinematics);
        kinematics.position +=
            chord * delay - acceleration * (0.5 * meeting * (duration - meeting));
        kinematics.velocity += acceleration * delay;
        kinematics.flown += chord.length() * delay;
        (kinematics.age, bullet.time) =
            (kinematics.age + delay, (time + delay).min(substep.end_time));
    }

    /// A place and time at which the bullet is known to be on the right side of everything. For a thick bullet that is
    /// where it is. A thin one is on a surface, so the place is a little way back along its ray.
    fn back_off(&self, bullet: &Projectile<W::Id, T>, arrival: &Arrival<W::Id>) -> Waypoint {
        let ((position, time), (from, start)) = (bullet.here(), arrival.from);
        // This uses the surface's velocity at the end, since a surface that turns may have been much faster on the way.
        let travel = position - from - arrival.frame.velocity(position, time) * (time - start);
        let depth = travel.dot(arrival.hit.normal.as_dvec3()).abs().max(travel.length() * GLANCING);
        let height = arrival.hit.height_of(position).clamp(0.0, bullet.radius.into());
        let share = (2.0 * skin_at(position) - height).max(0.0) / depth;
        if share >= 1.0 || share.is_nan() {
            return arrival.from;
        }
        let behind = (position.lerp(from, share), time + (start - time) * share);
        // Rays are in `f32`, whose rounding can put that place through a wall that the bullet was flying along.
        let is_lost = || {
            let keep = |id| !self.is_marked(id) && self.can_meet(bullet, id);
            self.world.any_hit(&self.clock.ray(arrival.from, behind), &keep)
        };
        if share > 0.0 && !self.world.shows_every_shape() && is_lost() {
            arrival.from
        } else {
            behind
        }
    }
}
