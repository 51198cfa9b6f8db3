//! One shape in one place, and the questions that it answers.

use core::ops::ControlFlow;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::Shape;

use super::aabb::DAabb;
use super::distance::shapes;
use super::hit::{Face, Hit};
use super::motion::Motion;
use super::path::RigidPath;
use super::ray::crossings::CrossingWalk;
use super::ray::local_ray::{self, LocalRay, SubShapeHit};
use super::ray::{Ray, leaving, seams};
use super::shape::sub_shape::{bounds_at, local_bounds};
use super::shape::wireframe;
use super::span::Span;
use super::sweep::Sweep;
use super::sweep::contact::Contact;
use super::sweep::swept_capsule::SweptCapsule;
use super::transform::DTransform;
use crate::base::check;
use crate::base::draw::Draw;
use crate::base::error::Result;
use crate::base::tolerance::{SEAM, TOUCH};

/// A parry shape, how it moves in this step, and the id that its world knows it by.
///
/// Triangles, meshes and height fields are two-sided surfaces with no inside, watertight within
/// one shape. Everything else is solid, a [`SolidMesh`](crate::SolidMesh) too, and a compound or a block of voxels is the union of its
/// parts. A collider with a shape or a pose that is not valid is never hit and overlaps nothing.
///
/// ```
/// use hitsense::{Collider, Pose, Ray, Vec3, parry3d::shape::Cuboid};
///
/// let shape = Cuboid::new(Vec3::splat(0.5));
/// let wall = Collider::new(&shape, Pose::translation(2.0, 0.0, 0.0));
/// let shot = Ray::new(Vec3::ZERO, Vec3::X * 4.0);
/// assert_eq!(wall.cast(&shot).unwrap().point.x, 1.5);
/// assert_eq!(wall.exit(&shot).unwrap().point.x, 2.5);
/// ```
#[doc(alias("UPrimitiveComponent", "CollisionShape3D"))]
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Collider<'a, Id = ()> {
    /// What its world calls it.
    pub id: Id,
    /// The shape, in its own space.
    pub shape: &'a dyn Shape,
    /// Where it is, through the step.
    pub motion: Motion,
}

impl<Id: core::fmt::Debug> core::fmt::Debug for Collider<'_, Id> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("Collider")
            .field("id", &self.id)
            .field("shape", &self.shape.shape_type())
            .field("motion", &self.motion)
            .finish()
    }
}

impl<'a> Collider<'a> {
    /// A shape at a [`Pose`](crate::Pose) or on a [`Motion`].
    #[inline]
    pub fn new(shape: &'a dyn Shape, motion: impl Into<Motion>) -> Self {
        Self { id: (), shape, motion: motion.into() }
    }
}

impl<'a, Id: Copy> Collider<'a, Id> {
    /// The same collider under another id.
    #[inline]
    pub fn with_id<Other>(self, id: Other) -> Collider<'a, Other> {
        Collider { id, shape: self.shape, motion: self.motion }
    }

    /// Where `ray` first meets the collider. One that starts inside a solid hits at fraction 0.
    pub fn cast(&self, ray: &Ray) -> Option<Hit<Id>> {
        let own = self.with_id(());
        let ray = &own.plain_ray(ray);
        Some(seams::expose(own.first(ray)?, ray, |ray| own.first(ray)).with_id(self.id))
    }

    /// Gives every hit of `ray` on the collider, in order: each entry to a solid and each crossing
    /// of a triangle. Triangles that meet just where the ray crosses them give one hit.
    pub fn each_hit(&self, ray: &Ray, mut found: impl FnMut(Hit<Id>) -> ControlFlow<()>) {
        let own = self.with_id(());
        let ray = &own.plain_ray(ray);
        own.each_entry(ray, &mut |hit| {
            found(seams::expose(hit, ray, |ray| own.first(ray)).with_id(self.id))
        });
    }

    /// Where `ray` first leaves the collider: the far side of a solid, or the back of a triangle.
    /// The normal faces the ray, so it points into the solid.
    pub fn exit(&self, ray: &Ray) -> Option<Hit<Id>> {
        let mut exit = None;
        let own = self.with_id(());
        own.walk(&own.plain_ray(ray), &mut |hit, _| {
            exit = (hit.face == Face::Back).then(|| hit.with_id(self.id));
            if exit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        exit
    }

    /// Where `sweep` first touches the collider. One that starts touching hits at fraction 0.
    pub fn sweep(&self, sweep: &Sweep) -> Option<Hit<Id>> {
        Some(self.contact(&sweep.swept_capsule()?, sweep.span, 1.0)?.hit.with_id(self.id))
    }

    /// The point of the collider, at its end pose, that is nearest to `point`: that point itself
    /// inside a solid. `None` if the point or the collider is not valid, or the shape is empty.
    #[doc(alias("ClosestPoint", "GetClosestPointOnCollision"))]
    pub fn nearest_point(&self, point: Vec3) -> Option<Vec3> {
        let transform = self.end_transform().filter(|_| check::is_point(point))?;
        let nearest = shapes::nearest_point(self.shape, transform.local_point(point.as_dvec3()))?;
        Some(transform.point(nearest).as_vec3())
    }

    /// The gap between two colliders at their end poses: zero if they touch, and infinite if
    /// either is not valid or is empty.
    ///
    /// # Errors
    /// [`UnsupportedPair`](crate::Error::UnsupportedPair), for some custom shapes.
    pub fn distance<Other: Copy>(&self, other: &Collider<Other>) -> Result<f32> {
        Ok(self.gap(other, DAabb::FAR)? as f32)
    }

    /// Whether two colliders touch or overlap at their end poses.
    ///
    /// # Errors
    /// [`UnsupportedPair`](crate::Error::UnsupportedPair), for some custom shapes.
    pub fn overlaps<Other: Copy>(&self, other: &Collider<Other>) -> Result<bool> {
        Ok(self.gap(other, TOUCH)? == 0.0)
    }

    /// A box around everywhere that the collider goes in the step, or `None` if it is not valid or
    /// is empty. A half-space's box is larger than the whole working range.
    pub fn bounds(&self) -> Option<Aabb> {
        self.motion.validate().ok()?;
        let bounds = match self.motion.rest(Span::WHOLE) {
            Some(transform) => bounds_at(self.shape, &transform)?,
            None => self.motion.path(Span::WHOLE).bounds(&local_bounds(self.shape)?),
        };
        bounds.min.cmple(bounds.max).all().then(|| bounds.padded(SEAM).to_aabb())
    }

    /// Draws a wireframe of the collider at its end pose: every triangle of a mesh, and a 20 m
    /// square of a half-space.
    pub fn draw(&self, draw: &mut dyn Draw) {
        if let Some(transform) = self.end_transform() {
            wireframe::draw_shape(self.shape, &transform, draw);
        }
    }

    pub(crate) fn end_transform(&self) -> Option<DTransform> {
        self.motion.validate().ok().map(|()| DTransform::of(&self.motion.end()))
    }

    /// The collider's path during `span`, if its motion is valid.
    pub(crate) fn path(&self, span: Span) -> Option<RigidPath> {
        self.motion.validate().ok().map(|()| self.motion.path(span))
    }

    /// The first contact, up to `limit`, of a swept capsule that travels during `span`.
    pub(crate) fn contact(&self, swept: &SweptCapsule, span: Span, limit: f32) -> Option<Contact> {
        swept.first_contact(self.shape, &self.path(span)?, limit)
    }

    fn gap<Other: Copy>(&self, other: &Collider<Other>, reach: f64) -> Result<f64> {
        match self.end_transform().zip(other.end_transform()) {
            Some((own, transform)) => {
                shapes::distance(self.shape, other.shape, &own.inverse().then(&transform), reach)
            }
            None => Ok(f64::INFINITY),
        }
    }
}

/// These are not generic, so that they are compiled once and not for every id type.
impl Collider<'_> {
    #[inline]
    fn plain_ray(&self, ray: &Ray) -> Ray {
        if !ray.leaving {
            return *ray;
        }
        leaving::plain_ray(ray, &|ray| self.cast(ray), &|()| Some(self.motion))
    }

    /// Gives the entries to solids and the sheets of a plain ray, in order, with edges marked.
    pub(crate) fn each_entry(&self, ray: &Ray, found: &mut dyn FnMut(Hit) -> ControlFlow<()>) {
        self.walk(ray, &mut |hit, is_sheet| {
            let leaves_solid = hit.face == Face::Back && !is_sheet;
            if leaves_solid { ControlFlow::Continue(()) } else { found(hit) }
        });
    }

    /// The first hit of a plain ray, with an [edge](Face::EDGE) marked.
    pub(crate) fn first(&self, ray: &Ray) -> Option<Hit> {
        self.along(ray, |local_ray, hit| match local_ray.cast(self.shape) {
            Some(crossing) => ControlFlow::Break(hit(&crossing)),
            None => ControlFlow::Continue(()),
        })
    }

    /// Gives entries, exits and sheets in order, each with whether it is a sheet.
    pub(crate) fn walk(&self, ray: &Ray, found: &mut dyn FnMut(Hit, bool) -> ControlFlow<()>) {
        let mut walk = CrossingWalk::new(self.shape);
        self.along(ray, |local_ray, hit| {
            walk.along(local_ray, &mut |crossing| found(hit(crossing), crossing.is_sheet))
        });
    }

    /// Gives each chord of `ray`, with the function that turns a crossing on it into a hit.
    fn along<T>(
        &self,
        ray: &Ray,
        mut visit: impl FnMut(&LocalRay, &dyn Fn(&SubShapeHit) -> Hit) -> ControlFlow<T>,
    ) -> Option<T> {
        self.motion.validate().ok().filter(|()| ray.is_valid())?;
        let mut visit = |local_ray: &LocalRay, transform_at: &dyn Fn(f64) -> DTransform| {
            visit(local_ray, &|crossing| {
                let fraction = local_ray.ray_fraction(crossing.entry.fraction);
                local_ray::hit(
                    (),
                    ray,
                    fraction,
                    &transform_at(fraction),
                    &crossing.entry,
                    crossing.part,
                )
            })
        };
        if let Some(transform) = self.motion.rest(ray.span) {
            return visit(&LocalRay::whole(ray, &transform), &|_| transform).break_value();
        }
        let path = self.motion.path(ray.span);
        local_ray::each(ray, self.shape, &path, |local_ray| {
            visit(local_ray, &|time| path.transform(time))
        })
    }
}
