//! A ray world made from a closure.

use core::marker::PhantomData;

use super::key::Key;
use super::ray_world::RayWorld;
use super::rays_only::shows_no_shapes;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;

/// A [`RayWorld`] whose [`cast`](RayWorld::cast) is a closure. Every system accepts one, and tests
/// its colliders with rays.
///
/// The closure is only ever given [valid](Ray::is_valid) rays, and never a [leaving](Ray::leaving)
/// ray.
///
/// ```
/// use hitsense::{FnWorld, Hit, Ray, RayWorld, Vec3};
///
/// // A sheet of glass at x = 2, with id 7.
/// let world = FnWorld::new(|ray, keep| {
///     let fraction = (2.0 - ray.from.x) / (ray.to.x - ray.from.x);
///     ((0.0..=1.0).contains(&fraction) && keep(7u32)).then(|| Hit::on(ray, 7, fraction, Vec3::X))
/// });
/// assert_eq!(world.cast(&Ray::new(Vec3::ZERO, Vec3::X * 8.0), &|_| true).unwrap().fraction, 0.25);
/// ```
#[derive(Clone, Copy)]
pub struct FnWorld<Id, F> {
    cast: F,
    id: PhantomData<fn() -> Id>,
}

impl<Id, F> FnWorld<Id, F>
where
    Id: Copy + Eq + Into<Key>,
    F: Fn(&Ray, &dyn Fn(Id) -> bool) -> Option<Hit<Id>>,
{
    /// The world that casts rays with `cast`.
    pub fn new(cast: F) -> Self {
        Self { cast, id: PhantomData }
    }
}

impl<Id, F> RayWorld for FnWorld<Id, F>
where
    Id: Copy + Eq + Into<Key>,
    F: Fn(&Ray, &dyn Fn(Id) -> bool) -> Option<Hit<Id>>,
{
    type Id = Id;

    fn key(&self, id: Id) -> Key {
        id.into()
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(Id) -> bool) -> Option<Hit<Id>> {
        ray.is_valid().then(|| (self.cast)(&self.plain_ray(ray, keep), keep))?
    }
}

shows_no_shapes!([Id, F] FnWorld<Id, F>);

impl<Id, F> core::fmt::Debug for FnWorld<Id, F> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("FnWorld").finish_non_exhaustive()
    }
}
