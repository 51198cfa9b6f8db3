//! A guard's zones, and what he makes of four intruders.

use crate::svg::{INK, Svg, from_above};
use hitsense::draw::Color;
use hitsense::vision::{
    BodyPoint, FieldOfView, Observer, Occluder, Target, Vision, VisionSettings, Zone,
};
use hitsense::{Angle, Eye, Pose, Result, SharedShape, Vec3};

pub fn picture() -> Result<Svg> {
    let profile = [(3.0, 80.0), (9.0, 40.0), (18.0, 14.0)];
    let profile = profile.map(|(distance, degrees)| (distance, Angle::degrees(degrees)));
    let focus = FieldOfView::Cone { half_angle: Angle::degrees(22.0), range: 8.0 };
    let vision = Vision::new(VisionSettings::default().zones(vec![
        Zone::Gradual { field: FieldOfView::Profile(profile.to_vec()), rate: 0.4 },
        Zone::Gradual { field: focus, rate: 2.0 },
        Zone::Instant(FieldOfView::ring(1.5)),
    ]))?;
    let guard = Observer::new(0, Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y), &vision);
    let pillar = Vec3::new(10.5, 0.0, 2.2);
    let world = [(Pose::from_translation(pillar), SharedShape::cylinder(2.0, 0.8))];

    let mut svg = Svg::new([-6.0, -7.0], [21.0, 7.0], from_above);
    // From above, the vertical sections would only be lines through the middle.
    vision.draw(&guard.eye, &mut |from: Vec3, to: Vec3, color| {
        if from.y == 0.0 && to.y == 0.0 {
            svg.stroke(from, to, color, 1.5);
        }
    });
    svg.circle(pillar, 0.8, Color::BOUNDS, 0.6);

    for (x, z, label_offset) in [
        (5.5, -0.3, Vec3::Z * 0.8),
        (14.0, -2.5, Vec3::Z * 0.8),
        (14.5, 3.0, Vec3::Z * -0.8),
        (-1.0, 0.4, Vec3::X * -2.0),
    ] {
        let chest = Vec3::new(x, 0.0, z);
        let body = [BodyPoint::new(chest, 1.0)];
        let sight = guard.look(&world, &Target::new(1, &body), |_| Occluder::Opaque);
        let (color, text) = match (sight.seen, sight.instant) {
            (false, _) => (Color::BOUNDS, "hidden".to_string()),
            (true, true) => (Color::HIT, "at once".to_string()),
            (true, false) => (Color::HIT, format!("in {} s", sight.rate.recip())),
        };
        svg.stroke(guard.eye.position, chest, color, 0.7);
        svg.dot(chest, color);
        svg.label(chest + label_offset, &text, color);
    }
    svg.dot(guard.eye.position, INK);
    Ok(svg)
}
