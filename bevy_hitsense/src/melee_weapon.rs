//! A weapon, and when it swings.

use std::ops::Range;

use bevy::prelude::*;
use bevy::reflect::ReflectFromReflect;
use hitsense::Pose;
use hitsense::melee::{Swing, SwingSettings, Weapon};
#[cfg(feature = "serde")]
use serde::{Deserialize, Serialize};

use crate::cloning::clone_with_routes;
use crate::place::Place;
use crate::reflection::from_reflect_by_clone;

/// The share by which a weapon's stretch may change before its shape is made again: 0.1 mm on a sword.
const STRETCH_SLACK: f32 = 1e-4;

/// A weapon in its entity's space, usually on a hand's bone. It is scaled and mirrored as the entity is drawn.
/// While it swings, each contact is a [`MeleeMessage`](crate::MeleeMessage).
///
/// Tell it which part of each attack's clip strikes, by `striking`, and it swings whenever that plays. Or call
/// [`begin`](Self::begin) and [`end`](Self::end) yourself.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_hitsense::prelude::*;
/// fn arm(commands: &mut Commands, hand: Entity) -> Result {
///     let mut sword = MeleeWeapon::new(Weapon::blade(Vec3::ZERO, Vec3::Y * 1.1, 0.02)?, default())?;
///     sword.scrapes = true;
///     commands.spawn((sword, ChildOf(hand)));
///     Ok(())
/// }
///
/// fn attack(mut sword: Single<&mut MeleeWeapon>) {
///     sword.begin();
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug, FromReflect, from_reflect = false)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize), reflect(Serialize, Deserialize))]
#[cfg_attr(not(feature = "serde"), reflect(opaque))]
#[component(clone_behavior = Custom(clone_with_routes::<Self>), map_entities = map_entities)]
#[require(Place)]
pub struct MeleeWeapon {
    /// A bit for each layer that it meets: all, by default.
    pub mask: u32,
    /// Whether it stops, and is stopped by, another owner's swinging weapon that also parries. By default it does.
    pub parries: bool,
    /// Whether it scrapes along a wall and goes on. By default a wall stops it.
    pub scrapes: bool,
    /// A point in its owner's space that no wall is ever in, by which nothing is struck through a door that the hand
    /// has clipped. By default it is the middle of their hitboxes, while the weapon is below them in the hierarchy.
    pub chest: Option<Vec3>,
    /// The parts that follow other entities, by their indices: a flail's head, or each link of a whip. Such a part is
    /// in that entity's space.
    pub joints: Vec<(usize, Entity)>,
    /// Each attack's node in the animation graph, and the seconds of its clip that strike.
    pub(crate) windows: Vec<(usize, Range<f32>)>,
    /// Which of those is open as the step ends.
    #[cfg_attr(not(feature = "animation"), allow(dead_code))]
    pub(crate) open_window: Option<usize>,
    /// The weapon as it was given, and the stretch that the swing's copy has.
    #[reflect(ignore)]
    weapon: Weapon,
    stretch: Mat3,
    #[reflect(ignore)]
    pub(crate) swing: Swing<Entity>,
    pub(crate) is_beginning: bool,
    pub(crate) is_ending: bool,
    /// Whether it was swept in the last step.
    pub(crate) has_swept: bool,
}

from_reflect_by_clone!(MeleeWeapon);

fn map_entities(weapon: &mut MeleeWeapon, mapper: &mut impl EntityMapper) {
    weapon.joints.iter_mut().for_each(|(_, joint)| *joint = mapper.get_mapped(*joint));
    weapon.swing.rename(|owner| mapper.get_mapped(owner));
}

impl MeleeWeapon {
    /// A weapon that is not yet swinging.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(weapon: Weapon, settings: SwingSettings) -> hitsense::Result<Self> {
        Ok(Self {
            mask: u32::MAX,
            parries: true,
            scrapes: false,
            chest: None,
            joints: Vec::new(),
            windows: Vec::new(),
            open_window: None,
            swing: Swing::new(weapon.clone(), settings)?,
            weapon,
            stretch: Mat3::IDENTITY,
            is_beginning: false,
            is_ending: false,
            has_swept: false,
        })
    }

    /// Makes it swing through exactly these `seconds` of a clip, whenever that plays and at whatever speed. Call it for
    /// each attack, and for each blow of a combo. A clip that is stopped or fades out ends its swing.
    ///
    /// `clip` is a node in the graph of the nearest `AnimationPlayer` that moves the weapon.
    #[cfg(feature = "animation")]
    #[must_use]
    pub fn striking(mut self, clip: AnimationNodeIndex, seconds: Range<f32>) -> Self {
        self.windows.push((clip.index(), seconds));
        self
    }

    /// Begins a swing that has struck nobody, from where the weapon was in the last fixed step.
    pub fn begin(&mut self) {
        (self.is_beginning, self.is_ending) = (true, false);
    }

    /// Ends the swing, once the coming fixed step has swept the motion that it has made.
    pub fn end(&mut self) {
        self.is_ending = self.is_due();
    }

    /// Ends the swing at once. Use it if the weapon is put back in the same step, or its wielder is interrupted.
    pub fn cancel(&mut self) {
        (self.is_beginning, self.is_ending) = (false, false);
        if self.swing.is_active() {
            self.swing.end();
        }
    }

    /// Whether a swing has begun, and has been neither ended nor stopped.
    pub fn is_swinging(&self) -> bool {
        self.is_due() && !self.is_ending
    }

    /// Where it was in the world when a wall, a parry or the game stopped its last swing, for the recoil.
    pub fn stopped_at(&self) -> Option<Pose> {
        self.swing.stopped_at()
    }

    /// Whether the coming step sweeps it.
    pub(crate) fn is_due(&self) -> bool {
        self.is_beginning || self.swing.is_active()
    }

    pub(crate) fn set_stretch(&mut self, stretch: Mat3) -> hitsense::Result<()> {
        if !stretch.abs_diff_eq(self.stretch, STRETCH_SLACK * stretch.z_axis.z) {
            self.swing.set_weapon(self.weapon.stretched(stretch)?)?;
            self.stretch = stretch;
        }
        Ok(())
    }
}
