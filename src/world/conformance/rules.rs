//! The solids to check with, the rules, and what a broken one gives.

use glam::Vec3;

use crate::geometry::ray::Ray;

/// A solid box, not rotated, that the world under test must hold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// The box's centre.
    pub center: Vec3,
    /// Half the box's size on each axis.
    pub half_extents: Vec3,
}

/// The boxes to put in the world. They stand in a row along x, deliberately in a different order
/// from this list.
pub const SOLIDS: [Solid; 3] = [
    Solid { center: Vec3::new(8.0, 0.0, 0.0), half_extents: Vec3::new(0.5, 1.0, 2.0) },
    Solid { center: Vec3::new(4.0, 0.0, 0.0), half_extents: Vec3::new(1.0, 1.0, 2.0) },
    Solid { center: Vec3::new(12.0, 0.0, 0.0), half_extents: Vec3::new(0.25, 1.0, 2.0) },
];

/// A rule of the world traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// Different colliders have different keys.
    DistinctKeys,
    /// A ray is a finite segment, and hits nothing beyond its ends.
    FiniteSegment,
    /// The hit is the nearest one that the filter accepts.
    NearestAcceptedHit,
    /// The fraction says how far the hit is from `from` to `to`, and the point agrees with it.
    FractionAndPoint,
    /// The normal is the surface's, has unit length and faces the ray.
    Normals,
    /// A ray that starts inside a solid hits it at fraction 0, with [`Face::Inside`](crate::Face::Inside).
    InsideStarts,
    /// A ray of zero length hits the solids that contain its point, and nothing else.
    ZeroLength,
    /// A ray that is not valid hits nothing.
    InvalidRays,
    /// The provided methods, if they are overridden, agree with `cast`.
    MethodsAgree,
    /// `collider` gives the shape and the pose that rays hit.
    Colliders,
    /// `visit` gives each collider in the box once, and stops when it is told to.
    Visits,
    /// A [leaving](Ray::leaving) ray ignores the surface that it leaves, and hits one that it moves into.
    LeavingRays,
    /// Every query finds a moving collider where it is at that time in the step.
    Motions,
}

/// A broken rule, and the query that showed it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the world breaks the rule {rule:?}: {expected} (from {} to {})", ray.from, ray.to)]
#[non_exhaustive]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// What should have happened.
    pub expected: &'static str,
    /// The ray that was cast. For a query on a box, this is the box's diagonal.
    pub ray: Ray,
}

/// Runs through all three solids, at a slant so that no normal is simply its reverse.
pub(super) const THROUGH: Ray = Ray::new(Vec3::new(0.0, -0.4, -0.8), Vec3::new(16.0, 0.4, 0.8));

pub(super) fn require(
    holds: bool,
    rule: Rule,
    ray: &Ray,
    expected: &'static str,
) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(Violation { rule, expected, ray: *ray }) }
}
