//! A muzzle that pokes through a wall.

use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::gun::check_muzzle;
use hitsense::{Face, Hit, Pose, SharedShape, Vec3};
use oracle::Mesh;
use support::near::{MILLIMETRE, assert_at};
use support::{any, for_all};

/// The first impact of a shot from wherever the check says that it should start.
fn shoot(world: &[(Pose, SharedShape)], eye: Vec3, muzzle: Vec3) -> Option<Hit<usize>> {
    let origin = check_muzzle(world, eye, muzzle, |_| true).unwrap().origin;
    let mut pool = BulletPool::new(BulletSettings::default().capacity(1)).unwrap();
    pool.fire(Shot::new(origin, (muzzle - eye).normalize() * 400.0, ())).unwrap();
    let mut events = Vec::new();
    pool.step(world, 0.02, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    match events.first()?.kind {
        Happening::Impact { hit, .. } => Some(hit),
        _ => None,
    }
}

fn wall() -> [(Pose, SharedShape); 1] {
    [(Pose::translation(0.45, 0.0, 0.0), SharedShape::cuboid(0.05, 2.0, 2.0))]
}

#[test]
fn a_shot_from_a_muzzle_beyond_a_wall_hits_that_wall() {
    let hit = shoot(&wall(), Vec3::ZERO, Vec3::X * 0.7).unwrap();
    assert_at(hit.point, Vec3::X * 0.4, MILLIMETRE);
    assert_eq!((hit.face, hit.normal), (Face::Front, -Vec3::X));
}

#[test]
fn it_hits_the_near_side_at_any_angle_and_far_from_the_origin() {
    let half = Vec3::new(0.0005, 9.0, 9.0);
    let shapes = [SharedShape::cuboid(half.x, half.y, half.z), Mesh::cuboid(half).shape()];
    let poses = any::in_turn([1.0, 1000.0].map(any::pose));
    for_all!(
        4000,
        [
            is_mesh = any::chance(0.5),
            pose = poses,
            slant = any::direction(),
            ahead = any::scale(0.05, 5.0)
        ],
        {
            let heading = slant.with_x(ahead).normalize();
            let [eye, muzzle] = [-0.4, 0.3].map(|along| pose * (heading * along));
            let hit = shoot(&[(pose, shapes[usize::from(is_mesh)].clone())], eye, muzzle).unwrap();
            assert_eq!(hit.face, Face::Front);
            assert_at(hit.normal, pose.rotation * -Vec3::X, 1e-3);
        }
    );
}

#[test]
fn a_clear_muzzle_or_an_ignored_wall_changes_nothing() {
    for (muzzle, counts) in [(Vec3::X * 0.39, true), (Vec3::ZERO, true), (Vec3::X * 0.7, false)] {
        let check = check_muzzle(&wall(), Vec3::ZERO, muzzle, |_| counts).unwrap();
        assert_eq!((check.origin, check.blocker), (muzzle, None));
    }
}

#[test]
fn a_shot_never_starts_behind_the_eye() {
    for eye in [Vec3::X * 0.39999, Vec3::X * 0.45] {
        let check = check_muzzle(&wall(), eye, Vec3::X, |_| true).unwrap();
        assert_eq!((check.origin, check.blocker.map(|hit| hit.id)), (eye, Some(0)));
    }
}
