//! Finely divided ground is one surface, and what stands on it is still met.

use super::kit::*;
use hitsense::glam::IVec3;
use hitsense::melee::{self, Outcome, Reaction, Role, Swing, Weapon};
use hitsense::{Pose, Scene, SharedShape, Vec3};
use oracle::{Mesh, Random};
use support::route::routed;

/// Ground from x = 0 to 3, whose heights are random within `bump`, and at its end a wall of the same mesh.
fn gravel(cell: f32, bump: f32) -> SharedShape {
    let (mut random, [long, wide]) = (Random::new(3), [3.0, 1.0].map(|side| (side / cell) as u32));
    let mut vertices = Vec::new();
    for (x, z) in (0..=long + 1).flat_map(|x| (0..=wide).map(move |z| (x, z))) {
        let y = if x > long { 3.0 } else { random.point(bump).y };
        vertices.push(Vec3::new(x.min(long) as f32 * cell, y, z as f32 * cell - 0.5));
    }
    let corners = (0..=long).flat_map(|x| (0..wide).map(move |z| x * (wide + 1) + z));
    let indices = corners
        .flat_map(|at| [[at, at + 1, at + wide + 1], [at + 1, at + wide + 2, at + wide + 1]]);
    Mesh { vertices, indices: indices.collect() }.shape()
}

fn at(share: f32) -> Pose {
    Pose::translation(0.5 + 3.0 * share, (1.2 - 3.0 * share).max(0.9), 0.013)
}

fn hanging_blade() -> Swing<usize> {
    swing(Weapon::blade(Vec3::ZERO, -Vec3::Y, 0.01).unwrap(), at(0.0), at(0.0))
}

/// Drags the tip 10 cm deep, with `reaction` until x = 2.98, and gives each contact that the game is asked about.
fn drag(
    ground: &SharedShape,
    steps: u8,
    is_traced: bool,
    reaction: Reaction,
    between: fn(&mut Swing<usize>),
) -> Vec<Vec3> {
    let (mut scene, mut swings, mut asked) = (Scene::new(), [hanging_blade()], Vec::new());
    scene.insert(ground.clone(), Pose::IDENTITY, ()).unwrap();
    for index in 0..steps {
        let keys = (1..=10).map(|key| key as f32 / 10.0);
        swings[0]
            .move_through(keys.map(|key| (key, at((f32::from(index) + key) / f32::from(steps)))))
            .unwrap();
        let mut events = Vec::new();
        let react = |event: &melee::MeleeEvent<_, usize>| {
            asked.push(event.point);
            if event.point.x < 2.98 { reaction } else { Reaction::Stop }
        };
        melee::step_all_with(
            &mut swings,
            &*routed(&scene, is_traced),
            STEP,
            |_, _| Role::Blocker,
            react,
            &mut events,
        )
        .unwrap();
        assert!(events.iter().all(|event| matches!(event.kind, Outcome::Scraped { .. }) || event.point.x >= 2.98));
        between(&mut swings[0]);
    }
    asked
}

#[test]
fn a_blade_dragged_over_gravel_is_asked_about_a_few_times_and_stops_at_the_wall() {
    for (cell, bump) in [(0.1, 0.03), (0.04, 0.02), (0.01, 0.005), (0.01, 0.02), (0.01, 0.0)] {
        let ground = gravel(cell, bump);
        for (steps, is_traced) in [(1, false), (30, false), (1, true), (30, true)] {
            for reaction in [Reaction::GoOn, Reaction::Ignore] {
                let asked = drag(&ground, steps, is_traced, reaction, |_| {});
                let context = format!("{cell}, {bump}, {steps}, {is_traced}: {asked:?}");
                assert!((2..=6).contains(&asked.len()), "{context}");
                assert!((asked[asked.len() - 1].x - 3.0).abs() <= MILLIMETRE, "{context}");
            }
        }
    }
}

#[test]
fn fine_voxels_are_one_surface_too() {
    let mut random = Random::new(5);
    let columns = (0..=150).flat_map(|x| (-20..20).map(move |z| (x, z)));
    let cells = columns.flat_map(|(x, z)| {
        let top = if x == 150 { 30 } else { random.below(2) as i32 };
        (-8..top).map(move |y| IVec3::new(x, y, z))
    });
    let ground = SharedShape::voxels(Vec3::splat(0.02), &Vec::from_iter(cells));
    for steps in [1, 30] {
        let asked = drag(&ground, steps, false, Reaction::GoOn, |_| {});
        assert!(
            asked.len() <= 6 && (asked[asked.len() - 1].x - 3.0).abs() <= MILLIMETRE,
            "{asked:?}"
        );
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_swing_that_is_saved_on_gravel_goes_on_alike() {
    let reload =
        |swing: &mut Swing<usize>| *swing = ron::from_str(&ron::to_string(swing).unwrap()).unwrap();
    let ground = gravel(0.04, 0.02);
    assert_eq!(
        drag(&ground, 30, false, Reaction::GoOn, reload),
        drag(&ground, 30, false, Reaction::GoOn, |_| {})
    );
}
