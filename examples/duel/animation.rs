//! A skeleton and its keyframed clips. In a game the engine plays these.

use hitsense::glam::Vec4;
use hitsense::{Mat4, Quat, Vec3};

/// A bone, and how it rests in its parent's space.
#[derive(Clone)]
pub struct Bone {
    pub name: String,
    /// It comes earlier in the skeleton.
    pub parent: Option<usize>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
}

/// One property of one bone.
pub struct Channel {
    pub bone: usize,
    pub property: Property,
    /// Seconds and values, at least one, by rising time.
    pub keys: Vec<(f32, Vec4)>,
    /// Whether each value holds until the next.
    pub is_stepped: bool,
}

#[derive(Default)]
pub struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
}

impl Channel {
    fn value_at(&self, seconds: f32) -> Vec4 {
        let next = self.keys.partition_point(|&(time, _)| time <= seconds);
        let ((start, from), (end, to)) =
            (self.keys[next.saturating_sub(1)], self.keys[next.min(self.keys.len() - 1)]);
        let share =
            if end > start && !self.is_stepped { (seconds - start) / (end - start) } else { 0.0 };
        match self.property {
            Property::Rotation => Quat::from_vec4(from).slerp(Quat::from_vec4(to), share).into(),
            _ => from.lerp(to, share),
        }
    }
}

impl Clip {
    pub fn seconds(&self) -> f32 {
        self.channels
            .iter()
            .filter_map(|channel| channel.keys.last())
            .map(|&(time, _)| time)
            .fold(0.0, f32::max)
    }

    /// Each bone's transform in the character's space.
    pub fn bones_at(&self, skeleton: &[Bone], seconds: f32) -> Vec<Mat4> {
        let mut local = Vec::from_iter(
            skeleton.iter().map(|bone| (bone.scale, bone.rotation, bone.translation)),
        );
        for channel in &self.channels {
            let (value, (scale, rotation, translation)) =
                (channel.value_at(seconds), &mut local[channel.bone]);
            match channel.property {
                Property::Translation => *translation = value.truncate(),
                Property::Rotation => *rotation = Quat::from_vec4(value),
                Property::Scale => *scale = value.truncate(),
            }
        }
        let mut bones = Vec::with_capacity(skeleton.len());
        for (bone, (scale, rotation, translation)) in skeleton.iter().zip(local) {
            let parent: Mat4 = bone.parent.map_or(Mat4::IDENTITY, |parent| bones[parent]);
            bones.push(
                parent
                    * Mat4::from_scale_rotation_translation(
                        scale,
                        rotation.normalize(),
                        translation,
                    ),
            );
        }
        bones
    }
}
