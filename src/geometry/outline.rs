//! Wireframes of shapes, for debug drawing.

use glam::DVec3;
use parry3d::shape::Shape;

use super::frame::{Bounds, Frame};
use super::parts;
use super::piece::{Core, Piece};
use super::region::Near;
use crate::ground::draw::{self, Color, Draw};
use crate::ground::math;

/// The lines in each of a round piece's three outlines.
const LINES: usize = 24;

/// Metres from its middle to the side of the square that stands for a half-space.
const PLANE: f64 = 10.0;

pub(super) fn shape(shape: &dyn Shape, frame: &Frame, draw: &mut dyn Draw) {
    parts::search(shape, &Near::EVERYTHING, &mut |part| {
        piece(&part.piece, &frame.then(&part.frame()), draw);
        parts::GO_ON
    });
}

fn piece(piece: &Piece, frame: &Frame, draw: &mut dyn Draw) {
    let place = |point| frame.point(point).as_vec3();
    let mut ring = |lines, point_at: &dyn Fn(f64) -> DVec3| {
        draw::curve(draw, Color::BOUNDS, lines, |turns| frame.point(point_at(turns)));
    };
    let corners = match piece.core {
        Core::Cuboid(half) if piece.radius == 0.0 => Bounds::between(-half, half).corners(),
        Core::Opaque(_) => piece.bounds(&Frame::IDENTITY).corners(),
        Core::Triangle(corners) if piece.radius == 0.0 => {
            return ring(3, &|turns| corners[(turns * 3.0 + 0.5) as usize % 3]);
        }
        Core::Segment(a, b) if piece.radius == 0.0 => {
            return draw.line(place(a), place(b), Color::BOUNDS);
        }
        Core::HalfSpace(normal) => {
            let corner = PLANE * core::f64::consts::SQRT_2;
            return ring(4, &|turns| math::around(normal, 0.0, turns) * corner);
        }
        // Anything else by its silhouette along each axis, which its support points trace.
        core => {
            return DVec3::AXES.into_iter().for_each(|axis| {
                ring(LINES, &|turns| {
                    let direction = math::around(axis, 0.0, turns);
                    core.support(direction) + direction * piece.radius
                });
            });
        }
    };
    draw::edges(draw, Color::BOUNDS, &corners.map(place));
}
