//! One shot, against the present and against what the shooter saw.

use crate::svg::{INK, Svg, from_the_side};
use hitsense::draw::Color;
use hitsense::{
    History, Joined, Pose, Ray, RayWorld, Result, Scene, ShapeWorld, SharedShape, Vec3,
};

const RADIUS: f32 = 0.3;

pub fn picture() -> Result<Svg> {
    let mut svg = Svg::new([-0.9, -1.9], [10.0, 2.5], from_the_side);
    let place = |frame: f32| Vec3::new(6.0 - 0.09 * (frame - 1.5).powi(2), frame * 0.8 - 1.4, 0.0);
    let (mut scene, mut history) = (Scene::new(), History::new(5)?);
    let runner = scene.insert(SharedShape::ball(RADIUS), Pose::IDENTITY, ())?;
    for frame in [0.0, 1.0, 2.0, 3.0, 4.0] {
        scene.begin_step();
        scene.move_to(runner, Pose::from_translation(place(frame)))?;
        history.record(f64::from(frame - 4.0) * 0.05, &scene)?;
        let is_now = frame == 4.0;
        svg.circle(place(frame), RADIUS, Color::BOUNDS, if is_now { 0.7 } else { 0.0 });
        let text = if is_now { "now".into() } else { format!("{} ms ago", (4.0 - frame) * 50.0) };
        svg.label(place(frame) + Vec3::X * 1.0, &text, Color::BOUNDS);
    }
    let walls = [(Pose::translation(9.4, 0.3, 0.0), SharedShape::cuboid(0.15, 1.9, 1.0))];
    svg.rectangle(walls[0].0.translation, [0.15, 1.9], INK, 0.4);

    let (past, shot) = (history.at(-0.125)?, Ray::new(Vec3::ZERO, Vec3::new(12.0, -0.4, 0.0)));
    if let Some(seen) = past.collider(runner) {
        svg.circle(seen.motion.end().translation, RADIUS, Color::HIT, 0.3);
    }
    let in_the_present = Joined(&walls, &scene).cast(&shot, &|_| true);
    let in_the_past = Joined(&walls, past).cast(&shot, &|_| true);
    for (hit, color, width) in [(in_the_present, Color::VIEW, 1.0), (in_the_past, Color::HIT, 2.5)]
    {
        let end = hit.map_or(shot.to, |hit| hit.point);
        svg.stroke(shot.from, end, color, width);
        svg.dot(end, color);
    }
    svg.dot(shot.from, INK);
    svg.label(Vec3::Y * -0.35, "Shooter", INK);
    svg.label(Vec3::new(3.0, 0.2, 0.0), "Against 125 ms ago: a hit", Color::HIT);
    svg.label(Vec3::new(8.35, -0.02, 0.0), "Now: a miss", Color::VIEW);
    Ok(svg)
}
