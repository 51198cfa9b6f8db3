//! A swept volume against eight planes or eight triangles at once, by separating axes.
//!
//! Any axis is a sound one to prune by, however it was rounded, so only the projections
//! onto it need padding.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use glam::Vec3;

use super::region::SweptVolume;
use crate::base::tolerance::{ROUNDING, SEAM};
use crate::bvh::node::WIDTH;

/// Stands in for a speed of zero along an axis, and for the squared length of an axis that has none.
const NEARLY_ZERO: f32 = 1e-30;

/// Eight vectors, stored per axis.
type Vec3x8<S> = [f32x8<S>; 3];

/// Eight planes: each axis of their unit normals, and then their offsets.
pub(crate) type PlanePacket = [[f32; WIDTH]; 4];

/// Eight triangles: by axis, then corner, then lane.
pub(crate) type Corners = [[[f32; WIDTH]; 3]; 3];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SimdVolume {
    from: Vec3,
    delta: Vec3,
    axis: Vec3,
    half_extents: Vec3,
    /// With the padding.
    radius: f32,
    /// Whether it is a ball, which spares two projections.
    is_ball: bool,
}

#[cfg_attr(optimized, inline(always))]
fn dot<S: Simd>([x, y, z]: Vec3x8<S>, other: Vec3) -> f32x8<S> {
    x.mul_add(other.x, y.mul_add(other.y, z * other.z))
}

#[cfg_attr(optimized, inline(always))]
fn dot_each<S: Simd>([x, y, z]: Vec3x8<S>, other: Vec3x8<S>) -> f32x8<S> {
    x.mul_add(other[0], y.mul_add(other[1], z * other[2]))
}

#[cfg_attr(optimized, inline(always))]
fn cross<S: Simd>([x, y, z]: Vec3x8<S>, [u, v, w]: Vec3x8<S>) -> Vec3x8<S> {
    [y.mul_sub(w, z * v), z.mul_sub(u, x * w), x.mul_sub(v, y * u)]
}

#[cfg_attr(optimized, inline(always))]
fn minus<S: Simd>([x, y, z]: Vec3x8<S>, [u, v, w]: Vec3x8<S>) -> Vec3x8<S> {
    [x - u, y - v, z - w]
}

/// The way to `point` from the nearest point of each triangle's edges.
#[cfg_attr(optimized, inline(always))]
fn way_from_edges<S: Simd>(simd: S, [a, b, c]: [Vec3x8<S>; 3], point: Vec3x8<S>) -> Vec3x8<S> {
    let (mut way, mut least) = (minus(point, a), f32x8::splat(simd, f32::INFINITY));
    for (start, end) in [(a, b), (b, c), (c, a)] {
        let (offset, edge) = (minus(point, start), minus(end, start));
        let along = dot_each(offset, edge) / (dot_each(edge, edge) + NEARLY_ZERO);
        let own = plus_scaled(offset, edge, -along.max(0.0).min(1.0));
        let is_nearer = dot_each(own, own).simd_lt(least);
        least = least.min(dot_each(own, own));
        way = [
            is_nearer.select(own[0], way[0]),
            is_nearer.select(own[1], way[1]),
            is_nearer.select(own[2], way[2]),
        ];
    }
    way
}

#[cfg_attr(optimized, inline(always))]
fn plus_scaled<S: Simd>([x, y, z]: Vec3x8<S>, [u, v, w]: Vec3x8<S>, scale: f32x8<S>) -> Vec3x8<S> {
    [u.mul_add(scale, x), v.mul_add(scale, y), w.mul_add(scale, z)]
}

impl SimdVolume {
    /// `size` bounds the triangles or the hull that it will meet, and so the rounding of their tests.
    #[inline(always)]
    pub fn new(volume: &SweptVolume, size: f32) -> Self {
        let (from, delta) = (volume.from.as_vec3(), volume.delta.as_vec3());
        let (axis, half_extents) = (volume.axis.as_vec3(), volume.half_extents.as_vec3());
        let (radius, body) = (volume.radius as f32, axis.abs() + half_extents);
        let magnitude = (from.abs() + delta.abs() + body).max_element() + radius + size;
        let radius = radius + (magnitude * ROUNDING + SEAM as f32);
        Self { from, delta, axis, half_extents, radius, is_ball: body == Vec3::ZERO }
    }

    /// The same for a capsule, by its centre, its move, and the way from its centre to one end.
    #[inline(always)]
    pub fn capsule([from, delta, axis]: [Vec3; 3], radius: f32, size: f32) -> Self {
        let magnitude = (from.abs() + delta.abs() + axis.abs()).max_element() + radius + size;
        let radius = radius + (magnitude * ROUNDING + SEAM as f32);
        Self { from, delta, axis, half_extents: Vec3::ZERO, radius, is_ball: axis == Vec3::ZERO }
    }

    /// How far the segment and the box reach along each of `axes`.
    #[cfg_attr(optimized, inline(always))]
    fn body<S: Simd>(&self, simd: S, axes: Vec3x8<S>) -> f32x8<S> {
        if self.is_ball {
            return f32x8::splat(simd, 0.0);
        }
        dot(axes, self.axis).abs()
            + dot([axes[0].abs(), axes[1].abs(), axes[2].abs()], self.half_extents)
    }

    /// Whether the volume may be behind all of `planes` at once, at some fraction up to `limit`.
    #[cfg_attr(optimized, inline(always))]
    pub fn may_enter<S: Simd>(&self, simd: S, planes: &[PlanePacket], limit: f32) -> bool {
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, limit));
        for [x, y, z, offset] in planes {
            let normal = [
                f32x8::load_array_ref(simd, x),
                f32x8::load_array_ref(simd, y),
                f32x8::load_array_ref(simd, z),
            ];
            let surface =
                f32x8::load_array_ref(simd, offset) + self.body(simd, normal) + self.radius;
            let (depth, speed) = (surface - dot(normal, self.from), dot(normal, self.delta));
            let closes = speed.simd_lt(0.0);
            let crossing = depth / closes.select(speed, speed.max(NEARLY_ZERO));
            enter = closes.select(enter.max(crossing), enter);
            leave = closes.select(leave, leave.min(crossing));
        }
        enter.reduce_max() <= leave.reduce_min()
    }

    /// The triangles that the volume may meet by `limit`, and the least fraction for each. The axes
    /// are the coordinate axes, each normal, each edge crossed with the motion, and the way from each triangle to the volume.
    #[cfg_attr(optimized, inline(always))]
    pub fn triangles<S: Simd>(
        &self,
        simd: S,
        corners: &Corners,
        limit: f32,
    ) -> (mask32x8<S>, f32x8<S>) {
        let [a, b, c] = [
            self.corner(simd, corners, 0),
            self.corner(simd, corners, 1),
            self.corner(simd, corners, 2),
        ];
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, limit));
        let reach = self.axis.abs() + self.half_extents + self.radius;
        for axis in 0..3 {
            let low = a[axis].min(b[axis]).min(c[axis]) - reach[axis];
            let high = a[axis].max(b[axis]).max(c[axis]) + reach[axis];
            let inverse = 1.0 / self.delta[axis].abs().max(NEARLY_ZERO).copysign(self.delta[axis]);
            let (first, second) = (low * inverse, high * inverse);
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        }
        // A spare lane is NaN.
        let mut met = enter.simd_le(leave) & a[0].simd_eq(a[0]);
        if met.to_bitmask() == 0 {
            return (met, enter);
        }
        let edges = [minus(b, a), minus(c, b), minus(a, c)];
        let normal = cross(edges[0], edges[1]);
        let ([low, high], speed) = (self.shadow(simd, [a, b, c], normal), dot(normal, self.delta));
        let inverse = 1.0 / speed.abs().max(NEARLY_ZERO).copysign(speed);
        let (first, second) = (low * inverse, high * inverse);
        (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        met &= enter.simd_le(leave);
        if met.to_bitmask() == 0 {
            return (met, enter);
        }
        let delta = [
            f32x8::splat(simd, self.delta.x),
            f32x8::splat(simd, self.delta.y),
            f32x8::splat(simd, self.delta.z),
        ];
        for edge in edges {
            let across = cross(edge, delta);
            // Rounding leaves a little motion along this axis.
            let ([low, high], speed) =
                (self.shadow(simd, [a, b, c], across), dot(across, self.delta));
            met &= low.simd_le(speed.max(0.0)) & high.simd_ge(speed.min(0.0));
        }
        // The axes above take the volume for a prism. These steps of conservative advancement round its corners.
        // A ball's exact test on one triangle costs less than they do.
        for _ in 0..2 {
            if met.to_bitmask().count_ones() <= u32::from(self.is_ball) {
                break;
            }
            let away = self.way_from(simd, [a, b, c], enter);
            let ([low, high], speed) = (self.shadow(simd, [a, b, c], away), dot(away, self.delta));
            let inverse = 1.0 / speed.abs().max(NEARLY_ZERO).copysign(speed);
            let (first, second) = (low * inverse, high * inverse);
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
            met &= enter.simd_le(leave);
        }
        (met, enter)
    }

    /// Roughly the way from each triangle to the volume's segment at a fraction, by alternating projections.
    #[cfg_attr(optimized, inline(always))]
    fn way_from<S: Simd>(
        &self,
        simd: S,
        [a, b, c]: [Vec3x8<S>; 3],
        fraction: f32x8<S>,
    ) -> Vec3x8<S> {
        let fraction = fraction.min(1.0);
        let center = [fraction * self.delta.x, fraction * self.delta.y, fraction * self.delta.z];
        let mut point = center;
        if !self.is_ball {
            let third = f32x8::splat(simd, 1.0 / 3.0);
            let middle = [
                (a[0] + b[0] + c[0]) * third,
                (a[1] + b[1] + c[1]) * third,
                (a[2] + b[2] + c[2]) * third,
            ];
            let along =
                dot(minus(middle, center), self.axis / (self.axis.length_squared() + NEARLY_ZERO));
            let along = along.max(-1.0).min(1.0);
            point = [
                along.mul_add(self.axis.x, center[0]),
                along.mul_add(self.axis.y, center[1]),
                along.mul_add(self.axis.z, center[2]),
            ];
        }
        let way = way_from_edges(simd, [a, b, c], point);
        if self.is_ball {
            return way;
        }
        // Back to the segment, which is nearest where the way is square to it.
        let nearest = minus(minus(point, way), center);
        let along =
            dot(nearest, self.axis / (self.axis.length_squared() + NEARLY_ZERO)).max(-1.0).min(1.0);
        minus([along * self.axis.x, along * self.axis.y, along * self.axis.z], nearest)
    }

    /// The triangles that the volume may touch where it starts. The axes run to the nearest point of
    /// each edge, and along the normal: for a ball, that is exact.
    #[cfg_attr(optimized, inline(always))]
    pub fn triangles_at_rest<S: Simd>(&self, simd: S, corners: &Corners) -> mask32x8<S> {
        let [a, b, c] = [
            self.corner(simd, corners, 0),
            self.corner(simd, corners, 1),
            self.corner(simd, corners, 2),
        ];
        let edges = [minus(b, a), minus(c, b), minus(a, c)];
        let [low, high] = self.shadow(simd, [a, b, c], cross(edges[0], edges[1]));
        let mut met = low.simd_le(0.0) & high.simd_ge(0.0) & a[0].simd_eq(a[0]);
        if met.to_bitmask() == 0 {
            return met;
        }
        for ([x, y, z], edge) in [(a, edges[0]), (b, edges[1]), (c, edges[2])] {
            let along = (-dot_each([x, y, z], edge) / (dot_each(edge, edge) + NEARLY_ZERO))
                .max(0.0)
                .min(1.0);
            let nearest =
                [edge[0].mul_add(along, x), edge[1].mul_add(along, y), edge[2].mul_add(along, z)];
            met &= self.shadow(simd, [a, b, c], nearest)[0].simd_le(0.0);
        }
        met
    }

    /// The triangles that have a point nearer than `reach` to where the volume's centre starts. The points that are
    /// tried are blends of the corners, so each is on its triangle but for the rounding of that blend.
    #[cfg_attr(optimized, inline(always))]
    pub fn triangles_within<S: Simd>(&self, simd: S, corners: &Corners, reach: f32) -> mask32x8<S> {
        let [a, b, c] = [
            self.corner(simd, corners, 0),
            self.corner(simd, corners, 1),
            self.corner(simd, corners, 2),
        ];
        let (first, second) = (minus(b, a), minus(c, a));
        let normal = cross(first, second);
        let inverse = 1.0 / (dot_each(normal, normal) + NEARLY_ZERO);
        let toward_b = (dot_each(cross(second, a), normal) * inverse).max(0.0).min(1.0);
        let toward_c = (dot_each(cross(a, first), normal) * inverse).max(0.0).min(1.0 - toward_b);
        let face = plus_scaled(plus_scaled(a, first, toward_b), second, toward_c);
        let edge = way_from_edges(simd, [a, b, c], [f32x8::splat(simd, 0.0); 3]);
        dot_each(face, face).min(dot_each(edge, edge)).simd_lt(reach * reach.abs())
    }

    #[cfg_attr(optimized, inline(always))]
    fn corner<S: Simd>(&self, simd: S, [x, y, z]: &Corners, corner: usize) -> Vec3x8<S> {
        [
            f32x8::load_array_ref(simd, &x[corner]) - self.from.x,
            f32x8::load_array_ref(simd, &y[corner]) - self.from.y,
            f32x8::load_array_ref(simd, &z[corner]) - self.from.z,
        ]
    }

    /// The least and greatest displacement along `axis` at which the volume overlaps each triangle.
    #[cfg_attr(optimized, inline(always))]
    fn shadow<S: Simd>(
        &self,
        simd: S,
        [a, b, c]: [Vec3x8<S>; 3],
        axis: Vec3x8<S>,
    ) -> [f32x8<S>; 2] {
        let (a, b, c) = (dot_each(a, axis), dot_each(b, axis), dot_each(c, axis));
        let length = (dot_each(axis, axis) + NEARLY_ZERO).sqrt();
        let reach = length.mul_add(self.radius, self.body(simd, axis));
        [a.min(b).min(c) - reach, a.max(b).max(c) + reach]
    }
}
