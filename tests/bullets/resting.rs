//! Bounces that die out into sliding and rest, what wakes a bullet, and sticking.

use super::kit::{GRAVITY, Route, Thing, bounce, slab};
use super::yard::{Body, Floor, Kind, RATES, ROUTES, Yard, thrown};
use hitsense::bullet::{BulletState, Response, Shot};
use hitsense::{Pose, Quat, SharedShape, Vec3};
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::{any, arbitrary, for_all};

const PULL: f32 = -GRAVITY.y;

/// Every route with a thin bullet, and the exact ones with a ball.
fn routes() -> impl Iterator<Item = (Route, f32)> {
    ROUTES.map(|route| (route, 0.0)).into_iter().chain(Route::EXACT.map(|route| (route, 0.1)))
}

fn floors_and_routes() -> impl Iterator<Item = (Floor, Route, f32)> {
    let with = |floor| routes().map(move |(route, radius)| (floor, route, radius));
    Floor::ALL.into_iter().flat_map(with)
}

/// A ball whose skin is `height` above the origin.
fn ball(bodies: impl IntoIterator<Item = Body>, radius: f32, height: f32, velocity: Vec3) -> Yard {
    Yard::new(bodies, thrown(radius), Shot::new(Vec3::Y * (height + radius), velocity, ()))
}

#[test]
fn a_grenade_rides_a_rising_lift() {
    for (floor, route, radius) in floors_and_routes() {
        for speed in [2.0, 0.1] {
            let lift = Body::moving(floor.build(), Vec3::Y * speed);
            let mut yard = ball([lift], radius, 0.9, Vec3::ZERO).by(route);
            let bullet = yard.run(3.0, bounce(0.5, 0.0)).bullet();
            assert_at(bullet.position, Vec3::Y * (3.0 * speed + radius), MILLIMETRE);
            assert_at(bullet.velocity, Vec3::Y * speed, 0.01 * speed);
            assert_eq!(
                yard.changes(),
                [Kind::BeganSliding, Kind::CameToRest],
                "{floor:?} {yard:?}"
            );
        }
    }
}

#[test]
fn a_ball_keeps_its_speed_along_a_frictionless_floor_and_does_not_hop() {
    for (floor, route, radius) in floors_and_routes() {
        for rate in [20, 60, 144] {
            let yard = ball([Body::still(floor.build())], radius, 0.0, Vec3::X * 5.0);
            let mut yard = yard.by(route).at_rate(rate);
            while yard.seconds() < 2.0 {
                yard.step(&|_| bounce(0.5, 0.0));
                assert_near(yard.bullet().position.y, radius, MILLIMETRE);
            }
            assert_at(yard.bullet().position, Vec3::new(10.0, radius, 0.0), MILLIMETRE);
            assert_eq!(yard.kinds(), [Kind::Impact(0), Kind::BeganSliding], "{floor:?} {yard:?}");
        }
    }
}

#[test]
fn a_dropped_ball_comes_to_rest_when_its_bounces_sum_to() {
    for ((floor, route, radius), rate) in floors_and_routes().zip(RATES.into_iter().cycle()) {
        let mut yard =
            ball([Body::still(floor.build())], radius, 1.0, Vec3::ZERO).by(route).at_rate(rate);
        yard.run(3.0, bounce(0.5, 0.0));
        // The geometric series comes to three times the first fall, which is 1.355 s. The hops are under
        // a millimetre from 1.298 s on.
        let last = yard.log.last().unwrap();
        assert!(last.kind == Kind::CameToRest && (1.29..=1.36).contains(&last.seconds), "{yard:?}");
        assert_eq!(
            (yard.bullet().state, yard.bullet().velocity),
            (BulletState::Resting, Vec3::ZERO)
        );
        assert_at(yard.bullet().position, Vec3::Y * radius, MILLIMETRE);
    }
}

#[test]
fn friction_stops_a_slide_where_and_when_coulomb_says() {
    let (speed, friction) = (5.0, 0.4);
    for ((floor, route, radius), rate) in floors_and_routes().zip(RATES.into_iter().cycle()) {
        let yard = ball([Body::still(floor.build())], radius, 0.0, Vec3::X * speed);
        let mut yard = yard.by(route).at_rate(rate);
        let rest = yard.run(2.0, bounce(0.5, friction)).first(Kind::CameToRest);
        assert_near(rest.point.x, speed * speed / (2.0 * friction * PULL), MILLIMETRE);
        assert_near(rest.seconds, speed / (friction * PULL), 0.01 * rest.seconds);
    }
}

#[test]
fn a_slope_holds_a_ball_below_the_angle_of_friction_and_not_above() {
    for (floor, route, radius) in floors_and_routes() {
        // The angle whose tangent is 0.5 is 26.6 degrees.
        for degrees in [25.0_f32, 28.0] {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            let start = Vec3::new(sine, cosine, 0.0) * radius;
            let shot = Shot::new(start, Vec3::ZERO, ());
            let mut yard =
                Yard::new([Body::still(floor.sloped(degrees))], thrown(radius), shot).by(route);
            let slid = yard.run(2.0, bounce(0.3, 0.5)).bullet().position.distance(start);
            let expected = 2.0 * PULL * (sine - 0.5 * cosine).max(0.0);
            assert!(
                (slid - expected).abs() <= MILLIMETRE.max(0.01 * expected),
                "{slid} {floor:?} {yard:?}"
            );
        }
    }
}

#[test]
fn a_ball_slides_off_an_edge_and_falls_from_there() {
    for ((route, radius), rate) in routes().zip(RATES) {
        let table = (Pose::translation(0.0, -0.5, 0.0), SharedShape::cuboid(2.0, 0.5, 2.0));
        let mut yard =
            ball([Body::still(table)], radius, 0.0, Vec3::X * 4.0).by(route).at_rate(rate);
        let bullet = yard.run(1.0, bounce(0.5, 0.0)).bullet();
        assert_eq!(bullet.state, BulletState::Flying);
        assert_at(bullet.position, Vec3::new(4.0, radius - 0.125 * PULL, 0.0), 0.01 * 1.2);
    }
}

#[test]
fn a_ball_comes_to_rest_in_a_crease_and_in_a_corner() {
    let side = |turn: f32| {
        let (pose, shape) = Floor::Box.sloped(40.0);
        Body::still((Pose::rotation(Vec3::Y * turn.to_radians()) * pose, shape))
    };
    for (route, radius) in routes() {
        for turns in [&[0.0, 180.0][..], &[0.0, 120.0, 240.0]] {
            let shot = Shot::new(Vec3::new(0.5, 1.5, 0.0), Vec3::ZERO, ());
            let mut yard =
                Yard::new(turns.iter().copied().map(side), thrown(radius), shot).by(route);
            let bullet = yard.run(6.0, bounce(0.3, 0.2)).bullet();
            assert_eq!(bullet.state, BulletState::Resting, "{yard:?}");
            let height = radius / 40.0_f32.to_radians().cos();
            assert_at(bullet.position, Vec3::Y * height, 2.0 * MILLIMETRE);
        }
    }
}

#[test]
fn a_ball_rests_in_a_gutter_whose_sides_are_each_too_steep_to_hold_it() {
    for_all!(
        120,
        [
            // Friction of 0.4 holds the gutter's own fall, and not that with a side's rise added.
            slopes = any::one_of([(0.3, 0.3), (0.37, 0.2), (0.39, 0.12)]),
            of_hulls = any::one_of([false, true]),
            route = any::one_of(ROUTES),
            rate = any::one_of(RATES),
            radius = any::one_of([0.0, 0.1]),
            heading = any::sometimes(0.2, 0.0, any::range(0.0, 6.3)),
            ship = any::one_of([Vec3::ZERO, Vec3::new(1.0, 0.5, -2.0)])
        ],
        {
            let (fall, rise) = slopes;
            let corner = |x: f32, z: f32| Vec3::new(x, x.abs() * rise - z * fall, z);
            let corners = [-5.0, 5.0].map(|z| [-5.0, 0.0, 5.0].map(|x| corner(x, z))).concat();
            let side = |top: [usize; 4]| {
                let points = top.map(|index| [corners[index], corners[index] - Vec3::Y]).concat();
                SharedShape::convex_hull(&points).unwrap()
            };
            let shapes = if of_hulls {
                vec![side([0, 1, 3, 4]), side([1, 2, 4, 5])]
            } else {
                let triangles = vec![[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]];
                vec![SharedShape::trimesh(corners, triangles).unwrap()]
            };
            let pose = Pose::rotation(Vec3::Y * heading);
            let bodies = shapes.into_iter().map(|it| Body::moving((pose, it), ship));
            let shot = Shot::new(pose * Vec3::new(0.02, radius + 0.03, 0.0), ship, ());
            let mut yard = Yard::new(bodies, thrown(radius), shot).by(route).at_rate(rate);
            yard.run(10.0, bounce(0.3, 0.4));
            let bullet = yard.bullet();
            assert_eq!(bullet.state, BulletState::Resting, "{yard:?}");
            let place = pose.inverse() * (bullet.position - ship * yard.seconds());
            assert_near(place.x, 0.0, MILLIMETRE);
        }
    );
}

arbitrary! {
    struct Funnel {
        faces: u8 = any::one_of([3, 7, 8, 16, 48]),
        slope: f32 = any::scale(0.3, 6.0),
        of_one_mesh: bool = any::one_of([true, false]),
        route: Route = any::one_of(ROUTES),
        rate: u16 = any::one_of(RATES),
        radius: f32 = any::one_of([0.0, 0.1]),
        aside: Vec3 = any::sometimes(0.5, Vec3::ZERO, any::point(0.05)),
        friction: f32 = any::one_of([0.1, 0.4]),
    }
}

impl Funnel {
    fn assert_holds_a_ball(self) {
        let Self { faces, slope, of_one_mesh, route, rate, radius, aside, friction } = self;
        let rim = |index: u8| {
            let angle = std::f32::consts::TAU * f32::from(index % faces) / f32::from(faces);
            Quat::from_rotation_y(angle) * Vec3::new(1.0, slope, 0.0)
        };
        let sides = Vec::from_iter((0..faces).map(|it| [Vec3::ZERO, rim(it), rim(it + 1)]));
        let mesh = |sides: &[[Vec3; 3]]| {
            let triangles = (0..sides.len() as u32).map(|it| [0, 1, 2].map(|k| 3 * it + k));
            let shape = SharedShape::trimesh(sides.concat(), triangles.collect());
            Body::still((Pose::IDENTITY, shape.unwrap()))
        };
        let bodies = sides.chunks(if of_one_mesh { sides.len() } else { 1 }).map(mesh);
        let shot = Shot::new(aside + Vec3::Y * (slope + 0.3), Vec3::ZERO, ());
        let mut yard = Yard::new(bodies, thrown(radius), shot).by(route).at_rate(rate);
        let events = yard.run(6.0, bounce(0.3, friction)).log.len();
        yard.run(0.5, bounce(0.3, friction));
        assert_eq!(
            (yard.bullet().state, yard.log.len()),
            (BulletState::Resting, events),
            "{yard:?}"
        );
    }
}

#[test]
fn a_ball_rests_in_a_funnel_of_many_faces() {
    // Here the face that a ray finds is not the one that the ball meets.
    let (route, aside) = (Route::Rays, Vec3::new(0.02, -0.015, -0.032));
    Funnel {
        faces: 48,
        slope: 3.63,
        of_one_mesh: true,
        route,
        rate: 20,
        radius: 0.1,
        aside,
        friction: 0.1,
    }
    .assert_holds_a_ball();
    for_all!(100, [funnel = any::of::<Funnel>()], { funnel.assert_holds_a_ball() });
}

#[test]
fn a_ball_does_not_circle_for_ever_in_a_shallow_funnel() {
    Funnel {
        faces: 48,
        slope: 0.5,
        of_one_mesh: true,
        route: Route::Scene,
        rate: 30,
        radius: 0.1,
        aside: Vec3::Z * 0.02,
        friction: 0.1,
    }
    .assert_holds_a_ball();
}

#[test]
fn a_thin_bullet_does_not_creep_for_ever_down_a_crease_of_a_funnel() {
    Funnel {
        faces: 3,
        slope: 0.51,
        of_one_mesh: true,
        route: Route::Scene,
        rate: 20,
        radius: 0.0,
        aside: Vec3::ZERO,
        friction: 0.4,
    }
    .assert_holds_a_ball();
}

#[test]
fn a_ball_that_has_just_come_out_of_a_floor_lands_on_it() {
    // It is thrown from partly inside, and rises until it is barely clear. A step ends there.
    let speed = -GRAVITY.y / 20.0;
    let shot = Shot::new(Vec3::Y * (0.0502 - speed / 40.0), Vec3::Y * speed, ());
    let mut yard = Yard::new([Body::still(Floor::Box.build())], thrown(0.05), shot).at_rate(20);
    for _ in 0..10 {
        let height = yard.run(0.05, bounce(1.0, 0.4)).bullet().position.y;
        assert!(height >= 0.05 - MILLIMETRE, "{yard:?}");
    }
}

#[test]
fn a_resting_ball_rides_a_turntable_until_friction_cannot_hold_it() {
    for (route, radius) in routes() {
        // Friction holds it out to 0.8 g over the spin squared, which is 7.8 m.
        for (distance, is_held) in [(2.0, true), (9.0, false)] {
            let start = Vec3::new(distance, radius, 0.0);
            let shot = Shot::new(start, Vec3::Y.cross(start), ());
            let table = Body::turning(Floor::Mesh.build(), Vec3::Y);
            let mut yard = Yard::new([table], thrown(radius), shot).by(route);
            let bullet = yard.run(2.0, bounce(0.0, 0.8)).bullet();
            let slipped = bullet.position.distance(Quat::from_rotation_y(2.0) * start);
            assert_eq!(bullet.state == BulletState::Resting, is_held, "{yard:?}");
            assert!(
                if is_held { slipped <= MILLIMETRE } else { slipped > 1.0 },
                "{slipped} {yard:?}"
            );
        }
    }
}

/// A ball that has lain for a second on the last of `bodies`.
fn settled(bodies: impl IntoIterator<Item = Body>, (route, radius): (Route, f32)) -> Yard {
    let mut yard = ball(bodies, radius, 0.0, Vec3::ZERO).by(route);
    assert_eq!(yard.run(1.0, bounce(0.5, 0.5)).bullet().state, BulletState::Resting);
    yard.log.clear();
    yard
}

#[test]
fn a_resting_ball_falls_when_its_support_is_removed() {
    for (route, radius) in routes() {
        let mut yard = settled([Body::still(Floor::Mesh.build())], (route, radius));
        yard.remove_last();
        assert_near(
            yard.run(1.0, Response::Stop).bullet().position.y,
            radius - 0.5 * PULL,
            MILLIMETRE,
        );
        assert_eq!(yard.kinds(), [Kind::Woke]);
    }
}

#[test]
fn a_resting_ball_wakes_when_its_support_tilts_past_the_angle_of_friction() {
    for (route, radius) in routes() {
        let tilt = |seconds: f32| Pose::rotation(Vec3::Z * -0.2 * (seconds - 1.0).max(0.0));
        let mut yard = settled([Body::carried(Floor::Hull.build(), tilt)], (route, radius));
        let woke = yard.run(3.5, bounce(0.5, 0.5)).first(Kind::Woke);
        assert_near(woke.seconds, 1.0 + 0.5_f32.atan() / 0.2, 1.0 / 60.0);
        assert!(yard.kinds() == [Kind::Woke] && yard.bullet().position.x > 0.3, "{yard:?}");
    }
}

#[test]
fn a_resting_ball_is_left_in_the_air_by_a_floor_that_drops_faster_than_it_falls() {
    for (route, radius) in routes() {
        let drop = |seconds: f32| Pose::translation(0.0, -20.0 * (seconds - 1.0).max(0.0), 0.0);
        let mut yard = settled([Body::carried(Floor::Box.build(), drop)], (route, radius));
        assert_near(
            yard.run(1.0, Response::Stop).bullet().position.y,
            radius - 0.5 * PULL,
            MILLIMETRE,
        );
        assert_eq!(yard.kinds(), [Kind::Woke]);
    }
}

#[test]
fn a_resting_ball_is_met_by_a_wall_that_comes_at_it() {
    for (route, radius) in routes() {
        let wall = Body::moving(slab(-5.0, -4.5 - radius), Vec3::X * 3.0);
        let mut yard = settled([wall, Body::still(Floor::Tiles.build())], (route, radius));
        yard.run(0.6, bounce(0.5, 0.5));
        assert_eq!(yard.kinds(), [Kind::Woke, Kind::Impact(0)], "{yard:?}");
        assert_near(yard.log[1].seconds, 1.5, MILLIMETRE / 3.0);
        assert_near(yard.bullet().velocity.x, 4.5 - 0.5 * PULL * 0.1, 0.04);
    }
}

#[test]
fn a_ball_that_is_pushed_along_a_floor_stays_in_front_of_what_pushes_it() {
    for (route, radius) in routes() {
        let blade = Body::moving(slab(-1.7, -1.5), Vec3::X);
        let mut yard = settled([blade, Body::still(Floor::Mesh.build())], (route, radius));
        let bullet = yard.run(3.0, bounce(0.3, 0.5)).bullet();
        assert!(
            bullet.position.distance(Vec3::new(2.5 + radius, radius, 0.0)) <= MILLIMETRE,
            "{yard:?}"
        );
        assert!(yard.log.last().unwrap().seconds < 2.5, "its bounces die out: {yard:?}");
    }
}

#[test]
fn a_kick_moves_a_resting_ball() {
    for (route, radius) in routes() {
        let mut yard = settled([Body::still(Floor::Mesh.build())], (route, radius));
        yard.pool.set_velocity(yard.id, Vec3::new(1.0, PULL, 0.0)).unwrap();
        let top = yard.run(1.0, Response::Stop).bullet().position;
        assert_at(top, Vec3::new(1.0, radius + 0.5 * PULL, 0.0), MILLIMETRE);
        assert_eq!(yard.kinds(), []);
    }
}

fn door() -> Thing {
    (Pose::translation(0.0, 0.0, 1.0), SharedShape::cuboid(0.05, 1.0, 1.0))
}

#[test]
fn an_arrow_stays_in_a_swinging_door_and_falls_when_that_is_removed() {
    let swing = |seconds: f32| Pose::rotation(Vec3::Y * (seconds - 0.5).max(0.0));
    for (route, radius) in routes() {
        let shot = Shot::new(Vec3::new(-3.0, 0.0, 1.5), Vec3::X * 60.0, ()).gravity_scale(0.01);
        let mut yard = Yard::new([Body::carried(door(), swing)], thrown(radius), shot).by(route);
        let stuck = yard.run(0.5, Response::Stick).bullet().position;
        assert_at(stuck, Vec3::new(-0.05 - radius, 0.0, 1.5), MILLIMETRE);

        let bullet = yard.run(2.0, Response::Stop).bullet();
        assert_eq!(bullet.state, BulletState::Stuck);
        assert_at(bullet.position, swing(2.5) * stuck, MILLIMETRE);
        assert_at(bullet.velocity, Vec3::Y.cross(bullet.position), 0.015);

        yard.remove_last();
        assert_eq!(yard.run(0.1, Response::Stop).bullet().state, BulletState::Flying);
        assert_eq!(yard.kinds(), [Kind::Impact(0), Kind::Woke]);
    }
}

#[test]
fn what_rests_or_is_stuck_still_expires_on_time() {
    for response in [bounce(0.0, 1.0), Response::Stick] {
        let shot = Shot::new(Vec3::Y, Vec3::ZERO, ());
        let mut yard = Yard::new([Body::still(Floor::Box.build())], thrown(0.1).life(2.51), shot);
        let end = *yard.run(3.0, response).log.last().unwrap();
        assert_eq!(end.kind, Kind::Expired(hitsense::bullet::Expiry::Life));
        assert_near(end.seconds, 2.51, 1e-5);
        assert_at(end.point, Vec3::Y * 0.1, MILLIMETRE);
    }
}
