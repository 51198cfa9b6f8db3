//! The rule of touching for sweeps: whether a contact ever gets deeper than the accuracy.

use glam::DVec3;
use smallvec::SmallVec;

use super::segment_path::SegmentState;
use super::toi::{self, MotionBounds, TimeOfImpact};
use crate::base::tolerance::{GLANCING, SAME_SURFACE, joint_at};
use crate::geometry::distance::closest_points::separate_point;
use crate::geometry::shape::convex::Convex;

/// Whether a capsule whose first contact with `convex` is `contact` never sinks more than
/// `accuracy` into it.
pub(super) fn only_touches(
    convex: &Convex,
    radius: f64,
    bounds: &MotionBounds,
    axis_at: &dyn Fn(f64) -> SegmentState,
    contact: &TimeOfImpact,
    accuracy: f64,
) -> bool {
    let misses = |radius, bounds: &MotionBounds, axis_at: &dyn Fn(f64) -> SegmentState| {
        toi::time_of_impact(convex, radius, bounds, 1.0, axis_at).is_none()
    };
    // A slimmer capsule gives the depth exactly, and so also clears the seams of a floor.
    if radius + convex.radius > 2.0 * accuracy {
        return misses(radius - accuracy, bounds, axis_at);
    }
    // One with no radius to spare is lifted off the surface that it starts on.
    let start = axis_at(0.0);
    let clears_when_lifted = |normal: DVec3| {
        let lifted = |time| {
            let axis = axis_at(time);
            SegmentState { ends: axis.ends.map(|end| end + normal * accuracy), ..axis }
        };
        let bounds = MotionBounds { bounding_ball: None, ..*bounds };
        misses(radius, &bounds, &lifted)
    };
    [start.ends[0], start.ends[1], start.ends[0].lerp(start.ends[1], contact.along)]
        .into_iter()
        .any(|point| {
            let normals = normals_near(convex, point, radius + convex.radius + accuracy);
            // At an edge, a face that it moves along may be the crack between two solids.
            let is_edge = normals.iter().any(|normal| normal.dot(normals[0]).abs() < SAME_SURFACE);
            let velocity = start.velocity_at(point);
            let moves_away = |normal: &DVec3| velocity.dot(*normal) > GLANCING * velocity.length();
            normals
                .into_iter()
                .filter(|normal| !is_edge || moves_away(normal))
                .any(clears_when_lifted)
        })
}

/// The outward normals of the core's surface within `reach` of `point`, which may be inside it.
fn normals_near(convex: &Convex, point: DVec3, reach: f64) -> SmallVec<[DVec3; 6]> {
    // From a point that is clearly off a sheet, the far side is not a surface that it starts on.
    if let Some(plane) = separate_point(convex, point)
        && plane.distance - convex.radius > 0.25 * joint_at(point)
    {
        return SmallVec::from_iter((plane.distance <= reach).then_some(plane.normal));
    }
    let normal_from = |way: DVec3| separate_point(convex, point + way * (2.0 * reach));
    let planes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter_map(|axis| {
        // On a curved surface, looking again from along the normal brings it to the point's own.
        normal_from(normal_from(axis)?.normal)
    });
    let near = planes.filter(|plane| (point.dot(plane.normal) - plane.height).abs() <= reach);
    near.map(|plane| plane.normal).collect()
}
