//! Players run through rooms whose doors open and shut, and the oracle looks for pop-ins.

use super::stages::{Judge, Shapes, block, quads, scene_of};
use hitsense::vision::{Occluder, Player, Relevance};
use hitsense::{Pose, Ray, RayWorld, Scene, Vec3, frustum::Volume};
use oracle::Random;
use support::property::Cases;
use support::scale::scaled;
use support::{any, for_all};

const PLAYERS: usize = 8;
const SPEED: f32 = 6.0;
const STEP: f32 = 1.0 / 30.0;
const BODY: Vec3 = Vec3::new(0.15, 0.5, 0.15);
/// Metres. Rooms are so wide and so high, and there are three each way.
const ROOM: f32 = 4.0;

/// Walls on a grid, some with a gap at one end. As a mesh, its corners are out of line and its walls are not flat.
/// The last shape is a door.
fn rooms(is_mesh: bool, random: &mut Random) -> Shapes {
    let stray = if is_mesh { 0.4 } else { 0.0 };
    let corners = [(); 32].map(|()| random.point(stray));
    let corner = |x: usize, y: usize, z: usize| {
        (Vec3::new(x as f32, y as f32, z as f32) * ROOM) + corners[x * 8 + y * 4 + z]
    };
    let mut faces = Vec::new();
    for (along, across) in (0..3).flat_map(|along| (0..4).map(move |across| (along, across))) {
        for [(x, z), (far_x, far_z)] in
            [[(along, across), (along + 1, across)], [(across, along), (across, along + 1)]]
        {
            let length =
                if across % 3 == 0 || random.chance(0.4) { 1.0 } else { random.range(0.6, 0.99) };
            let end = |y| {
                if length == 1.0 {
                    corner(far_x, y, far_z)
                } else {
                    corner(x, y, z).lerp(corner(far_x, y, far_z), length)
                }
            };
            faces.push([corner(x, 0, z), end(0), end(1), corner(x, 1, z)]);
        }
        if across < 3 {
            faces.extend([0, 1].map(|y| {
                [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(x, z)| corner(along + x, y, across + z))
            }));
        }
    }
    let door = faces.swap_remove(4);
    let solid = |face: &[Vec3; 4]| block(face[0].min(face[2]) - 0.02, face[0].max(face[2]) + 0.02);
    if is_mesh {
        vec![quads(&faces), quads(&[door])]
    } else {
        faces.iter().chain([&door]).map(solid).collect()
    }
}

/// Where a point gets to by going straight, which is a little short of any wall.
fn advance(scene: &Scene<usize>, from: Vec3, way: Vec3) -> Vec3 {
    let hit = scene.cast(&Ray::new(from, from + way), &|_| true);
    from + way * hit.map_or(1.0, |hit| (hit.fraction - 0.01 / hit.normal.dot(way).abs()).max(0.0))
}

/// A way of two straight legs from a point, of at most some length in all.
fn wander(scene: &Scene<usize>, from: Vec3, length: f32, random: &mut Random) -> [Vec3; 3] {
    let first = if random.chance(0.7) { length } else { length * random.unit() };
    let turn = advance(scene, from, random.unit_vector() * first);
    [from, turn, advance(scene, turn, random.unit_vector() * (length - from.distance(turn)))]
}

/// A line of sight that one player could have to another in time. The scene's quick rays propose many, and the oracle
/// checks the line and each leg of the ways to its ends.
fn line_of_sight(
    scene: &Scene<usize>,
    judge: &Judge,
    eye: Vec3,
    body: Pose,
    reach: f32,
    tries: usize,
    random: &mut Random,
) -> Option<[Vec3; 2]> {
    let is_clear = |from, to| !scene.any_hit(&Ray::new(from, to), &|_| true);
    let is_walked = |way: [Vec3; 3]| {
        way.windows(2).all(|leg| leg[0] == leg[1] || judge.is_seen([leg[0], leg[1]]))
    };
    (0..tries).find_map(|_| {
        let part = body * (random.point(2.0).clamp(-Vec3::ONE, Vec3::ONE) * BODY);
        // A part that pokes through a wall is seen where it is, and goes no farther.
        let is_attached = is_clear(body.translation, part);
        let ways = [
            wander(scene, eye, reach, random),
            if is_attached { wander(scene, part, reach, random) } else { [part; 3] },
        ];
        let line = [ways[0][2], ways[1][2]];
        (is_clear(line[0], line[1]) && judge.is_seen(line) && ways.into_iter().all(is_walked))
            .then_some(line)
    })
}

#[test]
fn nobody_pops_in() {
    for is_mesh in [true, false] {
        let (mut hidden, mut truly, mut seen) = (0, 0, 0);
        for_all!(
            Cases { count: 2, seed: is_mesh.into() },
            [seed = any::seed(), place = any::pose(50.0)],
            {
                let random = &mut Random::new(seed);
                let mut shapes = Vec::from_iter(
                    rooms(is_mesh, random).into_iter().map(|(pose, shape)| (place * pose, shape)),
                );
                let (mut scene, mut judge) = (scene_of(&shapes), Judge::new(&shapes));
                let (door, shut) = (scene.iter().last().unwrap().0, shapes.last().unwrap().0);
                let spawn = |random: &mut Random| {
                    place * Vec3::new(random.range(1.0, 11.0), 1.2, random.range(1.0, 11.0))
                };
                let heading = |random: &mut Random| {
                    place.rotation * Vec3::X.rotate_y(random.range(0.0, 6.3)) * SPEED * STEP
                };
                let mut runners = [(); PLAYERS]
                    .map(|()| (spawn(random), heading(random), random.scale(0.02, 0.2)));
                let (mut relevance, mut on_list) = (Relevance::new(), Relevance::new());

                for step in 0..60 {
                    if step % 16 == 15 {
                        let lift = if step % 32 == 15 { random.scale(0.05, 4.0) } else { 0.0 };
                        shapes.last_mut().unwrap().0 =
                            Pose::from_translation(place.rotation * Vec3::Y * lift) * shut;
                        scene.teleport(door, shapes.last().unwrap().0).unwrap();
                        judge = Judge::new(&shapes);
                    }
                    for (center, way, _) in &mut runners {
                        let next = if random.chance(0.01) {
                            spawn(random)
                        } else {
                            advance(&scene, *center, *way)
                        };
                        if next.distance(std::mem::replace(center, next)) < 0.1
                            || random.chance(0.05)
                        {
                            *way = heading(random);
                        }
                    }
                    // Nothing keeps a body's sides out of the walls, so some poke through.
                    let body = |who: usize| Pose::from_parts(runners[who].0, place.rotation);
                    let player = |who| {
                        Player::new(
                            who,
                            body(who) * (Vec3::Y * 0.4),
                            Volume::oriented_box(body(who), BODY),
                            SPEED,
                            runners[who].2,
                        )
                    };
                    let players: [_; PLAYERS] = std::array::from_fn(player);
                    relevance.step(&scene, &players, |_| Occluder::Opaque).unwrap();
                    on_list.step(&shapes, &players, |_| Occluder::Opaque).unwrap();
                    assert!(
                        (0..PLAYERS).all(|who| relevance.told(who).eq(on_list.told(who))),
                        "a plain list differs"
                    );

                    for _ in 0..4 {
                        let viewer = random.below(PLAYERS);
                        let target = (viewer + 1 + random.below(PLAYERS - 1)) % PLAYERS;
                        let (reach, is_told) =
                            (SPEED * players[viewer].latency, relevance.may_see(viewer, target));
                        let (eye, tries) = (players[viewer].eye, if is_told { 1000 } else { 60 });
                        let line =
                            line_of_sight(&scene, &judge, eye, body(target), reach, tries, random);
                        assert!(
                            is_told || line.is_none(),
                            "step {step}: {viewer} could see {target} along {line:?}"
                        );
                        (hidden, seen) =
                            (hidden + usize::from(!is_told), seen + usize::from(line.is_some()));
                        truly += usize::from(line.is_none());
                    }
                }
            }
        );
        println!("mesh {is_mesh}: {hidden} of {truly} hidden pairs, and {seen} visible ones");
        assert!(
            truly > scaled(200) && seen > scaled(40),
            "only {truly} and {seen} pairs were judged"
        );
        // These rooms are made to be hard, with a gap within reach of most places. The server example checks a usual level.
        assert!(hidden * 5 > truly * 4, "only {hidden} of {truly} were hidden");
    }
}
