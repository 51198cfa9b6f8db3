//! Random edits of every kind, with every query checked between them.

use hitsense::{RayWorld, Vec3};
use support::mirror::Mirror;
use support::scale::scaled;
use support::stage::Stage;

/// Grows a scene toward each of `sizes` in turn, making `edits` edits between checks.
fn churn(centre: Vec3, reach: f32, sizes: &[usize], edits: usize) {
    for seed in 0..scaled(2) as u64 {
        let (mut stage, mut mirror) = (Stage::new(seed, centre, reach), Mirror::default());
        let mut hits = 0;
        for &size in sizes.iter().flat_map(|size| [size; 10]) {
            for _ in 0..edits {
                mirror.edit(&mut stage, size);
            }
            hits += mirror.check(&mut stage, 24);
        }
        assert!(hits >= sizes.len() * 10, "only {hits} rays hit");
    }
}

#[test]
fn a_small_scene_agrees_with_a_plain_loop_after_every_edit() {
    churn(Vec3::ZERO, 1.5, &[12; 20], 1);
}

#[test]
fn a_scene_that_grows_and_empties_agrees_with_a_plain_loop() {
    churn(Vec3::ZERO, 6.0, &[400, 400, 0, 0, 100], 100);
}

#[test]
fn a_dense_scene_agrees_with_a_plain_loop() {
    churn(Vec3::ZERO, 1.5, &[100, 60], 60);
}

#[test]
fn a_scene_far_from_the_origin_agrees_with_a_plain_loop() {
    for distance in [1e3, 1e4, 1e6] {
        churn(Vec3::new(0.6, -0.1, -0.8) * distance, 3.0, &[80, 80], 40);
    }
}

fn churned(stage: &mut Stage) -> Mirror {
    let mut mirror = Mirror::default();
    for _ in 0..1000 {
        mirror.edit(stage, 100);
    }
    mirror
}

#[test]
fn a_scene_agrees_with_a_slice_of_the_same_colliders() {
    let mut stage = Stage::new(10, Vec3::ZERO, 4.0);
    let mirror = churned(&mut stage);
    let (ids, slice): (Vec<_>, Vec<_>) =
        mirror.plain(None).0.into_iter().map(|(id, motion, shape)| (id, (motion, shape))).unzip();
    for ray in stage.rays(scaled(500)) {
        let expected = slice.cast(&ray, &|_| true).map(|hit| hit.with_id(ids[hit.id]));
        assert_eq!(mirror.scene.cast(&ray, &|_| true), expected, "{ray:?}");
    }
}

#[test]
fn a_clone_and_its_original_go_their_own_ways() {
    let mut stage = Stage::new(11, Vec3::ZERO, 4.0);
    let mut original = churned(&mut stage);
    let mut copy = original.clone();
    for _ in 0..6 {
        for _ in 0..100 {
            original.edit(&mut stage, 0);
        }
        copy.check(&mut stage, 40);
        std::mem::swap(&mut original, &mut copy);
    }
}

#[test]
fn a_clone_given_the_same_edits_gives_out_the_same_ids() {
    let original = churned(&mut Stage::new(12, Vec3::ZERO, 4.0));
    let [one, other] = [original.clone(), original].map(|mut mirror| {
        let mut stage = Stage::new(13, Vec3::ZERO, 4.0);
        (0..300).for_each(|_| mirror.edit(&mut stage, 150));
        mirror.ids()
    });
    assert_eq!(one, other);
}

#[test]
fn threads_share_a_scene_that_has_just_been_edited() {
    let mirror = churned(&mut Stage::new(14, Vec3::ZERO, 4.0));
    // Moving it needs `Send`, and sharing it needs `Sync`.
    let mirror = &std::thread::spawn(move || mirror).join().unwrap();
    std::thread::scope(|scope| {
        for seed in 0..3 {
            scope.spawn(move || {
                assert!(mirror.check(&mut Stage::new(seed, Vec3::ZERO, 4.0), 80) > 0)
            });
        }
    });
}
