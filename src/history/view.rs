//! A part of one frame, as a world.

use core::ops::ControlFlow;

use fearless_simd::dispatch;
use parry3d::bounding_volume::Aabb;

use super::frame::{Frame, Presence, RecordedCollider};
use crate::base::simd;
use crate::bvh::node::{Aabb3A, Child};
use crate::bvh::traverse;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::span::Span;
use crate::scene::ColliderId;
use crate::world::broad_phase::{RayBroadPhase, exact_ray_queries};
use crate::world::{Key, RayWorld};

#[derive(Clone, Copy)]
pub(super) struct FrameView<'a> {
    pub frame: &'a Frame,
    /// Its step, in fractions of the time since the frame before.
    pub part: Span,
    pub presence: Presence,
}

impl<'a> FrameView<'a> {
    /// The same colliders, in a `span` of this view's step.
    pub fn during(self, span: Span) -> Self {
        Self { part: self.part.part(span), ..self }
    }

    pub fn entry(&self, id: ColliderId) -> Option<&'a RecordedCollider> {
        self.frame.find(id, self.presence)
    }

    #[inline]
    pub fn place(&self, entry: &'a RecordedCollider) -> Collider<'a, ColliderId> {
        Collider::of(entry.shape.as_ref(), entry.motion.valid_window(self.part)).with_id(entry.id)
    }

    pub fn visit(
        &self,
        bounds: &Aabb,
        found: &mut dyn FnMut(Collider<'a, ColliderId>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let aabb = Aabb3A::of(bounds);
        let mut leaf = |index: usize| match &self.frame.entries[index] {
            entry if entry.presence.has(self.presence) => found(self.place(entry)),
            _ => ControlFlow::Continue(()),
        };
        self.frame.trees().try_for_each(|nodes| {
            dispatch!(simd::level(), simd => traverse::each_leaf(
                simd,
                nodes,
                0,
                #[inline(always)]
                |node| traverse::touching(simd, node, &aabb),
                &mut leaf,
            ))
        })
    }
}

impl RayBroadPhase for FrameView<'_> {
    fn ray_candidates(&self, ray: &Ray, found: &mut dyn FnMut(Collider<ColliderId>) -> f32) {
        let mut simd_ray = ray.simd();
        for nodes in self.frame.trees() {
            let mut limit = simd_ray.limit;
            let mut leaf = |index: usize| {
                let entry = &self.frame.entries[index];
                if entry.presence.has(self.presence) {
                    limit = found(self.place(entry));
                }
                limit
            };
            simd_ray.limit = dispatch!(simd::level(), simd => traverse::nearest_first(simd, nodes, Child::ROOT, simd_ray, &mut leaf));
        }
    }
}

impl RayWorld for FrameView<'_> {
    type Id = ColliderId;

    fn key(&self, id: ColliderId) -> Key {
        id.into()
    }

    exact_ray_queries!();

    fn motion_of(&self, id: ColliderId) -> Option<Motion> {
        Some(self.place(self.entry(id)?).motion)
    }
}
