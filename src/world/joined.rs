//! Two worlds as one.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use parry3d::bounding_volume::Aabb;
use parry3d::shape::Shape;

use self::JoinedId::{First, Second};
use super::hitbox::Hitbox;
use super::key::Key;
use super::traits::{BATCH, RayWorld, ShapeWorld, first_touch, hits, sort_hits};
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;

/// Two worlds as one: usually an engine's walls, and a [`Scene`](crate::Scene) of moving hitboxes.
/// A tie goes to the first. It is a [`ShapeWorld`] if both are.
///
/// Every query uses each world's own method of that name, except the two that fill a list of one id
/// type: `cast_all` uses their `cast_after`, and `overlaps` their `visit`. A leaving ray is made
/// plain for both at once, so it works where an engine's adapter does not know of it.
///
/// ```
/// use hitsense::{Joined, JoinedId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
///
/// let walls = [(Pose::translation(9.0, 0.0, 0.0), SharedShape::cuboid(0.1, 5.0, 5.0))];
/// let mut hitboxes = Scene::new();
/// let head = hitboxes.insert(SharedShape::ball(0.15), Pose::translation(4.0, 0.0, 0.0), ())?;
///
/// let hit = Joined(&walls, &hitboxes).cast(&Ray::new(Vec3::ZERO, Vec3::X * 20.0), &|_| true);
/// assert_eq!(hit.unwrap().id, JoinedId::Second(head));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Joined<A, B>(pub A, pub B);

/// A collider in a [`Joined`] world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum JoinedId<A, B> {
    /// One of the first world's.
    First(A),
    /// One of the second world's.
    Second(B),
}

fn earlier<A: Copy, B: Copy>(
    first: Option<Hit<A>>,
    second: Option<Hit<B>>,
) -> Option<Hit<JoinedId<A, B>>> {
    let second = second.filter(|second| first.is_none_or(|first| second.fraction < first.fraction));
    second.map(|hit| hit.with_id(Second(hit.id))).or(first.map(|hit| hit.with_id(First(hit.id))))
}

/// As [`earlier`]. A sweep that starts in both worlds may be on a seam between them, so its normal is
/// that of a search of the two `together`.
fn earlier_contact<A: Copy + Eq, B: Copy + Eq>(
    first: Option<Hit<A>>,
    second: Option<Hit<B>>,
    together: impl FnOnce() -> Option<Hit<JoinedId<A, B>>>,
) -> Option<Hit<JoinedId<A, B>>> {
    let hit = earlier(first, second)?;
    let is_in_both = first.zip(second).is_some_and(|(a, b)| a.fraction == 0.0 && b.fraction == 0.0);
    let mended = is_in_both.then(together).flatten().filter(|mended| mended.id == hit.id);
    Some(mended.map_or(hit, |mended| Hit { normal: mended.normal, ..hit }))
}

type Visitor<'a, Id> = dyn FnMut(Collider<'_, Id>) -> ControlFlow<()> + 'a;

/// Visits one world and then the other, until `found` breaks.
fn visit_both<A: Copy, B: Copy>(
    found: &mut Visitor<JoinedId<A, B>>,
    first: impl FnOnce(&mut Visitor<A>),
    second: impl FnOnce(&mut Visitor<B>),
) {
    let mut flow = ControlFlow::Continue(());
    first(&mut |collider| {
        flow = found(collider.with_id(First(collider.id)));
        flow
    });
    if flow.is_continue() {
        second(&mut |collider| found(collider.with_id(Second(collider.id))));
    }
}

impl<A: RayWorld, B: RayWorld> RayWorld for Joined<A, B> {
    type Id = JoinedId<A::Id, B::Id>;

    fn key(&self, id: Self::Id) -> Key {
        match id {
            First(id) => self.0.key(id).in_join(false),
            Second(id) => self.1.key(id).in_join(true),
        }
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
        let ray = &self.plain_ray(ray, keep);
        earlier(self.0.cast(ray, &|id| keep(First(id))), self.1.cast(ray, &|id| keep(Second(id))))
    }

    fn any_hit(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> bool {
        let ray = &self.plain_ray(ray, keep);
        self.0.any_hit(ray, &|id| keep(First(id))) || self.1.any_hit(ray, &|id| keep(Second(id)))
    }

    fn cast_after(
        &self,
        ray: &Ray,
        after: &Hit<Self::Id>,
        keep: &dyn Fn(Self::Id) -> bool,
    ) -> Option<Hit<Self::Id>> {
        let ray = &self.plain_ray(ray, keep);
        let (keep_first, keep_second) = (|id| keep(First(id)), |id| keep(Second(id)));
        match after.id {
            First(id) => earlier(
                self.0.cast_after(ray, &after.with_id(id), &keep_first),
                hits(&self.1, ray, &keep_second).find(|hit| hit.fraction >= after.fraction),
            ),
            Second(id) => earlier(
                hits(&self.0, ray, &keep_first).find(|hit| hit.fraction > after.fraction),
                self.1.cast_after(ray, &after.with_id(id), &keep_second),
            ),
        }
    }

    fn cast_all(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool, all: &mut Vec<Hit<Self::Id>>) {
        // The worlds' own `cast_all` would each need a list of their own id type.
        let ray = &self.plain_ray(ray, keep);
        all.clear();
        all.extend(hits(&self.0, ray, &|id| keep(First(id))).map(|hit| hit.with_id(First(hit.id))));
        all.extend(
            hits(&self.1, ray, &|id| keep(Second(id))).map(|hit| hit.with_id(Second(hit.id))),
        );
        sort_hits(self, all);
    }

    fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        hits: &mut [Option<Hit<Self::Id>>],
    ) {
        let (mut firsts, mut seconds) = ([None; BATCH], [None; BATCH]);
        for (batch, (rays, hits)) in rays.chunks(BATCH).zip(hits.chunks_mut(BATCH)).enumerate() {
            let (base, rays) = (batch * BATCH, &rays[..rays.len().min(hits.len())]);
            self.0.cast_batch(rays, &|index, id| keep(base + index, First(id)), &mut firsts);
            self.1.cast_batch(rays, &|index, id| keep(base + index, Second(id)), &mut seconds);
            for index in 0..rays.len() {
                hits[index] = if rays[index].leaving {
                    self.cast(&rays[index], &|id| keep(base + index, id))
                } else {
                    earlier(firsts[index], seconds[index])
                };
            }
        }
    }

    fn any_hit_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        blocked: &mut [bool],
    ) {
        self.0.any_hit_batch(rays, &|index, id| keep(index, First(id)), blocked);
        let mut seconds = [false; BATCH];
        for (batch, (rays, blocked)) in
            rays.chunks(BATCH).zip(blocked.chunks_mut(BATCH)).enumerate()
        {
            let (base, rays) = (batch * BATCH, &rays[..rays.len().min(blocked.len())]);
            self.1.any_hit_batch(
                rays,
                &|index, id| !blocked[index] && keep(base + index, Second(id)),
                &mut seconds,
            );
            for index in 0..rays.len() {
                blocked[index] = if rays[index].leaving {
                    self.any_hit(&rays[index], &|id| keep(base + index, id))
                } else {
                    blocked[index] | seconds[index]
                };
            }
        }
    }

    fn motion_of(&self, id: Self::Id) -> Option<Motion> {
        match id {
            First(id) => self.0.motion_of(id),
            Second(id) => self.1.motion_of(id),
        }
    }

    fn hitbox(&self, id: Self::Id) -> Option<Hitbox> {
        match id {
            First(id) => self.0.hitbox(id),
            Second(id) => self.1.hitbox(id),
        }
    }

    fn hitbox_then(&self, id: Self::Id, fraction: f32) -> Option<Hitbox> {
        match id {
            First(id) => self.0.hitbox_then(id, fraction),
            Second(id) => self.1.hitbox_then(id, fraction),
        }
    }

    fn steady_until(&self, fraction: f32) -> f32 {
        self.0.steady_until(fraction).min(self.1.steady_until(fraction))
    }

    fn motion_during(&self, id: Self::Id, span: Range<f32>) -> Option<Motion> {
        match id {
            First(id) => self.0.motion_during(id, span),
            Second(id) => self.1.motion_during(id, span),
        }
    }

    fn knows_motion(&self) -> bool {
        self.0.knows_motion() || self.1.knows_motion()
    }

    fn is_watertight(&self) -> bool {
        self.0.is_watertight() && self.1.is_watertight()
    }
}

impl<A: ShapeWorld, B: ShapeWorld> ShapeWorld for Joined<A, B> {
    fn collider(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        match id {
            First(inner) => Some(self.0.collider(inner)?.with_id(id)),
            Second(inner) => Some(self.1.collider(inner)?.with_id(id)),
        }
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, Self::Id>) -> ControlFlow<()>,
    ) {
        visit_both(found, |found| self.0.visit(bounds, found), |found| self.1.visit(bounds, found));
    }

    fn collider_during(&self, id: Self::Id, span: Range<f32>) -> Option<Collider<'_, Self::Id>> {
        match id {
            First(inner) => Some(self.0.collider_during(inner, span)?.with_id(id)),
            Second(inner) => Some(self.1.collider_during(inner, span)?.with_id(id)),
        }
    }

    fn visit_during(&self, bounds: Aabb, span: Range<f32>, found: &mut Visitor<Self::Id>) {
        visit_both(
            found,
            |found| self.0.visit_during(bounds, span.clone(), found),
            |found| self.1.visit_during(bounds, span.clone(), found),
        );
    }

    fn sweep_convex(
        &self,
        sweep: &Sweep<&dyn Shape>,
        keep: &dyn Fn(Self::Id) -> bool,
    ) -> Option<Hit<Self::Id>> {
        earlier_contact(
            self.0.sweep_convex(sweep, &|id| keep(First(id))),
            self.1.sweep_convex(sweep, &|id| keep(Second(id))),
            || first_touch(self, &sweep.swept_shape()?, sweep.span, keep),
        )
    }

    fn sweep(&self, sweep: &Sweep, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
        earlier_contact(
            self.0.sweep(sweep, &|id| keep(First(id))),
            self.1.sweep(sweep, &|id| keep(Second(id))),
            || first_touch(self, &sweep.swept_capsule()?.into(), sweep.span, keep),
        )
    }

    fn sweep_batch(
        &self,
        sweeps: &[Sweep],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        hits: &mut [Option<Hit<Self::Id>>],
    ) {
        let (mut firsts, mut seconds) = ([None; BATCH], [None; BATCH]);
        for (batch, (sweeps, hits)) in sweeps.chunks(BATCH).zip(hits.chunks_mut(BATCH)).enumerate()
        {
            let (base, sweeps) = (batch * BATCH, &sweeps[..sweeps.len().min(hits.len())]);
            self.0.sweep_batch(sweeps, &|index, id| keep(base + index, First(id)), &mut firsts);
            self.1.sweep_batch(sweeps, &|index, id| keep(base + index, Second(id)), &mut seconds);
            for (index, sweep) in sweeps.iter().enumerate() {
                hits[index] = earlier_contact(firsts[index], seconds[index], || {
                    self.sweep(sweep, &|id| keep(base + index, id))
                });
            }
        }
    }
}
