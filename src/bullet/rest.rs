//! Bullets that are carried by a surface: those at rest, and those that have used up their impacts and wait for the
//! next step.

use glam::DVec3;

use super::contacts::Contact;
use super::event::Happening;
use super::impact::Arrival;
use super::round::Kinematics;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::slide::supports_at;
use super::substep::{Overshoot, Substep};
use super::surface::SurfaceFrame;
use crate::base::tolerance::skin_at;
use crate::geometry::hit::Hit;
use crate::geometry::path::chords_needed;
use crate::world::ShapeWorld;

/// A ride on something that turns is an arc, which is followed by straight chords. This is the most in one step.
const MAX_CHORDS: usize = 1024;

/// A waiting bullet may have this many impacts beyond `max_impacts`, from things that move into it.
pub(super) const SPARE_IMPACTS: u32 = 16;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Carries a resting bullet on its supports to the end of the step, or wakes it.
    pub fn rest(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let mut contacts = self.contacts_at(bullet, bullet.here(), &self.cache.supports);
        let stays =
            |contact: &Contact<_>| self.is_known(contact) && !self.is_swung(bullet, contact);
        if !(contacts.iter().all(stays) && self.is_held(bullet, &contacts)) {
            return self.wake(bullet, BulletState::Sliding);
        }
        let frame = contacts[0].frame;
        let chord = self.chord_seconds(bullet, &frame);
        loop {
            let (here, plan) = (bullet.here(), self.ride(bullet, &frame, chord));
            let Ok((mut substep, hit)) = self.along(bullet, &plan, &contacts) else {
                return self.wake(bullet, BulletState::Sliding);
            };
            let to = (substep.end.position, substep.end_time);
            substep.end.velocity = frame.velocity(to.0, to.1);
            if !self.cache.marks.is_empty()
                && self.cast_substep(bullet, substep, Overshoot::None, true).hit.is_some()
            {
                return self.wake(bullet, BulletState::Sliding);
            }
            self.set_supports(&contacts, here.1, to.1);
            self.be_carried(bullet, &substep)?;
            if let Some(hit) = hit {
                self.wake(bullet, BulletState::Sliding)?;
                return self.meet(bullet, hit);
            }
            if to.1 >= self.clock.seconds {
                return GOES_ON;
            }
            contacts = self.contacts_at(bullet, to, &supports_at(&contacts, here.1, to.1));
        }
    }

    /// Holds the bullet until the next step. It is carried by what it last hit, and is hit or pushed by anything that
    /// moves into it.
    pub fn wait(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let frame = bullet.carrier.map_or(SurfaceFrame::STILL, |id| self.frame_of(id));
        let chord = self.chord_seconds(bullet, &frame);
        while bullet.time < self.clock.seconds {
            let (here, mut substep) = (bullet.here(), self.ride(bullet, &frame, chord));
            let path = (here, (substep.end.position, substep.end_time));
            if bullet.impacts < self.settings.max_impacts + SPARE_IMPACTS
                && let Some((substep, hit)) = self.oncoming(bullet, &substep, &frame)
            {
                self.be_carried(bullet, &substep)?;
                let (frame, from) = (&self.frame_of(hit.id), bullet.here());
                return self.impact(bullet, Arrival { hit, frame, from, curve: None });
            }
            if bullet.state != BulletState::Piercing {
                substep.end.position = self.push(bullet, path, None)?;
            }
            for support in &mut self.cache.supports {
                support.normal =
                    frame.rotate(support.normal.as_dvec3(), here.1, substep.end_time).as_vec3();
            }
            self.be_carried(bullet, &substep)?;
        }
        GOES_ON
    }

    /// Finds a surface that moves into a bullet which `frame` carries. Gives the part of `ride` before that moment, and
    /// the hit.
    fn oncoming(
        &self,
        bullet: &Projectile<W::Id, T>,
        ride: &Substep,
        frame: &SurfaceFrame,
    ) -> Option<(Substep, Hit<W::Id>)> {
        let contacts = self.contacts_at(bullet, bullet.here(), &self.cache.supports);
        let (substep, hit) = self.along(bullet, ride, &contacts).ok()?;
        let (hit, point, time) = (hit?, substep.end.position, substep.end_time);
        let other = self.frame_of(hit.id);
        let closing =
            hit.normal.as_dvec3().dot(other.velocity(point, time) - frame.velocity(point, time));
        (closing > frame.velocity_error(point, time) + other.velocity_error(point, time))
            .then_some((substep, hit))
    }

    /// The longest chord of a ride that stays well within a skin of its arc.
    fn chord_seconds(&self, bullet: &Projectile<W::Id, T>, frame: &SurfaceFrame) -> f64 {
        let (position, time) = bullet.here();
        let acceleration = frame.acceleration(position, DVec3::ZERO, time).length();
        match chords_needed(acceleration, self.clock.seconds, 0.25 * skin_at(position)) {
            1 => f64::INFINITY,
            chords => self.clock.seconds / chords.min(MAX_CHORDS) as f64,
        }
    }

    /// The substep of at most `seconds` in which `frame` carries the bullet.
    pub fn ride(
        &self,
        bullet: &Projectile<W::Id, T>,
        frame: &SurfaceFrame,
        seconds: f64,
    ) -> Substep {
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

    /// Moves the bullet with its carrier, which makes no tracer and no fly-by.
    pub fn be_carried(&mut self, bullet: &mut Projectile<W::Id, T>, substep: &Substep) -> Fate {
        self.move_to(bullet, substep.end, substep.end_time);
        self.expire_after(bullet, substep)
    }

    pub fn wake(&mut self, bullet: &mut Projectile<W::Id, T>, state: BulletState) -> Fate {
        (bullet.state, self.cache.single.anchor) = (state, None);
        self.emit(
            bullet,
            bullet.time,
            Happening::Woke { position: bullet.kinematics.position.as_vec3() },
        );
        GOES_ON
    }
}
