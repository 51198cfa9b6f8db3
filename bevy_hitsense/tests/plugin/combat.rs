//! What a game decides, and the systems that need no code of its own.

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_hitsense::prelude::*;
use hitsense::bullet::{BulletSettings, Happening, Impact, Response, Shot};
use hitsense::gun::{GunAction, GunSettings};
use hitsense::melee::{Outcome, Reaction};
use hitsense::vision::Occluder;
use hitsense::{Angle, Capsule};

use crate::kit::{Body, Game, Physics, STEP, assert_at, ball, down, engines, games, sword};

#[derive(Component)]
struct Armour(u32);

#[derive(SystemParam)]
struct Rules<'w, 's>(Query<'w, 's, &'static mut Armour>);

impl Rules<'_, '_> {
    /// Each hit that armour turns wears it by one.
    fn is_turned(&mut self, who: Option<Entity>) -> bool {
        let armour = who.and_then(|who| self.0.get_mut(who).ok()).filter(|armour| armour.0 > 0);
        armour.map(|mut armour| armour.0 -= 1).is_some()
    }
}

impl HitHooks for Rules<'_, '_> {
    fn blow(&mut self, blow: &MeleeMessage, usual: Reaction) -> Reaction {
        if self.is_turned(blow.struck) { Reaction::Stop } else { usual }
    }

    fn impact(&mut self, impact: &Impact<ColliderRef, Round>, usual: Response) -> Response {
        if self.is_turned(impact.hit.id.owner) { Response::Pass } else { usual }
    }
}

#[derive(Resource, Default)]
struct Seen(Vec<(&'static str, Entity)>);

fn note<E: EntityEvent>(what: &'static str) -> impl Fn(On<E>, ResMut<Seen>) {
    move |event, mut seen| seen.0.push((what, event.event_target()))
}

#[test]
fn hooks_decide_hits_by_the_games_components_and_observers_are_told() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, HitsensePlugin::default().with_hooks::<Rules>()));
    app.init_resource::<Seen>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP)));
    let mut game = Game::of(app, Physics::None, STEP);
    let [knight, squire] = [1.0, 2.0].map(|z| game.spawn(ball(0.2, Vec3::new(1.0, 0.0, -z))));
    game.entity(knight).insert(Armour(2)).observe(note::<Received<MeleeMessage>>("cut"));
    game.entity(squire)
        .observe(note::<Received<MeleeMessage>>("cut"))
        .observe(note::<Received<BulletMessage>>("shot"));
    let (orc, pool) = (game.spawn(sword()), game.spawn(Projectiles::new(default()).unwrap()));
    game.entity(orc).observe(note::<Caused<MeleeMessage>>("cuts"));
    game.step();
    game.get::<Transform>(orc).translation.z = -3.0;
    game.get::<Projectiles>(pool)
        .fire(Shot::new(Vec3::X, Vec3::Z * -99.0, Round::by(orc)))
        .unwrap();
    game.step();
    assert_eq!(
        game.app.world().resource::<Seen>().0,
        [("cuts", orc), ("cut", knight), ("shot", squire)]
    );
    assert_eq!(game.get::<Armour>(knight).0, 0);
    assert_at(game.get::<MeleeWeapon>(orc).stopped_at().unwrap().translation, Vec3::Z * -0.79);
}

#[test]
fn a_swing_is_swept_to_its_end_unless_it_is_cancelled() {
    for (finish, blows) in [(MeleeWeapon::end as fn(&mut MeleeWeapon), 1), (MeleeWeapon::cancel, 0)]
    {
        let mut game = Game::new(Physics::None);
        let blade = game.spawn(sword());
        _ = [1.0, 3.0].map(|z| game.spawn(ball(0.2, Vec3::new(1.0, 0.0, -z))));
        game.step();
        finish(&mut game.get(blade));
        assert!(!game.get::<MeleeWeapon>(blade).is_swinging());
        for z in [-2.0, -4.0] {
            game.get::<Transform>(blade).translation.z = z;
            game.step();
        }
        assert_eq!(game.messages::<MeleeMessage>().len(), blows);
    }
}

#[test]
fn a_flail_scrapes_a_wall_and_its_head_strikes_on_its_own_way() {
    for mut game in games() {
        let wall = game.wall(Vec3::new(0.2, 0.2, 0.01), Vec3::new(0.5, 0.0, -1.0));
        let orc = game.spawn(ball(0.1, Vec3::new(2.0, 1.5, -1.5)));
        let parts =
            [Capsule::new(Vec3::ZERO, Vec3::X, 0.02), Capsule::new(Vec3::ZERO, Vec3::ZERO, 0.1)];
        let (mut flail, head) = (
            MeleeWeapon::new(Weapon::new(parts).unwrap(), default()).unwrap(),
            game.spawn(Transform::from_xyz(2.0, 0.0, 0.0)),
        );
        (flail.scrapes, flail.joints) = (true, vec![(1, head)]);
        flail.begin();
        let flail = game.spawn(flail);
        game.step();
        game.get::<Transform>(flail).translation.z = -2.0;
        game.get::<Transform>(head).translation = Vec3::new(2.0, 2.0, -2.0);
        game.step();
        let [scrape, blow] = game.messages::<MeleeMessage>()[..] else { panic!("two contacts") };
        assert!(
            matches!(scrape.event.kind, Outcome::Scraped { collider, .. } if collider.entity == wall)
        );
        assert_eq!((blow.struck, blow.event.weapon_part), (Some(orc), 1));
    }
}

#[test]
fn a_substance_holds_for_all_that_is_below_it() {
    for mut game in games() {
        let [glass, leaves] =
            [0.9, 0.4].map(|share| Substance::default().sight(Occluder::Passes(share)));
        let body = game.solid(SharedShape::ball(0.2), Transform::IDENTITY, Some(Body::Fixed));
        let parts = [1.0, 2.0]
            .map(|x| game.solid(SharedShape::ball(0.2), Transform::from_xyz(x, 0.0, 0.0), None));
        game.entity(body).insert(glass).add_children(&parts);
        game.entity(parts[0]).insert(Substance::default().stops_blades(false));
        game.entity(parts[1]).insert(leaves);
        let ghost = game.spawn((Owner, glass));
        game.spawn((ball(0.2, Vec3::X * 3.0), OwnedBy(ghost)));
        game.step();
        let ids = [1.0, 2.0, 3.0].map(|x| game.cast(down(Vec3::X * x)).unwrap().id);
        assert_eq!(
            game.ask(move |world| ids.map(|id| world.occluder(id))),
            [0.9, 0.4, 0.9].map(Occluder::Passes)
        );
    }
}

#[test]
fn a_grenade_bounces_off_what_a_bullet_pierces() {
    let mut game = Game::new(Physics::None);
    let plank = game.wall(Vec3::new(9.0, 9.0, 0.05), Vec3::NEG_Z);
    game.entity(plank).insert(Substance::default().bullets(Response::Pierce(default())));
    let mut pool = Projectiles::new(default()).unwrap();
    pool.response = Response::Bounce { restitution: 0.5, friction: 0.0 };
    let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::Z * -12.0, Round::by(plank))).unwrap().id;
    let pool = game.spawn(pool);
    (0..2).for_each(|_| game.step());
    assert_at(game.get::<Projectiles>(pool).get(id).unwrap().velocity, Vec3::Z * 6.0);
}

#[test]
fn a_shield_does_not_take_the_place_of_its_bearers_body() {
    for mut game in engines() {
        let orc = game.solid(SharedShape::ball(0.4), Transform::IDENTITY, Some(Body::Kinematic));
        let shield = game.spawn((ball(0.2, Vec3::X), Substance::default().stops_blades(true)));
        game.entity(orc).insert(Owner).add_child(shield);
        (0..2).for_each(|_| game.step());
        assert_eq!(
            [0.0, 1.0].map(|x| game.cast(down(Vec3::X * x)).unwrap().id.entity),
            [orc, shield]
        );
    }
}

#[test]
fn a_sensor_with_a_substance_dims_sight_and_stops_nothing() {
    for (mut game, body) in
        [Some(Body::Fixed), None].into_iter().flat_map(|body| engines().map(move |it| (it, body)))
    {
        let cloud = game.solid(SharedShape::ball(1.0), Transform::IDENTITY, body);
        game.make_sensor(cloud);
        game.entity(cloud).insert(Substance::default().sight(Occluder::Absorbs(0.5)));
        let mut pool = Projectiles::new(default()).unwrap();
        game.step();
        pool.fire(Shot::new(Vec3::X * -3.0, Vec3::X * 99.0, Round::by(cloud))).unwrap();
        let pool = game.spawn(pool);
        game.step();
        let id = game.cast(down(Vec3::ZERO)).unwrap().id;
        assert_eq!(
            (game.ask(move |world| world.occluder(id)), game.get::<Projectiles>(pool).len()),
            (Occluder::Absorbs(0.5), 1)
        );
    }
}

#[test]
fn a_rocket_catches_people_and_props_through_smoke_but_not_through_glass() {
    for mut game in games() {
        game.wall(Vec3::new(9.0, 0.5, 9.0), Vec3::Y * -0.5);
        let [smoke, glass] = [1.0, -1.0].map(|x| game.wall(Vec3::new(0.1, 9.0, 9.0), Vec3::X * x));
        game.make_sensor(smoke);
        game.entity(smoke).insert(Substance::smoke(9.0));
        game.entity(glass).insert(Substance::default().sight(Occluder::Passes(1.0)));
        let [open, _] = [3.0, -3.0].map(|x| game.spawn(ball(0.4, Vec3::new(x, 1.0, 0.0))));
        let mut expected = vec![open];
        if game.physics != Physics::None {
            let prop = game.solid(
                SharedShape::cuboid(0.3, 0.3, 0.3),
                Transform::from_xyz(0.0, 0.3, 2.0),
                Some(Body::Dynamic),
            );
            let lid = game.solid(SharedShape::ball(0.1), Transform::from_xyz(0.0, 0.35, 0.0), None);
            game.entity(lid).insert(ChildOf(prop));
            expected.insert(0, prop);
        }
        let pool = game.spawn((Projectiles::new(default()).unwrap(), Explosive::new(5.0)));
        game.step();
        game.get::<Projectiles>(pool)
            .fire(Shot::new(Vec3::Y, Vec3::Y * -99.0, Round::by(pool)))
            .unwrap();
        game.step();
        let blasts = game.messages::<BlastMessage>();
        assert_eq!(Vec::from_iter(blasts.iter().map(|blast| blast.caught.who)), expected);
        assert!(matches!(game.messages::<ExplosionMessage>()[..], [bang] if bang.by == pool));
        let last = blasts.last().unwrap();
        assert!(
            (last.strength() - (1.0 - (10f32.sqrt() - 0.4) / 5.0)).abs() < 0.01
                && last.caught.direction.x > 0.9
        );

        game.app.world_mut().write_message(Detonation::new(
            Explosive::new(f32::NAN),
            Vec3::Y,
            open,
        ));
        game.app.world_mut().write_message(Detonation::new(
            Explosive::new(1.0),
            Vec3::new(4.0, 1.0, 0.0),
            pool,
        ));
        assert_eq!((game.warnings(1).len(), game.messages::<BlastMessage>().len()), (1, 1));
    }
}

#[test]
fn warning_shots_land_near_a_runner_and_never_hit_anyone() {
    for mut game in games() {
        game.wall(Vec3::new(40.0, 0.5, 40.0), Vec3::Y * -1.5);
        let person = |x, z| {
            (
                HitboxShape::new(SharedShape::capsule_y(0.6, 0.4)).unwrap(),
                Transform::from_xyz(x, 0.0, z),
            )
        };
        let (player, _) = (game.spawn(person(-4.0, -12.0)), game.spawn(person(0.0, -9.0)));
        let pool = game
            .spawn(Projectiles::new(BulletSettings::default().gravity(Vec3::Y * -9.81)).unwrap());
        let mut gun = Firearm::new(
            GunSettings::default().spread_half_angle(Angle::degrees(0.5)),
            pool,
            200.0,
        )
        .unwrap();
        gun.set_trigger(true);
        game.step();
        game.spawn((
            gun,
            WarningShots::new(player),
            Transform::from_xyz(0.0, 1.0, 0.0).looking_to(Vec3::Z, Vec3::Y),
        ));
        let mut near = 0;
        for _ in 0..32 {
            game.get::<Transform>(player).translation.x += 4.0 * STEP;
            game.step();
            for message in game.messages::<BulletMessage>() {
                let Happening::Impact { hit, .. } = message.event.kind else { continue };
                assert_eq!(hit.id.owner, None);
                near += usize::from(
                    hit.point.distance(game.get::<Transform>(player).translation) < 4.5,
                );
            }
        }
        assert!(near >= 15, "only {near} landed near");
    }
}

#[test]
fn a_round_that_has_no_safe_shot_stays_in_the_gun() {
    let mut game = Game::new(Physics::None);
    let (player, pool) =
        (game.spawn(ball(0.5, Vec3::Z * -0.6)), game.spawn(Projectiles::new(default()).unwrap()));
    let mut gun = Firearm::new(default(), pool, 200.0).unwrap();
    gun.set_trigger(true);
    let gun = game.spawn((gun, WarningShots::new(player)));
    game.step();
    assert!(game.messages::<GunMessage>().iter().all(|it| it.event.kind != GunAction::Fired));
    assert_eq!(
        (game.get::<Firearm>(gun).gun.rounds(), game.get::<Projectiles>(pool).len()),
        (30, 0)
    );
}

#[test]
fn aim_assist_bends_a_shot_onto_the_nearest_enemy_in_sight() {
    for mut game in games() {
        game.wall(Vec3::new(0.2, 1.0, 0.1), Vec3::new(-0.25, 0.0, -9.0));
        let places =
            [Vec3::new(-0.3, 0.0, -10.0), Vec3::new(0.0, 0.3, -10.0), Vec3::new(0.5, 0.0, -10.0)];
        let [_hidden, friend, enemy] = places.map(|place| game.spawn(ball(0.1, place)));
        game.get::<HitboxShape>(friend).layers = 2;
        let (pool, mut assist) =
            (game.spawn(Projectiles::new(default()).unwrap()), AimAssist::new(0.1, 30.0));
        (assist.mask, assist.max_targets, assist.bends_shots) = (1, 5, true);
        let camera = game.spawn((Owner, assist));
        let gun = game.spawn((Firearm::new(default(), pool, 900.0).unwrap(), ChildOf(camera)));
        game.step();
        game.get::<Firearm>(gun).set_trigger(true);
        game.step();
        assert!(game.get::<AimAssist>(camera).targets().iter().map(|it| it.id.entity).eq([enemy]));
        assert!(
            matches!(game.messages::<BulletMessage>()[0].event.kind, Happening::Impact { hit, .. } if hit.id.entity == enemy)
        );
    }
}

#[test]
fn a_bullet_is_drawn_evenly_between_steps() {
    let mut game = Game::new(Physics::None);
    let mut pool = Projectiles::new(default()).unwrap();
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 80.0, Round::by(Entity::PLACEHOLDER))).unwrap();
    let pool = game.spawn((pool, SmoothBullets::default()));
    game.step();
    game.app
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP / 5.0)));
    for frame in 1..12 {
        game.step();
        let world = game.app.world();
        let drawn = world.get::<SmoothBullets>(pool).unwrap().positions(world.resource()).next();
        assert_at(drawn.unwrap().1, Vec3::X * frame as f32);
    }
}

#[test]
fn a_server_is_told_who_is_surely_hidden() {
    for mut game in games() {
        game.wall(Vec3::new(30.0, 0.5, 30.0), Vec3::Y * -0.5);
        let wall = game.wall(Vec3::new(0.2, 9.0, 9.0), Vec3::ZERO);
        let viewer = Viewer::new(
            Vec3::Y * 1.6,
            [Vec3::new(-0.3, 0.0, -0.3), Vec3::new(0.3, 1.8, 0.3)],
            6.0,
            0.1,
        );
        let [ada, bo, cy] = [(-3.0, 0.0), (3.0, 0.0), (-3.0, 5.0)]
            .map(|(x, z)| game.spawn((viewer, Transform::from_xyz(x, 0.0, z))));
        let told = |game: &mut Game| {
            (0..4).for_each(|_| game.step());
            [bo, cy].map(|other| game.app.world().resource::<Relevant>().may_see(ada, other))
        };
        assert_eq!(told(&mut game), [false, true]);
        game.entity(wall).insert(Substance::default().sight(Occluder::Passes(0.9)));
        assert_eq!(told(&mut game), [true, true]);
    }
}

#[cfg(feature = "camera")]
#[test]
fn a_camera_tells_who_is_on_screen_and_who_is_surely_hidden() {
    for mut game in games() {
        game.wall(Vec3::new(30.0, 0.5, 30.0), Vec3::Y * -0.5);
        game.wall(Vec3::new(1.0, 3.0, 0.1), Vec3::Z * -5.0);
        let person = |x, z| {
            (
                HitboxShape::new(SharedShape::capsule_y(0.6, 0.3)).unwrap(),
                Transform::from_xyz(x, 0.9, z),
            )
        };
        let [behind, peeking, _] =
            [(0.0, -10.0), (1.9, -10.0), (0.0, 10.0)].map(|(x, z)| game.spawn(person(x, z)));
        let camera = game.spawn((
            CameraView::default(),
            Projection::default(),
            Transform::from_xyz(0.0, 1.6, 0.0),
        ));
        (0..2).for_each(|_| game.step());
        let view = game.get::<CameraView>(camera);
        assert_eq!((view.visible(), view.hidden()), (&[peeking][..], &[behind][..]));
    }
}

#[test]
fn a_hand_that_clips_through_a_door_strikes_nobody_behind_it() {
    // A blade that is thrown, or whose wielder is sunk in the wall, strikes as it would with no wall.
    for (is_held, door_at, strikes) in [(true, 0.4, false), (false, 0.4, true), (true, 0.0, true)] {
        for mut game in games() {
            game.wall(Vec3::new(9.0, 0.5, 9.0), Vec3::Y * -0.5);
            let door = game.wall(Vec3::new(0.02, 2.0, 2.0), Vec3::X * door_at);
            let orc = game.spawn(ball(0.3, Vec3::new(1.5, 1.0, 0.0)));
            // The shield is beyond the door too, and the body's origin is on the floor.
            let shield =
                (ball(0.1, Vec3::new(0.6, 1.0, 0.5)), Substance::default().stops_blades(true));
            let body = HitboxShape::new(SharedShape::capsule(Vec3::Y * 0.3, Vec3::Y * 1.5, 0.3));
            let knight = game.spawn((Owner, children![shield, body.unwrap()]));
            (0..2).for_each(|_| game.step());
            let blade = game.spawn((sword(), Transform::from_xyz(0.6, 1.0, 0.0), OwnedBy(knight)));
            if is_held {
                game.entity(blade).insert(ChildOf(knight));
            }
            game.step();
            let [blow] = game.messages::<MeleeMessage>()[..] else { panic!("one contact") };
            match blow.event.kind {
                Outcome::Blocked { collider } => assert!(!strikes && collider.entity == door),
                _ => assert!(strikes && blow.struck == Some(orc)),
            }
        }
    }
}

#[test]
fn a_hitbox_has_the_rank_that_it_is_given() {
    let mut game = Game::new(Physics::None);
    let head = game.spawn(HitboxShape::ranked(SharedShape::ball(0.1), 3).unwrap());
    game.step();
    let id = game.id(head);
    assert_eq!(game.ask(move |world| world.hitbox(id)).unwrap().rank, 3);
}
