//! The shape that encloses a hitbox on a bone that is scaled or sheared.

use alloc::vec::Vec;

use glam::{DMat3, DVec3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::{Capsule, Cuboid, Shape, SharedShape, TriMesh, TypedShape};

use super::bone::ScaledPose;
use super::spares::Spares;
use crate::base::math;
use crate::base::tolerance::ROUND_ENOUGH;
use crate::geometry::shape::bounds::local_bounds;
use crate::geometry::shape::primitive::Primitive;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::stretched::Stretched;
use crate::geometry::transform::DTransform;

/// The sides that a custom shape is asked for, if it must become a hull to be scaled.
const SIDES: u32 = 32;

/// A shape that has no parts, which nothing hits or overlaps.
pub(super) fn nothing() -> SharedShape {
    SharedShape::polyline(Vec::new(), None)
}

/// A shape and its pose that hold the points `stretch * (offset * point)` of a valid `shape`, or `None` if
/// they are out of range. Balls and capsules stay round, and parry's other convex shapes, its meshes and
/// compounds of these are exact.
pub(super) fn fit(
    shape: &SharedShape,
    offset: &Pose,
    stretch: DMat3,
    spares: &mut Spares,
) -> Option<(SharedShape, Pose)> {
    let offset = DTransform::of(offset);
    let (matrix, translation) = (stretch * offset.basis, (stretch * offset.origin).as_vec3());
    let unturned = Pose::from_translation(translation);
    if let Some(Primitive::Capsule(ends, radius)) = Primitive::of(&**shape) {
        return Some((spares.share(capsule_around(ends, radius, matrix)), unturned));
    }
    if let Some(compound) = shape.as_compound() {
        let children = compound.shapes().iter().map(|(pose, child)| {
            let (child, pose) = fit(child, pose, matrix, spares)?;
            local_bounds(&*child).map(|_| (pose, child))
        });
        return Some((SharedShape::compound(children.collect::<Option<_>>()?), unturned));
    }
    if let Some(own) = ScaledPose::of(matrix, translation)
        && let Some(scaled) = scaled(&**shape, own.scale, spares)
    {
        return Some((scaled, own.pose));
    }
    let mapped = |points: &[Vec3]| {
        Vec::from_iter(points.iter().map(|point| (matrix * point.as_dvec3()).as_vec3()))
    };
    let mesh = |vertices: &[Vec3], triangles| {
        let mut mesh = TriMesh::new(mapped(vertices), triangles).ok()?;
        if matrix.determinant() < 0.0 {
            mesh.reverse();
        }
        Some(mesh)
    };
    let fitted = match SolidMesh::surface_of(&**shape).as_typed_shape() {
        _ if shape.as_support_map().is_some() => {
            spares.share(Stretched { shape: shape.clone(), matrix: matrix.as_mat3() })
        }
        TypedShape::TriMesh(own) => {
            let mesh = mesh(own.vertices(), own.indices().to_vec())?;
            match SolidMesh::of(&**shape) {
                Some(_) => SolidMesh::new(mesh).ok()?.into(),
                None => SharedShape::new(mesh),
            }
        }
        TypedShape::HeightField(field) => {
            let (vertices, triangles) = field.to_trimesh();
            mesh(&vertices, triangles).map_or_else(nothing, SharedShape::new)
        }
        TypedShape::Polyline(line) => {
            SharedShape::polyline(mapped(line.vertices()), Some(line.indices().to_vec()))
        }
        TypedShape::HalfSpace(half) => {
            let normal = matrix.inverse().transpose() * half.normal.as_dvec3();
            SharedShape::halfspace(normal.try_normalize()?.as_vec3())
        }
        _ => {
            let Some(bounds) = local_bounds(&**shape) else { return Some((nothing(), unturned)) };
            let around = SharedShape::new(Cuboid::new(bounds.half_extents().as_vec3()));
            let center = Pose::from_translation(bounds.center().as_vec3());
            let (around, pose) = fit(&around, &center, matrix, spares)?;
            return Some((around, Pose::from_parts(translation + pose.translation, pose.rotation)));
        }
    };
    Some((fitted, unturned))
}

/// `shape` as one of its own kind, where that is exact. parry would leave a border unscaled, and would put a
/// hull inside a round section.
fn scaled(shape: &dyn Shape, scale: Vec3, spares: &mut Spares) -> Option<SharedShape> {
    let size = scale.abs();
    let is_round = (size.x - size.z).abs() <= size.x * ROUND_ENOUGH as f32;
    let across = size.x.max(size.z);
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => Some(spares.share(Cuboid::new(cuboid.half_extents * size))),
        TypedShape::Cylinder(&(mut cylinder)) if is_round => {
            (cylinder.half_height, cylinder.radius) =
                (cylinder.half_height * size.y, cylinder.radius * across);
            Some(spares.share(cylinder))
        }
        TypedShape::Cone(&(mut cone)) if is_round && scale.y > 0.0 => {
            (cone.half_height, cone.radius) = (cone.half_height * size.y, cone.radius * across);
            Some(spares.share(cone))
        }
        TypedShape::ConvexPolyhedron(_)
        | TypedShape::Triangle(_)
        | TypedShape::Segment(_)
        | TypedShape::TriMesh(_)
        | TypedShape::Polyline(_)
        | TypedShape::HeightField(_)
        | TypedShape::Voxels(_)
        | TypedShape::Custom(_) => Some(SharedShape(shape.scale_dyn(scale, SIDES)?.into())),
        _ => None,
    }
}

/// A capsule around the one that `matrix` has given an elliptical section and caps. A stretch along a limb
/// makes it longer and no thicker.
fn capsule_around(ends: [Vec3; 2], radius: f32, matrix: DMat3) -> Capsule {
    let [a, b] = ends.map(|end| matrix * end.as_dvec3());
    let (axis, squared) = ((b - a).normalize_or_zero(), matrix * matrix.transpose());
    // The matrix takes the unit ball to an ellipsoid whose reach along `way` is the root of `way . squared way`.
    let flatten = DMat3::IDENTITY - DMat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
    let [widest, across] =
        [squared, flatten * squared * flatten].map(|matrix| math::sqrt(largest_eigenvalue(matrix)));
    let (thickness, overhang) = if widest <= across * (1.0 + ROUND_ENOUGH) {
        (widest, 0.0)
    } else {
        // The caps move out by what the ellipsoid is longer than it is thick, and by how far it leans.
        let (along, lean) = (math::sqrt(axis.dot(squared * axis)), flatten * squared * axis);
        (across, (along - across).max(0.0) + (lean.length() / across).min(widest))
    };
    let overhang = axis * (overhang * f64::from(radius));
    Capsule::new((a - overhang).as_vec3(), (b + overhang).as_vec3(), radius * thickness as f32)
}

/// Of a symmetric matrix that has no negative one, by Smith's closed form.
fn largest_eigenvalue(matrix: DMat3) -> f64 {
    let mean = (matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z) / 3.0;
    let rest = matrix - DMat3::from_diagonal(DVec3::splat(mean));
    let squares: f64 = rest.to_cols_array().iter().map(|element| element * element).sum();
    let spread = math::sqrt(squares / 6.0);
    if spread <= mean * f64::EPSILON {
        return mean;
    }
    let cosine = ((rest * spread.recip()).determinant() * 0.5).clamp(-1.0, 1.0);
    mean + 2.0 * spread * libm::cos(libm::acos(cosine) / 3.0)
}
