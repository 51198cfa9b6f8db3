//! Lag compensation: a scene's recent past, as a world.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::{ControlFlow, RangeInclusive};

use fearless_simd::{dispatch, prelude::*};
use glam::Vec3;
use parry3d::bounding_volume::Aabb;

use crate::base::error::{Error, Result};
use crate::base::{check, origin, simd};
use crate::bvh::node::{Aabb3A, Child, Node, WIDTH, set_bits};
use crate::bvh::traverse::{BvhQuery, touching};
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::{Motion, same_pose};
use crate::geometry::prepared_shape::PreparedShape;
use crate::geometry::ray::Ray;
use crate::scene::{ColliderId, SceneView};
use crate::world::broad_phase::{RayBroadPhase, exact_ray_queries};
use crate::world::{Key, RayWorld, ShapeWorld};

/// The last so many frames of a scene's colliders, so that a server can test a shot against what
/// the shooter saw.
///
/// Between two frames a collider moves as it did in the scene. One that was teleported or removed
/// stays where it was until the later frame, and one that was inserted appears with it.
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
#[derive(Clone, Debug)]
pub struct History {
    /// Oldest first.
    frames: VecDeque<Snapshot>,
    capacity: usize,
}

#[derive(Clone, Default)]
struct Snapshot {
    time: f64,
    /// In the order of their ids.
    entries: Vec<RecordedCollider>,
    /// The boxes of the entries, eight at a time. A few hundred hitboxes need no tree above that.
    boxes: Vec<Node>,
}

impl core::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "{} colliders at {} s", self.entries.len(), self.time)
    }
}

#[derive(Clone)]
struct RecordedCollider {
    id: ColliderId,
    shape: PreparedShape,
    jumps: u32,
    /// From this frame to the next.
    motion: Motion,
}

impl Snapshot {
    fn push(&mut self, entry: RecordedCollider) {
        if self.entries.len().is_multiple_of(WIDTH) {
            self.boxes.push(Node::EMPTY);
        }
        self.entries.push(entry);
        self.fit(self.entries.len() - 1);
    }

    fn fit(&mut self, index: usize) {
        let RecordedCollider { shape, motion, .. } = &self.entries[index];
        let aabb = Collider::of(shape.as_ref(), *motion)
            .bounds()
            .as_ref()
            .map_or(Aabb3A::EMPTY, Aabb3A::of);
        self.boxes[index / WIDTH].set(index % WIDTH, Child::leaf(index as u32), &aabb);
    }

    /// Gives a collider its motion from this frame to where it is `now`, unless it jumped there.
    fn lead_to(&mut self, now: &Collider<ColliderId>, jumps: u32, pivot: Vec3) {
        let Some(index) = self.position(now.id) else { return };
        let entry = &mut self.entries[index];
        let (start, end) = (entry.motion.start(), now.motion.end());
        if entry.jumps != jumps || same_pose(&start, &end) {
            return;
        }
        // Steps may have gone unrecorded, and then the scene's motion is only the last of them.
        entry.motion = if same_pose(&start, &now.motion.start()) {
            now.motion
        } else {
            Motion::about(start, end, pivot)
        };
        self.fit(index);
    }

    fn position(&self, id: ColliderId) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }
}

impl History {
    /// An empty history that keeps this many frames.
    ///
    /// # Errors
    /// If that is zero or beyond the [limit](crate::limits).
    pub fn new(frames: usize) -> Result<Self> {
        check::at_least_one("frames", frames).and(check::capacity("frames", frames))?;
        Ok(Self { frames: VecDeque::new(), capacity: frames })
    }

    /// Records the end poses of a [`Scene`](crate::Scene), or of a [view](crate::Scene::view) of
    /// one, as of `time` in seconds. A full history drops its oldest frame. Record one scene only.
    ///
    /// # Errors
    /// If `time` is not finite, or not later than the last frame's.
    pub fn record<'a>(&mut self, time: f64, scene: impl Into<SceneView<'a>>) -> Result<()> {
        let later = time.is_finite() && self.frames.back().is_none_or(|last| time > last.time);
        check::that(later, "time", time, "finite, and later than the last frame's")?;
        let mut frame = if self.frames.len() == self.capacity {
            self.frames.pop_front().unwrap_or_default()
        } else {
            Snapshot::default()
        };
        frame.time = time;
        frame.entries.clear();
        frame.boxes.clear();
        let scene = scene.into();
        for (collider, record) in scene.records() {
            let (id, end) = (collider.id, collider.motion.end());
            frame.push(RecordedCollider {
                id,
                shape: record.shape.clone(),
                jumps: record.jumps,
                motion: Motion::still(end),
            });
            if let Some(last) = self.frames.back_mut() {
                last.lead_to(&collider, record.jumps, scene.default_pivot(id));
            }
        }
        self.frames.push_back(frame);
        Ok(())
    }

    /// The times that can be asked for, or `None` before the first frame.
    pub fn window(&self) -> Option<RangeInclusive<f64>> {
        Some(self.frames.front()?.time..=self.frames.back()?.time)
    }

    /// The world as it was at `time`.
    ///
    /// # Errors
    /// If that is outside the [`window`](Self::window), which the error gives.
    pub fn at(&self, time: f64) -> Result<Past<'_>> {
        let window = self.window().ok_or(Error::EmptyHistory)?;
        if !window.contains(&time) {
            return Err(Error::OutsideHistory {
                time,
                oldest: *window.start(),
                newest: *window.end(),
            });
        }
        let next = self.frames.partition_point(|frame| frame.time <= time);
        let frame = &self.frames[next - 1];
        // Halved first, so that the differences of the most extreme times stay finite.
        let share = |next: &Snapshot| {
            (time * 0.5 - frame.time * 0.5)
                / (next.time * 0.5 - frame.time * 0.5).max(f64::MIN_POSITIVE)
        };
        Ok(Past { frame, fraction: self.frames.get(next).map_or(0.0, share) as f32 })
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin) of every frame.
    ///
    /// # Errors
    /// If that would put a collider out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            let entries = self.frames.iter_mut().flat_map(|frame| &mut frame.entries);
            entries.for_each(|entry| entry.motion.each_point(point));
        })?;
        for frame in &mut self.frames {
            (0..frame.entries.len()).for_each(|index| frame.fit(index));
        }
        Ok(())
    }

    /// Forgets every frame.
    pub fn clear(&mut self) {
        self.frames.clear();
    }
}

/// The recorded colliders at one past instant, at rest, under their ids in the scene. Every system
/// runs on it, usually [`Joined`](crate::Joined) with today's walls.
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
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    frame: &'a Snapshot,
    fraction: f32,
}

impl<'a> Past<'a> {
    fn collider_at(&self, index: usize) -> Option<Collider<'a, ColliderId>> {
        let RecordedCollider { id, shape, motion, .. } = self.frame.entries.get(index)?;
        Some(Collider::of(shape.as_ref(), motion.pose_within(self.fraction).into()).with_id(*id))
    }

    /// The colliders in the lanes whose bits `select` sets.
    #[inline(always)]
    fn each(
        &self,
        select: impl Fn(&Node) -> u64,
        found: &mut dyn FnMut(Collider<'a, ColliderId>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for node in &self.frame.boxes {
            for lane in set_bits(select(node)) {
                self.collider_at(node.child(lane).index())
                    .map_or(ControlFlow::Continue(()), &mut *found)?;
            }
        }
        ControlFlow::Continue(())
    }
}

impl RayBroadPhase for Past<'_> {
    fn ray_candidates(&self, ray: &Ray, found: &mut dyn FnMut(Collider<ColliderId>) -> f32) {
        let simd_ray = ray.simd();
        let _ = dispatch!(simd::level(), simd => self.each(
            #[inline(always)]
            |node| simd_ray.test(simd, node).0.to_bitmask(),
            &mut |collider| {
                found(collider);
                ControlFlow::Continue(())
            },
        ));
    }
}

impl RayWorld for Past<'_> {
    type Id = ColliderId;

    fn key(&self, id: ColliderId) -> Key {
        id.into()
    }

    exact_ray_queries!();
}

impl ShapeWorld for Past<'_> {
    fn collider(&self, id: ColliderId) -> Option<Collider<'_, ColliderId>> {
        self.collider_at(self.frame.position(id)?)
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, ColliderId>) -> ControlFlow<()>,
    ) {
        let aabb = Aabb3A::of(&bounds);
        let _ = dispatch!(simd::level(), simd => self.each(
            #[inline(always)]
            |node| touching(simd, node, &aabb).to_bitmask(),
            &mut |collider| found(collider),
        ));
    }
}
