//! Pulls a way tight round its corners, as one would a string.

use glam::Vec3;

use super::medium::Path;
use super::rays::Rays;

/// The first step in sliding a corner is at most this share of its leg, and at least so many metres.
const FIRST_SHARE: f32 = 0.203;
const FIRST_METRES: f32 = 0.01;

/// A corner is seldom far from its edge, so the steps start small and grow by this factor.
const GROWTH: f32 = 2.87;

/// A step along an edge is this share of the shorter leg, at a sharp corner, and leans inward by this tangent.
const DRIFT: f32 = 0.143;
const LEAN: f32 = 0.269;
const MAX_DRIFTS: usize = 3;

/// Drops each corner that is not needed, from the ear back. The first `settled` corners are taut already, so
/// the last of them is tried only if the one after it went.
pub(super) fn cut_corners(path: &mut Path, settled: usize, rays: &mut Rays) {
    for index in (settled.max(1)..path.len() - 1).rev() {
        // The straight way is known to be blocked.
        if path.len() > 3 && rays.is_clear(path[index - 1], path[index + 1]) {
            path.remove(index);
        } else if index <= settled + 1 {
            return;
        }
    }
}

/// Moves each corner after the first `settled` in toward its edge, to within about `slack` radians of a leg.
pub(super) fn pull(path: &mut Path, settled: usize, slack: f32, rays: &mut Rays) {
    for index in settled + 1..path.len() - 1 {
        let (before, after) = (path[index - 1], path[index + 1]);
        let corner = slide(path[index], [before, after], slack, rays);
        path[index] = slide(corner, [after, before], slack, rays);
    }
}

/// Moves a corner along its leg `toward` one neighbour, by bisection, for as long as the `other` still sees it.
fn slide(corner: Vec3, [toward, other]: [Vec3; 2], slack: f32, rays: &mut Rays) -> Vec3 {
    let (way, length) = (toward - corner).normalize_and_length();
    let (back, distance) = (other - corner).normalize_and_length();
    let sine = if way.dot(back) > 0.0 { 1.0 } else { way.cross(back).length() };
    let step = (slack * distance / sine.max(slack)).min(length * FIRST_SHARE).max(FIRST_METRES);
    let mut sees = |metres: f32| rays.is_clear(other, corner + way * metres);
    let (mut clear, mut blocked) = (0.0, step);
    while blocked < length && sees(blocked) {
        (clear, blocked) = (blocked, (blocked * GROWTH).min(length));
    }
    let mut gap = blocked - clear;
    while gap > step * 1.5 {
        gap *= 0.5;
        if sees(clear + gap) {
            clear += gap;
        }
    }
    corner + way * clear
}

/// Moves each corner along its edge, where that shortens the way. Pulling keeps it in the plane of its legs.
pub(super) fn drift(path: &mut Path, rays: &mut Rays) {
    for index in 1..path.len() - 1 {
        let [before, start, after] = [path[index - 1], path[index], path[index + 1]];
        let [(back, behind), (on, ahead)] =
            [before, after].map(|end| (end - start).normalize_and_length());
        let (inward, across) =
            ((back + on).normalize_or_zero(), back.cross(on).normalize_or_zero());
        let step = behind.min(ahead) * (back + on).length() * DRIFT;
        let length = |corner: Vec3| corner.distance(before) + corner.distance(after);
        for across in [across, -across] {
            for _ in 0..MAX_DRIFTS {
                let next = path[index] + (across + inward * LEAN) * step;
                let is_shorter = length(next) < length(path[index]);
                if !(is_shorter && rays.is_clear(before, next) && rays.is_clear(after, next)) {
                    break;
                }
                path[index] = next;
            }
            if path[index] != start {
                break;
            }
        }
    }
}
