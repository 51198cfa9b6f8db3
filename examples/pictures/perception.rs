//! Hearing, smoke, and a view cone on the floor.

use crate::svg::{INK, Svg, from_above};
use hitsense::draw::Color;
use hitsense::vision::{
    BodyPoint, Floor, FloorCone, FloorConeSettings, Noise, Observer, Occluder, Target, Vision,
    VisionSettings,
};
use hitsense::{Eye, Pose, Result, SharedShape, Vec3};

/// A box on the floor, drawn from above.
pub fn block(svg: &mut Svg, [x, z]: [f32; 2], half: Vec3) -> (Pose, SharedShape) {
    let center = Vec3::new(x, half.y, z);
    svg.rectangle(center, [half.x, half.z], Color::BOUNDS, (half.y * 0.6).min(1.0));
    (Pose::from_translation(center), SharedShape::cuboid(half.x, half.y, half.z))
}

pub fn hearing() -> Result<Svg> {
    let (mut svg, vision) =
        (Svg::new([-9.5, -5.0], [15.5, 4.4], from_above), Vision::new(VisionSettings::default())?);
    // A long wall with a doorway, and a short one, between a floor and a ceiling.
    let mut world = Vec::from(
        [(3.0, -9.0, 10.0), (3.0, 12.2, 10.0), (-3.0, 0.0, 2.0)]
            .map(|(x, z, long)| block(&mut svg, [x, z], Vec3::new(0.15, 1.5, long))),
    );
    world.extend(
        [-1.0, 4.0].map(|y| (Pose::translation(0.0, y, 0.0), SharedShape::cuboid(30.0, 1.0, 30.0))),
    );
    let (noise, walls) = (Noise::new(0, Vec3::new(0.0, 1.0, -1.0), 2.0), |_| Occluder::Passes(0.1));
    let guard = |ear| Observer::new(1, Eye::new(ear, Vec3::X, Vec3::Y), &vision);
    for (x, z) in (-18..=30i8).flat_map(|x| (-8..=9i8).map(move |z| (x, z))) {
        let ear = Vec3::new(x.into(), 2.0, z.into()) * 0.5;
        if let Some(heard) = guard(ear).listen(&world[..], &noise, walls) {
            svg.circle(ear, 0.2 * heard.amount.min(1.0).sqrt(), Color::VIEW, 0.7);
        }
    }
    let mut path = Vec::new();
    for ear in [Vec3::new(8.0, 1.0, -1.0), Vec3::new(-6.0, 1.0, 0.0)] {
        guard(ear).listen_with_path(&world[..], &noise, walls, &mut path);
        path.windows(2).for_each(|leg| svg.stroke(leg[0], leg[1], Color::HIT, 2.0));
        svg.dot(ear, INK);
    }
    svg.dot(noise.position, Color::HIT);
    Ok(svg)
}

pub fn smoke() -> Result<Svg> {
    let (mut svg, cloud) =
        (Svg::new([-1.0, -3.2], [15.0, 3.2], from_above), Vec3::new(8.0, 0.0, 0.6));
    let world = [(Pose::from_translation(cloud), SharedShape::ball(2.0))];
    svg.circle(cloud, 2.0, Color::BOUNDS, 0.3);
    for z in [-2.7, -2.1, -1.2, 0.0, 1.0, 2.6] {
        let chest = [BodyPoint::new(Vec3::new(13.0, 0.0, z), 1.0)];
        let share =
            Target::new(1, &chest).exposure(&world, Vec3::ZERO, |_| Occluder::Absorbs(0.5)).share;
        svg.stroke(Vec3::ZERO, chest[0].position, Color::VIEW, 0.7);
        svg.circle(chest[0].position, 0.15, Color::HIT, share);
        svg.label(chest[0].position + Vec3::X * 0.8, &format!("{share:.2}"), INK);
    }
    svg.dot(Vec3::ZERO, INK);
    Ok(svg)
}

pub fn floor_cone() -> Result<Svg> {
    let (mut svg, vision) =
        (Svg::new([-1.0, -6.0], [22.0, 6.0], from_above), Vision::new(VisionSettings::default())?);
    let world = [([5.0, 1.5], Vec3::new(0.2, 0.65, 1.0)), ([9.0, -2.0], Vec3::new(0.5, 1.5, 0.5))];
    let world = world.map(|(place, half)| block(&mut svg, place, half));
    let guard = Observer::new(0, Eye::new(Vec3::Y * 1.7, Vec3::X, Vec3::Y), &vision);
    let [standing, crouching] = [1.6, 0.8].map(|y| [BodyPoint::new(Vec3::Y * y, 1.0)]);

    let mut cone = FloorCone::new(FloorConeSettings::default())?;
    cone.compute(&world, &guard, &Floor::new(Vec3::ZERO, Vec3::Y, &standing, &crouching), |_| {
        Occluder::Opaque
    })?;
    svg.area(cone.crouching(), Color::VIEW, 0.35);
    svg.area(cone.standing_only(), Color::VIEW, 0.12);
    svg.dot(guard.eye.position, INK);
    for (x, z, text) in
        [(8.2, 2.4, "only if standing"), (14.0, 0.0, "even if crouching"), (15.0, -3.3, "hidden")]
    {
        svg.label(Vec3::new(x, 0.0, z), text, INK);
    }
    Ok(svg)
}
