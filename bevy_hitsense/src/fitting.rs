//! A rig that is fitted to a loaded model.

use std::collections::HashMap;

use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use hitsense::character::Rig;

use crate::hierarchy::descendants;
use crate::log::Log;
use crate::mesh_data::{self, first_line};
use crate::owner::{ImpliedOwner, OwnedBy, Owners};
use crate::rigs::HitboxRig;

/// The most models whose rigs are kept, so that a horde of one model is fitted once.
const MODELS_KEPT: usize = 64;

/// Put this on a character's root. Once the skinned meshes below it have loaded, it is replaced by a [`HitboxRig`] that
/// is [fitted](Rig::from_skin) to them. If the model is a child of an [`Owner`](crate::Owner), the hitboxes are theirs.
/// That happens in a fixed step. A rigid mesh on a bone, such as a helmet, adds nothing to the hitboxes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((WorldAssetRoot(assets.load("orc.glb#Scene0")), FitRig::default().rank("head", 1)));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(ImpliedOwner)]
pub struct FitRig {
    /// A bit for each layer that the hitboxes are on: the first, by default.
    pub layers: u32,
    ranks: Vec<(String, i32)>,
}

impl Default for FitRig {
    fn default() -> Self {
        Self { layers: 1, ranks: Vec::new() }
    }
}

impl FitRig {
    /// Gives the hitbox of the bone that has this [`Name`] a [rank](hitsense::Hitbox) other than 0.
    #[must_use]
    pub fn rank(mut self, bone: impl Into<String>, rank: i32) -> Self {
        self.ranks.push((bone.into(), rank));
        self
    }
}

/// One skinned mesh of a model.
struct Piece<'a> {
    id: AssetId<Mesh>,
    mesh: &'a Mesh,
    joints: &'a [Entity],
    inverse_binds: &'a [Mat4],
}

/// The joints of all the pieces, each with the first inverse bind pose that is given for it.
fn skeleton(pieces: &[Piece]) -> (Vec<Entity>, Vec<Mat4>) {
    let mut skeleton = (Vec::new(), Vec::new());
    for (joint, bind) in
        pieces.iter().flat_map(|piece| piece.joints.iter().zip(piece.inverse_binds))
    {
        if !skeleton.0.contains(joint) {
            skeleton.extend([(*joint, *bind)]);
        }
    }
    skeleton
}

fn fit(pieces: &[Piece], bones: &[Entity], inverse_binds: &[Mat4]) -> Result<Rig> {
    let (mut vertices, mut joints, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for piece in pieces {
        // Each joint's place among the bones, and the way from this piece's bind pose to the one that is kept.
        let own = piece.joints.iter().zip(piece.inverse_binds).filter_map(|(joint, bind)| {
            let bone = bones.iter().position(|bone| bone == joint)?;
            Some((bone as u16, inverse_binds[bone].inverse() * *bind))
        });
        let (own, (own_joints, own_weights)) = (Vec::from_iter(own), mesh_data::skin(piece.mesh)?);
        for ((vertex, four), shares) in
            mesh_data::positions(piece.mesh)?.into_iter().zip(own_joints).zip(own_weights)
        {
            let four = four.map(|joint| own.get(usize::from(joint)));
            let main = (0..4).max_by(|&one, &other| shares[one].total_cmp(&shares[other]));
            vertices.push(
                main.and_then(|main| four[main]).map_or(vertex, |it| it.1.transform_point3(vertex)),
            );
            joints.push(four.map(|joint| joint.map_or(u16::MAX, |it| it.0)));
            weights.push(shares);
        }
    }
    Ok(Rig::from_skin(&vertices, &joints, &weights, inverse_binds)?)
}

#[derive(SystemParam)]
pub(crate) struct Models<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    handles: Query<'w, 's, (&'static Mesh3d, Option<&'static SkinnedMesh>)>,
    names: Query<'w, 's, &'static Name>,
    owners: Owners<'w, 's>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    binds: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
}

impl Models<'_, '_> {
    /// The skinned meshes of a character, or `None` while its model is loading.
    fn pieces(&self, root: Entity, log: &mut Log) -> Option<Vec<Piece<'_>>> {
        let is_own = |&entity: &Entity| self.owners.named(entity) == self.owners.named(root);
        let own = descendants(root, &self.children).filter(is_own);
        let all =
            Vec::from_iter(own.filter_map(|entity| Some((entity, self.handles.get(entity).ok()?))));
        let skinned = all.iter().filter_map(|(_, (mesh, skin))| Some((mesh, (*skin)?)));
        let pieces = skinned.map(|(mesh, skin)| {
            let inverse_binds = self.binds.as_ref()?.get(&skin.inverse_bindposes)?;
            let (id, joints) = (mesh.id(), &skin.joints);
            Some(Piece { id, mesh: self.meshes.as_ref()?.get(id)?, joints, inverse_binds })
        });
        let pieces: Vec<_> = pieces.collect::<Option<_>>()?;
        // A loader names its meshes. One that has no name is more likely something that the game added.
        if pieces.is_empty() && all.iter().any(|(entity, _)| self.names.contains(*entity)) {
            log.once(root, "has no hitboxes yet", "no mesh below it is skinned");
        }
        Some(pieces).filter(|pieces| !pieces.is_empty())
    }

    fn ranked(
        &self,
        (root, wish): (Entity, &FitRig),
        rig: &Rig,
        bones: &[Entity],
        log: &mut Log,
    ) -> Result<Rig> {
        let mut hitboxes = rig.hitboxes().to_vec();
        for (name, rank) in &wish.ranks {
            let is_named = |bone| self.names.get(bone).is_ok_and(|own| own.as_str() == name);
            match hitboxes.iter_mut().find(|hitbox| is_named(bones[hitbox.bone])) {
                Some(hitbox) => hitbox.rank = *rank,
                None => {
                    let cause = format_args!("no bone that has a hitbox is named {name:?}");
                    log.once(root, "has a rank that is ignored", cause);
                }
            }
        }
        Ok(Rig::new(bones.len(), hitboxes)?)
    }
}

pub(crate) fn fit_rigs(
    waiting: Query<(Entity, &FitRig)>,
    models: Models,
    mut fitted: Local<HashMap<Vec<AssetId<Mesh>>, Rig>>,
    mut commands: Commands,
    mut log: Log,
) {
    for (root, wish) in &waiting {
        let Some(pieces) = models.pieces(root, &mut log) else { continue };
        let ((bones, inverse_binds), model) =
            (skeleton(&pieces), pieces.iter().map(|it| it.id).collect());
        let known = fitted.get(&model).filter(|rig| rig.bone_count() == bones.len()).cloned();
        let rig = known.map_or_else(|| fit(&pieces, &bones, &inverse_binds), Ok).and_then(|rig| {
            if fitted.len() == MODELS_KEPT {
                fitted.clear();
            }
            let ranked = models.ranked((root, wish), &rig, &bones, &mut log);
            fitted.insert(model, rig);
            ranked
        });
        commands.entity(root).try_remove::<FitRig>();
        if let Some(rig) = log.ok(root, "has no hitboxes", rig.map_err(first_line)) {
            let mut rig = HitboxRig::new(rig, bones);
            rig.layers = wish.layers;
            commands.entity(root).try_insert(rig);
            if let Some(owner) = models.owners.named(root).filter(|&owner| owner != root) {
                commands.entity(root).try_insert(OwnedBy(owner));
            }
        }
    }
}
