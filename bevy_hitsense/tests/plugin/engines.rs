//! The world that `HitQuery` shows, with each engine and with none.

use bevy::prelude::*;
use bevy_hitsense::prelude::*;
use hitsense::bullet::{BulletSettings, BulletState, Response, Shot};
use hitsense::conformance::{self, SOLIDS};
use hitsense::{Pose, Ray, Scene, Sweep};

use crate::kit::{Body, Physics, STEP, assert_at, ball, down, games};

#[test]
fn it_conforms_with_a_solid_in_each_kind_of_tree() {
    for mut game in games() {
        let entities =
            [(0, Some(Body::Fixed)), (1, Some(Body::Kinematic)), (2, None)].map(|(solid, body)| {
                let (half, place) =
                    (SOLIDS[solid].half_extents, Transform::from_translation(SOLIDS[solid].center));
                game.solid(SharedShape::cuboid(half.x, half.y, half.z), place, body)
            });
        // The check would notice these if they were shown.
        game.spawn(TriggerVolume::new(SharedShape::ball(20.0)).unwrap());
        #[cfg(feature = "avian")]
        game.spawn((
            avian3d::prelude::Collider::sphere(20.0),
            avian3d::prelude::Sensor,
            Transform::IDENTITY,
        ));
        #[cfg(feature = "rapier")]
        game.spawn((
            bevy_rapier3d::prelude::Collider::ball(20.0),
            bevy_rapier3d::prelude::Sensor,
            Transform::IDENTITY,
        ));
        game.step();
        let ids = entities.map(|entity| game.id(entity));
        let checks = game.ask(move |world| {
            conformance::check_shapes(world, ids).and(conformance::check_leaving(world, ids))
        });
        assert_eq!(checks, Ok(()));
    }
}

#[test]
fn rays_and_sweeps_agree_with_a_scene() {
    for mut game in games() {
        let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
        let mut point = move |reach: f32| {
            (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach
        };
        for index in 0..120 {
            let corners = Vec::from_iter((0..9).map(|_| point(1.0)));
            let shape = match index % 4 {
                0 => SharedShape::convex_hull(&corners).unwrap(),
                1 => SharedShape::trimesh(corners, vec![[0, 1, 2], [1, 2, 3], [4, 5, 6]]).unwrap(),
                2 => SharedShape::capsule_y(0.5, 0.3),
                _ => SharedShape::cuboid(0.3, 0.6, 0.9),
            };
            let pose = Pose::new(point(8.0), point(1.5));
            let place = Transform::from_translation(pose.translation).with_rotation(pose.rotation);
            let entity = match index % 5 {
                0 => game.spawn((HitboxShape::new(shape.clone()).unwrap(), place)),
                kind => {
                    game.solid(shape.clone(), place, Some([Body::Fixed, Body::Kinematic][kind % 2]))
                }
            };
            scene.insert(shape, pose, entity).unwrap();
        }
        game.step();

        let rays = Vec::from_iter((0..600).map(|_| Ray::new(point(9.0), point(9.0))));
        let hits = game.ask(move |world| {
            let (mut batch, mut all, mut expected) =
                (vec![None; rays.len()], Vec::new(), Vec::new());
            world.cast_batch(&rays, &|_, _| true, &mut batch);
            for (ray, first) in rays.iter().zip(&batch) {
                let sweep = Sweep::ball(ray.from, ray.to, 0.1);
                world.cast_all(ray, &|_| true, &mut all);
                scene.cast_all(ray, &|_| true, &mut expected);
                assert_eq!((all.first(), all.len()), (first.as_ref(), expected.len()));
                let swept = (world.sweep(&sweep, &|_| true), scene.sweep(&sweep, &|_| true));
                assert_eq!(swept.0.is_some(), swept.1.is_some());
                for (got, expected) in
                    all.iter().copied().zip(expected.iter().copied()).chain(swept.0.zip(swept.1))
                {
                    assert!(
                        (got.fraction - expected.fraction).abs() < 1e-5,
                        "{got:?} beside {expected:?}"
                    );
                    assert!(got.fraction == 0.0 || Some(&got.id.entity) == scene.data(expected.id));
                }
            }
            batch.iter().flatten().count()
        });
        assert!(hits > 150, "only {hits} rays hit");
    }
}

#[test]
fn a_fast_body_and_its_child_are_met_along_their_motion() {
    for mut game in games() {
        let body = game.solid(SharedShape::ball(0.2), Transform::IDENTITY, Some(Body::Kinematic));
        let child = game.solid(SharedShape::ball(0.2), Transform::from_xyz(0.0, 0.0, 2.0), None);
        game.entity(child).insert(ChildOf(body));
        game.set_velocity(body, Vec3::X * 64.0, Vec3::ZERO);
        (0..3).for_each(|_| game.step());

        let end = game.get::<Transform>(body).translation;
        for (entity, offset) in [(body, Vec3::ZERO), (child, Vec3::Z * 2.0)] {
            let id = game.id(entity);
            assert_eq!(game.ask(move |world| conformance::check_motion(world, id)), Ok(()));
            let halfway = end + offset - Vec3::X * 32.0 * STEP;
            assert_at(
                game.cast(down(halfway).during(0.5..0.5)).unwrap().point,
                halfway + Vec3::Y * 0.2,
            );
            assert!(game.cast(down(halfway)).is_none());
        }
    }
}

#[test]
fn a_grenade_rides_a_rising_lift() {
    for mut game in games() {
        let lift = game.solid(
            SharedShape::cuboid(3.0, 0.02, 3.0),
            Transform::IDENTITY,
            Some(Body::Kinematic),
        );
        game.set_velocity(lift, Vec3::Y * 3.0, Vec3::Y * 0.2);
        game.step();
        let bounce = Response::Bounce { restitution: 0.3, friction: 0.6 };
        let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).radius(0.05);
        let mut pool = Projectiles::new(settings).unwrap().responding(move |_, _| bounce);
        let grenade =
            pool.fire(Shot::new(Vec3::new(0.5, 1.0, 0.0), Vec3::ZERO, Round::by(lift))).unwrap().id;
        let pool = game.spawn(pool);
        (0..60).for_each(|_| game.step());

        let (floor, pool) =
            (game.get::<Transform>(lift).translation.y, game.get::<Projectiles>(pool));
        let grenade = pool.get(grenade).unwrap();
        assert_eq!(grenade.state, BulletState::Resting);
        assert!(
            floor > 11.0 && (grenade.position.y - floor - 0.07).abs() < 1e-3,
            "{grenade:?} on {floor}"
        );
    }
}

#[test]
fn a_falling_body_is_swept_and_one_that_is_put_elsewhere_is_not() {
    for mut game in games().filter(|game| game.physics != Physics::None) {
        let body = game.solid(SharedShape::ball(0.1), Transform::IDENTITY, Some(Body::Dynamic));
        (0..12).for_each(|_| game.step());
        let (id, before) = (game.id(body), game.get::<Transform>(body).translation);
        game.step();
        let motion = move |world: &HitQuery| world.collider(id).unwrap().motion;
        assert_at(game.ask(motion).start().translation, before);
        assert_eq!(game.ask(move |world| conformance::check_motion(world, id)), Ok(()));

        game.get::<Transform>(body).translation.x = 50.0;
        (0..2).for_each(|_| {
            game.step();
            assert!(
                game.cast(
                    Ray::new(Vec3::new(25.0, 0.0, 0.0), Vec3::new(25.0, -50.0, 0.0))
                        .during(0.5..0.5)
                )
                .is_none()
            );
        });
        assert_eq!(game.ask(motion).end().translation.x, 50.0);
    }
}

#[test]
fn an_owners_collider_is_their_hitbox_until_they_have_others() {
    for mut game in games().filter(|game| game.physics != Physics::None) {
        let orc = game.solid(
            SharedShape::capsule_y(0.5, 0.4),
            Transform::IDENTITY,
            Some(Body::Kinematic),
        );
        game.entity(orc).insert(Owner);
        game.step();
        assert_eq!(
            game.cast(down(Vec3::ZERO)).map(|hit| (hit.id.entity, hit.id.owner)),
            Some((orc, Some(orc)))
        );

        let head = game.spawn((ball(0.1, Vec3::Y * 0.6), ChildOf(orc)));
        game.step();
        assert_eq!(
            game.cast(down(Vec3::ZERO)).map(|hit| (hit.id.entity, hit.id.owner)),
            Some((head, Some(orc)))
        );
    }
}

#[test]
fn a_scaled_wall_has_its_scale_and_a_despawned_one_is_gone_at_once() {
    for mut game in games() {
        let place = Transform::from_scale(Vec3::new(1.0, 3.0, 1.0));
        let wall = game.solid(SharedShape::cuboid(1.0, 1.0, 1.0), place, Some(Body::Fixed));
        (0..2).for_each(|_| game.step());
        assert_at(game.cast(down(Vec3::ZERO)).unwrap().point, Vec3::Y * 3.0);
        game.entity(wall).despawn();
        assert!(game.cast(down(Vec3::ZERO)).is_none());
    }
}
