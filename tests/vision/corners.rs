//! Sound goes round corners, and never through a wall.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::kit::*;
use hitsense::vision::{Crowd, CrowdSettings, Noise, Observer, Occluder, Stimulus};
use hitsense::{Eye, FnWorld, Pose, RayWorld, SharedShape, Vec2, Vec3};
use oracle::Random;
use support::near::assert_near;

const EAR: Vec3 = Vec3::new(0.0, 1.6, 0.0);
const THIEF: Vec3 = Vec3::new(4.0, 1.6, 0.0);

/// A floor and a ceiling 3 m apart, with these between.
fn storey(things: impl IntoIterator<Item = Thing>) -> Vec<Thing> {
    let slabs = [-1.0, 3.0].map(|y| block([-99.0, y, -99.0], [99.0, y + 1.0, 99.0]));
    slabs.into_iter().chain(things).collect()
}

fn wall(from_z: f32, to_z: f32) -> Thing {
    block([1.9, 0.0, from_z], [2.1, 3.0, to_z])
}

fn listen(
    world: &[Thing],
    ear: Vec3,
    noise: Noise<u8>,
    walls: Occluder<u8>,
) -> Option<(Stimulus, Vec<Vec3>)> {
    let (vision, mut path) = (plain_vision(), vec![Vec3::NAN]);
    let guard = Observer::new(0, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
    let heard = guard.listen_with_path(world, &noise, |_| walls, &mut path);
    assert_eq!((heard, heard.is_none()), (guard.listen(world, &noise, |_| walls), path.is_empty()));
    Some((heard?, path))
}

fn level(world: &[Thing], noise: Noise<u8>, walls: Occluder<u8>) -> f32 {
    listen(world, EAR, noise, walls).map_or(0.0, |(heard, _)| heard.amount)
}

#[test]
fn a_post_hardly_muffles_a_noise() {
    let (world, noise) = (storey([wall(-0.1, 0.1)]), Noise::new(1, THIEF, 2.0));
    assert!((0.4..0.5).contains(&level(&world, noise, Occluder::Passes(0.3))));
    assert_near(level(&world, noise.corner_share(0.0), Occluder::Passes(0.3)), 0.15, 1e-6);
}

#[test]
fn a_noise_comes_through_an_open_doorway_until_the_door_shuts() {
    let mut world = storey([wall(-99.0, 0.5), wall(1.5, 99.0)]);
    let (noise, muffles) = (Noise::new(1, THIEF, 2.0), Occluder::Passes(0.3));
    let (heard, path) = listen(&world, EAR, noise, muffles).unwrap();
    assert!(heard.amount > 0.3 && heard.clue.position == THIEF, "{heard:?}");
    assert!((0.5..1.0).contains(&(heard.clue.direction.z / heard.clue.direction.x * 2.0)));
    assert_eq!((path[0], path[path.len() - 1]), (THIEF, EAR));

    // The door leaves a crack of a centimetre on every side.
    world.push(block([1.98, 0.01, 0.51], [2.02, 2.99, 1.49]));
    let (heard, path) = listen(&world, EAR, noise, muffles).unwrap();
    assert_eq!((heard.amount, heard.clue.direction, path.len()), (0.15, Vec3::X, 2));
    let mut random = Random::new(1);
    for _ in 0..200 {
        let [ear, place] = [0.0, 4.0].map(|x| Vec3::new(x, 1.5, -1.0) + random.point(1.4));
        let heard = listen(&world, ear, Noise::new(1, place, 9.0), Occluder::Opaque);
        assert!(heard.as_ref().is_none_or(|(_, path)| path.len() == 2), "{heard:?}");
    }
}

#[test]
fn a_right_angle_passes_the_share_that_the_game_sets() {
    let world = storey([block([-99.0, 0.0, 1.0], [4.0, 3.0, 99.0])]);
    let (ear, place) = (Vec3::new(-1.0, 1.6, 0.99), Vec3::new(4.01, 1.6, 6.0));
    for share in [0.25, 0.5, 1.0] {
        let noise = Noise::new(1, place, 10.0).corner_share(share);
        assert_near(
            listen(&world, ear, noise, Occluder::Opaque).unwrap().0.amount,
            share,
            0.05 * share,
        );
    }
    assert_eq!(listen(&world, ear, Noise::new(1, place, 1.5), Occluder::Opaque), None);
}

#[test]
fn a_footstep_on_the_floor_comes_over_a_low_wall_and_out_of_a_bush() {
    let mut world = storey([block([1.0, 0.0, -99.0], [1.2, 1.0, 99.0])]);
    let (step, vision) = (Noise::new(1, Vec3::X * 2.0, 0.5), plain_vision());
    let (heard, path) = listen(&world, EAR, step, Occluder::Opaque).unwrap();
    assert!(path[1].y > 0.95, "{path:?}");

    world.push((Pose::translation(2.0, 0.0, 0.0), SharedShape::ball(0.5)));
    let guard = Observer::new(0, Eye::new(EAR, Vec3::X, Vec3::Y), &vision);
    let bush = |id| if id == 3 { Occluder::Passes(0.8) } else { Occluder::Opaque };
    assert_near(guard.listen(&world[..], &step, bush).unwrap().amount, heard.amount * 0.8, 1e-6);
}

#[test]
fn a_footstep_at_the_top_of_a_flight_of_stairs_is_heard_at_its_foot() {
    let landing =
        [block([-9.0, -3.0, -9.0], [0.0, 0.0, 9.0]), block([0.0, -3.0, -9.0], [9.0, -2.0, 9.0])];
    let mut random = Random::new(5);
    for _ in 0..100 {
        let place = Vec3::new(random.range(-1.0, -0.05), 0.0, random.range(-1.0, 1.0));
        let ear = Vec3::new(random.range(1.5, 2.8), -0.4, 0.0);
        assert!(listen(&landing, ear, Noise::new(1, place, 0.5), Occluder::Opaque).is_some());
    }
}

#[test]
fn nothing_gets_out_of_a_closed_room_of_sheets() {
    let mut random = Random::new(2);
    for case in 0..150 {
        let (site, half) = (random.pose(50.0), Vec3::splat(1.5) + random.point(1.0));
        let room = (site, oracle::Mesh::cuboid(half).shape());
        let props = (0..6).map(|_| (site * random.pose(4.0), SharedShape::cuboid(0.4, 0.6, 0.2)));
        let world = Vec::from_iter(props.chain([room]));
        // A third are in a corner, as near to its walls as a grenade lies.
        let inside = if case % 3 == 0 { half - 2e-4 } else { half * random.point(0.99) };
        let (place, ear) = (site * inside, site * (random.unit_vector() * 5.0));
        assert_eq!(listen(&world, ear, Noise::new(1, place, 50.0), Occluder::Opaque), None);
    }
}

#[test]
fn in_a_game_that_keeps_to_a_plane_the_sound_does_too() {
    let ends = [Vec3::new(2.0, 0.0, -9.0), Vec3::new(2.0, 0.0, 2.0)];
    let line = (Pose::IDENTITY, SharedShape::polyline(ends.into(), None));
    for wall in [line, block([1.9, -0.5, -9.0], [2.1, 0.5, 2.0])] {
        let noise = Noise::new(1, Vec3::X * 4.0, 4.0);
        let (_, path) = listen(&[wall], Vec3::ZERO, noise, Occluder::Opaque).unwrap();
        assert!(path[1].z > 1.8 && path.iter().all(|point| point.y == 0.0), "{path:?}");
    }
}

/// Rooms of 6 m in a grid of four by four, with doorways of 1 m in most walls. Each wall is a rectangle on the plan.
fn rooms(random: &mut Random) -> Vec<[Vec2; 2]> {
    let mut walls = Vec::new();
    for (line, room, is_turned) in (0..40u8).map(|it| (it % 5, it / 5 % 4, it >= 20)) {
        let (across, from) = (f32::from(line) * 6.0, f32::from(room) * 6.0);
        let door = from + random.range(0.5, 4.5);
        let width = if line % 4 != 0 && random.chance(0.75) { 1.0 } else { 0.0 };
        for (start, end) in [(from - 0.1, door + 1e-3), (door + width, from + 6.1)] {
            let corners = [Vec2::new(across - 0.1, start), Vec2::new(across + 0.1, end)];
            walls.push(corners.map(|it| if is_turned { Vec2::new(it.y, it.x) } else { it }));
        }
    }
    walls
}

fn crosses([low, high]: [Vec2; 2], from: Vec2, to: Vec2) -> bool {
    let [one, other] = [low, high].map(|corner| (corner - from) / (to - from));
    one.min(other).max_element().max(0.0) < one.max(other).min_element().min(1.0)
}

fn length(path: &[Vec2]) -> f32 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// The shortest way on the plan, by Dijkstra's search of every wall's corners.
fn shortest(walls: &[[Vec2; 2]], from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
    let corners = walls.iter().map(|[low, high]| (*low - 0.01, *high + 0.01));
    let corners = corners.flat_map(|(a, b)| [a, b, Vec2::new(a.x, b.y), Vec2::new(b.x, a.y)]);
    let is_free = |it: &Vec2| walls.iter().all(|[a, b]| it.cmplt(*a).any() || it.cmpgt(*b).any());
    let places = Vec::from_iter([from, to].into_iter().chain(corners.filter(is_free)));
    let (mut parents, mut queue) =
        (vec![None; places.len()], BinaryHeap::from([(Reverse(0), 1, 1)]));
    while let Some((Reverse(bits), at, parent)) = queue.pop() {
        if parents[at].is_some()
            || walls.iter().any(|it| at != 1 && crosses(*it, places[parent], places[at]))
        {
            continue;
        }
        parents[at] = Some(parent);
        if at == 0 {
            let back = std::iter::successors(Some(0), |&it| parents[it].filter(|_| it != 1));
            return Some(back.map(|it| places[it]).collect());
        }
        for next in (0..places.len()).filter(|&next| parents[next].is_none()) {
            let total = f32::from_bits(bits) + places[at].distance(places[next]);
            queue.push((Reverse(total.to_bits()), next, at));
        }
    }
    None
}

fn built(walls: &[[Vec2; 2]]) -> hitsense::Scene {
    let mut scene = hitsense::Scene::new();
    for (pose, shape) in storey(walls.iter().map(|[a, b]| block([a.x, 0.0, a.y], [b.x, 3.0, b.y])))
    {
        scene.insert(shape, pose, ()).unwrap();
    }
    scene
}

fn in_a_room(random: &mut Random) -> Vec3 {
    let [x, z] = [(); 2].map(|()| random.below(4) as f32 * 6.0 + random.range(0.5, 5.5));
    Vec3::new(x, 1.6, z)
}

fn plan(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

#[test]
fn nearly_every_way_in_earshot_is_found_and_is_nearly_the_shortest() {
    let (mut random, vision, mut path) = (Random::new(3), plain_vision(), Vec::new());
    let (mut audible, mut found) = (0, 0);
    for _ in 0..25 {
        let walls = rooms(&mut random);
        let scene = built(&walls);
        for _ in 0..12 {
            let (ear, place) = (in_a_room(&mut random), in_a_room(&mut random));
            let guard = Observer::new(0, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
            guard.listen_with_path(
                &scene,
                &Noise::new(1, place, 6.0),
                |_| Occluder::Opaque,
                &mut path,
            );
            let path = Vec::from_iter(path.iter().copied().map(plan));
            assert!(
                path.windows(2).all(|leg| walls.iter().all(|it| !crosses(*it, leg[0], leg[1])))
            );

            let Some(best) = shortest(&walls, plan(place), plan(ear)) else { continue };
            let bend: f32 =
                best.windows(3).map(|it| (it[1] - it[0]).angle_to(it[2] - it[1]).abs()).sum();
            if best.len() > 2 && 6.0 * 0.5f32.powf(bend.to_degrees() / 90.0) / length(&best) >= 0.1
            {
                audible += 1;
                found += usize::from(!path.is_empty() && length(&path) <= length(&best) * 1.15);
            }
        }
    }
    assert!(audible > 80 && found * 100 >= audible * 95, "{found} of {audible}");
}

/// How far each guard's meter is raised by one noise.
fn meters<W: RayWorld + ?Sized>(
    world: &W,
    ears: &[Vec3],
    noise: Noise<usize>,
    occluder: impl Fn(W::Id) -> Occluder<usize>,
) -> Vec<f32> {
    meters_of(&mut new_crowd(), world, ears, noise, occluder)
}

fn new_crowd() -> Crowd<usize> {
    Crowd::new(CrowdSettings::default()).unwrap()
}

/// The same in a crowd that may have heard other noises.
fn meters_of<W: RayWorld + ?Sized>(
    crowd: &mut Crowd<usize>,
    world: &W,
    ears: &[Vec3],
    noise: Noise<usize>,
    occluder: impl Fn(W::Id) -> Occluder<usize>,
) -> Vec<f32> {
    let vision = plain_vision();
    crowd.forget(noise.who);
    let guard = |(&ear, who)| Observer::new(who, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
    let guards = Vec::from_iter(ears.iter().zip(0..).map(guard));
    crowd.hear(world, &guards, &[noise], occluder, &mut Vec::new()).unwrap();
    let meter = |who| crowd.awareness(who, noise.who).map_or(0.0, |it| it.meter());
    (0..ears.len()).map(meter).collect()
}

#[test]
fn a_crowd_of_a_hundred_hears_nearly_all_that_each_would_alone() {
    let (mut random, mut alone, mut together) = (Random::new(6), 0, 0);
    for _ in 0..5 {
        let scene = built(&rooms(&mut random));
        let ears = [(); 100].map(|()| in_a_room(&mut random));
        let (shot, opaque) = (Noise::new(999, in_a_room(&mut random), 10.0), |_| Occluder::Opaque);
        for (ear, meter) in ears.iter().zip(meters(&scene, &ears, shot, opaque)) {
            if meters(&scene, &[*ear], shot, opaque)[0] > 0.0 {
                (alone, together) = (alone + 1, together + usize::from(meter > 0.0));
            }
        }
    }
    assert!(alone > 250 && together * 100 >= alone * 95, "{together} of {alone}");
}

#[test]
fn hundreds_of_guards_hear_through_one_doorway_and_none_through_a_wall() {
    let world =
        storey([wall(-99.0, 0.5), wall(1.5, 99.0), block([-3.1, 0.0, -99.0], [-3.0, 3.0, 99.0])]);
    let mut random = Random::new(7);
    // Some stand in one place, and every fourth is beyond a sealed wall.
    let mut ear = |who: usize| {
        Vec3::new([0.0, -1.0, -1.0, -5.0][who % 4], 1.6, -3.0) + random.point([0.0, 1.0][who % 2])
    };
    let ears = Vec::from_iter((0..300).map(&mut ear));
    let shot = Noise::new(999, THIEF, 10.0).max_rays(Some(20_000));
    for (who, meter) in
        meters(&world[..], &ears, shot, |_| Occluder::Opaque).into_iter().enumerate()
    {
        assert_eq!(meter > 0.0, who % 4 != 3, "guard {who}");
    }
}

#[test]
fn a_way_through_one_guards_own_prop_is_no_way_for_another() {
    // The first guard is a truck that fills the only doorway.
    let truck = block([1.8, 0.0, 0.4], [2.2, 3.0, 1.6]);
    let world = storey([wall(-99.0, 0.5), wall(1.5, 99.0), truck]);
    let whose = |id| if id == 4 { Occluder::Prop(0) } else { Occluder::Opaque };
    let heard = meters(&world[..], &[EAR, EAR - Vec3::X], Noise::new(9, THIEF, 3.0), whose);
    assert!(heard[0] > 0.0 && heard[1] == 0.0, "{heard:?}");
}

#[test]
fn the_search_ends_with_a_level_whatever_the_noise() {
    let world = storey([wall(-99.0, 0.5), wall(1.5, 99.0)]);
    for loudness in [0.5, 1e3, hitsense::limits::MAX_COORDINATE] {
        for share in [f32::from_bits(1), 1e-9, 1.0] {
            for rays in [1, 2, 3, 20, usize::MAX] {
                let noise = Noise::new(9, THIEF, loudness).corner_share(share).max_rays(Some(rays));
                let ears = [EAR, EAR, Vec3::new(2.0, 1.6, -3.0), Vec3::splat(-9e6)];
                let heard = meters(&world[..], &ears, noise, |_| Occluder::Opaque);
                assert!(heard.iter().all(|meter| (0.0..=1.0).contains(meter)), "{heard:?}");
            }
        }
    }
}

#[test]
fn a_crowd_keeps_to_a_noises_rays_and_serves_the_near_guards_first() {
    let (mut random, vision) = (Random::new(4), plain_vision());
    let (scene, rays) = (built(&rooms(&mut random)), Cell::new(0));
    let world = FnWorld::new(|ray, keep| {
        rays.set(rays.get() + 1);
        scene.cast(ray, keep)
    });
    let guard =
        |who| Observer::new(who, Eye::new(in_a_room(&mut random), Vec3::X, Vec3::Y), &vision);
    let (guards, shot) =
        (Vec::from_iter((0..100).map(guard)), Noise::new(100, Vec3::new(9.0, 1.5, 9.0), 10.0));
    let hear = |noise| {
        let mut crowd = Crowd::new(CrowdSettings::default()).unwrap();
        rays.set(0);
        crowd.hear(&world, &guards, &[noise], |_| Occluder::Opaque, &mut Vec::new()).unwrap();
        (crowd, rays.get())
    };
    let (_, straight) = hear(shot.corner_share(0.0));
    let mut heard = Vec::new();
    for (most, max_rays) in [(0, Some(0)), (1000, Some(1000)), (3000, None)] {
        let (crowd, rays) = hear(shot.max_rays(max_rays));
        assert!(rays <= straight + most, "{rays}");
        heard.push(crowd.observers_of(100).count());
    }
    assert!(heard[0] < heard[1] && heard[1] < heard[2], "{heard:?}");

    // Whoever would be made suspicious alone is in a crowd too, and learns the direction.
    let (crowd, mut loud) = (hear(shot).0, 0);
    for guard in &guards {
        let Some(alone) = guard.listen(&scene, &shot, |_| Occluder::Opaque) else { continue };
        if alone.amount >= 0.4 {
            let awareness = crowd.awareness(guard.who, 100).unwrap();
            assert!(
                awareness.meter() >= 0.3
                    && awareness.last_known().unwrap().direction.is_normalized()
            );
            loud += 1;
        }
    }
    assert!(loud > heard[0] + 5, "{loud}");
}

/// The meters of 60 guards for each of some shots in the rooms, whose plan starts at `corner`.
fn volley<W: RayWorld>(
    crowd: &mut Crowd<usize>,
    (world, corner): (&W, Vec3),
    (seed, shots): (u64, usize),
    max_rays: Option<usize>,
) -> Vec<f32> {
    let random = &mut Random::new(seed);
    let shots = (0..shots).flat_map(|_| {
        let ears = [(); 60].map(|()| corner + in_a_room(random));
        let shot = Noise::new(999, corner + in_a_room(random), 10.0).max_rays(max_rays);
        meters_of(crowd, world, &ears, shot, |_| Occluder::Opaque)
    });
    shots.collect()
}

fn hearers(meters: &[f32]) -> usize {
    meters.iter().filter(|meter| **meter > 0.0).count()
}

/// Some rooms, and a crowd that has heard many shots in them.
fn seasoned() -> (hitsense::Scene, Crowd<usize>) {
    let (scene, mut crowd) = (built(&rooms(&mut Random::new(8))), new_crowd());
    volley(&mut crowd, (&scene, Vec3::ZERO), (1, 40), None);
    (scene, crowd)
}

#[test]
fn a_crowd_that_knows_the_level_hears_more_with_the_same_rays_even_after_a_shift() {
    let ((mut scene, mut crowd), origin) = (seasoned(), Vec3::new(512.0, 0.0, 64.0));
    scene.shift_origin(origin).and(crowd.shift_origin(origin)).unwrap();
    let rays = Cell::new(0);
    let world = FnWorld::new(|ray, keep| {
        rays.set(rays.get() + 1);
        scene.cast(ray, keep)
    });
    let (mut cold, mut warm) = (0, 0);
    for seed in 10..20 {
        let hear = |mut crowd, most| {
            rays.set(0);
            (hearers(&volley(&mut crowd, (&world, -origin), (seed, 1), Some(most))), rays.get())
        };
        let (heard, cast) = hear(crowd.clone(), 1200);
        assert!(cast <= hear(new_crowd(), 0).1 + 1200, "{cast}");
        (cold, warm) = (cold + hear(new_crowd(), 1200).0, warm + heard);
    }
    assert!(warm * 100 > cold * 105, "{warm} and {cold}");
}

#[test]
fn a_door_that_shuts_closes_the_ways_that_a_crowd_remembers() {
    let (mut random, mut crowd) = (Random::new(9), new_crowd());
    let open = storey([wall(-99.0, 0.5), wall(1.5, 99.0)]);
    // The door leaves a crack of a centimetre on every side.
    let shut = [&open[..], &[block([1.98, 0.01, 0.51], [2.02, 2.99, 1.49])]].concat();
    for round in 0..60 {
        let mut place = |x| Vec3::new(x, 1.5, -1.0) + random.point(1.4);
        let (ears, shot) = ([(); 10].map(|()| place(0.0)), Noise::new(99, place(4.0), 9.0));
        let is_shut = round % 6 > 3;
        let world = if is_shut { &shut[..] } else { &open[..] };
        let heard = meters_of(&mut crowd, world, &ears, shot, |_| Occluder::Opaque);
        assert_eq!(hearers(&heard), if is_shut { 0 } else { 10 }, "round {round}");
    }
}

#[test]
fn a_crowd_that_knows_another_level_hears_about_as_well_as_a_new_one() {
    let ((_, crowd), scene) = (seasoned(), built(&rooms(&mut Random::new(9))));
    let [stale, new] = [crowd, new_crowd()]
        .map(|mut crowd| hearers(&volley(&mut crowd, (&scene, Vec3::ZERO), (2, 10), None)));
    assert!(stale * 100 >= new * 95, "{stale} and {new}");
}

#[test]
fn a_shift_is_not_refused_for_the_corners_that_it_leaves_out_of_range() {
    let (_, mut crowd) = seasoned();
    crowd.forget(999);
    for _ in 0..2 {
        crowd.shift_origin(Vec3::X * hitsense::limits::MAX_COORDINATE).unwrap();
    }
    assert_eq!(crowd, new_crowd());
}

#[cfg(feature = "serde")]
#[test]
fn a_crowd_that_is_cloned_or_loaded_hears_the_same() {
    let (scene, crowd) = seasoned();
    let loaded = postcard::from_bytes(&postcard::to_allocvec(&crowd).unwrap()).unwrap();
    let [loaded, clone, original] = [loaded, crowd.clone(), crowd]
        .map(|mut crowd| (volley(&mut crowd, (&scene, Vec3::ZERO), (2, 10), None), crowd));
    assert!(loaded == original && clone == original);
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_roadmap_is_refused_if_it_is_damaged() {
    use serde_json::json;

    let point = |x: f32, links: &[u16]| json!({"place": [x, 0, 0], "since_use": 0, "since_survey": 0, "links": links});
    let loads = |points: Vec<_>| {
        let mut saved = serde_json::to_value(new_crowd()).unwrap();
        saved["roadmap"] = points.into();
        serde_json::from_value::<Crowd<usize>>(saved).is_ok()
    };
    assert!(loads(vec![point(0.0, &[]), point(1.0, &[0])]) && loads(vec![point(0.0, &[]); 2048]));
    assert!(!loads(vec![point(0.0, &[0])]) && !loads(vec![point(0.0, &[5000])]));
    assert!(!loads(vec![point(1e30, &[])]) && !loads(vec![point(0.0, &[]); 2049]));
}
