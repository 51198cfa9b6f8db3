//! One recorded frame: each collider's motion since the frame before, in a copy of the scene's tree.

use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::Vec3;
use parry3d::math::Pose;

use crate::base::tolerance::{ROUNDING, accuracy_at};
use crate::bvh::copy;
use crate::bvh::node::{Aabb3A, Child, Node, WIDTH};
use crate::geometry::collider::Collider;
use crate::geometry::motion::{Motion, same_pose};
use crate::geometry::prepared_shape::PreparedShape;
use crate::scene::{ColliderId, SceneView};
use crate::world::Hitbox;
use crate::world::stamp::SceneStep;

/// The ways of looking at a frame in which a collider is there, one for each bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Presence(pub u8);

impl Presence {
    /// At the frame's own time.
    pub const AT_END: Self = Self(1);
    /// At an instant since the frame before.
    pub const AT_INSTANT: Self = Self(2);
    /// During a span since then.
    pub const IN_SPAN: Self = Self(4);
    pub const ALWAYS: Self = Self(7);

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone)]
pub(super) struct RecordedCollider {
    pub id: ColliderId,
    pub shape: PreparedShape,
    pub hitbox: Option<Hitbox>,
    /// The scene's count of its teleports, which a loaded frame does not know.
    pub jumps: Option<u32>,
    pub presence: Presence,
    pub motion: Motion,
}

impl RecordedCollider {
    pub fn aabb(&self) -> Aabb3A {
        let bounds = Collider::of(self.shape.as_ref(), self.motion).bounds();
        bounds.as_ref().map_or(Aabb3A::EMPTY, Aabb3A::of)
    }
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub time: f64,
    /// When its motions start: the time of the frame before, or its own if there was none.
    pub since: f64,
    /// The scene's step in which it was recorded, which a loaded frame does not know.
    pub step: Option<SceneStep>,
    /// First the `present` ones that are there at that time, then those that have just gone. Each run
    /// is in the order of their ids.
    pub entries: Vec<RecordedCollider>,
    pub present: usize,
    pub tree: Vec<Node>,
    /// The boxes that are not in the tree, eight at a time.
    pub loose: Vec<Node>,
}

impl core::fmt::Debug for Frame {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "{} colliders at {} s", self.present, self.time)
    }
}

impl Frame {
    pub fn find(&self, id: ColliderId, presence: Presence) -> Option<&RecordedCollider> {
        let (present, gone) = self.entries.split_at(self.present);
        [present, gone].into_iter().find_map(|run| {
            let entry = &run[run.binary_search_by_key(&id, |entry| entry.id).ok()?];
            entry.presence.has(presence).then_some(entry)
        })
    }

    /// The trees that hold all the entries between them.
    #[inline]
    pub fn trees(&self) -> impl Iterator<Item = &[Node]> {
        core::iter::once(&self.tree[..]).chain(self.loose.chunks(1))
    }

    pub fn set_loose(&mut self, entries: impl Iterator<Item = usize>) {
        self.loose.clear();
        for (place, index) in entries.enumerate() {
            if place % WIDTH == 0 {
                self.loose.push(Node::EMPTY);
            }
            self.loose[place / WIDTH].set(
                place % WIDTH,
                Child::leaf(index as u32),
                &self.entries[index].aabb(),
            );
        }
    }

    /// Each box also grows by what the shift may have rounded.
    pub fn shift_boxes(&mut self, origin: Vec3) {
        for node in self.tree.iter_mut().chain(&mut self.loose) {
            for (sides, shift) in node.planes.iter_mut().zip(origin.to_array()) {
                for (side, outward) in sides.iter_mut().zip([-ROUNDING, ROUNDING]) {
                    for plane in side.iter_mut().filter(|plane| plane.is_finite()) {
                        *plane += (plane.abs() + shift.abs()) * outward - shift;
                    }
                }
            }
        }
    }
}

/// Working memory for recording.
#[derive(Debug, Default)]
pub(super) struct Recorder {
    /// For each of the scene's slots: its entry, and whether the scene's box for it holds its motion.
    by_slot: Vec<Option<(u32, bool)>>,
    /// The last frame's entries that have gone, with their presence and motion until then.
    gone: Vec<(usize, Presence, Motion)>,
}

impl Recorder {
    /// Writes over `frame`. It is most often an older one of the same colliders, whose shapes are then
    /// in place already.
    pub fn record(&mut self, frame: &mut Frame, time: f64, scene: SceneView, last: Option<&Frame>) {
        const UNTIL_END: Presence = Presence::ALWAYS.without(Presence::AT_END);
        let before = last.map_or(&[][..], |last| &last.entries[..last.present]);
        let (mut earlier, mut count) = (before.iter().enumerate().peekable(), 0);
        let stays = |(index, entry): (usize, &RecordedCollider)| {
            (index, UNTIL_END, Motion::still(entry.motion.end()))
        };
        self.by_slot.clear();
        self.gone.clear();
        for (Collider { id, motion: own, .. }, record) in scene.records() {
            self.gone
                .extend(core::iter::from_fn(|| earlier.next_if(|(_, old)| old.id < id)).map(stays));
            let (mut motion, mut presence, mut fits) =
                (Motion::still(own.end()), Presence::AT_END, true);
            if let Some((index, old)) = earlier.next_if(|(_, old)| old.id == id) {
                let start = old.motion.end();
                let joins =
                    same_pose(&start, &own.start()) || is_within_accuracy(&start, &own.start());
                if old.jumps.map_or(!joins, |jumps| jumps != record.jumps) {
                    self.gone.push(stays((index, old)));
                } else {
                    presence = Presence::ALWAYS;
                    if joins {
                        motion = own;
                    } else if !same_pose(&start, &own.end()) {
                        // Steps have gone unrecorded, and the scene's motion is only the last of them.
                        (motion, fits) =
                            (Motion::about(start, own.end(), scene.default_pivot(id)), false);
                    }
                    // A step had the new shape throughout, though it was not yet there to be seen.
                    if !is_same(&old.shape, &record.shape) {
                        presence = presence.without(Presence::AT_INSTANT);
                        self.gone.push((index, Presence::AT_INSTANT, motion));
                    }
                }
            }
            let slot = id.0.index as usize;
            let (hitbox, jumps) = (scene.set.hitbox(slot), Some(record.jumps));
            match frame.entries.get_mut(count) {
                Some(entry) => {
                    if !is_same(&entry.shape, &record.shape) {
                        entry.shape = record.shape.clone();
                    }
                    (entry.id, entry.hitbox, entry.jumps) = (id, hitbox, jumps);
                    (entry.presence, entry.motion) = (presence, motion);
                }
                None => frame.entries.push(RecordedCollider {
                    id,
                    shape: record.shape.clone(),
                    hitbox,
                    jumps,
                    presence,
                    motion,
                }),
            }
            self.by_slot.resize(slot, None);
            self.by_slot.push(Some((count as u32, fits)));
            count += 1;
        }
        self.gone.extend(earlier.map(stays));
        (frame.time, frame.since, frame.present) =
            (time, last.map_or(time, |last| last.time), count);
        frame.entries.truncate(count);
        let departed = |&(index, presence, motion): &(usize, _, _)| RecordedCollider {
            presence,
            motion,
            ..before[index].clone()
        };
        frame.entries.extend(self.gone.iter().map(departed));
        self.copy_boxes(frame, scene);
    }

    fn copy_boxes(&self, frame: &mut Frame, scene: SceneView) {
        let (tree, unbounded) = scene.tree();
        let entry = |slot: usize| *self.by_slot.get(slot)?;
        copy::filtered(tree, &mut frame.tree, &mut |slot, aabb| {
            let (index, fits) = entry(slot)?;
            Some((index, if fits { aabb } else { frame.entries[index as usize].aabb() }))
        });
        let unbounded = unbounded.iter().filter_map(|&slot| Some(entry(slot as usize)?.0 as usize));
        frame.set_loose(unbounded.chain(frame.present..frame.entries.len()));
    }
}

/// A pose that the game works out anew after an origin shift is rounded differently from the one that was shifted.
#[cold]
fn is_within_accuracy(one: &Pose, other: &Pose) -> bool {
    let place = one.translation.as_dvec3();
    place.distance(other.translation.as_dvec3()) <= accuracy_at(place)
        && one.rotation.abs_diff_eq(other.rotation, ROUNDING)
}

#[inline]
fn is_same(one: &PreparedShape, other: &PreparedShape) -> bool {
    core::ptr::addr_eq(Arc::as_ptr(&one.shape().0), Arc::as_ptr(&other.shape().0))
}
