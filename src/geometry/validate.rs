//! Names what is wrong with a shape, for the calls that keep one.

use glam::Vec3;
use parry3d::shape::{Shape, TypedShape};

use super::sweep::validate_capsule;
use crate::ground::check;
use crate::ground::error::Result;

pub(crate) fn shape(shape: &dyn Shape) -> Result<()> {
    let points =
        |points: &[Vec3]| points.iter().try_for_each(|&point| check::point("vertex", point));
    let upright = |half_height, radius| {
        check::amount("half_height", half_height).and(check::amount("radius", radius))
    };
    let rounded = |inner, radius| self::shape(inner).and(check::amount("border_radius", radius));
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => check::amount("radius", ball.radius),
        TypedShape::Capsule(capsule) => validate_capsule(capsule),
        TypedShape::Cuboid(cuboid) => cuboid
            .half_extents
            .to_array()
            .into_iter()
            .try_for_each(|half| check::amount("half_extents", half)),
        TypedShape::Segment(segment) => points(&[segment.a, segment.b]),
        TypedShape::Triangle(triangle) => points(&[triangle.a, triangle.b, triangle.c]),
        TypedShape::Cylinder(cylinder) => upright(cylinder.half_height, cylinder.radius),
        TypedShape::Cone(cone) => upright(cone.half_height, cone.radius),
        TypedShape::ConvexPolyhedron(hull) => points(hull.points()),
        TypedShape::HalfSpace(half_space) => check::direction("normal", half_space.normal),
        TypedShape::RoundCuboid(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundTriangle(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundCylinder(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundCone(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundConvexPolyhedron(round) => {
            rounded(&round.inner_shape, round.border_radius)
        }
        TypedShape::TriMesh(mesh) => {
            check::capacity("the number of triangles", mesh.num_triangles())
                .and(points(mesh.vertices()))
        }
        TypedShape::Polyline(line) => points(line.vertices()),
        TypedShape::HeightField(field) => {
            let scale = field.scale();
            check::point("scale", scale)?;
            check::that(
                scale.x != 0.0 && scale.z != 0.0,
                "scale",
                0.0,
                "other than zero in x and z",
            )?;
            field
                .heights()
                .data()
                .iter()
                .try_for_each(|height| check::coordinate("height", height * scale.y))
        }
        TypedShape::Voxels(voxels) => voxels
            .voxel_size()
            .to_array()
            .into_iter()
            .try_for_each(|size| check::positive("voxel_size", size)),
        TypedShape::Compound(compound) => compound
            .shapes()
            .iter()
            .try_for_each(|(pose, child)| check::pose(pose).and_then(|()| self::shape(&**child))),
        TypedShape::Custom(_) => {
            let bounds = shape.compute_local_aabb();
            let size = bounds.maxs.as_dvec3() - bounds.mins.as_dvec3();
            let holds = size.cmpge(glam::DVec3::ZERO).all();
            check::that(
                holds,
                "the size of the custom shape's bounds",
                size.element_sum(),
                "zero or more",
            )
        }
    }
}
