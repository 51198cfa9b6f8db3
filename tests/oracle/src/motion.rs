//! Rigid poses, and motions between two of them.

use glam::{DQuat, DVec3};
use parry3d::math::Pose;

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rigid {
    /// Where the body's origin is.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
}

impl Rigid {
    /// The pose that changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY };

    /// Makes a pose, normalising the rotation.
    pub fn new(translation: DVec3, rotation: DQuat) -> Self {
        Self { translation, rotation: rotation.normalize() }
    }

    /// Takes a point from the body's frame to the world.
    pub fn to_world(&self, point: DVec3) -> DVec3 {
        self.rotation * point + self.translation
    }

    /// Takes a point from the world to the body's frame.
    pub fn to_local(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.translation)
    }

    /// The world pose of something that sits at `child` in this body's frame.
    pub fn compose(&self, child: &Self) -> Self {
        Self::new(self.to_world(child.translation), self.rotation * child.rotation)
    }

    /// Rounds to a parry pose.
    pub fn to_pose(&self) -> Pose {
        Pose::from_parts(self.translation.as_vec3(), self.rotation.as_quat())
    }
}

impl From<Pose> for Rigid {
    fn from(pose: Pose) -> Self {
        Self::new(pose.translation.as_dvec3(), pose.rotation.as_dquat())
    }
}

/// A body's travel over fractions 0 to 1. It turns by the shortest arc at a constant rate.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    start: Rigid,
    end: Rigid,
    axis: DVec3,
    angle: f64,
    path: Path,
}

#[derive(Clone, Copy, Debug)]
enum Path {
    /// The pivot in the body's frame, at the start and at the end.
    Pivot(DVec3, DVec3),
    Screw,
}

impl Motion {
    /// Stays at `pose`.
    pub fn still(pose: impl Into<Rigid>) -> Self {
        let pose = pose.into();
        Self::about_local_pivot(pose, pose, DVec3::ZERO)
    }

    /// Turns about `pivot`, a point fixed in the body that moves straight.
    pub fn about_local_pivot(start: impl Into<Rigid>, end: impl Into<Rigid>, pivot: DVec3) -> Self {
        Self::new(start.into(), end.into(), Path::Pivot(pivot, pivot))
    }

    /// Turns about a pivot that moves straight both in the world and in the body's frame.
    pub fn about_world_pivot(
        start: impl Into<Rigid>,
        end: impl Into<Rigid>,
        start_pivot: DVec3,
        end_pivot: DVec3,
    ) -> Self {
        let (start, end) = (start.into(), end.into());
        Self::new(start, end, Path::Pivot(start.to_local(start_pivot), end.to_local(end_pivot)))
    }

    /// Turns about a fixed line while sliding along it: a constant twist.
    pub fn screw(start: impl Into<Rigid>, end: impl Into<Rigid>) -> Self {
        Self::new(start.into(), end.into(), Path::Screw)
    }

    fn new(start: Rigid, end: Rigid, path: Path) -> Self {
        let turn = end.rotation * start.rotation.conjugate();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let axis = turn.xyz().normalize_or(DVec3::X);
        let angle = 2.0 * turn.xyz().length().atan2(turn.w);
        Self { start, end, axis, angle, path }
    }

    /// The whole turn in radians, from 0 to pi.
    pub fn angle(&self) -> f64 {
        self.angle
    }

    /// The pose at `fraction`.
    pub fn at(&self, fraction: f64) -> Rigid {
        let rotation = self.turn(fraction) * self.start.rotation;
        let translation = match self.path {
            Path::Pivot(first, last) => {
                let pivot = self.start.to_world(first).lerp(self.end.to_world(last), fraction);
                pivot - rotation * first.lerp(last, fraction)
            }
            Path::Screw => {
                // Across the axis the origin follows a circle. Each chord from the start is the
                // whole chord, turned back by half the remaining angle and scaled.
                let travel = self.end.translation - self.start.translation;
                let along = self.axis * travel.dot(self.axis);
                let scale = if self.angle < 1e-12 {
                    fraction
                } else {
                    (fraction * self.angle / 2.0).sin() / (self.angle / 2.0).sin()
                };
                let chord = self.turn((fraction - 1.0) / 2.0) * (travel - along) * scale;
                self.start.translation + along * fraction + chord
            }
        };
        Rigid { translation, rotation }
    }

    /// A speed, in metres per whole motion, that the body's `point` never exceeds.
    pub fn speed_bound(&self, point: DVec3) -> f64 {
        match self.path {
            Path::Pivot(first, last) => {
                let travel = self.start.to_world(first).distance(self.end.to_world(last));
                let arm = point.distance(first).max(point.distance(last));
                travel + first.distance(last) + self.angle * arm
            }
            Path::Screw => {
                // The speed is constant, and an arc is longer than its chord by this factor.
                let half = (self.angle / 2.0).max(1e-12);
                self.start.to_world(point).distance(self.end.to_world(point)) * half / half.sin()
            }
        }
    }

    fn turn(&self, fraction: f64) -> DQuat {
        DQuat::from_axis_angle(self.axis, self.angle * fraction)
    }
}
