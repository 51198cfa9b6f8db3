//! A world whose rays skip a heap of bodies.
//!
//! Each ray from a heap would pass most of its hitboxes, so the cost would grow as the square of their
//! number. Here a ray is first tried on the few other colliders, and the world is asked only from there on.

use glam::DVec3;
use smallvec::SmallVec;

use crate::base::math;
use crate::base::tolerance::longest_standoff;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::{Key, RayWorld, ShapeWorld, visit_kept};

/// With more colliders than this around, the world's own tree is quicker than a loop.
const MAX_COLLIDERS: usize = 64;

pub(super) struct Shortlist<'a, W: ?Sized> {
    world: &'a W,
    /// Each with the centre and the radius of a ball around it.
    colliders: SmallVec<[(Collider<'a>, DVec3, f64); MAX_COLLIDERS]>,
}

impl<'a, W: ShapeWorld + ?Sized> Shortlist<'a, W> {
    /// For rays within `bounds` that want only what `keep` accepts. It is `None` if there is too much of
    /// that, or if the world may hold more than it shows.
    pub fn of(world: &'a W, bounds: &DAabb, keep: &dyn Fn(W::Id) -> bool) -> Option<Self> {
        let (mut colliders, mut is_whole) = (SmallVec::new(), world.shows_every_shape());
        visit_kept(world, bounds.to_aabb(), keep, |found| {
            let collider = world.collider(found.id).filter(|_| colliders.len() < MAX_COLLIDERS);
            is_whole &= collider.is_some();
            colliders.extend(collider.and_then(|collider| {
                let bounds = DAabb::of(&collider.bounds()?);
                Some((collider.with_id(()), bounds.center(), bounds.half_extents().length()))
            }));
        });
        is_whole.then_some(Self { world, colliders })
    }
}

impl<W: ShapeWorld + ?Sized> RayWorld for Shortlist<'_, W> {
    type Id = W::Id;

    fn key(&self, id: W::Id) -> Key {
        self.world.key(id)
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
        let ray = &self.plain_ray(ray, keep);
        let (from, delta) = (ray.from.as_dvec3(), ray.delta());
        let near = self.colliders.iter().filter(|(_, center, radius)| {
            ray.point(math::nearest_along(from, delta, *center)).distance(*center) <= *radius
        });
        let first = near.filter_map(|(collider, ..)| collider.first(ray));
        let first = first.map(|hit| f64::from(hit.fraction)).min_by(f64::total_cmp)?;
        let start = (first - longest_standoff(from) / delta.length()).max(0.0);
        let mut hit = self.world.cast(&ray.rest(start), keep)?;
        hit.fraction = (start + (1.0 - start) * f64::from(hit.fraction)) as f32;
        Some(hit)
    }

    fn shape_of(&self, id: W::Id) -> Option<Collider<'_, W::Id>> {
        self.world.shape_of(id)
    }
}
