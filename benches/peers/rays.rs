//! The rows for single rays, whole pools of bullets, and batches of sight lines.

use std::hint::black_box;

use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::parry3d::query::Ray as ParryRay;
use hitsense::{ColliderId, Ray, RayWorld, Scene, Vec3};
use rapier3d::pipeline::QueryPipeline;

use crate::common::agreement::{assert_agree, same_fraction};
use crate::common::levels::{self, GRAVITY, SIDE, STEP, Shapes};
use crate::common::parry::{Parry, parry_ray};
use crate::common::timing::{Contestant, Wanted, race, time};
use crate::rivals::{self, Obvhs};

const RAYS: usize = 100_000;

/// The share of rays on which a peer may differ.
const GRAZING: f64 = 2e-4;

struct Level<'a> {
    name: &'a str,
    scene: Scene<u32>,
    parry: Parry<'a>,
    rapier: QueryPipeline<'a>,
    obvhs: Option<Obvhs>,
    /// A collider to leave out, so that every query of ours has a real filter to call.
    shooter: ColliderId,
}

pub fn run(wanted: &Wanted) {
    for (name, shapes) in [("props", levels::props as fn(f32) -> Shapes), ("mesh", levels::mesh)] {
        let rows = [("ray", single as fn(&Level)), ("bullets", bullets), ("sight", sight)];
        let rows: Vec<_> =
            rows.into_iter().filter(|(row, _)| wanted.has(&format!("{row}_{name}"))).collect();
        if rows.is_empty() {
            continue;
        }
        let shapes = shapes(SIDE);
        let (rapier, obvhs) = (rivals::rapier(&shapes), shapes[0].1.as_trimesh().map(Obvhs::new));
        let (scene, shooter) =
            (levels::scene_of(&shapes), black_box(ColliderId::from_bits(u64::MAX)));
        let level = Level {
            name,
            scene,
            parry: Parry::new(&shapes),
            rapier: rapier.query_pipeline(),
            obvhs,
            shooter,
        };
        rows.iter().for_each(|(_, row)| row(&level));
    }
}

fn each<T>(rays: &[Ray], query: impl Fn(&Ray) -> T) -> impl FnMut() -> std::time::Duration {
    move || time(|| rays.iter().for_each(|ray| drop(black_box(query(ray)))))
}

fn single(level: &Level) {
    let rays = levels::bullet_segments(RAYS, SIDE);
    let ours = |ray: &Ray| level.scene.cast(ray, &|id| id != level.shooter);
    let parry = |ray: &Ray| level.parry.cast(&parry_ray(ray));
    let rapier = |ray: &Ray| level.rapier.cast_ray_and_get_normal(&parry_ray(ray), 1.0, true);
    let obvhs = |ray: &Ray| level.obvhs.as_ref()?.cast(ray);

    let fractions =
        |query: &dyn Fn(&Ray) -> Option<f32>| rays.iter().map(query).collect::<Vec<_>>();
    let expected = fractions(&|ray| Some(ours(ray)?.fraction));
    let check = |name, query: &dyn Fn(&Ray) -> Option<f32>| {
        assert_agree(name, &expected, &fractions(query), GRAZING, same_fraction)
    };
    check("parry's rays", &|ray| Some(parry(ray)?.time_of_impact));
    check("rapier's rays", &|ray| Some(rapier(ray)?.1.time_of_impact));

    let (mut by_parry, mut by_rapier, mut by_obvhs) =
        (each(&rays, parry), each(&rays, rapier), each(&rays, obvhs));
    let mut peers: Vec<(&str, Contestant)> =
        vec![("parry", &mut by_parry), ("rapier", &mut by_rapier)];
    if level.obvhs.is_some() {
        check("obvhs's rays", &|ray| Some(obvhs(ray)?.0));
        peers.push(("obvhs", &mut by_obvhs));
    }
    race(&format!("ray_{}", level.name), RAYS, &mut each(&rays, ours), &mut peers);
}

fn sight(level: &Level) {
    let rays = levels::sight_lines(RAYS, SIDE);
    let ours = |blocked: &mut [bool]| {
        level.scene.any_hit_batch(&rays, &|_, id| id != level.shooter, blocked)
    };
    let parry = |ray: &Ray| level.parry.any_hit(&parry_ray(ray));
    // rapier has no any-hit query, and its nearest hit is quicker than the first of all hits.
    let rapier = |ray: &Ray| level.rapier.cast_ray(&parry_ray(ray), 1.0, true).is_some();
    let obvhs = |ray: &Ray| level.obvhs.as_ref().is_some_and(|tree| tree.any_hit(ray));

    let mut blocked = vec![false; RAYS];
    ours(&mut blocked);
    let check = |name, query: &dyn Fn(&Ray) -> bool| {
        assert_agree(name, &blocked, &rays.iter().map(query).collect::<Vec<_>>(), GRAZING, bool::eq)
    };
    check("parry's sight", &parry);
    check("rapier's sight", &rapier);

    let (mut by_parry, mut by_rapier, mut by_obvhs) =
        (each(&rays, parry), each(&rays, rapier), each(&rays, obvhs));
    let mut peers: Vec<(&str, Contestant)> =
        vec![("parry", &mut by_parry), ("rapier", &mut by_rapier)];
    if level.obvhs.is_some() {
        check("obvhs's sight", &obvhs);
        peers.push(("obvhs", &mut by_obvhs));
    }
    race(&format!("sight_{}", level.name), RAYS, &mut || time(|| ours(&mut blocked)), &mut peers);
}

/// A bullet as a game would write it by hand.
#[derive(Clone, Copy)]
pub struct PlainBullet {
    pub position: Vec3,
    pub velocity: Vec3,
    pub age: f32,
    pub number: usize,
}

/// One bullet for each segment, which it flies in one step.
pub fn plain_bullets(count: usize) -> Vec<PlainBullet> {
    let bullet = |(number, ray): (usize, &Ray)| PlainBullet {
        position: ray.from,
        velocity: (ray.to - ray.from) / STEP,
        age: 0.0,
        number,
    };
    levels::bullet_segments(count, SIDE).iter().enumerate().map(bullet).collect()
}

pub fn pool_of(bullets: &[PlainBullet]) -> BulletPool<usize> {
    let mut pool =
        BulletPool::new(BulletSettings::default().capacity(bullets.len()).gravity(GRAVITY))
            .unwrap();
    for bullet in bullets {
        pool.fire(Shot::new(bullet.position, bullet.velocity, bullet.number)).unwrap();
    }
    pool
}

/// Flies each by one ray, and lists the impacts: the bullet, the point and the normal.
pub fn plain_step(
    bullets: &mut Vec<PlainBullet>,
    impacts: &mut Vec<(usize, Vec3, Vec3)>,
    cast: impl Fn(&ParryRay) -> Option<(f32, Vec3)>,
) {
    impacts.clear();
    bullets.retain_mut(|bullet| {
        let ray = ParryRay::new(bullet.position, (bullet.velocity + GRAVITY * (STEP / 2.0)) * STEP);
        let hit = cast(&ray);
        impacts
            .extend(hit.map(|(fraction, normal)| (bullet.number, ray.point_at(fraction), normal)));
        *bullet = PlainBullet {
            position: ray.point_at(1.0),
            velocity: bullet.velocity + GRAVITY * STEP,
            age: bullet.age + STEP,
            ..*bullet
        };
        hit.is_none() && bullet.age < 10.0
    });
}

fn bullets(level: &Level) {
    let plain = plain_bullets(RAYS);
    let (mut events, mut impacts, mut other_impacts) = (Vec::new(), Vec::new(), Vec::new());
    let ours = |events: &mut Vec<_>| {
        let mut pool = pool_of(&plain);
        time(|| {
            pool.step(&level.scene, STEP, |_, id| id != level.shooter, |_| Response::Stop, events)
                .unwrap()
        })
    };
    let theirs = |impacts: &mut Vec<_>, cast: &dyn Fn(&ParryRay) -> Option<(f32, Vec3)>| {
        let mut bullets = plain.clone();
        time(|| plain_step(&mut bullets, impacts, cast))
    };
    let parry = |ray: &ParryRay| level.parry.cast(ray).map(|hit| (hit.time_of_impact, hit.normal));
    let rapier = |ray: &ParryRay| {
        level
            .rapier
            .cast_ray_and_get_normal(ray, 1.0, true)
            .map(|(_, hit)| (hit.time_of_impact, hit.normal))
    };

    ours(&mut events);
    theirs(&mut impacts, &parry);
    let (mut landed, mut expected) = (vec![None; RAYS], vec![None; RAYS]);
    for event in &events {
        if let Happening::Impact { hit, .. } = event.kind {
            landed[event.payload] = Some(hit.point);
        }
    }
    impacts.iter().for_each(|&(number, point, _)| expected[number] = Some(point));
    // At a glance we follow the curve where the plain loop follows its chord.
    let close = |ours: &Option<Vec3>, theirs: &Option<Vec3>| {
        ours.zip(*theirs).map_or(ours == theirs, |(ours, theirs)| ours.distance(theirs) < 0.1)
    };
    assert_agree("bullets", &landed, &expected, 2.0 * GRAZING, close);

    let peers: &mut [(&str, Contestant)] = &mut [
        ("parry", &mut || theirs(&mut impacts, &parry)),
        ("rapier", &mut || theirs(&mut other_impacts, &rapier)),
    ];
    race(&format!("bullets_{}", level.name), RAYS, &mut || ours(&mut events), peers);
}
