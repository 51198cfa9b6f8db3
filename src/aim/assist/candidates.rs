//! The hitboxes that may be in a cone, and the points on them that are worth a ray.

use glam::{DVec2, DVec3, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::shape::{Capsule, TypedShape};

use super::cone::Cone;
use super::nearest;
use crate::base::math;
use crate::geometry::aabb::DAabb;
use crate::geometry::collider::Collider;
use crate::geometry::shape::convex::{Convex, Core};
use crate::geometry::shape::region::Neighborhood;
use crate::geometry::shape::sub_shape;
use crate::geometry::transform::{DTransform, basis_of};

/// A ball around a hitbox. Its centre is measured from the eye, as all points here are.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub center: DVec3,
    pub radius: f64,
}

impl Bounds {
    /// `None` if the collider is surely outside the cone.
    #[inline(always)]
    pub fn in_cone<Id: Copy>(cone: &Cone, collider: &Collider<Id>) -> Option<Self> {
        let (middle, radius) = match collider.shape.as_typed_shape() {
            TypedShape::Ball(ball) => (Vec3::ZERO, ball.radius),
            TypedShape::Cuboid(cuboid) => (Vec3::ZERO, cuboid.half_extents.length()),
            TypedShape::Capsule(Capsule { segment, radius }) => {
                ((segment.a + segment.b) * 0.5, 0.5 * segment.a.distance(segment.b) + radius)
            }
            _ => {
                let bounds = collider.shape_ref().local_bounds()?;
                (bounds.center().as_vec3(), bounds.half_extents().length() as f32)
            }
        };
        let (pose, lever) = (collider.motion.end(), middle.abs().element_sum());
        // Most are ruled out by a ball about their origin, which spares turning their middle.
        let center = pose.translation.as_dvec3() - cone.apex;
        if !cone.reaches(center, f64::from(radius + lever)) {
            return None;
        }
        let center = if lever == 0.0 {
            center
        } else {
            center + basis_of(pose.rotation.as_dquat()) * middle.as_dvec3()
        };
        Some(Self { center, radius: radius.into() })
    }
}

/// Boxes that together hold the cone. One box around a narrow cone that lies aslant would hold half the level.
pub(super) fn boxes(cone: &Cone) -> impl Iterator<Item = Aabb> {
    /// Each box costs a walk from the root of the world's tree.
    const MOST_BOXES: f64 = 8.0;

    // A slice that is shorter than the cone is wide would save little.
    let slices = libm::floor((0.5 * cone.cosine / cone.sine).clamp(1.0, MOST_BOXES));
    let (aim, whole) = (cone.aim(), DAabb::between(cone.apex, cone.apex).padded(cone.range));
    let across = (DVec3::ONE - aim * aim).max(DVec3::ZERO).map(math::sqrt) * cone.sine;
    // How far the cone's unit directions reach along each axis, either way.
    let reach = |aim: DVec3| {
        DVec3::select(aim.cmpge(DVec3::splat(cone.cosine)), DVec3::ONE, aim * cone.cosine + across)
    };
    let (low, high) = (-reach(-aim), reach(aim));
    (0..slices as u32).map(move |slice| {
        let [near, far] = [slice, slice + 1].map(|end| cone.range * f64::from(end) / slices);
        let min = cone.apex + (low * near).min(low * far);
        let max = cone.apex + (high * near).max(high * far);
        DAabb { min: min.max(whole.min), max: max.min(whole.max) }.to_aabb()
    })
}

/// One convex part of a hitbox.
pub(super) struct Part<'a> {
    cone: &'a Cone,
    convex: Convex<'a>,
    /// Its origin is measured from the eye.
    transform: DTransform,
}

/// Gives each part of a collider. It is false if some have no support mapping, and must be found by rays.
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
    /// Its spot that is nearest to the aim, if nothing were in the way.
    pub fn nearest(&self) -> DVec2 {
        let aim = self.cone.aim();
        let found = match self.convex.core {
            Core::Segment(a, b) => {
                let ends = [a, b].map(|end| self.transform.point(end));
                nearest::on_capsule(aim, ends, self.convex.radius)
            }
            _ => nearest::on_convex(aim, |way| self.support(way)).map(|edge| [edge, self.center()]),
        };
        found.map_or(DVec2::ZERO, |[edge, inner]| self.cone.inset(edge, inner))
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
