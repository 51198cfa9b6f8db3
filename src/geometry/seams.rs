//! Normals at the seams between parts, colliders and worlds.
//!
//! A ray that meets the edge where two solids abut can enter by a face that the other one covers, and a
//! shape that starts sunk in a floor touches the edges of its tiles, whose normals lean. One part cannot
//! tell, so it only marks the hit. Each world that the hit goes out through then looks for the faces that are
//! exposed at that point, and the outermost, which sees every neighbour, has the last word.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::hit::{Face, Hit};
use super::ray::Ray;
use super::ray::exclusions::{Cast, Exclusions};
use super::span::Span;
use crate::base::math;
use crate::base::tolerance::{EDGE, GLANCING, SAME_SURFACE};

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

/// Three probes come along `approach` around the point, and so land only on faces that nothing covers. The first
/// is moved out along the hit's own normal, and lands on the same face if that is exposed.
#[cold]
fn settle<Id: Copy + Eq>(hit: Hit<Id>, approach: DVec3, instant: f32, cast: Cast<Id>) -> Hit<Id> {
    let (point, own) = (hit.point.as_dvec3(), hit.normal.as_dvec3());
    let Some(approach) = approach.try_normalize() else { return hit };
    let outward = own.reject_from_normalized(approach);
    // Head on, any side will do that is not along the seams of a grid.
    let out = if outward.length() > GLANCING {
        outward.normalize()
    } else {
        math::around(approach, 0.0, 0.05)
    };
    let across = approach.cross(out) * math::sqrt(0.75);
    let faces = [out, across - out * 0.5, -across - out * 0.5].into_iter().map(|side| {
        REACHES.into_iter().find_map(|reach| {
            let [from, to] =
                [-reach, reach].map(|way| (point + side * OFFSET + approach * way).as_vec3());
            exposed_face(&hit, &Ray::new(from, to).during(instant..instant), cast)
        })
    });
    let is_like = |face: &Hit<Id>, normal: Vec3| f64::from(face.normal.dot(normal)) >= SAME_SURFACE;
    let mut exposed = SmallVec::<[Hit<Id>; 3]>::new();
    for face in faces {
        match face {
            Some(face) if is_like(&face, hit.normal) => return hit,
            Some(face) => exposed.push(face),
            // A shape that touches a real edge is rightly pushed between its faces.
            None if hit.face == Face::Inside => return hit,
            None => {}
        }
    }
    // Only a neighbour can cover a face. Without one, the probes have landed around the curve of a thin shape.
    let is_seam = exposed.iter().any(|face| (face.id, face.part) != (hit.id, hit.part));
    let is_flat = || exposed.iter().all(|face| is_like(face, exposed[0].normal));
    let opposition = |face: &&Hit<Id>| -face.normal.as_dvec3().dot(approach);
    let best = exposed.iter().max_by(|one, other| opposition(one).total_cmp(&opposition(other)));
    Hit {
        normal: best
            .filter(|_| is_seam && (hit.face != Face::Inside || is_flat()))
            .map_or(hit.normal, |face| normal_beside(face, point, (approach, instant), cast)),
        ..hit
    }
}

/// The normal that `face` has beside `point`. A glancing probe lands far away, where a curved face has another.
fn normal_beside<Id: Copy + Eq>(
    face: &Hit<Id>,
    point: DVec3,
    (approach, instant): (DVec3, f32),
    cast: Cast<Id>,
) -> Vec3 {
    let (landing, lift) = (face.point.as_dvec3(), face.normal.as_dvec3() * OFFSET);
    if landing.distance(point) <= 2.0 * OFFSET {
        return face.normal;
    }
    let beside = point.move_towards(landing, OFFSET);
    let ray = Ray::new((beside + lift).as_vec3(), (beside - lift).as_vec3());
    let is_on_face = |near: &Hit<Id>| (near.face, near.part) == (face.face, face.part);
    let near = cast(&ray.during(instant..instant), &|id| id == face.id).filter(is_on_face);
    // A normal never points along the approach, though the surface may have turned that way by here.
    let facing =
        |normal: DVec3| (normal - approach * normal.dot(approach).max(0.0)).try_normalize();
    near.filter(|near| near.normal != face.normal)
        .and_then(|near| facing(near.normal.into()))
        .map_or(face.normal, |normal| normal.as_vec3())
}

/// The face that `probe` lands on, if its plane goes through the point of `hit`.
fn exposed_face<Id: Copy + Eq>(hit: &Hit<Id>, probe: &Ray, cast: Cast<Id>) -> Option<Hit<Id>> {
    let (mut next, mut layers) = (cast(probe, &|_| true), Exclusions::new());
    for _ in 0..MAX_LAYERS {
        let cover = next?;
        if cover.face != Face::Inside && cover.height_of(hit.point.into()).abs() <= EDGE {
            return Some(cover);
        }
        // A point that is deep in its own collider is on no seam.
        (cover.id != hit.id || hit.face != Face::Inside).then_some(())?;
        next = layers.cast_without(cover.id, |left| cast(probe, left));
    }
    None
}
