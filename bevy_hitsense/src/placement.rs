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

/// It is a [`Form`], packed into whole vectors. An enum's tag would stall the processor at each copy.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(crate) struct Placement {
    /// The translation, and then a similarity's scale, or else 0.
    origin: Vec4,
    /// The matrix's columns, or a similarity's rotation and then zeros.
    axes: [Vec4; 3],
}

#[derive(Clone, Copy)]
enum Form {
    /// A positive scale that is the same along each axis, a rotation, and a translation.
    Similarity(f32, Quat, Vec3A),
    Affine(Affine3A),
}

impl Placement {
    /// It has no size, so nothing is there.
    pub const ZERO: Self = Self { origin: Vec4::ZERO, axes: [Vec4::ZERO; 3] };

    #[inline(always)]
    fn similarity(scale: f32, rotation: Quat, translation: Vec3A) -> Self {
        // A scale that has underflowed must still mark the form.
        let origin = translation.extend(scale.max(f32::MIN_POSITIVE));
        Self { origin, axes: [rotation.into(), Vec4::ZERO, Vec4::ZERO] }
    }

    #[inline(always)]
    fn form(&self) -> Form {
        let (scale, translation) = (self.origin.w, Vec3A::from_vec4(self.origin));
        if scale > 0.0 {
            return Form::Similarity(scale, Quat::from_vec4(self.axes[0]), translation);
        }
        let [x, y, z] = self.axes.map(Vec3A::from_vec4);
        Form::Affine(Affine3A::from_cols(x, y, z, translation))
    }

    /// Where `own` is, in a parent that is `above`.
    #[inline(always)]
    pub fn of(own: &Transform, above: Option<&Self>) -> Self {
        let Transform { translation, rotation, scale } = *own;
        // The comparison is strict, so that a scale of zero or less fails it.
        let is_even = (Vec3A::from(scale) - scale.x).abs().cmplt(Vec3A::splat(scale.x * ROUNDING));
        let is_similarity = is_even.all() & is_unit(rotation);
        match above.map(Self::form) {
            None if is_similarity => Self::similarity(scale.x, rotation, translation.into()),
            Some(Form::Similarity(size, turn, origin)) if is_similarity => Self::similarity(
                size * scale.x,
                turn * rotation,
                origin + turn * (Vec3A::from(translation) * size),
            ),
            _ => {
                let own = own.compute_affine();
                above.map_or(own, |above| above.affine() * own).into()
            }
        }
    }

    #[inline(always)]
    pub fn affine(&self) -> Affine3A {
        match self.form() {
            Form::Similarity(scale, rotation, translation) => {
                Affine3A { matrix3: Mat3A::from_quat(rotation) * scale, translation }
            }
            Form::Affine(affine) => affine,
        }
    }

    #[inline(always)]
    pub fn is_in_range(&self) -> bool {
        let fits = |vector: Vec4| vector.abs().cmple(Vec4::splat(MAX_COORDINATE));
        let [x, y, z] = self.axes;
        (fits(self.origin) & fits(x) & fits(y) & fits(z)).all()
    }

    /// The same for a body, with the `pose` that its engine has for it.
    pub fn put_at(self, pose: Pose) -> Self {
        // avian leaves out a turn of under a tenth of a degree, which is 17 cm to a sniper at 100 m.
        let is_near = |drawn: Quat| (drawn.conjugate() * pose.rotation).xyz().length() < 1e-3;
        if let Form::Similarity(scale, drawn, _) = self.form()
            && is_unit(pose.rotation)
        {
            let rotation = if is_near(drawn) { drawn } else { pose.rotation };
            return Self::similarity(scale, rotation, pose.translation.into());
        }
        let own = self.affine();
        let matrix = match split(&own) {
            Some((drawn, _)) if is_near(drawn.rotation) => own.matrix3,
            Some((_, stretch)) => (Mat3::from_quat(pose.rotation) * stretch).into(),
            None => Mat3A::ZERO,
        };
        Affine3A { matrix3: matrix, translation: pose.translation.into() }.into()
    }
}

impl From<Affine3A> for Placement {
    #[inline(always)]
    fn from(Affine3A { matrix3, translation }: Affine3A) -> Self {
        let Mat3A { x_axis, y_axis, z_axis } = matrix3;
        let axes = [x_axis.extend(0.0), y_axis.extend(0.0), z_axis.extend(0.0)];
        Self { origin: translation.extend(0.0), axes }
    }
}

impl From<Placement> for BoneTransform {
    #[inline(always)]
    fn from(placement: Placement) -> Self {
        match placement.form() {
            Form::Similarity(scale, rotation, translation) => {
                Self::new(Pose::from_parts(translation.into(), rotation), Vec3::splat(scale))
            }
            Form::Affine(affine) => affine.into(),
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
