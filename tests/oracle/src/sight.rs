//! Line of sight among walls in a plane.

use glam::DVec2;

/// Whether a point is seen, and how safely.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// No wall meets the line of sight. Touching counts as meeting, at either end too.
    pub seen: bool,
    /// Moving the line's ends by less than this does not change the answer. It is exactly 0 when
    /// walls touch the line and none properly crosses it, which is where conventions differ.
    pub margin: f64,
}

/// Tests every wall. `seen`, and whether the margin is 0, are exact for integers below 2^24.
pub fn sight(eye: DVec2, point: DVec2, walls: &[[DVec2; 2]]) -> Sight {
    let line = [eye, point];
    let mut least = f64::INFINITY;
    for &wall in walls {
        let ends = [(line, wall[0]), (line, wall[1]), (wall, eye), (wall, point)];
        let clearance = ends
            .map(|(segment, end)| distance(segment, end))
            .into_iter()
            .fold(f64::INFINITY, f64::min);
        let crosses = straddles(line, wall) && straddles(wall, line);
        least = least.min(if crosses { -clearance } else { clearance });
    }
    Sight { seen: least > 0.0, margin: least.abs() }
}

fn side([start, end]: [DVec2; 2], point: DVec2) -> f64 {
    (end - start).perp_dot(point - start)
}

fn straddles(line: [DVec2; 2], ends: [DVec2; 2]) -> bool {
    side(line, ends[0]) * side(line, ends[1]) < 0.0
}

fn distance(segment @ [start, end]: [DVec2; 2], point: DVec2) -> f64 {
    if (point - start).dot(end - start) > 0.0 && (point - end).dot(start - end) > 0.0 {
        side(segment, point).abs() / start.distance(end)
    } else {
        point.distance(start).min(point.distance(end))
    }
}
