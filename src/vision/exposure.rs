//! How much of a body a point can reach.

use glam::{DVec3, Vec3};

use super::occlusion::{Line, Occluder, Tracer};
use super::source::Source;
use super::target::{BodyPoint, Target};
use crate::base::check;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// How much of a body a point can reach in straight lines, whichever way anyone faces.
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
    /// The share of the body's weight that is reached, from 0 to 1, dimmed by what it is reached through.
    pub share: f32,
    /// The point that is reached and counts for most, which is the best to aim at.
    pub best_point: Option<Vec3>,
}

impl<Who: Copy + Eq> Target<'_, Who> {
    /// How much of this body is reached from `source`. A surface that either end of a line lies on
    /// does not block it, and a source that is just off a sheet stays on its side. Nothing is reached if the source or the target is not valid.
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
pub(super) struct Probe<Who, Body> {
    pub body: Body,
    pub point: BodyPoint,
    pub source: Vec3,
    pub parties: [Who; 2],
}

#[derive(Default)]
struct ExposureSum {
    reached: f64,
    total: f64,
    best: Option<(f64, Vec3)>,
    push: DVec3,
}

impl ExposureSum {
    fn finish(&self) -> Exposure {
        let share = if self.total > 0.0 { (self.reached / self.total) as f32 } else { 0.0 };
        Exposure { share, best_point: self.best.map(|(_, point)| point) }
    }
}

/// Gives the exposure of each run of probes that have one body, and the sum of the directions in which
/// they are reached, by weight. `improve` may find a better share for a line that is not clear.
#[inline]
pub(super) fn sum_exposures<W: RayWorld + ?Sized, Who: Copy + Eq, Body: Copy + PartialEq>(
    mut tracer: Tracer<W, impl Fn(W::Id) -> Occluder<Who>>,
    probes: impl Iterator<Item = Probe<Who, Body>>,
    improve: impl Fn(&Line<Who>, f32) -> f32,
    mut found: impl FnMut(Body, Exposure, DVec3),
) {
    // The rays go toward the source, since it often lies on a floor, and ending on one costs nothing.
    let lines = probes.map(|Probe { body, point, source, parties }| {
        let line = Line { ray: Ray::new(point.position, source).leaving(), parties };
        (line, (body, point.weight, line))
    });
    let (mut current, mut sum) = (None, ExposureSum::default());
    let mut finish = |body, sum: ExposureSum| found(body, sum.finish(), sum.push);
    tracer.trace(lines, |(body, weight, line), clarity| {
        if let Some(last) = current.replace(body).filter(|last| *last != body) {
            finish(last, core::mem::take(&mut sum));
        }
        let clarity = clarity.unwrap_or_default();
        let clarity = if clarity < 1.0 { improve(&line, clarity) } else { clarity };
        let reached = f64::from(weight) * f64::from(clarity);
        (sum.reached, sum.total) = (sum.reached + reached, sum.total + f64::from(weight));
        sum.push -= line.ray.delta().normalize_or_zero() * reached;
        if clarity > 0.0 && sum.best.is_none_or(|(best, _)| reached > best) {
            sum.best = Some((reached, line.ray.from));
        }
    });
    if let Some(last) = current {
        finish(last, sum);
    }
}
