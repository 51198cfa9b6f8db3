//! A bullet's closest approach to each listener.

use super::event::Happening;
use super::listeners::{Approach, Waypoint};
use super::round::Kinematics;
use super::simulation::{Projectile, Simulation};
use crate::world::ShapeWorld;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Reports the fly-bys of a bullet that has just come straight from `start`.
    pub fn report_fly_bys(
        &mut self,
        bullet: &Projectile<W::Id, T>,
        start: &Kinematics,
        start_time: f64,
    ) {
        let (from, to) = ((start.position, start_time), bullet.here());
        if from == to {
            return;
        }
        self.each_in_earshot(from, to, |simulation, index, (along, distance)| {
            // One that is still closing in will be nearer on a later substep.
            if along < 1.0 {
                let is_fired_away = along == 0.0 && start.age == 0.0;
                let closest = (from.0.lerp(to.0, along), from.1 + (to.1 - from.1) * along);
                simulation.hear(bullet, index, (!is_fired_away).then_some((closest, distance)));
            }
        });
    }

    /// Whoever a bullet was still closing in on hears it where it ends or stops.
    pub fn report_last_fly_bys(&mut self, bullet: &Projectile<W::Id, T>) {
        self.each_in_earshot(bullet.here(), bullet.here(), |simulation, index, (_, distance)| {
            simulation.hear(bullet, index, Some((bullet.here(), distance)));
        });
    }

    /// Gives the listeners by their indices, so that the tree's shape decides nothing.
    fn each_in_earshot(
        &mut self,
        from: Waypoint,
        to: Waypoint,
        mut found: impl FnMut(&mut Self, usize, Approach),
    ) {
        let near = &mut self.cache.in_earshot;
        near.clear();
        self.listeners.each_in_earshot(from, to, &self.clock, &mut |index, approach| {
            near.push((index, approach))
        });
        near.sort_unstable_by_key(|&(index, _)| index);
        for place in 0..near.len() {
            let (index, approach) = self.cache.in_earshot[place];
            found(self, index, approach);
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
