//! The [rough tests](super::rough) for a batch, with one pair of a body and a query in each SIMD lane.
//!
//! They have no branch, and leave few pairs for the exact tests. They allow for rounding as the rough tests do: twice
//! `ROUNDING` times the lengths involved. A sieve only prunes, so it may differ between SIMD levels.

use fearless_simd::{Simd, prelude::*};

use super::body::{Body, ShapeKind};
use super::rough::MovingBall;
use crate::base::tolerance::{ROUNDING, SEAM};

/// The most pairs in a sieve: one for each bit of a `u64`.
pub(super) const PAIRS: usize = 64;

/// A pair is kept as this many rows of four numbers.
const ROWS: usize = 6;

pub(super) struct Sieve {
    rows: [[[f32; 4]; PAIRS]; ROWS],
    len: usize,
}

type Vectors<S> = [<S as Simd>::f32s; 3];

/// Some pairs, in the space of each one's body.
struct PairLanes<S: Simd> {
    kind: S::f32s,
    /// From the middle of the body's corners to the second one. Those are the ends of a capsule, or else of a diagonal.
    half: Vectors<S>,
    /// From there to the middle of the ball's path, and from that to its end.
    offset: Vectors<S>,
    travel: Vectors<S>,
    /// The ball's radius plus the body's, and the most metres by which a test is off.
    radius: S::f32s,
    error: S::f32s,
}

impl Sieve {
    #[inline(always)]
    pub fn new() -> Self {
        Self { rows: [[[0.0; 4]; PAIRS]; ROWS], len: 0 }
    }

    /// Takes one or more pairs, in place of the last ones.
    #[inline(always)]
    pub fn fill<'a>(&mut self, pairs: impl ExactSizeIterator<Item = (&'a Body, MovingBall)>) {
        self.len = pairs.len().clamp(1, PAIRS);
        for (index, (body, ball)) in (0..PAIRS).zip(pairs) {
            let (place, [low, high]) = (body.translation, body.corners);
            self.rows[0][index] = body.rotation.to_array();
            self.rows[1][index] = [place.x, place.y, place.z, low.x];
            self.rows[2][index] = [low.y, low.z, high.x, high.y];
            self.rows[3][index] = [high.z, body.radius, f32::from(body.kind as u8), ball.radius];
            self.rows[4][index] = ball.from.extend(0.0).to_array();
            self.rows[5][index] = ball.delta.extend(0.0).to_array();
        }
    }

    /// A bit for each pair, unless its ball surely misses the box or the sphere around its body's end pose.
    ///
    /// The box gets the separating axis test: its three axes, and the path crossed with each. Rounding moves the path by
    /// less than half of the error. It changes each cross product by less than the other half times the path's length.
    #[cfg_attr(optimized, inline(always))]
    pub fn may_meet<S: Simd>(&self, simd: S) -> u64 {
        let mut missed = 0;
        for first in (0..self.len).step_by(S::f32s::LEN) {
            let PairLanes { half, offset, travel, radius, error, .. } =
                self.lanes::<S>(simd, first);
            // The path is made a little longer on each axis, so that no product below is lost to underflow.
            let (reach, least) = (radius + error, SEAM as f32);
            let length =
                [travel[0].abs() + least, travel[1].abs() + least, travel[2].abs() + least];
            let sides = [half[0].abs() + reach, half[1].abs() + reach, half[2].abs() + reach];
            let (across, sphere) =
                (cross::<S>(offset, travel), dot::<S>(half, half).sqrt() + reach);
            let mut is_apart =
                dot::<S>(across, across).simd_gt(sphere * sphere * dot::<S>(length, length));
            for [x, y, z] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                is_apart |= offset[x].abs().simd_gt(sides[x] + length[x])
                    | across[x].abs().simd_gt(sides[y].mul_add(length[z], sides[z] * length[y]));
            }
            missed |= is_apart.to_bitmask() << first;
        }
        !missed & self.all()
    }

    /// For balls that do not move: the pairs that surely touch, and those that may. It tells what
    /// [`Body::touches_ball`] does, for bodies that are bounded.
    #[cfg_attr(optimized, inline(always))]
    pub fn touching<S: Simd>(&self, simd: S) -> (u64, u64) {
        let (mut hit, mut missed) = (0, 0);
        for first in (0..self.len).step_by(S::f32s::LEN) {
            let PairLanes { kind, half, offset, radius, error, .. } = self.lanes::<S>(simd, first);
            let [x, y, z] = offset;
            let up = (y.abs() - half[1]).max(0.0);
            let of_box = [(x.abs() - half[0]).max(0.0), up, (z.abs() - half[2]).max(0.0)];
            let out = (x.mul_add(x, z * z).sqrt() - half[0]).max(0.0);
            let along = dot::<S>(offset, half) / dot::<S>(half, half).max(f32::MIN_POSITIVE);
            let of_capsule = mul_add::<S>(half, -along.min(1.0).max(-1.0), offset);
            let squared = is::<S>(kind, ShapeKind::Capsule).select(
                dot::<S>(of_capsule, of_capsule),
                is::<S>(kind, ShapeKind::Cylinder)
                    .select(out.mul_add(out, up * up), dot::<S>(of_box, of_box)),
            );
            let is_exact = is::<S>(kind, ShapeKind::Capsule)
                | is::<S>(kind, ShapeKind::Cuboid)
                | is::<S>(kind, ShapeKind::Cylinder)
                | is::<S>(kind, ShapeKind::Brush);
            let (least, most) = ((radius - error).max(0.0), radius + error);
            hit |= (is_exact & squared.simd_lt(least * least)).to_bitmask() << first;
            missed |= squared.simd_gt(most * most).to_bitmask() << first;
        }
        (hit & self.all(), !missed & self.all())
    }

    #[inline(always)]
    fn all(&self) -> u64 {
        u64::MAX >> (PAIRS - self.len)
    }

    #[cfg_attr(optimized, inline(always))]
    fn lanes<S: Simd>(&self, simd: S, first: usize) -> PairLanes<S> {
        let [i, j, k, scalar] = self.columns(simd, 0, first);
        let [x, y, z, low_x] = self.columns(simd, 1, first);
        let [low_y, low_z, high_x, high_y] = self.columns(simd, 2, first);
        let [high_z, rounding, kind, own] = self.columns(simd, 3, first);
        let [from_x, from_y, from_z, _] = self.columns(simd, 4, first);
        let [delta_x, delta_y, delta_z, _] = self.columns(simd, 5, first);

        let (axis, one_half) = ([i, j, k], S::f32s::splat(simd, 0.5));
        let scale = S::f32s::splat(simd, 2.0) / scalar.mul_add(scalar, dot::<S>(axis, axis));
        let (start, delta) = ([from_x - x, from_y - y, from_z - z], [delta_x, delta_y, delta_z]);
        let (low, high) = ([low_x, low_y, low_z], [high_x, high_y, high_z]);
        let half = [(high_x - low_x) * 0.5, (high_y - low_y) * 0.5, (high_z - low_z) * 0.5];
        let [x, y, z] = unturned::<S>((axis, scalar, scale), mul_add::<S>(delta, one_half, start));
        let [u, v, w] = unturned::<S>((axis, scalar, scale), delta);
        let radius = rounding + own;
        let lengths = size::<S>(start) + size::<S>(delta) + size::<S>(low) + size::<S>(high);
        PairLanes {
            kind,
            half,
            offset: [x - (low_x + half[0]), y - (low_y + half[1]), z - (low_z + half[2])],
            travel: [u * 0.5, v * 0.5, w * 0.5],
            radius,
            error: (lengths + radius).mul_add(2.0 * ROUNDING, SEAM as f32),
        }
    }

    /// One row of the pairs from `first` on, transposed so that each of its four numbers fills a vector.
    #[cfg_attr(optimized, inline(always))]
    fn columns<S: Simd>(&self, simd: S, row: usize, first: usize) -> [S::f32s; 4] {
        let lanes = S::f32s::LEN;
        let numbers = self.rows[row][first..first + lanes].as_flattened();
        let (low_even, low_odd) = S::f32s::from_slice(simd, &numbers[..lanes])
            .deinterleave(S::f32s::from_slice(simd, &numbers[lanes..2 * lanes]));
        let (high_even, high_odd) = S::f32s::from_slice(simd, &numbers[2 * lanes..3 * lanes])
            .deinterleave(S::f32s::from_slice(simd, &numbers[3 * lanes..]));
        let ((a, c), (b, d)) = (low_even.deinterleave(high_even), low_odd.deinterleave(high_odd));
        [a, b, c, d]
    }
}

/// Turns `vector` by the inverse of a quaternion. `scale` is two over its squared length.
#[cfg_attr(optimized, inline(always))]
fn unturned<S: Simd>(
    (axis, scalar, scale): (Vectors<S>, S::f32s, S::f32s),
    vector: Vectors<S>,
) -> Vectors<S> {
    let across = cross::<S>(vector, axis);
    mul_add::<S>(mul_add::<S>(across, scalar, cross::<S>(across, axis)), scale, vector)
}

#[cfg_attr(optimized, inline(always))]
fn is<S: Simd>(kinds: S::f32s, kind: ShapeKind) -> S::mask32s {
    kinds.simd_eq(f32::from(kind as u8))
}

#[cfg_attr(optimized, inline(always))]
fn mul_add<S: Simd>([x, y, z]: Vectors<S>, scale: S::f32s, [u, v, w]: Vectors<S>) -> Vectors<S> {
    [x.mul_add(scale, u), y.mul_add(scale, v), z.mul_add(scale, w)]
}

#[cfg_attr(optimized, inline(always))]
fn cross<S: Simd>([x, y, z]: Vectors<S>, [u, v, w]: Vectors<S>) -> Vectors<S> {
    [y.mul_sub(w, z * v), z.mul_sub(u, x * w), x.mul_sub(v, y * u)]
}

#[cfg_attr(optimized, inline(always))]
fn dot<S: Simd>([x, y, z]: Vectors<S>, [u, v, w]: Vectors<S>) -> S::f32s {
    x.mul_add(u, y.mul_add(v, z * w))
}

/// The sum of the magnitudes of the coordinates.
#[cfg_attr(optimized, inline(always))]
fn size<S: Simd>([x, y, z]: Vectors<S>) -> S::f32s {
    x.abs() + y.abs() + z.abs()
}
