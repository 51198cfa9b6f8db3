//! The search of a hitbox by rays alone, for when it or its cover has no simple outline.
//!
//! Rays try points on the hitbox, nearest first. A pattern search then moves the best visible one up to the edge of
//! the cover.

use core::cmp::Ordering;
use core::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::cone::{Cone, INSET};
use super::lookout::{Lookout, Sighting, Sought};
use super::part::Part;
use crate::base::math;
use crate::world::ShapeWorld;

/// Rays are tried on at most this many parts of one owner. A mesh has a part for each triangle.
const MOST_PARTS: usize = 256;

/// A point on a small hitbox's outline is moved this share of the way to its middle, so that a ray does not graze.
const SAMPLE_INSET: f64 = 0.05;

/// How many times the gap between a visible spot and a hidden one is halved, before hitboxes are compared.
const BISECTIONS: usize = 3;

/// The most rays in one pattern search. It usually takes under thirty.
const MAX_PROBES: usize = 160;

/// What rays have found of one owner so far.
pub(super) struct Progress<Id> {
    pub best: Option<Sighting<Id>>,
    /// The length of the nearest spot of any probed part that is only partly hidden.
    pub floor: f64,
    /// How many parts have been probed.
    parts: usize,
}

impl<Id> Progress<Id> {
    pub const NONE: Self = Self { best: None, floor: f64::INFINITY, parts: 0 };

    /// Keeps a sighting if it is the nearest so far.
    pub fn offer(&mut self, sighting: Sighting<Id>) {
        if self.best.as_ref().is_none_or(|best| order(&sighting.spot, &best.spot).is_lt()) {
            self.best = Some(sighting);
        }
    }

    /// A spot that is longer than this is of no interest.
    #[inline]
    pub fn limit(&self, cone: &Cone) -> f64 {
        self.best.as_ref().map_or(cone.rim(), |best| best.spot.length())
    }
}

impl<W: ShapeWorld + ?Sized> Lookout<'_, W> {
    /// Casts a ray at a part's nearest spot. If that is hidden, it tries other spots on the part.
    pub fn probe(
        &mut self,
        sought: &Sought,
        part: &Part,
        is_large: bool,
        progress: &mut Progress<W::Id>,
    ) {
        let mut hidden = part.nearest();
        let length = hidden.length();
        if length > progress.limit(self.cone) || progress.parts >= MOST_PARTS {
            return;
        }
        progress.parts += 1;
        if let Some(sighting) = self.look(sought, hidden) {
            progress.best = Some(sighting);
            return;
        }
        let axes = math::view_axes(self.cone.direction(hidden), self.cone.axes.z_axis);
        let samples = self.samples(part, axes, is_large);
        let Some(mut shown) = samples.iter().find_map(|&spot| self.look(sought, spot)) else {
            return;
        };
        for _ in 0..BISECTIONS {
            let between = (shown.spot + hidden) * 0.5;
            match self.look(sought, between) {
                Some(sighting) => shown = sighting,
                None => hidden = between,
            }
        }
        progress.floor = progress.floor.min(length);
        progress.offer(shown);
    }

    /// Spots on a part, nearest first. Some are on its outline, which is what shows past a straight edge. Others are
    /// nearer to its middle, which is what shows through a gap.
    fn samples(
        &self,
        part: &Part,
        [_, right, up]: [DVec3; 3],
        is_large: bool,
    ) -> SmallVec<[DVec2; 17]> {
        let (cone, center) = (self.cone, part.center());
        let ways = [(up + right) * FRAC_1_SQRT_2, (up - right) * FRAC_1_SQRT_2, up, right];
        let mut samples = SmallVec::from_elem(cone.spot(center), 1);
        for way in ways[..if is_large { 4 } else { 2 }].iter().flat_map(|&way| [way, -way]) {
            let edge = part.support(way);
            if is_large {
                samples.extend([cone.inset(edge, center), cone.spot((edge + center) * 0.5)]);
            } else {
                samples.push(cone.spot(edge.lerp(center, SAMPLE_INSET)));
            }
        }
        samples.sort_unstable_by(order);
        samples
    }

    /// Moves a sighting toward the aim for as long as the owner shows, by a pattern search that starts with this
    /// `step`. It does not look at spots that are shorter than `floor`.
    pub fn refine(
        &mut self,
        sought: &Sought,
        mut best: Sighting<W::Id>,
        floor: f64,
        mut step: f64,
    ) -> Sighting<W::Id> {
        let (mut probes, mut side) = (0, 1.0);
        // A spot is half as long as its angle, so the last step is one or two insets.
        while step >= 0.5 * INSET && probes < MAX_PROBES {
            let length = best.spot.length();
            if length - step < floor {
                step *= 0.5;
                continue;
            }
            // Along an edge that is nearly square to the aim, it takes a long way sideways to gain one step.
            let (outward, stride) = (best.spot / length, math::sqrt(2.0 * length * step));
            let sideways = [0.0, side * step, -side * step, side * stride, -side * stride];
            let tries = &sideways[..if self.cone.is_flat { 1 } else { sideways.len() }];
            let better = tries.iter().find_map(|&aside| {
                probes += 1;
                let spot = (best.spot + outward.perp() * aside).normalize() * (length - step);
                Some((self.look(sought, spot)?, aside))
            });
            match better {
                Some((sighting, aside)) => (best, side) = (sighting, 1f64.copysign(aside)),
                None => step *= 0.5,
            }
        }
        best
    }
}

/// Orders spots nearest first. The coordinates break a tie, so that the result does not depend on the order of the
/// parts.
#[inline]
pub(super) fn order(one: &DVec2, other: &DVec2) -> Ordering {
    let by_place = || one.x.total_cmp(&other.x).then(one.y.total_cmp(&other.y));
    one.length_squared().total_cmp(&other.length_squared()).then_with(by_place)
}
