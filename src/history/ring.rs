//! The frames that are kept, and the times that can be asked for.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use glam::Vec3;

use super::frame::{Frame, Recorder};
use super::past::{Past, share};
use crate::base::error::{Error, Result};
use crate::base::tolerance::SAME_FRAME;
use crate::base::{check, origin};
use crate::scene::SceneView;
use crate::world::stamp::LastStep;

/// The most recent frames of a scene's colliders, for lag compensation: a server can test a shot
/// against what the shooter saw.
///
/// Between two frames, a collider moves as it did in the scene. A collider that was teleported or
/// removed stays at its old pose until the later frame. One that was inserted appears at the later
/// frame. Clones of a history share its frames.
///
/// ```
/// use hitsense::{History, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
///
/// let (mut hitboxes, mut history) = (Scene::new(), History::new(64)?);
/// let head = hitboxes.insert(SharedShape::ball(0.15), Pose::translation(9.0, 0.0, -1.0), ())?;
/// history.record(10.0, &hitboxes)?;
/// hitboxes.begin_step();
/// hitboxes.move_to(head, Pose::translation(9.0, 0.0, 1.0))?;
/// history.record(10.1, &hitboxes)?;
///
/// let shot = Ray::new(Vec3::ZERO, Vec3::X * 20.0);
/// assert!(!hitboxes.any_hit(&shot, &|_| true));
/// assert!(history.at(10.05)?.any_hit(&shot, &|_| true));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("lag_compensation", "rewind", "backtrack"))]
#[derive(Debug)]
pub struct History {
    /// Oldest first.
    pub(super) frames: VecDeque<Arc<Frame>>,
    pub(super) capacity: usize,
    /// Frames that were cut off, whose memory is used again.
    spare: Vec<Arc<Frame>>,
    recorder: Recorder,
    last_step: LastStep,
}

impl Clone for History {
    fn clone(&self) -> Self {
        Self {
            frames: self.frames.clone(),
            capacity: self.capacity,
            spare: Vec::new(),
            recorder: Recorder::default(),
            last_step: self.last_step.clone(),
        }
    }
}

impl History {
    /// An empty history that keeps this many frames.
    ///
    /// # Errors
    /// If that is zero or beyond the [limit](crate::limits).
    pub fn new(frames: usize) -> Result<Self> {
        check::at_least_one("frames", frames).and(check::capacity("frames", frames))?;
        Ok(Self {
            frames: VecDeque::new(),
            capacity: frames,
            spare: Vec::new(),
            recorder: Recorder::default(),
            last_step: LastStep::default(),
        })
    }

    /// Records the end poses of a [`Scene`](crate::Scene), or of a [view](crate::Scene::view) of
    /// one, as of `time` in seconds. A full history drops its oldest frame. Record one scene only.
    ///
    /// # Errors
    /// If `time` is not finite, or is not later than the last frame's. Also if `shift_origin` was
    /// called on the scene but not on the history.
    pub fn record<'a>(&mut self, time: f64, scene: impl Into<SceneView<'a>>) -> Result<()> {
        self.record_view(time, scene.into())
    }

    fn record_view(&mut self, time: f64, scene: SceneView) -> Result<()> {
        self.check_later(time)?;
        if !self.frames.is_empty() {
            self.last_step.check_origin(&scene, "history")?;
        }
        self.last_step.note(&scene);
        // The new frame's motions start from the last one, so that stays for now even if it is the oldest.
        let is_full = self.frames.len() == self.capacity;
        let oldest = (is_full && self.capacity > 1).then(|| self.frames.pop_front()).flatten();
        // A frame that a clone still has is left to it.
        let unshared =
            oldest.or_else(|| self.spare.pop()).filter(|frame| Arc::strong_count(frame) == 1);
        let mut frame = unshared.unwrap_or_default();
        self.recorder.record(
            Arc::make_mut(&mut frame),
            time,
            scene,
            self.frames.back().map(Arc::as_ref),
        );
        Arc::make_mut(&mut frame).step = Some(scene.set.step());
        if self.frames.len() == self.capacity {
            self.spare.extend(self.frames.pop_front());
        }
        self.frames.push_back(frame);
        Ok(())
    }

    pub(super) fn check_later(&self, time: f64) -> Result<()> {
        let later = time.is_finite() && self.frames.back().is_none_or(|last| time > last.time);
        check::that(later, "time", time, "finite, and later than the last frame's")
    }

    /// The times that can be asked for, or `None` before the first frame.
    pub fn window(&self) -> Option<RangeInclusive<f64>> {
        Some(self.frames.front()?.time..=self.frames.back()?.time)
    }

    /// The world as it was at `time`, at rest.
    ///
    /// # Errors
    /// If `time` is outside the [`window`](Self::window) by more than a rounding error. The error
    /// holds the window.
    pub fn at(&self, time: f64) -> Result<Past<'_>> {
        let is_within = self.window().is_some_and(|window| window.contains(&time));
        let time = if is_within { time } else { self.snapped(time) };
        self.check_within(time, |oldest| oldest.time).map(|()| Past::new(&self.frames, time, time))
    }

    /// The world as it moved over `times`. That whole span counts as one step, however many frames
    /// it covers, and bullets and swings hit each collider along its recorded motion.
    ///
    /// The oldest frame also holds the motions that led up to it, so a span may start one frame
    /// before the [`window`](Self::window).
    ///
    /// ```
    /// use hitsense::{History, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
    ///
    /// let (mut hitboxes, mut history) = (Scene::new(), History::new(64)?);
    /// let jumper = hitboxes.insert(SharedShape::ball(0.5), Pose::translation(5.0, -1.0, 0.0), ())?;
    /// history.record(1.0, &hitboxes)?;
    /// hitboxes.move_to(jumper, Pose::translation(5.0, 1.0, 0.0))?;
    /// history.record(1.1, &hitboxes)?;
    ///
    /// let shot = Ray::new(Vec3::ZERO, Vec3::X * 10.0).during(0.0..1.0);
    /// assert!(history.during(1.0..1.1)?.any_hit(&shot, &|_| true));
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the times are out of order, or outside the recorded frames by more than a rounding error.
    pub fn during(&self, times: Range<f64>) -> Result<Past<'_>> {
        let (from, to) = (self.snapped(times.start), self.snapped(times.end));
        [from, to]
            .into_iter()
            .try_for_each(|time| self.check_within(time, |oldest| oldest.since))?;
        check::that(from <= to, "the end of the times", times.end, "no earlier than their start")?;
        Ok(Past::new(&self.frames, from, to))
    }

    /// A time that is a frame's but for rounding, as that frame's.
    fn snapped(&self, time: f64) -> f64 {
        let later = self.frames.partition_point(|frame| frame.time < time);
        let Some(frame) = self.frames.get(later).or(self.frames.back()) else { return time };
        let (start, end) = (frame.since, frame.time);
        // The first frame of all has no length of its own to measure rounding by.
        if start == end {
            let is_rounded = |next: &Arc<Frame>| share(end, next.time, time).abs() <= SAME_FRAME;
            return if self.frames.get(1).is_some_and(is_rounded) { end } else { time };
        }
        match share(start, end, time) {
            share if share.abs() <= SAME_FRAME => start,
            share if (share - 1.0).abs() <= SAME_FRAME => end,
            _ => time,
        }
    }

    fn check_within(&self, time: f64, earliest: fn(&Frame) -> f64) -> Result<()> {
        let window = self.window().ok_or(Error::EmptyHistory)?;
        let (oldest, newest) = (*window.start(), *window.end());
        if (earliest(&self.frames[0])..=newest).contains(&time) {
            Ok(())
        } else {
            Err(Error::OutsideHistory { time, oldest, newest })
        }
    }

    /// Forgets the frames that are later than `time`, so that a rollback can record them again.
    #[doc(alias("rollback"))]
    pub fn truncate(&mut self, time: f64) {
        let kept = self.frames.len()
            - self.frames.iter().rev().take_while(|frame| frame.time > time).count();
        self.spare.extend(self.frames.drain(kept..));
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin) of every frame.
    ///
    /// # Errors
    /// If that would put a collider out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            let entries =
                self.frames.iter_mut().flat_map(|frame| &mut Arc::make_mut(frame).entries);
            entries.for_each(|entry| entry.motion.each_point(point));
        })?;
        self.frames.iter_mut().for_each(|frame| Arc::make_mut(frame).shift_boxes(origin));
        self.last_step.shift(origin);
        Ok(())
    }

    /// Forgets every frame.
    pub fn clear(&mut self) {
        self.frames.clear();
        self.spare.clear();
    }
}
