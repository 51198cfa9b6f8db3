//! Ricochets.

use super::kit::{GRAVITY, Level, Route, Trial, bounce, quads, slab};
use super::yard::{Body, Floor, Kind, RATES, Yard, thrown};
use hitsense::bullet::{BulletPool, BulletState, Shot};
use hitsense::bullet::{Expiry, Response};
use hitsense::{Face, Pose, SharedShape, Vec3};
use hitsense::{Motion, Scene};
use support::near::{MILLIMETRE, assert_at, assert_near};

/// A bounce starts a little off the surface, which shifts the rest of the path.
const PER_BOUNCE: f32 = MILLIMETRE;

fn floor() -> Level {
    Level::new([(Pose::translation(0.0, -1.0, 0.0), SharedShape::cuboid(100.0, 1.0, 100.0))])
}

#[test]
fn a_bounce_loses_speed_by_coulombs_law_and_flies_the_rest_of_the_step() {
    for wall in [slab(3.0, 4.0), quads(&[(3.0, Face::Front)]), quads(&[(3.0, Face::Back)])] {
        let level = Level::new([wall, slab(-2.0, -1.0)]);
        for route in Route::ALL {
            let trial =
                Trial::new(Vec3::ZERO, Vec3::new(300.0, 100.0, 0.0)).by(route).at_rate(10.0);
            let log = trial.fly(&level, |thing| [bounce(0.5, 25.0 / 450.0), Response::Stop][thing]);
            assert_eq!((log.struck(), log.places.len()), (vec![0, 1], 0));
            assert_at(log.impacts[1].velocity, Vec3::new(-150.0, 75.0, 0.0), 1e-3);
            assert_at(log.impacts[1].hit.point, Vec3::new(-1.0, 3.0, 0.0), PER_BOUNCE);
            assert_near(log.impacts[1].seconds, 0.01 + 4.0 / 150.0, 1e-5);
        }
    }
}

/// Friction takes the same from a throw whether it hops or slides: `v^2 / (2 mu g)` is 18.35 m.
#[test]
fn how_far_a_throw_goes_does_not_depend_on_a_little_height() {
    for (floor, rate) in Floor::ALL.into_iter().zip(RATES) {
        for height in [0.0, 0.005, 0.02] {
            let shot = Shot::new(Vec3::new(-9.0, 0.05 + height, 0.3), Vec3::X * 12.0, ());
            let mut yard =
                Yard::new([Body::still(floor.build())], thrown(0.05), shot).at_rate(rate);
            assert_near(
                yard.run(4.0, bounce(0.4, 0.4)).first(Kind::CameToRest).point.x + 9.0,
                18.35,
                0.05,
            );
        }
    }
}

#[test]
fn a_small_step_down_in_the_floor_does_not_shorten_a_slide() {
    for drop in [0.0, 0.0005, 0.005, 0.02] {
        let slab = |x, top: f32| {
            Body::still((Pose::translation(x, top - 1.0, 0.0), SharedShape::cuboid(15.0, 1.0, 5.0)))
        };
        let shot = Shot::new(Vec3::new(-3.0, 0.05, 0.0), Vec3::X * 12.0, ());
        let mut yard = Yard::new([slab(-15.0, 0.0), slab(15.0, -drop)], thrown(0.05), shot);
        assert_near(
            yard.run(4.0, bounce(0.4, 0.4)).first(Kind::CameToRest).point.x + 3.0,
            18.35,
            0.05,
        );
    }
}

#[test]
fn a_conveyor_belt_is_a_motion_that_starts_a_step_behind() {
    let (mut scene, mut events) = (Scene::new(), Vec::new());
    let (pose, shape) = Floor::Box.build();
    let belt = scene.insert(shape, pose, ()).unwrap();
    let mut pool = BulletPool::new(thrown(0.05)).unwrap();
    let id = pool.fire(Shot::new(Vec3::Y * 0.2, Vec3::ZERO, ())).unwrap().id;
    for _ in 0..120 {
        scene.begin_step();
        scene
            .set_motion(belt, Motion::screw(pose.append_translation(Vec3::X * -2.0 / 60.0), pose))
            .unwrap();
        pool.step(&scene, 1.0 / 60.0, |_, _| true, |_| bounce(0.4, 0.4), &mut events).unwrap();
    }
    let grenade = pool.get(id).unwrap();
    assert_at(grenade.velocity, Vec3::X * 2.0, 1e-3);
    assert!(
        grenade.state == BulletState::Resting && (3.0..4.0).contains(&grenade.position.x),
        "{grenade:?}"
    );
}

#[test]
fn a_thick_bullet_turns_a_radius_from_the_wall() {
    let level = Level::new([slab(3.0, 4.0)]);
    let trial = Trial::along_x(100.0).with(|all| all.radius(0.25).range(5.0));
    for trial in trial.variants(&Route::EXACT) {
        let log = trial.fly(&level, |_| bounce(1.0, 0.0));
        assert!(log.crossed_at(&[3.0], &[]), "{}", log.summary());
        assert_at(log.expiry.unwrap().1, Vec3::X * 0.5, 2.0 * PER_BOUNCE);
    }
}

#[test]
fn a_dropped_ball_bounces_at_the_times_of_the_closed_form() {
    let fall = (2.0 * 2.0 / -f64::from(GRAVITY.y)).sqrt();
    for rate in [10.0, 60.0, 240.0] {
        let trial = Trial::new(Vec3::Y * 2.1, Vec3::ZERO).at_rate(rate);
        let log = trial
            .with(|all| all.gravity(GRAVITY).radius(0.1).life(1.7))
            .fly(&floor(), |_| bounce(0.5, 0.0));
        assert_eq!(log.impacts.len(), 3);
        for (impact, falls) in log.impacts.iter().zip([1.0, 2.0, 2.5]) {
            assert_near(impact.seconds, fall * falls, 2e-3);
        }
    }
}

#[test]
fn a_grenade_that_has_stopped_bouncing_stays_on_the_floor() {
    for (radius, route) in [(0.05, Route::Scene), (0.0, Route::Scene), (0.0, Route::BareRays)] {
        let trial = Trial::new(Vec3::Y, Vec3::X * 5.0).by(route);
        let log = trial
            .with(|all| all.gravity(GRAVITY).radius(radius).life(5.0))
            .fly(&floor(), |_| bounce(0.4, 0.3));
        let (reason, position, seconds) = log.expiry.unwrap();
        assert_eq!(reason, Expiry::Life);
        assert_near(position.y, radius, MILLIMETRE);
        assert_near(seconds, 5.0, 1e-4);
    }
}

#[test]
fn a_bullet_waits_for_the_next_step_after_its_most_impacts() {
    let level = Level::new([slab(1.0, 2.0), slab(-2.0, -1.0)]);
    for route in Route::ALL {
        let trial =
            Trial::along_x(1000.0).by(route).at_rate(10.0).with(|all| all.max_impacts(3).life(0.4));
        let log = trial.fly(&level, |_| bounce(1.0, 0.0));
        let steps = log.impacts.iter().take(9).map(|impact| (impact.seconds * 10.0) as u8);
        assert_eq!(steps.collect::<Vec<_>>(), [0, 0, 0, 1, 1, 1, 2, 2, 2]);
        assert_eq!(log.struck()[..6], [0, 1, 0, 1, 0, 1]);
    }
}

#[test]
fn a_bullet_aimed_into_a_square_corner_comes_straight_back() {
    let room = oracle::Mesh::cuboid(Vec3::splat(2.0)).shape();
    let level = Level::new([(Pose::IDENTITY, room)]);
    for direction in [Vec3::new(1.0, 1.0, 0.0).normalize(), Vec3::ONE.normalize()] {
        let way_back = 4.0 / direction.x;
        let trial = Trial::new(Vec3::ZERO, direction * 500.0).with(|all| all.range(way_back));
        for trial in trial.variants(&Route::ALL) {
            let log = trial.fly(&level, |_| bounce(1.0, 0.0));
            assert_at(log.expiry.unwrap().1, Vec3::ZERO, 3.0 * PER_BOUNCE);
        }
    }
}

#[test]
fn a_film_just_in_front_of_a_wall_lets_no_bounce_through_it() {
    let mut random = oracle::Random::new(11);
    for index in 0..3000 {
        let (film, pose) = (random.range(0.0, 4e-4), random.pose(3.0));
        let wall = if index % 2 == 0 { slab(3.0, 3.1) } else { quads(&[(3.0, Face::Front)]) };
        let level = Level::placed(pose, [quads(&[(3.0 - film, Face::Front)]), wall]);
        let velocity = pose.rotation * random.point(150.0).with_x(100.0);
        let trial = Trial::new(pose.translation, velocity).by(Route::ALL[index / 2 % 4]);
        let response = [Response::Pass, bounce(random.range(0.2, 1.0), random.unit())];
        let log = trial.with(|all| all.range(12.0)).fly(&level, |thing| response[thing]);
        let place = pose.inverse() * log.expiry.unwrap().1;
        assert!(place.x < 2.9, "{index}, {film}: {}", log.summary());
    }
}

#[test]
fn a_thick_bullet_fired_half_in_a_wall_bounces_once_and_leaves() {
    let trial = Trial::new(Vec3::X * 2.95, Vec3::X * 10.0).with(|all| all.radius(0.1).range(5.0));
    for trial in trial.variants(&Route::EXACT) {
        let log = trial.fly(&Level::new([slab(3.0, 4.0)]), |_| bounce(1.0, 0.0));
        assert_eq!(log.struck(), [0]);
        assert_at(log.expiry.unwrap().1, Vec3::X * -2.05, PER_BOUNCE);
    }
}
