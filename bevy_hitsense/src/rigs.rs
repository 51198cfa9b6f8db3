//! Hitboxes and weapons on the bones of an animated character.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::reflect::ReflectFromReflect;
use hitsense::character::Rig;
#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use crate::cloning::clone_with_routes;
use crate::hierarchy::{Hierarchy, descendants};
use crate::log::Log;
use crate::owner::{BoneOf, Owner};
use crate::place::{Place, Teleported};
use crate::placement::Placement;
use crate::reflection::from_reflect_by_clone;

/// A [`Rig`] whose bones are entities. Put it on the character's root, which it makes an [`Owner`].
///
/// The hitboxes of a bone that is despawned, disabled or scaled to zero go with it. A bone may leave the hierarchy and
/// become a physics body, as a ragdoll's limb does. Its hitboxes follow it, and keep their owner, index and rank.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// use bevy_hitsense::hitsense::character::{BoneHitbox, Rig};
///
/// fn add_hitboxes(commands: &mut Commands, character: Entity) -> Result {
///     let rig = Rig::new(2, [
///         BoneHitbox::new(0, SharedShape::capsule_y(0.3, 0.25)),
///         BoneHitbox::new(1, SharedShape::ball(0.12)).rank(1),
///     ])?;
///     commands.entity(character).insert(HitboxRig::named(rig, ["chest", "head"]));
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug, FromReflect, from_reflect = false)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), reflect(Serialize, Deserialize))]
#[cfg_attr(not(feature = "serde"), reflect(opaque))]
#[component(clone_behavior = Custom(clone_with_routes::<Self>))]
#[require(Owner)]
pub struct HitboxRig {
    /// The hitboxes. Set another rig of the same bones for a crouch.
    #[reflect(ignore)]
    pub rig: Rig,
    /// A bit for each layer that they are on: the first, by default.
    pub layers: u32,
    /// The entity that each of the rig's bones follows. For a ragdoll of separate bodies, put those here.
    #[entities]
    pub bones: Vec<Entity>,
    /// The bones' names, until they are found.
    names: Vec<String>,
}

from_reflect_by_clone!(HitboxRig);

impl HitboxRig {
    /// A rig on these entities, in the order of its bones.
    pub fn new(rig: Rig, bones: impl IntoIterator<Item = Entity>) -> Self {
        Self { rig, layers: 1, bones: bones.into_iter().collect(), names: Vec::new() }
    }

    /// A rig on the descendants that have these [`Name`]s. It waits for them, as while a glTF loads.
    pub fn named(rig: Rig, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..Self::new(rig, []) }
    }

    pub(crate) fn has_bones(&self) -> bool {
        self.names.is_empty()
    }
}

/// Moves this child of a character to the bone that has this [`Name`], once the model has loaded. Its `Transform` is
/// then in the bone's space, scale included, and this component is removed. That happens in a fixed step.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn arm(commands: &mut Commands, character: Entity, sword: MeleeWeapon) {
///     commands.spawn((sword, ChildOf(character), OnBone::new("hand.r")));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
#[require(Place)]
pub struct OnBone(String);

impl OnBone {
    /// On the bone of this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

#[derive(SystemParam)]
pub(crate) struct Names<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    names: Query<'w, 's, (&'static Name, Has<Place>)>,
}

impl Names<'_, '_> {
    /// The descendant of `root` that has this name. If there is none, `seeker` is said to have that `problem`.
    fn find(
        &self,
        (root, name): (Entity, &str),
        (seeker, problem): (Entity, &'static str),
        log: &mut Log,
    ) -> Option<Entity> {
        let named = || {
            let others = descendants(root, &self.children).filter(|&it| it != seeker);
            others.filter_map(|entity| Some((entity, self.names.get(entity).ok()?)))
        };
        let found = named().find(|(_, (own, _))| own.as_str() == name);
        // If only the game's own things have names, the model is most likely still loading.
        if found.is_none() && named().any(|(_, (_, is_ours))| !is_ours) {
            log.once(seeker, problem, format_args!("nothing below {root} is named {name:?}"));
        }
        found.map(|(bone, _)| bone)
    }
}

pub(crate) fn attach(
    waiting: Populated<(Entity, &OnBone, Option<&ChildOf>)>,
    names: Names,
    mut commands: Commands,
    mut log: Log,
) {
    for (entity, OnBone(name), parent) in waiting.iter() {
        let Some(parent) = parent.map(ChildOf::parent) else {
            log.once(entity, "is on no bone", "it is not a character's child");
            continue;
        };
        if let Some(bone) = names.find((parent, name), (entity, "is on no bone"), &mut log) {
            commands.entity(entity).try_remove::<OnBone>().try_insert((ChildOf(bone), Teleported));
        }
    }
}

pub(crate) fn find_bones(
    mut rigs: Query<(Entity, &mut HitboxRig)>,
    names: Names,
    mut commands: Commands,
    mut log: Log,
) {
    for (root, mut rig) in &mut rigs {
        if !rig.has_bones() {
            let find =
                |name: &String| names.find((root, name), (root, "has no hitboxes yet"), &mut log);
            let Some(bones) = rig.names.iter().map(find).collect() else { continue };
            (rig.bones, rig.names) = (bones, Vec::new());
        }
        if rig.is_changed() {
            rig.bones.iter().for_each(|&bone| _ = commands.entity(bone).try_insert(BoneOf(root)));
        }
    }
}

pub(crate) fn locate_bones(
    mut rigs: Query<(&HitboxRig, &mut Place)>,
    mut hierarchy: Hierarchy,
    mut all_bones: Local<Vec<Entity>>,
    mut log: Log,
) {
    // Each rig's list is elsewhere in memory. Copied in one go they are fetched together, and not each in its turn.
    all_bones.clear();
    rigs.iter().for_each(|(rig, _)| all_bones.extend_from_slice(&rig.bones));
    let mut rest = all_bones.as_slice();
    hierarchy.begin();
    for (HitboxRig { rig, bones, .. }, place) in &mut rigs {
        let Some(bones) = rest.split_off(..bones.len()) else { break };
        let (place, mut has_jumped) = (place.into_inner(), false);
        if place.bones.len() != bones.len() {
            place.bones = vec![Placement::ZERO; bones.len()];
        }
        // Too few bones are an error when the rig is posed.
        for bone in rig.hitboxes().iter().map(|it| it.bone).filter(|&bone| bone < bones.len()) {
            if let Some(located) = hierarchy.locate(bones[bone], &mut log) {
                place.bones[bone] =
                    if located.is_disabled { Placement::ZERO } else { located.placement };
                has_jumped |= located.has_jumped;
            } else if !hierarchy.contains(bones[bone]) {
                // One that is gone has no hitboxes, and one whose transform is not valid stays where it was.
                place.bones[bone] = Placement::ZERO;
            }
        }
        if has_jumped {
            place.jump();
        }
    }
}
