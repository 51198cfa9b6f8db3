//! A thief crosses in front of a guard and hides behind a wall. The guard notices, then forgets.

use hitsense::vision::{
    Awareness, AwarenessSettings, BodyPoint, Observer, Occluder, Sight, Target, Vision,
    VisionSettings,
};
use hitsense::{Eye, Pose, Scene, SharedShape, Vec3};

const STEP: f32 = 1.0 / 30.0;

fn main() -> hitsense::Result<()> {
    let mut level = Scene::new();
    level.insert(SharedShape::cuboid(0.2, 1.5, 3.0), Pose::translation(6.0, 1.5, 4.0), ())?;

    let vision = Vision::new(VisionSettings::default())?;
    let guard = Observer::new("guard", Eye::new(Vec3::Y * 1.7, Vec3::X, Vec3::Y), &vision);
    let mut awareness = Awareness::new(AwarenessSettings::default())?;
    let (mut sight, mut events) = (Sight::UNSEEN, Vec::new());

    for frame in 0..1200u16 {
        let time = f32::from(frame) * STEP;
        let feet = Vec3::new(8.0, 0.0, (2.0 * time - 18.0).min(5.0));
        // Head, chest and knees, by height and weight.
        let body = [(1.7, 2.0), (1.3, 3.0), (0.5, 1.0)]
            .map(|(height, weight)| BodyPoint::new(feet + Vec3::Y * height, weight));
        let thief = Target::new("thief", &body).visibility(0.6); // in half light

        sight = guard.look_again(&level, &thief, &sight, |_| Occluder::Opaque);
        awareness.step(&sight, STEP, &mut events)?;
        for event in &events {
            println!("{:5.2} s: {:?}", time + event.fraction * STEP, event.kind);
        }
    }
    Ok(())
}
