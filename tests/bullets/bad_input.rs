//! A refused call names its cause and changes nothing.

use super::kit::{GRAVITY, Level, NOTHING, Route, Trial, bounce, slab, step};
use hitsense::Vec3;
use hitsense::bullet::{
    BulletPool, BulletSettings, Drag, Listener, Material, Response, Shot, WhenFull,
};

#[test]
fn a_bad_setting_is_refused_by_name() {
    let good = BulletSettings::default;
    let table =
        |curve: &[(f32, f32)]| good().drag(Drag::Table { coefficient: 0.3, curve: curve.to_vec() });
    let mut cases = vec![
        (good().capacity(0), "capacity"),
        (good().capacity(usize::MAX), "capacity"),
        (good().max_impacts(0), "max_impacts"),
        (good().max_impacts(u32::MAX), "max_impacts"),
        (good().gravity(Vec3::NAN), "gravity"),
        (good().wind(Vec3::INFINITY), "wind"),
        (good().drag(Drag::G7 { coefficient: 0.0 }), "coefficient"),
        (table(&[]), "curve"),
        (table(&[(2.0, 0.3), (1.0, 0.3)]), "Mach"),
        (table(&[(1.0, -0.3)]), "coefficient"),
    ];
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        cases.extend([
            (good().drag(Drag::Quadratic(bad)), "drag"),
            (good().drag(Drag::G1 { coefficient: bad }), "coefficient"),
            (good().air_density(bad), "air_density"),
            (good().speed_of_sound(bad), "speed_of_sound"),
            (good().life(bad), "life"),
            (good().range(bad), "range"),
            (good().radius(bad), "radius"),
            (good().path_tolerance(bad), "path_tolerance"),
        ]);
    }
    for (settings, name) in cases {
        let message = BulletPool::<()>::new(settings).unwrap_err().to_string();
        assert!(message.contains(name), "{name}: {message}");
    }
}

#[test]
fn a_refused_call_leaves_the_pool_as_it_was() {
    let settings = BulletSettings::default().capacity(1).when_full(WhenFull::RecycleOldest);
    let mut pool =
        BulletPool::new(settings.gravity(GRAVITY).path_tolerance(1e-7).radius(0.1)).unwrap();
    let good = Shot::new(Vec3::ZERO, Vec3::X, ());
    pool.set_listeners(&[Listener::new(Vec3::X, 1.0)]).unwrap();
    pool.fire(good).unwrap();
    let mut events = step(&mut pool.clone(), &[slab(0.0, 1.0)], 0.1);
    let before = format!("{pool:?} {events:?}");

    let bad_shots = [
        Shot::new(Vec3::NAN, Vec3::X, ()),
        Shot::new(Vec3::ZERO, Vec3::X * 1e9, ()),
        good.at(-0.1),
        good.at(1.1),
        good.at(f32::NAN),
    ];
    for shot in bad_shots {
        assert!(pool.fire(shot).is_err());
    }
    for shot in bad_shots.into_iter().chain([Shot::new(Vec3::ZERO, Vec3::ZERO, ())]) {
        assert!(
            pool.hitscan(&NOTHING, shot, |_, _| true, |_| Response::Stop, &mut events).is_err()
        );
    }
    // The last is a valid length, but needs too many legs at this tolerance.
    for seconds in [-0.1, f32::NAN, f32::INFINITY, 61.0, 60.0] {
        assert!(
            pool.step(&NOTHING, seconds, |_, _| true, |_| Response::Stop, &mut events).is_err()
        );
    }
    assert!(pool.set_wind(Vec3::NAN).is_err());
    for listener in [Listener::new(Vec3::NAN, 1.0), Listener::new(Vec3::ZERO, -1.0)] {
        assert!(pool.set_listeners(&[Listener::new(Vec3::Y, 1.0), listener]).is_err());
    }
    assert_eq!(format!("{pool:?} {events:?}"), before);
}

#[test]
fn a_response_that_makes_no_sense_stops_the_bullet() {
    let responses = [
        bounce(f32::NAN, 0.0),
        bounce(1.5, 0.0),
        bounce(0.5, -1.0),
        Response::Pierce(Material::default().max_thickness(f32::NAN)),
        Response::Pierce(Material::default().loss_per_metre(-1.0)),
        Response::Pierce(Material::default().sheet_loss(Some(f32::INFINITY))),
    ];
    for response in responses {
        let log = Trial::along_x(500.0).fly(&Level::new([slab(2.0, 2.1)]), |_| response);
        assert!(log.crossed_at(&[2.0], &[]) && log.expiry.is_none(), "{response:?}");
    }
}

#[test]
fn extreme_shots_end_with_finite_events() {
    let level = Level::new([slab(2.0, 2.1), slab(-3.0, -2.0), slab(-0.1, 0.1)]);
    let pierce = Response::Pierce(Material::default().max_thickness(1e7).loss_per_metre(0.0));
    for speed in [0.0, 1e-30, 1.0, 1e7] {
        for drag in [Drag::None, Drag::Quadratic(10.0), Drag::G1 { coefficient: 1e-3 }] {
            for response in [Response::Pass, bounce(1.0, 0.0), bounce(0.0, 1.0), pierce] {
                for route in [Route::Scene, Route::BareRays] {
                    let trial = Trial::along_x(speed)
                        .by(route)
                        .with(|all| all.drag(drag.clone()).life(0.1));
                    let log = trial.fly(&level, |_| response);
                    assert!(
                        log.expiry.unwrap().1.length() <= 100.01,
                        "{trial:?}: {}",
                        log.summary()
                    );
                }
            }
        }
    }
}

#[test]
fn a_step_in_wind_is_refused_only_when_it_would_take_too_many_legs() {
    let legs_at = |tolerance: f32| {
        let settings = BulletSettings::default().wind(Vec3::Z * 400.0).tracers(true).life(60.0);
        let drag = hitsense::bullet::Drag::Quadratic(0.002);
        let settings = settings.drag(drag).path_tolerance(tolerance).range(1e6);
        let (mut pool, mut events) = (BulletPool::new(settings).unwrap(), Vec::new());
        pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 1e4, ())).unwrap();
        pool.step(&NOTHING, 10.0, |_, _| true, |_| Response::Stop, &mut events)
            .ok()
            .map(|()| events.len())
    };
    let tolerances = std::iter::successors(Some(1e-2), |tolerance| Some(tolerance * 0.5));
    let (most, limit) =
        (tolerances.map_while(legs_at).max().unwrap(), hitsense::limits::MAX_DIVISIONS);
    assert!(limit / 4 < most && most <= limit, "{most} legs");
}
