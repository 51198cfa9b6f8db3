//! Simple surfaces that together cover a convex shape's own, and a uniform point on each.
//!
//! A rounded convex shape is covered by its faces moved outward, a whole tube on each edge and a whole ball
//! on each corner. The parts of those that lie inside it are rejected when they are drawn.

use alloc::vec::Vec;
use core::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use crate::base::math::{self, draw_unit};
use crate::base::tolerance::TOUCH;
use crate::geometry::aabb::DAabb;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::hull_faces::triangles_around;
use crate::geometry::transform::DTransform;

#[derive(Clone, Copy, Debug)]
pub(super) enum Patch {
    /// Its outward side is the one from which it winds counter-clockwise.
    Triangle([DVec3; 3]),
    Ball {
        center: DVec3,
        radius: f64,
    },
    Tube {
        ends: [DVec3; 2],
        radius: f64,
    },
    /// A line of (radius, height) points turned about the y axis, with the outside on its right.
    Band([DVec2; 2]),
    /// A circle about a (radius, height) point, turned about the y axis.
    Torus {
        center: DVec2,
        radius: f64,
    },
    /// The ball around a custom shape. Uniformly random lines through it meet a convex shape uniformly
    /// by area, and with a chance in proportion to that area (Cauchy and Crofton).
    Lines {
        center: DVec3,
        radius: f64,
    },
}

impl Patch {
    /// The area, or for a patch that rejects some of its own draws, that over the share which it keeps.
    pub fn weight(&self) -> f64 {
        match *self {
            Self::Triangle([a, b, c]) => (b - a).cross(c - a).length() * 0.5,
            Self::Ball { radius, .. } | Self::Lines { radius, .. } => 4.0 * PI * radius * radius,
            Self::Tube { ends: [a, b], radius } => TAU * radius * a.distance(b),
            Self::Band([a, b]) => PI * (a.x + b.x) * a.distance(b),
            Self::Torus { center, radius } => TAU * radius * TAU * (center.x + radius),
        }
    }

    /// Whether some of it lies inside the convex shape that it covers.
    pub fn dips_inside(&self) -> bool {
        matches!(self, Self::Ball { .. } | Self::Tube { .. } | Self::Torus { .. })
    }

    /// A point and its outward normal. For [`Lines`](Self::Lines), a line's start and its direction.
    pub fn sample(&self, random: &mut dyn FnMut() -> f32) -> Option<(DVec3, DVec3)> {
        let (first, second) = (draw_unit(random), draw_unit(random));
        let revolve = |point: DVec2, normal: DVec2| {
            let outward = math::around(DVec3::Y, 0.0, second);
            ((outward * point.x).with_y(point.y), (outward * normal.x).with_y(normal.y))
        };
        Some(match *self {
            Self::Triangle([a, b, c]) => {
                let (u, v) = if first + second > 1.0 {
                    (1.0 - first, 1.0 - second)
                } else {
                    (first, second)
                };
                (a + (b - a) * u + (c - a) * v, math::unit_or_any((b - a).cross(c - a)))
            }
            Self::Ball { center, radius } => {
                let normal = math::around(DVec3::Y, 1.0 - 2.0 * first, second);
                (center + normal * radius, normal)
            }
            Self::Tube { ends: [a, b], radius } => {
                let normal = math::around(math::unit_or_any(b - a), 0.0, second);
                (a + (b - a) * first + normal * radius, normal)
            }
            Self::Band([a, b]) => {
                // Area grows with the radius, so it is the squared radius that is uniform.
                let radius = math::sqrt(a.x * a.x + (b.x * b.x - a.x * a.x) * first);
                let along = if first > 0.0 { first * (a.x + b.x) / (a.x + radius) } else { 0.0 };
                revolve(a + (b - a) * along, -(b - a).perp().normalize_or_zero())
            }
            Self::Torus { center, radius } => {
                let (sine, cosine) = libm::sincos(first * TAU);
                let point = center + DVec2::new(cosine, sine) * radius;
                (draw_unit(random) * (center.x + radius) < point.x)
                    .then(|| revolve(point, DVec2::new(cosine, sine)))?
            }
            Self::Lines { center, radius } => {
                let direction = math::around(DVec3::Y, 1.0 - 2.0 * first, second);
                let across =
                    math::around(direction, 0.0, draw_unit(random)) * math::sqrt(draw_unit(random));
                (center + (across - direction) * radius, direction * (2.0 * radius))
            }
        })
    }
}

/// Gives the patches that cover a bounded convex shape, in its own space.
pub(super) fn cover(convex: &Convex, patch: &mut dyn FnMut(Patch)) {
    let radius = convex.radius;
    match convex.core {
        Core::Segment(a, b) => {
            // A bare segment is given the least thickness, so that it is sampled by length.
            let radius = radius.max(TOUCH);
            patch(Patch::Tube { ends: [a, b], radius });
            patch(Patch::Ball { center: a, radius });
            if a != b {
                patch(Patch::Ball { center: b, radius });
            }
        }
        Core::Triangle(corners) if radius == 0.0 => patch(Patch::Triangle(corners)),
        Core::Triangle(corners) => polyhedron(&corners, &[[0, 1, 2], [0, 2, 1]], radius, patch),
        Core::Cuboid(half) => {
            const FACES: [[u32; 4]; 6] = [
                [0, 4, 6, 2],
                [1, 3, 7, 5],
                [0, 1, 5, 4],
                [2, 6, 7, 3],
                [0, 2, 3, 1],
                [4, 5, 7, 6],
            ];
            let triangles = FACES.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
            polyhedron(
                &DAabb::between(-half, half).corners(),
                triangles.as_flattened(),
                radius,
                patch,
            );
        }
        Core::Hull(hull) => {
            let mut points = Vec::new();
            hull.each_point(|point| points.push(point));
            // parry's own faces merge triangles that are only nearly in one plane, so they are found again.
            if let Some(triangles) = triangles_around(&points) {
                let points = Vec::from_iter(points.iter().map(|point| point.as_dvec3()));
                polyhedron(&points, &triangles, radius, patch);
            }
        }
        Core::Cylinder { half_height, radius: wide } => {
            let profile = [
                (0.0, -half_height),
                (wide, -half_height),
                (wide, half_height),
                (0.0, half_height),
            ];
            revolved(&profile.map(DVec2::from), radius, patch);
        }
        Core::Cone { half_height, radius: wide } => {
            revolved(
                &[(0.0, -half_height), (wide, -half_height), (0.0, half_height)].map(DVec2::from),
                radius,
                patch,
            );
        }
        Core::SupportMap(..) | Core::Opaque(_) => {
            let bounds = convex.bounds(&DTransform::IDENTITY);
            patch(Patch::Lines { center: bounds.center(), radius: bounds.half_extents().length() });
        }
        Core::HalfSpace(_) => {}
    }
}

fn polyhedron(points: &[DVec3], triangles: &[[u32; 3]], radius: f64, patch: &mut dyn FnMut(Patch)) {
    for &[a, b, c] in triangles {
        let corners = [a, b, c].map(|index| points[index as usize]);
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
        patch(Patch::Triangle(corners.map(|corner| corner + normal * radius)));
        // Each edge is in two triangles, once in each direction.
        for (from, to) in
            [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| radius > 0.0 && from < to)
        {
            patch(Patch::Tube { ends: [points[from as usize], points[to as usize]], radius });
        }
    }
    for &center in points.iter().filter(|_| radius > 0.0) {
        patch(Patch::Ball { center, radius });
    }
}

/// `profile` runs from the bottom of the axis to the top.
fn revolved(profile: &[DVec2], radius: f64, patch: &mut dyn FnMut(Patch)) {
    for edge in profile.windows(2) {
        let offset = -(edge[1] - edge[0]).perp().normalize_or_zero() * radius;
        patch(Patch::Band([edge[0] + offset, edge[1] + offset]));
    }
    for &center in profile.iter().filter(|_| radius > 0.0) {
        patch(Patch::Torus { center, radius });
    }
}
