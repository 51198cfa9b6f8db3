//! The shapes, each with its oracle's model and a way to find points that a ray cannot miss.

use std::rc::Rc;

use hitsense::parry3d::shape::{Cuboid, TypedShape};
use hitsense::parry3d::utils::Array2;
use hitsense::{SharedShape, Vec3};
use oracle::{DVec3, Mesh, Model, Random};

/// Half the size of the closed hall that it all happens in.
pub const HALL: Vec3 = Vec3::new(16.0, 5.0, 16.0);

pub struct Asset {
    pub shape: SharedShape,
    pub model: Model,
    /// The middle of its box, and how far from there it reaches.
    pub middle: DVec3,
    pub reach: f64,
    triangles: Vec<[DVec3; 3]>,
}

/// A point on a shape, and a direction that goes through its surface there and does not graze it.
pub struct Witness {
    pub point: DVec3,
    pub through: DVec3,
}

impl Asset {
    /// Every surface of a mesh or a hull must face its origin squarely, give or take 10 cm.
    pub fn new(shape: SharedShape) -> Rc<Self> {
        let (vertices, indices) = match shape.as_typed_shape() {
            TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
            TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
            TypedShape::HeightField(field) => field.to_trimesh(),
            _ => Default::default(),
        };
        let corners = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize]);
        // A ray may miss the rim of the ground, which is outside the hall.
        let is_indoors = |corners: &[Vec3; 3]| corners.iter().all(|at| at.abs().cmple(HALL).all());
        let triangles = indices.iter().map(corners).filter(is_indoors);
        let triangles = triangles.map(|corners| corners.map(|at| at.as_dvec3())).collect();
        Self::with_triangles(shape, triangles)
    }

    /// A shape of any form, which no ray is aimed at.
    pub fn without_witnesses(shape: SharedShape) -> Rc<Self> {
        Self::with_triangles(shape, Vec::new())
    }

    pub fn has_witnesses(&self) -> bool {
        !self.triangles.is_empty() || self.shape.as_capsule().is_some()
    }

    fn with_triangles(shape: SharedShape, triangles: Vec<[DVec3; 3]>) -> Rc<Self> {
        let bounds = shape.compute_local_aabb();
        Rc::new(Self {
            model: Model::new(&*shape),
            middle: bounds.center().as_dvec3(),
            reach: bounds.half_extents().length().into(),
            triangles,
            shape,
        })
    }

    pub fn hall() -> Rc<Self> {
        Self::new(Mesh::cuboid(HALL).shape())
    }

    pub fn ground(random: &mut Random) -> Rc<Self> {
        let heights = Array2::new(11, 11, (0..121).map(|_| random.range(-0.3, 0.3)).collect());
        Self::new(SharedShape::heightfield(heights, Vec3::new(38.0, 1.0, 38.0)))
    }

    /// A box whose corners are each off by up to `roughness`.
    pub fn hull(random: &mut Random, half_extents: Vec3, roughness: f32) -> Rc<Self> {
        let corners = Cuboid::new(half_extents).to_trimesh().0;
        let corners = Vec::from_iter(corners.iter().map(|&at| at + random.point(roughness)));
        Self::new(SharedShape::convex_hull(&corners).unwrap())
    }

    pub fn rock(random: &mut Random) -> Rc<Self> {
        let radius = random.range(0.8, 1.6);
        Self::new(Mesh::sphere(radius, 3, || random.range(0.9, 1.1)).shape())
    }

    /// A third each are on a corner, on an edge and within a face, since seams are where rays leak.
    pub fn witness(&self, random: &mut Random) -> Witness {
        let jitter = random.unit_vector().as_dvec3();
        if let Some(capsule) = self.shape.as_capsule() {
            let axis = capsule.segment.a.lerp(capsule.segment.b, random.unit()).as_dvec3();
            return Witness { point: axis + jitter * f64::from(capsule.radius), through: -jitter };
        }
        let mut corners = self.triangles[random.below(self.triangles.len())];
        corners.rotate_left(random.below(3));
        let others = &corners[1..=random.below(3)];
        let point = others.iter().fold(corners[0], |at, &to| at.lerp(to, random.unit().into()));
        let through = match self.shape.as_heightfield() {
            Some(_) => jitter * 0.8 - DVec3::Y,
            None => jitter * 0.1 - point,
        };
        Witness { point, through: through.normalize() }
    }
}
