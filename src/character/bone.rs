//! A bone's transform in the forms that engines give, and its split into a pose and a scale.
//!
//! The arithmetic is scalar, so the bits do not depend on which of glam's SIMD paths is built.

use glam::{Affine3A, DMat3, Mat4, Quat, Vec3, Vec4};
use parry3d::math::Pose;

use crate::base::check;
use crate::base::tolerance::{ROTATION_LENGTH, SCALE_BITS, SHEAR};
use crate::geometry::transform::basis_of;

/// Where a bone is, with its scale. A [`Pose`], a [`Mat4`], an [`Affine3A`] and sixteen numbers in
/// column-major order all convert to one. It may be mirrored, but not sheared.
///
/// ```
/// use hitsense::character::BoneTransform;
/// use hitsense::{Mat4, Pose, Vec3};
///
/// let giant = BoneTransform::new(Pose::translation(0.0, 2.0, 0.0), Vec3::splat(3.0));
/// assert_ne!(giant, BoneTransform::from(Mat4::IDENTITY));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoneTransform(Form);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Parts(ScaledPose),
    Matrix(Mat4),
}

/// A scale along a bone's own axes, and then a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ScaledPose {
    pub pose: Pose,
    pub scale: Vec3,
}

/// What is wrong with a transform, as the end of a sentence about it.
pub(super) type Fault = &'static str;

pub(super) const NOT_FINITE: Fault = "is not finite, or is out of range";

impl BoneTransform {
    /// A bone that is scaled along its own axes, and then put at `pose`.
    #[inline]
    pub fn new(pose: Pose, scale: Vec3) -> Self {
        Self(Form::Parts(ScaledPose { pose, scale }))
    }

    #[inline(always)]
    pub(super) fn split(&self) -> Result<ScaledPose, Fault> {
        match self.0 {
            Form::Parts(parts)
                if ROTATION_LENGTH.contains(&parts.pose.rotation.length_squared()) =>
            {
                Ok(parts)
            }
            Form::Parts(parts) if !parts.pose.rotation.is_finite() => Err(NOT_FINITE),
            Form::Parts(_) => Err("has a rotation whose length is not close to 1"),
            Form::Matrix(matrix) if matrix.row(3).abs_diff_eq(Vec4::W, SHEAR) => {
                let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec4::truncate);
                ScaledPose::of_axes(axes, matrix.w_axis.truncate())
            }
            Form::Matrix(matrix) if !matrix.is_finite() => Err(NOT_FINITE),
            Form::Matrix(_) => Err("is not affine: a matrix must be in column-major order"),
        }
    }
}

impl From<Pose> for BoneTransform {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self::new(pose, Vec3::ONE)
    }
}

impl From<Mat4> for BoneTransform {
    #[inline]
    fn from(matrix: Mat4) -> Self {
        Self(Form::Matrix(matrix))
    }
}

impl From<Affine3A> for BoneTransform {
    #[inline]
    fn from(affine: Affine3A) -> Self {
        Mat4::from(affine).into()
    }
}

impl From<[f32; 16]> for BoneTransform {
    #[inline]
    fn from(columns: [f32; 16]) -> Self {
        Mat4::from_cols_array(&columns).into()
    }
}

impl ScaledPose {
    pub const IDENTITY: Self = Self { pose: Pose::IDENTITY, scale: Vec3::ONE };

    pub fn of(matrix: DMat3, translation: Vec3) -> Result<Self, Fault> {
        Self::of_axes(
            [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.as_vec3()),
            translation,
        )
    }

    /// Splits a matrix whose columns are square to each other. A mirror goes in the scale along X.
    #[inline(always)]
    fn of_axes([x, y, z]: [Vec3; 3], translation: Vec3) -> Result<Self, Fault> {
        let lengths = Vec3::new(x.length(), y.length(), z.length());
        check_scale(lengths)?;
        let (x, y, z) = (x * lengths.x.recip(), y * lengths.y.recip(), z * lengths.z.recip());
        if (x.dot(y).abs() > SHEAR) | (y.dot(z).abs() > SHEAR) | (z.dot(x).abs() > SHEAR) {
            return Err("is sheared, as when a turned bone has a parent that is scaled unevenly");
        }
        let mirror = 1f32.copysign(x.dot(y.cross(z)));
        let rotation = Quat::from_rotation_axes(x * mirror, y, z);
        let scale = lengths.with_x(lengths.x * mirror);
        Ok(Self { pose: Pose::from_parts(translation, rotation), scale })
    }

    pub fn matrix(&self) -> DMat3 {
        basis_of(self.pose.rotation.as_dquat()) * DMat3::from_diagonal(self.scale.as_dvec3())
    }

    /// The same with a unit rotation, if it is valid.
    pub fn checked(self) -> Result<Self, Fault> {
        check::point("translation", self.pose.translation).or(Err(NOT_FINITE))?;
        let rotation = self.pose.rotation.as_dquat().normalize().as_quat();
        check_scale(self.scale)
            .map(|()| Self { pose: Pose::from_parts(self.pose.translation, rotation), ..self })
    }

    /// Where `inner`, given in this frame, is.
    #[inline(always)]
    pub fn then(&self, inner: &Self) -> Result<Self, Fault> {
        let scaled = Pose::from_parts(inner.pose.translation * self.scale, inner.pose.rotation);
        let pose = compose(&self.pose, &scaled);
        if self.scale == Vec3::splat(self.scale.x) {
            return Ok(Self { pose, scale: inner.scale * self.scale.x });
        }
        Self::of(self.matrix() * inner.matrix(), pose.translation)
    }
}

pub(super) fn check_scale(scale: Vec3) -> Result<(), Fault> {
    if !check::is_point(scale) {
        return Err(NOT_FINITE);
    }
    if scale.abs().min_element() < f32::MIN_POSITIVE { Err("has a scale of zero") } else { Ok(()) }
}

/// `scale` to [`SCALE_BITS`], so that a hitbox is not made again for a matrix's rounding.
#[inline(always)]
pub(super) fn rounded(scale: Vec3) -> Vec3 {
    const LOST: u32 = (1 << (f32::MANTISSA_DIGITS - 1 - SCALE_BITS)) - 1;
    // A NaN whose payload is all ones carries over to zero, which is refused too.
    scale.map(|scale| f32::from_bits(scale.to_bits().wrapping_add(LOST / 2) & !LOST))
}

/// `outer * inner`, where `outer`'s rotation may have drifted from unit length.
#[inline(always)]
pub(super) fn compose(outer: &Pose, inner: &Pose) -> Pose {
    let (axis, scalar) = (outer.rotation.xyz(), outer.rotation.w);
    let (other_axis, other_scalar) = (inner.rotation.xyz(), inner.rotation.w);
    let twice = axis.cross(inner.translation) * (2.0 / (axis.length_squared() + scalar * scalar));
    let vector = other_axis * scalar + axis * other_scalar + axis.cross(other_axis);
    Pose::from_parts(
        outer.translation + (inner.translation + (twice * scalar + axis.cross(twice))),
        Quat::from_vec4(vector.extend(scalar * other_scalar - axis.dot(other_axis))),
    )
}
