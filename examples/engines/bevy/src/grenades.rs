//! Grenades, which bounce, come to rest, ride the cart and go off.

use bevy::prelude::*;
use bevy_hitsense::hitsense::bullet::{BulletSettings, Happening, Response, Shot};
use bevy_hitsense::hitsense::vision::{Blast, Noise};
use bevy_hitsense::prelude::*;

use crate::deeds::Deeds;

const RADIUS: f32 = 0.1;
/// Seconds.
const FUSE: f32 = 3.0;
const BANG: f32 = 30.0;

#[derive(Component)]
pub struct Grenades {
    blast: Blast<Entity>,
    was_held: bool,
}

pub fn spawn(mut commands: Commands) -> Result {
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(RADIUS).life(FUSE);
    let pool = Projectiles::new(settings)?
        .responding(|_, _| Response::Bounce { restitution: 0.3, friction: 0.7 });
    commands.spawn((pool, Grenades { blast: Blast::new(5.0)?, was_held: false }));
    Ok(())
}

impl Grenades {
    /// Throws one for each press of the key.
    pub fn throw_if(
        &mut self,
        is_held: bool,
        pool: &mut Projectiles,
        who: Entity,
        place: &Transform,
    ) -> Result {
        if !std::mem::replace(&mut self.was_held, is_held) && is_held {
            let velocity = place.forward() * 4.0 + Vec3::Y * 4.0;
            pool.fire(Shot::new(place.translation + Vec3::Y * 1.5, velocity, Round::by(who)))?;
        }
        Ok(())
    }
}

pub fn explode(
    grenades: Single<(Entity, &mut Grenades)>,
    mut bullets: MessageReader<BulletMessage>,
    world: HitQuery,
    names: Query<&Name>,
    mut noises: MessageWriter<NoiseMessage>,
    mut deeds: ResMut<Deeds>,
) -> Result {
    let ((pool, mut grenades), mut caught) = (grenades.into_inner(), Vec::new());
    for BulletMessage { event, .. } in bullets.read().filter(|message| message.pool == pool) {
        match event.kind {
            Happening::CameToRest { position, .. } if position.y > 2.0 * RADIUS => {
                deeds.add("a grenade rides the cart")
            }
            Happening::Expired { position, .. } => {
                noises.write(NoiseMessage(
                    Noise::new(event.payload.shooter, position, BANG).up_to(0.8),
                ));
                grenades.blast.catch(&world, position, |id| world.occluder(id), &mut caught)?;
                for one in caught.iter().filter(|one| one.exposure.share > 0.0) {
                    deeds.add(format!("the blast reaches {}", names.get(one.who)?));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn show(grenades: Single<&Projectiles, With<Grenades>>, mut gizmos: Gizmos) {
    for grenade in grenades.iter() {
        gizmos.sphere(grenade.position, RADIUS, Color::BLACK);
    }
}
