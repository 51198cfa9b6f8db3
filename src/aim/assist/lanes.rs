//! Arithmetic on 16 `f32` lanes that gives the same bits at every SIMD level.

use core::ops::{Add, Mul, Sub};

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

pub(super) const LANES: usize = 16;

/// One number for each lane, in memory.
pub(super) type Row = [f32; LANES];

/// Processors disagree on what `min` and `max` give for a NaN or a zero, so these two compare and select.
#[cfg_attr(optimized, inline(always))]
pub(super) fn lesser<S: Simd>(one: f32x16<S>, other: f32x16<S>) -> f32x16<S> {
    one.simd_lt(other).select(one, other)
}

#[cfg_attr(optimized, inline(always))]
pub(super) fn greater<S: Simd>(one: f32x16<S>, other: f32x16<S>) -> f32x16<S> {
    one.simd_gt(other).select(one, other)
}

/// One vector for each lane.
#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
    pub z: f32x16<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[Row; 3]) -> Self {
        Self {
            x: f32x16::load_array_ref(simd, x),
            y: f32x16::load_array_ref(simd, y),
            z: f32x16::load_array_ref(simd, z),
        }
    }

    #[inline(always)]
    pub fn rows(self) -> [Row; 3] {
        [self.x.to_array(), self.y.to_array(), self.z.to_array()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x16<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn along(self, axis: Vec3) -> f32x16<S> {
        self.x * axis.x + self.y * axis.y + self.z * axis.z
    }

    #[inline(always)]
    pub fn cross(self, Self { x, y, z }: Self) -> Self {
        Self { x: self.y * z - self.z * y, y: self.z * x - self.x * z, z: self.x * y - self.y * x }
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self { x, y, z }: Self) -> Self {
        Self { x: self.x + x, y: self.y + y, z: self.z + z }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self { x, y, z }: Self) -> Self {
        Self { x: self.x - x, y: self.y - y, z: self.z - z }
    }
}

impl<S: Simd> Mul<f32x16<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f32x16<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}
