//! How much of a body a point can reach.

use glam::{DVec3, Vec3};

use super::occlusion::{Line, Occluder};
use super::source::Source;
use super::target::{BodyPoint, Target};
use crate::base::check;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// How much of a body can be reached by straight lines from a point, whichever way anyone is
/// facing.
///
/// ```
/// use hitsense::vision::{BodyPoint, Occluder, Target};
/// use hitsense::{Pose, SharedShape, Vec3};
///
/// let sandbags = [(Pose::translation(9.0, 0.5, 0.0), SharedShape::cuboid(0.2, 0.5, 2.0))];
/// let body = [0.4, 1.5].map(|y| BodyPoint::new(Vec3::new(10.0, y, 0.0), 1.0));
/// let exposure = Target::new("scout", &body).exposure(&sandbags, Vec3::Y * 1.5, |_| Occluder::Opaque);
/// assert_eq!((exposure.share, exposure.best_point), (0.5, Some(body[1].position)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Exposure {
    /// The weighted fraction of the body's points that are reached, from 0 to 1. Smoke, foliage and
    /// the like reduce it.
    pub share: f32,
    /// The reached point that adds most to `share`, which is the best one to aim at.
    pub best_point: Option<Vec3>,
}

impl<Who: Copy + Eq> Target<'_, Who> {
    /// How much of this body is exposed to `source`.
    ///
    /// A line is not blocked by a surface that one of its ends lies on. A source that is just off a
    /// sheet (a surface with no thickness) stays on its own side. The exposure is zero if the
    /// source or the target is not valid.
    pub fn exposure<W: RayWorld + ?Sized>(
        &self,
        world: &W,
        source: Vec3,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
    ) -> Exposure {
        let mut exposure = Exposure::default();
        if check::is_point(source) && self.validate().is_ok() {
            let points = self.points.iter().map(|&point| ((), self.who, point));
            let source = Source::new(world, (source, 0.0), &occluder);
            source.expose(world, points, &occluder, |(), found, _| exposure = found);
        }
        exposure
    }
}

/// One point of one body, and where it is to be reached from.
#[derive(Clone, Copy)]
pub(super) struct Probe<Who, Body> {
    pub body: Body,
    pub point: BodyPoint,
    pub source: Vec3,
    pub parties: [Who; 2],
}

impl<Who: Copy, Body> Probe<Who, Body> {
    /// It goes toward the source, since that often lies on a floor, and ending on one costs nothing.
    #[inline]
    pub fn line(&self) -> Line<Who> {
        Line { ray: Ray::new(self.point.position, self.source).leaving(), parties: self.parties }
    }
}

#[derive(Default)]
struct ExposureSum {
    reached: f64,
    total: f64,
    best: Option<(f64, Vec3)>,
    push: DVec3,
}

/// Sums each run of probes that have one body. It gives the body's exposure, and the sum of the directions in
/// which its points are reached, by weight.
pub(super) struct Exposures<Body, F> {
    current: Option<Body>,
    sum: ExposureSum,
    found: F,
}

impl<Body: Copy + PartialEq, F: FnMut(Body, Exposure, DVec3)> Exposures<Body, F> {
    pub fn new(found: F) -> Self {
        Self { current: None, sum: ExposureSum::default(), found }
    }

    /// Takes the share that gets along a probe's line.
    #[inline]
    pub fn add<Who>(&mut self, probe: &Probe<Who, Body>, clarity: f32) {
        if self.current != Some(probe.body) {
            self.finish();
            self.current = Some(probe.body);
        }
        let (sum, BodyPoint { position, weight, .. }) = (&mut self.sum, probe.point);
        let reached = f64::from(weight) * f64::from(clarity);
        (sum.reached, sum.total) = (sum.reached + reached, sum.total + f64::from(weight));
        sum.push += (position.as_dvec3() - probe.source.as_dvec3()).normalize_or_zero() * reached;
        if clarity > 0.0 && sum.best.is_none_or(|(best, _)| reached > best) {
            sum.best = Some((reached, position));
        }
    }

    /// Ends the run.
    #[inline]
    pub fn finish(&mut self) {
        let ExposureSum { reached, total, best, push } = core::mem::take(&mut self.sum);
        if let Some(body) = self.current.take() {
            let share = if total > 0.0 { (reached / total) as f32 } else { 0.0 };
            (self.found)(body, Exposure { share, best_point: best.map(|(_, point)| point) }, push);
        }
    }
}
