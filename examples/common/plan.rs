//! Draws a level as an architect would: cut through at head height, and seen from above.
//! Roofs and upper storeys are above the cut, so they hide nothing.

use crate::level::{self, Level};
use crate::polygon::{clip, crossing, edges};
use crate::svg::{INK, Svg};
use hitsense::draw::Color;
use hitsense::{Aabb, Vec3};

pub const LOW_COVER: Color = Color::new(196, 184, 160);
const FLOOR: Color = Color::new(244, 241, 234);
const FAR_BELOW: Color = Color::new(214, 219, 224);

/// Draws what is in `window`, whose top is the cut. Surfaces are shaded by height from `floor`.
pub fn draw(svg: &mut Svg, level: &Level, window: Aabb, floor: f32) {
    let Aabb { mins, maxs } = window;
    let sides = [(Vec3::X, maxs.x), (Vec3::Z, maxs.z), (-Vec3::X, -mins.x), (-Vec3::Z, -mins.z)];
    let (mut surfaces, mut walls) = (Vec::new(), Vec::new());
    for triangle in level.triangles() {
        let framed =
            sides.iter().fold(triangle.to_vec(), |kept, &(side, at)| clip(&kept, side, at));
        let mut cut = edges(&framed).filter_map(|(from, to)| crossing(from, to, Vec3::Y, maxs.y));
        walls.extend(cut.next().zip(cut.next()));

        let below = clip(&clip(&framed, Vec3::Y, maxs.y), -Vec3::Y, -mins.y);
        if below.len() >= 3 && level::normal(triangle).y.abs() > 0.05 {
            let height = below.iter().map(|corner| corner.y).sum::<f32>() / below.len() as f32;
            surfaces.push((height - floor, below));
        }
    }

    surfaces.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (height, corners) in surfaces {
        let color =
            if height > 0.0 { blend(LOW_COVER, height) } else { blend(FAR_BELOW, -height / 2.0) };
        svg.polygon(corners, color, 1.0);
    }
    for (from, to) in walls {
        svg.stroke(from, to, INK, 2.0);
    }
}

/// The floor's colour, taken a `share` of the way to another.
fn blend(to: Color, share: f32) -> Color {
    let mix = |from: u8, to: u8| {
        (f32::from(from) + (f32::from(to) - f32::from(from)) * share.min(1.0)).round() as u8
    };
    Color::new(mix(FLOOR.red, to.red), mix(FLOOR.green, to.green), mix(FLOOR.blue, to.blue))
}
