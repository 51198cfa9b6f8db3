//! Obstacles from Bevy's meshes.

use std::collections::HashMap;

use bevy::prelude::*;
use hitsense::SharedShape;

use crate::log::Log;
use crate::place::MAX_DEPTH;
use crate::shapes::Obstacle;

/// Makes every [`Mesh3d`] at or below this entity an [`Obstacle`] once it has loaded. Put it on a level's
/// root. A mesh that is edited afterwards keeps its first shape.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct MeshObstacles;

impl Obstacle {
    /// An obstacle of a mesh's triangles, which are hit from both sides.
    ///
    /// # Errors
    /// If the mesh has no triangles or one that is not valid, or is kept only for rendering.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self> {
        let corners: Vec<Vec3> = match mesh.try_indices_option()? {
            Some(_) => mesh.triangles()?.flat_map(|triangle| triangle.vertices).collect(),
            None => {
                let mut mesh = mesh.clone();
                mesh.insert_indices(bevy::mesh::Indices::U32(
                    (0..mesh.count_vertices() as u32).collect(),
                ));
                mesh.triangles()?.flat_map(|triangle| triangle.vertices).collect()
            }
        };
        // parry's tree cannot be built over NaN.
        if let Some(corner) = corners.iter().find(|corner| !corner.is_finite()) {
            return Err(format!("a vertex is {corner}, but must be finite").into());
        }
        let triangles =
            (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]);
        Ok(Self::new(SharedShape::trimesh(corners, triangles.collect())?)?)
    }
}

type NewMesh = (With<Mesh3d>, Or<(Changed<Mesh3d>, Changed<ChildOf>)>);

pub(crate) fn make_obstacles(
    (new_meshes, new_roots): (Query<Entity, NewMesh>, Query<Entity, Added<MeshObstacles>>),
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    (roots, handles): (Query<(), With<MeshObstacles>>, Query<&Mesh3d>),
    meshes: Option<Res<Assets<Mesh>>>,
    mut waiting: Local<Vec<Entity>>,
    mut commands: Commands,
    mut log: Log,
) {
    let Some(meshes) = meshes else { return };
    let is_below_root = |&entity: &Entity| {
        parents
            .iter_ancestors(entity)
            .take(MAX_DEPTH)
            .chain([entity])
            .any(|entity| roots.contains(entity))
    };
    waiting.extend(new_meshes.iter().filter(is_below_root));
    waiting.extend(new_roots.iter().flat_map(|root| children.iter_descendants(root).chain([root])));
    waiting.sort();
    waiting.dedup();

    let mut made = HashMap::new();
    waiting.retain(|&entity| {
        let Ok(handle) = handles.get(entity) else { return false };
        let Some(mesh) = meshes.get(handle) else { return true };
        let make =
            || log.ok(entity, "is no obstacle", Obstacle::from_mesh(mesh).map_err(first_line));
        if let Some(obstacle) = made.entry(handle.id()).or_insert_with(make) {
            commands.entity(entity).try_insert(obstacle.clone());
        }
        false
    });
}

/// Bevy's errors may go on with a backtrace.
fn first_line(error: BevyError) -> String {
    error.to_string().lines().next().unwrap_or_default().into()
}
