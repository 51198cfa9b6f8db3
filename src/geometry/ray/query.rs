//! The ray that a user casts.

use core::ops::Range;

use glam::{DVec3, Vec3};

use crate::base::check;
use crate::bvh::simd_ray::SimdRay;
use crate::geometry::span::Span;

/// A finite segment to cast, from `from` to `to`.
///
/// A plain ray sees everything at its end pose. One that is given a span with
/// [`during`](Self::during) travels in that time, and meets moving bodies where they then are.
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
    /// The ray from `from` to `to`. If they are equal, it hits the solids that hold the point.
    #[inline]
    pub const fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to, span: Span::END, leaving: false }
    }

    /// The same ray, leaving at fraction `span.start` of the step and arriving at `span.end`.
    /// With the two equal, it sees the world at that instant.
    #[inline]
    #[must_use]
    pub const fn during(self, span: Range<f32>) -> Self {
        Self { span: Span { start: span.start, end: span.end }, ..self }
    }

    /// The same ray, ignoring a surface that it starts on and moves along or away from. It still hits
    /// a solid that it moves into. On a surface means within the crate's accuracy of it.
    ///
    /// A sheet has no inside, so a ray that starts on one leaves to either side. To keep to one side,
    /// start from [`Hit::off_surface`](crate::Hit::off_surface).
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

    /// The part of the step during which the ray travels: `1.0..1.0` for a plain ray.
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
    /// forward within 0 to 1. Any other ray hits nothing; an adapter checks this first.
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
