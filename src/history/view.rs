//! A part of one frame, as a world.

use core::f64::consts::PI;
use core::ops::ControlFlow;

use fearless_simd::dispatch;
use glam::DVec3;
use parry3d::bounding_volume::Aabb;

use super::frame::{Frame, Presence, RecordedCollider};
use crate::base::tolerance::accuracy_at;
use crate::base::{math, simd};
use crate::bvh::node::{Aabb3A, Child};
use crate::bvh::traverse;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::{Motion, Pivot};
use crate::geometry::ray::Ray;
use crate::geometry::shape::primitive::Primitive;
use crate::geometry::span::Span;
use crate::geometry::transform::DTransform;
use crate::scene::ColliderId;
use crate::world::exact_rays::{RayBroadPhase, exact_ray_queries};
use crate::world::{Key, RayWorld};

#[derive(Clone, Copy)]
pub(super) struct FrameView<'a> {
    pub frame: &'a Frame,
    /// Its step, in fractions of the time since the frame before.
    pub part: Span,
    pub presence: Presence,
}

impl<'a> FrameView<'a> {
    pub fn entry(&self, id: ColliderId) -> Option<&'a RecordedCollider> {
        self.frame.find(id, self.presence)
    }

    #[inline]
    pub fn place(&self, entry: &'a RecordedCollider) -> Collider<'a, ColliderId> {
        Collider::of(entry.shape.as_ref(), entry.motion.valid_window(self.part)).with_id(entry.id)
    }

    /// Spares a capsule that the ray's line is clear of from being placed between two frames, which
    /// takes trigonometry. Its ends are near the chords of their arcs.
    #[inline]
    fn surely_misses(&self, entry: &RecordedCollider, ray: &Ray) -> bool {
        let (Span { start: when, end }, motion) = (self.part, &entry.motion);
        let is_between = when == end && end < 1.0 && !motion.is_still();
        let (true, Pivot::Local(pivot), Some(Primitive::Capsule(ends, radius))) =
            (is_between, motion.pivot(), Primitive::of(&**entry.shape.shape()))
        else {
            return false;
        };
        let (poses, way) = ([motion.start(), motion.end()], ray.delta().normalize_or_zero());
        let transforms = poses.each_ref().map(DTransform::of);
        let [a, b] = ends.map(|end| {
            let [from, to] = transforms.each_ref().map(|it| it.point(end.as_dvec3()));
            (from.lerp(to, when.into()) - ray.from.as_dvec3()).reject_from_normalized(way)
        });
        // An arc of angle t strays by under r t^2 / 8, and t is under pi sin(t / 2).
        let [one, other] = poses.map(|pose| pose.rotation.as_dquat());
        let cosine_squared =
            one.dot(other) * one.dot(other) / (one.length_squared() * other.length_squared());
        let arm = f64::from(ends[0].distance(pivot).max(ends[1].distance(pivot)));
        let sag = arm * (1.0 - cosine_squared) * (PI * PI / 8.0);
        let reach = f64::from(radius) + sag + accuracy_at(transforms[1].origin.abs() + arm);
        a.lerp(b, math::nearest_along(a, b - a, DVec3::ZERO)).length_squared() > reach * reach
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
                |_| {},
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
                if entry.presence.has(self.presence) && !self.surely_misses(entry, ray) {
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
