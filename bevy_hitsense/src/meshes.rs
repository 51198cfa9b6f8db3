//! Obstacles from Bevy's meshes.

use std::collections::HashMap;

use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use hitsense::SharedShape;

use crate::hierarchy::{descendants, lineage};
use crate::log::Log;
use crate::mesh_data::{self, first_line};
use crate::owner::{ImpliedOwner, Owner};
use crate::shapes::Obstacle;

/// Makes each [`Mesh3d`] at or below this entity an [`Obstacle`] once it has loaded. Put it on a level's root.
///
/// It leaves out skinned meshes, and whatever is `Hidden` or an [`Owner`]'s below this entity. So a hidden mesh that
/// is only there to be hit needs this component itself. A mesh that is edited afterwards keeps its first shape.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn spawn_level(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((WorldAssetRoot(assets.load("level.glb#Scene0")), MeshObstacles));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct MeshObstacles;

/// Marks an obstacle that was made from this mesh, and not by the game.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
pub(crate) struct FromMesh(#[reflect(ignore, clone)] Option<AssetId<Mesh>>);

impl Obstacle {
    /// An obstacle of a mesh's triangles, which are hit from both sides.
    ///
    /// # Errors
    /// If the mesh has no triangles or one that is not valid, or is kept only for rendering.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self> {
        let positions = mesh_data::positions(mesh)?;
        let triangles = mesh_data::triangles(mesh, positions.len())?;
        Ok(Self::new(SharedShape::trimesh(positions, triangles)?)?)
    }
}

type Node = (
    Option<&'static ChildOf>,
    Has<MeshObstacles>,
    Option<&'static Visibility>,
    (Has<SkinnedMesh>, Has<Owner>, Has<ImpliedOwner>),
);

type Change = Or<(Changed<Mesh3d>, Changed<ChildOf>, Changed<Visibility>, Added<MeshObstacles>)>;

#[derive(SystemParam)]
pub(crate) struct Level<'w, 's> {
    nodes: Query<'w, 's, Node>,
    changed: Query<'w, 's, Entity, Change>,
    children: Query<'w, 's, &'static Children>,
    roots: Query<'w, 's, (), With<MeshObstacles>>,
}

impl Level<'_, '_> {
    fn is_wall(&self, mesh: Entity) -> bool {
        let parent = |entity| Some(self.nodes.get(entity).ok()?.0?.parent());
        let mut nodes = lineage(mesh, parent).filter_map(|entity| self.nodes.get(entity).ok());
        let verdict =
            nodes.find_map(|(_, is_root, visibility, (is_skinned, is_owner, implies))| {
                let is_left_out = is_owner || implies || visibility == Some(&Visibility::Hidden);
                (is_skinned || is_root || is_left_out).then_some(is_root && !is_skinned)
            });
        verdict == Some(true)
    }
}

pub(crate) fn make_obstacles(
    level: Level,
    handles: Query<(&Mesh3d, Option<&FromMesh>, Has<Obstacle>)>,
    meshes: Option<Res<Assets<Mesh>>>,
    mut waiting: Local<Vec<Entity>>,
    mut commands: Commands,
    mut log: Log,
) {
    let Some(meshes) = meshes.filter(|_| !level.roots.is_empty()) else { return };
    let below = |entity| descendants(entity, &level.children).chain([entity]);
    waiting.extend(level.changed.iter().flat_map(below).filter(|&it| handles.contains(it)));
    waiting.sort();
    waiting.dedup();

    let mut made = HashMap::new();
    waiting.retain(|&entity| {
        let Ok((handle, from, has_obstacle)) = handles.get(entity) else { return false };
        if !level.is_wall(entity) {
            if from.is_some() {
                commands.entity(entity).try_remove::<(Obstacle, FromMesh)>();
            }
            return false;
        }
        if has_obstacle && from.is_none_or(|from| from.0 == Some(handle.id())) {
            return false;
        }
        let Some(mesh) = meshes.get(handle) else { return true };
        let make =
            || log.ok(entity, "is no obstacle", Obstacle::from_mesh(mesh).map_err(first_line));
        if let Some(obstacle) = made.entry(handle.id()).or_insert_with(make) {
            commands.entity(entity).try_insert((obstacle.clone(), FromMesh(Some(handle.id()))));
        }
        false
    });
}
