//! Sleepers, budgets, noises, blasts and cover, on hills among buildings.

use std::cell::RefCell;
use std::ops::ControlFlow;

use hitsense::vision::{
    self, Blast, BodyPoint, Crowd, CrowdSettings, Noise, Observer, Occluder, Target, Threat, Vision,
};
use hitsense::{
    Aabb, Collider, ColliderId, Eye, Hit, Key, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape,
    Sweep, Vec3,
};

use crate::common::levels::{self, Random, STEP};
use crate::common::timing::time;
use crate::common::work::Work;
use crate::{Row, ratio};

pub const ROWS: [Row; 9] = [
    ("sleepers", || ratio(crowd(2000, 100, None), crowd(100, 100, None)), "at most 1.5"),
    ("tenfold_sleepers", || ratio(crowd(20_000, 1000, None), crowd(2000, 100, None)), "at most 16"),
    ("budget", || ratio(crowd(100, 100, Some(10)), crowd(100, 100, None)), "at most 0.25"),
    ("blast_targets", blast_targets, "at most 1.5"),
    ("blast_hitboxes", blast_hitboxes, "at most 1.5"),
    ("blast_heap", || ratio(blast_among(0.0), blast_among(1.0)), "at most 10"),
    ("footstep", || noise_in_rays(0.5, 20), "at most 200"),
    ("gunshot", || noise_in_rays(10.0, 100), "at most 5000"),
    ("cover", cover, "at most 1.5"),
];

/// Metres across the level, and across the part of it where the people are.
const SIDE: f32 = 200.0;
pub const FIELD: f32 = 40.0;
const BODY: [f32; 5] = [0.3, 0.7, 1.0, 1.3, 1.65];
/// Steps or queries in one timing.
const ROUNDS: usize = 20;

pub fn level() -> Scene<u32> {
    levels::scene_of(&levels::mesh(SIDE))
}

pub fn on_the_ground(random: &mut Random, across: f32) -> Vec3 {
    let place = random.place(across) + (SIDE - across) / 2.0;
    place.with_y(levels::hills(place.x, place.z))
}

pub fn body(feet: Vec3) -> [BodyPoint; 5] {
    BODY.map(|y| BodyPoint::new(feet + Vec3::Y * y, 1.0))
}

/// Notes the rays that are cast in a scene.
struct Tapped<'a>(&'a Scene<u32>, RefCell<Vec<Ray>>);

impl RayWorld for Tapped<'_> {
    type Id = ColliderId;

    fn key(&self, id: ColliderId) -> Key {
        id.into()
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(ColliderId) -> bool) -> Option<Hit<ColliderId>> {
        self.0.cast(ray, keep)
    }

    fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, ColliderId) -> bool,
        hits: &mut [Option<Hit<ColliderId>>],
    ) {
        self.1.borrow_mut().extend(rays);
        self.0.cast_batch(rays, keep, hits);
    }
}

impl ShapeWorld for Tapped<'_> {
    fn collider(&self, id: ColliderId) -> Option<Collider<'_, ColliderId>> {
        self.0.collider(id)
    }

    fn visit(
        &self,
        bounds: Aabb,
        found: &mut dyn FnMut(Collider<'_, ColliderId>) -> ControlFlow<()>,
    ) {
        self.0.visit(bounds, found);
    }
}

/// Guards among 20 targets who walk. All have been awake, so the sleepers have memories, and in each
/// step one dozes off and another wakes. A budget is one in `share` of the rays.
fn crowd(guards: usize, awake: usize, share: Option<usize>) -> Work {
    let (scene, mut random, vision) =
        (level(), Random::new(12), Vision::new(Default::default()).unwrap());
    let walkers = [(); 20].map(|()| (on_the_ground(&mut random, FIELD), random.heading()));
    let eye =
        |_| Eye::new(on_the_ground(&mut random, FIELD) + Vec3::Y * 1.65, random.heading(), Vec3::Y);
    let (eyes, mut events) = (Vec::from_iter((0..guards).map(eye)), Vec::new());
    let mut step = move |world: &dyn RayWorld<Id = ColliderId>,
                         crowd: &mut Crowd<usize>,
                         round: usize,
                         awake: usize| {
        let bodies = walkers.map(|(feet, way)| body(feet + way * (round as f32 * 0.05)));
        let targets =
            Vec::from_iter(bodies.iter().enumerate().map(|(who, body)| Target::new(who, body)));
        // The same guards are awake however many sleep, and their ids are spread among the sleepers'.
        let guard = |(index, &eye)| {
            let is_awake = index < awake && index != round;
            Observer::new(20 + index * 7919 % 20_011, eye, &vision).asleep(!is_awake)
        };
        let guards = Vec::from_iter(eyes.iter().enumerate().map(guard));
        time(|| {
            crowd.step(world, &guards, &targets, STEP, |_| Occluder::Opaque, &mut events).unwrap()
        })
    };
    let (tap, mut crowd) =
        (Tapped(&scene, RefCell::default()), Crowd::new(CrowdSettings::default()).unwrap());
    step(&tap, &mut crowd, 0, guards);
    if let Some(share) = share {
        crowd = Crowd::new(CrowdSettings::default().max_rays(Some(tap.1.borrow().len() / share)))
            .unwrap();
    }
    Box::new(move || (0..ROUNDS).map(|round| step(&scene, &mut crowd, round, awake)).sum())
}

/// Asks whether each ray is blocked, which is the least that any answer needs.
fn batch(
    scene: Scene<u32>,
    rays: Vec<Ray>,
    keep: impl Fn(&Scene<u32>, usize, ColliderId) -> bool + 'static,
) -> Work {
    let mut blocked = vec![false; rays.len()];
    Box::new(move || {
        time(|| scene.any_hit_batch(&rays, &|ray, id| keep(&scene, ray, id), &mut blocked))
    })
}

/// The time of some queries, over that of one batch of those of their rays that it `counts`.
fn beside_its_rays(
    counts: impl Fn(&Ray) -> bool,
    mut queries: impl FnMut(&dyn RayWorld<Id = ColliderId>) + 'static,
) -> f64 {
    let scene = level();
    let tap = Tapped(&scene, RefCell::default());
    queries(&tap);
    let rays = tap.1.take().into_iter().filter(counts).collect();
    ratio(Box::new(move || time(|| queries(&scene))), batch(level(), rays, |_, _, _| true))
}

/// Blasts of 8 m on the ground, among 30 people, beside one ray from each point to the centre.
fn blast_targets() -> f64 {
    let (mut random, blast, mut caught) = (Random::new(3), Blast::new(8.0).unwrap(), Vec::new());
    let bodies = [(); 30].map(|()| body(on_the_ground(&mut random, FIELD / 2.0)));
    let centers = grenades(&level(), &mut random);
    let ends = centers.clone();
    beside_its_rays(
        |ray| ends.contains(&ray.to),
        move |world| {
            let targets: [_; 30] = std::array::from_fn(|who| Target::new(who, &bodies[who]));
            for &center in &centers {
                blast
                    .catch_targets(world, center, &targets, |_| Occluder::Opaque, &mut caught)
                    .unwrap();
            }
        },
    )
}

fn grenades(level: &Scene<u32>, random: &mut Random) -> Vec<Vec3> {
    let drop = |place: Vec3| level.cast(&Ray::new(place + Vec3::Y, place - Vec3::Y), &|_| true);
    (0..10 * ROUNDS)
        .filter_map(|_| Some(drop(on_the_ground(random, FIELD / 2.0))?.off_surface()))
        .collect()
}

/// The same, where each of the people is twelve hitboxes.
fn blast_hitboxes() -> f64 {
    let peopled = || {
        let (mut scene, mut random) = (level(), Random::new(3));
        for who in 1..=30 {
            for (pose, shape) in
                levels::hitboxes(on_the_ground(&mut random, FIELD / 2.0), &mut random)
            {
                scene.insert(shape, pose, who).unwrap();
            }
        }
        scene
    };
    let (scene, centers) = (peopled(), grenades(&level(), &mut Random::new(4)));
    let (mut blast, mut caught) = (Blast::new(8.0).unwrap(), Vec::new());
    let ends = centers.clone();
    let mut blasts = move |scene: &Scene<u32>, world: &dyn ShapeWorld<Id = ColliderId>| {
        let owner = |id| scene.data(id).copied().filter(|&who| who > 0);
        for &center in &centers {
            blast
                .catch(
                    world,
                    center,
                    |id| owner(id).map_or(Occluder::Opaque, Occluder::Body),
                    &mut caught,
                )
                .unwrap();
        }
    };
    let tap = Tapped(&scene, RefCell::default());
    blasts(&scene, &tap);
    // Each ray starts on a hitbox, whose owner does not block it.
    let rays = Vec::from_iter(tap.1.take().into_iter().filter(|ray| ends.contains(&ray.to)));
    let owner = |ray: &Ray| {
        let touch = Sweep::ball(ray.from, ray.from, 1e-3);
        scene
            .sweep(&touch, &|id| scene.data(id) != Some(&0))
            .map_or(0, |hit| *scene.data(hit.id).unwrap())
    };
    let owners = Vec::from_iter(rays.iter().map(owner));
    let blasts = move || time(|| blasts(&scene, &scene));
    ratio(
        Box::new(blasts),
        batch(peopled(), rays, move |scene, ray, id| scene.data(id) != Some(&owners[ray])),
    )
}

/// One blast that catches 50 people, on a grid of this spacing.
fn blast_among(spacing: f32) -> Work {
    let (mut scene, mut random) = (Scene::new(), Random::new(6));
    scene
        .insert(SharedShape::cuboid(50.0, 1.0, 50.0), Pose::translation(0.0, -1.0, 0.0), None)
        .unwrap();
    for who in 0..50u8 {
        let feet = Vec3::X * 2.0 + Vec3::new((who / 7).into(), 0.0, (who % 7).into()) * spacing;
        for (pose, shape) in levels::hitboxes(feet, &mut random) {
            scene.insert(shape, pose, Some(who)).unwrap();
        }
    }
    let (mut blast, mut caught) = (Blast::new(15.0).unwrap(), Vec::new());
    Box::new(move || {
        let whose = |id| scene.data(id).unwrap().map_or(Occluder::Opaque, Occluder::Body);
        time(|| blast.catch(&scene, Vec3::Y * 0.05, whose, &mut caught).unwrap())
    })
}

/// 25 rooms with doorways, `FIELD` across.
pub fn rooms(random: &mut Random) -> Scene {
    let mut scene = Scene::new();
    for y in [-1.0, 4.0] {
        scene
            .insert(SharedShape::cuboid(50.0, 1.0, 50.0), Pose::translation(0.0, y, 0.0), ())
            .unwrap();
    }
    for (line, room, is_turned) in (0..60u8).map(|it| (it % 6, it / 6 % 5, it >= 30)) {
        let (across, from) = (f32::from(line) * 8.0, f32::from(room) * 8.0);
        let door = from + random.range(0.5, 6.5);
        for (start, end) in [(from, door), (door + 1.0, from + 8.0)] {
            let turn = |it: Vec3| if is_turned { Vec3::new(it.z, it.y, it.x) } else { it };
            let half = turn(Vec3::new(0.1, 1.5, (end - start) / 2.0));
            let pose = Pose::from_translation(turn(Vec3::new(across, 1.5, start.midpoint(end))));
            scene.insert(SharedShape::cuboid(half.x, half.y, half.z), pose, ()).unwrap();
        }
    }
    scene
}

/// The time of a noise among guards in 25 rooms with doorways, over that of a ray from it to a guard.
fn noise_in_rays(loudness: f32, guards: usize) -> f64 {
    let mut random = Random::new(7);
    let scene = rooms(&mut random);
    let mut places = |count| Vec::from_iter((0..count).map(|_| random.place(FIELD).with_y(1.6)));
    let (ears, sources) = (places(guards), places(10 * ROUNDS));
    let rays =
        Vec::from_iter(sources.iter().zip(ears.iter().cycle()).map(|(&a, &b)| Ray::new(a, b)));
    let (rooms, vision, mut events) =
        (scene.clone(), Vision::new(Default::default()).unwrap(), Vec::new());
    let mut crowd = Crowd::new(CrowdSettings::default()).unwrap();
    let hear = move || {
        let guard = |(&ear, who)| Observer::new(who, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
        let guards = Vec::from_iter(ears.iter().zip(1..).map(guard));
        time(|| {
            for &place in &sources {
                let noise = [Noise::new(0, place, loudness)];
                crowd
                    .hear(&scene, &guards, &noise, |_| Occluder::Passes(0.3), &mut events)
                    .unwrap();
            }
        })
    };
    let cast = move || time(|| rays.iter().filter_map(|ray| rooms.cast(ray, &|_| true)).count());
    ratio(Box::new(hear), Box::new(cast))
}

/// 64 places, from 4 threats.
fn cover() -> f64 {
    let (mut random, mut ranked) = (Random::new(5), Vec::new());
    let searches = [(); ROUNDS].map(|()| {
        let threats = [1, 2, 3, 4]
            .map(|who| Threat::new(who, on_the_ground(&mut random, FIELD) + Vec3::Y * 1.65, 1.0));
        ([(); 64].map(|()| on_the_ground(&mut random, FIELD)), threats)
    });
    beside_its_rays(
        |_| true,
        move |world| {
            for (places, threats) in &searches {
                vision::rank_cover(
                    world,
                    &Target::new(0, &body(Vec3::ZERO)),
                    places,
                    threats,
                    |_| Occluder::Opaque,
                    &mut ranked,
                )
                .unwrap();
            }
        },
    )
}
