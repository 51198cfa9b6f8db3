//! A blade draws back from where it was stopped, and cannot go on from there.

use super::kit::*;
use hitsense::melee::{self, Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::{Pose, Scene, SharedShape, Vec3};
use support::route::routed;
use support::scale::scaled;
use support::{any, for_all};

fn blocked_at(swing: &mut Swing<usize>, world: &[Body], is_traced: bool) -> Option<f32> {
    let mut events = Vec::new();
    Swing::step(swing, &*routed(world, is_traced), STEP, first_blocks, &mut events).unwrap();
    events.first().map(|event| event.fraction)
}

#[test]
fn a_blade_draws_back_from_any_shape_and_cannot_press_on() {
    let mut stops = 0;
    for_all!(
        600,
        [
            is_traced = any::chance(0.3),
            radius = any::one_of([0.0, 0.02]),
            pose = any::pose(0.3),
            shape = any::every_shape()
        ],
        {
            let place = Pose::from_translation(polar(90.0, 3.0)) * pose;
            let world = [(place.into(), shape.build())];
            let mut cut = swing(blade(2.0, 3.2, radius), Pose::IDENTITY, turn(170.0));
            let Some(fraction) = blocked_at(&mut cut, &world, is_traced).filter(|&at| at > 0.0)
            else {
                return;
            };
            let stop = cut.stopped_at().unwrap();
            let from_there = |degrees: f32| {
                let mut next = swing(blade(2.0, 3.2, radius), stop, turn(degrees) * stop);
                blocked_at(&mut next, &world, is_traced)
            };
            // Rays take other paths on the way back, and may find what was thinner than their gap.
            let back = from_there(if is_traced { -0.5 } else { -170.0 * fraction });
            let was_passed = |at: f32| {
                let mut cut = swing(blade(2.0, 3.2, radius), Pose::IDENTITY, turn(170.0));
                let first = blocked_at(&mut cut, &world, false).unwrap();
                at > 0.0 && 170.0 * first < 170.0 * fraction - 0.5 * at
            };
            assert!(back.is_none_or(|at| is_traced && was_passed(at)), "{back:?}");
            // It is only let on where it would sink no more than a millimetre, as at a graze.
            let sinks = swing(blade(2.0, 3.2, 0.0), Pose::IDENTITY, turn(170.0));
            if radius > 0.0 && !is_traced && blocked_at(&mut { sinks }, &world, false).is_some() {
                assert!(from_there(170.0 * (1.0 - fraction)).is_some());
            }
            stops += 1;
        }
    );
    assert!(stops > scaled(300), "{stops}");
}

#[test]
fn a_thin_blade_that_lies_flat_on_a_sheet_draws_back_and_does_not_pass_it() {
    let corners =
        [Vec3::new(-9.0, -9.0, -1.0), Vec3::new(9.0, -9.0, -1.0), Vec3::new(0.0, 9.0, -1.0)];
    let world = [still(Vec3::ZERO, SharedShape::triangle(corners[0], corners[1], corners[2]))];
    for is_traced in [false, true] {
        let mut press = swing(sword(), Pose::IDENTITY, Pose::translation(0.0, 0.0, -2.0));
        assert!(blocked_at(&mut press, &world, is_traced).is_some());
        let stop = press.stopped_at().unwrap();
        assert_near(stop.translation, -Vec3::Z);
        let toward = |z| {
            blocked_at(&mut swing(sword(), stop, Pose::translation(0.0, 0.0, z)), &world, is_traced)
        };
        assert_eq!(toward(0.0), None);
        assert!(toward(-2.0).is_some_and(|fraction| fraction <= MILLIMETRE));
    }
}

#[test]
fn blades_that_have_parried_draw_apart() {
    let guard = || Weapon::blade(-Vec3::Y, Vec3::Y, 0.01).unwrap();
    let (held, mut events) = (Pose::from_translation(polar(40.0, 1.0)), Vec::new());
    let mut fight = |start, end| {
        let mut swings = [
            swing(blade(0.0, LENGTH, 0.01), start, end),
            swing_with(SwingSettings::default(), guard(), held, held),
        ];
        melee::step_all(
            &mut swings,
            &Scene::<()>::new(),
            STEP,
            |_, _| Role::Blocker,
            |_, _| true,
            &mut events,
        )
        .unwrap();
        assert!(events.iter().all(|event| matches!(event.kind, Outcome::Parried { .. })));
        swings[0].stopped_at()
    };
    let stop = fight(Pose::IDENTITY, turn(100.0)).unwrap();
    assert_eq!(fight(stop, Pose::IDENTITY), None);
    assert_near(fight(stop, turn(100.0)).unwrap() * Vec3::X, stop * Vec3::X);
}
