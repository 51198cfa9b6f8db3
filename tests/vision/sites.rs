//! Levels to listen in, and places on their floors.

use hitsense::{Aabb, Face, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use oracle::Random;

use super::flood::has_room;

fn scene_of(things: impl IntoIterator<Item = (Pose, SharedShape)>) -> Scene {
    let mut scene = Scene::new();
    things.into_iter().for_each(|(pose, shape)| _ = scene.insert(shape, pose, ()).unwrap());
    scene.begin_step();
    scene
}

/// 25 rooms of 8 m with a doorway of a metre in every wall, as in the benchmarks, and the region that they fill.
pub fn rooms(random: &mut Random) -> (Scene, Aabb) {
    let slab = |y| (Pose::translation(0.0, y, 0.0), SharedShape::cuboid(50.0, 1.0, 50.0));
    let mut things = vec![slab(-1.0), slab(4.0)];
    for (line, room, is_turned) in (0..60u8).map(|it| (it % 6, it / 6 % 5, it >= 30)) {
        let (across, from) = (f32::from(line) * 8.0, f32::from(room) * 8.0);
        let door = from + random.range(0.5, 6.5);
        for (start, end) in [(from, door), (door + 1.0, from + 8.0)] {
            let turn = |it: Vec3| if is_turned { Vec3::new(it.z, it.y, it.x) } else { it };
            let half = turn(Vec3::new(0.1, 1.5, (end - start) / 2.0));
            let pose = Pose::from_translation(turn(Vec3::new(across, 1.5, start.midpoint(end))));
            things.push((pose, SharedShape::cuboid(half.x, half.y, half.z)));
        }
    }
    (scene_of(things), Aabb::new(Vec3::Y * -0.5, Vec3::new(40.0, 2.9, 40.0)))
}

/// The place of someone's head, 1.6 m over a floor. Every square metre of floor is as likely, on any storey.
pub fn head(level: &Scene, region: Aabb, random: &mut Random) -> Vec3 {
    for _ in 0..1_000_000 {
        let from = region.center() + random.point(1.0) * region.half_extents();
        let Some(floor) = level.cast(&Ray::new(from, from - Vec3::Y), &|_| true) else { continue };
        let place = floor.point + Vec3::Y * 1.6;
        // Someone who sees the back of a face is inside a wall, or outside the level.
        let sees_a_back = |way: Vec3| {
            let hit = level.cast(&Ray::new(place, place + way * 20.0), &|_| true);
            hit.is_some_and(|hit| hit.face == Face::Back)
        };
        if floor.face == Face::Front
            && floor.normal.y > 0.7
            && place.y < region.maxs.y
            && has_room(level, place)
            && !level.any_hit(&Ray::new(place, floor.point + Vec3::Y * 0.01), &|_| true)
            && ![Vec3::X, -Vec3::X, Vec3::Y, Vec3::Z, -Vec3::Z].into_iter().any(sees_a_back)
        {
            return place;
        }
    }
    panic!("the region has no floor to stand on");
}
