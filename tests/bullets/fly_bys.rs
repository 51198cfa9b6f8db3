//! Bullets that whizz past listeners.

use super::kit::{GRAVITY, Level, Log, NOTHING, Route, Trial, bounce, slab, step};
use hitsense::Vec3;
use hitsense::bullet::{BulletPool, BulletSettings, Listener, Material, Response, Shot};
use proptest::strategy::Strategy;
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::{any, for_all};

fn heard_from(mut trial: Trial, places: &[Vec3]) -> Trial {
    trial.listeners = places.iter().map(|&place| Listener::new(place, 2.0)).collect();
    trial
}

fn in_the_open(trial: &Trial) -> Log {
    trial.fly(&Level::new([]), |_| Response::Stop)
}

#[test]
fn a_fast_bullet_is_heard_once_though_no_step_ends_near_the_listener() {
    let trial = heard_from(Trial::along_x(900.0).at_rate(30.0), &[Vec3::new(15.0, 0.0, 1.0)]);
    let [fly_by] = in_the_open(&trial).fly_bys[..] else { panic!() };
    assert_near(fly_by.distance, 1.0, MILLIMETRE);
    assert_near(fly_by.seconds, 15.0 / 900.0, 1e-6);
    assert_at(fly_by.point, Vec3::X * 15.0, MILLIMETRE);
}

#[test]
fn each_listener_in_range_hears_the_closest_approach_once() {
    // Whole metres are joints of steps.
    let place =
        (any::point(2.0), any::range(2.0, 40.0)).prop_map(|(at, x)| at.with_x(x.round() / 2.0));
    for_all!(100, [places = any::many(8..=8, place)], {
        let trial = heard_from(Trial::along_x(64.0).with(|all| all.range(25.0)), &places);
        for trial in trial.variants(&Route::ALL).into_iter().chain([trial.at_rate(64.0)]) {
            let log = in_the_open(&trial);
            for (listener, place) in places.iter().enumerate() {
                let heard =
                    Vec::from_iter(log.fly_bys.iter().filter(|fly_by| fly_by.listener == listener));
                let distance = place.with_x(0.0).length();
                assert_eq!(
                    heard.len(),
                    usize::from(distance <= 2.0),
                    "{place}, {}",
                    trial.summary()
                );
                for fly_by in heard {
                    assert_near(fly_by.distance, distance, MILLIMETRE);
                    assert_at(fly_by.point, Vec3::X * place.x, MILLIMETRE);
                }
            }
        }
    });
}

#[test]
fn a_lob_is_heard_once_from_above_its_arc_and_from_below() {
    let top = Vec3::new(10.0, 4.903325, 0.0);
    let trial = Trial::new(Vec3::ZERO, Vec3::new(10.0, 9.80665, 0.0))
        .with(|all| all.gravity(GRAVITY).life(2.0));
    for rate in [1.0, 10.0, 240.0] {
        let log =
            in_the_open(&heard_from(trial.clone().at_rate(rate), &[top + Vec3::Y, top - Vec3::Y]));
        assert_eq!(log.fly_bys.len(), 2);
        for fly_by in log.fly_bys {
            assert_near(fly_by.distance, 1.0, 2.0 * MILLIMETRE);
        }
    }
}

#[test]
fn the_shooter_does_not_hear_a_bullet_leave() {
    for trial in
        heard_from(Trial::along_x(900.0), &[Vec3::new(-0.5, 0.2, 0.0)]).variants(&Route::ALL)
    {
        assert!(in_the_open(&trial).fly_bys.is_empty());
    }
}

#[test]
fn a_bullet_that_stops_short_is_heard_where_it_stops() {
    let (level, places) = (Level::new([slab(10.0, 11.0)]), [Vec3::X * 11.5, Vec3::X * 12.5]);
    for trial in heard_from(Trial::along_x(900.0), &places).variants(&Route::ALL) {
        let [fly_by] = trial.fly(&level, |_| Response::Stop).fly_bys[..] else { panic!() };
        assert_near(fly_by.distance, 1.5, MILLIMETRE);
    }
}

#[test]
fn a_bullet_is_heard_from_inside_a_wall_that_it_pierces() {
    let level = Level::new([slab(10.0, 10.4)]);
    for trial in
        heard_from(Trial::along_x(900.0), &[Vec3::new(10.2, 1.0, 0.0)]).variants(&Route::ALL)
    {
        let [fly_by] = trial.fly(&level, |_| Response::Pierce(Material::default())).fly_bys[..]
        else {
            panic!()
        };
        assert_near(fly_by.distance, 1.0, MILLIMETRE);
    }
}

#[test]
fn a_ricochet_is_heard_once_however_often_it_comes_by() {
    let level = Level::new([slab(10.0, 11.0), slab(-2.0, -1.0)]);
    // The second listener is nearest to the bounce itself.
    let places = [Vec3::new(5.0, 1.0, 0.0), Vec3::X * 11.5];
    for trial in heard_from(Trial::along_x(900.0), &places).variants(&Route::ALL) {
        let log = trial.fly(&level, |_| bounce(1.0, 0.0));
        let [first, second] = log.fly_bys[..] else {
            panic!("{}: {:?}", trial.summary(), log.fly_bys)
        };
        assert_near(first.distance, 1.0, MILLIMETRE);
        assert_near(second.distance, 1.5, MILLIMETRE);
    }
}

#[test]
fn a_listener_who_moves_between_steps_hears_a_bullet_once() {
    // One jumps back over the bullet as a step ends, and one keeps jumping ahead of it.
    for places in [[10.5, 9.5, 9.5], [9.5, 15.0, 25.0]] {
        let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
        pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 100.0, ())).unwrap();
        let heard = places.map(|x| {
            pool.set_listeners(&[Listener::new(Vec3::new(x, 1.0, 0.0), 2.0)]).unwrap();
            step(&mut pool, &NOTHING, 0.1).len()
        });
        assert_eq!(heard.iter().sum::<usize>(), 1, "{places:?}");
    }
}

#[test]
fn a_bullet_is_heard_by_just_those_of_a_large_crowd_that_it_passes() {
    let mut heard = 0;
    support::for_all!(
        60,
        [
            way = support::any::direction(),
            crowd = support::any::many(
                200..=200,
                (support::any::point(20.0), support::any::range(0.5, 6.0))
            )
        ],
        {
            let mut trial = Trial::new(way * -50.0, way * 400.0);
            trial.listeners =
                crowd.iter().map(|&(place, radius)| Listener::new(place, radius)).collect();
            let fly_bys = trial.fly(&Level::new([]), |_| Response::Stop).fly_bys;
            for (index, &(place, radius)) in crowd.iter().enumerate() {
                let margin = radius - place.cross(way).length();
                let count = fly_bys.iter().filter(|fly_by| fly_by.listener == index).count();
                assert!(margin.abs() < 1e-3 || count == usize::from(margin > 0.0), "{index}");
            }
            heard += fly_bys.len();
        }
    );
    assert!(heard > 150, "{heard}");
}
