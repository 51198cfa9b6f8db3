//! Steering a bullet, a shot's own radius and gravity, and predictions.

use super::kit::{GRAVITY, NOTHING, Thing, bounce, slab, step};
use super::yard::{Body, Floor, Kind, RATES, Yard, thrown};
use hitsense::bullet::{
    BulletEvent, BulletPool, BulletSettings, Drag, Happening, Homing, Material, Prediction,
    Response, Shot,
};
use hitsense::{Angle, Error, Pose, SharedShape, Vec3};
use std::panic::{AssertUnwindSafe, catch_unwind};
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::scale::scaled;
use support::{any, for_all};

fn missile(bodies: Vec<Body>, target: Vec3, rate: u16) -> Yard {
    let shot = Shot::new(Vec3::ZERO, Vec3::X * 50.0, ());
    let mut yard = Yard::new(bodies, BulletSettings::default(), shot).at_rate(rate);
    yard.pool.set_homing(yard.id, Some(Homing::new(target, Angle::radians(2.0)))).unwrap();
    yard
}

#[test]
fn a_homing_bullet_flies_the_circle_of_its_turn_rate_until_it_is_told_not_to() {
    for rate in RATES {
        let mut yard = missile(Vec::new(), Vec3::new(-900.0, 0.0, 100.0), rate);
        let (sine, cosine) = 2.0_f32.sin_cos();
        let on_circle = Vec3::new(sine, 0.0, 1.0 - cosine) * 25.0;
        assert_at(yard.run(1.0, Response::Stop).bullet().position, on_circle, MILLIMETRE);

        yard.pool.set_homing(yard.id, None).unwrap();
        let straight_on = on_circle + Vec3::new(cosine, 0.0, sine) * 50.0;
        assert_at(yard.run(1.0, Response::Stop).bullet().position, straight_on, MILLIMETRE);
    }
}

#[test]
fn a_homing_bullet_hits_a_small_target_behind_it_at_one_time_at_any_rate() {
    let target = Vec3::new(-40.0, 30.0, 60.0);
    let times = RATES.map(|rate| {
        let coin = Body::still((Pose::from_translation(target), SharedShape::ball(0.01)));
        missile(vec![coin], target, rate).run(5.0, Response::Stop).first(Kind::Impact(0)).seconds
    });
    times.into_iter().for_each(|time| assert_near(time, times[0], 1e-3));
}

#[test]
fn a_bullet_that_is_sent_back_meets_again_what_it_has_passed() {
    let shot = Shot::new(Vec3::ZERO, Vec3::X * 10.0, ());
    let mut yard = Yard::new([Body::still(slab(4.0, 5.0))], BulletSettings::default(), shot);
    yard.run(1.0, Response::Pass);
    yard.pool.set_velocity(yard.id, Vec3::X * -10.0).unwrap();
    assert_near(yard.run(1.0, Response::Stop).log[1].point.x, 5.0, MILLIMETRE);
}

#[test]
fn shots_in_one_pool_keep_their_own_radius_and_gravity() {
    let mut pool = BulletPool::new(BulletSettings::default().gravity(GRAVITY)).unwrap();
    let shot = |name| Shot::new(Vec3::ZERO, Vec3::X * 10.0, name);
    for shot in [
        shot("plain"),
        shot("fat").radius(1.0).gravity_scale(0.0),
        shot("bubble").gravity_scale(-0.5),
    ] {
        pool.fire(shot).unwrap();
    }
    let mut places =
        Vec::from_iter(step(&mut pool, &[slab(10.0, 11.0)], 1.5).iter().map(|event| {
            let Happening::Impact { hit, .. } = event.kind else { panic!("{event:?}") };
            (event.payload, event.fraction * 1.5, hit.point.y)
        }));
    places.sort_by_key(|place| place.0);
    let expected = [(1.0, -0.25 * GRAVITY.y), (0.9, 0.0), (1.0, 0.5 * GRAVITY.y)];
    assert_eq!(places.len(), 3);
    for ((_, seconds, height), expected) in places.into_iter().zip(expected) {
        assert_near(seconds, expected.0, 1e-4);
        assert_near(height, expected.1, MILLIMETRE);
    }
}

#[test]
fn a_prediction_is_what_the_pool_then_does() {
    let wood = Response::Pierce(Material::default().loss_per_metre(5.0).sheet_loss(Some(0.5)));
    let mut impacts = 0;
    for_all!(
        150,
        [
            floor = any::one_of(Floor::ALL),
            radius = any::one_of([0.0, 0.05]),
            drag = any::one_of([Drag::None, Drag::Quadratic(0.05)]),
            rate = any::one_of([64_u16, 16, 128]),
            fired = any::sometimes(0.5, 0.0, any::unit()),
            on_prop = any::one_of([bounce(0.7, 0.1), wood, Response::Stick, Response::Pass]),
            off_by = any::point(2.0),
            prop = any::every_shape()
        ],
        {
            let world: [Thing; 2] =
                [floor.sloped(5.0), (Pose::translation(3.0, 0.5, 0.0), prop.build())];
            let mut pool = BulletPool::new(thrown(radius).drag(drag).tracers(true)).unwrap();
            let shot = Shot::new(Vec3::Y, Vec3::X * 8.0 + off_by, ()).at(fired).gravity_scale(0.8);
            let (step, mut events) = (1.0 / f32::from(rate), Vec::new());
            let respond = |impact: &hitsense::bullet::Impact<usize, ()>| {
                [bounce(0.4, 0.5), on_prop][impact.hit.id]
            };
            // A hit's fraction is of the prediction in the one, and of the step in the other.
            let story = |events: &[BulletEvent<usize, ()>]| {
                Vec::from_iter(events.iter().map(|event| {
                    let mut kind = event.kind;
                    if let Happening::Impact { hit, .. } | Happening::Exit { hit, .. } = &mut kind {
                        hit.fraction = 0.0;
                    }
                    kind
                }))
            };

            let before = pool.clone();
            pool.predict(
                &world,
                Prediction::new(shot, 2.0).step(step),
                |_, _| true,
                respond,
                &mut events,
            )
            .unwrap();
            assert_eq!(pool, before);
            let (predicted, mut flown, mut times) = (events.clone(), Vec::new(), Vec::new());
            pool.fire(shot).unwrap();
            for index in 0..2 * rate {
                pool.step(&world, step, |_, _| true, respond, &mut events).unwrap();
                flown.extend(story(&events));
                times.extend(events.iter().map(|event| (f32::from(index) + event.fraction) * step));
            }
            assert_eq!(story(&predicted), flown);
            predicted
                .iter()
                .zip(times)
                .for_each(|(event, time)| assert_near(event.fraction * 2.0, time, 1e-6));
            impacts += flown.iter().filter(|kind| matches!(kind, Happening::Impact { .. })).count();
        }
    );
    assert!(impacts > scaled(400), "{impacts}");
}

#[test]
fn a_bullet_that_is_gone_cannot_be_steered() {
    let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
    let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X, ())).unwrap().id;
    pool.remove(id);
    assert_eq!(pool.set_velocity(id, Vec3::X), Err(Error::StaleId));
    assert_eq!(pool.set_homing(id, None), Err(Error::StaleId));
}

#[test]
fn a_callback_that_panics_leaves_the_pool_usable() {
    let (world, mut events) = ([slab(5.0, 5.1), slab(7.0, 7.1)], Vec::new());
    let mut pool = BulletPool::new(BulletSettings::default().capacity(200).life(1.0)).unwrap();
    for index in 0..200 {
        let shot = Shot::new(Vec3::ZERO, Vec3::X * 900.0, index);
        pool.fire(if index % 2 == 0 { shot.radius(0.01) } else { shot }).unwrap();
    }
    for culprit in [40, 151] {
        let respond = |impact: &hitsense::bullet::Impact<usize, i32>| {
            assert!((*impact.payload, impact.hit.id) != (culprit, 1), "the game's own bug");
            Response::Pierce(Material::default())
        };
        let stepped = catch_unwind(AssertUnwindSafe(|| {
            pool.step(&world, 0.01, |_, _| true, respond, &mut events)
        }));
        assert!(stepped.is_err() && pool.len() == 200);
    }
    // Each is either before both walls or beyond them, and has paid accordingly.
    for bullet in pool.iter() {
        assert_near(bullet.velocity.x, if bullet.position.x < 5.0 { 900.0 } else { 700.0 }, 1.0);
    }
    assert_eq!(step(&mut pool, &NOTHING, 1.0).len(), 200);
    assert!(pool.is_empty());
}

#[test]
fn a_pool_too_large_for_memory_is_an_error() {
    /// With this much data each, the most bullets take more than any address space.
    type Hoard = [u8; 1 << 40];
    let settings = BulletSettings::default().capacity(hitsense::limits::MAX_CAPACITY);
    assert!(matches!(BulletPool::<Hoard>::new(settings), Err(Error::OutOfMemory { .. })));
}

#[test]
fn a_bullet_takes_at_most_128_bytes() {
    let mut pool = None;
    let memory = allocation_counter::measure(|| {
        let pool = pool.insert(BulletPool::new(BulletSettings::default().capacity(4096)).unwrap());
        (0..4096_u64)
            .for_each(|shooter| _ = pool.fire(Shot::new(Vec3::ZERO, Vec3::X, shooter)).unwrap());
    });
    assert!((64 * 4096..=128 * 4096).contains(&memory.bytes_max), "{memory:?}");
}

#[test]
fn only_a_bullet_that_has_yet_to_fly_is_moved_and_only_to_a_valid_start() {
    let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
    let id = pool.fire(Shot::new(Vec3::Y, Vec3::X, ())).unwrap().id;
    assert!(pool.move_start(id, |_, _| Vec3::NAN).is_err());
    pool.move_start(id, |start, _| start + Vec3::Z).unwrap();
    let world = hitsense::Scene::<()>::new();
    pool.step(&world, 0.5, |_, _| true, |_| Response::Stop, &mut Vec::new()).unwrap();
    assert!(pool.move_start(id, |_, _| Vec3::ZERO).is_err());
    assert_eq!(pool.get(id).unwrap().position, Vec3::new(0.5, 1.0, 1.0));
    pool.clear();
    assert_eq!(pool.move_start(id, |start, _| start), Err(hitsense::Error::StaleId));
}
