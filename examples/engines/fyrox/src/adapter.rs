//! A Fyrox scene graph's 3D colliders as a hitsense world. Copy this file into your game, where
//! `fyrox_impl` is `fyrox`.

use fyrox_impl::core::pool::Handle;
use fyrox_impl::graph::SceneGraph;
use fyrox_impl::scene::collider::{Collider, InteractionGroups};
use fyrox_impl::scene::graph::Graph;
use fyrox_impl::scene::graph::physics::{Intersection, RayCastOptions};
use hitsense::{Hit, Key, Ray, RayWorld, Vec3};

/// The colliders that interact with `groups`, less the sensors.
pub struct FyroxWorld<'a> {
    pub graph: &'a Graph,
    pub groups: InteractionGroups,
}

impl RayWorld for FyroxWorld<'_> {
    type Id = Handle<Collider>;

    fn key(&self, id: Self::Id) -> Key {
        (id.index(), id.generation()).into()
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(Self::Id) -> bool) -> Option<Hit<Self::Id>> {
        let ray = &self.plain_ray(ray, keep);
        if !ray.is_valid() {
            return None;
        }
        // A ray of no length still needs a direction, to find the solid that it is in.
        let (direction, length) = (ray.to - ray.from).normalize_and_length();
        let options = RayCastOptions {
            ray_origin: ray.from.to_array().into(),
            ray_direction: direction.to_array().into(),
            max_len: length,
            groups: self.groups,
            sort_results: true,
        };
        // Fyrox takes no predicate, and gives the first hit on every collider.
        let mut hits = Vec::<Intersection>::new();
        self.graph.physics.cast_ray(options, &mut hits);

        let is_solid = |id| self.graph.try_get(id).is_ok_and(|node: &Collider| !node.is_sensor());
        let hit = hits.iter().find(|hit| is_solid(hit.collider) && keep(hit.collider))?;
        Some(Hit::on(ray, hit.collider, hit.toi / length, Vec3::from_array(hit.normal.into())))
    }
}
