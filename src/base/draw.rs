//! Debug drawing: systems emit coloured lines, and the game renders them as it likes.

use glam::{DVec3, Vec3};

use super::math;

/// A colour in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color {
    /// Red.
    pub red: u8,
    /// Green.
    pub green: u8,
    /// Blue.
    pub blue: u8,
}

impl Color {
    /// The colour of a query that hit something or was blocked.
    pub const HIT: Self = Self::new(214, 48, 49);
    /// The colour of a query that found nothing in its way.
    pub const CLEAR: Self = Self::new(39, 160, 96);
    /// The colour of blades, and of the trails that they sweep.
    pub const BLADE: Self = Self::new(142, 68, 173);
    /// Frustums and fields of view.
    pub const VIEW: Self = Self::new(41, 128, 205);
    /// Bullets in flight.
    pub const BULLET: Self = Self::new(230, 126, 34);
    /// Bounds and other outlines.
    pub const BOUNDS: Self = Self::new(127, 140, 141);

    /// The colour with these components.
    pub const fn new(red: u8, green: u8, blue: u8) -> Self {
        Self { red, green, blue }
    }
}

/// A receiver of debug lines. Any `FnMut(Vec3, Vec3, Color)` closure implements it.
///
/// ```
/// use hitsense::draw::{Color, Draw};
/// use hitsense::Vec3;
///
/// let mut lines = Vec::new();
/// let mut gizmos = |from: Vec3, to: Vec3, color: Color| lines.push((from, to, color));
/// gizmos.line(Vec3::ZERO, Vec3::X, Color::HIT);
/// assert_eq!(lines.len(), 1);
/// ```
#[doc(alias("gizmos", "DrawLine", "DrawDebugLine"))]
pub trait Draw {
    /// Draws one line, in world space.
    fn line(&mut self, from: Vec3, to: Vec3, color: Color);
}

impl<F: FnMut(Vec3, Vec3, Color)> Draw for F {
    fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        self(from, to, color);
    }
}

/// Draws `point_at` over 0..=1 as a chain of `lines` lines.
pub(crate) fn curve(
    draw: &mut dyn Draw,
    color: Color,
    lines: usize,
    point_at: impl Fn(f64) -> DVec3,
) {
    let mut from = point_at(0.0).as_vec3();
    for line in 1..=lines {
        let to = point_at(line as f64 / lines as f64).as_vec3();
        draw.line(from, to, color);
        from = to;
    }
}

/// Draws three circles that outline a ball.
pub(crate) fn ball(draw: &mut dyn Draw, color: Color, center: DVec3, radius: f64) {
    for axis in DVec3::AXES {
        curve(draw, color, 16, |turns| center + math::around(axis, 0.0, turns) * radius);
    }
}

/// Draws the twelve edges between eight corners, where each bit of an index picks a side.
pub(crate) fn edges(draw: &mut dyn Draw, color: Color, corners: &[Vec3; 8]) {
    for corner in 0..8 {
        for bit in [1, 2, 4].into_iter().filter(|bit| corner & bit == 0) {
            draw.line(corners[corner], corners[corner | bit], color);
        }
    }
}
