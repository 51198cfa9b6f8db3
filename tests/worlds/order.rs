//! A call that is left out, or made in the wrong order, gives the right answer or an error that names it.

use hitsense::bullet::{BulletId, BulletPool, BulletSettings, BulletState, Response, Shot};
use hitsense::melee::{PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::overlap::OverlapTracker;
use hitsense::vision::{Crowd, Noise, Observer, Occluder, Vision};
use hitsense::{
    ColliderId, Error, Eye, History, Joined, Pose, RaysOnly, Result, Scene, ShapeWorld,
    SharedShape, Vec3,
};

const TICK: f32 = 1.0 / 64.0;

fn lift() -> (Scene, ColliderId) {
    let mut scene = Scene::new();
    let floor = scene.insert(SharedShape::cuboid(2.0, 0.1, 2.0), Pose::IDENTITY, ()).unwrap();
    (scene, floor)
}

fn step(pool: &mut BulletPool<()>, world: &impl ShapeWorld) -> Result<()> {
    let bounce = Response::Bounce { restitution: 0.0, friction: 0.5 };
    pool.step(world, TICK, |_, _| true, |_| bounce, &mut Vec::new())
}

fn grenade() -> (BulletPool<()>, BulletId) {
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05);
    let mut pool = BulletPool::new(settings).unwrap();
    let id = pool.fire(Shot::new(Vec3::Y * 0.16, Vec3::ZERO, ())).unwrap().id;
    (pool, id)
}

fn swing() -> Swing<u32> {
    let blade = Weapon::blade(Vec3::ZERO, Vec3::X, 0.01).unwrap();
    let mut swing = Swing::new(blade, SwingSettings::default()).unwrap();
    swing.begin(Pose::translation(0.0, 9.0, 0.0)).unwrap();
    swing
}

fn claws() -> PointTracker<u32> {
    let mut claws = PointTracker::new(SwingSettings::default()).unwrap();
    claws.begin(&[Vec3::Y * 9.0]).unwrap();
    claws
}

#[test]
fn every_system_that_follows_motion_notices_a_forgotten_begin_step() {
    let ((mut scene, floor), (mut pool, _)) = (lift(), grenade());
    let (mut swing, mut claws, mut triggers) = (swing(), claws(), OverlapTracker::new());
    let mut step_all = |scene: &Scene| {
        [
            step(&mut pool, &Joined(Scene::<()>::new(), RaysOnly(scene.view(1)))),
            swing.step(scene, TICK, |_| Role::Blocker, &mut Vec::new()),
            claws.step(scene, TICK, |_| Role::Blocker, &mut Vec::new()),
            triggers.step(scene, |_, _| true, &mut Vec::new()),
        ]
    };
    // A scene in which nothing moves needs no steps.
    scene.move_to(floor, Pose::IDENTITY).unwrap();
    assert_eq!([step_all(&scene), step_all(&scene)], [[Ok(()); 4]; 2]);

    for height in [0.01, 0.02] {
        scene.move_to(floor, Pose::translation(0.0, height, 0.0)).unwrap();
        assert_eq!(step_all(&scene), [Err(Error::StepNotBegun); 4]);
    }
    scene.begin_step();
    scene.move_to(floor, Pose::translation(0.0, 0.03, 0.0)).unwrap();
    assert_eq!(step_all(&scene), [Ok(()); 4]);
    assert!(Error::StepNotBegun.to_string().contains("begin_step"));
}

#[test]
fn a_rollback_may_play_a_step_again() {
    let ((mut scene, floor), (mut pool, _)) = (lift(), grenade());
    scene.begin_step();
    scene.move_to(floor, Pose::translation(0.0, 0.01, 0.0)).unwrap();
    let mut restored = pool.clone();
    step(&mut pool, &scene).and(step(&mut restored, &scene)).unwrap();
    assert_eq!(pool, restored);
}

#[test]
fn whatever_is_left_out_of_a_shift_is_named_and_can_still_be_shifted() {
    let ((mut scene, _), (mut pool, id), origin) = (lift(), grenade(), Vec3::X * 500.0);
    let (mut swing, mut claws, mut history) = (swing(), claws(), History::new(4).unwrap());
    (0..30).for_each(|_| step(&mut pool, &scene).unwrap());
    swing.step(&scene, TICK, |_| Role::Blocker, &mut Vec::new()).unwrap();
    claws.step(&scene, TICK, |_| Role::Blocker, &mut Vec::new()).unwrap();
    history.record(0.0, &scene).unwrap();
    scene.shift_origin(origin).unwrap();

    let before = pool.clone();
    let errors = [
        ("bullet pool", step(&mut pool, &scene)),
        ("swing", swing.step(&scene, TICK, |_| Role::Blocker, &mut Vec::new())),
        ("point tracker", claws.step(&scene, TICK, |_| Role::Blocker, &mut Vec::new())),
        ("history", history.record(1.0, &scene)),
    ];
    for (name, outcome) in errors {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(&format!("[500, 0, 0]: call `shift_origin` on the {name}")));
    }
    assert_eq!(pool, before);

    pool.shift_origin(&scene, origin).and(step(&mut pool, &scene)).unwrap();
    swing.shift_origin(origin).and(claws.shift_origin(origin)).unwrap();
    swing.step(&scene, TICK, |_| Role::Blocker, &mut Vec::new()).unwrap();
    claws.step(&scene, TICK, |_| Role::Blocker, &mut Vec::new()).unwrap();
    history.shift_origin(origin).and(history.record(1.0, &scene)).unwrap();
    let grenade = pool.get(id).unwrap();
    assert_eq!(grenade.state, BulletState::Resting);
    assert!(grenade.position.distance(Vec3::new(-500.0, 0.15, 0.0)) < 1e-3, "{grenade:?}");
}

#[test]
fn a_crowd_that_remembers_a_place_must_be_shifted() {
    let ((mut scene, _), origin) = (lift(), Vec3::X * 500.0);
    let (mut crowd, vision) = (Crowd::new(Default::default()).unwrap(), Default::default());
    let vision = Vision::new(vision).unwrap();
    let guard = |x| [Observer::new(1, Eye::new(Vec3::new(x, 1.0, 0.0), Vec3::X, Vec3::Y), &vision)];
    let look = |crowd: &mut Crowd<u8>, scene: &Scene, x| {
        crowd.step(scene, &guard(x), &[], TICK, |_| Occluder::Opaque, &mut Vec::new())
    };
    let listen = |crowd: &mut Crowd<u8>, scene: &Scene, x| {
        let bang = [Noise::new(2, Vec3::new(x, 1.0, 2.0), 9.0)];
        crowd.hear(scene, &guard(x), &bang, |_| Occluder::Opaque, &mut Vec::new())
    };
    // It knows nothing as yet, so it may miss this shift.
    look(&mut crowd, &scene, 0.0).and(scene.shift_origin(origin)).unwrap();
    listen(&mut crowd, &scene, -500.0).and(look(&mut crowd, &scene, -500.0)).unwrap();

    scene.shift_origin(-origin).unwrap();
    let before = crowd.clone();
    for outcome in [look(&mut crowd, &scene, 0.0), listen(&mut crowd, &scene, 0.0)] {
        assert!(outcome.unwrap_err().to_string().contains("`shift_origin` on the crowd"));
    }
    assert_eq!(crowd, before);
    crowd.shift_origin(-origin).and(look(&mut crowd, &scene, 0.0)).unwrap();
    let known = crowd.awareness(1, 2).unwrap().last_known().unwrap();
    assert_eq!(known.position, Vec3::new(0.0, 1.0, 2.0));
}

#[test]
fn a_pool_with_nothing_in_flight_needs_no_shift() {
    let ((mut scene, _), mut pool) = (lift(), BulletPool::new(BulletSettings::default()).unwrap());
    step(&mut pool, &scene).and(scene.shift_origin(Vec3::X * 500.0)).unwrap();
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X, ())).unwrap();
    assert_eq!([step(&mut pool, &scene), step(&mut pool, &scene)], [Ok(()); 2]);
}

/// A server that has played a second, and has begun and recorded its next tick. Its pool has yet to take that one.
struct Server {
    scene: Scene,
    history: History,
    pool: BulletPool<()>,
}

impl Server {
    const NOW: f64 = 65.0 / 64.0;

    fn new() -> Self {
        let (mut scene, mut history) = (Scene::new(), History::new(32).unwrap());
        let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
        for tick in 1..=65 {
            step(&mut pool, &scene).unwrap();
            scene.begin_step();
            history.record(f64::from(tick) / 64.0, &scene).unwrap();
        }
        Self { scene, history, pool }
    }

    /// Fires at 100 m/s, and catches the bullet up through the last 200 ms.
    fn fire_late(&mut self, fraction: f32, seconds: f32) -> Result<BulletId> {
        let id = self.pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ()).at(fraction))?.id;
        let past = Joined(&self.scene, self.history.during(Self::NOW - 0.2..Self::NOW)?);
        self.pool.catch_up(id, &past, seconds, |_, _| true, |_| Response::Stop, &mut Vec::new())?;
        Ok(id)
    }

    #[track_caller]
    fn assert_flown(&self, id: BulletId, metres: f32) {
        let bullet = self.pool.get(id).unwrap();
        assert!((bullet.position.x - metres).abs() < 1e-3, "{bullet:?}");
    }
}

#[test]
fn a_late_shots_fraction_is_of_one_tick() {
    let mut server = Server::new();
    let id = server.fire_late(0.75, 0.2).unwrap();
    server.assert_flown(id, 20.0 - 75.0 * TICK);
}

#[test]
fn a_duration_that_is_not_the_spans_is_refused() {
    let message = Server::new().fire_late(0.0, TICK).unwrap_err().to_string();
    assert!(message.starts_with("seconds is 0.015625") && message.contains("History::during"));
}

#[test]
fn a_late_bullet_flies_the_last_tick_once_whichever_call_comes_first() {
    let mut server = Server::new();
    let early = server.fire_late(0.0, 0.2).unwrap();
    step(&mut server.pool, &server.scene).unwrap();
    let late = server.fire_late(0.0, 0.2).unwrap();
    [early, late].into_iter().for_each(|id| server.assert_flown(id, 20.0));

    server.scene.begin_step();
    step(&mut server.pool, &server.scene).unwrap();
    [early, late].into_iter().for_each(|id| server.assert_flown(id, 20.0 + 100.0 * TICK));
}

#[test]
fn a_late_bullet_that_a_step_has_already_flown_is_refused() {
    let Server { scene, history, mut pool } = Server::new();
    let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap().id;
    step(&mut pool, &scene).unwrap();
    let (before, past) = (pool.clone(), history.during(Server::NOW - 0.2..Server::NOW).unwrap());
    let outcome = pool.catch_up(id, &past, 0.2, |_, _| true, |_| Response::Stop, &mut Vec::new());
    assert!(outcome.unwrap_err().to_string().contains("call `catch_up` before the pool's `step`"));
    assert_eq!(pool, before);
}

#[test]
fn a_late_bullet_can_be_caught_up_in_pieces_after_the_pools_step() {
    let mut server = Server::new();
    step(&mut server.pool, &server.scene).unwrap();
    let id = server.pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap().id;
    for start in [Server::NOW - 0.25, Server::NOW - 0.125] {
        let (past, stop) = (server.history.during(start..start + 0.125).unwrap(), Response::Stop);
        server.pool.catch_up(id, &past, 0.125, |_, _| true, |_| stop, &mut Vec::new()).unwrap();
    }
    server.assert_flown(id, 25.0);
}
