//! The watertight ray-triangle test.

use glam::DVec3;

use super::convex_hit::{ConvexHit, reaches};
use crate::geometry::hit::Face;

/// A segment prepared for the watertight triangle test of Woop, Benthin and Wald.
///
/// Space is sheared so that the segment runs along an axis. A vertex lands on the same 2D point
/// whichever triangle it is in, so neighbours agree exactly about which side of an edge is met.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShearedRay {
    from: DVec3,
    delta: DVec3,
    /// The two axes across the segment, then the one that it runs most along.
    axes: [Axis; 3],
    /// How far the segment moves along each cross axis, and what fraction of it passes, for each
    /// metre along the main axis.
    slopes: [f64; 3],
}

/// An index that needs no bounds check.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Axis {
    #[default]
    X,
    Y,
    Z,
}

impl Axis {
    /// The two axes across a segment, and then the one that it runs most along: Z, or else Y, or else X.
    #[inline(always)]
    pub fn order(along_z: bool, along_y: bool) -> [Self; 3] {
        use Axis::{X, Y, Z};
        [[Y, Z, X], [Z, X, Y], [X, Y, Z], [X, Y, Z]]
            [2 * usize::from(along_z) + usize::from(along_y)]
    }
}

impl ShearedRay {
    #[inline(always)]
    fn axes(&self) -> [usize; 3] {
        [self.axes[0] as usize, self.axes[1] as usize, self.axes[2] as usize]
    }

    /// `None` for a segment of no length, which crosses nothing.
    #[inline(always)]
    pub fn new(from: DVec3, delta: DVec3) -> Option<Self> {
        let size = delta.abs();
        let axes = Axis::order((size.z > size.x) & (size.z > size.y), size.y > size.x);
        let steps = delta.to_array();
        let inverse = 1.0 / steps[axes[2] as usize];
        let slopes =
            [steps[axes[0] as usize] * inverse, steps[axes[1] as usize] * inverse, inverse];
        inverse.is_finite().then_some(Self { from, delta, axes, slopes })
    }

    /// Both sides count. A triangle with no area, or seen edge on, is never met.
    #[inline(always)]
    pub fn triangle(&self, corners: [DVec3; 3]) -> Option<ConvexHit> {
        let shear = |corner: DVec3| {
            let offset = (corner - self.from).to_array();
            let [x, y, z] = self.axes();
            let depth = offset[z];
            DVec3::new(
                offset[x] - self.slopes[0] * depth,
                offset[y] - self.slopes[1] * depth,
                depth,
            )
        };
        let (a, b, c) = (shear(corners[0]), shear(corners[1]), shear(corners[2]));
        let areas = DVec3::new(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        let total = areas.element_sum();
        let within = areas.cmpge(DVec3::ZERO).all() | areas.cmple(DVec3::ZERO).all();
        let fraction = areas.dot(DVec3::new(a.z, b.z, c.z)) / total * self.slopes[2];
        if !(within & (fraction >= 0.0) & reaches(fraction)) {
            return None;
        }
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let facing = normal.dot(self.delta);
        let (normal, face) =
            if facing > 0.0 { (-normal, Face::Back) } else { (normal, Face::Front) };
        // Adding zero turns a negative zero positive, so that fractions order by their bits.
        (normal != DVec3::ZERO).then_some(ConvexHit::new(fraction + 0.0, normal, face))
    }
}
