//! A convex obstacle that has stopped a ray from the eye, and what else it hides.

use glam::{DVec3, Vec3};

use super::bounds::Capsule;
use super::cone::Cone;
use super::outline::Outline;
use crate::geometry::collider::Collider;
use crate::geometry::distance::closest_points::segment_core;
use crate::geometry::distance::gjk::DistanceAccuracy;
use crate::geometry::distance::simplex::Simplex;
use crate::geometry::hit::Hit;
use crate::geometry::ray::ray_convex;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::transform::DTransform;

/// A convex collider, or one triangle of a mesh.
pub(super) struct Obstacle<'a> {
    convex: Convex<'a>,
    transform: DTransform,
    /// The eye, in the obstacle's space.
    eye: DVec3,
}

/// An obstacle's outline, and how far away it ends. Everything here is in view space.
#[derive(Clone, Debug)]
pub(super) struct Shadow<Id> {
    /// The collider and its part, as a hit names them.
    pub source: (Id, Option<u32>),
    pub outline: Outline,
    /// Planes that have the eye and the obstacle on their near side, each as a unit normal and an offset.
    backs: [(Vec3, f32); 2],
}

impl<'a> Obstacle<'a> {
    /// What a ray from `eye` has hit, or `None` if that is not convex.
    pub fn of(collider: &Collider<'a>, part: Option<u32>, eye: DVec3) -> Option<Self> {
        let convex = match SolidMesh::surface_of(collider.shape).as_trimesh() {
            Some(mesh) => {
                let index = part.filter(|&index| (index as usize) < mesh.num_triangles())?;
                Convex::triangle(&mesh.triangle(index))
            }
            None => collider.shape_ref().convex(),
        }?;
        let transform = collider.end_transform()?;
        Some(Self { convex, transform, eye: transform.local_point(eye) })
    }

    /// Whether it stops the ray from the eye to the eye plus `way`.
    #[inline]
    pub fn blocks(&self, way: DVec3) -> bool {
        let way = self.transform.local_vector(way);
        if let Core::Segment(a, b) = self.convex.core {
            // Most rays miss a limb, and the distance between the two lines is the quickest way to tell.
            let (normal, radius) = (way.cross(b - a), self.convex.radius);
            let gap = (a - self.eye).dot(normal);
            if gap * gap > radius * radius * normal.length_squared() {
                return false;
            }
        }
        ray_convex::cast(&self.convex, self.eye, way).is_some()
    }

    /// Its shadow, or `None` if it has no simple outline. `hit` is the hit that it was made from.
    pub fn shadow<Id: Copy>(&self, hit: &Hit<Id>, cone: &Cone) -> Option<Shadow<Id>> {
        let inward = -hit.normal.as_dvec3();
        let outline = Outline::of(&self.convex, &self.transform, cone, cone.to_view(inward))?;
        let back = |normal: DVec3| {
            let local = self.transform.local_vector(normal);
            let offset =
                (self.convex.core.support(local) - self.eye).dot(local) + self.convex.radius;
            (cone.to_view(normal).as_vec3(), offset.max(0.0) as f32)
        };
        Some(Shadow {
            source: (hit.id, hit.part),
            outline,
            backs: [back(cone.aim()), back(inward)],
        })
    }

    /// Whether it has no point in common with a capsule in view space. Of two such convex shapes, the same one is in
    /// front wherever their outlines overlap.
    pub fn is_clear_of(&self, capsule: &Capsule, cone: &Cone) -> bool {
        let local = |end: Vec3| self.eye + self.transform.local_vector(cone.axes * end.as_dvec3());
        let (ends, simplex) = (capsule.ends.map(local), &mut Simplex::default());
        segment_core(&self.convex.core, ends, DistanceAccuracy::FULL, simplex)
            .is_some_and(|gap| gap.distance > self.convex.radius + f64::from(capsule.radius))
    }
}

impl<Id> Shadow<Id> {
    /// Whether the obstacle is surely nearer than a capsule, along every ray that meets both.
    #[inline]
    pub fn is_in_front_of(&self, capsule: &Capsule) -> bool {
        self.backs.iter().any(|&(normal, offset)| capsule.extent(normal)[0] >= offset)
    }
}
