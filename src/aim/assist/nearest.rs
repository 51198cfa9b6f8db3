//! The point of a convex shape that is at the least angle from a ray.
//!
//! Points are vectors from the ray's start, and `aim` is its unit direction.

use glam::DVec3;

/// Radians. The search of a round shape stops this near to the least angle: a twentieth of what is promised.
const PRECISION: f64 = 1e-4;

/// A round shape gains two bits an iteration, and a box takes two or three in all.
const MAX_ITERATIONS: usize = 32;

/// The nearest point on the outline of any convex shape, or `None` if the ray meets the shape. If the shape is more
/// than a right angle away, the result is an arbitrary point of it.
///
/// This projects the aim on the cone of all directions to the shape, by Lawson and Hanson's non-negative least
/// squares. As in GJK, each iteration adds the `support` point in the direction of the remaining error, and keeps
/// at most two points.
pub(super) fn on_convex(aim: DVec3, support: impl Fn(DVec3) -> DVec3) -> Option<DVec3> {
    let mut nearest = support(aim);
    let mut kept = [nearest; 2];
    for _ in 0..MAX_ITERATIONS {
        if nearest.dot(aim) <= 0.0 {
            break;
        }
        let toward_aim = nearest.cross(aim).cross(nearest).try_normalize()?;
        let new = support(toward_aim);
        if new.dot(toward_aim) <= PRECISION * new.length() {
            break;
        }
        let [a, b] = kept;
        let volume = a.cross(b).dot(new);
        let sides = [a.cross(b), b.cross(new), new.cross(a)];
        if sides.iter().all(|side| side.dot(aim) * volume > 0.0) {
            return None;
        }
        let (first, second) = (on_segment(aim, a, new), on_segment(aim, b, new));
        (nearest, kept) = if cosine(aim, second) > cosine(aim, first) {
            (second, [b, new])
        } else {
            (first, [a, new])
        };
    }
    Some(nearest)
}

fn cosine(aim: DVec3, point: DVec3) -> f64 {
    point.normalize_or_zero().dot(aim)
}

fn on_segment(aim: DVec3, a: DVec3, b: DVec3) -> DVec3 {
    let normal = a.cross(b);
    let (of_a, of_b) = (aim.cross(b).dot(normal), a.cross(aim).dot(normal));
    if of_a > 0.0 && of_b > 0.0 {
        a + (b - a) * (of_b / (of_a + of_b))
    } else if cosine(aim, a) > cosine(aim, b) {
        a
    } else {
        b
    }
}
