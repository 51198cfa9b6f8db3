//! The scene's queries other than rays: sweeps, and what is in a frustum or a box.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use fearless_simd::{Simd, dispatch, mask32x8, prelude::*};
use parry3d::bounding_volume::Aabb;

use super::body::ShapeKind;
use super::collider_set::ColliderSet;
use super::id::ColliderId;
use super::rough::RoughSweep;
use crate::base::prefetch::prefetch_at;
use crate::base::simd;
use crate::bvh::node::{Aabb3A, Child, Node};
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse;
use crate::geometry::collider::Collider;
use crate::geometry::frustum::Frustum;
use crate::geometry::hit::Hit;
use crate::geometry::path::RigidPath;
use crate::geometry::seams;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::hull::Hull;
use crate::geometry::span::Span;
use crate::geometry::sweep::Sweep;
use crate::geometry::sweep::contact::{Contact, ContactCollector};
use crate::geometry::sweep::swept_capsule::SweptCapsule;

impl ColliderSet {
    /// Gives the colliders that `simd_ray` meets, nearer ones first. `found` returns the greatest
    /// fraction that is still of interest.
    pub fn along(&self, mut simd_ray: SimdRay, found: &mut dyn FnMut(Collider<ColliderId>) -> f32) {
        let mut found = |slot| self.collider(slot).map_or(1.0, &mut *found);
        for &slot in &self.unbounded {
            simd_ray.limit = found(slot as usize);
        }
        dispatch!(simd::level(), simd => traverse::nearest_first(simd, self.tree.nodes(), Child::ROOT, simd_ray, found));
    }

    pub fn sweep(
        &self,
        sweep: &Sweep,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> Option<Hit<ColliderId>> {
        sweep.is_valid().then_some(())?;
        let swept = sweep.valid_swept_capsule();
        let mut first = ContactCollector::new();
        let volume = swept.volume();
        let (rough, mut simd_ray) = (RoughSweep::of(&volume), volume.simd_ray());
        let mut test = |slot: usize, may_meet: bool| {
            let id = self.id(slot);
            if may_meet && keep(id) {
                first.offer(id, id, self.contact(slot, &swept, sweep.span, first.limit()));
            }
            first.limit()
        };
        for &slot in &self.unbounded {
            simd_ray.limit = test(slot as usize, true);
        }
        let mut limit = simd_ray.limit;
        dispatch!(simd::level(), simd => traverse::nearest_first(
            simd,
            self.tree.nodes(),
            Child::ROOT,
            simd_ray,
            #[inline(always)]
            |slot| {
                limit = test(slot, self.may_meet(simd, slot, (&rough, sweep.span), limit));
                limit
            },
        ));
        Some(self.settled(first.finish()?, sweep, keep))
    }

    /// False only if a sweep surely misses a body up to the fraction `limit`.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn may_meet<S: Simd>(
        &self,
        simd: S,
        slot: usize,
        (sweep, span): (&RoughSweep, Span),
        limit: f32,
    ) -> bool {
        let body = &self.bodies[slot];
        if body.kind == ShapeKind::Unbounded || (body.moving && !span.is_end()) {
            return true;
        }
        if body.kind.has_own_data() {
            self.prefetch_prepared(slot);
        }
        let hull =
            || (body.kind == ShapeKind::Hull).then(|| self.prepared(slot)?.convex()).flatten();
        sweep.may_meet_box(body, limit.next_up())
            && match hull() {
                Some(Convex { core: Core::Hull(Hull::Prepared(hull)), .. }) => {
                    hull.may_meet(simd, &sweep.seen_by(body).for_planes(hull.size), limit.next_up())
                }
                _ => true,
            }
    }

    /// A sweep's hit, with the normal that it has among its neighbours.
    #[inline(always)]
    pub(super) fn settled(
        &self,
        hit: Hit<ColliderId>,
        sweep: &Sweep,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> Hit<ColliderId> {
        seams::settle_sweep(hit, sweep.span, &|ray, also| {
            self.first(ray, &|id| also(id) && keep(id))
        })
    }

    /// As [`Collider::contact`], and sooner for a body at rest.
    #[inline(always)]
    pub(super) fn contact(
        &self,
        slot: usize,
        swept: &SweptCapsule,
        span: Span,
        limit: f32,
    ) -> Option<Contact> {
        let body = &self.bodies[slot];
        if body.moving && !span.is_end() {
            return self.collider(slot)?.contact(swept, span, limit);
        }
        let path = RigidPath::still(body.level_transform());
        match body.primitive() {
            Some(convex) => swept.contact_with(convex, &path, limit),
            None => swept.first_contact(self.record(slot)?.shape.as_ref(), &path, limit),
        }
    }

    pub fn cull(
        &self,
        frustum: &Frustum,
        keep: &dyn Fn(ColliderId) -> bool,
        visible: &mut Vec<ColliderId>,
    ) {
        visible.clear();
        visible.extend(
            self.unbounded.iter().map(|&slot| self.id(slot as usize)).filter(|&id| keep(id)),
        );
        let _ = dispatch!(simd::level(), simd => traverse::each_leaf(
                    simd,
                    self.tree.nodes(),
                    0,
                    #[inline(always)]
                    |node: &Node| mask32x8::from_bitmask(simd, frustum.passing_lanes(simd, &node.planes)),
        |slot| prefetch_at(&self.bodies, slot),
                    |slot: usize| {
                        // The tree's box may cover a motion, this step's or the last one's.
                        let body = &self.bodies[slot];
                        let still_in_view = || {
                            let Aabb3A { min, max } = body.aabb_at(&body.pose());
                            frustum.passes_box(min.into(), max.into())
                        };
                        if (!body.listed || still_in_view()) && keep(self.id(slot)) {
                            visible.push(self.id(slot));
                        }
                        ControlFlow::Continue(())
                    },
                ));
        visible.sort_unstable();
    }

    pub fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<ColliderId>) -> ControlFlow<()>,
    ) {
        if !bounds.mins.cmple(bounds.maxs).all() {
            return;
        }
        let aabb = Aabb3A::of(&bounds);
        let mut leaf = |slot: usize| match self.record(slot) {
            Some(record) => found(self.collider_of(slot, record)),
            None => ControlFlow::Continue(()),
        };
        dispatch!(simd::level(), simd => self.slots_in(
            simd,
            #[inline(always)]
            |node: &Node| traverse::touching(simd, node, &aabb),
            &mut leaf,
        ));
    }

    /// Gives the unbounded slots, and those in the lanes that `select` sets.
    #[cfg_attr(optimized, inline(always))]
    pub(super) fn slots_in<S: Simd>(
        &self,
        simd: S,
        select: impl Fn(&Node) -> mask32x8<S> + Copy,
        mut leaf: impl FnMut(usize) -> ControlFlow<()>,
    ) {
        if self.unbounded.iter().try_for_each(|&slot| leaf(slot as usize)).is_continue() {
            let _ = traverse::each_leaf(
                simd,
                self.tree.nodes(),
                0,
                select,
                #[inline(always)]
                |slot| self.prefetch(slot),
                leaf,
            );
        }
    }
}
