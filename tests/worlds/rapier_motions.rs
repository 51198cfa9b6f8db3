//! rapier's bodies are met along their way through its step.

use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::overlap::{Change, OverlapTracker};
use hitsense::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use hitsense::{
    Motion, Pose, RapierMotions, RapierWorld, Ray, RayWorld, Scene, ShapeWorld, Sweep, Vec3,
};
use oracle::Random;
use support::near::{MILLIMETRE, assert_at, assert_near};

const STEP: f32 = 1.0 / 60.0;

#[derive(Default)]
struct Game {
    physics: PhysicsWorld,
    motions: RapierMotions,
}

impl Game {
    fn step(&mut self) -> RapierWorld<'_> {
        self.physics.step();
        self.motions.update(self.physics.query_pipeline(), STEP).unwrap();
        RapierWorld::with_sensors(self.physics.query_pipeline()).with_motions(&self.motions)
    }
}

#[test]
fn flying_and_spinning_bodies_answer_as_in_a_scene() {
    let (mut game, mut random, mut hits) = (Game::default(), Random::new(1), 0);
    let bodies = Vec::from_iter((0..30).map(|_| {
        let body = RigidBodyBuilder::dynamic().pose(random.pose(3.0)).linvel(random.point(40.0));
        let plank =
            ColliderBuilder::cuboid(0.8, 0.1, 0.2).sensor(true).translation(random.point(0.5));
        game.physics.insert(body.angvel(random.point(15.0)), plank).1
    }));
    game.step();
    let starts = Vec::from_iter(bodies.iter().map(|&id| *game.physics.colliders[id].position()));
    game.step();
    let mut scene = Scene::new();
    for (&handle, start) in bodies.iter().zip(starts) {
        let collider = &game.physics.colliders[handle];
        let id = scene.insert(collider.shared_shape().clone(), start, handle).unwrap();
        scene.set_motion(id, Motion::about(start, *collider.position(), Vec3::ZERO)).unwrap();
    }
    let world =
        RapierWorld::with_sensors(game.physics.query_pipeline()).with_motions(&game.motions);
    for _ in 0..500 {
        let (from, to) = (random.point(4.0), random.point(4.0));
        let (ray, ball) =
            (Ray::new(from, to).during(0.0..0.5), Sweep::ball(from, to, 0.1).during(0.0..0.5));
        let got = [world.cast(&ray, &|_| true), world.sweep(&ball, &|_| true)];
        for (got, expected) in
            got.into_iter().zip([scene.cast(&ray, &|_| true), scene.sweep(&ball, &|_| true)])
        {
            assert_eq!(got.map(|hit| hit.id), expected.map(|hit| *scene.data(hit.id).unwrap()));
            if let Some((got, expected)) = got.zip(expected) {
                assert_at(got.point, expected.point, MILLIMETRE);
                hits += 1;
            }
        }
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn a_fast_crate_fires_a_trigger_and_a_teleported_one_does_not() {
    let (mut game, mut tracker, mut events) = (Game::default(), OverlapTracker::new(), Vec::new());
    game.physics.insert_collider(ColliderBuilder::cuboid(0.05, 9.0, 9.0).sensor(true), None);
    let thrown = RigidBodyBuilder::dynamic().translation(Vec3::X * -0.5).linvel(Vec3::X * 60.0);
    let (body, _) = game.physics.insert(thrown, ColliderBuilder::cuboid(0.1, 0.1, 0.1));
    tracker.step(&game.step(), |_, _| true, &mut events).unwrap();
    assert!(events.iter().map(|event| event.kind).eq([Change::Began, Change::Ended]));
    assert_near(events[0].fraction, 0.35, 1e-3);

    game.physics.bodies[body].set_position(Pose::translation(-50.0, 0.0, 0.0), true);
    tracker.step(&game.step(), |_, _| true, &mut events).unwrap();
    assert_eq!(events, []);
}

#[test]
fn a_grenade_rides_a_kinematic_lift() {
    let mut game = Game::default();
    let floor = ColliderBuilder::cuboid(2.0, 0.1, 2.0).translation(Vec3::Y * -0.1);
    let (lift, _) = game.physics.insert(RigidBodyBuilder::kinematic_position_based(), floor);
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05);
    let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
    let grenade = pool.fire(Shot::new(Vec3::Y * 0.2, Vec3::Y, ())).unwrap().id;
    for tick in 1..=120 {
        game.physics.bodies[lift]
            .set_next_kinematic_translation(Vec3::Y * 2.0 * STEP * tick as f32);
        pool.step(
            &game.step(),
            STEP,
            |_, _| true,
            |_| Response::Bounce { restitution: 0.4, friction: 0.4 },
            &mut events,
        )
        .unwrap();
    }
    assert_near(pool.get(grenade).unwrap().position.y, 4.05, MILLIMETRE);
}

#[test]
fn a_bad_step_changes_nothing_and_a_warm_update_allocates_nothing() {
    let mut game = Game::default();
    let (_, ball) = game
        .physics
        .insert(RigidBodyBuilder::dynamic().linvel(Vec3::X), ColliderBuilder::ball(0.1));
    game.step();
    let motion = game.step().motion_of(ball).unwrap();
    assert_ne!(motion.start(), motion.end());
    let Game { physics, motions } = &mut game;
    assert!(motions.update(physics.query_pipeline(), f32::NAN).is_err());
    assert_eq!(
        RapierWorld::new(physics.query_pipeline()).with_motions(motions).motion_of(ball),
        Some(motion)
    );
    let update = || motions.update(physics.query_pipeline(), STEP).unwrap();
    assert_eq!(allocation_counter::measure(update).count_total, 0);
}
