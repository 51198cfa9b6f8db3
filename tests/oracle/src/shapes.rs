//! Random shapes of every kind, and closed meshes.

use crate::random::Random;
use glam::{IVec3, Vec3};
use parry3d::shape::SharedShape;
use parry3d::utils::Array2;
use std::f32::consts::{PI, TAU};

/// A kind of parry shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is named for its shape")]
pub enum Kind {
    Ball,
    Cuboid,
    Capsule,
    Cylinder,
    Cone,
    ConvexHull,
    RoundCuboid,
    RoundCylinder,
    RoundCone,
    RoundConvexHull,
    RoundTriangle,
    Segment,
    Triangle,
    HalfSpace,
    TriangleMesh,
    Polyline,
    HeightField,
    Compound,
    Voxels,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 19] = [
        Self::Ball,
        Self::Cuboid,
        Self::Capsule,
        Self::Cylinder,
        Self::Cone,
        Self::ConvexHull,
        Self::RoundCuboid,
        Self::RoundCylinder,
        Self::RoundCone,
        Self::RoundConvexHull,
        Self::RoundTriangle,
        Self::Segment,
        Self::Triangle,
        Self::HalfSpace,
        Self::TriangleMesh,
        Self::Polyline,
        Self::HeightField,
        Self::Compound,
        Self::Voxels,
    ];

    /// The bounded convex kinds that have an inside.
    pub const CONVEX_SOLIDS: &[Self] = Self::ALL.split_at(11).0;

    /// The variant's name, for messages.
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}

impl Random {
    /// A shape near the origin, about 0.05 to 2 m across. Some are as thin as half a millimetre.
    pub fn shape(&mut self, kind: Kind) -> SharedShape {
        let half = self.half_extents();
        let border = self.scale(0.002, 0.2);
        match kind {
            Kind::Ball => SharedShape::ball(self.scale(0.025, 1.0)),
            Kind::Cuboid => SharedShape::cuboid(half.x, half.y, half.z),
            Kind::Capsule => {
                SharedShape::capsule(self.point(half.y), self.point(half.y), half.x / 2.0)
            }
            Kind::Cylinder => SharedShape::cylinder(half.y, half.x),
            Kind::Cone => SharedShape::cone(half.y, half.x),
            Kind::ConvexHull => self.hull(half, SharedShape::convex_hull),
            Kind::RoundCuboid => SharedShape::round_cuboid(half.x, half.y, half.z, border),
            Kind::RoundCylinder => SharedShape::round_cylinder(half.y, half.x, border),
            Kind::RoundCone => SharedShape::round_cone(half.y, half.x, border),
            Kind::RoundConvexHull => {
                self.hull(half, |points| SharedShape::round_convex_hull(points, border))
            }
            Kind::RoundTriangle => {
                let corners = self.points(3, half);
                SharedShape::round_triangle(corners[0], corners[1], corners[2], border)
            }
            Kind::Segment => SharedShape::segment(self.point(1.0), self.point(1.0)),
            Kind::Triangle => {
                let corners = self.points(3, half);
                SharedShape::triangle(corners[0], corners[1], corners[2])
            }
            Kind::HalfSpace => SharedShape::halfspace(self.unit_vector()),
            Kind::TriangleMesh => self.mesh(half).shape(),
            Kind::Polyline => {
                let count = 3 + self.below(6);
                SharedShape::polyline(self.points(count, half), None)
            }
            Kind::HeightField => self.height_field(),
            Kind::Compound => self.compound(),
            Kind::Voxels => self.voxels(),
        }
    }

    fn half_extents(&mut self) -> Vec3 {
        let mut half = Vec3::from([(); 3].map(|()| self.scale(0.025, 1.0)));
        if self.chance(0.25) {
            half[self.below(3)] = self.scale(0.00025, 0.01);
        }
        half
    }

    /// Points on the ellipsoid with these half extents.
    fn points(&mut self, count: usize, half: Vec3) -> Vec<Vec3> {
        (0..count).map(|_| self.unit_vector() * half).collect()
    }

    fn hull(&mut self, half: Vec3, build: impl Fn(&[Vec3]) -> Option<SharedShape>) -> SharedShape {
        loop {
            let count = 4 + self.below(10);
            if let Some(shape) = build(&self.points(count, half)) {
                return shape;
            }
        }
    }

    /// A box, a bumpy sphere, or a bumpy sphere with holes.
    fn mesh(&mut self, half: Vec3) -> Mesh {
        if self.chance(0.3) {
            return Mesh::cuboid(half);
        }
        let rings = 3 + self.below(4);
        let mut mesh = Mesh::bumpy_sphere(self, half.max_element(), rings);
        if self.chance(0.3) {
            for _ in 0..mesh.indices.len() / 2 {
                mesh.indices.swap_remove(self.below(mesh.indices.len()));
            }
        }
        mesh
    }

    fn height_field(&mut self) -> SharedShape {
        let [rows, columns] = [(); 2].map(|()| 2 + self.below(6));
        let relief = if self.chance(0.2) { 0.0 } else { self.scale(0.02, 0.5) };
        let heights = (0..rows * columns).map(|_| self.range(-relief, relief)).collect();
        let scale = Vec3::new(self.range(0.5, 2.0), self.range(0.5, 1.5), self.range(0.5, 2.0));
        SharedShape::heightfield(Array2::new(rows, columns, heights), scale)
    }

    fn compound(&mut self) -> SharedShape {
        let children = (0..2 + self.below(3)).map(|_| {
            let kind = Kind::CONVEX_SOLIDS[self.below(Kind::CONVEX_SOLIDS.len())];
            (self.pose(0.4), self.shape(kind))
        });
        SharedShape::compound(children.collect())
    }

    fn voxels(&mut self) -> SharedShape {
        let size = Vec3::from([(); 3].map(|()| self.scale(0.05, 0.5)));
        let density = self.range(0.1, 0.8);
        let cells: Vec<IVec3> = (0..64)
            .map(|cell| IVec3::new(cell % 4, cell / 4 % 4, cell / 16) - 2)
            .filter(|&cell| cell == IVec3::ZERO || self.chance(density))
            .collect();
        SharedShape::voxels(size, &cells)
    }
}

/// Triangles with shared vertices. The constructors give closed meshes whose fronts face outward.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// The corners.
    pub vertices: Vec<Vec3>,
    /// Three vertices for each triangle.
    pub indices: Vec<[u32; 3]>,
}

impl Mesh {
    /// A box of 12 triangles.
    pub fn cuboid(half_extents: Vec3) -> Self {
        let corner = |bits: i32| (IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2) * 2 - 1).as_vec3();
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self {
            vertices: (0..8).map(|bits| corner(bits) * half_extents).collect(),
            indices: faces.into_iter().flat_map(split).collect(),
        }
    }

    /// A sphere with `rings` rings (at least 2) of `2 * rings` vertices between its poles, each
    /// vertex up to 20% off `radius`. It has `4 * rings * rings` triangles.
    pub fn bumpy_sphere(random: &mut Random, radius: f32, rings: usize) -> Self {
        Self::sphere(radius, rings, || random.range(0.8, 1.2))
    }

    /// The same sphere, with `bump` giving each vertex's factor on the radius.
    pub fn sphere(radius: f32, rings: usize, mut bump: impl FnMut() -> f32) -> Self {
        let (rings, around) = (rings as u32, 2 * rings as u32);
        let mut directions = vec![Vec3::Y];
        for ring in 1..=rings {
            let (width, height) = (PI * ring as f32 / (rings + 1) as f32).sin_cos();
            for step in 0..around {
                let (sine, cosine) = (TAU * step as f32 / around as f32).sin_cos();
                directions.push(Vec3::new(width * sine, height, width * cosine));
            }
        }
        directions.push(Vec3::NEG_Y);

        let vertex = |ring: u32, step: u32| match ring {
            0 => 0,
            _ if ring > rings => 1 + rings * around,
            _ => 1 + (ring - 1) * around + step % around,
        };
        let mut indices = Vec::new();
        for ring in 0..=rings {
            for step in 0..around {
                let corners = [(0, 0), (1, 0), (1, 1), (0, 1)];
                indices
                    .extend(split(corners.map(|(down, along)| vertex(ring + down, step + along))));
            }
        }
        // Half of each quad at a pole has no area.
        indices.retain(|[first, second, third]| second != third && third != first);
        let place = |direction| direction * radius * bump();
        Self { vertices: directions.into_iter().map(place).collect(), indices }
    }

    /// The mesh as a parry shape.
    ///
    /// # Panics
    /// If it has no triangles.
    pub fn shape(&self) -> SharedShape {
        SharedShape::trimesh(self.vertices.clone(), self.indices.clone())
            .expect("a mesh has triangles")
    }
}

fn split([first, second, third, fourth]: [u32; 4]) -> [[u32; 3]; 2] {
    [[first, second, third], [first, third, fourth]]
}
