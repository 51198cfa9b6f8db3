//! A bone's transform in the forms that engines give, and its split into a pose and a scale.
//!
//! The arithmetic is scalar, so the bits do not depend on which of glam's SIMD paths is built.

use glam::{Affine3A, DAffine3, DMat3, Mat4, Quat, Vec3, Vec4};
use parry3d::math::Pose;

use super::stretch::{Stretch, rounded_scale};
use crate::base::check;
use crate::base::tolerance::{ROTATION_LENGTH, SHEAR};
use crate::geometry::transform::basis_of;

/// A bone's transform, including its scale. A [`Pose`], a [`Mat4`], an [`Affine3A`] and sixteen
/// numbers in column-major order all convert to one. The transform may be mirrored or sheared, and
/// its scale may be zero.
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

    /// Its pose and scale, unless it is sheared, collapsed or out of range.
    #[inline(always)]
    fn split(&self) -> Result<Option<ScaledPose>, Fault> {
        match self.0 {
            Form::Parts(parts)
                if ROTATION_LENGTH.contains(&parts.pose.rotation.length_squared()) =>
            {
                Ok(Some(parts))
            }
            Form::Parts(parts) if !parts.pose.rotation.is_finite() => Err(NOT_FINITE),
            Form::Parts(_) => Err("has a rotation whose length is not close to 1"),
            Form::Matrix(matrix) if matrix.row(3).abs_diff_eq(Vec4::W, SHEAR) => {
                let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec4::truncate);
                Ok(ScaledPose::of_axes(axes, matrix.w_axis.truncate()))
            }
            Form::Matrix(matrix) if !matrix.is_finite() => Err(NOT_FINITE),
            Form::Matrix(_) => Err("is not affine: a matrix must be in column-major order"),
        }
    }

    /// The same as a matrix, if it is valid.
    pub(super) fn checked_affine(&self) -> Result<DAffine3, Fault> {
        Root::new(*self).map(|_| self.affine())
    }

    fn affine(&self) -> DAffine3 {
        match self.0 {
            Form::Parts(parts) => {
                DAffine3::from_mat3_translation(parts.matrix(), parts.pose.translation.as_dvec3())
            }
            Form::Matrix(matrix) => DAffine3::from_mat4(matrix.as_dmat4()),
        }
    }
}

/// A character's root, once it has been checked.
pub(super) struct Root {
    given: BoneTransform,
    /// `None` if it is sheared or collapsed.
    split: Option<ScaledPose>,
    is_identity: bool,
}

impl Root {
    #[inline]
    pub fn new(given: BoneTransform) -> Result<Self, Fault> {
        let split = given.split()?.and_then(ScaledPose::checked);
        if split.is_none() {
            Stretch::split(given.affine())?;
        }
        Ok(Self { given, split, is_identity: split == Some(ScaledPose::IDENTITY) })
    }

    /// A bone in its space as a pose and a scale in the world, if it is one. The scale is yet to be checked.
    #[inline(always)]
    pub fn split(&self, bone: &BoneTransform) -> Result<Option<ScaledPose>, Fault> {
        let bone = bone.split()?;
        Ok(match (&self.split, &bone) {
            _ if self.is_identity => bone,
            (Some(root), Some(bone)) => root.then(bone),
            _ => None,
        })
    }

    /// Where any bone in its space is in the world, and what it does to a shape.
    #[cold]
    pub fn place(&self, bone: &BoneTransform) -> Result<(Pose, Stretch), Fault> {
        match self.split(bone)? {
            Some(ScaledPose { pose, scale }) if is_scale(scale) => {
                Ok((pose, Stretch::Scale(rounded_scale(scale))))
            }
            _ => Stretch::split(self.given.affine() * bone.affine()),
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

    /// Splits a matrix, if its columns are square to each other. A mirror goes in the scale along X.
    pub fn of(matrix: DMat3, translation: Vec3) -> Option<Self> {
        Self::of_axes(
            [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.as_vec3()),
            translation,
        )
    }

    #[inline(always)]
    fn of_axes([x, y, z]: [Vec3; 3], translation: Vec3) -> Option<Self> {
        let lengths = Vec3::new(x.length(), y.length(), z.length());
        let (x, y, z) = (x * lengths.x.recip(), y * lengths.y.recip(), z * lengths.z.recip());
        let is_sheared =
            (x.dot(y).abs() > SHEAR) | (y.dot(z).abs() > SHEAR) | (z.dot(x).abs() > SHEAR);
        if is_sheared | !is_scale(lengths) {
            return None;
        }
        let mirror = 1f32.copysign(x.dot(y.cross(z)));
        let rotation = Quat::from_rotation_axes(x * mirror, y, z);
        let scale = lengths.with_x(lengths.x * mirror);
        Some(Self { pose: Pose::from_parts(translation, rotation), scale })
    }

    fn matrix(&self) -> DMat3 {
        basis_of(self.pose.rotation.as_dquat()) * DMat3::from_diagonal(self.scale.as_dvec3())
    }

    /// The same with a unit rotation, if it is in range and has a volume.
    fn checked(self) -> Option<Self> {
        (check::is_point(self.pose.translation) && is_scale(self.scale))
            .then(|| Self { pose: normalized(&self.pose), ..self })
    }

    /// Where `inner`, given in this frame, is, unless that shears it.
    #[inline(always)]
    fn then(&self, inner: &Self) -> Option<Self> {
        let scaled = Pose::from_parts(inner.pose.translation * self.scale, inner.pose.rotation);
        let pose = compose(&self.pose, &scaled);
        if self.scale == Vec3::splat(self.scale.x) {
            return Some(Self { pose, scale: inner.scale * self.scale.x });
        }
        Self::of(self.matrix() * inner.matrix(), pose.translation)
    }
}

/// Whether it is in range and leaves a volume. The square of a smaller one would lose its precision.
#[inline(always)]
fn is_scale(scale: Vec3) -> bool {
    check::is_point(scale) & ((scale * scale).min_element() >= f32::MIN_POSITIVE)
}

/// A valid pose with a unit rotation.
pub(super) fn normalized(pose: &Pose) -> Pose {
    Pose::from_parts(pose.translation, pose.rotation.as_dquat().normalize().as_quat())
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
