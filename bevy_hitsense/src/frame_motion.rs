//! Motion that the game makes in `Update`, once a frame.
//!
//! At 20 frames a second, one step sees three steps' worth of such motion, and the next two see none. It is swept in
//! the step that sees it, but a speed must be measured over the frames in which it was made.

use bevy::prelude::*;
use hitsense::Pose;

/// A small rigid move: of an entity's origin, and about it as a scaled axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Twist {
    linear: Vec3,
    angular: Vec3,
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
        if from != to {
            let turn = to.rotation * from.rotation.inverse();
            self.unseen.linear += to.translation - from.translation;
            self.unseen.angular += (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis();
        }
        self.unseen_seconds += seconds;
    }

    /// Lets a step of `seconds` see the frames before it, and says whether it sees other motion than the last did.
    pub fn step(&mut self, seconds: f32) -> bool {
        let (Twist { linear, angular }, share) = (self.unseen, seconds / self.unseen_seconds);
        let steady = match share.is_finite() {
            true => Twist { linear: linear * share, angular: angular * share },
            false => self.steady,
        };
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
