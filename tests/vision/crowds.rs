//! Many observers and many targets, with and without a budget.

use super::kit::*;
use hitsense::vision::{
    Alertness, Awareness, AwarenessChange, AwarenessSettings, BodyPoint, Crowd, CrowdEvent,
    CrowdSettings, Observer, Occluder, Sight, Target, Vision,
};
use hitsense::{Eye, FnWorld, Hit, Pose, Scene, SharedShape, Vec3};
use oracle::Random;
use std::cell::RefCell;
use std::collections::BTreeMap;
use support::scale::scaled;

const STEP: f32 = 0.25;
const GUARD: usize = 1000;

fn level(random: &mut Random) -> Scene<Occluder<usize>> {
    let mut scene = Scene::new();
    for index in 0..90 {
        let occluder =
            [Occluder::Opaque, Occluder::Passes(0.7), Occluder::Body(index / 3)][index % 3];
        scene.insert(SharedShape::cuboid(1.0, 2.0, 1.5), random.pose(15.0), occluder).unwrap();
    }
    scene
}

fn targets(bodies: &[Vec<BodyPoint>]) -> Vec<Target<'_, usize>> {
    bodies.iter().enumerate().map(|(who, body)| Target::new(who, body)).collect()
}

#[test]
fn a_crowd_sees_and_feels_what_single_looks_and_meters_do() {
    let feelings =
        AwarenessSettings::default().drain_delay(0.3).drain_rate(0.8).forget_after(Some(2.1));
    let visions = [
        guard_vision(),
        Vision::new(guard_settings().softness(0.3).keep_range_factor(1.5)).unwrap(),
    ];
    let (mut events, mut own_events, mut changes) = (Vec::new(), Vec::new(), 0);
    for seed in 0..scaled(4) {
        let random = &mut Random::new(seed as u64);
        let scene = level(random);
        let occluder = |id| *scene.data(id).unwrap();
        let mut crowd = Crowd::new(CrowdSettings::default().awareness(feelings.clone())).unwrap();
        let mut people = [(); 30].map(|()| random.pose(15.0));
        let mut pairs = BTreeMap::new();
        for step in 0..40 {
            for pose in &mut people {
                *pose = Pose::from_parts(
                    pose.translation + random.point(1.5),
                    random.turn(0.5) * pose.rotation,
                );
            }
            let bodies = people.map(|pose| {
                (0..3u8)
                    .map(|up| BodyPoint::new(pose * (Vec3::Y * f32::from(up)), 1.0 + f32::from(up)))
                    .collect()
            });
            let mut targets = targets(&bodies);
            targets.iter_mut().for_each(|target| target.visibility = random.range(0.3, 1.0));
            let mut observers: Vec<_> = (0..20)
                .map(|who| {
                    (
                        who,
                        Eye::new(people[who].translation, people[who].rotation * Vec3::X, Vec3::Y),
                    )
                })
                .map(|(who, eye)| Observer::new(who, eye, &visions[who % 2]))
                .collect();
            // People are known by name, and not by their places in the lists.
            observers.rotate_left(step % 20);
            targets.rotate_right(step % 30);
            crowd.step(&scene, &observers, &targets, STEP, occluder, &mut events).unwrap();
            assert!(events.is_sorted_by_key(|event| event.fraction));
            changes += events.len();

            for (observer, target) in
                observers.iter().flat_map(|one| targets.iter().map(move |other| (one, other)))
            {
                let pair = (observer.who, target.who);
                let fresh = || (Sight::UNSEEN, Awareness::new(feelings.clone()).unwrap());
                let (sight, awareness) = pairs.entry(pair).or_insert_with(fresh);
                if pair.0 != pair.1 {
                    *sight = observer.look_again(&scene, target, sight, occluder);
                }
                awareness.step(sight, STEP, &mut own_events).unwrap();

                assert_eq!(
                    crowd.sight(pair.0, pair.1),
                    *sight,
                    "seed {seed}, step {step}, {pair:?}"
                );
                let state = |it: &Awareness| (it.meter(), it.alertness(), it.last_known());
                let got = crowd.awareness(pair.0, pair.1).map(state).unwrap_or_default();
                assert_eq!(got, state(awareness), "seed {seed}, step {step}, {pair:?}");
                let got = events.iter().filter(|event| (event.observer, event.target) == pair);
                let expected = own_events.iter().map(|event| (event.kind, event.fraction));
                assert!(got.map(|event| (event.kind, event.fraction)).eq(expected), "{pair:?}");
            }
        }
    }
    assert!(changes > scaled(1000), "only {changes} changes");
}

fn budgeted(rays: usize) -> Crowd<usize> {
    Crowd::new(CrowdSettings::default().max_rays(Some(rays))).unwrap()
}

/// One guard's step in an empty world. Gives the far end of each ray, and the events.
fn step(
    crowd: &mut Crowd<usize>,
    bodies: &[Vec<BodyPoint>],
) -> (Vec<Vec3>, Vec<CrowdEvent<usize>>) {
    let (ends, mut events, vision) = (RefCell::new(Vec::new()), Vec::new(), guard_vision());
    let world = FnWorld::new(|ray, _| {
        ends.borrow_mut().push(ray.to);
        None::<Hit<u32>>
    });
    let guards = [Observer::new(GUARD, EYE, &vision)];
    crowd.step(&world, &guards, &targets(bodies), STEP, |_| Occluder::Opaque, &mut events).unwrap();
    (ends.take(), events)
}

/// Bodies straight ahead, each given by its distance and its number of points.
fn queue(bodies: impl IntoIterator<Item = (f32, usize)>) -> Vec<Vec<BodyPoint>> {
    bodies.into_iter().map(|(x, points)| vec![BodyPoint::new(Vec3::X * x, 1.0); points]).collect()
}

#[test]
fn near_pairs_come_first_and_a_pair_that_is_put_off_keeps_its_sight() {
    let (mut crowd, bodies) = (budgeted(2), queue([15.0, 4.0, 19.0, 3.0, 9.0].map(|x| (x, 1))));
    step(&mut crowd, &bodies);
    let seen = |crowd: &Crowd<usize>| [0, 1, 2, 3, 4].map(|who| crowd.sight(GUARD, who).seen);
    assert_eq!(seen(&crowd), [false, true, false, true, false]);
    for _ in 0..40 {
        let before = seen(&crowd);
        assert_eq!(step(&mut crowd, &bodies).0.len(), 2);
        assert!(before.iter().zip(seen(&crowd)).all(|(before, now)| now || !before));
    }
    assert_eq!(seen(&crowd), [true; 5]);
}

#[test]
fn the_budget_is_kept_and_nobody_starves() {
    // Many cheap, near pairs, one of them at the very eye, and a few far or costly ones.
    let near = (0..12u8).map(|index| (f32::from(index) * 0.25, 1));
    let bodies = queue(near.chain([(19.0, 6), (18.0, 1), (10.0, 5), (3.5, 6)]));
    let (mut crowd, mut looks) = (budgeted(6), vec![vec![0]; bodies.len()]);
    for number in 1..=600 {
        let (ends, _) = step(&mut crowd, &bodies);
        assert!((1..=6).contains(&ends.len()), "{} rays", ends.len());
        for (body, looks) in bodies.iter().zip(&mut looks) {
            looks.extend(ends.contains(&body[0].position).then_some(number));
        }
    }
    for (who, looks) in looks.iter_mut().enumerate() {
        looks.push(600);
        let wait = looks.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
        // A fair turn would come every 5 steps, and the farthest is 19 times as far as a metre.
        assert!(wait <= 5 * 19, "target {who} waited {wait} steps");
    }
    assert!(looks[4].len() > 2 * looks[13].len(), "near pairs are looked at more often");
}

#[test]
fn a_target_with_more_points_than_the_budget_gets_a_step_of_its_own() {
    let (mut crowd, bodies) = (budgeted(2), queue([(5.0, 3), (6.0, 1)]));
    assert_eq!(step(&mut crowd, &bodies).0, [Vec3::X * 5.0; 3]);
    assert_eq!(step(&mut crowd, &bodies).0, [Vec3::X * 6.0]);
}

#[test]
fn a_target_out_of_every_zone_costs_no_ray_and_is_lost_at_once() {
    let mut crowd = budgeted(1);
    step(&mut crowd, &queue([(5.0, 1)]));
    assert!(crowd.sight(GUARD, 0).seen);
    assert_eq!(step(&mut crowd, &queue([(-5.0, 1), (50.0, 1), (9.0, 1)])).0, [Vec3::X * 9.0]);
    assert!(!crowd.sight(GUARD, 0).seen && crowd.awareness(GUARD, 1).is_none());
    let known: Vec<_> = crowd.targets_of(GUARD).map(|(who, sight, _)| (who, sight.seen)).collect();
    assert_eq!(known, [(0, false), (2, true)]);
}

#[test]
fn a_target_who_leaves_is_forgotten_in_time_and_an_observer_who_leaves_at_once() {
    let mut crowd = Crowd::new(CrowdSettings::default()).unwrap();
    step(&mut crowd, &queue([(0.5, 1)]));
    let (mut deserted, mut events) = (crowd.clone(), Vec::new());
    deserted.step(&Scene::<()>::new(), &[], &[], STEP, |_| Occluder::Opaque, &mut events).unwrap();
    assert!(events.is_empty() && deserted.awareness(GUARD, 0).is_none());

    let changes: Vec<_> =
        (0..100).flat_map(|_| step(&mut crowd, &[]).1).map(|it| it.kind).collect();
    let falls = [Alertness::Suspicious, Alertness::Unaware].map(AwarenessChange::Fell);
    assert_eq!(changes, [falls[0], falls[1], AwarenessChange::Forgot]);
    assert_eq!(crowd.targets_of(GUARD).count(), 0);
}

#[test]
fn a_refused_step_changes_nothing() {
    let (mut crowd, bodies) = (budgeted(2), queue([(15.0, 1), (f32::NAN, 1)]));
    let (vision, all) = (guard_vision(), targets(&bodies));
    let mut events = step(&mut crowd, &bodies[..1]).1;
    let mut untouched = crowd.clone();
    let guard = Observer::new(GUARD, EYE, &vision);
    let blind = Observer::new(7, Eye::new(Vec3::NAN, Vec3::X, Vec3::Y), &vision);
    for (observers, targets, seconds) in [
        (&[guard][..], &[all[0]][..], -1.0),
        (&[guard, guard], &[all[0]], STEP),
        (&[guard, blind], &[all[0]], STEP),
        (&[guard], &[all[0], all[0]], STEP),
        (&[guard], &[all[0], all[1]], STEP),
    ] {
        let world = Scene::<()>::new();
        assert!(
            crowd
                .step(&world, observers, targets, seconds, |_| Occluder::Opaque, &mut events)
                .is_err()
        );
    }
    assert_eq!(step(&mut crowd, &bodies[..1]), step(&mut untouched, &bodies[..1]));
    assert_eq!(crowd.awareness(GUARD, 0), untouched.awareness(GUARD, 0));
    assert!(Crowd::<u8>::new(CrowdSettings::default().max_rays(Some(0))).is_err());
}

#[test]
fn a_warm_crowd_allocates_nothing() {
    let (random, vision) = (&mut Random::new(5), guard_vision());
    let scene = level(random);
    let bodies: Vec<_> =
        (0..50).map(|_| vec![BodyPoint::new(random.point(12.0), 1.0); 2]).collect();
    let guards: Vec<_> = (0..50)
        .map(|who| Observer::new(who, Eye::new(random.point(12.0), Vec3::X, Vec3::Y), &vision))
        .collect();
    let (mut crowd, targets, mut events) =
        (budgeted(200), targets(&bodies), Vec::with_capacity(5000));
    let mut run = || {
        for _ in 0..10 {
            crowd
                .step(&scene, &guards, &targets, STEP, |id| *scene.data(id).unwrap(), &mut events)
                .unwrap();
        }
    };
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}
