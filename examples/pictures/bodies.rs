//! Aim assist, a rig that is fitted to a skin, and room to stand.

use crate::svg::{INK, Svg, from_the_side};
use hitsense::aim::{AimAssist, AimCone};
use hitsense::character::Rig;
use hitsense::draw::Color;
use hitsense::{
    Aabb, Angle, Capsule, Collider, Eye, Hitbox, Mat4, OwnerId, Pose, Result, Scene, ShapeWorld,
    SharedShape, Vec3,
};
use std::f32::consts::{PI, TAU};

/// The outline of a capsule that lies in a plane of one z.
fn capsule(svg: &mut Svg, Capsule { segment, radius }: Capsule, color: Color, opacity: f32) {
    let side = (segment.b - segment.a).normalize_or(Vec3::Y).cross(Vec3::Z) * radius;
    let cap = |center: Vec3, side: Vec3| {
        (0..=12).map(move |step| center + side.rotate_z(step as f32 * PI / 12.0))
    };
    svg.polygon(cap(segment.b, side).chain(cap(segment.a, -side)), color, opacity);
}

/// What a player sees who looks along -Z, in degrees from the aim.
pub fn assist() -> Result<Svg> {
    let in_degrees = |point: Vec3| point.truncate() / -point.z * 1f32.to_degrees();
    let (mut svg, mut scene) = (Svg::new([-13.0, -6.4], [13.0, 6.0], in_degrees), Scene::new());
    svg.circle(Vec3::NEG_Z, 5.5, Color::VIEW, 0.05);
    let people = [
        (-1.5, -0.2, 20.0),
        (0.3, -0.4, 24.0),
        (1.6, 0.1, 28.0),
        (4.0, -0.4, 24.0),
        (-0.7, -1.5, 40.0),
    ];
    for ((x, y, depth), owner) in people.into_iter().zip(1..) {
        let at = |height: f32| Vec3::new(x, y + height, -depth);
        for (body, index) in
            [Capsule::new(at(-0.6), at(0.35), 0.27), Capsule::new(at(0.76), at(0.78), 0.13)]
                .into_iter()
                .zip(0..)
        {
            capsule(&mut svg, body, Color::CLEAR, 0.35);
            let id = scene.insert(SharedShape::new(body), Pose::IDENTITY, ())?;
            scene.set_hitbox(id, Some(Hitbox::new(OwnerId(owner), index)))?;
        }
    }
    let (wall, half) = (Vec3::new(0.02, -0.45, -10.0), Vec3::new(0.4, 0.58, 0.01));
    scene.insert(SharedShape::cuboid(half.x, half.y, half.z), Pose::from_translation(wall), ())?;
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    svg.polygon(corners.map(|(x, y)| wall + half * Vec3::new(x, y, 0.0)), Color::BOUNDS, 0.6);

    let cone = AimCone::new(
        OwnerId(0),
        Eye::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y),
        Angle::degrees(5.5),
        50.0,
    );
    for (target, place) in AimAssist::new().find(&scene, &cone, |_| true, |_| true)?.zip(1..) {
        svg.stroke(Vec3::NEG_Z, target.point, Color::HIT, 1.0);
        svg.dot(target.point, Color::HIT);
        let (x, y, depth) = people[target.hitbox.owner.0 as usize - 1];
        let text = format!("{place}: {:.1}\u{b0}", target.angle.to_degrees());
        svg.label(Vec3::new(x, y + 0.91 + 0.009 * depth, -depth), &text, Color::HIT);
    }
    svg.dot(Vec3::NEG_Z, INK);
    svg.label(Vec3::new(0.0, -0.009, -1.0), "aim", INK);
    Ok(svg)
}

/// An arm with a square hand and three fingers, each of them a bone.
pub fn fitted_rig() -> Result<Svg> {
    let mut svg = Svg::new([-0.12, -0.15], [1.02, 0.15], from_the_side);
    let mut flesh = Vec::new();
    for (ring, step) in (0..=16).flat_map(|ring| (0..12).map(move |step| (ring, step))) {
        let x = ring as f32 * 0.045 - 0.04;
        let radius = 0.075 - 0.05 * x + 0.012 * (x * 17.0).sin();
        let radius = if ring == 0 { 0.6 * radius } else { radius };
        let forearm = (0.5 + (x - 0.32) * 8.0).clamp(0.0, 1.0);
        flesh.push((
            Vec3::X * x + Vec3::Y.rotate_x(step as f32 * TAU / 12.0) * radius,
            [0, 1],
            forearm,
        ));
    }
    let block = |x, y, half| Aabb::from_half_extents(Vec3::new(x, y, 0.0), half).vertices();
    flesh
        .extend(block(0.76, 0.0, Vec3::new(0.07, 0.055, 0.02)).map(|corner| (corner, [2, 2], 0.0)));
    for (finger, y) in (3..).zip([-0.04, 0.0, 0.04]) {
        flesh.extend(
            block(0.86, y, Vec3::new(0.02, 0.012, 0.012)).map(|corner| (corner, [finger, 2], 0.1)),
        );
    }
    let vertices = Vec::from_iter(flesh.iter().map(|it| it.0));
    let joints = Vec::from_iter(flesh.iter().map(|&(_, [one, other], _)| [one, other, 0, 0]));
    let weights = Vec::from_iter(flesh.iter().map(|&(.., share)| [1.0 - share, share, 0.0, 0.0]));

    let rig = Rig::from_skin(&vertices, &joints, &weights, &[Mat4::IDENTITY; 6])?;
    for (hitbox, color) in rig.hitboxes().iter().zip([Color::VIEW, Color::CLEAR, Color::BULLET]) {
        match hitbox.shape.as_capsule() {
            Some(round) => capsule(&mut svg, round.transform_by(&hitbox.offset), color, 0.2),
            None => Collider::new(&*hitbox.shape, hitbox.offset)
                .draw(&mut |from, to, _| svg.stroke(from, to, color, 1.2)),
        }
    }
    vertices.iter().for_each(|&vertex| svg.circle(vertex, 0.0015, INK, 1.0));
    for (x, text) in [(0.14, "upper arm"), (0.5, "forearm"), (0.8, "hand, with its fingers")] {
        svg.label(Vec3::new(x, -0.125, 0.0), text, INK);
    }
    Ok(svg)
}

pub fn room() -> Result<Svg> {
    let mut svg = Svg::new([-0.3, -1.1], [10.3, 2.7], from_the_side);
    let blocks = [
        (5.0, -0.3, 5.0, 0.3),
        (0.3, 1.2, 0.3, 1.2),
        (5.3, 1.65, 0.8, 0.06),
        (8.1, 1.2, 0.2, 1.2),
        (9.0, 1.2, 0.2, 1.2),
    ];
    let world = blocks.map(|(x, y, wide, high)| {
        svg.rectangle(Vec3::new(x, y, 0.0), [wide, high], Color::BOUNDS, 0.4);
        (Pose::translation(x, y, 0.0), SharedShape::cuboid(wide, high, 9.0))
    });
    for (x, y, text) in [
        (0.7, -0.15, "a corner"),
        (2.7, -0.5, "sunk"),
        (4.7, 0.0, "under a shelf"),
        (8.55, 0.0, "no room"),
    ] {
        let person = |feet: Vec3| Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3);
        let feet = Vec3::new(x, y, 0.0);
        capsule(&mut svg, person(feet), Color::HIT, 0.1);
        if let Some(push) = world.push_out(&person(feet), 1.0, &|_| true) {
            capsule(&mut svg, person(feet + push), Color::CLEAR, 0.3);
        }
        svg.label(feet.with_y(-0.85), text, INK);
    }
    Ok(svg)
}
