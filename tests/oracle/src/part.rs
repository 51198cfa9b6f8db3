//! One convex piece of a model, in the model's frame.

use crate::convex::Convex;
use crate::hull::nearest_on_segment;
use crate::motion::Rigid;
use glam::DVec3;

/// How closely a search along a segment finds its place, in metres.
const PRECISION: f64 = 1e-10;

/// Every point within `border` of a convex set.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub convex: Convex,
    pub border: f64,
    pub pose: Rigid,
    pub index: u32,
    /// With `radius`, a ball that holds the part.
    pub centre: DVec3,
    pub radius: f64,
}

impl Part {
    pub fn new(convex: Convex, border: f64, pose: Rigid, index: u32) -> Self {
        let (centre, radius) = convex.bounding_ball();
        Self { convex, border, pose, index, centre: pose.to_world(centre), radius: radius + border }
    }

    /// The same part in the frame where its model sits at `pose`.
    pub fn placed(&self, pose: &Rigid) -> Self {
        Self::new(self.convex.clone(), self.border, pose.compose(&self.pose), self.index)
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.convex.nearest(self.pose.to_local(point)).1 - self.border
    }

    /// The nearest point of the convex set, without the border.
    pub fn project(&self, point: DVec3) -> DVec3 {
        self.pose.to_world(self.convex.nearest(self.pose.to_local(point)).0)
    }

    /// The outward normal under a point just outside the part.
    pub fn normal(&self, point: DVec3) -> DVec3 {
        let local = self.pose.to_local(point);
        self.pose.rotation * (local - self.convex.nearest(local).0).normalize_or_zero()
    }

    /// A cheap lower bound on the signed distance from a segment.
    pub fn segment_bound(&self, from: DVec3, to: DVec3) -> f64 {
        nearest_on_segment(from, to, self.centre).distance(self.centre) - self.radius
    }

    /// The fraction of a segment with the least signed distance, and that distance.
    ///
    /// Signed distance from a convex set is a convex function, so golden-section search finds it.
    pub fn lowest(&self, from: DVec3, to: DVec3) -> (f64, f64) {
        const GOLDEN: f64 = 0.618_033_988_749_894_9;
        let (from, to) = (self.pose.to_local(from), self.pose.to_local(to));
        let sample =
            |fraction| (fraction, self.convex.nearest(from.lerp(to, fraction)).1 - self.border);
        if from == to {
            return sample(0.0);
        }
        let narrowest = (PRECISION / from.distance(to)).max(1e-15);
        let (mut low, mut high) = (0.0, 1.0);
        let (mut left, mut right) = (sample(1.0 - GOLDEN), sample(GOLDEN));
        while high - low > narrowest {
            if left.1 < right.1 {
                (high, right) = (right.0, left);
                left = sample(low + (right.0 - low) * GOLDEN);
            } else {
                (low, left) = (left.0, right);
                right = sample(high - (high - left.0) * GOLDEN);
            }
        }
        if left.1 < right.1 { left } else { right }
    }
}
