//! Motions and the judge against known answers.

use glam::{Vec3, dvec3, vec3};
use oracle::{
    Blade, DQuat, DVec3, Kind, Mesh, Model, Motion, Random, Rigid, Sweep, TOLERANCE, Verdict,
};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;

fn pose(place: DVec3, degrees: f64) -> Rigid {
    Rigid::new(place, DQuat::from_rotation_y(degrees.to_radians()))
}

fn blade(hilt: f64, tip: f64, radius: f64) -> Blade {
    Blade { hilt: DVec3::X * hilt, tip: DVec3::X * tip, radius }
}

fn must_be_found(sweep: &Sweep) -> bool {
    matches!(sweep.judge(None, TOLERANCE), Verdict::Lost { .. })
}

fn random_motion(random: &mut Random, reach: f32) -> Motion {
    let (start, end) = (random.pose(reach), random.pose(reach));
    let [one, other] = [(); 2].map(|()| random.point(reach).as_dvec3());
    match random.below(4) {
        0 => Motion::still(start),
        1 => Motion::about_local_pivot(start, end, one),
        2 => Motion::about_world_pivot(start, end, one, other),
        _ => Motion::screw(start, end),
    }
}

#[test]
fn a_screw_recovers_the_arc_about_a_fixed_pivot() {
    let pivot = dvec3(1.0, 2.0, 3.0);
    let truth = |fraction: f64| {
        pose(pivot + DVec3::Y * fraction, 150.0 * fraction).compose(&pose(-pivot, 20.0))
    };
    let (start, end) = (truth(0.0), truth(1.0));
    for motion in
        [Motion::screw(start, end), Motion::about_world_pivot(start, end, pivot, pivot + DVec3::Y)]
    {
        assert!(
            motion.at(0.3).to_world(DVec3::ONE).distance(truth(0.3).to_world(DVec3::ONE)) < 1e-12
        );
    }
}

#[test]
fn no_point_outruns_its_speed_bound() {
    let mut random = Random::new(1);
    for _ in 0..500 {
        let (motion, point) = (random_motion(&mut random, 2.0), random.point(2.0).as_dvec3());
        let place = |step: i32| motion.at(f64::from(step) / 50.0).to_world(point);
        for step in 0..50 {
            assert!(
                place(step).distance(place(step + 1)) * 50.0 <= motion.speed_bound(point) + 1e-9
            );
        }
    }
}

#[test]
fn swings_match_known_fractions() {
    let turn = |degrees| Motion::screw(Rigid::IDENTITY, pose(DVec3::ZERO, degrees));
    let run = Motion::about_local_pivot(Rigid::IDENTITY, pose(DVec3::X * 0.6, 90.0), DVec3::ZERO);
    let out = |reach: f64, degrees| pose(DVec3::ZERO, degrees).to_world(DVec3::X * reach);
    for (blade, blade_motion, shape, place, expected) in [
        (blade(0.0, 1.2, 0.0), turn(90.0), SharedShape::ball(0.1), out(1.1, 45.0), 0.44205),
        (
            blade(0.0, 1.2, 0.01),
            turn(130.0),
            SharedShape::cylinder(1.0, 0.01),
            dvec3(0.1, 0.0, -1.0),
            0.63961,
        ),
        (blade(0.6, 1.8, 0.0), turn(120.0), SharedShape::ball(0.05), out(1.7, 60.0), 0.48595),
        (blade(0.0, 1.2, 0.0), run, SharedShape::ball(0.05), dvec3(1.1, 0.0, -0.8), 0.46368),
        (
            blade(0.0, 1.2, 0.0),
            turn(90.0),
            SharedShape::segment(-Vec3::Y, Vec3::Y),
            out(1.0, 45.0),
            0.5,
        ),
    ] {
        let model = &Model::new(&*shape);
        let sweep =
            Sweep { blade, blade_motion, model, model_motion: Motion::still(pose(place, 0.0)) };
        let judge = |claim| sweep.judge(Some(claim), TOLERANCE);
        assert!((sweep.first_touch(1e-7).unwrap() - expected).abs() < 1e-5);
        assert_eq!(judge(expected), Verdict::Sound);
        assert!(matches!(judge(expected - 0.002), Verdict::Invented { .. }));
        assert_ne!(judge(expected + 0.002), Verdict::Sound);
        assert!(must_be_found(&sweep));
    }
}

#[test]
fn a_bullet_meets_a_ball_that_crosses_its_path() {
    let model = Model::new(&*SharedShape::ball(0.5));
    let [start, end] = [-1.0, 1.0].map(|y| pose(dvec3(5.0, y, 0.0), 0.0));
    let sweep = Sweep::ray(DVec3::ZERO, DVec3::X * 10.0, 0.0, &model, Motion::screw(start, end));
    assert_eq!(sweep.judge(Some(0.45097), TOLERANCE), Verdict::Sound);
    assert!(matches!(sweep.judge(Some(0.54903), TOLERANCE), Verdict::Lost { .. }));
    assert!(matches!(sweep.judge(Some(f64::NAN), TOLERANCE), Verdict::Invented { .. }));
}

#[test]
fn passing_through_counts_only_beyond_the_tolerance_from_the_rim() {
    let mut quad = Mesh::cuboid(vec3(1.0, 1.0, 0.0));
    quad.indices.drain(..10);
    for shape in [quad.shape(), SharedShape::cuboid(1.0, 1.0, 1e-4), SharedShape::ball(1.0)] {
        let model = Model::new(&*shape);
        for (x, expected) in [(0.0, true), (0.99895, true), (0.9991, false), (1.01, false)] {
            let ray = Sweep::ray(
                dvec3(x, 0.0, -2.0),
                dvec3(x, 0.0, 2.0),
                0.0,
                &model,
                Motion::still(Rigid::IDENTITY),
            );
            assert_eq!(must_be_found(&ray), expected, "a ray at {x}");
            let flat_on = Sweep { blade: blade(0.0, 0.5, 0.0), ..ray };
            assert_eq!(must_be_found(&flat_on), expected, "a blade from {x}");
        }
    }
}

#[test]
fn a_still_overlap_is_a_contact_at_the_start() {
    let model = Model::new(&*SharedShape::cuboid(1.0, 1.0, 1.0));
    let sweep = Sweep::ray(DVec3::ZERO, DVec3::ZERO, 2.0, &model, Motion::still(Rigid::IDENTITY));
    assert_eq!(sweep.judge(Some(0.0), TOLERANCE), Verdict::Sound);
    assert_eq!(sweep.judge(Some(0.5), TOLERANCE), Verdict::Lost { fraction: 0.0 });
}

#[test]
fn skipping_time_loses_nothing_that_even_steps_find() {
    let mut random = Random::new(2);
    for kind in Kind::ALL.repeat(6) {
        let sweep = Sweep {
            blade: blade(0.0, 1.2, if random.chance(0.5) { 0.0 } else { 0.03 }),
            blade_motion: random_motion(&mut random, 1.0),
            model: &Model::new(&*random.shape(kind)),
            model_motion: random_motion(&mut random, 0.5),
        };
        let first = sweep.first_touch(1e-6);
        assert_eq!(sweep.judge(first, TOLERANCE), Verdict::Sound, "{kind:?}");
        let steps = (0..50).map(|step| f64::from(step) / 50.0);
        for fraction in steps.take_while(|&fraction| fraction < first.unwrap_or(1.0)) {
            assert!(sweep.gap(fraction) > 0.0, "{kind:?} at {fraction}");
        }
    }
}

#[test]
fn a_sweep_touches_within_a_micrometre_and_a_ray_only_where_it_meets() {
    let slot = [-1.0, 1.0].map(|side| {
        let place = Pose::translation(0.0, side * 0.125, 0.0);
        (place, SharedShape::cuboid(0.01, 0.125 - 5e-7, 1.0))
    });
    let model = Model::new(&*SharedShape::compound(slot.into()));
    let through = |y| {
        let [from, to] = [-1.0, 1.0].map(|x| DVec3::new(x, y, 0.0));
        Sweep::ray(from, to, 0.0, &model, Motion::still(Rigid::IDENTITY))
    };
    let is_lost = |verdict| matches!(verdict, Verdict::Lost { .. });
    assert!(is_lost(through(0.0).judge(None, TOLERANCE)));
    assert_eq!(through(0.0).judge_ray(None, TOLERANCE), Verdict::Sound);
    assert!(is_lost(through(1e-6).judge_ray(None, TOLERANCE)));
}

#[test]
fn a_graze_before_the_claimed_hit_is_lost_only_if_it_is_deep() {
    // The ray skims the top of a block. Then it meets a slope, which it would meet sooner if it were higher.
    let slope = Pose::new(vec3(1.0, 0.0, 0.0), Vec3::Z * 1.4);
    let parts = [
        (Pose::translation(-1.0, -0.5, 0.0), SharedShape::cuboid(0.1, 0.5, 1.0)),
        (slope, SharedShape::cuboid(0.001, 0.5, 1.0)),
    ];
    let [both, slope] =
        [&parts[..], &parts[1..]].map(|it| Model::new(&*SharedShape::compound(it.into())));
    for (depth, is_lost) in [(1e-5, false), (2e-3, true)] {
        let [from, to] = [-2.0, 2.0].map(|x| DVec3::new(x, -depth, 0.0));
        let ray = |model| Sweep::ray(from, to, 0.0, model, Motion::still(Rigid::IDENTITY));
        let verdict = ray(&both).judge_ray(ray(&slope).first_touch(1e-6), TOLERANCE);
        assert_eq!(verdict != Verdict::Sound, is_lost, "{verdict:?}");
    }
}
