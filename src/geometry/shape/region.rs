//! Query volumes in a shape's own space, which prune the traversal of its sub-shapes.

use glam::DVec3;

use crate::bvh::simd_ball::SimdBall;
use crate::bvh::simd_ray::SimdRay;
use crate::geometry::aabb::{DAabb, slabs};

/// Guides a branch-and-bound search over a shape's parts.
pub(crate) trait Region {
    /// A box around all that can be reached.
    fn bounds(&self) -> DAabb;
    /// A lower bound on the cost (a time or a distance) of anything in `bounds`, which is infinite
    /// if it cannot be reached.
    fn cost(&self, bounds: &DAabb) -> f64;
    /// The region as volumes that follow one another in time, if the cost is that time.
    fn volumes(&self) -> Option<&[SweptVolume]> {
        None
    }
    /// The boxes of triangles that the visitor would pass over, if there are any.
    fn skip(&self) -> Option<Skip<'_>> {
        None
    }
}

/// Whether no triangle within a box in the shape's space is wanted. It only prunes, so such a triangle
/// may still be visited.
pub(crate) type Skip<'a> = &'a dyn Fn(&DAabb) -> bool;

/// The sum of a segment, a ball and a box, which moves straight while time runs from `start` for
/// `duration`. The cost is the time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SweptVolume {
    pub from: DVec3,
    pub delta: DVec3,
    /// From the centre to one end of the segment.
    pub axis: DVec3,
    pub radius: f64,
    pub half_extents: DVec3,
    pub start: f64,
    pub duration: f64,
}

impl SweptVolume {
    /// A capsule that moves by `delta` while time runs from 0 to 1.
    #[inline(always)]
    pub fn capsule([a, b]: [DVec3; 2], radius: f64, delta: DVec3) -> Self {
        let (from, axis) = ((a + b) * 0.5, (b - a) * 0.5);
        Self { from, delta, axis, radius, half_extents: DVec3::ZERO, start: 0.0, duration: 1.0 }
    }

    /// A box at rest, and `radius` around it.
    pub fn around(bounds: &DAabb, radius: f64) -> Self {
        let point = Self::capsule([bounds.center(); 2], radius, DVec3::ZERO);
        Self { half_extents: bounds.half_extents(), ..point }
    }

    /// The half extents of a box around it.
    #[inline(always)]
    pub fn reach(&self) -> DVec3 {
        self.half_extents + self.axis.abs() + self.radius
    }

    /// That box, for a BVH. Its fractions run from 0 to 1.
    #[inline(always)]
    pub fn simd_ray(&self) -> SimdRay {
        SimdRay::new(self.from.as_vec3(), self.delta.as_vec3(), self.reach().as_vec3())
    }

    /// The same as it starts, with its rounded edges.
    #[inline(always)]
    pub fn simd_ball(&self) -> SimdBall {
        let half_extents = (self.half_extents + self.axis.abs()).as_vec3();
        SimdBall::new(self.from.as_vec3(), half_extents, self.radius as f32)
    }

    /// The fraction of the way at `time`, rounded up and held to 1. Below 0 it is negative.
    #[inline(always)]
    pub fn fraction(&self, time: f64) -> f32 {
        if time >= self.start + self.duration {
            1.0
        } else if time < self.start {
            -1.0
        } else {
            ((time - self.start) / self.duration) as f32 + f32::EPSILON
        }
    }

    /// One moving box that holds each of `volumes`, which follow one another in time, in its turn.
    pub fn enclosing(volumes: &[Self]) -> Self {
        let [first, .., last] = volumes else {
            return volumes.first().copied().unwrap_or_default();
        };
        let (delta, duration) =
            (last.from + last.delta - first.from, last.start + last.duration - first.start);
        let center = |time: f64| first.from + delta * ((time - first.start) / duration);
        let reach = |own: &Self| {
            let strays = [
                own.from - center(own.start),
                own.from + own.delta - center(own.start + own.duration),
            ];
            own.reach() + strays[0].abs().max(strays[1].abs())
        };
        let half_extents = volumes.iter().map(reach).fold(DVec3::ZERO, DVec3::max);
        Self { delta, axis: DVec3::ZERO, radius: 0.0, half_extents, duration, ..*first }
    }
}

impl Region for SweptVolume {
    fn bounds(&self) -> DAabb {
        let centers = DAabb::between(self.from, self.from + self.delta);
        DAabb { min: centers.min - self.reach(), max: centers.max + self.reach() }
    }

    #[inline]
    fn cost(&self, bounds: &DAabb) -> f64 {
        let half = bounds.half_extents() + self.reach();
        let (enter, leave) = slabs(half, self.from - bounds.center(), self.delta);
        let enter = enter.max_element().max(0.0);
        if enter <= leave.min_element().min(1.0) {
            self.start + enter * self.duration
        } else {
            f64::INFINITY
        }
    }

    fn volumes(&self) -> Option<&[SweptVolume]> {
        Some(core::slice::from_ref(self))
    }
}

/// Swept volumes that follow one another in time.
pub(crate) struct SweptVolumeChain<'a>(pub &'a [SweptVolume], pub Option<Skip<'a>>);

impl Region for SweptVolumeChain<'_> {
    fn bounds(&self) -> DAabb {
        let each = self.0.iter().map(Region::bounds);
        each.reduce(|all, one| all.merged(&one)).unwrap_or(DAabb::EVERYWHERE)
    }

    fn cost(&self, bounds: &DAabb) -> f64 {
        let mut costs = self.0.iter().map(|volume| volume.cost(bounds));
        costs.find(|cost| cost.is_finite()).unwrap_or(f64::INFINITY)
    }

    fn volumes(&self) -> Option<&[SweptVolume]> {
        Some(self.0)
    }

    fn skip(&self) -> Option<Skip<'_>> {
        self.1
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
