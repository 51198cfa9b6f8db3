//! Boxes around shapes.

use parry3d::shape::{Compound, Shape, TypedShape};

use super::convex::Convex;
use super::height_field;
use crate::base::check;
use crate::geometry::aabb::DAabb;
use crate::geometry::transform::DTransform;

/// A box around a shape in its own space, or `None` if it is not valid or is empty.
pub(crate) fn local_bounds(shape: &dyn Shape) -> Option<DAabb> {
    bounds_at(shape, &DTransform::IDENTITY)
}

/// A box around a shape once it is placed by `transform`, or `None` if it is not valid or is empty.
pub(crate) fn bounds_at(shape: &dyn Shape, transform: &DTransform) -> Option<DAabb> {
    if let Some(convex) = Convex::of(shape) {
        return Some(convex.bounds(transform));
    }
    if let Some(compound) = shape.as_compound().filter(|compound| has_mirrored_child(compound)) {
        let boxes = compound.shapes().iter().filter_map(|(pose, child)| {
            check::pose(pose).ok()?;
            bounds_at(&**child, &transform.then(&DTransform::of(pose)))
        });
        return boxes.reduce(|all, one| all.merged(&one));
    }
    // parry is not asked about a single convex shape that is not valid, since it may panic.
    let bounds = match shape.as_heightfield() {
        Some(field) => height_field::bounds(field),
        None if shape.as_composite_shape().is_some() || shape.as_voxels().is_some() => {
            DAabb::of(&shape.compute_local_aabb())
        }
        None => return None,
    };
    bounds.min.cmple(bounds.max).all().then(|| bounds.placed(transform))
}

/// Whether a child has a negative size. parry's box for such a child, and so the compound's tree, is
/// wrong.
pub(super) fn has_mirrored_child(compound: &Compound) -> bool {
    fn is_mirrored(shape: &dyn Shape) -> bool {
        match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => cuboid.half_extents.min_element() < 0.0,
            TypedShape::Cylinder(cylinder) => cylinder.half_height.min(cylinder.radius) < 0.0,
            TypedShape::Cone(cone) => cone.radius < 0.0,
            TypedShape::HeightField(field) => field.scale().min_element() < 0.0,
            TypedShape::RoundCuboid(round) => is_mirrored(&round.inner_shape),
            TypedShape::RoundCylinder(round) => is_mirrored(&round.inner_shape),
            TypedShape::RoundCone(round) => is_mirrored(&round.inner_shape),
            _ => false,
        }
    }
    compound.shapes().iter().any(|(_, child)| is_mirrored(&**child))
}
