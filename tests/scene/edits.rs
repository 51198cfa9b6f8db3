//! What each edit does, and that one which is refused does nothing.

use hitsense::parry3d::shape::Capsule;
use hitsense::{Aabb, Collider, ColliderId, Error, Motion, Pose, Quat, Ray, RayWorld, Scene};
use hitsense::{ShapeWorld, SharedShape, Sweep, Vec3};
use std::ops::ControlFlow;
use support::mirror::Mirror;
use support::stage::Stage;

/// Metres. The promised accuracy.
const MILLIMETRE: f32 = 1e-3;

/// A ball on one side of the x axis, and the pose opposite it.
fn runner() -> (Scene, ColliderId, Pose) {
    let mut scene = Scene::new();
    let id = scene.insert(SharedShape::ball(0.5), Pose::translation(5.0, -1.0, 0.0), ()).unwrap();
    (scene, id, Pose::translation(5.0, 1.0, 0.0))
}

fn shot() -> Ray {
    Ray::new(Vec3::ZERO, Vec3::X * 10.0).during(0.0..1.0)
}

#[test]
fn a_move_is_met_on_the_way_until_the_next_step_begins() {
    let (mut scene, id, across) = runner();
    assert!(scene.knows_motion() && scene.view(1).knows_motion());
    scene.move_to(id, across).unwrap();
    let hit = scene.cast(&shot(), &|_| true).unwrap();
    assert!((hit.point.x - 4.5097).abs() <= MILLIMETRE, "{hit:?}");
    assert!(!scene.any_hit(&shot().during(1.0..1.0), &|_| true), "a plain ray sees the end pose");
    scene.begin_step();
    assert!(!scene.any_hit(&shot(), &|_| true));
}

#[test]
fn a_teleport_passes_nothing_even_after_a_move() {
    let (mut scene, id, across) = runner();
    scene.move_to(id, across).unwrap();
    scene.teleport(id, across).unwrap();
    assert!(!scene.any_hit(&shot(), &|_| true));
}

#[test]
fn a_moved_collider_turns_about_its_centre_and_not_its_origin() {
    let (centre, mut scene) = (Vec3::X * 10.0, Scene::new());
    let rod = SharedShape::capsule(centre - Vec3::X, centre + Vec3::X, 0.1);
    let id = scene.insert(rod, Pose::IDENTITY, ()).unwrap();
    let turn = Quat::from_rotation_y(2.0);
    scene.move_to(id, Pose::from_parts(centre + Vec3::Y - turn * centre, turn)).unwrap();
    let halfway = scene.collider(id).unwrap().motion.pose_at(0.5).unwrap() * centre;
    assert!(halfway.distance(centre + Vec3::Y * 0.5) <= MILLIMETRE, "{halfway}");
}

#[test]
fn data_can_be_changed_and_comes_back_on_removal() {
    let mut scene = Scene::new();
    let id = scene.insert(SharedShape::ball(1.0), Pose::IDENTITY, String::from("orc")).unwrap();
    scene.data_mut(id).unwrap().push_str(" chief");
    assert_eq!(ColliderId::from_bits(id.to_bits()), id);
    assert_eq!(scene.remove(id).as_deref(), Some("orc chief"));
}

fn populated(stage: &mut Stage) -> Mirror {
    let mut mirror = Mirror::default();
    (0..300).for_each(|_| mirror.edit(stage, 30));
    mirror
}

#[test]
fn a_stale_or_made_up_id_finds_and_changes_nothing() {
    let mut stage = Stage::new(1, Vec3::ZERO, 2.0);
    let mut mirror = populated(&mut stage);
    let mut stale = [u64::MAX, u64::from(u32::MAX), 1 << 63].map(ColliderId::from_bits).to_vec();
    for _ in 0..300 {
        let id = mirror.insert(stage.shape(), stage.pose());
        mirror.remove(id);
        stale.push(id);
    }
    // This one takes the slot that they all had.
    mirror.insert(stage.shape(), stage.pose());
    for id in stale {
        let scene = &mut mirror.scene;
        let results = [
            scene.move_to(id, Pose::IDENTITY),
            scene.teleport(id, Pose::IDENTITY),
            scene.set_motion(id, Pose::IDENTITY.into()),
            scene.set_layers(id, 4),
        ];
        assert_eq!(results, [Err(Error::StaleId); 4], "{id:?}");
        assert_eq!((scene.pose(id), scene.layers(id), scene.data(id)), (None, None, None));
        assert!(scene.data_mut(id).is_none() && scene.remove(id).is_none());
        assert!(scene.collider(id).is_none() && scene.view(u32::MAX).collider(id).is_none());
    }
    assert!(mirror.check(&mut stage, 60) > 0);
}

fn unusable_poses() -> Vec<Pose> {
    let places = [f32::NAN, f32::INFINITY, -1e30].map(|bad| Pose::translation(0.0, bad, 0.0));
    let rotations = [f32::NAN, 0.0, 10.0].map(|w| Quat::from_xyzw(0.0, 0.0, 0.0, w));
    [places, rotations.map(|rotation| Pose::from_parts(Vec3::ZERO, rotation))].concat()
}

#[test]
fn a_refused_edit_leaves_the_scene_as_it_was() {
    let mut stage = Stage::new(2, Vec3::ZERO, 2.0);
    let mut mirror = populated(&mut stage);
    let mut untouched = mirror.clone();
    for id in mirror.ids() {
        for bad in unusable_poses() {
            let (scene, good) = (&mut mirror.scene, stage.pose());
            let results = [
                scene.insert(stage.shape(), bad, 0).map(drop),
                scene.insert(SharedShape::ball(-1.0), good, 0).map(drop),
                scene.move_to(id, bad),
                scene.teleport(id, bad),
                scene.set_motion(id, Motion::screw(bad, good)),
                scene.set_motion(id, Motion::screw(good, bad)),
                scene.set_motion(id, Motion::about(good, stage.pose(), Vec3::NAN)),
            ];
            for result in results {
                let named =
                    matches!(result, Err(Error::Invalid { .. } | Error::BeyondLimit { .. }));
                assert!(named, "{result:?} for {bad:?}");
            }
        }
    }
    assert!(mirror.check(&mut stage, 60) > 0);
    let next = |mirror: &mut Mirror| mirror.insert(SharedShape::ball(1.0), Pose::IDENTITY);
    assert_eq!(next(&mut mirror), next(&mut untouched), "a refused insert used up an id");
}

#[test]
fn a_pose_out_of_range_names_the_limit() {
    let (mut scene, id, _) = runner();
    let error = scene.move_to(id, Pose::translation(1e8, 0.0, 0.0)).unwrap_err();
    assert!(error.to_string().contains("MAX_COORDINATE"), "{error}");
}

#[test]
fn unusable_queries_find_nothing() {
    let mut scene = Scene::new();
    let shapes = [SharedShape::halfspace(Vec3::Y), SharedShape::ball(1.0)];
    let first = shapes.clone().map(|shape| scene.insert(shape, Pose::IDENTITY, ()).unwrap())[0];
    let senseless = [SharedShape::ball(f32::NAN), SharedShape::round_cuboid(1.0, 1.0, 1.0, -1.0)];
    let mut probes: Vec<_> =
        senseless.iter().map(|bad| Collider::new(&**bad, Pose::IDENTITY)).collect();
    for bad in unusable_poses() {
        assert_eq!(scene.sweep(&Sweep::capsule(Capsule::new_y(1.0, 1.0), bad), &|_| true), None);
        probes.push(Collider::new(&*shapes[1], bad));
    }
    scene.visit(Aabb::new(Vec3::NAN, Vec3::NAN), &mut |found| panic!("{found:?} in a NaN box"));
    for probe in probes {
        let mut ids = vec![first];
        assert_eq!(
            (scene.overlaps(&probe, &|_| true, &mut ids), ids),
            (Ok(()), vec![]),
            "{probe:?}"
        );
    }
}

#[test]
fn an_infinite_box_visits_everything() {
    let mirror = populated(&mut Stage::new(3, Vec3::ZERO, 50.0));
    let mut ids = Vec::new();
    mirror.scene.visit(Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY), &mut |found| {
        ids.push(found.id);
        ControlFlow::Continue(())
    });
    ids.sort_by_key(|&id| mirror.scene.key(id));
    assert_eq!(ids, mirror.ids());
}

#[test]
fn a_visit_gives_a_collider_wherever_it_is_in_the_step() {
    let (mut scene, id, across) = runner();
    scene.move_to(id, across * Pose::rotation(Vec3::ONE)).unwrap();
    let Collider { shape, motion, .. } = scene.collider(id).unwrap();
    for tenth in 0..=10 {
        let there = Collider::new(shape, motion.pose_at(tenth as f32 / 10.0).unwrap());
        for far in Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(100.0)).vertices() {
            let (edge, mut found) = (there.nearest_point(far).unwrap(), false);
            scene.visit(Aabb::from_half_extents(edge, Vec3::splat(MILLIMETRE)), &mut |_| {
                found = true;
                ControlFlow::Break(())
            });
            assert!(found, "not found at {edge}");
        }
    }
}
