//! Each problem gets one line in the log, and spoils nothing else.

use bevy::prelude::*;
use bevy_hitsense::prelude::*;
use hitsense::vision::{Noise, Vision};

use crate::following::{rig, skeleton};
use crate::kit::{Body, Game, Physics, STEP, ball, down, engines, sword};

#[track_caller]
fn assert_one_line(game: &mut Game, words: &[&str]) {
    let lines = game.warnings(5);
    assert!(lines.len() == 1 && words.iter().all(|word| lines[0].contains(word)), "{lines:#?}");
}

#[test]
fn a_bad_transform_is_named_once_and_all_below_it_waits() {
    let bad = [
        Transform::from_xyz(f32::NAN, 0.0, 0.0),
        Transform::from_xyz(1e30, 0.0, 0.0),
        Transform::from_rotation(Quat::NAN),
    ];
    for bad in bad {
        let mut game = Game::new(Physics::None);
        let [root, arm, hand] = skeleton(&mut game);
        let (pool, vision) =
            (game.spawn(Projectiles::new(default()).unwrap()), Vision::new(default()).unwrap());
        let mut gun = Firearm::new(default(), pool, 9.0).unwrap();
        gun.set_trigger(true);
        game.entity(hand).insert((
            sword(),
            gun,
            Senses::new(vision.clone()),
            TriggerVolume::new(SharedShape::ball(0.1)).unwrap(),
        ));
        game.entity(root).insert((
            Name::new("orc"),
            HitboxRig::new(rig(0.1), [arm, hand]),
            Perceivable::new([Vec3::ZERO]),
        ));
        let guard = game.spawn((Senses::new(vision), Transform::from_xyz(0.0, 9.0, 0.0)));
        let thief =
            game.spawn((Perceivable::new([Vec3::ZERO]), Transform::from_xyz(0.0, 9.0, -3.0)));
        game.step();

        let good = std::mem::replace(&mut *game.get::<Transform>(root), bad);
        assert_one_line(&mut game, &["(orc)", "transform"]);
        assert!(game.cast(down(Vec3::X * 4.0)).is_some(), "its hitboxes stay");
        assert!(game.app.world().resource::<Perception>().sight(guard, thief).seen);

        *game.get::<Transform>(root) = good.with_translation(Vec3::Z * 7.0);
        assert_eq!(game.warnings(1), [""; 0]);
        assert!(game.cast(down(Vec3::new(4.0, 0.0, 7.0)).during(0.0..0.0)).is_some());
    }
}

#[test]
fn a_despawned_owner_is_named_once_and_their_things_do_nothing() {
    let mut game = Game::new(Physics::None);
    let knight = game.spawn(Owner);
    game.spawn((Name::new("axe"), OwnedBy(knight), sword(), ball(0.2, Vec3::ZERO)));
    game.step();
    game.entity(knight).despawn();
    game.spawn(ball(0.2, Vec3::X));
    assert_one_line(&mut game, &["(axe)", &format!("owner {knight} has been despawned")]);
    assert!(game.cast(down(Vec3::ZERO)).is_none() && game.messages::<MeleeMessage>().is_empty());
}

#[test]
fn a_missing_pool_bone_or_name_is_named_once() {
    let mut game = Game::new(Physics::None);
    let pool = game.spawn(Transform::IDENTITY);
    game.spawn(Firearm::new(default(), pool, 9.0).unwrap());
    assert_one_line(&mut game, &["cannot fire", "has no Projectiles"]);

    let [root, arm, _] = skeleton(&mut game);
    game.entity(root).insert(HitboxRig::new(rig(0.1), [arm]));
    assert_one_line(&mut game, &["cannot be posed", "the number of bones is 1"]);
    game.entity(root).insert(HitboxRig::named(rig(0.1), ["arm", "hnad"]));
    assert_one_line(&mut game, &["named \"hnad\""]);
}

#[test]
fn a_bad_noise_does_not_silence_a_good_one() {
    let mut game = Game::new(Physics::None);
    game.spawn(Senses::new(Vision::new(default()).unwrap()));
    let (ghost, thief) = (game.spawn(Owner), game.spawn(Owner));
    for noise in [Noise::new(ghost, Vec3::NAN, 1.0), Noise::new(thief, Vec3::Z, 1.0)] {
        game.app.world_mut().write_message(NoiseMessage(noise));
    }
    let lines = game.warnings(1);
    assert!(lines.len() == 1 && lines[0].contains(&format!("{ghost} is not heard")), "{lines:?}");
    assert_eq!(
        game.messages::<AwarenessMessage>().first().map(|change| change.target),
        Some(thief)
    );
}

#[test]
fn a_bad_target_or_observer_is_named_and_blinds_nobody_else() {
    let mut game = Game::new(Physics::None);
    let senses = Senses::new(Vision::new(default()).unwrap());
    let person = |name, x| {
        (Name::new(name), Perceivable::new([Vec3::ZERO]), Transform::from_xyz(x, 0.0, -3.0))
    };
    let (guard, sentry) = (game.spawn(senses.clone()), game.spawn((Name::new("sentry"), senses)));
    let (thief, ghost) = (game.spawn(person("thief", 0.0)), game.spawn(person("ghost", 0.5)));
    let sees =
        |game: &Game, one, other| game.app.world().resource::<Perception>().sight(one, other).seen;

    game.get::<Perceivable>(ghost).visibility = -0.01;
    assert_one_line(&mut game, &["(ghost) cannot be seen", "visibility"]);
    game.get::<Senses>(sentry).hearing_threshold = f32::NAN;
    assert_one_line(&mut game, &["(sentry) senses nothing"]);
    assert!(sees(&game, guard, thief) && !sees(&game, guard, ghost));
    game.get::<Perceivable>(ghost).visibility = 1.0;
    game.step();
    assert!(sees(&game, guard, ghost));
}

#[test]
fn an_app_with_no_other_plugin_updates() {
    let mut app = App::new();
    let owner = app.add_plugins(HitsensePlugin::default()).world_mut().spawn(Owner).id();
    app.update();
    assert!(app.world().entity(owner).contains::<Place>());
}

#[test]
fn a_rig_that_is_buried_in_its_carrier_is_named() {
    for mut game in engines() {
        let body = game.solid(SharedShape::ball(9.0), Transform::IDENTITY, Some(Body::Kinematic));
        let [model, arm, hand] = skeleton(&mut game);
        game.entity(model).insert((ChildOf(body), HitboxRig::new(rig(0.1), [arm, hand])));
        assert_one_line(&mut game, &["nothing can reach", &format!("collider {body}")]);
    }
}

#[test]
fn a_component_on_the_wrong_entity_is_named() {
    let mut game = Game::new(Physics::None);
    let guard = game.spawn((Owner, Lag(0.1)));
    game.entity(guard).insert(WarningShots::new(guard));
    assert_one_line(&mut game, &[&format!("{guard} has WarningShots"), "Firearm"]);
    game.spawn(SmoothBullets::default());
    assert_one_line(&mut game, &["has SmoothBullets", "Projectiles"]);
    game.spawn((Lag(0.1), ChildOf(guard)));
    assert_one_line(&mut game, &["has a Lag", &format!("which is {guard}")]);
    game.spawn((TriggerVolume::new(SharedShape::ball(1.0)).unwrap(), Substance::smoke(1.0)));
    assert_one_line(&mut game, &["has a Substance", "Obstacle"]);
}

#[test]
fn a_search_for_a_bone_ends_in_a_cycle_of_parents() {
    // Bevy's own propagation of transforms is left out, since it is not what is tested.
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, HitsensePlugin::default()));
    let mut game = Game::of(app, Physics::None, STEP);
    let step = std::time::Duration::from_secs_f32(STEP);
    game.app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(step));
    let [root, _, hand] = skeleton(&mut game);
    game.entity(root).insert((ChildOf(hand), HitboxRig::named(rig(0.1), ["arm", "tail"])));
    assert!(game.warnings(2).iter().any(|line| line.contains("is named \"tail\"")));
}
