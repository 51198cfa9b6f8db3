//! Sliding, in which a bullet moves along its supports, a skin clear of them.
//!
//! Each substep solves for the velocity on the supports' planes, has the [mover](super::mover) go that way, and
//! looks for each support from the new place. Where one has gone or turned, the substep is halved, so that edges
//! and creases are met at the same time whatever the step rate.

use glam::DVec3;
use smallvec::SmallVec;

use super::cache::MAX_SUPPORTS;
use super::contacts::{Contact, Contacts, TOO_NEAR};
use super::event::Happening;
use super::friction::{self, ContactPlane, ContactPlanes, ContactSolution};
use super::impact::Arrival;
use super::listeners::Waypoint;
use super::mover::{Blocker, Move};
use super::notes::Support;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::substep::{Overshoot, Substep};
use crate::base::limits::MAX_DIVISIONS;
use crate::base::math;
use crate::base::tolerance::{
    REST_ACCELERATION, REST_SPEED, SAME_SURFACE, SHORTEST_SLIDE, skin_at,
};
use crate::geometry::hit::{Face, Hit};
use crate::world::ShapeWorld;

/// Seconds. A slide looks at its supports at least this often.
const LONGEST_SLIDE: f64 = 1.0 / 50.0;

/// Metres. A substep that slides less than this is not halved to find where a support ends.
const EDGE_SLIP: f64 = 2.5e-3;

/// On a slope, a substep changes the slip by at most this share, so that friction follows its turn.
const SLIP_CHANGE: f64 = 0.2;

type Supports = SmallVec<[Support; MAX_SUPPORTS]>;

/// A substep that is clear, and the surface that it ends at, if any.
type Leg<Id> = (Substep, Blocker<Id>);

/// The planes of contacts that were found at `then`, for a bullet at `position` at `time`.
fn planes<Id>(contacts: &[Contact<Id>], then: f64, (position, time): Waypoint) -> ContactPlanes {
    let plane = |contact: &Contact<Id>| ContactPlane {
        normal: contact.frame.rotate(contact.normal, then, time).normalize(),
        drift: contact.frame.velocity(position, time),
        drift_error: contact.frame.velocity_error(position, time),
        friction: contact.support.map_or(0.0, |support| support.friction.into()),
    };
    contacts.iter().map(plane).collect()
}

/// The supports among contacts that were found at `then`, as they lie at `time`.
pub(super) fn supports_at<Id>(contacts: &[Contact<Id>], then: f64, time: f64) -> Supports {
    let turned = |contact: &Contact<Id>| {
        Some(Support {
            normal: contact.frame.rotate(contact.normal, then, time).as_vec3(),
            ..contact.support?
        })
    };
    contacts.iter().filter_map(turned).collect()
}

impl<'a, W: ShapeWorld + ?Sized, T: Clone> Simulation<'a, W, T> {
    /// The surfaces at a place that the bullet has not been let into.
    pub fn contacts_at(
        &self,
        bullet: &Projectile<W::Id, T>,
        at: Waypoint,
        supports: &[Support],
    ) -> Contacts<'a, W::Id> {
        self.with_ball(bullet, |ball| ball.contacts(at, supports))
    }

    /// Whether the game has answered for a contact.
    pub fn is_known(&self, contact: &Contact<W::Id>) -> bool {
        contact.support.is_some_and(|support| support.key == self.world.key(contact.hit.id))
    }

    /// Slides until the step ends, the bullet meets something, or its state changes.
    pub fn slide(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let mut contacts = self.contacts_at(bullet, bullet.here(), &self.cache.supports);
        let mut longest = LONGEST_SLIDE;
        let shortest = SHORTEST_SLIDE.max(self.clock.seconds / MAX_DIVISIONS as f64);
        loop {
            let (here, velocity) = (bullet.here(), bullet.kinematics.velocity);
            self.set_supports(&contacts, here.1, here.1);
            if here.1 >= self.clock.seconds {
                return GOES_ON;
            }
            if let Some(new) = contacts.iter().find(|contact| !self.is_known(contact)) {
                let face = if new.gap < 0.0 { Face::Inside } else { new.hit.face };
                // The surface of what the centre is in lies beyond the centre, however the point was rounded.
                let depth = if new.has_plane() { 0.0 } else { skin_at(here.0) };
                let point = new.hit.point + (new.normal * depth).as_vec3();
                return self.meet(bullet, Hit { face, point, ..new.hit });
            }
            if let Some(limb) = contacts.iter().find(|contact| self.is_swung(bullet, contact)) {
                self.let_over(limb.hit.id);
                return GOES_ON;
            }
            // A support whose speed has jumped since the last step gives its impulse at once.
            let now = planes(&contacts, here.1, here);
            let ContactSolution { velocity: pushed, is_wedged, .. } =
                friction::solve(velocity, velocity, &now);
            if is_wedged {
                return self.pin(bullet, &contacts, None);
            }
            bullet.kinematics.velocity = pushed;

            let limit = longest.min(self.longest_slide(bullet, &contacts, &now)).max(shortest);
            let seconds = self.clock.within(&bullet.kinematics, here.1, limit);
            let (motion, is_pressed) = self.plan_slide(bullet, &contacts, seconds);
            let has_room = contacts.iter().all(|contact| contact.gap >= TOO_NEAR * skin_at(here.0));
            // A sliver of time at the end of a step is too short for any support to press on the bullet.
            let is_pressed_soon = || {
                seconds < shortest && self.plan_slide(bullet, &contacts, shortest).1.contains(&true)
            };
            if has_room && !is_pressed.contains(&true) && !bullet.is_stalled() && !is_pressed_soon()
            {
                self.cache.supports.clear();
                bullet.state = BulletState::Flying;
                return GOES_ON;
            }
            let plan = self.clock.substep(&bullet.kinematics, here.1, seconds, motion);
            let (substep, hit) = match self.along(bullet, &plan, &contacts) {
                Ok(clear) => clear,
                Err(blocker) => return self.pin(bullet, &contacts, blocker),
            };
            let to = (substep.end.position, substep.end_time);

            // Colliders that the bullet has been let into are tested as they are in flight.
            if !self.cache.marks.is_empty() {
                let cast = self.cast_substep(bullet, substep, Overshoot::None, true);
                if let Some(hit) = &cast.hit {
                    bullet.waits = bullet.impacts >= self.settings.max_impacts;
                    let frame = self.frame_of(hit.id);
                    return if bullet.waits {
                        GOES_ON
                    } else {
                        self.reach(bullet, cast.landing(hit), &frame)
                    };
                }
            }
            let carried = supports_at(&contacts, here.1, to.1);
            let next = self.contacts_at(bullet, to, &carried);
            let goes_on = |old: &Support| {
                let is_same =
                    |new: &Contact<_>| new.normal.dot(old.normal.as_dvec3()) >= SAME_SURFACE;
                next.iter().any(|new| self.world.key(new.hit.id) == old.key && is_same(new))
            };
            let has_lost = |((old, plane), is_pressed): ((&Support, &ContactPlane), bool)| {
                is_pressed
                    && plane.slip(pushed).length() * (to.1 - here.1) > EDGE_SLIP
                    && !goes_on(old)
            };
            if to.1 - here.1 > shortest
                && seconds > shortest
                && carried.iter().zip(&now).zip(is_pressed).any(has_lost)
            {
                longest = (to.1 - here.1) * 0.5;
                continue;
            }
            (contacts, longest) = (next, (longest * 2.0).min(LONGEST_SLIDE));
            self.complete(bullet, &substep)?;
            self.set_supports(&contacts, to.1, to.1);
            if let Some(hit) = hit {
                return self.meet(bullet, hit);
            }
            if self.come_to_rest(bullet, &contacts) {
                return GOES_ON;
            }
        }
    }

    /// As much of `plan` as the bullet can go along its `contacts`, and the surface that ends it. It is an error if the
    /// bullet is pinned, as for [`advance`](super::ball::Ball::advance).
    pub fn along(
        &self,
        bullet: &Projectile<W::Id, T>,
        plan: &Substep,
        contacts: &[Contact<W::Id>],
    ) -> Result<Leg<W::Id>, Blocker<W::Id>> {
        let path = (bullet.here(), (plan.end.position, plan.end_time));
        let Move { to, share, hit } =
            self.with_ball(bullet, |ball| ball.advance(path, contacts, &|id| !ball.is_marked(id)))?;
        let mut substep = plan.cut(&bullet.kinematics, bullet.time, share);
        substep.end.position = to.0;
        Ok((substep, hit))
    }

    /// Has an impact on a surface that the bullet is touching. If it has used up its impacts, it waits instead.
    pub fn meet(&mut self, bullet: &mut Projectile<W::Id, T>, hit: Hit<W::Id>) -> Fate {
        bullet.waits = bullet.impacts >= self.settings.max_impacts;
        let arrival =
            Arrival { hit, frame: &self.frame_of(hit.id), from: bullet.here(), curve: None };
        if bullet.waits { GOES_ON } else { self.impact(bullet, arrival) }
    }

    pub fn set_supports(&mut self, contacts: &[Contact<W::Id>], then: f64, time: f64) {
        self.cache.supports.clear();
        self.cache.supports.extend(supports_at(contacts, then, time));
    }

    /// The longest substep in which friction neither changes direction nor stops the bullet, and a turning support can
    /// be taken as flat.
    fn longest_slide(
        &self,
        bullet: &Projectile<W::Id, T>,
        contacts: &[Contact<W::Id>],
        planes: &[ContactPlane],
    ) -> f64 {
        let ((position, time), velocity) = (bullet.here(), bullet.kinematics.velocity);
        // A slip near zero would ask for ever shorter substeps. Each support adds to the cost of one, so the shortest
        // grows with their number, and a step in a corner costs no more than one on a slope.
        let shortest = SHORTEST_SLIDE * planes.len() as f64;
        let limits = contacts.iter().zip(planes).map(|(contact, plane)| {
            let turning = contact.frame.acceleration(position, velocity - plane.drift, time);
            let flat = math::sqrt(4.0 * skin_at(position) / turning.dot(plane.normal).abs());
            let downhill =
                (self.ballistics.gravity - turning).reject_from_normalized(plane.normal).length();
            let grip = plane.friction * plane.normal.dot(turning - self.ballistics.gravity);
            let slip = plane.slip(velocity).length();
            if plane.friction > 0.0 && downhill > REST_ACCELERATION {
                flat.min(shortest.max(SLIP_CHANGE * slip / downhill))
            } else if grip > 0.0 {
                flat.min(shortest.max(slip / grip))
            } else {
                flat
            }
        });
        limits.fold(self.ballistics.substep_seconds(velocity), f64::min)
    }

    /// The displacement and final velocity of the next `seconds` of the slide, and which supports the bullet presses
    /// on.
    fn plan_slide(
        &self,
        bullet: &Projectile<W::Id, T>,
        contacts: &[Contact<W::Id>],
        seconds: f64,
    ) -> ((DVec3, DVec3), [bool; MAX_SUPPORTS]) {
        let (start, time) = (&bullet.kinematics, bullet.time);
        let end_planes =
            planes(contacts, time, (start.position + start.velocity * seconds, time + seconds));
        let (_, free) = self.ballistics.advance(start.velocity, seconds);
        let solution = friction::solve(start.velocity, free, &end_planes);
        let is_pressed = solution.impulses.map(|impulse| impulse > 0.0);

        // This integrates by the trapezoid rule. It then puts the bullet back a skin above each support, since rounding
        // and curvature move it from there.
        let mut delta = (start.velocity + solution.velocity) * (0.5 * seconds);
        for (contact, _) in contacts.iter().zip(is_pressed).filter(|(_, is_pressed)| *is_pressed) {
            let plane = contact.half_space(bullet.here(), time + seconds, skin_at(start.position));
            delta += plane.normal * (plane.offset - plane.normal.dot(delta));
        }
        ((delta, solution.velocity), is_pressed)
    }

    /// Puts a bullet that has stopped at rest, if friction holds it with a margin. Without the margin, one that is on
    /// the point of slipping would wake again at once.
    fn come_to_rest(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        contacts: &[Contact<W::Id>],
    ) -> bool {
        let (Some(carrier), (position, time)) = (contacts.first(), bullet.here()) else {
            return false;
        };
        let drift = carrier.frame.velocity(position, time);
        let has_stopped = bullet.kinematics.velocity.distance(drift)
            <= REST_SPEED + carrier.frame.velocity_error(position, time);

        if !(has_stopped
            && contacts.iter().all(|contact| self.is_known(contact))
            && self.creep(bullet.here(), drift, contacts, 1) <= 0.5 * REST_ACCELERATION)
        {
            return false;
        }
        (bullet.kinematics.velocity, bullet.state) = (drift, BulletState::Resting);
        self.report_last_fly_bys(bullet);
        self.emit(bullet, time, Happening::CameToRest { position: position.as_vec3() });
        true
    }

    /// Whether static friction keeps a resting bullet with its supports.
    pub fn is_held(&self, bullet: &Projectile<W::Id, T>, contacts: &[Contact<W::Id>]) -> bool {
        self.creep(bullet.here(), bullet.kinematics.velocity, contacts, 0) <= REST_ACCELERATION
    }

    /// How fast the bullet would gain speed over its supports through the rest of the step, despite friction. Taking
    /// that time as a whole averages out the jump in speed with which a platform starts each step. Rounding is allowed
    /// for in the velocity of every support after the first `exact`.
    fn creep(
        &self,
        (position, time): (DVec3, f64),
        velocity: DVec3,
        contacts: &[Contact<W::Id>],
        exact: usize,
    ) -> f64 {
        let Some(carrier) = contacts.first() else { return f64::INFINITY };
        let seconds = (self.clock.seconds - time).max(SHORTEST_SLIDE);
        let end = (carrier.frame.carry(position, time, time + seconds), time + seconds);
        let planes = planes(contacts, time, end);
        let free = velocity + self.ballistics.acceleration(velocity) * seconds;
        let held = friction::solve(velocity, free, &planes).velocity;
        let error: f64 = contacts[exact..]
            .iter()
            .map(|contact| contact.frame.velocity_error(position, time))
            .sum();
        let slip = planes.iter().map(|plane| held.distance(plane.drift)).fold(0.0, f64::max);
        (slip - 2.0 * error) / seconds
    }
}
