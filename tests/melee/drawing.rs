//! The ribbon and the paths that a step swept.

use super::kit::*;
use hitsense::draw::Draw;
use hitsense::melee::{PointTracker, Role, SwingSettings};
use hitsense::{Pose, Vec3};

/// Degrees. A millimetre at the sword's tip.
const SAME_TURN: f32 = 0.05;

fn line_ends(draw: impl FnOnce(&mut dyn Draw)) -> Vec<Vec3> {
    let mut ends = Vec::new();
    draw(&mut |from, to, _| ends.extend([from, to]));
    ends
}

#[test]
fn the_ribbon_follows_the_arc_as_far_as_the_swing_got() {
    let wall = [ball(polar(70.0, 1.0), 0.1)];
    for (world, reached) in [(&wall[..0], 120.0), (&wall[..], meeting(70.0, 1.0, 0.1))] {
        let mut swing = swing(blade(0.4, LENGTH, 0.0), Pose::IDENTITY, turn(120.0));
        step_as(&mut swing, world, first_blocks);
        let ends = line_ends(|draw| swing.draw(draw));
        for end in &ends {
            let radius = if end.length() < 0.8 { 0.4 } else { LENGTH };
            assert_near(*end, end.with_y(0.0).normalize() * radius);
        }
        let mut turns: Vec<_> = ends.iter().map(|end| (-end.z).atan2(end.x).to_degrees()).collect();
        turns.sort_by(f32::total_cmp);
        assert!(turns[0].abs() < SAME_TURN && (turns[turns.len() - 1] - reached).abs() < SAME_TURN);
        assert!(turns.windows(2).all(|pair| pair[1] - pair[0] < 15.0), "too coarse for an arc");
    }
}

#[test]
fn a_step_that_swept_nothing_draws_nothing() {
    let mut swing = cut(90.0);
    assert_eq!(line_ends(|draw| swing.draw(draw)), []);
    step(&mut swing, &[]);
    swing.end();
    step(&mut swing, &[]);
    assert_eq!(line_ends(|draw| swing.draw(draw)), []);
}

#[test]
fn a_tracker_draws_each_path_as_far_as_it_got() {
    let mut tracker = PointTracker::new(SwingSettings::default()).unwrap();
    tracker.begin(&[Vec3::ZERO, Vec3::Y]).unwrap();
    tracker.move_to(&[Vec3::X * 2.0, Vec3::Y * 3.0]).unwrap();
    let world = [ball(Vec3::X * 1.1, 0.1)];
    tracker.step(&world, STEP, |_| Role::<()>::Blocker, &mut Vec::new()).unwrap();
    let ends = line_ends(|draw| tracker.draw(draw));
    assert_eq!(ends.len(), 4);
    for (end, expected) in ends.into_iter().zip([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Y * 2.0]) {
        assert_near(end, expected);
    }
}
