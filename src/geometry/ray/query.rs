//! The ray that a user casts.

use core::ops::Range;

use glam::{DVec3, Vec3};

use crate::base::check;
use crate::bvh::simd_ray::SimdRay;
use crate::geometry::span::Span;

/// A finite segment to cast, from `from` to `to`.
///
/// By default, a ray sees every collider at its pose at the end of the step. Call
/// [`during`](Self::during) to make the ray travel over a span of time instead. It then hits each
/// moving collider where that collider is as the ray passes.
///
/// ```
/// use hitsense::{Collider, Motion, Pose, Ray, Vec3, parry3d::shape::Ball};
///
/// let (ball, below, above) = (Ball::new(0.5), Pose::translation(5.0, -1.0, 0.0), Pose::translation(5.0, 1.0, 0.0));
/// let jumper = Collider::new(&ball, Motion::about(below, above, Vec3::ZERO));
/// let shot = Ray::new(Vec3::ZERO, Vec3::X * 10.0);
/// assert!(jumper.cast(&shot).is_none());
/// assert!(jumper.cast(&shot.during(0.0..1.0)).is_some());
/// ```
#[doc(alias("RayCast3D", "PhysicsRayQueryParameters3D"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ray {
    /// Where the ray starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    pub(crate) span: Span,
    pub(crate) leaving: bool,
}

impl Ray {
    /// The ray from `from` to `to`. If the two are equal, the ray hits any solid that contains that
    /// point.
    #[inline]
    pub const fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to, span: Span::END, leaving: false }
    }

    /// The same ray, travelling over time: it is at `from` at fraction `span.start` of the step,
    /// and reaches `to` at `span.end`. If the two fractions are equal, the ray sees the world at
    /// that instant.
    #[inline]
    #[must_use]
    pub const fn during(self, span: Range<f32>) -> Self {
        Self { span: Span { start: span.start, end: span.end }, ..self }
    }

    /// The same ray, but it ignores a surface that it starts on, if it moves along that surface or
    /// away from it. The ray still hits a solid that it moves into. A point is on a surface if it
    /// is within the crate's accuracy of it.
    ///
    /// A sheet (a surface with no thickness) has no inside, so a ray that starts on one can leave
    /// to either side. To stay on one side, start from
    /// [`Hit::off_surface`](crate::Hit::off_surface).
    ///
    /// ```
    /// use hitsense::{Pose, Ray, RayWorld, SharedShape, Vec3};
    ///
    /// let floor = [(Pose::translation(0.0, -1.0, 0.0), SharedShape::cuboid(9.0, 1.0, 9.0))];
    /// let blocked = |ray: Ray| floor.any_hit(&ray, &|_| true);
    /// assert!(blocked(Ray::new(Vec3::ZERO, Vec3::ONE)));
    /// assert!(!blocked(Ray::new(Vec3::ZERO, Vec3::ONE).leaving()));
    /// assert!(blocked(Ray::new(Vec3::ZERO, -Vec3::ONE).leaving()));
    /// ```
    #[inline]
    #[must_use]
    pub const fn leaving(self) -> Self {
        Self { leaving: true, ..self }
    }

    /// The part of the step during which the ray travels. It is `1.0..1.0` unless
    /// [`during`](Self::during) has set it.
    #[inline]
    pub const fn span(&self) -> Range<f32> {
        self.span.start..self.span.end
    }

    /// A valid ray, for a BVH.
    #[inline(always)]
    pub(crate) fn simd(&self) -> SimdRay {
        SimdRay::new(self.from, self.to - self.from, Vec3::ZERO)
    }

    /// Whether both ends are finite and within the [`limits`](crate::limits), and the span runs
    /// forward within 0 to 1. A ray that is not valid hits nothing, so an adapter should check this
    /// first.
    #[inline]
    pub fn is_valid(&self) -> bool {
        check::is_point(self.from) & check::is_point(self.to) & self.span.is_valid()
    }

    #[inline(always)]
    pub(crate) fn delta(&self) -> DVec3 {
        self.to.as_dvec3() - self.from.as_dvec3()
    }

    #[inline(always)]
    pub(crate) fn point(&self, fraction: f64) -> DVec3 {
        self.from.as_dvec3() + self.delta() * fraction
    }

    /// The plain part of the ray between two fractions.
    pub(crate) fn part(&self, start: f64, end: f64) -> Self {
        let to = if end == 1.0 { self.to } else { self.point(end).as_vec3() };
        Self::new(self.point(start).as_vec3(), to).during(self.span.at(start)..self.span.at(end))
    }

    /// The part of the ray from `fraction` on.
    pub(crate) fn rest(&self, fraction: f64) -> Self {
        let from = self.point(fraction).as_vec3();
        Self::new(from, self.to).during(self.span.at(fraction)..self.span.end)
    }
}
