//! The result of a ray cast on one convex shape.

use glam::DVec3;

use crate::geometry::hit::Face;

/// A segment's meeting with a convex shape, in the convex shape's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConvexHit {
    pub fraction: f64,
    /// Faces the segment, and may have any length. From inside, it only holds right at the surface.
    pub normal: DVec3,
    pub face: Face,
    /// Whether it enters a solid at an edge, where the face may be buried in a seam.
    pub is_at_edge: bool,
}

impl ConvexHit {
    #[inline(always)]
    pub fn new(fraction: f64, normal: DVec3, face: Face) -> Self {
        Self { fraction, normal, face, is_at_edge: false }
    }

    /// The same entry, marked if it is at an edge.
    #[inline(always)]
    pub fn at_edge_if(self, is_at_edge: impl FnOnce() -> bool) -> Self {
        Self { is_at_edge: self.face == Face::Front && is_at_edge(), ..self }
    }

    /// The entry to a solid that the segment's line is in from `enter` on.
    #[inline(always)]
    pub fn solid(enter: f64, normal: DVec3) -> Option<Self> {
        if enter <= 0.0 {
            Some(Self::new(0.0, normal, Face::Inside))
        } else {
            reaches(enter).then_some(Self::new(enter, normal, Face::Front))
        }
    }
}

/// Whether a fraction is at most 1 once rounded to `f32`. That slack means that of two rays that
/// share an end, one always meets a surface lying exactly there.
#[inline(always)]
pub(super) fn reaches(fraction: f64) -> bool {
    fraction as f32 <= 1.0
}
