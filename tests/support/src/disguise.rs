//! A built-in shape in disguise as one of the game's own.

use hitsense::parry3d::bounding_volume::BoundingSphere;
use hitsense::parry3d::mass_properties::MassProperties;
use hitsense::parry3d::query::{self, PointProjection, PointQuery, RayCast, RayIntersection};
use hitsense::parry3d::shape::{
    CompositeShape, FeatureId, Shape, ShapeType, SupportMap, TypedShape,
};
use hitsense::{Aabb, SharedShape, Vec3};

/// What a custom shape shows beyond parry's ray cast and point projection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shows {
    SupportMap,
    Parts,
    Nothing,
}

#[derive(Clone)]
pub struct Custom(pub SharedShape, pub Shows);

impl RayCast for Custom {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &query::Ray,
        most: f32,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, most, solid)
    }
}

impl PointQuery for Custom {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}

impl Shape for Custom {
    fn compute_local_aabb(&self) -> Aabb {
        self.0.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        None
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

    fn is_convex(&self) -> bool {
        self.1 == Shows::SupportMap
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        self.0.as_support_map().filter(|_| self.1 == Shows::SupportMap)
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        self.0.as_composite_shape().filter(|_| self.1 == Shows::Parts)
    }
}
