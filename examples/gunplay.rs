//! A strafing rifleman fires a burst through a plank, and leaves holes in the wall behind it.

use hitsense::bullet::{
    BulletPool, BulletSettings, Decal, Drag, Happening, Impact, Material, Response, Ring, Shot,
};
use hitsense::gun::{self, FireMode, Gun, GunAction, GunSettings};
use hitsense::{Angle, Pose, Scene, SharedShape, Vec3};

const STEP: f32 = 1.0 / 30.0;

fn main() -> hitsense::Result<()> {
    // Each collider's data says what it does to a bullet.
    let mut scene = Scene::new();
    let wood = Response::Pierce(Material::default().loss_per_metre(4000.0));
    scene.insert(SharedShape::cuboid(0.02, 2.0, 5.0), Pose::translation(40.0, 1.0, 0.0), wood)?;
    let wall = SharedShape::cuboid(0.5, 5.0, 9.0);
    scene.insert(wall, Pose::translation(100.0, 1.0, 0.0), Response::Stop)?;

    let settings = GunSettings::default().mode(FireMode::Burst(3)).rounds_per_minute(800.0);
    let mut rifle = Gun::new(settings.spread_half_angle(Angle::degrees(0.1)))?;
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81);
    let mut bullets = BulletPool::new(settings.drag(Drag::G7 { coefficient: 0.15 }))?;
    let (mut holes, mut random) = (Ring::new(256)?, fastrand::Rng::with_seed(1));
    let (mut actions, mut events) = (Vec::new(), Vec::new());

    for frame in 0..12_u8 {
        scene.begin_step();
        rifle.step(frame == 0, STEP, &mut actions)?;
        for shot in actions.iter().filter(|event| event.kind == GunAction::Fired) {
            let eye = Vec3::new(0.0, 1.6, 4.0 * (f32::from(frame) + shot.fraction) * STEP);
            let origin = gun::check_muzzle(&scene, eye, eye + Vec3::X * 0.7, |_| true)?.origin;
            for direction in rifle.pellets(Vec3::X, || random.f32()) {
                bullets.fire(Shot::new(origin, direction * 900.0, ()).at(shot.fraction))?;
            }
        }

        let respond =
            |impact: &Impact<_, _>| scene.data(impact.hit.id).copied().unwrap_or(Response::Stop);
        bullets.step(&scene, STEP, |_, _| true, respond, &mut events)?;
        for event in &events {
            if let Happening::Impact { hit, velocity, .. } = &event.kind {
                println!("frame {frame}: a hole at {:.2}, {:.0} m/s", hit.point, velocity.length());
                if let Some(hole) = Decal::new(&scene, event) {
                    holes.push(hole);
                }
            }
        }
    }
    println!("{} holes, and {} rounds left", holes.len(), rifle.rounds());
    Ok(())
}
