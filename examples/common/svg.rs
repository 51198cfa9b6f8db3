//! A small SVG writer. It takes points in the world, and anything that the crate can draw.

#![allow(dead_code, reason = "each example uses a part of it")]

use hitsense::draw::{Color, Draw};
use hitsense::{Vec2, Vec3};
use std::path::Path;

/// Pixels across every picture.
const WIDTH: f32 = 760.0;

/// The colour of text.
pub const INK: Color = Color::new(45, 52, 54);

/// Looks down on a world with Y up: +X is to the right and -Z is up the page.
pub fn from_above(point: Vec3) -> Vec2 {
    Vec2::new(point.x, -point.z)
}

/// Looks along -Z: +X is to the right and +Y is up the page.
pub fn from_the_side(point: Vec3) -> Vec2 {
    point.truncate()
}

/// A picture on a white background. Later marks cover earlier ones.
pub struct Svg {
    /// Takes the world to the page, in metres with y up. Change it to start another panel.
    pub project: fn(Vec3) -> Vec2,
    top_left: Vec2,
    pixels_per_metre: f32,
    text: String,
}

impl Svg {
    /// A picture of what `project` puts between the corners `low` and `high`.
    pub fn new(low: [f32; 2], high: [f32; 2], project: fn(Vec3) -> Vec2) -> Self {
        let pixels_per_metre = WIDTH / (high[0] - low[0]);
        let height = ((high[1] - low[1]) * pixels_per_metre).round();
        let text = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
             viewBox='0 0 {WIDTH} {height}' font-family='sans-serif' font-size='14' \
             text-anchor='middle' stroke-linecap='round' stroke-linejoin='round'>\n\
             <rect width='100%' height='100%' fill='white'/>\n"
        );
        Self { project, top_left: Vec2::new(low[0], high[1]), pixels_per_metre, text }
    }

    /// A line `width` pixels wide.
    pub fn stroke(&mut self, from: Vec3, to: Vec3, color: Color, width: f32) {
        let (points, color) = (self.points([from, to]), hex(color));
        self.text += &format!("<path d='M{points}' stroke='{color}' stroke-width='{width}'/>\n");
    }

    /// Many lines as one path, which is far smaller than a [`stroke`](Self::stroke) for each.
    pub fn strokes(&mut self, lines: &[[Vec3; 2]], color: Color, width: f32) {
        let (mut path, mut pen) = (String::new(), None);
        for &[from, to] in lines {
            if pen.replace(to) != Some(from) {
                path += &format!("M{}", self.points([from]));
            }
            path += &format!(" {}", self.points([to]));
        }
        let color = hex(color);
        self.text +=
            &format!("<path d='{path}' fill='none' stroke='{color}' stroke-width='{width}'/>\n");
    }

    /// An outlined polygon, filled to an `opacity` from 0 to 1.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Vec3>, color: Color, opacity: f32) {
        let (points, paint) = (self.points(corners), paint(color, opacity));
        self.text += &format!("<polygon points='{points}' {paint}/>\n");
    }

    /// Triangles as one area with no outline, filled to an `opacity` from 0 to 1.
    pub fn area(&mut self, triangles: &[[Vec3; 3]], color: Color, opacity: f32) {
        let path: String =
            triangles.iter().map(|&corners| format!("M{}z", self.points(corners))).collect();
        self.text +=
            &format!("<path d='{path}' fill='{}' fill-opacity='{opacity}'/>\n", hex(color));
    }

    /// An outlined rectangle, `half` metres each way on the page, filled to an `opacity` from 0 to 1.
    pub fn rectangle(&mut self, center: Vec3, half: [f32; 2], color: Color, opacity: f32) {
        let size = Vec2::from(half) * 2.0 * self.pixels_per_metre;
        let (Vec2 { x, y }, paint) = (self.pixel(center) - size / 2.0, paint(color, opacity));
        let size = format!("width='{:.1}' height='{:.1}'", size.x, size.y);
        self.text += &format!("<rect x='{x:.1}' y='{y:.1}' {size} {paint}/>\n");
    }

    /// An outlined circle of `radius` metres, filled to an `opacity` from 0 to 1.
    pub fn circle(&mut self, center: Vec3, radius: f32, color: Color, opacity: f32) {
        let (Vec2 { x, y }, radius) = (self.pixel(center), radius * self.pixels_per_metre);
        let paint = paint(color, opacity);
        self.text += &format!("<circle cx='{x:.1}' cy='{y:.1}' r='{radius:.1}' {paint}/>\n");
    }

    /// A solid mark of the same size at any scale.
    pub fn dot(&mut self, center: Vec3, color: Color) {
        self.circle(center, 3.5 / self.pixels_per_metre, color, 1.0);
    }

    /// One line of text, centred on a point.
    pub fn label(&mut self, center: Vec3, text: &str, color: Color) {
        let (Vec2 { x, y }, color) = (self.pixel(center) + Vec2::Y * 5.0, hex(color));
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        self.text += &format!("<text x='{x:.1}' y='{y:.1}' fill='{color}'>{text}</text>\n");
    }

    /// Writes the file.
    pub fn save(self, path: impl AsRef<Path>) -> std::io::Result<()> {
        std::fs::write(path, self.text + "</svg>\n")
    }

    fn pixel(&self, point: Vec3) -> Vec2 {
        ((self.project)(point) - self.top_left) * Vec2::new(1.0, -1.0) * self.pixels_per_metre
    }

    fn points(&self, points: impl IntoIterator<Item = Vec3>) -> String {
        let pixels = points.into_iter().map(|point| self.pixel(point));
        pixels.map(|Vec2 { x, y }| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
    }
}

impl Draw for Svg {
    fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        self.stroke(from, to, color, 1.2);
    }
}

fn hex(Color { red, green, blue }: Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn paint(color: Color, opacity: f32) -> String {
    let color = hex(color);
    format!("stroke='{color}' fill='{color}' fill-opacity='{opacity}'")
}
