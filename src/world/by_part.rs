//! A world in which each part of a collider has an id of its own.

use core::ops::ControlFlow;

use parry3d::bounding_volume::Aabb;

use super::hitbox::Hitbox;
use super::interval::with_clipper;
use super::key::Key;
use super::ray_world::{BATCH, RayWorld};
use super::shape_world::ShapeWorld;
use super::stamp::Stamp;
use crate::geometry::clip::Segment;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::ray::exclusions::Exclusions;

/// Wraps a world, and pairs each of its ids with a [`part`](Hit#structfield.part) index. A filter
/// or an [`Occluder`](crate::vision::Occluder) can then treat each triangle of a mesh, or each
/// child of a compound, differently. For example, a window can be part of a level's mesh.
///
/// Only ray casts and [sure visibility](crate::vision::is_hidden) tell the parts apart. Every other
/// query on shapes sees each collider as a whole, with the part `None`.
///
/// ```
/// use hitsense::{ByPart, Pose, Ray, RayWorld, SharedShape, Vec3};
///
/// let slab = |x| (Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.5, 2.0, 2.0));
/// let house = [(Pose::IDENTITY, SharedShape::compound(vec![slab(2.0), slab(3.0)]))];
/// let is_glass = |part| part == Some(0);
///
/// let hit = ByPart(&house).cast(&Ray::new(Vec3::ZERO, Vec3::X * 9.0), &|(_, part)| !is_glass(part)).unwrap();
/// assert_eq!((hit.id, hit.point.x), ((0, Some(1)), 2.5));
/// ```
#[doc(alias("window", "FaceIndex", "triangleIndex"))]
#[derive(Clone, Copy, Debug, Default)]
pub struct ByPart<W>(pub W);

type PartId<Id> = (Id, Option<u32>);

impl<W: RayWorld> ByPart<W> {
    /// The first part that `keep` accepts, given the first hit of a plain ray on any.
    fn first_kept(
        &self,
        ray: &Ray,
        first: Option<Hit<W::Id>>,
        keep: &dyn Fn(PartId<W::Id>) -> bool,
    ) -> Option<Hit<PartId<W::Id>>> {
        let (mut next, mut best, mut exclusions) = (first, None::<Hit<W::Id>>, Exclusions::new());
        let is_sooner = |hit: &Hit<W::Id>, best: Option<Hit<W::Id>>| {
            best.is_none_or(|best| hit.fraction < best.fraction)
        };
        while let Some(hit) = next.filter(|hit| is_sooner(hit, best)) {
            if keep((hit.id, hit.part)) {
                best = Some(hit);
                break;
            }
            let segment = &Segment::of(ray);
            with_clipper(&self.0, hit.id, |clipper| {
                clipper.each_crossing(segment, &mut |crossing| {
                    if crossing.leaves_solid() || !keep((hit.id, crossing.part)) {
                        return ControlFlow::Continue(());
                    }
                    best = Some(crossing.hit(hit.id, segment))
                        .filter(|hit| is_sooner(hit, best))
                        .or(best);
                    ControlFlow::Break(())
                });
            });
            next = exclusions.cast_without(hit.id, |left| self.0.cast(ray, left));
        }
        best.map(|hit| hit.with_id((hit.id, hit.part)))
    }
}

impl<W: RayWorld> RayWorld for ByPart<W> {
    type Id = PartId<W::Id>;

    fn key(&self, (id, part): Self::Id) -> Key {
        self.0.key(id).of_part(part)
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
        let ray = &self.plain_ray(ray, keep);
        self.first_kept(ray, self.0.cast(ray, &|_| true), keep)
    }

    fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, Self::Id) -> bool,
        hits: &mut [Option<Hit<Self::Id>>],
    ) {
        let mut firsts = [None; BATCH];
        for (batch, (rays, hits)) in rays.chunks(BATCH).zip(hits.chunks_mut(BATCH)).enumerate() {
            self.0.cast_batch(rays, &|_, _| true, &mut firsts);
            for (index, (ray, hit)) in rays.iter().zip(hits).enumerate() {
                let keep = &|id| keep(batch * BATCH + index, id);
                *hit = if ray.leaving {
                    self.cast(ray, keep)
                } else {
                    self.first_kept(ray, firsts[index], keep)
                };
            }
        }
    }

    fn hitbox(&self, (id, _): Self::Id) -> Option<Hitbox> {
        self.0.hitbox(id)
    }

    fn hitbox_at(&self, (id, _): Self::Id, fraction: f32) -> Option<Hitbox> {
        self.0.hitbox_at(id, fraction)
    }

    fn shape_of(&self, (id, part): Self::Id) -> Option<Collider<'_, Self::Id>> {
        Some(self.0.shape_of(id).filter(|_| part.is_none())?.with_id((id, part)))
    }

    fn motion_of(&self, (id, _): Self::Id) -> Option<Motion> {
        self.0.motion_of(id)
    }

    fn knows_motion(&self) -> bool {
        self.0.knows_motion()
    }

    fn stamps(&self, found: &mut dyn FnMut(Stamp)) {
        self.0.stamps(found);
    }

    fn is_watertight(&self) -> bool {
        self.0.is_watertight()
    }
}

impl<W: ShapeWorld> ShapeWorld for ByPart<W> {
    fn collider(&self, (id, part): Self::Id) -> Option<Collider<'_, Self::Id>> {
        Some(self.0.collider(id)?.with_id((id, part)))
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, Self::Id>) -> ControlFlow<()>,
    ) {
        self.0.visit(bounds, &mut |collider| found(collider.with_id((collider.id, None))));
    }

    fn part_id(&self, (id, _): Self::Id, part: u32) -> Self::Id {
        (self.0.part_id(id, part), Some(part))
    }

    fn shows_every_shape(&self) -> bool {
        self.0.shows_every_shape()
    }
}
