//! Motion that the game makes in `Update`, once a frame.
//!
//! At 20 frames a second, one step sees three steps' worth of such motion, and the next two see none. It is swept in
//! the step that sees it, so that a thing is hit where it is drawn, and its speed is measured over the frames.
//!
//! A surface carries and throws a grenade that touches it, so there the speed cannot be corrected afterwards. For
//! grenades the frames are also played back over the steps, as from a jitter buffer. That never guesses ahead, since
//! nothing must be met where the game has not put it. So it is a frame late, and waits if it has nothing to play.

use std::collections::VecDeque;

use bevy::prelude::*;
use hitsense::{Motion, Pose};

use crate::twist::Twist;

/// A playback that is over two frames late, as after a long one, takes this share of each new frame's time.
const HURRY: f32 = 0.8;

/// What one frame did to an entity. By default it did nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Move {
    about_origin: Twist,
    about_pivot: Twist,
    pivot: Vec3,
}

impl Move {
    /// The move between two poses, in which the point of the world that ends at `pivot` goes straight. `None` if it is
    /// no move, or is not valid.
    pub fn between(poses: [Pose; 2], pivot: Vec3) -> Option<Self> {
        let pivot = poses[1].inverse() * pivot;
        let [about_origin, about_pivot] = [Vec3::ZERO, pivot].map(|it| Twist::between(poses, it));
        let is_valid = about_origin.is_in_range() && about_pivot.is_in_range();
        let is_move = about_origin != Twist::default();
        (is_valid && is_move).then_some(Self { about_origin, about_pivot, pivot })
    }
}

/// What is yet to be played of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Frame {
    motion: Twist,
    pivot: Vec3,
    seconds: f32,
}

/// How far the playback is behind in one step. Motion that is made in steps is left out, since it is never late.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Delay {
    /// The pose in which the step found the entity drawn.
    drawn: Pose,
    /// That pose without the frames that are yet to be played, as the step starts and ends.
    late: [Pose; 2],
    /// The step's length.
    seconds: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FrameMotion {
    /// The motion of the frames since the last step, and their length.
    unseen: Twist,
    unseen_seconds: f32,
    /// The motion of the frames that this step has seen.
    seen: Twist,
    /// What the last frames make in the length of one step.
    steady: Twist,
    /// The oldest frame is first.
    backlog: VecDeque<Frame>,
    /// Where the playback has the entity as this step starts and ends.
    pub played: Option<[Pose; 2]>,
    /// The point in the entity's space that the playback turns about.
    pub pivot: Vec3,
    delay: Option<Delay>,
}

impl FrameMotion {
    /// The fixed clock is `overstep` seconds behind the frame's. Waiting for that makes each frame's motion last until
    /// the next one's is known.
    pub fn new(overstep: f32) -> Self {
        Self { backlog: [Frame { seconds: overstep, ..default() }].into(), ..default() }
    }

    pub fn add_frame(&mut self, made: Move, seconds: f32, overstep: f32) {
        self.unseen = self.unseen.then(made.about_origin);
        self.unseen_seconds += seconds;

        let spare = self.backlog.iter().map(|frame| frame.seconds).sum::<f32>() - overstep;
        let seconds = if spare > seconds { seconds * HURRY } else { seconds };
        let Move { about_pivot: motion, pivot, .. } = made;
        match self.backlog.back_mut() {
            // No step runs while the game is paused, and the frames must not pile up.
            Some(last) if last.seconds == 0.0 && seconds == 0.0 => {
                last.motion = last.motion.then(motion);
            }
            _ => self.backlog.push_back(Frame { motion, pivot, seconds }),
        }
    }

    /// Lets a step of `seconds` see the frames before it, and plays that much of them. The entity is drawn at `start`
    /// and `end`. It says whether there is still any motion to account for.
    pub fn step(&mut self, seconds: f32, [start, end]: [Pose; 2]) -> bool {
        let share = seconds / std::mem::take(&mut self.unseen_seconds);
        self.seen = std::mem::take(&mut self.unseen);
        if share.is_finite() {
            self.steady = self.seen.scaled(share);
        }

        let moving = self.backlog.iter().find(|frame| frame.motion != Twist::default());
        let has_backlog = moving.is_some();
        self.pivot = moving.map_or(self.pivot, |frame| frame.pivot);
        let before = self.undo_backlog(end);
        self.play(seconds);
        let late = self.undo_backlog(end);
        self.played = Some([self.played.map_or(start, |[_, last]| last), late]);
        self.delay = Some(Delay { drawn: end, late: [before, late], seconds });
        has_backlog || self.steady != Twist::default()
    }

    fn undo_backlog(&self, end: Pose) -> Pose {
        self.backlog.iter().rev().fold(end, |pose, frame| frame.motion.undo(pose, frame.pivot))
    }

    fn play(&mut self, mut seconds: f32) {
        while let Some(frame) = self.backlog.front_mut() {
            if frame.seconds > seconds {
                frame.motion = frame.motion.scaled(1.0 - seconds / frame.seconds);
                frame.seconds -= seconds;
                return;
            }
            seconds -= frame.seconds;
            self.backlog.pop_front();
        }
    }

    /// Takes a point that goes with the entity from this fraction of the step in the playback, to where the step found
    /// it drawn.
    pub fn to_drawn(&self, fraction: f32) -> Option<Pose> {
        let Delay { drawn, late: [start, end], .. } = self.delay?;
        Some(drawn * Motion::about(start, end, self.pivot).pose_at(fraction)?.inverse())
    }

    /// Takes such a point to there from where it was drawn so many seconds before.
    pub fn since(&self, seconds: f32) -> Option<Pose> {
        let Delay { drawn, seconds: step, .. } = self.delay?;
        Some(drawn * self.steady.scaled(seconds / step).undo(drawn, Vec3::ZERO).inverse())
    }

    /// Takes it on from there through the frames since the step, and then through `coming` seconds at a steady speed.
    pub fn onward(&self, coming: f32) -> Option<Pose> {
        let Delay { drawn, seconds: step, .. } = self.delay?;
        let motion = self.unseen.then(self.steady.scaled(coming / step));
        Some(motion.scaled(-1.0).undo(drawn, Vec3::ZERO) * drawn.inverse())
    }

    /// The speed of such a point in the frames or in the playback, whichever is more. Each stops before the other.
    pub fn speed_at(&self, point: Vec3) -> f32 {
        let Some(Delay { drawn, late: [start, end], seconds }) = self.delay else { return 0.0 };
        let played = (end * (start.inverse() * point)).distance(point);
        self.steady.way_at(point - drawn.translation).length().max(played) / seconds
    }

    /// How far frames moved the entity's origin, of its whole way in this step.
    pub fn seen(&self) -> Vec3 {
        self.seen.linear
    }

    /// How much farther a point at `lever` from the origin goes in this step than its true speed takes it.
    pub fn excess(&self, lever: Vec3) -> Vec3 {
        self.seen.way_at(lever) - self.steady.way_at(lever)
    }
}
