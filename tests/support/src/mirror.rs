//! A scene, and beside it a plain record of what each edit should have done.

use crate::plain::Plain;
use crate::stage::Stage;
use hitsense::{ColliderId, Key, Motion, Pose, Scene, ShapeWorld, SharedShape};
use std::collections::BTreeMap;

#[derive(Clone)]
struct Record {
    id: ColliderId,
    shape: SharedShape,
    motion: Motion,
    layers: u32,
    serial: usize,
}

/// Each collider's data is its serial number.
#[derive(Clone, Default)]
pub struct Mirror {
    pub scene: Scene<usize>,
    records: BTreeMap<Key, Record>,
    removed: Vec<ColliderId>,
}

impl Mirror {
    pub fn insert(&mut self, shape: SharedShape, pose: Pose) -> ColliderId {
        let serial = self.records.len() + self.removed.len();
        let id = self.scene.insert(shape.clone(), pose, serial).unwrap();
        let record = Record { id, shape, motion: pose.into(), layers: 1, serial };
        assert!(self.records.insert(id.into(), record).is_none(), "{id:?} was given twice");
        id
    }

    pub fn remove(&mut self, id: ColliderId) {
        assert_eq!(self.scene.remove(id), self.records.remove(&id.into()).map(|gone| gone.serial));
        self.removed.push(id);
    }

    pub fn begin_step(&mut self) {
        self.scene.begin_step();
        for record in self.records.values_mut() {
            record.motion = record.motion.end().into();
        }
    }

    pub fn move_to(&mut self, id: ColliderId, pose: Pose) {
        self.scene.move_to(id, pose).unwrap();
        // The scene chooses the pivot, so only the two ends can be foretold.
        let (motion, record) = (self.scene.collider(id).unwrap().motion, self.record(id));
        assert_eq!((motion.start(), motion.end()), (record.motion.start(), pose));
        record.motion = motion;
    }

    pub fn teleport(&mut self, id: ColliderId, pose: Pose) {
        self.scene.teleport(id, pose).unwrap();
        self.record(id).motion = pose.into();
    }

    pub fn set_shape(&mut self, id: ColliderId, shape: SharedShape) {
        self.scene.set_shape(id, shape.clone()).unwrap();
        self.record(id).shape = shape;
    }

    fn record(&mut self, id: ColliderId) -> &mut Record {
        self.records.get_mut(&id.into()).unwrap()
    }

    pub fn ids(&self) -> Vec<ColliderId> {
        self.records.values().map(|record| record.id).collect()
    }

    /// Makes one edit of any kind. The count of colliders drifts toward `size`.
    pub fn edit(&mut self, stage: &mut Stage, size: usize) {
        let count = self.records.len();
        let choice = stage.random.below(40);
        if count == 0 || (choice < 14 && stage.random.chance(if count < size { 0.8 } else { 0.2 }))
        {
            self.insert(stage.shape(), stage.pose());
            return;
        }
        let &Record { id, motion, .. } =
            self.records.values().nth(stage.random.below(count)).unwrap();
        match choice {
            0..14 => self.remove(id),
            14..24 => self.move_to(id, stage.pose_after(motion.end())),
            24..26 => self.set_shape(id, stage.shape()),
            26..30 => {
                let motion = stage.motion();
                self.scene.set_motion(id, motion).unwrap();
                self.record(id).motion = motion;
            }
            30..34 => self.teleport(id, stage.pose()),
            34..39 => {
                let layers = [0, 1, 2, 3, 1 << 31, u32::MAX][stage.random.below(6)];
                self.scene.set_layers(id, layers).unwrap();
                self.record(id).layers = layers;
            }
            _ => self.begin_step(),
        }
    }

    /// The colliders on any layer of `mask`, or with no mask, all of them.
    pub fn plain(&self, mask: Option<u32>) -> Plain<ColliderId> {
        let seen =
            self.records.values().filter(|each| mask.is_none_or(|mask| each.layers & mask != 0));
        Plain(seen.map(|each| (each.id, each.motion, each.shape.clone())).collect())
    }

    /// Checks what the scene holds, then queries it and one view. Returns how many rays hit.
    pub fn check(&self, stage: &mut Stage, count: usize) -> usize {
        let (scene, mask) = (&self.scene, [0, 1, 2, 1 << 31, u32::MAX][stage.random.below(5)]);
        let view = scene.view(mask);
        assert_eq!((scene.len(), scene.is_empty()), (self.records.len(), self.records.is_empty()));
        assert!(scene.iter().eq(self.records.values().map(|each| (each.id, &each.serial))));
        for &Record { id, motion, layers, .. } in self.records.values() {
            assert_eq!(
                scene.collider(id).map(|found| (found.id, found.motion)),
                Some((id, motion))
            );
            assert_eq!((scene.pose(id), scene.layers(id)), (Some(motion.end()), Some(layers)));
            assert_eq!(view.collider(id).is_some(), layers & mask != 0);
        }
        assert!(self.removed.iter().all(|&id| scene.collider(id).is_none()));
        self.plain(Some(mask)).check(&view, stage, count / 2);
        self.plain(None).check(scene, stage, count)
    }
}
