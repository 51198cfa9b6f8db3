//! The points that a noise has reached, and which of them an ear hears it from.

use alloc::vec::Vec;

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::Vec3;

use super::set::MAX_POINTS;
use crate::base::simd;
use crate::vision::air::lanes::{LANES, lanes, offsets};
use crate::vision::air::medium::Medium;
use crate::vision::air::rays::{Rays, WALL_SHARE, WALL_SIZE, Wall};

/// A bend adds this share of what a right angle does, for each unit between its two headings. That is far less than
/// the truth, since a way along the roadmap bends more than it will once it is taut.
const PER_CHORD: f32 = 0.2;

/// An ear casts at most this many rays to find a point that it sees.
const MAX_TRIES: usize = 40;

/// How the noise gets to one point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    pub point: u16,
    /// The reach before this one, unless the noise sees the point.
    pub parent: Option<u16>,
    pub depth: u8,
    /// Whether the leg that arrives here is clear and has room, once that has been asked.
    pub is_wide: Option<bool>,
    /// The corner in the noise's tree that took its place when a way through it was made taut.
    pub corner: Option<u16>,
    pub place: Vec3,
    pub heading: Vec3,
    /// The metres from the noise, and what the bends on the way multiply those by.
    pub length: f32,
    pub penalty: f32,
}

/// What a bend multiplies a cost by, given its cosine. It works on a float or on lanes.
macro_rules! penalty {
    ($cosine:expr, $medium:expr, $sqrt:expr) => {
        $sqrt((($cosine - 1.0) * 2.0).abs()) * ($medium.right_angle * PER_CHORD) + 1.0
    };
}

impl Reach {
    /// The reach of a point that is linked to this one, whose index is `parent`.
    #[inline]
    pub fn child(&self, parent: u16, point: u16, place: Vec3, medium: &Medium) -> Self {
        let (heading, metres) = (place - self.place).normalize_and_length();
        let root = |it: f32| crate::base::math::sqrt(it.into()) as f32;
        let penalty = self.penalty * penalty!(self.heading.dot(heading), medium, root);
        let (parent, depth, length) = (Some(parent), self.depth + 1, self.length + metres);
        Self { point, parent, depth, is_wide: None, corner: None, place, heading, length, penalty }
    }

    /// The costs of going on from here to each of some places.
    #[cfg_attr(optimized, inline(always))]
    pub fn costs_to<S: Simd>(
        &self,
        simd: S,
        places: &[[f32; LANES]; 3],
        medium: &Medium,
    ) -> f32x16<S> {
        let ([x, y, z], heading) = (offsets(simd, places, self.place), self.heading);
        let metres = (x * x + y * y + z * z).sqrt();
        let cosine = (x * heading.x + y * heading.y + z * heading.z) / metres;
        (metres + self.length) * self.penalty * penalty!(cosine, medium, f32x16::sqrt)
    }
}

/// Sixteen reaches, by axis and then by lane. A lane with none holds NaN, which fails every comparison.
#[derive(Clone, Debug)]
struct Block {
    places: [[f32; LANES]; 3],
    headings: [[f32; LANES]; 3],
    lengths: [f32; LANES],
    penalties: [f32; LANES],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Reached {
    pub reaches: Vec<Reach>,
    blocks: Vec<Block>,
    /// The blocks in which one ear still has candidates, with the cost of each lane. It is infinite for the rest.
    candidates: Vec<(usize, [f32; LANES])>,
}

impl Reached {
    pub fn clear(&mut self) {
        self.reaches.clear();
        self.reaches.reserve(MAX_POINTS);
        self.blocks.clear();
        self.blocks.reserve(MAX_POINTS / LANES);
        self.candidates.clear();
        self.candidates.reserve(MAX_POINTS / LANES);
    }

    #[inline]
    pub fn push(&mut self, reach: Reach) -> u16 {
        let index = self.reaches.len();
        if index.is_multiple_of(LANES) {
            let none = [f32::NAN; LANES];
            let (places, headings) = ([none; 3], [none; 3]);
            self.blocks.push(Block { places, headings, lengths: none, penalties: none });
        }
        let (block, lane) = (&mut self.blocks[index / LANES], index % LANES);
        for axis in 0..3 {
            block.places[axis][lane] = reach.place[axis];
            block.headings[axis][lane] = reach.heading[axis];
        }
        (block.lengths[lane], block.penalties[lane]) = (reach.length, reach.penalty);
        self.reaches.push(reach);
        index as u16
    }

    /// The reach that an ear sees and that gives it the least cost under `bound`, with that cost.
    ///
    /// The candidates are tried in order of cost. A ray that is blocked rules out all that are behind the same wall,
    /// so a few rays serve for hundreds of candidates.
    pub fn link(
        &mut self,
        ear: Vec3,
        medium: &Medium,
        bound: f32,
        rays: &mut Rays,
    ) -> Option<(f32, u16)> {
        dispatch!(simd::level(), simd => self.list(simd, ear, medium, bound));
        let mut wall = Wall::default();
        for _ in 0..MAX_TRIES.min(rays.left) {
            let (cost, index) = dispatch!(simd::level(), simd => self.take_best(simd, ear, &wall))?;
            match rays.first(ear, self.reaches[usize::from(index)].place) {
                Some(met) => wall = met,
                None => return Some((cost, index)),
            }
        }
        None
    }

    #[cfg_attr(optimized, inline(always))]
    fn list<S: Simd>(&mut self, simd: S, ear: Vec3, medium: &Medium, bound: f32) {
        self.candidates.clear();
        for (number, block) in self.blocks.iter().enumerate() {
            let [x, y, z] = offsets(simd, &block.places, ear);
            let [u, v, w] = offsets(simd, &block.headings, Vec3::ZERO);
            let metres = (x * x + y * y + z * z).sqrt();
            let costs = (metres + f32x16::from_slice(simd, &block.lengths))
                * f32x16::from_slice(simd, &block.penalties)
                * penalty!(-(x * u + y * v + z * w) / metres, medium, f32x16::sqrt);
            let is_kept = costs.simd_lt(bound);
            if is_kept.any_true() {
                let costs = is_kept.select(costs, f32x16::splat(simd, f32::INFINITY));
                self.candidates.push((number, costs.into()));
            }
        }
    }

    /// Drops the candidates that a wall hides from the ear, and then takes out the cheapest.
    #[cfg_attr(optimized, inline(always))]
    fn take_best<S: Simd>(&mut self, simd: S, ear: Vec3, wall: &Wall) -> Option<(f32, u16)> {
        let none = f32x16::splat(simd, f32::INFINITY);
        let (to_wall, normal) = (wall.point - ear, wall.normal);
        let (mut least, mut kept) = (none, 0);
        for index in 0..self.candidates.len() {
            let (number, costs) = self.candidates[index];
            let [x, y, z] = offsets(simd, &self.blocks[number].places, ear);
            // Each line meets the wall's plane at this share of its length, and so far from where the wall was met.
            let share = f32x16::splat(simd, to_wall.dot(normal))
                / (x * normal.x + y * normal.y + z * normal.z);
            let [u, v, w] = [x * share - to_wall.x, y * share - to_wall.y, z * share - to_wall.z];
            let miss = u * u + v * v + w * w;
            let is_hidden = share.simd_gt(0.0)
                & share.simd_lt(1.0)
                & miss.simd_lt(WALL_SIZE * WALL_SIZE)
                & miss.simd_lt((x * x + y * y + z * z) * (WALL_SHARE * WALL_SHARE));
            let costs = is_hidden.select(none, f32x16::from_slice(simd, &costs));
            least = least.min(costs);
            self.candidates[kept] = (number, costs.into());
            kept += usize::from(costs.simd_lt(none).any_true());
        }
        self.candidates.truncate(kept);
        let least = least.reduce_min();
        for (number, costs) in &mut self.candidates {
            let is_least = f32x16::from_slice(simd, costs).simd_eq(least);
            if let Some(lane) = lanes(is_least.to_bitmask()).next() {
                costs[lane] = f32::INFINITY;
                return Some((least, (*number * LANES + lane) as u16));
            }
        }
        None
    }
}
