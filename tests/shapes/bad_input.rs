//! Values that make no sense: a query finds nothing, a scene refuses, and nothing panics.

use super::awkward::specimen;
use super::trial::{all_hits, at_origin, ray};
use hitsense::limits::MAX_COORDINATE;
use hitsense::parry3d::shape::{Capsule, Cylinder, RoundShape};
use hitsense::parry3d::utils::Array2;
use hitsense::{Collider, Error, Hit, Motion, Pose, Quat, Ray, Scene, SharedShape, Sweep, Vec3};
use oracle::{Kind, Mesh};
use proptest::strategy::Strategy;
use support::{any, for_all};

const UNUSABLE: [f32; 6] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -f32::MAX, 2.0 * MAX_COORDINATE];

/// Goes down through the top of every specimen.
fn downward() -> Ray {
    ray([0.0, 3.0, 0.0], [0.0, -3.0, 0.0])
}

fn unusable_points() -> impl Iterator<Item = Vec3> {
    UNUSABLE.into_iter().flat_map(|value| {
        [
            Vec3::ZERO.with_x(value),
            Vec3::ZERO.with_y(value),
            Vec3::ZERO.with_z(value),
            Vec3::splat(value),
        ]
    })
}

fn unusable_motions() -> Vec<Motion> {
    let rotations = UNUSABLE
        .into_iter()
        .chain([0.0, 1e-42, 0.1, 3.0])
        .map(|w| Quat::from_xyzw(0.0, 0.0, 0.0, w));
    let poses = rotations.map(|rotation| Pose::from_parts(Vec3::ZERO, rotation));
    let (here, turned) = (Pose::IDENTITY, Pose::rotation(Vec3::Y));
    let by_pose = poses.chain(unusable_points().map(Pose::from_translation)).flat_map(|bad| {
        [
            bad.into(),
            Motion::screw(here, bad),
            Motion::screw(bad, here),
            Motion::about(bad, here, Vec3::ZERO),
        ]
    });
    let by_pivot = unusable_points().flat_map(|bad| {
        [
            Motion::about(here, turned, bad),
            Motion::about_moving(here, turned, bad, Vec3::ZERO),
            Motion::about_moving(here, turned, Vec3::ZERO, bad),
        ]
    });
    by_pose.chain(by_pivot).collect()
}

fn unusable_spans() -> impl Iterator<Item = std::ops::Range<f32>> {
    let ends = UNUSABLE.into_iter().chain([-0.1, 1.1]).flat_map(|bad| [(bad, 1.0), (0.0, bad)]);
    ends.chain([(0.8, 0.2)]).map(|(start, end)| start..end)
}

fn for_each_specimen(check: impl Fn(&Collider)) {
    for (shape, pose) in Kind::ALL.map(specimen) {
        check(&Collider::new(&*shape, pose));
    }
}

#[track_caller]
fn assert_ray_misses(collider: &Collider, ray: &Ray) {
    let answers = (collider.cast(ray), collider.exit(ray), all_hits(collider, ray));
    assert_eq!(answers, (None, None, vec![]), "{ray:?} on {collider:?}");
}

#[track_caller]
fn assert_absent(collider: &Collider) {
    assert_ray_misses(collider, &downward());
    assert_ray_misses(collider, &downward().during(0.0..1.0));
    let sweep = Sweep::ball(downward().from, downward().to, 2.0);
    assert_eq!(collider.sweep(&sweep), None, "{collider:?}");
    assert_eq!(collider.sweep(&sweep.during(0.0..1.0)), None, "{collider:?}");
    assert_eq!(collider.nearest_point(Vec3::ONE), None, "{collider:?}");
    let ball = SharedShape::ball(5.0);
    for (one, other) in [(*collider, at_origin(&ball)), (at_origin(&ball), *collider)] {
        let answers = (one.distance(&other), one.overlaps(&other));
        assert_eq!(answers, (Ok(f32::INFINITY), Ok(false)), "{collider:?}");
    }
}

#[test]
fn a_ray_with_an_unusable_end_or_span_hits_nothing() {
    for_each_specimen(|collider| {
        let ends = unusable_points()
            .flat_map(|bad| [Ray::new(bad, Vec3::ZERO), Ray::new(Vec3::ZERO, bad)]);
        for ray in ends.chain(unusable_spans().map(|span| downward().during(span))) {
            assert!(!ray.is_valid(), "{ray:?}");
            assert_ray_misses(collider, &ray);
        }
    });
}

#[test]
fn an_unusable_sweep_touches_nothing_and_has_no_bounds() {
    let blade = Capsule::new_y(2.0, 0.5);
    let mut sweeps: Vec<_> =
        unusable_motions().into_iter().map(|bad| Sweep::capsule(blade, bad)).collect();
    sweeps.extend(
        UNUSABLE.into_iter().chain([-0.5]).map(|bad| Sweep::ball(Vec3::ZERO, Vec3::Y, bad)),
    );
    sweeps.extend(unusable_spans().map(|bad| Sweep::capsule(blade, Pose::IDENTITY).during(bad)));
    sweeps.extend(unusable_points().flat_map(|bad| {
        [
            Sweep::ball(Vec3::Y, bad, 0.5),
            Sweep::capsule(Capsule::new(Vec3::Y, bad, 0.5), Pose::IDENTITY),
        ]
    }));
    for_each_specimen(|collider| {
        for sweep in &sweeps {
            assert_eq!((collider.sweep(sweep), sweep.bounds()), (None, None), "{sweep:?}");
        }
    });
}

#[test]
fn an_unusable_point_has_no_nearest_point() {
    for_each_specimen(|collider| {
        for point in unusable_points() {
            assert_eq!(collider.nearest_point(point), None, "{point} on {collider:?}");
        }
    });
}

#[test]
fn a_collider_on_an_unusable_motion_is_absent() {
    for_each_specimen(|collider| {
        for motion in unusable_motions() {
            let lost = Collider::new(collider.shape, motion);
            assert_absent(&lost);
            assert_eq!((lost.bounds(), motion.pose_at(0.5)), (None, None), "{motion:?}");
        }
    });
}

#[test]
fn a_motion_has_no_pose_outside_its_step() {
    for fraction in UNUSABLE.into_iter().chain([-0.01, 1.01]) {
        assert_eq!(Motion::still(Pose::IDENTITY).pose_at(fraction), None, "{fraction}");
    }
}

/// Shapes with a size that no scale makes negative.
fn with_length(size: f32) -> Vec<SharedShape> {
    vec![
        SharedShape::ball(size),
        SharedShape::capsule_y(1.0, size),
        SharedShape::cone(size, 1.0),
        SharedShape::round_cuboid(1.0, 1.0, 1.0, size),
        SharedShape::round_cone(1.0, 1.0, size),
        SharedShape::round_triangle(Vec3::X, Vec3::Y, Vec3::Z, size),
    ]
}

/// Shapes with a size that a mirror makes negative.
fn with_extent(size: f32) -> Vec<SharedShape> {
    // parry's constructor would panic on a negative size.
    let short = Cylinder { half_height: size, radius: 1.0 };
    vec![
        SharedShape::cuboid(1.0, size, 1.0),
        SharedShape::new(short),
        SharedShape::new(Cylinder { half_height: 1.0, radius: size }),
        SharedShape::cone(1.0, size),
        SharedShape::new(RoundShape { inner_shape: short, border_radius: 0.1 }),
    ]
}

fn senseless_shapes() -> Vec<SharedShape> {
    let mut shapes: Vec<_> = UNUSABLE.into_iter().chain([-1.0]).flat_map(with_length).collect();
    shapes.extend(UNUSABLE.into_iter().flat_map(with_extent));
    shapes.extend([Vec3::ZERO, Vec3::NAN, Vec3::INFINITY].map(SharedShape::halfspace));
    shapes.extend(unusable_points().flat_map(|bad| {
        [
            SharedShape::segment(Vec3::ZERO, bad),
            SharedShape::capsule(bad, Vec3::ZERO, 1.0),
            SharedShape::triangle(Vec3::X, bad, Vec3::NEG_X),
        ]
    }));
    shapes
}

#[test]
fn a_senseless_shape_is_absent() {
    for shape in senseless_shapes() {
        assert_absent(&at_origin(&shape));
    }
}

/// Shapes of many parts, of which only one is senseless.
fn partly_senseless_shapes() -> Vec<SharedShape> {
    let mut shapes = Vec::new();
    for bad in [f32::NAN, 1e30] {
        let mut mesh = Mesh::cuboid(Vec3::ONE);
        mesh.indices.truncate(2);
        mesh.vertices[2].y = bad;
        let heights = |last| Array2::new(2, 2, vec![0.0, 0.0, 0.0, last]);
        shapes.extend([
            mesh.shape(),
            SharedShape::polyline(vec![Vec3::X, Vec3::ZERO, Vec3::Y * bad], None),
            SharedShape::heightfield(heights(bad), Vec3::ONE),
            SharedShape::heightfield(heights(0.0), Vec3::ONE.with_x(bad)),
            SharedShape::compound(vec![(Pose::translation(bad, 0.0, 0.0), SharedShape::ball(1.0))]),
            SharedShape::voxels(Vec3::ONE.with_y(bad), &[hitsense::glam::IVec3::ZERO]),
        ]);
    }
    shapes.push(SharedShape::compound(vec![(Pose::IDENTITY, SharedShape::ball(-1.0))]));
    shapes
}

#[test]
fn a_scene_refuses_a_senseless_shape_and_names_the_fault() {
    let mut scene = Scene::new();
    for shape in senseless_shapes().into_iter().chain(partly_senseless_shapes()) {
        match scene.insert(shape.clone(), Pose::IDENTITY, ()) {
            Err(error @ (Error::Invalid { field, .. } | Error::BeyondLimit { field, .. })) => {
                assert!(!field.is_empty() && error.to_string().contains(field), "{error}");
            }
            other => panic!("{other:?} for {:?}", shape.as_typed_shape()),
        }
    }
    assert!(scene.is_empty());
}

/// Asserts only what holds for any input: answers are numbers, and in range.
fn assert_well_formed(collider: &Collider, ray: &Ray, sweep: &Sweep) {
    let context = || format!("{ray:?}, {sweep:?} on {collider:?}");
    let hits = [collider.cast(ray), collider.exit(ray), collider.sweep(sweep)];
    for hit @ Hit { fraction, point, normal, .. } in hits.into_iter().flatten() {
        let sound = (0.0..=1.0).contains(&fraction) && point.is_finite() && normal.is_normalized();
        assert!(sound, "{hit:?} from {}", context());
    }
    assert!(collider.nearest_point(ray.from).is_none_or(Vec3::is_finite), "{}", context());
    let other = SharedShape::cylinder(1.0, 1.0);
    let distance = collider.distance(&Collider::new(&*other, Pose::from_translation(ray.to)));
    assert!(distance.is_ok_and(|distance| distance >= 0.0), "{distance:?} from {}", context());
    let bounds = collider.bounds();
    assert!(
        bounds.is_none_or(|bounds| !bounds.mins.is_nan() && !bounds.maxs.is_nan()),
        "{}",
        context()
    );
}

#[test]
fn a_shape_with_one_senseless_part_gives_no_nan() {
    for shape in partly_senseless_shapes() {
        assert_well_formed(
            &at_origin(&shape),
            &downward(),
            &Sweep::ball(Vec3::Y * 3.0, Vec3::ZERO, 1.0),
        );
    }
}

#[test]
fn extreme_but_usable_values_give_no_nan() {
    const SIZES: [f32; 7] = [0.0, 1e-42, 1e-20, 1e-6, 1.0, 1e4, MAX_COORDINATE];
    let size = || any::one_of(SIZES);
    let signed = any::one_of([SIZES, SIZES.map(|size| -size)].concat());
    let point = || [(); 3].map(|()| signed.clone()).prop_map(Vec3::from).boxed();
    let motion = || {
        let pose = || (point(), any::rotation()).prop_map(|(at, turn)| Pose::from_parts(at, turn));
        (any::below(3), pose(), pose(), point()).prop_map(|(kind, start, end, pivot)| {
            [start.into(), Motion::screw(start, end), Motion::about(start, end, pivot)][kind]
        })
    };
    let shapes = any::in_turn([
        any::one_of(Kind::ALL).prop_map(|kind| specimen(kind).0).boxed(),
        (size(), any::below(11))
            .prop_map(|(size, kind)| {
                [with_length(size), with_extent(size)].concat().swap_remove(kind)
            })
            .boxed(),
    ]);
    let capsules = (point(), point(), size()).prop_map(|(a, b, radius)| Capsule::new(a, b, radius));
    for_all!(
        1500,
        [
            span = any::one_of([1.0..1.0, 0.0..1.0]),
            body = motion(),
            blade = motion(),
            ends = [point(), point()],
            capsule = capsules,
            shape = shapes
        ],
        {
            let ray = Ray::new(ends[0], ends[1]).during(span.clone());
            let sweep = Sweep::capsule(capsule, blade).during(span);
            assert_well_formed(&Collider::new(&*shape, body), &ray, &sweep);
        }
    );
}
