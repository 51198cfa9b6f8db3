//! Aim assist, near misses and leading.

use super::kit::{THERE, scene};
use super::table::{answer, feed, unless_empty};
use hitsense::aim::{self, AimAssist, AimCone, Course, NearMissSettings, Standoff, Trajectory};
use hitsense::limits::MAX_DIVISIONS;
use hitsense::parry3d::shape::Ball;
use hitsense::{Angle, Collider, Hitbox, OwnerId, Vec3};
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
fn aim_assist() {
    let mut scene = scene();
    for (id, owner) in Vec::from_iter(scene.iter().map(|(id, _)| id)).into_iter().zip(1..) {
        scene.set_hitbox(id, Some(Hitbox::new(OwnerId(owner), 0))).unwrap();
    }
    for is_traced in [false, true] {
        feed(|input| {
            let half_angle = Angle::radians(input.within(0.3, 0.0..=std::f32::consts::FRAC_PI_2));
            let cone = AimCone::new(OwnerId(0), input.eye(), half_angle, input.amount(20.0))
                .locked_on(Some(OwnerId(2)))
                .stickiness(input.half_angle(1.0));
            let cone = if is_traced { cone.search_rays(8).in_plane() } else { cone };
            let mut assist = AimAssist::new();
            unless_empty(Vec::from_iter(
                assist.find(&*routed(&scene, is_traced), &cone, |_| true, |_| true).ok()?,
            ))
        });
    }
}

#[test]
fn leading() {
    feed(|input| {
        let [target, velocity, gravity] =
            [THERE, Vec3::Y, Vec3::Y * -9.81].map(|at| input.point(at));
        let jump = Course::new(velocity).accelerating(gravity).above_ground(input.amount(0.1));
        answer(aim::lead(Vec3::ZERO, input.positive(10.0), target, jump))
    });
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
