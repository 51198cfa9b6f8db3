//! A shape that an engine has mirrored by a negative scale is its mirror image.

use hitsense::parry3d::shape::Cylinder;
use hitsense::{Collider, Pose, Ray, RayWorld, Scene, ShapeWorld, SharedShape, Sweep, Vec3};
use oracle::Kind;
use support::near::{MILLIMETRE, assert_at, assert_near};
use support::scale::scaled;
use support::{any, for_all};

#[test]
fn a_mirrored_shape_answers_mirrored_queries_as_the_original_does() {
    // parry scales the others into a faceted hull, or does not turn a compound's children.
    let by_any_axis =
        [Kind::Cuboid, Kind::RoundCuboid, Kind::ConvexHull, Kind::Triangle, Kind::HalfSpace]
            .into_iter()
            .chain([Kind::TriangleMesh, Kind::HeightField, Kind::Voxels]);
    let signs = (1..8)
        .map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 })));
    let cases = by_any_axis.flat_map(|kind| signs.clone().map(move |signs| (kind, signs))).chain([
        (Kind::Ball, -Vec3::ONE),
        (Kind::Capsule, -Vec3::ONE),
        (Kind::Cylinder, -Vec3::ONE),
        (Kind::Cylinder, Vec3::new(1.0, -1.0, 1.0)),
        (Kind::Cone, Vec3::new(-1.0, 1.0, -1.0)),
    ]);
    let cases = cases.map(|(kind, signs)| (proptest::strategy::Just(signs), any::shape_of(kind)));
    let mut hits = 0;
    for_all!(
        1220,
        [whence = any::direction(), off_by = any::point(0.4), case = any::in_turn(cases)],
        {
            let (signs, shape) = (case.0, case.1.build());
            let mut scene = Scene::new();
            // A release build of parry makes this cylinder, and a debug build panics.
            let mirrored = match shape.as_cylinder() {
                Some(&Cylinder { half_height, radius }) => SharedShape::new(Cylinder {
                    half_height: half_height * signs.y,
                    radius: radius * signs.x,
                }),
                None => SharedShape(shape.scale_dyn(signs, 8).unwrap().into()),
            };
            scene.insert(mirrored.clone(), Pose::IDENTITY, ()).unwrap();
            let [original, mirrored] =
                [&shape, &mirrored].map(|shape| Collider::new(&**shape, Pose::IDENTITY));

            let (from, to) = (whence * 4.0, off_by - whence * 4.0);
            let (ray, ball) =
                (Ray::new(from * signs, to * signs), Sweep::ball(from * signs, to * signs, 0.1));
            let answers = [
                (original.cast(&Ray::new(from, to)), mirrored.cast(&ray)),
                (
                    original.cast(&Ray::new(from, to)),
                    scene.cast(&ray, &|_| true).map(|hit| hit.with_id(())),
                ),
                (
                    original.sweep(&Sweep::ball(from, to, 0.1)),
                    scene.sweep(&ball, &|_| true).map(|hit| hit.with_id(())),
                ),
            ];
            for (expected, got) in answers {
                assert_eq!(got.is_some(), expected.is_some());
                let Some((got, expected)) = got.zip(expected) else { continue };
                assert_near(got.fraction * 8.0, expected.fraction * 8.0, MILLIMETRE);
                assert!(got.normal.dot(expected.normal * signs) > 0.999, "{got:?} {expected:?}");
                // A bare triangle has only its winding to tell its front by.
                let is_wound = shape.as_trimesh().is_some() || shape.as_triangle().is_some();
                assert!(is_wound || signs.y < 0.0 || got.face == expected.face);
                hits += 1;
            }
            let nearest = mirrored.nearest_point(from * signs).unwrap();
            assert_at(nearest, original.nearest_point(from).unwrap() * signs, MILLIMETRE);
        }
    );
    assert!(hits > scaled(1800), "{hits}");
}

#[test]
fn the_mirrored_boxes_of_a_compound_are_all_there() {
    let row = (0..20_u8)
        .map(|x| (Pose::translation(f32::from(x), 0.0, 0.0), SharedShape::cuboid(0.3, 0.5, 0.5)));
    let mirrored =
        SharedShape::compound(row.collect()).scale_dyn(Vec3::new(-1.0, 1.0, 1.0), 8).unwrap();
    let mut scene = Scene::new();
    scene.insert(SharedShape(mirrored.into()), Pose::IDENTITY, ()).unwrap();
    for index in 0..20_u8 {
        let above = Vec3::new(0.25 - f32::from(index), 2.0, 0.0);
        let hit = scene.cast(&Ray::new(above, above.with_y(-2.0)), &|_| true).unwrap();
        assert_eq!((hit.point.y, hit.part), (0.5, Some(index.into())));
    }
}
