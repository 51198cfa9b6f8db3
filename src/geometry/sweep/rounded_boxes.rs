//! Balls, capsules and boxes as one shape, a rounded box, kept in columns for the [lockstep search](super::lockstep).

use fearless_simd::{Simd, prelude::*};
use glam::{DQuat, DVec3};

use crate::base::lanes::{MOST_LANES, Rotations, TINY, Vectors, acute_angle};
use crate::base::tolerance::TOUCH;
use crate::geometry::collider::Collider;
use crate::geometry::motion::Pivot;
use crate::geometry::shape::convex::Core;

/// Where each of a box's numbers is. Its centres are at the start and the end of the step, and so are its rotations.
const HALF: usize = 0;
const RADIUS: usize = 3;
const CENTERS: usize = 4;
const ROTATIONS: usize = 10;
const NUMBERS: usize = 18;

/// A box whose centre moves straight while it turns steadily about that, as a hitbox does.
pub(crate) struct RoundedBox {
    pub half: DVec3,
    pub radius: f64,
    pub centers: [DVec3; 2],
    rotations: [DQuat; 2],
}

impl RoundedBox {
    /// `None` for any other shape or motion, and for a shape that is not valid. The motion is not checked.
    #[inline(always)]
    pub fn of<Id: Copy>(collider: &Collider<Id>) -> Option<Self> {
        let (convex, motion) = (collider.shape_ref().convex()?, &collider.motion);
        let (center, half) = match convex.core {
            Core::Segment(a, b) => ((a + b) * 0.5, (b - a) * 0.5),
            Core::Cuboid(half) => (DVec3::ZERO, half),
            _ => return None,
        };
        let poses = [motion.start(), motion.end()];
        let turns_about_center = poses[0].rotation == poses[1].rotation
            || matches!(motion.pivot(), Pivot::Local(pivot) if center.abs_diff_eq(pivot.into(), 0.1 * TOUCH));
        (turns_about_center && collider.track().is_none()).then_some(())?;
        let mut found = Self {
            half: half.abs(),
            radius: convex.radius,
            centers: [poses[0].translation.into(), poses[1].translation.into()],
            rotations: [poses[0].rotation.as_dquat(), poses[1].rotation.as_dquat()],
        };
        if center != DVec3::ZERO {
            for (place, rotation) in found.centers.iter_mut().zip(found.rotations) {
                *place += rotation.normalize() * center;
            }
        }
        // A slanted segment is a box in a frame of its own.
        if matches!(convex.core, Core::Segment(..))
            && half.cmpne(DVec3::ZERO).bitmask().count_ones() > 1
        {
            let (axis, length) = (half * 1f64.copysign(half.y)).normalize_and_length();
            let turn = DQuat::from_xyzw(axis.z, 0.0, -axis.x, 1.0 + axis.y);
            (found.half, found.rotations) =
                (DVec3::Y * length, found.rotations.map(|it| it * turn));
        }
        Some(found)
    }
}

/// Up to [`MOST_LANES`] boxes.
pub(crate) struct RoundedBoxes {
    columns: [[f64; MOST_LANES]; NUMBERS],
    pub len: usize,
}

/// As many of them as the processor has lanes.
pub(super) struct BoxLanes<S: Simd> {
    pub half: Vectors<S>,
    pub radius: S::f64s,
    pub center: Vectors<S>,
    pub travel: Vectors<S>,
    /// The rotation at time `t` is `cos(half_turn t)` times the first of these and `sin(half_turn t)` times the second.
    pub rotation: [Rotations<S>; 2],
    pub half_turn: S::f64s,
    /// The angular velocity, in the world.
    pub spin: Vectors<S>,
}

impl RoundedBoxes {
    #[inline(always)]
    pub fn new() -> Self {
        Self { columns: [[0.0; MOST_LANES]; NUMBERS], len: 0 }
    }

    /// There must be room.
    #[inline(always)]
    pub fn push(&mut self, RoundedBox { half, radius, centers, rotations }: &RoundedBox) {
        let mut write = |first: usize, numbers: &[f64]| {
            for (column, &number) in self.columns[first..].iter_mut().zip(numbers) {
                column[self.len % MOST_LANES] = number;
            }
        };
        write(HALF, &half.to_array());
        write(RADIUS, &[*radius]);
        for end in 0..2 {
            write(CENTERS + 3 * end, &centers[end].to_array());
            write(ROTATIONS + 4 * end, &rotations[end].to_array());
        }
        self.len += 1;
    }

    /// The boxes from `first` on.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn lanes<S: Simd>(&self, simd: S, first: usize) -> BoxLanes<S> {
        let (start, end) =
            (self.rotation(simd, ROTATIONS, first), self.rotation(simd, ROTATIONS + 4, first));
        let cosine = start.dot(end);
        // It turns the shorter way, and `across` is the part of the end that is square to the start.
        let across = end.plus(start.times(-cosine));
        let sine = across.dot(across).sqrt();
        let across = across.times(S::f64s::splat(simd, 1.0).copysign(cosine) / sine.max(TINY));
        let half_turn = acute_angle::<S>(sine, cosine.abs());
        let axis = across.vector.times(start.scalar) - start.vector.times(across.scalar)
            + start.vector.cross(across.vector);
        let center = self.vector(simd, CENTERS, first);
        BoxLanes {
            half: self.vector(simd, HALF, first),
            radius: self.number(simd, RADIUS, first),
            center,
            travel: self.vector(simd, CENTERS + 3, first) - center,
            rotation: [start, across],
            half_turn,
            spin: axis.times(half_turn * 2.0),
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn number<S: Simd>(&self, simd: S, column: usize, first: usize) -> S::f64s {
        S::f64s::from_slice(simd, &self.columns[column][first..first + S::f64s::LEN])
    }

    #[cfg_attr(optimized, inline(always))]
    fn vector<S: Simd>(&self, simd: S, column: usize, first: usize) -> Vectors<S> {
        Vectors([
            self.number(simd, column, first),
            self.number(simd, column + 1, first),
            self.number(simd, column + 2, first),
        ])
    }

    #[cfg_attr(optimized, inline(always))]
    fn rotation<S: Simd>(&self, simd: S, column: usize, first: usize) -> Rotations<S> {
        let drifted = Rotations {
            vector: self.vector(simd, column, first),
            scalar: self.number(simd, column + 3, first),
        };
        drifted.times(S::f64s::splat(simd, 1.0) / drifted.dot(drifted).sqrt().max(TINY))
    }
}

impl<S: Simd> BoxLanes<S> {
    /// How far along a segment in the box's space it is nearest to the box. Of several such places it gives the first.
    ///
    /// The slope of the squared distance rises along the segment, and is straight between the six places where that
    /// crosses the plane of a face. So its root lies between the last of them where it is negative and the next.
    #[inline(always)]
    pub fn nearest_along(&self, simd: S, from: Vectors<S>, delta: Vectors<S>) -> S::f64s {
        let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
        let first_slope = from.beyond(self.half).dot(delta).min(0.0);
        let last_slope = (from + delta).beyond(self.half).dot(delta);
        let (mut low, mut low_slope, mut high, mut high_slope) =
            (zero, first_slope, one, last_slope);
        for axis in 0..3 {
            let inverse = one / delta.0[axis].abs().max(TINY).copysign(delta.0[axis]);
            for face in [-self.half.0[axis], self.half.0[axis]] {
                let along = ((face - from.0[axis]) * inverse).min(1.0).max(0.0);
                let slope = (from + delta.times(along)).beyond(self.half).dot(delta);
                // Since the slope rises, the places and the slopes can be searched apart, which shortens the wait.
                let falls = slope.simd_lt(0.0);
                low = low.max(falls.select(along, zero));
                low_slope = low_slope.max(falls.select(slope, first_slope));
                high = high.min(falls.select(one, along));
                high_slope = high_slope.min(falls.select(last_slope, slope));
            }
        }
        let (falls, never_rises) = (first_slope.simd_lt(0.0), last_slope.simd_lt(0.0));
        let root = low - (high - low) * low_slope / (high_slope - low_slope).max(TINY);
        falls.select(never_rises.select(one, root), zero)
    }
}
