//! Impacts are resolved in the frame of the surface, whatever the observer's frame and step rate.

use super::kit::{Route, bounce, hollow_slab, quads, slab};
use super::yard::{Body, Floor, Kind, RATES, ROUTES, Yard, thrown};
use hitsense::bullet::{BulletSettings, Listener, Material, Response, Shot};
use hitsense::{Face, Pose, SharedShape, Vec3};
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::scale::scaled;
use support::{any, for_all};

fn weightless(radius: f32) -> BulletSettings {
    thrown(radius).gravity(Vec3::ZERO)
}

fn routes_and_rates() -> impl Iterator<Item = (Route, f32, u16)> {
    let routes = ROUTES.map(|route| (route, 0.0)).into_iter().chain([(Route::Scene, 0.1)]);
    routes.flat_map(|(route, radius)| [20, 144, 5000].map(|rate| (route, radius, rate)))
}

#[test]
fn a_still_ball_leaves_a_wall_that_comes_at_it_faster_than_the_wall() {
    for (route, radius, rate) in routes_and_rates() {
        let wall = Body::moving(slab(-0.7, -0.4), Vec3::X * 3.0);
        let yard = Yard::new([wall], weightless(radius), Shot::new(Vec3::ZERO, Vec3::ZERO, ()));
        let mut yard = yard.by(route).at_rate(rate);
        assert_at(yard.run(0.25, bounce(0.5, 0.0)).bullet().velocity, Vec3::X * 4.5, 0.01);
        assert_eq!(yard.kinds(), [Kind::Impact(0)]);
        assert_at(yard.log[0].surface_velocity, Vec3::X * 3.0, 0.01);
    }
}

#[test]
fn a_bat_gives_a_ball_the_speed_of_the_point_that_meets_it() {
    for (route, radius, rate) in routes_and_rates() {
        let bat = (Pose::translation(0.0, 0.0, 0.1), SharedShape::cuboid(2.0, 0.2, 0.1));
        let place = Pose::rotation(Vec3::Y * 0.6) * Vec3::new(1.5, 0.0, -radius);
        let shot = Shot::new(place, Vec3::ZERO, ());
        let yard = Yard::new([Body::turning(bat, Vec3::Y * 10.0)], weightless(radius), shot);
        let mut yard = yard.by(route).at_rate(rate);
        let expected = Pose::rotation(Vec3::Y * 0.6) * (Vec3::Z * -15.0 * 1.5);
        assert_at(yard.run(0.1, bounce(0.5, 0.0)).bullet().velocity, expected, 0.02);
        assert_near(yard.log[0].seconds, 0.06, MILLIMETRE / 15.0);
    }
}

#[test]
fn piercing_a_moving_wall_costs_its_true_thickness_and_time() {
    for (route, radius, rate) in routes_and_rates() {
        for (wall, speed) in [(slab(5.0, 5.2), 100.0), (hollow_slab(5.0, 5.2), -100.0)] {
            let shot = Shot::new(Vec3::ZERO, Vec3::X * 400.0, ());
            let yard = Yard::new([Body::moving(wall, Vec3::X * speed)], weightless(radius), shot);
            let mut yard = yard.by(route).at_rate(rate);
            yard.run(0.05, Response::Pierce(Material::default()));
            assert_eq!(yard.kinds(), [Kind::Impact(0), Kind::Exit(0)], "{yard:?}");
            let (exit, relative) = (yard.log[1], 400.0 - speed);
            assert_near(exit.length, 0.2, MILLIMETRE);
            assert_near(exit.velocity.x, 200.0, 1.0);
            assert_near(exit.seconds, 5.0 / relative + 0.2 / (relative - 100.0), 1e-5);
            assert_near(exit.point.x, 5.2 + speed * exit.seconds, MILLIMETRE);
        }
    }
}

#[test]
fn a_body_that_is_slowly_overtaken_is_passed_once() {
    for (route, radius, rate) in routes_and_rates().filter(|&(.., rate)| rate < 1000) {
        for body in [slab(0.3, 0.6), hollow_slab(0.3, 9.0)] {
            let shot = Shot::new(Vec3::ZERO, Vec3::X * 30.0, ());
            let yard = Yard::new([Body::moving(body, Vec3::X * 29.0)], weightless(radius), shot);
            let mut yard = yard.by(route).at_rate(rate);
            assert_eq!(yard.run(1.0, Response::Pass).kinds(), [Kind::Impact(0)], "{yard:?}");
        }
    }
}

#[test]
fn a_wall_meets_a_still_bullet_before_the_far_side_of_what_it_is_passing() {
    for route in [Route::Scene, Route::Slice] {
        let fence = quads(&[(0.1, Face::Front), (2.0, Face::Front)]);
        let bodies = [fence, slab(1.0, 1.1)].map(|thing| Body::moving(thing, Vec3::X * -30.0));
        let shot = Shot::new(Vec3::ZERO, Vec3::ZERO, ());
        let mut yard = Yard::new(bodies, weightless(0.0), shot).by(route).at_rate(10);
        yard.step(&|hit| {
            if hit.id == 0 { Response::Pass } else { Response::Stop }
        });
        assert_eq!(yard.kinds(), [Kind::Impact(0), Kind::Impact(1)]);
    }
}

#[test]
fn a_fast_wall_meets_a_creeping_bullet_where_and_when_it_arrives() {
    // Each step is shorter than the margins of its ray. The bullet passes the fence in the first, or never.
    for (route, fence) in ROUTES.into_iter().flat_map(|route| [2e-5, -9.0].map(|x| (route, x))) {
        for arrival in [0.11, 0.15, 0.19] {
            let wall = Body::moving(slab(30.0 * arrival, 30.0 * arrival + 0.1), Vec3::X * -30.0);
            let bodies = [Body::still(quads(&[(fence, Face::Front)])), wall];
            let shot = Shot::new(Vec3::Y, Vec3::X * 5e-4, ());
            let mut yard = Yard::new(bodies, weightless(0.0), shot).by(route).at_rate(10);
            yard.run_with(0.2, |hit| if hit.id == 0 { Response::Pass } else { Response::Stop });
            let impact = yard.first(Kind::Impact(1));
            assert!(impact.point.distance(Vec3::Y) < MILLIMETRE, "{yard:?}");
            assert!((impact.seconds - arrival).abs() < 1e-4, "{yard:?}");
        }
    }
}

#[test]
fn a_bullet_that_has_had_its_impacts_is_still_met_by_what_comes_at_it() {
    for route in ROUTES {
        let walls = [Body::still(slab(1.0, 2.0)), Body::moving(slab(-9.0, -8.0), Vec3::X * 200.0)];
        let shot = Shot::new(Vec3::ZERO, Vec3::X * 1000.0, ());
        let mut yard = Yard::new(walls, weightless(0.0).max_impacts(1), shot).by(route).at_rate(20);
        yard.step(&|hit| {
            if hit.id == 0 { bounce(1.0, 0.0) } else { Response::Stop }
        });
        assert_eq!(yard.kinds(), [Kind::Impact(0), Kind::Impact(1)]);
        assert_near(yard.log[1].seconds, 9.0 / 200.0, MILLIMETRE / 200.0);
    }
}

#[test]
fn a_bullet_that_is_fired_inside_a_solid_bounces_alike_in_any_frame() {
    for boost in [Vec3::ZERO, Vec3::X * -50.0, Vec3::Y * 30.0] {
        let shot = Shot::new(Vec3::ZERO, boost + Vec3::X * 20.0, ());
        let mut yard = Yard::new([Body::moving(slab(-9.0, 9.0), boost)], weightless(0.0), shot);
        let velocity = yard.run(0.1, bounce(0.5, 0.2)).bullet().velocity;
        assert_at(velocity - boost, Vec3::X * -10.0, 0.01);
    }
}

#[test]
fn adding_one_steady_velocity_to_everything_changes_no_event() {
    let flesh = Material::default().max_thickness(9.0).loss_per_metre(1.0).sheet_loss(Some(1.0));
    let (mut met, mut differ) = (0, Vec::new());
    for_all!(
        1200,
        [
            radius = any::one_of([0.0, 0.05]),
            response = any::one_of([
                bounce(0.6, 0.2),
                Response::Pierce(flesh),
                Response::Pass,
                Response::Stick
            ]),
            rate = any::one_of([20, 60, 144]),
            boost = any::offset(0.1, 60.0),
            drift = any::sometimes(0.5, Vec3::ZERO, any::point(1.0)),
            pose = any::pose(0.3),
            whence = any::direction(),
            speed = any::scale(20.0, 300.0),
            shape = any::every_shape()
        ],
        {
            let body = Body::moving((pose, shape.build()), drift);
            let play = |boost: Vec3, nudge: Vec3| {
                let shot = Shot::new(whence * 4.0 + nudge, boost - whence * speed, ());
                let mut yard = Yard::new([body.boosted(boost)], thrown(radius), shot).at_rate(rate);
                while yard.seconds() < 0.4 {
                    let ear = Vec3::Y + boost * (yard.seconds() + 1.0 / f32::from(rate));
                    yard.pool.set_listeners(&[Listener::new(ear, 1.5).velocity(boost)]).unwrap();
                    yard.step(&|_| response);
                }
                yard
            };
            // Places are compared to a millimetre and speeds to 1%, after the frame is taken off.
            let agree = |still: &Yard, other: &Yard, boost: Vec3| {
                still.kinds() == other.kinds()
                    && still.log.iter().zip(&other.log).all(|(one, other)| {
                        let relative = |record: &super::yard::Record| match record.kind {
                            Kind::Impact(_) => record.velocity - record.surface_velocity,
                            _ => Vec3::ZERO,
                        };
                        // A closest approach is a flat minimum, so it is its distance that is defined.
                        let moved = one.point.distance(other.point - boost * other.seconds);
                        (moved <= MILLIMETRE || one.kind == Kind::FlewBy)
                            && (one.length - other.length).abs() <= MILLIMETRE
                            && relative(one).distance(relative(other)) <= 0.01 * speed
                    })
            };
            let (still, boosted) = (play(Vec3::ZERO, Vec3::ZERO), play(boost, Vec3::ZERO));
            met += usize::from(still.kinds().contains(&Kind::Impact(0)));
            if !agree(&still, &boosted, boost) {
                // A graze or a rattle magnifies rounding, in a still frame as much as in a moving one.
                let nudges = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                let mut nudged = nudges.map(|way| play(Vec3::ZERO, way * 0.1 * MILLIMETRE));
                assert!(
                    nudged.any(|nudged| !agree(&still, &nudged, Vec3::ZERO)),
                    "{still:?}\n{boosted:?}"
                );
                differ.push(shape);
            }
        }
    );
    assert!(
        met > scaled(500) && differ.len() * 50 < met,
        "{met} met, and these differ: {differ:?}"
    );
}

#[test]
fn three_seconds_of_bouncing_and_sliding_end_within_two_centimetres_at_any_rate() {
    let mut slid = 0;
    for_all!(
        150,
        [
            floor = any::in_turn(Floor::ALL.map(proptest::strategy::Just)),
            radius = any::one_of([0.0, 0.1]),
            degrees = any::sometimes(0.3, 0.0, any::range(0.0, 25.0)),
            restitution = any::range(0.0, 0.7),
            friction = any::sometimes(0.2, 0.0, any::unit()),
            height = any::range(0.15, 1.5),
            velocity = any::point(3.0)
        ],
        {
            let ends = RATES.map(|rate| {
                let shot = Shot::new(Vec3::Y * height, velocity, ());
                let yard = Yard::new([Body::still(floor.sloped(degrees))], thrown(radius), shot);
                let mut yard = yard.at_rate(rate);
                yard.run(3.0, bounce(restitution, friction));
                slid += usize::from(rate == 20 && yard.kinds().contains(&Kind::BeganSliding));
                yard.bullet().position
            });
            let spread = ends.iter().flat_map(|one| ends.map(|other| one.distance(other)));
            assert!(spread.fold(0.0, f32::max) <= 0.02, "{ends:?}");
        }
    );
    assert!(slid > scaled(100), "{slid}");
}
