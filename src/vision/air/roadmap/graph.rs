//! A roadmap's points and links. When it is full, a new point replaces the least recently used.

use alloc::vec::Vec;

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::Vec3;

use super::set::{MAX_POINTS, Set};
use crate::base::{check, simd};
use crate::vision::air::lanes::{LANES, lanes, offsets};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::vision) struct Point {
    pub place: Vec3,
    /// How many noises there have been since a way went by it.
    pub since_use: u16,
    /// How many there have been since it was surveyed. It is `u16::MAX` if a survey is due.
    pub since_survey: u16,
}

/// A point that is near some place. They sort by distance, since the bits of a positive float do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Near(u64);

impl Near {
    #[inline]
    pub fn point(self) -> u16 {
        self.0 as u16
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::vision) struct Graph {
    pub(super) points: Vec<Point>,
    /// For each point, those that it saw when that was last tried.
    pub(super) links: Vec<Set>,
    /// The places again, by axis and then by lane. A lane with no point is infinitely far off.
    blocks: Vec<[[f32; LANES]; 3]>,
}

impl Graph {
    pub(super) fn reserve(&mut self) {
        self.points.reserve_exact(MAX_POINTS - self.points.len());
        self.links.reserve_exact(MAX_POINTS - self.links.len());
        self.blocks.reserve_exact(MAX_POINTS / LANES - self.blocks.len());
    }

    #[inline]
    pub(super) fn place(&self, point: u16) -> Vec3 {
        self.points[usize::from(point)].place
    }

    /// Adds a point with no links, and gives its index.
    pub fn add(&mut self, point: Point) -> u16 {
        let index = self.points.len();
        if index == MAX_POINTS {
            return self.replace(0..index as u16, point);
        }
        if index.is_multiple_of(LANES) {
            self.blocks.push([[f32::INFINITY; LANES]; 3]);
        }
        self.points.push(point);
        self.links.push(Set::EMPTY);
        self.put(index, point);
        index as u16
    }

    /// Puts a point with no links in place of the least recently used of some others, and gives its index.
    pub(super) fn replace(&mut self, others: impl Iterator<Item = u16>, point: Point) -> u16 {
        let index = others.max_by_key(|&it| self.points[usize::from(it)].since_use).unwrap_or(0);
        for other in self.links[usize::from(index)].without(&Set::EMPTY) {
            self.link(index, other, false);
        }
        self.put(index.into(), point);
        index
    }

    fn put(&mut self, index: usize, point: Point) {
        self.points[index] = point;
        for (axis, lanes) in self.blocks[index / LANES].iter_mut().enumerate() {
            lanes[index % LANES] = point.place[axis];
        }
    }

    /// Makes or breaks a link. No point is linked to itself.
    #[inline]
    pub fn link(&mut self, one: u16, other: u16, is_clear: bool) {
        self.links[usize::from(one)].put(other, is_clear && one != other);
        self.links[usize::from(other)].put(one, is_clear && one != other);
    }

    /// Counts one more noise against every point.
    pub(super) fn age(&mut self) {
        for point in &mut self.points {
            point.since_use = point.since_use.saturating_add(1);
            point.since_survey = point.since_survey.saturating_add(1);
        }
    }

    /// Moves the origin. If that puts a point out of range, the game has left the place, and all are forgotten.
    pub fn shift_origin(&mut self, origin: Vec3) {
        for index in 0..self.points.len() {
            let point = self.points[index];
            self.put(index, Point { place: point.place - origin, ..point });
        }
        if !self.points.iter().all(|point| check::is_point(point.place)) {
            self.points.clear();
            self.links.clear();
            self.blocks.clear();
        }
    }

    /// Replaces the contents of `near` with the `most` nearest points within `reach` of a place, nearest first.
    pub(super) fn nearest(&self, place: Vec3, reach: f32, most: usize, near: &mut Vec<Near>) {
        near.clear();
        dispatch!(simd::level(), simd => self.within(simd, place, reach, near));
        if near.len() > most {
            near.select_nth_unstable(most);
            near.truncate(most);
        }
        near.sort_unstable();
    }

    #[cfg_attr(optimized, inline(always))]
    fn within<S: Simd>(&self, simd: S, place: Vec3, reach: f32, near: &mut Vec<Near>) {
        for (number, block) in self.blocks.iter().enumerate() {
            let [x, y, z] = offsets(simd, block, place);
            let squares = x * x + y * y + z * z;
            for lane in lanes(squares.simd_lt(reach * reach).to_bitmask()) {
                let index = (number * LANES + lane) as u64;
                near.push(Near(u64::from(squares[lane].to_bits()) << 32 | index));
            }
        }
    }
}

#[cfg(feature = "serde")]
impl Graph {
    pub const CAPACITY: usize = MAX_POINTS;

    /// Each point, with the earlier ones that it is linked to.
    pub fn iter(&self) -> impl Iterator<Item = (Point, impl Iterator<Item = u16>)> {
        self.points.iter().zip(&self.links).zip(0..).map(|((point, links), index)| {
            (*point, links.without(&Set::EMPTY).take_while(move |other| *other < index))
        })
    }
}
