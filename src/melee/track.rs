//! The timed poses of a weapon through one step.

use alloc::vec::Vec;
use core::ops::Range;

use parry3d::math::Pose;

use super::grip::{Grip, WeaponPose};
use super::weapon::Weapon;
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::motion::Motion;
use crate::geometry::span::Span;

/// Which track: that of a part that moves by itself, or with `None` that of the rest.
pub(super) type TrackId = Option<usize>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Keyframe {
    pub track: TrackId,
    pub fraction: f32,
    pub pose: WeaponPose,
}

/// Keyframes by track and then by fraction. Each track runs from 0 to 1, and the weapon's own is
/// there unless all is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tracks {
    pub keys: Vec<Keyframe>,
}

/// The way from one keyframe to the next.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a>(pub &'a Keyframe, pub &'a Keyframe);

impl Segment<'_> {
    #[inline]
    pub fn span(&self) -> Span {
        Span { start: self.0.fraction, end: self.1.fraction }
    }

    #[inline]
    pub fn motion(&self) -> Motion {
        let (start, end) = (&self.0.pose, &self.1.pose);
        match start.pivot.zip(end.pivot) {
            Some((from, to)) => Motion::about_moving(start.pose, end.pose, from, to),
            None => Motion::screw(start.pose, end.pose),
        }
    }

    pub fn pose_at(&self, fraction: f32) -> Pose {
        self.motion().pose_within(self.span().share(fraction) as f32)
    }
}

impl Tracks {
    /// Holds the whole weapon still.
    #[inline]
    pub fn hold(&mut self, pose: WeaponPose) {
        self.keys.clear();
        for fraction in [0.0, 1.0] {
            self.keys.push(Keyframe { track: None, fraction, pose });
        }
    }

    #[inline]
    fn range(&self, track: TrackId) -> Range<usize> {
        self.keys.partition_point(|key| key.track < track)
            ..self.keys.partition_point(|key| key.track <= track)
    }

    /// The keyframes that a part follows.
    #[inline]
    fn followed(&self, track: TrackId) -> &[Keyframe] {
        if self.keys.last().is_none_or(|last| last.track.is_none()) {
            return &self.keys;
        }
        &self.keys[Some(self.range(track))
            .filter(|range| !range.is_empty())
            .unwrap_or_else(|| self.range(None))]
    }

    /// The segments of a track that share some time with `span`.
    #[inline]
    pub fn segments(&self, track: TrackId, span: Span) -> impl Iterator<Item = Segment<'_>> {
        let keys = self.followed(track);
        let first = keys.partition_point(|key| key.fraction <= span.start).saturating_sub(1);
        let pairs = keys[first..].windows(2).map(|pair| Segment(&pair[0], &pair[1]));
        pairs.take_while(move |segment| segment.0.fraction < span.end && span.start < span.end)
    }

    /// The segment that arrives at `fraction`. The tracks are not empty.
    pub fn segment_at(&self, track: TrackId, fraction: f32) -> Segment<'_> {
        let keys = self.followed(track);
        let end = keys.partition_point(|key| key.fraction < fraction).clamp(1, keys.len() - 1);
        Segment(&keys[end - 1], &keys[end])
    }

    /// Replaces a track. It starts where it did, unless the first grip is at 0, and stays at the last.
    /// With no tracks, the grips are only checked.
    pub fn set(
        &mut self,
        weapon: &Weapon,
        track: TrackId,
        grips: &mut dyn Iterator<Item = (f32, Grip)>,
    ) -> Result<()> {
        let (old, count) = (self.range(track), self.keys.len());
        let staged = self.stage(weapon, track, grips);
        if staged.is_err() || count == 0 {
            self.keys.truncate(count);
            return staged;
        }
        let new = self.keys.len() - count;
        self.keys[old.end..].rotate_right(new);
        self.keys.drain(old);
        Ok(())
    }

    /// Appends the new keyframes of a track.
    fn stage(
        &mut self,
        weapon: &Weapon,
        track: TrackId,
        grips: &mut dyn Iterator<Item = (f32, Grip)>,
    ) -> Result<()> {
        let unplaced =
            WeaponPose { pose: Pose::IDENTITY, pivot: None, wielder: None, length: None };
        let mut pose = self.followed(track).first().map_or(unplaced, |key| key.pose);
        // The weapon's own length is that of its first part.
        pose.length = pose
            .length
            .filter(|_| track.is_none_or(|part| part == 0 || !self.range(track).is_empty()));
        let (part, replaced, mut last) = (track.unwrap_or_default(), self.range(track).len(), None);
        for (fraction, grip) in grips {
            check::fraction("a pose's fraction", fraction)?;
            check::that(
                last.is_none_or(|last| fraction > last),
                "a pose's fraction",
                fraction,
                "later than the one before",
            )?;
            check::divisions("the number of poses in a step", self.keys.len() - replaced)?;
            if last.is_none() && fraction > 0.0 {
                self.keys.push(Keyframe { track, fraction: 0.0, pose });
            }
            (pose, last) = (grip.place((weapon, part), &pose.pose)?, Some(fraction));
            self.keys.push(Keyframe { track, fraction: fraction.abs(), pose });
        }
        if last.ok_or(check::invalid("the number of poses", 0, "1 or more"))? < 1.0 {
            self.keys.push(Keyframe { track, fraction: 1.0, pose });
        }
        Ok(())
    }

    /// Becomes the next step's tracks: each at rest where it ended in `last`.
    pub fn follow(&mut self, last: &Self) {
        self.keys.clear();
        // The two buffers take turns, so both are warm after one step.
        self.keys.reserve_exact(last.keys.capacity());
        for end in last.keys.iter().filter(|key| key.fraction == 1.0) {
            self.keys.push(Keyframe { fraction: 0.0, ..*end });
            self.keys.push(*end);
        }
    }
}
