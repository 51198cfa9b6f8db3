//! The tolerances of sure visibility.

use glam::DVec3;

use crate::base::tolerance::accuracy_at;

/// Metres. A corner this near a plane is on it. It is over the `f64` rounding of any coordinate that the
/// crate accepts, and far under anything that `f32` inputs can tell.
pub(super) const ON_PLANE: f64 = 1e-8;

/// Metres. A point this near the line through its neighbours is no corner of a polygon.
pub(super) const STRAIGHT: f64 = 1e-7;

/// Metres by which every occluder is grown at `position`, which shuts T-junctions and the seams between
/// brushes. It is the crate's accuracy: 1 mm up to 1 km from the origin.
#[inline]
pub(super) fn crack_at(position: DVec3) -> f64 {
    accuracy_at(position)
}

/// A cosine between the normals of two edges, which meet at about 41 degrees. A sharper corner is bevelled
/// when it is grown, so that no corner moves by more than three cracks.
pub(super) const SHARP: f64 = -0.75;

/// Cracks. Two holes are merged if that takes in no strip wider than this. It is far over the rounding of
/// edges that lie along one line, and too little to reopen a seam.
pub(super) const MERGE_SLACK: f64 = 0.05;

/// Cracks that an eye or a body is taken to keep from a wall. Without it, rounding would put a sliver of a
/// player's region on the wall's far side.
pub(super) const SKIN: f64 = 2.0;

/// Metres by which a patch's rim must miss a shaft, and the patch its ends. It is far over `f64` rounding.
pub(super) const CLEAR_OF: f64 = 1e-6;

/// Relative to a triangle's size. If a line sees less of its area than this, rounding decides where they cross.
pub(super) const EDGE_ON: f64 = 1e-9;

/// Metres. A line's end that is nearer than this to a crossing may be on either side of it.
pub(super) const SURE_SIDE: f64 = 1e-4;
