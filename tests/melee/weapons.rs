//! Weapons of several capsules, fists, and blades held by two points.

use super::kit::*;
use hitsense::glam::Mat3;
use hitsense::melee::{Grip, Weapon};
use hitsense::parry3d::shape::Capsule;
use hitsense::{Motion, Pose, Quat, SharedShape, Vec3};
use proptest::strategy::Strategy;
use std::f32::consts::FRAC_PI_2;
use support::scale::scaled;
use support::{any, for_all};

/// A haft along X, and an upright edge 20 cm ahead of it.
fn axe() -> Weapon {
    let edge = Capsule::new(Vec3::new(1.0, -0.1, -0.2), Vec3::new(1.0, 0.3, -0.2), 0.01);
    Weapon::new([Capsule::new(Vec3::ZERO, Vec3::X, 0.02), edge]).unwrap()
}

#[test]
fn events_are_in_order_across_an_axe_and_name_the_part() {
    let world = [Vec3::new(0.4, 0.0, -0.5), Vec3::new(1.0, 0.0, -0.6)].map(|at| ball(at, 0.1));
    let mut chop = swing(axe(), Pose::IDENTITY, Pose::translation(0.0, 0.0, -1.0));
    let events = step(&mut chop, &world);
    assert_eq!(outcomes(&events), [struck(1), struck(0)]);
    for (event, (part, fraction, along)) in events.iter().zip([(1, 0.29, 0.25), (0, 0.38, 0.4)]) {
        assert_at(event, fraction, 1.0);
        assert!(
            event.weapon_part == part && (event.along - along).abs() <= MILLIMETRE,
            "{event:?}"
        );
    }
}

#[test]
fn a_wall_that_stops_the_head_stops_the_haft() {
    let world = [Vec3::new(1.0, 0.0, -0.6), Vec3::new(0.4, 0.0, -0.5)].map(|at| ball(at, 0.1));
    let mut chop = swing(axe(), Pose::IDENTITY, Pose::translation(0.0, 0.0, -1.0));
    assert_eq!(outcomes(&step_as(&mut chop, &world, first_blocks)), [blocked(0)]);
}

#[test]
fn a_weapon_touches_when_the_first_of_its_capsules_would() {
    let mut contacts = 0;
    let capsule = || {
        (any::point(0.6), any::point(0.6), any::range(0.0, 0.05))
            .prop_map(|(a, b, radius)| Capsule::new(a, b, radius))
    };
    for_all!(
        400,
        [
            capsules = [(); 4].map(|()| capsule()),
            start = any::pose(2.0),
            end = any::pose(0.5),
            pose = any::pose(0.5),
            shape = any::every_shape()
        ],
        {
            let world = [(pose.into(), shape.build())];
            let first = |capsules: &[Capsule]| {
                step(&mut swing(Weapon::new(capsules.to_vec()).unwrap(), start, end), &world).pop()
            };
            let alone = capsules.map(|capsule| first(&[capsule]).map(|event| event.fraction));
            let (whole, earliest) =
                (first(&capsules), alone.into_iter().flatten().reduce(f32::min));
            assert_eq!(whole.is_some(), earliest.is_some());
            if let (Some(whole), Some(earliest)) = (whole, earliest) {
                assert_at(&whole, earliest, 5.0);
                assert_at(&whole, alone[whole.weapon_part].unwrap(), 5.0);
                contacts += 1;
            }
        }
    );
    assert!(contacts > scaled(100), "only {contacts} contacts");
}

#[test]
fn a_fist_is_a_ball() {
    let mut punch = swing(blade(0.0, 0.0, 0.06), Pose::IDENTITY, Pose::translation(1.0, 0.0, 0.0));
    let event = only(step(&mut punch, &[ball(Vec3::X * 0.8, 0.14)]));
    assert_at(&event, 0.6, 1.0);
    assert_near(event.point, Vec3::X * 0.66);
}

#[test]
fn two_points_square_to_the_axis_follow_the_true_arc() {
    let grip = |degrees| Grip::two_point(polar(degrees, 0.6), polar(degrees, 1.8));
    for start in [0.0, 100.0, 180.0, 250.0] {
        let mut swing = swing(Weapon::two_point(0.0).unwrap(), grip(start), grip(start + 120.0));
        let event = only(step(&mut swing, &[ball(polar(start + 60.0, 1.7), 0.05)]));
        assert_at(&event, 0.48595, 4.0);
    }
}

#[test]
fn a_two_point_blade_that_changes_length_uses_the_longer() {
    let world = [ball(polar(45.0, 1.9), 0.05)];
    for (first, last, strikes) in [(1.0, 2.0, 1), (2.0, 1.0, 1), (1.0, 1.8, 0)] {
        let [start, end] =
            [polar(0.0, first), polar(90.0, last)].map(|tip| Grip::two_point(Vec3::ZERO, tip));
        let events = step(&mut swing(Weapon::two_point(0.0).unwrap(), start, end), &world);
        assert_eq!(events.len(), strikes, "{first} to {last}");
    }
}

#[test]
fn a_two_point_blade_with_no_length_is_a_ball() {
    let [start, end] = [Vec3::ZERO, Vec3::Z].map(|point| Grip::two_point(point, point));
    let mut swing = swing(Weapon::two_point(0.1).unwrap(), start, end);
    let event = only(step(&mut swing, &[ball(Vec3::Z * 0.7, 0.1), ball(Vec3::X * 0.5, 0.1)]));
    assert_at(&event, 0.5, 1.0);
}

#[test]
fn the_velocity_is_relative_to_a_turning_target() {
    // A door turns a quarter circle about Y into the tip of an upright blade that is rising.
    let door = SharedShape::triangle(-Vec3::Y * 3.0, Vec3::Y * 3.0, Vec3::X * 3.0);
    let world = [(Motion::screw(Pose::IDENTITY, turn(90.0)), door)];
    let start = Pose::from_translation(polar(45.0, 1.0));
    let pike = Weapon::blade(Vec3::ZERO, Vec3::Y * 0.5, 0.0).unwrap();
    let event =
        only(step(&mut swing(pike, start, Pose::translation(0.0, 0.4, 0.0) * start), &world));
    assert_at(&event, 0.5, FRAC_PI_2);
    assert_near(event.velocity * STEP, Vec3::Y * 0.4 - polar(135.0, FRAC_PI_2));
}

#[test]
fn a_stretched_weapon_reaches_as_far_as_its_stretched_points() {
    let pose = Pose::new(Vec3::new(0.3, 0.1, -0.2), Vec3::new(0.4, 0.9, -0.3));
    let corners = [Vec3::X * 0.4, Vec3::Y * 0.3, Vec3::Z * -0.5];
    let sharp = [
        SharedShape::cuboid(0.1, 0.3, 0.2),
        SharedShape::triangle(corners[0], corners[1], corners[2]),
        SharedShape::convex_hull(&[corners[0], corners[1], corners[2], Vec3::ZERO]).unwrap(),
        SharedShape::segment(corners[0], corners[1]),
    ];
    let round =
        [SharedShape::cone(0.3, 0.1), SharedShape::cylinder(0.3, 0.1), SharedShape::ball(0.2)];
    let mirror = Mat3::from_diagonal(Vec3::new(-2.0, 2.0, 2.0));
    let shear = Mat3::from_diagonal(Vec3::new(1.5, -1.0, 0.7)) * Mat3::from_rotation_y(0.6);
    let cases = sharp.iter().chain(&round).map(|shape| (shape, mirror));
    for (shape, matrix) in cases.chain(sharp.iter().map(|shape| (shape, shear))) {
        let weapon = Weapon::of_shapes([(pose, shape.clone())]).unwrap().stretched(matrix).unwrap();
        for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            // The farthest point of a stretched shape is the stretch of its farthest along the transposed way.
            let own =
                shape.as_support_map().unwrap().support_point(&pose, matrix.transpose() * way);
            let turned = Quat::from_rotation_arc(Vec3::Z, way);
            let wall = (Pose::from_parts(way * 4.0, turned), SharedShape::cuboid(9.0, 9.0, 1.0));
            let mut thrust =
                swing(weapon.clone(), Pose::IDENTITY, Pose::from_translation(way * 9.0));
            let event = only(step(&mut thrust, &[(wall.0.into(), wall.1)]));
            assert_at(&event, (3.0 - (matrix * own).dot(way)) / 9.0, 9.0);
        }
    }
    for bad in [Mat3::ZERO, Mat3::NAN, Mat3::IDENTITY * 1e30] {
        assert!(axe().stretched(bad).is_err());
    }
}

#[test]
fn a_spear_that_is_made_longer_gets_no_thicker() {
    let spear = Weapon::blade(Vec3::ZERO, Vec3::X, 0.05).unwrap();
    let long = spear.stretched(Mat3::from_diagonal(Vec3::new(3.0, 1.0, 0.5))).unwrap();
    for (way, reach) in [(Vec3::X, 3.15), (Vec3::Y, 0.05)] {
        let turned = Quat::from_rotation_arc(Vec3::Z, way);
        let wall = (Pose::from_parts(way * 5.0, turned), SharedShape::cuboid(9.0, 9.0, 1.0));
        let mut thrust = swing(long.clone(), Pose::IDENTITY, Pose::from_translation(way * 9.0));
        assert_at(&only(step(&mut thrust, &[(wall.0.into(), wall.1)])), (4.0 - reach) / 9.0, 9.0);
    }
}

#[test]
fn a_blade_that_grows_in_mid_swing_strikes_nobody_twice() {
    let world = [ball(Vec3::new(0.5, 0.0, -0.2), 0.1), ball(Vec3::new(2.0, 0.0, -0.1), 0.05)];
    let mut cut = swing(sword(), Pose::IDENTITY, Pose::translation(0.0, 0.0, -0.4));
    assert_eq!(outcomes(&step(&mut cut, &world)), [struck(0)]);
    assert!(cut.set_weapon(axe()).is_err());
    cut.set_weapon(sword().stretched(Mat3::IDENTITY * 2.0).unwrap()).unwrap();
    cut.move_to(Pose::IDENTITY).unwrap();
    let mut renamed = cut.clone();
    assert_eq!(outcomes(&step(&mut cut, &world)), [struck(1)]);
    renamed.rename(|owner| 1 - owner);
    assert_eq!(outcomes(&step(&mut renamed, &world)), [struck(0)]);
}
