//! Each system, beside the same calls on a plain `Scene`.

use bevy::prelude::*;
use bevy_hitsense::prelude::*;
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Material, Response, Shot};
use hitsense::gun::{Gun, GunSettings};
use hitsense::melee::{Outcome, Role, Swing};
use hitsense::overlap::{Change, OverlapTracker};
use hitsense::vision::{self, BodyPoint, Crowd, Noise, Occluder, Target, Vision};
use hitsense::{Eye, Pose, Scene};

use crate::kit::{Body, Game, Physics, STEP, assert_at, ball, games, sword};

/// Spawns a wall in a game, and the same in a scene.
fn wall(game: &mut Game, scene: &mut Scene<Entity>, half: Vec3, center: Vec3) -> Entity {
    let entity = game.wall(half, center);
    scene
        .insert(SharedShape::cuboid(half.x, half.y, half.z), Pose::from_translation(center), entity)
        .unwrap();
    entity
}

#[test]
fn a_swing_strikes_a_runner_and_stops_at_a_wall() {
    for mut game in games() {
        let (mut scene, runner) =
            (Scene::new(), |step: f32| Vec3::new(0.8, 4.0 * step - 2.0, -0.8));
        let wall = wall(&mut game, &mut scene, Vec3::new(0.1, 2.0, 2.0), Vec3::X * -1.0);
        let orc = game.spawn(ball(0.2, runner(0.0)));
        let hitbox =
            scene.insert(SharedShape::ball(0.2), Pose::from_translation(runner(0.0)), orc).unwrap();
        let knight = game.spawn(ball(0.3, Vec3::ZERO));
        let weapon = game.spawn((sword(), ChildOf(knight)));
        let mut swing =
            Swing::new(Weapon::blade(Vec3::ZERO, Vec3::X * 1.5, 0.01).unwrap(), default()).unwrap();
        swing.begin(Pose::IDENTITY).unwrap();
        game.step();

        let (mut expected, mut events, mut got) = (Vec::new(), Vec::new(), Vec::new());
        for step in [1.0, 2.0] {
            game.get::<Transform>(orc).translation = runner(step);
            game.get::<Transform>(weapon).rotation = Quat::from_rotation_y(1.5 * step);
            game.step();
            got.extend(game.messages::<MeleeMessage>());
            scene.begin_step();
            scene.move_to(hitbox, Pose::from_translation(runner(step))).unwrap();
            swing.move_to(Pose::rotation(Vec3::Y * 1.5 * step)).unwrap();
            swing
                .step(
                    &scene,
                    STEP,
                    |id| if id == hitbox { Role::Target(orc) } else { Role::Blocker },
                    &mut events,
                )
                .unwrap();
            expected.append(&mut events);
        }
        assert_eq!((got.len(), expected.len()), (2, 2));
        assert_eq!((got[0].weapon, got[0].wielder, got[0].struck), (weapon, knight, Some(orc)));
        assert!(
            matches!(got[1].event.kind, Outcome::Blocked { collider } if collider.entity == wall)
        );
        for (got, expected) in got.iter().zip(expected) {
            assert_at(got.event.point, expected.point);
            assert!((got.event.fraction - expected.fraction).abs() < 1e-4);
        }
        assert!(!game.get::<MeleeWeapon>(weapon).is_swinging());
    }
}

#[test]
fn a_running_wielders_blade_keeps_to_its_arc() {
    // Halfway through the step the tip is here. The screw between the two poses passes 0.2 m inside it.
    let tip = Vec3::NEG_Z * 0.4 + Quat::from_rotation_y(1.2) * Vec3::X * 1.5;
    for (beyond, strikes) in [(0.02, 1), (0.05, 0)] {
        let mut game = Game::new(Physics::None);
        let knight = game.spawn(Owner);
        let weapon = game.spawn((sword(), ChildOf(knight)));
        let way = Quat::from_rotation_y(1.2) * Vec3::X * 1.5 * 2.4;
        let outward = (Vec3::Y.cross(way) + Vec3::NEG_Z * 0.8).cross(Vec3::Y).normalize();
        game.spawn(ball(0.025, tip + outward * beyond));
        game.step();
        game.get::<Transform>(knight).translation.z = -0.8;
        game.get::<Transform>(weapon).rotate_y(2.4);
        game.step();
        assert_eq!(game.messages::<MeleeMessage>().len(), strikes, "{beyond} m beyond the tip");
    }
}

#[test]
fn two_swords_parry_and_a_shield_blocks() {
    let mut game = Game::new(Physics::None);
    let one = game.spawn(sword());
    let other = game.spawn((
        sword(),
        Transform::from_xyz(0.7, -0.5, -0.7).with_rotation(Quat::from_rotation_z(1.5)),
    ));
    game.step();
    game.get::<Transform>(one).rotate_y(1.5);
    game.step();
    let parries =
        game.messages::<MeleeMessage>().into_iter().map(|blow| (blow.weapon, blow.parried_by));
    let parries = Vec::from_iter(parries);
    assert!(
        parries.len() == 2
            && parries.contains(&(one, Some(other)))
            && parries.contains(&(other, Some(one)))
    );

    game.spawn((ball(0.2, Vec3::NEG_X), Substance::default().stops_blades(true)));
    game.get::<MeleeWeapon>(one).begin();
    game.get::<Transform>(one).rotate_y(2.0);
    game.step();
    assert!(
        matches!(game.messages::<MeleeMessage>()[..], [blow] if matches!(blow.event.kind, Outcome::Blocked { .. }))
    );
}

#[test]
fn a_moving_gun_fires_through_a_plank_and_never_hits_its_shooter() {
    for mut game in games() {
        let (mut scene, wood) =
            (Scene::new(), Response::Pierce(Material::default().loss_per_metre(100.0)));
        let plank = wall(&mut game, &mut scene, Vec3::new(9.0, 2.0, 0.05), Vec3::Z * -5.0);
        wall(&mut game, &mut scene, Vec3::new(9.0, 2.0, 0.5), Vec3::Z * -20.0);
        game.entity(plank).insert(Substance::default().bullets(wood));
        let (round, rifle) = (
            BulletSettings::default().gravity(Vec3::Y * -9.81),
            GunSettings::default().rounds_per_minute(1400.0),
        );
        let (pool, shooter) = (
            game.spawn(Projectiles::new(round.clone()).unwrap()),
            game.spawn(ball(0.5, Vec3::ZERO)),
        );
        let firearm =
            game.spawn((Firearm::new(rifle.clone(), pool, 200.0).unwrap(), ChildOf(shooter)));
        game.step();
        game.get::<Firearm>(firearm).set_trigger(true);

        let (mut gun, mut bullets) = (Gun::new(rifle).unwrap(), BulletPool::new(round).unwrap());
        let (mut shots, mut events, mut impacts) = (Vec::new(), Vec::new(), 0);
        for step in 0..10 {
            game.get::<Transform>(shooter).translation.x += 0.5;
            game.step();
            gun.step(true, STEP, &mut shots).unwrap();
            for shot in &shots {
                let muzzle = Vec3::X * 0.5 * (step as f32 + shot.fraction);
                bullets.fire(Shot::new(muzzle, Vec3::Z * -200.0, ()).at(shot.fraction)).unwrap();
            }
            let answer = |id| if scene.data(id) == Some(&plank) { wood } else { Response::Stop };
            bullets
                .step(&scene, STEP, |_, _| true, |impact| answer(impact.hit.id), &mut events)
                .unwrap();

            assert_eq!(
                Vec::from_iter(game.messages::<GunMessage>().iter().map(|shot| shot.event)),
                shots
            );
            let got = game.messages::<BulletMessage>();
            assert_eq!(got.len(), events.len());
            for (got, expected) in got.iter().zip(&events) {
                assert_eq!(
                    (got.event.payload.shooter, got.event.payload.firearm),
                    (shooter, Some(firearm))
                );
                if let (Happening::Impact { hit, .. }, Happening::Impact { hit: right, .. }) =
                    (got.event.kind, expected.kind)
                {
                    assert_eq!(Some(&hit.id.entity), scene.data(right.id));
                    assert_at(hit.point, right.point);
                    impacts += 1;
                }
            }
        }
        assert!(impacts > 20, "only {impacts} impacts");
    }
}

#[test]
fn a_tap_fires_and_a_barrel_through_a_wall_hits_it() {
    let mut game = Game::new(Physics::None);
    let wall = game.wall(Vec3::new(1.0, 1.0, 0.05), Vec3::Z * 0.3);
    let pool = game.spawn(Projectiles::new(default()).unwrap());
    let mut pistol = Firearm::new(default(), pool, 100.0).unwrap();
    pistol.barrel = 0.6;
    pistol.set_trigger(true);
    pistol.set_trigger(false);
    game.spawn(pistol);
    game.step();
    assert!(matches!(&game.messages::<BulletMessage>()[..], [BulletMessage { event, .. }]
        if matches!(event.kind, Happening::Impact { hit, .. } if hit.id.entity == wall)));
    game.messages::<GunMessage>();
    (0..5).for_each(|_| game.step());
    assert!(game.messages::<GunMessage>().is_empty());
}

#[test]
fn a_guard_hears_through_a_wall_and_then_sees_through_smoke() {
    for mut game in games() {
        let (mut scene, vision) = (Scene::new(), Vision::new(default()).unwrap());
        wall(&mut game, &mut scene, Vec3::new(1.0, 2.0, 0.1), Vec3::Z * -3.0);
        let smoke = wall(&mut game, &mut scene, Vec3::new(9.0, 2.0, 0.5), Vec3::Z * -5.0);
        game.entity(smoke).insert(Substance::smoke(0.3));
        let guard = game.spawn((ball(0.3, Vec3::ZERO), children![Senses::new(vision.clone())]));
        let thief = game.spawn((Perceivable::new([Vec3::ZERO]), ball(0.3, Vec3::Z * -8.0)));
        game.step();

        let observers =
            [vision::Observer::new(guard, Eye::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y), &vision)];
        let (mut crowd, mut events, mut count) = (Crowd::new(default()).unwrap(), Vec::new(), 0);
        for step in 0..40 {
            let place = Vec3::new(0.15 * step as f32, 0.0, -8.0);
            let noises = Vec::from_iter((step == 1).then(|| Noise::new(thief, place, 9.0)));
            noises
                .iter()
                .for_each(|&noise| _ = game.app.world_mut().write_message(NoiseMessage(noise)));
            game.get::<Transform>(thief).translation = place;
            game.step();

            let is_smoke = |id| scene.data(id) == Some(&smoke);
            let mut expected = Vec::new();
            crowd
                .hear(
                    &scene,
                    &observers,
                    &noises,
                    |id| Occluder::Passes(if is_smoke(id) { 1.0 } else { 0.3 }),
                    &mut expected,
                )
                .unwrap();
            let (body, dims) = ([BodyPoint::new(place, 1.0)], |id| {
                if is_smoke(id) { Occluder::Absorbs(0.3) } else { Occluder::Opaque }
            });
            crowd
                .step(&scene, &observers, &[Target::new(thief, &body)], STEP, dims, &mut events)
                .unwrap();
            expected.append(&mut events);
            assert_eq!(
                Vec::from_iter(game.messages::<AwarenessMessage>().iter().map(|change| change.0)),
                expected
            );
            count += expected.len();
        }
        assert!(count >= 3, "only {count} changes");
        let known = |game: &Game| {
            game.app.world().resource::<Perception>().awareness(guard, thief)?.last_known()
        };
        assert_at(known(&game).unwrap().velocity, Vec3::X * 0.15 / STEP);
        game.entity(thief).despawn();
        assert_eq!(known(&game), None);
    }
}

#[test]
fn a_trigger_notices_a_dash_through_it() {
    for mut game in games() {
        let (mut scene, laser) = (Scene::new(), SharedShape::cuboid(0.01, 1.0, 1.0));
        let trigger = game.spawn((
            TriggerVolume::new(laser.clone()).unwrap(),
            Transform::from_xyz(5.0, 0.0, 0.0),
        ));
        scene.insert(laser, Pose::translation(5.0, 0.0, 0.0), ()).unwrap();
        game.wall(Vec3::splat(0.5), Vec3::new(5.0, 1.2, 0.0));
        let runner = match game.physics {
            Physics::None => game.spawn(ball(0.3, Vec3::ZERO)),
            #[allow(unreachable_patterns, reason = "each engine is a feature")]
            _ => game.solid(SharedShape::ball(0.3), Transform::IDENTITY, Some(Body::Kinematic)),
        };
        game.entity(runner).insert(Owner);
        let body = scene.insert(SharedShape::ball(0.3), Pose::IDENTITY, ()).unwrap();
        game.step();
        game.set_velocity(runner, Vec3::X * 2.0 / STEP, Vec3::ZERO);

        let (mut tracker, mut expected, mut count) = (OverlapTracker::new(), Vec::new(), 0);
        for _ in 0..5 {
            game.step();
            scene.begin_step();
            scene
                .move_to(body, Pose::from_translation(game.get::<Transform>(runner).translation))
                .unwrap();
            tracker.step(&scene, |_, _| true, &mut expected).unwrap();
            let got = game.messages::<TriggerMessage>();
            assert_eq!(got.len(), expected.len());
            for (got, expected) in got.iter().zip(&expected) {
                assert_eq!((got.trigger, got.owner, got.kind), (trigger, runner, expected.kind));
                assert!((got.fraction - expected.fraction).abs() < 1e-4);
            }
            count += got.len();
        }
        assert_eq!(count, 2);
    }
}

#[test]
fn an_owner_is_in_a_trigger_once_until_they_are_despawned() {
    let mut game = Game::new(Physics::None);
    game.spawn(TriggerVolume::new(SharedShape::ball(2.0)).unwrap());
    let mut picky = TriggerVolume::new(SharedShape::ball(2.0)).unwrap();
    picky.mask = 2;
    game.spawn(picky);
    let orc = game.spawn((Owner, children![ball(0.2, Vec3::X), ball(0.2, Vec3::NEG_X)]));
    let changes = |game: &mut Game| {
        game.step();
        Vec::from_iter(
            game.messages::<TriggerMessage>().iter().map(|change| (change.owner, change.kind)),
        )
    };
    assert_eq!(changes(&mut game), [(orc, Change::Began)]);
    game.get::<Transform>(orc).translation.x = 2.0;
    assert_eq!(changes(&mut game), []);
    game.entity(orc).despawn();
    assert_eq!(changes(&mut game), [(orc, Change::Ended)]);
}
