//! One step of each system at a given size, ready to be timed again and again.

use std::hint::black_box;
use std::time::Duration;

use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::bullet::{BulletPool, BulletSettings, Drag, Material, Response, Shot};
use hitsense::frustum::{BoxSet, Fov, Frustum};
use hitsense::gun::{Gun, GunSettings};
use hitsense::melee::{self, Role, Swing, SwingSettings, Weapon};
use hitsense::overlap::{self, OverlapTracker, PairCache};
use hitsense::parry3d::shape::{Cuboid, TriMesh};
use hitsense::vision::{
    BodyPoint, Crowd, CrowdSettings, Observer, Occluder, Sector, Target, VisibilityPolygon, Vision,
    VisionSettings,
};
use hitsense::{
    Angle, Collider, Eye, History, Pose, RayWorld, RaysOnly, Scene, ShapeWorld, SharedShape, Vec2,
    Vec3,
};

use super::levels::{self, Cut, GRAVITY, Random, SIDE, STEP, SWORD, side_for};
use super::timing::time;

/// Does a step, and gives how long the part that counts took.
pub type Work = Box<dyn FnMut() -> Duration>;

pub fn sword<Owner: Copy + Eq>() -> Swing<Owner> {
    Swing::new(Weapon::blade(SWORD.0, SWORD.1, SWORD.2).unwrap(), SwingSettings::default()).unwrap()
}

/// A pool that is full of bullets among the props, each of which flies one segment in a step.
pub fn full_pool(count: usize, settings: BulletSettings) -> BulletPool<()> {
    let mut pool = BulletPool::new(settings.capacity(count)).unwrap();
    for ray in levels::bullet_segments(count, SIDE) {
        pool.fire(Shot::new(ray.from, (ray.to - ray.from) / STEP, ())).unwrap();
    }
    pool
}

fn props(count: usize) -> Scene<u32> {
    levels::scene_of(&levels::props(side_for(count)))
}

/// Where so many fighters stand, and their hitboxes.
fn fighters(count: usize) -> (Vec<Vec3>, Scene<u32>) {
    let mut random = Random::new(10);
    let feet: Vec<_> = (0..count).map(|_| random.place(side_for(count)).with_y(0.0)).collect();
    let shapes = feet.iter().flat_map(|&feet| levels::hitboxes(feet, &mut random)).collect();
    (feet, levels::scene_of(&shapes))
}

/// 100,000 single rays in `scene`, which is `side` metres across.
pub fn rays_in(scene: Scene<u32>, side: f32) -> Work {
    let rays = levels::bullet_segments(100_000, side);
    Box::new(move || time(|| rays.iter().for_each(|ray| _ = black_box(scene.cast(ray, &|_| true)))))
}

pub fn rays(colliders: usize) -> Work {
    rays_in(props(colliders), side_for(colliders))
}

pub fn bullets(count: usize) -> Work {
    let settings = BulletSettings::default().gravity(GRAVITY).drag(Drag::G7 { coefficient: 0.15 });
    let full = full_pool(count, settings);
    let (scene, mut events) = (props(10_000), Vec::new());
    Box::new(move || {
        let mut pool = full.clone();
        time(|| pool.step(&scene, STEP, |_, _| true, |_| Response::Stop, &mut events).unwrap())
    })
}

/// Rifle rounds through eight walls, every other one a plain mesh.
pub fn piercing(count: usize) -> Work {
    let (solid, mut scene) = (Cuboid::new(Vec3::new(0.05, 30.0, 30.0)), Scene::new());
    let shapes = [SharedShape::new(solid), SharedShape::new(TriMesh::from(solid))];
    for (place, shape) in (1..9_u8).zip(shapes.iter().cycle()) {
        scene.insert(shape.clone(), Pose::translation(f32::from(place), 0.0, 0.0), ()).unwrap();
    }
    let (mut full, mut events) =
        (BulletPool::new(BulletSettings::default().capacity(count)).unwrap(), Vec::new());
    for index in 0..count {
        full.fire(Shot::new(
            Vec3::ZERO,
            Vec3::new(900.0, 300.0 * index as f32 / count as f32, 50.0),
            (),
        ))
        .unwrap();
    }
    let wood = Response::Pierce(Material::default().loss_per_metre(300.0));
    Box::new(move || {
        let mut pool = full.clone();
        time(|| pool.step(&scene, STEP, |_, _| true, |_| wood, &mut events).unwrap())
    })
}

pub fn guns(count: usize) -> Work {
    let (mut guns, mut events) =
        (vec![Gun::new(GunSettings::default()).unwrap(); count], Vec::new());
    Box::new(move || {
        time(|| guns.iter_mut().for_each(|gun| gun.step(true, STEP, &mut events).unwrap()))
    })
}

fn swings_by(count: usize, traced: bool) -> Work {
    let ((feet, scene), mut random) = (fighters(count), Random::new(11));
    let cuts: Vec<_> = feet.iter().map(|&feet| Cut::at(feet, levels::WIDE, &mut random)).collect();
    let (mut swings, mut events) = (vec![sword(); count], Vec::new());
    Box::new(move || {
        for (swing, cut) in swings.iter_mut().zip(&cuts) {
            swing.begin(cut.start).and(swing.move_to(cut.end())).unwrap();
        }
        let role = |_, id| Role::Target(scene.data(id).unwrap() / 12);
        let rays = RaysOnly(&scene);
        let world: &dyn ShapeWorld<Id = _> = if traced { &rays } else { &scene };
        time(|| melee::step_all(&mut swings, world, STEP, role, |_, _| true, &mut events).unwrap())
    })
}

pub fn swings(count: usize) -> Work {
    swings_by(count, false)
}

pub fn traced_swings(count: usize) -> Work {
    swings_by(count, true)
}

pub fn cull(count: usize) -> Work {
    let boxes: BoxSet = levels::boxes(count).into_iter().collect();
    let eye = Eye::new(Vec3::splat(side_for(count) / 2.0).with_y(2.0), Vec3::X, Vec3::Y);
    let fov = Fov::Vertical(Angle::degrees(60.0));
    let (frustum, mut visible) =
        (Frustum::perspective(&eye, fov, 1.8, 0.1..500.0).unwrap(), Vec::new());
    Box::new(move || time(|| frustum.cull(&boxes, &mut visible)))
}

/// So many guards watch 10 targets of 5 points.
pub fn crowd(guards: usize) -> Work {
    let (scene, mut random) = (props(10_000), Random::new(12));
    let eyes: Vec<_> =
        (0..guards).map(|_| Eye::new(random.place(60.0), random.heading(), Vec3::Y)).collect();
    let body =
        |feet: Vec3| [0.3, 0.7, 1.0, 1.3, 1.65].map(|y| BodyPoint::new(feet + Vec3::Y * y, 1.0));
    let bodies = [(); 10].map(|()| body(random.place(60.0)));
    let vision = Vision::new(VisionSettings::default()).unwrap();
    let (mut crowd, mut events) = (Crowd::new(CrowdSettings::default()).unwrap(), Vec::new());
    Box::new(move || {
        let targets: Vec<_> =
            bodies.iter().zip(0..).map(|(body, who)| Target::new(who, body)).collect();
        let guards: Vec<_> =
            eyes.iter().zip(10..).map(|(&eye, who)| Observer::new(who, eye, &vision)).collect();
        time(|| {
            crowd.step(&scene, &guards, &targets, STEP, |_| Occluder::Opaque, &mut events).unwrap()
        })
    })
}

pub fn polygon(walls: usize) -> Work {
    let (walls, mut view) = (levels::walls(walls), VisibilityPolygon::new());
    Box::new(move || time(|| view.compute(&Sector::all_around(Vec2::ZERO, 1e3), &walls).unwrap()))
}

pub fn near_misses(count: usize) -> Work {
    let (scene, body, mut random) =
        (props(10_000), SharedShape::capsule_y(0.5, 0.4), Random::new(13));
    let players: Vec<_> =
        (0..count).map(|_| (random.place(SIDE), random.heading() * 20.0)).collect();
    let settings = NearMissSettings::default();
    Box::new(move || {
        time(|| {
            for &(player, offset) in &players {
                let spared = [Collider::new(&*body, Pose::from_translation(player))];
                let standoff = Standoff::new(player + offset, player, &spared);
                let miss =
                    aim::near_miss(&scene, &standoff, &settings, |_| Some(1.0), || random.0.f32());
                black_box(miss.unwrap());
            }
        })
    })
}

pub fn pairs(count: usize) -> Work {
    let (boxes, mut memory) = (levels::boxes(count), PairCache::new());
    Box::new(move || time(|| overlap::pairs(&boxes, &mut memory).unwrap().len()))
}

pub fn overlap_events(colliders: usize) -> Work {
    let (scene, mut tracker, mut events) = (props(colliders), OverlapTracker::new(), Vec::new());
    Box::new(move || time(|| tracker.step(&scene, |_, _| true, &mut events).unwrap()))
}

/// Records a frame of so many fighters, and judges 100 shots in the past.
pub fn history(count: usize) -> Work {
    let ((_, scene), mut history, mut now) = (fighters(count), History::new(32).unwrap(), 0.0);
    let rays = levels::sight_lines(100, side_for(count));
    history.record(now, &scene).unwrap();
    Box::new(move || {
        now += f64::from(STEP);
        time(|| {
            history.record(now, &scene).unwrap();
            let past = history.at(now - f64::from(STEP) / 2.0).unwrap();
            rays.iter().filter_map(|ray| past.cast(ray, &|_| true)).count()
        })
    })
}
