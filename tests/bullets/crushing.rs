//! A projectile never crosses a surface unless the game lets it, whatever pins it there.

use super::kit::{FAR, Route, Thing, bounce};
use super::yard::{Body, Floor, Kind, RATES, ROUTES, Yard, thrown};
use hitsense::bullet::{Bullet, BulletState, Expiry, Response, Shot};
use hitsense::parry3d::shape::Ball;
use hitsense::{Pose, Quat, SharedShape, Vec3};
use oracle::Mesh;
use proptest::strategy::Strategy;
use std::cell::{Cell, RefCell};
use support::near::MILLIMETRE;
use support::{any, arbitrary, for_all};

const GRENADE: Response = Response::Bounce { restitution: 0.4, friction: 0.4 };
const CRUSHED: Kind = Kind::Expired(Expiry::Crushed);

fn block(center: Vec3, half: Vec3) -> Thing {
    (Pose::from_translation(center), SharedShape::cuboid(half.x, half.y, half.z))
}

/// The six sides of a room, each of overlapping panels that are `size` square.
fn panels(half: Vec3, size: f32) -> Vec<Thing> {
    let mut panels = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        let places = |way: Vec3| {
            let count = (2.0 * half.dot(way) / (size - 0.2)).ceil();
            (0..count as u8)
                .map(move |index| way * half * ((2.0 * f32::from(index) + 1.0) / count - 1.0))
        };
        for offset in places(u).flat_map(|a| places(v).map(move |b| a + b)) {
            panels.push(block(
                out * (half + 0.05) * side + offset,
                (u + v) * (0.5 * size) + out * 0.05,
            ));
        }
    }
    panels
}

/// A lift car that rises at 2 m/s, and in it a crate that slides up to a wall with a grenade between. The crate is last.
fn lift(route: Route, rate: u16) -> (Yard, usize) {
    let mut bodies: Vec<_> = panels(Vec3::new(2.0, 1.5, 2.0), 1.2)
        .into_iter()
        .map(|panel| Body::moving(panel, Vec3::Y * 2.0))
        .collect();
    let slide = |seconds: f32| Pose::translation((2.0 * seconds).min(1.39), 2.0 * seconds, 0.0);
    bodies.push(Body::carried(block(Vec3::Y * -0.9, Vec3::splat(0.6)), slide));
    let (last, shot) = (bodies.len() - 1, Shot::new(Vec3::new(1.5, -1.44, 0.1), Vec3::Y * 2.0, ()));
    (Yard::new(bodies, thrown(0.05), shot).by(route).at_rate(rate), last)
}

#[track_caller]
fn assert_within(place: Vec3, half: Vec3, radius: f32, yard: &Yard) {
    assert!((place.abs() - half).max_element() <= MILLIMETRE - radius, "at {place}: {yard:?}");
}

#[test]
fn a_crate_crushes_a_grenade_against_the_wall_of_a_lift() {
    for (route, rate) in ROUTES.into_iter().flat_map(|route| RATES.map(|rate| (route, rate))) {
        let (mut yard, _) = lift(route, rate);
        let crushed = yard.run(2.0, GRENADE).first(CRUSHED);
        assert_within(
            crushed.point - Vec3::Y * 2.0 * crushed.seconds,
            Vec3::new(2.0, 1.5, 2.0),
            0.05,
            &yard,
        );
        assert!((crushed.seconds - 0.65).abs() < 0.02, "{yard:?}");
    }
}

#[test]
fn the_game_is_told_both_jaws_and_can_let_one_pass() {
    for route in ROUTES {
        let ((mut yard, the_crate), asked) = (lift(route, 60), RefCell::new(Vec::new()));
        while yard.seconds() < 2.0 {
            yard.step_pinning(&|hit, against| {
                asked.borrow_mut().extend(against.map(|other| (hit.id, other)));
                if against.is_some() { Response::Pass } else { GRENADE }
            });
        }
        let asked = asked.into_inner();
        assert!(
            matches!(asked[..], [(jaw, other)] if jaw == the_crate && other != jaw),
            "{asked:?}"
        );
        assert_eq!(yard.bullet().state, BulletState::Resting);
        assert_within(
            yard.bullet().position - Vec3::Y * 4.0,
            Vec3::new(2.0, 1.5, 2.0),
            0.05,
            &yard,
        );
    }
}

#[test]
fn a_hitbox_walks_over_a_grenade_by_a_wall() {
    for (route, radius) in
        [Route::Scene, Route::Rays].into_iter().flat_map(|route| [(route, 0.0), (route, 0.05)])
    {
        let person = (Pose::translation(0.0, 0.9, 0.0), SharedShape::capsule_y(0.6, 0.3));
        let bodies = [
            Body::still(Floor::Mesh.build()),
            Body::still(block(Vec3::new(0.0, 1.0, 0.6), Vec3::new(9.0, 1.0, 0.5))),
            Body::carried(person, |seconds| {
                Pose::translation(1.5 * seconds.min(2.0) - 1.5, 0.0, 0.0)
            }),
        ];
        let shot = Shot::new(Vec3::new(0.0, 0.06, 0.04), Vec3::ZERO, ());
        let mut yard = Yard::new(bodies, thrown(radius), shot).by(route).with_hitboxes_from(2);
        yard.run(5.0, GRENADE);
        let (place, fastest) = (
            yard.bullet().position,
            yard.log.iter().map(|it| it.velocity.length()).fold(0.0, f32::max),
        );
        assert!(
            place.y >= radius && place.z <= 0.1 - radius && fastest < 4.0 * 1.5,
            "{fastest} m/s: {yard:?}"
        );
        assert_eq!(yard.bullet().state, BulletState::Resting, "{yard:?}");
    }
}

/// The feet swing at several times the walker's speed, and come down through the floor.
#[test]
fn a_walking_character_neither_kicks_a_grenade_away_nor_treads_it_through_anything() {
    let trodden = Cell::new(0);
    for_all!(
        150,
        [
            floor = any::one_of(Floor::ALL),
            route = any::one_of([Route::Scene, Route::Rays]),
            rate = any::one_of(RATES),
            radius = any::one_of([0.0, 0.05]),
            place = (any::range(-0.5, 0.5), any::range(-0.15, 0.15)),
            pace = any::scale(0.5, 4.0),
            phase = any::range(0.0, 6.3)
        ],
        {
            let walk = move |seconds: f32| (pace * seconds).min(3.0) - 1.5;
            let hips = move |seconds| Pose::translation(walk(seconds), 0.85, 0.0);
            let trunk = (Pose::translation(0.0, 0.4, 0.0), SharedShape::capsule_y(0.25, 0.2));
            let mut bodies = vec![
                Body::still(floor.build()),
                Body::still(block(Vec3::new(0.0, 1.0, 0.71), Vec3::new(29.0, 1.0, 0.5))),
                Body::still(block(Vec3::new(20.0, 1.0, 0.0), Vec3::new(0.5, 9.0, 29.0))),
                Body::carried(trunk, hips),
            ];
            for side in [-1.0, 1.0] {
                let leg = move |seconds| {
                    let stride = (5.0 * walk(seconds) + phase).sin() * 0.6 * side;
                    hips(seconds) * Pose::new(Vec3::Z * 0.1 * side, Vec3::Z * stride)
                };
                let shin = (Pose::translation(0.0, -0.4, 0.0), SharedShape::capsule_y(0.35, 0.07));
                let foot = block(Vec3::new(0.06, -0.84, 0.0), Vec3::new(0.13, 0.04, 0.06));
                bodies.extend([shin, foot].map(|limb| Body::carried(limb, leg)));
            }
            let shot = Shot::new(Vec3::new(place.0, radius + 0.002, place.1), Vec3::ZERO, ());
            let mut yard = Yard::new(bodies, thrown(radius), shot)
                .by(route)
                .at_rate(rate)
                .with_hitboxes_from(3);
            while yard.seconds() < 3.0 / pace + 6.0 {
                yard.step(&|_| GRENADE);
                let Bullet { position, velocity, .. } = yard.bullet();
                assert!(position.y.min(0.21 - position.z) >= radius - MILLIMETRE, "{yard:?}");
                assert!(velocity.length() <= 4.0 * pace + 1.0, "{yard:?}");
            }
            assert_eq!(yard.bullet().state, BulletState::Resting, "{yard:?}");
            let is_limb = |kind: &Kind| matches!(kind, Kind::Impact(3..));
            trodden.set(trodden.get() + usize::from(yard.kinds().iter().any(is_limb)));
        }
    );
    assert!(trodden.get() >= 75, "{trodden:?} were touched");
}

#[test]
fn a_turn_on_the_spot_does_not_bat_a_grenade_away() {
    for route in [Route::Scene, Route::Rays] {
        assert_flick_adds_no_speed(route, None);
        assert_flick_adds_no_speed(route, Some(block(Vec3::Y * -2.0, Vec3::new(9.0, 0.5, 9.0))));
    }
}

fn assert_flick_adds_no_speed(route: Route, floor: Option<Thing>) {
    let (mut hits, first) = (0, usize::from(floor.is_some()));
    for (along, ahead) in
        (1..8).flat_map(|along| (0..8).map(move |ahead| (along as f32 * 0.1, ahead as f32 * 0.05)))
    {
        let flick = |seconds: f32| {
            Pose::from_rotation(Quat::from_rotation_y(
                (seconds * 60.0).min(1.0) * 90f32.to_radians(),
            ))
        };
        let bodies = [
            Body::carried((Pose::IDENTITY, SharedShape::capsule_y(0.4, 0.2)), flick),
            Body::carried(
                (Pose::translation(0.5, 0.0, 0.0), SharedShape::capsule_x(0.3, 0.05)),
                flick,
            ),
        ];
        let shot = Shot::new(Vec3::new(0.2 + along, 0.0, -0.15 - ahead), Vec3::Z * 10.0, ())
            .gravity_scale(0.0);
        let bodies = floor.clone().map(Body::still).into_iter().chain(bodies);
        let mut yard = Yard::new(bodies, thrown(0.05), shot).by(route).with_hitboxes_from(first);
        yard.run(0.2, GRENADE);
        assert!(yard.bullet().velocity.length() <= 10.001, "{yard:?}");
        hits += usize::from(yard.kinds().contains(&Kind::Impact(first + 1)));
    }
    assert!(hits > 20, "the arm met {hits}");
}

#[test]
fn a_grenade_that_a_slanted_crate_has_shoved_along_a_wall_comes_to_rest() {
    for_all!(
        60,
        [
            route = any::one_of(ROUTES),
            rate = any::one_of(RATES),
            radius = any::one_of([0.0, 0.05]),
            degrees = any::one_of([20.0, -20.0, 5.0, 40.0]),
            start = any::scale(0.1, 1.0)
        ],
        {
            let slanted = Pose::new(Vec3::new(-1.0, 0.5, 0.0), Vec3::Y * f32::to_radians(degrees));
            let bodies = [
                Body::still(Floor::Box.build()),
                Body::still(block(Vec3::new(0.0, 1.0, 0.8), Vec3::new(20.0, 1.0, 0.5))),
                Body::moving((slanted, SharedShape::cuboid(0.5, 0.6, 0.9)), Vec3::X * 2.0),
            ];
            let shot = Shot::new(Vec3::new(start, 0.06, 0.24), Vec3::ZERO, ());
            let mut yard = Yard::new(bodies, thrown(radius), shot).by(route).at_rate(rate);
            yard.run(2.0, GRENADE).remove_last();
            let events = yard.run(2.0, GRENADE).log.len();
            assert_eq!(
                (yard.run(1.0, GRENADE).log.len(), yard.bullet().state),
                (events, BulletState::Resting),
                "{yard:?}"
            );
            assert!(events < 100, "{yard:?}");
        }
    );
}

/// Puts a hollow of radius `size` around a larger grenade, a little `aside` of its centre.
fn assert_settles_in_a_hollow(size: f32, aside: Vec3, velocity: Vec3, seconds_before: f32) {
    let (vertices, triangles) = Ball::new(size).to_trimesh(12, 10);
    let shot = Shot::new(Vec3::Y * 0.26, velocity, ());
    let mut yard = Yard::new([Body::still(Floor::Box.build())], thrown(0.25), shot);
    let middle = yard.run(seconds_before, GRENADE).bullet().position + aside;
    let hollow = SharedShape::trimesh(vertices, triangles).unwrap();
    yard.add(Body::still((Pose::from_translation(middle), hollow)));
    let events = yard.run(1.0, GRENADE).log.len();
    assert!(yard.run(0.2, GRENADE).log.len() == events && events < 50, "{yard:?}");
    assert!(yard.pool.iter().all(|it| it.state == BulletState::Resting), "{yard:?}");
    assert!(yard.last_place().0.distance(middle) < size, "{yard:?}");
}

#[test]
fn a_grenade_in_a_hollow_smaller_than_itself_does_not_rattle_for_ever() {
    // This one is held between two faces that are all but parallel, and barely moves into either.
    let (aside, velocity) = (Vec3::new(0.016, 0.010_525_26, -0.005), Vec3::new(-20.0, 20.0, 0.0));
    assert_settles_in_a_hollow(0.062, aside, velocity, 0.0);
    for_all!(
        80,
        [
            size = any::scale(0.06, 0.2),
            aside = any::point(0.02),
            velocity = any::point(20.0),
            seconds_before = any::one_of([0.0, 0.2])
        ],
        { assert_settles_in_a_hollow(size, aside, velocity, seconds_before) }
    );
}

#[test]
fn a_sliding_grenade_slides_on_out_of_a_body_that_spawns_around_it() {
    for_all!(
        60,
        [route = any::one_of(ROUTES), radius = any::one_of([0.0, 0.05]), start = any::point(5.0)],
        {
            let start = start.with_y(radius + 0.001);
            let shot = Shot::new(start, Vec3::X * 6.0, ());
            let mut yard =
                Yard::new([Body::still(Floor::Box.build())], thrown(radius), shot).by(route);
            let place = yard.run(0.3, GRENADE).bullet().position;
            yard.add(Body::still(block(place + Vec3::Y * 0.4, Vec3::splat(0.5))));
            yard.run(3.0, GRENADE);
            assert_eq!(yard.bullet().state, BulletState::Resting, "{yard:?}");
            assert!(yard.bullet().position.x > place.x + 0.5 && yard.log.len() < 10, "{yard:?}");
        }
    );
}

#[test]
fn a_press_does_not_push_a_bullet_through_the_floor_nor_squirt_it_out() {
    for_all!(
        300,
        [
            floor = any::one_of(Floor::ALL),
            route = any::one_of(ROUTES),
            rate = any::one_of(RATES),
            radius = any::one_of([0.0, 0.05]),
            is_mesh = any::one_of([false, true]),
            tilt = any::point(0.05),
            site = any::one_of([Vec3::ZERO, FAR]),
            speed = any::scale(0.5, 4.0),
            ship = any::sometimes(0.5, Vec3::ZERO, any::offset(0.1, 20.0)),
            velocity = any::sometimes(0.3, Vec3::ZERO, any::offset(0.1, 500.0)),
            response = (any::one_of([0.3, 1.0, 0.0]), any::one_of([0.6, 0.0])),
            max_impacts = any::one_of([32, 1, 2, 5])
        ],
        {
            let half = Vec3::new(3.0, 1.5, 3.0);
            let shape =
                if is_mesh { Mesh::cuboid(half).shape() } else { block(Vec3::ZERO, half).1 };
            let press = (Pose::new(Vec3::Y * 0.3, tilt) * Pose::translation(0.0, 1.5, 0.0), shape);
            let at_site = |(pose, shape): (Pose, _)| (pose.append_translation(site), shape);
            let bodies = [
                Body::moving(at_site(floor.build()), ship),
                Body::moving(at_site(press), ship - Vec3::Y * speed),
            ];
            let own = velocity * Vec3::new(0.001, 1.0, 0.001);
            let shot = Shot::new(site + Vec3::Y * 0.15, ship + own, ());
            let settings = thrown(radius).max_impacts(max_impacts).range(1e6);
            let mut yard = Yard::new(bodies, settings, shot).by(route).at_rate(rate);
            while yard.seconds() * speed < 1.0 && !yard.pool.is_empty() {
                yard.step(&|_| bounce(response.0, response.1));
                let (place, seconds) = yard.last_place();
                let place = place - site - ship * seconds;
                if place.x.abs().max(place.z.abs()) > 29.0 {
                    break;
                }
                assert!(place.y >= radius - MILLIMETRE, "at {place}: {yard:?}");
                // With no restitution, only the jaws and the fall give it speed.
                let most = own.length() + 5.0 * speed + 2.0;
                let is_tame = |bullet: Bullet<()>| bullet.velocity.distance(ship) <= most;
                assert!(response.0 > 0.0 || yard.pool.iter().all(is_tame), "{yard:?}");
            }
        }
    );
}

/// A prop's size and kind, where it is from the bullet, and its tilt, velocity and spin.
type Prop = (f32, usize, Vec3, Vec3, Vec3, Vec3);

fn any_prop() -> impl Strategy<Value = Prop> {
    (
        any::scale(0.1, 8.0),
        any::one_of([0, 1, 2]),
        any::offset(0.5, 6.0),
        any::point(2.0),
        any::offset(0.1, 200.0),
        any::sometimes(0.5, Vec3::ZERO, any::offset(0.1, 30.0)),
    )
}

arbitrary! {
    /// A bullet in a room that moves and turns, and two props that come at it.
    struct Voyage {
        route: Route = any::one_of(ROUTES),
        rate: u16 = any::one_of(RATES),
        radius: f32 = any::one_of([0.0, 0.05]),
        panel: Option<f32> = any::one_of([None, Some(3.3), Some(7.0)]),
        site: Vec3 = any::one_of([Vec3::ZERO, Vec3::new(600.0, 0.0, -800.0)]),
        ship: (Vec3, Vec3) = (
            any::sometimes(0.3, Vec3::ZERO, any::offset(0.1, 200.0)),
            any::sometimes(0.5, Vec3::ZERO, any::offset(0.05, 2.0))
        ),
        props: [Prop; 2] = [any_prop(), any_prop()],
        shot: (Vec3, Vec3) = (any::point(2.9), any::sometimes(0.3, Vec3::ZERO, any::offset(0.1, 300.0))),
        response: (f32, f32) = (any::one_of([0.0, 0.5, 1.0]), any::one_of([0.0, 0.5])),
        lets_props_pass: bool = any::one_of([false, true]),
        max_impacts: u32 = any::one_of([16, 1]),
    }
}

impl Voyage {
    fn assert_stays_in(self) {
        let Self {
            route,
            rate,
            radius,
            panel,
            site,
            ship,
            props,
            shot,
            response,
            lets_props_pass,
            max_impacts,
        } = self;
        let (half, frame) = (Vec3::splat(3.0), move |seconds: f32| {
            Pose::new(site + ship.0 * seconds, ship.1 * seconds)
        });
        let walls = panel.map_or_else(
            || vec![(Pose::IDENTITY, Mesh::cuboid(half).shape())],
            |size| panels(half, size),
        );
        let mut bodies: Vec<_> = walls.into_iter().map(|wall| Body::carried(wall, frame)).collect();
        let first_prop = bodies.len();
        for (size, kind, from, tilt, velocity, spin) in props {
            let shape = [
                Mesh::cuboid(Vec3::splat(size)).shape(),
                SharedShape::cuboid(size, size, size),
                SharedShape::ball(size),
            ][kind]
                .clone();
            // Each comes at the bullet.
            let (from, velocity) = (
                shot.0 + from + from.normalize() * size,
                ship.0 - from.normalize() * velocity.length(),
            );
            bodies.push(Body::carried((Pose::rotation(tilt), shape), move |seconds| {
                Pose::new(site + from + velocity * seconds, spin * seconds)
            }));
        }
        let settings = thrown(radius).max_impacts(max_impacts).range(1e6);
        let mut yard = Yard::new(bodies, settings, Shot::new(site + shot.0, ship.0 + shot.1, ()))
            .by(route)
            .at_rate(rate);
        while yard.seconds() < 1.0 && !yard.pool.is_empty() {
            yard.step_pinning(&|hit, against| match against {
                Some(_) if lets_props_pass && hit.id >= first_prop => Response::Pass,
                _ => bounce(response.0, response.1),
            });
            let (place, seconds) = yard.last_place();
            // An event's time is an `f32`, in which a fast room is a little elsewhere.
            let rounding = if yard.pool.is_empty() { MILLIMETRE } else { 0.0 };
            assert_within(frame(seconds).inverse() * place, half + rounding, radius, &yard);
            assert!(!(lets_props_pass && yard.pool.is_empty()), "{yard:?}");
        }
    }
}

/// The props may be hollow, far larger than the room, and fast. Where the game lets them pass, the bullet outlives them.
#[test]
fn no_prop_takes_a_bullet_out_of_a_room_that_moves_and_turns() {
    for_all!(400, [voyage = any::of::<Voyage>()], { voyage.assert_stays_in() });
}

#[test]
fn a_ball_does_not_press_a_waiting_grenade_into_a_corner_on_rays() {
    let (zero, from) = (Vec3::ZERO, Vec3::new(0.8, -0.75, -0.176));
    let voyage = Voyage {
        route: Route::Rays,
        rate: 50,
        radius: 0.05,
        panel: None,
        site: zero,
        ship: (zero, Vec3::new(0.2, 0.1, -0.3)),
        props: [
            (1.0, 0, Vec3::Z * -2.0, zero, Vec3::Z * 2.0, zero),
            (1.1, 2, from, zero, Vec3::new(-13.9, 8.6, -3.2), zero),
        ],
        shot: (Vec3::new(-0.4, 1.1, -2.24), zero),
        response: (0.0, 0.0),
        lets_props_pass: false,
        max_impacts: 1,
    };
    voyage.clone().assert_stays_in();

    let (from, velocity) = (Vec3::new(-1.735, 0.306, 2.2697), Vec3::new(19.0, 43.0, 0.0));
    let props =
        [(1.0, 0, Vec3::Z * 3.0, zero, Vec3::Z, zero), (0.15, 2, from, zero, velocity, zero)];
    let shot = (Vec3::new(1.92, -2.8, -1.785), Vec3::Y * 0.2);
    Voyage { rate: 20, ship: (zero, zero), props, shot, ..voyage }.assert_stays_in();
}

#[test]
fn a_sharp_wedge_crushes_a_grenade_and_does_not_run_it_along_the_wall() {
    const SPEED: f32 = 3.0;
    for (radius, rate) in [0.0, 0.05].into_iter().flat_map(|it| RATES.map(|rate| (it, rate))) {
        let (floor, wall) =
            (block(-Vec3::Y, Vec3::new(9.0, 1.0, 9.0)), block(-Vec3::X, Vec3::new(1.0, 9.0, 9.0)));
        let press = (Pose::new(Vec3::X * 1.5, Vec3::Y * 0.08), SharedShape::cuboid(1.0, 2.0, 4.0));
        let bodies = [(floor, Vec3::ZERO), (wall, Vec3::ZERO), (press, Vec3::X * -SPEED)];
        let shot = Shot::new(Vec3::new(0.06, 0.051, 0.0), Vec3::ZERO, ());
        let bodies = bodies.map(|(thing, velocity)| Body::moving(thing, velocity));
        let mut yard = Yard::new(bodies, thrown(radius), shot).at_rate(rate);
        while yard.seconds() < 0.5 && !yard.pool.is_empty() {
            yard.step(&|_| bounce(0.0, 0.4));
        }
        assert!(yard.pool.is_empty() && yard.last_place().0.z.abs() < 0.03, "{yard:?}");
    }
}
