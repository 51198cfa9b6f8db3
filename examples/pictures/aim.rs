//! Near misses around a player, and the two kinds of random point.

use crate::svg::{INK, Svg, from_above, from_the_side};
use hitsense::aim::{self, NearMissSettings, Standoff, Surface};
use hitsense::draw::Color;
use hitsense::{Collider, Pose, Result, SharedShape, Vec2, Vec3};

pub fn near_misses() -> Result<Svg> {
    let mut svg = Svg::new([-0.9, -3.3], [13.6, 3.3], from_above);
    let (muzzle, player, settings) = (Vec3::ZERO, Vec3::X * 10.0, NearMissSettings::default());
    svg.circle(player, settings.radius, Color::VIEW, 0.05);
    svg.label(Vec3::new(9.6, 0.0, -2.65), "radius", Color::VIEW);

    let props = [(8.6, -1.5, [0.4, 0.4]), (11.9, -0.4, [0.1, 1.5]), (10.2, 2.2, [0.25, 0.25])];
    let world = props.map(|(x, z, half)| {
        svg.rectangle(Vec3::new(x, 0.0, z), half, Color::BOUNDS, 0.4);
        (Pose::translation(x, 0.0, z), SharedShape::cuboid(half[0], 0.05, half[1]))
    });
    let body = SharedShape::ball(0.4);
    let spared = [Collider::new(&*body, Pose::from_translation(player))];
    svg.circle(player, 0.4 + settings.clearance, Color::CLEAR, 0.15);
    svg.circle(player, 0.4, Color::CLEAR, 0.8);
    svg.label(player - Vec3::X * 1.45, "clearance", Color::CLEAR);

    let (standoff, mut random) =
        (Standoff::new(muzzle, player, &spared), fastrand::Rng::with_seed(1));
    for _ in 0..45 {
        if let Some(miss) =
            aim::near_miss(&world, &standoff, &settings, |_| Some(1.0), || random.f32())?
        {
            svg.stroke(muzzle, miss.point, Color::BULLET, 0.5);
            svg.dot(miss.point, Color::HIT);
        }
    }
    svg.label(Vec3::Z * 0.4, "Muzzle", INK);
    Ok(svg)
}

pub fn samplers() -> Result<Svg> {
    let mut svg = Svg::new([-2.4, -1.9], [8.0, 1.9], from_the_side);
    let hammer = SharedShape::compound(vec![
        (Pose::IDENTITY, SharedShape::capsule_x(1.3, 0.2)),
        (Pose::translation(1.0, 0.0, 0.0), SharedShape::round_cylinder(0.9, 0.4, 0.1)),
    ]);
    let (surface, mut random) = (Surface::new(&hammer)?, fastrand::Rng::with_seed(1));
    let all_over: Vec<_> =
        (0..600).filter_map(|_| surface.sample(Pose::IDENTITY, || random.f32())).collect();
    all_over.iter().for_each(|found| svg.circle(found.point, 0.012, Color::VIEW, 1.0));
    svg.label(Vec3::Y * -1.55, "Surface::sample: by area", INK);

    svg.project = |point| from_the_side(point) + Vec2::X * 5.4;
    all_over.iter().for_each(|found| svg.circle(found.point, 0.004, Color::BOUNDS, 1.0));
    let (collider, viewpoint) =
        (Collider::new(&*hammer, Pose::IDENTITY), Vec3::new(-1.6, 1.3, 0.0));
    for hit in (0..400).filter_map(|_| aim::visible_point(&collider, viewpoint, || random.f32())) {
        svg.circle(hit.point, 0.012, Color::HIT, 1.0);
    }
    svg.dot(viewpoint, INK);
    svg.label(viewpoint + Vec3::Y * 0.25, "viewpoint", INK);
    svg.label(Vec3::Y * -1.55, "visible_point: by solid angle", INK);
    Ok(svg)
}
