//! Shifting the origin moves everything, and makes nothing happen.

use hitsense::bullet::{BulletPool, BulletSettings, BulletState, Homing, Listener, Response, Shot};
use hitsense::limits::MAX_COORDINATE;
use hitsense::melee::{PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::overlap::OverlapTracker;
use hitsense::vision::{Awareness, BodyPoint, Crowd, Observer, Occluder, Target, Vision};
use hitsense::{
    Angle, Eye, History, Motion, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Vec3,
};
use support::near::{MILLIMETRE, assert_at};
use support::plain::Plain;
use support::{any, for_all};

const FAR: Vec3 = Vec3::new(900.0, -128.0, 640.0);

#[test]
fn a_shifted_scene_and_its_history_answer_as_ones_built_there() {
    let mut hits = 0;
    for_all!(
        12,
        [
            bodies = any::many(60..=60, any::body(FAR, 6.0)),
            queries = any::queries(Vec3::ZERO, 6.0, 40)
        ],
        {
            let (mut scene, mut history, mut ids) =
                (Scene::new(), History::new(2).unwrap(), Vec::new());
            for (shape, travel) in &bodies {
                ids.push(scene.insert(shape.build(), travel.motion().start(), ()).unwrap());
            }
            history.record(0.0, &scene).unwrap();
            for (&id, (_, travel)) in ids.iter().zip(&bodies) {
                scene.set_motion(id, travel.motion()).unwrap();
            }
            history.record(1.0, &scene).unwrap();
            scene.shift_origin(FAR).and(history.shift_origin(FAR)).unwrap();

            let plain = |world: &dyn ShapeWorld<Id = _>| {
                let body = |(&id, (shape, _)): (_, &(any::ShapeDesc, _))| {
                    (id, world.collider(id).unwrap().motion, shape.build())
                };
                Plain(ids.iter().zip(&bodies).map(body).collect())
            };
            let past = history.at(0.5).unwrap();
            hits +=
                plain(&scene).check_all(&scene, &queries) + plain(&past).check_all(&past, &queries);
            for (&id, (_, travel)) in ids.iter().zip(&bodies) {
                let halfway = |motion: Motion| motion.pose_at(0.5).unwrap().translation;
                for now in [scene.collider(id), past.collider(id)] {
                    assert_at(
                        halfway(now.unwrap().motion),
                        halfway(travel.motion()) - FAR,
                        MILLIMETRE,
                    );
                }
            }
        }
    );
    assert!(hits > 200, "{hits}");
}

#[test]
fn a_grenade_stays_at_rest_in_a_crease_and_an_arrow_in_its_wall() {
    for (from, origin) in [(Vec3::X * 9000.0, Vec3::X * 9000.0), (Vec3::ZERO, Vec3::X * -9000.0)] {
        let (mut scene, mut events) = (Scene::new(), Vec::new());
        for angle in [-0.6, 0.6] {
            scene
                .insert(SharedShape::cuboid(3.0, 0.1, 3.0), Pose::new(from, Vec3::Z * angle), ())
                .unwrap();
        }
        let mut pool =
            BulletPool::new(BulletSettings::default().gravity(Vec3::Y * -9.81).life(60.0)).unwrap();
        let shot =
            |x: f32, response| Shot::new(from + Vec3::new(x, 2.0, 0.0), Vec3::ZERO, response);
        let roll = Response::Bounce { restitution: 0.0, friction: 0.2 };
        for shot in [shot(0.3, roll).radius(0.1), shot(0.3, roll), shot(1.0, Response::Stick)] {
            pool.fire(shot).unwrap();
        }
        let mut play = |pool: &mut BulletPool<Response>, scene: &Scene, steps| {
            let step = |_| {
                pool.step(scene, 0.02, |_, _| true, |impact| *impact.payload, &mut events).unwrap();
                events.len()
            };
            (0..steps).map(step).sum::<usize>()
        };
        play(&mut pool, &scene, 300);
        let before =
            Vec::from_iter(pool.iter().map(|bullet| (bullet.state, bullet.position - origin)));
        assert_eq!(
            [before[0].0, before[1].0, before[2].0],
            [BulletState::Resting, BulletState::Resting, BulletState::Stuck]
        );

        pool.shift_origin(&scene, origin).and(scene.shift_origin(origin)).unwrap();
        assert_eq!(play(&mut pool, &scene, 20), 0);
        for (bullet, (state, position)) in pool.iter().zip(before) {
            assert_eq!(bullet.state, state);
            // The accuracy at 9 km.
            assert_at(bullet.position, position, 9.0 * MILLIMETRE);
        }
    }
}

#[test]
fn a_missile_keeps_its_target_and_its_listener() {
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    let id = pool.fire(Shot::new(FAR, Vec3::X * 10.0, ())).unwrap().id;
    pool.set_homing(id, Some(Homing::new(FAR + Vec3::X * 50.0, Angle::radians(3.0)))).unwrap();
    pool.set_listeners(&[Listener::new(FAR + Vec3::X * 5.0, 1.0)]).unwrap();
    pool.shift_origin(&Scene::<()>::new(), FAR).unwrap();
    pool.step(&Scene::<()>::new(), 1.0, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    assert_at(pool.get(id).unwrap().position, Vec3::X * 10.0, MILLIMETRE);
    assert_eq!(events.len(), 1);
}

#[test]
fn a_swing_sweeps_nothing_on_the_way_and_an_overlap_goes_on() {
    let (mut scene, mut tracker, mut overlaps) = (Scene::new(), OverlapTracker::new(), Vec::new());
    for place in [FAR + Vec3::X, FAR + Vec3::X * 1.5, FAR * 1.5] {
        scene.insert(SharedShape::ball(0.25), Pose::from_translation(place), ()).unwrap();
    }
    tracker.step(&scene, |_, _| true, &mut overlaps).unwrap();
    assert_eq!(overlaps.len(), 1);
    let mut swing =
        Swing::new(Weapon::blade(Vec3::ZERO, Vec3::Y, 0.01).unwrap(), SwingSettings::default())
            .unwrap();
    let mut claw = PointTracker::new(SwingSettings::default()).unwrap();
    swing.begin(Pose::from_translation(FAR)).and(claw.begin(&[FAR])).unwrap();

    scene.shift_origin(FAR).and(swing.shift_origin(FAR)).and(claw.shift_origin(FAR)).unwrap();
    tracker.step(&scene, |_, _| true, &mut overlaps).unwrap();
    assert_eq!(overlaps, []);
    let (mut cuts, mut scratches) = (Vec::new(), Vec::new());
    swing.move_to(Pose::from_translation(Vec3::X)).and(claw.move_to(&[Vec3::X])).unwrap();
    swing
        .step(&scene, 0.1, Role::Target, &mut cuts)
        .and(claw.step(&scene, 0.1, Role::Target, &mut scratches))
        .unwrap();
    for events in [cuts, scratches] {
        assert_eq!(events.len(), 1);
        assert_at(events[0].point, Vec3::X * 0.75, MILLIMETRE);
    }
}

#[test]
fn guards_remember_the_same_place() {
    let (sky, vision) = (Scene::<()>::new(), Vision::new(Default::default()).unwrap());
    let body = [BodyPoint::new(FAR + Vec3::X * 3.0, 1.0)];
    let (guard, thief) =
        (Observer::new(0, Eye::new(FAR, Vec3::X, Vec3::Y), &vision), Target::new(1, &body));
    let (mut crowd, mut awareness) =
        (Crowd::new(Default::default()).unwrap(), Awareness::new(Default::default()).unwrap());
    awareness.step(&guard.look(&sky, &thief, |_| Occluder::Opaque), 1.0, &mut Vec::new()).unwrap();
    crowd.step(&sky, &[guard], &[thief], 1.0, |_| Occluder::Opaque, &mut Vec::new()).unwrap();

    crowd.shift_origin(FAR).and(awareness.shift_origin(FAR)).unwrap();
    let (_, sight, remembered) = crowd.targets_of(0).next().unwrap();
    let places = [&awareness, remembered].map(|each| each.last_known().map(|seen| seen.position));
    assert_eq!([places[0], places[1], sight.best_point], [Some(Vec3::X * 3.0); 3]);
}

#[test]
fn a_shift_that_puts_anything_out_of_range_changes_nothing() {
    let (mut scene, mut pool) = (Scene::new(), BulletPool::new(BulletSettings::default()).unwrap());
    for place in [Vec3::ZERO, Vec3::X * MAX_COORDINATE] {
        scene.insert(SharedShape::ball(1.0), Pose::from_translation(place), ()).unwrap();
        pool.fire(Shot::new(place, Vec3::ZERO, ())).unwrap();
    }
    let before = pool.clone();
    for origin in [Vec3::X * -100.0, Vec3::NAN, Vec3::INFINITY] {
        assert!(scene.shift_origin(origin).is_err() && pool.shift_origin(&scene, origin).is_err());
        assert!(pool == before && scene.any_hit(&Ray::new(Vec3::ZERO, Vec3::ZERO), &|_| true));
    }
}

#[test]
fn a_door_swings_on_its_hinge_in_the_frame_after_a_shift() {
    let door = |hinge: Vec3, angle: f32| {
        Pose::new(hinge, Vec3::Y * angle) * Pose::translation(1.0, 0.0, 0.0)
    };
    let (mut scene, mut history, far) =
        (Scene::new(), History::new(2).unwrap(), Vec3::splat(900.0));
    let id = scene.insert(SharedShape::cuboid(1.0, 1.0, 0.02), door(far, 0.3), ()).unwrap();
    history.record(0.0, &scene).unwrap();
    scene.shift_origin(far).and(history.shift_origin(far)).unwrap();

    scene.begin_step();
    scene.set_motion(id, Motion::screw(door(Vec3::ZERO, 0.3), door(Vec3::ZERO, 1.3))).unwrap();
    history.record(1.0, &scene).unwrap();
    let halfway = history.at(0.5).unwrap().collider(id).unwrap().motion.end();
    assert_at(halfway.translation, door(Vec3::ZERO, 0.8).translation, MILLIMETRE);
}
