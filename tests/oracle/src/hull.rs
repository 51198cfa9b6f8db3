//! Nearest points on segments, triangles and convex hulls.

use glam::DVec3;

/// How far off a plane rounding may put a point, as a share of the hull's size.
const ROUNDING: f64 = 1e-12;

pub(crate) fn nearest_on_segment(start: DVec3, end: DVec3, point: DVec3) -> DVec3 {
    let along = end - start;
    if along.length_squared() == 0.0 {
        return start;
    }
    start + along * ((point - start).dot(along) / along.length_squared()).clamp(0.0, 1.0)
}

pub(crate) fn nearest_of(candidates: impl IntoIterator<Item = DVec3>, point: DVec3) -> DVec3 {
    candidates
        .into_iter()
        .min_by(|one, other| one.distance_squared(point).total_cmp(&other.distance_squared(point)))
        .expect("a shape has at least one feature")
}

#[derive(Clone, Debug)]
pub(crate) struct Triangle {
    pub corners: [DVec3; 3],
    /// Toward the side from which the corners run counter-clockwise; zero without area.
    pub normal: DVec3,
}

impl Triangle {
    pub fn new(corners: [DVec3; 3]) -> Self {
        let (first, second) = (corners[1] - corners[0], corners[2] - corners[0]);
        let area = first.cross(second);
        let has_area = area.length() > ROUNDING * first.length() * second.length();
        let normal = if has_area { area.normalize() } else { DVec3::ZERO };
        Self { corners, normal }
    }

    /// The signed distance from the triangle's plane.
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    pub fn nearest(&self, point: DVec3) -> DVec3 {
        let [first, second, third] = self.corners;
        let edges = [(first, second), (second, third), (third, first)];
        let within = |&(start, end): &(DVec3, DVec3)| {
            (end - start).cross(point - start).dot(self.normal) > 0.0
        };
        if edges.iter().all(within) {
            return point - self.normal * self.height(point);
        }
        nearest_of(edges.map(|(start, end)| nearest_on_segment(start, end, point)), point)
    }
}

/// A convex hull as outward triangles, which overlap where four points share a face.
#[derive(Clone, Debug)]
pub(crate) struct Hull {
    pub points: Vec<DVec3>,
    pub faces: Vec<Triangle>,
    slack: f64,
}

impl Hull {
    /// Keeps every triple of points that has all the others behind it.
    pub fn new(points: Vec<DVec3>) -> Self {
        let size = points.iter().map(|point| point.distance(points[0])).fold(0.0, f64::max);
        let slack = size * ROUNDING;
        let mut faces = Vec::new();
        for first in 0..points.len() {
            for second in 0..first {
                for third in 0..second {
                    for order in [[first, second, third], [first, third, second]] {
                        let face = Triangle::new(order.map(|index| points[index]));
                        if face.normal != DVec3::ZERO
                            && points.iter().all(|&point| face.height(point) <= slack)
                        {
                            faces.push(face);
                        }
                    }
                }
            }
        }
        assert!(!faces.is_empty(), "a hull's points must not lie on one line");
        Self { points, faces, slack }
    }

    /// The nearest point of the solid, and the signed distance from its surface.
    pub fn nearest(&self, point: DVec3) -> (DVec3, f64) {
        let height =
            self.faces.iter().map(|face| face.height(point)).fold(f64::NEG_INFINITY, f64::max);
        if height < -self.slack {
            return (point, height);
        }
        let facing = self.faces.iter().filter(|face| face.height(point) >= -self.slack);
        let nearest = nearest_of(facing.map(|face| face.nearest(point)), point);
        (nearest, nearest.distance(point))
    }
}
