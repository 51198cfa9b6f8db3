//! Where a player aims, and how far from there assistance reaches.

use glam::{DMat3, DVec2, DVec3};

use crate::base::angle::Angle;
use crate::base::error::Result;
use crate::base::tolerance::joint_at;
use crate::base::{check, math};
use crate::geometry::eye::Eye;
use crate::world::OwnerId;

/// Radians, about 0.03 degrees. A point is taken this far inside an outline, so that a shot at it hits and does
/// not just graze.
pub(super) const INSET: f64 = 5e-4;

/// Where a player aims, and how far from there [`AimAssist`](super::AimAssist) looks for targets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AimCone {
    pub(super) shooter: OwnerId,
    eye: Eye,
    pub(super) half_angle: Angle,
    range: f32,
    pub(super) lock: Option<OwnerId>,
    pub(super) stickiness: Angle,
    pub(super) search_rays: usize,
    is_flat: bool,
}

impl AimCone {
    /// The cone about the way that `eye` faces, of up to 90 degrees each way and `range` metres. The `shooter`'s
    /// own hitboxes are neither targets nor in the way.
    pub const fn new(shooter: OwnerId, eye: Eye, half_angle: Angle, range: f32) -> Self {
        let stickiness = Angle::degrees(1.0);
        Self {
            shooter,
            eye,
            half_angle,
            range,
            lock: None,
            stickiness,
            search_rays: 256,
            is_flat: false,
        }
    }

    /// Names the present target. While it is in the cone and in sight it stays first, unless another is nearer
    /// to the aim by more than the [`stickiness`](Self::stickiness).
    #[must_use]
    pub const fn locked_on(self, lock: Option<OwnerId>) -> Self {
        Self { lock, ..self }
    }

    /// Sets the angle by which another target must beat the present one, which is 1 degree by default.
    #[must_use]
    pub const fn stickiness(self, stickiness: Angle) -> Self {
        Self { stickiness, ..self }
    }

    /// Sets how many rays search the cone in a world that does not show every shape, which is 256 by default.
    /// Use 0 if all the hitboxes show theirs, as when a scene is joined with an engine's walls.
    #[must_use]
    pub const fn search_rays(self, search_rays: usize) -> Self {
        Self { search_rays, ..self }
    }

    /// Keeps to the plane through the eye that is square to its up, for a 2D game.
    #[must_use]
    pub const fn in_plane(self) -> Self {
        Self { is_flat: true, ..self }
    }

    pub(super) fn checked(&self) -> Result<Cone> {
        let (transform, half_angle) = (self.eye.transform()?, self.half_angle);
        let is_acute = (Angle::ZERO..=Angle::degrees(90.0)).contains(&half_angle);
        check::that(is_acute, "half_angle", half_angle.to_degrees(), "from 0 to 90 degrees")?;
        check::amount("range", self.range).and(check::half_angle("stickiness", self.stickiness))?;
        check::divisions("search_rays", self.search_rays)?;
        let (sine, cosine) = libm::sincos(half_angle.wide());
        Ok(Cone {
            apex: transform.origin,
            axes: transform.basis,
            sine,
            cosine: cosine.max(0.0),
            range: self.range.into(),
            is_flat: self.is_flat,
        })
    }
}

/// A cone that has been checked.
///
/// In *view space* the eye is at the origin, x is the aim, y is right and z is up.
///
/// A *spot* is a direction written as a 2D point, by stereographic projection. The aim is at the origin, and small
/// shapes are not distorted at any angle. A spot's length is the tangent of half its angle from the aim, so a shorter
/// spot is nearer to the aim.
#[derive(Clone, Copy)]
pub(super) struct Cone {
    pub apex: DVec3,
    /// The axes of view space.
    pub axes: DMat3,
    /// The sine and cosine of the half angle.
    pub sine: f64,
    pub cosine: f64,
    pub range: f64,
    pub is_flat: bool,
}

impl Cone {
    #[inline]
    pub fn aim(&self) -> DVec3 {
        self.axes.x_axis
    }

    /// The same cone with another half angle, in radians.
    pub fn narrowed(&self, half_angle: f64) -> Self {
        let (sine, cosine) = math::sin_cos_of_acute(half_angle);
        Self { sine, cosine, ..*self }
    }

    /// The length of the spots on the cone's edge.
    #[inline]
    pub fn rim(&self) -> f64 {
        self.sine / (1.0 + self.cosine)
    }

    /// The spot of a vector from the apex. A vector that is zero or points straight back gets the aim's spot.
    #[inline]
    pub fn spot(&self, offset: DVec3) -> DVec2 {
        let local = self.to_view(offset);
        let local = if self.is_flat { local.with_z(0.0) } else { local };
        let scale = local.length() + local.x;
        if scale > 0.0 { DVec2::new(local.y, local.z) * (1.0 / scale) } else { DVec2::ZERO }
    }

    /// How many metres inside an outline a point is taken, at this distance from the eye.
    #[inline]
    pub fn inset_at(&self, distance: f64) -> f64 {
        (INSET * distance).max(joint_at(self.apex))
    }

    /// The spot of a point on an outline, moved a little toward an `inner` one.
    #[inline]
    pub fn inset(&self, edge: DVec3, inner: DVec3) -> DVec2 {
        let distance = edge.length();
        let metres = self.inset_at(distance);
        // Only the part of the way that is across the line of sight changes the angle.
        let (wanted, whole) = (metres * distance, edge.cross(inner).length());
        self.spot(if wanted < whole { edge + (inner - edge) * (wanted / whole) } else { inner })
    }

    /// The unit direction of a spot.
    #[inline]
    pub fn direction(&self, spot: DVec2) -> DVec3 {
        self.axes * view_direction(spot)
    }

    /// A vector of the world in view space.
    #[inline]
    pub fn to_view(self, vector: DVec3) -> DVec3 {
        self.axes.transpose() * vector
    }
}

/// The unit direction of a spot, in view space.
#[inline]
pub(super) fn view_direction(spot: DVec2) -> DVec3 {
    let scale = 2.0 / (1.0 + spot.length_squared());
    DVec3::new(scale - 1.0, spot.x * scale, spot.y * scale)
}

/// A spot's angle from the aim.
pub(super) fn angle_of(spot: DVec2) -> Angle {
    Angle::radians((2.0 * libm::atan(spot.length())) as f32)
}
