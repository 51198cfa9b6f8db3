//! Hitboxes on bones, and how each fits a bone's scale.

use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::{DMat3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::bone::{Fault, NOT_FINITE, ScaledPose, check_scale};
use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::tolerance::SAME_SURFACE;
use crate::geometry::prepared_shape::PreparedShape;
use crate::geometry::shape::primitive::Primitive;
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
    /// Its [rank](crate::Hitbox#structfield.rank).
    pub rank: i32,
    /// Its [depth](crate::Hitbox::rank_depth) in metres, or `None` for twice its width.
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
}

/// The sides of the hull that stands for a cylinder or a cone whose round section is scaled unevenly.
const SIDES: u32 = 32;

impl Rig {
    /// A rig for a skeleton of this many bones. A hitbox's place in the list is its
    /// [`index`](crate::Hitbox#structfield.index).
    ///
    /// # Errors
    /// If there are no hitboxes, or too many of them or of bones, or if one is not valid or names a bone
    /// that there is not.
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
        Ok(Self { bones, hitboxes: hitboxes.into(), prepared })
    }

    /// How many transforms pose it.
    pub fn bone_count(&self) -> usize {
        self.bones
    }

    /// The hitboxes, by their indices.
    pub fn hitboxes(&self) -> &[BoneHitbox] {
        &self.hitboxes
    }

    /// A hitbox's shape and offset on a bone of this scale.
    ///
    /// A ball or a capsule stays one, and holds the ellipsoid that an uneven scale would make of it.
    pub(super) fn fit(&self, index: usize, scale: Vec3) -> Result<(PreparedShape, Pose), Fault> {
        let BoneHitbox { shape, offset, .. } = &self.hitboxes[index];
        let offset = ScaledPose { pose: *offset, scale: Vec3::ONE }.checked()?;
        if scale == Vec3::ONE {
            return Ok((self.prepared[index].clone(), offset.pose));
        }
        check_scale(scale)?;
        let matrix = DMat3::from_diagonal(scale.as_dvec3()) * offset.matrix();
        let translation = offset.pose.translation * scale;
        let (shape, pose) = if let Some(Primitive::Capsule(ends, radius)) = Primitive::of(&**shape)
        {
            let [a, b] = ends.map(|end| (matrix * end.as_dvec3()).as_vec3());
            // Along a limb's own axis, a stretch makes it no thicker.
            let along = (b - a).normalize_or_zero().abs().cmpgt(Vec3::splat(SAME_SURFACE as f32));
            let radius = radius * Vec3::select(along, Vec3::ZERO, scale.abs()).max_element();
            (SharedShape::capsule(a, b, radius), Pose::from_translation(translation))
        } else {
            let own = ScaledPose::of(matrix, translation)
                .or(Err("is scaled unevenly across a hitbox's axes"))?;
            let scaled = shape
                .scale_dyn(own.scale, SIDES)
                .ok_or("has a scale that a hitbox's shape cannot take")?;
            (SharedShape(scaled.into()), own.pose)
        };
        Ok((PreparedShape::new(shape).or(Err(NOT_FINITE))?, pose))
    }
}
