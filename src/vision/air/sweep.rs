//! Turns a ray about a point, a step at a time, and finds the edges that it passes.

use glam::Vec3;

use super::medium::Medium;
use super::rays::Rays;
use crate::base::math;
use crate::base::tolerance::GLANCING;

/// How finely the sweeps from one end turn.
pub(super) struct Pace {
    /// The ray moves this many metres along a wall in one step. A node's first sweep may step over a narrow
    /// doorway, which costs fewer rays on the whole than taking small steps at once.
    pub stride: f32,
    /// The tangent of the least step, which bounds the rays along a wall that is far off or seen edge on.
    pub least_step: f32,
    /// The first sweep is level if the sine of the slope to the goal is under this.
    pub slope: f32,
}

/// The tangent of the greatest step, which is taken where a wall is very near or there is none.
const GREATEST_STEP: f32 = 1.36;

/// If the sine of the slope to the goal is under this, a level sweep and one through the goal are much the same.
const NEARLY_LEVEL: f32 = 0.055;

/// Each later sweep from a node takes this share more steps than its first.
const REFINEMENT: f32 = 0.0836;

/// A sweep that is not sideways meets few doorways, so its least step grows by this for each radian that it turns.
const HASTE: f32 = 0.16;

/// Each slanted plane is rolled this many radians from the last. It is near the golden angle, so none repeats.
const ROLL: f32 = 2.27;

/// A ray has passed an edge if it gets `RECESS` metres behind the last wall's plane, and travels `ROOM_BEHIND` there.
const RECESS: f32 = 0.12;
const ROOM_BEHIND: f32 = 1.4;

/// A corner is put this many metres beyond its edge, where there is room, since it sees much more from there.
const BEYOND: f32 = 3.82;

/// Where there is less room, the corner goes this share of the way from its edge to the next wall.
const MOST_OF_ROOM: f32 = 0.191;

/// A ray into the open that skims a wall's plane meets it far off. Its corner is at most this many times as far
/// as the wall was.
const FARTHEST_EDGE: f32 = 4.05;

/// A step that turns this share of the way to a wall's own direction goes all of it.
const NEARLY_ALONG: f32 = 0.8;

/// If the sweep starts on a surface, such as a stair, that is guessed to end at this share of the way to the goal.
const NEAR_SHARE: f32 = 0.35;

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    origin: Vec3,
    reach: f32,
    /// What the metres of a stride, and those behind an edge, are multiplied by.
    scale: f32,
    /// These unit vectors point along the last ray, and to the side that it turns toward.
    pub ahead: Vec3,
    aside: Vec3,
    /// About how many radians it has turned.
    pub angle: f32,
    /// How far the last ray went, and the normal of what it met, or zero.
    depth: f32,
    normal: Vec3,
    /// The [`Pace`] for this sweep, and what its least step gains for each radian turned.
    stride: f32,
    least_step: f32,
    haste: f32,
}

impl Sweep {
    /// Casts the first ray of a node's sweep number `round`, and gives the halves that turn each way from it.
    ///
    /// The first sweep turns sideways and the second up and down. Every fourth is sideways again, and the rest are
    /// slanted. Sideways ones start by turns at the goal and on the level, and the pace says which is first.
    pub fn start(
        [origin, goal]: [Vec3; 2],
        [reach, scale]: [f32; 2],
        (pace, round): (&Pace, u8),
        medium: &Medium,
        rays: &mut Rays,
    ) -> [Self; 2] {
        let axes = math::view_axes((goal - origin).into(), medium.up.into());
        let [mut ahead, side, above] = axes.map(|axis| axis.as_vec3());
        let (rise, mut haste) = (ahead.dot(medium.up).abs(), HASTE);
        let is_other = round == 2 && rise > NEARLY_LEVEL || round % 8 == 7;
        let aside = if medium.is_flat || round == 0 || round % 4 == 3 || is_other {
            if (rise < pace.slope) != is_other {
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
            stride: pace.stride * scale * fineness,
            least_step: pace.least_step * fineness,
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
        let (last, stride) = (*self, self.stride);
        let (facing, slant) = (-last.ahead.dot(last.normal), last.aside.dot(last.normal));
        let run = last.depth * root(facing * facing + slant * slant) + slant * stride;
        let least = self.least_step + self.haste * self.angle;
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
        let along =
            (crossing + BEYOND * self.scale).min(crossing + (self.depth - crossing) * MOST_OF_ROOM);
        (along > 0.0).then(|| self.origin + self.ahead * along)
    }
}

#[inline]
fn root(value: f32) -> f32 {
    math::sqrt(value.into()) as f32
}
