//! Frustums from cameras, matrices and planes.

use super::camera::{Camera, camera, plain_camera};
use hitsense::frustum::Containment::{Inside, Outside};
use hitsense::frustum::{Depth, Fov, Frustum, Plane};
use hitsense::glam::camera::{lh, rh};
use hitsense::glam::{Mat4, Vec4};
use hitsense::{Aabb, Angle, Eye, Vec2, Vec3};
use oracle::DVec3;
use support::{any, for_all};

/// Of the distance to a corner. An `f32` matrix places its far plane no better.
const MATRIX_ROUNDING: f64 = 1e-3;

#[test]
fn an_infinite_reversed_projection_has_no_far_limit() {
    let matrix = rh::proj::directx::perspective_infinite_reverse(1.0, 1.5, 0.1);
    for frustum in
        [Frustum::from_matrix(matrix, Depth::OneToZero).unwrap(), plain_camera(f32::INFINITY)]
    {
        assert!(
            frustum.planes().iter().all(|side| side.normal.is_finite() && side.offset.is_finite())
        );
        let distant = Aabb::from_half_extents(Vec3::Z * -1e6, Vec3::ONE);
        assert_eq!((frustum.test(distant), frustum.test_exact(distant)), (Inside, Inside));
        assert!(frustum.corners().is_none() && frustum.to_shape().is_none());
        assert_eq!(Frustum::from_planes(frustum.planes()).unwrap().test(distant), Inside);
    }
}

/// Asserts that the planes face inward through these corners, in order, as far as there are any.
#[track_caller]
fn assert_shape(frustum: &Frustum, corners: [DVec3; 8], endless: bool, context: &str) {
    let within = MATRIX_ROUNDING * corners[0].distance(corners[7]);
    for (index, corner) in corners.into_iter().enumerate() {
        for (side, plane) in frustum.planes().into_iter().enumerate() {
            let depth = plane.normal.as_dvec3().dot(corner) + f64::from(plane.offset);
            let on_it = (index >> (side / 2)) & 1 == side % 2 && !(endless && side == 5);
            let right = if on_it { depth.abs() <= within } else { depth > 0.0 };
            assert!(right, "corner {index} is {depth} inside plane {side}: {context}");
        }
        let got = frustum.corners().map(|corners| corners[index].as_dvec3().distance(corner));
        assert!(got.map_or(endless, |off| !endless && off <= within), "{index} {got:?}: {context}");
    }
}

/// Renumbers corners as if the sides with these bits were swapped.
fn swapped(corners: [DVec3; 8], bits: usize) -> [DVec3; 8] {
    std::array::from_fn(|index| corners[index ^ bits])
}

#[test]
fn cameras_and_planes_give_their_sides_in_order() {
    for_all!(300, [camera = camera(5.0), lengths = [(); 6].map(|()| any::scale(1e-3, 1e3))], {
        let (frustum, corners, context) =
            (camera.frustum(), camera.corners(), format!("{camera:?}"));
        assert_shape(&frustum, corners, false, &context);
        assert_shape(&Camera { far: f32::INFINITY, ..camera }.frustum(), corners, true, &context);

        let mirrored =
            Eye::new(camera.position, camera.forward * 7.0, camera.up * 0.1).left_handed();
        assert_shape(&camera.seen_by(&mirrored), swapped(corners, 1), false, &context);
        let stretched = std::array::from_fn(|side| {
            let (Plane { normal, offset }, length) = (frustum.planes()[side], lengths[side]);
            Plane { normal: normal * length, offset: offset * length }
        });
        assert_shape(&Frustum::from_planes(stretched).unwrap(), corners, false, &context);
    });
}

/// Each view-projection matrix, with its convention, whether it is endless, and its swapped sides.
macro_rules! matrices {
    ($hand:ident, $camera:expr, $mirror:expr) => {{
        use $hand::proj::{directx, opengl, vulkan};
        let Camera { position, forward, up, height, aspect, near, far, orthographic } = $camera;
        let [x, y] = [height * aspect / 2.0, height / 2.0];
        let mut list = Vec::new();
        macro_rules! both_ways {
            ($api:ident, $depths:expr, $flip:expr) => {
                for ((near, far), depth) in [(near, far), (far, near)].into_iter().zip($depths) {
                    let matrix = match orthographic {
                        true => $api::orthographic(-x, x, -y, y, near, far),
                        false => $api::perspective(height, aspect, near, far),
                    };
                    list.push((matrix, depth, false, $flip));
                }
            };
        }
        both_ways!(opengl, [Depth::MinusOneToOne, Depth::OneToMinusOne], 0);
        both_ways!(directx, [Depth::ZeroToOne, Depth::OneToZero], 0);
        both_ways!(vulkan, [Depth::ZeroToOne, Depth::OneToZero], 2);
        if !orthographic {
            let forward = directx::perspective_infinite(height, aspect, near);
            let reversed = directx::perspective_infinite_reverse(height, aspect, near);
            let to_opengl = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::Z * 2.0, Vec4::W - Vec4::Z);
            list.extend([
                (forward, Depth::ZeroToOne, true, 0),
                (reversed, Depth::OneToZero, true, 0),
                (to_opengl * forward, Depth::MinusOneToOne, true, 0),
                (to_opengl * reversed, Depth::OneToMinusOne, true, 0),
            ]);
        }
        let view = $hand::view::look_to_mat4(position, forward, up);
        list.into_iter()
            .map(move |(lens, depth, endless, flip)| (lens * view, depth, endless, flip | $mirror))
    }};
}

#[test]
fn matrices_of_every_depth_convention_and_handedness_give_the_cameras_frustum() {
    for_all!(200, [camera = camera(5.0)], {
        let all = matrices!(rh, camera, 0).chain(matrices!(lh, camera, 1));
        for (index, (matrix, depth, endless, bits)) in all.enumerate() {
            let context = format!("matrix {index}, {depth:?}, {camera:?}");
            let frustum = Frustum::from_matrix(matrix, depth).expect(&context);
            assert_shape(&frustum, swapped(camera.corners(), bits), endless, &context);
        }
    });
}

#[test]
fn a_games_usual_matrices_are_accepted_far_from_the_origin() {
    let cameras = any::in_turn([1e3, 1e4].map(camera));
    for_all!(
        200,
        [camera = cameras, near = any::scale(0.05, 0.3), far = any::scale(100.0, 1e4)],
        {
            let camera = Camera { near, far, orthographic: false, ..camera };
            for (matrix, depth, ..) in matrices!(rh, camera, 0) {
                let context = format!("{depth:?}, {camera:?}");
                let frustum = Frustum::from_matrix(matrix, depth).expect(&context);
                let places = [(0.8, 2.0), (0.8, far / 2.0), (1.2, 20.0), (0.0, -1.0)];
                let got = places.map(|(across, depth)| {
                    frustum.test(camera.point(across, 0.0, depth).as_vec3())
                });
                assert_eq!(got, [Inside, Inside, Outside, Outside], "{context}");
            }
        }
    );
}

#[test]
fn the_drawing_is_the_twelve_edges() {
    let frustum = plain_camera(10.0);
    let corners = frustum.corners().unwrap();
    let mut edges = std::collections::BTreeSet::new();
    frustum.draw(&mut |from, to, _| {
        let [from, to] = [from, to].map(|end| corners.iter().position(|&at| at == end).unwrap());
        assert!((from ^ to).is_power_of_two() && edges.insert((from.min(to), from.max(to))));
    });
    assert_eq!(edges.len(), 12);
}

#[test]
fn senseless_cameras_matrices_and_planes_are_refused() {
    let make = |forward, degrees, aspect, near, far| {
        let eye = Eye::new(Vec3::ZERO, forward, Vec3::Y);
        Frustum::perspective(&eye, Fov::Vertical(Angle::degrees(degrees)), aspect, near..far)
    };
    assert_eq!(make(Vec3::Y, 60.0, 1.0, 0.1, 9.0).unwrap().test(Vec3::Y), Inside, "straight up");
    let mut results =
        vec![make(Vec3::ZERO, 60.0, 1.0, 0.1, 9.0), make(Vec3::X, 180.0, 1.0, 0.1, 9.0)];
    for bad in [0.0, -1.0, f32::NAN] {
        results.extend([make(Vec3::X, bad, 1.0, 0.1, 9.0), make(Vec3::X, 60.0, bad, 0.1, 9.0)]);
        results
            .extend([make(Vec3::X, 60.0, 1.0, bad - 0.1, 9.0), make(Vec3::X, 60.0, 1.0, 0.1, bad)]);
        results.push(Frustum::orthographic(
            &Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y),
            Vec2::splat(bad),
            0.0..1.0,
        ));
    }
    results.extend(
        [Mat4::ZERO, Mat4::NAN].map(|matrix| Frustum::from_matrix(matrix, Depth::ZeroToOne)),
    );
    let planes = plain_camera(10.0).planes();
    let outward = planes.map(|side| Plane { normal: -side.normal, offset: -side.offset });
    results.extend([outward, [planes[0]; 6]].map(Frustum::from_planes));
    assert_eq!(results.iter().position(Result::is_ok), None);
}

#[test]
fn a_projection_with_an_oblique_near_plane_agrees_with_clip_space() {
    let (mut inside, mut outside) = (0, 0);
    for_all!(
        60,
        [
            degrees = any::sometimes(0.3, 30.0, any::range(-50.0, 50.0)),
            roll = any::range(0.0, std::f32::consts::TAU),
            points = any::many(200..=200, any::point(1.0))
        ],
        {
            // Lengyel's oblique projection: the mirror's plane takes the place of the depth row.
            let plain = rh::proj::directx::perspective(1.0, 1.5, 0.1, 50.0);
            let tilt = hitsense::Quat::from_rotation_z(roll)
                * hitsense::Quat::from_rotation_y(degrees.to_radians());
            let normal = tilt * -Vec3::Z;
            let mirror = normal.extend(-normal.dot(Vec3::Z * -3.0));
            let corner =
                plain.inverse() * Vec4::new(mirror.x.signum(), mirror.y.signum(), 1.0, 1.0);
            let mut rows = plain.transpose();
            rows.z_axis = mirror / mirror.dot(corner);
            let matrix = rows.transpose();

            let frustum = Frustum::from_matrix(matrix, Depth::ZeroToOne).unwrap();
            for point in points {
                let point = Vec3::new(point.x, point.y, -1.0) * 30.0_f32.powf(0.5 + 0.7 * point.z);
                let clip = matrix.as_dmat4() * point.extend(1.0).as_dvec4();
                let margins =
                    [clip.w - clip.x.abs(), clip.w - clip.y.abs(), clip.z, clip.w - clip.z];
                let margin = margins.into_iter().fold(f64::INFINITY, f64::min);
                if margin.abs() > 1e-3 * clip.w {
                    let speck = Aabb::from_half_extents(point, Vec3::splat(1e-5));
                    let expected = if margin > 0.0 { Inside } else { Outside };
                    assert_eq!(
                        (frustum.test(speck), frustum.test_exact(speck)),
                        (expected, expected)
                    );
                    *(if margin > 0.0 { &mut inside } else { &mut outside }) += 1;
                }
            }
        }
    );
    assert!(inside > 1000 && outside > 1000, "{inside} and {outside}");
}
