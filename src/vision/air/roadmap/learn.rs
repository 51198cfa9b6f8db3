//! Adds the corners of a way to the roadmap, unless it already has points that serve for them.

use glam::Vec3;

use super::Roadmap;
use super::graph::Point;
use super::set::MAX_POINTS;
use crate::base::check;
use crate::vision::air::medium::Way;
use crate::vision::air::rays::Rays;

/// A point may serve for a corner if it is within so many metres of it, plus this share of the way's length.
const SERVES_METRES: f32 = 1.2;
const SERVES_SHARE: f32 = 0.046;

/// This many of the nearest points are tried for each corner. If there are so many and none serves, a new point replaces
/// one of them. So a small level never gets a large roadmap, which would be slow to search.
const STAND_INS: usize = 6;

/// A new point stands this many metres off its edge, where there is room, since it sees more from there.
const STAND_OFF: f32 = 0.5;

/// The most rays that it takes to place a new point.
const RAYS_TO_PLACE: usize = 6;

impl Roadmap {
    pub(in crate::vision::air) fn learn(&mut self, way: &Way, rays: &mut Rays) {
        let reach = SERVES_METRES + SERVES_SHARE * way.length as f32;
        let mut last = None;
        rays.ear = None;
        for &bend in way.path.windows(3).flat_map(|it| it.first_chunk::<3>()) {
            // The ways of one noise share most of their corners.
            let known = self.learned.iter().find(|(corner, _)| *corner == bend[1]).map(|it| it.1);
            let Some(point) = known.or_else(|| self.point_for(bend, last, reach, rays)) else {
                return;
            };
            self.graph.points[usize::from(point)].since_use = 0;
            if let Some(last) = last.replace(point) {
                self.graph.link(last, point, true);
            }
        }
    }

    /// Finds or adds a point that serves for the middle of three corners. The point `last` serves for the first.
    fn point_for(
        &mut self,
        [before, corner, after]: [Vec3; 3],
        last: Option<u16>,
        reach: f32,
        rays: &mut Rays,
    ) -> Option<u16> {
        let Self { graph, near, learned, .. } = self;
        let has_room = rays.left >= STAND_INS * 2 + RAYS_TO_PLACE && learned.len() < MAX_POINTS;
        (has_room && check::is_point(corner)).then_some(())?;
        let from = last.map_or(before, |last| graph.place(last));
        graph.nearest(corner, reach, STAND_INS, near);
        let others = near.iter().map(|near| near.point());
        let stand_in = others.clone().find(|&point| {
            let links = &graph.links[usize::from(point)];
            let is_linked = last.is_some_and(|last| last == point || links.has(last));
            (is_linked || rays.is_clear(from, graph.place(point)))
                && rays.is_clear(graph.place(point), after)
        });
        let point = stand_in.unwrap_or_else(|| {
            let place = stand_off([before, corner, after], from, rays);
            let point = Point { place, since_use: 0, since_survey: u16::MAX };
            if near.len() < STAND_INS { graph.add(point) } else { graph.replace(others, point) }
        });
        learned.push((corner, point));
        Some(point)
    }
}

/// A place outside a corner that has room around it, and that sees both `from` and the next corner.
fn stand_off([before, corner, after]: [Vec3; 3], from: Vec3, rays: &mut Rays) -> Vec3 {
    let [back, on] = [before, after].map(|end| (corner - end).normalize_or_zero());
    let outward = (back + on).normalize_or_zero() * STAND_OFF;
    let offset = [outward, outward * 0.25].into_iter().find(|&offset| {
        rays.is_clear(corner, corner + offset * 2.0)
            && rays.is_clear(from, corner + offset)
            && rays.is_clear(corner + offset, after)
    });
    corner + offset.unwrap_or_default()
}
