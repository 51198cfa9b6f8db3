//! Comparisons that print both values when they fail.

use hitsense::Vec3;

/// The crate's stated accuracy within 1 km of the origin, in metres.
pub const MILLIMETRE: f32 = 1e-3;

#[track_caller]
pub fn assert_near(got: impl Into<f64>, expected: impl Into<f64>, within: impl Into<f64>) {
    let (got, expected, within) = (got.into(), expected.into(), within.into());
    assert!((got - expected).abs() <= within, "got {got}, expected {expected} within {within}");
}

#[track_caller]
pub fn assert_at(got: Vec3, expected: Vec3, within: f32) {
    assert!(got.distance(expected) <= within, "got {got}, expected {expected} within {within}");
}
