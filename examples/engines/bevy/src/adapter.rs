//! avian's colliders as a hitsense world. Copy this file into your game.

use avian3d::prelude::{Sensor, SpatialQuery, SpatialQueryFilter};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::{Hit, Key, Ray, RayWorld};

/// A system parameter that shows every collider but the sensors.
#[derive(SystemParam)]
pub struct AvianWorld<'w, 's> {
    query: SpatialQuery<'w, 's>,
    sensors: Query<'w, 's, (), With<Sensor>>,
}

impl RayWorld for AvianWorld<'_, '_> {
    type Id = Entity;

    fn key(&self, id: Entity) -> Key {
        id.to_bits().into()
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(Entity) -> bool) -> Option<Hit<Entity>> {
        let ray = &self.plain_ray(ray, keep);
        if !ray.is_valid() {
            return None;
        }
        // A ray of no length still needs a direction, to find the solid that it is in.
        let (direction, length) =
            Dir3::new_and_length(to_bevy(ray.to - ray.from)).unwrap_or((Dir3::X, 0.0));
        let hit = self.query.cast_ray_predicate(
            to_bevy(ray.from),
            direction,
            // avian leaves out a hit at exactly this distance.
            length.next_up(),
            true,
            &SpatialQueryFilter::DEFAULT,
            &|id| !self.sensors.contains(id) && keep(id),
        )?;
        Some(Hit::on(ray, hit.entity, hit.distance / length, from_bevy(hit.normal)))
    }
}

/// Bevy 0.19 has another version of glam, whose vectors are other types.
pub fn to_bevy(vector: hitsense::Vec3) -> Vec3 {
    Vec3::from_array(vector.to_array())
}

/// The reverse of [`to_bevy`].
pub fn from_bevy(vector: Vec3) -> hitsense::Vec3 {
    hitsense::Vec3::from_array(vector.to_array())
}
