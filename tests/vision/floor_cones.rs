//! The cone on the floor shows where a body would be seen.

use super::kit::*;
use hitsense::vision::{
    BodyPoint, Floor, FloorCone, FloorConeSettings, Observer, Occluder, Target, Vision,
    VisionSettings, Zone,
};
use hitsense::{Eye, Pose, Quat, SharedShape, Vec3};
use oracle::Random;
use support::near::assert_near;

fn area(triangles: &[[Vec3; 3]], up: Vec3) -> f32 {
    triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).dot(up) / 2.0).sum()
}

fn count_over(triangles: &[[Vec3; 3]], point: Vec3) -> usize {
    let holds = |[a, b, c]: &&[Vec3; 3]| {
        [(a, b), (b, c), (c, a)].iter().all(|(from, to)| (*to - *from).cross(point - *from).y > 0.0)
    };
    triangles.iter().filter(holds).count()
}

fn eyesight(degrees: f32, range: f32) -> Vision {
    Vision::new(
        VisionSettings::default()
            .zones(vec![Zone::Gradual { field: cone(degrees, range), rate: 1.0 }]),
    )
    .unwrap()
}

#[test]
fn the_outline_stays_level_when_the_head_pitches_down() {
    // Whichever axis is up.
    for turn in [Quat::IDENTITY, Quat::from_rotation_x(1.0)] {
        let (up, vision) = (turn * Vec3::Y, eyesight(20.0, 20.0));
        let forward = turn * Vec3::X.rotate_z(-40f32.to_radians());
        let guard = Observer::new(0, Eye::new(up * 4.0, forward, up), &vision);
        let [standing, crouching] = [1.5, 0.5].map(|height| [BodyPoint::new(up * height, 1.0)]);
        let mut cone = FloorCone::new(FloorConeSettings::default().refinements(10)).unwrap();
        cone.compute(NOTHING, &guard, &Floor::new(Vec3::ZERO, up, &standing, &crouching), |_| {
            Occluder::Opaque
        })
        .unwrap();

        let ahead = |triangles: &[[Vec3; 3]]| {
            assert!(triangles.as_flattened().iter().all(|corner| corner.dot(up).abs() < 1e-5));
            let along = triangles.as_flattened().iter().map(|corner| corner.x);
            [along.clone().fold(f32::INFINITY, f32::min), along.fold(0.0, f32::max)]
        };
        let [steep, shallow] = [60f32, 20.0].map(|degrees| degrees.to_radians().tan());
        assert_near(ahead(cone.standing_only())[0], 2.5 / steep, 1e-3);
        assert_near(ahead(cone.crouching())[0], 3.5 / steep, 1e-3);
        assert_near(ahead(cone.crouching())[1], 3.5 / shallow, 1e-3);

        // The section of a cone is an ellipse.
        let (sine, half) = (40f32.to_radians().sin(), 20f32.to_radians());
        let ellipse = std::f32::consts::PI * 3.5 * 3.5 * half.sin().powi(2) * half.cos()
            / (sine * sine - half.sin().powi(2)).powf(1.5);
        assert_near(area(cone.crouching(), up), ellipse, 0.01 * ellipse);
    }
}

#[test]
fn it_agrees_with_what_the_guard_sees() {
    let (mut cone, mut tally) = (FloorCone::new(FloorConeSettings::default()).unwrap(), [0; 4]);
    let bodies =
        [[0.3, 0.9], [0.9, 1.7]].map(|heights| heights.map(|y| BodyPoint::new(Vec3::Y * y, y)));
    for seed in 0..4 {
        let (random, vision) = (&mut Random::new(seed), eyesight(70.0, 12.0));
        let world = [(); 14].map(|()| {
            let pose = Pose::new(
                random.point(6.0).with_y(0.0) + Vec3::X * 8.0,
                Vec3::Y * random.range(0.0, 3.0),
            );
            (
                pose,
                SharedShape::cuboid(
                    random.range(0.3, 1.5),
                    if random.chance(0.7) { 1.2 } else { 3.0 },
                    0.3,
                ),
            )
        });
        let occluder = |id| if id == 0 { Occluder::Absorbs(1.0) } else { Occluder::Opaque };
        let guard = Observer::new(
            0,
            Eye::new(Vec3::Y * 1.7, Vec3::X + random.point(0.5), Vec3::Y),
            &vision,
        );
        cone.compute(
            &world,
            &guard,
            &Floor::new(Vec3::ZERO, Vec3::Y, &bodies[1], &bodies[0]),
            occluder,
        )
        .unwrap();

        for feet in (0..500).map(|_| random.point(7.0).with_y(0.0) + Vec3::X * 6.0) {
            let seen = bodies.map(|body| {
                let body = body.map(|point| BodyPoint::new(feet + point.position, point.weight));
                guard.look(&world, &Target::new(1, &body), occluder).seen
            });
            let drawn = [cone.crouching(), cone.standing_only()]
                .map(|triangles| count_over(triangles, feet));
            assert!(drawn[0] + drawn[1] <= 1, "triangles overlap at {feet}");
            let agrees = drawn == [seen[0], seen[1] && !seen[0]].map(usize::from);
            tally[if agrees { drawn[0] + 2 * drawn[1] } else { 3 }] += 1;
        }
    }
    // Only the corners of shadows are cut.
    assert!(tally[..3].iter().all(|&count| count > 100) && tally[3] <= 20, "{tally:?}");
}
