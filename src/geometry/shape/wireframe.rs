//! Wireframes of shapes, for debug drawing.

use glam::DVec3;
use parry3d::shape::Shape;

use super::convex::{Convex, Core};
use super::prepared::ShapeRef;
use super::region::Neighborhood;
use super::sub_shape;
use crate::base::draw::{self, Color, Draw};
use crate::base::math;
use crate::geometry::aabb::DAabb;
use crate::geometry::transform::DTransform;

/// The lines in each of a round convex shape's three outlines.
const LINES: usize = 24;

/// Metres from its middle to the side of the square that stands for a half-space.
const PLANE: f64 = 10.0;

pub(crate) fn draw_shape(shape: &dyn Shape, transform: &DTransform, draw: &mut dyn Draw) {
    sub_shape::traverse(ShapeRef::unprepared(shape), &Neighborhood::EVERYTHING, &mut |part| {
        draw_convex(&part.convex, &transform.then(&part.transform()), draw);
        sub_shape::GO_ON
    });
}

fn draw_convex(convex: &Convex, transform: &DTransform, draw: &mut dyn Draw) {
    let place = |point| transform.point(point).as_vec3();
    let mut ring = |lines, point_at: &dyn Fn(f64) -> DVec3| {
        draw::curve(draw, Color::BOUNDS, lines, |turns| transform.point(point_at(turns)));
    };
    let corners = match convex.core {
        Core::Cuboid(half) if convex.radius == 0.0 => DAabb::between(-half, half).corners(),
        Core::Opaque(_) => convex.bounds(&DTransform::IDENTITY).corners(),
        Core::Triangle(corners) if convex.radius == 0.0 => {
            return ring(3, &|turns| corners[(turns * 3.0 + 0.5) as usize % 3]);
        }
        Core::Segment(a, b) if convex.radius == 0.0 => {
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
                    core.support(direction) + direction * convex.radius
                });
            });
        }
    };
    draw::edges(draw, Color::BOUNDS, &corners.map(place));
}
