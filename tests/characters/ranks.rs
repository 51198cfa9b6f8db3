//! Rays, bullets, swings and points agree on which hitbox a hit counts as.

use super::kit::*;
use hitsense::bullet::{Happening, Response};
use hitsense::melee::{PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::{Hitbox, Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use support::near::assert_near;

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
        let step = if is_traced { Swing::step_traced } else { Swing::step };
        step(&mut spear, scene, 0.1, role, &mut events).unwrap();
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
