//! One quarter turn of a sword, by straight rays and by the exact sweep.

use crate::svg::{INK, Svg, from_above};
use hitsense::draw::Color;
use hitsense::melee::{MeleeEvent, PointTracker, Role, Swing, SwingSettings, Weapon};
use hitsense::{Pose, Result, SharedShape, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

const TIP: Vec3 = Vec3::new(1.2, 0.0, 0.0);
/// Centres and radii: a ball beyond the tip's chord, and a pole between two of the rays.
const TARGETS: [(Vec3, f32); 2] =
    [(Vec3::new(0.778, 0.0, -0.778), 0.1), (Vec3::new(0.22, 0.0, -0.53), 0.04)];

pub fn picture() -> Result<Svg> {
    let world = TARGETS.map(|(at, radius)| (Pose::from_translation(at), SharedShape::ball(radius)));
    let end = Pose::rotation(Vec3::Y * FRAC_PI_2);
    let mut svg = Svg::new([-0.2, -0.25], [3.1, 1.3], from_above);
    let mut events = Vec::new();

    let sockets = [0.25, 0.5, 0.75, 1.0].map(|along| TIP * along);
    let mut tracker = PointTracker::new(SwingSettings::default())?;
    tracker.begin(&sockets)?;
    tracker.move_to(&sockets.map(|socket| end * socket))?;
    tracker.step(&world, 0.1, Role::Target, &mut events)?;
    tracker.draw(&mut svg);
    finish_panel(&mut svg, end, "A straight ray from each socket", &events);

    svg.project = |point| from_above(point) + Vec2::X * 1.7;
    let mut swing = Swing::new(Weapon::blade(Vec3::ZERO, TIP, 0.0)?, SwingSettings::default())?;
    swing.begin(Pose::IDENTITY)?;
    swing.move_to(end)?;
    swing.step(&world, 0.1, Role::Target, &mut events)?;
    swing.draw(&mut svg);
    finish_panel(&mut svg, end, "The exact sweep", &events);
    Ok(svg)
}

fn finish_panel(svg: &mut Svg, end: Pose, title: &str, events: &[MeleeEvent<usize, usize>]) {
    for tip in [TIP, end * TIP] {
        svg.stroke(Vec3::ZERO, tip, INK, 3.0);
    }
    for (center, radius) in TARGETS {
        svg.circle(center, radius, Color::BOUNDS, 0.4);
    }
    for event in events {
        svg.dot(event.point, Color::HIT);
    }
    svg.label(Vec3::new(0.6, 0.0, 0.14), &format!("{title}: {} hits", events.len()), INK);
}
