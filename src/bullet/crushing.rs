//! A bullet that has no room between two jaws stays with the firmer one, and the other passes over it.

use glam::DVec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::casting::NeededMarks;
use super::simulation::{Projectile, Simulation};
use super::surface::clear_of;

use crate::base::tolerance::clearance_at;
use crate::geometry::hit::Face;
use crate::world::RayWorld;

/// The most casts for one crushed bullet. Each finds a firmer jaw or stands clear of one, so few are needed.
const MAX_TRIES: usize = 8;

impl<W: RayWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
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
        // A jaw that it is already in would hide the others from a cast.
        let (mut place, mut around) = (carried(jaw), None);
        for _ in 0..MAX_TRIES {
            let ray = self.clock.ray(from, (place, time));
            let holds =
                |id| around != Some(id) && !jaw.is_some_and(|jaw| self.passes_over(id, jaw, from));
            let hit = self.cast(bullet, (&ray, bullet.radius), &holds, &mut NeededMarks::new());
            let Some(hit) = hit else { return place };
            if hit.face == Face::Inside && jaw == Some(hit.id) {
                around = jaw;
                continue;
            }
            jaw = Some(hit.id);
            place = carried(jaw);
            // Without its clearance, rounding would take it through this jaw too.
            let then = from.1 + (time - from.1) * f64::from(hit.fraction);
            let wall = clear_of(&hit, (&self.frame_of(hit.id), then), (place, time), bullet.radius);
            place += wall.normal * wall.offset.clamp(0.0, 2.0 * clearance_at(place));
        }
        carried(jaw)
    }

    /// Whether a collider yields to `jaw` at a place and time. What moves with the jaw is part of it.
    fn passes_over(&self, id: W::Id, jaw: W::Id, (place, time): (DVec3, f64)) -> bool {
        let [one, other] = [id, jaw].map(|id| self.frame_of(id));
        let error = one.velocity_error(place) + other.velocity_error(place);
        one.velocity(place, time).distance(other.velocity(place, time)) > error
            && !self.is_firmer(id, jaw)
    }

    /// A room is firmer than what is in it. Failing that, what stands still is firmer than what moves,
    /// and then the large than the small.
    fn is_firmer(&self, one: W::Id, other: W::Id) -> bool {
        let [one, other] = [one, other].map(|id| {
            let bounds = self.caster.shapes.and_then(|world| world.collider(id)?.bounds());
            (bounds, !self.frame_of(id).moves())
        });
        let rank = |(own, is_still): (Option<Aabb>, bool), rival: Option<Aabb>| {
            let encloses = own.zip(rival).is_some_and(|(own, rival)| own.contains(&rival));
            (encloses, is_still, own.map(|own| own.extents().length_squared()))
        };
        rank(one, other.0) > rank(other, one.0)
    }
}
