//! Query volumes in a shape's own space, which prune the traversal of its sub-shapes.

use glam::DVec3;

use crate::geometry::aabb::{DAabb, slabs};

/// Guides a branch-and-bound search over a shape's parts.
pub(crate) trait Region {
    /// A box around all that can be reached.
    fn bounds(&self) -> DAabb;
    /// A lower bound on the cost (a time or a distance) of anything in `bounds`, which is infinite
    /// if it cannot be reached.
    fn cost(&self, bounds: &DAabb) -> f64;
}

/// A box that moves straight while time runs from `start` for `duration`. The cost is the time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SweptAabb {
    pub from: DVec3,
    pub delta: DVec3,
    pub half_extents: DVec3,
    pub start: f64,
    pub duration: f64,
}

impl Region for SweptAabb {
    fn bounds(&self) -> DAabb {
        let centers = DAabb::between(self.from, self.from + self.delta);
        DAabb { min: centers.min - self.half_extents, max: centers.max + self.half_extents }
    }

    #[inline]
    fn cost(&self, bounds: &DAabb) -> f64 {
        let half = bounds.half_extents() + self.half_extents;
        let (enter, leave) = slabs(half, self.from - bounds.center(), self.delta);
        let enter = enter.max_element().max(0.0);
        if enter <= leave.min_element().min(1.0) {
            self.start + enter * self.duration
        } else {
            f64::INFINITY
        }
    }
}

/// Swept boxes that follow one another in time.
pub(crate) struct SweptAabbChain<'a>(pub &'a [SweptAabb]);

impl Region for SweptAabbChain<'_> {
    fn bounds(&self) -> DAabb {
        let each = self.0.iter().map(Region::bounds);
        each.reduce(|all, one| all.merged(&one)).unwrap_or(DAabb::EVERYWHERE)
    }

    fn cost(&self, bounds: &DAabb) -> f64 {
        let mut costs = self.0.iter().map(|swept_aabb| swept_aabb.cost(bounds));
        costs.find(|cost| cost.is_finite()).unwrap_or(f64::INFINITY)
    }
}

/// Everything within `reach` of a box. The cost is the distance.
pub(crate) struct Neighborhood {
    pub bounds: DAabb,
    pub reach: f64,
}

impl Neighborhood {
    pub const EVERYTHING: Self = Self { bounds: DAabb::EVERYWHERE, reach: 0.0 };
}

impl Region for Neighborhood {
    fn bounds(&self) -> DAabb {
        self.bounds.padded(self.reach)
    }

    fn cost(&self, bounds: &DAabb) -> f64 {
        let distance = self.bounds.distance(bounds);
        if distance <= self.reach { distance } else { f64::INFINITY }
    }
}
