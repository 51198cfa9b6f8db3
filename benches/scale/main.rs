//! Memory, and how time grows with size, churn and threads.
//!
//! Prints `row, measured, target`, tab-separated. Every time is a ratio of two that are interleaved.
//! Arguments pick rows by the start of their names.

mod characters;
mod cliffs;
#[path = "../common/mod.rs"]
mod common;
mod contacts;
mod fight;
mod growth;
mod perception;
mod queries;
mod scraping;
mod sure;

use std::alloc::System;

use common::levels::{self, Random, SIDE, STEP};
use common::timing::{Wanted, medians, time};
use common::work::{self, Work};
use hitsense::bullet::{BulletSettings, Response};
use hitsense::{Pose, RayWorld, Scene, ShapeWorld};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// A name, what measures it, and its target.
type Row = (&'static str, fn() -> f64, &'static str);

fn main() {
    let rows = [
        ("bytes_a_collider", collider_bytes as fn() -> f64, "at most 320"),
        ("bytes_a_triangle", triangle_bytes, "at most 80"),
        ("bytes_a_cell", cell_bytes, "at most 8"),
        ("bytes_a_hull", hull_bytes, "no target"),
        ("bytes_a_bullet", bullet_bytes, "at most 128"),
        ("tenfold_bullets", || tenfold(work::bullets, 10_000), "at most 16"),
        ("tenfold_pairs", || tenfold(work::pairs, 10_000), "at most 16"),
        ("tenfold_walls", || tenfold(work::polygon, 1_000), "at most 16"),
        ("tenfold_props", || tenfold(work::rays, 10_000), "at most 2"),
        ("tenfold_mesh", || tenfold(mesh_rays, 10_000), "at most 2"),
        ("churn", churn, "at most 1.3"),
        ("two_threads", two_threads, "close to 2"),
    ];
    let wanted = Wanted::from_arguments();
    for (name, measure, target) in rows
        .into_iter()
        .chain(cliffs::ROWS)
        .chain(scraping::ROWS)
        .chain(characters::ROWS)
        .chain(perception::ROWS)
        .chain(queries::ROWS)
        .chain(sure::ROWS)
        .chain(contacts::ROWS)
        .chain(fight::ROWS)
        .chain(growth::ROWS)
        .filter(|(name, ..)| wanted.has(name))
    {
        println!("{name}\t{:.3}\t{target}", measure());
    }
}

/// The heap that what `make` gives holds on to, for each of `count` things.
fn bytes_each<T>(count: usize, make: impl FnOnce() -> T) -> f64 {
    let region = Region::new(HEAP);
    let _kept = make();
    let change = region.change();
    (change.bytes_allocated - change.bytes_deallocated) as f64 / count as f64
}

fn collider_bytes() -> f64 {
    let shapes = levels::props(SIDE);
    bytes_each(shapes.len(), || levels::scene_of(&shapes))
}

fn triangle_bytes() -> f64 {
    let shapes = levels::mesh(SIDE);
    bytes_each(shapes[0].1.as_trimesh().unwrap().num_triangles(), || levels::scene_of(&shapes))
}

/// Of a height field that is too large for a tree of triangles.
fn cell_bytes() -> f64 {
    let shapes = vec![(Pose::IDENTITY, levels::height_field(2049, SIDE))];
    bytes_each(2048 * 2048, || levels::scene_of(&shapes))
}

/// Of 24 points, and shared with no other collider.
fn hull_bytes() -> f64 {
    let mut random = Random::new(1);
    let rock = |(pose, _)| (pose, levels::rock(hitsense::Vec3::ONE, &mut random));
    let shapes = Vec::from_iter(levels::props(SIDE).into_iter().map(rock));
    bytes_each(shapes.len(), || levels::scene_of(&shapes))
}

/// With no payload, after a step among the props.
fn bullet_bytes() -> f64 {
    let (scene, count) = (levels::scene_of(&levels::props(SIDE)), 10_000);
    bytes_each(count, || {
        let mut pool = work::full_pool(count, BulletSettings::default());
        pool.step(&scene, STEP, |_, _| true, |_| Response::Stop, &mut Vec::new()).unwrap();
        pool
    })
}

/// How many times as long the first takes as the second.
fn ratio(mut first: Work, mut second: Work) -> f64 {
    let times = medians(&mut [&mut first, &mut second]);
    times[0] / times[1]
}

fn tenfold(prepare: fn(usize) -> Work, usual: usize) -> f64 {
    ratio(prepare(10 * usual), prepare(usual))
}

/// Rays in a mesh that covers as much ground as so many props.
fn mesh_rays(props: usize) -> Work {
    let side = levels::side_for(props);
    work::rays_in(levels::scene_of(&levels::mesh(side)), side)
}

/// Rays after 100,000 steps that each move 100 props and replace one, against a fresh copy.
fn churn() -> f64 {
    let (shapes, mut random) = (levels::props(SIDE), Random::new(14));
    let mut scene = levels::scene_of(&shapes);
    let mut ids: Vec<_> = scene.iter().map(|(id, _)| id).collect();
    for _ in 0..100_000 {
        scene.begin_step();
        for _ in 0..100 {
            let id = ids[random.0.usize(..ids.len())];
            let place = scene.pose(id).unwrap().translation + random.heading();
            let place = place.clamp([0.0; 3].into(), [SIDE, levels::HEIGHT, SIDE].into());
            scene.move_to(id, Pose::from_parts(place, random.rotation())).unwrap();
        }
        let index = random.0.usize(..ids.len());
        scene.remove(ids[index]);
        let pose = Pose::from_parts(random.place(SIDE), random.rotation());
        ids[index] = scene.insert(shapes[index].1.clone(), pose, index as u32).unwrap();
    }
    let mut fresh = Scene::new();
    for (&id, (_, shape)) in ids.iter().zip(&shapes) {
        fresh.insert(shape.clone(), scene.collider(id).unwrap().motion.end(), 0).unwrap();
    }
    fresh.begin_step();
    ratio(work::rays_in(scene, SIDE), work::rays_in(fresh, SIDE))
}

/// The rays that two threads cast in one scene, in the time that one thread casts one.
fn two_threads() -> f64 {
    let (scene, rays) =
        (levels::scene_of(&levels::props(SIDE)), levels::bullet_segments(500_000, SIDE));
    let cast_all = || rays.iter().filter_map(|ray| scene.cast(ray, &|_| true)).count();
    let both = || {
        std::thread::scope(|scope| {
            let other = scope.spawn(cast_all);
            cast_all() + other.join().unwrap()
        })
    };
    let times = medians(&mut [&mut || time(cast_all), &mut || time(both)]);
    2.0 * times[0] / times[1]
}
