//! Points, spheres and boxes against a frustum.

use glam::{DVec3, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingSphere};
use parry3d::math::Pose;
use smallvec::SmallVec;

use super::oblique;
use super::planes::{Frustum, Plane};
use crate::base::check;
use crate::base::tolerance::{ROUNDING, TOUCH};
use crate::geometry::distance::gjk::{self, DistanceAccuracy};
use crate::geometry::distance::simplex::Simplex;
use crate::geometry::shape::convex::Core;
use crate::geometry::transform::DTransform;

/// Where something is with respect to a frustum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Containment {
    /// Wholly outside, or not valid.
    Outside,
    /// On the boundary, to within rounding, or across it.
    Crossing,
    /// Wholly inside.
    Inside,
}

/// Something to test against a frustum. A point (`Vec3`), an [`Aabb`] and parry's `BoundingSphere`
/// convert to one.
///
/// ```
/// use hitsense::{Pose, Vec3, frustum::Volume};
///
/// let plank = Volume::oriented_box(Pose::rotation(Vec3::Y * 0.5), Vec3::new(2.0, 0.1, 0.2));
/// assert_ne!(plank, Volume::sphere(Vec3::ZERO, 2.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    bounds: Aabb,
    pose: Option<Pose>,
    radius: f32,
}

impl Volume {
    /// A sphere.
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self { radius, ..center.into() }
    }

    /// A box centred on a pose.
    pub fn oriented_box(pose: Pose, half_extents: Vec3) -> Self {
        Self { pose: Some(pose), ..Aabb::new(-half_extents, half_extents).into() }
    }

    /// Its centre, the way from there to three faces of its box, and the radius around that.
    pub(crate) fn rounded_box(&self) -> crate::base::error::Result<(DVec3, [DVec3; 3], f64)> {
        let (Aabb { mins, maxs }, pose) = (self.bounds, self.pose.unwrap_or(Pose::IDENTITY));
        check::points("a volume's corner", &[mins, maxs]).and(check::pose(&pose))?;
        check::amount("a volume's radius", self.radius)?;
        let (half, transform) = ((maxs.as_dvec3() - mins.as_dvec3()) * 0.5, DTransform::of(&pose));
        let least = half.min_element();
        check::that(least >= 0.0, "a volume's half extent", least, "zero or more")?;
        let half_axes = [0, 1, 2].map(|axis| transform.basis.col(axis) * half[axis]);
        Ok((transform.point(mins.as_dvec3() + half), half_axes, self.radius.into()))
    }
}

impl From<Aabb> for Volume {
    #[inline]
    fn from(bounds: Aabb) -> Self {
        Self { bounds, pose: None, radius: 0.0 }
    }
}

impl From<Vec3> for Volume {
    #[inline]
    fn from(point: Vec3) -> Self {
        Aabb::new(point, point).into()
    }
}

impl From<BoundingSphere> for Volume {
    fn from(sphere: BoundingSphere) -> Self {
        Self::sphere(sphere.center, sphere.radius)
    }
}

/// A valid box, grown by the rounding of a plane test on things `magnitude` farther out still, so
/// that the test never rejects what is in view.
#[inline]
pub(super) fn padded(bounds: &Aabb, magnitude: f32) -> Option<[Vec3; 2]> {
    let Aabb { mins, maxs } = *bounds;
    let padding = (mins.abs().max(maxs.abs()).max_element() + magnitude) * ROUNDING;
    (check::is_point(mins) && check::is_point(maxs) && mins.cmple(maxs).all())
        .then(|| [mins - padding, maxs + padding])
}

impl Plane {
    /// How far inside a point is. The SIMD culling adds in the same order, to give the same bits.
    #[inline]
    fn depth(&self, point: Vec3) -> f32 {
        (self.normal.x * point.x + self.normal.y * point.y)
            + (self.normal.z * point.z + self.offset)
    }

    fn seen_from(&self, transform: &DTransform) -> Self {
        let normal = self.normal.as_dvec3();
        let offset = f64::from(self.offset) + normal.dot(transform.origin);
        Self { normal: transform.local_vector(normal).as_vec3(), offset: offset as f32 }
    }
}

impl Frustum {
    /// The fast, conservative test, one plane at a time. It never gives [`Containment::Outside`]
    /// for a volume that is in view. It may give [`Containment::Crossing`] for one that is just
    /// outside an edge or a corner.
    #[doc(alias("TestPlanesAABB", "IntersectBox", "is_position_in_frustum"))]
    pub fn test(&self, volume: impl Into<Volume>) -> Containment {
        self.test_planes(&volume.into()).unwrap_or(Containment::Outside)
    }

    /// The plane test on a box that is padded already.
    pub(crate) fn passes_box(&self, min: Vec3, max: Vec3) -> bool {
        self.planes
            .iter()
            .all(|plane| plane.depth(Vec3::select(plane.normal.cmpge(Vec3::ZERO), max, min)) >= 0.0)
    }

    fn test_planes(&self, volume: &Volume) -> Option<Containment> {
        check::amount("radius", volume.radius).ok()?;
        let (mut planes, mut magnitude) = (self.planes, volume.radius);
        if let Some(pose) = &volume.pose {
            check::pose(pose).ok()?;
            let transform = DTransform::of(pose);
            (planes, magnitude) = (
                planes.map(|plane| plane.seen_from(&transform)),
                pose.translation.abs().max_element(),
            );
        }
        let [min, max] = padded(&volume.bounds, magnitude)?;
        let mut inside = true;
        for plane in planes {
            let high = plane.normal.cmpge(Vec3::ZERO);
            (plane.depth(Vec3::select(high, max, min)) >= -volume.radius).then_some(())?;
            inside &= plane.depth(Vec3::select(high, min, max)) > volume.radius;
        }
        Some(if inside { Containment::Inside } else { Containment::Crossing })
    }

    /// The exact test, with no false positives. It costs more than [`test`](Self::test) only when
    /// that test gives `Crossing`.
    pub fn test_exact(&self, volume: impl Into<Volume>) -> Containment {
        let volume = volume.into();
        let fast = self.test(volume);
        if fast != Containment::Crossing {
            return fast;
        }
        let (min, max) = (volume.bounds.mins.as_dvec3(), volume.bounds.maxs.as_dvec3());
        let transform = volume.pose.as_ref().map_or(DTransform::IDENTITY, DTransform::of);
        let center = (min + max) * 0.5;
        let reach = (max - center).length() + f64::from(volume.radius);
        let mut corners = SmallVec::<[DVec3; 64]>::new();
        if self.oblique {
            let near_volume = (transform.point(center), 2.0 * reach + 1.0);
            oblique::each_edge(&self.equations(), near_volume, &mut |_, ends| corners.extend(ends));
        } else {
            corners.extend(self.corners_up_to(transform.point(center), reach));
        }
        if corners.is_empty() {
            return Containment::Outside;
        }
        corners.iter_mut().for_each(|corner| *corner = transform.local_point(*corner) - center);
        let support = |direction: DVec3| {
            let farther =
                |a: DVec3, b: DVec3| if b.dot(direction) > a.dot(direction) { b } else { a };
            corners.iter().copied().fold(corners[0], farther)
        };
        let core = Core::Cuboid((max - min) * 0.5);
        match gjk::distance(
            &core,
            support,
            |corner| corner,
            DistanceAccuracy::FULL,
            &mut Simplex::default(),
        ) {
            Some(found)
                if support(-found.normal).dot(found.normal) - found.height
                    > f64::from(volume.radius) + TOUCH =>
            {
                Containment::Outside
            }
            _ => Containment::Crossing,
        }
    }
}
