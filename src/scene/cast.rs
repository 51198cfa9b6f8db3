//! One ray through the scene.

use fearless_simd::{Simd, dispatch};

use super::body::{Body, ShapeKind};
use super::collider_set::ColliderSet;
use super::id::ColliderId;
use crate::base::simd;
use crate::base::tolerance::SEAM;
use crate::bvh::node::Child;
use crate::bvh::traverse;
use crate::geometry::hit::Hit;
use crate::geometry::ray::convex_hit::ConvexHit;
use crate::geometry::ray::local_ray::{self, LocalRay, SubShapeHit};
use crate::geometry::ray::ray_mesh::{MeshHit, MeshRay};
use crate::geometry::ray::{Ray, ray_convex};
use crate::geometry::seams;
use crate::geometry::shape::convex::Core;
use crate::geometry::shape::prepared::Prepared;
use crate::geometry::shape::prepared::mesh::MeshBvh;
use crate::geometry::shape::region::SweptVolume;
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
}

impl Body {
    /// Whether `ray` sees the body at its end pose throughout.
    #[inline(always)]
    pub fn rests_for(&self, ray: &Ray) -> bool {
        !self.moving | ray.span.is_end()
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
    /// The limit after this hit, for a query of kind `A`.
    #[inline(always)]
    pub(super) fn limit<A: HitCollector>(&self) -> f32 {
        if A::ANY { -1.0 } else { self.order().0 }
    }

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

    #[inline(always)]
    pub(super) fn collect<S: Simd, A: HitCollector>(
        &self,
        simd: S,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> A {
        let mut collector = A::NOTHING;
        if ray.is_valid() {
            self.test_unbounded(ray, keep, &mut collector);
            let mut simd_ray = ray.simd();
            simd_ray.limit = collector.limit();
            traverse::nearest_first(
                simd,
                self.tree.nodes(),
                Child::ROOT,
                simd_ray,
                #[inline(always)]
                |slot| {
                    self.test(simd, slot, ray, keep, &mut collector);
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
    #[inline(always)]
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
                if let Some(mesh) = self.mesh(slot).filter(|_| keep(id)) {
                    simd.vectorize(
                        #[inline(always)]
                        || test_mesh(simd, mesh, id, &body.level_transform(), ray, collector),
                    );
                }
            }
            ShapeKind::Hull if body.rests_for(ray) => self.test_hull(slot, ray, keep, collector),
            ShapeKind::Other if body.rests_for(ray) => {
                self.test_at_rest(slot, ray, keep, collector)
            }
            _ => self.test_any_shape(slot, ray, keep, collector),
        }
    }

    #[inline(always)]
    fn prepared(&self, slot: usize) -> Option<&Prepared> {
        self.record(slot)?.shape.prepared.as_deref()
    }

    #[inline(always)]
    pub(super) fn mesh(&self, slot: usize) -> Option<&MeshBvh> {
        self.prepared(slot)?.mesh()
    }

    #[inline(never)]
    fn test_hull(
        &self,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut impl HitCollector,
    ) {
        let (body, id) = (&self.bodies[slot], self.id(slot));
        let transform = body.level_transform();
        let LocalRay { from, delta, .. } = LocalRay::whole(ray, &transform);
        let volume = SweptVolume::capsule([from; 2], SEAM, delta);
        if body.may_meet(&volume, collector.limit())
            && let Some(convex) = self.prepared(slot).and_then(Prepared::convex)
            && let Core::Hull(hull) = convex.core
            && convex.may_meet(&volume, collector.limit().next_up().into())
            && keep(id)
            && let Some(entry) = ray_convex::hull(&convex, &hull, from, delta)
        {
            offer(collector, id, ray, &transform, &entry, None);
        }
    }

    #[inline(never)]
    fn test_at_rest(
        &self,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        collector: &mut impl HitCollector,
    ) {
        let (body, id) = (&self.bodies[slot], self.id(slot));
        let transform = body.level_transform();
        let local_ray = LocalRay::whole(ray, &transform);
        if body.may_meet(&local_ray.volume(0.0, 1.0), collector.limit())
            && keep(id)
            && let Some(record) = self.record(slot)
            && let Some(SubShapeHit { entry, part, .. }) = local_ray.cast(record.shape.as_ref())
        {
            offer(collector, id, ray, &transform, &entry, part);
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

#[inline(always)]
fn test_mesh<S: Simd, A: HitCollector>(
    simd: S,
    mesh: &MeshBvh,
    id: ColliderId,
    transform: &DTransform,
    ray: &Ray,
    collector: &mut A,
) {
    let LocalRay { from, delta, .. } = LocalRay::whole(ray, transform);
    let Some((local, mut simd_ray)) = MeshRay::new(mesh, from, delta) else {
        return;
    };
    let limit = collector.limit();
    simd_ray.limit = limit;
    let mut best = None;
    traverse::nearest_first(
        simd,
        &mesh.nodes,
        Child::ROOT,
        simd_ray,
        #[inline(always)]
        |index| {
            let packet = &mesh.packets[index];
            local.confirm(packet, local.candidates(simd, packet), &mut best);
            best.as_ref().map_or(limit, |best| best.limit::<A>().min(limit))
        },
    );
    if let Some(best) = best {
        best.offer_to(collector, id, ray, transform);
    }
}
