//! A top-down game in pixels, in the plane z = 0: a guard sees the player past a wall of tiles, fires a
//! warning shot and a shotgun, and the player's sword meets a fence of segments.

use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::glam::IVec3;
use hitsense::gun::{Gun, GunSettings};
use hitsense::melee::{Role, Swing, SwingSettings, Weapon};
use hitsense::vision::{
    BodyPoint, FieldOfView, Observer, Occluder, Target, Vision, VisionSettings, Zone,
};
use hitsense::{Angle, Eye, Pose, Scene, ShapeWorld, SharedShape, Vec3};

/// Pixels in a tile, which is about a metre.
const TILE: f32 = 32.0;
const MAP: [&str; 7] = [
    "############",
    "#..........#",
    "#....#.....#",
    "#..........#",
    "#..........#",
    "#........#.#",
    "############",
];

fn at(column: f32, row: f32) -> Vec3 {
    Vec3::new(column, row, 0.0) * TILE
}

fn main() -> hitsense::Result<()> {
    let mut scene = Scene::new();
    let tiles = MAP.iter().zip(0..).flat_map(|(line, row)| {
        line.match_indices('#').map(move |(column, _)| IVec3::new(column as i32, row, 0))
    });
    // The plane cuts the tiles through their middles.
    let walls = SharedShape::voxels(Vec3::splat(TILE), &Vec::from_iter(tiles));
    scene.insert(walls, Pose::translation(0.0, 0.0, -TILE / 2.0), "a wall")?;
    let fence = SharedShape::polyline(vec![at(9.0, 1.0), at(9.5, 2.5), at(9.5, 4.0)], None);
    scene.insert(fence, Pose::IDENTITY, "the fence")?;
    let (guard, player) = (at(1.5, 3.5), at(8.5, 3.5));
    let body =
        scene.insert(SharedShape::ball(12.0), Pose::from_translation(player), "the player")?;
    let name = |id| scene.data(id).copied().unwrap_or_default();

    let field = FieldOfView::Cone { half_angle: Angle::degrees(45.0), range: 10.0 * TILE };
    let vision = Vision::new(VisionSettings::default().zones(vec![Zone::Instant(field)]))?;
    let observer = Observer::new("the guard", Eye::new(guard, Vec3::X, Vec3::Z), &vision);
    for place in [at(8.5, 1.7), player] {
        let points = [BodyPoint::new(place, 1.0)];
        let target = Target::new("the player", &points);
        let sight = observer.look(&scene, &target, |id| Occluder::Body(name(id)));
        println!(
            "a player at {:.0} is {}",
            place.truncate(),
            if sight.seen { "seen" } else { "hidden" }
        );
    }

    let (spared, mut random) = (Vec::from_iter(scene.collider(body)), fastrand::Rng::with_seed(1));
    let standoff = Standoff::new(guard, player, &spared).in_plane(Vec3::Z);
    let near = NearMissSettings::default().radius(3.0 * TILE).clearance(8.0);
    let weight = |id| Some(if id == body { 0.0 } else { 1.0 });
    let warning = aim::near_miss(&scene, &standoff, &near, weight, || random.f32())?;

    let mut bullets = BulletPool::new(BulletSettings::default().range(100.0 * TILE))?;
    let shot = |way: Vec3, label| Shot::new(guard, way.normalize() * 40.0 * TILE, label);
    if let Some(miss) = warning {
        bullets.fire(shot(miss.point - guard, "the warning shot"))?;
    }
    let shotgun =
        Gun::new(GunSettings::default().pellets(4).spread_half_angle(Angle::degrees(8.0)))?;
    for way in shotgun.pellets_in_plane(player - guard, Vec3::Z, || random.f32()) {
        bullets.fire(shot(way, "a pellet"))?;
    }
    let mut events = Vec::new();
    bullets.step(&scene, 0.5, |_, _| true, |_| Response::Stop, &mut events)?;
    for event in events {
        if let Happening::Impact { hit, .. } = event.kind {
            println!("{} hits {} at {:.1}", event.payload, name(hit.id), hit.point);
        }
    }

    let sword = Weapon::blade(Vec3::Y * 12.0, Vec3::Y * 44.0, 1.0)?;
    let (mut swing, mut events) = (Swing::<()>::new(sword, SwingSettings::default())?, Vec::new());
    swing.begin(Pose::from_translation(player))?;
    swing.move_to(Pose::new(player, Vec3::Z * -2.5))?;
    swing.step(
        &scene,
        0.1,
        |id| if id == body { Role::Ignored } else { Role::Blocker },
        &mut events,
    )?;
    for event in events {
        println!("the sword is stopped at {:.1}", event.point);
    }
    Ok(())
}
