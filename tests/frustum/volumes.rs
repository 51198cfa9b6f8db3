//! Points, spheres and boxes against the oracle.

use super::camera::{Camera, MILLIMETRE, Nearby, bad_boxes, camera, plain_camera};
use hitsense::frustum::Containment::{Crossing, Inside, Outside};
use hitsense::frustum::{Fov, Frustum, Volume};
use hitsense::parry3d::bounding_volume::BoundingSphere;
use hitsense::{Aabb, Angle, Collider, Eye, Pose, Quat, SharedShape, Vec3};
use oracle::{DVec3, Mesh, Model, Rigid, frustum_box_margin};
use proptest::strategy::Strategy;
use support::scale::scaled;
use support::{any, for_all};

#[test]
fn only_the_exact_test_rejects_a_box_off_a_far_edge() {
    let eye = Eye::new(Vec3::Z * 2.0, Vec3::X, Vec3::Z);
    let frustum =
        Frustum::perspective(&eye, Fov::Horizontal(Angle::radians(1.05)), 1.8, 0.55..2.5).unwrap();
    let bounds = Aabb::new(Vec3::new(2.2, -0.5, 0.0), Vec3::new(3.2, 0.5, 1.0));
    assert_eq!((frustum.test(bounds), frustum.test_exact(bounds)), (Crossing, Outside));
    let half_width = 2.5 * 0.525f32.tan();
    let far_top_right = Vec3::new(2.5, -half_width, 2.0 + half_width / 1.8);
    assert!(frustum.corners().unwrap()[7].abs_diff_eq(far_top_right, MILLIMETRE as f32));
}

fn boxes_agree_with_the_oracle(distance: f32, within: f64, endless: bool) {
    let mut caught = 0;
    let rotation = any::sometimes(0.5, None, any::rotation().prop_map(Some));
    for_all!(
        2000,
        [rotation = rotation, nearby = any::of::<Nearby>(), camera = camera(distance)],
        {
            let (center, half) = camera.box_nearby(&nearby);
            let (pose, half, volume) = if let Some(rotation) = rotation {
                let pose = Pose::from_parts(center, rotation);
                (Rigid::from(pose), half.as_dvec3(), Volume::oriented_box(pose, half))
            } else {
                let bounds = Aabb::from_half_extents(center, half);
                let [low, high] = [bounds.mins, bounds.maxs].map(DVec3::from);
                (
                    Rigid { translation: low.midpoint(high), ..Rigid::IDENTITY },
                    (high - low) / 2.0,
                    bounds.into(),
                )
            };
            let (mut frustum, mut camera) = (camera.frustum(), camera);
            if endless {
                frustum = Camera { far: f32::INFINITY, ..camera }.frustum();
                // No box reaches this far.
                camera.far *= 6.0;
            }
            let margin = frustum_box_margin(&camera.corners(), pose, half);
            let corner = |index: usize| {
                DVec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }))
            };
            let inset = (0..8).map(|index| camera.depth_of(pose.to_world(corner(index) * half)));
            let inset = inset.fold(f64::INFINITY, f64::min);

            let (fast, exact) = (frustum.test(volume), frustum.test_exact(volume));
            let context = format!("{fast:?} {exact:?}, margin {margin}, inset {inset}");
            assert!(margin <= 0.0 || (fast != Outside && exact != Outside), "{context}");
            assert!(margin > -within || exact == Outside, "{context}");
            // What is inside by no more than the padding of the plane test may be called crossing.
            assert!(if fast == Inside { inset > 0.0 } else { inset < 2.0 * within }, "{context}");
            assert!(fast == exact || (fast, exact) == (Crossing, Outside), "{context}");
            caught += usize::from(fast != exact);
        }
    );
    assert!(caught > scaled(10), "only {caught} boxes needed the exact test");
}

#[test]
fn no_visible_box_is_rejected_and_the_exact_test_passes_no_other() {
    boxes_agree_with_the_oracle(3.0, MILLIMETRE, false);
}

#[test]
fn boxes_are_judged_as_well_far_from_the_origin() {
    boxes_agree_with_the_oracle(1e3, MILLIMETRE, false);
    boxes_agree_with_the_oracle(1e4, 10.0 * MILLIMETRE, false);
}

#[test]
fn boxes_are_judged_as_well_by_an_endless_frustum() {
    boxes_agree_with_the_oracle(3.0, MILLIMETRE, true);
    boxes_agree_with_the_oracle(1e3, MILLIMETRE, true);
}

#[test]
fn points_spheres_and_the_frustums_shape_agree_with_the_oracle() {
    for_all!(200, [places = any::many(20..=20, any::of::<Nearby>()), camera = camera(3.0)], {
        let corners = camera.corners().map(|at| at.as_vec3());
        let hull = SharedShape::convex_mesh(corners.into(), &Mesh::cuboid(Vec3::ONE).indices);
        let (model, frustum) = (Model::new(&*hull.unwrap()), camera.frustum());
        let shape = frustum.to_shape().expect("a shape");
        let trigger = Collider::new(&*shape, Pose::IDENTITY);
        for nearby in &places {
            let (center, half) = camera.box_nearby(nearby);
            let gap = model.distance(center.into());
            for (volume, radius) in
                [(center.into(), 0.0), (BoundingSphere::new(center, half.x).into(), half.x)]
            {
                let (volume, reach): (Volume, _) = (volume, f64::from(radius));
                if (gap.abs() - reach).abs() < MILLIMETRE {
                    continue;
                }
                let expected = if gap.abs() < reach {
                    Crossing
                } else {
                    [Inside, Outside][usize::from(gap > 0.0)]
                };
                assert_eq!(frustum.test_exact(volume), expected, "{gap} {radius}");
                assert!(expected == Outside || frustum.test(volume) == expected);
                let ball = SharedShape::ball(radius);
                let apart = trigger
                    .distance(&Collider::new(&*ball, Pose::from_translation(center)))
                    .unwrap();
                assert!((f64::from(apart) - (gap - reach).max(0.0)).abs() <= MILLIMETRE);
            }
        }
    });
}

#[test]
fn the_shape_of_a_long_thin_frustum_has_every_corner_and_faces_outward() {
    let camera = Camera {
        position: Vec3::X * 3.0,
        forward: Vec3::new(-0.125_832_08, -0.836_043_66, 0.534_038_66),
        up: Vec3::new(0.938_605_7, 0.073_975_64, 0.336_967_3),
        height: 0.254_459_74,
        orthographic: true,
        aspect: 0.849,
        near: 0.75,
        far: 25.107_313,
    };
    let eye = Eye::new(camera.position, camera.forward, camera.up);
    let mut mirrored = camera.frustum().planes();
    mirrored.swap(0, 1);
    for frustum in [camera.seen_by(&eye), Frustum::from_planes(mirrored).unwrap()] {
        let shape = frustum.to_shape().unwrap();
        let model = Model::new(&*shape);
        assert!(camera.corners().iter().all(|&it| model.distance(it).abs() <= MILLIMETRE));
        let (hull, middle) = (shape.as_convex_polyhedron().unwrap(), camera.point(0.0, 0.0, 9.0));
        for face in hull.faces() {
            let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
            assert!(face.normal.dot(hull.points()[corner as usize] - middle.as_vec3()) > 0.0);
        }
    }
}

#[test]
fn a_volume_that_is_not_valid_is_outside() {
    let (frustum, middle) = (plain_camera(10.0), Vec3::Z * -5.0);
    let mut volumes = bad_boxes().map(Volume::from).to_vec();
    volumes.push(Volume::oriented_box(Pose::from_parts(middle, Quat::NAN), Vec3::ONE));
    for size in [-1.0, f32::NAN, f32::INFINITY] {
        let pose = Pose::from_translation(middle);
        volumes
            .extend([Volume::sphere(middle, size), Volume::oriented_box(pose, Vec3::splat(size))]);
    }
    for volume in volumes {
        assert_eq!(
            (frustum.test(volume), frustum.test_exact(volume)),
            (Outside, Outside),
            "{volume:?}"
        );
    }
}
