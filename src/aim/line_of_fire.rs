//! Whether a shot keeps clear of the spared bodies: a straight line, or every flight that a gun may fire.

use core::ops::Range;

use glam::{DVec3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::Capsule;

use super::drag_lead::lead_within;
use super::lead::Trajectory;
use super::standoff::{Load, Standoff};
use crate::ballistics::chords::ChordBudget;
use crate::ballistics::integration::Ballistics;
use crate::base::limits::MAX_COORDINATE;
use crate::base::math;
use crate::base::tolerance::{CLEARANCE_STEP, joint_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;

/// How fast two shots part under drag is known to first order in the spread. This covers the rest.
const SPREAD_MARGIN: f64 = 1.05;

/// The most halvings in one flight, after which it counts as unsafe. One that passes close takes about twenty.
const MAX_HALVINGS: u32 = 1000;

pub(super) struct LineOfFire<'a, Body> {
    standoff: &'a Standoff<'a, Body>,
    clearance: f64,
    /// Around all the spared bodies, for a real shot.
    bounds: Option<DAabb>,
    pub budget: ChordBudget,
}

/// A point of the middle flight of a spread, with its time and how far the others are from it.
#[derive(Clone, Copy)]
struct Station {
    point: DVec3,
    seconds: f64,
    radius: f64,
}

impl<'a, Body: Copy> LineOfFire<'a, Body> {
    pub fn new(standoff: &'a Standoff<'a, Body>, clearance: f32) -> Self {
        let boxes = standoff.spared.iter().filter_map(|body| body.bounds().as_ref().map(DAabb::of));
        let bounds = standoff.load.and_then(|_| boxes.reduce(|all, one| all.merged(&one)));
        Self { standoff, clearance: clearance.into(), bounds, budget: ChordBudget::full() }
    }

    /// Whether `point` is toward the player, and a straight shot through it and `past` metres on is safe.
    /// A real shot's safety is left to [`aim`](Self::aim).
    pub fn may_aim_at(&self, point: Vec3, past: f32) -> bool {
        let Standoff { muzzle, player, spared, load, .. } = *self.standoff;
        let line = point.as_dvec3() - muzzle.as_dvec3();
        let end = point.as_dvec3() + line.normalize_or_zero() * f64::from(past);
        // The margin covers the rounding of the game's own aim from these two points.
        let radius = self.clearance + joint_at(end.abs().max(muzzle.as_dvec3().abs()));
        let sweep = Sweep::ball(muzzle, end.as_vec3(), radius as f32);
        line.dot(player.as_dvec3() - muzzle.as_dvec3()) > 0.0
            && (load.is_some()
                || sweep.bounds().is_some()
                    && spared.iter().all(|body| body.sweep(&sweep).is_none()))
    }

    /// Where to aim so that the shot goes through `point`. `None` if a real shot cannot, or is then not safe.
    pub fn aim(&self, point: Vec3) -> Option<Vec3> {
        let (muzzle, Some(load)) = (self.standoff.muzzle, self.standoff.load) else {
            return Some(point);
        };
        let lead = lead_within(
            &self.budget,
            muzzle,
            load.speed,
            (point, Vec3::ZERO.into()),
            load.settings,
            Trajectory::Low,
        )?;
        let aim = muzzle + lead.direction * muzzle.distance(point);
        self.is_clear(&load, self.toward(aim)).then_some(aim)
    }

    fn toward(&self, aim: Vec3) -> DVec3 {
        (aim.as_dvec3() - self.standoff.muzzle.as_dvec3()).normalize_or_zero()
    }

    /// What a shot at `aim` first meets, within about `reach` metres of flight.
    pub fn first_hit<Id>(
        &self,
        aim: Vec3,
        reach: f64,
        cast: &dyn Fn(&Ray) -> Option<Hit<Id>>,
    ) -> Option<Hit<Id>> {
        let (muzzle, way) = (self.standoff.muzzle, self.toward(aim));
        let Some(Load { settings, speed, .. }) = self.standoff.load else {
            return cast(&Ray::new(muzzle, (muzzle.as_dvec3() + way * reach).as_vec3()));
        };
        let (ballistics, mut left) = (Ballistics::new(settings, 1.0), reach);
        // The flight has been flown once, to find it clear, and must not be cut short now.
        let budget = ChordBudget::full();
        let chords = ballistics.chords(
            muzzle.as_dvec3(),
            way * f64::from(speed),
            settings.life.into(),
            &budget,
        );
        let mut rays = chords.map_while(|chord| {
            let end = (left > 0.0).then(|| chord.ends[0].move_towards(chord.ends[1], left))?;
            left -= chord.length();
            Some(Ray::new(chord.ends[0].as_vec3(), end.as_vec3()))
        });
        rays.find_map(|ray| cast(&ray))
    }

    /// Whether every shot within the spread of the unit `direction` keeps clear for its whole life.
    fn is_clear(&self, &Load { settings, speed, spread }: &Load, direction: DVec3) -> bool {
        let Some(bounds) = &self.bounds else { return true };
        let (ballistics, muzzle) =
            (Ballistics::new(settings, 1.0), self.standoff.muzzle.as_dvec3());
        // These chords and the pool's may stray from the true arc to opposite sides.
        let mut radius = self.clearance + f64::from(settings.radius) + 2.0 * ballistics.tolerance;
        // Two shots part at the difference of their velocities, which drag wears down as it does their own.
        let mut parting = f64::from(speed) * 2.0 * libm::sin(spread.wide() * 0.5) * SPREAD_MARGIN;
        let (life, mut left) = (f64::from(settings.life), 2.0 * f64::from(settings.range));
        let mut halvings = 0..MAX_HALVINGS;
        for chord in ballistics.chords(muzzle, direction * f64::from(speed), life, &self.budget) {
            let ([start, end], seconds) = (chord.times, chord.times[1] - chord.times[0]);
            let from = Station { point: chord.ends[0], seconds: start, radius };
            radius += parting * seconds;
            parting *= libm::exp(-ballistics.slowing(chord.velocity) * seconds);
            if !self.is_clear_between(
                bounds,
                from,
                Station { point: chord.ends[1], seconds: end, radius },
                &mut halvings,
            ) {
                return false;
            }
            left -= chord.length();
            if left <= 0.0 || end == life {
                return true;
            }
        }
        false
    }

    /// Tests a piece with the room that its end needs, and halves it if that is what fails.
    fn is_clear_between(
        &self,
        bounds: &DAabb,
        from: Station,
        to: Station,
        halvings: &mut Range<u32>,
    ) -> bool {
        // A body that moves on is a shot that trails back by as much, so the ball becomes a capsule.
        let (velocity, spared) = (self.standoff.velocity.as_dvec3(), self.standoff.spared);
        let (trail, delta) = (-velocity * to.seconds, to.point - from.point);
        let radius = to.radius + joint_at(from.point.abs().max(to.point.abs()));
        let nearest = from.point + delta * math::nearest_along(from.point, delta, bounds.center());
        if nearest.distance(bounds.center())
            > bounds.half_extents().length() + radius + trail.length()
        {
            return true;
        }
        let [start, end] =
            [from, to].map(|station| Pose::from_translation(station.point.as_vec3()));
        let capsule = Capsule::new(Vec3::ZERO, trail.as_vec3(), radius as f32);
        let sweep = Sweep::capsule(capsule, Motion::about(start, end, Vec3::ZERO));
        // The shot may leave at any time in the step, so a body may set out from either of its poses.
        let misses = |sweep: Sweep| spared.iter().all(|body| body.sweep(&sweep).is_none());
        if sweep.bounds().is_some() && misses(sweep) && misses(sweep.during(0.0..0.0)) {
            return true;
        }
        let growth = to.radius - from.radius + velocity.length() * (to.seconds - from.seconds);
        let middle = Station {
            point: from.point.midpoint(to.point),
            seconds: from.seconds.midpoint(to.seconds),
            radius: from.radius.midpoint(to.radius),
        };
        (growth > CLEARANCE_STEP || delta.length() > f64::from(MAX_COORDINATE))
            && halvings.next().is_some()
            && self.is_clear_between(bounds, from, middle, halvings)
            && self.is_clear_between(bounds, middle, to, halvings)
    }
}
