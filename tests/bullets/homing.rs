//! A missile arrives.

use hitsense::bullet::{BulletPool, BulletSettings, Homing, Response, Shot};
use hitsense::{Angle, Motion, Pose, SharedShape, Vec3};
use support::{any, for_all};

/// The seconds in which a missile that leaves along +X at 40 m/s hits a ball of radius 1, with `boost` added to both.
fn seconds_to_hit(
    (target, velocity): (Vec3, Vec3),
    boost: Vec3,
    is_told_each_step: bool,
) -> Option<f32> {
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 40.0 + boost, ())).unwrap().id;
    let place = |step: u16| target + (velocity + boost) * (f32::from(step) / 60.0);
    (0..480).find_map(|step| {
        if step == 0 || is_told_each_step {
            let homing =
                Homing::new(place(step + 1), Angle::degrees(120.0)).velocity(velocity + boost);
            pool.set_homing(id, Some(homing)).unwrap();
        }
        let [start, end] = [step, step + 1].map(|step| Pose::from_translation(place(step)));
        let world = [(Motion::screw(start, end), SharedShape::ball(1.0))];
        pool.step(&world, 1.0 / 60.0, |_, _| true, |_| Response::Stop, &mut events).unwrap();
        Some((f32::from(step) + events.first()?.fraction) / 60.0)
    })
}

#[test]
fn a_target_inside_the_turning_circle_is_hit() {
    let seconds = seconds_to_hit((Vec3::Z * 25.0, Vec3::ZERO), Vec3::ZERO, false);
    assert!(seconds.is_some_and(|seconds| seconds < 4.0), "{seconds:?}");
}

#[test]
fn a_target_that_moves_is_hit_at_the_same_time_in_any_steady_frame() {
    for_all!(
        200,
        [
            target = any::offset(3.0, 80.0),
            velocity = any::point(10.0),
            boost = any::offset(30.0, 31.0),
            is_told = any::one_of([true, false])
        ],
        {
            let [still, boosted] = [Vec3::ZERO, boost]
                .map(|boost| seconds_to_hit((target, velocity), boost, is_told).unwrap());
            // The choice to turn is made once in a substep, so rounding can put it off by one.
            assert!((still - boosted).abs() < 0.05, "{still} and {boosted} s");
        }
    );
}
