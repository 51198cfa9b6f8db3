//! Scenes and batches that are hard on a tree.

use hitsense::limits::MAX_COORDINATE;
use hitsense::{Pose, Ray, RayWorld, ShapeWorld, SharedShape, Sweep, Vec3};
use oracle::{Kind, Mesh};
use support::mirror::Mirror;
use support::stage::Stage;

fn scattered(
    stage: &mut Stage,
    count: usize,
    mut shape: impl FnMut(&mut Stage) -> SharedShape,
) -> Mirror {
    let mut mirror = Mirror::default();
    for _ in 0..count {
        mirror.insert(shape(stage), stage.pose());
    }
    mirror
}

#[test]
fn an_empty_scene_answers_every_query_with_nothing() {
    assert_eq!(Mirror::default().check(&mut Stage::new(1, Vec3::ZERO, 2.0), 100), 0);
}

#[test]
fn thousands_of_colliders_in_one_place_tie_to_the_least_key() {
    let (mut stage, mut mirror) = (Stage::new(2, Vec3::ZERO, 1.0), Mirror::default());
    let cube = SharedShape::cuboid(0.5, 0.5, 0.5);
    let ids: Vec<_> = (0..4000).map(|_| mirror.insert(cube.clone(), Pose::IDENTITY)).collect();
    let ray = Ray::new(Vec3::X * 3.0, Vec3::ZERO);
    for gone in [0..1, 1..9, 9..3000] {
        ids[gone.clone()].iter().for_each(|&id| mirror.remove(id));
        let least = Some(ids[gone.end]);
        assert_eq!(mirror.scene.cast(&ray, &|_| true).map(|hit| hit.id), least);
        let sweep = Sweep::ball(ray.from, ray.to, 0.1);
        assert_eq!(mirror.scene.sweep(&sweep, &|_| true).map(|hit| hit.id), least);
        // Every ray of a batch reaches every leaf, which fills any queue.
        assert_eq!(mirror.plain(None).check_rays(&mirror.scene, &[ray; 34]), 34);
        mirror.check(&mut stage, 8);
    }
}

#[test]
fn colliders_inserted_in_order_along_a_line_or_at_growing_sizes_are_all_found() {
    // Either would make a naive tree as deep as it has colliders.
    let (mut line, mut onion) = (Mirror::default(), Mirror::default());
    for step in 0..2000 {
        line.insert(SharedShape::ball(0.25), Pose::translation(step as f32, 0.0, 0.0));
        let size = 1e-6 * 1.014f32.powi(step);
        onion.insert(SharedShape::ball(size), Pose::translation(size * 2.0, 0.0, 0.0));
    }
    let along = Ray::new(Vec3::NEG_X, Vec3::X * 5e6);
    for mirror in [line, onion] {
        let rays = [along, along, Ray::new(along.to, along.from)];
        assert_eq!(mirror.plain(None).check_rays(&mirror.scene, &rays), 3);
        mirror.check(&mut Stage::new(3, Vec3::ZERO, 1.0), 16);
    }
}

#[test]
fn half_spaces_move_and_go_among_other_colliders() {
    let mut stage = Stage::new(4, Vec3::ZERO, 5.0);
    let mut mirror = scattered(&mut stage, 60, Stage::shape);
    for _ in 0..20 {
        // Each faces the middle from outside, so that it hides little.
        let normal = stage.random.unit_vector();
        let (wall, pose) = (SharedShape::halfspace(normal), Pose::from_translation(normal * -6.0));
        let held = SharedShape::compound(vec![
            (pose, wall.clone()),
            (stage.pose(), stage.random.shape(Kind::Ball)),
        ]);
        let id = mirror.insert(wall, pose);
        mirror.insert(held, Pose::IDENTITY);
        mirror.move_to(id, Pose::from_parts(normal * -5.0, stage.random.turn(0.3)));
        (0..10).for_each(|_| mirror.edit(&mut stage, 60));
        assert!(mirror.check(&mut stage, 24) > 0);
    }
}

#[test]
fn a_half_space_is_hit_at_the_edge_of_the_working_range() {
    let mut mirror = Mirror::default();
    mirror.insert(SharedShape::halfspace(Vec3::Y), Pose::IDENTITY);
    let corner = Vec3::new(MAX_COORDINATE, 0.0, -MAX_COORDINATE);
    let down = Ray::new(corner + Vec3::Y, corner - Vec3::Y);
    assert_eq!(mirror.scene.cast(&down, &|_| true).map(|hit| hit.fraction), Some(0.5));
    mirror.plain(None).check_rays(&mirror.scene, &[down]);
}

#[test]
fn very_long_rays_hit_small_things_in_a_batch_of_short_ones() {
    let mut stage = Stage::new(5, Vec3::ZERO, 40.0);
    let mirror = scattered(&mut stage, 300, |stage| {
        let kind =
            [Kind::Ball, Kind::Cuboid, Kind::Capsule, Kind::TriangleMesh][stage.random.below(4)];
        stage.random.shape(kind)
    });
    let ids = mirror.ids();
    let rays = (0..500).map(|_| {
        let target = mirror.scene.pose(ids[stage.random.below(ids.len())]).unwrap().translation;
        let along = stage.random.unit_vector();
        let [before, beyond] = [(); 2].map(|()| stage.random.scale(1.0, 0.9 * MAX_COORDINATE));
        Ray::new(target - along * before, target + along * beyond)
    });
    assert!(mirror.plain(None).check_rays(&mirror.scene, &rays.collect::<Vec<_>>()) > 200);
}

#[test]
fn instances_of_one_mesh_outlive_each_other() {
    let mut stage = Stage::new(6, Vec3::ZERO, 8.0);
    let rock = Mesh::bumpy_sphere(&mut stage.random, 0.8, 12).shape();
    let mut mirror = scattered(&mut stage, 500, |_| rock.clone());
    drop(rock);
    for keep_every in [1, 2, 5] {
        for (index, id) in mirror.ids().into_iter().enumerate() {
            if index % keep_every == keep_every - 1 {
                mirror.move_to(id, stage.pose_after(mirror.scene.pose(id).unwrap()));
            } else {
                mirror.remove(id);
            }
        }
        assert!(mirror.check(&mut stage, 40) > 0);
        mirror.begin_step();
    }
}

#[test]
fn a_new_mesh_never_gets_the_tree_of_one_that_is_gone() {
    // The allocator tends to put each mesh where the last one was.
    let (mut stage, mut mirror) = (Stage::new(7, Vec3::ZERO, 1.0), Mirror::default());
    for _ in 0..50 {
        let id = mirror.insert(stage.random.shape(Kind::TriangleMesh), Pose::IDENTITY);
        mirror.check(&mut stage, 20);
        mirror.remove(id);
    }
}

#[test]
fn batches_of_every_length_agree_with_single_rays() {
    let mut stage = Stage::new(8, Vec3::ZERO, 3.0);
    let mirror = scattered(&mut stage, 30, Stage::shape);
    for length in [0, 1, 2, 7, 8, 9, 31, 32, 33, 63, 64, 65, 129, 1000] {
        mirror.plain(None).check_rays(&mirror.scene, &stage.rays(length));
    }
}

#[test]
fn a_batch_goes_as_far_as_the_shorter_slice() {
    let mut mirror = Mirror::default();
    mirror.insert(SharedShape::ball(1.0), Pose::IDENTITY);
    for (rays, answers) in [(40, 70), (70, 40)] {
        let rays = vec![Ray::new(Vec3::X * 2.0, Vec3::ZERO); rays];
        let (mut hits, mut blocked) = (vec![None; answers], vec![false; answers]);
        mirror.scene.cast_batch(&rays, &|_, _| true, &mut hits);
        mirror.scene.any_hit_batch(&rays, &|_, _| true, &mut blocked);
        for index in 0..answers {
            assert_eq!([hits[index].is_some(), blocked[index]], [index < 40; 2], "{index}");
        }
    }
}
