//! A 2D rectangle.

use glam::Vec2;

use crate::base::check;
use crate::base::error::Result;

/// An axis-aligned rectangle, including its edges. A rectangle overlaps nothing if its `min`
/// exceeds its `max`, or if it is not finite or is beyond the [limits](crate::limits).
///
/// ```
/// use hitsense::{Vec2, overlap::Rect};
///
/// let tile = Rect::from_center_size(Vec2::splat(0.5), Vec2::ONE);
/// assert_eq!(tile, Rect::from_min_max(Vec2::ZERO, Vec2::ONE));
/// assert!(tile.overlaps(&Rect::from_min_max(Vec2::X, Vec2::splat(2.0)))); // they share an edge
/// ```
#[doc(alias("FBox2D", "Rect2"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rect {
    /// The lowest corner.
    pub min: Vec2,
    /// The highest corner.
    pub max: Vec2,
}

impl Rect {
    /// The rectangle between two corners.
    pub const fn from_min_max(min: Vec2, max: Vec2) -> Self {
        Self { min, max }
    }

    /// The rectangle with this centre, and this full width and height.
    pub fn from_center_size(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size * 0.5, max: center + size * 0.5 }
    }

    /// The middle.
    pub fn center(&self) -> Vec2 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The whole width and height.
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    /// Whether `point` is in it or on its edge.
    pub fn contains(&self, point: Vec2) -> bool {
        self.overlaps(&Self::from_min_max(point, point))
    }

    /// Whether the two share any point.
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
            && self.validate().and(other.validate()).is_ok()
    }

    pub(super) fn validate(&self) -> Result<()> {
        check::point("a rectangle's corner", self.min.extend(0.0))
            .and(check::point("a rectangle's corner", self.max.extend(0.0)))?;
        check::that(
            self.min.cmple(self.max).all(),
            "a rectangle's size",
            self.size().min_element(),
            "zero or more",
        )
    }
}
