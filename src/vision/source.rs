//! Where a blast's lines come from: its centre, and the room around that which its fireball fills.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::exposure::{Exposure, Exposures, Probe};
use super::occlusion::{Line, Occluder, Tracer, in_batches};
use super::sides::sides;
use super::target::BodyPoint;
use crate::base::tolerance::longest_standoff;
use crate::geometry::hit::Face;
use crate::geometry::ray::Ray;
use crate::world::{BATCH, RayWorld};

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
        let (source, mut exposures) = (self.centers[0], Exposures::new(found));
        let probes =
            points.map(|(body, who, point)| Probe { body, point, source, parties: [who; 2] });
        in_batches(probes, |batch| {
            let shares = self.shares(world, batch, occluder);
            batch.iter().zip(shares).for_each(|(probe, share)| exposures.add(probe, share));
        });
        exposures.finish();
    }

    /// The most that gets to each of a batch of points, from any part of the source.
    fn shares<W: RayWorld + ?Sized, Who: Copy + Eq, Body: Copy>(
        &self,
        world: &W,
        probes: &[Probe<Who, Body>],
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) -> [f32; BATCH] {
        let (mut tracer, mut shares) = (Tracer::exact(world, occluder), [0.0; BATCH]);
        let lines = probes.iter().map(Probe::line).zip(0..);
        tracer.trace(lines, |index: usize, share| shares[index] = share.unwrap_or_default());

        let hidden: SmallVec<[_; BATCH]> =
            (0..probes.len()).filter(|&it| shares[it] < 1.0).collect();
        let spreads = self.spreads(world, probes, &hidden, occluder);
        let lines = hidden.iter().zip(spreads).flat_map(|(&index, spread)| {
            let spokes = if spread > 0.0 { &self.spokes[..] } else { &[] };
            let rims = spokes.iter().map(move |[center, rim]| center.lerp(*rim, spread));
            let others = self.centers[1..].iter().copied().chain(rims);
            others.map(move |source| (Probe { source, ..probes[index] }.line(), index))
        });
        in_batches(lines, |batch| {
            let is_stopped = self.stopped_early(world, batch, occluder);
            let open = batch.iter().zip(is_stopped).filter(|(_, is_stopped)| !is_stopped);
            tracer.trace(open.map(|(line, _)| *line), |index, share| {
                shares[index] = shares[index].max(share.unwrap_or_default())
            });
        });
        shares
    }

    /// Which of a batch of lines are blocked near the source. Most lines from the fireball's rim meet the obstacle that
    /// hid their point from the centre, and a short ray shows that far more cheaply than tracing the whole line.
    fn stopped_early<W: RayWorld + ?Sized, Who: Copy + Eq>(
        &self,
        world: &W,
        lines: &[(Line<Who>, usize)],
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) -> [bool; BATCH] {
        let rays = SmallVec::<[_; BATCH]>::from_iter(lines.iter().map(|(line, _)| {
            // It stops well short of the body's point, which may lie on a surface.
            let ray = Ray::new(line.ray.to, line.ray.from);
            let length = ray.delta().length();
            let reach = (self.size * ENGULFS).min(length - longest_standoff(ray.to.into()));
            ray.part(0.0, (reach / length).max(0.0))
        }));
        let blocks = &|index: usize, id| match occluder(id) {
            Occluder::Passes(_) | Occluder::Absorbs(_) => false,
            solid => !solid.is_ignored(&lines[index].0.parties),
        };
        let mut is_stopped = [false; BATCH];
        world.any_hit_batch(&rays, blocks, &mut is_stopped[..rays.len()]);
        is_stopped
    }

    /// For each `hidden` probe, the share of the fireball that reaches round the first thing on its line.
    fn spreads<W: RayWorld + ?Sized, Who: Copy + Eq, Body>(
        &self,
        world: &W,
        probes: &[Probe<Who, Body>],
        hidden: &[usize],
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
    ) -> [f32; BATCH] {
        let (mut spreads, center, reach) = ([0.0; BATCH], self.centers[0], self.size * ENGULFS);
        if hidden.is_empty() || self.spokes.is_empty() {
            return spreads;
        }
        let rays = SmallVec::<[_; BATCH]>::from_iter(hidden.iter().map(|&index| {
            let ray = Ray::new(center, probes[index].point.position);
            ray.part(0.0, (reach / ray.delta().length()).min(1.0))
        }));
        let keep = &|ray: usize, id| {
            let occluder = occluder(id).without_bodies();
            !occluder.is_ignored(&probes[hidden[ray]].parties)
                && !matches!(occluder, Occluder::Absorbs(_))
        };
        let mut hits = [None; BATCH];
        world.cast_batch(&rays, keep, &mut hits[..rays.len()]);
        for (spread, hit) in spreads.iter_mut().zip(&hits[..rays.len()]) {
            let distance = hit.map_or(reach, |hit| hit.point.as_dvec3().distance(center.into()));
            *spread = (1.0 - distance / reach) as f32;
        }
        spreads
    }
}
