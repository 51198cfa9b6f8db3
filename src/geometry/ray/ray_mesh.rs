//! A ray against a prepared mesh, eight triangles at a time.

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{DVec3, Vec3};

use super::convex_hit::ConvexHit;
use super::ray_triangle::ShearedRay;
use crate::base::tolerance::ROUNDING;
use crate::bvh::node::{WIDTH, set_bits};
use crate::bvh::simd_ray::SimdRay;
use crate::geometry::shape::prepared::mesh::{MeshBvh, TrianglePacket};

/// A ray in a mesh's space, prepared for packets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MeshRay {
    shear: ShearedRay,
    /// The ray's start, in the order of the shear's axes.
    from: [f32; 3],
    slopes: [f32; 2],
    /// How far back and forward along the main axis the ray reaches from its start.
    depths: [f32; 2],
    /// Metres. Bounds the error of a sheared vertex.
    padding: f32,
}

/// The nearest triangle so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshHit {
    pub entry: ConvexHit,
    pub part: u32,
}

impl MeshRay {
    /// `None` for a ray of no length, which crosses nothing.
    #[inline(always)]
    pub fn new(mesh: &MeshBvh, from: DVec3, delta: DVec3) -> Option<(Self, SimdRay)> {
        let shear = ShearedRay::new(from, delta)?;
        let (from, delta) = (from.as_vec3(), delta.as_vec3());
        let magnitude = (from.abs() + delta.abs()).max_element() + mesh.largest_triangle;
        let (start, [x, y, z]) = (from.to_array(), shear.axes());
        let slopes = [shear.slopes[0] as f32, shear.slopes[1] as f32];
        let (padding, depth) = (magnitude * ROUNDING, delta.to_array()[z]);
        let depths = [depth.min(0.0) - padding, depth.max(0.0) + padding];
        let ray = Self { shear, from: [start[x], start[y], start[z]], slopes, depths, padding };
        Some((ray, SimdRay::new(from, delta, Vec3::ZERO)))
    }

    /// The lanes that the ray may cross: the triangle test in `f32`, with every edge moved
    /// out by its greatest error.
    #[inline(always)]
    pub fn candidates<S: Simd>(&self, simd: S, packet: &TrianglePacket) -> u64 {
        let [ax, ay, az] = self.sheared(simd, packet, 0);
        let [bx, by, bz] = self.sheared(simd, packet, 1);
        let [cx, cy, cz] = self.sheared(simd, packet, 2);
        let in_reach =
            az.max(bz).max(cz).simd_ge(self.depths[0]) & az.min(bz).min(cz).simd_le(self.depths[1]);
        let (u, v, w) = (bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx);
        let size = ax.abs().max(ay.abs()).max(bx.abs().max(by.abs())).max(cx.abs().max(cy.abs()));
        let slack = (size + self.padding) * (4.0 * self.padding);
        // A spare lane is NaN throughout, so it fails both comparisons on every processor.
        ((u.min(v).min(w).simd_ge(-slack) | u.max(v).max(w).simd_le(slack)) & in_reach).to_bitmask()
    }

    #[inline(always)]
    fn sheared<S: Simd>(&self, simd: S, packet: &TrianglePacket, corner: usize) -> [f32x8<S>; 3] {
        let [x, y, z] = self.shear.axes();
        let depth = f32x8::load_array_ref(simd, &packet.corners[z][corner]) - self.from[2];
        let x = f32x8::load_array_ref(simd, &packet.corners[x][corner]) - self.from[0];
        let y = f32x8::load_array_ref(simd, &packet.corners[y][corner]) - self.from[1];
        [depth.mul_add(-self.slopes[0], x), depth.mul_add(-self.slopes[1], y), depth]
    }

    /// Gives those of the candidate `lanes` that the one exact test confirms.
    #[inline(always)]
    pub fn each_hit(&self, packet: &TrianglePacket, lanes: u64, mut found: impl FnMut(MeshHit)) {
        for lane in set_bits(lanes).map(|lane| lane % WIDTH) {
            if let Some(entry) = self.shear.triangle(packet.triangle(lane)) {
                found(MeshHit { entry, part: packet.parts[lane] });
            }
        }
    }

    /// Keeps the first of those hits in `best`.
    #[inline(always)]
    pub fn confirm(&self, packet: &TrianglePacket, lanes: u64, best: &mut Option<MeshHit>) {
        self.each_hit(
            packet,
            lanes,
            #[inline(always)]
            |found| {
                if best.is_none_or(|best| found.order() < best.order()) {
                    *best = Some(found);
                }
            },
        );
    }
}

impl MeshHit {
    #[inline(always)]
    pub fn order(&self) -> (f32, u32) {
        (self.entry.fraction as f32, self.part)
    }
}
