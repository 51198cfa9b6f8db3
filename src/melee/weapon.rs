//! A weapon's shape.

use alloc::vec::Vec;

use glam::{DVec3, Mat3, Vec3};
use parry3d::math::Pose;
use parry3d::shape::{Capsule, SharedShape};
use smallvec::SmallVec;

use crate::base::check;
use crate::base::error::Result;
use crate::base::limits::MAX_DIVISIONS;
use crate::base::math;
use crate::geometry::shape::convex::{Convex, Core, validate_capsule};
use crate::geometry::shape::owned_convex::{OwnedConvex, OwnedCore};
use crate::geometry::transform::DTransform;

/// A weapon's shape: one or more convex parts in the weapon's local space. If the first part is a
/// capsule, its first end counts as the hilt. Otherwise the origin is the hilt.
///
/// ```
/// use hitsense::{Vec3, melee::Weapon, parry3d::shape::Capsule};
///
/// let haft = Capsule::new(Vec3::ZERO, Vec3::Y * 0.9, 0.02);
/// let edge = Capsule::new(Vec3::new(0.15, 0.7, 0.0), Vec3::new(0.15, 0.95, 0.0), 0.01);
/// let axe = Weapon::new([haft, edge])?;
/// assert_eq!(axe.part_count(), 2);
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Weapon {
    /// The parts up to the first that is no capsule.
    pub(super) capsules: SmallVec<[Capsule; 2]>,
    /// The parts from the first that is no capsule on.
    pub(super) solids: Vec<(Pose, OwnedConvex)>,
}

/// Where a capsule begins in the weapon's space, and its unit direction.
pub(super) struct Spine {
    pub hilt: DVec3,
    pub axis: DVec3,
}

impl Weapon {
    /// A weapon made of these capsules. A capsule of zero length is a ball, which suits a fist.
    ///
    /// # Errors
    /// If there are none, or one is not valid.
    pub fn new(capsules: impl IntoIterator<Item = Capsule>) -> Result<Self> {
        Self::of_parts(capsules.into_iter().take(MAX_DIVISIONS + 1).collect(), Vec::new())
    }

    /// A weapon of any of parry's bounded convex shapes, each at its pose in the weapon's space.
    ///
    /// ```
    /// use hitsense::{Pose, SharedShape, Vec3, melee::Weapon};
    ///
    /// let haft = (Pose::IDENTITY, SharedShape::capsule(Vec3::ZERO, Vec3::X, 0.02));
    /// let head = (Pose::translation(1.0, 0.0, 0.0), SharedShape::cuboid(0.08, 0.08, 0.15));
    /// assert_eq!(Weapon::of_shapes([haft, head])?.part_count(), 2);
    /// # Ok::<(), hitsense::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are none, or one is not valid or [not convex](crate::Error::NotConvex).
    pub fn of_shapes(shapes: impl IntoIterator<Item = (Pose, SharedShape)>) -> Result<Self> {
        let (mut capsules, mut solids) = (SmallVec::new(), Vec::new());
        for (pose, shape) in shapes.into_iter().take(MAX_DIVISIONS + 1) {
            check::pose(&pose)?;
            let convex = OwnedConvex::of(&*shape)?;
            match convex.core {
                OwnedCore::Segment(a, b) if solids.is_empty() => {
                    let [a, b] =
                        [a, b].map(|end| DTransform::of(&pose).point(end.as_dvec3()).as_vec3());
                    capsules.push(Capsule::new(a, b, convex.radius));
                }
                _ => solids.push((pose, convex)),
            }
        }
        Self::of_parts(capsules, solids)
    }

    pub(super) fn of_parts(
        capsules: SmallVec<[Capsule; 2]>,
        solids: Vec<(Pose, OwnedConvex)>,
    ) -> Result<Self> {
        let count = capsules.len() + solids.len();
        check::at_least_one("the number of capsules", count)?;
        check::divisions("the number of capsules", count)?;
        capsules.iter().try_for_each(validate_capsule)?;
        solids.iter().try_for_each(|(pose, _)| check::pose(pose))?;
        Ok(Self { capsules, solids })
    }

    /// A weapon of one capsule.
    ///
    /// # Errors
    /// If it is not valid.
    pub fn blade(hilt: Vec3, tip: Vec3, radius: f32) -> Result<Self> {
        Self::new([Capsule::new(hilt, tip, radius)])
    }

    /// A blade for use with [`Grip::two_point`](super::Grip::two_point), which sets its length. In
    /// local space, the blade runs from the origin along +X.
    ///
    /// # Errors
    /// If the radius is not valid.
    pub fn two_point(radius: f32) -> Result<Self> {
        Self::blade(Vec3::ZERO, Vec3::X, radius)
    }

    /// A copy of the weapon that is scaled, mirrored or sheared by `matrix`, such as for a giant or
    /// for the other hand. Corners are transformed exactly. Round shapes stay round, so a capsule's
    /// radius grows by the largest scale across it, and a spear that is made longer gets no thicker.
    ///
    /// # Errors
    /// If the matrix is not finite or flattens everything, or a part would be out of range.
    pub fn stretched(&self, matrix: Mat3) -> Result<Self> {
        check::stretch(matrix)?;
        let capsules = self.capsules.iter().map(|capsule| stretch_capsule(capsule, matrix));
        let solids = self.solids.iter().map(|(pose, convex)| {
            let rotation = pose.rotation.normalize();
            let basis = Mat3::from_quat(rotation);
            let (turn, convex) = convex.stretched(basis.transpose() * matrix * basis);
            check::amount("a part's size", convex.reach())?;
            Ok((Pose::from_parts(matrix * pose.translation, rotation * turn), convex))
        });
        Self::of_parts(capsules.collect(), solids.collect::<Result<_>>()?)
    }

    /// How many parts it has.
    pub fn part_count(&self) -> usize {
        self.capsules.len() + self.solids.len()
    }

    /// A part's shape, and its placement if it has a space of its own.
    #[inline]
    pub(super) fn part(&self, part: usize) -> (Convex<'_>, Option<DTransform>) {
        match self.capsules.get(part) {
            Some(Capsule { segment, radius }) => (
                Convex {
                    core: Core::Segment(segment.a.into(), segment.b.into()),
                    radius: (*radius).into(),
                },
                None,
            ),
            None => {
                let (pose, convex) = &self.solids[part - self.capsules.len()];
                (convex.as_convex(), Some(DTransform::of(pose)))
            }
        }
    }

    #[inline]
    pub(super) fn spine(&self, part: usize) -> Spine {
        let (Convex { core: Core::Segment(a, b), .. }, placement) = self.part(part) else {
            return Spine { hilt: DVec3::ZERO, axis: DVec3::X };
        };
        let [hilt, tip] = [a, b].map(|end| placement.map_or(end, |placement| placement.point(end)));
        Spine { hilt, axis: (tip - hilt).try_normalize().unwrap_or(DVec3::X) }
    }

    #[inline]
    pub(super) fn hilt(&self) -> DVec3 {
        self.capsules.first().map_or(DVec3::ZERO, |capsule| capsule.segment.a.into())
    }
}

impl PartialEq for Weapon {
    fn eq(&self, other: &Self) -> bool {
        let fields = |capsule: &Capsule| (capsule.segment, capsule.radius);
        self.capsules.iter().map(fields).eq(other.capsules.iter().map(fields))
            && self.solids == other.solids
    }
}

/// A capsule under a linear map, with a round section that holds the mapped one, and its tips where they are mapped to.
fn stretch_capsule(&Capsule { segment, radius }: &Capsule, matrix: Mat3) -> Capsule {
    let (a, b, matrix) = (segment.a.as_dvec3(), segment.b.as_dvec3(), matrix.as_dmat3());
    let Some(axis) = (b - a).try_normalize() else {
        let widest =
            DVec3::AXES.map(|axis| (matrix * axis).length()).into_iter().fold(0.0, f64::max);
        let center = (matrix * a).as_vec3();
        return Capsule::new(center, center, radius * widest as f32);
    };
    let ((u, v), (way, along)) =
        (axis.any_orthonormal_pair(), (matrix * axis).normalize_and_length());
    let [u, v] = [u, v].map(|side| (matrix * side).reject_from_normalized(way));
    // The section becomes an ellipse, whose longer half axis is the larger singular value of `u` and `v`.
    let (mean, spread) = (u.dot(u) + v.dot(v), u.dot(u) - v.dot(v));
    let across = math::sqrt(0.5 * (mean + libm::hypot(spread, 2.0 * u.dot(v))));
    let outward = (f64::from(radius) * (along - across)).max(-0.5 * along * a.distance(b));
    let [a, b] = [matrix * a - way * outward, matrix * b + way * outward];
    Capsule::new(a.as_vec3(), b.as_vec3(), radius * across as f32)
}
