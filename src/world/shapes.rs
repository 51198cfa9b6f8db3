//! Exact queries for any world that can list its colliders.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::ControlFlow;

use glam::DVec3;
use parry3d::bounding_volume::Aabb;

use super::traits::{RayWorld, ShapeWorld};
use crate::geometry::collider::Collider;
use crate::geometry::frame::Bounds;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;
use crate::ground::error::Result;
use crate::ground::tolerance::SEAM;

/// The one order of hits: by fraction, then key, then part.
#[inline]
pub(crate) fn order<W: RayWorld + ?Sized>(
    world: &W,
    one: &Hit<W::Id>,
    other: &Hit<W::Id>,
) -> Ordering {
    let tie = |hit: &Hit<W::Id>| (world.key(hit.id), hit.part);
    one.fraction.total_cmp(&other.fraction).then_with(|| tie(one).cmp(&tie(other)))
}

pub(crate) fn sort<W: RayWorld + ?Sized>(world: &W, hits: &mut [Hit<W::Id>]) {
    hits.sort_unstable_by(|one, other| order(world, one, other));
}

/// Keeps the earlier of `best` and `found` in `best`.
#[inline]
pub(crate) fn keep_first<W: RayWorld + ?Sized>(
    world: &W,
    best: &mut Option<Hit<W::Id>>,
    found: Option<Hit<W::Id>>,
) {
    if found.is_some_and(|found| best.is_none_or(|best| order(world, &found, &best).is_lt())) {
        *best = found;
    }
}

/// Gives each collider near `bounds` that `keep` accepts.
pub(crate) fn each<W: ShapeWorld + ?Sized>(
    world: &W,
    bounds: Aabb,
    keep: &dyn Fn(W::Id) -> bool,
    mut found: impl FnMut(Collider<W::Id>),
) {
    world.visit(bounds, &mut |collider| {
        if keep(collider.id) {
            found(collider);
        }
        ControlFlow::Continue(())
    });
}

/// A box around the points within `radius` of the segment.
pub(crate) fn around(from: DVec3, to: DVec3, radius: f64) -> Aabb {
    Bounds::between(from, to).padded(radius + SEAM).to_aabb()
}

/// A world that can list the colliders near a ray, which is all that exact ray queries need.
pub(crate) trait NearRay: RayWorld {
    /// Gives the colliders that a valid `ray` may hit. `found` returns the greatest fraction that
    /// is still of interest.
    fn near_ray(&self, ray: &Ray, found: &mut dyn FnMut(Collider<Self::Id>) -> f32);
}

/// The first hit, or with `after` the first that follows it.
pub(crate) fn cast<W: NearRay + ?Sized>(
    world: &W,
    ray: &Ray,
    after: Option<&Hit<W::Id>>,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Hit<W::Id>> {
    let mut best = None;
    ray.is_valid().then_some(())?;
    world.near_ray(ray, &mut |collider| {
        if keep(collider.id) {
            let mut found = collider.cast(ray);
            let is_past =
                |hit: &Hit<W::Id>| after.is_some_and(|after| order(world, hit, after).is_le());
            if found.as_ref().is_some_and(is_past) {
                collider.each_hit(ray, |hit| {
                    found = Some(hit).filter(|hit| !is_past(hit));
                    if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                });
            }
            keep_first(world, &mut best, found);
        }
        best.map_or(1.0, |best| best.fraction)
    });
    best
}

pub(crate) fn cast_all<W: NearRay + ?Sized>(
    world: &W,
    ray: &Ray,
    keep: &dyn Fn(W::Id) -> bool,
    hits: &mut Vec<Hit<W::Id>>,
) {
    hits.clear();
    if ray.is_valid() {
        world.near_ray(ray, &mut |collider| {
            if keep(collider.id) {
                collider.each_hit(ray, |hit| {
                    hits.push(hit);
                    ControlFlow::Continue(())
                });
            }
            1.0
        });
    }
    sort(world, hits);
}

/// Writes the exact ray methods of a [`NearRay`] world; `later` leaves out `cast`.
macro_rules! exact_ray_queries {
    () => {
        fn cast(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
            $crate::world::shapes::cast(self, ray, None, keep)
        }

        $crate::world::shapes::exact_ray_queries!(later);
    };
    (later) => {
        fn cast_after(
            &self,
            ray: &Ray,
            after: &Hit<Self::Id>,
            keep: &dyn Fn(Self::Id) -> bool,
        ) -> Option<Hit<Self::Id>> {
            $crate::world::shapes::cast(self, ray, Some(after), keep)
        }

        fn cast_all(
            &self,
            ray: &Ray,
            keep: &dyn Fn(Self::Id) -> bool,
            hits: &mut alloc::vec::Vec<Hit<Self::Id>>,
        ) {
            $crate::world::shapes::cast_all(self, ray, keep, hits);
        }

        fn is_watertight(&self) -> bool {
            true
        }
    };
}

pub(crate) use exact_ray_queries;

pub(super) fn sweep<W: ShapeWorld + ?Sized>(
    world: &W,
    sweep: &Sweep,
    keep: &dyn Fn(W::Id) -> bool,
) -> Option<Hit<W::Id>> {
    let mover = sweep.mover()?;
    let mut best: Option<Hit<W::Id>> = None;
    each(world, mover.bounds().to_aabb(), keep, |collider| {
        let contact = collider.contact(&mover, sweep.span, best.map_or(1.0, |best| best.fraction));
        keep_first(world, &mut best, contact.map(|contact| contact.hit.with_id(collider.id)));
    });
    best
}

pub(super) fn overlaps<W: ShapeWorld + ?Sized>(
    world: &W,
    probe: &Collider,
    keep: &dyn Fn(W::Id) -> bool,
    ids: &mut Vec<W::Id>,
) -> Result<()> {
    ids.clear();
    let mut outcome = Ok(());
    if let Some(bounds) = Collider::new(probe.shape, probe.motion.end()).bounds() {
        each(world, bounds, keep, |collider| match collider.overlaps(probe) {
            Ok(true) => ids.push(collider.id),
            Ok(false) => {}
            Err(error) => outcome = Err(error),
        });
    }
    ids.sort_unstable_by_key(|&id| world.key(id));
    outcome
}
