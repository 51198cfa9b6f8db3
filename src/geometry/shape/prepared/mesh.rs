//! A BVH over the triangles of a mesh or a height field.

use alloc::vec::Vec;

use fearless_simd::{Simd, prelude::*};
use glam::{DVec3, Vec3, Vec3A};
use parry3d::shape::{HeightField, TriMesh, Triangle};

use crate::bvh::build::{self, BuildPrimitive, NodeSink};
use crate::bvh::node::{Aabb3A, Child, Node, WIDTH};
use crate::bvh::simd_ball::SimdBall;
use crate::bvh::traverse;
use crate::geometry::shape::height_field::cell_triangles;
use crate::geometry::shape::simd_volume::{Corners, SimdVolume};

/// Up to eight triangles, stored per axis, in five cache lines. Spare lanes hold NaN.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct TrianglePacket {
    pub corners: Corners,
    pub parts: [u32; WIDTH],
}

impl TrianglePacket {
    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> [DVec3; 3] {
        let [x, y, z] = &self.corners;
        let corner = |index: usize| {
            DVec3::new(x[index][lane].into(), y[index][lane].into(), z[index][lane].into())
        };
        [corner(0), corner(1), corner(2)]
    }
}

#[derive(Debug)]
pub(crate) struct MeshBvh {
    pub nodes: Vec<Node>,
    pub packets: Vec<TrianglePacket>,
    /// The longest side of any triangle's box, which bounds the rounding of its test.
    pub largest_triangle: f32,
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
    pub fn of_mesh(mesh: &TriMesh) -> Self {
        Self::build(mesh.num_triangles(), |index| Some(mesh.triangle(index)))
    }

    pub fn of_field(field: &HeightField) -> Self {
        let (rows, cells) = (field.nrows(), field.nrows() * field.ncols());
        Self::build(2 * cells, |index| {
            let cell = index as usize % cells;
            let mut both = cell_triangles(field, cell % rows, cell / rows);
            Some(both.find(|(number, _)| *number == index)?.1)
        })
    }

    /// Whether a ball touches any triangle, or `None` if that changes within `error` of its radius.
    #[cfg_attr(optimized, inline(always))]
    pub fn touches_ball<S: Simd>(
        &self,
        simd: S,
        center: Vec3,
        radius: f32,
        error: f32,
    ) -> Option<bool> {
        let volume = SimdVolume::capsule(
            [center, Vec3::ZERO, Vec3::ZERO],
            radius + error,
            self.largest_triangle,
        );
        let (ball, mut is_near) = (SimdBall::new(center, Vec3::ZERO, radius + error), false);
        let touches = traverse::any_leaf(
            simd,
            &self.nodes,
            &ball,
            #[inline(always)]
            |index| {
                let corners = &self.packets[index].corners;
                let near = volume.triangles_at_rest(simd, corners);
                is_near |= near.any_true();
                near.any_true()
                    && (near & volume.triangles_within(simd, corners, radius - error)).any_true()
            },
        );
        (touches || !is_near).then_some(touches)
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
