//! A kind of fighter: a skeleton, its clips, its hitboxes and its sword.

use crate::animation::{Bone, Clip};
use crate::command::Fallible;
use hitsense::character::{BoneTransform, Rig};
use hitsense::melee::{Grip, Weapon};
use hitsense::{Pose, Vec3};
use std::fmt;

/// Metres.
pub const BLADE_RADIUS: f32 = 0.02;

pub struct Model {
    pub skeleton: Vec<Bone>,
    pub rig: Rig,
    /// The bone that holds the sword, which points along its +Y.
    pub hand: usize,
    pub idle: Clip,
    pub attacks: Vec<Clip>,
    /// Metres in one of the skeleton's units.
    pub scale: f32,
    /// Metres.
    pub height: f32,
}

impl Model {
    /// Refuses a character of a size that suggests the wrong scale.
    pub fn checked(self) -> Fallible<Self> {
        if !(0.2..=20.0).contains(&self.height) {
            let height = self.height;
            return Err(
                format!("it is {height:.3} m tall, but must be 0.2 to 20 m: set --scale").into()
            );
        }
        Ok(self)
    }

    pub fn root(&self, place: Pose) -> BoneTransform {
        BoneTransform::new(place, Vec3::splat(self.scale))
    }

    pub fn sword(&self, radius: f32) -> hitsense::Result<Weapon> {
        Weapon::blade(Vec3::ZERO, Vec3::Y * 0.6 * self.height, radius)
    }

    /// How a fighter who stands at `place` holds the sword, `seconds` into a clip.
    pub fn grip(&self, place: Pose, clip: &Clip, seconds: f32) -> Grip {
        let (_, rotation, translation) =
            clip.bones_at(&self.skeleton, seconds)[self.hand].to_scale_rotation_translation();
        Grip::from(place * Pose::from_parts(translation * self.scale, rotation))
            .wielder(place * (Vec3::Y * 0.5 * self.height))
    }

    pub fn hitbox_name(&self, index: u32) -> &str {
        &self.skeleton[self.rig.hitboxes()[index as usize].bone].name
    }
}

impl fmt::Display for Model {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        let (hitboxes, attacks, hand) =
            (self.rig.hitboxes().len(), self.attacks.len(), &self.skeleton[self.hand].name);
        write!(
            to,
            "{:.2} m tall, with {hitboxes} hitboxes, {attacks} attacks and a sword in {hand}",
            self.height
        )
    }
}
