//! A part of a world's step, as a world whose step that is.
//!
//! A collider has one [`Motion`]. Where a world's step holds several, as a past of several frames does,
//! a system takes it window by window.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::hitbox::Hitbox;
use super::key::Key;
use super::traits::{BATCH, RayWorld, ShapeWorld, steady_spans};
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::span::Span;
use crate::geometry::sweep::Sweep;

pub(crate) struct Window<'a, W: ?Sized> {
    world: &'a W,
    pub span: Span,
}

impl<'a, W: RayWorld + ?Sized> Window<'a, W> {
    /// The windows, in order, in each of which everything keeps to one motion.
    #[inline]
    pub fn all(world: &'a W) -> impl Iterator<Item = Self> {
        steady_spans(world, Span::WHOLE).map(move |span| Self { world, span })
    }

    /// The world at rest, as it is at one `fraction` of its step.
    #[inline]
    pub fn frozen(world: &'a W, fraction: f32) -> Self {
        Self { world, span: Span::instant(fraction) }
    }

    #[inline(always)]
    fn is_whole(&self) -> bool {
        self.span == Span::WHOLE
    }

    #[inline(always)]
    fn outer(&self, span: Span) -> Span {
        if self.is_whole() || !span.is_valid() { span } else { self.span.part(span) }
    }

    #[inline(always)]
    fn ray(&self, ray: &Ray) -> Ray {
        Ray { span: self.outer(ray.span), ..*ray }
    }

    fn outer_sweep(&self, sweep: &Sweep) -> Sweep {
        let Span { start, end } = self.outer(sweep.span);
        sweep.during(start..end)
    }
}

/// Gives `ask` the queries a batch at a time, changed by `outer`, with the index of the first.
#[inline(never)]
fn in_batches<Q, A>(
    queries: &[Q],
    answers: &mut [A],
    outer: impl Fn(&Q) -> Q,
    ask: impl Fn(usize, &[Q], &mut [A]),
) {
    for (batch, (queries, answers)) in
        queries.chunks(BATCH).zip(answers.chunks_mut(BATCH)).enumerate()
    {
        ask(batch * BATCH, &SmallVec::<[Q; BATCH]>::from_iter(queries.iter().map(&outer)), answers);
    }
}

impl<W: RayWorld + ?Sized> RayWorld for Window<'_, W> {
    type Id = W::Id;

    #[inline]
    fn key(&self, id: W::Id) -> Key {
        self.world.key(id)
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
        self.world.cast(&self.ray(ray), keep)
    }

    fn any_hit(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> bool {
        self.world.any_hit(&self.ray(ray), keep)
    }

    fn cast_after(
        &self,
        ray: &Ray,
        after: &Hit<W::Id>,
        keep: &dyn Fn(W::Id) -> bool,
    ) -> Option<Hit<W::Id>> {
        self.world.cast_after(&self.ray(ray), after, keep)
    }

    fn cast_all(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool, hits: &mut Vec<Hit<W::Id>>) {
        self.world.cast_all(&self.ray(ray), keep, hits);
    }

    #[inline]
    fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, W::Id) -> bool,
        hits: &mut [Option<Hit<W::Id>>],
    ) {
        if self.is_whole() {
            return self.world.cast_batch(rays, keep, hits);
        }
        in_batches(
            rays,
            hits,
            |ray| self.ray(ray),
            |first, rays, hits| {
                self.world.cast_batch(rays, &|index, id| keep(first + index, id), hits);
            },
        );
    }

    fn plain_ray(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Ray {
        Ray { span: ray.span, ..self.world.plain_ray(&self.ray(ray), keep) }
    }

    #[inline]
    fn hitbox(&self, id: W::Id) -> Option<Hitbox> {
        self.world.hitbox_then(id, self.span.start)
    }

    #[inline]
    fn motion_of(&self, id: W::Id) -> Option<Motion> {
        if self.is_whole() {
            return self.world.motion_of(id);
        }
        self.world.motion_during(id, self.span.start..self.span.end)
    }

    fn knows_motion(&self) -> bool {
        self.world.knows_motion()
    }

    fn is_watertight(&self) -> bool {
        self.world.is_watertight()
    }
}

impl<W: ShapeWorld + ?Sized> ShapeWorld for Window<'_, W> {
    fn collider(&self, id: W::Id) -> Option<Collider<'_, W::Id>> {
        if self.is_whole() {
            return self.world.collider(id);
        }
        self.world.collider_during(id, self.span.start..self.span.end)
    }

    #[inline]
    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, W::Id>) -> ControlFlow<()>) {
        if self.is_whole() {
            return self.world.visit(bounds, found);
        }
        self.world.visit_during(bounds, self.span.start..self.span.end, found);
    }

    fn sweep(&self, sweep: &Sweep, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
        self.world.sweep(&self.outer_sweep(sweep), keep)
    }

    fn sweep_batch(
        &self,
        sweeps: &[Sweep],
        keep: &dyn Fn(usize, W::Id) -> bool,
        hits: &mut [Option<Hit<W::Id>>],
    ) {
        if self.is_whole() {
            return self.world.sweep_batch(sweeps, keep, hits);
        }
        in_batches(
            sweeps,
            hits,
            |sweep| self.outer_sweep(sweep),
            |first, sweeps, hits| {
                self.world.sweep_batch(sweeps, &|index, id| keep(first + index, id), hits);
            },
        );
    }
}
