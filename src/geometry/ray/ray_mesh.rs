//! A ray against a prepared mesh, eight triangles at a time.
//!
//! The watertight test of Woop, Benthin and Wald runs first in `f32`, as a floating-point filter: with a bound on its
//! error, it tells which triangles are surely missed, which are surely hit, and between what fractions. Only those
//! that could still be the answer get the exact test in `f64`, so the filter never changes a result.
//!
//! # The error bound
//!
//! Let `u` be 2^-24, and `M` the ray's greatest coordinate plus its length plus the mesh's largest triangle. The corners
//! of a triangle that the ray touches are within `M` of its start on each axis. A sheared coordinate comes from them by
//! eleven roundings of at most `u M` each, fused or not. The padding `p` is `ROUNDING` times `M`, which is over `16 u M`.
//!
//! An edge function is the difference of two products of such coordinates. If those are at most `s`, its error is
//! under `4 p (s + p)`, which is the slack. The part of `p` that is spare covers the rounding of the products.
//!
//! The fraction is the mean of the corners' depths, weighted by the edge functions. If each weight is off by `e`, the
//! mean moves by at most `3 e` times the spread of the depths, over the sum of the weights. A sum under the slack is
//! raised to it, and the mean is then within five spreads of the truth, so five stands for three. The depths' own
//! errors add at most `2 p`, and three more `p` to the spread.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use glam::{DVec3, Vec3};

use super::convex_hit::ConvexHit;
use super::ray_triangle::{Axis, ShearedRay};
use crate::base::tolerance::ROUNDING;
use crate::bvh::node::{Child, WIDTH, set_bits};
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse::{self, Prefetching};
use crate::geometry::shape::prepared::mesh::{MeshBvh, TrianglePacket};

/// Metres. The least padding, which keeps the slack from underflowing.
const LEAST_PADDING: f32 = 1e-9;

/// Metres. A shorter ray is taken to be this long, which is well within the padding and keeps depths finite.
const LEAST_LENGTH: f32 = 1e-12;

/// A ray in a mesh's space, prepared for packets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MeshRay {
    /// The two axes across the ray, and then the one that it runs most along. The arrays are in this order.
    axes: [Axis; 3],
    from: [f32; 3],
    /// The way back from its end to its start on the first two, and the fractions in a metre of the third.
    shear: [f32; 3],
    /// Metres. Bounds the error of a sheared corner.
    padding: f32,
}

/// Eight triangles as seen along a ray.
#[derive(Clone, Copy)]
pub(crate) struct Shadows<S: Simd> {
    /// Those whose outline may hold the ray, and that are not wholly before its start or after its limit.
    pub candidates: mask32x8<S>,
    edge_functions: [f32x8<S>; 3],
    /// The corners' depths, as fractions of the ray.
    depths: [f32x8<S>; 3],
    slack: f32x8<S>,
}

/// Where a ray crosses each of eight triangles.
#[derive(Clone, Copy)]
pub(crate) struct Crossings<S: Simd> {
    /// The least fraction, which is infinite for a triangle that is surely missed.
    pub earliest: f32x8<S>,
    /// The greatest fraction, which is infinite unless the ray's line surely hits it after its start.
    pub latest: f32x8<S>,
}

/// A triangle that the exact test has confirmed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshHit {
    pub entry: ConvexHit,
    pub part: u32,
}

impl MeshRay {
    #[inline(always)]
    pub fn new(mesh: &MeshBvh, from: Vec3, delta: Vec3) -> Self {
        let size = delta.abs();
        let axes = Axis::order((size.z > size.x) & (size.z > size.y), size.y > size.x);
        let magnitude = (from.abs() + size).max_element() + mesh.largest_triangle;
        let [from, [x, y, z]] = [from.to_array(), delta.to_array()]
            .map(|all| [all[axes[0] as usize], all[axes[1] as usize], all[axes[2] as usize]]);
        let inverse = 1.0 / z.abs().max(LEAST_LENGTH).copysign(z);
        Self { axes, from, shear: [-x, -y, inverse], padding: magnitude * ROUNDING + LEAST_PADDING }
    }

    /// The padding as a fraction of the ray.
    #[inline(always)]
    fn depth_error(&self) -> f32 {
        self.padding * self.shear[2].abs()
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn shadows<S: Simd>(&self, simd: S, packet: &TrianglePacket, limit: f32) -> Shadows<S> {
        let [ax, ay, az] = self.sheared(simd, packet, 0);
        let [bx, by, bz] = self.sheared(simd, packet, 1);
        let [cx, cy, cz] = self.sheared(simd, packet, 2);
        let in_reach = az.max(bz).max(cz).simd_ge(-self.depth_error())
            & az.min(bz).min(cz).simd_le(limit + self.depth_error());
        let [u, v, w] = [bx.mul_sub(cy, by * cx), cx.mul_sub(ay, cy * ax), ax.mul_sub(by, ay * bx)];
        let size = ax.abs().max(ay.abs()).max(bx.abs().max(by.abs())).max(cx.abs().max(cy.abs()));
        let slack = (size + self.padding) * (4.0 * self.padding);
        // A spare lane is NaN throughout, so it fails every comparison on every processor.
        let is_held = u.min(v).min(w).simd_ge(-slack) | u.max(v).max(w).simd_le(slack);
        Shadows {
            candidates: is_held & in_reach,
            edge_functions: [u, v, w],
            depths: [az, bz, cz],
            slack,
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn sheared<S: Simd>(&self, simd: S, packet: &TrianglePacket, corner: usize) -> [f32x8<S>; 3] {
        let [x, y, z] = self.axes;
        let x = f32x8::load_array_ref(simd, &packet.corners[x as usize][corner]) - self.from[0];
        let y = f32x8::load_array_ref(simd, &packet.corners[y as usize][corner]) - self.from[1];
        let z = f32x8::load_array_ref(simd, &packet.corners[z as usize][corner]) - self.from[2];
        let depth = z * self.shear[2];
        [depth.mul_add(self.shear[0], x), depth.mul_add(self.shear[1], y), depth]
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn crossings<S: Simd>(&self, simd: S, shadows: &Shadows<S>) -> Crossings<S> {
        let &Shadows { candidates, edge_functions: [u, v, w], depths: [a, b, c], slack } = shadows;
        let total = u + v + w;
        let inverse = 1.0 / total.abs().max(slack).copysign(total);
        let fraction = v.mul_add(b - a, w * (c - a)).mul_add(inverse, a);
        let spread = a.max(b).max(c) - a.min(b).min(c) + 3.0 * self.depth_error();
        let error = (slack * 5.0 * spread).mul_add(inverse.abs(), 2.0 * self.depth_error());
        let (earliest, latest) = (fraction - error, fraction + error);
        let is_inside = u.min(v).min(w).simd_gt(slack) | u.max(v).max(w).simd_lt(-slack);
        let never = f32x8::splat(simd, f32::INFINITY);
        Crossings {
            earliest: (candidates & latest.simd_ge(0.0)).select(earliest, never),
            latest: (candidates & is_inside & earliest.simd_gt(0.0)).select(latest, never),
        }
    }
}

impl TrianglePacket {
    /// Gives those of the candidate `lanes` that the exact test confirms for the ray from `from` along `delta`.
    #[inline(always)]
    pub(crate) fn each_hit(
        &self,
        lanes: u64,
        (from, delta): (DVec3, DVec3),
        mut found: impl FnMut(MeshHit),
    ) {
        let Some(ray) = ShearedRay::new(from, delta) else { return };
        for lane in set_bits(lanes).map(|lane| lane % WIDTH) {
            if let Some(entry) = ray.triangle(self.triangle(lane)) {
                found(MeshHit { entry, part: self.parts[lane] });
            }
        }
    }

    /// Keeps the first of those hits in `best`.
    #[inline(always)]
    pub(crate) fn confirm(&self, lanes: u64, ray: (DVec3, DVec3), best: &mut Option<MeshHit>) {
        self.each_hit(
            lanes,
            ray,
            #[inline(always)]
            |found| {
                if best.is_none_or(|best| found.order() < best.order()) {
                    *best = Some(found);
                }
            },
        );
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn is_hit(&self, lanes: u64, ray: (DVec3, DVec3)) -> bool {
        let mut is_hit = false;
        self.each_hit(lanes, ray, |_| is_hit = true);
        is_hit
    }
}

impl MeshBvh {
    /// The first triangle that a ray crosses within the limit of `boxes`. `exact` gives the same ray in `f64`.
    #[cfg_attr(optimized, inline(always))]
    pub fn first_hit<S: Simd>(
        &self,
        simd: S,
        (ray, boxes): (&MeshRay, SimdRay),
        exact: impl Fn() -> (DVec3, DVec3),
    ) -> Option<MeshHit> {
        let (mut limit, mut best) = (boxes.limit, None);
        traverse::nearest_first(
            simd,
            &self.nodes,
            Child::ROOT,
            Prefetching(boxes, &self.packets),
            #[inline(always)]
            |index| {
                let packet = &self.packets[index];
                let lanes = ray.shadows(simd, packet, limit).candidates.to_bitmask();
                if lanes != 0 {
                    packet.confirm(lanes, exact(), &mut best);
                    limit = best.map_or(limit, |best| best.order().0.min(limit));
                }
                limit
            },
        );
        best
    }

    /// Whether it crosses any.
    #[cfg_attr(optimized, inline(always))]
    pub fn any_hit<S: Simd>(
        &self,
        simd: S,
        (ray, boxes): (&MeshRay, SimdRay),
        exact: impl Fn() -> (DVec3, DVec3),
    ) -> bool {
        traverse::any_leaf(
            simd,
            &self.nodes,
            &boxes,
            #[inline(always)]
            |index| {
                let packet = &self.packets[index];
                let shadows = ray.shadows(simd, packet, 1.0);
                shadows.candidates.any_true() && {
                    let Crossings { earliest, latest } = ray.crossings(simd, &shadows);
                    let unsure = earliest.simd_le(1.0).to_bitmask();
                    latest.simd_lt(1.0).any_true()
                        || (unsure != 0 && packet.is_hit(unsure, exact()))
                }
            },
        )
    }
}

impl MeshHit {
    #[inline(always)]
    pub fn order(&self) -> (f32, u32) {
        (self.entry.fraction as f32, self.part)
    }
}
