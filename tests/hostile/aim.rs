//! Near misses and leading.

use super::kit::{THERE, scene};
use super::table::{answer, feed};
use hitsense::aim::{self, NearMissSettings, Standoff, Trajectory};
use hitsense::limits::MAX_DIVISIONS;
use hitsense::parry3d::shape::Ball;
use hitsense::{Collider, Vec3};
use support::route::routed;

#[test]
fn near_misses() {
    let scene = scene();
    for (is_traced, is_flat) in [(false, false), (true, false), (false, true)] {
        feed(|input| {
            let settings = NearMissSettings::default()
                .radius(input.positive(3.0))
                .clearance(input.amount(0.3))
                .beyond(input.amount(1.0))
                .fly_by_range(Some(input.amount(100.0)))
                .attempts(input.count(4, MAX_DIVISIONS));
            let (player, body) = (THERE + Vec3::Y * 2.0, Ball::new(input.amount(0.4)));
            let spared = [Collider::new(&body, input.pose(player))];
            let standoff = Standoff::new(input.point(Vec3::Z), input.point(player), &spared)
                .seen_from(input.eye());
            let standoff =
                if is_flat { standoff.in_plane(input.direction(Vec3::Y)) } else { standoff };
            let (weight, random) = (Some(input.any(1.0)), input.random());
            answer(
                aim::near_miss(
                    &*routed(&scene, is_traced),
                    &standoff,
                    &settings,
                    |_| weight,
                    random,
                )
                .ok(),
            )
        });
    }
}

#[test]
fn leading() {
    feed(|input| {
        let [muzzle, target, velocity] = [Vec3::ZERO, THERE, Vec3::Z].map(|at| input.point(at));
        answer(aim::lead(muzzle, input.positive(20.0), target, velocity))
    });
    for arc in [Trajectory::Low, Trajectory::High] {
        feed(|input| {
            let [muzzle, target, velocity, gravity] =
                [Vec3::ZERO, THERE, Vec3::Z, Vec3::Y * -9.81].map(|at| input.point(at));
            answer(aim::lead_with_gravity(
                muzzle,
                input.positive(20.0),
                target,
                velocity,
                gravity,
                arc,
            ))
        });
    }
}
