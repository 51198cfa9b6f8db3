//! The capsule or the box whose outline is most like that of some points, from every side.
//!
//! A shape that encloses the points would stand out wherever one of them does. This is a least-squares fit to
//! their widths. For given axes either shape's width is linear in its sizes, so only the axes are searched for.

use alloc::vec::Vec;

use glam::{DMat3, DQuat, DVec3};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::extents::{Directions, Extents};
use crate::base::math;
use crate::geometry::transform::basis_of;

/// The shape grows by this many times the fit's root mean square error. A player minds a shot that goes through
/// a shoulder more than one that is given a centimetre.
const GENEROSITY: f64 = 1.0;

/// No size is less than this share of the greatest, so a flat cape still has an inside.
const THINNEST: f64 = 0.02;

/// The search turns the axes by about 28 degrees at first, and by half as much each time down to 0.1 degree.
const HALVINGS: i32 = 9;

/// Turns of one size in a row. This many of the first size make more than the right angle that a box repeats in.
const MOST_TURNS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Capsule,
    Box,
}

#[derive(Clone, Copy)]
struct Fit {
    kind: Kind,
    rotation: DQuat,
    /// A box's half extents, or a capsule's radius and half height.
    sizes: DVec3,
    /// The mean square error.
    error: f64,
}

/// Half the points' width along each direction.
struct Widths(Vec<(DVec3, f64)>);

/// The shape, and where it is among the points.
pub(super) fn fit(directions: &Directions, extents: &Extents) -> (SharedShape, Pose) {
    let each = || directions.0.iter().copied().zip(&extents.0);
    let center = least_squares(each().map(|(way, [low, high])| (way, 0.5 * (low + high))));
    let widths = Widths(each().map(|(way, [low, high])| (way, 0.5 * (high - low))).collect());

    // A cube has no principal axes, and is most often modelled along its bone's own.
    let starts = [widths.principal_axes(), DQuat::IDENTITY];
    let fits =
        [Kind::Capsule, Kind::Box].map(|kind| starts.map(|start| widths.best_near(kind, start)));
    let better = |best: Fit, other: Fit| if other.error < best.error { other } else { best };
    let Fit { kind, rotation, sizes, error } = fits.into_iter().flatten().fold(fits[0][0], better);

    let (margin, thinnest) = (GENEROSITY * math::sqrt(error), THINNEST * sizes.max_element());
    let shape = match kind {
        Kind::Capsule => {
            SharedShape::capsule_y(sizes.y as f32, (sizes.x + margin).max(thinnest) as f32)
        }
        Kind::Box => {
            // A box's mean half width is half the sum of its half extents.
            let half = (sizes + margin / 1.5).max(DVec3::splat(thinnest)).as_vec3();
            SharedShape::cuboid(half.x, half.y, half.z)
        }
    };
    (shape, Pose::from_parts(center.as_vec3(), rotation.normalize().as_quat()))
}

impl Widths {
    /// Y is the direction of the greatest extent, and X that of the greatest across it, by power iteration.
    fn principal_axes(&self) -> DQuat {
        /// Enough to part two axes whose lengths differ by a tenth. The search does the rest.
        const ITERATIONS: usize = 256;

        let spread = self.0.iter().map(|&(way, width)| outer(way * width)).sum::<DMat3>();
        let greatest = |across: DVec3| {
            let length =
                |&(way, width): &(DVec3, f64)| math::flattened(way, across).length() * width;
            let widest = self.0.iter().max_by(|one, other| length(one).total_cmp(&length(other)));
            let start = widest.map_or(DVec3::X, |&(way, _)| way);
            (0..ITERATIONS)
                .fold(start, |axis, _| math::flattened(spread * axis, across).normalize_or(axis))
        };
        let long = greatest(DVec3::ZERO);
        let [y, z, x] = math::view_axes(long, greatest(long));
        DQuat::from_mat3(&DMat3::from_cols(x, y, -z))
    }

    /// A compass search among the rotations near `start`.
    fn best_near(&self, kind: Kind, start: DQuat) -> Fit {
        let mut best = self.fit(kind, start);
        for halving in 0..HALVINGS {
            let tangent = libm::scalbn(0.25, -halving);
            for _ in 0..MOST_TURNS {
                let before = best.error;
                for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                    let turn = DQuat::from_vec4((axis * tangent).extend(1.0));
                    let turned = self.fit(kind, (best.rotation * turn).normalize());
                    best = if turned.error < best.error { turned } else { best };
                }
                if best.error == before {
                    break;
                }
            }
        }
        best
    }

    fn fit(&self, kind: Kind, rotation: DQuat) -> Fit {
        let to_local = basis_of(rotation).transpose();
        let terms = |way: DVec3| match kind {
            Kind::Capsule => DVec3::new(1.0, (to_local * way).y.abs(), 0.0),
            Kind::Box => (to_local * way).abs(),
        };
        let rows = || self.0.iter().map(|&(way, width)| (terms(way), width));
        let sizes = least_squares(rows()).max(DVec3::ZERO);
        let errors = rows().map(|(terms, width)| terms.dot(sizes) - width);
        let error = errors.map(|error| error * error).sum::<f64>() / self.0.len() as f64;
        Fit { kind, rotation, sizes, error }
    }
}

/// The vector whose dot product with each row is nearest to that row's value, by the normal equations.
fn least_squares(rows: impl Iterator<Item = (DVec3, f64)>) -> DVec3 {
    let (mut matrix, mut sum) = (DMat3::ZERO, DVec3::ZERO);
    for (row, value) in rows {
        (matrix, sum) = (matrix + outer(row), sum + row * value);
    }
    // A capsule has no third size.
    if matrix.z_axis.z == 0.0 {
        matrix.z_axis.z = 1.0;
    }
    matrix.inverse() * sum
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}
