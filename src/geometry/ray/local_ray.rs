//! A ray in a body's local space. A turning body sees a curve, which is cut into straight chords.

use core::ops::ControlFlow;

use fearless_simd::{dispatch, prelude::*};
use glam::{DVec3, Vec3};

use super::convex_hit::ConvexHit;
use super::query::Ray;
use super::ray_convex;
use super::ray_mesh::{MeshHit, MeshRay};
use crate::base::tolerance::{CHORD, SEAM, SWEPT_VOLUME_SLACK};
use crate::base::{math, simd};
use crate::bvh::node::Child;
use crate::bvh::simd_ray::SimdRay;
use crate::bvh::traverse;
use crate::geometry::aabb::DAabb;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::path::{RigidPath, chords_needed, sag};
use crate::geometry::shape::prepared::mesh::MeshBvh;
use crate::geometry::shape::prepared::{Prepared, ShapeRef};
use crate::geometry::shape::region::SweptVolume;
use crate::geometry::shape::solid_mesh::SolidMesh;
use crate::geometry::shape::sub_shape::{self, SubShape};
use crate::geometry::sweep::swept_capsule::SweptCapsule;
use crate::geometry::transform::DTransform;

/// Enough for a body 5 km across to turn half a circle in one step, within [`CHORD`].
const MAX_CHORDS: usize = 1 << 14;

/// So many chords in a row cost about as much as one try at skipping some.
const RUN: usize = 4;

/// A straight stretch of a ray, in a body's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalRay {
    pub from: DVec3,
    pub delta: DVec3,
    /// The fraction of the ray at which the chord starts, and the share of the ray that it covers.
    start: f64,
    share: f64,
}

/// A [`ConvexHit`] on a part of a shape, in the shape's space.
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
    pub fn volume(&self, start: f64, end: f64) -> SweptVolume {
        let padding = SEAM + self.delta.abs().max_element() * f64::from(f32::EPSILON);
        let from = self.from + self.delta * start;
        let whole = SweptVolume::capsule([from; 2], padding, self.delta * (end - start));
        SweptVolume { start, duration: end - start, ..whole }
    }

    /// The fraction of the chord at this fraction of the ray.
    #[inline(always)]
    pub fn chord_fraction(&self, fraction: f64) -> f64 {
        (fraction - self.start) / self.share
    }

    /// The first hit on `shape`.
    pub fn cast(&self, shape: ShapeRef) -> Option<SubShapeHit> {
        let Some(solid) = SolidMesh::of(shape.shape) else { return self.first(shape, 0.0, None) };
        let surface = || Some(SubShapeHit { is_sheet: false, ..self.first(shape, 0.0, None)? });
        self.start_in(solid, shape.prepared).or_else(surface)
    }

    /// The hit of a ray that starts inside `solid`. A later chord got there by crossing its surface.
    pub fn start_in(&self, solid: &SolidMesh, prepared: Option<&Prepared>) -> Option<SubShapeHit> {
        let entry = ConvexHit::new(0.0, -self.delta, Face::Inside);
        let hit = SubShapeHit { entry, part: None, is_sheet: false };
        (self.start == 0.0 && solid.contains(prepared, self.from)).then_some(hit)
    }

    /// The first crossing of `shape` that comes after `after`, which lies `start` along the chord.
    pub fn first(&self, shape: ShapeRef, start: f64, after: Option<Order>) -> Option<SubShapeHit> {
        // Whatever rounds to the same `f32` as the last hit may lie before it, and follow on its part.
        let earliest = |(last, _): Order| self.chord_fraction(last.next_down().into()).max(0.0);
        let start = after.map_or(start, |after| earliest(after).min(start));
        if let Some(mesh) = shape.prepared.and_then(Prepared::mesh) {
            let mut best = None;
            self.each_triangle(
                mesh,
                start,
                #[inline(always)]
                |hit| {
                    self.keep_first(
                        &mut best,
                        SubShapeHit { entry: hit.entry, part: Some(hit.part), is_sheet: true },
                        after,
                    );
                    self.limit(&best)
                },
            );
            return best;
        }
        let mut best = None;
        sub_shape::traverse(shape, &self.volume(start, 1.0), &mut |part| {
            let (from, delta) = self.seen_by(part);
            if let Some(mut entry) = ray_convex::cast(&part.convex, from, delta) {
                entry.normal =
                    part.placement.map_or(entry.normal, |transform| transform.basis * entry.normal);
                let is_sheet = part.convex.is_sheet();
                self.keep_first(
                    &mut best,
                    SubShapeHit { entry, part: part.index, is_sheet },
                    after,
                );
            }
            self.limit(&best)
        });
        best
    }

    /// The chord in `f32`, for a mesh's triangles and for its boxes.
    #[inline(always)]
    pub fn for_mesh(&self, mesh: &MeshBvh) -> (MeshRay, SimdRay) {
        let (from, delta) = (self.from.as_vec3(), self.delta.as_vec3());
        (MeshRay::new(mesh, from, delta), SimdRay::new(from, delta, Vec3::ZERO))
    }

    /// Gives the triangles of a prepared mesh that the chord crosses from `start` on, nearer ones first on the
    /// whole. `found` returns the greatest fraction that is still of interest.
    #[inline(always)]
    pub fn each_triangle(&self, mesh: &MeshBvh, start: f64, mut found: impl FnMut(MeshHit) -> f64) {
        let (ray, mut simd_ray) = self.for_mesh(mesh);
        let mut limit = 1.0;
        simd_ray.start = (start as f32).next_down().max(0.0);
        dispatch!(simd::level(), simd => traverse::nearest_first(
            simd,
            &mesh.nodes,
            Child::ROOT,
            simd_ray,
            #[inline(always)]
            |index| {
                let packet = &mesh.packets[index];
                let lanes = ray.shadows(simd, packet, limit).candidates.to_bitmask();
                if lanes != 0 {
                    packet.each_hit(lanes, (self.from, self.delta), |hit| limit = (found(hit) as f32).next_up().min(1.0));
                }
                limit
            },
        ));
    }

    #[inline(always)]
    fn keep_first(&self, best: &mut Option<SubShapeHit>, found: SubShapeHit, after: Option<Order>) {
        let order = self.order(&found);
        if Some(order) > after && best.is_none_or(|best| order < self.order(&best)) {
            *best = Some(found);
        }
    }

    /// Whatever rounds to the same `f32` as the best hit may still win on its part.
    #[inline(always)]
    fn limit(&self, best: &Option<SubShapeHit>) -> f64 {
        let limit = |best: &SubShapeHit| self.chord_fraction(self.order(best).0.next_up().into());
        best.as_ref().map_or(sub_shape::GO_ON, limit)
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
    Hit {
        id,
        fraction: (fraction as f32).min(1.0),
        point,
        normal,
        face,
        part,
        is_at_edge: entry.is_at_edge,
        approach: ray.to - ray.from,
    }
}

/// Gives the chords of a ray that may meet a shape which follows `path` while the ray travels, in
/// order. Consecutive ones join end to end, so nothing leaks between them.
pub(crate) fn each<T>(
    (origin, delta): (DVec3, DVec3),
    shape: ShapeRef,
    path: &RigidPath,
    mut visit: impl FnMut(&LocalRay) -> ControlFlow<T>,
) -> Option<T> {
    let (mut start, mut end, mut count, mut acceleration) = (0.0, 1.0, 1, 0.0);
    if path.angle != 0.0 {
        (start, end) = time_near((origin, delta), &shape.local_bounds()?, path)?;
        let transform = DTransform { origin: origin + delta * start, ..DTransform::IDENTITY };
        let tip = RigidPath::straight(transform, delta * (end - start));
        acceleration = tip.acceleration_seen_from(&path.window(start, end), DVec3::ZERO);
        count = chords_needed(acceleration, 1.0, CHORD).min(MAX_CHORDS);
    }
    let share = (end - start) / count as f64;
    let fraction = |chord: usize| start + share * chord as f64;
    let seen =
        |chord| path.transform(fraction(chord)).local_point(origin + delta * fraction(chord));
    let stride = (math::sqrt(SWEPT_VOLUME_SLACK / CHORD) as usize).max(RUN);
    let mut next = 0;
    while next < count {
        // A ball that holds a stretch of the curve skips the chords before its first contact.
        let last = count.min(next + stride);
        if last - next > RUN {
            let radius = sag(acceleration, (last - next) as f64 / count as f64) + 2.0 * CHORD;
            let ball = SweptCapsule::ball(seen(next), seen(last), radius);
            match ball.first_contact(shape, &RigidPath::still(DTransform::IDENTITY), 1.0) {
                Some(contact) => {
                    next += (contact.hit.fraction.next_down() * (last - next) as f32) as usize
                }
                None => {
                    next = last;
                    continue;
                }
            }
        }
        let (mut from, run) = (seen(next), next..count.min(next + RUN));
        next = run.end;
        for chord in run {
            let to = seen(chord + 1);
            if let ControlFlow::Break(found) =
                visit(&LocalRay { from, delta: to - from, start: fraction(chord), share })
            {
                return Some(found);
            }
            from = to;
        }
    }
    None
}

/// The fractions between which the ray is within a ball around the moving `bounds`.
fn time_near(
    (origin, delta): (DVec3, DVec3),
    bounds: &DAabb,
    path: &RigidPath,
) -> Option<(f64, f64)> {
    let center = bounds.center();
    let [first, last] =
        [0.0, 1.0].map(|time| origin + delta * time - path.transform(time).point(center));
    let stray = sag(path.acceleration(center), 1.0);
    let radius = bounds.half_extents().length() + stray + SEAM + CHORD;
    let (closest, half) = ray_convex::time_in_ball(radius, first, last - first)?;
    let (start, end) = ((closest - half).max(0.0), (closest + half).min(1.0));
    (start < end).then_some((start, end))
}
