//! Planes around all the lines between two polytopes.

use core::hint::select_unpredictable;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::polytope::{MAX_CORNERS, Polytope};
use super::tolerance::CLEAR_OF;
use crate::base::math;

/// Eight round the shaft, and one behind each end.
const SIDES: usize = 10;

/// In a shaft's frame the middle line is the z axis, from zero to its length.
pub(super) struct Shaft {
    origin: DVec3,
    axes: [DVec3; 3],
    pub length: f64,
    /// Between these values of z, nothing touches either end.
    pub gap: [f64; 2],
    /// Each side's coefficients of x, y and z, and its offset.
    sides: [[f64; SIDES]; 4],
}

impl Shaft {
    /// The fit is best if the ends are boxes with an axis along `up`.
    pub fn new(ends: [&Polytope; 2], [origin, target]: [DVec3; 2], up: DVec3) -> Self {
        let [forward, side, up] = math::view_axes(target - origin, up);
        let (length, sides) = (target.distance(origin), [[0.0; SIDES]; 4]);
        let mut shaft = Self { origin, axes: [side, up, forward], length, gap: [0.0; 2], sides };
        let mut near = SmallVec::<[DVec3; MAX_CORNERS + 1]>::new();
        let mut far = SmallVec::<[DVec3; MAX_CORNERS + 1]>::new();
        near.extend(ends[0].points().chain([origin]).map(|point| shaft.local(point)));
        far.extend(ends[1].points().chain([target]).map(|point| shaft.local(point)));

        let round =
            [DVec2::X, DVec2::ONE].into_iter().flat_map(|way| [way, way.perp(), -way, -way.perp()]);
        let round = round.map(|way| {
            // Any slope is sound. This one, through each end's outermost corner, is close to the best.
            let (first, start) = support(&near, way.extend(0.0));
            let (second, end) = support(&far, way.extend(0.0));
            way.extend((first - second) / (end - start).max(0.5 * length).max(CLEAR_OF))
        });
        for (index, normal) in round.chain([DVec3::Z, -DVec3::Z]).enumerate() {
            let offset = support(&near, normal).0.max(support(&far, normal).0) + CLEAR_OF;
            for (row, value) in shaft.sides.iter_mut().zip(normal.extend(offset).to_array()) {
                row[index] = value;
            }
        }
        shaft.gap = [support(&near, DVec3::Z).0 + CLEAR_OF, -support(&far, -DVec3::Z).0 - CLEAR_OF];
        shaft
    }

    #[inline]
    pub fn local(&self, point: DVec3) -> DVec3 {
        let ([x, y, z], offset) = (self.axes, point - self.origin);
        DVec3::new(x.dot(offset), y.dot(offset), z.dot(offset))
    }

    /// More than zero if a point in the shaft's frame is outside one side.
    #[inline(always)]
    fn excess(&self, side: usize, local: DVec3) -> f64 {
        let [x, y, z, offset] = &self.sides;
        x[side] * local.x + y[side] * local.y + z[side] * local.z - offset[side]
    }

    /// A bit for each side that a point is outside, as in Cohen and Sutherland's clipping.
    #[inline(always)]
    pub fn outcode(&self, local: DVec3) -> u32 {
        let mut bits = 0;
        for side in 0..SIDES {
            bits |= u32::from(self.excess(side, local) > 0.0) << side;
        }
        bits
    }

    /// Whether a segment is ever in the shaft, given that no side has both its ends outside.
    #[inline]
    pub fn meets(&self, [start, end]: [DVec3; 2], outcodes: [u32; 2]) -> bool {
        // How far from one end the segment has come inside all the sides that this end is outside.
        let entry = |from: DVec3, to: DVec3, mut outcode: u32| {
            let mut latest: f64 = 0.0;
            while outcode != 0 {
                let side = outcode.trailing_zeros() as usize;
                let before = self.excess(side, from);
                latest = latest.max(before / (before - self.excess(side, to)));
                outcode &= outcode - 1;
            }
            latest
        };
        outcodes.contains(&0)
            || entry(start, end, outcodes[0]) + entry(end, start, outcodes[1]) <= 1.0
    }
}

/// How far some points reach along `way`, and the z of one that reaches so far.
#[inline]
fn support(points: &[DVec3], way: DVec3) -> (f64, f64) {
    let (mut most, mut depth) = (f64::NEG_INFINITY, 0.0);
    for point in points {
        let reach = point.dot(way);
        depth = select_unpredictable(reach > most, point.z, depth);
        most = if reach > most { reach } else { most };
    }
    (most, depth)
}
