//! One character's colliders in a scene.

use alloc::vec::Vec;

use parry3d::math::Pose;

use super::bone::{BoneTransform, Fault, NOT_FINITE, Root, compose};
use super::rig::Rig;
use super::spares::Spares;
use super::stretch::{Stretch, rounded_scale};
use crate::base::check;
use crate::base::error::{Error, Result};
use crate::geometry::prepared_shape::PreparedShape;
use crate::scene::collider_set::ColliderSet;
use crate::scene::{ColliderId, Scene};
use crate::world::{Hitbox, OwnerId};

/// One instance of a [`Rig`]: a set of hitbox colliders in a [`Scene`], which are posed together.
/// The [module](super) has an example.
///
/// Each call that poses the character takes a `root` transform, and `bones` that are relative to
/// the root. If your bones are in world space, give [`Pose::IDENTITY`] as the root. Only the bones
/// that have hitboxes are read.
///
/// If the game removes a hitbox from the scene, as for a severed arm, the character skips it. If a
/// bone is scaled to zero, its hitbox keeps its id, but cannot be hit until the bone has a size
/// again.
#[doc(alias("SkeletalMeshComponent", "Skeleton3D", "hurtboxes"))]
#[derive(Clone, Debug)]
pub struct Character {
    rig: Rig,
    owner: OwnerId,
    hitboxes: Vec<Placed>,
    /// Working memory: the shapes that change once the whole character has been checked.
    refits: Vec<Refit>,
    spares: Spares,
}

#[derive(Clone, Copy, Debug)]
struct Placed {
    id: ColliderId,
    /// The bone's stretch that its shape and offset are made for, or `None` if they are yet to be.
    stretch: Option<Stretch>,
    /// Whether it has no shape, and so no way by which it could come back.
    is_collapsed: bool,
    offset: Pose,
    /// Working memory: where it goes once the whole character has been checked.
    pose: Pose,
}

impl Placed {
    fn new(id: ColliderId) -> Self {
        Self {
            id,
            stretch: None,
            is_collapsed: false,
            offset: Pose::IDENTITY,
            pose: Pose::IDENTITY,
        }
    }

    fn refit(&mut self, stretch: Stretch, offset: Pose) {
        (self.stretch, self.offset) = (Some(stretch), offset);
        self.is_collapsed = stretch == Stretch::Collapse;
    }
}

/// A hitbox whose bone has a new stretch.
#[derive(Clone, Debug)]
struct Refit {
    index: usize,
    stretch: Stretch,
    shape: PreparedShape,
    offset: Pose,
}

impl Character {
    /// Adds a collider to the scene for each of the rig's hitboxes. Each is at rest, has the layer
    /// mask 1, and gets a clone of `data`.
    ///
    /// # Errors
    /// As [`pose`](Self::pose), or if the scene has no room.
    pub fn spawn<T: Clone, B: Copy + Into<BoneTransform>>(
        scene: &mut Scene<T>,
        rig: &Rig,
        owner: OwnerId,
        root: impl Into<BoneTransform>,
        bones: &[B],
        data: T,
    ) -> Result<Self> {
        let unborn = rig.hitboxes().iter().map(|_| ColliderId::from_bits(0));
        let mut character = Self::restore(rig, owner, unborn)?;
        character.stage(root.into(), bones)?;
        check::capacity("the number of colliders", scene.len() + character.refits.len())?;
        for Refit { index, stretch, shape, offset } in character.refits.drain(..) {
            let placed = &mut character.hitboxes[index];
            let id = scene.insert_prepared(shape, placed.pose, data.clone())?;
            scene.set_hitbox(
                id,
                Some(rig.hitboxes()[index].ranking(Hitbox::new(owner, index as u32))),
            )?;
            placed.id = id;
            placed.refit(stretch, offset);
        }
        Ok(character)
    }

    /// Rebuilds a character in a [restored](Scene::restore) scene, from the ids that
    /// [`colliders`](Self::colliders) gave. The colliders get their shapes from the rig the next
    /// time the character is posed.
    ///
    /// # Errors
    /// If the number of ids differs from the number of the rig's hitboxes.
    pub fn restore(
        rig: &Rig,
        owner: OwnerId,
        colliders: impl IntoIterator<Item = ColliderId>,
    ) -> Result<Self> {
        let count = rig.hitboxes().len();
        let hitboxes: Vec<_> = colliders.into_iter().take(count + 1).map(Placed::new).collect();
        check::that(
            hitboxes.len() == count,
            "the number of colliders",
            hitboxes.len() as f64,
            "one for each hitbox",
        )?;
        Ok(Self {
            rig: rig.clone(),
            owner,
            hitboxes,
            refits: Vec::new(),
            spares: Spares::default(),
        })
    }

    /// Sets where every hitbox ends this step, as [`Scene::move_to`] does for one.
    ///
    /// A hitbox whose bone has changed its scale or shear gets a new shape for the whole step.
    ///
    /// # Errors
    /// If the number of bones differs from the rig's, a transform is not valid, or none of the
    /// character's colliders is in this scene.
    #[inline]
    pub fn pose<T, B: Copy + Into<BoneTransform>>(
        &mut self,
        scene: &mut Scene<T>,
        root: impl Into<BoneTransform>,
        bones: &[B],
    ) -> Result<()> {
        self.stage(root.into(), bones)?;
        self.commit(&mut scene.set, false)
    }

    /// Puts the character in this pose for the whole step, so that it hits nothing on the way
    /// there. Use it for a respawn. It adds one to each hitbox's [`life`](Hitbox#structfield.life).
    ///
    /// # Errors
    /// As [`pose`](Self::pose).
    pub fn teleport<T, B: Copy + Into<BoneTransform>>(
        &mut self,
        scene: &mut Scene<T>,
        root: impl Into<BoneTransform>,
        bones: &[B],
    ) -> Result<()> {
        self.stage(root.into(), bones)?;
        self.commit(&mut scene.set, true)
    }

    /// Swaps the character's rig, such as for one with a shorter capsule for crouching. The change
    /// takes effect the next time the character is posed. The colliders keep their ids, data and
    /// layers.
    ///
    /// # Errors
    /// If the new rig has a different number of hitboxes.
    #[doc(alias("crouch"))]
    pub fn set_rig(&mut self, rig: &Rig) -> Result<()> {
        let count = rig.hitboxes().len();
        check::that(
            count == self.hitboxes.len(),
            "the number of hitboxes",
            count as f64,
            "the character's own",
        )?;
        self.rig = rig.clone();
        self.hitboxes.iter_mut().for_each(|placed| placed.stretch = None);
        Ok(())
    }

    /// Sets the [layers](Scene::set_layers) of every hitbox.
    ///
    /// # Errors
    /// If none of the colliders is in this scene.
    pub fn set_layers<T>(&self, scene: &mut Scene<T>, layers: u32) -> Result<()> {
        let each = self.colliders().map(|id| scene.set_layers(id, layers));
        each.fold(Err(Error::StaleId), Result::or)
    }

    /// Removes the character's colliders from the scene.
    pub fn despawn<T>(self, scene: &mut Scene<T>) {
        self.colliders().for_each(|id| _ = scene.remove(id));
    }

    /// The owner of the character's hitboxes.
    pub fn owner(&self) -> OwnerId {
        self.owner
    }

    /// The character's rig.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// The ids of the character's colliders, in the order of the rig's hitboxes.
    pub fn colliders(&self) -> impl ExactSizeIterator<Item = ColliderId> + '_ {
        self.hitboxes.iter().map(|placed| placed.id)
    }

    /// Checks everything, and works out each pose and the shapes that must change.
    #[inline]
    fn stage<B: Copy + Into<BoneTransform>>(
        &mut self,
        root: BoneTransform,
        bones: &[B],
    ) -> Result<()> {
        let count = bones.len();
        check::that(
            count == self.rig.bone_count(),
            "the number of bones",
            count as f64,
            "the number that the rig has",
        )?;
        let root = Root::new(root).map_err(|fault| Error::Bone { bone: None, fault })?;
        self.refits.clear();
        for (index, (hitbox, placed)) in
            self.rig.hitboxes().iter().zip(&mut self.hitboxes).enumerate()
        {
            let mut place = || -> Result<Pose, Fault> {
                let given = || bones[hitbox.bone].into();
                let pose = match (root.split(&given())?, &placed.stretch) {
                    (Some(bone), Some(Stretch::Scale(scale)))
                        if *scale == rounded_scale(bone.scale) =>
                    {
                        compose(&bone.pose, &placed.offset)
                    }
                    _ => {
                        let (bone, stretch) = root.place(&given())?;
                        let mut offset = placed.offset;
                        if placed.stretch != Some(stretch) {
                            let shape;
                            (shape, offset) = self.rig.fit(index, stretch, &mut self.spares)?;
                            self.refits.push(Refit { index, stretch, shape, offset });
                        }
                        compose(&bone, &offset)
                    }
                };
                if check::is_point(pose.translation) { Ok(pose) } else { Err(NOT_FINITE) }
            };
            placed.pose =
                place().map_err(|fault| Error::Bone { bone: Some(hitbox.bone), fault })?;
        }
        Ok(())
    }

    fn commit(&mut self, set: &mut ColliderSet, teleports: bool) -> Result<()> {
        self.colliders().find(|&id| set.find(id).is_ok()).ok_or(Error::StaleId)?;
        for Refit { index, stretch, shape, offset } in self.refits.drain(..) {
            let placed = &mut self.hitboxes[index];
            if let Ok(slot) = set.find(placed.id) {
                let hitbox =
                    set.hitbox(slot).map(|hitbox| self.rig.hitboxes()[index].ranking(hitbox));
                // One that returns passes nothing on the way, and is still in the same life.
                if placed.is_collapsed {
                    set.teleport_slot(slot, &placed.pose);
                }
                set.set_hitbox(placed.id, hitbox)?;
                set.set_shape(placed.id, shape)?;
            }
            placed.refit(stretch, offset);
        }
        for Placed { id, pose, .. } in &self.hitboxes {
            match set.find(*id) {
                Ok(slot) if teleports => set.teleport_slot(slot, pose),
                Ok(slot) => set.move_slot(slot, pose),
                Err(_) => {}
            }
        }
        Ok(())
    }
}
