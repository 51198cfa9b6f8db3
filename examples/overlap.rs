//! A player dashes through a laser too thin for any frame to catch, and picks up a coin.

use hitsense::overlap::{Change, OverlapTracker};
use hitsense::{Pose, Scene, SharedShape};

fn main() -> hitsense::Result<()> {
    let at = |x| Pose::translation(x, 1.0, 0.0);
    let mut scene = Scene::new();
    let player = scene.insert(SharedShape::capsule_y(0.5, 0.3), at(0.0), "player")?;
    scene.insert(SharedShape::cuboid(0.01, 0.01, 3.0), at(3.0), "laser")?;
    let coin = scene.insert(SharedShape::cylinder(0.02, 0.2), at(6.2), "coin")?;
    let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());

    for frame in 1..=4_u8 {
        scene.begin_step();
        scene.move_to(player, at(2.0 * f32::from(frame)))?;

        tracker.step(&scene, |one, other| one == player || other == player, &mut events)?;
        for event in &events {
            // Something that has been removed still gets its end, but has no data any more.
            let name = event.other(player).and_then(|id| scene.data(id)).unwrap_or(&"taken coin");
            let verb = if event.kind == Change::Began { "touches" } else { "leaves" };
            println!("frame {frame}, at {:.2}: the player {verb} the {name}", event.fraction);
        }
        if tracker.overlaps_of(player).any(|id| id == coin) {
            scene.remove(coin);
        }
    }
    Ok(())
}
