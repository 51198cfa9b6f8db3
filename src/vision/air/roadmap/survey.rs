//! Casts rays from a point to those around it, and makes or breaks their links. New points come first. The others take
//! turns, so that the roadmap follows a level that changes.

use core::cmp::Reverse;

use super::Roadmap;
use crate::vision::air::rays::Rays;
use crate::world::BATCH;

/// A survey tries this many of the nearest points.
const NEIGHBOURS: usize = 40;

/// The surveys of one noise take at most this share of its rays.
const SURVEY_SHARE: f32 = 0.16;

impl Roadmap {
    pub(super) fn survey(&mut self, rays: &mut Rays) {
        let Self { graph, near, .. } = self;
        let mut left = (rays.left as f32 * SURVEY_SHARE) as usize;
        while left >= NEIGHBOURS {
            let points = graph.points.iter_mut().zip(0..);
            let Some((point, index)) = points.min_by_key(|it| Reverse(it.0.since_survey)) else {
                return;
            };
            let (place, is_due) = (point.place, point.since_survey == u16::MAX);
            point.since_survey = 0;
            graph.nearest(place, f32::INFINITY, NEIGHBOURS, near);
            // Those that are due will cast the same line in their own survey.
            near.retain(|it| graph.points[usize::from(it.point())].since_survey != u16::MAX);
            for others in near.chunks(BATCH) {
                let clear = rays.fan(place, others.iter().map(|it| graph.place(it.point())));
                for (other, is_clear) in others.iter().zip(clear) {
                    graph.link(index, other.point(), is_clear);
                }
            }
            left = if is_due { left - near.len() } else { 0 };
        }
    }
}
