//! A polygon inside the section of any convex solid, found from its support points alone.

use glam::{DVec2, DVec3};

use super::polygons::{Ring, convex_hull};

/// Each round may double the corners, from two to sixteen. That leaves out 2% of a circle's radius.
const ROUNDS: usize = 3;

/// Halvings of the angle at which a direction leans out of the plane, which leave under a degree.
const HALVINGS: usize = 8;

/// Fills `cut` with a polygon in the plane z = 0 whose every point is within `crack` of the solid. `None` if it has
/// no area. `support` gives the solid's farthest point along a unit vector.
///
/// As in Quickhull, each edge is pushed out to the farthest point beyond it, so a long section fits as well as a
/// round one.
pub(super) fn inscribed(
    support: &dyn Fn(DVec3) -> DVec3,
    crack: f64,
    cut: &mut Ring,
) -> Option<()> {
    let poles = [DVec3::Z, DVec3::NEG_Z].map(|way| (way, support(way)));
    (poles[0].1.z >= -crack && poles[1].1.z <= crack).then_some(())?;
    let farthest = |outward: DVec2| farthest_in_plane(support, poles, outward, crack);

    let mut corners = Ring::from_slice(&[DVec2::X, DVec2::NEG_X].map(farthest));
    convex_hull(&mut corners, cut)?;
    for _ in 0..ROUNDS {
        corners.clone_from(cut);
        let edges = cut.iter().zip(cut.iter().cycle().skip(1));
        let normals = edges.filter_map(|(start, end)| (start - end).perp().try_normalize());
        corners.extend(normals.map(farthest));
        convex_hull(&mut corners, cut)?;
    }
    (cut.len() > 2).then_some(())
}

/// The point of the section that is farthest along `outward`, or one just inside it.
///
/// It is the solid's support point for a direction that leans out of the plane by some angle. Leaning more to the
/// front only moves that point to the front, so bisection finds the angle. `front` and `back` are each a direction
/// and its support point.
fn farthest_in_plane(
    support: &dyn Fn(DVec3) -> DVec3,
    [mut front, mut back]: [(DVec3, DVec3); 2],
    outward: DVec2,
    crack: f64,
) -> DVec2 {
    let mut way = outward.extend(0.0);
    for _ in 0..HALVINGS {
        let point = support(way);
        if point.z.abs() <= crack {
            return point.truncate();
        }
        *(if point.z > 0.0 { &mut front } else { &mut back }) = (way, point);
        way = (front.0 + back.0).normalize();
    }
    // Where the solid has an edge or a flat side, the support point jumps over the plane.
    let (start, end) = (front.1, back.1);
    start.lerp(end, (start.z / (start.z - end.z)).clamp(0.0, 1.0)).truncate()
}
