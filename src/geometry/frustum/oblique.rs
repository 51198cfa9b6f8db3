//! Frustums whose near plane is tilted, as for a mirror or a portal.
//!
//! Tilting the near plane of a projection (Lengyel) tilts the far one too, so that either may miss
//! some of the four long edges. Such a frustum is a general convex polyhedron, and its edges are
//! found by clipping the line where each two planes meet against the rest.

use glam::{DVec3, DVec4};

use crate::base::draw::{Color, Draw};
use crate::base::limits::MAX_COORDINATE;
use crate::base::tolerance::{PARALLEL, PLANE_ERROR};

/// Gives the edges of the part of a polyhedron that is within `reach` of `center` on each axis.
/// Each comes with the indices of its two planes, where those of the box follow `planes`.
pub(super) fn each_edge(
    planes: &[DVec4],
    (center, reach): (DVec3, f64),
    edge: &mut dyn FnMut([usize; 2], [DVec3; 2]),
) {
    let walls =
        DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| axis.extend(reach));
    let centered = planes.iter().map(|plane| plane.with_w(plane.dot(center.extend(1.0))));
    let all = centered.chain(walls).enumerate();
    for (first, one) in all.clone() {
        for (second, other) in all.clone().skip(first + 1) {
            let along = one.truncate().cross(other.truncate());
            if along.length() <= PARALLEL {
                continue;
            }
            let across = one.truncate() * other.w - other.truncate() * one.w;
            let origin = -along.cross(across) / along.length_squared();
            let (mut start, mut end) = (f64::NEG_INFINITY, f64::INFINITY);
            for (_, plane) in all.clone().filter(|(index, _)| ![first, second].contains(index)) {
                let (depth, gain) = (plane.dot(origin.extend(1.0)), plane.truncate().dot(along));
                if gain > 0.0 {
                    start = start.max(-depth / gain);
                } else if gain < 0.0 {
                    end = end.min(-depth / gain);
                } else if depth < 0.0 {
                    end = f64::NEG_INFINITY;
                }
            }
            if start < end {
                edge([first, second], [start, end].map(|at| center + origin + along * at));
            }
        }
    }
}

/// Whether the four sides make a pyramid or a prism in their order, of which the near and far planes
/// leave some volume, and the near plane cuts something off.
pub(super) fn is_valid(planes: &[DVec4]) -> bool {
    const NEAR: usize = 4;
    let everywhere = (DVec3::ZERO, 2.0 * f64::from(MAX_COORDINATE));
    let (mut neighbours, mut opposites) = (0, 0);
    each_edge(&planes[..NEAR], everywhere, &mut |faces, [from, to]| {
        // Rounding can leave opposite sides a very short edge at the apex.
        let is_long = from.distance(to) > f64::from(MAX_COORDINATE);
        match faces {
            [0 | 1, 2 | 3] => neighbours += u32::from(is_long),
            [0, 1] | [2, 3] => opposites += u32::from(is_long),
            _ => {}
        }
    });
    let (mut sum, mut has_near_face) = (DVec4::ZERO, false);
    each_edge(planes, everywhere, &mut |faces, [from, to]| {
        sum += (from + to).extend(2.0);
        has_near_face |= faces.contains(&NEAR);
    });
    let middle = sum / sum.w;
    let is_inside = |plane: &DVec4| plane.dot(middle) > PLANE_ERROR * middle.length();
    neighbours == 4 && opposites == 0 && has_near_face && planes.iter().all(is_inside)
}

/// Draws the edges within `reach` of the corner that is nearest to the eye.
pub(super) fn draw(planes: &[DVec4; 6], reach: f64, draw: &mut dyn Draw) {
    // Depth inside the four sides grows with the distance from the eye.
    let depth = |point: &DVec3| planes[..4].iter().sum::<DVec4>().dot(point.extend(1.0));
    let mut nearest: Option<DVec3> = None;
    each_edge(planes, (DVec3::ZERO, 2.0 * f64::from(MAX_COORDINATE)), &mut |_, ends| {
        let order = |point: &DVec3| (depth(point) as f32, point.length());
        for end in ends {
            nearest = nearest.filter(|nearest| order(nearest) <= order(&end)).or(Some(end));
        }
    });
    each_edge(planes, (nearest.unwrap_or_default(), reach), &mut |[first, _], [from, to]| {
        if first < planes.len() {
            draw.line(from.as_vec3(), to.as_vec3(), Color::VIEW);
        }
    });
}
