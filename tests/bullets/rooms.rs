//! No bullet bounces out of a closed room, however it is aimed into the corners and however the
//! room moves.

use super::kit::{FAR, GRAVITY, Level, Route, Thing, Trial, bounce, near_or_far, radius};
use super::yard::{Body, Yard, thrown};
use hitsense::bullet::{Expiry, Response, Shot};
use hitsense::parry3d::utils::Array2;
use hitsense::{Pose, Quat, SharedShape, Vec3};
use oracle::{Mesh, Model};
use proptest::prop_oneof;
use proptest::strategy::{BoxedStrategy, Just, Strategy};
use support::near::MILLIMETRE;
use support::{any, arbitrary, for_all};

/// A closed mesh, all of whose inside can be seen from the origin.
type Plan = BoxedStrategy<Mesh>;

fn hall() -> Plan {
    Just(Mesh::cuboid(Vec3::new(3.0, 1.5, 2.0))).boxed()
}

fn tetrahedron(height: f32) -> Mesh {
    let vertices = vec![
        Vec3::new(4.0, 0.0, 2.0),
        Vec3::new(4.0, 0.0, -2.0),
        Vec3::new(-4.0, height, 0.0),
        Vec3::new(-4.0, -height, 0.0),
    ];
    Mesh { vertices, indices: vec![[0, 1, 2], [1, 0, 3], [0, 2, 3], [1, 3, 2]] }
}

/// A tetrahedron with an edge of 6 to 40 degrees.
fn wedge() -> Plan {
    any::range(0.45, 3.0).prop_map(tetrahedron).boxed()
}

fn cave() -> Plan {
    any::sphere_mesh(Just(3.0), 3..=3).prop_map(|sphere| sphere.mesh()).boxed()
}

fn one_mesh(plan: &Mesh) -> Vec<Thing> {
    vec![(Pose::IDENTITY, plan.shape())]
}

/// A box 1 mm thick behind each plane of a convex plan.
fn boxes(plan: &Mesh) -> Vec<Thing> {
    let mut planes: Vec<(Vec3, f32)> = Vec::new();
    for triangle in &plan.indices {
        let [first, second, third] = triangle.map(|index| plan.vertices[index as usize]);
        let normal = (second - first).cross(third - first).normalize();
        let normal = normal * normal.dot(first).signum();
        if !planes.iter().any(|(other, _)| other.abs_diff_eq(normal, 1e-5)) {
            planes.push((normal, normal.dot(first)));
        }
    }
    let place = |(normal, distance): (Vec3, f32)| {
        Pose::from_parts(normal * (distance + 0.0005), Quat::from_rotation_arc(Vec3::X, normal))
    };
    planes.into_iter().map(|plane| (place(plane), SharedShape::cuboid(0.0005, 9.0, 9.0))).collect()
}

/// A hull behind each triangle of a convex plan, as a level's brushes are.
fn hulls(plan: &Mesh) -> Vec<Thing> {
    let brush = |triangle: &[u32; 3]| {
        let corners = triangle.map(|index| plan.vertices[index as usize]);
        let points = [corners, corners.map(|corner| corner * 1.1)].concat();
        (Pose::IDENTITY, SharedShape::convex_hull(&points).unwrap())
    };
    plan.indices.iter().map(brush).collect()
}

/// A flat height field on each plane of a convex plan.
fn height_fields(plan: &Mesh) -> Vec<Thing> {
    let field = SharedShape::heightfield(Array2::new(5, 5, vec![0.0; 25]), Vec3::splat(18.0));
    let upright = Pose::from_parts(Vec3::X * -0.0005, Quat::from_rotation_arc(Vec3::Y, -Vec3::X));
    boxes(plan).into_iter().map(|(pose, _)| (pose * upright, field.clone())).collect()
}

fn one_compound(plan: &Mesh) -> Vec<Thing> {
    vec![(Pose::IDENTITY, SharedShape::compound(boxes(plan)))]
}

#[derive(Clone, Copy, Debug)]
enum Spot {
    Corner,
    /// This share of the way along an edge.
    Edge(f32),
    Toward(Vec3),
}

arbitrary! {
    struct Aim {
        /// Wraps around the plan's triangles.
        triangle: usize = any::below(36),
        spot: Spot = prop_oneof![
            Just(Spot::Corner),
            any::unit().prop_map(Spot::Edge),
            any::direction().prop_map(Spot::Toward),
        ],
        origin: Vec3 = any::sometimes(0.5, Vec3::ZERO, any::point(0.05)),
        speed: f32 = any::sometimes(0.3, 2000.0, any::scale(20.0, 2000.0)),
    }
}

impl Aim {
    fn velocity(&self, mesh: &Mesh) -> Vec3 {
        let triangle = mesh.indices[self.triangle % mesh.indices.len()];
        let [corner, next, _] = triangle.map(|index| mesh.vertices[index as usize]);
        let target = match self.spot {
            Spot::Corner => corner,
            Spot::Edge(share) => corner.lerp(next, share),
            Spot::Toward(point) => point,
        };
        (target - self.origin).normalize() * self.speed
    }
}

/// Fires from near the middle at corners, at edges and anywhere.
fn keeps_bullets_in(plan: Plan, build: fn(&Mesh) -> Vec<Thing>, routes: &[Route], thick: bool) {
    // Rounding far from the origin leaks about one thin bullet in a thousand, if anything does.
    let count = if thick {
        120
    } else if routes == Route::EXACT {
        2400
    } else {
        400
    };
    for_all!(
        count,
        [
            route = any::one_of(routes),
            pose = near_or_far(0.5, 3.0),
            gravity = any::one_of([Vec3::ZERO, GRAVITY]),
            rate = any::one_of([60.0, 10.0, 240.0]),
            restitution = any::one_of([1.0, 1.0, 0.5, 0.0]),
            friction = any::one_of([0.0, 0.0, 0.3, 1.0]),
            radius = radius(thick, 0.1),
            aim = any::of::<Aim>(),
            mesh = plan
        ],
        {
            let trial = Trial::new(pose * aim.origin, pose.rotation * aim.velocity(&mesh))
                .by(route)
                .at_rate(rate)
                .with(|all| all.radius(radius).gravity(gravity).life(0.5).range(1e4));
            assert_kept_in((pose, &mesh, build), &trial, radius, bounce(restitution, friction));
        }
    );
}

/// A plan at a pose, and what it is built of.
type Room<'a> = (Pose, &'a Mesh, fn(&Mesh) -> Vec<Thing>);

fn assert_kept_in((pose, mesh, build): Room, trial: &Trial, radius: f32, response: Response) {
    let shell = Model::new(&*mesh.shape()).placed(pose);
    let log = trial.fly(&Level::placed(pose, build(mesh)), |_| response);
    let (reason, last, _) = log.expiry.unwrap();
    let is_inside = |place: &Vec3| {
        let (middle, place) = (pose.translation.as_dvec3(), place.as_dvec3());
        let depth = shell.distance(place);
        let depth = if shell.crossings(middle, place).is_empty() { depth } else { -depth };
        depth >= f64::from(radius - MILLIMETRE)
    };
    let stayed = log.places.iter().chain([&last]).all(is_inside);
    let holds = stayed && reason == Expiry::Life && !log.impacts.is_empty();
    assert!(holds, "ends at {}: {}", last - pose.translation, trial.story(&log));
}

#[test]
fn a_bullet_that_bounces_into_the_edge_of_a_wedge_of_hulls_on_rays_stays_in() {
    let rotation = Quat::from_xyzw(0.693_061_4, 0.194_139_94, 0.258_116_45, 0.644_477_7);
    let (pose, mesh) = (Pose::from_parts(Vec3::ZERO, rotation), tetrahedron(0.85));
    let aim = Aim { triangle: 1, spot: Spot::Edge(0.73), origin: Vec3::ZERO, speed: 2000.0 };
    let trial = Trial::new(Vec3::ZERO, rotation * aim.velocity(&mesh))
        .by(Route::Rays)
        .at_rate(60.0)
        .with(|all| all.gravity(GRAVITY).life(0.5).range(1e4));
    assert_kept_in((pose, &mesh, hulls), &trial, 0.0, bounce(0.5, 0.0));
}

#[test]
fn a_bullet_that_stops_dead_in_the_corner_of_a_sharp_wedge_of_hulls_on_rays_stays_in() {
    let trial = Trial::new(Vec3::ZERO, Vec3::new(4.0, 0.0, 2.0).normalize() * 2000.0)
        .by(Route::Rays)
        .with(|all| all.gravity(GRAVITY).life(0.5).range(1e4));
    assert_kept_in((Pose::IDENTITY, &tetrahedron(0.45), hulls), &trial, 0.0, bounce(0.0, 0.0));
}

arbitrary! {
    /// How a room moves: steadily, turning, and shaking.
    struct Ride {
        velocity: Vec3 = any::sometimes(0.3, Vec3::ZERO, any::offset(0.05, 100.0)),
        spin: Vec3 = any::sometimes(0.3, Vec3::ZERO, any::offset(0.05, 10.0)),
        shake: Vec3 = any::sometimes(0.5, Vec3::ZERO, any::offset(0.001, 0.5)),
        wobble: Vec3 = any::sometimes(0.5, Vec3::ZERO, any::offset(0.001, 0.2)),
        hertz: f32 = any::range(1.0, 40.0),
    }
}

impl Ride {
    fn pose(&self, seconds: f32) -> Pose {
        let wave = (seconds * self.hertz * std::f32::consts::TAU).sin();
        Pose::new(
            self.velocity * seconds + self.shake * wave,
            self.spin * seconds + self.wobble * wave,
        )
    }
}

arbitrary! {
    /// A bullet in a room that moves.
    struct Trip {
        way: (Route, f32) = any::one_of([
            (Route::Scene, 0.0),
            (Route::Scene, 0.1),
            (Route::Slice, 0.02),
            (Route::Rays, 0.0)
        ]),
        site: Vec3 = any::one_of([Vec3::ZERO, Vec3::ZERO, FAR]),
        gravity: Vec3 = any::one_of([GRAVITY, Vec3::ZERO]),
        rate: u16 = any::one_of([60, 20, 144]),
        response: (f32, f32) = (any::one_of([0.5, 1.0, 0.0]), any::one_of([0.0, 0.3, 1.0])),
        slowing: f32 = any::one_of([0.01, 0.1, 1.0, 0.0]),
        ride: Ride = any::of::<Ride>(),
        aim: Aim = any::of::<Aim>(),
    }
}

impl Trip {
    fn assert_stays_in(self, mesh: Mesh, build: fn(&Mesh) -> Vec<Thing>) {
        let Self { way, site, gravity, rate, response, slowing, ride, aim } = self;
        let ((route, radius), shell) = (way, Model::new(&*mesh.shape()));
        let frame = move |seconds| Pose::from_translation(site) * ride.pose(seconds);
        let walls = build(&mesh).into_iter().map(|wall| Body::carried(wall, frame.clone()));
        let shot = Shot::new(site + aim.origin, aim.velocity(&mesh) * slowing, ());
        let settings = thrown(radius).gravity(gravity).range(1e6);
        let mut yard = Yard::new(walls, settings, shot).by(route).at_rate(rate);
        while yard.seconds() < 1.0 {
            yard.step(&|_| bounce(response.0, response.1));
            let place = (frame(yard.seconds()).inverse() * yard.bullet().position).as_dvec3();
            let is_inside = shell.crossings(oracle::DVec3::ZERO, place).is_empty();
            let depth = shell.distance(place) * if is_inside { 1.0 } else { -1.0 };
            assert!(depth >= f64::from(radius - MILLIMETRE), "{depth} in, at {place}: {yard:?}");
        }
    }
}

fn keeps_bullets_in_as_it_moves(plan: Plan, build: fn(&Mesh) -> Vec<Thing>) {
    for_all!(90, [trip = any::of::<Trip>(), mesh = plan], { trip.assert_stays_in(mesh, build) });
}

/// Far from the origin, the point of a contact that rays find can be rounded to behind the bullet's centre.
#[test]
fn a_bullet_that_skims_a_turning_mesh_on_rays_is_not_taken_to_be_inside_it() {
    let trip = |rate, slowing, ride, (triangle, speed)| Trip {
        way: (Route::Rays, 0.0),
        site: FAR,
        gravity: GRAVITY,
        rate,
        response: (1.0, 1.0),
        slowing,
        ride,
        aim: Aim { triangle, spot: Spot::Corner, origin: Vec3::ZERO, speed },
    };
    let (zero, velocity) = (Vec3::ZERO, Vec3::new(10.0, 0.0, 6.0));
    let ride =
        Ride { velocity, spin: zero, shake: Vec3::Z * -0.03, wobble: Vec3::X * 0.002, hertz: 37.0 };
    trip(20, 1.0, ride, (2, 2000.0))
        .assert_stays_in(Mesh::cuboid(Vec3::new(3.0, 1.5, 2.0)), one_mesh);

    let (spin, wobble) = (Vec3::new(3.0, -7.7, -1.789_560_1), Vec3::new(0.0, 0.1, 0.04));
    let ride = Ride { velocity: zero, spin, shake: zero, wobble, hertz: 4.8237 };
    trip(60, 0.01, ride, (0, 1760.0)).assert_stays_in(tetrahedron(1.5), one_mesh);
}

/// Far from the origin, rounding gives the walls of one room slightly different velocities.
#[test]
fn a_grenade_that_is_jammed_in_a_turning_wedge_is_not_crushed_by_rounding() {
    let zero = Vec3::ZERO;
    let trip = Trip {
        way: (Route::Scene, 0.1),
        site: FAR,
        gravity: GRAVITY,
        rate: 60,
        response: (0.5, 0.3),
        slowing: 0.01,
        ride: Ride { velocity: zero, spin: Vec3::NEG_Z, shake: zero, wobble: zero, hertz: 1.0 },
        aim: Aim { triangle: 0, spot: Spot::Corner, origin: zero, speed: 2000.0 },
    };
    trip.assert_stays_in(tetrahedron(0.45), boxes);
}

macro_rules! rooms {
    ($($name:ident: $plan:ident, $build:ident;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn keeps_thin_bullets_in() {
                keeps_bullets_in($plan(), $build, &Route::EXACT, false);
            }

            #[test]
            fn keeps_thick_bullets_in() {
                keeps_bullets_in($plan(), $build, &Route::EXACT, true);
            }

            #[test]
            fn keeps_bullets_in_while_it_moves_turns_and_shakes() {
                keeps_bullets_in_as_it_moves($plan(), $build);
            }

            #[test]
            fn keeps_traced_bullets_in() {
                keeps_bullets_in($plan(), $build, &Route::TRACED, false);
            }
        }
    )*};
}

rooms! {
    a_mesh_hall: hall, one_mesh;
    a_mesh_wedge: wedge, one_mesh;
    a_mesh_cave: cave, one_mesh;
    a_hall_of_boxes: hall, boxes;
    a_wedge_of_boxes: wedge, boxes;
    a_wedge_of_hulls: wedge, hulls;
    a_hall_of_height_fields: hall, height_fields;
    a_compound_wedge: wedge, one_compound;
}

#[test]
fn an_arrow_that_is_pulled_from_a_corner_is_still_in_the_room() {
    for_all!(200, [velocity = any::offset(1.0, 100.0), miss = any::point(1e-4)], {
        let corner = Vec3::new(3.0, 1.5, 2.0);
        let room =
            Body::moving((Pose::from_translation(FAR), Mesh::cuboid(corner).shape()), velocity);
        let shot = Shot::new(FAR, velocity + (corner + miss) * 20.0, ());
        let mut yard = Yard::new([room], thrown(0.0).gravity(Vec3::ZERO), shot);
        yard.run(0.2, Response::Stick);
        yard.pool.set_velocity(yard.id, velocity + corner).unwrap();
        yard.run(0.2, bounce(1.0, 0.0));
        let place = yard.bullet().position - FAR - velocity * yard.seconds();
        assert!(place.abs().cmplt(corner + MILLIMETRE).all(), "at {place}: {yard:?}");
    });
}
