//! What a ray or a sweep finds.

use glam::{DVec3, Vec3};

use super::ray::Ray;
use crate::base::tolerance::accuracy_at;
use crate::base::{check, math};

/// The sine of the shallowest ray that [`Hit::off_surface`] goes back along all the way: about 3 degrees.
const LEAST_RISE: f64 = 0.05;

/// Which side of a surface was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Face {
    /// The outside of a solid, or the side of a triangle from which it winds counter-clockwise.
    Front,
    /// The back of a triangle, or a solid's surface where the ray exits it.
    Back,
    /// Neither side: the query started inside the solid, or already touching it.
    Inside,
    /// The world does not report which side was hit.
    Unknown,
}

/// Where a ray or a sweep hit a collider.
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
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Hit<Id = ()> {
    /// The collider.
    pub id: Id,
    /// How far along the ray or sweep, from 0 to 1.
    pub fraction: f32,
    /// The point on the collider's surface. If the query started [inside](Face::Inside), this is a
    /// point of the collider that the query touches at its start.
    pub point: Vec3,
    /// The unit surface normal, on the side that was hit. For a ray that starts inside, the normal
    /// points back along the ray.
    pub normal: Vec3,
    /// Which side was hit.
    pub face: Face,
    /// The index of the triangle, polyline segment, compound child or voxel that was hit, as parry
    /// numbers them. It is `None` if the shape has no parts, or the world does not report them.
    pub part: Option<u32>,
    /// Whether it may be on a [seam](super::seams), which each world that it goes out through then looks at.
    pub(crate) is_at_edge: bool,
    /// The ray's travel, or zero. At a joint of two sheets, nothing else tells which side it came from.
    pub(crate) approach: Vec3,
}

impl<Id: PartialEq> PartialEq for Hit<Id> {
    fn eq(&self, other: &Self) -> bool {
        let fields = |hit: &Self| (hit.fraction, hit.point, hit.normal, hit.face, hit.part);
        self.id == other.id && fields(self) == fields(other)
    }
}

impl<Id: core::fmt::Debug> core::fmt::Debug for Hit<Id> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("Hit")
            .field("id", &self.id)
            .field("fraction", &self.fraction)
            .field("point", &self.point)
            .field("normal", &self.normal)
            .field("face", &self.face)
            .field("part", &self.part)
            .finish()
    }
}

impl<Id> Hit<Id> {
    /// Makes a hit from the result of an engine's ray cast. Use it when you write an adapter.
    ///
    /// `fraction` is clamped to 0..=1, and the point is computed from it. `normal` is normalised
    /// and flipped to face the ray. If it is zero or not finite, the hit's normal points back along
    /// the ray. The face is [`Face::Inside`] at fraction 0, and otherwise [`Face::Unknown`]. Set
    /// `face` and `part` afterwards if the engine knows more.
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
            is_at_edge: false,
            approach: ray.to - ray.from,
        }
    }

    #[inline(always)]
    pub(crate) fn new(
        id: Id,
        fraction: f32,
        (point, normal): (Vec3, Vec3),
        face: Face,
        part: Option<u32>,
    ) -> Self {
        Self { id, fraction, point, normal, face, part, is_at_edge: false, approach: Vec3::ZERO }
    }

    /// The hit point, moved just off the surface on the side that was hit. The offset is a little
    /// more than the crate's accuracy: 1.5 mm within 1 km of the origin.
    ///
    /// Use it to stay on one side of a sheet (a surface with no thickness). If you put a blast
    /// here, even a floor of one quad shields the room below.
    ///
    /// For a ray's hit, the point is moved along the ray, by at most 3 cm within 1 km of the
    /// origin. So it does not cross another wall at a corner, or where two sheets join.
    ///
    /// ```
    /// use hitsense::{Pose, Ray, RayWorld, SharedShape, Vec3};
    ///
    /// let floor = [(Pose::IDENTITY, SharedShape::triangle(Vec3::X, Vec3::Z, -Vec3::X - Vec3::Z))];
    /// let blast = floor.cast(&Ray::new(Vec3::Y, -Vec3::Y), &|_| true).unwrap().off_surface();
    /// assert!(floor.any_hit(&Ray::new(blast, -Vec3::Y).leaving(), &|_| true));
    /// assert!(!floor.any_hit(&Ray::new(blast, Vec3::ONE), &|_| true));
    /// ```
    pub fn off_surface(&self) -> Vec3 {
        let (point, normal) = (self.point.as_dvec3(), self.normal.as_dvec3());
        let approach = self.approach.as_dvec3().normalize_or_zero();
        // The ray itself was clear, so a step along it crosses no other wall of a corner, as one along the normal may.
        let rise = approach.dot(normal);
        let rise = if rise > 0.0 { rise.max(LEAST_RISE) } else { rise.min(-LEAST_RISE) };
        let slant = math::flattened(approach, normal) / rise;
        (point + (normal + slant) * (1.5 * accuracy_at(point))).as_vec3()
    }

    /// How far `point` is in front of the plane of the surface.
    #[inline]
    pub(crate) fn height_of(&self, point: DVec3) -> f64 {
        (point - self.point.as_dvec3()).dot(self.normal.as_dvec3())
    }

    /// The same hit under another id, for a world that wraps another.
    #[inline]
    pub fn with_id<Other>(self, id: Other) -> Hit<Other> {
        let Self { fraction, point, normal, face, part, is_at_edge, approach, .. } = self;
        Hit { id, fraction, point, normal, face, part, is_at_edge, approach }
    }
}
