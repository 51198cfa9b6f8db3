//! Two worlds as one.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use parry3d::bounding_volume::Aabb;
use parry3d::shape::Shape;

use self::JoinedId::{First, Second};
use super::hitbox::Hitbox;
use super::key::Key;
use super::ray_world::{BATCH, RayWorld, hits, sort_hits};
use super::revision::Revision;
use super::shape_world::ShapeWorld;
use super::stamp::Stamp;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::seams;
use crate::geometry::span::Span;
use crate::geometry::sweep::Sweep;

/// Two worlds as one: usually an engine's walls, and a [`Scene`](crate::Scene) of moving hitboxes.
/// If both are hit at the same fraction, the first world wins. A collider is tested exactly if its
/// own world shows its shape, and with rays if not.
///
/// Casts and sweeps, single or batched, call each world's own method of the same name. The other
/// queries use the worlds' more basic methods: for example, `cast_all` uses their `cast_after`, and
/// `overlaps` uses their `visit`.
///
/// A [leaving](Ray::leaving) ray is converted to an ordinary ray before either world sees it. So it
/// works even if an engine's adapter does not support leaving rays.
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
    /// A collider of the first world.
    First(A),
    /// A collider of the second world.
    Second(B),
}

fn earlier<A: Copy, B: Copy>(
    first: Option<Hit<A>>,
    second: Option<Hit<B>>,
) -> Option<Hit<JoinedId<A, B>>> {
    let second = second.filter(|second| first.is_none_or(|first| second.fraction < first.fraction));
    second.map(|hit| hit.with_id(Second(hit.id))).or(first.map(|hit| hit.with_id(First(hit.id))))
}

type Id<A, B> = JoinedId<<A as RayWorld>::Id, <B as RayWorld>::Id>;

impl<A: RayWorld, B: RayWorld> Joined<A, B> {
    /// The first hit of a plain ray, as its own world has it.
    fn first(&self, ray: &Ray, keep: &dyn Fn(Id<A, B>) -> bool) -> Option<Hit<Id<A, B>>> {
        earlier(self.0.cast(ray, &|id| keep(First(id))), self.1.cast(ray, &|id| keep(Second(id))))
    }

    /// A ray's hit, with the normal that it has among the colliders of both.
    #[inline]
    fn settled(
        &self,
        hit: Hit<Id<A, B>>,
        ray: &Ray,
        keep: &dyn Fn(Id<A, B>) -> bool,
    ) -> Hit<Id<A, B>> {
        seams::settle_ray(hit, ray, &|ray, also| self.first(ray, &|id| also(id) && keep(id)))
    }

    /// The same for the earlier of a sweep's two hits. One that starts in both may be on a seam between them.
    fn first_contact(
        &self,
        first: Option<Hit<A::Id>>,
        second: Option<Hit<B::Id>>,
        span: Span,
        keep: &dyn Fn(Id<A, B>) -> bool,
    ) -> Option<Hit<Id<A, B>>> {
        let mut hit = earlier(first, second)?;
        hit.is_at_edge |=
            first.zip(second).is_some_and(|(a, b)| a.fraction == 0.0 && b.fraction == 0.0);
        Some(seams::settle_sweep(hit, span, &|ray, also| {
            self.first(ray, &|id| also(id) && keep(id))
        }))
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
        Some(self.settled(self.first(ray, keep)?, ray, keep))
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
        let next = match after.id {
            First(id) => earlier(
                self.0.cast_after(ray, &after.with_id(id), &keep_first),
                hits(&self.1, ray, &keep_second).find(|hit| hit.fraction >= after.fraction),
            ),
            Second(id) => earlier(
                hits(&self.0, ray, &keep_first).find(|hit| hit.fraction > after.fraction),
                self.1.cast_after(ray, &after.with_id(id), &keep_second),
            ),
        };
        Some(self.settled(next?, ray, keep))
    }

    fn cast_all(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool, all: &mut Vec<Hit<Self::Id>>) {
        // The worlds' own `cast_all` would each need a list of their own id type.
        let ray = &self.plain_ray(ray, keep);
        all.clear();
        all.extend(hits(&self.0, ray, &|id| keep(First(id))).map(|hit| hit.with_id(First(hit.id))));
        all.extend(
            hits(&self.1, ray, &|id| keep(Second(id))).map(|hit| hit.with_id(Second(hit.id))),
        );
        all.iter_mut().for_each(|hit| *hit = self.settled(*hit, ray, keep));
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
                let (ray, keep) = (&rays[index], &|id| keep(base + index, id));
                hits[index] = if ray.leaving {
                    self.cast(ray, keep)
                } else {
                    earlier(firsts[index], seconds[index]).map(|hit| self.settled(hit, ray, keep))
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

    fn hitbox_at(&self, id: Self::Id, fraction: f32) -> Option<Hitbox> {
        match id {
            First(id) => self.0.hitbox_at(id, fraction),
            Second(id) => self.1.hitbox_at(id, fraction),
        }
    }

    fn shape_of(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        match id {
            First(inner) => Some(self.0.shape_of(inner)?.with_id(id)),
            Second(inner) => Some(self.1.shape_of(inner)?.with_id(id)),
        }
    }

    fn knows_motion(&self) -> bool {
        self.0.knows_motion() || self.1.knows_motion()
    }

    fn stamps(&self, found: &mut dyn FnMut(Stamp)) {
        self.0.stamps(found);
        self.1.stamps(found);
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
        let mut flow = ControlFlow::Continue(());
        self.0.visit(bounds, &mut |collider| {
            flow = found(collider.with_id(First(collider.id)));
            flow
        });
        if flow.is_continue() {
            self.1.visit(bounds, &mut |collider| found(collider.with_id(Second(collider.id))));
        }
    }

    fn id_with_key(&self, key: Key) -> Option<Self::Id> {
        match key.out_of_join() {
            (key, false) => self.0.id_with_key(key).map(First),
            (key, true) => self.1.id_with_key(key).map(Second),
        }
    }

    fn part_id(&self, id: Self::Id, part: u32) -> Self::Id {
        match id {
            First(inner) => First(self.0.part_id(inner, part)),
            Second(inner) => Second(self.1.part_id(inner, part)),
        }
    }

    fn shows_every_shape(&self) -> bool {
        self.0.shows_every_shape() && self.1.shows_every_shape()
    }

    fn changes(&self, since: &mut Revision, changed: &mut dyn FnMut(Self::Id)) -> bool {
        let mut halves = core::mem::take(since).halves.unwrap_or_default();
        let first = self.0.changes(&mut halves[0], &mut |id| changed(First(id)));
        let second = self.1.changes(&mut halves[1], &mut |id| changed(Second(id)));
        since.halves = Some(halves);
        first && second
    }

    fn sweep_convex(
        &self,
        sweep: &Sweep<&dyn Shape>,
        keep: &dyn Fn(Self::Id) -> bool,
    ) -> Option<Hit<Self::Id>> {
        let first = self.0.sweep_convex(sweep, &|id| keep(First(id)));
        self.first_contact(
            first,
            self.1.sweep_convex(sweep, &|id| keep(Second(id))),
            sweep.span,
            keep,
        )
    }

    fn sweep(&self, sweep: &Sweep, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
        let first = self.0.sweep(sweep, &|id| keep(First(id)));
        self.first_contact(first, self.1.sweep(sweep, &|id| keep(Second(id))), sweep.span, keep)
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
                let (first, second) = (firsts[index], seconds[index]);
                hits[index] =
                    self.first_contact(first, second, sweep.span, &|id| keep(base + index, id));
            }
        }
    }
}
