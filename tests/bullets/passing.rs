//! A bullet that is told to pass meets each surface once, wherever its steps end.

use super::kit::{
    GRAVITY, Level, Route, Tally, Thing, Trial, hollow_slab, near_or_far, quads, radius, slab,
};
use hitsense::bullet::{Expiry, Response};
use hitsense::{Face, Pose, SharedShape, Vec3};
use proptest::prop_oneof;
use support::{any, for_all};

#[test]
fn a_step_that_ends_exactly_on_a_triangle_gives_one_impact() {
    let level = Level::new([quads(&[(8.0, Face::Front)])]);
    for route in Route::ALL {
        for response in [Response::Stop, Response::Pass, super::kit::bounce(1.0, 0.0)] {
            for origin in [Vec3::ZERO, Vec3::Y] {
                let trial = Trial::new(origin, Vec3::X * 64.0).by(route).at_rate(16.0);
                let log = trial.fly(&level, |_| response);
                assert!(log.crossed_at(&[8.0], &[]), "{route:?}, {response:?}: {}", log.summary());
            }
        }
    }
}

/// Each layout has its surfaces at whole metres along X, and comes with the things that are met.
fn layouts() -> Vec<(Vec<Thing>, Vec<usize>)> {
    let front = |x| (x, Face::Front);
    let compound = SharedShape::compound(vec![slab(2.0, 3.0), slab(4.0, 5.0)]);
    vec![
        (vec![quads(&[front(2.0), front(3.0), (4.0, Face::Back)])], vec![0, 0, 0]),
        (vec![quads(&[front(2.0)]), quads(&[front(3.0)])], vec![0, 1]),
        (vec![slab(2.0, 5.0)], vec![0]),
        (vec![slab(2.0, 2.001), slab(3.0, 4.0)], vec![0, 1]),
        (vec![hollow_slab(2.0, 4.0)], vec![0, 0]),
        (vec![slab(2.0, 4.0), slab(3.0, 5.0)], vec![0, 1]),
        (vec![slab(2.0, 6.0), quads(&[front(3.0)]), slab(4.0, 5.0)], vec![0, 1, 2]),
        (vec![slab(2.0, 3.0), slab(3.0, 4.0)], vec![0, 1]),
        (vec![(Pose::IDENTITY, compound)], vec![0, 0]),
    ]
}

fn meets_each_surface_once(routes: &[Route], thick: bool) {
    let layouts = layouts();
    // A step is a whole metre along X, or an even part of one, so joints fall on surfaces.
    let stride = prop_oneof![3 => any::one_of([1.0, 2.0, 0.25]), 1 => any::scale(0.1, 10.0)];
    for_all!(
        3600,
        [
            layout = any::below(layouts.len()),
            route = any::one_of(routes),
            pose = near_or_far(0.3, 5.0),
            radius = radius(thick, 0.2),
            stride = stride,
            slant = any::point(1.0),
            falls = any::chance(0.2)
        ],
        {
            let (things, expected) = &layouts[layout];
            let velocity = pose.rotation * slant.with_x(1.0) * stride * 60.0;
            let gravity = GRAVITY * if falls { 0.1 } else { 0.0 };
            let trial = Trial::new(pose * (Vec3::X * -radius), velocity)
                .by(route)
                .with(|all| all.radius(radius).gravity(gravity).range(15.0));
            let log = trial.fly(&Level::placed(pose, things.clone()), |_| Response::Pass);
            assert!(log.struck() == *expected && log.exits.is_empty(), "{}", trial.story(&log));
        }
    );
}

#[test]
fn each_surface_is_met_once_on_a_world_of_shapes() {
    meets_each_surface_once(&Route::EXACT, false);
}

#[test]
fn each_surface_is_met_once_by_a_thick_bullet() {
    meets_each_surface_once(&Route::EXACT, true);
}

#[test]
fn each_surface_is_met_once_by_rays() {
    meets_each_surface_once(&[Route::Rays], false);
}

#[test]
fn each_surface_is_met_once_by_rays_that_tell_no_faces() {
    meets_each_surface_once(&[Route::BareRays], false);
}

#[test]
fn a_slow_bullet_does_not_meet_again_the_wall_that_it_left_for_the_next() {
    for gap in [0.0, 3e-5, 8e-5] {
        let level = Level::new([slab(0.001, 0.02), slab(0.02 + gap, 0.03)]);
        for route in Route::EXACT {
            // Twenty micrometres a step.
            let trial = Trial::along_x(0.02).by(route).at_rate(1000.0).with(|all| all.range(0.04));
            let log = trial.fly(&level, |_| Response::Pass);
            assert!(log.struck() == [0, 1], "{gap}: {}", trial.story(&log));
        }
    }
}

#[test]
fn a_slow_bullet_meets_each_of_two_sheets_of_one_mesh_that_are_a_millimetre_apart() {
    let level = Level::new([quads(&[(0.001, Face::Front), (0.002, Face::Front)])]);
    for route in Route::EXACT {
        let trial = Trial::along_x(0.02).by(route).at_rate(1000.0).with(|all| all.range(0.004));
        let log = trial.fly(&level, |_| Response::Pass);
        assert!(log.struck() == [0, 0], "{}", trial.story(&log));
    }
}

#[test]
fn each_face_of_two_thin_walls_of_one_mesh_is_met_once_by_a_bullet_of_any_size() {
    for_all!(
        1000,
        [
            route = any::one_of(Route::EXACT),
            pose = near_or_far(0.3, 5.0),
            radius = any::sometimes(0.3, 0.0, radius(true, 0.2)),
            gaps = any::vector(any::scale(0.002, 0.1)),
            stride = any::scale(0.005, 1.0),
            slant = any::point(1.0)
        ],
        {
            let places = [0.0, gaps.x, gaps.x + gaps.y, gaps.element_sum()].map(|x| 0.5 + x);
            let faces = [Face::Front, Face::Back].repeat(2);
            let walls = quads(&Vec::from_iter(places.into_iter().zip(faces.clone())));
            let velocity = pose.rotation * slant.with_x(1.0) * stride * 60.0;
            let trial = Trial::new(pose.translation, velocity)
                .by(route)
                .with(|all| all.radius(radius).range(2.0));
            let log = trial.fly(&Level::placed(pose, [walls]), |_| Response::Pass);
            let met = log.impacts.iter().map(|impact| impact.hit.face);
            assert!(met.eq(faces), "{}", trial.story(&log));
        }
    );
}

#[test]
fn a_face_that_the_centre_crosses_as_the_rim_touches_the_next_is_met_first() {
    let (pose, faces) =
        (Pose::translation(600.0, -520.0, 600.0), [Face::Front, Face::Back].repeat(2));
    let places = [0.0, 0.0051, 0.0051 + 0.01, 0.0051 + 0.01 + 0.013_449_657].map(|x| 0.5 + x);
    let walls = quads(&Vec::from_iter(places.into_iter().zip(faces.clone())));
    let trial = Trial::new(pose.translation, Vec3::new(60.0, 0.0, 30.0))
        .with(|all| all.radius(0.013_448_536).range(2.0));
    let log = trial.fly(&Level::placed(pose, [walls]), |_| Response::Pass);
    assert!(log.impacts.iter().map(|impact| impact.hit.face).eq(faces), "{}", trial.story(&log));
}

#[test]
fn passing_a_thing_does_not_hide_a_wall_in_the_same_place() {
    let level = Level::new([quads(&[(2.0, Face::Front)]), quads(&[(2.0, Face::Front)])]);
    let mut tally = Tally::default();
    for trial in Trial::along_x(100.0).variants(&Route::ALL) {
        let log = trial.fly(&level, |thing| [Response::Pass, Response::Stop][thing]);
        tally.check(log.struck() == [0, 1], (), &trial, &log);
    }
    tally.finish();
}

#[test]
fn a_thing_that_was_passed_is_met_again_after_a_bounce() {
    let mut tally = Tally::default();
    for glass in [slab(2.0, 2.5), quads(&[(2.0, Face::Front)])] {
        let level = Level::new([glass, slab(3.0, 4.0)]);
        for trial in Trial::along_x(100.0).variants(&Route::ALL) {
            let log =
                trial.fly(&level, |thing| [Response::Pass, super::kit::bounce(1.0, 0.0)][thing]);
            tally.check(log.struck() == [0, 1, 0], (), &trial, &log);
        }
    }
    tally.finish();
}

#[test]
fn a_crowd_beyond_the_most_impacts_of_a_step_is_all_met() {
    let level = Level::new((1..=40_u8).map(|x| slab(f32::from(x), f32::from(x) + 1.5)));
    for route in Route::ALL {
        let log = Trial::along_x(900.0).by(route).at_rate(10.0).fly(&level, |_| Response::Pass);
        assert_eq!(log.struck(), Vec::from_iter(0..40), "{route:?}");
    }
}

#[test]
fn two_sheets_that_all_but_coincide_do_not_hold_a_bullet_up() {
    for gap in [1e-6, 2e-5, 9e-5, 2e-4] {
        let level = Level::new([quads(&[(1.0, Face::Front), (1.0 + gap, Face::Front)])]);
        for trial in Trial::along_x(100.0).variants(&Route::EXACT) {
            let log = trial.fly(&level, |_| Response::Pass);
            let is_through = log.reason() == Some(Expiry::Range) && log.impacts.len() <= 2;
            assert!(is_through, "{gap} apart: {}", trial.story(&log));
        }
    }
}
