//! The saved form of a history. It holds its hitboxes' shapes, since some may be gone from the scene.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::frame::{Frame, Presence, RecordedCollider};
use super::ring::History;
use crate::base::check;
use crate::base::error::Result;
use crate::base::saved::{SavedPose, check_sorted, saved_form};
use crate::bvh::build::{self, BuildPrimitive};
use crate::geometry::motion::{Motion, Pivot};
use crate::geometry::prepared_shape::PreparedShape;
use crate::geometry::shape::saved::SavedShape;
use crate::scene::ColliderId;
use crate::world::hitbox::{SavedHitbox, load_depths, save_depths};

impl Serialize for History {
    fn serialize<S: Serializer>(&self, to: S) -> core::result::Result<S::Ok, S::Error> {
        let unsaved =
            "a history cannot be saved with a custom shape in it: record a view that leaves it out";
        SavedHistory::save(self).ok_or_else(|| serde::ser::Error::custom(unsaved))?.serialize(to)
    }
}

impl<'de> Deserialize<'de> for History {
    fn deserialize<D: Deserializer<'de>>(from: D) -> core::result::Result<Self, D::Error> {
        SavedHistory::deserialize(from)?.load().map_err(serde::de::Error::custom)
    }
}

saved_form! {
    struct SavedHistory as "History";
    format 1 {
        capacity: usize,
        shapes: Vec<SavedShape>,
        /// Oldest first.
        frames: Vec<SavedFrame>,
    }
    format 2 {
        /// For each frame, as far as they go: the depths of its hitboxes that have one, by their places.
        rank_depths: Vec<Vec<(u32, f32)>> = Vec::new(),
        /// The time of the frame before the oldest, if there was one.
        since: Option<f64> = None,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Frame", deny_unknown_fields)]
struct SavedFrame {
    time: f64,
    present: Vec<SavedCollider>,
    gone: Vec<SavedCollider>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Collider", deny_unknown_fields)]
struct SavedCollider {
    id: ColliderId,
    /// An index into the history's shapes.
    shape: usize,
    hitbox: Option<SavedHitbox>,
    /// Whether it is there at an instant since the frame before, and during a span since then.
    between: (bool, bool),
    start: SavedPose,
    end: SavedPose,
    pivot: SavedPivot,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pivot")]
enum SavedPivot {
    Local(Vec3),
    World(Vec3, Vec3),
    Screw,
}

impl SavedHistory {
    fn save(history: &History) -> Option<Self> {
        let (mut shapes, mut places) = (Vec::new(), BTreeMap::new());
        let mut save = |entry: &RecordedCollider| {
            let shape = entry.shape.shape();
            let place = *places.entry(Arc::as_ptr(&shape.0).addr()).or_insert(shapes.len());
            if place == shapes.len() {
                shapes.push(SavedShape::save(&**shape)?);
            }
            Some(SavedCollider::save(entry, place))
        };
        let frames = history.frames.iter().map(|frame| {
            let (present, gone) = frame.entries.split_at(frame.present);
            let [present, gone] =
                [present, gone].map(|run| run.iter().map(&mut save).collect::<Option<_>>());
            Some(SavedFrame { time: frame.time, present: present?, gone: gone? })
        });
        let frames = frames.collect::<Option<_>>()?;
        let depths = |frame: &Arc<Frame>| {
            save_depths(frame.entries.iter().filter_map(|entry| entry.hitbox.as_ref()))
        };
        let rank_depths = history.frames.iter().map(depths).collect();
        let since = history.frames.front().filter(|first| first.since < first.time);
        let since = since.map(|first| first.since);
        Some(Self { capacity: history.capacity, shapes, frames, rank_depths, since })
    }

    fn load(self) -> Result<History> {
        let (mut history, count) = (History::new(self.capacity)?, self.frames.len());
        check::that(
            count <= self.capacity,
            "the number of frames",
            count as f64,
            "within the capacity",
        )?;
        let shapes = self.shapes.into_iter().map(|shape| PreparedShape::new(shape.load()?));
        let shapes = shapes.collect::<Result<Vec<_>>>()?;
        for (place, SavedFrame { time, present, gone }) in self.frames.into_iter().enumerate() {
            history.check_later(time)?;
            check::capacity("the number of colliders", present.len() + gone.len())?;
            let since = history.frames.back().map(|last| last.time).or(self.since).unwrap_or(time);
            let is_earlier = since.is_finite() && since <= time;
            check::that(is_earlier, "since", since, "finite, and no later than the first frame")?;
            let mut frame = Frame { time, since, present: present.len(), ..Frame::default() };
            for (run, at_end) in [(present, true), (gone, false)] {
                check_sorted("the place of a collider", &run, |collider| collider.id)?;
                for collider in run {
                    frame.entries.push(collider.load(&shapes, at_end)?);
                }
            }
            let depths = self.rank_depths.get(place).map_or(&[][..], Vec::as_slice);
            load_depths(
                depths,
                frame.entries.iter_mut().filter_map(|entry| entry.hitbox.as_mut()),
            )?;
            let item = |(index, entry): (usize, &RecordedCollider)| {
                BuildPrimitive::new(index, &entry.aabb())
            };
            build::fixed(
                &mut Vec::from_iter(frame.entries.iter().enumerate().map(item)),
                &mut frame.tree,
            );
            history.frames.push_back(Arc::new(frame));
        }
        Ok(history)
    }
}

impl SavedCollider {
    fn save(entry: &RecordedCollider, shape: usize) -> Self {
        let RecordedCollider { id, hitbox, presence, motion, .. } = *entry;
        Self {
            id,
            shape,
            hitbox: hitbox.map(SavedHitbox::save),
            between: (presence.has(Presence::AT_INSTANT), presence.has(Presence::IN_SPAN)),
            start: motion.start().into(),
            end: motion.end().into(),
            pivot: match motion.pivot() {
                Pivot::Local(pivot) => SavedPivot::Local(pivot),
                Pivot::World(start, end) => SavedPivot::World(start, end),
                Pivot::Screw => SavedPivot::Screw,
            },
        }
    }

    fn load(self, shapes: &[PreparedShape], at_end: bool) -> Result<RecordedCollider> {
        let unknown =
            check::invalid("a collider's shape", self.shape as f64, "the index of a saved shape");
        let shape = shapes.get(self.shape).ok_or(unknown)?.clone();
        let pivot = match self.pivot {
            SavedPivot::Local(pivot) => Pivot::Local(pivot),
            SavedPivot::World(start, end) => Pivot::World(start, end),
            SavedPivot::Screw => Pivot::Screw,
        };
        let motion = Motion::new(self.start.into(), self.end.into(), pivot);
        motion.validate()?;
        let ways = [
            (Presence::AT_END, at_end),
            (Presence::AT_INSTANT, self.between.0),
            (Presence::IN_SPAN, self.between.1),
        ];
        let presence = ways
            .into_iter()
            .filter(|(_, is_there)| !is_there)
            .fold(Presence::ALWAYS, |all, (way, _)| all.without(way));
        Ok(RecordedCollider {
            id: self.id,
            shape,
            hitbox: self.hitbox.map(SavedHitbox::load),
            jumps: None,
            presence,
            motion,
        })
    }
}
