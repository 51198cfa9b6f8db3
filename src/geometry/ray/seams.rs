//! Normals at the seams between solids.
//!
//! A ray that meets the edge where two solids abut can enter by a face that the other one covers.
//! One solid cannot tell, so it marks the hit, and whoever knows the neighbours casts again.

use super::exclusions::{Cast, Exclusions};
use super::query::Ray;
use crate::base::tolerance::{EDGE, GLANCING};
use crate::geometry::hit::{Face, Hit};

/// The most colliders that are looked through for the face at a seam, such as the water over a floor.
const MAX_LAYERS: usize = 16;

/// Gives a hit at an edge the normal of an exposed face. `cast` must leave edges marked.
#[inline(always)]
pub(crate) fn expose<Id: Copy + Eq>(hit: Hit<Id>, ray: &Ray, cast: Cast<Id>) -> Hit<Id> {
    if hit.face == Face::EDGE { recast(hit, ray, cast) } else { hit }
}

/// The hit with the normal that it has.
pub(crate) fn settled<Id>(hit: Hit<Id>) -> Hit<Id> {
    if hit.face == Face::EDGE { Hit { face: Face::Front, ..hit } } else { hit }
}

/// Moved out along the face's normal, the ray lands on the same face if that is exposed, and
/// otherwise on the face of whatever covers it.
#[cold]
fn recast<Id: Copy + Eq>(hit: Hit<Id>, ray: &Ray, cast: Cast<Id>) -> Hit<Id> {
    let (point, instant) = (hit.point.as_dvec3(), ray.span.at(hit.fraction.into()));
    let middle = point + hit.normal.as_dvec3() * (2.0 * EDGE);
    let reach = ray.delta().normalize_or_zero() * (2.0 * EDGE / GLANCING);
    let beside = Ray::new((middle - reach).as_vec3(), (middle + reach).as_vec3());
    let (beside, mut layers) = (beside.during(instant..instant), Exclusions::new());
    let mut next = cast(&beside, &|_| true);
    for _ in 0..MAX_LAYERS {
        let Some(cover) = next else { break };
        if cover.face != Face::Inside && cover.height_of(point).abs() <= EDGE {
            return Hit { normal: cover.normal, face: Face::Front, ..hit };
        }
        next = layers.cast_without(cover.id, |left| cast(&beside, left));
    }
    settled(hit)
}
