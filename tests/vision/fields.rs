//! Each field of view against its closed form.

use super::kit::{EYE, bearing, cone};
use hitsense::frustum::Fov;
use hitsense::vision::{FieldOfView, Vision, VisionSettings, Zone};
use hitsense::{Angle, Eye, Pose, Vec3};
use oracle::{DVec3, Rigid};
use proptest::strategy::{BoxedStrategy, Strategy};
use support::property::Cases;
use support::scale::scaled;
use support::{any, for_all};

/// Metres. The promised accuracy.
const MILLIMETRE: f64 = 1e-3;
/// Metres. How far outside the best of the samples on a body that touches a field can be.
const SAMPLING: f64 = 1e-2;
const SAMPLES: u32 = 2000;

/// A field of one of five kinds.
fn field_of(kind: usize) -> BoxedStrategy<FieldOfView> {
    (any::range(2.0, 8.0), [(); 3].map(|()| any::unit()))
        .prop_map(move |(range, widths)| field(kind, range, widths))
        .boxed()
}

/// Each width runs from 0 for 3 degrees to 1 for somewhat past the widest angle, on a log scale.
fn field(kind: usize, range: f32, widths: [f32; 3]) -> FieldOfView {
    let mut widths = widths.into_iter();
    let mut angle = |most: f32| {
        Angle::degrees((3.0 * (most * 1.3 / 3.0).powf(widths.next().unwrap())).min(most))
    };
    match kind {
        0 => FieldOfView::Cone { half_angle: angle(180.0), range },
        1 => FieldOfView::Sector {
            horizontal_half_angle: angle(180.0),
            vertical_half_angle: angle(100.0),
            range,
        },
        2 => FieldOfView::Frustum {
            fov: Fov::Vertical(angle(150.0)),
            aspect: 1.7,
            near: 0.4,
            far: range,
        },
        3 => FieldOfView::Frustum {
            fov: Fov::Horizontal(angle(150.0)),
            aspect: 0.8,
            near: 0.1,
            far: range,
        },
        _ => FieldOfView::Profile(vec![
            (1.0, angle(140.0)),
            (3.0, angle(90.0)),
            (3.0 + range, angle(40.0)),
        ]),
    }
}

/// Roughly the metres by which a point is inside, with the right sign. X is forward and Y is up.
fn margin(field: &FieldOfView, point: DVec3) -> f64 {
    let radians = |angle: &Angle| f64::from(angle.to_radians());
    let (distance, level) = (point.length(), point.x.hypot(point.z));
    let off_axis = point.y.hypot(point.z).atan2(point.x);
    let within = |half: f64, angle: f64, range: f32| {
        ((half - angle) * distance).min(f64::from(range) - distance)
    };
    match field {
        FieldOfView::Cone { half_angle, range } => within(radians(half_angle), off_axis, *range),
        FieldOfView::Sector { horizontal_half_angle, vertical_half_angle, range } => {
            let across = (radians(horizontal_half_angle) - point.z.abs().atan2(point.x)) * level;
            within(radians(vertical_half_angle), point.y.abs().atan2(level), *range).min(across)
        }
        FieldOfView::Frustum { fov, aspect, near, far } => {
            let (height, aspect) = match (fov, f64::from(*aspect)) {
                (Fov::Vertical(angle), aspect) => ((radians(angle) / 2.0).tan(), aspect),
                (Fov::Horizontal(angle), aspect) => ((radians(angle) / 2.0).tan() / aspect, aspect),
                _ => unreachable!(),
            };
            let side = |slope: f64, at: f64| (slope * point.x - at.abs()) / slope.hypot(1.0);
            let ends = (point.x - f64::from(*near)).min(f64::from(*far) - point.x);
            side(height, point.y).min(side(height * aspect, point.z)).min(ends)
        }
        FieldOfView::Profile(stops) => {
            let half = stops.windows(2).fold(radians(&stops[0].1), |half, pair| {
                let share = (distance - f64::from(pair[0].0)) / f64::from(pair[1].0 - pair[0].0);
                half + (radians(&pair[1].1) - radians(&pair[0].1)) * share.clamp(0.0, 1.0)
            });
            within(half, off_axis, stops[stops.len() - 1].0)
        }
        _ => unreachable!(),
    }
}

fn every_field() -> impl Strategy<Value = FieldOfView> {
    any::in_turn((0..5).map(field_of))
}

/// An eye whose directions are neither unit nor square, and its pose.
fn view() -> impl Strategy<Value = (Eye, Pose)> {
    (any::chance(0.5), any::in_turn([3.0, 500.0].map(any::pose))).prop_map(|(is_left, pose)| {
        let [forward, up] =
            [Vec3::X * 3.0, Vec3::new(0.2, 0.5, 0.0)].map(|axis| pose.rotation * axis);
        let eye = Eye::new(pose.translation, forward, up);
        (if is_left { eye.left_handed() } else { eye }, pose)
    })
}

#[test]
fn every_field_holds_the_points_that_its_closed_form_does() {
    let point = (any::point(1.0), any::scale(0.2, 9.0), any::range(-4.0, 10.0))
        .prop_map(|(way, spread, ahead)| (way * spread).with_x(ahead));
    let points = any::many(200..=200, point);
    for kind in 0..5 {
        let (cases, mut inside) = (Cases { count: 100, seed: kind as u64 }, 0);
        for_all!(cases, [points = points.clone(), view = view(), field = field_of(kind)], {
            let (eye, pose) = view;
            for point in points.into_iter().map(|point| pose * point) {
                let margin = margin(&field, Rigid::from(pose).to_local(point.into()));
                let right =
                    margin.abs() < MILLIMETRE || field.contains(&eye, point) == (margin > 0.0);
                assert!(right, "{point} is {margin} inside");
                inside += usize::from(margin > 0.0);
            }
        });
        assert!(inside > scaled(1000), "only {inside} in fields of kind {kind}");
    }
}

#[test]
fn a_body_is_in_view_when_some_point_of_it_is() {
    let mut only_the_middle = 0;
    for_all!(
        3000,
        [
            view = view(),
            aside = any::point(1.0),
            ahead = any::range(-1.0, 6.0),
            axis = any::direction(),
            half_height = any::range(0.3, 1.0),
            field = every_field()
        ],
        {
            let ((eye, pose), middle, half) = (view, aside + Vec3::X * ahead, axis * half_height);
            let [foot, head] = [middle - half, middle + half].map(|end| pose * end);
            let [low, high] = [foot, head].map(|end| Rigid::from(pose).to_local(end.into()));
            let best = (0..=SAMPLES)
                .map(|sample| {
                    margin(&field, low.lerp(high, f64::from(sample) / f64::from(SAMPLES)))
                })
                .fold(f64::NEG_INFINITY, f64::max);

            let got = field.contains_body(&eye, foot, head);
            assert!(if got { best > -SAMPLING } else { best < MILLIMETRE }, "{best} {field:?}");
            only_the_middle +=
                usize::from(got && margin(&field, low).max(margin(&field, high)) < 0.0);
        }
    );
    assert!(only_the_middle > scaled(60), "only {only_the_middle}");
}

#[test]
fn a_camera_that_looks_down_past_a_man_sees_his_middle() {
    let (field, eye) =
        (cone(8.0, 10.0), Eye::new(Vec3::Y * 3.0, Vec3::new(1.0, -1.0, 0.0), Vec3::Y));
    let [foot, head, eye_level] = [0.0, 1.8, 3.0].map(|y| Vec3::new(2.0, y, 0.0));
    assert!([foot, head, eye_level].iter().all(|&point| !field.contains(&eye, point)));
    assert!(field.contains_body(&eye, foot, head));
}

#[test]
fn a_long_body_that_runs_just_outside_an_edge_is_not_in_view() {
    let field = cone(30.0, 1000.0);
    for (offset, expected) in [(0.002, false), (-0.002, true)] {
        let [foot, head] = [1.0, 100.0].map(|along| bearing(30.0, along) + bearing(120.0, offset));
        assert_eq!(field.contains_body(&EYE, foot, head), expected);
    }
}

#[test]
fn boundaries_and_the_eye_itself_are_inside() {
    let all_around = FieldOfView::Sector {
        horizontal_half_angle: Angle::degrees(180.0),
        vertical_half_angle: Angle::degrees(90.0),
        range: 5.0,
    };
    for field in [FieldOfView::ring(5.0), all_around] {
        for point in [Vec3::ZERO, Vec3::X * -5.0, Vec3::Y * 5.0, Vec3::new(-3.0, 0.0, 4.0)] {
            assert!(
                field.contains(&EYE, point) && field.contains_body(&EYE, point, point),
                "{point}"
            );
        }
    }
    assert!(cone(10.0, 5.0).contains(&EYE, Vec3::ZERO) && cone(90.0, 5.0).contains(&EYE, Vec3::Z));
    assert!(cone(10.0, 5.0).contains(&Eye::new(Vec3::ZERO, Vec3::Y, Vec3::Y), Vec3::Y));
}

#[test]
fn a_fields_drawing_lies_on_its_boundary() {
    for_all!(50, [field = every_field()], {
        let mut ends = Vec::new();
        field.draw(&EYE, &mut |from, to, _| ends.extend([from, to]));
        assert!(ends.len() >= 12, "{field:?}");
        for end in ends {
            assert!(margin(&field, end.into()).abs() < MILLIMETRE, "{end} on {field:?}");
        }
    });
}

#[test]
fn a_field_that_is_not_valid_holds_nothing_and_makes_no_vision() {
    let wide = Angle::degrees(60.0);
    for field in [
        cone(-1.0, 5.0),
        cone(181.0, 5.0),
        cone(f32::NAN, 5.0),
        cone(30.0, -5.0),
        cone(30.0, f32::NAN),
        FieldOfView::Frustum { fov: Fov::Vertical(wide), aspect: 1.0, near: 3.0, far: 0.5 },
        FieldOfView::Profile(vec![]),
        FieldOfView::Profile(vec![(5.0, wide), (2.0, wide)]),
    ] {
        assert!(!field.contains(&EYE, Vec3::X) && !field.contains_body(&EYE, Vec3::ZERO, Vec3::X));
        assert!(Vision::new(VisionSettings::default().zones(vec![Zone::Instant(field)])).is_err());
    }
    let ring = FieldOfView::ring(5.0);
    assert!(!ring.contains(&EYE, Vec3::NAN) && !ring.contains_body(&EYE, Vec3::X, Vec3::INFINITY));
    assert!(!ring.contains(&Eye::new(Vec3::ZERO, Vec3::NAN, Vec3::Y), Vec3::X));
}
