//! The roadmap's SIMD kernels give the same bits at every level that this processor has.

use alloc::vec::Vec;

use fastrand::Rng;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

use crate::base::simd::same_at_every_level;
use crate::geometry::eye::Eye;
use crate::vision::{Crowd, CrowdSettings, Noise, Observer, Occluder, Vision, VisionSettings};

#[test]
fn a_crowd_learns_and_hears_the_same_at_every_simd_level() {
    let vision = Vision::new(VisionSettings::default()).unwrap();
    let crowd = same_at_every_level(|| {
        let mut random = Rng::with_seed(1);
        let mut place = || Vec3::new(random.f32(), random.f32(), random.f32()) * 20.0;
        let slab = |it: u8| {
            let half = Vec3::splat(4.0) - Vec3::AXES[usize::from(it % 3)] * 3.9;
            (Pose::from_translation(place()), SharedShape::cuboid(half.x, half.y, half.z))
        };
        let world = Vec::from_iter((0..24).map(slab));
        let mut crowd = Crowd::new(CrowdSettings::default()).unwrap();
        for shooter in 20..30 {
            let guard = |who| Observer::new(who, Eye::new(place(), Vec3::X, Vec3::Y), &vision);
            let guards = Vec::from_iter((0..20).map(guard));
            let shot = [Noise::new(shooter, place(), 5.0)];
            crowd.hear(&world[..], &guards, &shot, |_| Occluder::Opaque, &mut Vec::new()).unwrap();
        }
        crowd
    });
    assert!(crowd.roadmap.graph.points.len() > 32);
}
