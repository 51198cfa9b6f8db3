//! The first blows, each from above with the attacker at the bottom.

use crate::fight::{self, Fight, NAMES};
use crate::model::Model;
use crate::svg::{INK, Svg, from_above};
use hitsense::draw::Color;
use hitsense::{Pose, Result, ShapeWorld, Vec3};

const COLUMNS: usize = 3;
const ROWS: usize = 2;
const COLORS: [Color; 2] = [Color::new(214, 48, 49), Color::new(9, 132, 227)];
const FAINT: Color = Color::new(205, 210, 214);

pub fn draw(model: &Model, fight: &Fight) -> Result<Svg> {
    let (width, depth) = (1.9 * model.height, 2.2 * model.height);
    let mut svg = Svg::new([0.0, -depth * ROWS as f32], [width * COLUMNS as f32, 0.0], from_above);
    // Red's blows go in the top row, and Blue's below.
    for (index, blow) in fight.blows.iter().take(COLUMNS * ROWS).enumerate() {
        let (turn, middle) = (
            &blow.turn,
            Vec3::new(
                ((index / ROWS) as f32 + 0.5) * width,
                0.0,
                ((index % ROWS) as f32 + 0.55) * depth,
            ),
        );
        let time =
            blow.hit.map_or(turn.start + f64::from(turn.clip.seconds()) / 2.0, |hit| hit.time);
        let facing = Pose::rotation(Vec3::Y * std::f32::consts::PI).rotation
            * fight::place(model, turn.fighter, time).rotation.inverse();
        let view = Pose::from_parts(middle, facing);

        for &[from, to] in blow.ribbon.iter().step_by(5) {
            svg.stroke(view * from, view * to, Color::BLADE, 0.4);
        }
        let (attacker, target) = (turn.fighter, 1 - turn.fighter);
        for (fighter, time, color) in [
            (target, time, FAINT),
            (target, time - turn.lag(), COLORS[target]),
            (attacker, time, COLORS[attacker]),
        ] {
            let past = fight.history.at(time.max(0.0))?;
            for collider in fight.fighters[fighter].colliders().filter_map(|id| past.collider(id)) {
                let mut lines = Vec::new();
                collider.draw(&mut |from, to, _| lines.push([view * from, view * to]));
                svg.strokes(&lines, color, 0.3);
            }
        }
        let outcome = blow.hit.map_or("a miss", |hit| model.hitbox_name(hit.hitbox.index));
        let lag = if turn.lag() > 0.0 {
            format!(", {:.0} ms late", turn.lag() * 1e3)
        } else {
            String::new()
        };
        svg.label(middle - Vec3::Z * 0.48 * depth, &turn.clip.name, INK);
        svg.label(
            middle - Vec3::Z * 0.42 * depth,
            &format!("{}{lag}: {outcome}", NAMES[attacker]),
            COLORS[attacker],
        );
        if let Some(hit) = blow.hit {
            svg.dot(view * hit.point, INK);
        }
    }
    Ok(svg)
}
