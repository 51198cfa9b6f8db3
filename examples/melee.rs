//! A sword cuts through an orc who is running past, and stops at a pillar.

use hitsense::melee::{Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::{Pose, Scene, SharedShape, Vec3};

const STEP: f32 = 1.0 / 30.0;

fn main() -> hitsense::Result<()> {
    // Each collider's data says what it is to a sword.
    let mut scene = Scene::new();
    let orc_at = |frame: u8| Pose::translation(0.9 - 0.1 * f32::from(frame), 1.0, -0.9);
    let orc = scene.insert(SharedShape::capsule_y(0.6, 0.3), orc_at(0), Role::Target("orc"))?;
    let pillar = SharedShape::cylinder(2.0, 0.1);
    scene.insert(pillar, Pose::translation(-0.8, 2.0, -0.7), Role::Blocker)?;

    // The animation gives the hand's pose in each frame.
    let hand_at = |frame: u8| {
        Pose::rotation(Vec3::Y * 0.6 * f32::from(frame)) * Pose::translation(0.5, 1.4, 0.0)
    };
    let sword = Weapon::blade(Vec3::ZERO, Vec3::X * 0.9, 0.01)?;
    let mut swing = Swing::new(sword, SwingSettings::default())?;
    let mut events = Vec::new();

    swing.begin(hand_at(0))?;
    for frame in 1..=5 {
        scene.begin_step();
        scene.move_to(orc, orc_at(frame))?;

        swing.move_to(hand_at(frame))?;
        let role = |id| scene.data(id).copied().unwrap_or(Role::Ignored);
        swing.step(&scene, STEP, role, &mut events)?;
        for event in &events {
            let (point, speed) = (event.point, event.velocity.length());
            match event.kind {
                Outcome::Struck { owner, .. } => {
                    println!("frame {frame}: struck the {owner} at {point:.2}, {speed:.0} m/s");
                }
                _ => println!("frame {frame}: sparks at {point:.2}"),
            }
        }
    }
    if let Some(pose) = swing.stopped_at() {
        println!("the hand recoils from {:.2}", pose.translation);
    }
    swing.end();
    Ok(())
}
