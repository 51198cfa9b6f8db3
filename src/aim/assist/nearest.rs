//! The point of a convex shape that is at the least angle from a ray.
//!
//! Points are vectors from the ray's start, and `aim` is its unit direction.

use glam::DVec3;

use crate::base::math;

/// Radians. The search of a round shape stops this near to the least angle: a twentieth of what is promised.
const PRECISION: f64 = 1e-4;

/// A round shape gains two bits an iteration, and a box takes two or three in all.
const MAX_ITERATIONS: usize = 32;

/// The cosine of the least angle to a ball, which is 1 if the ray meets it.
#[inline]
pub(super) fn cosine_to_ball(aim: DVec3, center: DVec3, radius: f64) -> f64 {
    let (ahead, squared) = (center.dot(aim), center.length_squared());
    let (aside_squared, tangent_squared) = (squared - ahead * ahead, squared - radius * radius);
    if tangent_squared <= 0.0 || (ahead > 0.0 && aside_squared <= radius * radius) {
        return 1.0;
    }
    (ahead * math::sqrt(tangent_squared) + math::sqrt(aside_squared.max(0.0)) * radius) / squared
}

/// The point on a capsule's outline and the point of its segment under that, or `None` if the ray meets it.
///
/// The outline is two arcs and two straight sides, so the point is on the ball about either end, or on the one
/// where the ray comes nearest to a side.
#[inline]
pub(super) fn on_capsule(aim: DVec3, [a, b]: [DVec3; 2], radius: f64) -> Option<[DVec3; 2]> {
    let rated = |center: DVec3| (cosine_to_ball(aim, center, radius), center);
    let side = (a != b).then(|| nearest_to_side(aim, a, b - a, radius));
    let (cosine, center) = match side {
        Some(along) if 0.0 < along && along < 1.0 => rated(a + (b - a) * along),
        Some(_) => {
            let (first, second) = (rated(a), rated(b));
            if second.0 > first.0 { second } else { first }
        }
        None => rated(a),
    };
    if cosine >= 1.0 {
        return None;
    }
    let share = radius * radius / center.length_squared();
    let toward_aim = math::unit_or_any(center.cross(aim).cross(center));
    Some([center * (1.0 - share) + toward_aim * (radius * math::sqrt(1.0 - share)), center])
}

/// Where along `start + along * delta` the ray comes nearest in angle to an endless cylinder about that line, or
/// goes deepest into it. It is worked out in the cross-section, where the cylinder is a circle.
#[inline]
fn nearest_to_side(aim: DVec3, start: DVec3, delta: DVec3, radius: f64) -> f64 {
    let scale = 1.0 / delta.length_squared();
    let (start_along, aim_along) = (start.dot(delta) * scale, aim.dot(delta) * scale);
    let (center, way) = (start - delta * start_along, aim - delta * aim_along);
    let (squared, ahead) = (center.length_squared(), center.dot(way));
    let tangent_squared = squared - radius * radius;
    if tangent_squared <= 0.0 {
        // The eye is in the cylinder, and so in the capsule if it is between the ends.
        return -start_along;
    }
    let (aside, tangent) = (center.cross(way).length(), math::sqrt(tangent_squared));
    let reach = if ahead > 0.0 && aside * tangent <= ahead * radius {
        ahead / way.length_squared()
    } else {
        let closing = ahead * tangent + aside * radius;
        if closing <= 0.0 {
            return 0.0;
        }
        tangent * squared / closing
    };
    aim_along * reach - start_along
}

/// The point on the outline of any convex shape, or `None` if the ray meets it. For a shape that is more than a
/// right angle away it is just some point of it.
///
/// This projects the aim on the cone of all directions to the shape, by Lawson and Hanson's non-negative least
/// squares. As in GJK, each iteration adds the `support` point toward what is left, and keeps at most two points.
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
