//! Sure visibility for 64 players who run about, in rooms of boxes and on hills of triangles.

use std::f32::consts::TAU;

use hitsense::vision::{self, Occluder, Player, Relevance};
use hitsense::{Aabb, Ray, RayWorld, Scene, ShapeWorld, Sweep, Vec3};

use crate::Row;
use crate::common::levels::{self, Random, STEP};
use crate::common::timing::time;
use crate::perception::{FIELD, level, on_the_ground, rooms};

pub const ROWS: [Row; 6] = [
    ("sure_pair_rooms", || in_rooms().pair, "at most 10"),
    ("sure_worst_tick_rooms", || in_rooms().worst_tick, "at most 4"),
    ("sure_regions_rooms", || in_rooms().regions, "no target"),
    ("sure_pair_hills", || on_hills().pair, "at most 10"),
    ("sure_worst_tick_hills", || on_hills().worst_tick, "at most 4"),
    ("sure_regions_hills", || on_hills().regions, "no target"),
];

const PLAYERS: usize = 64;
const SPEED: f32 = 6.0;
const LATENCY: f32 = 0.1;
const WARM_TICKS: usize = 64;
const TICKS: usize = 256;
/// The same play is timed so many times, and each tick's least time counts. So a worst tick is not an interruption.
const REPLAYS: usize = 3;

struct Ratios {
    /// A pair in a `Relevance`, and one call of `is_hidden`, over a sight ray between the same two.
    pair: f64,
    regions: f64,
    /// Over the mean.
    worst_tick: f64,
}

fn in_rooms() -> Ratios {
    // Each starts clear of the walls, which are on a grid of 8 m.
    let start =
        |random: &mut Random| (random.place(FIELD) / 8.0).floor() * 8.0 + random.vector(1.0, 7.0);
    measure(&rooms(&mut Random::new(7)), start, |_| 0.0)
}

fn on_hills() -> Ratios {
    // The ground's triangles stray a little from its smooth height.
    measure(
        &level(),
        |random| on_the_ground(random, 3.0 * FIELD),
        |at| levels::hills(at.x, at.z) + 0.1,
    )
}

fn measure<T>(
    scene: &Scene<T>,
    start: impl Fn(&mut Random) -> Vec3,
    floor: impl Fn(Vec3) -> f32,
) -> Ratios {
    let ticks = play(scene, start, floor);
    let (mut steps, mut rays) = ([f64::INFINITY; TICKS], [f64::INFINITY; TICKS]);
    for _ in 0..REPLAYS {
        let mut relevance = Relevance::new();
        for (tick, players) in ticks.iter().enumerate() {
            let step = time(|| relevance.step(scene, players, |_| Occluder::Opaque).unwrap());
            let is_blocked = |(viewer, target): &Pair| {
                scene.any_hit(&Ray::new(viewer.eye, target.eye - Vec3::Y * 0.7), &|_| true)
            };
            let cast = time(|| pairs(players).filter(is_blocked).count());
            if let Some(tick) = tick.checked_sub(WARM_TICKS) {
                steps[tick] = steps[tick].min(step.as_secs_f64());
                rays[tick] = rays[tick].min(cast.as_secs_f64());
            }
        }
    }
    let is_hidden = |(viewer, target): &Pair| {
        vision::is_hidden(scene, viewer.eye, target.body, |_| Occluder::Opaque)
    };
    let regions = [(); REPLAYS].map(|()| time(|| pairs(&ticks[TICKS]).filter(is_hidden).count()));
    let [step, ray] = [steps, rays].map(|times| times.iter().sum::<f64>() / TICKS as f64);
    Ratios {
        pair: step / ray,
        regions: regions.iter().min().unwrap().as_secs_f64() / ray,
        worst_tick: steps.into_iter().fold(0.0, f64::max) / step,
    }
}

type Pair<'a> = (&'a Player<usize>, &'a Player<usize>);

fn pairs(players: &[Player<usize>]) -> impl Iterator<Item = Pair<'_>> {
    let all =
        players.iter().flat_map(move |viewer| players.iter().map(move |target| (viewer, target)));
    all.filter(|(viewer, target)| viewer.who != target.who)
}

/// Each player runs at top speed, and turns at a wall and about once a second.
fn play<T>(
    scene: &Scene<T>,
    start: impl Fn(&mut Random) -> Vec3,
    floor: impl Fn(Vec3) -> f32,
) -> Vec<[Player<usize>; PLAYERS]> {
    let mut random = Random::new(8);
    let mut runners = [(); PLAYERS].map(|()| (start(&mut random), random.range(0.0, TAU)));
    let mut run = |who: usize| {
        let (feet, bearing) = &mut runners[who];
        let (way, waist) = (Vec3::X.rotate_y(*bearing), feet.with_y(floor(*feet) + 0.9));
        let is_stopped = scene
            .sweep(&Sweep::ball(waist, waist + way * SPEED * STEP, 0.4).leaving(), &|_| true)
            .is_some();
        if is_stopped || random.range(0.0, 1.0) < STEP {
            *bearing += random.range(-1.5, 1.5);
        } else {
            *feet += way * SPEED * STEP;
        }
        let waist = feet.with_y(floor(*feet) + 0.9);
        let body = Aabb::from_half_extents(waist, Vec3::new(0.25, 0.9, 0.25));
        Player::new(who, waist + Vec3::Y * 0.7, body, SPEED, LATENCY)
    };
    (0..WARM_TICKS + TICKS).map(|_| std::array::from_fn(&mut run)).collect()
}
