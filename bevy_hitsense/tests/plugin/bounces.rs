//! Grenades, bullets and blades that meet what the game moves in `Update`.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_hitsense::prelude::*;
use hitsense::bullet::{BulletSettings, BulletState, Happening, Response, Shot};
use hitsense::character::{BoneHitbox, Rig};

use crate::kit::{Body, ENGINES, Game, Physics, assert_at, ball, sword};

const RATES: [u32; 4] = [20, 30, 60, 144];
const BOUNCE: Response = Response::Bounce { restitution: 0.5, friction: 0.5 };

/// A game of 64 steps a second, with an entity that `Update` moves at this velocity.
fn driven(physics: Physics, rate: u32, velocity: Vec3) -> (Game, Entity) {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, HitsensePlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / rate));
    let mut game = Game::of(app, physics, 1.0 / 64.0);
    let root = game.spawn(Transform::IDENTITY);
    game.app.add_systems(Update, move |mut places: Query<&mut Transform>, time: Res<Time>| {
        places.get_mut(root).unwrap().translation += velocity * time.delta_secs();
    });
    (game, root)
}

fn run(game: &mut Game, frames: u32) {
    (0..frames).for_each(|_| game.step());
}

/// A pool whose `response` is to bounce, or else one that bounces only by its `responding` function.
fn grenades(gravity: f32, is_declared: bool) -> Projectiles {
    let settings = BulletSettings::default().gravity(Vec3::Y * -gravity).radius(0.05).life(2.0);
    let mut pool = Projectiles::new(settings).unwrap();
    if is_declared {
        pool.response = BOUNCE;
        return pool;
    }
    pool.responding(|_, _| BOUNCE)
}

#[derive(Clone, Copy, Debug)]
enum Mover {
    Hitbox,
    Rig,
    Bone,
    OwnersWall,
    WallWithGun,
}

fn equip(game: &mut Game, root: Entity, mover: Mover, shape: SharedShape) {
    let wall = |game: &mut Game| {
        let wall = game.solid(shape.clone(), Transform::IDENTITY, Some(Body::Kinematic));
        game.entity(wall).insert(ChildOf(root));
    };
    match mover {
        Mover::Hitbox => _ = game.entity(root).insert(HitboxShape::new(shape).unwrap()),
        Mover::Rig => {
            let bone = game.spawn((Transform::IDENTITY, ChildOf(root)));
            let rig = Rig::new(1, [BoneHitbox::new(0, shape)]).unwrap();
            game.entity(root).insert(HitboxRig::new(rig, [bone]));
        }
        Mover::Bone => {
            let rig = Rig::new(1, [BoneHitbox::new(0, shape)]).unwrap();
            let owner = game.spawn(HitboxRig::new(rig, [root]));
            game.entity(root).insert(ChildOf(owner));
        }
        Mover::OwnersWall => {
            game.entity(root).insert(Owner);
            wall(game);
        }
        Mover::WallWithGun => {
            let pool = game.spawn(Projectiles::new(default()).unwrap());
            game.spawn((Firearm::new(default(), pool, 900.0).unwrap(), ChildOf(root)));
            wall(game);
        }
    }
}

#[test]
fn a_grenade_bounces_alike_at_any_frame_rate() {
    let mut wrong = Vec::new();
    let movers = [Mover::Hitbox, Mover::Rig, Mover::Bone, Mover::OwnersWall, Mover::WallWithGun];
    for (&physics, mover) in ENGINES.iter().flat_map(|it| movers.map(|mover| (it, mover))) {
        for rate in RATES {
            let (mut game, root) = driven(physics, rate, Vec3::X * 3.0);
            equip(&mut game, root, mover, SharedShape::cuboid(0.2, 1.0, 1.0));
            run(&mut game, rate / 5);
            // They arrive in different steps of a frame.
            let pools = [0, 1, 2, 3, 4, 5].map(|index| {
                let (mut pool, from) = (grenades(0.0, index < 3), 2.0 + 0.09 * index as f32);
                let round = Round::by(Entity::PLACEHOLDER);
                pool.fire(Shot::new(Vec3::X * from, Vec3::X * -2.0, round)).unwrap();
                game.spawn(pool)
            });
            run(&mut game, rate * 3 / 5);
            let speeds =
                pools.map(|it| game.get::<Projectiles>(it).iter().next().unwrap().velocity.x);
            // They close at 5 m/s, and part at half of that.
            if speeds.iter().any(|speed| (speed - 5.5).abs() > 0.01) {
                wrong.push(format!("{physics:?} {mover:?} at {rate}: {speeds:.2?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_grenade_rides_a_deck_that_has_a_gun_or_an_owner_and_goes_off_above_it() {
    for mover in [Mover::OwnersWall, Mover::WallWithGun] {
        for (rate, rise) in RATES.into_iter().flat_map(|rate| [(rate, 3.0), (rate, -3.0)]) {
            let velocity = Vec3::new(1.0, rise, 0.0);
            let (mut game, root) = driven(Physics::None, rate, velocity);
            equip(&mut game, root, mover, SharedShape::cuboid(4.0, 0.02, 4.0));
            let [sailor, _] = [1.0, -1.0]
                .map(|y| game.spawn((Owner, ball(0.3, Vec3::new(2.0, y, 0.0)), ChildOf(root))));
            run(&mut game, rate / 2);
            let (mut pool, from) = (grenades(9.81, true), game.get::<Transform>(root).translation);
            let round = Round::by(Entity::PLACEHOLDER);
            pool.fire(Shot::new(from + Vec3::Y * 0.4, velocity, round)).unwrap();
            let pool = game.spawn((pool, Explosive::new(5.0)));
            run(&mut game, rate * 3 / 2);
            let pool = game.get::<Projectiles>(pool);
            let grenade = pool.iter().next().unwrap();
            assert_eq!(grenade.state, BulletState::Resting, "{mover:?} at {rate}");
            assert_at(grenade.velocity, velocity);

            let mut caught = Vec::new();
            for _ in 0..rate {
                game.step();
                caught.extend(game.messages::<BlastMessage>().iter().map(|it| it.caught.who));
            }
            assert_eq!(caught, [sailor], "{mover:?} at {rate}");
        }
    }
}

#[test]
fn a_rocket_goes_off_above_a_thin_deck_that_rises_past_where_it_hit() {
    for height in [3.0, 3.2, 3.4, 3.6] {
        let (mut game, root) = driven(Physics::None, 64, Vec3::Y * 9.0);
        equip(&mut game, root, Mover::OwnersWall, SharedShape::cuboid(4.0, 0.005, 4.0));
        let [sailor, _] = [1.0, -1.0]
            .map(|y| game.spawn((Owner, ball(0.3, Vec3::new(2.0, y, 0.0)), ChildOf(root))));
        run(&mut game, 4);
        let mut pool = Projectiles::new(default()).unwrap();
        let round = Round::by(Entity::PLACEHOLDER);
        pool.fire(Shot::new(Vec3::Y * height, Vec3::Y * -50.0, round)).unwrap();
        game.spawn((pool, Explosive::new(5.0)));

        let mut caught = Vec::new();
        for _ in 0..8 {
            game.step();
            caught.extend(game.messages::<BlastMessage>().iter().map(|it| it.caught.who));
        }
        assert_eq!(caught, [sailor], "from {height}");
    }
}

#[test]
fn a_bullet_meets_a_runner_where_they_are_drawn_while_a_grenade_is_in_the_air() {
    for is_hitscan in [false, true] {
        let (mut game, runner) = driven(Physics::None, 20, Vec3::X * 8.0);
        equip(&mut game, runner, Mover::Hitbox, SharedShape::ball(0.1));
        let mut thrown = grenades(0.0, true);
        thrown.fire(Shot::new(Vec3::Y * 9.0, Vec3::Y, Round::by(runner))).unwrap();
        let thrown = game.spawn(thrown);
        let pool =
            if is_hitscan { thrown } else { game.spawn(Projectiles::new(default()).unwrap()) };
        let mut gun = Firearm::new(default(), pool, 900.0).unwrap();
        gun.is_hitscan = is_hitscan;
        run(&mut game, 10);
        let drawn = game.get::<Transform>(runner).translation;
        gun.set_trigger(true);
        game.spawn((gun, Transform::from_translation(drawn + Vec3::Z * 20.0)));
        game.step();
        let Happening::Impact { hit, .. } = game.messages::<BulletMessage>()[0].event.kind else {
            panic!("it is an impact");
        };
        assert_at(hit.point, drawn + Vec3::Z * 0.1);
    }
}

#[test]
fn a_blade_meets_a_shield_a_wall_or_a_bone_at_its_true_speed() {
    for mover in [Mover::Hitbox, Mover::Bone, Mover::OwnersWall, Mover::WallWithGun] {
        for (rate, stops) in RATES.into_iter().flat_map(|rate| [(rate, true), (rate, false)]) {
            let (mut game, root) = driven(Physics::None, rate, Vec3::X * 3.0);
            equip(&mut game, root, mover, SharedShape::cuboid(0.2, 1.0, 1.0));
            if stops {
                game.entity(root).insert(Substance::default().stops_blades(true));
            }
            game.spawn((sword(), Transform::from_xyz(1.0, 0.0, 0.0)));
            let blow = (0..rate).find_map(|_| {
                game.step();
                game.messages::<MeleeMessage>().pop()
            });
            assert_at(blow.unwrap().event.velocity, Vec3::X * -3.0);
        }
    }
}
