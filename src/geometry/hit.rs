//! What a ray or a sweep finds.

use glam::Vec3;

use super::ray::Ray;
use crate::base::{check, math};

/// Which side of a surface was met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Face {
    /// The outside of a solid, or the side of a triangle from which it winds counter-clockwise.
    Front,
    /// The other side of a triangle, or a solid's surface on the way out.
    Back,
    /// None: the query started inside the solid, or already touching it.
    Inside,
    /// The world does not say.
    Unknown,
}

/// Where a ray or a sweep met a collider.
///
/// Hits are ordered by fraction, then by the collider's [`Key`](crate::Key), then by part.
///
/// ```
/// use hitsense::{Face, Pose, Ray, RayWorld, SharedShape, Vec3};
///
/// let world = [(Pose::translation(4.0, 0.0, 0.0), SharedShape::ball(1.0))];
/// let hit = world.cast(&Ray::new(Vec3::ZERO, Vec3::X * 6.0), &|_| true).unwrap();
/// assert_eq!((hit.id, hit.fraction, hit.normal, hit.face), (0, 0.5, -Vec3::X, Face::Front));
/// ```
#[doc(alias("RaycastHit", "FHitResult"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<Id = ()> {
    /// The collider.
    pub id: Id,
    /// How far along the ray or sweep, from 0 to 1.
    pub fraction: f32,
    /// The point on the collider's surface. From [inside](Face::Inside), it is a point in the collider
    /// that the query starts on.
    pub point: Vec3,
    /// The unit normal there, on the side that was met. For a ray that starts inside, it points back
    /// along the ray.
    pub normal: Vec3,
    /// Which side was met.
    pub face: Face,
    /// The index of the triangle, polyline segment, compound child or voxel, as parry numbers
    /// them, where the shape has parts and the world knows.
    pub part: Option<u32>,
}

impl<Id> Hit<Id> {
    /// Makes a hit from what an engine reports, for an adapter.
    ///
    /// The fraction is held to 0..=1 and gives the point. The normal is normalised and turned to
    /// face the ray; a missing one points back along it. The face is [`Face::Inside`] at fraction
    /// 0 and otherwise [`Face::Unknown`]; set `face` and `part` afterwards if the engine knows more.
    pub fn on(ray: &Ray, id: Id, fraction: f32, normal: Vec3) -> Self {
        let ray = if check::is_point(ray.from) && check::is_point(ray.to) {
            *ray
        } else {
            Ray::default()
        };
        let fraction = if fraction > 0.0 { fraction.min(1.0) } else { 0.0 };
        let backward = -ray.delta();
        let normal = normal.as_dvec3().try_normalize().unwrap_or(math::unit_or_any(backward));
        Self {
            id,
            fraction,
            point: ray.point(fraction.into()).as_vec3(),
            normal: if normal.dot(backward) < 0.0 { -normal } else { normal }.as_vec3(),
            face: if fraction == 0.0 { Face::Inside } else { Face::Unknown },
            part: None,
        }
    }

    /// The same hit under another id, for a world that wraps another.
    #[inline]
    pub fn with_id<Other>(self, id: Other) -> Hit<Other> {
        let Self { fraction, point, normal, face, part, .. } = self;
        Hit { id, fraction, point, normal, face, part }
    }
}
