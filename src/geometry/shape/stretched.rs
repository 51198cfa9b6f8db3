//! A convex shape under any linear map, such as a hitbox on a sheared bone.

use alloc::boxed::Box;

use glam::{Mat3, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingSphere, details::local_support_map_aabb};
use parry3d::mass_properties::MassProperties;
use parry3d::query::details::{
    local_point_projection_on_support_map, local_ray_intersection_with_support_map_with_params,
};
use parry3d::query::gjk::VoronoiSimplex;
use parry3d::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use parry3d::shape::{FeatureId, Shape, ShapeType, SharedShape, SupportMap, TypedShape};

/// The points `matrix * point` of a shape that has a support mapping. It is exact, and a new `matrix` takes
/// no memory.
#[derive(Clone, Debug)]
pub(crate) struct Stretched {
    pub shape: SharedShape,
    pub matrix: Mat3,
}

impl SupportMap for Stretched {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        let own = self.matrix.as_dmat3().transpose() * direction.as_dvec3();
        let own = own.try_normalize().map_or(Vec3::X, |own| own.as_vec3());
        self.shape
            .as_support_map()
            .map_or(Vec3::ZERO, |map| self.matrix * map.local_support_point(own))
    }
}

impl RayCast for Stretched {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        most: f32,
        solid: bool,
    ) -> Option<RayIntersection> {
        let simplex = &mut VoronoiSimplex::new();
        local_ray_intersection_with_support_map_with_params(self, simplex, ray, most, solid)
    }
}

impl PointQuery for Stretched {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        local_point_projection_on_support_map(self, &mut VoronoiSimplex::new(), point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }
}

impl Shape for Stretched {
    fn compute_local_aabb(&self) -> Aabb {
        local_support_map_aabb(self)
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.compute_local_aabb().bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        Some(Box::new(Self { matrix: Mat3::from_diagonal(scale) * self.matrix, ..self.clone() }))
    }

    /// A hitbox is never a rigid body, so its box will do.
    fn mass_properties(&self, density: f32) -> MassProperties {
        MassProperties::from_cuboid(density, self.compute_local_aabb().half_extents())
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        0.0
    }

    fn ccd_angular_thickness(&self) -> f32 {
        0.0
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }
}
