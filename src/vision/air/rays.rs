//! Rays under a budget. They hide the world's type, so that the search is compiled once.

use glam::Vec3;
use smallvec::SmallVec;

use crate::base::tolerance::accuracy_at;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;
use crate::world::BATCH;

/// A wall is taken to go on for this share of a line's length from where a ray met it, up to so many metres.
pub(super) const WALL_SHARE: f32 = 0.182;
pub(super) const WALL_SIZE: f32 = 6.47;

/// A surface that a ray met. One with a zero normal hides nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Wall {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Wall {
    /// Whether a line goes through it near where it was met, and so is not worth a ray.
    #[inline]
    pub fn hides(&self, from: Vec3, to: Vec3) -> bool {
        let [near, far] = [from, to].map(|end| (end - self.point).dot(self.normal));
        let miss = (from - self.point) * (near - far) + (to - from) * near;
        let most = (from.distance_squared(to) * WALL_SHARE * WALL_SHARE).min(WALL_SIZE * WALL_SIZE);
        (near * far < 0.0) & (miss.length_squared() < most * (near - far) * (near - far))
    }
}

pub(super) struct Rays<'a> {
    /// These two see the obstacles to one ear, or with `None` those to any.
    pub cast: &'a dyn Fn(Option<usize>, &Ray) -> Option<Hit>,
    pub any_hit: &'a dyn Fn(Option<usize>, &Ray) -> bool,
    /// This sees the obstacles to any ear.
    pub any_hit_batch: &'a dyn Fn(&[Ray], &mut [bool]),
    /// The ear that the rays are being cast for.
    pub ear: Option<usize>,
    pub is_watertight: bool,
    pub left: usize,
}

impl Rays<'_> {
    /// Takes a ray from the budget, if there is one and this one is valid.
    #[inline]
    fn spend(&mut self, ray: &Ray) -> bool {
        let had_one = self.left > 0;
        self.left = self.left.saturating_sub(1);
        had_one && ray.is_valid()
    }

    /// Does some work that must leave `count` rays for what follows it.
    pub fn keeping<T>(&mut self, count: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let kept = count.min(self.left);
        self.left -= kept;
        let outcome = work(self);
        self.left += kept;
        outcome
    }

    /// What is first on the way. A ray that cannot be cast is blocked where it starts.
    #[inline]
    pub fn first(&mut self, from: Vec3, to: Vec3) -> Option<Wall> {
        let ray = Ray::new(from, to);
        if !self.spend(&ray) {
            return Some(Wall { point: from, normal: Vec3::ZERO });
        }
        (self.cast)(self.ear, &ray).map(|hit| Wall { point: hit.point, normal: hit.normal })
    }

    #[inline]
    pub fn is_clear(&mut self, from: Vec3, to: Vec3) -> bool {
        let ray = Ray::new(from, to);
        self.spend(&ray) && !(self.any_hit)(self.ear, &ray)
    }

    /// Whether each line from one place is clear for every ear. There are at most [`BATCH`], cast as one batch.
    pub fn fan(&mut self, from: Vec3, ends: impl Iterator<Item = Vec3>) -> [bool; BATCH] {
        let rays = ends.take(self.left).map(|to| Ray::new(from, to));
        let (rays, mut blocked) = (SmallVec::<[_; BATCH]>::from_iter(rays), [true; BATCH]);
        self.left -= rays.len();
        (self.any_hit_batch)(&rays, &mut blocked[..rays.len()]);
        blocked.map(|is_blocked| !is_blocked)
    }

    /// Whether a leg to a corner is clear, for every ear or for this one. An engine's rays go a little beyond
    /// the corner, since two of them could otherwise both miss a sheet that it lies in.
    pub fn reaches(&mut self, from: Vec3, corner: Vec3, is_shared: bool) -> bool {
        let overlap = if self.is_watertight { 0.0 } else { accuracy_at(corner.into()) as f32 };
        let ray = Ray::new(from, corner + (corner - from).normalize_or_zero() * overlap);
        self.spend(&ray) && !(self.any_hit)(self.ear.filter(|_| !is_shared), &ray)
    }
}
