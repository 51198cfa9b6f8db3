//! The convex sets that every shape is built from.

use crate::hull::{Hull, Triangle, nearest_of, nearest_on_segment};
use glam::DVec3;

#[derive(Clone, Debug)]
pub(crate) enum Convex {
    Segment(DVec3, DVec3),
    Triangle(Triangle),
    /// Half extents.
    Cuboid(DVec3),
    /// An outline in the XY plane, counter-clockwise from the Y axis back to it, spun about Y.
    Revolved(Vec<DVec3>),
    Hull(Hull),
    /// The outward unit normal of a plane through the origin.
    HalfSpace(DVec3),
}

impl Convex {
    /// The nearest point of the set (`point` itself if inside), and the signed distance.
    pub fn nearest(&self, point: DVec3) -> (DVec3, f64) {
        let outside = |nearest: DVec3| (nearest, nearest.distance(point));
        match self {
            Self::Segment(start, end) => outside(nearest_on_segment(*start, *end, point)),
            Self::Triangle(triangle) => outside(triangle.nearest(point)),
            Self::Cuboid(half) => match (point.abs() - *half).max_element() {
                height if height < 0.0 => (point, height),
                _ => outside(point.clamp(-*half, *half)),
            },
            Self::Revolved(outline) => {
                let flat = DVec3::new(point.with_y(0.0).length(), point.y, 0.0);
                let edges = || outline.windows(2).map(|pair| (pair[0], pair[1]));
                let nearest = nearest_of(
                    edges().map(|(start, end)| nearest_on_segment(start, end, flat)),
                    flat,
                );
                if edges().all(|(start, end)| (end - start).cross(flat - start).z > 0.0) {
                    (point, -nearest.distance(flat))
                } else {
                    outside(spin_toward(nearest, point))
                }
            }
            Self::Hull(hull) => hull.nearest(point),
            Self::HalfSpace(normal) => {
                let height = normal.dot(point);
                (point - *normal * height.max(0.0), height)
            }
        }
    }

    /// The greatest dot product of `direction` with a point of the set; infinite for a half-space.
    pub fn extent(&self, direction: DVec3) -> f64 {
        let along = |point: &DVec3| point.dot(direction);
        let greatest =
            |points: &[DVec3]| points.iter().map(along).fold(f64::NEG_INFINITY, f64::max);
        match self {
            Self::Segment(start, end) => greatest(&[*start, *end]),
            Self::Triangle(triangle) => greatest(&triangle.corners),
            Self::Cuboid(half) => half.dot(direction.abs()),
            Self::Revolved(outline) => outline
                .iter()
                .map(|&corner| along(&spin_toward(corner, direction)))
                .fold(f64::NEG_INFINITY, f64::max),
            Self::Hull(hull) => greatest(&hull.points),
            Self::HalfSpace(_) => f64::INFINITY,
        }
    }

    /// The centre and radius of a ball that holds the set.
    pub fn bounding_ball(&self) -> (DVec3, f64) {
        if let Self::HalfSpace(_) = self {
            return (DVec3::ZERO, f64::INFINITY);
        }
        let high = DVec3::from(DVec3::AXES.map(|axis| self.extent(axis)));
        let low = DVec3::from(DVec3::AXES.map(|axis| -self.extent(-axis)));
        (low.midpoint(high), low.distance(high) / 2.0)
    }
}

/// Spins a point of the XY plane about Y to the side that `toward` is on.
fn spin_toward(flat: DVec3, toward: DVec3) -> DVec3 {
    (toward.with_y(0.0).normalize_or(DVec3::X) * flat.x).with_y(flat.y)
}
