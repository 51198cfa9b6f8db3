//! Hitboxes on the bones of an animated character.

use bevy::math::Affine3A;
use bevy::prelude::*;
use hitsense::character::Rig;

use crate::colliders::{Colliders, Kind, Placement};
use crate::log::Log;
use crate::owner::{Owner, Owners};
use crate::place::{Hierarchy, Place};

/// A [`Rig`] whose bones are entities. Put it on the character's root, which it makes an [`Owner`].
///
/// The hitboxes of a bone that is despawned go with it.
#[derive(Component, Clone, Debug)]
#[require(Owner)]
pub struct HitboxRig {
    /// The hitboxes. Set another rig of the same bones for a crouch.
    pub rig: Rig,
    /// A bit for each layer that they are on: the first, by default.
    pub layers: u32,
    bones: Vec<Entity>,
    /// The bones' names, until they are found.
    names: Vec<String>,
}

impl HitboxRig {
    /// A rig on these entities, in the order of its bones.
    pub fn new(rig: Rig, bones: impl IntoIterator<Item = Entity>) -> Self {
        Self { rig, layers: 1, bones: bones.into_iter().collect(), names: Vec::new() }
    }

    /// A rig on the descendants that have these [`Name`]s. It waits for them, as while a glTF loads.
    pub fn named(rig: Rig, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..Self::new(rig, []) }
    }
}

pub(crate) fn find_bones(
    mut rigs: Query<(Entity, &mut HitboxRig), With<Children>>,
    children: Query<&Children>,
    names: Query<&Name>,
    mut log: Log,
) {
    for (root, mut rig) in rigs.iter_mut().filter(|(_, rig)| !rig.names.is_empty()) {
        let find = |wanted: &String| {
            let is_named =
                |bone: &Entity| names.get(*bone).is_ok_and(|name| name.as_str() == wanted);
            children.iter_descendants(root).find(is_named)
        };
        let found = Vec::from_iter(rig.names.iter().map(find));
        match found.iter().position(Option::is_none) {
            None => (rig.bones, rig.names) = (found.into_iter().flatten().collect(), Vec::new()),
            // With none of its bones, the model is most likely still loading.
            Some(_) if found.iter().all(Option::is_none) && !names_any(root, &children, &names) => {
            }
            Some(bone) => {
                let cause = format_args!("nothing below it is named {:?}", rig.names[bone]);
                log.once(root, "has no hitboxes yet", cause);
            }
        }
    }
}

fn names_any(root: Entity, children: &Query<&Children>, names: &Query<&Name>) -> bool {
    children.iter_descendants(root).any(|entity| names.contains(entity))
}

pub(crate) fn follow(
    rigs: Query<(Entity, Ref<HitboxRig>, &Place)>,
    owners: Owners,
    mut hierarchy: Hierarchy,
    mut colliders: ResMut<Colliders>,
    mut log: Log,
    mut transforms: Local<Vec<Affine3A>>,
    mut severed: Local<Vec<usize>>,
) {
    hierarchy.forget();
    for (entity, rig, place) in rigs.iter().filter(|(_, rig, _)| rig.names.is_empty()) {
        let Some(owner) = owners.of(entity, &mut log) else { continue };
        transforms.clear();
        transforms.resize(rig.bones.len(), Affine3A::IDENTITY);
        let mut is_valid = true;
        for bone in rig.rig.hitboxes().iter().map(|hitbox| hitbox.bone) {
            // Too few bones are an error when the rig is posed.
            let Some(&node) = rig.bones.get(bone) else { continue };
            match hierarchy.locate(node, &mut log) {
                Some(world) => transforms[bone] = world.affine,
                None if hierarchy.contains(node) => is_valid = false,
                None => severed.push(bone),
            }
        }
        let placement = Placement {
            rig: &rig.rig,
            owner: Some(owner),
            layers: rig.layers,
            bones: &rig.bones,
            transforms: is_valid.then_some(transforms.as_slice()),
            is_teleported: place.before.is_none(),
            is_new: rig.is_changed(),
        };
        log.ok(entity, "cannot be posed", colliders.place(Kind::Rig, entity, placement));
        severed.drain(..).for_each(|bone| colliders.sever(entity, bone));
    }
}

/// Queries between two steps must not find a character that is gone.
pub(crate) fn remove(removed: On<Remove<HitboxRig>>, mut colliders: ResMut<Colliders>) {
    colliders.remove(Kind::Rig, removed.entity);
}
