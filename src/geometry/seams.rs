//! Normals at the seams between parts, colliders and worlds.
//!
//! A ray that meets the edge where two solids abut can enter by a face that the other one covers, and a
//! shape that starts sunk in a floor touches the edges of its tiles, whose normals lean. One part cannot
//! tell, so it only marks the hit. Each world that the hit goes out through then looks for the faces that are
//! exposed at that point, and the outermost, which sees every neighbour, has the last word.

use core::cell::Cell;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::hit::{Face, Hit};
use super::ray::Ray;
use super::ray::exclusions::{Cast, Exclusions};
use super::span::Span;
use crate::base::math;
use crate::base::tolerance::{EDGE, GLANCING, SAME_SURFACE, joint_at};

/// The most colliders that are looked through for a face, such as the water over a floor.
const MAX_LAYERS: usize = 16;

/// Metres from the point at which the probes pass, which is clear of any crack.
const OFFSET: f64 = 2.0 * EDGE;

/// Metres from which a probe comes: far enough to land on a face that it meets at a glance, or else near
/// enough to start in a narrow gap.
const REACHES: [f64; 2] = [OFFSET / GLANCING, 4.0 * OFFSET];

/// A ray's hit, with the normal of an exposed face. `cast` takes plain rays.
#[inline(always)]
pub(crate) fn settle_ray<Id: Copy + Eq>(hit: Hit<Id>, ray: &Ray, cast: Cast<Id>) -> Hit<Id> {
    if hit.is_at_edge {
        settle(hit, ray.delta(), ray.span.at(hit.fraction.into()), cast)
    } else {
        hit
    }
}

/// The same for the hit of a sweep that moves during `span`.
#[inline(always)]
pub(crate) fn settle_sweep<Id: Copy + Eq>(hit: Hit<Id>, span: Span, cast: Cast<Id>) -> Hit<Id> {
    if hit.is_at_edge {
        settle(hit, -hit.normal.as_dvec3(), span.at(hit.fraction.into()), cast)
    } else {
        hit
    }
}

/// Where the neighbours leave it undecided, as deep in a heap of them, the collider's own parts still decide. So a
/// world never gives a worse normal than the collider alone does.
#[cold]
fn settle<Id: Copy + Eq>(hit: Hit<Id>, approach: DVec3, instant: f32, cast: Cast<Id>) -> Hit<Id> {
    let Some(approach) = approach.try_normalize() else { return hit };
    let has_neighbour = Cell::new(false);
    let all: Cast<Id> = &|ray, keep| {
        cast(ray, keep).inspect(|met| has_neighbour.update(|it| it || met.id != hit.id))
    };
    let alone: Cast<Id> = &|ray, keep| cast(ray, &|id| id == hit.id && keep(id));
    let among = |cast| Seam { hit, approach, instant, cast }.exposed_normal();
    // Probes that met no other collider would find the same again.
    let may_differ = || hit.part.is_some() && has_neighbour.get();
    let normal = among(all).or_else(|| may_differ().then(|| among(alone))?);
    Hit { normal: normal.unwrap_or(hit.normal), ..hit }
}

/// A hit, and the means to look around it with short rays, which are called probes.
struct Seam<'a, Id> {
    hit: Hit<Id>,
    /// The unit direction in which the query came.
    approach: DVec3,
    instant: f32,
    cast: Cast<'a, Id>,
}

impl<Id: Copy + Eq> Seam<'_, Id> {
    /// The hit's own normal if its face is exposed. If a neighbour covers that face, this is the normal of the
    /// exposed face at the point that is most opposed to the approach. Otherwise it is `None`.
    fn exposed_normal(&self) -> Option<Vec3> {
        let Self { hit, approach, .. } = self;
        let point = hit.point.as_dvec3();

        // Probes that come the way that the query did land only on faces that nothing covers.
        let mut landings = SmallVec::<[Hit<Id>; 3]>::new();
        for side in sides(hit.normal.into(), *approach) {
            let probe = |reach: f64| self.probe(point + side * OFFSET, approach * reach);
            match REACHES.into_iter().find_map(probe) {
                Some(landing) if is_same_face(&landing, hit) => return Some(hit.normal),
                landing => landings.extend(landing),
            }
        }
        let is_covered = landings.iter().any(|landing| covers(landing, hit));
        let is_flat =
            landings.len() == 3 && landings.iter().all(|it| is_same_face(it, &landings[0]));
        // A shape that is sunk in a real edge is rightly pushed out between its faces.
        if !is_covered || (hit.face == Face::Inside && !is_flat) {
            return None;
        }

        // A probe may land far from the point, where its face has curved or before it ends, or deep in a crack. So
        // each face counts only as a second probe finds it beside the point, head on.
        let lift = OFFSET.max(joint_at(point));
        let at_point = |landing: &Hit<Id>| {
            let beside = point.move_towards(landing.point.into(), OFFSET);
            self.probe(beside, landing.normal.as_dvec3() * -lift)
        };
        let opposition = |normal: &Vec3| -normal.as_dvec3().dot(*approach);
        let normals = landings.iter().filter_map(at_point).map(|face| face.normal);
        let facing = normals.filter(|normal| opposition(normal) >= 0.0);
        facing.max_by(|one, other| opposition(one).total_cmp(&opposition(other)))
    }

    /// The face that a ray from `middle - half` to `middle + half` lands on, if its plane goes through the point.
    fn probe(&self, middle: DVec3, half: DVec3) -> Option<Hit<Id>> {
        let ray = self.ray(middle - half, middle + half);
        let (mut next, mut layers) = ((self.cast)(&ray, &|_| true), Exclusions::new());
        for _ in 0..MAX_LAYERS {
            let met = next?;
            if met.face != Face::Inside && met.height_of(self.hit.point.into()).abs() <= EDGE {
                return Some(met);
            }
            self.is_layer(met.id).then_some(())?;
            next = layers.cast_without(met.id, |left| (self.cast)(&ray, left));
        }
        None
    }

    /// Whether the query itself came through a collider well before the point, so that probes may too.
    fn is_layer(&self, id: Id) -> bool {
        // A point that is deep in its own collider is on no seam.
        let is_buried = id == self.hit.id && self.hit.face == Face::Inside;
        let [from, to] = REACHES.map(|back| self.hit.point.as_dvec3() - self.approach * back);
        !is_buried && (self.cast)(&self.ray(from, to), &|other| other == id).is_some()
    }

    fn ray(&self, from: DVec3, to: DVec3) -> Ray {
        Ray::new(from.as_vec3(), to.as_vec3()).during(self.instant..self.instant)
    }
}

/// Three directions, evenly spread around `approach`. The first leans as `normal` does, so a probe on that side
/// lands on the hit's own face if that is exposed.
fn sides(normal: DVec3, approach: DVec3) -> [DVec3; 3] {
    let lean = normal.reject_from_normalized(approach);
    // Head on, any side will do that is not along the seams of a grid.
    let first =
        if lean.length() > GLANCING { lean.normalize() } else { math::around(approach, 0.0, 0.05) };
    let across = approach.cross(first) * math::sqrt(0.75);
    [first, across - first * 0.5, -across - first * 0.5]
}

fn is_same_face<Id>(one: &Hit<Id>, other: &Hit<Id>) -> bool {
    f64::from(one.normal.dot(other.normal)) >= SAME_SURFACE
}

/// Whether `landing` is on a neighbour that rises in front of the face of `hit`.
///
/// This is the local convexity test: between two points of a convex surface, the normals spread apart. Where they
/// do, the neighbour falls away behind the face, as a copy of the same shape would, and covers nothing.
fn covers<Id: Eq>(landing: &Hit<Id>, hit: &Hit<Id>) -> bool {
    let spread = (landing.normal - hit.normal).dot(landing.point - hit.point);
    (&landing.id, landing.part) != (&hit.id, hit.part) && spread < 0.0
}
