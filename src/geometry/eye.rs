//! A place to look from.

use glam::{DMat3, Vec3};

use super::transform::DTransform;
use crate::base::error::Result;
use crate::base::{check, math};

/// Where a camera or a character looks from, and which way.
///
/// The directions need not be unit length or perpendicular. If `up` is zero or parallel to
/// `forward`, an arbitrary direction perpendicular to `forward` is used instead.
///
/// ```
/// use hitsense::{Eye, Vec3};
///
/// let z_up = Eye::new(Vec3::new(0.0, 0.0, 1.7), Vec3::X, Vec3::Z);
/// assert_eq!(z_up.position.z, 1.7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// The eye's position.
    pub position: Vec3,
    /// The direction in which the eye looks.
    pub forward: Vec3,
    /// The eye's up direction.
    pub up: Vec3,
    left_handed: bool,
}

impl Eye {
    /// An eye whose right is `forward x up`, as in a right-handed world.
    pub const fn new(position: Vec3, forward: Vec3, up: Vec3) -> Self {
        Self { position, forward, up, left_handed: false }
    }

    /// The same eye in a left-handed world, where its right is `up x forward`. This only matters
    /// where left and right are told apart: in the order of a frustum's planes or a fan's points.
    #[must_use]
    pub const fn left_handed(self) -> Self {
        Self { left_handed: true, ..self }
    }

    /// The space in which x is forward, y right and z up. It may be a mirror image.
    pub(crate) fn transform(&self) -> Result<DTransform> {
        check::point("the eye's position", self.position)?;
        check::direction("forward", self.forward)?;
        check::point("up", self.up)?;
        let [forward, side, up] = math::view_axes(self.forward.as_dvec3(), self.up.as_dvec3());
        let right = if self.left_handed { -side } else { side };
        Ok(DTransform {
            basis: DMat3::from_cols(forward, right, up),
            origin: self.position.as_dvec3(),
        })
    }
}
