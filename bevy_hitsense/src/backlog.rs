//! Motion that the game has made in `Update`, and that fixed steps play back at the speed at which it was made.
//!
//! It is a jitter buffer. It never guesses ahead, since a wall must not be met where the game has not put it. So the
//! playback is a frame late, and waits if a long frame leaves it nothing to play.

use std::collections::VecDeque;

use bevy::prelude::*;
use hitsense::Pose;

use crate::frame_motion::Twist;

/// A playback that is over two frames late, as after a long one, takes this share of each new frame's time.
const HURRY: f32 = 0.8;

/// Marks a wall or one of its ancestors. It holds its transform and its parent as `Update` began.
#[derive(Component, Default)]
pub(crate) struct Watched(pub Option<(Transform, Option<Entity>)>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Backlog {
    /// The entity in whose space the motion is.
    pub parent: Option<Entity>,
    /// What is left of each frame's motion and of its seconds, oldest first.
    frames: VecDeque<(Twist, f32)>,
}

impl Backlog {
    /// The fixed clock is `overstep` seconds behind the frame's. Waiting for that makes each frame's motion last until
    /// the next one's is known.
    pub fn new(parent: Option<Entity>, overstep: f32) -> Self {
        Self { parent, frames: [(Twist::default(), overstep)].into() }
    }

    pub fn add_frame(&mut self, motion: Twist, seconds: f32, overstep: f32) {
        let spare = self.frames.iter().map(|(_, seconds)| seconds).sum::<f32>() - overstep;
        let seconds = if spare > seconds { seconds * HURRY } else { seconds };
        match self.frames.back_mut() {
            // No step runs while the game is paused, and the frames must not pile up.
            Some((last, 0.0)) if seconds == 0.0 => *last = last.then(motion),
            _ => self.frames.push_back((motion, seconds)),
        }
    }

    pub fn play(&mut self, mut seconds: f32) {
        while let Some((motion, left)) = self.frames.front_mut() {
            if *left > seconds {
                (*motion, *left) = (motion.scaled(1.0 - seconds / *left), *left - seconds);
                return;
            }
            seconds -= *left;
            self.frames.pop_front();
        }
    }

    pub fn is_played(&self) -> bool {
        self.frames.iter().all(|(motion, _)| *motion == Twist::default())
    }

    /// All that is yet to be played, as a shift of the entity's origin and a turn about it.
    pub fn unplayed(&self) -> Pose {
        self.frames.iter().fold(Pose::IDENTITY, |sum, (motion, _)| {
            let Pose { translation, rotation, .. } = motion.pose();
            Pose::from_parts(sum.translation + translation, (rotation * sum.rotation).normalize())
        })
    }
}
