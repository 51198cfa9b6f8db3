//! Vectors and rotations in `f64` SIMD lanes, one problem to a lane.
//!
//! Only correctly rounded operations are used, and none is fused, so a lane has the same bits at every SIMD level.

use core::ops::{Add, Mul, Sub};

use fearless_simd::{Simd, prelude::*};
use glam::{DQuat, DVec3};

use super::math::TAYLOR_TERMS;

/// The most lanes that any processor has.
pub(crate) const MOST_LANES: usize = 8;

/// Stands in for a divisor of zero.
pub(crate) const TINY: f64 = 1e-100;

#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd>(pub [S::f64s; 3]);

/// Unit quaternions.
#[derive(Clone, Copy)]
pub(crate) struct Rotations<S: Simd> {
    pub vector: Vectors<S>,
    pub scalar: S::f64s,
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd> Mul<f64> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f64) -> Self {
        Self([self.0[0] * scale, self.0[1] * scale, self.0[2] * scale])
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, DVec3 { x, y, z }: DVec3) -> Self {
        Self([S::f64s::splat(simd, x), S::f64s::splat(simd, y), S::f64s::splat(simd, z)])
    }

    /// Processors disagree on the sign of a zero that `min` or `max` gives, so adding zero makes it positive.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane]) + 0.0
    }

    #[inline(always)]
    pub fn times(self, scale: S::f64s) -> Self {
        Self([self.0[0] * scale, self.0[1] * scale, self.0[2] * scale])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> S::f64s {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn length(self) -> S::f64s {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn cross(self, Self([u, v, w]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    /// From the nearest point of the box with these half extents.
    #[inline(always)]
    pub fn beyond(self, Self([x, y, z]): Self) -> Self {
        self - Self([self.0[0].min(x).max(-x), self.0[1].min(y).max(-y), self.0[2].min(z).max(-z)])
    }
}

impl<S: Simd> Rotations<S> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> DQuat {
        DQuat::from_vec4(self.vector.lane(lane).extend(self.scalar[lane]))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> S::f64s {
        self.vector.dot(other.vector) + self.scalar * other.scalar
    }

    #[inline(always)]
    pub fn times(self, scale: S::f64s) -> Self {
        Self { vector: self.vector.times(scale), scalar: self.scalar * scale }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { vector: self.vector + other.vector, scalar: self.scalar + other.scalar }
    }

    #[inline(always)]
    pub fn apply(self, point: Vectors<S>) -> Vectors<S> {
        let across = self.vector.cross(point);
        point + (across.times(self.scalar) + self.vector.cross(across)) * 2.0
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { scalar: -self.scalar, ..self }
    }
}

/// The sine and cosine of angles of at most a right angle, by their Taylor series, to within 1e-12.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn sin_cos_of_acute<S: Simd>(angle: S::f64s) -> (S::f64s, S::f64s) {
    let squared = angle * angle;
    (series::<S>(squared, 1) * angle, series::<S>(squared, 0))
}

/// By Estrin's scheme, whose products do not wait for one another as Horner's do.
#[cfg_attr(optimized, inline(always))]
fn series<S: Simd>(squared: S::f64s, first: usize) -> S::f64s {
    let (terms, fourth) = (&TAYLOR_TERMS[first..], squared * squared);
    let eighth = fourth * fourth;
    let low = squared * terms[2] + terms[0] + (squared * terms[6] + terms[4]) * fourth;
    let high = squared * terms[10] + terms[8] + (squared * terms[14] + terms[12]) * fourth;
    low + (high + eighth * terms[16]) * eighth
}

/// The angle of at most a right angle that has this sine and cosine, to within 1e-11. It is halved three times, and
/// then the arctangent's series is short.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn acute_angle<S: Simd>(sine: S::f64s, cosine: S::f64s) -> S::f64s {
    // Adding a vector's length to its first coordinate halves its angle.
    let (mut adjacent, opposite) = (cosine + 1.0, sine * sine);
    for _ in 0..2 {
        adjacent += (adjacent * adjacent + opposite).sqrt();
    }
    let tangent = sine / adjacent;
    let squared = tangent * tangent;
    let mut sum = squared * (-1.0 / 15.0) + 1.0 / 13.0;
    for term in [-1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 1.0 / 5.0, -1.0 / 3.0, 1.0] {
        sum = sum * squared + term;
    }
    sum * tangent * 8.0
}
