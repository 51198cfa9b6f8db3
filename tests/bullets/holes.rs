//! Decals, and the ring that holds them.

use hitsense::bullet::{BulletPool, BulletSettings, Decal, Happening, Response, Ring, Shot};
use hitsense::{Pose, Ray, RayWorld, Scene, SharedShape, Vec3};
use std::f32::consts::FRAC_PI_2;
use support::near::{MILLIMETRE, assert_at, assert_near};

#[test]
fn a_decal_turns_with_its_panel_and_goes_with_it() {
    let (mut scene, shape) = (Scene::new(), SharedShape::cuboid(0.1, 1.0, 1.0));
    let panel = scene.insert(shape.clone(), Pose::IDENTITY, ()).unwrap();
    let hit = scene
        .cast(&Ray::new(Vec3::new(2.0, 0.2, 0.5), Vec3::new(0.0, 0.2, 0.5)), &|_| true)
        .unwrap();
    let decal = Decal::on_pose(&hit, Pose::IDENTITY).unwrap();
    let (before, turned) = (decal.placement(&scene).unwrap(), Pose::rotation(Vec3::Y * FRAC_PI_2));
    assert_eq!(decal.collider(), panel);
    assert_near(before.tangent.cross(before.normal).length(), 1.0, 1e-5);

    scene.move_to(panel, turned).unwrap();
    let after = decal.placement(&scene).unwrap();
    assert_at(after.point, Vec3::new(0.5, 0.2, -0.1), MILLIMETRE);
    assert_at(after.normal, -Vec3::Z, 1e-5);
    assert_at(after.tangent, turned.rotation * before.tangent, 1e-5);
    assert_eq!(decal.placement_on(turned), Some(after));

    scene.remove(panel);
    scene.insert(shape, Pose::IDENTITY, ()).unwrap();
    assert_eq!(decal.placement(&scene), None);
}

#[test]
fn a_decal_on_a_moving_panel_is_where_the_bullet_struck_it() {
    let mut scene = Scene::new();
    let panel = scene
        .insert(SharedShape::cuboid(0.1, 1.0, 1.0), Pose::translation(5.1, -1.0, 0.0), ())
        .unwrap();
    scene.move_to(panel, Pose::translation(5.1, 2.0, 0.0)).unwrap();
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap();
    pool.step(&scene, 0.1, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    let Happening::Impact { hit, .. } = events[0].kind else { panic!() };
    let decal = Decal::new(&scene, &events[0]).unwrap();
    assert_at(decal.placement(&scene).unwrap().point, Vec3::new(5.0, 1.5, 0.0), MILLIMETRE);

    let nowhere = Pose::translation(f32::NAN, 0.0, 0.0);
    assert!(Decal::on_pose(&hit, nowhere).is_none() && decal.placement_on(nowhere).is_none());
    for fraction in [f32::NAN, -0.1, 1.1] {
        let mut event = events[0];
        event.fraction = fraction;
        assert_eq!(Decal::new(&scene, &event), None);
    }
    scene.remove(panel);
    assert_eq!(Decal::new(&scene, &events[0]), None);
}

#[test]
fn a_ring_reuses_its_oldest_entry_and_allocates_nothing() {
    let mut ring = Ring::new(3).unwrap();
    let counted = allocation_counter::measure(|| {
        for value in 0..100_u32 {
            assert_eq!(ring.push(value), value.checked_sub(3));
        }
        ring.retain(|value| {
            *value += 100;
            *value != 198
        });
        assert_eq!((ring.push(0), ring.push(1)), (None, Some(197)));
    });
    assert_eq!(counted.count_total, 0);
    assert!(ring.iter().eq(&[199, 0, 1]));
    ring.clear();
    assert_eq!((ring.len(), ring.is_empty(), ring.capacity()), (0, true, 3));
    assert!(Ring::<u8>::new(0).is_err() && Ring::<u8>::new(usize::MAX).is_err());
}
