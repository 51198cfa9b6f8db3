//! A convex shape as a core and a radius, with its support mapping.

use fearless_simd::dispatch;
use glam::{DVec3, Vec3};
use parry3d::shape::{Capsule, Shape, SupportMap, Triangle, TypedShape};

use super::hull::Hull;
use super::region::{Region, SweptVolume};
use super::simd_volume::SimdVolume;
use crate::base::error::Result;
use crate::base::{check, math, simd};
use crate::geometry::aabb::DAabb;
use crate::geometry::transform::DTransform;

/// All the points within `radius` of a core.
#[derive(Clone, Copy)]
pub(crate) struct Convex<'a> {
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
    Hull(Hull<'a>),
    /// By its unit outward normal.
    HalfSpace(DVec3),
    /// A custom shape that is convex.
    SupportMap(&'a dyn Shape, &'a dyn SupportMap),
    /// A custom shape known only by parry's ray cast and point projection. It may be concave.
    Opaque(&'a dyn Shape),
}

impl<'a> Convex<'a> {
    /// The shape as one convex shape, or `None` if it has parts or is not valid.
    #[inline]
    pub fn of(shape: &'a dyn Shape) -> Option<Self> {
        Self::try_of(shape).ok()?
    }

    /// The shape as one convex shape, `None` if it has parts, or what is wrong with it.
    pub fn try_of(shape: &'a dyn Shape) -> Result<Option<Self>> {
        let length = |field, value: f32| check::amount(field, value).map(|()| f64::from(value));
        // parry's `scaled` leaves a mirrored shape's sizes negative, where that changes nothing.
        let size =
            |field, value: f32| check::coordinate(field, value).map(|()| f64::from(value.abs()));
        let vertex = |point: Vec3| check::point("vertex", point).map(|()| point.as_dvec3());
        let rounded = |inner, radius| {
            let (inner, radius) = (Self::try_of(inner)?, length("border_radius", radius)?);
            Ok(inner.map(|inner| Self { radius, ..inner }))
        };
        let core = match shape.as_typed_shape() {
            TypedShape::Ball(ball) => {
                return Ok(Some(Self::ball(DVec3::ZERO, length("radius", ball.radius)?)));
            }
            TypedShape::Capsule(capsule) => {
                validate_capsule(capsule)?;
                let core = Core::Segment(capsule.segment.a.into(), capsule.segment.b.into());
                return Ok(Some(Self { core, radius: capsule.radius.into() }));
            }
            TypedShape::Segment(segment) => Core::Segment(vertex(segment.a)?, vertex(segment.b)?),
            TypedShape::Cuboid(cuboid) => {
                let half = |axis: usize| size("half_extents", cuboid.half_extents[axis]);
                Core::Cuboid(DVec3::new(half(0)?, half(1)?, half(2)?))
            }
            TypedShape::Triangle(&Triangle { a, b, c }) => {
                Core::Triangle([vertex(a)?, vertex(b)?, vertex(c)?])
            }
            TypedShape::Cylinder(cylinder) => Core::Cylinder {
                half_height: size("half_height", cylinder.half_height)?,
                radius: size("radius", cylinder.radius)?,
            },
            TypedShape::Cone(cone) => Core::Cone {
                half_height: length("half_height", cone.half_height)?,
                radius: size("radius", cone.radius)?,
            },
            TypedShape::ConvexPolyhedron(hull) => {
                check::at_least_one("the number of vertices", hull.points().len())?;
                check::points("vertex", hull.points())?;
                Core::Hull(Hull::of(hull.points()))
            }
            TypedShape::HalfSpace(half) => {
                check::direction("normal", half.normal)?;
                Core::HalfSpace(math::unit_or_any(half.normal.as_dvec3()))
            }
            TypedShape::RoundCuboid(round) => {
                return rounded(&round.inner_shape, round.border_radius);
            }
            TypedShape::RoundTriangle(round) => {
                return rounded(&round.inner_shape, round.border_radius);
            }
            TypedShape::RoundCylinder(round) => {
                return rounded(&round.inner_shape, round.border_radius);
            }
            TypedShape::RoundCone(round) => {
                return rounded(&round.inner_shape, round.border_radius);
            }
            TypedShape::RoundConvexPolyhedron(round) => {
                return rounded(&round.inner_shape, round.border_radius);
            }
            TypedShape::Custom(_) if shape.as_composite_shape().is_none() => shape
                .as_support_map()
                .map_or(Core::Opaque(shape), |map| Core::SupportMap(shape, map)),
            TypedShape::Custom(_)
            | TypedShape::TriMesh(_)
            | TypedShape::Polyline(_)
            | TypedShape::HeightField(_)
            | TypedShape::Compound(_)
            | TypedShape::Voxels(_) => return Ok(None),
        };
        Ok(Some(Self { core, radius: 0.0 }))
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

    /// A quick test that is false only if `volume` does not touch the shape by the fraction `limit`.
    #[inline(always)]
    pub fn may_meet(&self, volume: &SweptVolume, limit: f64) -> bool {
        let half = match self.core {
            Core::Cuboid(half) => half,
            Core::Cylinder { half_height, radius } | Core::Cone { half_height, radius } => {
                DVec3::new(radius, half_height, radius)
            }
            Core::Hull(Hull::Box([low, high])) => {
                return volume
                    .cost(&DAabb { min: low.into(), max: high.into() }.padded(self.radius))
                    <= limit;
            }
            Core::Hull(Hull::Prepared(hull)) => {
                let volume = SweptVolume { radius: volume.radius + self.radius, ..*volume };
                let (rounded, limit) =
                    (SimdVolume::new(&volume, hull.size), volume.fraction(limit));
                return dispatch!(simd::level(), simd => hull.may_meet(simd, &rounded, limit));
            }
            _ => return true,
        };
        volume.cost(&DAabb { min: -half, max: half }.padded(self.radius)) <= limit
    }

    /// Some point of the shape.
    pub fn any_point(&self) -> DVec3 {
        match self.core {
            Core::Opaque(shape) => shape.project_local_point(Vec3::ZERO, true).point.as_dvec3(),
            core => core.support(DVec3::ONE),
        }
    }

    /// A box around the convex shape once it is placed by `transform`.
    pub fn bounds(&self, transform: &DTransform) -> DAabb {
        let core = match self.core {
            Core::HalfSpace(_) => return DAabb::EVERYWHERE,
            Core::Segment(a, b) => DAabb::between(transform.point(a), transform.point(b)),
            Core::Triangle(corners) => {
                let [a, b, c] = corners.map(|corner| transform.point(corner));
                DAabb { min: a.min(b).min(c), max: a.max(b).max(c) }
            }
            Core::Cuboid(half) => DAabb::between(-half, half).placed(transform),
            Core::Cylinder { half_height, radius } | Core::Cone { half_height, radius } => {
                let half = DVec3::new(radius, half_height, radius);
                DAabb::between(-half, half).placed(transform)
            }
            Core::Hull(hull) => {
                let mut bounds = DAabb { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
                hull.each_point(|point| {
                    let point = transform.point(point.as_dvec3());
                    bounds = bounds.merged(&DAabb::between(point, point));
                });
                bounds
            }
            Core::SupportMap(shape, _) | Core::Opaque(shape) => {
                DAabb::of(&shape.compute_local_aabb()).placed(transform)
            }
        };
        core.padded(self.radius)
    }
}

impl Core<'_> {
    /// The point of the core that lies farthest along `direction`. Half-spaces and opaque shapes
    /// have none, and callers deal with them first.
    #[inline(always)]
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
            Self::Hull(hull) => hull.support(direction),
            Self::SupportMap(_, map) => {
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

#[inline]
pub(crate) fn validate_capsule(capsule: &Capsule) -> Result<()> {
    check::point("the capsule's end", capsule.segment.a)?;
    check::point("the capsule's end", capsule.segment.b)?;
    check::amount("radius", capsule.radius)
}
