//! Components of one shape each: hitboxes, walls and triggers. Each holds a rig of one bone, so its clones share what
//! is prepared for the shape.

use bevy::ecs::component::component_clone_ignore;
use bevy::prelude::*;
use bevy::reflect::ReflectFromReflect;
use hitsense::SharedShape;
use hitsense::character::{BoneHitbox, Rig};
#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use crate::owner::ImpliedOwner;
use crate::place::Place;
use crate::reflection::from_reflect_by_clone;

fn rig_of(shape: SharedShape, rank: i32) -> hitsense::Result<Rig> {
    Rig::new(1, [BoneHitbox::new(0, shape).rank(rank)])
}

/// A part of someone that weapons can hit. It belongs to the [`Owner`](crate::Owner) at or above it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn spawn(mut commands: Commands) -> Result {
///     commands.spawn((HitboxShape::new(SharedShape::ball(0.4))?, Transform::from_xyz(0.0, 1.0, -5.0)));
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug, FromReflect, from_reflect = false)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), reflect(Serialize, Deserialize))]
#[cfg_attr(not(feature = "serde"), reflect(opaque))]
#[require(ImpliedOwner)]
pub struct HitboxShape {
    /// A bit for each layer that it is on: the first, by default.
    pub layers: u32,
    #[reflect(ignore)]
    pub(crate) rig: Rig,
}

from_reflect_by_clone!(HitboxShape);

impl HitboxShape {
    /// A hitbox of rank 0.
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn new(shape: SharedShape) -> hitsense::Result<Self> {
        Self::ranked(shape, 0)
    }

    /// A hitbox that [outranks](hitsense::Hitbox) its owner's lower ones: a head in a body's capsule.
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn ranked(shape: SharedShape, rank: i32) -> hitsense::Result<Self> {
        Ok(Self { layers: 1, rig: rig_of(shape, rank)? })
    }
}

/// A wall, a door or a lift that is not a physics engine's. Within a step it turns about its entity's origin, so put
/// that on a door's hinge.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn spawn(mut commands: Commands) -> Result {
///     let floor = Obstacle::new(SharedShape::cuboid(20.0, 0.5, 20.0))?; // half extents
///     commands.spawn((floor, Transform::from_xyz(0.0, -0.5, 0.0)));
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug, FromReflect, from_reflect = false)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), reflect(Serialize, Deserialize))]
#[cfg_attr(not(feature = "serde"), reflect(opaque))]
#[require(Place)]
pub struct Obstacle {
    /// A bit for each layer that it is on: the first, by default.
    pub layers: u32,
    #[reflect(ignore)]
    pub(crate) rig: Rig,
}

from_reflect_by_clone!(Obstacle);

impl Obstacle {
    /// An obstacle of any shape.
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn new(shape: SharedShape) -> hitsense::Result<Self> {
        Ok(Self { layers: 1, rig: rig_of(shape, 0)? })
    }
}

/// Sends a [`TriggerMessage`](crate::TriggerMessage) when an owner's hitboxes begin or end touching it.
/// Nothing else meets it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// use bevy_hitsense::hitsense::overlap::Change;
///
/// fn spawn(mut commands: Commands) -> Result {
///     commands.spawn(TriggerVolume::new(SharedShape::ball(2.0))?).observe(|visit: On<Caused<TriggerMessage>>| {
///         if visit.kind == Change::Began {
///             info!("{} has come in", visit.owner);
///         }
///     });
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug, FromReflect, from_reflect = false)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), reflect(Serialize, Deserialize))]
#[cfg_attr(not(feature = "serde"), reflect(opaque))]
#[require(Place, Occupants)]
pub struct TriggerVolume {
    /// A bit for each layer of hitboxes that it notices: all, by default.
    pub mask: u32,
    #[reflect(ignore)]
    pub(crate) rig: Rig,
}

from_reflect_by_clone!(TriggerVolume);

impl TriggerVolume {
    /// A trigger of any shape. A mesh has no inside, unless it is a [`SolidMesh`](hitsense::SolidMesh).
    ///
    /// # Errors
    /// If the shape is not valid.
    pub fn new(shape: SharedShape) -> hitsense::Result<Self> {
        Ok(Self { mask: u32::MAX, rig: rig_of(shape, 0)? })
    }
}

/// The owners who are in this entity's [`TriggerVolume`], in the order in which they came. A clone starts empty.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn capture(point: Single<&Occupants>) {
///     info!("{} are on the point", point.len());
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Deref, Reflect)]
#[component(clone_behavior = Custom(component_clone_ignore))]
#[reflect(Component, Clone, Debug, Default)]
pub struct Occupants(#[entities] pub(crate) Vec<Entity>);
