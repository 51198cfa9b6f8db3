//! A bullet that has no room between two jaws stays with the firmer one, and the other passes over it.

use glam::DVec3;

use super::simulation::{Projectile, Simulation};
use super::surface::clear_of;
use crate::base::tolerance::{GLANCING, clearance_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::hit::Face;
use crate::geometry::transform::DTransform;
use crate::world::{ShapeWorld, hits};

/// The most times that a firmer jaw takes a crushed bullet over.
const MAX_JAWS: usize = 8;

/// Metres to which the walls of a room are looked for: as far as the full accuracy reaches.
const LARGEST_ROOM: f64 = 1000.0;

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Where a bullet that is at `from` is at `time`, when `jaw` carries it unless something firmer is in
    /// the way. With no jaw it stands still.
    #[cold]
    pub fn carried_by_firmest(
        &self,
        bullet: &Projectile<W::Id, T>,
        mut jaw: Option<W::Id>,
        from: (DVec3, f64),
        time: f64,
    ) -> DVec3 {
        let carried = |jaw: Option<W::Id>| {
            jaw.map_or(from.0, |id| self.frame_of(id).carry(from.0, from.1, time))
        };
        let mut wall = None;
        for _ in 0..MAX_JAWS {
            let to = (carried(jaw), time);
            let takes_over = |id| {
                jaw.is_none_or(|jaw| {
                    !self.move_as_one(id, jaw, from) && self.is_firmer(id, jaw, from)
                })
            };
            let near = || self.within_clearance(bullet, to, clearance_at(to.0), &takes_over);
            let found = self.blocker(bullet, (from, to), bullet.radius, &takes_over);
            let Some((hit, then)) = found.or_else(|| Some((near()?, time))) else { break };
            jaw = Some(hit.id);
            let frame = self.frame_of(hit.id);
            wall =
                Some((hit.id, clear_of(&hit, (&frame, then), (carried(jaw), time), bullet.radius)));
        }
        // Without its clearance, rounding would take it through this jaw too.
        let holds = |id| {
            jaw.is_none_or(|jaw| self.move_as_one(id, jaw, from) || self.is_firmer(id, jaw, from))
        };
        let place = carried(jaw);
        let clear = self.find_clear_place(bullet, (from, (place, time)), wall, &holds);
        // A ball that is sunk in its jaw is not lifted out.
        clear
            .filter(|clear| clear.distance(place) <= clearance_at(place) / GLANCING)
            .unwrap_or(place)
    }

    /// Whether two colliders have one velocity at a place and time, as the parts of one thing do.
    pub fn move_as_one(&self, one: W::Id, other: W::Id, (place, time): (DVec3, f64)) -> bool {
        let [one, other] = [one, other].map(|id| self.frame_of(id));
        let error = one.velocity_error(place, time) + other.velocity_error(place, time);
        one.velocity(place, time).distance(other.velocity(place, time)) <= error
    }

    /// What stands still is firmer than what moves, and the large than the small. But a room that moves
    /// keeps what is in it from any smaller thing that it runs into, even a smaller room.
    fn is_firmer(&self, one: W::Id, other: W::Id, at: (DVec3, f64)) -> bool {
        let size = |id| self.size(id);
        let is_still = |id| !self.frame_of(id).moves();
        let holds_out = |id, rival| {
            is_still(id) && !(size(rival) > size(id) && self.room(rival, at) > self.room(id, at))
        };
        (holds_out(one, other), size(one)) > (holds_out(other, one), size(other))
    }

    /// The size of the room at a place, if what moves as one with `wall` is on every side of that. It is the
    /// size of those walls together, since from a corner each is at no distance. They may be only a locker's,
    /// so it is no less than the size of `wall`.
    fn room(&self, wall: W::Id, at: (DVec3, f64)) -> Option<f64> {
        let is_part = |id| self.move_as_one(id, wall, at);
        let wall_toward = |way: DVec3| {
            let ray = self.clock.ray(at, (at.0 + way * LARGEST_ROOM, at.1));
            // A solid that is all around, such as water, is no wall.
            let hit = hits(self.world, &ray, &is_part).find(|hit| hit.face != Face::Inside)?;
            self.oriented_box(hit.id)
        };
        let mut walls = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(wall_toward);
        let (first, frame) = walls.next()??;
        let all = walls.try_fold(first, |all, wall| {
            let (bounds, transform) = wall?;
            Some(all.merged(&bounds.placed(&frame.inverse().then(&transform))))
        });
        Some(all?.half_extents().length().max(self.size(wall)?))
    }

    fn size(&self, id: W::Id) -> Option<f64> {
        Some(self.oriented_box(id)?.0.half_extents().length())
    }

    /// A collider's box in its own space, which no speed or turn makes larger, and where that ends the step.
    fn oriented_box(&self, id: W::Id) -> Option<(DAabb, DTransform)> {
        let collider = self.world.collider(id)?;
        collider.shape_ref().local_bounds().zip(collider.end_transform())
    }
}
