//! Guns, pools, rings and decals.

use super::kit::{THERE, drawn, scene};
use super::table::{Input, answer, change, feed, unless_empty};
use hitsense::bullet::{
    BulletPool, BulletSettings, Decal, Drag, Homing, Impact, Listener, Material, Prediction,
    Response, Ring, Shot,
};
use hitsense::gun::{self, FireMode, Gun, GunSettings, TriggerInput};
use hitsense::limits::{MAX_CAPACITY, MAX_DIVISIONS};
use hitsense::{Angle, Ray, RayWorld, Vec3};
use support::route::routed;

fn small_count(input: &Input, good: u16, most: usize) -> u32 {
    input.count(good, most).try_into().unwrap_or(u32::MAX)
}

#[test]
fn guns() {
    feed(|input| {
        let settings = || {
            GunSettings::default()
                .mode(FireMode::Burst(small_count(input, 3, usize::MAX)))
                .rounds_per_minute(input.within(600.0, 0f32.next_up()..=60_000.0))
                .magazine(small_count(input, 2, usize::MAX))
                .spare(Some(input.any(9.0) as u32))
                .reload_seconds(input.amount(0.2))
                .burst_pause(input.amount(0.1))
                .pellets(small_count(input, 2, MAX_DIVISIONS))
                .spread_half_angle(input.half_angle(5.0))
        };
        let (mut gun, mut events) = (Gun::new(settings()).ok()?, Vec::new());
        change(&mut gun, |gun| gun.set_rounds(input.any(1.0) as u32))?;
        change(&mut gun, |gun| gun.step(true, input.seconds(0.1), &mut events))?;
        change(&mut gun, |gun| gun.set_settings(settings()))?;
        change(&mut gun, |gun| gun.step(true, input.seconds(1.0), &mut events))?;
        let tap =
            [TriggerInput::release(input.fraction(0.2)), TriggerInput::press(input.fraction(0.6))];
        change(&mut gun, |gun| gun.step_timed(&tap, input.seconds(0.5), &mut events))?;
        answer(Some((events, gun.reload_remaining())))
    });
    let gun = Gun::new(GunSettings::default()).unwrap();
    feed(|input| {
        let aim = Vec3::from([1.0; 3].map(|each| input.within(each, f32::MIN..=f32::MAX)));
        input.must(aim != Vec3::ZERO);
        unless_empty(gun.pellets(aim, input.random()).collect())
    });
    feed(|input| {
        let [aim, normal] = [Vec3::ONE, Vec3::Y].map(|good| {
            Vec3::from(good.to_array().map(|it| input.within(it, f32::MIN..=f32::MAX)))
        });
        input.must(aim != Vec3::ZERO && normal != Vec3::ZERO);
        unless_empty(gun.pellets_in_plane(aim, normal, input.random()).collect())
    });
}

#[test]
fn muzzles() {
    let scene = scene();
    feed(|input| {
        answer(gun::check_muzzle(&scene, input.point(Vec3::X), input.point(THERE), |_| true).ok())
    });
}

const DRAGS: [fn(&Input) -> Drag; 4] = [
    |input| Drag::Quadratic(input.amount(0.01)),
    |input| Drag::G1 { coefficient: input.positive(0.3) },
    |input| Drag::G7 { coefficient: input.positive(0.2) },
    |input| Drag::Table {
        coefficient: input.positive(0.3),
        curve: [0.5, 2.0].map(|mach| (input.amount(mach), input.amount(0.3))).into(),
    },
];

/// A response that is not valid is taken as a stop, so none is refused.
const RESPONSES: [fn(&Input) -> Response; 2] = [
    |input| Response::Bounce { restitution: input.any(0.5), friction: input.any(0.5) },
    |input| {
        let material = Material::default().sheet_loss(Some(input.any(1.0)));
        Response::Pierce(material.max_thickness(input.any(1.5)).loss_per_metre(input.any(10.0)))
    },
];

fn pool(input: &Input, drag: Drag, radius: f32) -> Option<BulletPool<()>> {
    let settings = BulletSettings::default()
        .capacity(2)
        .gravity(input.point(Vec3::Y * -9.81))
        .wind(input.point(Vec3::Z))
        .drag(drag)
        .air_density(input.amount(1.2))
        .speed_of_sound(input.positive(340.0))
        .life(input.positive(1.0))
        .range(input.positive(100.0))
        .radius(input.amount(radius))
        .path_tolerance(input.positive(0.001))
        .max_impacts(small_count(input, 8, MAX_DIVISIONS));
    let mut pool = BulletPool::new(settings).ok()?;
    let ears = [Listener::new(input.point(Vec3::ONE), input.amount(2.0))];
    change(&mut pool, |pool| pool.set_listeners(&ears))?;
    Some(pool)
}

fn shot(input: &Input) -> Shot<()> {
    Shot::new(input.point(Vec3::ZERO), input.point(Vec3::X * 200.0), ()).at(input.fraction(0.25))
}

/// Whether by rays alone, and the radius.
const ROUTES: [(bool, f32); 3] = [(false, 0.0), (false, 0.05), (true, 0.0)];

#[test]
fn steps() {
    let scene = scene();
    for case in 0..6 {
        let (is_traced, radius) = ROUTES[case % 3];
        feed(|input| {
            let (mut pool, mut events) = (pool(input, DRAGS[case % 4](input), radius)?, Vec::new());
            change(&mut pool, |pool| pool.fire(shot(input)))?;
            let (seconds, response) = (input.seconds(0.1), RESPONSES[case % 2](input));
            let respond = |_: &Impact<_, _>| response;
            change(&mut pool, |pool| {
                BulletPool::step(
                    pool,
                    &*routed(&scene, is_traced),
                    seconds,
                    |_: &_, _| true,
                    respond,
                    &mut events,
                )
            })?;
            change(&mut pool, |pool| pool.set_wind(input.point(Vec3::X)))?;
            answer(Some((events, Vec::from_iter(pool.iter()), drawn(|to| pool.draw(to)))))
        });
    }
}

#[test]
fn hitscans() {
    let scene = scene();
    for case in 0..6 {
        let (is_traced, radius) = ROUTES[case % 3];
        feed(|input| {
            let (mut pool, mut events) = (pool(input, Drag::None, radius)?, Vec::new());
            let (shot, response) = (shot(input), RESPONSES[case % 2](input));
            let respond = |_: &Impact<_, _>| response;
            change(&mut pool, |pool| {
                BulletPool::hitscan(
                    pool,
                    &*routed(&scene, is_traced),
                    shot,
                    |_: &_, _| true,
                    respond,
                    &mut events,
                )
            })?;
            answer(Some(events))
        });
    }
}

#[test]
fn steering_and_shots_of_their_own() {
    let scene = scene();
    for response in [RESPONSES[0], |_: &Input| Response::Stick] {
        feed(|input| {
            let settings = BulletSettings::default().capacity(1).gravity(-Vec3::Y);
            let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
            let own = shot(input).radius(input.amount(0.05)).gravity_scale(input.coordinate(2.0));
            let id = change(&mut pool, |pool| pool.fire(own))?.id;
            let homing = Homing::new(input.point(THERE), Angle::radians(input.amount(3.0)));
            change(&mut pool, |pool| pool.set_homing(id, Some(homing)))?;
            change(&mut pool, |pool| pool.set_velocity(id, input.point(Vec3::X * 90.0)))?;
            let ears = [Listener::new(Vec3::X, 2.0).velocity(input.point(Vec3::Z))];
            change(&mut pool, |pool| pool.set_listeners(&ears))?;
            let response = response(input);
            pool.step(&scene, 0.1, |_, _| true, |_| response, &mut events).unwrap();
            answer(Some((events, Vec::from_iter(pool.iter()))))
        });
    }
}

#[test]
fn predictions() {
    let scene = scene();
    feed(|input| {
        let (mut pool, mut events) =
            (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
        let (seconds, step) = (input.seconds(0.5), input.seconds(0.05));
        input.must(step > 0.0 && f64::from(seconds) / f64::from(step) <= MAX_DIVISIONS as f64);
        let (prediction, response) =
            (Prediction::new(shot(input), seconds).step(step), RESPONSES[0](input));
        change(&mut pool, |pool| {
            pool.predict(&scene, prediction, |_, _| true, |_| response, &mut events)
        })?;
        answer(Some(events))
    });
}

#[test]
fn capacities() {
    feed(|input| answer(Ring::<()>::new(input.count(4, MAX_CAPACITY)).ok()));
    feed(|input| {
        let settings = BulletSettings::default().capacity(input.count(4, MAX_CAPACITY));
        answer(BulletPool::<()>::new(settings).ok().map(|pool| pool.len()))
    });
}

#[test]
fn decals() {
    let scene = scene();
    let hit = |input: &Input| {
        let mut hit = scene.cast(&Ray::new(Vec3::ZERO, THERE), &|_| true).unwrap();
        [hit.point, hit.normal] =
            [hit.point, hit.normal].map(|good| good.to_array().map(|each| input.any(each)).into());
        hit
    };
    feed(|input| answer(Decal::on_pose(&hit(input), hitsense::Pose::IDENTITY)?.placement(&scene)));
    feed(|input| {
        answer(Decal::on_pose(&hit(input), input.pose(THERE))?.placement_on(input.pose(THERE)))
    });
}

#[test]
fn drag_that_would_take_legs_without_end_is_refused() {
    let spike = Drag::Table { coefficient: 1e-9, curve: vec![(1.0, 0.0), (2.0, 0.5)] };
    let error = BulletPool::<()>::new(BulletSettings::default().drag(spike)).unwrap_err();
    assert!(error.to_string().starts_with("a drag coefficient is 0, but must be at least a"));

    let treacle = BulletSettings::default().drag(Drag::G1 { coefficient: 1e-40 }).wind(Vec3::Z);
    let mut pool = BulletPool::new(treacle).unwrap();
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X, ())).unwrap();
    let stepped = pool.step(&scene(), 0.1, |_, _| true, |_| Response::Stop, &mut Vec::new());
    assert!(matches!(stepped, Err(hitsense::Error::BeyondLimit { .. })));
}
