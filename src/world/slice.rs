//! A plain slice of posed shapes as a world.

use core::ops::{ControlFlow, Deref};

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::Shape;

use super::exact_rays::{RayBroadPhase, exact_ray_queries};
use super::key::Key;
use super::ray_world::RayWorld;
use super::shape_world::ShapeWorld;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;

fn colliders<P, S>(items: &[(P, S)]) -> impl Iterator<Item = Collider<'_, usize>>
where
    P: Copy + Into<Motion>,
    S: Deref<Target = dyn Shape>,
{
    let each = items.iter().map(|(motion, shape)| Collider::new(&**shape, *motion));
    each.enumerate().map(|(index, collider)| collider.with_id(index))
}

impl<P: Copy + Into<Motion>, S: Deref<Target = dyn Shape>> RayBroadPhase for [(P, S)] {
    fn ray_candidates(&self, _: &Ray, found: &mut dyn FnMut(Collider<usize>) -> f32) {
        for collider in colliders(self) {
            found(collider);
        }
    }
}

/// A slice of pairs is a world, which suits a one-off query. Each pair is a [`Pose`](crate::Pose)
/// or a [`Motion`], and a [`SharedShape`](crate::SharedShape) or a `&dyn Shape`. A collider's id is
/// its index. There is no tree, so every query tests every shape.
impl<P: Copy + Into<Motion>, S: Deref<Target = dyn Shape>> RayWorld for [(P, S)] {
    type Id = usize;

    fn key(&self, id: usize) -> Key {
        id.into()
    }

    exact_ray_queries!();

    fn shape_of(&self, id: Self::Id) -> Option<Collider<'_, Self::Id>> {
        self.collider(id)
    }

    fn motion_of(&self, id: usize) -> Option<Motion> {
        self.get(id).map(|&(motion, _)| motion.into()).filter(|motion: &Motion| !motion.is_still())
    }

    fn knows_motion(&self) -> bool {
        true
    }
}

impl<P: Copy + Into<Motion>, S: Deref<Target = dyn Shape>> ShapeWorld for [(P, S)] {
    fn collider(&self, id: usize) -> Option<Collider<'_, usize>> {
        self.get(id).map(|(motion, shape)| Collider::new(&**shape, *motion).with_id(id))
    }

    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, usize>) -> ControlFlow<()>) {
        let near = |collider: &Collider<usize>| {
            collider.bounds().is_some_and(|own| own.intersects(&bounds))
        };
        if bounds.mins.cmple(bounds.maxs).all() {
            let _ = colliders(self).filter(near).try_for_each(found);
        }
    }
}
