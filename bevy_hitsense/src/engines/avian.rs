//! avian's colliders, through its own trees.
//!
//! The trees are walked here, because avian's own traversals cannot be stopped across trees, and their
//! test of a ray against a box loses one that runs along its face.

use avian3d::collider_tree::{ColliderTree, ColliderTrees, ProxyId};
use avian3d::prelude::{
    AngularVelocity, ColliderDisabled, ColliderOf, ColliderTransform, CollisionLayers,
    ComputedCenterOfMass, LinearVelocity, Position, RigidBody, Rotation, Sensor,
};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use hitsense::{Aabb, Collider, Pose};
use smallvec::SmallVec;

use super::motions::{Motions, Mover, Tracker};
use super::{Engine, Found};

#[derive(QueryData)]
struct Solid {
    collider: &'static avian3d::prelude::Collider,
    position: &'static Position,
    rotation: &'static Rotation,
    layers: Option<&'static CollisionLayers>,
    attachment: Option<(&'static ColliderOf, &'static ColliderTransform)>,
}

#[derive(SystemParam)]
pub(crate) struct Solids<'w, 's> {
    trees: Option<Res<'w, ColliderTrees>>,
    solids: Query<'w, 's, Solid, (Without<Sensor>, Without<ColliderDisabled>)>,
    bodies: Query<'w, 's, (&'static Position, &'static Rotation), With<RigidBody>>,
}

impl Solids<'_, '_> {
    fn get(&self, entity: Entity) -> Option<Found<'_>> {
        let solid = self.solids.get(entity).ok()?;
        // A child's own `Position` is only updated as the next physics step begins.
        let child = solid.attachment.filter(|(of, _)| of.body != entity).and_then(|(of, local)| {
            let (position, rotation) = self.bodies.get(of.body).ok()?;
            Some(
                Pose::from_parts(position.0, rotation.0)
                    * Pose::from_parts(local.translation, local.rotation),
            )
        });
        let pose = child.unwrap_or(Pose::from_parts(solid.position.0, solid.rotation.0));
        let layers = solid.layers.copied().unwrap_or_default().memberships.0;
        Some(Collider::new(&**solid.collider.shape_scaled(), pose).with_id((entity, layers)))
    }
}

#[derive(SystemParam)]
pub(crate) struct Avian<'w, 's> {
    solids: Solids<'w, 's>,
    motions: Res<'w, Motions>,
}

impl Avian<'_, '_> {
    pub fn is_running(&self) -> bool {
        self.solids.trees.is_some()
    }

    fn walk_tree(
        &self,
        tree: &ColliderTree,
        cost: impl Fn(Vec3, Vec3) -> Option<f32>,
        found: &mut dyn FnMut(Found),
    ) {
        let cost = |index: usize| {
            let bounds = tree.bvh.nodes.get(index)?.aabb();
            // The tree's own crate may have another version of glam.
            cost(bounds.min.to_array().into(), bounds.max.to_array().into())
        };
        let mut stack = SmallVec::<[usize; 64]>::from_iter(cost(0).map(|_| 0));
        while let Some(index) = stack.pop() {
            let node = &tree.bvh.nodes[index];
            let first = node.first_index as usize;
            if !node.is_leaf() {
                match [cost(first), cost(first + 1)] {
                    [Some(left), Some(right)] if left <= right => stack.extend([first + 1, first]),
                    costs => stack.extend(
                        (first..).zip(costs).filter_map(|(child, cost)| cost.map(|_| child)),
                    ),
                }
            } else if cost(index).is_some() {
                let proxies =
                    tree.bvh.primitive_indices.iter().skip(first).take(node.prim_count as usize);
                proxies
                    .filter_map(|&proxy| {
                        self.collider(tree.get_proxy(ProxyId::new(proxy))?.collider)
                    })
                    .for_each(&mut *found);
            }
        }
    }
}

impl Engine for Avian<'_, '_> {
    fn collider(&self, entity: Entity) -> Option<Found<'_>> {
        let mut collider = self.solids.get(entity)?;
        collider.motion = self.motions.of(entity, collider.motion.end());
        Some(collider)
    }

    fn walk(&self, cost: &dyn Fn(&Aabb) -> Option<f32>, found: &mut dyn FnMut(Found)) {
        let Some(trees) = &self.solids.trees else { return };
        for still in [&trees.static_tree, &trees.standalone_tree] {
            self.walk_tree(still, |mins, maxs| cost(&Aabb::new(mins, maxs)), found);
        }
        for moving in [&trees.kinematic_tree, &trees.dynamic_tree] {
            self.walk_tree(moving, |mins, maxs| cost(&self.motions.padded(mins, maxs)), found);
        }
    }
}

type Velocities =
    (&'static ComputedCenterOfMass, &'static LinearVelocity, &'static AngularVelocity);

pub(crate) fn track(solids: Solids, velocities: Query<Velocities>, mut tracker: Tracker) {
    let Some(trees) = &solids.trees else { return };
    for (tree, is_kinematic) in [(&trees.kinematic_tree, true), (&trees.dynamic_tree, false)] {
        let movers = tree.proxies.iter().filter_map(|(_, proxy)| {
            let (body, collider) = (proxy.body?, solids.get(proxy.collider)?);
            let (position, rotation) = solids.bodies.get(body).ok()?;
            let (center, linear, angular) = velocities.get(body).ok()?;
            Some(Mover {
                entity: proxy.collider,
                body,
                shape: collider.shape,
                pose: collider.motion.end(),
                center: position.0 + rotation.0 * center.0,
                linear_velocity: linear.0,
                angular_velocity: angular.0,
                is_kinematic,
            })
        });
        movers.for_each(|mover| tracker.track(mover));
    }
}
