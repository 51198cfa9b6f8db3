//! No bullet bounces out of a closed room, however it is aimed into the corners.

use super::kit::{FAR, GRAVITY, Level, Route, Tally, Thing, Trial, bounce};
use hitsense::bullet::Expiry;
use hitsense::{Pose, Quat, SharedShape, Vec3};
use oracle::{Mesh, Model, Random};
use support::near::MILLIMETRE;
use support::scale::scaled;

/// A closed mesh, all of whose inside can be seen from the origin.
type Plan = fn(&mut Random) -> Mesh;

fn hall(_: &mut Random) -> Mesh {
    Mesh::cuboid(Vec3::new(3.0, 1.5, 2.0))
}

/// A tetrahedron with an edge of 6 to 40 degrees.
fn wedge(random: &mut Random) -> Mesh {
    let height = random.range(0.45, 3.0);
    let vertices = vec![
        Vec3::new(4.0, 0.0, 2.0),
        Vec3::new(4.0, 0.0, -2.0),
        Vec3::new(-4.0, height, 0.0),
        Vec3::new(-4.0, -height, 0.0),
    ];
    Mesh { vertices, indices: vec![[0, 1, 2], [1, 0, 3], [0, 2, 3], [1, 3, 2]] }
}

fn cave(random: &mut Random) -> Mesh {
    Mesh::bumpy_sphere(random, 3.0, 3)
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

/// Fires from near the middle at corners, at edges and anywhere.
fn keeps_bullets_in(plan: Plan, build: fn(&Mesh) -> Vec<Thing>, routes: &[Route], thick: bool) {
    let (mut random, mut tally) = (Random::new(2), Tally::default());
    // Rounding far from the origin leaks about one thin bullet in a thousand, if anything does.
    for index in 0..scaled(if thick {
        120
    } else if routes == Route::EXACT {
        2400
    } else {
        400
    }) {
        let mesh = plan(&mut random);
        let mut pose = if index % 2 == 0 { Pose::IDENTITY } else { random.pose(3.0) };
        pose.translation += FAR * (index / 2 % 2) as f32;
        let level = Level::placed(pose, build(&mesh));
        let shell = Model::new(&*mesh.shape()).placed(pose);

        let triangle = mesh.indices[random.below(mesh.indices.len())];
        let [corner, next, _] = triangle.map(|index| mesh.vertices[index as usize]);
        let target =
            [corner, corner.lerp(next, random.unit()), random.unit_vector()][random.below(3)];
        let origin = random.point(0.05) * random.below(2) as f32;
        let speed = if random.chance(0.3) { 2000.0 } else { random.scale(20.0, 2000.0) };
        let velocity = pose.rotation * (target - origin).normalize() * speed;
        let radius = if thick { random.scale(0.002, 0.1) } else { 0.0 };
        let gravity = GRAVITY * random.below(2) as f32;
        let trial = Trial::new(pose * origin, velocity)
            .by(routes[random.below(routes.len())])
            .at_rate([10.0, 60.0, 240.0][random.below(3)])
            .with(|all| all.radius(radius).gravity(gravity).life(0.5).range(1e4));
        let response =
            bounce([1.0, 1.0, 0.5, 0.0][random.below(4)], [0.0, 0.0, 0.3, 1.0][random.below(4)]);

        let log = trial.fly(&level, |_| response);
        let (reason, last, _) = log.expiry.unwrap();
        let is_inside = |place: &Vec3| {
            let (middle, place) = (pose.translation.as_dvec3(), place.as_dvec3());
            let depth = shell.distance(place);
            let depth = if shell.crossings(middle, place).is_empty() { depth } else { -depth };
            depth >= f64::from(radius - MILLIMETRE)
        };
        let stayed = log.places.iter().chain([&last]).all(is_inside);
        let label = (index, &response, last - pose.translation);
        tally.check(
            stayed && reason == Expiry::Life && !log.impacts.is_empty(),
            label,
            &trial,
            &log,
        );
    }
    tally.finish();
}

macro_rules! rooms {
    ($($name:ident: $plan:ident, $build:ident;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn keeps_thin_bullets_in() {
                keeps_bullets_in($plan, $build, &Route::EXACT, false);
            }

            #[test]
            fn keeps_thick_bullets_in() {
                keeps_bullets_in($plan, $build, &Route::EXACT, true);
            }

            #[test]
            fn keeps_traced_bullets_in() {
                keeps_bullets_in($plan, $build, &Route::TRACED, false);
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
