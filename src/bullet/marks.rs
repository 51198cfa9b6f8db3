//! The colliders that a bullet has been let into, for as long as it is in or at them.
//!
//! A pool keeps keys, since it outlives any one world. Each step finds their ids again.

use glam::DVec3;

use super::listeners::Waypoint;
use super::notes::{Ahead, Mark, Touch, Wall};
use super::simulation::{Projectile, Simulation};
use crate::base::math;
use crate::base::tolerance::longest_standoff;
use crate::geometry::aabb::DAabb;
use crate::world::{Key, ShapeWorld, find_within};

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    pub fn id_of(&self, key: Key) -> Option<W::Id> {
        self.ids.iter().find(|known| known.0 == key).map(|known| known.1)
    }

    #[inline]
    pub fn is_marked(&self, id: W::Id) -> bool {
        self.ids.iter().any(|known| known.1 == id)
    }

    pub fn marked(&self) -> impl Iterator<Item = (Mark, W::Id)> {
        self.cache.marks.iter().filter_map(|mark| Some((*mark, self.id_of(mark.key)?)))
    }

    pub fn walls_of(&self, key: Key) -> impl Iterator<Item = &Wall> {
        self.cache.walls.iter().filter(move |wall| wall.key == key)
    }

    pub fn is_in_wall(&self, key: Key) -> bool {
        self.walls_of(key).next().is_some()
    }

    /// Marks a collider, in place of any mark that it has.
    pub fn mark(&mut self, id: W::Id, cursor: f64, touch: Option<Touch>) {
        let mark = Mark::new(self.world.key(id), cursor as f32, touch);
        match self.cache.marks.iter_mut().find(|old| old.key == mark.key) {
            Some(old) => *old = mark,
            None => {
                self.cache.marks.push(mark);
                self.ids.push((mark.key, id));
            }
        }
    }

    /// Subtracts the distance that the bullet has just gone from each mark's cursor.
    pub fn advance_marks(&mut self, (from, start): Waypoint, (to, end): Waypoint) {
        for index in 0..self.cache.marks.len() {
            let Mark { key, cursor, gone, ahead, touch } = self.cache.marks[index];
            let drift =
                self.id_of(key).map_or(DVec3::ZERO, |id| self.frame_of(id).velocity(from, start));
            let way = (to - from).distance(drift * (end - start)) as f32;
            // The bullet may have stopped for something else just past a crossing, which is then still to come.
            let least = if ahead == Ahead::Crossing { -longest_standoff(to) as f32 } else { 0.0 };
            let gone = if ahead == Ahead::Nothing { gone + way } else { 0.0 };
            self.cache.marks[index] =
                Mark { key, cursor: (cursor - way).max(least), gone, ahead: Ahead::Unknown, touch };
        }
    }

    /// Drops the marks on the colliders that the bullet has left so far behind that no ray can meet them again.
    #[inline]
    pub fn drop_marks(&mut self, bullet: &Projectile<W::Id, T>) {
        for index in (0..self.cache.marks.len()).rev() {
            let Mark { key, gone, .. } = self.cache.marks[index];
            self.cache.marks[index].ahead = Ahead::Unknown;
            if f64::from(gone) > longest_standoff(bullet.kinematics.position)
                && !self.is_in_wall(key)
            {
                self.cache.marks.remove(index);
                self.ids.retain(|known| known.0 != key);
            }
        }
    }

    /// Finds the ids of the marked colliders as a step begins, and forgets those that are gone.
    pub fn find_marked(&mut self, bullet: &Projectile<W::Id, T>) {
        self.ids.clear();
        for mark in &self.cache.marks {
            let depths = self.walls_of(mark.key).map(|wall| wall.remaining.max(wall.max_thickness));
            let id = self.find(bullet, mark.key, depths.fold(mark.cursor.abs(), f32::max).into());
            self.ids.extend(id.map(|id| (mark.key, id)));
        }
        let is_found = |key| self.ids.iter().any(|known| known.0 == key);
        self.cache.marks.retain(|mark| is_found(mark.key));
        self.cache.walls.retain(|wall| is_found(wall.key));
    }

    /// The collider with this key that the bullet is in or at. One that shows no shape must have a surface within
    /// `depth` of it.
    fn find(&self, bullet: &Projectile<W::Id, T>, key: Key, depth: f64) -> Option<W::Id> {
        let (position, time) = bullet.here();
        let margin = f64::from(bullet.radius) + 2.0 * longest_standoff(position);
        let shown = find_within(
            self.world,
            key,
            DAabb::between(position, position).padded(margin).to_aabb(),
        );
        if shown.is_some() || self.world.shows_every_shape() {
            return shown;
        }
        // The rays run from outside toward the bullet, so that they also meet one-sided triangles.
        let (ahead, is_own) =
            (math::unit_or_any(bullet.kinematics.velocity), &|id| self.world.key(id) == key);
        let ways = [ahead].into_iter().chain(DVec3::AXES).flat_map(|way| [way, -way]);
        let mut rays = ways.map(|way| {
            self.clock
                .ray((position + way * (depth + margin), time), (position - way * margin, time))
        });
        let by_ball = || {
            self.cast_ball(
                &self.clock.ray((position, time), (position, time)),
                margin as f32,
                is_own,
            )
        };
        Some(rays.find_map(|ray| self.world.cast(&ray, is_own)).or_else(by_ball)?.id)
    }
}
