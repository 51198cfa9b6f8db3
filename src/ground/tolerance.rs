//! Every geometric tolerance, with its unit and its reason.

/// Metres. Shapes this close are touching. It is about the rounding of `f32` inputs ten metres
/// from the origin, so shapes that were placed edge to edge do touch.
pub(crate) const TOUCH: f64 = 1e-6;

/// Metres that [`TOUCH`] widens by with each iteration of a sweep. A usual sweep takes under ten,
/// so it stays tight; a blade that grazes a surface for metres finishes with half a millimetre.
pub(crate) const TOUCH_GROWTH: f64 = 2.5e-8;

/// Metres. Pruning pads a sweep by this, more than [`TOUCH`] can grow to.
pub(crate) const SWEEP_PADDING: f64 = 2e-3;

/// Metres. A distance search stops when its upper and lower bounds are this close: well under
/// [`TOUCH`], and well over `f64` rounding.
pub(crate) const DISTANCE: f64 = 1e-8;

/// Metres. Surfaces of one collider this close along a ray are one: triangles that share an edge,
/// or compound children placed face to face with `f32` poses.
pub(crate) const SEAM: f64 = 2e-5;

/// Metres. A ray bends as a turning body sees it; the chords that stand for it stay this close.
pub(crate) const CHORD: f64 = 2.5e-5;

/// Relative. Bounds the rounding of a short chain of `f32` operations: about eight units in the
/// last place. Whatever prunes in `f32` is padded by this share of the coordinates involved.
pub(crate) const ROUNDING: f32 = 1e-6;

/// Metres. Consecutive rays along one path overlap by at least this, so that a surface exactly at
/// their joint is met by one of them in any engine.
pub(crate) const JOINT: f64 = 1e-4;

/// Radians. Below this a screw's axis is so far away that the path is a straight line to within
/// a ten-millionth of its length.
pub(crate) const SCREW_ANGLE: f64 = 1e-6;

/// Squared length. A quaternion in this range is a rotation that has drifted, and stands for its
/// normalised self. Outside it, it is a mistake.
pub(crate) const ROTATION_LENGTH: core::ops::RangeInclusive<f32> = 0.5..=2.0;

/// How far two rays must overlap, or a point stand off a surface, for `f32` to tell at `position`.
#[inline]
pub(crate) fn joint_at(position: glam::DVec3) -> f64 {
    JOINT + position.abs().max_element() * f64::from(f32::EPSILON) * 2.0
}

/// The sine of the shallowest angle that is allowed for when a distance from a surface is turned
/// into a distance along a ray: about half a degree.
pub(crate) const GLANCING: f64 = 0.01;

/// How far along the unit `direction` a point must be from a surface to be clearly off it.
#[inline]
pub(crate) fn standoff(point: glam::Vec3, normal: glam::Vec3, direction: glam::DVec3) -> f64 {
    joint_at(point.as_dvec3()) / direction.dot(normal.as_dvec3()).abs().max(GLANCING)
}
