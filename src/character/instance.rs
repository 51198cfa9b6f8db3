//! One character's colliders in a scene.

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::math::Pose;

use super::bone::{BoneTransform, Fault, NOT_FINITE, ScaledPose, compose, rounded};
use super::rig::Rig;
use crate::base::check;
use crate::base::error::{Error, Result};
use crate::geometry::prepared_shape::PreparedShape;
use crate::scene::collider_set::ColliderSet;
use crate::scene::{ColliderId, Scene};
use crate::world::{Hitbox, OwnerId};

/// A [`Rig`]'s hitboxes in a [`Scene`], which move as one. The [module](super) has an example.
///
/// Each call that places it takes a `root` and the `bones` in the root's space: for bones that are in
/// the world's, give [`Pose::IDENTITY`]. Only the bones that have hitboxes are looked at. A hitbox
/// that the game has removed from the scene, such as a severed arm's, is left out.
#[doc(alias("SkeletalMeshComponent", "Skeleton3D", "hurtboxes"))]
#[derive(Clone, Debug)]
pub struct Character {
    rig: Rig,
    owner: OwnerId,
    hitboxes: Vec<Placed>,
}

#[derive(Clone, Copy, Debug)]
struct Placed {
    id: ColliderId,
    /// The bone's scale that its shape and offset are made for, or `None` if they are yet to be.
    scale: Option<Vec3>,
    offset: Pose,
    /// Working memory: where it goes once the whole character has been checked.
    pose: Pose,
}

impl Placed {
    fn new(id: ColliderId) -> Self {
        Self { id, scale: None, offset: Pose::IDENTITY, pose: Pose::IDENTITY }
    }
}

/// A hitbox whose bone has a new scale.
struct Refit {
    index: usize,
    scale: Vec3,
    shape: PreparedShape,
    offset: Pose,
}

impl Character {
    /// Adds a collider for each hitbox, at rest and on layer mask 1, each with a clone of `data`.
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
        let refits = character.stage(root.into(), bones)?;
        check::capacity("the number of colliders", scene.len() + refits.len())?;
        for Refit { index, scale, shape, offset } in refits {
            let placed = &mut character.hitboxes[index];
            let id = scene.insert_prepared(shape, placed.pose, data.clone())?;
            scene.set_hitbox(
                id,
                Some(rig.hitboxes()[index].ranking(Hitbox::new(owner, index as u32))),
            )?;
            *placed = Placed { id, scale: Some(scale), offset, ..*placed };
        }
        Ok(character)
    }

    /// The character that had these [`colliders`](Self::colliders), in a [restored](Scene::restore)
    /// scene. They get their shapes from the rig when it is next posed.
    ///
    /// # Errors
    /// If there is not one for each of the rig's hitboxes.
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
        Ok(Self { rig: rig.clone(), owner, hitboxes })
    }

    /// Sets where every hitbox ends this step, as [`Scene::move_to`] does for one.
    ///
    /// A hitbox whose bone has changed its scale gets a new shape for the whole step, which allocates.
    ///
    /// # Errors
    /// If there are not as many bones as the rig has, a transform is not valid, or none of the
    /// colliders is in this scene.
    #[inline]
    pub fn pose<T, B: Copy + Into<BoneTransform>>(
        &mut self,
        scene: &mut Scene<T>,
        root: impl Into<BoneTransform>,
        bones: &[B],
    ) -> Result<()> {
        let refits = self.stage(root.into(), bones)?;
        self.commit(&mut scene.set, refits, false)
    }

    /// Puts it there for the whole step, without its passing anything on the way, as for a respawn.
    /// That begins its next [`life`](Hitbox#structfield.life).
    ///
    /// # Errors
    /// As [`pose`](Self::pose).
    pub fn teleport<T, B: Copy + Into<BoneTransform>>(
        &mut self,
        scene: &mut Scene<T>,
        root: impl Into<BoneTransform>,
        bones: &[B],
    ) -> Result<()> {
        let refits = self.stage(root.into(), bones)?;
        self.commit(&mut scene.set, refits, true)
    }

    /// Gives it another rig from when it is next posed, such as a shorter capsule for a crouch. Its
    /// colliders keep their ids, data and layers.
    ///
    /// # Errors
    /// If the rig has another number of hitboxes.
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
        self.hitboxes.iter_mut().for_each(|placed| placed.scale = None);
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

    /// Removes its colliders.
    pub fn despawn<T>(self, scene: &mut Scene<T>) {
        self.colliders().for_each(|id| _ = scene.remove(id));
    }

    /// Whose hitboxes they are.
    pub fn owner(&self) -> OwnerId {
        self.owner
    }

    /// Its rig.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// Its colliders, in the order of the rig's hitboxes.
    pub fn colliders(&self) -> impl ExactSizeIterator<Item = ColliderId> + '_ {
        self.hitboxes.iter().map(|placed| placed.id)
    }

    /// Checks everything, and works out each pose. It gives the shapes that must change.
    #[inline]
    fn stage<B: Copy + Into<BoneTransform>>(
        &mut self,
        root: BoneTransform,
        bones: &[B],
    ) -> Result<Vec<Refit>> {
        let count = bones.len();
        check::that(
            count == self.rig.bone_count(),
            "the number of bones",
            count as f64,
            "the number that the rig has",
        )?;
        let root = root
            .split()
            .and_then(ScaledPose::checked)
            .map_err(|fault| Error::Bone { bone: None, fault })?;
        let (root, mut refits) =
            (Some(&root).filter(|root| **root != ScaledPose::IDENTITY), Vec::new());
        for (index, (hitbox, placed)) in
            self.rig.hitboxes().iter().zip(&mut self.hitboxes).enumerate()
        {
            let mut place = || -> Result<Pose, Fault> {
                let mut bone = bones[hitbox.bone].into().split()?;
                if let Some(root) = root {
                    bone = root.then(&bone)?;
                }
                let (scale, mut offset) = (rounded(bone.scale), placed.offset);
                if placed.scale != Some(scale) {
                    let shape;
                    (shape, offset) = self.rig.fit(index, scale)?;
                    refits.push(Refit { index, scale, shape, offset });
                }
                let pose = compose(&bone.pose, &offset);
                if check::is_point(pose.translation) { Ok(pose) } else { Err(NOT_FINITE) }
            };
            placed.pose =
                place().map_err(|fault| Error::Bone { bone: Some(hitbox.bone), fault })?;
        }
        Ok(refits)
    }

    fn commit(&mut self, set: &mut ColliderSet, refits: Vec<Refit>, teleports: bool) -> Result<()> {
        self.colliders().find(|&id| set.find(id).is_ok()).ok_or(Error::StaleId)?;
        for Refit { index, scale, shape, offset } in refits {
            let placed = &mut self.hitboxes[index];
            (placed.scale, placed.offset) = (Some(scale), offset);
            if let Ok(slot) = set.find(placed.id) {
                let own = &self.rig.hitboxes()[index];
                set.set_hitbox(placed.id, set.hitbox(slot).map(|hitbox| own.ranking(hitbox)))?;
                set.set_shape(placed.id, shape)?;
            }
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
