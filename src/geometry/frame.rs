//! Poses and boxes in `f64`, in which all exact work is done.

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;

use crate::ground::tolerance::ROUNDING;

/// A rigid placement.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub basis: DMat3,
    pub origin: DVec3,
}

impl Frame {
    pub const IDENTITY: Self = Self { basis: DMat3::IDENTITY, origin: DVec3::ZERO };

    #[inline(always)]
    pub fn new(rotation: Quat, translation: Vec3) -> Self {
        Self { basis: basis_of(rotation.as_dquat()), origin: translation.as_dvec3() }
    }

    #[inline(always)]
    pub fn of(pose: &Pose) -> Self {
        Self::new(pose.rotation, pose.translation)
    }

    #[inline(always)]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.basis * local + self.origin
    }

    #[inline(always)]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.origin)
    }

    #[inline(always)]
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        self.basis.transpose() * vector
    }

    /// Where `inner`, given in this frame, is.
    pub fn then(&self, inner: &Self) -> Self {
        Self { basis: self.basis * inner.basis, origin: self.point(inner.origin) }
    }

    pub fn inverse(&self) -> Self {
        Self { basis: self.basis.transpose(), origin: self.local_point(DVec3::ZERO) }
    }
}

/// The rotation matrix of a quaternion. Dividing by its squared length normalises it for free.
#[inline(always)]
pub(crate) fn basis_of(rotation: DQuat) -> DMat3 {
    let [x, y, z, w] = rotation.to_array();
    let scale = 2.0 / ((x * x + y * y) + (z * z + w * w));
    let (x2, y2, z2) = (x * scale, y * scale, z * scale);
    DMat3::from_cols(
        DVec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
        DVec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
        DVec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
    )
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    /// Stands for infinity, and stays finite through any arithmetic that we do.
    pub const FAR: f64 = 1e12;
    pub const EVERYWHERE: Self =
        Self { min: DVec3::splat(-Self::FAR), max: DVec3::splat(Self::FAR) };

    /// One of parry's boxes, padded for the rounding that went into it.
    #[inline]
    pub fn of(aabb: &Aabb) -> Self {
        let min = aabb.mins.as_dvec3().max(Self::EVERYWHERE.min);
        let max = aabb.maxs.as_dvec3().min(Self::EVERYWHERE.max);
        let magnitude = min.abs().max(max.abs()).max_element().min(Self::FAR);
        Self { min, max }.padded(magnitude * f64::from(ROUNDING))
    }

    #[inline]
    pub fn between(one: DVec3, other: DVec3) -> Self {
        Self { min: one.min(other), max: one.max(other) }
    }

    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn half_extents(&self) -> DVec3 {
        (self.max - self.min) * 0.5
    }

    #[inline]
    pub fn padded(&self, padding: f64) -> Self {
        Self { min: self.min - padding, max: self.max + padding }
    }

    #[inline]
    pub fn merged(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box around this one once it is placed by `frame`.
    #[inline]
    pub fn placed(&self, frame: &Frame) -> Self {
        let (center, half) = (frame.point(self.center()), frame.basis.abs() * self.half_extents());
        Self { min: center - half, max: center + half }
    }

    #[inline]
    pub fn distance(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length()
    }

    /// The corners, where bits 0, 1 and 2 of an index pick the high side in x, y and z.
    pub fn corners(&self) -> [DVec3; 8] {
        core::array::from_fn(|corner| {
            let high = glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            DVec3::select(high, self.max, self.min)
        })
    }

    /// An `f32` box that holds this one.
    #[inline]
    pub fn to_aabb(self) -> Aabb {
        let (min, max) = (self.min.as_vec3(), self.max.as_vec3());
        Aabb::new(min - min.abs() * f32::EPSILON, max + max.abs() * f32::EPSILON)
    }
}
