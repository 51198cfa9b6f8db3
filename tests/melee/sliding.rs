//! Blades that stay very near a surface, where stepping by the gap would never finish.

use super::kit::*;
use hitsense::parry3d::utils::Array2;
use hitsense::{Motion, Pose, SharedShape, Vec3};
use oracle::Mesh;

/// Metres, from clear of a surface to pressed into it. Within a millimetre either answer is right.
const GAPS: [f32; 8] = [2e-3, 5e-4, 1e-4, 1e-5, 1e-6, 0.0, -1e-5, -2e-3];
const RADIUS: f32 = 0.01;

/// Asserts that the first collider is touched if and only if it must be, and gives the other events.
#[track_caller]
fn apart_from_the_surface(mut events: Vec<Event>, gap: f32) -> Vec<Event> {
    let touch = events.iter().position(|event| event.kind == struck(0));
    let touch = touch.map(|index| events.remove(index));
    assert!(gap < MILLIMETRE || touch.is_none(), "{gap} clear, yet {touch:?}");
    assert!(gap > -MILLIMETRE || touch.is_some_and(|touch| touch.fraction == 0.0), "{gap} deep");
    events
}

/// Floors whose top is at `height`.
fn floors(height: f32) -> [Body; 5] {
    let half = Vec3::new(20.0, 0.5, 20.0);
    let field = SharedShape::heightfield(Array2::zeros(41, 41), Vec3::new(20.0, 1.0, 20.0));
    [
        (0.5, SharedShape::cuboid(half.x, half.y, half.z)),
        (0.5, SharedShape::cylinder(half.y, half.x)),
        (0.5, Mesh::cuboid(half).shape()),
        (0.0, SharedShape::halfspace(Vec3::Y)),
        (0.0, field),
    ]
    .map(|(top, shape)| still(Vec3::Y * (height - top), shape))
}

#[test]
fn a_blade_that_skims_a_floor_still_strikes_what_stands_on_it() {
    for gap in GAPS {
        for floor in floors(-RADIUS - gap) {
            let world = [floor, ball(polar(150.0, 1.0), 0.1)];
            let mut turning = swing(blade(0.0, LENGTH, RADIUS), Pose::IDENTITY, turn(170.0));
            let event = only(apart_from_the_surface(step(&mut turning, &world), gap));
            assert_at(&event, meeting(150.0, 1.0, 0.1 + RADIUS) / 170.0, 3.0);

            let [start, end] = [-8.0, 8.0].map(|z| Pose::translation(0.0, 0.0, z));
            for end in [start, end] {
                let events = step(&mut swing(blade(0.0, LENGTH, RADIUS), start, end), &world);
                assert_eq!(apart_from_the_surface(events, gap), []);
            }
        }
    }
}

#[test]
fn a_blade_that_skims_a_mesh_meets_a_step_in_the_same_mesh() {
    for gap in [2e-3, 1.1e-3] {
        let corners = [(5.0, -gap), (-4.0, -gap), (-4.0, 1.0)];
        let vertices = corners.iter().flat_map(|&(z, y)| [-3.0, 3.0].map(|x| Vec3::new(x, y, z)));
        let indices = vec![[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]];
        let world = [still(Vec3::ZERO, Mesh { vertices: vertices.collect(), indices }.shape())];
        let mut swing = swing(sword(), Pose::IDENTITY, Pose::translation(0.0, 0.0, -5.0));
        let event = only(step(&mut swing, &world));
        assert_at(&event, 0.8, 5.0);
        assert!(matches!(event.collider_part, Some(2 | 3)), "{event:?}");
    }
}

#[test]
fn a_blade_that_circles_a_round_thing_touches_it_only_if_it_must() {
    let shapes =
        [SharedShape::ball(0.5), SharedShape::cylinder(1.0, 0.5), SharedShape::capsule_y(1.0, 0.5)];
    for (gap, shape) in GAPS.iter().flat_map(|&gap| shapes.clone().map(|shape| (gap, shape))) {
        let (world, reach) = ([still(Vec3::ZERO, shape)], 0.5 + RADIUS + gap);
        // By its hilt, and by its middle.
        let tangent = Pose::translation(0.0, 0.0, reach);
        for (weapon, start) in
            [(blade(reach, 2.0, RADIUS), Pose::IDENTITY), (blade(-1.0, 1.0, RADIUS), tangent)]
        {
            let events = step(&mut swing(weapon, start, turn(170.0) * start), &world);
            assert_eq!(apart_from_the_surface(events, gap), []);
        }
    }
}

#[test]
fn a_blade_that_rides_on_a_moving_box_touches_it_only_if_it_must() {
    let end = Pose::new(Vec3::new(3.0, 1.0, -2.0), Vec3::new(1.0, 2.0, 1.5));
    for gap in GAPS {
        let shape = SharedShape::cuboid(1.0, 0.5, 1.0);
        let rest = Pose::translation(0.0, 0.5 + RADIUS + gap, 0.0);
        let mut swing = swing(blade(0.0, LENGTH, RADIUS), rest, end * rest);
        let events = step(&mut swing, &[(Motion::screw(Pose::IDENTITY, end), shape)]);
        assert_eq!(apart_from_the_surface(events, gap), []);
    }
}

/// The blade turns almost in the floor's plane, so each step of the search is tiny.
#[test]
fn a_graze_that_takes_very_many_iterations_still_ends_in_a_hit() {
    use hitsense::{Capsule, Motion, ShapeWorld, Sweep};
    let floor = [(Pose::translation(0.0, -1.0, 0.0), SharedShape::cuboid(999.0, 1.0, 999.0))];
    for length in [1.0, 30.0, 900.0] {
        let (start, end) =
            (Pose::translation(0.0, 0.0115, 0.0), Pose::new(Vec3::Y * 0.008, Vec3::Y * 3.0));
        let blade = Capsule::new(Vec3::ZERO, Vec3::X * length, 0.01);
        let hit =
            floor.sweep(&Sweep::capsule(blade, Motion::screw(start, end)), &|_| true).unwrap();
        // It touches at 3/7 of the step, and a millimetre is 2/7.
        assert!((1.0 / 7.0..=5.0 / 7.0).contains(&hit.fraction), "{hit:?}");
    }
}
