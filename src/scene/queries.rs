//! The scene's broad-phase queries: along a swept box, in a frustum, or in a box.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use fearless_simd::{dispatch, prelude::*};
use parry3d::bounding_volume::Aabb;

use super::collider_set::ColliderSet;
use super::id::ColliderId;
use crate::base::simd;
use crate::bvh::node::{Aabb3A, Child, Node};
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse;
use crate::geometry::collider::Collider;
use crate::geometry::frustum::Frustum;
use crate::geometry::hit::Hit;
use crate::geometry::sweep::Sweep;
use crate::geometry::sweep::contact::ContactCollector;

impl ColliderSet {
    /// Gives the colliders that `simd_ray` meets, nearer ones first. `found` returns the greatest
    /// fraction that is still of interest.
    pub fn along(&self, mut simd_ray: SimdRay, found: &mut dyn FnMut(Collider<ColliderId>) -> f32) {
        let mut leaf = |slot: usize| self.collider(slot).map_or(1.0, &mut *found);
        for &slot in &self.unbounded {
            simd_ray.limit = leaf(slot as usize);
        }
        dispatch!(simd::level(), simd => traverse::nearest_first(simd, self.tree.nodes(), Child::ROOT, simd_ray, &mut leaf));
    }

    pub fn sweep(
        &self,
        sweep: &Sweep,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> Option<Hit<ColliderId>> {
        let swept = sweep.swept_capsule()?;
        let swept_aabb = swept.swept_aabb();
        let simd_ray = SimdRay::new(
            swept_aabb.from.as_vec3(),
            swept_aabb.delta.as_vec3(),
            swept_aabb.half_extents.as_vec3(),
        );
        let mut first = ContactCollector::new();
        self.along(simd_ray, &mut |collider| {
            if keep(collider.id) {
                let contact = collider.contact(&swept, sweep.span, first.limit());
                first.offer(collider.id, collider.id, contact);
            }
            first.limit()
        });
        first.finish()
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
            |node: &Node| frustum.passing_lanes(simd, &node.planes),
            &mut |slot| {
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
        let mut leaf =
            |slot: usize| self.collider(slot).map_or(ControlFlow::Continue(()), &mut *found);
        if self.unbounded.iter().try_for_each(|&slot| leaf(slot as usize)).is_continue() {
            let _ = dispatch!(simd::level(), simd => traverse::each_leaf(
                simd,
                self.tree.nodes(),
                0,
                #[inline(always)]
                |node: &Node| traverse::touching(simd, node, &aabb).to_bitmask(),
                &mut leaf,
            ));
        }
    }
}
