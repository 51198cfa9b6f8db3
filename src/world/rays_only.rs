//! A world of rays alone, for the systems that take shapes where they can.

use alloc::vec::Vec;

use super::forward::forward_rays;
use super::hitbox::Hitbox;
use super::key::Key;
use super::ray_world::RayWorld;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;

/// Wraps any [`RayWorld`] as a [`ShapeWorld`](crate::ShapeWorld) that shows no shapes. Swings,
/// bullets and warning shots can then use it, and test its colliders with rays. An
/// [`FnWorld`](crate::FnWorld) needs no such wrapper.
///
/// ```
/// use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
/// use hitsense::{Joined, RayWorld, RaysOnly, Scene, Vec3};
///
/// fn fire(walls: &impl RayWorld, hitboxes: &Scene) -> hitsense::Result<()> {
///     let (mut pool, mut events) = (BulletPool::new(BulletSettings::default())?, Vec::new());
///     let (world, shot) = (Joined(RaysOnly(walls), hitboxes), Shot::new(Vec3::ZERO, Vec3::X * 800.0, ()));
///     pool.hitscan(&world, shot, |_, _| true, |_| Response::Stop, &mut events)
/// }
/// ```
#[doc(alias("traced"))]
#[derive(Clone, Copy, Debug, Default)]
pub struct RaysOnly<W>(pub W);

impl<W: RayWorld> RayWorld for RaysOnly<W> {
    type Id = W::Id;

    forward_rays!(|self| W: &self.0);
}

/// Makes a world that has only rays a `ShapeWorld`.
macro_rules! shows_no_shapes {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> $crate::world::ShapeWorld for $type
        where
            Self: RayWorld,
        {
            fn collider(&self, _: Self::Id) -> Option<$crate::geometry::collider::Collider<'_, Self::Id>> {
                None
            }

            fn visit(
                &self,
                _: parry3d::bounding_volume::Aabb,
                _: &mut dyn FnMut($crate::geometry::collider::Collider<'_, Self::Id>) -> core::ops::ControlFlow<()>,
            ) {
            }

            fn shows_every_shape(&self) -> bool {
                false
            }
        }
    };
}

pub(super) use shows_no_shapes;

shows_no_shapes!([W] RaysOnly<W>);
