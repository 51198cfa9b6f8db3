//! A ray in a body's local space. A turning body sees a curve, which is cut into straight chords.

use core::ops::ControlFlow;

use glam::DVec3;
use parry3d::shape::Shape;

use super::convex_hit::ConvexHit;
use super::query::Ray;
use super::ray_convex;
use crate::base::math;
use crate::base::tolerance::{CHORD, SEAM};
use crate::geometry::aabb::DAabb;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::path::{RigidPath, chords_needed, sag};
use crate::geometry::shape::region::SweptAabb;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape::{self, SubShape, local_bounds};
use crate::geometry::transform::DTransform;

/// Enough for a body 5 km across to turn half a circle in one step, within [`CHORD`].
const MAX_CHORDS: usize = 1 << 14;

/// A straight stretch of a ray, in a body's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalRay {
    pub from: DVec3,
    pub delta: DVec3,
    /// The fraction of the ray at which the chord starts, and the share of the ray that it covers.
    start: f64,
    share: f64,
}

/// An [`ConvexHit`] to a part of a shape, in the shape's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SubShapeHit {
    pub entry: ConvexHit,
    pub part: Option<u32>,
    pub is_sheet: bool,
}

/// The order of hits on one collider: the fraction as the user sees it, then the part.
pub(crate) type Order = (f32, Option<u32>);

impl LocalRay {
    /// All of `ray`, for a body at rest in `transform`.
    #[inline(always)]
    pub fn whole(ray: &Ray, transform: &DTransform) -> Self {
        let (from, delta) =
            (transform.local_point(ray.from.as_dvec3()), transform.local_vector(ray.delta()));
        Self::straight(from, delta)
    }

    /// A whole ray that is given in the body's space.
    #[inline(always)]
    pub fn straight(from: DVec3, delta: DVec3) -> Self {
        Self { from, delta, start: 0.0, share: 1.0 }
    }

    /// The fraction of the ray that lies `fraction` along the chord.
    #[inline(always)]
    pub fn ray_fraction(&self, fraction: f64) -> f64 {
        self.start + self.share * fraction
    }

    #[inline(always)]
    pub fn order(&self, crossing: &SubShapeHit) -> Order {
        (self.ray_fraction(crossing.entry.fraction) as f32, crossing.part)
    }

    /// The chord in the space of a part's convex shape.
    pub fn seen_by(&self, part: &SubShape) -> (DVec3, DVec3) {
        match part.placement {
            Some(transform) => {
                (transform.local_point(self.from), transform.local_vector(self.delta))
            }
            None => (self.from, self.delta),
        }
    }

    /// The stretch from `start` to `end` of the chord, with the chord's fractions as its costs.
    pub fn swept_aabb(&self, start: f64, end: f64) -> SweptAabb {
        let padding = SEAM + self.delta.abs().max_element() * f64::from(f32::EPSILON);
        SweptAabb {
            from: self.from + self.delta * start,
            delta: self.delta * (end - start),
            half_extents: DVec3::splat(padding),
            start,
            duration: end - start,
        }
    }

    /// The first hit on `shape`.
    pub fn cast(&self, shape: &dyn Shape) -> Option<SubShapeHit> {
        let Some(solid) = SolidMesh::of(shape) else { return self.first(shape, 0.0, None) };
        let surface = || Some(SubShapeHit { is_sheet: false, ..self.first(shape, 0.0, None)? });
        self.start_in(solid).or_else(surface)
    }

    /// The hit of a ray that starts inside `solid`. A later chord got there by crossing its surface.
    pub fn start_in(&self, solid: &SolidMesh) -> Option<SubShapeHit> {
        let entry = ConvexHit { fraction: 0.0, normal: -self.delta, face: Face::Inside };
        let hit = SubShapeHit { entry, part: None, is_sheet: false };
        (self.start == 0.0 && solid.contains(self.from)).then_some(hit)
    }

    /// The first crossing of `shape` that comes after `after`, which lies `start` along the chord.
    pub fn first(
        &self,
        shape: &dyn Shape,
        start: f64,
        after: Option<Order>,
    ) -> Option<SubShapeHit> {
        let mut best: Option<SubShapeHit> = None;
        sub_shape::traverse(shape, &self.swept_aabb(start, 1.0), &mut |part| {
            let (from, delta) = self.seen_by(part);
            if let Some(mut entry) = ray_convex::cast(&part.convex, from, delta) {
                entry.normal =
                    part.placement.map_or(entry.normal, |transform| transform.basis * entry.normal);
                let found =
                    SubShapeHit { entry, part: part.index, is_sheet: part.convex.is_sheet() };
                let order = self.order(&found);
                if Some(order) > after && best.is_none_or(|best| order < self.order(&best)) {
                    best = Some(found);
                }
            }
            // Whatever rounds to the same `f32` may still win on its part.
            best.map_or(sub_shape::GO_ON, |best| {
                (f64::from(self.order(&best).0.next_up()) - self.start) / self.share
            })
        });
        best
    }
}

/// The hit that the user sees, for an entry at `fraction` of the ray with the body in `transform`.
#[inline(always)]
pub(crate) fn hit<Id>(
    id: Id,
    ray: &Ray,
    fraction: f64,
    transform: &DTransform,
    entry: &ConvexHit,
    part: Option<u32>,
) -> Hit<Id> {
    // Rounding can start a later chord just inside a solid. The ray itself came from outside.
    let (normal, face) = match entry.face {
        Face::Inside if fraction == 0.0 => (-ray.delta(), Face::Inside),
        Face::Inside => (transform.basis * entry.normal, Face::Front),
        face => (transform.basis * entry.normal, face),
    };
    let (point, normal) = (ray.point(fraction).as_vec3(), math::unit_or_any(normal).as_vec3());
    Hit { id, fraction: (fraction as f32).min(1.0), point, normal, face, part }
}

/// Gives the chords of `ray`, in order, for a shape that follows `path` while the ray travels.
/// They join end to end, so nothing leaks between them.
pub(crate) fn each<T>(
    ray: &Ray,
    shape: &dyn Shape,
    path: &RigidPath,
    mut visit: impl FnMut(&LocalRay) -> ControlFlow<T>,
) -> Option<T> {
    let (mut start, mut end, mut count) = (0.0, 1.0, 1);
    if path.angle != 0.0 {
        (start, end) = time_near(ray, &local_bounds(shape)?, path)?;
        let transform = DTransform { origin: ray.point(start), ..DTransform::IDENTITY };
        let tip = RigidPath::straight(transform, ray.delta() * (end - start));
        let acceleration = tip.acceleration_seen_from(&path.window(start, end), DVec3::ZERO);
        count = chords_needed(acceleration, 1.0, CHORD).min(MAX_CHORDS);
    }
    let share = (end - start) / count as f64;
    let seen = |fraction: f64| path.transform(fraction).local_point(ray.point(fraction));
    let mut from = seen(start);
    let chords = (0..count).try_for_each(|index| {
        let start = start + share * index as f64;
        let to = seen(start + share);
        let local_ray = LocalRay { from, delta: to - from, start, share };
        from = to;
        visit(&local_ray)
    });
    chords.break_value()
}

/// The fractions between which the ray is within a ball around the moving `bounds`.
fn time_near(ray: &Ray, bounds: &DAabb, path: &RigidPath) -> Option<(f64, f64)> {
    let center = bounds.center();
    let [first, last] = [0.0, 1.0].map(|time| ray.point(time) - path.transform(time).point(center));
    let stray = sag(path.acceleration(center), 1.0);
    let radius = bounds.half_extents().length() + stray + SEAM + CHORD;
    let (closest, half) = ray_convex::time_in_ball(radius, first, last - first)?;
    let (start, end) = ((closest - half).max(0.0), (closest + half).min(1.0));
    (start < end).then_some((start, end))
}
