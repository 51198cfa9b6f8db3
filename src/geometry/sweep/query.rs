//! A convex shape to sweep along a motion.

use core::ops::Range;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::shape::{Capsule, Shape};

use super::swept_capsule::SweptCapsule;
use super::swept_shape::SweptShape;
use crate::geometry::motion::Motion;
use crate::geometry::shape::convex::{Convex, validate_capsule};
use crate::geometry::span::Span;

/// A shape cast: a ball or a capsule to sweep along a motion. For any other convex shape, use
/// [`convex`](Self::convex).
///
/// Like a [`Ray`](crate::Ray), a sweep sees every collider at its pose at the end of the step,
/// unless you call [`during`](Self::during).
///
/// ```
/// use hitsense::{Pose, ShapeWorld, SharedShape, Sweep, Vec3};
///
/// let world = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(1.0, 1.0, 1.0))];
/// let grenade = Sweep::ball(Vec3::ZERO, Vec3::X * 10.0, 0.5);
/// let hit = world.sweep(&grenade, &|_| true).unwrap();
/// assert!((hit.fraction - 0.35).abs() < 1e-6);
/// ```
#[doc(alias("ccd", "continuous_collision_detection", "ShapeCast3D"))]
#[derive(Clone, Copy, Debug)]
pub struct Sweep<S = Capsule> {
    pub(crate) shape: S,
    pub(crate) motion: Motion,
    pub(crate) span: Span,
    leaving: bool,
}

impl Sweep {
    /// Sweeps `capsule`, which is given in local space, along `motion`.
    #[inline]
    pub fn capsule(capsule: Capsule, motion: impl Into<Motion>) -> Self {
        Self { shape: capsule, motion: motion.into(), span: Span::END, leaving: false }
    }

    /// Sweeps a ball straight from `from` to `to`.
    #[inline]
    pub fn ball(from: Vec3, to: Vec3, radius: f32) -> Self {
        let motion =
            Motion::about(Pose::from_translation(from), Pose::from_translation(to), Vec3::ZERO);
        Self::capsule(Capsule::new(Vec3::ZERO, Vec3::ZERO, radius), motion)
    }
}

impl<'a> Sweep<&'a dyn Shape> {
    /// Sweeps any convex shape along `motion`. Pass the result to
    /// [`sweep_convex`](crate::ShapeWorld::sweep_convex). A composite shape, such as a mesh, or an
    /// unbounded one hits nothing.
    pub fn convex(shape: &'a dyn Shape, motion: impl Into<Motion>) -> Self {
        Self { shape, motion: motion.into(), span: Span::END, leaving: false }
    }

    pub(crate) fn swept_shape(&self) -> Option<SweptShape<'a>> {
        self.motion.validate().ok().filter(|()| self.span.is_valid())?;
        let mut swept = SweptShape::new(Convex::of(self.shape)?, self.motion.path(Span::WHOLE))?;
        swept.capsule.leaving = self.leaving;
        Some(swept)
    }
}

impl<S> Sweep<S> {
    /// The same sweep, making its whole motion between these two fractions of the step.
    #[must_use]
    #[inline]
    pub fn during(self, span: Range<f32>) -> Self {
        Self { span: Span { start: span.start, end: span.end }, ..self }
    }

    /// The same sweep, but it ignores a surface that it starts on, if it moves along that surface
    /// or away from it. The sweep still hits a solid that it moves into, at fraction 0 if it starts
    /// on that solid.
    ///
    /// A shape is on a surface if it is within the crate's accuracy of it. Anywhere along the
    /// sweep, a contact is also ignored if its penetration never exceeds that accuracy. So a ball
    /// slides over the seams of a floor.
    ///
    /// ```
    /// use hitsense::{Pose, ShapeWorld, SharedShape, Sweep, Vec3};
    ///
    /// let floor = [(Pose::translation(0.0, -1.5, 0.0), SharedShape::cuboid(9.0, 1.0, 9.0))];
    /// let push = |way| floor.sweep(&Sweep::ball(Vec3::ZERO, way, 0.5).leaving(), &|_| true);
    /// assert!(push(Vec3::Y).is_none() && push(Vec3::X).is_none());
    /// assert_eq!(push(-Vec3::Y).unwrap().fraction, 0.0);
    /// ```
    #[must_use]
    pub fn leaving(self) -> Self {
        Self { leaving: true, ..self }
    }

    /// The shape's motion.
    pub fn motion(&self) -> Motion {
        self.motion
    }

    /// The part of the step during which the shape moves. It is `1.0..1.0` unless
    /// [`during`](Self::during) has set it.
    pub fn span(&self) -> Range<f32> {
        self.span.start..self.span.end
    }
}

impl Sweep {
    /// The capsule, in local space. A ball is a capsule of zero length.
    pub fn shape(&self) -> Capsule {
        self.shape
    }

    /// A bounding box around the whole sweep, or `None` if the sweep is not valid.
    pub fn bounds(&self) -> Option<Aabb> {
        Some(self.swept_capsule()?.bounds().to_aabb())
    }

    #[inline(always)]
    pub(crate) fn swept_capsule(&self) -> Option<SweptCapsule> {
        self.is_valid().then(|| self.valid_swept_capsule())
    }

    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        validate_capsule(&self.shape).and(self.motion.validate()).is_ok() && self.span.is_valid()
    }

    #[inline(always)]
    pub(crate) fn valid_swept_capsule(&self) -> SweptCapsule {
        SweptCapsule {
            leaving: self.leaving,
            ..SweptCapsule::new(&self.shape, self.motion.path(Span::WHOLE))
        }
    }
}

impl PartialEq for Sweep {
    fn eq(&self, other: &Self) -> bool {
        let fields = |sweep: &Self| {
            (sweep.shape.segment, sweep.shape.radius, sweep.motion, sweep.span, sweep.leaving)
        };
        fields(self) == fields(other)
    }
}
