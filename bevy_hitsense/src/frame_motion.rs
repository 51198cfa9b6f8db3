//! Motion that the game makes in `Update`, once a frame.
//!
//! At 20 frames a second, one step sees three steps' worth of such motion, and the next two see none. It is swept in
//! the step that sees it, but a speed must be measured over the frames in which it was made.

use bevy::prelude::*;
use hitsense::Pose;
use hitsense::limits::MAX_COORDINATE;

/// A small rigid move: of an entity's origin, and about it as a scaled axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Twist {
    linear: Vec3,
    angular: Vec3,
}

impl Twist {
    pub fn between(from: Pose, to: Pose) -> Self {
        let angular = if from.rotation == to.rotation {
            Vec3::ZERO
        } else {
            let turn = to.rotation * from.rotation.conjugate();
            (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
        };
        Self { linear: to.translation - from.translation, angular }
    }

    pub fn then(self, next: Self) -> Self {
        Self { linear: self.linear + next.linear, angular: self.angular + next.angular }
    }

    pub fn scaled(self, share: f32) -> Self {
        Self { linear: self.linear * share, angular: self.angular * share }
    }

    pub fn pose(self) -> Pose {
        Pose::from_parts(self.linear, Quat::from_scaled_axis(self.angular))
    }

    pub fn is_in_range(self) -> bool {
        self.linear.length() <= MAX_COORDINATE && self.angular.is_finite()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FrameMotion {
    /// The motion of the frames since the last step, and their length.
    unseen: Twist,
    unseen_seconds: f32,
    /// The motion of the frames that this step has seen.
    seen: Twist,
    /// What the last frames make in the length of one step.
    steady: Twist,
}

impl FrameMotion {
    pub fn add_frame(&mut self, from: Pose, to: Pose, seconds: f32) {
        self.unseen = self.unseen.then(Twist::between(from, to));
        self.unseen_seconds += seconds;
    }

    /// Lets a step of `seconds` see the frames before it, and says whether it sees other motion than the last did.
    pub fn step(&mut self, seconds: f32) -> bool {
        let share = seconds / self.unseen_seconds;
        let steady = if share.is_finite() { self.unseen.scaled(share) } else { self.steady };
        let has_changed = (self.seen, self.steady) != (self.unseen, steady);
        *self = Self { seen: self.unseen, steady, ..Self::default() };
        has_changed
    }

    /// How far frames moved the entity's origin, of its whole way in this step.
    pub fn seen(&self) -> Vec3 {
        self.seen.linear
    }

    /// How much farther a point at `lever` from the origin goes in this step than its true speed takes it.
    pub fn excess(&self, lever: Vec3) -> Vec3 {
        self.seen.linear - self.steady.linear
            + (self.seen.angular - self.steady.angular).cross(lever)
    }
}
