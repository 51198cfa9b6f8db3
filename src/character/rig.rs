//! Hitboxes on bones.

use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::{DMat3, Mat3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::bone::{Fault, NOT_FINITE, normalized};
use super::fit::{fit, nothing};
use super::spares::Spares;
use super::stretch::Stretch;
use crate::base::check;
use crate::base::error::{Error, Result};
use crate::base::limits::MAX_DIVISIONS;
use crate::geometry::prepared_shape::PreparedShape;
use crate::world::Hitbox;

/// A shape that is fixed to a bone.
///
/// ```
/// use hitsense::{Pose, SharedShape, character::BoneHitbox};
///
/// let head = BoneHitbox::new(4, SharedShape::ball(0.12)).offset(Pose::translation(0.0, 0.1, 0.0)).rank(1);
/// assert_eq!(head.bone, 4);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BoneHitbox {
    /// The bone's index among the transforms that pose a character.
    pub bone: usize,
    /// Any shape, at the size that it has on a bone of scale 1.
    pub shape: SharedShape,
    /// Where the shape is in the bone's space.
    pub offset: Pose,
    /// The hitbox's [rank](crate::Hitbox#structfield.rank), which decides between hitboxes that
    /// overlap.
    pub rank: i32,
    /// The hitbox's [rank depth](crate::Hitbox::rank_depth) in metres, or `None` for twice its
    /// width.
    pub rank_depth: Option<f32>,
}

impl BoneHitbox {
    /// A hitbox of rank 0, at the bone's origin.
    pub fn new(bone: usize, shape: SharedShape) -> Self {
        Self { bone, shape, offset: Pose::IDENTITY, rank: 0, rank_depth: None }
    }

    /// Sets [`offset`](Self#structfield.offset).
    #[must_use]
    pub fn offset(self, offset: Pose) -> Self {
        Self { offset, ..self }
    }

    /// Sets [`rank`](Self#structfield.rank).
    #[must_use]
    pub fn rank(self, rank: i32) -> Self {
        Self { rank, ..self }
    }

    /// Sets [`rank_depth`](Self#structfield.rank_depth).
    #[must_use]
    pub fn rank_depth(self, metres: f32) -> Self {
        Self { rank_depth: Some(metres), ..self }
    }

    /// `hitbox`, ranked as this one is.
    pub(super) fn ranking(&self, hitbox: Hitbox) -> Hitbox {
        hitbox.rank(self.rank).with_depth(self.rank_depth)
    }
}

/// The hitboxes of one kind of character. Clones share them. The [module](super) has an example.
#[doc(alias("PhysicsAsset", "skeleton", "ragdoll"))]
#[derive(Clone, Debug)]
pub struct Rig {
    bones: usize,
    hitboxes: Arc<[BoneHitbox]>,
    prepared: Arc<[PreparedShape]>,
    /// The shape of a hitbox whose bone has collapsed.
    nothing: PreparedShape,
}

impl Rig {
    /// A rig for a skeleton that has `bones` bones. A hitbox's position in `hitboxes` becomes its
    /// [`index`](crate::Hitbox#structfield.index).
    ///
    /// # Errors
    /// If there are no hitboxes, or too many hitboxes or bones. Also if a hitbox is not valid, or
    /// its bone index is out of range.
    pub fn new(bones: usize, hitboxes: impl IntoIterator<Item = BoneHitbox>) -> Result<Self> {
        let hitboxes: Vec<_> = hitboxes.into_iter().take(MAX_DIVISIONS + 1).collect();
        check::at_least_one("the number of hitboxes", hitboxes.len())?;
        check::divisions("the number of hitboxes", hitboxes.len())?;
        check::divisions("the number of bones", bones)?;
        let prepare = |BoneHitbox { bone, shape, offset, rank_depth, .. }: &BoneHitbox| {
            check::amount("rank_depth", rank_depth.unwrap_or_default())?;
            check::that(
                *bone < bones,
                "a hitbox's bone",
                *bone as f64,
                "less than the number of bones",
            )?;
            check::pose(offset).and_then(|()| PreparedShape::new(shape.clone()))
        };
        let prepared = hitboxes.iter().map(prepare).collect::<Result<_>>()?;
        Ok(Self {
            bones,
            hitboxes: hitboxes.into(),
            prepared,
            nothing: PreparedShape::new(nothing())?,
        })
    }

    /// The number of bone transforms that a character with this rig takes.
    pub fn bone_count(&self) -> usize {
        self.bones
    }

    /// The hitboxes, by their indices.
    pub fn hitboxes(&self) -> &[BoneHitbox] {
        &self.hitboxes
    }

    /// A copy of the rig with every hitbox scaled, mirrored or sheared by `matrix`, in its bone's
    /// space.
    ///
    /// A [`Character`](super::Character) already applies its bones' scale, accurate to one part in
    /// 4,000. Use this method if that is too coarse for a large shape, such as a ship's hull, or to
    /// do the work once for many characters.
    ///
    /// # Errors
    /// If the matrix is not finite or flattens everything, or a resulting shape would be out of
    /// range.
    pub fn stretched(&self, matrix: Mat3) -> Result<Self> {
        check::stretch(matrix)?;
        let hitboxes = self.hitboxes.iter().map(|hitbox| {
            let (shape, offset) = (&hitbox.shape, &normalized(&hitbox.offset));
            let (shape, offset) = fit(shape, offset, matrix.as_dmat3(), &mut Spares::default())
                .ok_or(Error::Bone { bone: Some(hitbox.bone), fault: NOT_FINITE })?;
            Ok(BoneHitbox { shape, offset, ..*hitbox })
        });
        Self::new(self.bones, hitboxes.collect::<Result<Vec<_>>>()?)
    }

    /// A hitbox's shape and offset on a bone with this stretch.
    pub(super) fn fit(
        &self,
        index: usize,
        stretch: Stretch,
        spares: &mut Spares,
    ) -> Result<(PreparedShape, Pose), Fault> {
        let BoneHitbox { shape, offset, .. } = &self.hitboxes[index];
        let offset = normalized(offset);
        let matrix = match stretch {
            Stretch::Collapse => return Ok((self.nothing.clone(), Pose::IDENTITY)),
            Stretch::Scale(Vec3::ONE) => return Ok((self.prepared[index].clone(), offset)),
            Stretch::Scale(scale) => DMat3::from_diagonal(scale.as_dvec3()),
            Stretch::Shear(matrix) => matrix.as_dmat3(),
        };
        let (shape, pose) = fit(shape, &offset, matrix, spares).ok_or(NOT_FINITE)?;
        Ok((PreparedShape::new(shape).or(Err(NOT_FINITE))?, pose))
    }
}
