//! Shots that the properties draw too seldom to rely on.

use super::layout::{Build, Place, Slab};
use super::{Attack, Moving, Round, Stack};
use hitsense::{Pose, Quat, Vec3};
use support::near::{MILLIMETRE, assert_near};

const PLAIN_STACK: Stack = Stack {
    slabs: Vec::new(),
    hardness: 1.0,
    flare: 0.0,
    voxel: 0.04,
    max_thickness: 10.0,
    sheet_loss: None,
    pose: Pose::IDENTITY,
    drift: Vec3::ZERO,
    turn: Vec3::ZERO,
    pivot: Vec3::ZERO,
};

const SLOW_ATTACK: Attack = Attack {
    speed: 15.0,
    aim: Vec3::ZERO,
    on_diagonal: false,
    slant: Vec3::ZERO,
    lead: 0.5,
    radius: 0.06,
    rate: 20,
    is_hitscan: false,
    pause: 0.0,
    on_scene: false,
};

#[test]
fn a_round_leaves_a_sliding_wall_whose_exit_is_at_the_very_end_of_a_path() {
    let slabs = [
        (Place::Touching, 0.006488681, 0),
        (Place::Overlapping(0.8462821), 0.006361774, 2),
        (Place::Touching, 0.06367595, 2),
        (Place::Apart(0.001), 0.0043834965, 1),
        (Place::Apart(0.06), 0.0055945553, 1),
    ];
    let stack = Stack {
        slabs: slabs.map(|(place, thickness, kind)| Slab { place, thickness, kind }).into(),
        hardness: 0.33903345,
        pose: Pose::translation(600.0, -520.0, 600.0),
        drift: Vec3::new(0.19004546, 1.4288511, -0.0061922786),
        ..PLAIN_STACK
    };
    let attack = Attack {
        speed: 38.07395,
        lead: 0.7288,
        radius: 0.050376922,
        rate: 50,
        pause: -0.008,
        ..SLOW_ATTACK
    };
    let flight = stack.run(&attack, Build::PlainMesh, Moving::Sliding, Round::Thick).unwrap();
    assert_eq!((flight.impacts.len(), flight.exits.len()), (4, 4), "{flight:?}");
}

#[test]
fn a_wall_is_measured_from_its_entry_when_the_round_clips_a_corner_just_before_that() {
    let slab = |(thickness, kind)| Slab { place: Place::Touching, thickness, kind };
    let turned = Quat::from_rotation_z(std::f32::consts::FRAC_PI_4);
    let stack = Stack {
        slabs: [(0.03, 0), (0.02, 0), (0.25, 1), (0.25, 0)].map(slab).into(),
        voxel: 0.068_942_89,
        hardness: 0.2,
        pose: Pose::from_parts(Vec3::new(600.0, -520.0, 600.0), turned),
        ..PLAIN_STACK
    };
    let attack = Attack { aim: Vec3::Y * -0.4807, slant: Vec3::Y * 0.2386, ..SLOW_ATTACK };
    let flight = stack.run(&attack, Build::CubicVoxels, Moving::Still, Round::Thin).unwrap();
    assert_near(flight.exits[1].thickness, 0.21264, 0.2 * MILLIMETRE);
}

/// Far from the origin, rounding changes the wall's speed in each step by more than the round then has left.
#[test]
fn a_round_lodges_on_time_in_a_sliding_wall_when_a_step_ends_just_before_that() {
    let turned = Quat::from_rotation_y(std::f32::consts::FRAC_PI_4);
    let stack = Stack {
        slabs: [
            (Place::Touching, 0.2337, 2),
            (Place::Apart(0.001), 0.05, 0),
            (Place::Touching, 0.07, 1),
        ]
        .map(|(place, thickness, kind)| Slab { place, thickness, kind })
        .into(),
        hardness: 1.07,
        pose: Pose::from_parts(Vec3::new(600.0, -520.0, 600.0), turned),
        drift: Vec3::Z * 0.1,
        ..PLAIN_STACK
    };
    let attack = Attack {
        speed: 15.53,
        on_diagonal: true,
        slant: Vec3::Y * -0.29,
        lead: 0.713_776_8,
        radius: 0.0,
        rate: 144,
        pause: 0.4134,
        ..SLOW_ATTACK
    };
    let flight = stack.run(&attack, Build::Boxes, Moving::Sliding, Round::Timed).unwrap();
    assert_near(flight.lodged.unwrap().seconds, 0.080_933, 1e-4);
}

#[test]
fn a_thick_round_meets_the_next_wall_of_a_sliding_mesh_by_its_rim() {
    let slabs = [
        (Place::Touching, 0.1396, 1),
        (Place::Overlapping(0.5), 0.0045, 0),
        (Place::SameBack, 0.0056, 2),
        (Place::Apart(0.1678), 0.016_132_968, 0),
        (Place::Touching, 0.020_979_555, 2),
    ];
    let stack = Stack {
        slabs: slabs.map(|(place, thickness, kind)| Slab { place, thickness, kind }).into(),
        hardness: 0.183,
        pose: Pose::translation(600.0, -520.0, 600.0),
        drift: Vec3::new(-0.121_849_01, -0.2, 0.0),
        ..PLAIN_STACK
    };
    let attack = Attack {
        slant: Vec3::new(0.0, -0.331_921_46, -0.087_458_37),
        lead: 0.7777,
        radius: 0.003_073_399_4,
        pause: 0.978_348_8,
        ..SLOW_ATTACK
    };
    let flight = stack.run(&attack, Build::PlainMesh, Moving::Sliding, Round::Thick).unwrap();
    assert_near(flight.impacts[3].point.y, -0.101, 0.3 * MILLIMETRE);
}

#[test]
fn a_slow_round_meets_a_turning_slab_at_a_glance_where_the_rules_say() {
    let stack = Stack {
        slabs: vec![Slab { place: Place::Touching, thickness: 0.25, kind: 0 }],
        hardness: 1.0,
        drift: Vec3::X * -0.1,
        turn: Vec3::new(0.0, 0.01, 0.01),
        ..PLAIN_STACK
    };
    let attack = Attack { slant: Vec3::new(0.0, -1.2, 1.1), lead: 1.0, ..SLOW_ATTACK };
    for round in [Round::Thin, Round::Thick] {
        assert!(stack.run(&attack, Build::Compound, Moving::Turning, round).is_some());
    }
}

/// The round has no speed left, so it has no direction in which to graze that slab and leave it.
#[test]
fn a_round_that_stops_as_its_rim_reaches_a_turning_slab_only_lodges() {
    let slabs = [
        (Place::Touching, 0.025_430_726, 2),
        (Place::Nested(0.13), 0.25, 2),
        (Place::Apart(0.0001), 0.0485, 2),
        (Place::Apart(8.339_306e-5), 0.051_111_75, 1),
        (Place::SameBack, 0.038_917_035, 1),
    ];
    let stack = Stack {
        slabs: slabs.map(|(place, thickness, kind)| Slab { place, thickness, kind }).into(),
        hardness: 1.9317,
        pose: Pose::translation(600.0, -520.0, 600.0),
        drift: Vec3::Z * 0.1,
        turn: Vec3::new(-0.002, 0.001_340_643_7, 0.0068),
        pivot: Vec3::new(1.6, -2.0, 2.028),
        ..PLAIN_STACK
    };
    for nudge in -20..=20_i8 {
        let attack = Attack {
            aim: Vec3::Y * -0.406,
            on_diagonal: true,
            slant: Vec3::Y * 0.198,
            lead: 0.276,
            radius: 0.041_308_995 + f32::from(nudge) * 1e-5,
            rate: 50,
            pause: 0.72,
            ..SLOW_ATTACK
        };
        let flight = stack.run(&attack, Build::Boxes, Moving::Turning, Round::Thick).unwrap();
        assert!(flight.lodged.is_some() && flight.exits.len() == 2, "{flight:?}");
    }
}

/// The rim meets each slab in open air, on a heading that the round no longer has when it stops.
#[test]
fn a_thick_round_strikes_a_turning_slab_that_its_centre_never_reaches() {
    let slabs = [
        (Place::Touching, 0.0262, 2),
        (Place::SameBack, 0.011, 0),
        (Place::Apart(0.001), 0.18, 0),
        (Place::Touching, 0.01, 2),
    ];
    let stack = Stack {
        slabs: slabs.map(|(place, thickness, kind)| Slab { place, thickness, kind }).into(),
        hardness: 2.3,
        drift: Vec3::Z * 0.2,
        turn: Vec3::new(0.0007, -0.0026, 0.002_150_860_6),
        ..PLAIN_STACK
    };
    let attack = Attack { on_diagonal: true, slant: Vec3::Y * 0.1, lead: 0.05, ..SLOW_ATTACK };
    let flight = stack.run(&attack, Build::Boxes, Moving::Turning, Round::Thick).unwrap();
    assert!(flight.lodged.is_some() && flight.impacts.len() == 3, "{flight:?}");
}
