//! Where a blast's lines come from: its centre, and the room around that which its fireball fills.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::exposure::{Exposure, Probe, sum_exposures};
use super::occlusion::{Line, Occluder, Tracer};
use super::sides::sides;
use super::target::BodyPoint;
use crate::geometry::hit::Face;
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// In sizes of the fireball. It reaches round what is at its centre fully, round what is farther off
/// less, and from this distance not at all. So a kerb is no shelter, and a pillar across the room still is.
const ENGULFS: f64 = 3.0;

/// The share of the way to a surface that the fireball goes, which keeps it clear of that surface.
const SHORT_OF_SURFACE: f32 = 0.9;

/// The share of its size below which a direction of the fireball is not worth its rays.
const LEAST_SPREAD: f32 = 0.2;

/// A place that lines are traced to, on its own side of every surface.
pub(super) struct Source {
    centers: SmallVec<[Vec3; 2]>,
    /// Clear segments from a centre to the rim.
    spokes: SmallVec<[[Vec3; 2]; 12]>,
    size: f64,
}

impl Source {
    pub fn new<W: RayWorld + ?Sized, Who: Eq>(
        world: &W,
        (center, size): (Vec3, f32),
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) -> Self {
        let centers = sides(world, center, &|id| occluder(id).without_bodies().is_obstacle());
        let mut spokes = SmallVec::new();
        for &center in centers.iter().filter(|_| size > 0.0) {
            // Smoke that the blast is in does not hold it back.
            let is_smoke = |id| matches!(occluder(id), Occluder::Absorbs(_));
            let holds = |id| {
                let hit = world.cast(&Ray::new(center, center), &|other| other == id);
                hit.is_some_and(|hit| hit.face == Face::Inside)
            };
            let keep = &|id| occluder(id).is_obstacle() && !(is_smoke(id) && holds(id));
            for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let ray = Ray::new(center, center + axis * size);
                let share = world.cast(&ray, keep).map_or(1.0, |hit| hit.fraction);
                let rim = center + axis * (size * share * SHORT_OF_SURFACE);
                spokes.extend((ray.is_valid() && share >= LEAST_SPREAD).then_some([center, rim]));
            }
        }
        Self { centers, spokes, size: size.into() }
    }

    /// Gives each body's exposure, and the sum of the directions in which its points are reached, by weight.
    /// Each point comes with its body and with whose that is, and a body's points come together.
    pub fn expose<W: RayWorld + ?Sized, Who: Copy + Eq, Body: Copy + PartialEq>(
        &self,
        world: &W,
        points: impl Iterator<Item = (Body, Who, BodyPoint)>,
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
        found: impl FnMut(Body, Exposure, DVec3),
    ) {
        let source = self.centers[0];
        let probes =
            points.map(|(body, who, point)| Probe { body, point, source, parties: [who; 2] });
        let improve = |line: &Line<Who>, clarity| self.best_line(world, line, clarity, occluder);
        sum_exposures(Tracer::exact(world, occluder), probes, improve, found);
    }

    /// The most that gets to a point from any part of the source, given what gets along the line from the centre.
    fn best_line<W: RayWorld + ?Sized, Who: Copy + Eq>(
        &self,
        world: &W,
        line: &Line<Who>,
        mut clarity: f32,
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) -> f32 {
        let spread = if self.spokes.is_empty() { 0.0 } else { self.spread(world, line, occluder) };
        let spokes = self.spokes.iter().filter(|_| spread > 0.0);
        let rims = spokes.map(|[center, rim]| center.lerp(*rim, spread));
        for to in self.centers[1..].iter().copied().chain(rims) {
            let line = Line { ray: Ray { to, ..line.ray }, ..*line };
            clarity = clarity.max(Tracer::exact(world, occluder).one(&line));
            if clarity >= 1.0 {
                break;
            }
        }
        clarity
    }

    /// The share of the fireball that reaches round the first thing on a line.
    fn spread<W: RayWorld + ?Sized, Who: Copy + Eq>(
        &self,
        world: &W,
        line: &Line<Who>,
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) -> f32 {
        let (ray, reach) = (Ray::new(line.ray.to, line.ray.from), self.size * ENGULFS);
        let near = ray.part(0.0, (reach / ray.delta().length()).min(1.0));
        let keep = &|id| {
            let occluder = occluder(id).without_bodies();
            !occluder.is_ignored(&line.parties) && !matches!(occluder, Occluder::Absorbs(_))
        };
        let distance = |point: Vec3| point.as_dvec3().distance(ray.from.into());
        world.cast(&near, keep).map_or(0.0, |hit| (1.0 - distance(hit.point) / reach) as f32)
    }
}
