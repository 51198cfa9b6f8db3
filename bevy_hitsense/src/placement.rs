//! A transform in the world, which is kept as a rotation and a scale for as long as it is one.
//!
//! Nearly every bone is scaled evenly. Those are composed as quaternions, so a hitbox's pose need not be recovered from
//! a matrix, which would be the larger part of posing it.

use bevy::math::Affine3A;
use bevy::prelude::*;
use hitsense::Pose;
use hitsense::character::BoneTransform;
use hitsense::limits::MAX_COORDINATE;

/// The share by which an exporter's rounding may leave a scale uneven, or a rotation's squared length off 1.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(crate) enum Placement {
    /// A positive scale that is the same along each axis, a rotation, and a translation.
    Similarity(f32, Quat, Vec3A),
    /// Any other matrix, and a translation.
    Affine(Mat3, Vec3),
}

impl Placement {
    /// It has no size, so nothing is there.
    pub const ZERO: Self = Self::Affine(Mat3::ZERO, Vec3::ZERO);

    /// Where `own` is, in a parent that is `above`.
    #[inline(always)]
    pub fn of(own: &Transform, above: Option<&Self>) -> Self {
        let Transform { translation, rotation, scale } = *own;
        // The comparison is strict, so that a scale of zero or less fails it.
        let is_even = (Vec3A::from(scale) - scale.x).abs().cmplt(Vec3A::splat(scale.x * ROUNDING));
        let is_similarity = is_even.all() & is_unit(rotation);
        match above {
            None if is_similarity => Self::Similarity(scale.x, rotation, translation.into()),
            Some(&Self::Similarity(size, turn, origin)) if is_similarity => Self::Similarity(
                size * scale.x,
                turn * rotation,
                origin + turn * (Vec3A::from(translation) * size),
            ),
            None => own.compute_affine().into(),
            Some(above) => (above.affine() * own.compute_affine()).into(),
        }
    }

    #[inline(always)]
    pub fn affine(&self) -> Affine3A {
        match *self {
            Self::Similarity(scale, rotation, translation) => {
                Affine3A { matrix3: Mat3A::from_quat(rotation) * scale, translation }
            }
            Self::Affine(matrix, translation) => {
                Affine3A::from_mat3_translation(matrix, translation)
            }
        }
    }

    #[inline(always)]
    pub fn is_in_range(&self) -> bool {
        let fits = |vector: Vec3A| vector.abs().cmple(Vec3A::splat(MAX_COORDINATE));
        match *self {
            Self::Similarity(scale, _, translation) => {
                fits(translation).all() & (scale <= MAX_COORDINATE)
            }
            Self::Affine(Mat3 { x_axis, y_axis, z_axis }, translation) => {
                [x_axis, y_axis, z_axis, translation].iter().all(|&it| fits(it.into()).all())
            }
        }
    }

    /// The same for a body, with the `pose` that its engine has for it.
    pub fn put_at(&self, pose: Pose) -> Self {
        // avian leaves out a turn of under a tenth of a degree, which is 17 cm to a sniper at 100 m.
        let is_near = |drawn: Quat| (drawn.conjugate() * pose.rotation).xyz().length() < 1e-3;
        if let Self::Similarity(scale, drawn, _) = *self
            && is_unit(pose.rotation)
        {
            let rotation = if is_near(drawn) { drawn } else { pose.rotation };
            return Self::Similarity(scale, rotation, pose.translation.into());
        }
        let own = self.affine();
        let matrix = match split(&own) {
            Some((drawn, _)) if is_near(drawn.rotation) => own.matrix3.into(),
            Some((_, stretch)) => Mat3::from_quat(pose.rotation) * stretch,
            None => Mat3::ZERO,
        };
        Self::Affine(matrix, pose.translation)
    }
}

impl From<Affine3A> for Placement {
    #[inline(always)]
    fn from(affine: Affine3A) -> Self {
        Self::Affine(affine.matrix3.into(), affine.translation.into())
    }
}

impl From<Placement> for BoneTransform {
    #[inline(always)]
    fn from(placement: Placement) -> Self {
        match placement {
            Placement::Similarity(scale, rotation, translation) => {
                Self::new(Pose::from_parts(translation.into(), rotation), Vec3::splat(scale))
            }
            Placement::Affine(..) => placement.affine().into(),
        }
    }
}

#[inline(always)]
fn is_unit(rotation: Quat) -> bool {
    (rotation.length_squared() - 1.0).abs() <= ROUNDING
}

/// Splits a transform into a pose, and the stretch that comes before it. `None` if it has no volume.
///
/// The pose faces exactly where the entity's -Z is drawn, and has its +Y as nearly as it can (the Gram-Schmidt
/// process). So a mirror goes into the stretch, along X.
pub(crate) fn split(transform: &Affine3A) -> Option<(Pose, Mat3)> {
    let matrix = transform.matrix3;
    let z = matrix.z_axis.try_normalize()?;
    let x = matrix.y_axis.cross(z).try_normalize()?;
    let basis = Mat3A::from_cols(x, z.cross(x), z);
    let pose = Pose::from_parts(transform.translation.into(), Quat::from_mat3a(&basis).normalize());
    matrix.x_axis.dot(x).is_normal().then(|| (pose, (basis.transpose() * matrix).into()))
}
