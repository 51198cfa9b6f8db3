//! An angle that carries its unit.

use core::ops::{Add, Mul, Sub};

/// An angle, made from degrees or radians so that the two cannot be confused.
///
/// ```
/// use hitsense::Angle;
///
/// assert_eq!(Angle::degrees(180.0), Angle::radians(std::f32::consts::PI));
/// assert_eq!(Angle::degrees(90.0).to_degrees(), 90.0);
/// assert_eq!(Angle::degrees(90.0).to_radians(), std::f32::consts::FRAC_PI_2);
/// assert_eq!(Angle::radians(0.5) * 3.0 - Angle::radians(0.5), Angle::radians(0.25) + Angle::radians(0.75));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Angle(f32);

impl Angle {
    /// An angle of zero.
    pub const ZERO: Self = Self(0.0);

    /// Makes an angle from degrees.
    pub const fn degrees(degrees: f32) -> Self {
        Self((degrees as f64).to_radians() as f32)
    }

    /// Makes an angle from radians.
    pub const fn radians(radians: f32) -> Self {
        Self(radians)
    }

    /// The angle in degrees.
    pub const fn to_degrees(self) -> f32 {
        (self.0 as f64).to_degrees() as f32
    }

    /// The angle in radians.
    pub const fn to_radians(self) -> f32 {
        self.0
    }

    /// Radians, for arithmetic.
    pub(crate) fn wide(self) -> f64 {
        f64::from(self.0)
    }
}

impl Add for Angle {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Angle {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f32> for Angle {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}
