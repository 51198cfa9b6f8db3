//! The promised accuracy far from the origin: a millimetre at 1 km, and a centimetre at 10 km.

use super::kit::{FAR, GRAVITY, Level, Route, Trial, bounce, hollow_slab, quads, slab};
use hitsense::bullet::{BulletPool, BulletSettings, Impact, Material, Response, Shot};
use hitsense::{Face, Motion, Pose, Quat, Scene, Vec3};
use oracle::{DVec3, Mesh, Model, Sweep, Verdict};
use support::near::assert_at;
use support::property::Cases;
use support::scale::scaled;
use support::{any, for_all};

/// Each place, and the accuracy there in metres.
fn sites() -> [(Vec3, f32); 2] {
    [(FAR, 1e-3), (FAR * 10.0, 1e-2)]
}

#[test]
fn bullets_meet_every_kind_of_shape_still_or_moving_as_the_oracle_says() {
    const SECONDS: f32 = 0.125;
    let mut events = Vec::new();
    for (site, tolerance) in sites() {
        let mut hits = 0;
        for_all!(
            Cases { count: 800, seed: site.x as u64 },
            [
                moves = any::chance(0.5),
                radius = any::one_of([0.0, 0.05]),
                turn = any::turn(1.5),
                start = any::pose(0.5),
                arrival = any::point(0.5),
                whence = any::direction(),
                off_by = any::point(0.7),
                shape = any::every_shape()
            ],
            {
                let (shape, start) = (shape.build(), Pose::from_translation(site) * start);
                let turned = (turn * start.rotation).normalize();
                let end = if moves { Pose::from_parts(site + arrival, turned) } else { start };
                let mut scene = Scene::new();
                let id = scene.insert(shape.clone(), start, ()).unwrap();
                scene.set_motion(id, Motion::about(start, end, Vec3::ZERO)).unwrap();

                let from = site + whence * 4.0;
                let way = (site - from) * 2.0 + off_by;
                let mut pool =
                    BulletPool::new(BulletSettings::default().capacity(1).radius(radius)).unwrap();
                pool.fire(Shot::new(from, way / SECONDS, ())).unwrap();
                pool.step(&scene, SECONDS, |_, _| true, |_| Response::Stop, &mut events).unwrap();

                let (from, model) = (from.as_dvec3(), Model::new(&*shape));
                let motion = oracle::Motion::about_local_pivot(start, end, DVec3::ZERO);
                let sweep = Sweep::ray(from, from + way.as_dvec3(), radius.into(), &model, motion);
                let claim = events.first().map(|event| f64::from(event.fraction));
                assert_eq!(sweep.judge(claim, tolerance.into()), Verdict::Sound, "at {site}");
                hits += usize::from(claim.is_some());
            }
        );
        assert!(hits > 150, "{hits}");
    }
}

#[test]
fn a_wall_is_entered_and_left_once_each_and_in_the_right_places() {
    const THICKNESS: f32 = 0.1;
    let walls = [slab(0.0, THICKNESS), hollow_slab(0.0, THICKNESS), quads(&[(0.0, Face::Front)])];
    let material = Material::default().loss_per_metre(1.0).sheet_loss(Some(1.0));
    for (site, tolerance) in sites() {
        for_all!(
            Cases { count: 1200, seed: site.x as u64 },
            [
                wall = any::below(3),
                route = any::one_of(Route::ALL),
                pose = any::pose(5.0),
                slant = any::point(1.0),
                speed = any::scale(50.0, 900.0),
                // Half of the shots reach the wall just as a step ends.
                steps = any::sometimes(0.5, 1.0, any::range(1.0, 2.0)),
                contact = any::point(2.0)
            ],
            {
                let (pose, heading) = (Pose::from_translation(site) * pose, slant.with_x(1.0));
                let level = Level::placed(pose, [walls[wall].clone()]);
                let origin = contact.with_x(0.0) - heading * speed * steps / 60.0;
                let trial = Trial::new(pose * origin, pose.rotation * heading * speed)
                    .by(route)
                    .at_rate(60.0)
                    .with(|all| all.life(0.1));
                let log = trial.fly(&level, |_| Response::Pierce(material));

                let context = format!("at {site}: {}", log.summary());
                let ([entry], [exit]) = (&log.impacts[..], &log.exits[..]) else {
                    panic!("{context}")
                };
                let depth = |point: Vec3| (pose.rotation.inverse() * (point - pose.translation)).x;
                let far_side = if wall == 2 { 0.0 } else { THICKNESS };
                assert!(depth(entry.hit.point).abs() <= tolerance, "{context}");
                assert!((depth(exit.hit.point) - far_side).abs() <= tolerance, "{context}");
            }
        );
    }
}

#[test]
fn a_long_arc_ends_where_the_closed_form_does() {
    const LIFE: f32 = 6.0;
    let velocity = Vec3::new(-7.3, 29.4, -6.9);
    for (site, tolerance) in sites() {
        let trial = Trial::new(site, velocity).at_rate(240.0);
        let trial = trial.with(|all| all.life(LIFE).range(1000.0).gravity(GRAVITY));
        let (_, position, _) = trial.fly(&Level::new([]), |_| Response::Stop).expiry.unwrap();
        assert_at(position - site, (velocity + GRAVITY * LIFE / 2.0) * LIFE, tolerance);
    }
}

#[test]
fn a_tiny_step_after_a_bounce_in_smoke_lets_no_bullet_through_the_wall() {
    let mut events = Vec::new();
    for (site, _) in sites() {
        let cases = Cases { count: 300, seed: site.x as u64 };
        for_all!(cases, [pose = any::pose(5.0), slant = any::point(20.0)], {
            let pose = Pose::from_translation(site) * pose;
            let world = [quads(&[(0.0, Face::Front)]), slab(-9.0, 9.0)]
                .map(|(own, shape)| (pose * own, shape));
            // After its second impact, the bounce, it waits beside the wall for the next step.
            let mut pool = BulletPool::new(BulletSettings::default().max_impacts(2)).unwrap();
            let velocity = pose.rotation * slant.with_x(50.0);
            let id = pool.fire(Shot::new(pose * -Vec3::X, velocity, ())).unwrap().id;
            let respond = |at: &Impact<_, _>| {
                if at.hit.id == 0 { bounce(1.0, 0.0) } else { Response::Pass }
            };
            for seconds in [0.1, 1e-7, 0.1] {
                pool.step(&world, seconds, |_, _| true, respond, &mut events).unwrap();
            }
            let place = pose.inverse() * pool.get(id).unwrap().position;
            assert!(place.x < -4.0, "at {site} ends at {place}");
        });
    }
}

#[test]
fn a_shift_of_the_origin_does_not_round_a_bullet_through_what_it_is_about_to_hit() {
    for_all!(
        600,
        [
            is_solid = any::one_of([false, true]),
            turn = any::pose(0.0),
            site = any::point(300.0),
            new_site = any::point(300.0),
            gap = any::scale(1e-6, 1e-4),
            way = any::point(3.0)
        ],
        {
            let (own, shape) = if is_solid { slab(0.0, 1.0) } else { quads(&[(0.0, Face::Front)]) };
            let (wall, mut scene) = (Pose::from_parts(site, turn.rotation), Scene::new());
            scene.insert(shape, wall * own, ()).unwrap();
            // The first step ends `gap` short of the wall, give or take rounding.
            let mut pool = BulletPool::new(BulletSettings::default().capacity(1)).unwrap();
            let (from, velocity) = (Vec3::X * (-0.1 - gap), turn.rotation * way.with_x(1.0));
            let id = pool.fire(Shot::new(wall * from, velocity, ())).unwrap().id;
            let (rebound, origin, mut events) = (bounce(1.0, 0.0), site - new_site, Vec::new());

            pool.step(&scene, 0.1, |_, _| true, |_| rebound, &mut events).unwrap();
            pool.shift_origin(&scene, origin).and(scene.shift_origin(origin)).unwrap();
            pool.step(&scene, 0.1, |_, _| true, |_| rebound, &mut events).unwrap();
            let end = wall.inverse() * (pool.get(id).unwrap().position + origin);
            assert!((end.x + 0.1).abs() < 1e-3, "it ends at {end}: {events:?}");
        }
    );
}

/// A room moves until its corner is `gap` from a bullet that hangs in the air, and goes on after a shift of the origin.
/// It gives whether the bullet had touched nothing by the shift.
fn assert_stays_in_corner(turn: Quat, gap: f32, origin: Vec3) -> bool {
    let (corner, mut scene) = (turn * Vec3::splat(3.0 - gap), Scene::new());
    let room = scene
        .insert(Mesh::cuboid(Vec3::splat(3.0)).shape(), Pose::from_rotation(turn), ())
        .unwrap();
    let mut pool = BulletPool::new(BulletSettings::default().capacity(1)).unwrap();
    let (start, mut events) = (corner * 0.7, Vec::new());
    let id = pool.fire(Shot::new(start, Vec3::ZERO, ())).unwrap().id;
    scene.begin_step();
    scene.move_to(room, Pose::from_parts(start - corner, turn)).unwrap();
    pool.step(&scene, 0.1, |_, _| true, |_| bounce(0.0, 0.0), &mut events).unwrap();
    let is_untouched = events.is_empty();

    pool.shift_origin(&scene, origin).and(scene.shift_origin(origin)).unwrap();
    let end = Pose::from_translation(corner * -0.3) * scene.pose(room).unwrap();
    scene.begin_step();
    scene.move_to(room, end).unwrap();
    pool.step(&scene, 0.1, |_, _| true, |_| bounce(0.0, 0.0), &mut events).unwrap();
    let place = end.inverse() * pool.get(id).unwrap().position;
    assert!(place.abs().max_element() < 3.001, "it ends at {place}: {events:?}");
    is_untouched
}

#[test]
fn a_shift_of_the_origin_does_not_round_a_bullet_out_of_a_corner_that_has_all_but_reached_it() {
    let turn = Quat::from_xyzw(0.875_396_67, 0.324_254_2, -0.218_179_48, -0.284_495_32);
    assert!(assert_stays_in_corner(turn, 1.265_349_7e-7, Vec3::X * 20.0));
    let mut untouched = 0;
    for_all!(
        300,
        [turn = any::rotation(), gap = any::scale(1e-7, 1e-5), origin = any::point(30.0)],
        {
            untouched += usize::from(assert_stays_in_corner(turn, gap, origin));
        }
    );
    assert!(untouched > scaled(150), "{untouched}");
}
