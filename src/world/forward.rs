//! References and containers forward every method, so that no fast path is lost.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::ControlFlow;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::{Capsule, Shape};

use super::hitbox::Hitbox;
use super::interval::Interval;
use super::key::Key;
use super::ray_world::RayWorld;
use super::revision::Revision;
use super::shape_world::ShapeWorld;
use crate::base::error::Result;
use crate::geometry::collider::Collider;
use crate::geometry::hit::Hit;
use crate::geometry::motion::Motion;
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;

/// Writes methods that pass their arguments on to `$world`, which is a reference to an `$inner`.
macro_rules! forward_methods {
    (|$this:ident| $inner:ty: $world:expr; $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {
        $(
            #[inline]
            fn $name(&$this, $($argument: $type),*) $(-> $output)? {
                <$inner>::$name($world, $($argument),*)
            }
        )*
    };
}

/// Forwards every method of [`RayWorld`] that shows no shape.
macro_rules! forward_rays {
    (|$this:ident| $inner:ty: $world:expr) => {
        $crate::world::forward::forward_methods!(|$this| $inner: $world;
            fn key(id: Self::Id) -> Key;
            fn cast(ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>>;
            fn any_hit(ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> bool;
            fn cast_after(ray: &Ray, after: &Hit<Self::Id>, keep: &dyn Fn(Self::Id) -> bool)
                -> Option<Hit<Self::Id>>;
            fn cast_all(ray: &Ray, keep: &dyn Fn(Self::Id) -> bool, hits: &mut Vec<Hit<Self::Id>>);
            fn cast_batch(
                rays: &[Ray],
                keep: &dyn Fn(usize, Self::Id) -> bool,
                hits: &mut [Option<Hit<Self::Id>>]
            );
            fn any_hit_batch(
                rays: &[Ray], keep: &dyn Fn(usize, Self::Id) -> bool, blocked: &mut [bool]
            );
            fn plain_ray(ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Ray;
            fn motion_of(id: Self::Id) -> Option<Motion>;
            fn hitbox(id: Self::Id) -> Option<Hitbox>;
            fn hitbox_at(id: Self::Id, fraction: f32) -> Option<Hitbox>;
            fn cast_ranked(ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>>;
            fn carry(point: glam::Vec3, fraction: f32, keep: &dyn Fn(Self::Id) -> bool)
                -> $crate::base::error::Result<glam::Vec3>;
            fn knows_motion() -> bool;
            fn is_watertight() -> bool;
            fn stamps(found: &mut dyn FnMut($crate::world::Stamp));
        );
    };
}

pub(super) use {forward_methods, forward_rays};

/// Makes `$outer` a world wherever `$inner`, which a reference to it coerces to, is one.
macro_rules! forward {
    ([$($generics:tt)*] $outer:ty => $inner:ty) => {
        impl<$($generics)*> RayWorld for $outer where $inner: RayWorld {
            type Id = <$inner as RayWorld>::Id;

            forward_rays!(|self| $inner: self);
            forward_methods!(|self| $inner: self;
                fn shape_of(id: Self::Id) -> Option<Collider<'_, Self::Id>>;
                fn intervals(
                    ray: &Ray,
                    keep: &dyn Fn(Self::Id) -> bool,
                    intervals: &mut Vec<Interval<Self::Id>>
                );
            );
        }

        impl<$($generics)*> ShapeWorld for $outer where $inner: ShapeWorld {
            forward_methods!(|self| $inner: self;
                fn collider(id: Self::Id) -> Option<Collider<'_, Self::Id>>;
                fn visit(
                    bounds: Aabb, found: &mut dyn FnMut(Collider<'_, Self::Id>) -> ControlFlow<()>
                );
                fn id_with_key(key: Key) -> Option<Self::Id>;
                fn part_id(id: Self::Id, part: u32) -> Self::Id;
                fn shows_every_shape() -> bool;
                fn sweep(sweep: &Sweep, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>>;
                fn sweep_batch(
                    sweeps: &[Sweep],
                    keep: &dyn Fn(usize, Self::Id) -> bool,
                    hits: &mut [Option<Hit<Self::Id>>]
                );
                fn sweep_convex(sweep: &Sweep<&dyn Shape>, keep: &dyn Fn(Self::Id) -> bool)
                    -> Option<Hit<Self::Id>>;
                fn push_out(body: &Capsule, max_push: f32, keep: &dyn Fn(Self::Id) -> bool)
                    -> Option<Vec3>;
                fn changes(since: &mut Revision, changed: &mut dyn FnMut(Self::Id)) -> bool;
                fn overlaps_batch(
                    probes: &[Collider<'_>],
                    keep: &dyn Fn(usize, Self::Id) -> bool,
                    found: &mut Vec<(usize, Self::Id)>
                ) -> Result<()>;
                fn overlaps(
                    probe: &Collider<'_>, keep: &dyn Fn(Self::Id) -> bool, ids: &mut Vec<Self::Id>
                ) -> Result<()>;
            );
        }
    };
}

forward!([W: ?Sized] &W => W);
forward!([W: ?Sized] &mut W => W);
forward!([W: ?Sized] Box<W> => W);
forward!([T] Vec<T> => [T]);
forward!([T, const N: usize] [T; N] => [T]);
