//! A closed mesh that has an inside.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::{DVec3, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingSphere};
use parry3d::mass_properties::MassProperties;
use parry3d::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use parry3d::shape::{
    CompositeShape, FeatureId, Shape, ShapeType, SharedShape, TriMesh, TypedShape,
};

use super::convex::Core;
use super::prepared::{Prepared, ShapeRef};
use super::region::SweptVolume;
use super::{sub_shape, validate};
use crate::base::error::{Error, Result};
use crate::base::tolerance::SEAM;
use crate::geometry::aabb::DAabb;
use crate::geometry::hit::Face;
use crate::geometry::ray::ray_triangle::ShearedRay;

/// A closed triangle mesh that has an inside, as a box does. A ray that starts inside hits at
/// fraction 0, a shape that is wholly inside overlaps the mesh, and a bullet that cannot get
/// through lodges in it.
///
/// This is a parry [`Shape`], so any world can hold one. The mesh may have several closed shells,
/// which may overlap or nest. A hit's `part` is the index of a triangle.
///
/// ```
/// use hitsense::parry3d::shape::{Cuboid, TriMesh};
/// use hitsense::{Collider, Pose, SharedShape, SolidMesh, Vec3};
///
/// let lake: SharedShape = SolidMesh::new(TriMesh::from(Cuboid::new(Vec3::splat(9.0))))?.into();
/// let fish = SharedShape::ball(0.1);
/// let [lake, fish] = [&lake, &fish].map(|shape| Collider::new(&**shape, Pose::IDENTITY));
/// assert!(fish.overlaps(&lake)?);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SolidMesh(TriMesh);

impl SolidMesh {
    /// Declares `mesh` solid. If the mesh is inside out, as after a negative scale, its winding is
    /// reversed. Vertices at the same position count as one, so UV seams do not count as holes.
    ///
    /// # Errors
    /// [`Error::OpenMesh`] if the mesh has a hole. The error names an edge of the hole. It is also
    /// an error if a vertex is not valid.
    pub fn new(mut mesh: TriMesh) -> Result<Self> {
        validate::shape(&mesh)?;
        check_closed(&mesh)?;
        if signed_volume(&mesh) < 0.0 {
            mesh.reverse();
        }
        Ok(Self(mesh))
    }

    /// The underlying triangle mesh.
    pub fn mesh(&self) -> &TriMesh {
        &self.0
    }

    #[inline]
    pub(crate) fn of(shape: &dyn Shape) -> Option<&Self> {
        shape.as_shape()
    }

    /// The mesh within `shape` if that is a solid one, and otherwise `shape`.
    pub(crate) fn surface_of(shape: &dyn Shape) -> &dyn Shape {
        Self::of(shape).map_or(shape, |solid| solid.mesh())
    }

    pub(crate) fn contains(&self, prepared: Option<&Prepared>, point: DVec3) -> bool {
        self.winding(prepared, point) != 0
    }

    /// How many shells are around `point`: the winding number, by one ray's signed crossings.
    pub(crate) fn winding(&self, prepared: Option<&Prepared>, point: DVec3) -> i32 {
        /// In no rational proportion, so that the ray meets no edge of a grid and counts twice.
        const DIRECTION: DVec3 = DVec3::new(0.236_067_977_499_79, 1.0, 0.141_592_653_589_79);
        let bounds = DAabb::of(&self.0.local_aabb());
        if bounds.distance(&DAabb::between(point, point)) != 0.0 {
            return 0;
        }
        let delta = DIRECTION * (bounds.max.y - point.y + 1.0);
        let Some(ray) = ShearedRay::new(point, delta) else { return 0 };
        let region = SweptVolume::capsule([point; 2], SEAM, delta);
        let mut winding = 0i32;
        sub_shape::traverse(ShapeRef { shape: &self.0, prepared }, &region, &mut |part| {
            if let Core::Triangle(corners) = part.convex.core
                && let Some(hit) = ray.triangle(corners)
            {
                winding += if hit.face == Face::Back { 1 } else { -1 };
            }
            sub_shape::GO_ON
        });
        winding
    }
}

/// A mesh is closed if each edge is run along as often in one direction as in the other.
fn check_closed(mesh: &TriMesh) -> Result<()> {
    // Adding zero makes the two zeros one.
    let place = |vertex: Vec3| (vertex + 0.0).to_array().map(f32::to_bits);
    let mut edges = Vec::with_capacity(3 * mesh.num_triangles());
    for triangle in mesh.triangles() {
        let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(place);
        let directed = [(a, b), (b, c), (c, a)];
        edges
            .extend(directed.map(|(from, to)| ([from.min(to), from.max(to)], from.cmp(&to) as i8)));
    }
    edges.sort_unstable();
    let is_unpaired =
        |uses: &&[(_, i8)]| uses.iter().map(|&(_, way)| i64::from(way)).sum::<i64>() != 0;
    edges.chunk_by(|one, next| one.0 == next.0).find(is_unpaired).map_or(Ok(()), |uses| {
        let [from, to] = uses[0].0.map(|bits| Vec3::from_array(bits.map(f32::from_bits)));
        Err(Error::OpenMesh { from, to })
    })
}

/// Six times the volume, by the divergence theorem. It is negative for a mesh that is inside out.
fn signed_volume(mesh: &TriMesh) -> f64 {
    let center = mesh.local_aabb().center().as_dvec3();
    let volumes = mesh.triangles().map(|triangle| {
        let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(|at| at.as_dvec3() - center);
        a.dot(b.cross(c))
    });
    volumes.sum()
}

impl From<SolidMesh> for SharedShape {
    fn from(solid: SolidMesh) -> Self {
        Self::new(solid)
    }
}

/// To parry's own queries it is the mesh.
impl RayCast for SolidMesh {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        limit: f32,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, limit, solid)
    }
}

impl PointQuery for SolidMesh {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}

impl Shape for SolidMesh {
    fn compute_local_aabb(&self) -> Aabb {
        self.0.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        Some(Box::new(Self::new(self.0.clone().scaled(scale)).ok()?))
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.mass_properties(density)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.0.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.ccd_angular_thickness()
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        self.0.as_composite_shape()
    }
}
