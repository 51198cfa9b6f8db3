//! Exact ray queries for any world that has a broad phase for rays.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::ray_world::{RayWorld, hit_order, keep_first, sort_hits};
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::seams;

/// A world that can list the colliders near a ray, which is all that exact ray queries need.
pub(crate) trait RayBroadPhase: RayWorld {
    /// Gives the colliders that a valid `ray` may hit. `found` returns the greatest fraction that
    /// is still of interest.
    fn ray_candidates(&self, ray: &Ray, found: &mut dyn FnMut(Collider<Self::Id>) -> f32);
}

/// The first hit, or with `after` the first that follows it.
pub(crate) fn cast<W: RayBroadPhase + ?Sized>(
    world: &W,
    ray: &Ray,
    after: Option<&Hit<W::Id>>,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Hit<W::Id>> {
    let ray = &world.plain_ray(ray, keep);
    Some(exposed(world, first(world, ray, after, keep)?, ray, keep))
}

fn exposed<W: RayBroadPhase + ?Sized>(
    world: &W,
    hit: Hit<W::Id>,
    ray: &Ray,
    keep: &dyn Fn(W::Id) -> bool,
) -> Hit<W::Id> {
    seams::settle_ray(hit, ray, &|ray, also| first(world, ray, None, &|id| also(id) && keep(id)))
}

/// As [`cast`], for a plain ray, with an edge marked.
fn first<W: RayBroadPhase + ?Sized>(
    world: &W,
    ray: &Ray,
    after: Option<&Hit<W::Id>>,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Hit<W::Id>> {
    let mut best = None;
    ray.is_valid().then_some(())?;
    world.ray_candidates(ray, &mut |collider| {
        let (id, collider) = (collider.id, collider.with_id(()));
        if keep(id) {
            let is_past =
                |hit: &Hit<W::Id>| after.is_some_and(|after| hit_order(world, hit, after).is_le());
            let is_own = after.is_some_and(|after| after.id == id && after.part.is_some());
            let mut found =
                if is_own { None } else { collider.first(ray).map(|hit| hit.with_id(id)) };
            if let Some(after) = after.filter(|_| is_own || found.as_ref().is_some_and(is_past)) {
                found = None;
                collider.each_entry(ray, after.fraction, &mut |hit| {
                    found = Some(hit.with_id(id)).filter(|hit| !is_past(hit));
                    if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                });
            }
            keep_first(world, &mut best, found);
        }
        best.map_or(1.0, |best| best.fraction)
    });
    best
}

pub(crate) fn cast_all<W: RayBroadPhase + ?Sized>(
    world: &W,
    ray: &Ray,
    keep: &dyn Fn(W::Id) -> bool,
    hits: &mut Vec<Hit<W::Id>>,
) {
    hits.clear();
    let ray = &world.plain_ray(ray, keep);
    if ray.is_valid() {
        world.ray_candidates(ray, &mut |collider| {
            if keep(collider.id) {
                collider.with_id(()).each_entry(ray, 0.0, &mut |hit| {
                    hits.push(hit.with_id(collider.id));
                    ControlFlow::Continue(())
                });
            }
            1.0
        });
    }
    for hit in hits.iter_mut() {
        *hit = exposed(world, *hit, ray, keep);
    }
    sort_hits(world, hits);
}

/// Writes the exact ray methods of a [`RayBroadPhase`] world; `later` leaves out `cast`.
macro_rules! exact_ray_queries {
    () => {
        fn cast(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
            $crate::world::exact_rays::cast(self, ray, None, keep)
        }

        $crate::world::exact_rays::exact_ray_queries!(later);
    };
    (later) => {
        fn cast_after(
            &self,
            ray: &Ray,
            after: &Hit<Self::Id>,
            keep: &dyn Fn(Self::Id) -> bool,
        ) -> Option<Hit<Self::Id>> {
            $crate::world::exact_rays::cast(self, ray, Some(after), keep)
        }

        fn cast_all(
            &self,
            ray: &Ray,
            keep: &dyn Fn(Self::Id) -> bool,
            hits: &mut alloc::vec::Vec<Hit<Self::Id>>,
        ) {
            $crate::world::exact_rays::cast_all(self, ray, keep, hits);
        }

        fn is_watertight(&self) -> bool {
            true
        }
    };
}

pub(crate) use exact_ray_queries;
