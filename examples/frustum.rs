//! A camera culls a field of crates, and checks whether a spawn point is on screen.

use hitsense::frustum::{BoxSet, Containment, Fov, Frustum, Volume};
use hitsense::{Aabb, Angle, Eye, Vec3};

fn main() -> hitsense::Result<()> {
    let place = |index: i32| Vec3::new((index % 100 - 50) as f32, 0.25, (index / 100 - 50) as f32);
    let crates: BoxSet =
        (0..10_000).map(|index| Aabb::from_half_extents(place(index), Vec3::splat(0.25))).collect();
    let mut visible = Vec::new();

    // Each frame. With a view-projection matrix to hand, use `Frustum::from_matrix`.
    let eye = Eye::new(Vec3::Y * 1.7, -Vec3::Z, Vec3::Y);
    let fov = Fov::Vertical(Angle::degrees(60.0));
    let frustum = Frustum::perspective(&eye, fov, 16.0 / 9.0, 0.1..40.0)?;
    frustum.cull(&crates, &mut visible);
    println!("draw {} of {} crates", visible.len(), crates.len());

    for spawn in [Vec3::new(3.0, 1.0, -12.0), Vec3::new(20.0, 1.0, -12.0)] {
        let hidden = frustum.test_exact(Volume::sphere(spawn, 1.0)) == Containment::Outside;
        println!("{spawn} is {} screen", if hidden { "off" } else { "on" });
    }
    Ok(())
}
