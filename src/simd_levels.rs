//! Every SIMD kernel gives the same bits at every level that this processor has.

use alloc::vec::Vec;

use fastrand::Rng;
use glam::{Quat, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use crate::base::angle::Angle;
use crate::base::simd::same_at_every_level;
use crate::geometry::collider::Collider;
use crate::geometry::eye::Eye;
use crate::geometry::frustum::{BoxSet, Fov, Frustum};
use crate::geometry::ray::Ray;
use crate::geometry::sweep::Sweep;
use crate::history::History;
use crate::melee::{Role, Swing, SwingSettings, Weapon};
use crate::overlap::{self, PairCache};
use crate::scene::Scene;
use crate::vision::{Noise, Observer, Occluder, Vision, VisionSettings};
use crate::world::{RayWorld, ShapeWorld};

const RAYS: usize = 512;

fn point(random: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach
}

/// Props of several kinds, a third of them moving.
fn scene() -> Scene {
    let (random, mut scene) = (&mut Rng::with_seed(1), Scene::new());
    let soup: Vec<_> = (0..600).map(|_| point(random, 2.0)).collect();
    let triangles = (0..200).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    let shapes = [
        SharedShape::convex_hull(&soup[..24]).unwrap(),
        SharedShape::trimesh(soup, triangles).unwrap(),
        SharedShape::capsule_y(0.5, 0.4),
        SharedShape::cuboid(0.3, 0.6, 0.9),
        SharedShape::cylinder(0.5, 0.4),
    ];
    for (index, shape) in shapes.iter().cycle().take(200).enumerate() {
        let pose =
            Pose::from_parts(point(random, 15.0), Quat::from_scaled_axis(point(random, 3.0)));
        let id = scene.insert(shape.clone(), pose, ()).unwrap();
        if index % 3 == 0 {
            scene.move_to(id, Pose::from_translation(point(random, 1.0)) * pose).unwrap();
        }
    }
    scene
}

fn rays() -> [Ray; RAYS] {
    let random = &mut Rng::with_seed(2);
    core::array::from_fn(|index| {
        let ray = Ray::new(point(random, 15.0), point(random, 15.0));
        if index % 4 == 0 { ray.during(0.0..1.0) } else { ray }
    })
}

fn frustum() -> Frustum {
    let (eye, fov) = (Eye::new(Vec3::X * -9.0, Vec3::ONE, Vec3::Y), Angle::degrees(70.0));
    Frustum::perspective(&eye, Fov::Vertical(fov), 1.5, 0.1..30.0).unwrap()
}

#[test]
fn rays_and_sweeps() {
    let (scene, rays, mut history) = (scene(), rays(), History::new(1).unwrap());
    history.record(0.0, &scene).unwrap();
    let (hits, ..) = same_at_every_level(|| {
        let (mut hits, mut blocked) = ([None; RAYS], [false; RAYS]);
        scene.cast_batch(&rays, &|_, _| true, &mut hits);
        scene.any_hit_batch(&rays, &|_, _| true, &mut blocked);
        let singly = rays.map(|ray| {
            let sweep = Sweep::ball(ray.from, ray.to, 0.2).during(ray.span());
            let past = history.at(0.0).unwrap().cast(&ray, &|_| true);
            [scene.cast(&ray, &|_| true), scene.sweep(&sweep, &|_| true), past]
        });
        (hits, blocked, singly)
    });
    assert!((RAYS / 4..RAYS).contains(&hits.iter().flatten().count()));
}

#[test]
fn culling_and_pairs() {
    let (scene, frustum) = (scene(), frustum());
    let boxes: Vec<Aabb> =
        scene.iter().filter_map(|(id, _)| scene.collider(id)?.bounds()).collect();
    let (ids, indices, pairs) = same_at_every_level(|| {
        let (mut ids, mut indices) = (Vec::new(), Vec::new());
        scene.cull(&frustum, &mut ids);
        frustum.cull(&BoxSet::from_iter(boxes.iter().copied()), &mut indices);
        (ids, indices, overlap::pairs(&boxes, &mut PairCache::new()).unwrap().to_vec())
    });
    assert!(ids.len() > 10 && indices.len() > 10 && pairs.len() > 10);
}

#[test]
fn swings_and_overlaps() {
    let (scene, ball) = (scene(), SharedShape::ball(2.0));
    let probes = rays().map(|ray| Collider::new(&*ball, Pose::from_translation(ray.from)));
    let (strikes, overlaps) = same_at_every_level(|| {
        let sword = Weapon::blade(Vec3::ZERO, Vec3::X * 12.0, 0.02).unwrap();
        let mut swing = Swing::new(sword, SwingSettings::default()).unwrap();
        let (mut strikes, mut overlaps) = (Vec::new(), Vec::new());
        for ray in &rays()[..64] {
            let mut events = Vec::new();
            swing.begin(Pose::from_translation(ray.from)).unwrap();
            swing.move_to(Pose::new(ray.from * 0.9, ray.to * 0.1)).unwrap();
            swing.step(&scene, 0.1, Role::Target, &mut events).unwrap();
            // The text shows the sign of a zero, which equality does not.
            strikes.extend(events.iter().map(|event| alloc::format!("{event:?}")));
        }
        scene.overlaps_batch(&probes, &|_, _| true, &mut overlaps).unwrap();
        (strikes, overlaps)
    });
    assert!(strikes.len() > 50 && overlaps.len() > 50);
}

#[test]
fn sound_round_corners() {
    let (scene, vision) = (scene(), Vision::new(VisionSettings::default()).unwrap());
    let paths = same_at_every_level(|| {
        let random = &mut Rng::with_seed(5);
        let mut listen = |_| {
            let (place, mut path) = (point(random, 10.0), Vec::new());
            let guard = Observer::new(0, Eye::new(-place, Vec3::X, Vec3::Y), &vision);
            let shot = Noise::new(1, place, 10.0).max_rays(Some(300));
            guard.listen_with_path(&scene, &shot, |_| Occluder::Opaque, &mut path);
            path
        };
        Vec::from_iter((0..40).map(&mut listen))
    });
    assert!(paths.iter().filter(|path| path.len() > 2).count() > 5);
}
