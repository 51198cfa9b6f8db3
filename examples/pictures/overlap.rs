//! A ball that passes three triggers in one step.

use crate::svg::{INK, Svg, from_the_side};
use hitsense::draw::Color;
use hitsense::overlap::{Change, OverlapTracker};
use hitsense::{Pose, Result, Scene, SharedShape, Vec3};

const RADIUS: f32 = 0.25;
const PATH: [Vec3; 2] = [Vec3::new(0.0, -0.6, 0.0), Vec3::new(9.0, 1.2, 0.0)];

pub fn picture() -> Result<Svg> {
    let mut svg = Svg::new([-0.7, -1.7], [10.0, 2.4], from_the_side);
    let mut scene = Scene::new();
    let ball = scene.insert(SharedShape::ball(RADIUS), Pose::from_translation(PATH[0]), ())?;

    scene.insert(SharedShape::cuboid(0.03, 0.9, 1.0), Pose::translation(2.0, 0.0, 0.0), ())?;
    svg.rectangle(Vec3::X * 2.0, [0.03, 0.9], Color::VIEW, 0.4);
    svg.label(Vec3::new(2.0, 1.15, 0.0), "Passed through", INK);
    for (center, radius) in [(Vec3::new(5.0, -0.72, 0.0), 0.78), (Vec3::new(8.7, 1.0, 0.0), 0.9)] {
        scene.insert(SharedShape::ball(radius), Pose::from_translation(center), ())?;
        svg.circle(center, radius, Color::VIEW, 0.2);
    }
    svg.rectangle(Vec3::new(5.0, -0.72, 0.0), [0.78, 0.78], Color::BOUNDS, 0.0);
    svg.label(Vec3::new(7.0, -1.2, 0.0), "Only its box is touched", INK);
    svg.label(Vec3::new(8.7, 2.15, 0.0), "Still overlapping", INK);

    scene.move_to(ball, Pose::from_translation(PATH[1]))?;
    let mut events = Vec::new();
    OverlapTracker::new().step(&scene, |_, _| true, &mut events)?;

    svg.stroke(PATH[0], PATH[1], INK, 1.0);
    PATH.into_iter().for_each(|end| svg.circle(end, RADIUS, INK, 0.3));
    for event in events {
        let center = PATH[0].lerp(PATH[1], event.fraction);
        let (color, side) =
            if event.kind == Change::Began { (Color::HIT, -1.0) } else { (Color::CLEAR, 1.0) };
        svg.circle(center, RADIUS, color, 0.3);
        let text = format!("{:?} at {:.2}", event.kind, event.fraction);
        svg.label(center + Vec3::new(0.55 * side, -0.45 * side, 0.0), &text, color);
    }
    Ok(svg)
}
