//! Leading a moving target, against closed forms and a scan of the times.

use hitsense::Vec3;
use hitsense::aim::Trajectory::{High, Low};
use hitsense::aim::{Course, lead, lead_with_gravity};
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::scale::scaled;
use support::{any, for_all};

const GRAVITY: Vec3 = Vec3::new(0.0, -10.0, 0.0);

#[test]
fn a_straight_shot_meets_a_target_that_crosses_comes_or_goes() {
    let target = Vec3::X * 8.0;
    for (velocity, seconds) in [
        (Vec3::Z * 3.0, 2.0),
        (Vec3::ZERO, 1.6),
        (Vec3::X, 2.0),
        (Vec3::X * -5.0, 0.8),
        (Vec3::X * -15.0, 0.4),
    ] {
        let lead = lead(Vec3::ZERO, 5.0, target, velocity).unwrap();
        assert_near(lead.seconds, seconds, 1e-6);
        assert_at(lead.point, target + velocity * seconds, MILLIMETRE);
        assert_at(lead.direction, lead.point.normalize(), 1e-6);
    }
}

#[test]
fn a_target_as_fast_as_the_shot_gets_away() {
    for velocity in [Vec3::X * 5.0, Vec3::Z * 5.0, Vec3::X * 6.0] {
        assert_eq!(lead(Vec3::ZERO, 5.0, Vec3::X * 8.0, velocity), None);
    }
}

#[test]
fn the_two_arcs_to_half_the_greatest_range_leave_at_15_and_75_degrees() {
    for (trajectory, degrees) in [(Low, 15_f32), (High, 75.0)] {
        let lob = |range| {
            lead_with_gravity(Vec3::ZERO, 20.0, Vec3::X * range, Vec3::ZERO, GRAVITY, trajectory)
        };
        let ((sine, cosine), lead) = (degrees.to_radians().sin_cos(), lob(20.0).unwrap());
        assert_at(lead.direction, Vec3::new(cosine, sine, 0.0), 1e-6);
        assert_near(lead.seconds, 4.0 * sine, 1e-6);
        assert_at(
            lob(40f32.next_down()).unwrap().direction,
            Vec3::new(1.0, 1.0, 0.0).normalize(),
            1e-3,
        );
        assert_eq!(lob(40f32.next_up()), None);
    }
}

#[test]
fn a_target_at_the_muzzle_is_met_at_once_or_by_a_shot_straight_up() {
    let [low, high] = [Low, High].map(|arc| {
        lead_with_gravity(Vec3::ONE, 20.0, Vec3::ONE, Vec3::ZERO, GRAVITY, arc).unwrap()
    });
    assert!(low.seconds == 0.0 && low.direction.is_normalized());
    assert_eq!((high.seconds, high.direction), (4.0, Vec3::Y));
}

/// A shot can arrive at a time if it is fast enough to cover the way there. Scanning the times
/// shows that no earlier or later meeting was passed over.
#[test]
fn random_leads_meet_their_targets_on_the_first_and_last_arcs() {
    let mut reached = 0;
    for_all!(
        3000,
        [
            muzzle = any::point(100.0),
            velocity = any::point(15.0),
            gravity = any::offset(1.0, 20.0),
            to_target = any::point(60.0),
            speed = any::scale(5.0, 300.0)
        ],
        {
            let target = muzzle + to_target;
            let way = |time: f32| target + velocity * time - gravity * (time * time / 2.0) - muzzle;
            let times = (0..1500).map(|step| 1e-3 * 1.01_f32.powi(step));
            let in_reach: Vec<_> =
                times.filter(|&time| way(time).length() < speed * time * 0.9999).collect();
            let leads = [Low, High]
                .map(|arc| lead_with_gravity(muzzle, speed, target, velocity, gravity, arc));
            let [Some(low), Some(high)] = leads else {
                assert!(leads == [None; 2] && in_reach.is_empty());
                return;
            };
            assert!(in_reach.iter().all(|time| (low.seconds..=high.seconds).contains(time)));
            for lead in [low, high] {
                let rounding = MILLIMETRE + speed * lead.seconds * 1e-6;
                assert_at(lead.direction * speed * lead.seconds, way(lead.seconds), rounding);
                assert_at(lead.point, target + velocity * lead.seconds, rounding);
            }
            reached += 1;
        }
    );
    assert!((scaled(1000)..scaled(2700)).contains(&reached), "{reached}");
}

/// The jumper is stepped as a game steps one, and stops falling at the floor.
#[test]
fn a_shot_meets_a_jumper_in_the_air_or_after_landing() {
    let mut landed = 0;
    for_all!(
        200,
        [
            velocity = any::point(6.0),
            height = any::range(0.0, 3.0),
            target = any::offset(10.0, 30.0),
            speed = any::range(25.0, 60.0),
            falls = any::chance(0.5)
        ],
        {
            let jump = Course::new(velocity).accelerating(GRAVITY).above_ground(height);
            let gravity = if falls { GRAVITY * 0.5 } else { Vec3::ZERO };
            let lead = lead_with_gravity(Vec3::ZERO, speed, target, jump, gravity, Low).unwrap();
            let (mut jumper, mut velocity, step) = (target, velocity, lead.seconds / 50.0);
            for _ in 0..50 {
                jumper += (velocity + GRAVITY * (step / 2.0)) * step;
                velocity += GRAVITY * step;
                jumper.y = jumper.y.max(target.y - height);
            }
            let shot = (lead.direction * speed + gravity * (lead.seconds / 2.0)) * lead.seconds;
            assert_at(shot, jumper, MILLIMETRE);
            assert_at(lead.point, jumper, MILLIMETRE);
            landed += usize::from(jumper.y == target.y - height);
        }
    );
    assert!((scaled(40)..scaled(160)).contains(&landed), "{landed}");
}

#[test]
fn bad_values_give_no_lead() {
    for speed in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(lead(Vec3::ZERO, speed, Vec3::X, Vec3::ZERO), None);
    }
    for index in 0..8 {
        let mut vectors = [Vec3::ZERO, Vec3::X, Vec3::ZERO, GRAVITY];
        vectors[index % 4].y = [f32::NAN, 1e30][index / 4];
        let [muzzle, target, velocity, gravity] = vectors;
        assert_eq!(lead_with_gravity(muzzle, 50.0, target, velocity, gravity, Low), None);
    }
}
