//! Components are saved in Bevy's scenes, and load under other entities.

use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::world_serialization::serde::WorldDeserializer;
use bevy_hitsense::prelude::*;
use hitsense::Angle;
use hitsense::bullet::{
    BulletId, BulletSettings, BulletState, Happening, Material, Response, Shot,
};
use hitsense::gun::GunSettings;
use hitsense::vision::{Occluder, Vision};
use serde::de::DeserializeSeed;

use crate::following::{rig, skeleton};
use crate::kit::{Body, Game, Physics, STEP, assert_at, ball, down, games, sword};

fn game() -> Game {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), HitsensePlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP)))
        .register_type::<(Transform, Name, ChildOf, Children)>();
    Game::of(app, Physics::None, STEP)
}

/// Saves some entities of one game as text, loads them into another, and gives what each is there.
fn load(first: &Game, entities: &[Entity], second: &mut Game) -> EntityHashMap<Entity> {
    let registry = first.app.world().resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(first.app.world(), &registry);
    let builder = builder.deny_all_resources().allow_resource::<Perception>().extract_resources();
    let text =
        builder.extract_entities(entities.iter().copied()).build().serialize(&registry).unwrap();
    let load_from_path = &mut second.app.world().resource::<AssetServer>().clone();
    let reader = WorldDeserializer { type_registry: &registry, load_from_path };
    let scene = reader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap()).unwrap();
    let mut map = EntityHashMap::new();
    scene.write_to_world(second.app.world_mut(), &mut map).unwrap();
    map
}

#[test]
fn a_guard_in_mid_fight_is_saved_and_loaded_whole() {
    let mut first = game();
    let [guard, arm, hand] = skeleton(&mut first);
    let pool = first.spawn((
        Projectiles::new(default()).unwrap(),
        Explosive::new(2.0),
        SmoothBullets::default(),
    ));
    let mut gun =
        Firearm::new(GunSettings::default().spread_half_angle(Angle::degrees(2.0)), pool, 20.0)
            .unwrap();
    gun.set_trigger(true);
    let armour = Substance::default()
        .bullets(Response::Pierce(Material::default()))
        .sight(Occluder::Body(guard));
    first.entity(guard).insert((
        HitboxRig::new(rig(0.1), [arm, hand]),
        Senses::new(Vision::new(default()).unwrap()),
        armour,
    ));
    first.entity(guard).insert((gun, AimAssist::new(0.1, 30.0), Lag(0.0)));
    let thief = first.spawn((Perceivable::new([Vec3::ZERO]), ball(0.5, Vec3::Z * -6.0)));
    let blade = first.spawn((sword(), OwnedBy(guard), Transform::from_xyz(-1.0, 0.0, -6.0)));
    let room = first.spawn((
        TriggerVolume::new(SharedShape::ball(1.0)).unwrap(),
        Transform::from_xyz(0.0, 0.0, -6.0),
    ));
    let floor = first.wall(Vec3::new(9.0, 0.5, 9.0), Vec3::Y * -3.0);
    first.step();
    assert_eq!(first.messages::<MeleeMessage>().len(), 1);
    (0..2).for_each(|_| first.step());

    let entities = [guard, arm, hand, pool, thief, blade, room, floor];
    let mut second = game();
    (0..20).for_each(|_| _ = second.spawn(()));
    let map = load(&first, &entities, &mut second);

    let mut games = [(first, EntityHashMap::from_iter(entities.map(|it| (it, it)))), (second, map)];
    let [old, new] = games.each_mut().map(|(game, map)| {
        _ = (game.messages::<BulletMessage>(), game.messages::<TriggerMessage>());
        let mut impacts = Vec::new();
        for _ in 0..8 {
            assert_eq!(game.warnings(1), [""; 0]);
            assert!(
                game.messages::<MeleeMessage>().is_empty()
                    && game.messages::<TriggerMessage>().is_empty()
            );
            for BulletMessage { event, .. } in game.messages::<BulletMessage>() {
                let Happening::Impact { hit, .. } = event.kind else { continue };
                assert_eq!((hit.id.owner, event.payload.shooter), (Some(map[&thief]), map[&guard]));
                impacts.push(hit.point);
            }
        }
        let hit = game.cast(down(Vec3::X * 4.0)).unwrap().id;
        assert_eq!(
            (hit.entity, game.ask(move |world| world.occluder(hit))),
            (map[&hand], Occluder::Body(map[&guard]))
        );
        assert_eq!(game.cast(down(Vec3::X * 7.0)).unwrap().id.entity, map[&floor]);
        assert_eq!(**game.get::<Occupants>(map[&room]), [map[&thief]]);
        assert!(
            game.get::<MeleeWeapon>(map[&blade]).is_swinging()
                && !game.messages::<BlastMessage>().is_empty()
        );
        let awareness =
            game.app.world().resource::<Perception>().awareness(map[&guard], map[&thief]).cloned();
        (impacts, awareness.unwrap(), game.get::<Firearm>(map[&guard]).gun.clone())
    });
    assert!(old.0.len() >= 3);
    assert_eq!(old, new);
}

#[test]
fn a_scene_that_is_loaded_over_a_gun_restores_its_magazine() {
    let mut game = game();
    let pool = game.spawn(Projectiles::new(default()).unwrap());
    let gun = game.spawn(Firearm::new(default(), pool, 9.0).unwrap());
    let registry = game.app.world().resource::<AppTypeRegistry>().clone();
    let saved = DynamicWorldBuilder::from_world(game.app.world(), &registry.read())
        .extract_entities([gun, pool].into_iter())
        .build();
    game.get::<Firearm>(gun).set_trigger(true);
    game.step();
    let state = |game: &mut Game| {
        (game.get::<Firearm>(gun).gun.rounds(), game.get::<Projectiles>(pool).len())
    };
    assert_eq!(state(&mut game), (29, 1));
    saved
        .write_to_world(game.app.world_mut(), &mut [(gun, gun), (pool, pool)].into_iter().collect())
        .unwrap();
    assert_eq!(state(&mut game), (30, 0));
}

#[test]
fn an_inspector_can_change_a_plain_field() {
    let mut sword = sword();
    *sword.path_mut::<u32>("mask").unwrap() = 4;
    assert_eq!(sword.mask, 4);
}

/// A pool whose rounds stick, and fall if they come loose.
fn quiver() -> Projectiles {
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).life(60.0);
    let mut pool = Projectiles::new(settings).unwrap();
    pool.response = Response::Stick;
    pool
}

/// Shoots an arrow down at a point, and gives it with the place where it has stuck.
fn stick(game: &mut Game, pool: Entity, point: Vec3) -> (BulletId, Vec3) {
    let shot = Shot::new(point + Vec3::Y * 2.0, Vec3::Y * -100.0, Round::by(pool));
    let id = game.get::<Projectiles>(pool).fire(shot).unwrap().id;
    game.step();
    (id, stuck_at(game, pool, id).unwrap())
}

fn stuck_at(game: &mut Game, pool: Entity, id: BulletId) -> Option<Vec3> {
    let pool = game.get::<Projectiles>(pool);
    pool.get(id).filter(|it| it.state == BulletState::Stuck).map(|it| it.position)
}

#[test]
fn an_arrow_stays_in_the_limb_that_it_is_saved_in() {
    let mut first = game();
    let [orc, arm, hand] = skeleton(&mut first);
    first.entity(orc).insert(HitboxRig::new(rig(0.1), [arm, hand]));
    let pool = first.spawn(quiver());
    // This one is not saved.
    first.spawn(ball(0.2, Vec3::X * 9.0));
    let arrows = [2.0, 4.0, 9.0].map(|x| stick(&mut first, pool, Vec3::X * x));

    // Other colliders have the ids that the arrows know.
    let mut second = game();
    let others = [20.0, 22.0, 24.0].map(|x| second.spawn(ball(0.2, Vec3::X * x)));
    second.step();
    let map = load(&first, &[orc, arm, hand, pool], &mut second);
    let pool = map[&pool];
    second.get::<Transform>(map[&hand]).translation.z = 1.0;
    let late = [20.0, 22.0, 24.0].map(|x| stick(&mut second, pool, Vec3::X * x));
    for step in 1..4 {
        let way = Vec3::Z * step as f32;
        second.get::<Transform>(map[&orc]).translation = way;
        others.iter().for_each(|&other| second.get::<Transform>(other).translation.z = -way.z);
        second.step();
        let now = arrows.map(|(id, _)| stuck_at(&mut second, pool, id));
        assert_at(now[0].unwrap(), arrows[0].1 + way);
        assert_at(now[1].unwrap(), arrows[1].1 + way + Vec3::Z * 2.0);
        assert_eq!(now[2], None);
        late.iter()
            .for_each(|&(id, at)| assert_at(stuck_at(&mut second, pool, id).unwrap(), at - way));
    }
    let fallen = second.get::<Projectiles>(pool).get(arrows[2].0).unwrap().position;
    assert_at(fallen.with_y(0.0), Vec3::X * 9.0);

    second.entity(map[&orc]).despawn();
    second.step();
    assert!(arrows.iter().all(|&(id, _)| stuck_at(&mut second, pool, id).is_none()));
    assert!(late.iter().all(|&(id, _)| stuck_at(&mut second, pool, id).is_some()));
}

#[test]
fn what_is_in_or_on_a_wall_or_a_body_stays_there_in_another_app() {
    for (mut first, mut second) in games().zip(games()) {
        let bodies = [(0.0, Body::Fixed), (5.0, Body::Kinematic)];
        let build = |game: &mut Game, (x, body)| {
            game.solid(
                SharedShape::cuboid(1.0, 0.5, 1.0),
                Transform::from_xyz(x, 0.0, 0.0),
                Some(body),
            )
        };
        let old = bodies.map(|body| build(&mut first, body));
        let [arrows, grenades] = [(); 2].map(|()| first.spawn(quiver()));
        let bounce = Response::Bounce { restitution: 0.0, friction: 1.0 };
        first.entity(grenades).insert(quiver().responding(move |_, _| bounce));
        first.step();
        for (x, _) in bodies {
            let shot = Shot::new(Vec3::new(x, 0.6, 0.5), Vec3::ZERO, Round::by(grenades));
            first.get::<Projectiles>(grenades).fire(shot).unwrap();
        }
        let stuck = bodies.map(|(x, _)| stick(&mut first, arrows, Vec3::X * x));
        (0..8).for_each(|_| first.step());

        let new = [1, 0].map(|index| build(&mut second, bodies[index]));
        let mut map = EntityHashMap::from([(old[0], new[1]), (old[1], new[0])]);
        let [arrows, _] = [arrows, grenades].map(|pool| {
            let mut pool = first.get::<Projectiles>(pool).clone();
            Component::map_entities(&mut pool, &mut map);
            second.spawn(pool)
        });
        (0..3).for_each(|_| second.step());
        assert_eq!(second.messages::<BulletMessage>().len(), 0);
        stuck
            .iter()
            .for_each(|&(id, at)| assert_at(stuck_at(&mut second, arrows, id).unwrap(), at));
    }
}
