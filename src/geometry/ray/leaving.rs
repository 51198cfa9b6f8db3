//! The rule of touching for rays, by plain ray casts alone, so that it holds on any world.
//!
//! Short probes find the exposed surfaces that a ray starts on. If it keeps to the outside of one,
//! its ends are lifted clear of it, and the lifted ray is cast as any other is.

use glam::DVec3;
use smallvec::SmallVec;

use super::query::Ray;
use crate::base::tolerance::{SAME_SURFACE, accuracy_at, joint_at};
use crate::geometry::distance::half_spaces::{HalfSpace, HalfSpaces};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::motion::Motion;

/// A query that takes plain rays.
type PlainCast<'a, Id> = &'a dyn Fn(&Ray) -> Option<Hit<Id>>;

/// The exposed surfaces that `point` lies on at `instant` of the step, nearest first. Both sides of
/// a sheet count.
pub(crate) fn surfaces_at<Id: Copy>(
    point: DVec3,
    instant: f32,
    cast: PlainCast<Id>,
) -> SmallVec<[Hit<Id>; 6]> {
    // Any normal is within 55 degrees of an axis, so twice the accuracy is enough to get outside.
    let (accuracy, mut found) = (accuracy_at(point), SmallVec::<[Hit<Id>; 6]>::new());
    for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let [from, to] = [axis, -axis].map(|way| (point + way * (2.0 * accuracy)).as_vec3());
        found.extend(
            cast(&Ray::new(from, to).during(instant..instant))
                .filter(|hit| hit.face != Face::Inside && hit.height_of(point).abs() <= accuracy),
        );
    }
    let order = |hit: &Hit<Id>| (hit.face == Face::Back, hit.height_of(point).abs().to_bits());
    found.sort_unstable_by_key(order);
    found
}

/// The plain ray that has the hits of a leaving one.
pub(crate) fn plain_ray<Id: Copy>(
    ray: &Ray,
    cast: PlainCast<Id>,
    motion_of: &dyn Fn(Id) -> Option<Motion>,
) -> Ray {
    let plain = Ray { leaving: false, ..*ray };
    let (from, to) = (ray.from.as_dvec3(), ray.to.as_dvec3());
    let accuracy = accuracy_at(from.abs().max(to.abs()));
    // Where the point of a collider that is at `point` at one fraction of the ray is at another.
    let carry = |id, point, [start, end]: [f64; 2]| {
        let motion = motion_of(id).filter(|motion| motion.is_valid());
        motion.map_or(point, |motion| motion.path(ray.span).carry(point, start, end))
    };
    let starts_on = |hit: Hit<Id>| {
        let start = carry(hit.id, from, [0.0, hit.fraction.into()]);
        hit.face == Face::Inside || hit.height_of(start).abs() <= accuracy
    };
    if !cast(&plain).is_some_and(starts_on) {
        return plain;
    }

    let surfaces = surfaces_at(from, ray.span.start, cast);
    let clearance = joint_at(from.abs().max(to.abs()));
    let end_height = |hit: &Hit<Id>| hit.height_of(carry(hit.id, to, [1.0, 0.0]));
    let opposed = |one: DVec3, other: DVec3| one.dot(other) < -SAME_SURFACE;
    let (mut at_start, mut at_end) = (HalfSpaces::new(), HalfSpaces::new());
    for surface in surfaces.iter().filter(|surface| end_height(surface) >= -accuracy) {
        let (normal, height) = (surface.normal.as_dvec3(), surface.height_of(from));
        // The far face of a thin plate is not one that the ray starts on.
        let is_far_face = surfaces.iter().any(|near| {
            opposed(near.normal.as_dvec3(), normal)
                && near.height_of(from).abs() + clearance < -height
        });
        // A ray along a sheet keeps to one side of it.
        if !is_far_face && !at_start.iter().any(|taken| opposed(taken.normal, normal)) {
            at_start.push(HalfSpace { normal, offset: clearance - height });
            at_end.push(HalfSpace { normal, offset: clearance - end_height(surface) });
        }
    }
    let lift = |bounds: &HalfSpaces| {
        let lift = bounds.project(DVec3::ZERO).map(|projection| projection.point);
        lift.filter(|lift| lift.length() <= 3.0 * accuracy).unwrap_or_default()
    };
    Ray { from: (from + lift(&at_start)).as_vec3(), to: (to + lift(&at_end)).as_vec3(), ..plain }
}
