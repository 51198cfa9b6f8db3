//! Validation: each function passes a good value and names a bad one.

use glam::{Quat, Vec3, Vec3A};
use parry3d::math::Pose;

use super::angle::Angle;
use super::error::{Error, Result};
use super::limits::{MAX_CAPACITY, MAX_COORDINATE, MAX_DIVISIONS, MAX_PAIRS, MAX_STEP};
use super::tolerance::ROTATION_LENGTH;

/// The name of a setting or an argument.
type FieldName = &'static str;

pub(crate) fn invalid(field: FieldName, value: impl Into<f64>, allowed: &'static str) -> Error {
    Error::Invalid { field, value: value.into(), allowed }
}

#[inline]
pub(crate) fn that(
    holds: bool,
    field: FieldName,
    value: impl Into<f64>,
    allowed: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(field, value, allowed)) }
}

#[inline]
fn within(field: FieldName, value: f64, limit: &'static str, most: f64) -> Result<()> {
    that(value.is_finite(), field, value, "finite")?;
    if value.abs() <= most { Ok(()) } else { Err(Error::BeyondLimit { field, value, limit, most }) }
}

#[inline]
pub(crate) fn coordinate(field: FieldName, value: f32) -> Result<()> {
    within(field, value.into(), "MAX_COORDINATE", MAX_COORDINATE.into())
}

/// A length, a duration or any other amount that may be zero.
#[inline]
pub(crate) fn amount(field: FieldName, value: f32) -> Result<()> {
    that(value >= 0.0, field, value, "zero or more")?;
    coordinate(field, value)
}

pub(crate) fn positive(field: FieldName, value: f32) -> Result<()> {
    that(value > 0.0, field, value, "more than zero")?;
    coordinate(field, value)
}

pub(crate) fn fraction(field: FieldName, value: f32) -> Result<()> {
    that((0.0..=1.0).contains(&value), field, value, "from 0 to 1")
}

/// A running total, such as a clock.
pub(crate) fn total(field: FieldName, value: f64) -> Result<()> {
    that(value >= 0.0 && value.is_finite(), field, value, "finite, and zero or more")
}

pub(crate) fn step(seconds: f32) -> Result<()> {
    that(seconds >= 0.0, "step", seconds, "zero or more seconds")?;
    within("step", seconds.into(), "MAX_STEP", MAX_STEP.into())
}

pub(crate) fn capacity(field: FieldName, count: usize) -> Result<()> {
    within(field, count as f64, "MAX_CAPACITY", MAX_CAPACITY as f64)
}

pub(crate) fn pairs(count: usize) -> Result<()> {
    pairs_of("the number of pairs of boxes that touch", count)
}

pub(crate) fn pairs_of(field: FieldName, count: usize) -> Result<()> {
    within(field, count as f64, "MAX_PAIRS", MAX_PAIRS as f64)
}

pub(crate) fn divisions(field: FieldName, count: usize) -> Result<()> {
    within(field, count as f64, "MAX_DIVISIONS", MAX_DIVISIONS as f64)
}

pub(crate) fn at_least_one(field: FieldName, count: usize) -> Result<()> {
    that(count > 0, field, count as f64, "1 or more")
}

/// A half angle: from nothing to all around.
pub(crate) fn half_angle(field: FieldName, angle: Angle) -> Result<()> {
    let holds = (Angle::ZERO..=Angle::degrees(180.0)).contains(&angle);
    that(holds, field, angle.to_degrees(), "from 0 to 180 degrees")
}

#[inline(always)]
pub(crate) fn is_point(point: Vec3) -> bool {
    Vec3A::from(point).abs().cmple(Vec3A::splat(MAX_COORDINATE)).all()
}

#[inline]
pub(crate) fn point(field: FieldName, point: Vec3) -> Result<()> {
    if is_point(point) { Ok(()) } else { coordinates(field, point) }
}

#[cold]
fn coordinates(field: FieldName, point: Vec3) -> Result<()> {
    point.to_array().into_iter().try_for_each(|value| coordinate(field, value))
}

#[inline]
pub(crate) fn points(field: FieldName, points: &[Vec3]) -> Result<()> {
    points.iter().try_for_each(|&each| point(field, each))
}

/// A vector of any length but zero.
pub(crate) fn direction(field: FieldName, vector: Vec3) -> Result<()> {
    point(field, vector)?;
    that(vector != Vec3::ZERO, field, 0.0, "a vector longer than zero")
}

#[cfg(feature = "serde")]
pub(crate) fn normal(normal: Vec3) -> Result<()> {
    let length = normal.length();
    that((0.5..=2.0).contains(&length), "the length of a normal", length, "close to 1")
}

#[inline]
pub(crate) fn rotation(rotation: Quat) -> Result<()> {
    let length_squared = rotation.length_squared();
    let holds = ROTATION_LENGTH.contains(&length_squared);
    that(holds, "the rotation's squared length", length_squared, "close to 1")
}

#[inline(always)]
pub(crate) fn is_pose(pose: &Pose) -> bool {
    is_point(pose.translation) & ROTATION_LENGTH.contains(&pose.rotation.length_squared())
}

#[inline]
pub(crate) fn pose(pose: &Pose) -> Result<()> {
    point("translation", pose.translation)?;
    rotation(pose.rotation)
}

/// A linear map that leaves a shape some volume.
pub(crate) fn stretch(matrix: glam::Mat3) -> Result<()> {
    points("an axis of the matrix", &[matrix.x_axis, matrix.y_axis, matrix.z_axis])?;
    let volume = matrix.as_dmat3().determinant();
    that(volume != 0.0, "the matrix's determinant", volume, "other than zero")
}
