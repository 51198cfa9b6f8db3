//! Rebuilding a scene so that saved ids still hold.

use alloc::vec::Vec;

use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::Scene;
use super::id::ColliderId;
use crate::base::check;
use crate::base::error::Result;
use crate::base::slots::{Slots, put};
use crate::world::Hitbox;

/// The part of a [`Scene`] that goes in a saved game: the ids that are in use, their hitbox labels,
/// and the ids that the scene will hand out next. Shapes are not saved, because they are the game's
/// assets. [`Scene::restore`] has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SceneIds {
    pub(super) slots: Slots,
    pub(super) hitboxes: Vec<(ColliderId, Hitbox)>,
}

impl<T> Scene<T> {
    /// The state of the scene's ids, to save.
    pub fn save_ids(&self) -> SceneIds {
        let hitbox = |(id, _)| Some((id, self.set.hitbox(self.set.find(id).ok()?)?));
        SceneIds {
            slots: self.set.slots.clone(),
            hitboxes: self.iter().filter_map(hitbox).collect(),
        }
    }

    /// Rebuilds a scene from its saved `ids`. `colliders` gives each collider's old id, with the
    /// arguments that [`insert`](Self::insert) takes, in any order.
    ///
    /// Old ids then find the same colliders, stale ids stay stale, and new colliders get the ids
    /// that the original scene would have given them. Every collider is at rest and has the layer
    /// mask 1. So save between steps, and set the layers again after restoring.
    ///
    /// ```
    /// use hitsense::{Pose, Scene, SharedShape};
    ///
    /// let (mut scene, ball) = (Scene::new(), SharedShape::ball(1.0));
    /// let gone = scene.insert(ball.clone(), Pose::IDENTITY, "rat")?;
    /// scene.remove(gone);
    /// let orc = scene.insert(ball.clone(), Pose::IDENTITY, "orc")?;
    ///
    /// let loaded = Scene::restore(&scene.save_ids(), [(orc, ball, Pose::IDENTITY, "orc")])?;
    /// assert_eq!((loaded.data(orc), loaded.data(gone)), (Some(&"orc"), None));
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a shape or a pose is not valid, or `colliders` does not list each saved id exactly once.
    pub fn restore(
        ids: &SceneIds,
        colliders: impl IntoIterator<Item = (ColliderId, SharedShape, Pose, T)>,
    ) -> Result<Self> {
        let mut scene =
            Self { set: super::ColliderSet::with_slots(ids.slots.clone()), data: Vec::new() };
        for (id, shape, pose, data) in colliders {
            let slot = scene.set.find(id)?;
            let is_new = scene.set.record(slot).is_none();
            check::that(is_new, "the times that an id is given", 2, "1")?;
            scene.set.admit(&pose)?;
            let shape = scene.set.prepare(shape)?;
            scene.set.fill(id.0, shape, &pose);
            put(&mut scene.data, slot, Some(data), || None);
        }
        let missing = ids.slots.handles().count() - scene.len();
        check::that(missing == 0, "the number of saved ids with no collider", missing as f64, "0")?;
        ids.hitboxes.iter().try_for_each(|&(id, hitbox)| scene.set_hitbox(id, Some(hitbox)))?;
        Ok(scene)
    }
}
