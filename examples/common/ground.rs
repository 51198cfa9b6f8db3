//! Walking: a ray finds the floor, and a swept capsule finds what is in the way.

#![allow(dead_code, reason = "each example uses a part of it")]

use hitsense::parry3d::shape::Capsule;
use hitsense::{Motion, Pose, Ray, RayWorld, SceneView, ShapeWorld, Sweep, Vec3};

pub const BODY_HEIGHT: f32 = 1.8;
pub const BODY_RADIUS: f32 = 0.3;
/// The least upward part of a floor's normal: a slope of about 35 degrees.
pub const FLAT: f32 = 0.8;
/// The highest stair.
const STAIR: f32 = 0.4;
/// Short enough not to step over a pit, and to take stairs one at a time.
const STRIDE: f32 = 0.25;

/// Where feet land after a short `stride`, or `None` if there is a wall or a drop. The body is
/// taken to be `margin` wider than it is.
pub fn step(level: SceneView, feet: Vec3, stride: Vec3, margin: f32) -> Option<Vec3> {
    let ahead = feet + stride;
    let probe = Ray::new(ahead + Vec3::Y * STAIR, ahead - Vec3::Y * STAIR);
    let floor = level.cast(&probe, &|_| true).filter(|hit| hit.normal.y >= FLAT)?.point;

    // The capsule floats above the stairs.
    let radius = BODY_RADIUS + margin;
    let body = Capsule::new(Vec3::Y * (STAIR + radius), Vec3::Y * (BODY_HEIGHT - radius), radius);
    let [start, end] = [feet, floor].map(Pose::from_translation);
    let sweep = Sweep::capsule(body, Motion::about(start, end, Vec3::ZERO));
    level.sweep(&sweep, &|_| true).is_none().then_some(floor)
}

/// How far one gets by walking straight, with room to spare, for up to `distance`.
pub fn walk(level: SceneView, from: Vec3, direction: Vec3, distance: f32) -> Vec3 {
    let strides =
        std::iter::successors(Some(from), |&at| step(level, at, direction * STRIDE, 0.15));
    strides.take(1 + (distance / STRIDE) as usize).last().unwrap_or(from)
}

/// The level unit vector from one point toward another.
pub fn heading(from: Vec3, to: Vec3) -> Vec3 {
    (to - from).with_y(0.0).normalize_or(Vec3::X)
}
