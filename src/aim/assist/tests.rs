//! Aim assist gives the same bits at every SIMD level that this processor has.

use alloc::vec::Vec;

use fastrand::Rng;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use super::{AimAssist, AimCone};
use crate::base::simd::same_at_every_level;
use crate::{Angle, Eye, Hitbox, OwnerId, Scene};

#[test]
fn targets_are_the_same_at_every_level() {
    let (mut random, mut scene) = (Rng::with_seed(1), Scene::new());
    let mut point =
        |reach: f32| (Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach;
    let shapes = [
        SharedShape::capsule_y(0.5, 0.3),
        SharedShape::ball(0.4),
        SharedShape::cuboid(0.3, 0.6, 0.2),
    ];
    for (shape, index) in shapes.iter().cycle().zip(0..600) {
        let id = scene.insert(shape.clone(), Pose::new(point(9.0), point(3.0)), ()).unwrap();
        scene.set_hitbox(id, Some(Hitbox::new(OwnerId(index % 200), 0))).unwrap();
    }
    let eyes = [(); 20].map(|()| Eye::new(point(9.0), point(1.0), Vec3::Y));
    let targets = same_at_every_level(|| {
        let (mut assist, mut targets) = (AimAssist::new(), Vec::new());
        for eye in eyes {
            let cone = AimCone::new(OwnerId(0), eye, Angle::degrees(80.0), 30.0);
            targets.extend(assist.find(&scene, &cone, |_| true, |_| true).unwrap());
        }
        targets
    });
    assert!(targets.len() > 300, "{}", targets.len());
}
