//! A lead under drag and wind, checked by flying the pool's own bullet.

use hitsense::aim::{self, Course, Lead, Trajectory};
use hitsense::bullet::{BulletPool, BulletSettings, Drag, Response, Shot};
use hitsense::{Scene, Vec3};
use support::near::{assert_at, assert_near};
use support::{any, for_all};

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
const CENTIMETRE: f32 = 0.01;

/// Where the bullet is at the meeting, in steps of about a sixtieth of a second.
fn flown(settings: &BulletSettings, speed: f32, lead: &Lead) -> Vec3 {
    let (mut pool, steps) =
        (BulletPool::new(settings.clone().capacity(1)).unwrap(), (lead.seconds * 60.0).ceil());
    let id = pool.fire(Shot::new(Vec3::ZERO, lead.direction * speed, ())).unwrap().id;
    for _ in 0..steps as u32 {
        pool.step(
            &Scene::<()>::new(),
            lead.seconds / steps,
            |_, _| true,
            |_| Response::Stop,
            &mut Vec::new(),
        )
        .unwrap();
    }
    pool.get(id).unwrap().position
}

#[test]
fn a_rifle_at_500_yards_aims_5_14_milliradians_up() {
    let rifle = BulletSettings::default()
        .gravity(GRAVITY)
        .drag(Drag::G1 { coefficient: 0.365 })
        .air_density(1.219);
    let lead = aim::lead_with_drag(
        Vec3::ZERO,
        792.48,
        Vec3::X * 457.2,
        Vec3::ZERO,
        &rifle,
        Trajectory::Low,
    )
    .unwrap();
    assert_near(lead.direction.y.asin() * 1e3, 5.14, 0.0514);
    assert_at(flown(&rifle, 792.48, &lead), Vec3::X * 457.2, CENTIMETRE);
}

#[test]
fn a_target_at_the_very_edge_of_a_shots_reach_is_led() {
    let (wind, launch) = (Vec3::new(8.6, -3.3, -2.45), Vec3::new(-22.8, 7.74, -22.98));
    let settings =
        BulletSettings::default().gravity(GRAVITY).drag(Drag::Quadratic(0.03)).wind(wind);
    let mut known = aim::lead(Vec3::ZERO, 1.0, launch, Vec3::ZERO).unwrap();
    known.seconds = 2.316;
    let (speed, velocity) = (launch.length(), Vec3::new(2.74, -3.36, -7.5431));
    let target = flown(&settings, speed, &known) - velocity * known.seconds;
    for arc in [Trajectory::Low, Trajectory::High] {
        let lead =
            aim::lead_with_drag(Vec3::ZERO, speed, target, velocity, &settings, arc).unwrap();
        assert_at(flown(&settings, speed, &lead), target + velocity * lead.seconds, CENTIMETRE);
    }
}

#[test]
fn whatever_a_shot_can_reach_is_led_to_within_a_centimetre() {
    let drags = [
        Drag::None,
        Drag::Quadratic(0.002),
        Drag::Quadratic(0.03),
        Drag::G1 { coefficient: 0.15 },
        Drag::G7 { coefficient: 0.3 },
    ];
    for_all!(
        100,
        [
            drag = any::one_of(drags),
            wind = any::point(10.0),
            launch = any::offset(15.0, 900.0),
            seconds = any::scale(0.02, 4.0),
            velocity = any::point(8.0)
        ],
        {
            // A target that some shot is known to meet.
            let settings = BulletSettings::default().gravity(GRAVITY).drag(drag).wind(wind);
            let mut known = aim::lead(Vec3::ZERO, 1.0, launch, Vec3::ZERO).unwrap();
            known.seconds = seconds;
            let target = flown(&settings, launch.length(), &known) - velocity * seconds;

            let [low, high] = [Trajectory::Low, Trajectory::High].map(|arc| {
                let lead = aim::lead_with_drag(
                    Vec3::ZERO,
                    launch.length(),
                    target,
                    velocity,
                    &settings,
                    arc,
                )
                .unwrap();
                assert_at(
                    flown(&settings, launch.length(), &lead),
                    target + velocity * lead.seconds,
                    CENTIMETRE,
                );
                lead.seconds
            });
            assert!(
                low <= seconds * 1.01 && seconds <= high * 1.01,
                "{seconds} is not in {low} to {high}"
            );
        }
    );
}

#[test]
fn without_drag_it_agrees_with_the_closed_form_up_to_the_greatest_range() {
    let settings = BulletSettings::default().gravity(Vec3::Y * -10.0);
    for (range, arc) in [5.0, 39.0, 39.99, 40.01]
        .into_iter()
        .flat_map(|range| [(range, Trajectory::Low), (range, Trajectory::High)])
    {
        let got =
            aim::lead_with_drag(Vec3::ZERO, 20.0, Vec3::X * range, Vec3::ZERO, &settings, arc);
        let exact = aim::lead_with_gravity(
            Vec3::ZERO,
            20.0,
            Vec3::X * range,
            Vec3::ZERO,
            settings.gravity,
            arc,
        );
        assert_eq!(got.is_some(), exact.is_some(), "{range}");
        got.zip(exact).inspect(|(got, exact)| assert_at(got.direction, exact.direction, 1e-3));
    }
}

#[test]
fn a_target_past_the_bullets_life_or_range_is_out_of_reach() {
    let reaches = |settings| {
        aim::lead_with_drag(
            Vec3::ZERO,
            50.0,
            Vec3::X * 100.0,
            Vec3::ZERO,
            &settings,
            Trajectory::Low,
        )
        .is_some()
    };
    let plain = BulletSettings::default;
    assert_eq!(
        [plain().life(2.1), plain().life(1.9), plain().range(101.0), plain().range(99.0)]
            .map(reaches),
        [true, false, true, false]
    );
}

#[test]
fn an_arrow_meets_a_jumper_in_the_air_or_after_landing() {
    let arrows = BulletSettings::default().gravity(GRAVITY).drag(Drag::Quadratic(0.003));
    let (target, velocity) = (Vec3::X * 30.0, Vec3::new(0.0, 5.0, 4.0));
    let jump = Course::new(velocity).accelerating(GRAVITY).above_ground(0.0);
    for (speed, has_landed) in [(60.0, false), (25.0, true)] {
        let lead =
            aim::lead_with_drag(Vec3::ZERO, speed, target, jump, &arrows, Trajectory::Low).unwrap();
        let falling = target + (velocity + GRAVITY * (lead.seconds / 2.0)) * lead.seconds;
        assert_eq!(falling.y < 0.0, has_landed);
        assert_at(flown(&arrows, speed, &lead), falling.with_y(falling.y.max(0.0)), CENTIMETRE);
    }
}
