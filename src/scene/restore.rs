//! Rebuilding a scene so that saved ids still hold.

use alloc::vec::Vec;

use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::Scene;
use super::id::ColliderId;
use crate::ground::error::Result;
use crate::ground::slots::{Slots, put};

/// Which ids a [`Scene`] has in use, and which it will hand out next. Shapes are the game's assets,
/// so this is all of a scene that goes in a saved game. See [`Scene::restore`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SceneIds(Slots);

impl<T> Scene<T> {
    /// The state of the scene's ids, to save.
    pub fn save_ids(&self) -> SceneIds {
        SceneIds(self.store.slots.clone())
    }

    /// Rebuilds a scene from its saved ids. `collider` gives the shape, the pose, the layers and the
    /// data for each id that was in use.
    ///
    /// Old ids then find the same colliders, stale ones stay stale, and new ones come out as they
    /// would have. Everything is at rest, so save between steps.
    ///
    /// ```
    /// use hitsense::{Pose, Scene, SharedShape};
    ///
    /// let (mut scene, ball) = (Scene::new(), SharedShape::ball(1.0));
    /// let gone = scene.insert(ball.clone(), Pose::IDENTITY, "rat")?;
    /// scene.remove(gone);
    /// let orc = scene.insert(ball.clone(), Pose::IDENTITY, "orc")?;
    ///
    /// let loaded = Scene::restore(&scene.save_ids(), |_id| (ball.clone(), Pose::IDENTITY, 1, "orc"))?;
    /// assert_eq!((loaded.data(orc), loaded.data(gone)), (Some(&"orc"), None));
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a shape or a pose is not valid.
    pub fn restore(
        ids: &SceneIds,
        mut collider: impl FnMut(ColliderId) -> (SharedShape, Pose, u32, T),
    ) -> Result<Self> {
        let mut scene = Self { store: super::Store::with_slots(ids.0.clone()), data: Vec::new() };
        for handle in ids.0.handles() {
            let (shape, pose, layers, data) = collider(ColliderId(handle));
            scene.store.admit(&shape, &pose)?;
            scene.store.fill(handle, shape, &pose);
            scene.set_layers(ColliderId(handle), layers)?;
            put(&mut scene.data, handle.index as usize, Some(data), || None);
        }
        Ok(scene)
    }
}

#[cfg(feature = "serde")]
mod saved {
    use serde::{Deserialize, Serialize};

    use super::SceneIds;
    use crate::ground::error::Result;
    use crate::ground::saved::{SavedSlots, Version, saved_as};

    saved_as!(SceneIds => SavedIds);

    #[derive(Serialize, Deserialize)]
    #[serde(rename = "SceneIds", deny_unknown_fields)]
    struct SavedIds {
        version: Version,
        slots: SavedSlots,
    }

    impl SavedIds {
        fn save(ids: &SceneIds) -> Self {
            Self { version: Version, slots: SavedSlots::save(&ids.0) }
        }

        fn load(self) -> Result<SceneIds> {
            self.slots.load().map(SceneIds)
        }
    }
}
