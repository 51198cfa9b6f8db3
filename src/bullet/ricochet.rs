//! Bounces, in the frame of the surface, and the place from which a bullet goes on after one.
//!
//! A bullet never jumps to a place that a cast has not shown to be on the same side of every wall as
//! the last. That chain of casts is what keeps it in a closed room, however sharp the corner.

use glam::DVec3;

use super::event::Happening;
use super::friction::{self, ContactPlane};
use super::impact::Arrival;
use super::notes::Support;
use super::shot::BulletState;
use super::simulation::{Projectile, Simulation};
use super::substep::Overshoot;
use super::surface::{SurfaceFrame, clear_of};
use crate::base::limits::MAX_COORDINATE;
use crate::base::math;
use crate::base::tolerance::{GLANCING, SAME_SURFACE, SHORTEST_SLIDE, accuracy_at, clearance_at};
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};
use crate::geometry::hit::{Face, Hit};
use crate::world::ShapeWorld;

/// The most walls that a bullet is moved clear of at once.
const MAX_WALLS: usize = 5;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    pub fn ricochet(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        restitution: f32,
        friction: f32,
    ) {
        let (hit, frame, hit_time) = (&arrival.hit, arrival.frame, bullet.time);
        let behind = self.back_off(bullet, arrival);
        self.meet_plane_exactly(bullet, arrival);
        let (position, time) = bullet.here();
        let wall = clear_of(hit, (frame, hit_time), bullet.here(), bullet.radius);
        let (normal, radius) = (wall.normal, f64::from(bullet.radius));
        let drift = frame.velocity(position - normal * radius, time);
        let relative = bullet.kinematics.velocity - drift;
        let (closing, along) = (-normal.dot(relative), relative.reject_from_normalized(normal));

        // A bounce is over once its hop would be lower than the accuracy.
        let is_buried = hit.face == Face::Inside && hit.height_of(position) <= 0.0;
        let pressing =
            if is_buried { 0.0 } else { self.pressing(bullet, frame, normal, drift + along) };
        let is_gentle = |speed: f64| speed * speed < 2.0 * pressing * accuracy_at(position);
        let (leaving, kept) = if closing <= 0.0 {
            (-closing, 1.0)
        } else if is_gentle(closing) {
            // Coulomb friction, so that a soft landing costs what sliding would have.
            (0.0, (1.0 - f64::from(friction) * closing / along.length()).max(0.0))
        } else {
            (closing * f64::from(restitution), 1.0 - f64::from(friction))
        };
        let settles = is_gentle(leaving);
        // It goes on from just off the surface, and pays for that height, or it would bounce for ever.
        let squared = leaving * leaving - 2.0 * pressing * clearance_at(position);
        let leaving = if settles { 0.0 } else { math::sqrt(squared.max(0.0)) };
        let velocity = drift + along * kept + normal * leaving;
        bullet.kinematics.velocity = velocity.clamp_length_max(2.0 * f64::from(MAX_COORDINATE));

        // One that was fired from within a wall finds its own way out.
        let is_sunk = hit.face == Face::Inside
            && wall.offset > accuracy_at(position) + clearance_at(position);
        let stays_put = is_buried || (is_sunk && !settles);
        self.restart(bullet, arrival, behind, (!stays_put).then_some(wall));
        if settles {
            let (key, drift) = (self.world.key(hit.id), drift.as_vec3());
            self.cache.add_support(Support {
                key,
                normal: normal.as_vec3(),
                drift,
                friction,
                slack: 0.0,
            });
            if core::mem::replace(&mut bullet.state, BulletState::Sliding) == BulletState::Flying {
                let position = bullet.kinematics.position.as_vec3();
                self.emit(bullet, time, Happening::BeganSliding { position });
            }
        }
    }

    /// Moves the bullet just clear of the surface that it has come to.
    pub fn stand_clear(&mut self, bullet: &mut Projectile<W::Id, T>, arrival: &Arrival<W::Id>) {
        let (hit, here) = (&arrival.hit, bullet.here());
        let is_buried = hit.face == Face::Inside && hit.height_of(here.0) <= 0.0;
        let wall = clear_of(hit, (arrival.frame, bullet.time), here, bullet.radius);
        let behind = self.back_off(bullet, arrival);
        self.restart(bullet, arrival, behind, (!is_buried).then_some(wall));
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

    /// A place and time a little way back along the bullet's ray, which is known to be clear.
    fn back_off(&self, bullet: &Projectile<W::Id, T>, arrival: &Arrival<W::Id>) -> (DVec3, f64) {
        let ((position, time), (from, start)) = (bullet.here(), arrival.from);
        let travel = position - arrival.frame.carry(from, start, time);
        let depth = travel.dot(arrival.hit.normal.as_dvec3()).abs().max(travel.length() * GLANCING);
        let share = clearance_at(position) / depth;
        if share >= 1.0 {
            return arrival.from;
        }
        let behind = (position.lerp(from, share), time + (start - time) * share);
        // Rounding can put a thin bullet there through a wall that it was flying along.
        let is_clear = bullet.radius > 0.0 || self.retrace(bullet, arrival.from, behind).is_none();
        if is_clear { behind } else { arrival.from }
    }

    /// Casts the start of a thin bullet's last ray again, through the surfaces that it was let through
    /// there.
    fn retrace(
        &self,
        bullet: &Projectile<W::Id, T>,
        from: (DVec3, f64),
        to: (DVec3, f64),
    ) -> Option<Hit<W::Id>> {
        self.world.cast(&self.clock.ray(from, to), &|id| {
            !self.is_marked(id) && (self.keep)(bullet.payload, id)
        })
    }

    /// Puts the bullet clear of `wall`, or failing that back at `behind`. With no wall it stays put.
    fn restart(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        behind: (DVec3, f64),
        wall: Option<HalfSpace>,
    ) {
        let clear = wall.and_then(|wall| {
            self.find_clear_place(
                bullet,
                (behind, bullet.here()),
                Some((arrival.hit.id, wall)),
                &|_| true,
            )
        });
        let crushed = || self.carried_by_firmest(bullet, Some(arrival.hit.id), behind, bullet.time);
        bullet.kinematics.position = clear.unwrap_or_else(crushed);
        bullet.fresh = true;
        self.cache.lose_track();
        self.cache.single.bounced |= self.overshoot != Overshoot::None && bullet.radius == 0.0;
        if clear.is_none() && arrival.hit.face == Face::Inside {
            self.mark(arrival.hit.id, 0.0, None);
        }
    }

    /// The nearest place to `goal` that is clear of `wall` and of any other that `also` keeps, and that
    /// the bullet can get to from `from`. Each wall that a cast finds adds a half-space to project on.
    pub fn find_clear_place(
        &self,
        bullet: &Projectile<W::Id, T>,
        (from, (goal, time)): ((DVec3, f64), (DVec3, f64)),
        wall: Option<(W::Id, HalfSpace)>,
        also: &dyn Fn(W::Id) -> bool,
    ) -> Option<DVec3> {
        let clearance = clearance_at(goal);
        let farthest = clearance / GLANCING + 2.0 * f64::from(bullet.radius);
        // In a crack too narrow for its clearance, a thin bullet makes do with a place that it can reach.
        // Between jaws that close it cannot, since that place may be right on the firmer one.
        let (mut first, wall) = wall.unzip();
        let (mut walls, mut reached, mut is_crack) = (HalfSpaces::from_iter(wall), None, true);
        for _ in 0..MAX_WALLS {
            let shift = walls.project(DVec3::ZERO).map(|shift| shift.point);
            let Some(shift) = shift.filter(|shift| shift.length() <= farthest) else { break };
            let to = (goal + shift, time);
            let (blocker, then) = match self.blocker(bullet, (from, to), 0.0, also) {
                Some((blocker, _)) if blocker.face == Face::Inside => return None,
                Some(found) => found,
                None => match self.within_clearance(bullet, to, clearance, also) {
                    Some(overlap) => {
                        // Any nearer, rounding could put it on either side.
                        let has_side = overlap.height_of(to.0) > 0.25 * clearance;
                        reached = (bullet.radius == 0.0 && has_side).then_some(to.0).or(reached);
                        (overlap, time)
                    }
                    None => return Some(to.0),
                },
            };
            is_crack &= self.move_as_one(*first.get_or_insert(blocker.id), blocker.id, to);
            walls.push(clear_of(
                &blocker,
                (&self.frame_of(blocker.id), then),
                (goal, time),
                bullet.radius,
            ));
        }
        reached.filter(|_| is_crack)
    }

    /// What first stops a ball on its way between two places and times, and when.
    pub fn blocker(
        &self,
        bullet: &Projectile<W::Id, T>,
        (from, to): ((DVec3, f64), (DVec3, f64)),
        radius: f32,
        also: &dyn Fn(W::Id) -> bool,
    ) -> Option<(Hit<W::Id>, f64)> {
        let hit = self.cast(bullet, ([from, to], radius), also)?;
        Some((hit, from.1 + (to.1 - from.1) * f64::from(hit.fraction)))
    }

    /// Something within half its `clearance` of the bullet at a place and time, if the world has shapes.
    pub fn within_clearance(
        &self,
        bullet: &Projectile<W::Id, T>,
        at: (DVec3, f64),
        clearance: f64,
        also: &dyn Fn(W::Id) -> bool,
    ) -> Option<Hit<W::Id>> {
        (bullet.radius > 0.0 || self.world.shows_every_shape()).then_some(())?;
        Some(self.blocker(bullet, (at, at), bullet.radius + (0.5 * clearance) as f32, also)?.0)
    }
}
