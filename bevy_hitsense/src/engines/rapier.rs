//! The colliders of bevy_rapier's default context, through its own tree.

use std::cell::RefCell;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::plugin::context::{
    DefaultRapierContext, RapierContextColliders, RapierContextSimulation, RapierRigidBodySet,
};
use bevy_rapier3d::rapier::geometry::Collider as RapierCollider;
use bevy_rapier3d::rapier::pipeline::QueryFilter;
use hitsense::{Aabb, Collider};

use super::motions::{Motions, Mover, Tracker};
use super::{Engine, Found};

type Context = (
    &'static RapierContextSimulation,
    &'static RapierContextColliders,
    &'static RapierRigidBodySet,
);

#[derive(SystemParam)]
pub(crate) struct Rapier<'w, 's> {
    context: Query<'w, 's, Context, With<DefaultRapierContext>>,
    motions: Res<'w, Motions>,
}

impl Rapier<'_, '_> {
    pub fn is_running(&self) -> bool {
        !self.context.is_empty()
    }

    fn shown<'a>(&self, collider: &'a RapierCollider) -> Option<Found<'a>> {
        (collider.is_enabled() && !collider.is_sensor()).then_some(())?;
        let entity = Entity::try_from_bits(collider.user_data as u64)?;
        let (motion, layers) = (
            self.motions.of(entity, *collider.position()),
            collider.collision_groups().memberships,
        );
        Some(Collider::new(collider.shape(), motion).with_id((entity, layers.bits())))
    }
}

impl Engine for Rapier<'_, '_> {
    fn collider(&self, entity: Entity) -> Option<Found<'_>> {
        let (_, colliders, _) = self.context.single().ok()?;
        self.shown(colliders.colliders.get(*colliders.entity2collider().get(&entity)?)?)
    }

    fn walk(&self, cost: &dyn Fn(&Aabb) -> Option<f32>, found: &mut dyn FnMut(Found)) {
        let Ok((simulation, colliders, bodies)) = self.context.single() else { return };
        let queries = simulation.broad_phase.as_query_pipeline(
            simulation.narrow_phase.query_dispatcher(),
            &bodies.bodies,
            &colliders.colliders,
            QueryFilter::new(),
        );
        let found = RefCell::new(found);
        queries.bvh.find_best(
            f32::MAX,
            |node, _| cost(&self.motions.padded(node.mins(), node.maxs())).unwrap_or(f32::MAX),
            |leaf, _| {
                found.borrow_mut()(self.shown(colliders.colliders.get_unknown_gen(leaf)?.0)?);
                None::<f32>
            },
        );
    }
}

pub(crate) fn track(context: Query<Context, With<DefaultRapierContext>>, mut tracker: Tracker) {
    let Ok((_, colliders, bodies)) = context.single() else { return };
    for (_, body) in bodies.bodies.iter().filter(|(_, body)| body.is_dynamic_or_kinematic()) {
        let movers = body.colliders().iter().filter_map(|&handle| {
            let collider = colliders.colliders.get(handle)?;
            Some(Mover {
                entity: Entity::try_from_bits(collider.user_data as u64)?,
                body: Entity::try_from_bits(body.user_data as u64)?,
                shape: collider.shape(),
                pose: *collider.position(),
                center: body.center_of_mass(),
                linear_velocity: body.linvel(),
                angular_velocity: body.angvel(),
                is_kinematic: body.is_kinematic(),
            })
        });
        movers.for_each(|mover| tracker.track(mover));
    }
}
