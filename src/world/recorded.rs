//! A world that records the queries that go through it.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::ControlFlow;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::Shape;

use super::hitbox::Hitbox;
use super::interval::Interval;
use super::key::Key;
use super::ray_world::RayWorld;
use super::revision::Revision;
use super::shape_world::ShapeWorld;
use super::stamp::Stamp;
use crate::base::check;
use crate::base::draw::{self, Color, Draw};
use crate::base::error::Result;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;

/// Wraps a world and records every query, to see what a system really asked.
///
/// ```
/// use hitsense::{Pose, Ray, RayWorld, Recorded, SharedShape, Vec3};
///
/// let world = Recorded::new([(Pose::translation(4.0, 0.0, 0.0), SharedShape::ball(1.0))]);
/// world.cast(&Ray::new(Vec3::ZERO, Vec3::X * 6.0), &|_| true);
///
/// let mut lines = Vec::new();
/// for query in world.take() {
///     query.draw(&mut |from, to, _color| lines.push((from, to)));
/// }
/// assert_eq!(lines, [(Vec3::ZERO, Vec3::X * 3.0)]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Recorded<W> {
    world: W,
    queries: RefCell<Vec<Query>>,
}

/// One query that a [`Recorded`] world was asked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Query {
    /// A ray cast that asked for hits.
    #[non_exhaustive]
    Cast {
        /// The ray.
        ray: Ray,
        /// The point of the first hit, if there was one.
        hit: Option<Vec3>,
    },
    /// A ray that only asked whether anything was in its way.
    #[non_exhaustive]
    AnyHit {
        /// The ray.
        ray: Ray,
        /// The answer.
        blocked: bool,
    },
    /// A sweep.
    #[non_exhaustive]
    Sweep {
        /// The sweep.
        sweep: Sweep,
        /// The point of the contact, if there was one.
        hit: Option<Vec3>,
    },
    /// A visit, an overlap query, or the sweep of a convex shape.
    #[non_exhaustive]
    Region {
        /// The box that was searched.
        bounds: Aabb,
    },
}

impl Query {
    /// Draws the query. A ray or a sweep is drawn in [`Color::HIT`] if it hit something, and in
    /// [`Color::CLEAR`] if not. A query that was not valid draws nothing.
    pub fn draw(&self, draw: &mut dyn Draw) {
        let color = |met: bool| if met { Color::HIT } else { Color::CLEAR };
        match *self {
            Self::Cast { ray, hit } if ray.is_valid() => {
                draw.line(ray.from, hit.unwrap_or(ray.to), color(hit.is_some()))
            }
            Self::AnyHit { ray, blocked } if ray.is_valid() => {
                draw.line(ray.from, ray.to, color(blocked))
            }
            Self::Sweep { sweep, hit } => {
                if let Some(swept) = sweep.swept_capsule() {
                    swept.draw(draw, color(hit.is_some()));
                }
            }
            Self::Region { bounds }
                if check::is_point(bounds.mins) && check::is_point(bounds.maxs) =>
            {
                let corners =
                    DAabb::between(bounds.mins.as_dvec3(), bounds.maxs.as_dvec3()).corners();
                draw::edges(draw, Color::BOUNDS, &corners.map(|corner| corner.as_vec3()));
            }
            _ => {}
        }
    }
}

impl<W> Recorded<W> {
    /// Starts recording the queries of `world`, which is usually a reference.
    pub fn new(world: W) -> Self {
        Self { world, queries: RefCell::default() }
    }

    /// Removes and returns the queries that have been recorded so far, in the order in which they
    /// were answered.
    pub fn take(&self) -> Vec<Query> {
        self.queries.take()
    }

    /// Stops recording, and returns the wrapped world.
    pub fn into_inner(self) -> W {
        self.world
    }

    fn record(&self, query: Query) {
        self.queries.borrow_mut().push(query);
    }

    fn record_cast<Id: Copy>(&self, ray: &Ray, hit: Option<Hit<Id>>) -> Option<Hit<Id>> {
        self.record(Query::Cast { ray: *ray, hit: hit.map(|hit| hit.point) });
        hit
    }
}

impl<W: RayWorld> RayWorld for Recorded<W> {
    type Id = W::Id;

    fn key(&self, id: W::Id) -> Key {
        self.world.key(id)
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
        self.record_cast(ray, self.world.cast(ray, keep))
    }

    fn any_hit(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> bool {
        let blocked = self.world.any_hit(ray, keep);
        self.record(Query::AnyHit { ray: *ray, blocked });
        blocked
    }

    fn cast_after(
        &self,
        ray: &Ray,
        after: &Hit<W::Id>,
        keep: &dyn Fn(W::Id) -> bool,
    ) -> Option<Hit<W::Id>> {
        self.record_cast(ray, self.world.cast_after(ray, after, keep))
    }

    fn cast_all(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool, hits: &mut Vec<Hit<W::Id>>) {
        self.world.cast_all(ray, keep, hits);
        self.record_cast(ray, hits.first().copied());
    }

    fn intervals(
        &self,
        ray: &Ray,
        keep: &dyn Fn(W::Id) -> bool,
        intervals: &mut Vec<Interval<W::Id>>,
    ) {
        self.world.intervals(ray, keep, intervals);
        self.record_cast(ray, intervals.first().map(|first| first.entry));
    }

    fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, W::Id) -> bool,
        hits: &mut [Option<Hit<W::Id>>],
    ) {
        self.world.cast_batch(rays, keep, hits);
        for (ray, hit) in rays.iter().zip(hits) {
            self.record_cast(ray, *hit);
        }
    }

    fn any_hit_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, W::Id) -> bool,
        blocked: &mut [bool],
    ) {
        self.world.any_hit_batch(rays, keep, blocked);
        for (&ray, &mut blocked) in rays.iter().zip(blocked) {
            self.record(Query::AnyHit { ray, blocked });
        }
    }

    fn plain_ray(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Ray {
        self.world.plain_ray(ray, keep)
    }

    fn motion_of(&self, id: W::Id) -> Option<Motion> {
        self.world.motion_of(id)
    }

    fn hitbox(&self, id: W::Id) -> Option<Hitbox> {
        self.world.hitbox(id)
    }

    fn cast_ranked(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
        self.record_cast(ray, self.world.cast_ranked(ray, keep))
    }

    fn hitbox_at(&self, id: W::Id, fraction: f32) -> Option<Hitbox> {
        self.world.hitbox_at(id, fraction)
    }

    fn shape_of(&self, id: W::Id) -> Option<Collider<'_, W::Id>> {
        self.world.shape_of(id)
    }

    fn carry(&self, point: Vec3, fraction: f32, keep: &dyn Fn(W::Id) -> bool) -> Result<Vec3> {
        self.world.carry(point, fraction, keep)
    }

    fn knows_motion(&self) -> bool {
        self.world.knows_motion()
    }

    fn stamps(&self, found: &mut dyn FnMut(Stamp)) {
        self.world.stamps(found);
    }

    fn is_watertight(&self) -> bool {
        self.world.is_watertight()
    }
}

impl<W: ShapeWorld> ShapeWorld for Recorded<W> {
    fn collider(&self, id: W::Id) -> Option<Collider<'_, W::Id>> {
        self.world.collider(id)
    }

    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, W::Id>) -> ControlFlow<()>) {
        self.record(Query::Region { bounds });
        self.world.visit(bounds, found);
    }

    fn sweep(&self, sweep: &Sweep, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
        let hit = self.world.sweep(sweep, keep);
        self.record(Query::Sweep { sweep: *sweep, hit: hit.map(|hit| hit.point) });
        hit
    }

    fn sweep_batch(
        &self,
        sweeps: &[Sweep],
        keep: &dyn Fn(usize, W::Id) -> bool,
        hits: &mut [Option<Hit<W::Id>>],
    ) {
        self.world.sweep_batch(sweeps, keep, hits);
        for (&sweep, hit) in sweeps.iter().zip(hits) {
            self.record(Query::Sweep { sweep, hit: hit.map(|hit| hit.point) });
        }
    }

    fn sweep_convex(
        &self,
        sweep: &Sweep<&dyn Shape>,
        keep: &dyn Fn(W::Id) -> bool,
    ) -> Option<Hit<W::Id>> {
        let bounds = sweep.swept_shape().map(|swept| swept.capsule.bounds().to_aabb());
        self.record(Query::Region { bounds: bounds.unwrap_or(Aabb::new_invalid()) });
        self.world.sweep_convex(sweep, keep)
    }

    fn id_with_key(&self, key: Key) -> Option<Self::Id> {
        self.world.id_with_key(key)
    }

    fn part_id(&self, id: W::Id, part: u32) -> W::Id {
        self.world.part_id(id, part)
    }

    fn shows_every_shape(&self) -> bool {
        self.world.shows_every_shape()
    }

    fn changes(&self, since: &mut Revision, changed: &mut dyn FnMut(W::Id)) -> bool {
        self.world.changes(since, changed)
    }

    fn overlaps_batch(
        &self,
        probes: &[Collider<'_>],
        keep: &dyn Fn(usize, W::Id) -> bool,
        found: &mut Vec<(usize, W::Id)>,
    ) -> Result<()> {
        for probe in probes {
            self.record(Query::Region { bounds: probe.bounds().unwrap_or(Aabb::new_invalid()) });
        }
        self.world.overlaps_batch(probes, keep, found)
    }

    fn overlaps(
        &self,
        probe: &Collider<'_>,
        keep: &dyn Fn(W::Id) -> bool,
        ids: &mut Vec<W::Id>,
    ) -> Result<()> {
        self.record(Query::Region { bounds: probe.bounds().unwrap_or(Aabb::new_invalid()) });
        self.world.overlaps(probe, keep, ids)
    }
}
