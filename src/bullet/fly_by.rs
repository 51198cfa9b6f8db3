//! A bullet's closest approach to each listener.

use glam::DVec3;

use super::event::{Happening, Listener};
use super::round::Kinematics;
use super::simulation::{Projectile, Simulation};
use super::substep::Clock;
use crate::base::math::nearest_along;
use crate::world::RayWorld;

/// A place, and a time in the step.
type Waypoint = (DVec3, f64);

impl Listener {
    /// From the listener to a bullet.
    #[inline]
    fn offset(&self, (point, time): Waypoint, clock: &Clock) -> DVec3 {
        let to_go = if clock.per_second > 0.0 { clock.seconds - time } else { 0.0 };
        point - (self.position.as_dvec3() - self.velocity.as_dvec3() * to_go)
    }

    /// How far along a straight flight the bullet comes closest, and how close, if that is in earshot.
    #[inline]
    pub(super) fn closest(
        &self,
        from: Waypoint,
        to: Waypoint,
        clock: &Clock,
    ) -> Option<(f64, f64)> {
        let (start, end) = (self.offset(from, clock), self.offset(to, clock));
        let along = nearest_along(start, end - start, DVec3::ZERO);
        let (offset, radius) = (start + (end - start) * along, f64::from(self.radius));
        (offset.length_squared() <= radius * radius).then(|| (along, offset.length()))
    }
}

impl<W: RayWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Reports the fly-bys of a bullet that has just come straight from `start`.
    pub fn report_fly_bys(
        &mut self,
        bullet: &Projectile<W::Id, T>,
        start: &Kinematics,
        start_time: f64,
    ) {
        let (from, to) = ((start.position, start_time), bullet.here());
        for (index, listener) in self.listeners.iter().enumerate().filter(|_| from != to) {
            // One that is still closing in will be nearer on a later substep.
            if let Some((along, distance)) =
                listener.closest(from, to, &self.clock).filter(|found| found.0 < 1.0)
            {
                let is_fired_away = along == 0.0 && start.age == 0.0;
                let closest = (from.0.lerp(to.0, along), from.1 + (to.1 - from.1) * along);
                self.hear(bullet, index, (!is_fired_away).then_some((closest, distance)));
            }
        }
    }

    /// Whoever a bullet was still closing in on hears it where it ends or stops.
    pub fn report_last_fly_bys(&mut self, bullet: &Projectile<W::Id, T>) {
        for (index, listener) in self.listeners.iter().enumerate() {
            if let Some((_, distance)) = listener.closest(bullet.here(), bullet.here(), &self.clock)
            {
                self.hear(bullet, index, Some((bullet.here(), distance)));
            }
        }
    }

    /// Notes that a listener has had their fly-by, and reports it if there is one to report.
    fn hear(
        &mut self,
        bullet: &Projectile<W::Id, T>,
        listener: usize,
        closest: Option<(Waypoint, f64)>,
    ) {
        if self.cache.heard.contains(&(listener as u32)) {
            return;
        }
        self.cache.heard.push(listener as u32);
        if let Some(((point, time), distance)) = closest {
            let (point, distance) = (point.as_vec3(), distance as f32);
            self.emit(bullet, time, Happening::FlewBy { listener, point, distance });
        }
    }
}
