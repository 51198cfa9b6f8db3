//! Pulls a way tight round its corners, as one would a string.

use glam::DVec3;

use super::{Corners, Quest, Rays};
use crate::base::math;

/// Metres. A corner is placed about this near to where its legs would touch.
const SNUG: f64 = 0.06;

/// The most halvings in placing one.
const MAX_HALVINGS: u32 = 5;

/// Metres. A leg must have this much room to one side, so the crack under a shut door is no way.
const ROOM: f64 = 0.05;

/// Whether the legs from the one at `first` on go through no mere crack.
pub(super) fn is_wide(quest: &Quest, corners: &Corners, first: usize, rays: &mut Rays) -> bool {
    let [noise, ear] = &quest.ends;
    let points = || [noise].into_iter().chain(corners).chain([ear]).map(|point| point.as_dvec3());
    points().zip(points().skip(1)).skip(first).all(|(from, to)| {
        let [_, side, above] = math::view_axes(to - from, quest.up);
        let above = if quest.is_flat { DVec3::ZERO } else { above };
        // One end stays in its place, since a line that was moved whole could get behind a sheet.
        [side + above, above - side, side - above, -side - above].into_iter().any(|aside| {
            rays.is_clear(from, to + aside * ROOM) && rays.is_clear(from + aside * ROOM, to)
        })
    })
}

/// Moves or drops the corners from `index` on. Every leg is then clear, if every leg was.
pub(super) fn pull_taut(quest: &Quest, corners: &mut Corners, mut index: usize, rays: &mut Rays) {
    let [noise, ear] = quest.ends;
    while index < corners.len() {
        let before = index.checked_sub(1).map_or(noise, |index| corners[index]).as_dvec3();
        let after = corners.get(index + 1).unwrap_or(&ear).as_dvec3();
        if rays.is_clear(before, after) {
            corners.remove(index);
            continue;
        }
        let mut corner = corners[index].as_dvec3();
        corner = slide(corner, before, after, rays);
        corner = slide(corner, after, before, rays);
        if corner.as_vec3() != corners[index]
            && rays.reaches(before, corner)
            && rays.reaches(after, corner)
        {
            corners[index] = corner.as_vec3();
        }
        index += 1;
    }
}

/// Moves a corner along its leg `toward` one neighbour, for as long as the `other` still sees it.
fn slide(corner: DVec3, toward: DVec3, other: DVec3, rays: &mut Rays) -> DVec3 {
    let (length, way) = (corner.distance(toward), (toward - corner).normalize_or_zero());
    let mut sees = |metres: f64| rays.reaches(other, corner + way * metres);
    // A corner is seldom far from its edge, so the steps start small.
    let (mut clear, mut blocked) = (0.0, (SNUG * 2.0).min(length));
    while blocked < length && sees(blocked) {
        (clear, blocked) = (blocked, (blocked * 3.0).min(length));
    }
    for _ in 0..MAX_HALVINGS {
        if blocked - clear <= (SNUG * 2.0).max(clear * 0.15) {
            break;
        }
        let middle = f64::midpoint(clear, blocked);
        if sees(middle) { clear = middle } else { blocked = middle }
    }
    (corner + way * clear).as_vec3().as_dvec3()
}
