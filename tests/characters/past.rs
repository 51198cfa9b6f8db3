//! Bullets, swings and rays in a span of the past meet what they would have met live.

use super::kit::*;
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::melee::{Role, Swing, SwingSettings, Weapon};
use hitsense::{
    Aabb, Collider, ColliderId, Error, History, Hit, Hitbox, Joined, Key, Pose, Ray, RayWorld,
    RaysOnly, Scene, ShapeWorld, SharedShape, Sweep, Vec3,
};
use oracle::{DVec3, Model};
use std::ops::ControlFlow;
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::{any, for_all};

/// A ball that is recorded at these places, a tenth of a second apart from 1 s on.
fn recorded(places: &[Vec3]) -> (Scene, History, ColliderId) {
    let (mut scene, mut history) = (Scene::new(), History::new(16).unwrap());
    let ball = add(&mut scene, SharedShape::ball(0.5), places[0], Hitbox::new(ORC, 0));
    for (&place, tenth) in places.iter().zip(10..) {
        scene.begin_step();
        scene
            .move_to(ball, Pose::from_translation(place))
            .and(history.record(f64::from(tenth) / 10.0, &scene))
            .unwrap();
    }
    (scene, history, ball)
}

fn pool() -> BulletPool<()> {
    BulletPool::new(BulletSettings::default()).unwrap()
}

#[test]
fn a_bullet_meets_a_hitbox_between_two_frames() {
    let (_, history, _) = recorded(&[Vec3::new(5.0, -1.0, 0.0), Vec3::new(5.0, 1.0, 0.0)]);
    let (mut pool, mut events) = (pool(), Vec::new());
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap();
    pool.step(
        &history.during(1.0..1.1).unwrap(),
        0.1,
        |_, _| true,
        |_| Response::Stop,
        &mut events,
    )
    .unwrap();
    assert_near(events[0].fraction * 0.1, 0.045097, 1e-5);
}

#[test]
fn a_late_bullet_catches_up_alone_and_goes_on_live() {
    let (mut scene, history, ball) =
        recorded(&[1.0, 0.0, 1.0, 3.0].map(|y| Vec3::new(5.0, y, 0.0)));
    let (mut pool, mut events, past) = (pool(), Vec::new(), history.during(1.0..1.3).unwrap());
    let [late, other] =
        [(); 2].map(|()| pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 45.0, ())).unwrap().id);
    pool.catch_up(late, &past, 0.3, |_, _| true, |_| Response::Pass, &mut events).unwrap();
    assert_eq!(events.len(), 1);
    assert_near(events[0].fraction * 0.3, 0.1, 1e-4);
    assert_at(pool.get(late).unwrap().position, Vec3::X * 13.5, MILLIMETRE);
    assert_eq!(pool.remove(other).zip(pool.get(late)).map(|(_, late)| late.age), Some(0.3));

    // The same owner is not met again in the present.
    scene.teleport(ball, Pose::translation(15.0, 0.0, 0.0)).unwrap();
    pool.step(&scene, 0.1, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    assert_eq!((events.len(), pool.len()), (0, 1));
    assert_eq!(
        pool.catch_up(other, &RaysOnly(&past), 0.3, |_, _| true, |_| Response::Stop, &mut events),
        Err(Error::StaleId)
    );
}

#[test]
fn a_late_shot_names_the_earlier_life_and_the_owner_of_what_is_gone() {
    let (mut scene, mut history, ball) = recorded(&[Vec3::X * 5.0; 2]);
    scene
        .teleport(ball, Pose::translation(20.0, 0.0, 0.0))
        .and(history.record(1.2, &scene))
        .unwrap();
    history.record(1.3, &scene).unwrap();
    scene.remove(ball);
    history.record(1.4, &scene).unwrap();
    for (from, life) in [(0.0, 0), (6.0, 1)] {
        let (mut pool, mut events) = (pool(), Vec::new());
        pool.fire(Shot::new(Vec3::X * from, Vec3::X * 50.0, ())).unwrap();
        pool.step(
            &history.during(1.0..1.4).unwrap(),
            0.4,
            |_, _| true,
            |_| Response::Stop,
            &mut events,
        )
        .unwrap();
        let Happening::Impact { hitbox: Some(hitbox), .. } = events[0].kind else {
            panic!("{events:?}")
        };
        assert_eq!((hitbox.owner, hitbox.life), (ORC, life));
    }
    assert_eq!(
        [1.15, 1.25].map(|time| history.at(time).unwrap().hitbox(ball).unwrap().life),
        [0, 1]
    );
}

/// A game's own world round another, which knows nothing of frames.
struct Wrapper<W>(W);

impl<W: RayWorld> RayWorld for Wrapper<W> {
    type Id = W::Id;

    fn key(&self, id: W::Id) -> Key {
        self.0.key(id)
    }

    fn cast(&self, ray: &Ray, keep: &dyn Fn(W::Id) -> bool) -> Option<Hit<W::Id>> {
        self.0.cast(ray, keep)
    }

    fn knows_motion(&self) -> bool {
        self.0.knows_motion()
    }

    fn is_watertight(&self) -> bool {
        self.0.is_watertight()
    }
}

impl<W: ShapeWorld> ShapeWorld for Wrapper<W> {
    fn collider(&self, id: W::Id) -> Option<Collider<'_, W::Id>> {
        self.0.collider(id)
    }

    fn visit(&self, bounds: Aabb, found: &mut dyn FnMut(Collider<'_, W::Id>) -> ControlFlow<()>) {
        self.0.visit(bounds, found);
    }
}

#[test]
fn a_bullet_in_a_wrapped_past_bounces_off_the_motion_of_that_frame() {
    // The ball comes at the bullet at 10 m/s, and is back where it was as the span ends.
    let (_, history, _) = recorded(&[6.0, 5.0, 6.0].map(|x| Vec3::X * x));
    let (mut pool, mut events) = (pool(), Vec::new());
    let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap().id;
    let (world, bounce) = (
        Wrapper(history.during(1.0..1.2).unwrap()),
        Response::Bounce { restitution: 1.0, friction: 0.0 },
    );
    pool.step(&world, 0.2, |_, _| true, |_| bounce, &mut events).unwrap();
    assert_at(pool.get(id).unwrap().velocity, Vec3::X * -120.0, 0.01);
}

fn weapons() -> [SharedShape; 2] {
    [SharedShape::capsule_x(0.5, 0.02), SharedShape::cuboid(0.4, 0.1, 0.2)]
}

/// The pose of a weapon that turns as it goes.
fn held(place: Vec3, time: f32) -> Pose {
    Pose::new(place, Vec3::Y * time * 5.0)
}

/// The seconds to the first contact of a ray, a ball, two bullets and two swings that go from `from` to
/// `to` in 0.4 s. They are asked about `times` of that, which are the world's step.
fn contacts<W: ShapeWorld>(
    world: &W,
    [from, to]: [Vec3; 2],
    [start, end]: [f32; 2],
) -> [Option<f32>; 6] {
    let ([first, last], seconds) =
        ([start, end].map(|time| from.lerp(to, time / 0.4)), end - start);
    let bullet = |radius| {
        let (mut pool, mut events) = (pool(), Vec::new());
        pool.fire(Shot::new(first, (to - from) / 0.4, ()).radius(radius)).unwrap();
        pool.step(world, seconds, |_, _| true, |_| Response::Stop, &mut events).unwrap();
        events.first().map(|event| event.fraction)
    };
    let swing = |shape| {
        let (weapon, mut events) =
            (Weapon::of_shapes([(Pose::IDENTITY, shape)]).unwrap(), Vec::new());
        let mut swing = Swing::new(weapon, SwingSettings::default()).unwrap();
        swing.begin(Pose::IDENTITY).unwrap();
        let grip = |place, time: f32| hitsense::melee::Grip::from(held(place, time)).about(place);
        swing.move_through([(0.0, grip(first, start)), (1.0, grip(last, end))]).unwrap();
        swing.step(world, seconds, |_| Role::Target(()), &mut events).unwrap();
        events.first().map(|event| event.fraction)
    };
    let [blade, club] = weapons();
    [
        world.cast(&Ray::new(first, last).during(0.0..1.0), &|_| true).map(|hit| hit.fraction),
        world
            .sweep(&Sweep::ball(first, last, 0.2).during(0.0..1.0), &|_| true)
            .map(|hit| hit.fraction),
        bullet(0.0),
        bullet(0.1),
        swing(blade),
        swing(club),
    ]
    .map(|fraction| Some(start + seconds * fraction?))
}

#[test]
fn a_span_of_several_frames_has_the_contacts_of_its_steps_live() {
    let (mut hits, far) = (0, [(Pose::translation(99.0, 0.0, 0.0), SharedShape::ball(1.0))]);
    for_all!(
        150,
        [
            poses = [(); 5].map(|()| any::pose(1.0)),
            from = any::offset(3.0, 4.0),
            to = any::point(1.0),
            is_box = any::chance(0.5)
        ],
        {
            let shape = if is_box {
                SharedShape::cuboid(0.6, 0.3, 0.2)
            } else {
                SharedShape::capsule_y(0.5, 0.3)
            };
            let (mut scene, mut history, mut live) =
                (Scene::new(), History::new(8).unwrap(), [None; 6]);
            let id = scene.insert(shape.clone(), poses[0], ()).unwrap();
            history.record(0.0, &scene).unwrap();
            let frames = [0.0, 0.05, 0.2, 0.3, 0.4];
            for (pose, times) in poses[1..].iter().zip(frames.windows(2)) {
                scene.begin_step();
                scene.move_to(id, *pose).and(history.record(times[1].into(), &scene)).unwrap();
                let now = contacts(&scene, [from, to], [times[0], times[1]]);
                live = std::array::from_fn(|index| live[index].or(now[index]));
            }
            // A swing that misses by under a millimetre may count, at any time that it is so near.
            let is_graze = |probe: usize, time: f32| {
                let Some(weapon) = probe.checked_sub(4).map(|index| weapons()[index].clone())
                else {
                    return false;
                };
                let frame = frames[1..4].partition_point(|&start| start < time);
                let share = (time - frames[frame]) / (frames[frame + 1] - frames[frame]);
                let motion =
                    oracle::Motion::about_local_pivot(poses[frame], poses[frame + 1], DVec3::ZERO);
                let gap = Model::new(&*shape).placed(motion.at(share.into())).distance_to(
                    &Model::new(&*weapon).placed(held(from.lerp(to, time / 0.4), time)),
                );
                gap.lower > 2e-5 && gap.upper < MILLIMETRE.into()
            };
            // Whole, and cut in mid-frame.
            for cuts in [&[0.0, 0.4][..], &[0.0, 0.12, 0.33, 0.4]] {
                let parts = cuts.windows(2).map(|times| {
                    contacts(
                        &Joined(
                            &far,
                            Wrapper(history.during(f64::from(times[0])..times[1].into()).unwrap()),
                        ),
                        [from, to],
                        [times[0], times[1]],
                    )
                });
                let past = parts
                    .reduce(|early, late| std::array::from_fn(|index| early[index].or(late[index])))
                    .unwrap();
                for (probe, (live, past)) in live.into_iter().zip(past).enumerate() {
                    // A tenth of a millisecond is a millimetre at these speeds.
                    let agree = live
                        .zip(past)
                        .map_or(live == past, |(live, past)| (live - past).abs() < 1e-4);
                    assert!(
                        agree || live.into_iter().chain(past).all(|time| is_graze(probe, time)),
                        "probe {probe}: {live:?} and {past:?}"
                    );
                    hits += usize::from(live.is_some());
                }
            }
        }
    );
    assert!(hits > 400, "{hits}");
}

#[test]
fn a_history_that_is_cut_back_records_again_and_its_clone_keeps_the_old_frames() {
    let (mut scene, mut history, ball) = recorded(&[0.0, 1.0, 2.0, 3.0].map(|x| Vec3::X * x));
    let (before, x_at) = (history.clone(), |history: &History, time| {
        history.at(time).unwrap().collider(ball).unwrap().motion.end().translation.x
    });
    history.truncate(1.15);
    assert_eq!(history.window(), Some(1.0..=1.1));
    scene.begin_step();
    scene
        .move_to(ball, Pose::translation(-5.0, 0.0, 0.0))
        .and(history.record(1.2, &scene))
        .unwrap();
    assert_near(x_at(&history, 1.15), -2.0, MILLIMETRE);
    assert_near(x_at(&before, 1.15), 1.5, MILLIMETRE);
}

#[test]
fn times_out_of_order_or_out_of_the_window_are_refused() {
    let (_, history, _) = recorded(&[Vec3::ZERO; 3]);
    let refusal = |from, to| history.during(from..to).unwrap_err().to_string();
    assert_eq!(
        refusal(1.2, 1.1),
        "the end of the times is 1.1, but must be no earlier than their start"
    );
    assert_eq!(refusal(0.5, 1.1), "time is 0.5 s, but the history holds 1 s to 1.2 s");
    assert!(refusal(1.0, f64::NAN).starts_with("time is NaN"));
}

#[test]
fn a_history_of_lag_times_rate_plus_one_frames_reaches_a_late_shot_and_a_late_swing() {
    for (rate, lag) in [(60.0, 0.2), (64.0, 0.25), (30.0, 0.23), (20.0, 0.05), (60.0, 0.0_f64)] {
        let frames = (lag * rate).ceil() as usize + 1;
        let (mut scene, mut history) = (Scene::new(), History::new(frames).unwrap());
        let (step, at) = (1.0 / rate, |time: f64| Pose::translation(time as f32, 0.0, 0.0));
        let runner = scene.insert(SharedShape::ball(0.3), at(0.0), ()).unwrap();
        for tick in 0..200 {
            let now = f64::from(tick) * step;
            scene.begin_step();
            scene.move_to(runner, at(now)).and(history.record(now, &scene)).unwrap();
            if tick as usize >= frames {
                let seen = history.at(now - lag).unwrap().motion_of(runner).unwrap();
                let swung =
                    history.during(now - lag - step..now - lag).unwrap().motion_of(runner).unwrap();
                for (pose, time) in [
                    (seen.end(), now - lag),
                    (swung.end(), now - lag),
                    (swung.start(), now - lag - step),
                ] {
                    assert_at(pose.translation, at(time).translation, MILLIMETRE);
                }
                let older = history.during(now - lag - 2.0 * step..now);
                assert!(matches!(older, Err(Error::OutsideHistory { .. })));
            }
        }
    }
}
