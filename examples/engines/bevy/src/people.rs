//! A body of seven bones, with a hitbox on each, and its animation.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_hitsense::hitsense::character::{BoneHitbox, Rig};
use bevy_hitsense::prelude::*;

/// A bone's parent and its place there, and its capsule's length along Y and radius.
const BONES: [(Option<usize>, [f32; 3], f32, f32); 7] = [
    (None, [0.0, 0.9, 0.0], 0.08, 0.16),
    (Some(0), [0.0, 0.2, 0.0], 0.25, 0.19),
    (Some(1), [0.0, 0.56, 0.0], 0.02, 0.13),
    (Some(1), [0.26, 0.32, 0.0], -0.55, 0.06),
    (Some(1), [-0.26, 0.32, 0.0], -0.55, 0.06),
    (Some(0), [0.11, -0.05, 0.0], -0.75, 0.09),
    (Some(0), [-0.11, -0.05, 0.0], -0.75, 0.09),
];
const CHEST: usize = 1;
pub const HEAD: usize = 2;
pub const RIGHT_ARM: usize = 3;
const LEFT_ARM: usize = 4;
const LEGS: [usize; 2] = [5, 6];

/// Radians a second, and radians to either side of straight ahead.
const SLASH_SPEED: f32 = 9.0;
const SLASH_REACH: f32 = 1.4;

#[derive(Component)]
pub struct Person {
    pub bones: Vec<Entity>,
    /// Metres, which turn the legs.
    pub walked: f32,
    /// Seconds into a slash.
    pub slash: Option<f32>,
}

#[derive(SystemParam)]
pub struct Spawner<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub meshes: ResMut<'w, Assets<Mesh>>,
    pub materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Spawner<'_, '_> {
    /// Gives the root and the bones.
    pub fn person(
        &mut self,
        name: &'static str,
        place: Transform,
        color: Color,
    ) -> Result<(Entity, Vec<Entity>)> {
        let root = self.commands.spawn((Name::new(name), place, Visibility::default())).id();
        let (material, mut bones) = (self.materials.add(color), Vec::new());
        for (parent, place, length, radius) in BONES {
            let mesh = Mesh::from(Capsule3d::new(radius, length.abs()))
                .translated_by(Vec3::Y * length / 2.0);
            let bone = (
                ChildOf(parent.map_or(root, |parent| bones[parent])),
                Transform::from_translation(place.into()),
                Mesh3d(self.meshes.add(mesh)),
                MeshMaterial3d(material.clone()),
            );
            bones.push(self.commands.spawn(bone).id());
        }
        let hitboxes = BONES.iter().enumerate().map(|(bone, &(.., length, radius))| {
            BoneHitbox::new(bone, SharedShape::capsule(Vec3::ZERO, Vec3::Y * length, radius))
        });
        let rig = HitboxRig::new(Rig::new(BONES.len(), hitboxes)?, bones.clone());
        self.commands
            .entity(root)
            .insert((rig, Person { bones: bones.clone(), walked: 0.0, slash: None }));
        Ok((root, bones))
    }
}

/// This only turns bones. The hitboxes and the sword follow by themselves.
pub fn animate(
    mut people: Query<&mut Person>,
    mut bones: Query<(&mut Transform, Option<&mut MeleeWeapon>)>,
    time: Res<Time>,
) -> Result {
    for mut person in &mut people {
        let (stride, breath) =
            ((person.walked * 4.0).sin() * 0.6, (time.elapsed_secs() * 2.0).sin() * 0.06);
        let yaw = person
            .slash
            .map(|seconds| seconds * SLASH_SPEED - SLASH_REACH)
            .filter(|&yaw| yaw < SLASH_REACH);
        let arm = yaw.map_or(Quat::from_rotation_x(0.9), |yaw| {
            Quat::from_rotation_y(yaw) * Quat::from_rotation_x(1.5)
        });
        for (bone, rotation) in [
            (CHEST, Quat::from_rotation_x(breath)),
            (RIGHT_ARM, arm),
            (LEFT_ARM, Quat::from_rotation_x(stride)),
            (LEGS[0], Quat::from_rotation_x(stride)),
            (LEGS[1], Quat::from_rotation_x(-stride)),
        ] {
            bones.get_mut(person.bones[bone])?.0.rotation = rotation;
        }
        if let (_, Some(mut sword)) = bones.get_mut(person.bones[RIGHT_ARM])? {
            match person.slash {
                // The first step only draws the arm back, and the active frames begin after it.
                Some(seconds) if seconds == time.delta_secs() => sword.begin(),
                _ if yaw.is_none() => sword.end(),
                _ => {}
            }
        }
        person.slash = yaw.and(person.slash).map(|seconds| seconds + time.delta_secs());
    }
    Ok(())
}
