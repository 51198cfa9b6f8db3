//! A BVH over the triangles of a mesh or a height field, shared by all its instances.

use alloc::vec::Vec;

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{DVec3, Vec3, Vec3A};
use parry3d::shape::{Shape, Triangle, TypedShape};

use crate::base::tolerance::ROUNDING;
use crate::bvh::build::{self, BuildPrimitive, NodeSink};
use crate::bvh::node::{Aabb3A, Child, Node, WIDTH, set_bits};
use crate::bvh::simd_ray::SimdRay;
use crate::geometry::ray::convex_hit::ConvexHit;
use crate::geometry::ray::local_ray::LocalRay;
use crate::geometry::ray::ray_triangle::ShearedRay;
use crate::geometry::shape::sub_shape::cell_triangles;

/// A height field with more triangles than this (725 points a side) is walked as a grid, since a
/// tree would take thirty times the field's own memory.
const MAX_FIELD_TRIANGLES: usize = 1 << 20;

/// Up to eight triangles, stored per axis, in five cache lines. Spare lanes hold NaN.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct TrianglePacket {
    /// By axis, then corner, then lane.
    corners: [[[f32; WIDTH]; 3]; 3],
    parts: [u32; WIDTH],
}

impl TrianglePacket {
    /// Reads a word from each cache line. Safe Rust has no prefetch, but a tight loop of these has
    /// many more lines on their way at once than the test itself can.
    #[inline(always)]
    pub fn touch(&self) -> u32 {
        let rows = self.corners.as_flattened();
        (0..5).fold(0, |bits, line| bits ^ rows[2 * line][0].to_bits())
    }
}

#[derive(Debug)]
pub(super) struct MeshBvh {
    pub nodes: Vec<Node>,
    pub packets: Vec<TrianglePacket>,
    /// The longest side of any triangle's box, which bounds the rounding of its test.
    largest_triangle: f32,
}

struct Builder<F> {
    mesh: MeshBvh,
    triangle: F,
}

impl<F: Fn(u32) -> Option<Triangle>> NodeSink for Builder<F> {
    fn node(&mut self, node: Node, _: usize) -> Child {
        self.mesh.nodes.push(node);
        Child(self.mesh.nodes.len() as u32 - 1)
    }

    fn cluster(&mut self, items: &[BuildPrimitive]) -> Child {
        let mut packet = TrianglePacket { corners: [[[f32::NAN; WIDTH]; 3]; 3], parts: [0; WIDTH] };
        for (lane, item) in items.iter().enumerate().take(WIDTH) {
            packet.parts[lane] = item.index();
            if let Some(Triangle { a, b, c }) = (self.triangle)(item.index()) {
                for (axis, corners) in packet.corners.iter_mut().enumerate() {
                    (corners[0][lane], corners[1][lane], corners[2][lane]) =
                        (a[axis], b[axis], c[axis]);
                }
            }
        }
        self.mesh.packets.push(packet);
        Child::leaf(self.mesh.packets.len() as u32 - 1)
    }
}

impl MeshBvh {
    /// The tree for a valid shape, if it is made of triangles.
    pub fn of(shape: &dyn Shape) -> Option<Self> {
        match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                Some(Self::build(mesh.num_triangles(), |index| Some(mesh.triangle(index))))
            }
            TypedShape::HeightField(field) => {
                let (rows, cells) = (field.nrows(), field.nrows() * field.ncols());
                (2 * cells <= MAX_FIELD_TRIANGLES).then(|| {
                    Self::build(2 * cells, |index| {
                        let cell = index as usize % cells;
                        let mut both = cell_triangles(field, cell % rows, cell / rows);
                        Some(both.find(|(number, _)| *number == index)?.1)
                    })
                })
            }
            _ => None,
        }
    }

    fn build(count: usize, triangle: impl Fn(u32) -> Option<Triangle>) -> Self {
        let mut items = Vec::with_capacity(count);
        let mut largest = Vec3A::ZERO;
        items.extend((0..count).filter_map(|index| {
            let Triangle { a, b, c } = triangle(index as u32)?;
            let [a, b, c] = [a, b, c].map(Vec3A::from);
            let aabb = Aabb3A { min: a.min(b).min(c), max: a.max(b).max(c) };
            largest = largest.max(aabb.max - aabb.min);
            Some(BuildPrimitive::new(index, &aabb))
        }));
        // Packets come out about three quarters full, and nodes half full.
        let (packets, mut nodes) = (Vec::with_capacity(count / 6), Vec::with_capacity(count / 24));
        nodes.push(Node::EMPTY);
        let mesh = Self { nodes, packets, largest_triangle: largest.max_element() };
        let mut builder = Builder { mesh, triangle };
        let root = build::build(&mut items, &mut builder);
        let mut mesh = builder.mesh;
        mesh.nodes[0] = root;
        mesh.nodes.shrink_to_fit();
        mesh.packets.shrink_to_fit();
        mesh
    }
}

/// A ray in a mesh's space, prepared for packets.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MeshRay {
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
pub(super) struct MeshHit {
    pub entry: ConvexHit,
    pub part: u32,
}

impl MeshRay {
    /// `None` for a ray of no length, which crosses nothing.
    #[inline(always)]
    pub fn new(mesh: &MeshBvh, local_ray: &LocalRay) -> Option<(Self, SimdRay)> {
        let shear = ShearedRay::new(local_ray.from, local_ray.delta)?;
        let (from, delta) = (local_ray.from.as_vec3(), local_ray.delta.as_vec3());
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

    /// Decides the candidate `lanes` with the one exact test, and keeps the first hit in `best`.
    #[inline(always)]
    pub fn confirm(&self, packet: &TrianglePacket, lanes: u64, best: &mut Option<MeshHit>) {
        for lane in set_bits(lanes).map(|lane| lane % WIDTH) {
            let [x, y, z] = &packet.corners;
            let corner = |index: usize| {
                DVec3::new(x[index][lane].into(), y[index][lane].into(), z[index][lane].into())
            };
            if let Some(entry) = self.shear.triangle([corner(0), corner(1), corner(2)]) {
                let found = MeshHit { entry, part: packet.parts[lane] };
                if best.is_none_or(|best| found.order() < best.order()) {
                    *best = Some(found);
                }
            }
        }
    }
}

impl MeshHit {
    #[inline(always)]
    pub fn order(&self) -> (f32, u32) {
        (self.entry.fraction as f32, self.part)
    }
}
