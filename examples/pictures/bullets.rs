//! Three slow bullets that pierce, lodge and bounce, drawn from their tracer events.

use crate::svg::{INK, Svg, from_the_side};
use hitsense::bullet::{BulletPool, BulletSettings, Happening, Impact, Material, Response, Shot};
use hitsense::draw::Color;
use hitsense::{Pose, Result, Scene, SharedShape, Vec3};

pub fn picture() -> Result<Svg> {
    let mut svg = Svg::new([-0.5, -0.8], [12.5, 4.6], from_the_side);
    let wood = Response::Pierce(Material::default().loss_per_metre(30.0));
    let steel = Response::Bounce { restitution: 0.8, friction: 0.05 };
    let mut scene = Scene::new();
    for (name, [x, y], half, response, label_height) in [
        ("Pierce", [4.0, 3.2], [0.2, 0.7], wood, 4.2),
        ("Too thick: lodged", [7.0, 1.75], [0.5, 0.35], wood, 2.35),
        ("Bounce", [5.0, -0.1], [3.0, 0.1], steel, -0.5),
        ("Stop", [11.8, 1.9], [0.2, 2.0], Response::Stop, 4.2),
    ] {
        let pose = Pose::translation(x, y, 0.0);
        scene.insert(SharedShape::cuboid(half[0], half[1], 1.0), pose, response)?;
        svg.rectangle(pose.translation, half, Color::BOUNDS, 0.3);
        svg.label(Vec3::new(x, label_height, 0.0), name, INK);
    }

    let settings = BulletSettings::default().gravity(Vec3::Y * -9.81).path_tolerance(0.01);
    let (mut bullets, mut events) = (BulletPool::new(settings.tracers(true))?, Vec::new());
    for climb in [9.0, 2.2, -8.0] {
        bullets.fire(Shot::new(Vec3::Y * 1.6, Vec3::new(25.0, climb, 0.0), ()))?;
    }
    let respond =
        |impact: &Impact<_, _>| scene.data(impact.hit.id).cloned().unwrap_or(Response::Stop);
    bullets.step(&scene, 1.0, |_, _| true, respond, &mut events)?;
    for event in events {
        match event.kind {
            Happening::Flew { from, to, .. } => svg.stroke(from, to, Color::BULLET, 1.8),
            Happening::Impact { hit, .. } => svg.dot(hit.point, Color::HIT),
            Happening::Exit { hit, .. } => svg.dot(hit.point, Color::CLEAR),
            _ => {}
        }
    }
    Ok(svg)
}
