//! Bullets that are carried: at rest, stuck, or waiting for the next step.

use core::ops::ControlFlow;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::cache::MAX_SUPPORTS;
use super::casting::CastSubstep;
use super::contact::{SupportContact, SupportContacts};
use super::event::Happening;
use super::impact::Arrival;
use super::notes::{Anchor, Support};
use super::round::Kinematics;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::substep::{Overshoot, Substep};
use super::surface::SurfaceFrame;
use crate::base::check;
use crate::base::tolerance::{GLANCING, SAME_SURFACE, clearance_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::path::{chords_needed, sag};
use crate::geometry::transform::DTransform;
use crate::world::ShapeWorld;

/// The most chords for one step's ride on something that turns.
const MAX_CHORDS: usize = 1024;

/// The impacts, beyond the pool's most, that a waiting bullet can have from what comes at it.
pub(super) const SPARE_IMPACTS: u32 = 16;

impl<'a, W: ShapeWorld + ?Sized, T: Clone> Simulation<'a, W, T> {
    /// Rides the supports to the end of the step, or wakes.
    pub fn rest(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let contacts = self.cache.supports.iter().map(|&support| self.confirm(bullet, support));
        let contacts: Option<SupportContacts<_>> = contacts.collect();
        let held = contacts.filter(|contacts| self.is_held(bullet, contacts));
        let Some(mut contacts) = held else { return self.wake(bullet, BulletState::Sliding) };
        // A world that knows no motion shows a rising floor only by its being nearer.
        let clearance = clearance_at(bullet.kinematics.position);
        if let Some(near) = contacts.iter().find(|contact| contact.gap < 0.5 * clearance) {
            let arrival =
                Arrival { hit: near.hit, frame: &near.frame, from: bullet.here(), curve: None };
            self.stand_clear(bullet, &arrival);
        }

        let (frame, start_time) = (contacts[0].frame, bullet.time);
        let ids: SmallVec<[W::Id; MAX_SUPPORTS]> =
            contacts.iter().map(|contact| contact.hit.id).collect();
        let is_other = |id| !ids.contains(&id);
        let has_company = self.has_company(bullet, &frame, &is_other);
        let chord = if has_company { self.chord_seconds(bullet, &frame) } else { f64::INFINITY };
        let mut met = None;
        while bullet.time < self.clock.seconds && met.is_none() {
            let mut substep = self.ride(bullet, &frame, chord);
            substep.end.velocity = frame.velocity(substep.end.position, substep.end_time);
            if has_company {
                let cast = self.cast_substep(bullet, substep, Overshoot::None, &is_other);
                if cast.hit.is_some() {
                    met = Some(cast);
                    continue;
                }
            }
            self.be_carried(bullet, &substep)?;
        }
        for SupportContact { support, frame, .. } in &mut contacts {
            support.normal =
                frame.rotate(support.normal.as_dvec3(), start_time, bullet.time).as_vec3();
        }
        self.set_supports(&contacts);
        met.map_or(GOES_ON, |cast| self.be_met(bullet, &cast))
    }

    /// A resting bullet's support, if it is still there. One ray nearly always tells.
    fn confirm(
        &self,
        bullet: &Projectile<W::Id, T>,
        support: Support,
    ) -> Option<SupportContact<'a, W::Id>> {
        let is_own = |id| self.world.key(id) == support.key;
        let is_same = |found: &SupportContact<_>| {
            f64::from(found.hit.normal.dot(support.normal)) >= SAME_SURFACE
        };
        let by_ray = self.probe(bullet, support, bullet.here(), 0.0, &is_own).filter(is_same);
        let by_ball =
            || self.find_support(bullet, support, bullet.here(), bullet.kinematics.velocity);
        by_ray.or_else(|| by_ball().filter(|found| is_own(found.hit.id)))
    }

    /// Whether the broad phase has anything that `is_other` accepts near the bullet's ride.
    fn has_company(
        &self,
        bullet: &Projectile<W::Id, T>,
        frame: &SurfaceFrame,
        is_other: &dyn Fn(W::Id) -> bool,
    ) -> bool {
        let (position, time) = bullet.here();
        let stray = sag(
            frame.acceleration(position, DVec3::ZERO, time).length(),
            self.clock.seconds - time,
        );
        let reach = f64::from(bullet.radius) + 2.0 * stray + clearance_at(position);
        let bounds =
            DAabb::between(position, frame.carry(position, time, self.clock.seconds)).padded(reach);
        let mut found = !self.cache.marks.is_empty() || !self.world.shows_every_shape();
        self.world.visit(bounds.to_aabb(), &mut |collider| {
            found |= is_other(collider.id) && (self.keep)(bullet.payload, collider.id);
            if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    /// Waits for the next step, carried by what it last hit. What comes at it still meets it.
    pub fn wait(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let (world, clock, until) = (self.world, self.clock, self.clock.seconds);
        let frame = bullet.carrier.map_or(SurfaceFrame::STILL, |id| self.frame_of(id));
        let (chord, start_time) = (self.chord_seconds(bullet, &frame), bullet.time);
        while bullet.time < until {
            let mut substep = self.ride(bullet, &frame, chord.min(until - bullet.time));
            let may_meet = |id| frame.moves() || SurfaceFrame::of(world, id, &clock).moves();
            let cast = self.cast_substep(bullet, substep, Overshoot::None, &may_meet);
            if let Some(hit) = &cast.hit {
                let (other, point) = (self.frame_of(hit.id), hit.point.as_dvec3());
                let closing = hit
                    .normal
                    .as_dvec3()
                    .dot(other.velocity(point, bullet.time) - frame.velocity(point, bullet.time));
                let comes_at_it = closing
                    > frame.velocity_error(point, bullet.time)
                        + other.velocity_error(point, bullet.time);
                if comes_at_it && bullet.impacts < self.settings.max_impacts + SPARE_IMPACTS {
                    return self.be_met(bullet, &cast);
                }
                let end = (substep.end.position, substep.end_time);
                let crushed =
                    || self.carried_by_firmest(bullet, bullet.carrier, bullet.here(), end.1);
                substep.end.position = self
                    .find_clear_place(bullet, (bullet.here(), end), None, &|_| true)
                    .unwrap_or_else(crushed);
            }
            let is_last = substep.end_time >= until || substep.end_time == bullet.time;
            self.be_carried(bullet, &substep)?;
            if is_last {
                break;
            }
        }
        for support in &mut self.cache.supports {
            support.normal =
                frame.rotate(support.normal.as_dvec3(), start_time, bullet.time).as_vec3();
        }
        GOES_ON
    }

    /// The longest chord of a ride that stays well within the clearance of its arc.
    fn chord_seconds(&self, bullet: &Projectile<W::Id, T>, frame: &SurfaceFrame) -> f64 {
        let (position, time) = bullet.here();
        let acceleration = frame.acceleration(position, DVec3::ZERO, time).length();
        match chords_needed(acceleration, self.clock.seconds, 0.25 * clearance_at(position)) {
            1 => f64::INFINITY,
            chords => self.clock.seconds / chords.min(MAX_CHORDS) as f64,
        }
    }

    /// The substep of at most `seconds` in which `frame` carries the bullet.
    fn ride(&self, bullet: &Projectile<W::Id, T>, frame: &SurfaceFrame, seconds: f64) -> Substep {
        let (start, time) = (&bullet.kinematics, bullet.time);
        let seconds = self.clock.within(start, time, seconds);
        let position = frame.carry(start.position, time, time + seconds);
        self.clock.substep_to(
            start,
            time,
            seconds,
            Kinematics { position, age: start.age + seconds, ..*start },
        )
    }

    /// Being carried makes no tracer and no fly-by.
    fn be_carried(&mut self, bullet: &mut Projectile<W::Id, T>, substep: &Substep) -> Fate {
        self.move_to(bullet, substep.end, substep.end_time);
        self.expire_after(bullet, substep)
    }

    /// Carries the bullet as far as the hit of `cast`, and deals with that.
    fn be_met(&mut self, bullet: &mut Projectile<W::Id, T>, cast: &CastSubstep<W::Id>) -> Fate {
        let Some(hit) = cast.hit else { return GOES_ON };
        let from = (cast.ray.from.as_dvec3(), bullet.time);
        let (there, time) =
            cast.substep.partway(&bullet.kinematics, bullet.time, cast.substep.share(&hit));
        self.move_to(
            bullet,
            Kinematics { position: cast.ray.point(hit.fraction.into()), ..there },
            time,
        );
        if bullet.state == BulletState::Resting {
            self.wake(bullet, BulletState::Sliding)?;
        }
        self.arrive(
            bullet,
            Arrival { hit, frame: &self.frame_of(hit.id), from, curve: None },
            cast.is_crossing,
        )
    }

    fn wake(&mut self, bullet: &mut Projectile<W::Id, T>, state: BulletState) -> Fate {
        (bullet.state, self.cache.single.anchor) = (state, None);
        self.emit(
            bullet,
            bullet.time,
            Happening::Woke { position: bullet.kinematics.position.as_vec3() },
        );
        GOES_ON
    }

    pub fn stick(&mut self, bullet: &mut Projectile<W::Id, T>, arrival: &Arrival<W::Id>) {
        self.stand_clear(bullet, arrival);
        self.report_last_fly_bys(bullet);
        let (hit, (position, time)) = (&arrival.hit, bullet.here());
        let local =
            self.local_place(hit.id, arrival.frame.carry(position, time, self.clock.seconds));
        self.cache.single.anchor =
            Some(Anchor { key: self.world.key(hit.id), normal: hit.normal, local });
        self.cache.supports.clear();
        self.cache.walls.clear();
        (bullet.state, bullet.carrier) = (BulletState::Stuck, Some(hit.id));
    }

    /// Goes with what the bullet is stuck to, to the end of the step, or falls if that is gone.
    pub fn follow_anchor(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let anchor = self.cache.single.anchor;
        let found = anchor.and_then(|anchor| {
            Some((anchor, bullet.carrier.or_else(|| self.find_anchor(bullet, &anchor))?))
        });
        let Some((mut anchor, id)) = found else { return self.wake(bullet, BulletState::Flying) };
        let (frame, time) = (self.frame_of(id), bullet.time);
        // By the pose where there is one, so that it also follows a teleport or an engine's body.
        if let Some((local, transform)) = anchor.local.zip(self.end_transform(id)) {
            let position = frame.carry(transform.point(local.as_dvec3()), self.clock.seconds, time);
            if check::is_point(position.as_vec3()) {
                bullet.kinematics.position = position;
            }
        }
        let mut substep = self.ride(bullet, &frame, f64::INFINITY);
        substep.end.velocity = frame.velocity(substep.end.position, substep.end_time);
        anchor.normal = frame.rotate(anchor.normal.as_dvec3(), time, substep.end_time).as_vec3();
        self.cache.single.anchor = Some(anchor);
        self.be_carried(bullet, &substep)
    }

    fn find_anchor(&self, bullet: &Projectile<W::Id, T>, anchor: &Anchor) -> Option<W::Id> {
        let (position, time) = bullet.here();
        let reach = f64::from(bullet.radius) + clearance_at(position) / GLANCING;
        let ray =
            self.clock.ray((position, time), (position - anchor.normal.as_dvec3() * reach, time));
        let by_ray = || Some(self.world.cast(&ray, &|id| self.world.key(id) == anchor.key)?.id);
        // Ever wider, since it has most likely not gone far.
        let around = |reach: f64| DAabb::between(position, position).padded(reach);
        let searches = [around(reach), around(reach + 2.0), DAabb::EVERYWHERE];
        let by_shape = || searches.iter().find_map(|bounds| self.find_shown(anchor.key, bounds));
        (!self.world.shows_every_shape()).then(by_ray).flatten().or_else(by_shape)
    }

    /// Where a collider is as the bullet's step ends.
    fn end_transform(&self, id: W::Id) -> Option<DTransform> {
        self.world.collider(id)?.end_transform()
    }

    fn local_place(&self, id: W::Id, at_end: DVec3) -> Option<Vec3> {
        Some(self.end_transform(id)?.local_point(at_end).as_vec3())
    }
}
