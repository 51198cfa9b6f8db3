//! Whether two shapes at rest touch, which is quicker to find than their distance.

use glam::DVec3;

use super::closest_points::offset_from;
use super::convex_pair::convex_distance;
use crate::base::error::Result;
use crate::base::tolerance::{SEAM, TOUCH};
use crate::geometry::shape::bounds::bounds_at;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::prepared::ShapeRef;
use crate::geometry::shape::region::{Neighborhood, SweptVolume};
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape;
use crate::geometry::transform::DTransform;

/// A convex shape in some space, to test others against.
#[derive(Clone, Copy)]
pub(crate) struct ConvexProbe<'a> {
    convex: Convex<'a>,
    /// The identity for a ball or a capsule, whose ends are moved in its place.
    transform: DTransform,
}

impl<'a> ConvexProbe<'a> {
    #[inline(always)]
    pub fn new(convex: Convex<'a>, transform: &DTransform) -> Self {
        let Core::Segment(a, b) = convex.core else {
            return Self { convex, transform: *transform };
        };
        let core = Core::Segment(transform.point(a), transform.point(b));
        Self { convex: Convex { core, ..convex }, transform: DTransform::IDENTITY }
    }

    /// The same probe in the space of a body at `body`.
    #[inline(always)]
    pub fn seen_from(&self, body: &DTransform) -> Self {
        let Core::Segment(a, b) = self.convex.core else {
            return Self { transform: body.inverse().then(&self.transform), ..*self };
        };
        let core = Core::Segment(body.local_point(a), body.local_point(b));
        Self { convex: Convex { core, ..self.convex }, ..*self }
    }

    #[inline(always)]
    pub fn volume(&self) -> SweptVolume {
        match self.convex.core {
            Core::Segment(a, b) => {
                SweptVolume::capsule([a, b], self.convex.radius + SEAM, DVec3::ZERO)
            }
            _ => SweptVolume::around(&self.convex.bounds(&self.transform), SEAM),
        }
    }

    /// `other` is at `placement`, or else at the origin.
    #[inline(always)]
    pub fn touches_convex(&self, other: &Convex, placement: Option<&DTransform>) -> Result<bool> {
        if let Core::Segment(center, end) = self.convex.core
            && center == end
            && let center = placement.map_or(center, |placement| placement.local_point(center))
            && let Some(offset) = offset_from(&other.core, center)
        {
            let reach = self.convex.radius + other.radius + TOUCH;
            return Ok(offset.length_squared() <= reach * reach);
        }
        placement.map_or(*self, |placement| self.seen_from(placement)).touches_by_search(other)
    }

    fn touches_by_search(&self, other: &Convex) -> Result<bool> {
        // A hull's planes are much quicker than GJK.
        if matches!(other.core, Core::Hull(_)) && !other.may_meet(&self.volume(), 1.0) {
            return Ok(false);
        }
        Ok(convex_distance(other, &self.convex, &self.transform, true)? == 0.0)
    }

    pub fn touches(&self, shape: ShapeRef) -> Result<bool> {
        if let Some(convex) = shape.convex() {
            return self.touches_convex(&convex, None);
        }
        let mut touches = Ok(false);
        sub_shape::traverse(shape, &self.volume(), &mut |part| {
            touches = self.touches_convex(&part.convex, part.placement);
            if touches == Ok(false) { sub_shape::GO_ON } else { sub_shape::STOP }
        });
        let holds = |solid: &SolidMesh| {
            solid.contains(shape.prepared, self.transform.point(self.convex.any_point()))
        };
        Ok(touches? || SolidMesh::of(shape.shape).is_some_and(holds))
    }
}

/// Whether two shapes touch, with `second` placed by `transform` in the space of `first`.
pub(crate) fn overlaps(first: ShapeRef, second: ShapeRef, transform: &DTransform) -> Result<bool> {
    if let Some(convex) = second.convex() {
        return ConvexProbe::new(convex, transform).touches(first);
    }
    let inverse = transform.inverse();
    let Some(bounds) = bounds_at(second.shape, transform) else { return Ok(false) };
    let mut touches = Ok(false);
    sub_shape::traverse(first, &SweptVolume::around(&bounds, SEAM), &mut |part| {
        touches = ConvexProbe::new(part.convex, &inverse.then(&part.transform())).touches(second);
        if touches == Ok(false) { sub_shape::GO_ON } else { sub_shape::STOP }
    });
    Ok(touches? || holds_part(first, second, &inverse))
}

/// Whether `shape` is a solid mesh with a part of `other` inside it, given that none touches its
/// surface. `transform` places `shape` in the space of `other`.
fn holds_part(shape: ShapeRef, other: ShapeRef, transform: &DTransform) -> bool {
    let Some(solid) = SolidMesh::of(shape.shape) else { return false };
    let Some(bounds) = bounds_at(shape.shape, transform) else { return false };
    let mut holds = false;
    sub_shape::traverse(other, &Neighborhood { bounds, reach: 0.0 }, &mut |part| {
        let point = part.transform().point(part.convex.any_point());
        holds = solid.contains(shape.prepared, transform.local_point(point));
        if holds { sub_shape::STOP } else { sub_shape::GO_ON }
    });
    holds
}
