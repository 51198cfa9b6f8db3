//! The one system parameter for queries.

use std::ops::ControlFlow;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::broad_phase::ExactWorld;
use hitsense::vision::Occluder;
use hitsense::{
    Aabb, Collider, ColliderId, Hit, Hitbox, Joined, JoinedId, Key, Motion, Ray, RayWorld,
    SceneView, ShapeWorld, Sweep,
};

use crate::colliders::{ColliderRef, SOLIDS};
use crate::engines::Engines;
use crate::substance::Substances;

/// The engine's colliders joined with the hitboxes and obstacles, as of the last fixed step. It is a
/// [`ShapeWorld`], so every query and system of hitsense takes it. Sensors and triggers are left out.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_hitsense::hitsense::Ray;
/// use bevy_hitsense::prelude::*;
///
/// fn crosshair(world: HitQuery, camera: Single<&Transform>) {
///     let ray = Ray::new(camera.translation, camera.transform_point(Vec3::NEG_Z * 100.0));
///     if let Some(owner) = world.cast(&ray, &|_| true).and_then(|hit| hit.id.owner) {
///         info!("aiming at {owner}");
///     }
/// }
/// # bevy::ecs::system::assert_is_system(crosshair);
/// ```
#[derive(SystemParam)]
pub struct HitQuery<'w, 's> {
    engines: Engines<'w, 's>,
    pub(crate) substances: Substances<'w, 's>,
}

type EitherId = JoinedId<ColliderRef, ColliderId>;

/// How many answers of a batch are renamed at once, on the stack.
const BATCH: usize = 64;

impl<'w, 's> HitQuery<'w, 's> {
    /// What a collider does to a line of sight or a blast, by its owner and its [`Substance`](crate::Substance).
    pub fn occluder(&self, collider: ColliderRef) -> Occluder<Entity> {
        self.substances.sight(collider)
    }

    fn scene(&self) -> SceneView<'_> {
        self.engines.own.scene.view(SOLIDS)
    }

    fn joined(&self) -> Joined<ExactWorld<&Engines<'w, 's>>, SceneView<'_>> {
        Joined(ExactWorld(&self.engines), self.scene())
    }

    #[inline]
    fn name_own(&self, id: ColliderId) -> ColliderRef {
        let gone =
            ColliderRef { entity: Entity::PLACEHOLDER, owner: None, layers: 0, own: Some(id) };
        self.engines.own.scene.data(id).copied().unwrap_or(gone)
    }

    #[inline]
    fn name(&self, id: EitherId) -> ColliderRef {
        match id {
            JoinedId::First(name) => name,
            JoinedId::Second(id) => self.name_own(id),
        }
    }
}

fn either(id: ColliderRef) -> EitherId {
    id.own.map_or(JoinedId::First(id), JoinedId::Second)
}

/// Asks the joined world, or the scene alone if no engine is running. `name` turns its ids into ours.
macro_rules! ask {
    ($query:ident, |$world:ident, $name:ident| $body:expr) => {
        if $query.engines.are_running() {
            let ($world, $name) = ($query.joined(), |id| $query.name(id));
            $body
        } else {
            let ($world, $name) = ($query.scene(), |id| $query.name_own(id));
            $body
        }
    };
}

/// Writes a method that answers each of a list of queries with a hit.
macro_rules! batch {
    ($method:ident, $query:ty) => {
        fn $method(
            &self,
            queries: &[$query],
            keep: &dyn Fn(usize, ColliderRef) -> bool,
            hits: &mut [Option<Hit<ColliderRef>>],
        ) {
            ask!(self, |world, name| {
                let mut unnamed = [None; BATCH];
                for (batch, (queries, hits)) in
                    queries.chunks(BATCH).zip(hits.chunks_mut(BATCH)).enumerate()
                {
                    world.$method(
                        queries,
                        &|index, id| keep(batch * BATCH + index, name(id)),
                        &mut unnamed,
                    );
                    for (hit, unnamed) in hits.iter_mut().zip(&unnamed[..queries.len()]) {
                        *hit = unnamed.map(|hit| hit.with_id(name(hit.id)));
                    }
                }
            })
        }
    };
}

impl RayWorld for HitQuery<'_, '_> {
    type Id = ColliderRef;

    fn key(&self, id: ColliderRef) -> Key {
        self.joined().key(either(id))
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(ColliderRef) -> bool) -> Option<Hit<ColliderRef>> {
        ask!(self, |world, name| world
            .cast(ray, &|id| keep(name(id)))
            .map(|hit| hit.with_id(name(hit.id))))
    }

    fn any_hit(&self, ray: &Ray, keep: &dyn Fn(ColliderRef) -> bool) -> bool {
        ask!(self, |world, name| world.any_hit(ray, &|id| keep(name(id))))
    }

    fn cast_after(
        &self,
        ray: &Ray,
        after: &Hit<ColliderRef>,
        keep: &dyn Fn(ColliderRef) -> bool,
    ) -> Option<Hit<ColliderRef>> {
        let hit = self
            .joined()
            .cast_after(ray, &after.with_id(either(after.id)), &|id| keep(self.name(id)))?;
        Some(hit.with_id(self.name(hit.id)))
    }

    fn cast_all(
        &self,
        ray: &Ray,
        keep: &dyn Fn(ColliderRef) -> bool,
        hits: &mut Vec<Hit<ColliderRef>>,
    ) {
        hits.clear();
        hits.extend(std::iter::successors(self.cast(ray, keep), |last| {
            self.cast_after(ray, last, keep)
        }));
    }

    batch!(cast_batch, Ray);

    fn any_hit_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, ColliderRef) -> bool,
        blocked: &mut [bool],
    ) {
        ask!(self, |world, name| world.any_hit_batch(
            rays,
            &|index, id| keep(index, name(id)),
            blocked
        ))
    }

    fn hitbox(&self, id: ColliderRef) -> Option<Hitbox> {
        self.joined().hitbox(either(id))
    }

    fn motion_of(&self, id: ColliderRef) -> Option<Motion> {
        self.joined().motion_of(either(id))
    }

    fn shape_of(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
        ShapeWorld::collider(self, id)
    }

    fn knows_motion(&self) -> bool {
        true
    }

    fn is_watertight(&self) -> bool {
        true
    }
}

impl ShapeWorld for HitQuery<'_, '_> {
    fn collider(&self, id: ColliderRef) -> Option<Collider<'_, ColliderRef>> {
        match id.own {
            Some(own) => Some(self.engines.own.scene.collider(own)?.with_id(id)),
            None => Engines::collider(&self.engines, id.entity),
        }
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, ColliderRef>) -> ControlFlow<()>,
    ) {
        ask!(self, |world, name| world
            .visit(bounds, &mut |collider| found(collider.with_id(name(collider.id)))))
    }

    fn sweep(&self, sweep: &Sweep, keep: &dyn Fn(ColliderRef) -> bool) -> Option<Hit<ColliderRef>> {
        ask!(self, |world, name| world
            .sweep(sweep, &|id| keep(name(id)))
            .map(|hit| hit.with_id(name(hit.id))))
    }

    batch!(sweep_batch, Sweep);
}
