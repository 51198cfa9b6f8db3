//! One ray through the scene.

use fearless_simd::{Simd, dispatch};

use super::body::{Body, Form};
use super::id::ColliderId;
use super::mesh::{Mesh, MeshHit, MeshRay};
use super::store::Store;
use crate::geometry::chord::{self, Chord};
use crate::geometry::entry;
use crate::geometry::frame::Frame;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::ground::simd;
use crate::tree::node::Child;
use crate::tree::probe::Probe;
use crate::tree::traverse;

/// What a ray query is after. It keeps the answer so far, which sets how far the ray still looks.
pub(super) trait Answer: Copy {
    const NOTHING: Self;
    /// Whether the first hit found is enough.
    const ANY: bool;

    /// The greatest fraction still of interest, or a negative number if nothing is.
    fn limit(&self) -> f32;

    /// Takes the hit that `hit` makes, at `fraction` on `id`, if it is the best so far.
    fn offer(&mut self, fraction: f32, id: ColliderId, hit: impl FnOnce() -> Hit<ColliderId>);
}

/// The nearest hit.
impl Answer for Option<Hit<ColliderId>> {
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
impl Answer for bool {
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

impl MeshHit {
    /// The limit after this hit, for a query of kind `A`.
    #[inline(always)]
    pub fn limit<A: Answer>(&self) -> f32 {
        if A::ANY { -1.0 } else { self.order().0 }
    }

    #[inline(always)]
    pub fn offer_to(&self, answer: &mut impl Answer, id: ColliderId, ray: &Ray, frame: &Frame) {
        let Self { entry, part } = self;
        answer.offer(entry.fraction as f32, id, || {
            chord::hit(id, ray, entry.fraction, frame, entry, Some(*part))
        });
    }
}

impl Store {
    pub fn cast(&self, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> Option<Hit<ColliderId>> {
        dispatch!(simd::level(), simd => self.answer(simd, ray, keep))
    }

    pub fn any_hit(&self, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> bool {
        dispatch!(simd::level(), simd => self.answer(simd, ray, keep))
    }

    #[inline(always)]
    pub(super) fn answer<S: Simd, A: Answer>(
        &self,
        simd: S,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
    ) -> A {
        let mut answer = A::NOTHING;
        if ray.is_valid() {
            self.test_unbounded(ray, keep, &mut answer);
            let mut probe = Probe::along(ray);
            probe.limit = answer.limit();
            traverse::nearest_first(
                simd,
                self.tree.nodes(),
                Child::ROOT,
                probe,
                #[inline(always)]
                |slot| {
                    self.test(simd, slot, ray, keep, &mut answer);
                    answer.limit()
                },
            );
        }
        answer
    }

    #[inline(always)]
    pub(super) fn test_unbounded(
        &self,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        answer: &mut impl Answer,
    ) {
        for &slot in &self.unbounded {
            self.test_any_shape(slot as usize, ray, keep, answer);
        }
    }

    /// Tests one collider. Every path gives the bits that [`Collider::cast`](crate::Collider::cast) does.
    #[inline(always)]
    pub(super) fn test<S: Simd, A: Answer>(
        &self,
        simd: S,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        answer: &mut A,
    ) {
        let (body, id) = (&self.bodies[slot], self.id(slot));
        match body.form {
            Form::Capsule | Form::Cuboid if body.rests_for(ray) => {
                let frame = body.frame();
                let Chord { from, delta, .. } = Chord::whole(ray, &frame);
                let [low, high] = [body.corners[0].as_dvec3(), body.corners[1].as_dvec3()];
                let entry = match body.form {
                    Form::Cuboid => entry::cuboid(high, from, delta),
                    _ => entry::capsule(low, high, body.radius.into(), from, delta),
                };
                // The shape is quicker to test than most filters are to call.
                if let Some(entry) = entry.filter(|_| keep(id)) {
                    answer.offer(entry.fraction as f32, id, || {
                        chord::hit(id, ray, entry.fraction, &frame, &entry, None)
                    });
                }
            }
            Form::Mesh if body.rests_for(ray) => {
                if let Some(mesh) = self.mesh(slot).filter(|_| keep(id)) {
                    simd.vectorize(
                        #[inline(always)]
                        || test_mesh(simd, mesh, id, &body.mesh_frame(), ray, answer),
                    );
                }
            }
            _ => self.test_any_shape(slot, ray, keep, answer),
        }
    }

    #[inline(always)]
    pub(super) fn mesh(&self, slot: usize) -> Option<&Mesh> {
        self.record(slot)?.mesh.as_deref()
    }

    #[inline(never)]
    fn test_any_shape(
        &self,
        slot: usize,
        ray: &Ray,
        keep: &dyn Fn(ColliderId) -> bool,
        answer: &mut impl Answer,
    ) {
        let collider = self.collider(slot).filter(|collider| keep(collider.id));
        if let Some(hit) = collider.and_then(|collider| collider.cast(ray)) {
            answer.offer(hit.fraction, hit.id, || hit);
        }
    }
}

#[inline(always)]
fn test_mesh<S: Simd, A: Answer>(
    simd: S,
    mesh: &Mesh,
    id: ColliderId,
    frame: &Frame,
    ray: &Ray,
    answer: &mut A,
) {
    let Some((local, mut probe)) = MeshRay::new(mesh, &Chord::whole(ray, frame)) else { return };
    let limit = answer.limit();
    probe.limit = limit;
    let mut best = None;
    traverse::nearest_first(
        simd,
        &mesh.nodes,
        Child::ROOT,
        probe,
        #[inline(always)]
        |index| {
            let packet = &mesh.packets[index];
            local.confirm(packet, local.candidates(simd, packet), &mut best);
            best.as_ref().map_or(limit, |best| best.limit::<A>().min(limit))
        },
    );
    if let Some(best) = best {
        best.offer_to(answer, id, ray, frame);
    }
}
