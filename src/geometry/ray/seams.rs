//! Normals at the seams between solids.
//!
//! A ray that meets the edge where two solids abut can enter by a face that the other one covers.
//! One solid cannot tell, so it marks the hit, and whoever knows the neighbours casts again.

use super::query::Ray;
use crate::base::tolerance::{EDGE, GLANCING};
use crate::geometry::hit::{Face, Hit};

/// Gives a hit at an edge the normal of an exposed face. `cast` is a query that leaves edges marked.
#[inline(always)]
pub(crate) fn expose<Id: Copy>(
    hit: Hit<Id>,
    ray: &Ray,
    cast: impl Fn(&Ray) -> Option<Hit<Id>>,
) -> Hit<Id> {
    if hit.face == Face::EDGE { recast(hit, ray, &cast) } else { hit }
}

/// The hit with the normal that it has.
pub(crate) fn settled<Id>(hit: Hit<Id>) -> Hit<Id> {
    if hit.face == Face::EDGE { Hit { face: Face::Front, ..hit } } else { hit }
}

/// Moved out along the face's normal, the ray lands on the same face if that is exposed, and
/// otherwise on the face of whatever covers it.
#[cold]
fn recast<Id: Copy>(hit: Hit<Id>, ray: &Ray, cast: &dyn Fn(&Ray) -> Option<Hit<Id>>) -> Hit<Id> {
    let (point, instant) = (hit.point.as_dvec3(), ray.span.at(hit.fraction.into()));
    let middle = point + hit.normal.as_dvec3() * (2.0 * EDGE);
    let reach = ray.delta().normalize_or_zero() * (2.0 * EDGE / GLANCING);
    let beside = Ray::new((middle - reach).as_vec3(), (middle + reach).as_vec3());
    let cover = cast(&beside.during(instant..instant))
        .filter(|cover| cover.face != Face::Inside && cover.height_of(point).abs() <= EDGE);
    Hit { normal: cover.map_or(hit.normal, |cover| cover.normal), face: Face::Front, ..hit }
}
