//! The player: a sword, a rifle, and the keys.

use bevy::prelude::*;
use bevy_hitsense::hitsense::bullet::BulletSettings;
use bevy_hitsense::hitsense::gun::{GunAction, GunSettings};
use bevy_hitsense::hitsense::vision::Noise;
use bevy_hitsense::hitsense::{Angle, Sweep};
use bevy_hitsense::prelude::*;

use crate::grenades::Grenades;
use crate::people::{Person, RIGHT_ARM, Spawner};

/// Metres a second.
const WALK_SPEED: f32 = 3.0;
pub const BULLET_SPEED: f32 = 60.0;
/// Radians a second.
const TURN_SPEED: f32 = 2.5;
const GUNSHOT: f32 = 12.0;

#[derive(Component)]
pub struct Player {
    rifle: Entity,
}

pub fn spawn(mut spawner: Spawner) -> Result {
    let place = Transform::from_xyz(0.0, 0.0, 4.0);
    let (player, bones) = spawner.person("you", place, Color::srgb(0.15, 0.45, 0.9))?;
    let blade = Weapon::blade(Vec3::Y * -0.6, Vec3::Y * -1.5, 0.02)?;
    let steel = Mesh::from(Capsule3d::new(0.02, 0.9)).translated_by(Vec3::Y * -1.05);
    let look =
        (Mesh3d(spawner.meshes.add(steel)), MeshMaterial3d(spawner.materials.add(Color::WHITE)));
    let commands = &mut spawner.commands;
    commands.entity(bones[RIGHT_ARM]).insert(MeleeWeapon::new(blade, default())?).with_child(look);

    let pool = commands.spawn(Projectiles::new(BulletSettings::default().life(2.0))?).id();
    let mut rifle = Firearm::new(
        GunSettings::default().spread_half_angle(Angle::degrees(1.0)),
        pool,
        BULLET_SPEED,
    )?;
    rifle.barrel = 0.5;
    let rifle = commands.spawn((rifle, ChildOf(player), Transform::from_xyz(0.0, 1.25, -0.5))).id();
    commands
        .entity(player)
        .insert((Player { rifle }, Perceivable::new([0.4, 1.1, 1.65].map(|y| Vec3::Y * y))));
    Ok(())
}

pub fn control(
    player: Single<(Entity, &Player, &mut Person, &mut Transform)>,
    mut rifles: Query<&mut Firearm>,
    mut grenades: Single<(&mut Grenades, &mut Projectiles)>,
    world: HitQuery,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) -> Result {
    let (entity, player, mut person, mut place) = player.into_inner();
    let axis = |more, less| {
        (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))) * time.delta_secs()
    };
    place.rotate_y(axis(KeyCode::KeyA, KeyCode::KeyD) * TURN_SPEED);
    let metres = axis(KeyCode::KeyW, KeyCode::KeyS) * WALK_SPEED;
    let (waist, stride) = (place.translation + Vec3::Y * 0.7, place.forward() * metres);
    if world
        .sweep(&Sweep::ball(waist, waist + stride, 0.3).leaving(), &|id| id.owner.is_none())
        .is_none()
    {
        place.translation += stride;
        person.walked += metres;
    }

    if keys.pressed(KeyCode::Space) {
        person.slash.get_or_insert(0.0);
    }
    rifles.get_mut(player.rifle)?.set_trigger(keys.pressed(KeyCode::KeyF));
    let (grenades, pool) = &mut *grenades;
    grenades.throw_if(keys.pressed(KeyCode::KeyG), pool, entity, &place)
}

pub fn make_noise(
    player: Single<Entity, With<Player>>,
    mut guns: MessageReader<GunMessage>,
    mut noises: MessageWriter<NoiseMessage>,
) {
    for shot in
        guns.read().filter(|shot| shot.shooter == *player && shot.event.kind == GunAction::Fired)
    {
        noises.write(NoiseMessage(Noise::new(shot.shooter, shot.muzzle, GUNSHOT).up_to(0.8)));
    }
}
