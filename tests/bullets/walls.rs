//! No bullet slips through a thin wall.

use super::kit::{GRAVITY, Level, Route, Trial, hollow_slab, near_or_far, quads, slab};
use hitsense::bullet::{Drag, Response};
use hitsense::{Face, Pose, Vec3};
use support::near::{MILLIMETRE, assert_at};
use support::{any, for_all};

#[test]
fn no_bullet_passes_a_wall_of_one_millimetre() {
    let walls = [slab(0.0, 0.001), hollow_slab(0.0, 0.001), quads(&[(0.0, Face::Front)])];
    for_all!(
        12_000,
        [
            wall = any::below(3),
            route = any::one_of(Route::ALL),
            pose = near_or_far(0.3, 5.0),
            radius = any::sometimes(0.6, 0.0, any::scale(0.002, 0.2)),
            curves = any::chance(0.5),
            speed = any::scale(50.0, 2000.0),
            rate = any::one_of([60.0, 10.0, 240.0]),
            // Half of the shots reach the wall just as a step ends.
            steps = (any::one_of([1.0, 2.0, 3.0]), any::sometimes(0.5, 0.0, any::unit())),
            slant = any::point(1.0),
            ahead = any::scale(0.05, 3.0),
            contact = any::point(2.0)
        ],
        {
            let level = Level::placed(pose, [walls[wall].clone()]);
            let radius = if Route::EXACT.contains(&route) { radius } else { 0.0 };
            let (heading, contact) = (slant.with_x(ahead).normalize(), contact.with_x(-radius));
            let steps = steps.0 + steps.1;
            let origin = pose * (contact - heading * speed * steps / rate);
            let mut trial =
                Trial::new(origin, pose.rotation * heading * speed).by(route).at_rate(rate);
            trial = trial.with(|all| all.radius(radius).range(1000.0).life(0.6));
            if speed / rate < 5.0 && rate > 10.0 && curves {
                trial = trial.with(|all| all.gravity(GRAVITY).drag(Drag::G7 { coefficient: 0.2 }));
            }
            let log = trial.fly(&level, |_| Response::Stop);
            let on_wall = |point| (pose.inverse() * point as Vec3).x.abs() <= MILLIMETRE;
            let holds = log.impacts.len() == 1 && on_wall(log.impacts[0].hit.point);
            assert!(holds, "{}", trial.story(&log));
        }
    );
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
