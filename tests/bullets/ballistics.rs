//! Flight through the air, against closed forms and a published trajectory.

use super::kit::{FAR, GRAVITY, Level, NOTHING, Route, Trial, slab, step};
use hitsense::bullet::{BulletPool, BulletSettings, Drag, Expiry, Response, Shot};
use hitsense::draw::Color;
use hitsense::{Pose, SharedShape, Vec3};
use support::near::{MILLIMETRE, assert_at, assert_near};

/// How far apart one shot may land at different step rates.
const CENTIMETRE: f32 = 0.01;
const RATES: [f32; 3] = [10.0, 60.0, 240.0];

fn drags() -> [Drag; 5] {
    let curve = vec![(0.5, 0.2), (1.0, 0.5), (3.0, 0.3)];
    [
        Drag::None,
        Drag::Quadratic(0.001),
        Drag::G1 { coefficient: 0.365 },
        Drag::G7 { coefficient: 0.2 },
        Drag::Table { coefficient: 0.3, curve },
    ]
}

fn outdoors(origin: Vec3, velocity: Vec3, drag: Drag) -> Trial {
    let wind = Vec3::new(-2.0, 0.0, 6.0);
    Trial::new(origin, velocity)
        .with(|all| all.gravity(GRAVITY).wind(wind).drag(drag).range(2000.0))
}

/// Where the shot lands at each rate, which must be one place.
#[track_caller]
fn landing(trial: &Trial, level: &Level) -> Vec3 {
    let fly =
        |rate| trial.clone().at_rate(rate).fly(level, |_| Response::Stop).impacts[0].hit.point;
    let points = RATES.map(fly);
    let spread =
        (0..3).map(|index| points[index].distance(points[(index + 1) % 3])).fold(0.0, f32::max);
    assert!(
        spread <= CENTIMETRE,
        "{spread} m apart, {:?}: {}",
        trial.settings.drag,
        trial.summary()
    );
    points[0]
}

#[test]
fn a_g1_bullet_follows_the_published_trajectory() {
    const SHARE: f64 = 0.002;
    let trial = Trial::along_x(792.48).with(|all| {
        all.gravity(GRAVITY).drag(Drag::G1 { coefficient: 0.365 }).air_density(1.219).range(2000.0)
    });
    let level = Level::new([slab(457.2, 458.0), slab(914.4, 915.0)]);
    for rate in RATES {
        let log = trial.clone().at_rate(rate).fly(&level, |_| Response::Pass);
        assert_eq!(log.struck(), [0, 1]);
        let table = [(468.6, 0.753, 2.349), (300.1, 2.018, 14.85)];
        for (impact, (speed, seconds, drop)) in log.impacts.iter().zip(table) {
            assert_near(impact.velocity.length(), speed, speed * SHARE);
            assert_near(impact.seconds, seconds, seconds * SHARE);
            assert_near(-impact.hit.point.y, drop, drop * SHARE);
        }
    }
}

#[test]
fn one_shot_hits_a_wall_at_300_m_in_one_place_at_any_rate() {
    for (offset, route) in
        [(Vec3::ZERO, Route::Scene), (FAR, Route::Scene), (Vec3::ZERO, Route::BareRays)]
    {
        let level = Level::placed(Pose::from_translation(offset), [slab(300.0, 300.1)]);
        for velocity in
            [Vec3::new(900.0, 2.0, 0.0), Vec3::new(360.0, 5.0, 0.0), Vec3::new(120.0, 14.0, 0.0)]
        {
            let points =
                drags().map(|drag| landing(&outdoors(offset, velocity, drag).by(route), &level));
            let seconds = 300.0 / velocity.x;
            let vacuum = offset + velocity * seconds + GRAVITY * seconds * seconds / 2.0;
            assert_at(points[0], vacuum, 2.0 * MILLIMETRE);
        }
    }
}

#[test]
fn one_shot_lands_flat_on_the_ground_in_one_place_at_any_rate() {
    // It comes down at about a degree or less, so a millimetre of height is 6 to 10 cm of range.
    let ground = (Pose::translation(300.0, -1.0, 0.0), SharedShape::cuboid(400.0, 1.0, 50.0));
    let level = Level::new([ground]);
    for route in [Route::Scene, Route::BareRays] {
        for (height, speed) in [(1.5, 542.0), (0.55, 900.0), (5.0, 300.0)] {
            let shot = |drag| outdoors(Vec3::Y * height, Vec3::X * speed, drag).by(route);
            let points = drags().map(|drag| landing(&shot(drag), &level));
            assert_at(points[0], Vec3::X * speed * (2.0 * height / -GRAVITY.y).sqrt(), CENTIMETRE);
        }
    }
}

#[test]
fn quadratic_drag_in_a_head_wind_follows_its_closed_form() {
    let (drag, speed, wind, seconds) = (0.004, 400.0, -15.0, 1.5);
    for rate in [2_u16, 10, 240] {
        let mut pool =
            BulletPool::new(BulletSettings::default().drag(Drag::Quadratic(drag))).unwrap();
        pool.set_wind(Vec3::X * wind).unwrap();
        let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * speed, ())).unwrap().id;
        for _ in 0..rate * 3 / 2 {
            step(&mut pool, &NOTHING, 1.0 / f32::from(rate));
        }
        let (bullet, slowing) = (pool.get(id).unwrap(), 1.0 + drag * (speed - wind) * seconds);
        assert_at(bullet.position, Vec3::X * (slowing.ln() / drag + wind * seconds), MILLIMETRE);
        assert_at(bullet.velocity, Vec3::X * ((speed - wind) / slowing + wind), 0.01);
        assert_near(bullet.distance, bullet.position.x, MILLIMETRE);
        assert_near(bullet.age, seconds, 1e-5);
    }
}

#[test]
fn a_curve_slows_a_bullet_by_its_drag_coefficient() {
    const INSTANT: f32 = 1e-3;
    let table = || Drag::Table { coefficient: 0.3, curve: vec![(1.0, 0.2), (2.0, 0.4)] };
    let cases = [
        (Drag::G1 { coefficient: 0.3 }, 2.0, 0.5934),
        (Drag::G7 { coefficient: 0.3 }, 2.0, 0.2980),
        (Drag::G7 { coefficient: 0.3 }, 0.5, 0.1194),
        (table(), 1.5, 0.3),
        (table(), 0.5, 0.2),
        (table(), 3.0, 0.4),
    ];
    for (drag, mach, drag_coefficient) in cases {
        let settings = BulletSettings::default().drag(drag).speed_of_sound(300.0).air_density(1.1);
        let (mut pool, speed) = (BulletPool::new(settings).unwrap(), mach * 300.0);
        let id = pool.fire(Shot::new(Vec3::ZERO, Vec3::X * speed, ())).unwrap().id;
        step(&mut pool, &NOTHING, INSTANT);
        let expected =
            std::f32::consts::FRAC_PI_8 * 1.1 * drag_coefficient * speed * speed / (703.07 * 0.3);
        assert_near(
            (speed - pool.get(id).unwrap().velocity.x) / INSTANT,
            expected,
            expected * 0.005,
        );
    }
}

#[test]
fn wind_does_nothing_without_drag() {
    let trial = Trial::along_x(100.0).with(|all| all.wind(Vec3::Z * 30.0));
    let (_, position, _) = trial.fly(&Level::new([]), |_| Response::Stop).expiry.unwrap();
    assert_at(position, Vec3::X * 100.0, MILLIMETRE);
}

#[test]
fn tracers_join_up_and_stay_within_the_tolerance_of_the_true_arc() {
    let velocity = Vec3::new(20.0, 15.0, 0.0);
    let truth = |seconds: f32| velocity * seconds + GRAVITY * seconds * seconds / 2.0;
    let counts = [0.001, 0.05].map(|tolerance| {
        let trial = Trial::new(Vec3::ZERO, velocity).at_rate(1.0);
        let trial = trial
            .with(|all| all.gravity(GRAVITY).life(3.0).tracers(true).path_tolerance(tolerance));
        let log = trial.fly(&Level::new([]), |_| Response::Stop);
        let (mut last, mut last_seconds) = (Vec3::ZERO, 0.0);
        for &(from, to, seconds) in &log.legs {
            assert_eq!(from, last);
            // Here rounding adds 0.02 mm.
            assert_at(
                from.midpoint(to),
                truth((last_seconds + seconds) as f32 / 2.0),
                tolerance + 2e-5,
            );
            (last, last_seconds) = (to, seconds);
        }
        assert_at(last, truth(3.0), MILLIMETRE);
        log.legs.len()
    });
    assert!(counts[1] * 4 < counts[0], "a loose tolerance saves legs: {counts:?}");
}

#[test]
fn a_lob_in_one_long_step_clears_a_wall_and_hits_a_ceiling() {
    let trial = Trial::new(Vec3::ZERO, Vec3::new(10.0, 9.80665, 0.0)).at_rate(0.5);
    let trial = trial.with(|all| all.gravity(GRAVITY).life(2.0));
    let block = |y| (Pose::translation(10.0, y, 0.0), SharedShape::cuboid(0.1, 5.0, 1.0));
    // The top of the arc is at 4.9033 m.
    assert_eq!(trial.fly(&Level::new([block(-0.1)]), |_| Response::Stop).struck(), [0; 0]);
    assert_eq!(trial.fly(&Level::new([block(9.9)]), |_| Response::Stop).struck(), [0]);
}

#[test]
fn a_slow_bullet_far_from_the_origin_does_not_drift() {
    let velocity = Vec3::new(-7.3, 0.4, -6.9);
    let trial = Trial::new(FAR, velocity).at_rate(240.0).with(|all| all.life(40.0).range(300.0));
    let (_, position, _) = trial.fly(&Level::new([]), |_| Response::Stop).expiry.unwrap();
    assert_at(position, FAR + velocity.normalize() * 300.0, MILLIMETRE);
}

#[test]
fn life_and_range_end_a_bullet_in_mid_step_short_of_a_wall() {
    let level = Level::new([slab(25.01, 26.0)]);
    let by_life = Trial::along_x(100.0).with(|all| all.life(0.25));
    let by_range = Trial::along_x(100.0).with(|all| all.range(25.0));
    for (trial, expected) in [(by_life, Expiry::Life), (by_range, Expiry::Range)] {
        for route in Route::ALL {
            let log = trial.clone().by(route).at_rate(10.0).fly(&level, |_| Response::Stop);
            let (reason, position, seconds) = log.expiry.unwrap();
            assert_eq!(reason, expected);
            assert_at(position, Vec3::X * 25.0, MILLIMETRE);
            assert_near(seconds, 0.25, 1e-5);
        }
    }
}

#[test]
fn a_bullet_that_flies_out_of_the_working_range_expires() {
    let trial = Trial::new(Vec3::X * 9.99e6, Vec3::X * 1e6).with(|all| all.range(1e7));
    let log = trial.fly(&Level::new([]), |_| Response::Stop);
    assert_eq!((log.reason(), log.places.len()), (Some(Expiry::Range), 0));
}

#[test]
fn a_pool_draws_a_streak_at_each_bullet() {
    let mut pool = BulletPool::new(BulletSettings::default()).unwrap();
    pool.fire(Shot::new(Vec3::ZERO, Vec3::X * 60.0, ())).unwrap();
    step(&mut pool, &NOTHING, 0.5);
    let mut lines = Vec::new();
    pool.draw(&mut |from: Vec3, to: Vec3, color: Color| lines.push((from, to, color)));
    let [(from, to, Color::BULLET)] = lines[..] else { panic!("{lines:?}") };
    assert_near(from.distance(to), 1.0, MILLIMETRE);
    assert!(from.x == 30.0 || to.x == 30.0);
}
