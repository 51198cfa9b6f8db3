//! The nearest spot of a hitbox that no outline in front of it covers. It casts no rays.
//!
//! Scan lines run along the hitbox, side by side. They are taken in strips of sixteen, one in each SIMD lane. A convex
//! outline crosses a line in one interval, which has a closed form. Subtracting the covers' intervals from the hitbox's
//! leaves exactly what is visible on that line.

use alloc::vec::Vec;

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::{DVec2, Vec3};

use super::bounds::Capsule;
use super::cone::Cone;
use super::lanes::{LANES, Row, greater, lesser};
use super::outline::Outline;
use crate::base::tolerance::joint_at;
use crate::base::{math, simd};

/// Radians, about 0.001 degrees. The hitbox shrinks by this and each cover grows by it, so that a shot at the result
/// grazes neither. It also closes the seams between the triangles of a mesh.
const MARGIN: f32 = 2e-5;

/// Radians, about 0.05 degrees. Neighbouring lines are no farther apart than this.
const SPACING: f32 = 9e-4;

/// The outermost lines are inside the outline by this share of the `half_width`, or by half a `SPACING` if that is less.
const INSET: f32 = 0.03;

/// The greatest `half_width` of a hitbox that is scanned. One that looks wider than this is almost at the eye.
const WIDEST: f32 = 0.8;

/// What covers leave of a hitbox.
pub(super) enum Visible {
    /// It is wholly hidden.
    Nothing,
    /// Some of it is visible, and this is the nearest such spot.
    From(DVec2),
    /// No cover was found to overlap it, or it could not be scanned.
    All,
}

/// Memory to reuse: the start and the end of each cover's interval on each line.
pub(super) type Intervals = Vec<[Row; 2]>;

/// Scans the `hitbox`, which is inside `bounds`. Each of the `covers` must be in front of it.
pub(super) fn scan(
    cone: &Cone,
    (hitbox, bounds): (&Outline, &Capsule),
    covers: &[Outline],
    intervals: &mut Intervals,
) -> Visible {
    let Some(frame) = Frame::facing(bounds, cone) else { return Visible::All };
    dispatch!(simd::level(), simd => frame.scan(simd, hitbox, covers, intervals))
}

/// A space in which x points from the eye to the hitbox's middle, y lies across the hitbox, and z lies along it.
struct Frame {
    /// Its axes, in view space.
    axes: [Vec3; 3],
    /// The sine of the angle from the middle of the hitbox to either side.
    half_width: f32,
    /// Radians. It is `MARGIN`, or more where coordinates are so large that they are coarse.
    margin: f32,
}

/// Each line is a plane through the frame's z axis. Its point at `t` is the direction `(cosine, sine, t)`.
#[derive(Clone, Copy)]
struct Lines<S: Simd> {
    simd: S,
    cosine: f32x16<S>,
    sine: f32x16<S>,
}

/// A range of `t` on each line. It is empty where `start` is greater than `end`.
#[derive(Clone, Copy)]
struct Interval<S: Simd> {
    start: f32x16<S>,
    end: f32x16<S>,
}

impl Frame {
    /// `None` if the hitbox looks too wide or too thin to scan.
    fn facing(bounds: &Capsule, cone: &Cone) -> Option<Self> {
        let [a, b] = bounds.ends;
        let (ahead, axis) = ((a + b).try_normalize()?, b - a);
        let across = axis.cross(ahead);
        let is_end_on = across.length_squared() <= 1e-6 * axis.length_squared();
        let across =
            if is_end_on { ahead.any_orthonormal_vector() } else { across.try_normalize()? };
        let depth = a.dot(ahead).min(b.dot(ahead));
        let (half_width, margin) =
            (bounds.radius / depth, MARGIN.max(joint_at(cone.apex) as f32 / depth));
        let axes = [ahead, across, ahead.cross(across)];
        (margin < half_width && half_width < WIDEST).then_some(Self { axes, half_width, margin })
    }

    #[inline(always)]
    fn local(&self, vector: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        Vec3::new(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    #[cfg_attr(optimized, inline(always))]
    fn scan<S: Simd>(
        &self,
        simd: S,
        hitbox: &Outline,
        covers: &[Outline],
        intervals: &mut Intervals,
    ) -> Visible {
        let reach = self.half_width - self.margin;
        let reach = reach - (reach * INSET).min(0.5 * SPACING);
        let strips = 1 + (2.0 * reach / SPACING + 1.0) as usize / LANES;
        let gap = 2.0 * reach / (strips * LANES - 1) as f32;
        let (lanes, aim) = (f32x16::from_fn(simd, |lane| lane as f32), self.local(Vec3::X));
        let (mut best, mut is_covered) = (None::<(f32, Vec3)>, false);
        'strips: for strip in 0..strips {
            let sine = (lanes + (strip * LANES) as f32) * gap - reach;
            let lines = Lines { simd, sine, cosine: (-(sine * sine) + 1.0).sqrt() };
            let own = self.interval(lines, hitbox, -self.margin);
            let is_on_hitbox = own.start.simd_le(own.end);
            intervals.clear();
            for cover in covers {
                let Interval { start, end } = self.interval(lines, cover, self.margin);
                if (is_on_hitbox & start.simd_le(own.end) & end.simd_ge(own.start)).any_true() {
                    is_covered = true;
                    // One cover often hides the whole strip.
                    if (is_on_hitbox & (start.simd_ge(own.start) | end.simd_le(own.end)))
                        .all_false()
                    {
                        continue 'strips;
                    }
                    intervals.push([start.to_array(), end.to_array()]);
                }
            }
            let found = lines.nearest_uncovered(own, intervals, aim);
            best = found.filter(|found| best.is_none_or(|best| found.0 < best.0)).or(best);
        }
        if !is_covered {
            return Visible::All;
        }
        best.map_or(Visible::Nothing, |(_, local)| {
            let [x, y, z] = self.axes;
            let way = (x * local.x + y * local.y + z * local.z).as_dvec3();
            let scale = (way.length() + way.x).max(f64::EPSILON);
            Visible::From(DVec2::new(way.y, way.z) / scale)
        })
    }

    /// Where the lines cross an outline that has grown by `growth` radians.
    #[cfg_attr(optimized, inline(always))]
    fn interval<S: Simd>(&self, lines: Lines<S>, outline: &Outline, growth: f32) -> Interval<S> {
        match outline {
            Outline::Capsule(Capsule { ends: [a, b], radius }) => {
                let (a, b) = (self.local(*a), self.local(*b));
                lines.in_capsule(a, b, radius + growth * a.x.min(b.x))
            }
            Outline::Polygon(sides) => {
                let mut interval = Interval::between(lines.simd, f32::MIN, f32::MAX);
                for &side in sides {
                    lines.clip(&mut interval, self.local(side), growth);
                }
                interval
            }
        }
    }
}

impl<S: Simd> Interval<S> {
    #[inline(always)]
    fn between(simd: S, start: f32, end: f32) -> Self {
        Self { start: f32x16::splat(simd, start), end: f32x16::splat(simd, end) }
    }
}

impl<S: Simd> Lines<S> {
    /// How far a point is ahead of the eye in each line's plane, and how far it is to the side of that plane.
    #[inline(always)]
    fn split(self, Vec3 { x, y, .. }: Vec3) -> (f32x16<S>, f32x16<S>) {
        (self.cosine * x + self.sine * y, self.cosine * y - self.sine * x)
    }

    /// Keeps the part of an interval that is no more than `growth` radians behind a plane through the eye.
    #[inline(always)]
    fn clip(self, interval: &mut Interval<S>, normal: Vec3, growth: f32) {
        // A plane that is parallel to the lines is tilted a little, to avoid dividing by zero.
        let slope = normal.z.abs().max(1e-12);
        let reach = (self.split(normal).0 + growth) * (1.0 / slope);
        if normal.z > 0.0 {
            interval.start = greater(-reach, interval.start);
        } else {
            interval.end = lesser(reach, interval.end);
        }
    }

    /// A capsule's outline is made of the balls at its ends and two straight sides, so its interval spans theirs. It is
    /// empty for a capsule that is not wholly ahead of the eye.
    #[inline(always)]
    fn in_capsule(self, a: Vec3, b: Vec3, radius: f32) -> Interval<S> {
        let mut interval = Interval::between(self.simd, f32::MAX, f32::MIN);
        if radius <= 0.0 || a.x.min(b.x) <= radius {
            return interval;
        }
        self.add_ball(&mut interval, a, radius);
        self.add_ball(&mut interval, b, radius);

        // The sides are where the two tangent planes through the eye touch the cylinder about the axis.
        let (axis, normal) = (b - a, (b - a).cross(a));
        let (length_squared, normal_squared) = (axis.length_squared(), normal.length_squared());
        let tangent_squared = normal_squared - radius * radius * length_squared;
        if tangent_squared > 0.0 {
            let scale = radius / normal_squared;
            let toward_eye = axis.cross(normal) * (radius * scale);
            let aside = normal * (math::sqrt(tangent_squared.into()) as f32 * scale);
            for offset in [toward_eye + aside, toward_eye - aside] {
                self.add_edge(&mut interval, a + offset, b + offset);
            }
        }
        interval
    }

    /// Each line's plane cuts the ball in a circle, and the interval is between the tangents from the eye to that.
    #[inline(always)]
    fn add_ball(self, interval: &mut Interval<S>, center: Vec3, radius: f32) {
        let (ahead, aside) = self.split(center);
        let circle_squared = -(aside * aside) + radius * radius;
        let spread = (circle_squared * (center.length_squared() - radius * radius)).sqrt();
        let scale = f32x16::splat(self.simd, 1.0) / (ahead * ahead - circle_squared);
        // A plane that misses the ball gives NaN, which leaves the interval as it is.
        interval.start = lesser((ahead * center.z - spread) * scale, interval.start);
        interval.end = greater((ahead * center.z + spread) * scale, interval.end);
    }

    #[inline(always)]
    fn add_edge(self, interval: &mut Interval<S>, from: Vec3, to: Vec3) {
        let ((from_ahead, from_aside), (to_ahead, to_aside)) = (self.split(from), self.split(to));
        let crosses = (from_aside * to_aside).simd_lt(0.0);
        let t = (to_aside * from.z - from_aside * to.z)
            / (to_aside * from_ahead - from_aside * to_ahead);
        interval.start = crosses.select(lesser(t, interval.start), interval.start);
        interval.end = crosses.select(greater(t, interval.end), interval.end);
    }

    /// The point of `own` that is nearest to the aim and in none of the `covers`, with its squared chord from the aim.
    #[inline(always)]
    fn nearest_uncovered(
        self,
        own: Interval<S>,
        covers: &[[Row; 2]],
        aim: Vec3,
    ) -> Option<(f32, Vec3)> {
        // Each line is walked both ways from its nearest point, skipping over every cover that it meets.
        let ahead = greater(self.split(aim).0, f32x16::splat(self.simd, f32::EPSILON));
        let nearest = lesser(greater(f32x16::splat(self.simd, aim.z) / ahead, own.start), own.end);
        let (mut down, mut up) = (nearest, nearest);
        loop {
            let (last_down, last_up) = (down, up);
            for [start, end] in covers {
                let start = f32x16::load_array_ref(self.simd, start);
                let end = f32x16::load_array_ref(self.simd, end);
                down = (start.simd_lt(down) & end.simd_ge(down)).select(start, down);
                up = (start.simd_le(up) & end.simd_gt(up)).select(end, up);
            }
            let has_moved = (down.simd_lt(last_down) & down.simd_ge(own.start))
                | (up.simd_gt(last_up) & up.simd_le(own.end));
            if has_moved.all_false() {
                break;
            }
        }
        let (below, above) = (self.chord_squared(down, own, aim), self.chord_squared(up, own, aim));
        let (chords, places) = (lesser(below, above), below.simd_lt(above).select(down, up));
        let least = chords.reduce_min();
        let lane = chords.simd_eq(least).to_bitmask().trailing_zeros() as usize % LANES;
        least
            .is_finite()
            .then(|| (least, Vec3::new(self.cosine[lane], self.sine[lane], places[lane])))
    }

    /// The squared distance from the aim to the unit direction at `t`, or infinity if `t` is not in `own`.
    #[inline(always)]
    fn chord_squared(self, t: f32x16<S>, own: Interval<S>, aim: Vec3) -> f32x16<S> {
        let scale = f32x16::splat(self.simd, 1.0) / (t * t + 1.0).sqrt();
        let (x, y, z) = (self.cosine * scale - aim.x, self.sine * scale - aim.y, t * scale - aim.z);
        let is_inside = t.simd_ge(own.start) & t.simd_le(own.end) & scale.simd_gt(0.0);
        is_inside.select(x * x + y * y + z * z, f32x16::splat(self.simd, f32::INFINITY))
    }
}
