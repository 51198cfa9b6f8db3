//! Rollbacks, seeds and lag.

use bevy::prelude::*;
use bevy_hitsense::prelude::*;
use hitsense::Angle;
use hitsense::bullet::{BulletSettings, Happening, Response, Shot};
use hitsense::gun::GunSettings;
use hitsense::vision::Vision;

use crate::following::{rig, skeleton};
use crate::kit::{Body, Game, Physics, STEP, assert_at, ball, games, sword};

fn shotgun(game: &mut Game, seed: u64) -> Firearm {
    let settings =
        GunSettings::default().rounds_per_minute(500.0).spread_half_angle(Angle::degrees(4.0));
    let pool = game.spawn(Projectiles::new(BulletSettings::default().life(1.0)).unwrap());
    let mut gun = Firearm::new(settings.pellets(3), pool, 40.0).unwrap();
    gun.seed = seed;
    gun.set_trigger(true);
    gun
}

/// Every message of the last step.
fn story(game: &mut Game) -> [Vec<String>; 5] {
    fn told<M: Message + std::fmt::Debug>(game: &mut Game) -> Vec<String> {
        game.messages::<M>().iter().map(|message| format!("{message:?}")).collect()
    }
    [
        told::<MeleeMessage>(game),
        told::<GunMessage>(game),
        told::<BulletMessage>(game),
        told::<AwarenessMessage>(game),
        told::<TriggerMessage>(game),
    ]
}

#[test]
fn restoring_the_components_of_any_step_replays_the_same_messages() {
    for mut game in games() {
        game.wall(Vec3::new(20.0, 9.0, 0.5), Vec3::Z * -12.0);
        let cart = game.solid(
            SharedShape::cuboid(0.6, 2.0, 0.1),
            Transform::IDENTITY,
            Some(Body::Kinematic),
        );
        let [orc, arm, hand] = skeleton(&mut game);
        game.entity(orc)
            .insert((HitboxRig::new(rig(0.2), [arm, hand]), Perceivable::new([Vec3::X])));
        let gun = shotgun(&mut game, 7);
        let knight =
            game.spawn((Owner, children![gun, Senses::new(Vision::new(default()).unwrap())]));
        let blade = game.spawn((sword(), ChildOf(knight)));
        game.spawn((
            TriggerVolume::new(SharedShape::ball(0.5)).unwrap(),
            Transform::from_xyz(0.0, 0.0, -1.0),
        ));

        let play = |game: &mut Game, tick: u32| {
            let time = tick as f32 * STEP;
            game.get::<Transform>(orc).translation =
                Vec3::new(3.0 * (4.0 * time).sin() - 3.0, 0.0, -1.0);
            game.get::<Transform>(arm).rotation = Quat::from_rotation_z(0.3 * (9.0 * time).sin());
            game.get::<Transform>(cart).translation = Vec3::new((5.0 * time).cos(), 0.0, -6.0);
            game.get::<Transform>(blade).rotation = Quat::from_rotation_y(11.0 * time);
            if tick.is_multiple_of(5) {
                game.get::<MeleeWeapon>(blade).begin();
            }
            if tick == 21 {
                game.entity(orc).insert(Teleported);
            }
            game.step();
            story(game)
        };
        let (mut states, mut stories) = (Vec::new(), Vec::new());
        for tick in 0..40 {
            states.push(game.snapshot());
            stories.push(play(&mut game, tick));
        }
        assert!(
            (0..5).all(|kind| stories.iter().any(|it| !it[kind].is_empty())),
            "every system has a part"
        );
        for start in [30, 3, 17, 16, 24] {
            game.restore(&states[start]);
            for (tick, story) in stories.iter().enumerate().skip(start).take(8) {
                assert_eq!(play(&mut game, tick as u32), *story, "step {tick}, from {start}");
            }
        }
    }
}

fn impacts(game: &mut Game, steps: usize) -> Vec<(Option<Entity>, Vec3)> {
    let messages = Vec::from_iter((0..steps).flat_map(|_| {
        game.step();
        game.messages::<BulletMessage>()
    }));
    Vec::from_iter(messages.iter().filter_map(|message| match message.event.kind {
        Happening::Impact { hit, .. } => Some((hit.id.owner, hit.point)),
        _ => None,
    }))
}

#[test]
fn a_detonation_that_waits_for_the_next_step_is_rolled_back() {
    let mut game = Game::new(Physics::None);
    let orc = game.spawn(ball(0.3, Vec3::ZERO));
    let empty = game.snapshot();
    game.spawn(TriggerVolume::new(SharedShape::ball(1.0)).unwrap());
    game.app.add_observer(
        move |_: On<Caused<TriggerMessage>>, mut mines: MessageWriter<Detonation>| {
            mines.write(Detonation::new(Explosive::new(3.0), Vec3::X, orc));
        },
    );
    game.step();
    let waiting = game.snapshot();
    for (state, blasts) in [(&empty, 0), (&waiting, 1), (&waiting, 1)] {
        game.restore(state);
        game.step();
        assert_eq!(game.messages::<BlastMessage>().len(), blasts);
    }
}

#[test]
fn a_late_shot_does_not_hurt_someone_who_has_respawned() {
    for (respawns, hits) in [(false, 1), (true, 0)] {
        let mut game = Game::new(Physics::None);
        let (orc, pool) = (
            game.spawn(ball(0.3, Vec3::Z * -9.0)),
            game.spawn(Projectiles::new(default()).unwrap()),
        );
        let mut rifle = Firearm::new(default(), pool, 900.0).unwrap();
        rifle.is_hitscan = true;
        let shooter = game.spawn((Owner, Lag(0.25), rifle));
        (0..9).for_each(|_| game.step());
        game.get::<Transform>(orc).translation.x = 50.0;
        if respawns {
            game.entity(orc).insert(Teleported);
        }
        game.get::<Firearm>(shooter).set_trigger(true);
        assert_eq!(impacts(&mut game, 1).len(), hits);
    }
}

#[test]
fn the_spread_is_the_seeds_alone() {
    let [plain, crowded, other] = [(0, 7), (3, 7), (0, 8)].map(|(strangers, seed)| {
        let mut game = Game::new(Physics::None);
        (0..strangers).for_each(|_| _ = game.spawn(Owner));
        game.wall(Vec3::new(9.0, 9.0, 0.5), Vec3::Z * -20.0);
        let gun = shotgun(&mut game, seed);
        game.spawn(gun);
        impacts(&mut game, 12)
    });
    assert!(plain.len() >= 6 && plain == crowded && plain != other);
}

/// Someone who runs along +X at 8 m/s, and is at x = 0 as step 10 ends. They are the engine's collider if there is one.
fn runner(game: &mut Game, z: f32) -> Entity {
    let start = Vec3::new(-80.0 * STEP, 0.0, z);
    let runner = match game.physics {
        Physics::None => game.spawn(ball(0.15, start)),
        #[allow(unreachable_patterns, reason = "each engine is a feature")]
        _ => game.solid(
            SharedShape::ball(0.15),
            Transform::from_translation(start),
            Some(Body::Kinematic),
        ),
    };
    game.entity(runner).insert(Owner);
    game.set_velocity(runner, Vec3::X * 8.0, Vec3::ZERO);
    runner
}

#[test]
fn a_late_hitscan_shot_hits_what_its_shooter_saw() {
    for (lag, hits) in [(0.25, true), (0.0, false), (0.21, false), (0.29, false)] {
        for mut game in games() {
            let (runner, pool) =
                (runner(&mut game, -10.0), game.spawn(Projectiles::new(default()).unwrap()));
            let mut rifle = Firearm::new(default(), pool, 900.0).unwrap();
            rifle.is_hitscan = true;
            let shooter = game.spawn((
                Owner,
                Lag(lag),
                rifle,
                ball(0.3, Vec3::ZERO),
                AimAssist::new(0.01, 50.0),
            ));
            (0..13).for_each(|_| game.step());
            game.get::<Firearm>(shooter).set_trigger(true);
            let got = impacts(&mut game, 1);
            assert_eq!(
                (got.len(), game.get::<AimAssist>(shooter).targets().len()),
                (hits.into(), hits.into()),
                "{lag}"
            );
            if hits {
                assert_eq!(got[0].0, Some(runner));
                assert_at(got[0].1, Vec3::Z * -9.85);
            }
        }
    }
}

#[test]
fn a_late_projectile_flies_through_the_past_and_goes_on_in_the_present() {
    for mut game in games() {
        let (runner, shooter) = (runner(&mut game, -5.0), game.spawn((Owner, Lag(0.25))));
        let mut pool = Projectiles::new(default()).unwrap();
        pool.response = Response::Pass;
        let pool = game.spawn(pool);
        (0..12).for_each(|_| game.step());
        // Its thrower sees step 8 end, and the runner is in its way an eighth of a second later.
        let shot = Shot::new(Vec3::ZERO, Vec3::Z * -40.0, Round::by(shooter));
        let id = game.get::<Projectiles>(pool).fire(shot).unwrap().id;
        assert!(matches!(impacts(&mut game, 1)[..], [(owner, _)] if owner == Some(runner)));
        assert_at(
            game.get::<Projectiles>(pool).get(id).unwrap().position,
            Vec3::Z * -40.0 * (0.25 + STEP),
        );
    }
}

#[test]
fn each_late_swing_meets_its_own_past_and_they_still_parry() {
    for mut game in games() {
        let runner = runner(&mut game, -1.0);
        let swords = [0.25, 0.125, 0.0].map(|lag| {
            let mut sword = sword();
            sword.cancel();
            sword.parries = false;
            game.spawn((
                Owner,
                Lag(lag),
                sword,
                Transform::from_xyz(0.0, 0.5, 0.0).looking_to(Vec3::NEG_X, Vec3::Y),
            ))
        });
        (0..13).for_each(|_| game.step());
        // Each blade lies along -Z, and drops to the runner's height as the step ends.
        for sword in swords {
            game.get::<MeleeWeapon>(sword).begin();
            game.get::<Transform>(sword).translation.y = 0.0;
        }
        game.step();
        let blows =
            Vec::from_iter(game.messages::<MeleeMessage>().iter().map(|it| (it.weapon, it.struck)));
        assert_eq!(blows, [(swords[0], Some(runner))]);

        for (sword, x) in [(swords[0], -0.5), (swords[1], 0.5)] {
            game.entity(sword).insert(Teleported).get_mut::<Transform>().unwrap().translation =
                Vec3::new(x, 5.0, 0.0);
        }
        game.step();
        for (sword, x) in [(swords[0], 0.5), (swords[1], -0.5)] {
            game.get::<MeleeWeapon>(sword).parries = true;
            game.get::<Transform>(sword).translation.x = x;
        }
        game.step();
        assert_eq!(
            game.messages::<MeleeMessage>().iter().filter(|it| it.parried_by.is_some()).count(),
            2
        );
    }
}

#[test]
fn a_lag_that_the_history_does_not_allow_is_named_once() {
    let mut game = Game::new(Physics::None);
    game.app.insert_resource(HitHistory::new(0.25));
    let (_, pool) = (runner(&mut game, -10.0), game.spawn(Projectiles::new(default()).unwrap()));
    let mut rifle = Firearm::new(default(), pool, 900.0).unwrap();
    rifle.is_hitscan = true;
    let shooter = game.spawn((Owner, Lag(3.0), rifle));
    game.spawn((Owner, Lag(f32::NAN), sword()));
    let lines = game.warnings(13);
    assert!(
        lines.len() == 2 && lines.iter().all(|line| line.contains("Lag that is cut short")),
        "{lines:?}"
    );
    game.get::<Firearm>(shooter).set_trigger(true);
    assert_eq!(impacts(&mut game, 1).len(), 1, "it counts as a quarter of a second");
}
