//! No bullet bounces out of a closed room, however it is aimed into the corners.

use super::kit::{GRAVITY, Level, Route, Thing, Trial, bounce, near_or_far, radius};
use hitsense::bullet::Expiry;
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

/// A tetrahedron with an edge of 6 to 40 degrees.
fn wedge() -> Plan {
    let mesh = |height: f32| {
        let vertices = vec![
            Vec3::new(4.0, 0.0, 2.0),
            Vec3::new(4.0, 0.0, -2.0),
            Vec3::new(-4.0, height, 0.0),
            Vec3::new(-4.0, -height, 0.0),
        ];
        Mesh { vertices, indices: vec![[0, 1, 2], [1, 0, 3], [0, 2, 3], [1, 3, 2]] }
    };
    any::range(0.45, 3.0).prop_map(mesh).boxed()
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
            let level = Level::placed(pose, build(&mesh));
            let shell = Model::new(&*mesh.shape()).placed(pose);
            let trial = Trial::new(pose * aim.origin, pose.rotation * aim.velocity(&mesh))
                .by(route)
                .at_rate(rate)
                .with(|all| all.radius(radius).gravity(gravity).life(0.5).range(1e4));

            let log = trial.fly(&level, |_| bounce(restitution, friction));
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
    );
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
    a_compound_wedge: wedge, one_compound;
}
