//! Warning shots keep their clearance as they are really fired, by a pool and judged by the oracle.

use hitsense::aim::{NearMissSettings, Standoff, near_miss};
use hitsense::bullet::{BulletPool, BulletSettings, Drag, Happening, Response, Shot};
use hitsense::{Angle, Collider, Pose, Scene, SharedShape, Vec3};
use oracle::{Model, TOLERANCE};
use support::near::assert_at;
use support::{any, for_all};

#[test]
fn no_shot_of_the_spread_comes_near_a_player_who_runs_on_or_stops() {
    const STEP: f32 = 0.01;
    let (body, mut on_cover) = (SharedShape::capsule_y(0.6, 0.3), 0);
    let (spared, model) = ([Collider::new(&*body, Pose::IDENTITY)], Model::new(&*body));
    let drags = [Drag::None, Drag::Quadratic(0.02), Drag::G1 { coefficient: 0.1 }];
    for_all!(
        60,
        [
            crates = any::many(0..=6, any::pose(2.5)),
            muzzle = any::offset(6.0, 25.0),
            speed = any::scale(30.0, 400.0),
            degrees = any::sometimes(0.2, 0.0, any::range(0.0, 3.0)),
            drag = any::one_of(drags),
            wind = any::point(6.0),
            radius = any::range(0.0, 0.2),
            velocity = any::point(5.0),
            seed = any::seed()
        ],
        {
            let world = Vec::from_iter(
                crates.iter().map(|&pose| (pose, SharedShape::cuboid(0.4, 0.4, 0.4))),
            );
            let rounds =
                BulletSettings::default().gravity(Vec3::Y * -9.81).drag(drag).wind(wind).life(1.5);
            let (thick, settings) = (
                rounds.clone().radius(radius),
                NearMissSettings::default().clearance(0.1).attempts(8),
            );
            let standoff = Standoff::new(muzzle, Vec3::ZERO, &spared)
                .fired_with(&thick, speed, Angle::degrees(degrees))
                .moving(velocity);
            let mut random = fastrand::Rng::with_seed(seed);
            let Some(miss) =
                near_miss(&world[..], &standoff, &settings, |_| Some(1.0), || random.f32())
                    .unwrap()
            else {
                return;
            };
            let (aim, mut pool, mut events) =
                ((miss.point - muzzle).normalize(), BulletPool::new(rounds).unwrap(), Vec::new());

            if let Some(cover) = miss.cover {
                pool.fire(Shot::new(muzzle, aim * speed, ())).unwrap();
                pool.step(&world[..], 1.5, |_, _| true, |_| Response::Stop, &mut events).unwrap();
                let Happening::Impact { hit, velocity, .. } = events[0].kind else {
                    panic!("{events:?}")
                };
                // Measured across the path, since a glancing shot turns a hair's error into a long slide.
                // The pool and the search may each stray by the path tolerance of 1 mm.
                assert_eq!(hit.id, cover.id);
                assert_at((hit.point - cover.point).reject_from(velocity), Vec3::ZERO, 0.002);
                on_cover += 1;
            }

            // The rim of the spread, through whatever cover there is.
            for turn in 0..12u8 {
                let tilted = aim.rotate_axis(aim.any_orthonormal_vector(), degrees.to_radians());
                pool.fire(Shot::new(
                    muzzle,
                    tilted.rotate_axis(aim, f32::from(turn) * std::f32::consts::FRAC_PI_6) * speed,
                    (),
                ))
                .unwrap();
            }
            for step in 0..140u8 {
                let before = Vec::from_iter(pool.iter().map(|bullet| bullet.position));
                pool.step(
                    &Scene::<()>::new(),
                    STEP,
                    |_, _| true,
                    |_| Response::Stop,
                    &mut Vec::new(),
                )
                .unwrap();
                for (from, to) in before.into_iter().zip(pool.iter().map(|bullet| bullet.position))
                {
                    for pace in [0.0, 0.5, 1.0] {
                        let moved = |steps: u8| velocity * pace * f32::from(steps) * STEP;
                        let (from, to) = (from - moved(step), to - moved(step + 1));
                        let gap = if from.length() < 8.0 {
                            model.segment_distance(from.as_dvec3(), to.as_dvec3())
                        } else {
                            1.0
                        };
                        assert!(
                            gap >= f64::from(radius + settings.clearance) - TOLERANCE,
                            "{gap} m at pace {pace}"
                        );
                    }
                }
            }
        }
    );
    assert!(on_cover > 20, "{on_cover}");
}

#[test]
fn a_moving_player_needs_the_shots_speed() {
    let standoff = Standoff::<()>::new(Vec3::ZERO, Vec3::X * 9.0, &[]).moving(Vec3::Z);
    let refusal = near_miss(
        &Scene::<()>::new(),
        &standoff,
        &NearMissSettings::default(),
        |_| Some(1.0),
        || 0.5,
    );
    assert!(refusal.unwrap_err().to_string().contains("fired_with"));
}

#[test]
fn a_wall_that_the_muzzle_touches_is_nothing_to_aim_at() {
    let (muzzle, player) = (Vec3::new(6000.0, 0.0, -8000.0), Vec3::new(6000.0, 1.0, -7998.0));
    let (rounds, body) =
        (BulletSettings::default().gravity(Vec3::Y * -9.81), SharedShape::ball(0.1));
    let spared = [Collider::new(&*body, Pose::from_translation(player))];
    let wall =
        SharedShape::triangle(Vec3::Y * 9.0, Vec3::new(0.0, -9.0, 9.0), Vec3::new(0.0, -9.0, -9.0));
    let world = [(Pose::new(muzzle + Vec3::X * 0.001, Vec3::Y * 1.0), wall)];
    let standoff = Standoff::new(muzzle, player, &spared).fired_with(&rounds, 15.0, Angle::ZERO);
    let mut random = oracle::Random::new(1);
    for _ in 0..50 {
        let settings = NearMissSettings::default();
        let miss = near_miss(&world, &standoff, &settings, |_| Some(1.0), || random.unit());
        assert!(miss.unwrap().is_none_or(|miss| miss.point.distance(muzzle) > 0.005));
    }
}
