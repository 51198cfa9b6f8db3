//! Gives replicated characters their hitboxes and weapons, alike on both sides.

use bevy::prelude::*;
use bevy_hitsense::hitsense::Angle;
use bevy_hitsense::hitsense::bullet::BulletSettings;
use bevy_hitsense::hitsense::gun::GunSettings;
use bevy_hitsense::prelude::*;
use lightyear::prelude::*;

use crate::protocol::Character;
use crate::rollback::LOCAL;

/// Where a gun is held, from the middle of the body.
pub const MUZZLE: Vec3 = Vec3::new(0.0, 0.4, 0.0);

pub const HEAD: &str = "head";
pub const HEAD_RADIUS: f32 = 0.12;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, equip.after(InterpolationSystems::All));
}

fn equip(
    new: Query<(Entity, &Character), (With<Transform>, Without<Owner>)>,
    mut commands: Commands,
) -> Result {
    for (entity, &character) in &new {
        let body = HitboxShape::new(SharedShape::capsule_y(0.35, 0.25))?;
        let head = HitboxShape::ranked(SharedShape::ball(HEAD_RADIUS), 1)?;
        let head = (Name::new(HEAD), head, Transform::from_xyz(0.0, 0.72, 0.0));
        let body = commands.spawn((Name::new("body"), body, ChildOf(entity))).id();
        let head = commands.spawn((head, ChildOf(entity))).id();
        commands.entity(entity).insert((Owner, Name::new(format!("{character:?}"))));

        // A server flies a late bullet along other straight legs than its client does. The tolerance keeps them close.
        let settings =
            BulletSettings::default().gravity(Vec3::Y * -9.81).life(1.0).path_tolerance(1e-4);
        let gun = match character {
            Character::Target(_) => continue,
            Character::Sniper => {
                let pool = commands.spawn((Projectiles::new(settings)?, LOCAL)).id();
                let mut gun = Firearm::new(GunSettings::default(), pool, 900.0)?;
                gun.is_hitscan = true;
                gun
            }
            Character::Fighter { seed } => {
                let blade = Weapon::blade(Vec3::NEG_Z * 0.3, Vec3::NEG_Z * 1.6, 0.02)?;
                commands.spawn((MeleeWeapon::new(blade, default())?, ChildOf(entity), LOCAL));

                let pool = commands.spawn((Projectiles::new(settings)?, LOCAL)).id();
                let settings = GunSettings::default()
                    .rounds_per_minute(700.0)
                    .reload_seconds(0.5)
                    .spread_half_angle(Angle::degrees(1.5));
                let mut gun = Firearm::new(settings, pool, 40.0)?;
                gun.seed = seed;
                gun
            }
        };
        commands.spawn((gun, Transform::from_translation(MUZZLE), ChildOf(entity), LOCAL));

        // A player's hitboxes move with them, so these have a `Place` to restore too.
        commands.entity(body).insert(LOCAL);
        commands.entity(head).insert(LOCAL);
    }
    Ok(())
}
