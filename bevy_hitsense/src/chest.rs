//! The point in a wielder that no wall is in, by which a swing knows that the hand has clipped through a door.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::{Ray, RayWorld, ShapeWorld};

use crate::collider_ref::ColliderRef;
use crate::colliders::Kind;
use crate::hierarchy::descendants;
use crate::melee_weapon::MeleeWeapon;
use crate::owner::Owners;
use crate::place::Place;
use crate::query::HitQuery;

#[derive(SystemParam)]
pub(crate) struct Chests<'w, 's> {
    world: HitQuery<'w, 's>,
    children: Query<'w, 's, &'static Children>,
    owners: Owners<'w, 's>,
}

impl Chests<'_, '_> {
    /// Where it starts and ends the step, for a weapon on `entity` whose wielder is at `body`.
    pub fn of(
        &self,
        weapon: &MeleeWeapon,
        (entity, wielder): (Entity, Entity),
        body: &Place,
    ) -> Option<[Vec3; 2]> {
        if let Some(chest) = weapon.chest {
            return Some(
                [body.before.or(body.now)?, body.now?].map(|it| it.transform_point3(chest)),
            );
        }
        // A thrown axe rightly strikes round a corner from its owner.
        self.owners.lineage(entity).find(|&it| it == wielder)?;
        let mut parts = [wielder].into_iter().chain(descendants(wielder, &self.children));
        let middle = parts.find_map(|part| self.middle(part, wielder))?;
        // Someone who is sunk in a wall would have every blow blocked.
        let is_wall = |id: ColliderRef| {
            id.is_open_to(wielder, weapon.mask) && self.world.substances.stops_blades(id)
        };
        let is_clear = !self.world.any_hit(&Ray::new(middle, middle).during(0.5..0.5), &is_wall);
        is_clear.then(|| [-0.5, 0.5].map(|share| middle + body.way() * share))
    }

    /// The middle of an entity's hitboxes, halfway through the step, if they are of this wielder's body.
    fn middle(&self, part: Entity, wielder: Entity) -> Option<Vec3> {
        let kinds = [Kind::Rig, Kind::Hitbox, Kind::Engine].into_iter();
        let mut hitboxes = kinds.flat_map(|kind| self.world.walls.own.of(kind, part)).peekable();
        hitboxes
            .peek()
            .filter(|&&it| it.owner == Some(wielder) && !self.world.substances.stops_blades(it))?;
        let boxes = hitboxes.filter_map(|id| self.world.collider(id)?.bounds());
        let (sum, count) =
            boxes.fold((Vec3::ZERO, 0.0), |(sum, count), it| (sum + it.center(), count + 1.0));
        (count > 0.0).then(|| sum / count)
    }
}
