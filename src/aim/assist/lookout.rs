//! Rays from the eye, which remember what has been in their way.

use glam::DVec2;

use super::candidates::Bounds;
use super::cone::Cone;
use super::occluder::Occluder;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::{OwnerId, ShapeWorld};

/// More occluders than this take as long to try as the world does.
const REMEMBERED: usize = 6;

/// Neighbouring rays are mostly stopped by the same thing, so that is tried before the world: Haines and
/// Greenberg's shadow cache.
pub(super) struct Lookout<'a, W: ShapeWorld + ?Sized> {
    pub world: &'a W,
    pub cone: &'a Cone,
    pub keep: &'a dyn Fn(W::Id) -> bool,
    occluders: [Option<Occluder<'a>>; REMEMBERED],
    /// Their places, from the one that last stopped a ray.
    order: [u8; REMEMBERED],
    /// The solid that the eye has been found to be in, which stops every ray.
    around: Option<W::Id>,
}

/// Whom a ray looks for, and a distance that none of their hitboxes is nearer than.
#[derive(Clone, Copy)]
pub(super) struct Sought {
    pub owner: OwnerId,
    pub near: f64,
}

/// A spot where an owner shows.
#[derive(Clone, Copy)]
pub(super) struct Sighting<Id> {
    pub spot: DVec2,
    pub hit: Hit<Id>,
}

impl<'a, W: ShapeWorld + ?Sized> Lookout<'a, W> {
    pub fn new(world: &'a W, cone: &'a Cone, keep: &'a dyn Fn(W::Id) -> bool) -> Self {
        Self {
            world,
            cone,
            keep,
            occluders: Default::default(),
            order: core::array::from_fn(|place| place as u8),
            around: None,
        }
    }

    pub fn ray(&self, spot: DVec2) -> Ray {
        let to = self.cone.apex + self.cone.direction(spot) * self.cone.range;
        Ray::new(self.cone.apex.as_vec3(), to.as_vec3())
    }

    /// `None` unless the first thing at `spot` is one of the owner's hitboxes.
    pub fn look(&mut self, sought: &Sought, spot: DVec2) -> Option<Sighting<W::Id>> {
        let way = self.cone.direction(spot) * sought.near;
        let blocking = self.occluders().position(|it| it.blocks(way));
        if let Some(place) = blocking {
            self.bring_forward(place);
            return None;
        }
        let hit = self.world.cast(&self.ray(spot), self.keep)?;
        if self.world.hitbox(hit.id).is_some_and(|hitbox| hitbox.owner == sought.owner) {
            return Some(Sighting { spot, hit });
        }
        if hit.face == Face::Inside {
            self.around = Some(hit.id);
            return None;
        }
        let is_before = f64::from(hit.fraction) * self.cone.range < sought.near;
        let collider = self.world.collider(hit.id).filter(|_| is_before).map(|it| it.with_id(()));
        if let Some(occluder) =
            collider.and_then(|it| Occluder::of(&it, &hit.with_id(()), self.cone.apex))
        {
            self.bring_forward(REMEMBERED - 1);
            self.occluders[usize::from(self.order[0])] = Some(occluder);
        }
        None
    }

    /// Whether the eye is known to be in something that is not this owner.
    pub fn is_blind_to(&self, owner: OwnerId) -> bool {
        self.around.is_some_and(|id| self.world.hitbox(id).is_none_or(|it| it.owner != owner))
    }

    /// Whether one occluder hides all of a hitbox.
    pub fn is_in_shadow(&self, bounds: &Bounds) -> bool {
        self.occluders().any(|occluder| occluder.hides(bounds))
    }

    fn occluders(&self) -> impl Iterator<Item = &Occluder<'a>> {
        self.order.iter().map_while(|&place| self.occluders[usize::from(place)].as_ref())
    }

    fn bring_forward(&mut self, place: usize) {
        (0..place).rev().for_each(|place| self.order.swap(place, place + 1));
    }
}
