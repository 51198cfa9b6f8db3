//! One shape in one place, and the questions that it answers.

use core::ops::ControlFlow;

use glam::{DVec3, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::shape::Shape;

use super::distance::{overlap, shapes};
use super::hit::{Face, Hit};
use super::keyframes::Track;
use super::motion::Motion;
use super::path::RigidPath;
use super::ray::local_ray::{self, LocalRay, SubShapeHit};
use super::ray::surface_walk::SurfaceWalk;
use super::ray::{Ray, leaving};
use super::seams;
use super::shape::bounds::bounds_at;
use super::shape::prepared::{Prepared, ShapeRef};
use super::shape::wireframe;
use super::span::Span;
use super::sweep::Sweep;
use super::sweep::contact::Contact;
use super::sweep::swept_capsule::SweptCapsule;
use super::sweep::swept_shape::{PartFilter, SweepTarget, SweptShape};
use super::transform::DTransform;
use crate::base::check;
use crate::base::draw::Draw;
use crate::base::error::Result;
use crate::base::tolerance::SEAM;

/// A parry shape, its motion in this step, and its id in its world.
///
/// Triangles, meshes and height fields are two-sided surfaces with no inside. A ray cannot leak
/// between the triangles of one shape. Every other shape is solid, including a
/// [`SolidMesh`](crate::SolidMesh). A compound or a voxel shape is the union of its parts.
///
/// If the shape or the pose is not valid, the collider is never hit and overlaps nothing.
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
    /// The collider's id in its world.
    pub id: Id,
    /// The shape, in local space.
    pub shape: &'a dyn Shape,
    /// How the collider moves during the step.
    pub motion: Motion,
    prepared: Option<&'a Prepared>,
    pub(crate) track: Option<Track<'a>>,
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
        Self { id: (), shape, motion: motion.into(), prepared: None, track: None }
    }

    #[inline(always)]
    pub(crate) fn of(ShapeRef { shape, prepared }: ShapeRef<'a>, motion: Motion) -> Self {
        Self { id: (), shape, motion, prepared, track: None }
    }
}

impl<'a, Id: Copy> Collider<'a, Id> {
    /// The same collider under another id.
    #[inline]
    pub fn with_id<Other>(self, id: Other) -> Collider<'a, Other> {
        Collider {
            id,
            shape: self.shape,
            motion: self.motion,
            prepared: self.prepared,
            track: self.track,
        }
    }

    /// The shape, with what is prepared for it unless the game has put another in its place.
    #[inline(always)]
    pub(crate) fn shape_ref(&self) -> ShapeRef<'a> {
        ShapeRef {
            shape: self.shape,
            prepared: self.prepared.filter(|prepared| prepared.is_for(self.shape)),
        }
    }

    /// The first hit of `ray` on the collider. A ray that starts inside a solid hits at fraction 0.
    pub fn cast(&self, ray: &Ray) -> Option<Hit<Id>> {
        let own = self.with_id(());
        let ray = &own.plain_ray(ray);
        Some(seams::settle_ray(own.first(ray)?, ray, &own.caster()).with_id(self.id))
    }

    /// Calls `found` with every hit of `ray` on the collider, in order, until it returns `Break`.
    /// There is a hit wherever the ray enters a solid or crosses a triangle. If the ray crosses an
    /// edge or a corner that several triangles share, that is one hit.
    pub fn each_hit(&self, ray: &Ray, mut found: impl FnMut(Hit<Id>) -> ControlFlow<()>) {
        let own = self.with_id(());
        let ray = &own.plain_ray(ray);
        own.each_entry(ray, 0.0, &mut |hit| {
            found(seams::settle_ray(hit, ray, &own.caster()).with_id(self.id))
        });
    }

    /// Where `ray` first leaves the collider: the far side of a solid, or the back of a triangle.
    /// The normal faces the ray, so it points into the solid.
    pub fn exit(&self, ray: &Ray) -> Option<Hit<Id>> {
        let mut exit = None;
        let own = self.with_id(());
        own.walk(SurfaceWalk::new(own.shape_ref()), &own.plain_ray(ray), &mut |hit, _| {
            exit = (hit.face == Face::Back).then(|| hit.with_id(self.id));
            if exit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        exit
    }

    /// The first contact of `sweep` with the collider. A sweep that starts out touching hits at
    /// fraction 0.
    pub fn sweep(&self, sweep: &Sweep) -> Option<Hit<Id>> {
        let hit = self.contact(&sweep.swept_capsule()?, sweep.span, 1.0)?.hit;
        Some(seams::settle_sweep(hit, sweep.span, &self.with_id(()).caster()).with_id(self.id))
    }

    /// The closest point to `point` on the collider, at its end pose. If `point` is inside a solid,
    /// the result is `point` itself. Returns `None` if the point or the collider is not valid, or
    /// the shape is empty.
    #[doc(alias("ClosestPoint", "GetClosestPointOnCollision"))]
    pub fn nearest_point(&self, point: Vec3) -> Option<Vec3> {
        let transform = self.end_transform().filter(|_| check::is_point(point))?;
        let nearest =
            shapes::nearest_point(self.shape_ref(), transform.local_point(point.as_dvec3()))?;
        Some(transform.point(nearest).as_vec3())
    }

    /// The gap between two colliders at their end poses: zero if they touch, and infinite if
    /// either is not valid or is empty.
    ///
    /// # Errors
    /// [`UnsupportedPair`](crate::Error::UnsupportedPair), for some custom shapes.
    pub fn distance<Other: Copy>(&self, other: &Collider<Other>) -> Result<f32> {
        let gap = |transform| shapes::distance(self.shape_ref(), other.shape_ref(), &transform);
        Ok(self.place_of(other).map_or(Ok(f64::INFINITY), gap)? as f32)
    }

    /// Whether two colliders touch or overlap at their end poses.
    ///
    /// # Errors
    /// [`UnsupportedPair`](crate::Error::UnsupportedPair), for some custom shapes.
    pub fn overlaps<Other: Copy>(&self, other: &Collider<Other>) -> Result<bool> {
        let touch = |transform| overlap::overlaps(self.shape_ref(), other.shape_ref(), &transform);
        self.place_of(other).map_or(Ok(false), touch)
    }

    /// A bounding box around the collider's whole motion in the step, or `None` if the collider is
    /// not valid or is empty. A half-space's box extends beyond the [coordinate
    /// limit](crate::limits::MAX_COORDINATE).
    pub fn bounds(&self) -> Option<Aabb> {
        self.motion.validate().ok()?;
        let bounds = match self.motion.rest(Span::WHOLE) {
            Some(transform) => bounds_at(self.shape, &transform)?,
            None => self.motion.path(Span::WHOLE).bounds(&self.shape_ref().local_bounds()?),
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
    #[inline(always)]
    pub(crate) fn path(&self, span: Span) -> Option<RigidPath> {
        self.motion.validate().ok().map(|()| self.motion.path(span))
    }

    /// The first contact, up to `limit`, of a swept capsule that travels during `span`.
    pub(crate) fn contact(&self, swept: &SweptCapsule, span: Span, limit: f32) -> Option<Contact> {
        swept.first_contact(self.shape_ref(), &self.path(span)?, limit)
    }

    /// Where `other` ends the step, in this collider's space.
    fn place_of<Other: Copy>(&self, other: &Collider<Other>) -> Option<DTransform> {
        Some(self.end_transform()?.inverse().then(&other.end_transform()?))
    }
}

/// These are not generic, so that they are compiled once and not for every id type.
impl Collider<'_> {
    /// Whether `point` is more than `depth` inside at `instant`. It is false for a collider that moves or has
    /// no closed form.
    pub(crate) fn surely_holds(&self, point: DVec3, depth: f64, instant: f32) -> bool {
        let transform =
            self.motion.validate().ok().and_then(|()| self.motion.rest(Span::instant(instant)));
        transform.is_some_and(|transform| {
            shapes::is_deep_in(self.shape_ref(), transform.local_point(point), depth)
        })
    }

    #[inline]
    fn plain_ray(&self, ray: &Ray) -> Ray {
        if !ray.leaving {
            return *ray;
        }
        leaving::plain_ray(ray, &|ray| self.cast(ray), &|()| Some(self.motion))
    }

    /// Gives the entries to solids and the sheets of a plain ray, in order, with edges marked. Those
    /// before the fraction `start` may be left out.
    pub(crate) fn each_entry(
        &self,
        ray: &Ray,
        start: f32,
        found: &mut dyn FnMut(Hit) -> ControlFlow<()>,
    ) {
        let walk = SurfaceWalk::new(self.shape_ref()).resumed_at(start.next_down().into());
        let mut last = (0.0, None);
        self.walk(walk, ray, &mut |mut hit, is_sheet| {
            if hit.face == Face::Back && !is_sheet {
                return ControlFlow::Continue(());
            }
            // Hits are ordered by fraction and then by part. Rounding two fractions to one must not swap them.
            if (hit.fraction, hit.part) < last {
                hit.fraction = last.0.next_up().min(1.0);
            }
            last = (hit.fraction, hit.part);
            found(hit)
        });
    }

    /// The first hit of a plain ray, with an edge marked.
    pub(crate) fn first(&self, ray: &Ray) -> Option<Hit> {
        self.along(ray, |local_ray, hit| match local_ray.cast(self.shape_ref()) {
            Some(crossing) => ControlFlow::Break(hit(&crossing)),
            None => ControlFlow::Continue(()),
        })
    }

    /// Its casts, as those of a world that holds nothing else.
    #[inline(always)]
    fn caster(&self) -> impl Fn(&Ray, &dyn Fn(()) -> bool) -> Option<Hit> {
        |ray, keep| keep(()).then(|| self.first(ray))?
    }

    /// The first contact, up to `limit`, of a shape that travels during `span`, through all the keyframes.
    pub(crate) fn contact_in_pieces(
        &self,
        swept: &SweptShape,
        span: Span,
        limit: f32,
        parts: Option<PartFilter>,
    ) -> Option<Contact> {
        self.pieces(span).find_map(|piece| {
            let shape = piece.collider.shape_ref();
            let target =
                parts.map_or(SweepTarget::Shape(shape), |parts| SweepTarget::Parts(shape, parts));
            let path = piece.collider.motion.path(piece.local);
            if piece.span == span {
                return swept.first_contact(target, &path, limit);
            }
            let (share, mut part) = (span.local(piece.span), *swept);
            part.capsule.path = swept.capsule.path.window(share.start.into(), share.end.into());
            let mut contact =
                (share.start <= limit).then(|| part.first_contact(target, &path, 1.0))??;
            contact.hit.fraction = share.at(contact.hit.fraction.into());
            Some(contact)
        })
    }

    fn walk(
        &self,
        mut walk: SurfaceWalk,
        ray: &Ray,
        found: &mut dyn FnMut(Hit, bool) -> ControlFlow<()>,
    ) {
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
        local_ray::each((ray.from.as_dvec3(), ray.delta()), self.shape_ref(), &path, |local_ray| {
            visit(local_ray, &|time| path.transform(time))
        })
    }
}
