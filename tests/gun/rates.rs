//! The rate of fire does not depend on the rate of steps.

use super::kit::Bench;
use hitsense::bullet::{BulletPool, BulletSettings, Response, Shot};
use hitsense::gun::{Gun, GunSettings};
use hitsense::{Scene, Vec3};
use support::near::{MILLIMETRE, assert_near};

fn belt(rounds_per_minute: f32) -> GunSettings {
    GunSettings::default().rounds_per_minute(rounds_per_minute).magazine(100_000)
}

#[test]
fn nine_hundred_rounds_a_minute_leave_on_time_at_any_step_rate() {
    for mut bench in Bench::each(belt(900.0)) {
        bench.hold(60.0).fired_at((0..900).map(|shot| f64::from(shot) / 15.0));
    }
}

#[test]
fn a_gun_that_idles_for_a_minute_saves_up_no_shots() {
    for mut bench in Bench::each(belt(900.0)) {
        bench.hold(0.01).rest(59.99).hold(0.05).fired_at([0.0, 60.0]);
    }
}

#[test]
fn a_shot_that_is_due_as_a_step_ends_belongs_to_the_next() {
    // As `f32`, some of these steps are a little too long and some a little too short.
    for rate in [10.0, 30.0, 50.0, 60.0, 100.0, 240.0] {
        Bench::new(belt(600.0), rate).hold(0.1).fired_at([0.0]);
        Bench::new(belt(600.0), rate).hold(9.0).fired_at((0..90).map(|shot| f64::from(shot) * 0.1));
    }
}

#[test]
fn the_fastest_gun_fires_every_shot_of_the_longest_step() {
    let times = (0..60_000).map(|shot| f64::from(shot) / 1000.0);
    Bench::new(belt(60_000.0), 1.0 / 60.0).hold(60.0).fired_at(times);
}

#[test]
fn nothing_fires_in_a_step_of_no_length_but_the_shortest_step_will_do() {
    let (mut gun, mut events) = (Gun::new(belt(600.0)).unwrap(), Vec::new());
    for (seconds, shots) in [(0.0, 0), (f32::MIN_POSITIVE, 1), (0.0, 0), (1e-9, 0)] {
        gun.step(true, seconds, &mut events).unwrap();
        assert_eq!(events.len(), shots);
    }
}

#[test]
fn bullets_leave_a_moving_muzzle_evenly_spaced() {
    let (step, strafe, speed) = (0.1, Vec3::Z * 6.0, Vec3::X * 90.0);
    let mut gun = Gun::new(belt(2700.0)).unwrap();
    let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
    let (world, mut shots) = (Scene::<()>::new(), Vec::new());
    for frame in 0..4_u8 {
        gun.step(true, step, &mut shots).unwrap();
        for shot in &shots {
            let muzzle = strafe * (f32::from(frame) + shot.fraction) * step;
            pool.fire(Shot::new(muzzle, speed, ()).at(shot.fraction)).unwrap();
        }
        pool.step(&world, step, |_, _| true, |_| Response::Stop, &mut Vec::new()).unwrap();
    }
    let places: Vec<Vec3> = pool.iter().map(|bullet| bullet.position).collect();
    assert_eq!(places.len(), 18);
    for pair in places.windows(2) {
        assert_near((pair[0] - pair[1]).distance((speed - strafe) / 45.0), 0.0, MILLIMETRE);
    }
}

#[test]
fn a_warm_gun_allocates_nothing() {
    let mut gun = Gun::new(GunSettings::default().pellets(8)).unwrap();
    let (mut events, mut pellets) = (Vec::with_capacity(8), 0);
    let counted = allocation_counter::measure(|| {
        for _ in 0..100 {
            gun.step(true, 0.2, &mut events).unwrap();
            pellets += gun.pellets(Vec3::X, || 0.5).count();
        }
    });
    assert_eq!((counted.count_total, pellets), (0, 800));
}
