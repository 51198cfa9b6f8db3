//! How far some points reach in each of many directions: their convex hull's support function, sampled.
//!
//! Unlike the points' mean and covariance, it does not depend on where a model has its detail.

use alloc::vec::Vec;

use glam::DVec3;

use crate::base::math;

/// About 14 degrees apart, each taken both ways.
const DIRECTIONS: usize = 96;

/// Unit vectors spread evenly over half a sphere, along a Fibonacci spiral.
pub(super) struct Directions(pub Vec<DVec3>);

impl Directions {
    pub fn new() -> Self {
        const GOLDEN_TURN: f64 = 0.381_966_011_250_105_1;
        let direction = |index: usize| {
            let index = index as f64;
            math::around(DVec3::Z, (index + 0.5) / DIRECTIONS as f64, index * GOLDEN_TURN)
        };
        Self((0..DIRECTIONS).map(direction).collect())
    }
}

/// The least and the greatest height of the points along each of the [`Directions`].
#[derive(Clone)]
pub(super) struct Extents(pub Vec<[f64; 2]>);

impl Extents {
    pub fn empty() -> Self {
        Self(alloc::vec![[f64::INFINITY, f64::NEG_INFINITY]; DIRECTIONS])
    }

    pub fn add(&mut self, directions: &Directions, point: DVec3) {
        for ([low, high], direction) in self.0.iter_mut().zip(&directions.0) {
            let height = direction.dot(point);
            (*low, *high) = (low.min(height), high.max(height));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for ([low, high], other) in self.0.iter_mut().zip(&other.0) {
            (*low, *high) = (low.min(other[0]), high.max(other[1]));
        }
    }

    /// The greatest width.
    pub fn diameter(&self) -> f64 {
        self.0.iter().map(|[low, high]| high - low).fold(0.0, f64::max)
    }

    /// The gap between two hulls, which is negative if they overlap.
    pub fn gap(&self, other: &Self) -> f64 {
        let gaps = self
            .0
            .iter()
            .zip(&other.0)
            .map(|(own, other)| (other[0] - own[1]).max(own[0] - other[1]));
        gaps.fold(f64::NEG_INFINITY, f64::max)
    }
}
