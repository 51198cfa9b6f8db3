//! The exact 2D visibility polygon, clipped to a range and a sector.

use alloc::vec::Vec;
use core::f64::consts::{PI, TAU};

use glam::{DVec2, Vec2};

use super::envelope::{self, Envelope};
use crate::base::angle::Angle;
use crate::base::error::Result;
use crate::base::tolerance::ON_WALL;
use crate::base::{check, math};
use crate::geometry::ray::ray_convex::time_in_ball;

/// The rim at the end of the range is drawn with this many edges to a full circle, which keeps it
/// within 0.03% of the range.
const RIM_EDGES: f64 = 128.0;

/// A 2D field of view: a sector of a circle around the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sector {
    /// Where the eye is.
    pub center: Vec2,
    /// How far it sees.
    pub range: f32,
    /// The direction in which the eye faces. It may have any length.
    pub forward: Vec2,
    /// The angle from `forward` to either edge, up to 180 degrees.
    pub half_angle: Angle,
}

impl Sector {
    /// The whole disc.
    pub const fn all_around(center: Vec2, range: f32) -> Self {
        Self::new(center, range, Vec2::X, Angle::degrees(180.0))
    }

    /// The slice within `half_angle` of `forward`.
    pub const fn new(center: Vec2, range: f32, forward: Vec2, half_angle: Angle) -> Self {
        Self { center, range, forward, half_angle }
    }
}

/// What can be seen from a point among 2D walls. Keep one and reuse it.
///
/// Walls may touch, cross, overlap, repeat or have zero length. No sight leaks between walls that
/// touch. A wall hides nothing if it is seen exactly edge on, or if it passes through the eye.
///
/// ```
/// use hitsense::Vec2;
/// use hitsense::vision::{Sector, VisibilityPolygon};
///
/// let walls = [[Vec2::new(2.0, -1.0), Vec2::new(2.0, 1.0)]];
/// let mut view = VisibilityPolygon::new();
/// view.compute(&Sector::all_around(Vec2::ZERO, 10.0), &walls)?;
///
/// assert!(view.contains(Vec2::new(5.0, 3.0)) && !view.contains(Vec2::new(5.0, 2.0)));
/// assert!(view.vertices().contains(&Vec2::new(2.0, 1.0)));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct VisibilityPolygon {
    envelope: Envelope,
    center: DVec2,
    range: f64,
    /// The turns of the sector's two edges. The second is the greater, and may be over 4.
    edges: [f64; 2],
    vertices: Vec<Vec2>,
}

impl VisibilityPolygon {
    /// An empty polygon.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds what is seen within `sector`, in `O(n log n)` for `n` walls.
    ///
    /// # Errors
    /// If the sector or a wall is not valid.
    pub fn compute(&mut self, sector: &Sector, walls: &[[Vec2; 2]]) -> Result<()> {
        check::point("center", sector.center.extend(0.0))
            .and(check::direction("forward", sector.forward.extend(0.0)))?;
        check::positive("range", sector.range)
            .and(check::half_angle("half_angle", sector.half_angle))?;
        walls
            .as_flattened()
            .iter()
            .try_for_each(|end| check::point("a wall's end", end.extend(0.0)))?;

        let (center, range) = (sector.center.as_dvec2(), f64::from(sector.range));
        let walls =
            walls.iter().map(|wall| [wall[0].as_dvec2() - center, wall[1].as_dvec2() - center]);
        self.envelope.build(
            walls.filter(|&[a, b]| {
                a.min(b).max_element() <= range && a.max(b).min_element() >= -range
            }),
        );
        (self.center, self.range) = (center, range);

        self.vertices.clear();
        self.edges = [0.0, 4.0];
        if sector.half_angle.wide() < PI {
            let (sine, cosine) = libm::sincos(sector.half_angle.wide());
            let [first, last] = [-sine, sine].map(|sine| {
                envelope::polar(DVec2::new(cosine, sine).rotate(sector.forward.as_dvec2())).0
            });
            let wraps = last < first && (cosine < 0.0 || first - last > 1.0);
            self.edges = [first, if wraps { last + 4.0 } else { last.max(first) }];
            self.vertices.push(sector.center);
        }
        self.trace_outline();
        Ok(())
    }

    /// The polygon's vertices, counter-clockwise. Unless the sector is a full circle, the first is
    /// the eye. To draw the polygon, make a triangle from the eye and each two neighbouring
    /// vertices.
    pub fn vertices(&self) -> &[Vec2] {
        &self.vertices
    }

    /// Whether `point` is visible, in `O(log n)`. A point on a wall is visible, and a point exactly
    /// behind the end of a wall is not. The range is tested against the true circle, and not
    /// against the polygon's edges.
    pub fn contains(&self, point: Vec2) -> bool {
        let offset = point.as_dvec2() - self.center;
        if self.vertices.is_empty() || !(0.0..=self.range).contains(&offset.length()) {
            return false;
        }
        if offset == DVec2::ZERO {
            return true;
        }
        let (turn, nearness) = envelope::polar(offset);
        let in_sector =
            [turn, turn + 4.0].iter().any(|turn| (self.edges[0]..=self.edges[1]).contains(turn));
        in_sector && nearness * (1.0 + ON_WALL) >= self.envelope.nearest(turn)
    }

    fn trace_outline(&mut self) {
        let Self { envelope, center, range, edges: [first, last], vertices } = self;
        let mut outline = Outline { center: *center, range: *range, vertices };
        // The outline is complete up to this direction.
        let mut done = *first;
        for (lap, interval) in [0.0, 4.0]
            .into_iter()
            .flat_map(|lap| envelope.intervals.iter().map(move |interval| (lap, interval)))
        {
            let turns = [interval.start.max(*first - lap), interval.end.min(*last - lap)];
            if turns[0] >= turns[1] {
                continue;
            }
            let [from, to] =
                turns.map(|turn| envelope::direction(turn) / envelope.nearness(interval, turn));
            let Some((closest, half)) =
                time_in_ball(*range, from.extend(0.0), (to - from).extend(0.0))
            else {
                continue;
            };
            let (enter, leave) = (closest - half, closest + half);
            if enter >= 1.0 || leave <= 0.0 {
                continue;
            }
            // Where the wall is cut by the rim, the turn is found from the point.
            let cut = |along: f64| {
                let point = from + (to - from) * along;
                let turn = envelope::polar(point).0;
                (
                    point,
                    if turn < turns[0] - 2.0 { turns[1] } else { turn.clamp(turns[0], turns[1]) },
                )
            };
            let (from, start) = if enter > 0.0 { cut(enter) } else { (from, turns[0]) };
            let (to, end) = if leave < 1.0 { cut(leave) } else { (to, turns[1]) };
            outline.rim(done, start + lap);
            outline.push(from);
            outline.push(to);
            done = end + lap;
        }
        outline.rim(done, *last);
        if vertices.len() > 1 && vertices.first() == vertices.last() {
            vertices.pop();
        }
    }
}

struct Outline<'a> {
    center: DVec2,
    range: f64,
    vertices: &'a mut Vec<Vec2>,
}

impl Outline<'_> {
    fn push(&mut self, offset: DVec2) {
        let vertex = (self.center + offset).as_vec2();
        if vertex.is_finite() && self.vertices.last() != Some(&vertex) {
            self.vertices.push(vertex);
        }
    }

    /// Follows the end of the range between two turns.
    fn rim(&mut self, start: f64, end: f64) {
        if end <= start {
            return;
        }
        // The angle of a turn, counted on from zero without wrapping.
        let angle = |turn: f64| {
            let quadrant = libm::floor(turn);
            quadrant * (PI / 2.0) + libm::atan2(turn - quadrant, 1.0 - (turn - quadrant))
        };
        let sweep = angle(end) - angle(start);
        let edges = math::divisions(sweep / TAU * RIM_EDGES);
        let (sine, cosine) = libm::sincos(sweep / edges as f64);
        let mut point = envelope::direction(start).normalize() * self.range;
        for _ in 0..edges {
            self.push(point);
            point = DVec2::new(cosine, sine).rotate(point);
        }
        self.push(envelope::direction(end).normalize() * self.range);
    }
}
