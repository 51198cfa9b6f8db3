//! A rigid transform in `f64`, in which all exact work is done.

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};
use parry3d::math::Pose;

/// A rigid placement.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DTransform {
    pub basis: DMat3,
    pub origin: DVec3,
}

impl DTransform {
    pub const IDENTITY: Self = Self { basis: DMat3::IDENTITY, origin: DVec3::ZERO };

    #[inline(always)]
    pub fn new(rotation: Quat, translation: Vec3) -> Self {
        Self { basis: basis_of(rotation.as_dquat()), origin: translation.as_dvec3() }
    }

    /// The same bits as [`new`](Self::new), and sooner for what is not turned, as most of a level and
    /// every swept ball is not.
    #[inline(always)]
    pub fn often_unturned(rotation: Quat, translation: Vec3) -> Self {
        let bits = |rotation: Quat| rotation.to_array().map(f32::to_bits);
        if bits(rotation) == bits(Quat::IDENTITY) {
            Self { origin: translation.as_dvec3(), ..Self::IDENTITY }
        } else {
            Self::new(rotation, translation)
        }
    }

    #[inline(always)]
    pub fn of(pose: &Pose) -> Self {
        Self::often_unturned(pose.rotation, pose.translation)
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
