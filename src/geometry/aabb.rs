//! An axis-aligned bounding box in `f64`.

use glam::DVec3;
use parry3d::bounding_volume::Aabb;

use super::transform::DTransform;
use crate::base::tolerance::ROUNDING;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DAabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl DAabb {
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

    /// The box around this one once it is placed by `transform`.
    #[inline]
    pub fn placed(&self, transform: &DTransform) -> Self {
        let (center, half) =
            (transform.point(self.center()), transform.basis.abs() * self.half_extents());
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

/// When a line enters and leaves each pair of a box's faces. Along a face counts as inside.
#[inline(always)]
pub(crate) fn slabs(half: DVec3, from: DVec3, delta: DVec3) -> (DVec3, DVec3) {
    let toward = half.copysign(delta);
    let (enter, leave) = ((-toward - from) / delta, (toward - from) / delta);
    let parallel = delta.cmpeq(DVec3::ZERO);
    if !parallel.any() {
        return (enter, leave);
    }
    let stays = DVec3::select(from.abs().cmple(half), DVec3::INFINITY, DVec3::NEG_INFINITY);
    (DVec3::select(parallel, -stays, enter), DVec3::select(parallel, stays, leave))
}
