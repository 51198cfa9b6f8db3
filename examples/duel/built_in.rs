//! A character that needs no file. It faces +Z, with its right hand toward -X.

use crate::animation::{Bone, Channel, Clip, Property};
use crate::command::Fallible;
use crate::model::Model;
use hitsense::character::{BoneHitbox, Rig};
use hitsense::glam::EulerRot;
use hitsense::{Quat, SharedShape, Vec3};

/// A bone's name, parent and place, and its hitbox's length along Y and radius.
type Row = (&'static str, Option<usize>, [f32; 3], f32, f32);

const BONES: [Row; 16] = [
    ("hips", None, [0.0, 0.95, 0.0], 0.05, 0.16),
    ("spine", Some(0), [0.0, 0.15, 0.0], 0.1, 0.15),
    ("chest", Some(1), [0.0, 0.2, 0.0], 0.1, 0.18),
    ("head", Some(2), [0.0, 0.36, 0.0], 0.02, 0.12),
    ("right arm", Some(2), [-0.24, 0.15, 0.0], -0.28, 0.06),
    ("right forearm", Some(4), [0.0, -0.3, 0.0], -0.24, 0.05),
    ("right hand", Some(5), [0.0, -0.28, 0.0], 0.0, 0.05),
    ("left arm", Some(2), [0.24, 0.15, 0.0], -0.28, 0.06),
    ("left forearm", Some(7), [0.0, -0.3, 0.0], -0.24, 0.05),
    ("left hand", Some(8), [0.0, -0.28, 0.0], 0.0, 0.05),
    ("right thigh", Some(0), [-0.1, -0.05, 0.0], -0.4, 0.08),
    ("right shin", Some(10), [0.0, -0.42, 0.0], -0.38, 0.06),
    ("right foot", Some(11), [0.0, -0.42, 0.05], 0.0, 0.06),
    ("left thigh", Some(0), [0.1, -0.05, 0.0], -0.4, 0.08),
    ("left shin", Some(13), [0.0, -0.42, 0.0], -0.38, 0.06),
    ("left foot", Some(14), [0.0, -0.42, 0.05], 0.0, 0.06),
];

const HIPS: usize = 0;
const CHEST: usize = 2;
const HEAD: usize = 3;
const ARM: usize = 4;
const FOREARM: usize = 5;
const HAND: usize = 6;

/// Each bone's yaw and pitch in degrees, at five keys a fifth of a second apart.
fn clip(name: &str, turns: &[(usize, [f32; 5], [f32; 5])]) -> Clip {
    let channel = |&(bone, yaws, pitches): &(usize, [f32; 5], [f32; 5])| {
        let turn = |key: usize| {
            Quat::from_euler(EulerRot::YXZ, yaws[key].to_radians(), pitches[key].to_radians(), 0.0)
        };
        let keys = (0..5).map(|key| (key as f32 * 0.2, turn(key).into())).collect();
        Channel { bone, property: Property::Rotation, keys, is_stepped: false }
    };
    Clip { name: name.into(), channels: turns.iter().map(channel).collect() }
}

pub fn model(scale: f32) -> Fallible<Model> {
    let skeleton = BONES.map(|(name, parent, place, ..)| Bone {
        name: name.into(),
        parent,
        translation: place.into(),
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
    });
    let hitboxes = BONES.iter().enumerate().map(|(bone, &(.., length, radius))| {
        BoneHitbox::new(bone, SharedShape::capsule(Vec3::ZERO, Vec3::Y * length, radius))
            .rank((bone == HEAD).into())
    });
    let (none, straight) = ([0.0; 5], (HAND, [0.0; 5], [160.0; 5]));
    let attacks = vec![
        clip(
            "chop",
            &[
                (ARM, [15.0; 5], [-60.0, -170.0, -110.0, -10.0, -30.0]),
                (FOREARM, none, [-60.0, -50.0, -10.0, 0.0, -30.0]),
                straight,
            ],
        ),
        clip(
            "slice",
            &[
                (CHEST, [0.0, -50.0, 0.0, 50.0, 10.0], none),
                (ARM, [0.0, -60.0, 0.0, 60.0, 20.0], [-65.0; 5]),
                straight,
            ],
        ),
        clip(
            "stab",
            &[
                (CHEST, [0.0, -40.0, -30.0, 20.0, 0.0], none),
                (ARM, [0.0, 40.0, 35.0, -5.0, 0.0], [0.0, 50.0, 40.0, -70.0, -20.0]),
                (FOREARM, none, [-70.0, -120.0, -110.0, 0.0, -50.0]),
                straight,
            ],
        ),
        clip(
            "spin",
            &[
                (HIPS, [0.0, 60.0, 230.0, 400.0, 420.0], none),
                (ARM, [0.0; 5], [-40.0, -60.0, -60.0, -60.0, -40.0]),
                straight,
            ],
        ),
    ];
    let sway = (CHEST, [0.0, 8.0, 0.0, -8.0, 0.0], [0.0, 4.0, 8.0, 4.0, 0.0]);
    let idle = clip("idle", &[sway, (FOREARM, none, [-80.0; 5])]);
    Model {
        skeleton: skeleton.into(),
        rig: Rig::new(BONES.len(), hitboxes)?,
        hand: HAND,
        idle,
        attacks,
        scale,
        height: 1.8 * scale,
    }
    .checked()
}
