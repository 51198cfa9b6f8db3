//! A small rigid move, which can be added to another and scaled.

use bevy::prelude::*;
use hitsense::Pose;
use hitsense::limits::MAX_COORDINATE;

/// The shift of one point of an entity, and the turn about that point as a scaled axis. Both are in the world's space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Twist {
    pub linear: Vec3,
    angular: Vec3,
}

impl Twist {
    /// The move between two poses, about the point that is at `pivot` in the entity's space.
    pub fn between([from, to]: [Pose; 2], pivot: Vec3) -> Self {
        let angular = if from.rotation == to.rotation {
            Vec3::ZERO
        } else {
            let turn = to.rotation * from.rotation.conjugate();
            (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
        };
        Self { linear: to * pivot - from * pivot, angular }
    }

    pub fn then(self, next: Self) -> Self {
        Self { linear: self.linear + next.linear, angular: self.angular + next.angular }
    }

    pub fn scaled(self, share: f32) -> Self {
        Self { linear: self.linear * share, angular: self.angular * share }
    }

    /// How far it takes a point that is at `lever` from the pivot, if the turn is small.
    pub fn way_at(self, lever: Vec3) -> Vec3 {
        self.linear + self.angular.cross(lever)
    }

    /// The pose that this move about `pivot` takes to `end`.
    pub fn undo(self, end: Pose, pivot: Vec3) -> Pose {
        if self.angular == Vec3::ZERO {
            return Pose::from_parts(end.translation - self.linear, end.rotation);
        }
        let rotation = (Quat::from_scaled_axis(-self.angular) * end.rotation).normalize();
        Pose::from_parts(end * pivot - self.linear - rotation * pivot, rotation)
    }

    pub fn is_in_range(self) -> bool {
        self.linear.length() <= MAX_COORDINATE && self.angular.is_finite()
    }
}
