//! Walls that the game moves in `Update`.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_hitsense::prelude::*;
use hitsense::bullet::{BulletSettings, BulletState, Response, Shot};
use hitsense::vision::Vision;

use crate::kit::{Body, Game, Physics, STEP, assert_at, down, games};

const RATES: [u32; 4] = [5, 11, 16, 50];

/// The linear and the angular velocity at which `Update` moves an entity.
#[derive(Component)]
struct Driven(Vec3, Vec3);

/// Where two thrown darts that are stuck in a floor start and end each step.
#[derive(Resource, Default)]
struct Seen(Vec<[[Vec3; 2]; 2]>);

fn stick_darts(game: &mut Game) {
    let mut darts = Projectiles::new(BulletSettings::default().life(600.0)).unwrap();
    darts.response = Response::Stick;
    for x in [0.0, 2.0] {
        let round = Round::by(Entity::PLACEHOLDER);
        darts.fire(Shot::new(Vec3::new(x, 0.1, 0.0), Vec3::Y * -9.0, round)).unwrap();
    }
    let pool = game.spawn(darts);
    game.step();
    let find = move |pools: Query<&Projectiles>| {
        let mut darts = pools.get(pool).unwrap().iter();
        [(); 2].map(|()| darts.next().unwrap().position)
    };
    let start = move |pools: Query<&Projectiles>, mut seen: ResMut<Seen>| {
        seen.0.push([find(pools); 2]);
    };
    let end = move |pools: Query<&Projectiles>, mut seen: ResMut<Seen>| {
        seen.0.last_mut().unwrap()[1] = find(pools);
    };
    game.app.init_resource::<Seen>().add_systems(FixedFirst, start).add_systems(FixedLast, end);
}

/// A floor, whose top is at 0, on a parent that is driven.
fn lift(game: &mut Game) -> [Entity; 2] {
    let (shape, place) = (SharedShape::cuboid(3.0, 0.1, 3.0), Transform::from_xyz(1.0, -0.1, 0.0));
    let root = game.spawn((Transform::IDENTITY, Driven(Vec3::ZERO, Vec3::ZERO)));
    let floor = game.solid(shape, place, Some(Body::Kinematic));
    game.entity(floor).insert(ChildOf(root));
    (0..2).for_each(|_| game.step());
    stick_darts(game);
    let drive = |mut driven: Query<(&mut Transform, &Driven)>, time: Res<Time>| {
        for (mut place, &Driven(linear, angular)) in &mut driven {
            place.translation += linear * time.delta_secs();
            place.rotate(Quat::from_scaled_axis(angular * time.delta_secs()));
        }
    };
    game.app.add_systems(Update, drive);
    [root, floor]
}

/// Plays so many frames at this rate, and gives the floor's rising speed in each step, as a thrown thing meets it.
fn run(game: &mut Game, rate: u32, frames: u32) -> Vec<f32> {
    game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / rate));
    game.app.world_mut().resource_mut::<Seen>().0.clear();
    (0..frames).for_each(|_| game.step());
    let seen = game.app.world().resource::<Seen>().0.iter();
    seen.map(|[start, end]| (end[0] - start[0]).y / STEP).collect()
}

/// A point of the floor, as a thrown thing meets it.
fn played(game: &Game) -> Vec3 {
    game.app.world().resource::<Seen>().0.last().unwrap()[1][0]
}

/// The floor's height, as a ray meets it.
fn height(game: &mut Game) -> f32 {
    game.cast(down(played(game))).unwrap().point.y
}

#[test]
fn a_lift_has_its_true_speed_and_carries_a_grenade_at_any_frame_rate() {
    for (mut game, rate) in RATES.into_iter().flat_map(|rate| games().map(move |it| (it, rate))) {
        let [root, _] = lift(&mut game);
        let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05).life(60.0);
        let mut pool = Projectiles::new(settings).unwrap();
        pool.response = Response::Bounce { restitution: 0.0, friction: 0.6 };
        let shot = Shot::new(Vec3::new(0.5, 0.1, 0.0), Vec3::ZERO, Round::by(root));
        let (grenade, pool) = (pool.fire(shot).unwrap().id, game.spawn(pool));
        run(&mut game, rate, rate);

        game.entity(root).insert(Driven(Vec3::Y * 2.0, Vec3::Y * 0.5));
        let starting = run(&mut game, rate, rate);
        assert!(starting.iter().all(|&it| (-1e-3..2.001).contains(&it)), "{rate}: {starting:?}");
        let steady = run(&mut game, rate, 2 * rate);
        assert!(steady.iter().all(|it| (it - 2.0).abs() < 1e-3), "{rate}: {steady:?}");
        for ends in &game.app.world().resource::<Seen>().0 {
            let [from, to] = ends.map(|[one, other]| other - one);
            let turn = from.cross(to).normalize() * from.cross(to).length().atan2(from.dot(to));
            assert_at(turn / STEP, Vec3::Y * 0.5);
        }
        let floor = played(&game).y;
        let pool = game.get::<Projectiles>(pool);
        let grenade = pool.get(grenade).unwrap();
        assert_eq!(grenade.state, BulletState::Resting, "{rate}");
        assert!((grenade.position.y - floor - 0.05).abs() < 1e-3, "{rate}: {grenade:?} on {floor}");

        game.entity(root).remove::<Driven>();
        let stopping = run(&mut game, rate, rate);
        assert!(stopping.iter().all(|&it| (-1e-3..2.001).contains(&it)), "{rate}: {stopping:?}");
        assert!((height(&mut game) - 6.0).abs() < 1e-3 && (played(&game).y - 6.0).abs() < 1e-3);
    }
}

#[test]
fn a_body_that_is_itself_moved_has_its_true_speed() {
    for (mut game, rate) in RATES.into_iter().flat_map(|rate| games().map(move |it| (it, rate))) {
        let [_, floor] = lift(&mut game);
        game.entity(floor).remove::<ChildOf>().insert(Driven(Vec3::Y * 2.0, Vec3::ZERO));
        run(&mut game, rate, rate);
        let steady = run(&mut game, rate, rate);
        assert!(steady.iter().all(|it| (it - 2.0).abs() < 1e-3), "{rate}: {steady:?}");
    }
}

#[test]
fn a_long_frame_throws_nothing_and_is_caught_up() {
    let mut game = Game::new(Physics::None);
    let [root, _] = lift(&mut game);
    game.entity(root).insert(Driven(Vec3::Y * 2.0, Vec3::ZERO));
    for (rate, frames) in [(50, 20), (4, 1), (40, 7), (70, 9), (50, 100)] {
        let speeds = run(&mut game, rate, frames);
        assert!(speeds.iter().all(|&it| (0.0..2.501).contains(&it)), "{speeds:?}");
    }
    assert!(run(&mut game, 50, 50).iter().all(|it| (it - 2.0).abs() < 1e-3));
    let behind = game.get::<Transform>(root).translation.y - played(&game).y;
    assert!((0.0..=2.0 * (STEP + 2.0 / 50.0)).contains(&behind), "{behind}");
}

#[test]
fn a_jump_leaves_nothing_to_be_played() {
    for case in 0..2 {
        let mut game = Game::new(Physics::None);
        let entities @ [root, _] = lift(&mut game);
        game.entity(root).insert(Driven(Vec3::Y * 100.0, Vec3::ZERO));
        run(&mut game, 5, 1);
        game.entity(root).remove::<Driven>();
        game.entity(entities[case]).insert(Teleported);
        assert_eq!(run(&mut game, 16, 1).len(), 1);
        assert!((height(&mut game) - 20.0).abs() < 1e-3);
        assert_eq!(run(&mut game, 16, 4), [0.0; 4]);
    }
}

#[test]
fn a_lift_keeps_its_speed_through_a_change_of_parent() {
    let mut game = Game::new(Physics::None);
    let [root, _] = lift(&mut game);
    let parent = game.spawn(Transform::from_xyz(0.0, 9.0, 0.0));
    game.entity(root).insert(Driven(Vec3::Y * 2.0, Vec3::ZERO));
    run(&mut game, 5, 2);
    game.entity(root).insert(ChildOf(parent));
    game.get::<Transform>(root).translation.y -= 9.0;
    let mut speeds = run(&mut game, 5, 2);
    game.entity(root).remove::<ChildOf>();
    game.get::<Transform>(root).translation.y += 9.0;
    speeds.extend(run(&mut game, 5, 2));
    assert!(speeds.iter().all(|it| (it - 2.0).abs() < 1e-3), "{speeds:?}");
}

#[test]
fn a_ray_never_meets_a_wall_late() {
    for case in 0..3 {
        let mut game = Game::new(Physics::None);
        let [root, floor] = lift(&mut game);
        let pool = game.spawn(Projectiles::new(default()).unwrap());
        match case {
            0 => game.spawn((Firearm::new(default(), pool, 9.0).unwrap(), ChildOf(floor))),
            1 => game.entity(root).insert(Owner).id(),
            _ => root,
        };
        game.entity(root).insert(Driven(Vec3::Y * 10.0, Vec3::ZERO));
        run(&mut game, 5, 1);
        run(&mut game, 16, 1);
        assert!((height(&mut game) - 2.0).abs() < 1e-3);
    }
}

#[test]
fn a_passenger_has_the_lifts_speed_and_their_own() {
    for rate in RATES {
        let mut game = Game::new(Physics::None);
        let [root, _] = lift(&mut game);
        let senses = Senses::new(Vision::new(default()).unwrap());
        let guard = game.spawn((senses, Transform::from_xyz(0.0, 5.0, 9.0)));
        let walk = Driven(Vec3::X * 0.5, Vec3::ZERO);
        let thief = game.spawn((Perceivable::new([Vec3::Y * 2.0]), walk, ChildOf(root)));
        game.entity(root).insert(Driven(Vec3::Y, Vec3::ZERO));
        run(&mut game, rate, rate);
        for _ in 0..rate {
            run(&mut game, rate, 1);
            let known = game.app.world().resource::<Perception>().awareness(guard, thief);
            assert_at(known.unwrap().last_known().unwrap().velocity, Vec3::new(0.5, 1.0, 0.0));
        }
    }
}

#[test]
fn a_rollback_restores_what_is_yet_to_be_played() {
    let mut game = Game::new(Physics::None);
    let [root, _] = lift(&mut game);
    game.entity(root).insert(Driven(Vec3::Y * 2.0, Vec3::ZERO));
    run(&mut game, 4, 2);
    game.entity(root).remove::<Driven>();
    let state = game.snapshot();
    let first = run(&mut game, 16, 6);
    game.restore(&state);
    assert!(first[..4].iter().all(|it| (it - 2.0).abs() < 1e-3) && first[4..] == [0.0; 2]);
    assert_eq!(run(&mut game, 16, 6), first);
}

#[test]
fn a_lift_that_is_given_nan_is_named_once_and_recovers() {
    let mut game = Game::new(Physics::None);
    let [root, _] = lift(&mut game);
    game.entity(root).insert(Driven(Vec3::Y * 2.0, Vec3::ZERO));
    run(&mut game, 5, 2);
    game.entity(root).insert(Driven(Vec3::NAN, Vec3::ZERO));
    assert_eq!(game.warnings(3).len(), 1);
    game.entity(root).remove::<Driven>().insert(Transform::IDENTITY);
    run(&mut game, 5, 2);
    assert!(height(&mut game).abs() < 1e-3);
}
