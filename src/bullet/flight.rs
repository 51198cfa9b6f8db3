//! Free flight, in straight substeps.

use super::casting::Landing;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::substep::Substep;
use super::surface::SurfaceFrame;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::IMPACT_TIME;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::path::sag;
use crate::world::ShapeWorld;

/// If a chord meets a surface slowly or at a glancing angle, it does so far from where the curve would. It is then
/// flown again in pieces of this share of its length, at most [`REFINEMENTS`] times, until the two agree.
const REFINEMENT: f64 = 0.25;
const REFINEMENTS: u32 = 3;

/// The current limit on a substep's length, how many times it has been shortened, and the time until which it holds.
#[derive(Clone, Copy)]
pub(super) struct Refinement {
    longest: f64,
    count: u32,
    until: f64,
}

impl Refinement {
    pub const NONE: Self = Self { longest: f64::INFINITY, count: 0, until: 0.0 };
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Flies one substep.
    pub fn fly(&mut self, bullet: &mut Projectile<W::Id, T>, refinement: &mut Refinement) -> Fate {
        if bullet.time >= refinement.until {
            *refinement = Refinement::NONE;
        }
        let start = &bullet.kinematics;
        let homing = self.cache.single.homing;
        // Homing may not shorten substeps so much that a step which the pool has accepted needs too many.
        let turning = homing.map_or(f64::INFINITY, |homing| {
            let shortest = self.clock.seconds / MAX_DIVISIONS as f64;
            self.ballistics.homing_substep(start.velocity, &homing).0.max(shortest)
        });
        let longest =
            self.ballistics.substep_seconds(start.velocity).min(turning).min(refinement.longest);
        let seconds = self.clock.within(start, bullet.time, longest);
        let motion = match &homing {
            Some(homing) => self.ballistics.advance_homing(
                start,
                seconds,
                (homing, self.clock.seconds - bullet.time),
            ),
            None => self.ballistics.advance(start.velocity, seconds),
        };
        let substep = self.clock.substep(start, bullet.time, seconds, motion);
        let cast = self.cast_substep(bullet, substep, self.overshoot, false);
        if let Some(hit) = self.near_hit(bullet, &cast) {
            return self.graze(bullet, &cast, hit);
        }
        match &cast.hit {
            Some(hit) => self.fly_to_hit(bullet, cast.landing(hit), refinement),
            None => self.complete(bullet, &cast.substep),
        }
    }

    /// Flies a substep as far as its hit, or leaves the bullet where it is to fly it again in finer ones.
    #[inline(always)]
    pub fn fly_to_hit(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        landing: Landing<W::Id>,
        refinement: &mut Refinement,
    ) -> Fate {
        let Landing { substep, hit, .. } = landing;
        let frame = self.frame_of(hit.id);
        if refinement.count < REFINEMENTS && self.lands_wide(bullet, substep, hit, &frame) {
            let longest = (substep.end_time - bullet.time) * REFINEMENT;
            *refinement =
                Refinement { longest, count: refinement.count + 1, until: substep.end_time };
            return GOES_ON;
        }
        *refinement = Refinement::NONE;
        self.reach(bullet, landing, &frame)
    }

    /// Whether the curve meets the plane of `hit` farther from it than the path's tolerance, or
    /// later than [`IMPACT_TIME`], as the surface sees them.
    #[inline(always)]
    fn lands_wide(
        &self,
        bullet: &Projectile<W::Id, T>,
        substep: &Substep,
        hit: &Hit<W::Id>,
        frame: &SurfaceFrame,
    ) -> bool {
        let (start, seconds) = (&bullet.kinematics, substep.end_time - bullet.time);
        let bend = match &self.cache.single.homing {
            Some(homing) => self.ballistics.homing_substep(start.velocity, homing).1,
            None => self.ballistics.bend(start.velocity),
        };
        let drift = frame.velocity(hit.point.as_dvec3(), bullet.time) * seconds;
        let relative = substep.end.position - start.position - drift;
        let (stray, closing) = (sag(bend, seconds), relative.dot(hit.normal.as_dvec3()).abs());
        let reach = 4.0 * f64::from(self.settings.path_tolerance) * closing;
        hit.face != Face::Inside
            && (stray * stray * relative.length_squared() > reach * reach
                || stray * seconds > IMPACT_TIME * closing)
    }
}
