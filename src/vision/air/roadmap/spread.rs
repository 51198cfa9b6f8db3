//! Links a noise to the points that it sees, and spreads it from them by Dijkstra's search, which takes no rays.
//!
//! As in delta-stepping, there is no heap. Each pass settles all the points that cost little more than the cheapest.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::Vec3;
use smallvec::SmallVec;

use super::Roadmap;
use super::graph::Graph;
use super::reached::{Reach, Reached};
use super::set::{MAX_POINTS, Set};
use crate::base::simd;
use crate::vision::air::lanes::{LANES, lanes};
use crate::vision::air::medium::{MAX_CORNERS, Medium};
use crate::vision::air::rays::Rays;
use crate::world::BATCH;

/// A noise casts at this many of the nearest points, and then at this many that are linked to those that it sees.
const NEAREST: usize = 100;
const FURTHER: usize = 256;

/// Each of the two takes at most this share of the rays.
const LINKING_SHARE: f32 = 0.125;

/// One pass settles the points that cost up to this many times the least.
const BAND: f32 = 1.05;

/// The points that the search has met.
struct Frontier {
    /// The least cost so far of each point. It is infinite if the point has not been met, or is settled.
    costs: [f32; MAX_POINTS],
    parents: [Option<u16>; MAX_POINTS],
    settled: Set,
}

impl Roadmap {
    /// Finds how the noise gets to each point that costs less than `bound`.
    pub(super) fn spread(&mut self, noise: Vec3, medium: &Medium, bound: f32, rays: &mut Rays) {
        let (costs, parents) = ([f32::INFINITY; MAX_POINTS], [None; MAX_POINTS]);
        let frontier = &mut Frontier { costs, parents, settled: Set::EMPTY };
        let Self { graph, reached, near, .. } = self;
        let most = (rays.left as f32 * LINKING_SHARE) as usize;
        graph.nearest(noise, bound, NEAREST.min(most), near);
        let mut points = SmallVec::<[u16; FURTHER]>::from_iter(near.iter().map(|it| it.point()));
        frontier.look(graph, noise, &points, rays);

        let mut tried = Set::EMPTY;
        points.drain(..).for_each(|point| tried.put(point, true));
        for seen in near.iter().map(|it| usize::from(it.point())) {
            if frontier.costs[seen].is_finite() {
                let further = graph.links[seen].without(&tried).inspect(|&it| tried.put(it, true));
                points.extend(further.take(FURTHER.min(most) - points.len()));
            }
        }
        frontier.look(graph, noise, &points, rays);
        dispatch!(simd::level(), simd => frontier.settle_all(simd, graph, (noise, medium, bound), reached));
    }
}

impl Frontier {
    /// Meets each of these points that the noise sees.
    fn look(&mut self, graph: &Graph, noise: Vec3, points: &[u16], rays: &mut Rays) {
        for points in points.chunks(BATCH) {
            let clear = rays.fan(noise, points.iter().map(|&point| graph.place(point)));
            for (&point, _) in points.iter().zip(clear).filter(|(_, is_clear)| *is_clear) {
                self.costs[usize::from(point)] = graph.place(point).distance(noise);
            }
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn settle_all<S: Simd>(
        &mut self,
        simd: S,
        graph: &Graph,
        (noise, medium, bound): (Vec3, &Medium, f32),
        reached: &mut Reached,
    ) {
        let starts = (0..graph.points.len()).step_by(LANES);
        loop {
            let mut least = f32x16::splat(simd, f32::INFINITY);
            for start in starts.clone() {
                least = least.min(f32x16::from_slice(simd, &self.costs[start..][..LANES]));
            }
            if least.reduce_min() >= bound {
                return;
            }
            let ceiling = least.reduce_min() * BAND;
            for start in starts.clone() {
                let costs = f32x16::from_slice(simd, &self.costs[start..][..LANES]);
                for lane in lanes(costs.simd_le(ceiling).to_bitmask()) {
                    let reach = self.settle((start + lane) as u16, graph, noise, medium, reached);
                    let index = reached.push(reach);
                    if usize::from(reach.depth) < MAX_CORNERS / 2 {
                        self.relax(simd, (index, &reach), graph, medium);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn settle(
        &mut self,
        point: u16,
        graph: &Graph,
        noise: Vec3,
        medium: &Medium,
        reached: &Reached,
    ) -> Reach {
        self.costs[usize::from(point)] = f32::INFINITY;
        self.settled.put(point, true);
        let place = graph.place(point);
        if let Some(parent) = self.parents[usize::from(point)] {
            return reached.reaches[usize::from(parent)].child(parent, point, place, medium);
        }
        let (heading, length) = (place - noise).normalize_and_length();
        Reach {
            point,
            parent: None,
            depth: 1,
            is_wide: None,
            corner: None,
            place,
            heading,
            length,
            penalty: 1.0,
        }
    }

    /// Offers a way through a reach to each unsettled point that it is linked to.
    #[cfg_attr(optimized, inline(always))]
    fn relax<S: Simd>(
        &mut self,
        simd: S,
        (index, reach): (u16, &Reach),
        graph: &Graph,
        medium: &Medium,
    ) {
        let mut links = graph.links[usize::from(reach.point)].without(&self.settled);
        let mut count = LANES;
        while count == LANES {
            let (mut points, mut places, mut known) = ([0; LANES], [[0.0; LANES]; 3], [0.0; LANES]);
            count = 0;
            for (lane, point) in (0..LANES).zip(&mut links) {
                [places[0][lane], places[1][lane], places[2][lane]] = graph.place(point).into();
                (points[lane], known[lane], count) =
                    (point, self.costs[usize::from(point)], lane + 1);
            }
            let costs = reach.costs_to(simd, &places, medium);
            for lane in lanes(costs.simd_lt(f32x16::from_slice(simd, &known)).to_bitmask()) {
                let point = usize::from(points[lane]);
                (self.costs[point], self.parents[point]) = (costs[lane], Some(index));
            }
        }
    }
}
