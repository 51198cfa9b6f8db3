//! Lag compensation: a scene's past, as a server uses it.

use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::melee::{Outcome, Role, Swing, SwingSettings, Weapon};
use hitsense::vision::{BodyPoint, Observer, Occluder, Sight, Target, Vision, VisionSettings};
use hitsense::{
    ColliderId, Error, Eye, History, Joined, JoinedId, Motion, Pose, RayWorld, Scene, ShapeWorld,
    SharedShape, Vec3,
};
use std::f32::consts::FRAC_PI_2;
use support::near::{MILLIMETRE, assert_at};
use support::plain::Plain;
use support::scale::scaled;
use support::stage::Stage;

/// A scene with one head in it, 5 m along the x axis, recorded at time 0.
struct Server {
    scene: Scene,
    history: History,
    head: ColliderId,
}

fn at_z(z: f32) -> Pose {
    Pose::translation(5.0, 0.0, z)
}

impl Server {
    fn new(frames: usize, z: f32) -> Self {
        let mut scene = Scene::new();
        let head = scene.insert(SharedShape::ball(0.2), at_z(z), ()).unwrap();
        let mut server = Self { scene, history: History::new(frames).unwrap(), head };
        server.record(0.0);
        server
    }

    fn record(&mut self, time: f64) {
        self.history.record(time, self.scene.view(1)).unwrap();
        self.scene.begin_step();
    }

    fn run_to(&mut self, z: f32, time: f64) {
        self.scene.move_to(self.head, at_z(z)).unwrap();
        self.record(time);
    }

    fn place(&self, id: ColliderId, time: f64) -> Option<Vec3> {
        Some(self.history.at(time).unwrap().collider(id)?.motion.end().translation)
    }

    #[track_caller]
    fn was_at(&self, places: &[(f64, f32)]) {
        for &(time, z) in places {
            assert_at(self.place(self.head, time).unwrap(), at_z(z).translation, MILLIMETRE);
        }
    }
}

#[test]
fn poses_are_interpolated_between_uneven_frames() {
    let mut server = Server::new(8, 0.0);
    server.run_to(1.0, 0.1);
    server.run_to(-3.0, 0.5);
    server.was_at(&[(0.0, 0.0), (0.025, 0.25), (0.1, 1.0), (0.4, -2.0), (0.5, -3.0)]);
}

#[test]
fn a_clock_that_has_run_for_years_loses_nothing() {
    let mut server = Server::new(2, 0.0);
    server.run_to(0.0, 1e8);
    server.run_to(1.0, 1e8 + 0.016);
    server.was_at(&[(1e8 + 0.004, 0.25)]);
}

#[test]
fn a_door_swings_on_its_hinge_as_it_did_in_the_scene() {
    let mut server = Server::new(8, 0.0);
    let open = Pose::rotation(Vec3::Y * FRAC_PI_2) * at_z(0.0);
    server.scene.set_motion(server.head, Motion::screw(at_z(0.0), open)).unwrap();
    server.record(1.0);
    let halfway = Vec3::new(1.0, 0.0, -1.0).normalize() * 5.0;
    assert_at(server.place(server.head, 0.5).unwrap(), halfway, MILLIMETRE);
}

#[test]
fn steps_that_were_not_recorded_are_bridged_by_a_straight_line() {
    let mut server = Server::new(8, 0.0);
    server.scene.move_to(server.head, at_z(9.0)).unwrap();
    server.scene.begin_step();
    server.run_to(2.0, 1.0);
    server.was_at(&[(0.25, 0.5), (1.0, 2.0)]);
}

#[test]
fn nothing_is_interpolated_across_a_teleport() {
    for (unrecorded_steps, walk) in [(0, 0.0), (0, 1.0), (1, 1.0)] {
        let mut server = Server::new(8, -10.0);
        server.scene.teleport(server.head, at_z(10.0)).unwrap();
        (0..unrecorded_steps).for_each(|_| server.scene.begin_step());
        server.run_to(10.0 + walk, 1.0);
        server.run_to(12.0 + walk, 2.0);
        let just_before = 1f64.next_down();
        server.was_at(&[
            (0.5, -10.0),
            (just_before, -10.0),
            (1.0, 10.0 + walk),
            (1.5, 11.0 + walk),
        ]);
    }
}

#[test]
fn a_collider_stays_until_the_first_frame_without_it_and_its_slot_is_a_new_object() {
    let mut server = Server::new(8, 0.0);
    server.scene.remove(server.head);
    let new = server.scene.insert(SharedShape::ball(0.2), at_z(4.0), ()).unwrap();
    server.record(1.0);
    let both = |time| [server.head, new].map(|id| Some(server.place(id, time)?.z));
    assert_eq!([both(0.9), both(1.0)], [[Some(0.0), None], [None, Some(4.0)]]);
}

#[test]
fn only_the_layers_of_a_view_are_recorded() {
    let mut server = Server::new(8, 0.0);
    server.scene.set_layers(server.head, 2).unwrap();
    server.record(1.0);
    assert_eq!([0.5, 1.0].map(|time| server.place(server.head, time).is_some()), [true, false]);
}

#[test]
fn a_time_outside_the_window_is_an_error_that_gives_the_window() {
    let mut server = Server::new(3, 0.0);
    (1..=4_u8).for_each(|frame| server.run_to(frame.into(), frame.into()));
    assert_eq!(server.history.window(), Some(2.0..=4.0));
    server.was_at(&[(2.0, 2.0), (2.5, 2.5), (4.0, 4.0)]);
    server.was_at(&[(2f64.next_down(), 2.0), (4f64.next_up(), 4.0)]);
    for time in [1.999, 4.001, f64::NAN, f64::INFINITY] {
        let error = server.history.at(time).unwrap_err();
        assert!(matches!(error, Error::OutsideHistory { oldest: 2.0, newest: 4.0, .. }), "{error}");
    }
    server.history.clear();
    assert_eq!(server.history.window(), None);
    assert_eq!(server.history.at(3.0).unwrap_err(), Error::EmptyHistory);
}

#[test]
fn a_history_of_one_frame_holds_the_latest() {
    let mut server = Server::new(1, 0.0);
    server.run_to(3.0, 1.0);
    assert_eq!(server.history.window(), Some(1.0..=1.0));
    server.was_at(&[(1.0, 3.0)]);
}

#[test]
fn bad_sizes_and_times_are_refused_and_change_nothing() {
    assert!(History::new(0).is_err() && History::new(usize::MAX).is_err());
    let mut server = Server::new(2, 0.0);
    server.run_to(1.0, 1.0);
    for time in [1.0, 0.5, f64::NAN, f64::INFINITY] {
        assert!(server.history.record(time, &server.scene).is_err());
    }
    server.was_at(&[(0.5, 0.5)]);
}

#[test]
fn a_full_history_allocates_nothing() {
    let mut server = Server::new(4, 0.0);
    let mut frame = |frame: u8| {
        server.run_to(frame.into(), frame.into());
        server.was_at(&[(f64::from(frame) - 0.5, f32::from(frame) - 0.5)]);
    };
    (1..8).for_each(&mut frame);
    assert_eq!(allocation_counter::measure(|| (8..40).for_each(frame)).count_total, 0);
}

/// The head runs across the x axis at time 0.5, and is far from it at both frames.
fn crossing() -> Server {
    let mut server = Server::new(8, -3.0);
    server.run_to(3.0, 1.0);
    server
}

fn wall_at(x: f32) -> [(Pose, SharedShape); 1] {
    [(Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.05, 9.0, 9.0))]
}

#[test]
fn bullets_meet_past_hitboxes_and_present_walls_in_order() {
    let server = crossing();
    let (wall, head) = ((JoinedId::First(0), 7.95), (JoinedId::Second(server.head), 4.8));
    for (time, radius, expected) in
        [(0.5, 0.0, &[head, wall][..]), (0.5, 0.1, &[head, wall]), (1.0, 0.0, &[wall])]
    {
        let world = Joined(wall_at(8.0), server.history.at(time).unwrap());
        let mut pool = BulletPool::new(BulletSettings::default().radius(radius)).unwrap();
        let (shot, mut events) = (Shot::new(Vec3::ZERO, Vec3::X * 900.0, ()), [vec![], vec![]]);
        pool.hitscan(&world, shot, |_, _| true, |_| Response::Pass, &mut events[0]).unwrap();
        pool.fire(shot).unwrap();
        pool.step(&world, 0.1, |_, _| true, |_| Response::Pass, &mut events[1]).unwrap();
        for events in events {
            let hits = events.iter().filter_map(|event| match event.kind {
                Happening::Impact { hit, .. } => Some((hit.id, (hit.point.x * 1e3).round() / 1e3)),
                _ => None,
            });
            assert_eq!(hits.collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn a_swing_strikes_a_past_hitbox_unless_a_present_wall_blocks_it() {
    let server = crossing();
    let thrust = |time, wall| {
        let spear = Weapon::blade(Vec3::ZERO, Vec3::X, 0.01).unwrap();
        let (mut swing, mut events) =
            (Swing::new(spear, SwingSettings::default()).unwrap(), vec![]);
        swing.begin(Pose::IDENTITY).unwrap();
        swing.move_to(at_z(0.0)).unwrap();
        let role = |id| if id == JoinedId::First(0) { Role::Blocker } else { Role::Target("orc") };
        let world = Joined(wall_at(wall), server.history.at(time).unwrap());
        swing.step(&world, 0.1, role, &mut events).unwrap();
        events.first().map(|event| event.kind)
    };
    assert!(matches!(thrust(0.5, 8.0), Some(Outcome::Struck { owner: "orc", .. })));
    assert!(matches!(thrust(0.5, 3.0), Some(Outcome::Blocked { .. })));
    assert_eq!(thrust(1.0, 8.0), None);
}

#[test]
fn sight_is_blocked_by_a_past_hitbox_and_by_a_present_wall() {
    let (server, vision) = (crossing(), Vision::new(VisionSettings::default()).unwrap());
    let guard = Observer::new("guard", Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), &vision);
    let chest = [BodyPoint::new(Vec3::X * 7.0, 1.0)];
    let sees = |(time, wall)| {
        let world = Joined(wall_at(wall), server.history.at(time).unwrap());
        let thief = Target::new("thief", &chest);
        guard.look_again(&world, &thief, &Sight::UNSEEN, |_| Occluder::Opaque).seen
    };
    assert_eq!([(1.0, 8.0), (0.5, 8.0), (1.0, 3.0)].map(sees), [true, false, false]);
}

/// Each past pose is where the oracle's motion puts it, and every query agrees with a plain loop.
#[test]
fn the_past_of_a_random_scene_is_a_world_like_any_other() {
    let mut hits = 0;
    for seed in 0..scaled(12) as u64 {
        let mut stage = Stage::new(seed, Vec3::X * [0.0, 900.0][seed as usize % 2], 4.0);
        let (mut scene, mut history) = (Scene::new(), History::new(2).unwrap());
        let mut things = Vec::new();
        for _ in 0..1 + stage.random.below(40) {
            let (shape, pose) = (stage.shape(), stage.pose());
            things.push((scene.insert(shape.clone(), pose, ()).unwrap(), shape, pose));
        }
        history.record(0.0, &scene).unwrap();
        for frame in 1..=3_u8 {
            scene.begin_step();
            let mut paths = Vec::new();
            for (id, _, pose) in &mut things {
                let (start, pivot) = (*pose, stage.random.point(1.0));
                *pose = if stage.random.chance(0.8) { stage.pose_after(start) } else { start };
                scene.set_motion(*id, Motion::about(start, *pose, pivot)).unwrap();
                paths.push(oracle::Motion::about_local_pivot(start, *pose, pivot.as_dvec3()));
            }
            history.record(frame.into(), &scene).unwrap();

            let fraction = f64::from(stage.random.range(-0.2, 1.2).clamp(0.0, 1.0));
            let past = history.at(f64::from(frame - 1) + fraction).unwrap();
            let mut plain = Plain(Vec::new());
            for ((id, shape, _), path) in things.iter().zip(paths) {
                let (motion, expected) =
                    (past.collider(*id).unwrap().motion, path.at(fraction).to_pose());
                Vec3::AXES
                    .iter()
                    .for_each(|&at| assert_at(motion.end() * at, expected * at, MILLIMETRE));
                plain.0.push((*id, Motion::still(motion.end()), shape.clone()));
            }
            assert!(!past.knows_motion());
            hits += plain.check(&past, &mut stage, 80);
        }
    }
    // About one ray in six hits. Fewer than one in ten would mean that the scenes test little.
    assert!(hits > scaled(12) * 3 * 80 / 10, "only {hits} rays hit");
}
