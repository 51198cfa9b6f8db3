//! A bullet meets an owner once, and pays for the union of their hitboxes.

use super::kit::*;
use hitsense::bullet::{BulletPool, BulletSettings, Expiry, Happening, Material, Response, Shot};
use hitsense::{Hitbox, Pose, Scene, SharedShape, Vec3};
use support::near::{MILLIMETRE, assert_near};
use support::{any, for_all};

fn pierce() -> Response {
    Response::Pierce(Material::default())
}

fn scene_of(slabs: &[[f32; 2]]) -> Scene {
    let mut scene = Scene::new();
    slabs
        .iter()
        .zip(0..)
        .for_each(|(&ends, index)| _ = slab(&mut scene, ends, Hitbox::new(ORC, index)));
    scene
}

#[test]
fn two_hitboxes_that_overlap_are_one_impact_and_are_paid_for_once() {
    let scene = scene_of(&[[5.0, 5.2], [5.1, 5.3]]);
    for (steps, is_traced) in [(1, false), (1, true), (400, false), (400, true)] {
        let events = fire(&scene, rifle(), steps, is_traced, pierce());
        let [
            (_, Happening::Impact { hitbox, .. }),
            (_, Happening::Exit { hit, velocity, thickness, .. }),
        ] = events[..]
        else {
            panic!("{events:?}")
        };
        assert_eq!(hitbox, Some(Hitbox::new(ORC, 0)));
        assert_near(hit.point.x, 5.3, MILLIMETRE);
        assert_near(thickness, 0.3, MILLIMETRE);
        assert_near(velocity.x, 500.0, 1.0);
    }
}

#[test]
fn any_hitboxes_cost_the_length_of_their_union() {
    let slabs = any::many(1..=6, (any::range(5.0, 5.4), any::range(0.02, 0.2)));
    for_all!(
        300,
        [slabs = slabs, steps = any::one_of([1, 7, 150]), radius = any::one_of([0.0, 0.01])],
        {
            let slabs = Vec::from_iter(slabs.iter().map(|&(from, length)| [from, from + length]));
            let is_inside = |tenth: &u16| {
                slabs
                    .iter()
                    .any(|&[from, to]| (from..to).contains(&(5.0 + f32::from(*tenth) * 1e-4)))
            };
            let union = (0..7000).filter(is_inside).count() as f32 * 1e-4;
            let flesh = Response::Pierce(Material::default().max_thickness(1.0));
            let events = fire(&scene_of(&slabs), rifle().radius(radius), steps, false, flesh);
            assert_eq!(
                events.iter().filter(|(_, kind)| matches!(kind, Happening::Impact { .. })).count(),
                1
            );
            let Some((_, Happening::Exit { velocity, .. })) = events.last() else {
                panic!("{events:?}")
            };
            assert_near(velocity.x, 800.0 - 1000.0 * union, 2.0);
        }
    );
}

#[test]
fn each_owner_is_met_and_paid_for_by_themselves() {
    let mut scene = scene_of(&[[5.0, 5.2], [6.0, 6.1]]);
    slab(&mut scene, [5.1, 5.3], Hitbox::new(ELF, 0));
    let owners = |events: &[Timed<_>]| {
        let owner = |(_, kind): &Timed<_>| {
            if let Happening::Impact { hitbox, .. } = kind {
                hitbox.map(|hitbox| hitbox.owner)
            } else {
                None
            }
        };
        Vec::from_iter(events.iter().filter_map(owner))
    };
    assert_eq!(owners(&fire(&scene, rifle(), 50, false, Response::Pass)), [ORC, ELF]);
    let events = fire(&scene, rifle(), 50, false, pierce());
    assert_eq!(owners(&events), [ORC, ELF]);
    assert!(
        matches!(events.last(), Some((_, Happening::Exit { velocity, .. })) if (velocity.x - 300.0).abs() < 1.0)
    );
}

#[test]
fn the_greatest_thickness_is_that_of_the_union() {
    let thin = Response::Pierce(Material::default().max_thickness(0.25));
    let events = fire(&scene_of(&[[5.0, 5.2], [5.1, 5.3]]), rifle(), 1, false, thin);
    assert!(
        matches!(events[1..], [(_, Happening::Expired { reason: Expiry::Lodged, .. })]),
        "{events:?}"
    );
}

#[test]
fn a_bullet_that_is_turned_back_meets_an_owner_anew() {
    let (scene, mut events) = (scene_of(&[[5.0, 5.2], [5.5, 5.6]]), Vec::new());
    let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
    let id = pool.fire(rifle()).unwrap().id;
    for (speed, index) in [(800.0, 0), (-800.0, 1)] {
        pool.set_velocity(id, Vec3::X * speed).unwrap();
        pool.step(&scene, 0.01, |_, _| true, |_| Response::Pass, &mut events).unwrap();
        assert!(
            matches!(events[..], [event] if matches!(event.kind, Happening::Impact { hitbox: Some(hitbox), .. } if hitbox.index == index))
        );
    }
}

#[test]
fn a_floor_that_a_ball_only_touches_does_not_make_it_meet_an_owner_again() {
    let mut scene = scene_of(&[[5.0, 5.2], [5.5, 5.7]]);
    scene
        .insert(SharedShape::cuboid(9.0, 0.5, 9.0), Pose::translation(0.0, -0.6, 0.0), ())
        .unwrap();
    let shot = Shot::new(Vec3::X * 5.1, Vec3::X * 100.0, ()).radius(0.1001);
    let events = fire(&scene, shot, 1, false, Response::Pass);
    assert!(matches!(events[..], [(_, Happening::Impact { hitbox: Some(_), .. })]), "{events:?}");
}
