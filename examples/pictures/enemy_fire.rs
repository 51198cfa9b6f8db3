//! Warning shots on a player's screen, fire that closes in, and a lead in the wind.

use crate::perception::block;
use crate::svg::{INK, Svg, from_above, from_the_side};
use hitsense::aim::{self, NearMissSettings, Pacing, PacingSettings, Standoff, Trajectory};
use hitsense::bullet::{BulletPool, BulletSettings, Drag, Happening, Response, Shot};
use hitsense::draw::Color;
use hitsense::frustum::{Fov, Frustum};
use hitsense::{Angle, Collider, Eye, Pose, Result, Scene, SharedShape, Vec3};

pub fn on_screen() -> Result<Svg> {
    let mut svg = Svg::new([-0.9, -3.3], [13.6, 3.3], from_above);
    let (muzzle, player, body) = (Vec3::Y * 1.5, Vec3::new(10.0, 1.0, 0.0), SharedShape::ball(0.4));
    let world = [[8.8, -1.9], [11.2, -2.0], [8.6, 1.6], [11.0, 1.9]]
        .map(|place| block(&mut svg, place, Vec3::new(0.3, 0.8, 0.4)));
    let eye = Eye::new(player, -Vec3::Z, Vec3::Y);
    let screen =
        Frustum::perspective(&eye, Fov::Horizontal(Angle::degrees(100.0)), 1.8, 0.1..50.0)?;
    svg.area(
        &[[player, player + Vec3::new(-3.9, 0.0, -3.3), player + Vec3::new(3.9, 0.0, -3.3)]],
        Color::VIEW,
        0.12,
    );
    svg.circle(player, 0.4, Color::CLEAR, 0.8);

    let (spared, mut random) =
        ([Collider::new(&*body, Pose::from_translation(player))], fastrand::Rng::with_seed(1));
    let (standoff, settings) =
        (Standoff::new(muzzle, player, &spared).on_screen(&screen), NearMissSettings::default());
    for _ in 0..20 {
        if let Some(miss) =
            aim::near_miss(&world, &standoff, &settings, |_| Some(1.0), || random.f32())?
        {
            svg.stroke(muzzle, miss.point, Color::BULLET, 0.5);
            svg.dot(miss.point, Color::HIT);
        }
    }
    svg.label(Vec3::new(10.0, 0.0, -2.9), "on screen", Color::VIEW);
    svg.label(Vec3::Z * 0.4, "Muzzle", INK);
    Ok(svg)
}

/// The miss radius against time.
pub fn pacing() -> Result<Svg> {
    let mut svg = Svg::new([-1.0, -0.6], [7.2, 2.0], from_the_side);
    let (mut pacing, cover) = (Pacing::new(PacingSettings::default())?, 15..35);
    svg.rectangle(Vec3::new(2.5, 0.85, 0.0), [1.0, 0.85], Color::BOUNDS, 0.1);
    for step in 0..70u8 {
        pacing.step(if cover.contains(&step) { 0.0 } else { 1.0 }, 0.1)?;
        let radius = pacing.miss_radius(0.0);
        svg.dot(
            Vec3::new(f32::from(step) * 0.1, radius.unwrap_or(0.0) * 0.5, 0.0),
            if radius.is_some() { Color::BULLET } else { Color::HIT },
        );
    }
    let labels = [
        (-0.5, 1.5, "3 m"),
        (-0.5, 0.75, "1.5 m"),
        (-0.5, 0.0, "to hit"),
        (0.7, -0.3, "exposed"),
        (2.5, -0.3, "in cover"),
        (5.2, -0.3, "exposed"),
    ];
    labels.into_iter().for_each(|(x, y, text)| svg.label(Vec3::new(x, y, 0.0), text, INK));
    Ok(svg)
}

/// An arrow's flights at one target, aimed with and without regard for the air.
pub fn leading() -> Result<Svg> {
    let (mut svg, target, gravity) =
        (Svg::new([-3.0, -5.0], [105.0, 19.0], from_the_side), Vec3::X * 100.0, Vec3::Y * -9.81);
    let arrows = BulletSettings::default()
        .gravity(gravity)
        .drag(Drag::Quadratic(0.003))
        .wind(Vec3::X * -6.0)
        .tracers(true);
    let in_air =
        aim::lead_with_drag(Vec3::ZERO, 50.0, target, Vec3::ZERO, &arrows, Trajectory::Low);
    let in_vacuum =
        aim::lead_with_gravity(Vec3::ZERO, 50.0, target, Vec3::ZERO, gravity, Trajectory::Low);
    let (mut pool, mut events) = (BulletPool::new(arrows)?, Vec::new());
    for (lead, color) in in_air.into_iter().chain(in_vacuum).zip([Color::CLEAR, Color::HIT]) {
        pool.fire(Shot::new(Vec3::ZERO, lead.direction * 50.0, color))?;
    }
    pool.step(&Scene::<()>::new(), 4.0, |_, _| true, |_| Response::Stop, &mut events)?;
    for event in events {
        match event.kind {
            Happening::Flew { from, to, .. } if from.y >= 0.0 => {
                svg.stroke(from, to, event.payload, 1.5)
            }
            _ => {}
        }
    }
    svg.dot(target, INK);
    svg.label(Vec3::new(96.0, -3.0, 0.0), "lead_with_drag", Color::CLEAR);
    svg.label(Vec3::new(75.0, -3.0, 0.0), "lead_with_gravity", Color::HIT);
    Ok(svg)
}
