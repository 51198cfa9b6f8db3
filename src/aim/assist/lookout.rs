//! Rays from the eye, and a cache of the obstacles that have stopped them.

use glam::DVec2;
use smallvec::SmallVec;

use super::bounds::Capsule;
use super::cone::Cone;
use super::shadow::Obstacle;
use crate::base::math;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::{OwnerId, ShapeWorld};

/// Testing more obstacles than this takes as long as casting a ray in the world.
const REMEMBERED: usize = 6;

/// Neighbouring rays are mostly stopped by the same thing, so that is tested before the world. This is Haines and
/// Greenberg's shadow cache.
pub(super) struct Lookout<'a, W: ShapeWorld + ?Sized> {
    pub world: &'a W,
    pub cone: &'a Cone,
    pub keep: &'a dyn Fn(W::Id) -> bool,
    obstacles: SmallVec<[Obstacle<'a>; REMEMBERED]>,
    /// The indices of the obstacles, starting with the one that last stopped a ray.
    order: [u8; REMEMBERED],
}

/// The owner that a ray looks for.
#[derive(Clone, Copy)]
pub(super) struct Sought {
    pub owner: OwnerId,
    /// None of the owner's hitboxes is nearer to the eye than this many metres.
    pub near: f64,
}

/// A spot where an owner is visible.
#[derive(Clone, Copy)]
pub(super) struct Sighting<Id> {
    pub spot: DVec2,
    pub hit: Hit<Id>,
}

impl<'a, W: ShapeWorld + ?Sized> Lookout<'a, W> {
    #[inline]
    pub fn new(world: &'a W, cone: &'a Cone, keep: &'a dyn Fn(W::Id) -> bool) -> Self {
        let order = core::array::from_fn(|place| place as u8);
        Self { world, cone, keep, obstacles: SmallVec::new(), order }
    }

    pub fn ray(&self, spot: DVec2) -> Ray {
        self.ray_of_length(spot, self.cone.range)
    }

    #[inline]
    fn ray_of_length(&self, spot: DVec2, metres: f64) -> Ray {
        let to = self.cone.apex + self.cone.direction(spot) * metres;
        Ray::new(self.cone.apex.as_vec3(), to.as_vec3())
    }

    /// The first hit in the direction of `spot`. This does not use the cache.
    pub fn cast(&self, spot: DVec2) -> Option<Hit<W::Id>> {
        self.world.cast(&self.ray(spot), self.keep)
    }

    /// As [`cast`](Self::cast), but the ray ends soon after it has passed a hitbox's `bounds`, which is quicker.
    pub fn cast_at(&self, spot: DVec2, bounds: &Capsule) -> Option<Hit<W::Id>> {
        let [a, b] = bounds.ends.map(|end| f64::from(end.length_squared()));
        let farthest = math::sqrt(a.max(b)) + f64::from(bounds.radius);
        self.world.cast(&self.ray_of_length(spot, (1.1 * farthest).min(self.cone.range)), self.keep)
    }

    /// Whether a hit is on one of this owner's hitboxes.
    pub fn is_on(&self, hit: &Hit<W::Id>, owner: OwnerId) -> bool {
        self.world.hitbox(hit.id).is_some_and(|hitbox| hitbox.owner == owner)
    }

    /// The convex shape that a ray has hit, if the world shows one.
    pub fn obstacle(&self, hit: &Hit<W::Id>) -> Option<Obstacle<'a>> {
        Obstacle::of(&self.world.collider(hit.id)?.with_id(()), hit.part, self.cone.apex)
    }

    /// A sighting, if the first thing at `spot` is one of the owner's hitboxes.
    pub fn look(&mut self, sought: &Sought, spot: DVec2) -> Option<Sighting<W::Id>> {
        let (way, count) = (self.cone.direction(spot) * sought.near, self.obstacles.len());
        let blocks = |&index: &u8| self.obstacles[usize::from(index)].blocks(way);
        if let Some(place) = self.order[..count].iter().position(blocks) {
            self.bring_forward(place);
            return None;
        }
        let hit = self.cast(spot)?;
        if self.is_on(&hit, sought.owner) {
            return Some(Sighting { spot, hit });
        }
        let is_before = f64::from(hit.fraction) * self.cone.range < sought.near;
        if is_before && let Some(obstacle) = self.obstacle(&hit) {
            self.bring_forward(count.min(REMEMBERED - 1));
            match self.obstacles.get_mut(usize::from(self.order[0])) {
                Some(oldest) => *oldest = obstacle,
                None => self.obstacles.push(obstacle),
            }
        }
        None
    }

    fn bring_forward(&mut self, place: usize) {
        (0..place).rev().for_each(|place| self.order.swap(place, place + 1));
    }
}
