//! Boxes around a camera's frustum, coloured by what the two tests make of them.

use crate::svg::{INK, Svg, from_above};
use hitsense::draw::Color;
use hitsense::frustum::{Containment, Fov, Frustum};
use hitsense::{Aabb, Angle, Eye, Result, Vec3};

/// The x and z of each box's centre, and its half width.
const BOXES: [(f32, f32, f32); 7] = [
    (5.5, 0.3, 0.7),
    (8.3, -1.6, 0.6),
    (5.0, 2.7, 0.8),
    (9.9, 1.5, 0.7),
    (1.6, 3.2, 0.8),
    (3.6, -3.8, 0.7),
    (10.5, -6.3, 1.3),
];

pub fn picture() -> Result<Svg> {
    let eye = Eye::new(Vec3::ZERO, Vec3::X, Vec3::Y);
    let frustum =
        Frustum::perspective(&eye, Fov::Horizontal(Angle::degrees(50.0)), 1.5, 1.5..10.0)?;
    let mut svg = Svg::new([-3.0, -5.2], [21.0, 8.0], from_above);
    frustum.draw(&mut svg);
    svg.dot(eye.position, INK);

    let kinds = [
        (Color::CLEAR, "Inside"),
        (Color::BULLET, "Crossing"),
        (Color::BOUNDS, "Outside"),
        (Color::HIT, "Outside, by the exact test only"),
    ];
    for (x, z, half) in BOXES {
        let center = Vec3::new(x, 0.0, z);
        let bounds = Aabb::from_half_extents(center, Vec3::splat(half));
        let kind = match (frustum.test(bounds), frustum.test_exact(bounds)) {
            (_, Containment::Inside) => 0,
            (_, Containment::Crossing) => 1,
            (Containment::Outside, _) => 2,
            _ => 3,
        };
        let square = [(-half, -half), (half, -half), (half, half), (-half, half)];
        svg.polygon(square.map(|(x, z)| center + Vec3::new(x, 0.0, z)), kinds[kind].0, 0.35);
    }
    for (row, (color, name)) in kinds.into_iter().enumerate() {
        svg.label(Vec3::new(16.5, 0.0, row as f32 - 2.5), name, color);
    }
    Ok(svg)
}
