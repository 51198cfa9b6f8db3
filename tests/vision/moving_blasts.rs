//! Blasts and noises at the positions that bullets report, while the things around them move.

use super::kit::*;
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::vision::{Blast, BodyPoint, Noise, Observer, Occluder, Target};
use hitsense::{ColliderId, Eye, History, Motion, Pose, RayWorld, Scene, SharedShape, Vec3};
use oracle::Mesh;
use support::near::assert_at;

const RATES: [f32; 3] = [20.0, 60.0, 144.0];

type Stage = Scene<Occluder<u8>>;

/// Moves the only collider at `velocity` until the shot ends. Gives where that was, and the fraction of the step.
fn fly(scene: &mut Stage, velocity: Vec3, shot: Shot<()>, life: f32, rate: f32) -> (Vec3, f32) {
    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).life(life);
    let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
    let (id, _) = scene.iter().next().unwrap();
    pool.fire(shot).unwrap();
    let respond =
        |impact: &hitsense::bullet::Impact<ColliderId, ()>| match impact.velocity.length() > 15.0 {
            true => Response::Stop,
            false => Response::Bounce { restitution: 0.3, friction: 0.4 },
        };
    while !pool.is_empty() {
        scene.begin_step();
        scene.move_to(id, scene.pose(id).unwrap().append_translation(velocity / rate)).unwrap();
        pool.step(scene, 1.0 / rate, |_, _| true, respond, &mut events).unwrap();
    }
    let last = events.last().unwrap();
    match last.kind {
        Happening::Impact { hit, .. } => (hit.off_surface(), last.fraction),
        Happening::Expired { position, .. } => (position, last.fraction),
        _ => panic!("{last:?}"),
    }
}

fn share(scene: &Stage, center: Vec3, place: Vec3) -> f32 {
    let (points, mut caught) = ([BodyPoint::new(place, 1.0)], Vec::new());
    let (blast, whose) = (Blast::new(5.0).unwrap(), |id| *scene.data(id).unwrap());
    blast.catch_targets(scene, center, &[Target::new(9, &points)], whose, &mut caught).unwrap();

    let (mut with_body, mut found) = (scene.clone(), Vec::new());
    with_body
        .insert(SharedShape::ball(0.05), Pose::from_translation(place), Occluder::Body(9))
        .unwrap();
    let whose = |id| *with_body.data(id).unwrap();
    blast.clone().catch(&with_body, center, whose, &mut found).unwrap();
    assert_eq!(
        found.iter().find(|it| it.who == 9).unwrap().exposure.share,
        caught[0].exposure.share
    );
    caught[0].exposure.share
}

fn is_heard(scene: &Stage, source: Vec3, ear: Vec3) -> bool {
    let (vision, noise) = (plain_vision(), Noise::new(8, source, 1.0));
    let guard = Observer::new(9, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
    guard.listen(scene, &noise, |id| *scene.data(id).unwrap()).is_some()
}

/// Gives the scene, the position and the fraction for rockets and grenades that go off on a lift as it rises.
fn on_a_lift(floor: &SharedShape, mut check: impl FnMut(&Stage, Vec3, f32)) {
    for (rate, trial) in RATES.into_iter().flat_map(|rate| (0..8_u8).map(move |it| (rate, it))) {
        let (mut scene, delay) = (Scene::new(), f32::from(trial) * 0.00713);
        scene.insert(floor.clone(), Pose::translation(0.0, -0.2, 0.0), Occluder::Opaque).unwrap();
        let shot = match trial % 2 {
            0 => Shot::new(Vec3::Y * (5.0 + 20.0 * delay), Vec3::Y * -20.0, ()),
            _ => Shot::new(Vec3::Y * 0.5, Vec3::ZERO, ()),
        };
        let (center, fraction) = fly(&mut scene, Vec3::Y * 2.0, shot, 2.0 + delay, rate);
        check(&scene, center, fraction);
    }
}

fn assert_only_above(scene: &Stage, center: Vec3) {
    let [rider, below] = [1.0, -1.0].map(|y| center + Vec3::new(1.0, y, 0.0));
    assert_eq!([rider, below].map(|place| share(scene, center, place)), [1.0, 0.0]);
    assert_eq!([rider, below].map(|place| is_heard(scene, center, place)), [true, false]);
}

#[test]
fn a_solid_lift_does_not_swallow_what_goes_off_on_it() {
    on_a_lift(&SharedShape::cuboid(30.0, 0.2, 30.0), |scene, center, _| {
        assert_only_above(scene, center)
    });
}

#[test]
fn a_carried_centre_stays_on_its_side_of_a_lift_of_any_kind() {
    let half = Vec3::new(30.0, 0.2, 30.0);
    let sheet = quad(half * Vec3::new(-1.0, 1.0, -1.0), Vec3::X * 60.0, Vec3::Z * 60.0).1;
    for floor in [SharedShape::cuboid(half.x, half.y, half.z), Mesh::cuboid(half).shape(), sheet] {
        on_a_lift(&floor, |scene, center, fraction| {
            assert_only_above(scene, scene.carry(center, fraction, &|_| true).unwrap());
        });
    }
}

#[test]
fn a_carried_point_stops_at_a_wall_and_is_left_by_what_draws_back() {
    let plate = |from: f32, to: f32| {
        let [from, to] = [from, to].map(|x| Pose::translation(x, 0.0, 0.0));
        (Motion::screw(from, to), SharedShape::cuboid(0.01, 1.0, 1.0))
    };
    let carry = |world: &[(Motion, SharedShape)], fraction| {
        world.carry(Vec3::X * 0.5, fraction, &|_| true).unwrap()
    };
    assert_at(carry(&[plate(0.0, 2.0)], 0.1), Vec3::X * 2.01, 0.002);
    assert_at(carry(&[plate(0.0, 2.0), plate(1.0, 1.0)], 0.1), Vec3::X * 0.99, 0.002);
    assert_eq!(carry(&[plate(0.0, 2.0)], 0.3), Vec3::X * 0.5);
}

#[test]
fn a_past_carries_a_point_by_each_of_its_frames() {
    let (mut scene, mut history) = (Scene::new(), History::new(4).unwrap());
    let plate = scene.insert(SharedShape::cuboid(0.01, 1.0, 1.0), Pose::IDENTITY, ()).unwrap();
    for (time, x) in [(0.0, 0.0), (1.0, 0.1), (2.0, 2.0)] {
        scene.begin_step();
        scene.move_to(plate, Pose::translation(x, 0.0, 0.0)).unwrap();
        history.record(time, &scene).unwrap();
    }
    let carried = history.during(0.0..2.0).unwrap().carry(Vec3::X * 0.5, 0.0, &|_| true);
    assert_at(carried.unwrap(), Vec3::X * 2.01, 0.002);
}

#[test]
fn someone_who_runs_into_a_rocket_does_not_swallow_its_blast() {
    for (rate, trial) in RATES.into_iter().flat_map(|rate| (0..8_u8).map(move |it| (rate, it))) {
        let mut scene = Scene::new();
        scene.insert(SharedShape::capsule_y(0.6, 0.3), Pose::IDENTITY, Occluder::Body(1)).unwrap();
        let shot = Shot::new(Vec3::X * (-5.0 - 0.0713 * f32::from(trial)), Vec3::X * 30.0, ());
        let (center, _) = fly(&mut scene, Vec3::X * -5.0, shot, 9.0, rate);
        assert_eq!(share(&scene, center, center + Vec3::new(-2.0, 0.0, 1.5)), 1.0);
    }
}

#[test]
fn a_barrel_or_a_bomber_shelters_nobody_from_a_blast_within_but_does_from_one_on_its_side() {
    for host in [Occluder::Prop(1), Occluder::Body(1)] {
        let mut scene = Scene::new();
        scene.insert(SharedShape::cuboid(0.5, 2.0, 2.0), Pose::IDENTITY, host).unwrap();
        let shares = [0.0, -0.4, -0.5].map(|x| share(&scene, Vec3::X * x, Vec3::X * 2.0));
        assert_eq!(shares, [1.0, 1.0, 0.0]);
    }
}
