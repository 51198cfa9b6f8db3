//! Bullets and bodies that move in the same step.

use super::kit::bounce;
use hitsense::bullet::{
    BulletEvent, BulletPool, BulletSettings, Happening, Material, Response, Shot,
};
use hitsense::{ColliderId, Motion, Pose, Scene, SharedShape, Vec3};
use oracle::{Model, Sweep, TOLERANCE, Verdict};
use support::near::{MILLIMETRE, assert_near};
use support::route::routed;
use support::{any, for_all};

fn impacts<Id>(events: &[BulletEvent<Id, ()>]) -> Vec<f32> {
    let impacts = events.iter().filter(|event| matches!(event.kind, Happening::Impact { .. }));
    impacts.map(|event| event.fraction).collect()
}

/// A ball that crosses the X axis during the step.
fn jumper() -> Scene {
    let mut scene = Scene::new();
    let ball = scene.insert(SharedShape::ball(0.5), Pose::translation(5.0, -1.0, 0.0), ()).unwrap();
    scene.move_to(ball, Pose::translation(5.0, 1.0, 0.0)).unwrap();
    scene
}

#[test]
fn a_bullet_meets_a_ball_that_both_end_poses_miss() {
    for traced in [false, true] {
        let (mut pool, mut events) =
            (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
        pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap();
        BulletPool::step(&mut pool, &*routed(&jumper(), traced), 0.1, keep_all, stop, &mut events)
            .unwrap();
        assert_eq!(events.len(), 1);
        assert_near(events[0].fraction * 0.1, 0.045097, MILLIMETRE / 100.0);
    }
}

fn keep_all(_: &(), _: ColliderId) -> bool {
    true
}

fn stop(_: &hitsense::bullet::Impact<ColliderId, ()>) -> Response {
    Response::Stop
}

#[test]
fn a_hitscan_shot_sees_the_instant_at_which_it_is_fired() {
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    let shot = Shot::new(Vec3::ZERO, Vec3::X * 100.0, ());
    for (shot, expected) in [(shot, &[][..]), (shot.at(0.1), &[]), (shot.at(0.5), &[0.5])] {
        pool.hitscan(&jumper(), shot, keep_all, stop, &mut events).unwrap();
        assert_eq!(impacts(&events), expected);
    }
}

#[test]
fn shots_fired_in_mid_step_meet_moving_shapes_as_the_oracle_says() {
    let (mut events, mut hits) = (Vec::new(), 0);
    for_all!(
        800,
        [
            fired = any::range(0.0, 0.8),
            radius = any::one_of([0.0, 0.05]),
            turn = any::turn(1.5),
            start = any::pose(0.5),
            arrival = any::point(0.5),
            whence = any::direction(),
            off_by = any::point(0.7),
            shape = any::every_shape()
        ],
        {
            let (shape, end) =
                (shape.build(), Pose::from_parts(arrival, (turn * start.rotation).normalize()));
            let mut scene = Scene::new();
            let id = scene.insert(shape.clone(), start, ()).unwrap();
            scene.set_motion(id, Motion::about(start, end, Vec3::ZERO)).unwrap();

            let (from, to) = (whence * 4.0, off_by - whence * 4.0);
            let mut pool =
                BulletPool::new(BulletSettings::default().capacity(1).radius(radius)).unwrap();
            pool.fire(Shot::new(from, (to - from) / (0.1 * (1.0 - fired)), ()).at(fired)).unwrap();
            pool.step(&scene, 0.1, keep_all, stop, &mut events).unwrap();

            let whole = oracle::Motion::about_local_pivot(start, end, oracle::DVec3::ZERO);
            let rest =
                oracle::Motion::about_local_pivot(whole.at(fired.into()), end, oracle::DVec3::ZERO);
            let model = Model::new(&*shape);
            let sweep = Sweep::ray(from.as_dvec3(), to.as_dvec3(), radius.into(), &model, rest);
            let claim = impacts(&events)
                .first()
                .map(|&fraction| f64::from((fraction - fired) / (1.0 - fired)));
            assert_eq!(sweep.judge(claim, TOLERANCE), Verdict::Sound);
            hits += usize::from(claim.is_some());
        }
    );
    assert!(hits > 150, "{hits}");
}

/// The impacts on a body that runs along X at `speed` from x = 5, of a bullet at 60 m/s.
fn impacts_on_a_runner(
    shape: &SharedShape,
    speed: f32,
    radius: f32,
    rate: u16,
    response: &Response,
) -> usize {
    let mut scene = Scene::new();
    let id = scene.insert(shape.clone(), Pose::translation(5.0, 0.0, 0.0), ()).unwrap();
    let mut pool = BulletPool::new(BulletSettings::default().radius(radius)).unwrap();
    pool.fire(Shot::new(Vec3::Y * 0.1, Vec3::X * 60.0, ())).unwrap();
    let (mut events, mut count, step) = (Vec::new(), 0, 1.0 / f32::from(rate));
    for frame in 1..=rate / 2 {
        scene.begin_step();
        scene
            .move_to(id, Pose::translation(5.0 + speed * step * f32::from(frame), 0.0, 0.0))
            .unwrap();
        pool.step(&scene, step, keep_all, |_| *response, &mut events).unwrap();
        count += impacts(&events).len();
    }
    assert_eq!(pool.len(), 1, "the bullet flies on");
    count
}

fn hits_a_runner_once(shapes: &[SharedShape], response: Response) {
    let mut failures = Vec::new();
    for shape in shapes {
        for (speed, radius) in [(-10.0, 0.0), (10.0, 0.0), (-10.0, 0.02), (10.0, 0.02)] {
            for rate in [10, 60, 240, 1000] {
                let count = impacts_on_a_runner(shape, speed, radius, rate, &response);
                if count != 1 {
                    failures.push((shape.shape_type(), speed, radius, rate, count));
                }
            }
        }
    }
    assert!(failures.is_empty(), "shape, speed, radius, rate and impacts: {failures:?}");
}

fn bodies() -> [SharedShape; 3] {
    let sheet = super::kit::quads(&[(0.0, hitsense::Face::Front)]).1;
    [SharedShape::capsule_y(0.5, 0.3), SharedShape::cuboid(0.2, 1.0, 1.0), sheet]
}

#[test]
fn a_running_body_is_passed_once() {
    hits_a_runner_once(&bodies(), Response::Pass);
}

#[test]
fn a_running_body_is_pierced_once() {
    let flesh = Material::default().max_thickness(1.0).loss_per_metre(10.0).sheet_loss(Some(1.0));
    hits_a_runner_once(&bodies(), Response::Pierce(flesh));
    hits_a_runner_once(&[oracle::Mesh::cuboid(Vec3::splat(0.3)).shape()], Response::Pierce(flesh));
}

#[test]
fn a_running_body_is_bounced_off_once() {
    hits_a_runner_once(&bodies(), bounce(0.8, 0.0));
}

/// Shoots through a door that turns by `turn` radians in the step, checks each thickness, and counts the impacts.
fn shoot_spinning_door(turn: f32, from: Vec3, way: Vec3) -> usize {
    const SAMPLES: u16 = 20_000;
    /// Metres. A path that leaves the door by less than this is only touching it, and so may count as still inside.
    const TOUCH: f64 = 1e-4;
    let (half, mut scene) = (Vec3::new(1.0, 2.0, 0.05), Scene::new());
    let shape = SharedShape::cuboid(half.x, half.y, half.z);
    let door = scene.insert(shape, Pose::IDENTITY, ()).unwrap();
    scene.move_to(door, Pose::rotation(Vec3::Y * turn)).unwrap();
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    pool.fire(Shot::new(from, way * 10.0, ())).unwrap();
    let wood = Material::default().max_thickness(20.0).loss_per_metre(0.0);
    pool.step(&scene, 0.1, keep_all, |_| Response::Pierce(wood), &mut events).unwrap();

    let local = |sample: f64| {
        let share = sample / f64::from(SAMPLES);
        let place = from.as_dvec3() + way.as_dvec3() * share;
        place.rotate_y(-f64::from(turn) * share)
    };
    // An exit at the very end of the step may belong to this one or the next.
    if (local(SAMPLES.into()).z.abs() as f32 - half.z).abs() < MILLIMETRE {
        return 0;
    }
    let height = |sample| (local(sample).abs() - half.as_dvec3()).max_element();
    // Near the surface the samples are finer, so that a path that only clips a corner has one inside it.
    let samples = Vec::from_iter((0..=SAMPLES).map(f64::from).flat_map(|sample| {
        let is_near = height(sample).abs() < local(sample).distance(local(sample + 1.0));
        let parts: u8 = if is_near { 64 } else { 1 };
        (0..parts).map(move |part| sample + f64::from(part) / f64::from(parts))
    }));
    // The length of each stretch in the door, where a gap counts only if it gets this far from the surface.
    let stretches = |least_gap: f64| {
        let (mut lengths, mut length, mut beyond) = (Vec::new(), 0.0, 0.0);
        for (&sample, &next) in samples.iter().zip(&samples[1..]) {
            let metres = local(sample).distance(local(next));
            if height(sample) < 0.0 {
                length += std::mem::take(&mut beyond) + metres;
            } else if length > 0.0 && height(sample) < least_gap {
                beyond += metres;
            } else if length > 0.0 {
                lengths.push(std::mem::take(&mut length) as f32);
                beyond = 0.0;
            }
        }
        lengths
    };
    let found = Vec::from_iter(events.iter().filter_map(|event| match event.kind {
        Happening::Exit { thickness, .. } => Some(thickness),
        _ => None,
    }));
    let is_found = |expected: &Vec<f32>| {
        expected.len() == found.len()
            && expected.iter().zip(&found).all(|(one, other)| (one - other).abs() <= MILLIMETRE)
    };
    let expected = [0.0, TOUCH].map(stretches);
    assert!(expected.iter().any(is_found), "{expected:?}: {events:?}");
    impacts(&events).len()
}

/// The door spins so fast that it can catch a round again in the step that the round came out of it.
#[test]
fn a_round_is_in_a_spinning_door_for_as_far_as_its_path_is() {
    let mut caught_again = 0;
    for_all!(
        100,
        [turn = any::scale(2.0, 3.0), aim = any::point(0.15), aside = any::point(0.6)],
        {
            let (from, way) = (aim + Vec3::new(0.4, 0.0, -0.3), Vec3::Z * 0.7 + aside);
            caught_again += usize::from(shoot_spinning_door(turn, from, way) > 1);
        }
    );
    assert!(caught_again >= 10, "{caught_again}");
}

#[test]
fn a_round_that_clips_the_corner_of_a_spinning_door_by_ten_microns_hits_it() {
    let (from, way) = (Vec3::new(0.377, 0.0, -0.1691), Vec3::new(0.3948, 0.0, 1.0348));
    assert_eq!(shoot_spinning_door(2.7336, from, way), 2);
}

/// The paths range from one that never comes out between its two stretches to one that clears the door by 0.3 mm.
#[test]
fn a_round_that_barely_comes_out_of_a_spinning_door_pays_for_going_back_in() {
    for hair in -20..100_i8 {
        let from = Vec3::new(0.3395, 0.0, -0.316_974) + Vec3::X * 3e-6 * f32::from(hair);
        assert!(shoot_spinning_door(2.2845, from, Vec3::new(-0.4964, 0.0, 0.475)) > 0);
    }
}
