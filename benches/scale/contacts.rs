//! Projectiles that have touched something, at their worst.

use hitsense::bullet::{BulletPool, BulletSettings, Impact, Response, Shot};
use hitsense::{Hitbox, OwnerId, Pose, Scene, SharedShape, Vec3};

use crate::common::levels::{self, GRAVITY, STEP, side_for};
use crate::common::timing::time;
use crate::common::work::Work;
use crate::{Row, ratio};

pub const ROWS: [Row; 4] = [
    ("trodden_grenade", || worst_step(Pusher::Person) / free_slide(), "at most 50"),
    ("crushed_grenade", || worst_step(Pusher::Crate) / free_slide(), "at most 50"),
    ("shoved_grenade", || worst_step(Pusher::SlantedCrate) / free_slide(), "at most 50"),
    ("removed_holder", || ratio(falling_arrows(50_000), falling_arrows(500)), "at most 3"),
];

#[derive(Clone, Copy, PartialEq)]
enum Pusher {
    Person,
    Crate,
    /// It shoves the grenade along the wall.
    SlantedCrate,
}

/// The seconds that each step of one grenade by a wall takes, at its best of 20 runs.
fn steps(velocity: Vec3, pusher: Option<Pusher>) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; 120];
    for _ in 0..20 {
        let (mut scene, mut events) = (Scene::new(), Vec::new());
        for center in [Vec3::new(0.0, -50.0, 0.0), Vec3::new(0.0, 0.0, 50.1)] {
            scene
                .insert(SharedShape::cuboid(50.0, 50.0, 50.0), Pose::from_translation(center), ())
                .unwrap();
        }
        let (shape, start, way) = match pusher {
            Some(Pusher::Person) => (
                SharedShape::capsule_y(0.6, 0.3),
                Vec3::new(-1.0, 0.9, -1.2),
                Vec3::new(1.0, 0.0, 1.1),
            ),
            Some(Pusher::Crate) => {
                (SharedShape::cuboid(0.6, 0.6, 0.6), Vec3::new(0.0, 0.6, -2.0), Vec3::Z)
            }
            Some(Pusher::SlantedCrate) => {
                let turned = (Pose::rotation(Vec3::Y * -0.35), SharedShape::cuboid(0.5, 0.6, 0.9));
                (SharedShape::compound(vec![turned]), Vec3::new(-1.2, 0.5, -0.2), Vec3::X * 2.0)
            }
            None => (SharedShape::ball(0.1), Vec3::Y * 9.0, Vec3::ZERO),
        };
        let id = scene.insert(shape, Pose::from_translation(start), ()).unwrap();
        scene
            .set_hitbox(id, (pusher == Some(Pusher::Person)).then(|| Hitbox::new(OwnerId(1), 0)))
            .unwrap();
        let mut pool =
            BulletPool::new(BulletSettings::default().capacity(1).gravity(GRAVITY).radius(0.05))
                .unwrap();
        pool.fire(Shot::new(Vec3::Y * 0.05, velocity, ())).unwrap();
        for (step, best) in (1..).zip(&mut best) {
            scene.begin_step();
            scene.move_to(id, Pose::from_translation(start + way * (step as f32 * STEP))).unwrap();
            let bounce = |_: &Impact<_, _>| Response::Bounce { restitution: 0.4, friction: 0.4 };
            *best = best.min(
                time(|| pool.step(&scene, STEP, |_, _| true, bounce, &mut events).unwrap())
                    .as_secs_f64(),
            );
        }
    }
    best.sort_by(f64::total_cmp);
    best
}

fn free_slide() -> f64 {
    steps(Vec3::X * 12.0, None)[60]
}

fn worst_step(pusher: Pusher) -> f64 {
    steps(Vec3::ZERO, Some(pusher))[119]
}

/// The step after a body with 100 arrows in it is removed, high above so many props.
fn falling_arrows(props: usize) -> Work {
    let (mut scene, mut events) = (levels::scene_of(&levels::props(side_for(props))), Vec::new());
    let mut stuck = BulletPool::new(BulletSettings::default().gravity(GRAVITY)).unwrap();
    let body = scene.insert(SharedShape::ball(1.0), Pose::translation(5.0, 40.0, 5.0), 0).unwrap();
    for index in 0..100u8 {
        stuck
            .fire(Shot::new(
                Vec3::new(3.5, 39.5 + 0.01 * f32::from(index), 5.0),
                Vec3::X * 90.0,
                (),
            ))
            .unwrap();
    }
    stuck.step(&scene, STEP, |_, _| true, |_| Response::Stick, &mut events).unwrap();
    scene.remove(body);
    Box::new(move || {
        let mut pool = stuck.clone();
        time(|| pool.step(&scene, STEP, |_, _| true, |_| Response::Stick, &mut events).unwrap())
    })
}
