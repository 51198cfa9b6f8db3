//! The picture: the level from above, and what one client is told in the last tick.

use crate::game::Game;
use crate::level::Level;
use crate::plan;
use crate::runner::{self, Runner};
use crate::svg::{INK, Svg, from_above};
use hitsense::draw::Color;
use hitsense::{Aabb, Ray, RayWorld, Vec3};

/// Sizes on the page, in pixels.
const WIDTH: f32 = 760.0;
const MAP_HEIGHT: f32 = 460.0;
const LEGEND_HEIGHT: f32 = 50.0;

const KINDS: [(&str, Color, f32); 5] = [
    ("the client", Color::CLEAR, 1.0),
    ("teammate", Color::VIEW, 0.5),
    ("enemy in sight", Color::HIT, 1.0),
    ("may be soon", Color::BULLET, 1.0),
    ("hidden: not sent", Color::BOUNDS, 0.15),
];

const IN_SIGHT: usize = 2;
const SOON: usize = 3;
const HIDDEN: usize = 4;

/// Which of the kinds someone is to a client.
fn kind(game: &Game, client: &Runner, other: &Runner) -> usize {
    if runner::team(other.who) == runner::team(client.who) {
        usize::from(other.who != client.who)
    } else if !game.relevance.may_see(client.who, other.who) {
        HIDDEN
    } else if game.level.any_hit(&Ray::new(client.eye(), other.eye()), &|_| true) {
        SOON
    } else {
        IN_SIGHT
    }
}

pub fn draw(level: &Level, game: &Game) -> Svg {
    // The client who has the most enemies in sight has the most to show.
    let in_sight = |client: &&Runner| {
        game.runners.iter().filter(|other| kind(game, client, other) == IN_SIGHT).count()
    };
    let client = game.runners.iter().max_by_key(in_sight).unwrap_or(&game.runners[0]);
    let everyone = Aabb::from_points(game.runners.iter().map(Runner::feet));
    let size = everyone.extents() + 7.0;
    let pixel = (size.x / WIDTH).max(size.z / MAP_HEIGHT);
    let half = Vec3::new(WIDTH, 0.0, MAP_HEIGHT) * pixel / 2.0;
    let low = (everyone.center() - half).with_y(everyone.mins.y - 3.0);
    let high = (everyone.center() + half).with_y(client.eye().y);

    let mut svg = Svg::new([low.x, -high.z - LEGEND_HEIGHT * pixel], [high.x, -low.z], from_above);
    plan::draw(&mut svg, level, Aabb::new(low, high), client.feet().y);
    for other in &game.runners {
        let kind = kind(game, client, other);
        let (_, color, opacity) = KINDS[kind];
        if matches!(kind, IN_SIGHT | SOON) {
            svg.stroke(client.feet(), other.feet(), color, 0.8);
        }
        svg.circle(other.feet(), 5.0 * pixel, color, opacity);
    }
    for (column, (name, color, opacity)) in (0..5_u8).zip(KINDS) {
        let at = Vec3::new(
            low.x + (f32::from(column) + 0.5) * WIDTH / 5.0 * pixel,
            0.0,
            high.z + 14.0 * pixel,
        );
        svg.circle(at, 5.0 * pixel, color, opacity);
        svg.label(at + Vec3::Z * 18.0 * pixel, name, INK);
    }
    svg
}
