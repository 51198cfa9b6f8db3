//! Rays under a budget. They hide the world's type, so that the search is compiled once.

use glam::Vec3;

use crate::base::tolerance::accuracy_at;
use crate::geometry::hit::Hit;
use crate::geometry::ray::Ray;

/// A wall is taken to go on for this share of a line's length from where a ray met it, up to so many metres.
const WALL_SHARE: f32 = 0.182;
const WALL_SIZE: f32 = 6.47;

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
    /// These two see the obstacles to the ear whose turn it is.
    pub cast: &'a dyn Fn(&Ray) -> Option<Hit>,
    pub any_hit: &'a dyn Fn(&Ray) -> bool,
    /// This sees the obstacles to any ear.
    pub any_shared_hit: &'a dyn Fn(&Ray) -> bool,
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
        (self.cast)(&ray).map(|hit| Wall { point: hit.point, normal: hit.normal })
    }

    #[inline]
    pub fn is_clear(&mut self, from: Vec3, to: Vec3) -> bool {
        let ray = Ray::new(from, to);
        self.spend(&ray) && !(self.any_hit)(&ray)
    }

    /// Whether a leg to a corner is clear, for every ear or for this one. An engine's rays go a little beyond
    /// the corner, since two of them could otherwise both miss a sheet that it lies in.
    pub fn reaches(&mut self, from: Vec3, corner: Vec3, is_shared: bool) -> bool {
        let overlap = if self.is_watertight { 0.0 } else { accuracy_at(corner.into()) as f32 };
        let ray = Ray::new(from, corner + (corner - from).normalize_or_zero() * overlap);
        self.spend(&ray) && !if is_shared { self.any_shared_hit } else { self.any_hit }(&ray)
    }
}
