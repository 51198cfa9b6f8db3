//! Guards, who turn to what they see or hear, and fire warning shots once they are sure.

use bevy::prelude::*;
use bevy_hitsense::hitsense::aim::{self, NearMissSettings, Standoff};
use bevy_hitsense::hitsense::bullet::BulletSettings;
use bevy_hitsense::hitsense::gun::GunSettings;
use bevy_hitsense::hitsense::vision::{Alertness, FieldOfView, Vision, VisionSettings, Zone};
use bevy_hitsense::hitsense::{Angle, Collider, Pose};
use bevy_hitsense::prelude::*;

use crate::people::{HEAD, Spawner};
use crate::player::{BULLET_SPEED, Player};

/// Each guard's name, place on the floor, and heading. The last has a wall in the way.
const POSTS: [(&str, f32, f32, f32); 3] =
    [("Ada", 0.0, -0.3, 0.3), ("Bram", 5.5, -2.5, 2.2), ("Cleo", -7.0, 0.0, 0.0)];
/// Radians a second.
const TURN_SPEED: f32 = 1.0;

#[derive(Component)]
pub struct Guard {
    pistol: Entity,
}

pub fn spawn(mut spawner: Spawner) -> Result {
    let field = FieldOfView::Cone { half_angle: Angle::degrees(20.0), range: 8.0 };
    let vision =
        Vision::new(VisionSettings::default().zones(vec![Zone::Gradual { field, rate: 1.5 }]))?;
    let pool = spawner.commands.spawn(Projectiles::new(BulletSettings::default().life(2.0))?).id();
    for (name, x, z, heading) in POSTS {
        let place = Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(heading));
        let (guard, bones) = spawner.person(name, place, Color::srgb(0.3, 0.32, 0.36))?;
        let pistol =
            Firearm::new(GunSettings::default().rounds_per_minute(180.0), pool, BULLET_SPEED)?;
        let pistol = spawner
            .commands
            .spawn((pistol, ChildOf(guard), Transform::from_xyz(0.0, 1.25, 0.0)))
            .id();
        spawner.commands.entity(bones[HEAD]).insert(Senses::new(vision.clone()));
        spawner.commands.entity(guard).insert(Guard { pistol });
    }
    Ok(())
}

pub fn react(
    mut guards: Query<(Entity, &mut Transform), With<Guard>>,
    player: Single<Entity, With<Player>>,
    perception: Res<Perception>,
    time: Res<Time>,
) {
    for (guard, mut place) in &mut guards {
        if let Some(known) =
            perception.awareness(guard, *player).and_then(|awareness| awareness.last_known())
        {
            let facing = place.looking_at(known.position.with_y(0.0), Vec3::Y).rotation;
            place.rotation = place.rotation.rotate_towards(facing, TURN_SPEED * time.delta_secs());
        }
    }
}

pub fn warn(
    guards: Query<(Entity, &Guard, &Transform)>,
    player: Single<(Entity, &Transform), With<Player>>,
    mut pistols: Query<&mut Firearm>,
    perception: Res<Perception>,
    world: HitQuery,
    mut random: Local<Option<fastrand::Rng>>,
) -> Result {
    let (random, body) =
        (random.get_or_insert(fastrand::Rng::with_seed(1)), SharedShape::capsule_y(0.5, 0.45));
    let (player, chest) = (player.0, player.1.translation + Vec3::Y * 0.9);
    let spared = [Collider::new(&*body, Pose::from_translation(chest))];
    let settings = NearMissSettings::default().fly_by_range(None);
    for (entity, guard, place) in &guards {
        let alertness = perception.awareness(entity, player).map(|awareness| awareness.alertness());
        let mut miss = None;
        if alertness == Some(Alertness::Alerted) && perception.sight(entity, player).seen {
            let standoff = Standoff::new(place.translation + Vec3::Y * 1.25, chest, &spared);
            // Walls may be shot, other people may not, and the shot passes through the guard's own body.
            let weight = |id: ColliderRef| {
                id.owner.map_or(Some(1.0), |owner| (owner != entity).then_some(0.0))
            };
            miss = aim::near_miss(&world, &standoff, &settings, weight, || random.f32())?;
        }
        let mut pistol = pistols.get_mut(guard.pistol)?;
        pistol.aim = miss.map(|miss| miss.point);
        pistol.set_trigger(miss.is_some());
    }
    Ok(())
}
