//! Rays, bullets, swings and points agree on which hitbox a hit counts as.

use super::kit::*;
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Material, Response, Shot};
use hitsense::melee::{PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::{Hitbox, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use support::near::assert_near;
use support::route::routed;

/// A body capsule about x = 5, and in it a head that is `height` above the X axis.
fn orc(height: f32) -> Scene {
    let mut scene = Scene::new();
    add(&mut scene, SharedShape::capsule_y(0.8, 0.3), Vec3::X * 5.0, Hitbox::new(ORC, 0));
    add(
        &mut scene,
        SharedShape::ball(0.12),
        Vec3::new(5.0, height, 0.0),
        Hitbox::new(ORC, 1).rank(1),
    );
    scene
}

/// Asserts that every attack along +X counts as this hitbox, and is placed at `x`.
#[track_caller]
fn assert_counts_as(scene: &Scene, index: u32, x: f32) {
    let hit = scene.cast_ranked(&Ray::new(Vec3::ZERO, Vec3::X * 9.0), &|_| true).unwrap();
    let mut answers = vec![(scene.hitbox(hit.id), hit.point)];
    for (radius, steps, is_traced) in
        [(0.0, 1, false), (0.0, 500, false), (0.0, 1, true), (0.01, 500, false)]
    {
        let Happening::Impact { hit, hitbox, .. } =
            fire(scene, rifle().radius(radius), steps, is_traced, Response::Stop)[0].1
        else {
            panic!()
        };
        assert_eq!(scene.hitbox(hit.id), hitbox);
        answers.push((hitbox, hit.point));
    }
    let (role, mut events) = (
        |id| scene.hitbox(id).map_or(Role::Ignored, |hitbox| Role::Target(hitbox.owner)),
        Vec::new(),
    );
    // The shorter thrust ends its step before it is at the head.
    for (reach, is_traced) in [(9.0, false), (9.0, true), (x + 0.06, false), (x + 0.06, true)] {
        let mut spear = Swing::new(
            Weapon::blade(-Vec3::X, Vec3::ZERO, 0.01).unwrap(),
            SwingSettings::default(),
        )
        .unwrap();
        spear.begin(Pose::IDENTITY).and(spear.move_to(Pose::translation(reach, 0.0, 0.0))).unwrap();
        Swing::step(&mut spear, &*routed(scene, is_traced), 0.1, role, &mut events).unwrap();
        answers.push((events[0].hitbox, events[0].point));
    }
    let mut claw = PointTracker::new(SwingSettings::default()).unwrap();
    claw.begin(&[Vec3::ZERO]).and(claw.move_to(&[Vec3::X * (x + 0.01)])).unwrap();
    claw.step(scene, 0.1, role, &mut events).unwrap();
    answers.push((events[0].hitbox, events[0].point));
    for (attack, (hitbox, point)) in answers.into_iter().enumerate() {
        assert_eq!(hitbox.map(|hitbox| hitbox.index), Some(index), "attack {attack}");
        assert_near(point.x, x, 1e-3);
    }
}

#[test]
fn a_head_inside_a_body_capsule_counts_as_the_head() {
    assert_counts_as(&orc(0.05), 1, 4.7);
}

#[test]
fn a_hit_that_passes_below_the_head_counts_as_the_body() {
    assert_counts_as(&orc(0.2), 0, 4.7);
}

#[test]
fn a_shield_covers_what_is_behind_it() {
    let mut scene = orc(0.0);
    slab(&mut scene, [4.4, 4.5], Hitbox::new(ORC, 2));
    assert_counts_as(&scene, 2, 4.4);
}

#[test]
fn the_highest_of_several_that_nest_wins() {
    let mut scene = orc(0.0);
    add(&mut scene, SharedShape::ball(0.03), Vec3::X * 5.0, Hitbox::new(ORC, 2).rank(5));
    assert_counts_as(&scene, 2, 4.7);
}

#[test]
fn another_owner_neither_outranks_nor_is_seen_through() {
    let mut scene = orc(0.0);
    slab(&mut scene, [4.8, 4.82], Hitbox::new(ELF, 9).rank(9));
    assert_counts_as(&scene, 0, 4.7);
}

#[test]
fn a_cut_counts_as_the_head_that_its_arc_would_reach_at_any_step_rate() {
    let scene = orc(0.05);
    for steps in [1_u16, 10, 300] {
        let mut cut = Swing::new(
            Weapon::blade(Vec3::ZERO, Vec3::X * 1.2, 0.01).unwrap(),
            SwingSettings::default(),
        )
        .unwrap();
        let pose = |step: u16| {
            Pose::new(Vec3::X * 4.0, Vec3::Y * (2.0 * f32::from(step) / f32::from(steps) - 1.0))
        };
        cut.begin(pose(0)).unwrap();
        let (mut struck, mut events) = (Vec::new(), Vec::new());
        for step in 1..=steps {
            cut.move_to(pose(step))
                .and(cut.step(&scene, 0.01, |_| Role::Target(ORC), &mut events))
                .unwrap();
            struck.extend(events.iter().map(|event| event.hitbox.unwrap().index));
        }
        assert_eq!(struck, [1]);
    }
}

/// A body 4 m across, whose front is at x = 3, with a weak point on its back.
fn beast(weak_point: Hitbox) -> Scene {
    let mut scene = Scene::new();
    add(&mut scene, SharedShape::ball(2.0), Vec3::X * 5.0, Hitbox::new(ORC, 0));
    add(&mut scene, SharedShape::ball(0.4), Vec3::X * 7.0, weak_point);
    scene
}

#[test]
fn a_weak_point_on_the_back_is_not_hit_from_the_front_unless_its_rig_says_so() {
    let weak_point = Hitbox::new(ORC, 1).rank(1);
    assert_counts_as(&beast(weak_point), 0, 3.0);
    assert_counts_as(&beast(weak_point.rank_depth(3.5)), 0, 3.0);
    assert_counts_as(&beast(weak_point.rank_depth(3.7)), 1, 3.0);
}

#[test]
fn a_depth_that_is_no_length_is_refused() {
    let mut scene = Scene::new();
    let id = add(&mut scene, SharedShape::ball(1.0), Vec3::ZERO, Hitbox::new(ORC, 0));
    for depth in [-1.0, f32::NAN] {
        let error = scene.set_hitbox(id, Some(Hitbox::new(ORC, 1).rank_depth(depth))).unwrap_err();
        assert!(error.to_string().starts_with("rank_depth is"), "{error}");
    }
    assert_eq!(scene.hitbox(id), Some(Hitbox::new(ORC, 0)));
}

/// The hitboxes that a bullet's impacts name.
fn named(events: &[Timed<hitsense::ColliderId>]) -> Vec<u32> {
    let index = |(_, kind): &Timed<_>| match kind {
        Happening::Impact { hitbox, .. } => Some(hitbox.unwrap().index),
        _ => None,
    };
    events.iter().filter_map(index).collect()
}

#[test]
fn a_round_through_a_hand_names_the_head_behind_it_if_it_gets_there() {
    let mut scene = Scene::new();
    add(&mut scene, SharedShape::ball(0.05), Vec3::X * 5.0, Hitbox::new(ORC, 0));
    add(&mut scene, SharedShape::ball(0.12), Vec3::X * 5.47, Hitbox::new(ORC, 1).rank(1));
    let flesh = |loss| Response::Pierce(Material::default().loss_per_metre(loss));
    // The shorter steps end in the hand, and between the two.
    for (steps, is_traced, radius) in [1, 3, 100, 500]
        .into_iter()
        .flat_map(|steps| [(steps, false, 0.0), (steps, true, 0.0), (steps, false, 0.01)])
    {
        for (response, index) in [
            (Response::Pass, 1),
            (flesh(1000.0), 1),
            (flesh(7500.0), 1),
            (flesh(8500.0), 0),
            (Response::Stop, 0),
        ] {
            let events = fire(&scene, rifle().radius(radius), steps, is_traced, response);
            assert_eq!(named(&events), [index], "{steps} steps, {response:?}: {events:?}");
        }
    }
}

#[test]
fn an_arrow_through_a_hand_names_the_head_only_if_that_comes_into_its_way() {
    for rate in [20.0, 60.0, 144.0, 1000.0] {
        // The arrow is at the head after 0.137 s.
        for (height, expected) in [(0.55, 1), (0.0, 0)] {
            let mut scene = Scene::new();
            add(&mut scene, SharedShape::ball(0.05), Vec3::X * 5.0, Hitbox::new(ORC, 0));
            let place = |seconds: f32| Vec3::new(5.5, height - 4.0 * seconds, 0.0);
            let head =
                add(&mut scene, SharedShape::ball(0.12), place(0.0), Hitbox::new(ORC, 1).rank(1));
            let (mut pool, mut events) =
                (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
            pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 40.0, ())).unwrap();
            let mut all = Vec::new();
            for step in 1..=(rate / 4.0) as u16 {
                scene.begin_step();
                scene.move_to(head, Pose::from_translation(place(f32::from(step) / rate))).unwrap();
                pool.step(&scene, 1.0 / rate, |_, _| true, |_| Response::Pass, &mut events)
                    .unwrap();
                all.extend(events.iter().map(|event| (0.0, event.kind)));
            }
            assert_eq!(named(&all), [expected], "at {rate} steps a second");
        }
    }
}
