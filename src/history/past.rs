//! Any span of the recorded frames, as a world. A query is cut where the frames meet.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::ControlFlow;

use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::frame::{Frame, Presence};
use super::view::FrameView;
use crate::base::limits::MAX_DIVISIONS;
use crate::geometry::collider::Collider;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::keyframes::{Keyframes, Track};
use crate::geometry::motion::{Motion, Pivot};
use crate::geometry::ray::{Ray, leaving};
use crate::geometry::span::Span;
use crate::scene::ColliderId;
use crate::world::stamp::{PastSpan, Shown, Stamp};
use crate::world::{Hitbox, Key, RayWorld, ShapeWorld, hit_order};

/// A world of recorded colliders, which have the same ids as in the scene. They are at rest if the
/// world is from [`History::at`](crate::History::at), and moving if it is from
/// [`History::during`](crate::History::during). Every system accepts this world, usually
/// [`Joined`](crate::Joined) with the present level.
///
/// If the span covers several frames, rays, sweeps, bullets and swings follow the motion of each
/// frame. But the `motion` field of a [`Collider`] is a single motion, from its first pose in the
/// span to its last.
///
/// [`hitbox_at`](RayWorld::hitbox_at) gives a collider's owner at an event's fraction, even if the
/// collider has since been removed. Compare its [`life`](Hitbox#structfield.life) with the present
/// one to find out whether the owner has since respawned.
///
/// ```
/// use hitsense::{History, Joined, JoinedId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
///
/// let (mut hitboxes, mut history) = (Scene::new(), History::new(64)?);
/// let head = hitboxes.insert(SharedShape::ball(0.15), Pose::translation(4.0, 0.0, 0.0), ())?;
/// history.record(10.0, &hitboxes)?;
/// hitboxes.remove(head);
///
/// let walls = [(Pose::translation(9.0, 0.0, 0.0), SharedShape::cuboid(0.1, 5.0, 5.0))];
/// let hit = Joined(&walls, history.at(10.0)?).cast(&Ray::new(Vec3::ZERO, Vec3::X * 20.0), &|_| true);
/// assert_eq!(hit.unwrap().id, JoinedId::Second(head));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Past<'a> {
    frames: &'a VecDeque<Arc<Frame>>,
    times: [f64; 2],
    /// The first and the last frame whose motions are in it, and how far through each it starts and ends.
    ends: [(usize, f32); 2],
    presence: Presence,
}

impl core::fmt::Debug for Past<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_tuple("Past").field(&(self.times[0]..self.times[1])).finish()
    }
}

/// How far `time` is from `start` to `end`. Halved first, so that the most extreme times stay finite.
pub(super) fn share(start: f64, end: f64, time: f64) -> f64 {
    (time * 0.5 - start * 0.5) / (end * 0.5 - start * 0.5).max(f64::MIN_POSITIVE)
}

impl<'a> Past<'a> {
    /// The times are in order, and within those of the frames' motions.
    pub(super) fn new(frames: &'a VecDeque<Arc<Frame>>, from: f64, to: f64) -> Self {
        let place = |index: usize, time: f64| match frames[index].time {
            end if end == time => (index, 1.0),
            end => (index, share(frames[index].since, end, time) as f32),
        };
        let last = place(frames.partition_point(|frame| frame.time < to), to);
        let (first, presence) = if from < to {
            (place(frames.partition_point(|frame| frame.time <= from), from), Presence::IN_SPAN)
        } else if frames[last.0].time == to {
            (last, Presence::AT_END)
        } else {
            (last, Presence::AT_INSTANT)
        };
        Self { frames, times: [from, to], ends: [first, last], presence }
    }

    /// As [`RayWorld::hitbox_at`].
    pub fn hitbox_at(&self, id: ColliderId, fraction: f32) -> Option<Hitbox> {
        self.view(self.index_at(fraction)).entry(id)?.hitbox
    }

    fn indices(&self) -> core::ops::RangeInclusive<usize> {
        self.ends[0].0..=self.ends[1].0
    }

    #[inline]
    fn is_one_frame(&self) -> bool {
        self.ends[0].0 == self.ends[1].0
    }

    #[inline]
    fn view(&self, index: usize) -> FrameView<'a> {
        let fraction = |(end, fraction), otherwise| if index == end { fraction } else { otherwise };
        let part = Span { start: fraction(self.ends[0], 0.0), end: fraction(self.ends[1], 1.0) };
        FrameView { frame: &self.frames[index], part, presence: self.presence }
    }

    /// The fraction of the step at a frame's time.
    fn fraction_of(&self, frame: &Frame) -> f32 {
        (share(self.times[0], self.times[1], frame.time) as f32).clamp(0.0, 1.0)
    }

    /// The part of the step in which a frame's motions take place.
    fn span_of(&self, index: usize) -> Span {
        let start =
            if index == self.ends[0].0 { 0.0 } else { self.fraction_of(&self.frames[index - 1]) };
        Span {
            start,
            end: if index == self.ends[1].0 { 1.0 } else { self.fraction_of(&self.frames[index]) },
        }
    }

    fn index_at(&self, fraction: f32) -> usize {
        let passed = self.frames.partition_point(|frame| self.fraction_of(frame) <= fraction);
        passed.clamp(self.ends[0].0, self.ends[1].0)
    }

    /// The view of the frame in which `span` starts, and `span` as that sees it, if it ends there too.
    #[inline]
    fn within_one(&self, span: Span) -> Option<(FrameView<'a>, Span)> {
        if self.is_one_frame() || !span.is_valid() {
            return Some((self.view(self.ends[0].0), span));
        }
        let index = self.index_at(span.start);
        let own = self.span_of(index);
        (span.end <= own.end).then(|| (self.view(index), own.local(span)))
    }

    /// The first hit, or the first that follows `after`, of a ray that lasts several frames.
    fn cast_across(
        &self,
        ray: &Ray,
        after: Option<&Hit<ColliderId>>,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> Option<Hit<ColliderId>> {
        let ray = &self.plain_ray(ray, keep);
        ray.is_valid().then_some(())?;
        (self.index_at(ray.span.start)..=self.index_at(ray.span.end)).find_map(|index| {
            let (view, own) = (self.view(index), self.span_of(index));
            let common = own.common(ray.span)?;
            let share = ray.span.local(common);
            let part =
                Ray { span: own.local(common), ..ray.part(share.start.into(), share.end.into()) };
            let first = after
                .is_none_or(|after| after.fraction <= share.end)
                .then(|| view.cast(&part, keep))?;
            let hits = core::iter::successors(first, |last| {
                after.and_then(|_| view.cast_after(&part, last, keep))
            });
            // A solid that the ray is still in as a frame begins is not hit anew.
            let is_next = |hit: &Hit<ColliderId>, after| {
                hit_order(self, hit, after).is_gt()
                    && (hit.face != Face::Inside || share.start == 0.0)
            };
            hits.map(|hit| Hit { fraction: share.at(hit.fraction.into()), ..hit })
                .find(|hit| after.is_none_or(|after| is_next(hit, after)))
        })
    }
}

impl RayWorld for Past<'_> {
    type Id = ColliderId;

    fn key(&self, id: ColliderId) -> Key {
        id.into()
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> Option<Hit<ColliderId>> {
        match self.within_one(ray.span) {
            Some((view, span)) => view.cast(&Ray { span, ..*ray }, keep),
            None => self.cast_across(ray, None, keep),
        }
    }

    fn cast_after(
        &self,
        ray: &Ray,
        after: &Hit<ColliderId>,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> Option<Hit<ColliderId>> {
        match self.within_one(ray.span) {
            Some((view, span)) => view.cast_after(&Ray { span, ..*ray }, after, keep),
            None => self.cast_across(ray, Some(after), keep),
        }
    }

    fn cast_all(
        &self,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        hits: &mut Vec<Hit<ColliderId>>,
    ) {
        if let Some((view, span)) = self.within_one(ray.span) {
            return view.cast_all(&Ray { span, ..*ray }, keep, hits);
        }
        let next = |last: &Hit<ColliderId>| self.cast_across(ray, Some(last), keep);
        hits.clear();
        hits.extend(
            core::iter::successors(self.cast_across(ray, None, keep), next).take(MAX_DIVISIONS),
        );
    }

    fn plain_ray(&self, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> Ray {
        match self.within_one(ray.span) {
            _ if !ray.leaving => *ray,
            Some((view, span)) => {
                Ray { span: ray.span, ..view.plain_ray(&Ray { span, ..*ray }, keep) }
            }
            None => leaving::plain_ray(ray, &|ray| self.cast(ray, keep), &|id| self.motion_of(id)),
        }
    }

    fn hitbox(&self, id: ColliderId) -> Option<Hitbox> {
        self.indices().find_map(|index| self.view(index).entry(id))?.hitbox
    }

    fn motion_of(&self, id: ColliderId) -> Option<Motion> {
        let collider = self.collider(id)?;
        // One that goes away and comes back has no one motion, and must not be taken for still.
        let stays = || collider.pieces(Span::WHOLE).all(|piece| piece.collider.motion.is_still());
        Some(collider.motion).filter(|motion| !motion.is_still() || stays())
    }

    fn knows_motion(&self) -> bool {
        self.presence == Presence::IN_SPAN
    }

    fn stamps(&self, found: &mut dyn FnMut(Stamp)) {
        let [first, last] = self.ends.map(|(index, _)| &self.frames[index]);
        let end = last.step.clone().map(|step| (step, self.ends[1].1));
        let (seconds, tick) = (self.times[1] - self.times[0], first.time - first.since);
        found(Stamp(Shown::Past(PastSpan { seconds, tick, end })));
    }

    fn is_watertight(&self) -> bool {
        true
    }

    fn hitbox_at(&self, id: ColliderId, fraction: f32) -> Option<Hitbox> {
        Past::hitbox_at(self, id, fraction)
    }

    fn shape_of(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        self.collider(id)
    }
}

impl ShapeWorld for Past<'_> {
    fn collider(&self, id: ColliderId) -> Option<Collider<'_, ColliderId>> {
        let placed = |index: usize| Some(self.view(index).place(self.view(index).entry(id)?));
        let mut last = self.indices().rev().find_map(placed)?;
        if !self.is_one_frame() {
            let pivot = match last.motion.pivot() {
                Pivot::World(..) => Pivot::Screw,
                pivot => pivot,
            };
            last.motion = Motion::new(
                self.indices().find_map(placed)?.motion.start(),
                last.motion.end(),
                pivot,
            );
            last.track = Some(Track { keyframes: self, id: id.to_bits() });
        }
        Some(last)
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, ColliderId>) -> ControlFlow<()>,
    ) {
        if self.is_one_frame() {
            let _ = self.view(self.ends[0].0).visit(&bounds, found);
            return;
        }
        // Each is given in the first frame in which it comes near.
        let mut given = SmallVec::<[ColliderId; 256]>::new();
        let _ = self.indices().try_for_each(|index| {
            self.view(index).visit(&bounds, &mut |collider| {
                let Err(place) = given.binary_search(&collider.id) else {
                    return ControlFlow::Continue(());
                };
                given.insert(place, collider.id);
                self.collider(collider.id).map_or(ControlFlow::Continue(()), &mut *found)
            })
        });
    }
}

impl Keyframes for Past<'_> {
    fn whole(&self, id: u64) -> Option<Collider<'_>> {
        Some(self.collider(ColliderId::from_bits(id))?.with_id(()))
    }

    fn piece(&self, id: u64, fraction: f32) -> (Span, Option<Collider<'_>>) {
        let index = self.index_at(fraction);
        let view = self.view(index);
        (
            self.span_of(index),
            view.entry(ColliderId::from_bits(id)).map(|entry| view.place(entry).with_id(())),
        )
    }
}
