//! Origin shifts, solid meshes and an engine's own tree.

use super::{SECONDS, ask, assert_frugal};
use crate::worlds::broad_phase::Engine;
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot, WhenFull};
use hitsense::melee::{PointTracker, Swing, SwingSettings, Weapon};
use hitsense::parry3d::shape::{Cuboid, TriMesh};
use hitsense::vision::{Crowd, Sense, Stimulus};
use hitsense::{History, Pose, Scene, SharedShape, SolidMesh, Vec3};

#[test]
fn an_engines_tree_with_a_solid_mesh() {
    assert_frugal(|shape| {
        let (corners, faces) = Cuboid::new(Vec3::splat(0.5)).to_trimesh();
        let solid = SolidMesh::new(TriMesh::new(corners, faces).unwrap()).unwrap();
        // parry's tree has no place for a half-space.
        let shapes = [shape.clone(), SharedShape::new(solid)].into_iter();
        let bounded = shapes.filter(|shape| shape.as_halfspace().is_none());
        let bodies = bounded.map(|shape| (Pose::IDENTITY.into(), shape)).collect();
        let (world, mut buffers) = (Engine::<true>::world(bodies, |all| all), Default::default());
        move |step| ask(&world, step, &mut buffers)
    });
}

#[test]
fn shifting_the_origin() {
    assert_frugal(|shape| {
        let (mut scene, mut history, mut now) = (Scene::new(), History::new(3).unwrap(), 0.0);
        scene.insert(shape.clone(), Pose::IDENTITY, ()).unwrap();
        let settings = BulletSettings::default().capacity(9).when_full(WhenFull::RecycleOldest);
        let mut pool = BulletPool::new(settings.gravity(Vec3::Y * -200.0)).unwrap();
        let (blade, settings) = (Weapon::two_point(0.1).unwrap(), SwingSettings::default);
        let mut swing = Swing::<()>::new(blade, settings()).unwrap();
        let mut claws = PointTracker::<()>::new(settings()).unwrap();
        let mut crowd = Crowd::new(Default::default()).unwrap();
        crowd.notice(0, 1, &Stimulus::new(Sense::Damage, Vec3::X, 1.0), &mut Vec::new()).unwrap();
        let (thud, mut events) = (Response::Bounce { restitution: 0.0, friction: 1.0 }, Vec::new());
        move |step| {
            now += 1.0;
            history.record(now, &scene).unwrap();
            swing.begin(step.random.pose(1.0)).and(claws.begin(&[step.point()])).unwrap();
            pool.fire(Shot::new(Vec3::Y * 2.0, Vec3::Y * -30.0, ())).unwrap();
            pool.step(&scene, SECONDS, |_, _| true, |_| thud, &mut events).unwrap();
            for origin in [Vec3::X * 64.0, Vec3::X * -64.0] {
                pool.shift_origin(&scene, origin).and(crowd.shift_origin(origin)).unwrap();
                scene.shift_origin(origin).and(history.shift_origin(origin)).unwrap();
                swing.shift_origin(origin).and(claws.shift_origin(origin)).unwrap();
            }
            pool.len()
        }
    });
}
