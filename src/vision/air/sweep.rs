//! Turns a ray about a point, a step at a time, and finds the edges that it passes.

use glam::Vec3;

use super::medium::Medium;
use super::rays::Rays;
use crate::base::math;
use crate::base::tolerance::GLANCING;

/// Metres that the ray moves along a wall in one step. A node's first sweep may step over a narrow doorway,
/// which costs fewer rays on the whole than to take small steps at once.
const STRIDE: f32 = 1.1;

/// The tangents of the least step, which bounds the rays along a wall that is far off or seen edge on, and of
/// the greatest, which is taken where a wall is very near or there is none.
const LEAST_STEP: f32 = 0.11;
const GREATEST_STEP: f32 = 1.4;

/// The share by which each sweep of a node has more steps than its first.
const REFINEMENT: f32 = 0.15;

/// What the least step gains for each radian turned, off the level, where there are few doorways to meet.
const HASTE: f32 = 0.09;

/// Radians by which each slanted plane is rolled from the last. It is near the golden angle, so none repeats.
const ROLL: f32 = 2.27;

/// Metres. A ray has passed an edge if it gets this far behind the last wall's plane, and goes on so far there.
const RECESS: f32 = 0.12;
const ROOM_BEHIND: f32 = 1.2;

/// Metres by which a corner is put beyond its edge, where there is room. From there it sees more.
const BEYOND: f32 = 0.7;

/// A ray into the open that skims a wall's plane meets it far off. Its corner is at most this many times as far
/// as the wall was.
const FARTHEST_EDGE: f32 = 3.0;

/// A step that turns this share of the way to a wall's own direction goes all of it.
const NEARLY_ALONG: f32 = 0.8;

/// The share of the way to the goal at which a wall that the origin is on is guessed to end, as a stair does.
const NEAR_SHARE: f32 = 0.35;

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    origin: Vec3,
    reach: f32,
    /// What the metres of a stride, and those behind an edge, are multiplied by.
    scale: f32,
    /// Unit vectors: along the last ray, and the way that it turns.
    pub ahead: Vec3,
    aside: Vec3,
    /// About how many radians it has turned.
    pub angle: f32,
    /// How far the last ray went, and the normal of what it met, or zero.
    depth: f32,
    normal: Vec3,
    fineness: f32,
    haste: f32,
}

impl Sweep {
    /// Casts the first ray of a node's sweep number `round`, and gives the halves that turn each way from it.
    ///
    /// The first sweep turns sideways and the second up and down. Every fourth is sideways again, and the rest are
    /// slanted. Sideways ones start by turns at the goal and on the level, which comes first under `slope`, a sine.
    pub fn start(
        [origin, goal]: [Vec3; 2],
        [reach, scale]: [f32; 2],
        (round, slope): (u8, f32),
        medium: &Medium,
        rays: &mut Rays,
    ) -> [Self; 2] {
        let axes = math::view_axes((goal - origin).into(), medium.up.into());
        let [mut ahead, side, above] = axes.map(|axis| axis.as_vec3());
        let (rise, mut haste) = (ahead.dot(medium.up).abs(), HASTE);
        let is_other = round == 2 && rise > LEAST_STEP * 0.5 || round % 8 == 7;
        let aside = if medium.is_flat || round == 0 || round % 4 == 3 || is_other {
            if (rise < slope) != is_other {
                ahead = medium.up.cross(side);
            }
            haste = 0.0;
            side
        } else {
            let (sine, cosine) =
                if round == 1 { (1.0, 0.0) } else { libm::sincosf(f32::from(round - 1) * ROLL) };
            side * cosine + above * sine
        };
        let (fineness, normal) = (1.0 / (1.0 + REFINEMENT * f32::from(round)), Vec3::ZERO);
        let mut sweep = Self {
            origin,
            reach,
            scale,
            ahead,
            aside,
            angle: 0.0,
            depth: 0.0,
            normal,
            fineness,
            haste,
        };
        sweep.cast(rays);
        [sweep, Self { aside: -aside, ..sweep }]
    }

    #[inline]
    fn cast(&mut self, rays: &mut Rays) {
        let wall = rays.first(self.origin, self.origin + self.ahead * self.reach);
        (self.normal, self.depth) = wall.map_or((Vec3::ZERO, self.reach), |wall| {
            (wall.normal, (wall.point - self.origin).dot(self.ahead))
        });
    }

    /// Casts the next ray, and gives a point of it and a point of the last, for each that is just past an edge.
    #[inline]
    pub fn step(&mut self, goal: Vec3, rays: &mut Rays) -> [Option<Vec3>; 2] {
        let (last, stride) = (*self, STRIDE * self.scale * self.fineness);
        let (facing, slant) = (-last.ahead.dot(last.normal), last.aside.dot(last.normal));
        let run = last.depth * root(facing * facing + slant * slant) + slant * stride;
        let least = LEAST_STEP * self.fineness + self.haste * self.angle;
        let tangent = if run > 0.0 { facing * stride / run } else { GREATEST_STEP };
        let tangent = tangent.max(least).min(GREATEST_STEP);
        // It does not turn past a wall without a ray along it, for someone who stands with their back to one.
        let is_along_wall = facing > 0.0 && facing * NEARLY_ALONG <= tangent * slant;
        let tangent = if is_along_wall { facing / slant + GLANCING as f32 } else { tangent };

        let cosine = 1.0 / root(1.0 + tangent * tangent);
        self.ahead = (last.ahead + last.aside * tangent) * cosine;
        self.aside = (last.aside - last.ahead * tangent) * cosine;
        self.angle += tangent;
        self.cast(rays);
        // A ray along a wall does not tell where the wall ends, so it gives a near point and one abreast of the goal.
        let along_wall = |share: f32| {
            let abreast = (goal - self.origin).dot(self.ahead) + BEYOND * self.scale * 0.5;
            let along = (abreast * share).min(self.depth - BEYOND * self.scale * 0.5);
            (is_along_wall && along > stride).then(|| self.origin + self.ahead * along)
        };
        [
            self.past(&last).or_else(|| along_wall(1.0)),
            last.past(self).or_else(|| along_wall(NEAR_SHARE)),
        ]
    }

    /// The point at which this ray has got behind the wall that the other met, if it does.
    #[inline]
    fn past(&self, other: &Self) -> Option<Vec3> {
        let height = -other.ahead.dot(other.normal) * other.depth;
        let descent = -self.ahead.dot(other.normal);
        (descent * self.depth - height > RECESS.max(descent * ROOM_BEHIND * self.scale))
            .then_some(())?;
        let mut crossing = height / descent;
        if self.normal == Vec3::ZERO {
            crossing = crossing.min(other.depth * FARTHEST_EDGE + ROOM_BEHIND);
        }
        let along = (crossing + BEYOND * self.scale).min((crossing + self.depth) * 0.5);
        (along > 0.0).then(|| self.origin + self.ahead * along)
    }
}

#[inline]
fn root(value: f32) -> f32 {
    math::sqrt(value.into()) as f32
}
