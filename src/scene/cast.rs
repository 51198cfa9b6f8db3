//! One ray through the scene.

use fearless_simd::{Simd, dispatch};
use glam::{DVec3, Quat, Vec3};

use super::body::{Body, ShapeKind};
use super::collider_set::ColliderSet;
use super::id::ColliderId;
use super::rough::RoughSweep;
use crate::base::prefetch::prefetch;
use crate::base::simd;
use crate::bvh::node::Child;
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse;
use crate::geometry::hit::Hit;
use crate::geometry::ray::convex_hit::ConvexHit;
use crate::geometry::ray::local_ray::{self, LocalRay};
use crate::geometry::ray::ray_mesh::{MeshHit, MeshRay};
use crate::geometry::ray::{Ray, ray_compound, ray_convex};
use crate::geometry::seams;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::hull::Hull;
use crate::geometry::shape::prepared::Prepared;
use crate::geometry::shape::prepared::mesh::MeshBvh;
use crate::geometry::transform::DTransform;

/// Collects a ray query's result. The best hit so far sets the early-out fraction.
pub(super) trait HitCollector: Copy {
    const NOTHING: Self;
    /// Whether the first hit found is enough.
    const ANY: bool;

    /// The greatest fraction still of interest, or a negative number if nothing is.
    fn limit(&self) -> f32;

    /// Takes the hit that `hit` makes, at `fraction` on `id`, if it is the best so far.
    fn offer(&mut self, fraction: f32, id: ColliderId, hit: impl FnOnce() -> Hit<ColliderId>);

    /// Takes word that there is a hit, which is all that a collector of [`ANY`](Self::ANY) needs.
    fn note_hit(&mut self) {}
}

/// The nearest hit.
impl HitCollector for Option<Hit<ColliderId>> {
    const NOTHING: Self = None;
    const ANY: bool = false;

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.as_ref().map_or(1.0, |hit| hit.fraction)
    }

    #[inline(always)]
    fn offer(&mut self, fraction: f32, id: ColliderId, hit: impl FnOnce() -> Hit<ColliderId>) {
        if self.as_ref().is_none_or(|best| (fraction, id) < (best.fraction, best.id)) {
            *self = Some(hit());
        }
    }
}

/// Whether there is any hit.
impl HitCollector for bool {
    const NOTHING: Self = false;
    const ANY: bool = true;

    #[inline(always)]
    fn limit(&self) -> f32 {
        if *self { -1.0 } else { 1.0 }
    }

    #[inline(always)]
    fn offer(&mut self, _: f32, _: ColliderId, _: impl FnOnce() -> Hit<ColliderId>) {
        *self = true;
    }

    #[inline(always)]
    fn note_hit(&mut self) {
        *self = true;
    }
}

impl Body {
    /// Whether `ray` sees the body at its end pose throughout.
    #[inline(always)]
    pub fn rests_for(&self, ray: &Ray) -> bool {
        !self.moving | ray.span.is_end()
    }

    /// The start of `ray` and the way to its end, in the body's space.
    #[inline(always)]
    pub fn exact_ray(&self, ray: &Ray) -> (DVec3, DVec3) {
        if self.is_at_origin() {
            return (ray.from.as_dvec3(), ray.delta());
        }
        let LocalRay { from, delta, .. } = LocalRay::whole(ray, &self.level_transform());
        (from, delta)
    }

    /// The same, rounded to `f32`.
    #[inline(always)]
    pub fn rounded_ray(&self, ray: &Ray) -> (Vec3, Vec3) {
        if self.is_at_origin() {
            return (ray.from, ray.to - ray.from);
        }
        let (from, delta) = self.exact_ray(ray);
        (from.as_vec3(), delta.as_vec3())
    }
}

/// Offers the hit on a body at rest at `transform`.
#[inline(always)]
fn offer(
    collector: &mut impl HitCollector,
    id: ColliderId,
    ray: &Ray,
    transform: &DTransform,
    entry: &ConvexHit,
    part: Option<u32>,
) {
    collector.offer(entry.fraction as f32, id, || {
        local_ray::hit(id, ray, entry.fraction, transform, entry, part)
    });
}

impl MeshHit {
    #[inline(always)]
    pub(super) fn offer_to(
        &self,
        collector: &mut impl HitCollector,
        id: ColliderId,
        ray: &Ray,
        transform: &DTransform,
    ) {
        let Self { entry, part } = self;
        offer(collector, id, ray, transform, entry, Some(*part));
    }
}

impl ColliderSet {
    pub fn cast(&self, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> Option<Hit<ColliderId>> {
        Some(seams::settle_ray(self.first(ray, keep)?, ray, &|ray, also| {
            self.first(ray, &|id| also(id) && keep(id))
        }))
    }

    /// The first hit of a plain ray, with an edge marked.
    pub(super) fn first(
        &self,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> Option<Hit<ColliderId>> {
        dispatch!(simd::level(), simd => self.collect(simd, ray, keep))
    }

    pub fn any_hit(&self, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> bool {
        dispatch!(simd::level(), simd => self.collect(simd, ray, keep))
    }

    #[cfg_attr(optimized, inline(always))]
    pub(super) fn collect<S: Simd, A: HitCollector>(
        &self,
        simd: S,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> A {
        let mut collector = A::NOTHING;
        if ray.is_valid() {
            self.test_unbounded(ray, keep, &mut collector);
            let level = self.level.filter(|&level| self.bodies[level].rests_for(ray));
            if let Some(level) = level {
                self.test_mesh(simd, level, ray, keep, &mut collector);
                if self.len == 1 {
                    return collector;
                }
            }
            let mut simd_ray = ray.simd();
            simd_ray.limit = collector.limit();
            traverse::nearest_first(
                simd,
                self.tree.nodes(),
                Child::ROOT,
                simd_ray,
                #[inline(always)]
                |slot| {
                    if Some(slot) != level {
                        self.test(simd, slot, ray, keep, &mut collector);
                    }
                    collector.limit()
                },
            );
        }
        collector
    }

    #[inline(always)]
    pub(super) fn test_unbounded(
        &self,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut impl HitCollector,
    ) {
        for &slot in &self.unbounded {
            self.test_any_shape(slot as usize, ray, keep, collector);
        }
    }

    /// Tests one collider. Every path gives the bits that [`Collider::cast`](crate::Collider::cast) does.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn test<S: Simd, A: HitCollector>(
        &self,
        simd: S,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut A,
    ) {
        let (body, id) = (&self.bodies[slot], self.id(slot));
        match body.kind {
            ShapeKind::Capsule | ShapeKind::Cuboid | ShapeKind::Cylinder if body.rests_for(ray) => {
                let transform = body.transform();
                let LocalRay { from, delta, .. } = LocalRay::whole(ray, &transform);
                let [low, high] = [body.corners[0].as_dvec3(), body.corners[1].as_dvec3()];
                let entry = match body.kind {
                    ShapeKind::Cuboid => ray_convex::cuboid(high, from, delta),
                    ShapeKind::Cylinder => ray_convex::cylinder(high.y, high.x, from, delta),
                    _ => ray_convex::capsule(low, high, body.radius.into(), from, delta),
                };
                // The shape is quicker to test than most filters are to call.
                if let Some(entry) = entry.filter(|_| keep(id)) {
                    offer(collector, id, ray, &transform, &entry, None);
                }
            }
            ShapeKind::Brush if body.rests_for(ray) => {
                let transform = body.level_transform();
                let LocalRay { from, delta, .. } = LocalRay::whole(ray, &transform);
                if let Some(entry) =
                    ray_convex::aabb(body.corners, from, delta).filter(|_| keep(id))
                {
                    offer(collector, id, ray, &transform, &entry, None);
                }
            }
            ShapeKind::Mesh if body.rests_for(ray) => {
                simd.vectorize(
                    #[inline(always)]
                    || self.test_mesh(simd, slot, ray, keep, collector),
                );
            }
            ShapeKind::Hull if body.rests_for(ray) => simd.vectorize(
                #[inline(always)]
                || self.test_hull(simd, slot, ray, keep, collector),
            ),
            ShapeKind::Other if body.rests_for(ray) => simd.vectorize(
                #[inline(always)]
                || self.test_at_rest(simd, slot, ray, keep, collector),
            ),
            _ if self.is_missed_on_the_way(slot, ray) => {}
            _ => self.test_any_shape(slot, ray, keep, collector),
        }
    }

    #[inline(always)]
    pub(super) fn prepared(&self, slot: usize) -> Option<&Prepared> {
        self.record(slot)?.shape.prepared.as_deref()
    }

    /// Asks for what is prepared for a hull or a compound, so that it arrives while the body's box is being tested.
    #[inline(always)]
    pub(super) fn prefetch_prepared(&self, slot: usize) {
        self.prepared(slot).into_iter().for_each(prefetch);
    }

    #[inline(always)]
    pub(super) fn mesh(&self, slot: usize) -> Option<&MeshBvh> {
        self.prepared(slot)?.mesh()
    }

    #[cfg_attr(optimized, inline(always))]
    fn test_mesh<S: Simd, A: HitCollector>(
        &self,
        simd: S,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut A,
    ) {
        let (body, id) = (&self.bodies[slot], self.id(slot));
        let Some(mesh) = self.mesh(slot).filter(|_| keep(id)) else { return };
        let (from, delta) = body.rounded_ray(ray);
        let (local, mut boxes) =
            (MeshRay::new(mesh, from, delta), SimdRay::new(from, delta, Vec3::ZERO));
        boxes.limit = collector.limit();
        if A::ANY {
            if mesh.any_hit(simd, (&local, boxes), || body.exact_ray(ray)) {
                collector.note_hit();
            }
        } else if let Some(best) = mesh.first_hit(
            simd,
            (&local, boxes),
            #[inline(always)]
            || body.exact_ray(ray),
        ) {
            best.offer_to(collector, id, ray, &body.level_transform());
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn test_hull<S: Simd>(
        &self,
        simd: S,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut impl HitCollector,
    ) {
        let (body, id, limit) = (&self.bodies[slot], self.id(slot), collector.limit());
        self.prefetch_prepared(slot);
        let rough = RoughSweep::of_ray(ray).seen_by(body);
        if rough.for_boxes(limit).meets(body.corners)
            && let Some(convex) = self.prepared(slot).and_then(Prepared::convex)
            && let Core::Hull(hull @ Hull::Prepared(planes)) = convex.core
            && planes.may_meet(simd, &rough.for_planes(planes.size), limit.next_up())
            && keep(id)
        {
            let transform = body.level_transform();
            let LocalRay { from, delta, .. } = LocalRay::whole(ray, &transform);
            if let Some(entry) = ray_convex::hull(&convex, &hull, from, delta) {
                offer(collector, id, ray, &transform, &entry, None);
            }
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn test_at_rest<S: Simd, A: HitCollector>(
        &self,
        simd: S,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut A,
    ) {
        let (body, id) = (&self.bodies[slot], self.id(slot));
        self.prefetch_prepared(slot);
        let limit = collector.limit();
        let rough = || RoughSweep::of_ray(ray).seen_by(body).for_boxes(limit);
        // The tree has already tested the box of a body that is not turned.
        let boxes = (body.rotation != Quat::IDENTITY).then(rough);
        let is_near = boxes.as_ref().is_none_or(|boxes| boxes.meets(body.corners));
        let Some(record) = is_near.then(|| self.record(slot)).flatten() else { return };
        let exact = || LocalRay::whole(ray, &body.level_transform());
        let found = match record.shape.prepared.as_deref().and_then(Prepared::convex_children) {
            Some(children) => {
                ray_compound::cast(simd, children, (boxes.unwrap_or_else(rough), exact), A::ANY)
                    .filter(|_| keep(id))
                    .map(|(entry, part)| (entry, Some(part)))
            }
            None if keep(id) => {
                exact().cast(record.shape.as_ref()).map(|hit| (hit.entry, hit.part))
            }
            None => None,
        };
        if let Some((entry, part)) = found {
            offer(collector, id, ray, &body.level_transform(), &entry, part);
        }
    }

    #[inline(never)]
    fn test_any_shape(
        &self,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut impl HitCollector,
    ) {
        let collider = self.collider(slot).filter(|collider| keep(collider.id));
        if let Some(hit) = collider
            .and_then(|collider| Some(collider.with_id(()).first(ray)?.with_id(collider.id)))
        {
            collector.offer(hit.fraction, hit.id, || hit);
        }
    }
}
