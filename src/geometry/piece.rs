//! The convex pieces that every shape is made of.

use glam::{DVec3, Vec3};
use parry3d::shape::{Shape, SupportMap, Triangle, TypedShape};

use super::frame::{Bounds, Frame};
use crate::ground::limits::MAX_COORDINATE;
use crate::ground::{check, math};

/// All the points within `radius` of a core.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub core: Core<'a>,
    pub radius: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum Core<'a> {
    /// A ball's core is a segment of no length.
    Segment(DVec3, DVec3),
    Cuboid(DVec3),
    Triangle([DVec3; 3]),
    Cylinder {
        half_height: f64,
        radius: f64,
    },
    Cone {
        half_height: f64,
        radius: f64,
    },
    Hull(&'a [Vec3]),
    /// By its unit outward normal.
    HalfSpace(DVec3),
    /// A custom shape that is convex.
    Convex(&'a dyn Shape, &'a dyn SupportMap),
    /// A custom shape known only by parry's ray cast and point projection. It may be concave.
    Opaque(&'a dyn Shape),
}

impl<'a> Piece<'a> {
    /// The shape as one piece, or `None` if it has parts or is not valid.
    pub fn of(shape: &'a dyn Shape) -> Option<Self> {
        let length = |value: f32| (0.0..=MAX_COORDINATE).contains(&value).then_some(value.into());
        let point = |point: Vec3| check::is_point(point).then_some(point.as_dvec3());
        let rounded = |inner, radius| Some(Self { radius: length(radius)?, ..Self::of(inner)? });
        let sharp = |core| Some(Self { core, radius: 0.0 });
        match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Some(Self::ball(DVec3::ZERO, length(ball.radius)?)),
            TypedShape::Capsule(capsule) => rounded(&capsule.segment, capsule.radius),
            TypedShape::Segment(segment) => {
                sharp(Core::Segment(point(segment.a)?, point(segment.b)?))
            }
            TypedShape::Cuboid(cuboid) => {
                length(cuboid.half_extents.min_element())?;
                sharp(Core::Cuboid(point(cuboid.half_extents)?))
            }
            TypedShape::Triangle(triangle) => Self::triangle(triangle),
            TypedShape::Cylinder(shape) => {
                let (half_height, radius) = (length(shape.half_height)?, length(shape.radius)?);
                sharp(Core::Cylinder { half_height, radius })
            }
            TypedShape::Cone(shape) => {
                let (half_height, radius) = (length(shape.half_height)?, length(shape.radius)?);
                sharp(Core::Cone { half_height, radius })
            }
            TypedShape::ConvexPolyhedron(hull) => {
                let points = hull.points();
                let valid = !points.is_empty() && points.iter().copied().all(check::is_point);
                sharp(valid.then_some(Core::Hull(points))?)
            }
            TypedShape::HalfSpace(half) => {
                sharp(Core::HalfSpace(point(half.normal)?.try_normalize()?))
            }
            TypedShape::RoundCuboid(round) => rounded(&round.inner_shape, round.border_radius),
            TypedShape::RoundTriangle(round) => rounded(&round.inner_shape, round.border_radius),
            TypedShape::RoundCylinder(round) => rounded(&round.inner_shape, round.border_radius),
            TypedShape::RoundCone(round) => rounded(&round.inner_shape, round.border_radius),
            TypedShape::RoundConvexPolyhedron(round) => {
                rounded(&round.inner_shape, round.border_radius)
            }
            TypedShape::Custom(_) if shape.as_composite_shape().is_none() => sharp(
                shape.as_support_map().map_or(Core::Opaque(shape), |map| Core::Convex(shape, map)),
            ),
            TypedShape::Custom(_)
            | TypedShape::TriMesh(_)
            | TypedShape::Polyline(_)
            | TypedShape::HeightField(_)
            | TypedShape::Compound(_)
            | TypedShape::Voxels(_) => None,
        }
    }

    pub fn ball(center: DVec3, radius: f64) -> Self {
        Self { core: Core::Segment(center, center), radius }
    }

    #[inline]
    pub fn triangle(triangle: &Triangle) -> Option<Self> {
        let corners = [triangle.a, triangle.b, triangle.c];
        let core = Core::Triangle(corners.map(Vec3::as_dvec3));
        corners.into_iter().all(check::is_point).then_some(Self { core, radius: 0.0 })
    }

    /// Whether this is a bare triangle, which has two sides and no inside.
    #[inline]
    pub fn is_sheet(&self) -> bool {
        matches!(self.core, Core::Triangle(_)) && self.radius == 0.0
    }

    /// A box around the piece once it is placed by `frame`.
    pub fn bounds(&self, frame: &Frame) -> Bounds {
        let core = match self.core {
            Core::HalfSpace(_) => return Bounds::EVERYWHERE,
            Core::Segment(a, b) => Bounds::between(frame.point(a), frame.point(b)),
            Core::Triangle(corners) => {
                let [a, b, c] = corners.map(|corner| frame.point(corner));
                Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
            }
            Core::Cuboid(half) => Bounds::between(-half, half).placed(frame),
            Core::Cylinder { half_height, radius } | Core::Cone { half_height, radius } => {
                let half = DVec3::new(radius, half_height, radius);
                Bounds::between(-half, half).placed(frame)
            }
            Core::Hull(points) => {
                let points = points.iter().map(|point| frame.point(point.as_dvec3()));
                let boxes = points.map(|point| Bounds::between(point, point));
                boxes.reduce(|all, one| all.merged(&one)).unwrap_or(Bounds::EVERYWHERE)
            }
            Core::Convex(shape, _) | Core::Opaque(shape) => {
                Bounds::of(&shape.compute_local_aabb()).placed(frame)
            }
        };
        core.padded(self.radius)
    }
}

impl Core<'_> {
    /// The point of the core that lies farthest along `direction`. Half-spaces and opaque shapes
    /// have none, and callers deal with them first.
    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        let farther = |a: DVec3, b: DVec3| if b.dot(direction) > a.dot(direction) { b } else { a };
        match *self {
            Self::Segment(a, b) => farther(a, b),
            Self::Cuboid(half) => half.copysign(direction),
            Self::Triangle([a, b, c]) => farther(farther(a, b), c),
            Self::Cylinder { half_height, radius } => {
                rim(direction, radius).with_y(half_height.copysign(direction.y))
            }
            Self::Cone { half_height, radius } => {
                farther(DVec3::Y * half_height, rim(direction, radius).with_y(-half_height))
            }
            Self::Hull(points) => {
                let mut best = (f64::NEG_INFINITY, DVec3::ZERO);
                for point in points.iter().map(|point| point.as_dvec3()) {
                    let reach = point.dot(direction);
                    if reach > best.0 {
                        best = (reach, point);
                    }
                }
                best.1
            }
            Self::Convex(_, map) => {
                map.local_support_point(math::unit_or_any(direction).as_vec3()).as_dvec3()
            }
            Self::HalfSpace(_) | Self::Opaque(_) => DVec3::ZERO,
        }
    }
}

/// The point `radius` from the y axis, level with the origin, on the side of `toward`.
#[inline]
pub(crate) fn rim(toward: DVec3, radius: f64) -> DVec3 {
    toward.with_y(0.0).try_normalize().unwrap_or(DVec3::X) * radius
}
