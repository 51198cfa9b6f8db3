//! The outline by rays.

use super::kit::{EYE, bearing};
use hitsense::vision::{self, FanSettings};
use hitsense::{Angle, Eye, FnWorld, Pose, RayWorld, SharedShape, Vec3};
use oracle::{Mesh, Model};
use proptest::strategy::Strategy;
use support::{any, for_all};

/// Metres. The promised accuracy.
const MILLIMETRE: f32 = 1e-3;

fn fan(bodies: &[(Pose, SharedShape)], eye: &Eye, settings: &FanSettings) -> Vec<Vec3> {
    let (world, mut outline) = (FnWorld::new(|ray, keep| bodies.cast(ray, keep)), vec![Vec3::NAN]);
    vision::fan(&world, eye, settings, |_| true, &mut outline).unwrap();
    outline
}

#[test]
fn an_open_fan_is_an_even_arc_from_left_to_right() {
    let settings = FanSettings::default().half_angle(Angle::degrees(180.0)).range(7.0).rays(9);
    for (eye, right) in [(EYE, 1.0), (EYE.left_handed(), -1.0)] {
        let outline = fan(&[], &eye, &settings);
        assert_eq!(outline.len(), 9);
        for (point, index) in outline.into_iter().zip(-4..=4i8) {
            assert!(point.distance(bearing(right * 45.0 * f32::from(index), 7.0)) < MILLIMETRE);
        }
    }
}

#[test]
fn every_point_is_the_first_thing_in_its_direction_and_they_are_in_order() {
    let pose = || {
        (any::range(-70.0, 70.0), any::range(4.0, 21.0), any::rotation()).prop_map(
            |(degrees, distance, rotation)| Pose::from_parts(bearing(degrees, distance), rotation),
        )
    };
    for_all!(30, [poses = [(); 8].map(|()| pose())], {
        let bodies = poses.map(|pose| (pose, SharedShape::cuboid(1.0, 0.5, 1.5)));
        let models = bodies.each_ref().map(|(pose, shape)| Model::new(&**shape).placed(*pose));
        let outline = fan(&bodies, &EYE, &FanSettings::default());
        assert!(outline.len() > 48 && outline.is_sorted_by_key(|point| point.z.atan2(point.x)));
        for point in outline {
            let gaps = models.iter().map(|model| model.distance(point.into()) as f32);
            assert!(gaps.fold(20.0 - point.length(), f32::min).abs() < MILLIMETRE, "{point}");
            let depth =
                |model: &Model| -model.segment_distance(Vec3::ZERO.into(), point.into()) as f32;
            assert!(models.iter().all(|model| depth(model) < MILLIMETRE), "{point} is hidden");
        }
    });
}

#[test]
fn each_refinement_halves_the_error_at_an_edge() {
    let pillar = [(Pose::translation(5.0, 0.0, 0.0), SharedShape::cuboid(1.0, 1.0, 1.0))];
    for refinements in 0..12 {
        let outline = fan(&pillar, &EYE, &FanSettings::default().rays(13).refinements(refinements));
        let within = 10f32.to_radians() / f32::from(1u16 << refinements);
        let jumps: Vec<_> =
            outline.windows(2).filter(|pair| pair[0].distance(pair[1]) > 10.0).collect();
        assert_eq!(jumps.len(), 2);
        for point in jumps.into_iter().flatten() {
            assert!((point.z.abs().atan2(point.x) - 0.25f32.atan()).abs() <= within, "{point}");
        }
    }
}

#[test]
fn the_corners_of_one_mesh_are_found_and_its_flat_walls_are_left_alone() {
    let room = [(Pose::IDENTITY, Mesh::cuboid(Vec3::new(4.0, 2.0, 3.0)).shape())];
    let outline = fan(&room, &EYE, &FanSettings::default().rays(12).refinements(10));
    for corner in [-3.0, 3.0].map(|z| Vec3::new(4.0, 0.0, z)) {
        assert!(
            outline.iter().any(|point| point.distance(corner) < 2.0 * MILLIMETRE),
            "{outline:?}"
        );
    }
    assert!(outline.len() <= 12 + 2 * 10, "{} points", outline.len());
}

#[test]
fn the_filter_lets_an_eye_see_out_of_its_own_body() {
    let (body, mut outline) = ([(Pose::IDENTITY, SharedShape::ball(0.4))], Vec::new());
    assert!(fan(&body, &EYE, &FanSettings::default()).iter().all(|&point| point == Vec3::ZERO));
    vision::fan(&body, &EYE, &FanSettings::default(), |_| false, &mut outline).unwrap();
    assert!(
        outline.len() == 48
            && outline.iter().all(|point| (point.length() - 20.0).abs() < MILLIMETRE)
    );
}

#[test]
fn a_bad_fan_is_refused_and_leaves_the_outline() {
    let (good, world) =
        (FanSettings::default, [(Pose::translation(5.0, 0.0, 0.0), SharedShape::ball(2.0))]);
    for (eye, settings) in [
        (EYE, good().rays(1)),
        (EYE, good().rays(usize::MAX)),
        (EYE, good().refinements(u32::MAX)),
        (EYE, good().range(f32::NAN)),
        (EYE, good().half_angle(Angle::degrees(181.0))),
        (Eye::new(Vec3::ZERO, Vec3::ZERO, Vec3::Y), good()),
    ] {
        let mut outline = vec![Vec3::X];
        assert!(
            vision::fan(&world, &eye, &settings, |_| true, &mut outline).is_err(),
            "{settings:?}"
        );
        assert_eq!(outline, [Vec3::X]);
    }
}
