//! Sliding: a bullet that its supports hold just clear of them.
//!
//! Each substep solves for the velocity on the supports' planes, casts the move, and then probes for
//! each support from the new place. Where one has gone or turned, the substep is halved, so that edges
//! and creases are met at the same time whatever the step rate. It needs only casts, and so works on
//! any world.

use glam::DVec3;
use smallvec::SmallVec;

use super::cache::MAX_SUPPORTS;
use super::event::Happening;
use super::friction::{self, ContactPlane, ContactPlanes};
use super::impact::Arrival;
use super::notes::Support;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::substep::{Overshoot, Substep};
use super::surface::SurfaceFrame;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::math;
use crate::base::tolerance::{
    GLANCING, REST_ACCELERATION, REST_SPEED, SAME_NORMAL, SAME_SURFACE, SHORTEST_SLIDE,
    clearance_at,
};
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};
use crate::geometry::hit::{Face, Hit};
use crate::world::ShapeWorld;

/// Seconds. A slide looks at its supports at least this often.
const LONGEST_SLIDE: f64 = 1.0 / 50.0;

/// A support is lost once the bullet is this many clearances from it.
pub(super) const CONTACT_RANGE: f64 = 2.5;

/// On a slope, a substep changes the slip by at most this share, so that friction follows its turn.
const SLIP_CHANGE: f64 = 0.2;

/// A support as it has just been found.
#[derive(Clone, Copy)]
pub(super) struct SupportContact<'a, Id> {
    /// Its key is that of the collider that the game last answered for.
    pub support: Support,
    pub hit: Hit<Id>,
    pub frame: SurfaceFrame<'a>,
    /// Metres from the bullet's skin to it.
    pub gap: f64,
}

pub(super) type SupportContacts<'a, Id> = SmallVec<[SupportContact<'a, Id>; MAX_SUPPORTS]>;

impl<Id> SupportContact<'_, Id> {
    /// Its plane, which was found at `then`, for a bullet at `position` at `time`.
    fn plane(&self, then: f64, (position, time): (DVec3, f64)) -> ContactPlane {
        let normal = self.frame.rotate(self.support.normal.as_dvec3(), then, time).normalize();
        ContactPlane {
            normal,
            drift: self.frame.velocity(position, time),
            friction: self.support.friction.into(),
        }
    }
}

fn planes<Id>(contacts: &[SupportContact<Id>], then: f64, at: (DVec3, f64)) -> ContactPlanes {
    contacts.iter().map(|contact| contact.plane(then, at)).collect()
}

impl<'a, W: ShapeWorld + ?Sized, T: Clone> Simulation<'a, W, T> {
    /// Slides until the step ends, the bullet meets something, or its state changes.
    pub fn slide(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let supports: SmallVec<[Support; MAX_SUPPORTS]> =
            self.cache.supports.iter().copied().collect();
        let mut contacts =
            self.find_supports(bullet, supports, bullet.here(), bullet.kinematics.velocity);
        let mut longest = LONGEST_SLIDE;
        let shortest = SHORTEST_SLIDE.max(self.clock.seconds / MAX_DIVISIONS as f64);
        while bullet.time < self.clock.seconds {
            self.set_supports(&contacts);
            let is_new = |contact: &&SupportContact<_>| {
                self.world.key(contact.hit.id) != contact.support.key
            };
            if let Some(&SupportContact { hit, ref frame, .. }) = contacts.iter().find(is_new) {
                bullet.waits = bullet.impacts >= self.settings.max_impacts;
                let arrival = Arrival { hit, frame, from: bullet.here(), curve: None };
                return if bullet.waits { GOES_ON } else { self.impact(bullet, arrival) };
            }
            // A support whose speed has jumped since the last step gives its impulse at once.
            let (now, velocity) =
                (planes(&contacts, bullet.time, bullet.here()), bullet.kinematics.velocity);
            bullet.kinematics.velocity = friction::solve(velocity, velocity, &now).velocity;

            let limit = longest.min(self.longest_slide(bullet, &contacts, &now)).max(shortest);
            let seconds = self.clock.within(&bullet.kinematics, bullet.time, limit);
            let Some((substep, is_pressed)) = self.plan_slide(bullet, &contacts, seconds) else {
                self.cache.supports.clear();
                bullet.state = BulletState::Flying;
                return GOES_ON;
            };
            let is_carried = contacts.iter().any(|contact| contact.frame.moves());
            let overshoot = if is_carried { Overshoot::None } else { self.overshoot };
            let cast = self.cast_substep(bullet, substep, overshoot, &|_| true);
            if let Some(hit) = &cast.hit {
                bullet.waits = bullet.impacts >= self.settings.max_impacts;
                let frame = self.frame_of(hit.id);
                return if bullet.waits {
                    GOES_ON
                } else {
                    self.reach(bullet, (&cast, hit), &frame)
                };
            }

            let end = (substep.end.position, substep.end_time);
            let carried = contacts.iter().map(|contact| Support {
                normal: contact.plane(bullet.time, end).normal.as_vec3(),
                ..contact.support
            });
            let next = self.find_supports(bullet, carried.clone(), end, substep.end.velocity);
            let goes_on = |old: Support| {
                next.iter().any(|new| {
                    self.world.key(new.hit.id) == old.key
                        && f64::from(new.support.normal.dot(old.normal)) >= SAME_SURFACE
                })
            };
            if seconds > shortest
                && carried.zip(is_pressed).any(|(old, is_pressed)| is_pressed && !goes_on(old))
            {
                longest = seconds * 0.5;
                continue;
            }
            (contacts, longest) = (next, (longest * 2.0).min(LONGEST_SLIDE));
            self.complete(bullet, &cast)?;
            if self.come_to_rest(bullet, &contacts) {
                break;
            }
        }
        self.set_supports(&contacts);
        if contacts.is_empty() {
            bullet.state = BulletState::Flying;
        }
        GOES_ON
    }

    pub fn set_supports(&mut self, contacts: &[SupportContact<W::Id>]) {
        self.cache.supports.clear();
        self.cache.supports.extend(contacts.iter().map(|contact| contact.support));
    }

    /// The longest substep in which friction keeps its direction and does not stop the bullet, and a turning support stays flat.
    fn longest_slide(
        &self,
        bullet: &Projectile<W::Id, T>,
        contacts: &[SupportContact<W::Id>],
        planes: &[ContactPlane],
    ) -> f64 {
        let ((position, time), velocity) = (bullet.here(), bullet.kinematics.velocity);
        let limits = contacts.iter().zip(planes).map(|(contact, plane)| {
            let turning = contact.frame.acceleration(position, velocity - plane.drift, time);
            let flat = math::sqrt(4.0 * clearance_at(position) / turning.dot(plane.normal).abs());
            let downhill =
                (self.ballistics.gravity - turning).reject_from_normalized(plane.normal).length();
            let grip = plane.friction * plane.normal.dot(turning - self.ballistics.gravity);
            let slip = plane.slip(velocity).length();
            if plane.friction > 0.0 && downhill > REST_ACCELERATION {
                flat.min(SLIP_CHANGE * slip / downhill)
            } else if grip > 0.0 {
                flat.min(slip / grip)
            } else {
                flat
            }
        });
        limits.fold(self.ballistics.substep_seconds(velocity), f64::min)
    }

    /// The next `seconds` of the slide, and which supports bear on it. `None` if none does.
    fn plan_slide(
        &self,
        bullet: &Projectile<W::Id, T>,
        contacts: &[SupportContact<W::Id>],
        seconds: f64,
    ) -> Option<(Substep, [bool; MAX_SUPPORTS])> {
        let (start, time) = (&bullet.kinematics, bullet.time);
        let end_planes =
            planes(contacts, time, (start.position + start.velocity * seconds, time + seconds));
        let (_, free) = self.ballistics.advance(start.velocity, seconds);
        let solution = friction::solve(start.velocity, free, &end_planes);
        let is_pressed = solution.impulses.map(|impulse| impulse > 0.0);
        is_pressed.contains(&true).then_some(())?;

        // The trapezoid rule, and then back to the clearance, which rounding and curvature move it from.
        let mut delta = (start.velocity + solution.velocity) * (0.5 * seconds);
        let mut bounds = HalfSpaces::new();
        for ((contact, plane), is_pressed) in contacts.iter().zip(&end_planes).zip(is_pressed) {
            let lift =
                contact.support.normal.as_dvec3() * (clearance_at(start.position) - contact.gap);
            let on_plane = contact.frame.carry(start.position + lift, time, time + seconds);
            let offset = plane.normal.dot(on_plane - start.position);
            if is_pressed {
                delta += plane.normal * (offset - plane.normal.dot(delta));
            }
            bounds.push(HalfSpace { normal: plane.normal, offset });
        }
        let delta = bounds.project(delta).map_or(delta, |projection| projection.point);
        Some((self.clock.substep(start, time, seconds, (delta, solution.velocity)), is_pressed))
    }

    /// Puts a bullet that has stopped at rest, if its supports hold it with some to spare, so that one
    /// on the point of slipping does not wake again at once.
    fn come_to_rest(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        contacts: &[SupportContact<W::Id>],
    ) -> bool {
        let (Some(carrier), (position, time)) = (contacts.first(), bullet.here()) else {
            return false;
        };
        let drift = carrier.frame.velocity(position, time);
        let has_stopped = bullet.kinematics.velocity.distance(drift)
            <= REST_SPEED + carrier.frame.velocity_error(position, time);
        let is_known =
            |contact: &SupportContact<_>| self.world.key(contact.hit.id) == contact.support.key;
        if !(has_stopped
            && contacts.iter().all(is_known)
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
    pub fn is_held(
        &self,
        bullet: &Projectile<W::Id, T>,
        contacts: &[SupportContact<W::Id>],
    ) -> bool {
        self.creep(bullet.here(), bullet.kinematics.velocity, contacts, 0) <= REST_ACCELERATION
    }

    /// The acceleration over its supports that friction leaves a bullet through the rest of the step.
    /// Taking that as a whole averages out the jump in speed with which a platform starts each step.
    /// The velocities of all but the first `exact` supports are allowed their rounding.
    fn creep(
        &self,
        (position, time): (DVec3, f64),
        velocity: DVec3,
        contacts: &[SupportContact<W::Id>],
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

    /// Finds each support again from a new place, where the bullet moves at `velocity`.
    fn find_supports(
        &self,
        bullet: &Projectile<W::Id, T>,
        supports: impl IntoIterator<Item = Support>,
        at: (DVec3, f64),
        velocity: DVec3,
    ) -> SupportContacts<'a, W::Id> {
        let mut found = SupportContacts::new();
        for contact in supports
            .into_iter()
            .filter_map(|support| self.find_support(bullet, support, at, velocity))
        {
            let is_same = |other: &SupportContact<_>| {
                f64::from(other.support.normal.dot(contact.support.normal)) >= SAME_SURFACE
            };
            if !found.iter().any(is_same) {
                found.push(contact);
            }
        }
        found
    }

    pub fn find_support(
        &self,
        bullet: &Projectile<W::Id, T>,
        support: Support,
        at: (DVec3, f64),
        velocity: DVec3,
    ) -> Option<SupportContact<'a, W::Id>> {
        let facing = |contact: &SupportContact<_>| {
            contact.hit.normal.as_dvec3().normalize().dot(support.normal.as_dvec3().normalize())
        };
        // Its own collider comes first, or a slide along the seam of two would flicker between them.
        let own =
            self.probe(bullet, support, at, bullet.radius, &|id| self.world.key(id) == support.key);
        if own.as_ref().is_some_and(|own| facing(own) >= SAME_NORMAL) {
            return own;
        }
        let found = self.probe(bullet, support, at, bullet.radius, &|_| true)?;
        let ContactPlane { normal, drift, .. } = found.plane(at.1, at);
        if facing(&found) >= SAME_SURFACE || normal.dot(velocity - drift) > 0.0 {
            return Some(found);
        }
        // A wall that the bullet is about to hit is no support yet, but can hide the one that is.
        let clearance = clearance_at(at.0);
        let hides_support = found.gap < clearance * facing(&found);
        own.filter(|_| hides_support).map(|own| SupportContact { support, gap: clearance, ..own })
    }

    /// Casts a ball of `radius`, which is the bullet's or none, toward a support.
    pub fn probe(
        &self,
        bullet: &Projectile<W::Id, T>,
        support: Support,
        (position, time): (DVec3, f64),
        radius: f32,
        also: &dyn Fn(W::Id) -> bool,
    ) -> Option<SupportContact<'a, W::Id>> {
        let (clearance, down) = (clearance_at(position), -support.normal.as_dvec3());
        let slack = f64::from(support.slack);
        let short_of_skin = f64::from(bullet.radius) - f64::from(radius);
        // Engines are unreliable on very short rays, so it looks much farther than it needs.
        let end = (position + down * (short_of_skin + slack + clearance / GLANCING), time);
        let (ray, hit) = (
            self.clock.ray((position, time), end),
            self.cast(bullet, ([(position, time), end], radius), also)?,
        );
        let gap = match hit.face {
            Face::Inside if hit.height_of(position) <= 0.0 => return None,
            Face::Inside => hit.height_of(position) - f64::from(bullet.radius),
            // From the fraction, which is finer than the point.
            _ => {
                (position - ray.point(hit.fraction.into())).dot(hit.normal.as_dvec3())
                    - short_of_skin
            }
        };
        (gap <= CONTACT_RANGE * clearance + slack).then(|| {
            let frame = self.frame_of(hit.id);
            let support = Support {
                normal: hit.normal,
                slack: if gap <= CONTACT_RANGE * clearance { 0.0 } else { support.slack },
                drift: frame.velocity(position, time).as_vec3(),
                ..support
            };
            SupportContact { support, hit, frame, gap }
        })
    }
}
