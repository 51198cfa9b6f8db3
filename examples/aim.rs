//! A sniper fires warning shots around the player, and then leads them as they run.

use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::{Collider, Eye, Pose, Scene, SharedShape, Vec3};

fn main() -> hitsense::Result<()> {
    // Each collider's data is its name, and how much the sniper likes to hit it.
    let mut scene = Scene::new();
    scene.insert(SharedShape::halfspace(Vec3::Y), Pose::IDENTITY, ("ground", 1.0))?;
    let barrel = SharedShape::cylinder(0.5, 0.3);
    scene.insert(barrel, Pose::translation(38.5, 0.5, -1.5), ("barrel", 2.0))?;
    let bottle = SharedShape::capsule_y(0.1, 0.04);
    scene.insert(bottle, Pose::translation(38.5, 1.14, -1.5), ("bottle", 3.0))?;

    let (muzzle, player) = (Vec3::Y * 8.0, Vec3::new(40.0, 0.9, 0.0));
    let body = SharedShape::capsule_y(0.5, 0.4);
    let spared = [Collider::new(&*body, Pose::from_translation(player))];
    let eye = Eye::new(player + Vec3::Y * 0.7, -Vec3::X, Vec3::Y);
    let standoff = Standoff::new(muzzle, player, &spared).seen_from(eye);
    let (settings, mut random) = (NearMissSettings::default(), fastrand::Rng::with_seed(1));

    for _ in 0..5 {
        let weight = |id| scene.data(id).map(|&(_, weight)| weight);
        let Some(miss) = aim::near_miss(&scene, &standoff, &settings, weight, || random.f32())?
        else {
            println!("no shot is safe");
            continue;
        };
        let name = miss.cover.and_then(|hit| scene.data(hit.id)).map_or("air", |&(name, _)| name);
        println!("a warning shot at the {name}, {:.2}", miss.point);
    }

    if let Some(lead) = aim::lead(muzzle, 300.0, player, Vec3::Z * 6.0) {
        println!("the next is aimed at {:.2}, and arrives in {:.2} s", lead.point, lead.seconds);
    }
    Ok(())
}
