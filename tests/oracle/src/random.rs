//! Seeded random values, as `f32` so that the crate under test and the oracle get the same input.

use glam::{Quat, Vec3};
use parry3d::math::Pose;
use std::f32::consts::TAU;

/// A seeded source of test inputs.
#[derive(Clone, Debug)]
pub struct Random(fastrand::Rng);

impl Random {
    /// The same seed gives the same values.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// Uniform in 0..1.
    pub fn unit(&mut self) -> f32 {
        self.0.f32()
    }

    /// Uniform from `low` to `high`.
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// From `low` to `high`, both positive, with every order of magnitude equally likely.
    pub fn scale(&mut self, low: f32, high: f32) -> f32 {
        low * (high / low).powf(self.unit())
    }

    /// Uniform in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.u64(..count as u64) as usize
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    /// Uniform in the cube that reaches `reach` from the origin along each axis.
    pub fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.range(-reach, reach)))
    }

    /// Uniform on the unit sphere.
    pub fn unit_vector(&mut self) -> Vec3 {
        let height = self.range(-1.0, 1.0);
        let (sine, cosine) = self.range(0.0, TAU).sin_cos();
        (Vec3::new(cosine, 0.0, sine) * (1.0 - height * height).sqrt()).with_y(height)
    }

    /// Uniform over all rotations, by Shoemake's method.
    pub fn rotation(&mut self) -> Quat {
        let share = self.unit();
        let [[x, y], [z, w]] = [share, 1.0 - share].map(|share| {
            let (sine, cosine) = self.range(0.0, TAU).sin_cos();
            [sine * share.sqrt(), cosine * share.sqrt()]
        });
        Quat::from_xyzw(x, y, z, w).normalize()
    }

    /// A turn of up to `most` radians about any axis.
    pub fn turn(&mut self, most: f32) -> Quat {
        Quat::from_axis_angle(self.unit_vector(), self.range(0.0, most))
    }

    /// Any rotation, at a [`point`](Self::point) within `reach`.
    pub fn pose(&mut self, reach: f32) -> Pose {
        Pose::from_parts(self.point(reach), self.rotation())
    }
}
