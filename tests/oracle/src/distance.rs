//! The distance between two models, by alternating projections.

use crate::convex::Convex;
use crate::model::Model;
use crate::part::Part;
use glam::DVec3;

/// The width, in metres, at which a bracket is narrow enough.
const WIDTH: f64 = 1e-6;
/// Nearly parallel surfaces converge slowly; past this many rounds the bracket stays wide.
const ROUNDS: usize = 20_000;

/// Bounds on a distance. Both always hold, and they are usually within a micrometre.
#[derive(Clone, Copy, Debug)]
pub struct Bracket {
    /// The distance is at least this.
    pub lower: f64,
    /// The distance is at most this.
    pub upper: f64,
}

impl Bracket {
    fn exact(distance: f64) -> Self {
        Self { lower: distance.max(0.0), upper: distance.max(0.0) }
    }
}

impl Model {
    /// The distance to another model [`placed`](Self::placed) in the same frame; 0 if they overlap.
    pub fn distance_to(&self, other: &Self) -> Bracket {
        let mut least = Bracket::exact(f64::INFINITY);
        for one in &self.parts {
            for other in &other.parts {
                if one.centre.distance(other.centre) - one.radius - other.radius < least.upper {
                    let pair = between(one, other, least.upper);
                    least.lower = least.lower.min(pair.lower);
                    least.upper = least.upper.min(pair.upper);
                }
            }
        }
        least
    }
}

/// Stops early once the parts are known to be at least `enough` apart.
fn between(one: &Part, other: &Part, enough: f64) -> Bracket {
    if let Some(distance) = above(one, other).or_else(|| above(other, one)) {
        return Bracket::exact(distance);
    }
    let mut bracket = Bracket { lower: 0.0, upper: f64::INFINITY };
    let mut there = other.centre;
    for _ in 0..ROUNDS {
        let here = one.project(there);
        there = other.project(here);
        bracket.upper = (here.distance(there) - one.border - other.border).max(0.0);
        if let Some(direction) = (there - here).try_normalize() {
            // The gap between the parts' shadows on any line is a lower bound.
            let gap = -extent(other, -direction) - extent(one, direction);
            bracket.lower = bracket.lower.max(gap).min(bracket.upper);
        }
        if bracket.upper - bracket.lower <= WIDTH || bracket.lower >= enough {
            break;
        }
    }
    bracket
}

/// The height of `part` above `ground`, if that is a half-space.
fn above(ground: &Part, part: &Part) -> Option<f64> {
    let normal = |part: &Part| match part.convex {
        Convex::HalfSpace(normal) => Some(part.pose.rotation * normal),
        _ => None,
    };
    let up = normal(ground)?;
    Some(match normal(part) {
        Some(down) if (up + down).length() < 1e-12 => ground.distance(part.pose.translation),
        _ => -extent(part, -up) - up.dot(ground.pose.translation),
    })
}

fn extent(part: &Part, direction: DVec3) -> f64 {
    let local = part.pose.rotation.conjugate() * direction;
    part.convex.extent(local) + direction.dot(part.pose.translation) + part.border
}
