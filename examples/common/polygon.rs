//! Flat polygons: cutting one into triangles, and clipping one to a plane.

use crate::level::Triangle;
use hitsense::Vec3;

/// Ear clipping. A fan would do for convex faces, but would floor over the notch of an L.
pub fn triangulate(mut corners: Vec<Vec3>, triangles: &mut Vec<Triangle>) {
    let normal: Vec3 = edges(&corners).map(|(a, b)| (a - corners[0]).cross(b - corners[0])).sum();
    let turn = |a: Vec3, b: Vec3, c: Vec3| (b - a).cross(c - a).dot(normal);
    while corners.len() >= 3 {
        let count = corners.len();
        let around = |at: usize| [count - 1, 0, 1].map(|offset| corners[(at + offset) % count]);
        let is_ear = |&at: &usize| {
            let ear @ [a, b, c] = around(at);
            let holds = |point: &Vec3| {
                !ear.contains(point) && edges(&ear).all(|(from, to)| turn(from, to, *point) >= 0.0)
            };
            turn(a, b, c) > 0.0 && !corners.iter().any(holds)
        };
        // A face that crosses itself or has no area may have no ear.
        let at = (0..count).find(is_ear).unwrap_or(0);
        triangles.push(around(at));
        corners.remove(at);
    }
}

/// The part of a convex polygon where `normal.dot(point)` is at most `limit`.
pub fn clip(corners: &[Vec3], normal: Vec3, limit: f32) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for (from, to) in edges(corners) {
        kept.extend((normal.dot(from) <= limit).then_some(from));
        kept.extend(crossing(from, to, normal, limit));
    }
    kept
}

/// Where an edge crosses that plane.
pub fn crossing(from: Vec3, to: Vec3, normal: Vec3, limit: f32) -> Option<Vec3> {
    let (start, end) = (normal.dot(from) - limit, normal.dot(to) - limit);
    ((start <= 0.0) != (end <= 0.0)).then(|| from.lerp(to, start / (start - end)))
}

pub fn edges(corners: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}
