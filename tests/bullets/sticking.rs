//! What sticks stays on a surface.

use hitsense::bullet::{BulletPool, BulletSettings, BulletState, Response, Shot};
use hitsense::{Joined, Pose, Scene, SharedShape, Vec3};
use support::near::{MILLIMETRE, assert_at};

/// Sticks an arrow in a ball of radius 1, changes that, and gives the arrow a step later.
fn after(change: impl Fn(&mut Scene<()>, hitsense::ColliderId)) -> (BulletState, Vec3) {
    let (mut scene, mut events) = (Scene::new(), Vec::new());
    let holder = scene.insert(SharedShape::ball(1.0), Pose::IDENTITY, ()).unwrap();
    let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
    let id = pool.fire(Shot::new(Vec3::X * 2.0, Vec3::X * -100.0, ())).unwrap().id;
    let mut step = |scene: &Scene<()>| {
        pool.step(
            &Joined(Scene::<()>::new(), scene),
            0.02,
            |_, _| true,
            |_| Response::Stick,
            &mut events,
        )
        .unwrap();
        pool.get(id).map(|arrow| (arrow.state, arrow.position)).unwrap()
    };
    assert_eq!(step(&scene).0, BulletState::Stuck);
    scene.begin_step();
    change(&mut scene, holder);
    step(&scene)
}

#[test]
fn an_arrow_follows_a_holder_that_swells_or_shrinks_a_little() {
    for radius in [0.95, 1.0, 1.05, 3.0] {
        let (state, place) =
            after(|scene, id| scene.set_shape(id, SharedShape::ball(radius)).unwrap());
        assert_eq!(state, BulletState::Stuck);
        assert_at(place, Vec3::X * radius, MILLIMETRE);
    }
}

#[test]
fn an_arrow_falls_when_its_holder_shrinks_away_or_is_removed() {
    assert_eq!(
        after(|scene, id| scene.set_shape(id, SharedShape::ball(0.5)).unwrap()).0,
        BulletState::Flying
    );
    assert_eq!(after(|scene, id| scene.remove(id).unwrap()).0, BulletState::Flying);
}

#[test]
fn an_arrow_goes_with_a_holder_that_is_put_far_away() {
    let (_, place) =
        after(|scene, id| scene.teleport(id, Pose::translation(0.0, 90.0, 0.0)).unwrap());
    assert_at(place, Vec3::new(1.0, 90.0, 0.0), MILLIMETRE);
}
