//! Names what is wrong with a shape, for the calls that keep one.

use glam::DVec3;
use parry3d::shape::{HeightField, Shape, TypedShape, Voxels};

use super::convex::Convex;
use super::stretched::Stretched;
use crate::base::check;
use crate::base::error::Result;

pub(crate) fn shape(shape: &dyn Shape) -> Result<()> {
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => {
            check::capacity("the number of triangles", mesh.num_triangles())?;
            check::points("vertex", mesh.vertices())
        }
        TypedShape::Polyline(line) => check::points("vertex", line.vertices()),
        TypedShape::HeightField(field) => {
            field_scale(field)?;
            let mut heights = field.heights().data().iter();
            heights.try_for_each(|height| check::coordinate("height", height * field.scale().y))
        }
        TypedShape::Voxels(voxels) => voxel_size(voxels),
        TypedShape::Compound(compound) => compound
            .shapes()
            .iter()
            .try_for_each(|(pose, child)| check::pose(pose).and_then(|()| self::shape(&**child))),
        TypedShape::Custom(_) => {
            let bounds = shape.compute_local_aabb();
            if shape.as_shape::<Stretched>().is_some() {
                check::points("a stretched shape's corner", &[bounds.mins, bounds.maxs])?;
            }
            let size = bounds.maxs.as_dvec3() - bounds.mins.as_dvec3();
            let (holds, sum) = (size.cmpge(DVec3::ZERO).all(), size.element_sum());
            check::that(holds, "the size of the custom shape's bounds", sum, "zero or more")
        }
        _ => Convex::try_of(shape).map(drop),
    }
}

pub(super) fn field_scale(field: &HeightField) -> Result<()> {
    let scale = field.scale();
    check::point("scale", scale)?;
    check::that(scale.x != 0.0 && scale.z != 0.0, "scale", 0.0, "other than zero in x and z")
}

pub(super) fn voxel_size(voxels: &Voxels) -> Result<()> {
    let mut sizes = voxels.voxel_size().to_array().into_iter();
    sizes.try_for_each(|size| check::positive("voxel_size", size.abs()))
}
