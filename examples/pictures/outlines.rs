//! One room's outline from one eye, by a fan of rays and by the exact polygon.

use crate::svg::{INK, Svg, from_above};
use hitsense::draw::Color;
use hitsense::vision::{self, FanSettings, Sector, VisibilityPolygon};
use hitsense::{Angle, Eye, Pose, Result, SharedShape, Vec2, Vec3};

const RANGE: f32 = 10.0;
const HALF_ANGLE: Angle = Angle::degrees(50.0);
/// Each wall's ends, as x and z.
const WALLS: [[[f32; 2]; 2]; 5] = [
    [[-6.0, -6.0], [-2.0, -6.0]],
    [[-2.0, -6.0], [-2.0, -8.0]],
    [[0.3, -4.0], [1.3, -4.0]],
    [[3.0, -7.0], [6.0, -3.0]],
    [[3.0, -4.0], [6.0, -6.0]],
];

fn on_the_floor(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

pub fn picture() -> Result<Svg> {
    let walls = WALLS.map(|wall| wall.map(Vec2::from));
    let world = walls.map(|wall| {
        let [start, end] = wall.map(on_the_floor);
        (Pose::IDENTITY, SharedShape::capsule(start, end, 0.02))
    });
    let mut svg = Svg::new([-8.5, -1.8], [25.5, 10.6], from_above);

    let settings = FanSettings::default().half_angle(HALF_ANGLE).range(RANGE).rays(24);
    let mut rim = Vec::new();
    vision::fan(&world, &Eye::new(Vec3::ZERO, -Vec3::Z, Vec3::Y), &settings, |_| true, &mut rim)?;
    for &point in &rim {
        svg.stroke(Vec3::ZERO, point, Color::VIEW, 0.4);
    }
    rim.push(Vec3::ZERO);
    finish_panel(&mut svg, rim, "A fan of rays, refined at edges");

    svg.project = |point| from_above(point) + Vec2::X * 17.0;
    let mut polygon = VisibilityPolygon::new();
    polygon.compute(&Sector::new(Vec2::ZERO, RANGE, -Vec2::Y, HALF_ANGLE), &walls)?;
    let corners = polygon.vertices().iter().copied().map(on_the_floor).collect();
    finish_panel(&mut svg, corners, "The exact polygon");
    Ok(svg)
}

fn finish_panel(svg: &mut Svg, outline: Vec<Vec3>, title: &str) {
    svg.polygon(outline, Color::VIEW, 0.15);
    for wall in WALLS {
        let [start, end] = wall.map(|end| on_the_floor(end.into()));
        svg.stroke(start, end, INK, 3.0);
    }
    svg.dot(Vec3::ZERO, INK);
    svg.label(Vec3::Z, title, INK);
}
