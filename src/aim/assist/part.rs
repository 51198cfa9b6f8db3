//! The convex parts of a hitbox of any shape.

use glam::{DVec2, DVec3};

use super::cone::Cone;
use super::nearest;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::sub_shape;
use crate::geometry::transform::DTransform;

/// One convex part of a hitbox.
pub(super) struct Part<'a> {
    cone: &'a Cone,
    convex: Convex<'a>,
    /// Its origin is measured from the eye.
    transform: DTransform,
}

/// Gives each convex part of a collider. It returns false if some part has no support mapping, so that only rays can
/// find it.
#[inline]
pub(super) fn each_part<Id: Copy>(
    cone: &Cone,
    collider: &Collider<Id>,
    found: &mut dyn FnMut(&Part),
) -> bool {
    let Some(placed) = collider.end_transform() else { return true };
    let (placed, mut is_whole) = (DTransform { origin: placed.origin - cone.apex, ..placed }, true);
    let mut give = |convex: Convex, transform| match convex.core {
        Core::HalfSpace(_) | Core::Opaque(_) => is_whole = false,
        _ => found(&Part { cone, convex, transform }),
    };
    match collider.shape_ref().convex() {
        Some(convex) => give(convex, placed),
        None => sub_shape::traverse(collider.shape_ref(), &Neighborhood::EVERYTHING, &mut |part| {
            give(part.convex, placed.then(&part.transform()));
            sub_shape::GO_ON
        }),
    }
    is_whole
}

impl Part<'_> {
    /// Its spot that is nearest to the aim, ignoring cover.
    pub fn nearest(&self) -> DVec2 {
        nearest::on_convex(self.cone.aim(), |way| self.support(way))
            .map_or(DVec2::ZERO, |edge| self.cone.inset(edge, self.center()))
    }

    /// Its point that lies farthest along the unit vector `way`.
    pub fn support(&self, way: DVec3) -> DVec3 {
        let core = self.convex.core.support(self.transform.local_vector(way));
        self.transform.point(core) + way * self.convex.radius
    }

    /// A point well inside it.
    pub fn center(&self) -> DVec3 {
        self.transform.point(match self.convex.core {
            Core::Segment(a, b) => (a + b) * 0.5,
            Core::Triangle([a, b, c]) => (a + b + c) / 3.0,
            Core::Cuboid(_) | Core::Cylinder { .. } | Core::Cone { .. } => DVec3::ZERO,
            core => {
                let corners = DAabb::between(-DVec3::ONE, DVec3::ONE).corners();
                corners.into_iter().map(|way| core.support(way)).sum::<DVec3>() / 8.0
            }
        })
    }
}
