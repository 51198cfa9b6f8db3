//! What a bone does to a shape besides moving it, and the split of any matrix into that and a pose.

use glam::{DAffine3, DMat3, DQuat, DVec3, Mat3, Vec3};
use parry3d::math::Pose;

use super::bone::{Fault, NOT_FINITE};
use crate::base::check;
use crate::base::tolerance::{COLLAPSED, SCALE_BITS};

/// It is kept to [`SCALE_BITS`], so that a hitbox is not made again for a matrix's rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stretch {
    /// Along the bone's own axes.
    Scale(Vec3),
    Shear(Mat3),
    /// The bone has no volume, and so no hitbox.
    Collapse,
}

/// Newton's method halves the error of the flattest matrix that has not collapsed, and then converges fast.
const MAX_ITERATIONS: usize = 40;

impl Stretch {
    /// Splits any transform. The rotation is the nearest one, which leaves the least to change in the shape
    /// from step to step. A mirror goes in the stretch along X.
    #[cold]
    pub fn split(
        DAffine3 { matrix3: matrix, translation }: DAffine3,
    ) -> Result<(Pose, Self), Fault> {
        let (axes, translation) = ([0, 1, 2].map(|axis| matrix.col(axis)), translation.as_vec3());
        if !(check::is_point(translation)
            && axes.iter().all(|axis| check::is_point(axis.as_vec3())))
        {
            return Err(NOT_FINITE);
        }
        let [x, y, z] = axes.map(DVec3::normalize_or_zero);
        let volume = x.dot(y.cross(z));
        if volume.abs() <= COLLAPSED
            || axes.iter().any(|axis| axis.as_vec3().length_squared() < f32::MIN_POSITIVE)
        {
            return Ok((Pose::from_translation(translation), Self::Collapse));
        }
        let basis = nearest_rotation(DMat3::from_cols(x * 1f64.copysign(volume), y, z));
        let [x, y, z] = axes.map(|axis| rounded(basis.transpose() * axis));
        let pose = Pose::from_parts(translation, DQuat::from_mat3(&basis).as_quat());
        Ok((pose, Self::Shear(Mat3::from_cols(x, y, z))))
    }
}

/// The polar decomposition's rotation, by Higham's iteration. The determinant must be positive.
fn nearest_rotation(mut matrix: DMat3) -> DMat3 {
    for _ in 0..MAX_ITERATIONS {
        let last = matrix;
        matrix = (last + last.inverse().transpose()) * 0.5;
        if matrix.abs_diff_eq(last, f32::EPSILON.into()) {
            break;
        }
    }
    matrix
}

#[inline(always)]
pub(super) fn rounded_scale(scale: Vec3) -> Vec3 {
    const LOST: u32 = (1 << (f32::MANTISSA_DIGITS - 1 - SCALE_BITS)) - 1;
    // A NaN whose payload is all ones carries over to zero, which no `Scale` holds.
    scale.map(|scale| f32::from_bits(scale.to_bits().wrapping_add(LOST / 2) & !LOST))
}

/// Each element to the last bit that counts in the largest.
fn rounded(axis: DVec3) -> Vec3 {
    let unit = libm::scalbn(1.0, libm::ilogb(axis.abs().max_element()) - SCALE_BITS as i32);
    axis.map(|element| libm::round(element / unit) * unit).as_vec3()
}
