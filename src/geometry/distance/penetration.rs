//! How deep a capsule is in a convex shape, and the ways out of it.
//!
//! Any direction gives a way out: the two shapes are apart once their extents along it are. The least of those is
//! the penetration depth. The others are needed when something else stands in that way.

use glam::DVec3;

use super::closest_points::segment_core;
use super::gjk::{DistanceAccuracy, SeparatingPlane};
use super::half_spaces::HalfSpace;
use super::simplex::Simplex;
use crate::base::math;
use crate::base::tolerance::SAME_SURFACE;
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::hull::Hull;

/// The depth of a capsule whose segment is in the shape's core. It only has to be more than any other.
pub(crate) const BURIED: f64 = f64::MAX;

/// Metres from a core at which its normal is taken: far more than a distance's error, and small beside a face.
const LIFT: f64 = 1e-3;

/// A flat face is found in one or two steps. What a round one still lacks after these, the caller's search mends.
const MAX_DESCENTS: usize = 4;

/// A capsule and a convex shape, in the shape's space.
#[derive(Clone, Copy)]
pub(crate) struct Penetration<'a> {
    pub convex: Convex<'a>,
    pub ends: [DVec3; 2],
    pub radius: f64,
}

impl Penetration<'_> {
    /// Negative if they are apart.
    pub fn depth(&self) -> f64 {
        self.plane_after(DVec3::ZERO)
            .map_or(BURIED, |plane| self.radius + self.convex.radius - plane.distance)
    }

    /// The way out that is square to the shape where the capsule would be after `shift`, unless it is buried there.
    pub fn tangent(&self, shift: DVec3) -> Option<HalfSpace> {
        self.plane_after(shift).map(|plane| self.above(plane.normal, plane.height))
    }

    /// Gives sets of moves that each free the capsule. The least of all moves is in one of them, or nearly.
    pub fn exits(&self, found: &mut dyn FnMut(HalfSpace)) {
        let tangent = self.tangent(DVec3::ZERO);
        tangent.into_iter().for_each(&mut *found);
        match self.convex.core {
            Core::HalfSpace(normal) => found(self.above(normal, 0.0)),
            Core::Opaque(shape) => {
                // It has no support mapping, so only its box has known sides.
                let bounds = shape.compute_local_aabb();
                let core = Core::Hull(Hull::Box([bounds.mins, bounds.maxs]));
                let boxed = Self { convex: Convex { core, radius: 0.0 }, ..*self };
                axes().for_each(|way| found(boxed.exit(way)));
            }
            core => {
                let mut offer = |way: DVec3| {
                    found(self.exit(way));
                    if tangent.is_none() {
                        found(self.exit(self.descend(way)));
                    }
                };
                match core {
                    Core::Triangle([a, b, c]) => {
                        let normal = (b - a).cross(c - a);
                        let sides = [b - a, c - b, a - c].map(|edge| edge.cross(normal));
                        [normal, -normal]
                            .into_iter()
                            .chain(sides)
                            .map(math::unit_or_any)
                            .for_each(&mut offer);
                    }
                    _ => axes().for_each(&mut offer),
                }
                // The capsule's side passes an edge in the direction that is square to both.
                let edges: &[DVec3] = match core {
                    Core::Segment(a, b) => &[b - a],
                    Core::Triangle([a, b, c]) => &[b - a, c - b, a - c],
                    _ => &[],
                };
                for edge in edges {
                    let across = edge.cross(self.ends[1] - self.ends[0]).try_normalize();
                    across.into_iter().flat_map(|way| [way, -way]).for_each(&mut offer);
                }
                match tangent {
                    // These slide round the shape, as a body must that is squeezed between two pillars.
                    Some(HalfSpace { normal, .. }) => ring(normal, 0.5).for_each(offer),
                    None => diagonals().for_each(offer),
                }
            }
        }
    }

    /// The moves that put the capsule beyond the shape along the unit vector `way`.
    fn exit(&self, way: DVec3) -> HalfSpace {
        self.above(way, self.convex.core.support(way).dot(way))
    }

    fn above(&self, normal: DVec3, height: f64) -> HalfSpace {
        let lowest = self.ends[0].dot(normal).min(self.ends[1].dot(normal));
        HalfSpace { normal, offset: height + self.convex.radius + self.radius - lowest }
    }

    /// A shorter way out than `way`: from where that one ends, the shape's normal is never a longer one.
    fn descend(&self, mut way: DVec3) -> DVec3 {
        for _ in 0..MAX_DESCENTS {
            let clear = self.exit(way).offset - self.convex.radius - self.radius + LIFT;
            let Some(plane) = self.plane_after(way * clear) else { break };
            if core::mem::replace(&mut way, plane.normal).dot(way) >= SAME_SURFACE {
                break;
            }
        }
        way
    }

    fn plane_after(&self, shift: DVec3) -> Option<SeparatingPlane> {
        let ends = self.ends.map(|end| end + shift);
        segment_core(&self.convex.core, ends, DistanceAccuracy::FULL, &mut Simplex::default())
    }
}

/// Both ways along each axis.
pub(crate) fn axes() -> impl Iterator<Item = DVec3> {
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}

/// The unit vectors to the corners of a cube.
pub(crate) fn diagonals() -> impl Iterator<Item = DVec3> {
    let corner = DVec3::ONE.normalize();
    DAabb::between(-corner, corner).corners().into_iter()
}

/// Eight unit vectors around the unit `axis`, at this cosine to it.
pub(crate) fn ring(axis: DVec3, cosine: f64) -> impl Iterator<Item = DVec3> {
    let ((across, up), sine) = (axis.any_orthonormal_pair(), math::sqrt(1.0 - cosine * cosine));
    let between = [across + up, across - up].map(|way| way * core::f64::consts::FRAC_1_SQRT_2);
    let sides = [across, up].into_iter().chain(between).flat_map(|way| [way, -way]);
    sides.map(move |side| axis * cosine + side * sine)
}
