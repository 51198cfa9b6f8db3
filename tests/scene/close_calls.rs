//! The scene's quick tests in `f32` change no answer, however close the call. A slice of the same shapes has none.

use hitsense::parry3d::shape::{Ball, Capsule, Shape};
use hitsense::{
    Collider, Hit, Motion, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Sweep, Vec3,
};
use oracle::Random;
use std::cell::Cell;
use support::scale::scaled;
use support::{any, for_all};

const SITES: [Vec3; 3] = [Vec3::ZERO, Vec3::new(600.0, 0.0, -800.0), Vec3::new(-6e3, 40.0, 8e3)];

fn scene_of(things: &[(Motion, SharedShape)]) -> Scene<usize> {
    let mut scene = Scene::new();
    for (index, (motion, shape)) in things.iter().enumerate() {
        let id = scene.insert(shape.clone(), motion.start(), index).unwrap();
        if motion.start() != motion.end() {
            scene.set_motion(id, *motion).unwrap();
        }
    }
    scene
}

/// Checks the rays singly and in a batch, and counts those that hit.
fn count_hits(things: &[(Motion, SharedShape)], scene: &Scene<usize>, rays: &[Ray]) -> usize {
    let numbered = |hit: Option<Hit<_>>| hit.map(|hit| hit.with_id(*scene.data(hit.id).unwrap()));
    let (mut hits, mut blocked) = (vec![None; rays.len()], vec![false; rays.len()]);
    scene.cast_batch(rays, &|_, _| true, &mut hits);
    scene.any_hit_batch(rays, &|_, _| true, &mut blocked);
    for ((ray, &hit), &blocked) in rays.iter().zip(&hits).zip(&blocked) {
        let expected = things.cast(ray, &|_| true);
        assert_eq!([numbered(hit), numbered(scene.cast(ray, &|_| true))], [expected; 2], "{ray:?}");
        assert_eq!([blocked, scene.any_hit(ray, &|_| true)], [expected.is_some(); 2], "{ray:?}");
    }
    hits.iter().flatten().count()
}

/// A nudge of a few units in the last place of `point`, or a little more, or none.
fn nudged(point: Vec3, random: &mut Random) -> Vec3 {
    let size = [0.0, 1e-7, 1e-6, 1e-5][random.below(4)];
    point + random.point(1.0) * point.abs().max_element().max(1.0) * size
}

#[test]
fn rays_at_the_edges_and_corners_of_a_levels_loose_triangles() {
    let (mut random, mut hits, mut rays) = (Random::new(1), 0, 0);
    for (site, is_posed) in SITES.into_iter().flat_map(|site| [(site, false), (site, true)]) {
        let pose =
            if is_posed { random.pose(1.0).append_translation(site) } else { Pose::IDENTITY };
        // Specks, slivers and whole floors, with gaps between them that a ray can miss by.
        let triangle = |_| {
            let (first, size) = (random.point(300.0), random.scale(1e-3, 30.0));
            let first = if is_posed { first } else { first + site };
            let second = first + random.point(size);
            let width = random.scale(1e-4, 1.0);
            [first, second, first.lerp(second, 0.5) + random.point(size * width)]
        };
        let triangles = Vec::from_iter((0..2500).map(triangle));
        let indices = (0..2500).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        let things = [(pose.into(), SharedShape::trimesh(triangles.concat(), indices).unwrap())];
        let ray = |_| {
            let [a, b, c] = triangles[random.below(triangles.len())].map(|corner| pose * corner);
            let on_edge = a.lerp(b, random.range(0.0, 1.0));
            let aim = nudged([a, on_edge, on_edge.lerp(c, 0.4)][random.below(3)], &mut random);
            let in_plane = (c - a).normalize_or_zero() + random.point(1e-4);
            let way = [random.unit_vector(), in_plane, Vec3::X][random.below(3)]
                * random.scale(1e-6, 200.0);
            // It starts there, ends there, or goes through.
            let (before, after) = [(0.0, 1.0), (1.0, 0.0), (0.7, 0.3)][random.below(3)];
            Ray::new(aim - way * before, aim + way * after)
        };
        let aimed = Vec::from_iter((0..scaled(3000)).map(ray));
        (hits, rays) = (hits + count_hits(&things, &scene_of(&things), &aimed), rays + aimed.len());
    }
    assert!((rays / 10..rays * 9 / 10).contains(&hits), "{hits} of {rays}");
}

#[test]
fn a_batch_of_sweeps_through_a_level_with_props_in_it() {
    let (mut random, mut counts) = (Random::new(2), [0; 4]);
    for (site, props) in SITES.into_iter().zip([40, 0, 40]) {
        // Rough ground, whose seams a sweep can start in, under a dense cloud of loose triangles.
        let corner = |index: u32| Vec3::new((index % 31) as f32, 0.0, (index / 31) as f32);
        let mut vertices = Vec::from_iter((0..31 * 31).map(corner).map(|it| it + site));
        vertices.iter_mut().step_by(7).for_each(|it| it.y += random.range(-0.3, 0.3));
        let cells = (0..30 * 31).filter(|index| index % 31 < 30);
        let mut indices = Vec::from_iter(
            cells.flat_map(|it| [[it, it + 31, it + 1], [it + 1, it + 31, it + 32]]),
        );
        let place =
            |random: &mut Random| site + (random.point(1.0).abs() * Vec3::new(30.0, 3.0, 30.0));
        for first in (vertices.len() as u32..).step_by(3).take(600) {
            let at = place(&mut random);
            vertices.extend([at, at + random.point(0.8), at + random.point(0.8)]);
            indices.push([first, first + 1, first + 2]);
        }
        let level = SharedShape::trimesh(vertices, indices).unwrap();
        let mut things = vec![(Motion::from(Pose::IDENTITY), level)];
        let prop = SharedShape::cuboid(0.5, 0.4, 0.6);
        things.extend((0..props).map(|_| {
            (random.pose(1.0).append_translation(place(&mut random)).into(), prop.clone())
        }));
        let scene = scene_of(&things);

        let sweep = |index: usize| {
            let (from, radius) = (place(&mut random), random.scale(1e-3, 1.0));
            let to = from + random.unit_vector() * random.scale(0.1, 14.0);
            let capsule = Capsule::new(random.point(0.5), random.point(0.5), radius);
            let [start, end] = [from, to].map(Pose::from_translation);
            match index % 5 {
                0 => Sweep::capsule(capsule, Motion::about(start, end, Vec3::ZERO)),
                1 => Sweep::capsule(
                    capsule,
                    Motion::about(start, end * random.pose(0.1), Vec3::ZERO),
                ),
                2 => Sweep::ball(from.with_y(site.y + radius), to, radius).leaving(),
                _ => Sweep::ball(from, to, radius),
            }
        };
        let sweeps = Vec::from_iter((0..scaled(500)).map(sweep));
        // Some sweeps leave the level out, and some a prop.
        let keep = |sweep: usize, thing: usize| thing != sweep % 11;
        let mut hits = vec![None; sweeps.len()];
        scene.sweep_batch(&sweeps, &|index, id| keep(index, *scene.data(id).unwrap()), &mut hits);
        for (index, (sweep, hit)) in sweeps.iter().zip(hits).enumerate() {
            let hit = hit.map(|hit| hit.with_id(*scene.data(hit.id).unwrap()));
            assert_eq!(hit, things.sweep(sweep, &|thing| keep(index, thing)), "{sweep:?}");
            counts[hit.map_or(0, |hit| {
                if hit.id > 0 { 1 } else { 2 + usize::from(hit.fraction > 0.0) }
            })] += 1;
        }
    }
    assert!(
        counts.iter().all(|&count| count >= scaled(20)),
        "misses, props, starts and level: {counts:?}"
    );
}

#[test]
fn rays_sweeps_and_balls_that_only_just_touch_a_prop() {
    let counts = [(); 2].map(|()| Cell::new(0));
    for_all!(
        300,
        [
            shape = any::shape(),
            site = any::one_of(SITES),
            pose = any::pose(2.0),
            moved = any::sometimes(0.6, Pose::IDENTITY, any::pose(3.0)),
            pivot = any::point(1.0),
            seed = any::seed()
        ],
        {
            let (end, mut random) = (pose.append_translation(site), Random::new(seed));
            let start = if moved == Pose::IDENTITY { end } else { end * moved };
            let things = [(Motion::about(start, end, pivot), shape.build())];
            let (scene, mut rays, mut balls) = (scene_of(&things), Vec::new(), Vec::new());
            let mut sweeps = Vec::new();
            for _ in 0..12 {
                let (collider, from) =
                    (Collider::new(&*things[0].1, end), site + random.unit_vector() * 8.0);
                let Some(nearest) = collider.nearest_point(from) else { continue };
                let (out, touch) =
                    ((from - nearest).normalize_or(Vec3::Y), nudged(nearest, &mut random));
                let along = random.unit_vector().reject_from(out) * 5.0;
                rays.extend([Ray::new(from, touch), Ray::new(touch - along, touch + along)]);
                rays.push(Ray::new(touch - along, touch).during(0.0..1.0));
                let radius = random.scale(0.01, 3.0);
                balls.push((Ball::new(radius), Pose::from_translation(touch + out * radius)));
                let center = touch + out * radius;
                sweeps.push(Sweep::ball(center - along, center + along, radius));
            }
            let mut hits = vec![None; sweeps.len()];
            scene.sweep_batch(&sweeps, &|_, _| true, &mut hits);
            for (sweep, hit) in sweeps.iter().zip(hits) {
                let found = [hit, scene.sweep(sweep, &|_| true)].map(|it| Some(it?.with_id(0)));
                assert_eq!(found, [things.sweep(sweep, &|_| true); 2], "{sweep:?}");
            }
            count_hits(&things, &scene, &rays);

            let capsule = Capsule::new_y(0.5, 0.3);
            let shapes = |ball| [ball, &capsule as &dyn Shape];
            let probes = balls
                .iter()
                .flat_map(|(ball, pose)| shapes(ball).map(|it| Collider::new(it, *pose)));
            let (probes, mut batch, mut expected, mut ids) =
                (Vec::from_iter(probes), Vec::new(), Vec::new(), Vec::new());
            things.overlaps_batch(&probes, &|_, _| true, &mut expected).unwrap();
            scene.overlaps_batch(&probes, &|_, _| true, &mut batch).unwrap();
            assert!(
                batch.iter().map(|it| it.0).eq(expected.iter().map(|it| it.0)),
                "{batch:?} {expected:?}"
            );
            for (index, probe) in probes.iter().enumerate() {
                scene.overlaps(probe, &|_| true, &mut ids).unwrap();
                assert_eq!(ids.len() == 1, expected.contains(&(index, 0)), "{probe:?}");
                counts[ids.len()].set(counts[ids.len()].get() + usize::from(index % 2 == 0));
            }
        }
    );
    assert!(counts.iter().all(|count| count.get() > 500), "{counts:?}");
}

#[test]
fn a_batch_of_overlaps_is_its_single_ones_in_order() {
    let mut random = Random::new(2);
    let mut things = Vec::from_iter(
        (0..400).map(|_| (random.pose(8.0).into(), SharedShape::cuboid(0.3, 0.5, 0.7))),
    );
    things.push((Pose::translation(0.0, -7.0, 0.0).into(), SharedShape::halfspace(Vec3::Y)));
    let (scene, mut found, mut ids) = (scene_of(&things), Vec::new(), Vec::new());
    for radius in [0.5, 6.0] {
        let ball = Ball::new(radius);
        let mut probes = Vec::from_iter((0..150).map(|_| Collider::new(&ball, random.pose(8.0))));
        probes[70] = Collider::new(&ball, Pose::translation(f32::NAN, 0.0, 0.0));
        let keep = |index: usize, id| !(index + scene.data(id).unwrap()).is_multiple_of(3);
        scene.overlaps_batch(&probes, &keep, &mut found).unwrap();
        let singly = probes.iter().enumerate().flat_map(|(index, probe)| {
            scene.overlaps(probe, &|id| keep(index, id), &mut ids).unwrap();
            Vec::from_iter(ids.iter().map(|&id| (index, id)))
        });
        assert_eq!(found, Vec::from_iter(singly));
        assert!(found.len() > 50);
    }
}
