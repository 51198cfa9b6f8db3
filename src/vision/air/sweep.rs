//! Turns a ray about a point, a step at a time, and finds the edges that it passes.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Quest, Rays, Wall};
use crate::base::math;
use crate::base::tolerance::GLANCING;

/// Metres that the ray moves along a wall in one step, so that it cannot step over a gap of a metre.
const STRIDE: f64 = 0.8;

/// The tangent of the greatest step, which is taken where a wall is very near or there is none.
const GREATEST_STEP: f64 = 0.35;

/// Metres. A ray that gets this far behind the last wall's plane has passed an edge of it.
const RECESS: f64 = 0.15;

/// Metres by which a corner is put beyond its edge, where there is room.
const BEYOND: f64 = 0.3;

/// The round that sweeps the first planes again in finer steps, and the last round.
pub(super) const FINE_ROUND: u8 = 3;
pub(super) const LAST_ROUND: u8 = 4;

/// Far more ways go round a wall than over one, and fewer still go under.
const OVER: f64 = 1.7;
const UNDER: f64 = 2.0;

/// The sine of the slope from which a plane through both ends may miss the doorways of a storey.
const SLOPING: f64 = 0.05;

/// Where a sweep starts, the way that it turns, and how much later than others it is tried.
pub(super) struct Plane {
    pub ahead: DVec3,
    pub aside: DVec3,
    pub handicap: f64,
}

/// The planes of one round of sweeps, given the axes of a view toward the far end.
pub(super) fn planes(
    round: u8,
    [ahead, side, above]: [DVec3; 3],
    quest: &Quest,
) -> SmallVec<[Plane; 8]> {
    let plane = |aside, handicap| Plane { ahead, aside, handicap };
    let slanted = |(x, y): (f64, f64)| {
        [(x, y), (-x, y), (x, -y), (-x, -y)].map(|(x, y)| plane(side * x + above * y, 1.0))
    };
    let level = [side, -side].map(|aside| plane(aside, 1.0));
    let mut planes = SmallVec::new();
    match round {
        0 | FINE_ROUND if quest.is_flat => planes.extend(level),
        _ if quest.is_flat => {}
        0 | FINE_ROUND => {
            planes.extend(level.into_iter().chain([plane(above, OVER), plane(-above, UNDER)]))
        }
        1 if ahead.dot(quest.up).abs() < SLOPING => {}
        1 => planes.extend(level.map(|plane| Plane { ahead: quest.up.cross(side), ..plane })),
        2 => planes.extend(slanted((0.8, 0.6))),
        _ => planes.extend([(0.96, 0.28), (0.28, 0.96)].into_iter().flat_map(slanted)),
    }
    planes
}

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    /// Unit vectors: along the last ray, and the way that it turns.
    pub ahead: DVec3,
    pub aside: DVec3,
    /// About how many radians it has turned.
    pub angle: f64,
    /// What the last ray met.
    pub wall: Option<Wall>,
    /// The tangent of the least step. It bounds the rays along a wall that is far off, or seen edge on.
    pub least_step: f64,
}

impl Sweep {
    /// Casts the next ray from `origin`, and gives a point of it or of the last that is just past an edge.
    pub fn step(
        &mut self,
        [origin, goal]: [DVec3; 2],
        reach: f64,
        rays: &mut Rays,
    ) -> Option<DVec3> {
        let last = *self;
        let tangent = last.wall.map_or(GREATEST_STEP, |wall| {
            let [facing, slant] = [last.ahead, last.aside].map(|way| way.dot(wall.normal));
            let flat = math::sqrt(facing * facing + slant * slant).max(f64::MIN_POSITIVE);
            let [across, along] = [-facing, slant].map(|part| part / flat * STRIDE);
            let depth = wall.point.distance(origin) + along;
            if depth > 0.0 {
                (across / depth).clamp(self.least_step, GREATEST_STEP)
            } else {
                GREATEST_STEP
            }
        });
        // It does not turn past a wall without a ray along it, for someone who stands with their back to one.
        let parallel =
            last.wall.map(|wall| -last.ahead.dot(wall.normal) / last.aside.dot(wall.normal));
        let parallel = parallel.filter(|parallel| *parallel > 0.0 && *parallel <= tangent);
        let tangent = parallel.map_or(tangent, |parallel| parallel + GLANCING);
        self.ahead = (last.ahead + last.aside * tangent).normalize();
        self.aside = (last.aside - last.ahead * tangent).normalize();
        self.angle += tangent;
        self.wall = rays.first(origin, origin + self.ahead * reach);
        let along_wall = || {
            let depth = self.wall.map_or(reach, |wall| wall.point.distance(origin));
            let abreast = (goal - origin).dot(self.ahead) + BEYOND;
            let is_worth_it = parallel.is_some() && abreast > STRIDE && abreast < depth - BEYOND;
            is_worth_it.then(|| (origin + self.ahead * abreast).as_vec3().as_dvec3())
        };
        self.past(&last, origin, reach)
            .or_else(|| last.past(self, origin, reach))
            .or_else(along_wall)
    }

    /// The point at which this ray has got behind the wall that the other met, if it does.
    fn past(&self, other: &Self, origin: DVec3, reach: f64) -> Option<DVec3> {
        let wall = other.wall?;
        let depth = self.wall.map_or(reach, |own| own.point.distance(origin));
        let edge = wall.point.distance(origin);
        let behind = -wall.height_of(origin + self.ahead * depth);
        (behind > RECESS).then_some(())?;
        let crossing = wall.height_of(origin) / -wall.normal.dot(self.ahead);
        let crossing =
            if self.wall.is_none() { crossing.min(edge + STRIDE * 2.0) } else { crossing };
        let along = (crossing + BEYOND).min(f64::midpoint(crossing, depth));
        (along > 0.0).then(|| (origin + self.ahead * along).as_vec3().as_dvec3())
    }
}
