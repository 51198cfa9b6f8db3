//! A bullet stays in its room, or is crushed in it, among props that could be taken for that room.

use super::kit::bounce;
use super::yard::{Body, Floor, RATES, Yard, thrown};
use hitsense::bullet::{Response, Shot};
use hitsense::{Pose, Quat, SharedShape, Vec3};
use oracle::Mesh;
use support::near::MILLIMETRE;
use support::{any, for_all};

/// Checks the ball's last place against a room that is 6 m across, and has this pose after so many seconds.
#[track_caller]
fn assert_in_room(yard: &Yard, radius: f32, room: impl Fn(f32) -> Pose) {
    let (place, seconds) = yard.last_place();
    let place = room(seconds).inverse() * place;
    assert!(place.abs().max_element() <= 3.0 - radius + MILLIMETRE, "at {place}: {yard:?}");
}

fn at_velocity(velocity: Vec3) -> impl Fn(f32) -> Pose {
    move |seconds| Pose::from_translation(velocity * seconds)
}

#[test]
fn a_pillar_does_not_scrape_a_bullet_out_of_a_flooded_room_either() {
    for radius in [0.0, 0.05] {
        let room = (Pose::IDENTITY, Mesh::cuboid(Vec3::splat(3.0)).shape());
        let pillar = (Pose::translation(-2.0, -3.0, 0.0), SharedShape::cuboid(0.5, 2.0, 2.0));
        let water = (Pose::translation(0.0, -3.0, 0.0), SharedShape::cuboid(3.2, 1.0, 3.2));
        let bodies = [
            Body::moving(room, Vec3::X * 2.0),
            Body::still(pillar),
            Body::moving(water, Vec3::X * 2.0),
        ];
        let mut yard = Yard::new(
            bodies,
            thrown(radius),
            Shot::new(Vec3::new(-2.8, -2.9, 0.0), Vec3::ZERO, ()),
        );
        while yard.seconds() < 2.0 {
            yard.step(&|hit| {
                if hit.id == 2 { Response::Pass } else { bounce(0.5, 0.5) }
            });
        }
        assert_in_room(&yard, radius, at_velocity(Vec3::X * 2.0));
    }
}

#[test]
fn a_pillar_does_not_scrape_a_bullet_out_of_a_room_that_runs_into_it() {
    for (radius, velocity) in [(0.0, 0.0), (0.05, 0.0), (0.0, 300.0), (0.05, 300.0)] {
        let room = (Pose::IDENTITY, Mesh::cuboid(Vec3::splat(3.0)).shape());
        let pillar = (Pose::translation(-2.0, -3.0, 0.0), SharedShape::cuboid(0.5, 2.0, 2.0));
        let bodies = [Body::moving(room, Vec3::X * 2.0), Body::still(pillar)];
        let shot = Shot::new(Vec3::new(-2.8, -2.9, 0.0), Vec3::X * velocity, ());
        let mut yard = Yard::new(bodies, thrown(radius), shot);
        yard.run(2.0, bounce(0.5, 0.5));
        assert_in_room(&yard, radius, at_velocity(Vec3::X * 2.0));
    }
}

/// From the very corner of this room, every axis runs into a wall at once.
#[test]
fn a_closet_does_not_take_a_bullet_from_the_corner_of_a_room_that_moves() {
    let diagonal = Vec3::ONE.normalize();
    let tilted = Pose::rotation(diagonal * std::f32::consts::FRAC_PI_3);
    let facing = Pose::from_parts(Vec3::splat(-2.7), Quat::from_rotation_arc(Vec3::X, diagonal));
    for radius in [0.0, 0.05] {
        let room = (tilted, Mesh::cuboid(Vec3::splat(3.0)).shape());
        let closet = (facing, Mesh::cuboid(Vec3::splat(0.8)).shape());
        let bodies = [Body::moving(room, Vec3::ONE), Body::still(closet)];
        let shot = Shot::new(Vec3::splat(-2.9), Vec3::ZERO, ()).gravity_scale(0.0);
        let mut yard = Yard::new(bodies, thrown(radius), shot);
        yard.run(2.0, bounce(0.0, 0.0));
        assert_in_room(&yard, radius, |seconds| at_velocity(Vec3::ONE)(seconds) * tilted);
    }
}

#[test]
fn a_crate_is_no_larger_for_moving_farther_in_a_step_than_its_room_is_wide() {
    for radius in [0.0, 0.05] {
        let [room, small] = [3.0, 0.5].map(|half| Mesh::cuboid(Vec3::splat(half)).shape());
        let bodies = [
            Body::still((Pose::IDENTITY, room)),
            Body::moving((Pose::IDENTITY, small), Vec3::X * 900.0),
        ];
        let mut yard = Yard::new(bodies, thrown(radius), Shot::new(Vec3::ZERO, Vec3::ZERO, ()));
        yard.run(0.1, bounce(0.0, 0.0));
        assert_in_room(&yard, radius, at_velocity(Vec3::ZERO));
    }
}

/// The straight way to where a turning jaw carries a bullet can lead through that jaw, before the floor.
#[test]
fn a_paddle_does_not_sweep_a_bullet_out_of_a_tin_and_through_the_floor() {
    for_all!(
        200,
        [
            floor = any::one_of(Floor::ALL),
            rate = any::one_of(RATES),
            radius = any::one_of([0.0, 0.05]),
            tilt = any::point(1.0),
            spin = any::scale(5.0, 50.0),
            drift = any::offset(0.1, 1.0),
            max_impacts = any::one_of([1, 32])
        ],
        {
            let (pose, floor) = floor.build();
            let start = Vec3::new(2.0, -0.8, 0.0);
            let paddle =
                (Pose::new(Vec3::new(2.0, 1.0, 0.0), tilt), SharedShape::cuboid(1.0, 1.0, 1.0));
            let tin = (Pose::from_translation(start), Mesh::cuboid(Vec3::splat(0.1)).shape());
            let bodies = [
                Body::still((pose.append_translation(Vec3::NEG_Y), floor)),
                Body::turning(paddle, Vec3::NEG_Z * spin),
                Body::moving(tin, drift.with_y(0.0)),
            ];
            let settings = thrown(radius).max_impacts(max_impacts).range(1e6);
            let mut yard =
                Yard::new(bodies, settings, Shot::new(start, Vec3::ZERO, ())).at_rate(rate);
            while yard.seconds() * spin < 2.0 {
                yard.step(&|_| bounce(0.3, 0.5));
                let (place, _) = yard.last_place();
                assert!(place.y >= radius - 1.0 - MILLIMETRE, "at {place}: {yard:?}");
            }
        }
    );
}

#[test]
fn a_closet_does_not_take_a_bullet_from_a_smaller_locker_in_a_room_that_moves() {
    for_all!(
        100,
        [
            radius = any::one_of([0.0, 0.05]),
            tilts = (any::point(1.0), any::point(1.0)),
            restitution = any::one_of([0.0, 0.5, 1.0]),
            max_impacts = any::one_of([1, 32])
        ],
        {
            let hollow =
                |half, tilt| (Pose::rotation(tilt), Mesh::cuboid(Vec3::splat(half)).shape());
            let bodies = [
                Body::moving(hollow(3.0, Vec3::ZERO), Vec3::X * 60.0),
                Body::moving(hollow(0.4, tilts.0), Vec3::X * 60.0),
                Body::still(hollow(0.8, tilts.1)),
            ];
            let shot = Shot::new(Vec3::ZERO, Vec3::ZERO, ()).gravity_scale(0.0);
            let mut yard =
                Yard::new(bodies, thrown(radius).max_impacts(max_impacts), shot).at_rate(10);
            yard.run(0.2, bounce(restitution, 0.0));
            assert_in_room(&yard, radius, at_velocity(Vec3::X * 60.0));
        }
    );
}

/// Each squeeze leaves the bullet nearer to the walls, and one that is right on a wall has no side.
#[test]
fn a_bullet_that_is_squeezed_into_the_corner_of_a_room_stays_in_it() {
    for_all!(
        100,
        [
            site = any::one_of([Vec3::ZERO, Vec3::new(600.0, 0.0, -800.0)]),
            speed = any::scale(1.0, 500.0),
            start = any::point(0.2),
            response = (any::one_of([0.0, 0.5]), any::one_of([0.0, 0.5]))
        ],
        {
            let room = (Pose::from_translation(site), Mesh::cuboid(Vec3::splat(3.0)).shape());
            let boulder = (Pose::from_translation(site + 1.5), SharedShape::ball(1.5));
            let bodies = [Body::moving(room, Vec3::splat(-speed)), Body::still(boulder)];
            let shot = Shot::new(site + 2.7 + start, Vec3::ZERO, ()).gravity_scale(0.0);
            let mut yard = Yard::new(bodies, thrown(0.0).range(1e6), shot).at_rate(240);
            while yard.seconds() * speed < 2.0 {
                yard.step(&|_| bounce(response.0, response.1));
                assert_in_room(&yard, 0.0, |seconds| {
                    Pose::from_translation(site - speed * seconds)
                });
            }
        }
    );
}

#[test]
fn a_closet_and_a_far_crate_are_not_one_room_that_takes_a_bullet_from_a_moving_one() {
    for_all!(
        100,
        [
            radius = any::one_of([0.0, 0.05]),
            tilt = any::point(1.0),
            restitution = any::one_of([0.0, 0.5, 1.0]),
            max_impacts = any::one_of([1, 32])
        ],
        {
            let hollow =
                |half, tilt| (Pose::rotation(tilt), Mesh::cuboid(Vec3::splat(half)).shape());
            let bodies = [
                Body::moving(hollow(3.0, Vec3::ZERO), Vec3::X * 200.0),
                Body::still(hollow(0.8, tilt)),
                Body::still((
                    Pose::translation(14.0, 0.0, 0.0),
                    SharedShape::cuboid(1.0, 2.0, 2.0),
                )),
            ];
            let shot = Shot::new(Vec3::ZERO, Vec3::ZERO, ()).gravity_scale(0.0);
            let mut yard =
                Yard::new(bodies, thrown(radius).max_impacts(max_impacts), shot).at_rate(10);
            yard.run(0.2, bounce(restitution, 0.0));
            assert_in_room(&yard, radius, at_velocity(Vec3::X * 200.0));
        }
    );
}

#[test]
fn a_wall_meets_a_bullet_that_lies_where_many_triangles_of_a_prop_meet() {
    let rim = (0..12u8).map(|turn| Quat::from_rotation_y(f32::from(turn) * 0.5) * Vec3::X);
    let vertices = [Vec3::ZERO].into_iter().chain(rim).collect();
    let fan = Mesh { vertices, indices: (1..12).map(|next| [0, next, next + 1]).collect() };
    let room = (Pose::IDENTITY, Mesh::cuboid(Vec3::splat(3.0)).shape());
    let bodies = [Body::moving(room, Vec3::X * 4.0), Body::still((Pose::IDENTITY, fan.shape()))];
    let shot = Shot::new(Vec3::ZERO, Vec3::ZERO, ()).gravity_scale(0.0);
    let mut yard = Yard::new(bodies, thrown(0.0), shot).at_rate(10);
    yard.run(2.0, bounce(1.0, 0.0));
    assert_in_room(&yard, 0.0, at_velocity(Vec3::X * 4.0));
}
