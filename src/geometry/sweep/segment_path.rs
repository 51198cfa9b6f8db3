//! The position and velocity of a capsule's segment at any time on its path.

use glam::DVec3;

use crate::geometry::path::{RigidPath, RigidState, Rotor};
use crate::geometry::transform::DTransform;

/// A capsule's axis at one instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SegmentState {
    pub ends: [DVec3; 2],
    pub velocities: [DVec3; 2],
    /// The capsule's angular velocity.
    pub spin: DVec3,
}

impl SegmentState {
    /// An axis that moves by `delta` without turning.
    #[inline(always)]
    pub fn linear([a, b]: [DVec3; 2], delta: DVec3, time: f64) -> Self {
        Self {
            ends: [a + delta * time, b + delta * time],
            velocities: [delta; 2],
            spin: DVec3::ZERO,
        }
    }

    /// The velocity of the capsule's point that is now at `point`.
    #[inline]
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocities[0] + self.spin.cross(point - self.ends[0])
    }

    /// The same axis in the space of a moving body.
    #[inline]
    pub fn seen_by(&self, body: &RigidState) -> Self {
        let velocity = |end: usize| {
            body.transform.local_vector(self.velocities[end] - body.velocity_at(self.ends[end]))
        };
        Self {
            ends: [
                body.transform.local_point(self.ends[0]),
                body.transform.local_point(self.ends[1]),
            ],
            velocities: [velocity(0), velocity(1)],
            spin: body.transform.local_vector(self.spin - body.spin),
        }
    }
}

/// A [`RigidPath`] cut down to two of the body's points, which is several times cheaper to follow than
/// the whole transform. The fields are the path's, with `arms` from the pivot to each point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SegmentPath {
    arms: [DVec3; 2],
    pub axis: DVec3,
    angle: f64,
    pivot: DVec3,
    travel: DVec3,
    slide: DVec3,
}

impl SegmentPath {
    #[inline]
    pub fn new(path: &RigidPath, [first, second]: [DVec3; 2]) -> Self {
        let RigidPath { axis, angle, pivot, travel, slide, .. } = *path;
        Self { arms: [path.arm(first), path.arm(second)], axis, angle, pivot, travel, slide }
    }

    /// The same path in the space of a body that starts in `transform`, and moves at `velocity`
    /// without turning.
    #[inline]
    pub fn seen_from(&self, transform: &DTransform, velocity: DVec3) -> Self {
        Self {
            arms: [transform.local_vector(self.arms[0]), transform.local_vector(self.arms[1])],
            axis: transform.local_vector(self.axis),
            angle: self.angle,
            pivot: transform.local_point(self.pivot),
            travel: transform.local_vector(self.travel - velocity),
            slide: transform.local_vector(self.slide),
        }
    }

    #[inline(always)]
    pub fn at(&self, time: f64) -> SegmentState {
        let turn = Rotor::new(self.axis, self.angle * time);
        let (pivot, slid) = (self.pivot + self.travel * time, self.slide * time);
        let (first, second) = (turn.apply(self.arms[0] + slid), turn.apply(self.arms[1] + slid));
        let (drift, spin) = (self.travel + turn.apply(self.slide), self.axis * self.angle);
        SegmentState {
            ends: [pivot + first, pivot + second],
            velocities: [drift + spin.cross(first), drift + spin.cross(second)],
            spin,
        }
    }

    /// The lowest and the highest that the two points are along the axis of the turn. A turn
    /// changes no height, so both are linear in time.
    #[inline]
    pub fn heights(&self, time: f64) -> [f64; 2] {
        let base = (self.pivot + (self.travel + self.slide) * time).dot(self.axis);
        let (first, second) = (self.arms[0].dot(self.axis), self.arms[1].dot(self.axis));
        [base + first.min(second), base + first.max(second)]
    }
}
