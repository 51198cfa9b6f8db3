//! No bullet slips through a thin wall.

use super::kit::{FAR, GRAVITY, Level, Route, Tally, Trial, hollow_slab, quads, slab};
use hitsense::bullet::{Drag, Response};
use hitsense::{Face, Pose, Vec3};
use oracle::Random;
use support::near::{MILLIMETRE, assert_at};
use support::scale::scaled;

#[test]
fn no_bullet_passes_a_wall_of_one_millimetre() {
    let walls = [slab(0.0, 0.001), hollow_slab(0.0, 0.001), quads(&[(0.0, Face::Front)])];
    let (mut random, mut tally) = (Random::new(1), Tally::default());
    for index in 0..scaled(12_000) {
        let mut pose = if random.chance(0.3) { Pose::IDENTITY } else { random.pose(5.0) };
        pose.translation += FAR * random.below(2) as f32;
        let level = Level::placed(pose, [walls[index % 3].clone()]);
        let route = Route::ALL[random.below(4)];
        let thick = Route::EXACT.contains(&route) && random.chance(0.4);
        let radius = if thick { random.scale(0.002, 0.2) } else { 0.0 };

        // Half of the shots reach the wall just as a step ends.
        let (speed, rate) = (random.scale(50.0, 2000.0), [10.0, 60.0, 240.0][random.below(3)]);
        let steps =
            1.0 + random.below(3) as f32 + if random.chance(0.5) { 0.0 } else { random.unit() };
        let heading = random.point(1.0).with_x(random.scale(0.05, 3.0)).normalize();
        let contact = random.point(2.0).with_x(-radius);
        let origin = pose * (contact - heading * speed * steps / rate);
        let mut trial = Trial::new(origin, pose.rotation * heading * speed).by(route).at_rate(rate);
        trial = trial.with(|all| all.radius(radius).range(1000.0).life(0.6));
        if speed / rate < 5.0 && rate > 10.0 && random.chance(0.5) {
            trial = trial.with(|all| all.gravity(GRAVITY).drag(Drag::G7 { coefficient: 0.2 }));
        }
        let log = trial.fly(&level, |_| Response::Stop);
        let on_wall = |point| (pose.inverse() * point as Vec3).x.abs() <= MILLIMETRE;
        tally.check(
            log.impacts.len() == 1 && on_wall(log.impacts[0].hit.point),
            index,
            &trial,
            &log,
        );
    }
    tally.finish();
}

#[test]
fn a_thick_bullet_is_stopped_by_a_gap_that_a_thin_one_goes_through() {
    let side = |z: f32| (Pose::translation(5.5, 0.0, z), slab(5.0, 6.0).1);
    let level = Level::new([side(20.03), side(-20.04)]);
    let thin = Trial::along_x(500.0).with(|all| all.radius(0.029));
    assert!(thin.fly(&level, |_| Response::Stop).impacts.is_empty());
    for trial in thin.with(|all| all.radius(0.05)).variants(&Route::EXACT) {
        let hit = trial.fly(&level, |_| Response::Stop).impacts[0].hit;
        assert_at(hit.point, Vec3::new(5.0, 0.0, 0.03), MILLIMETRE);
        assert_at(hit.normal, Vec3::new(-0.8, 0.0, -0.6), 0.02);
    }
}

#[test]
fn a_bullet_fired_inside_a_solid_hits_it_at_once() {
    let level = Level::new([slab(-1.0, 1.0)]);
    for trial in Trial::along_x(500.0).variants(&Route::ALL) {
        let impact = trial.fly(&level, |_| Response::Stop).impacts[0];
        assert_eq!((impact.hit.face, impact.seconds), (Face::Inside, 0.0));
        assert_at(impact.hit.point, Vec3::ZERO, MILLIMETRE);
    }
}

#[test]
fn a_bullet_fired_away_from_a_wall_just_behind_it_is_clear() {
    let level = Level::new([slab(-1.0, -0.0002)]);
    for trial in Trial::along_x(500.0).variants(&Route::ALL) {
        assert!(trial.fly(&level, |_| Response::Stop).impacts.is_empty(), "{}", trial.summary());
    }
}
