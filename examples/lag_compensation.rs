//! A server judges a shot at a running player by what the shooter saw, 110 ms ago.

use hitsense::{History, Joined, JoinedId, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};

const TICKS_PER_SECOND: f64 = 64.0;

fn main() -> hitsense::Result<()> {
    let walls = [(Pose::translation(30.0, 0.0, 0.0), SharedShape::cuboid(0.2, 5.0, 20.0))];
    let head_at = |time: f64| Vec3::new(20.0, 1.7, 6.0 * time as f32);
    let mut hitboxes = Scene::new();
    let head =
        hitboxes.insert(SharedShape::ball(0.15), Pose::from_translation(head_at(0.0)), ())?;

    // Half a second is kept, which is also the most lag that a client can claim.
    let (mut history, mut now) = (History::new(33)?, 0.0);
    for tick in 0..=64 {
        now = f64::from(tick) / TICKS_PER_SECOND;
        hitboxes.begin_step();
        hitboxes.move_to(head, Pose::from_translation(head_at(now)))?;
        history.record(now, &hitboxes)?;
    }

    let eye = Vec3::Y * 1.7;
    let shot = Ray::new(eye, eye + (head_at(now - 0.11) - eye).normalize() * 100.0);
    for lag in [0.0, 0.11, 0.8] {
        let verdict = history.at(now - lag).map(|past| Joined(&walls, past).cast(&shot, &|_| true));
        match verdict.map(|hit| hit.map(|hit| hit.id)) {
            Ok(Some(JoinedId::Second(_))) => println!("{lag} s back: a headshot"),
            Ok(_) => println!("{lag} s back: a miss"),
            Err(error) => println!("{lag} s back: {error}"),
        }
    }
    Ok(())
}
