//! The shapes that are a few numbers, kept by value so that a query follows no pointer to them.

use glam::Vec3;
use parry3d::shape::{Shape, TypedShape};

use super::convex::{Convex, Core};
use super::hull::Hull;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Primitive {
    /// Or a ball: the ends, and the radius.
    Capsule([Vec3; 2], f32),
    /// These two have their half extents.
    Cuboid(Vec3),
    Cylinder(Vec3),
    /// A hull that is a box along the axes: its lowest corner and its highest.
    Brush([Vec3; 2]),
}

impl Primitive {
    /// The shape must be valid.
    pub fn of(shape: &dyn Shape) -> Option<Self> {
        Some(match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Self::Capsule([Vec3::ZERO; 2], ball.radius),
            TypedShape::Capsule(capsule) => {
                Self::Capsule([capsule.segment.a, capsule.segment.b], capsule.radius)
            }
            TypedShape::Cuboid(cuboid) => Self::Cuboid(cuboid.half_extents.abs()),
            TypedShape::Cylinder(cylinder) => Self::Cylinder(
                Vec3::new(cylinder.radius, cylinder.half_height, cylinder.radius).abs(),
            ),
            TypedShape::ConvexPolyhedron(hull) => match Hull::of(hull.points()) {
                Hull::Box(corners) => Self::Brush(corners),
                _ => return None,
            },
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn convex(&self) -> Convex<'static> {
        let (core, radius) = match *self {
            Self::Capsule([a, b], radius) => (Core::Segment(a.into(), b.into()), radius.into()),
            Self::Brush(corners) => (Core::Hull(Hull::Box(corners)), 0.0),
            Self::Cuboid(half) => (Core::Cuboid(half.into()), 0.0),
            Self::Cylinder(half) => {
                (Core::Cylinder { half_height: half.y.into(), radius: half.x.into() }, 0.0)
            }
        };
        Convex { core, radius }
    }
}
