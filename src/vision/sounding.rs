//! One noise on its way to any number of ears, which share its rays and the corners that it has gone round.

use core::ops::RangeInclusive;

use glam::Vec3;
use smallvec::SmallVec;

use super::air::{MAX_EARS, Path, Quest, Roadmap, Way, find_ways};
use super::hearing::Noise;
use super::look::Observer;
use super::occlusion::{Line, Occluder, Tracer};
use super::sides::{sides, unburied};
use super::stimulus::{Sense, Stimulus};
use crate::base::tolerance::{LEAST_CLARITY, ROUNDING};
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// A noise's usual budget is this many rays for each metre of earshot, after the first few metres. A footstep
/// gets the least, which is enough for a doorway.
const RAYS_A_METRE: f32 = 100.0;
const LEAST_RAYS: usize = 100;
const QUIET_METRES: f32 = 4.0;

/// Someone who listens alone gets at most this many rays. Most ways are found with a tenth of them.
const MOST_ALONE: usize = 10_000;

/// A crowd's gunshot should take about a millisecond, which is about this many rays of the search. Each listener who
/// cannot see the noise takes some of that time, and so does each ray that follows a straight line on through a wall.
const RAYS_IN_CROWD: usize = 4100;
const RAYS_A_LISTENER: usize = 13;
const RAYS_A_WALL: usize = 9;

/// The search gets what is left, within this range. A few listeners with many rays each grow a large tree, in which
/// every ray takes longer to choose.
const MOST_IN_CROWD: RangeInclusive<usize> = 2100..=3400;

/// A noise with fewer rays than this does without the roadmap, since linking to that would take too many of them.
const LEAST_FOR_ROADMAP: usize = 1000;

/// No way is longer than this many metres. That keeps the search's costs finite for the keenest ear.
const LONGEST_WAY: f32 = 1e12;

/// How a noise gets to one ear, by the loudest way that is known so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    level: f32,
    /// The last corner, or the noise itself.
    from: Vec3,
    /// Whether a way round corners may be louder.
    is_open: bool,
    /// How many rays it took to follow the straight line beyond the first thing that it met.
    further_rays: usize,
}

impl Arrival {
    pub fn stimulus<Who>(&self, observer: &Observer<Who>, noise: &Noise<Who>) -> Option<Stimulus> {
        let mut stimulus =
            Stimulus::new(Sense::Hearing, noise.position, self.level).up_to(noise.up_to);
        let toward = self.from.as_dvec3() - observer.eye.position.as_dvec3();
        stimulus.clue.direction = toward.normalize_or_zero().as_vec3();
        (self.level >= observer.hearing_threshold).then_some(stimulus)
    }
}

pub(super) struct Sounding<'a, W: ?Sized, Who, F> {
    world: &'a W,
    noise: &'a Noise<Who>,
    occluder: &'a F,
    /// Where the noise is. There are two places if it is exactly on a sheet, one on each side.
    places: SmallVec<[Vec3; 2]>,
}

impl<'a, W: RayWorld + ?Sized, Who: Copy + Eq, F: Fn(W::Id) -> Occluder<Who>>
    Sounding<'a, W, Who, F>
{
    pub fn new(world: &'a W, noise: &'a Noise<Who>, occluder: &'a F) -> Self {
        let position = unburied(world, noise.position, occluder);
        let places = sides(world, position, &|id| !occluder(id).is_ignored(&[noise.who]));
        Self { world, noise, occluder, places }
    }

    /// The share that gets along a line, and how many rays that took after the first.
    fn passes(&self, observer: &Observer<Who>, from: Vec3, to: Vec3) -> (f32, usize) {
        let line =
            Line { ray: Ray::new(from, to).leaving(), parties: [observer.who, self.noise.who] };
        // The walls beyond the one that makes it too faint to hear need no rays.
        let open = self.noise.level(line.ray.delta().length(), 1.0);
        let least = (observer.hearing_threshold / open * (1.0 - ROUNDING)).max(LEAST_CLARITY);
        let mut tracer = Tracer { least, ..Tracer::exact(self.world, self.occluder) };
        let spare = tracer.spare;
        (tracer.one(&line), spare - tracer.spare)
    }

    /// What gets to an observer through whatever is between.
    pub fn straight_to(&self, observer: &Observer<Who>) -> Arrival {
        let (ear, noise) = (observer.eye.position, self.noise);
        let lines = self.places.iter().map(|&place| self.passes(observer, ear, place));
        let (passed, further_rays) =
            lines.fold((0.0f32, 0), |(most, all), (share, rays)| (most.max(share), all + rays));
        let level = noise.level(ear.as_dvec3().distance(noise.position.as_dvec3()), passed.into());
        let is_open = passed < 1.0 && noise.corner_share > 0.0;
        Arrival { level, from: noise.position, is_open, further_rays }
    }

    /// Makes an arrival louder by a way through the air, if there is one, and gives the path that it is by.
    pub fn go_round_to(&self, observer: &Observer<Who>, arrival: &mut Arrival) -> Path {
        let mut path = Path::from_slice(&[self.noise.position, observer.eye.position]);
        let arrivals = core::slice::from_mut(arrival);
        self.go_round([observer].into_iter(), arrivals, MOST_ALONE, None, |found| path = found);
        path[0] = self.noise.position;
        path
    }

    /// Does the same for a crowd's listeners, who must be in order of distance, nearest first.
    pub fn go_round_to_all<'b>(
        &self,
        listeners: impl Iterator<Item = &'b Observer<'b, Who>> + Clone,
        arrivals: &mut [Arrival],
        roadmap: &mut Roadmap,
    ) where
        Who: 'b,
    {
        let hidden = arrivals.iter().filter(|it| it.is_open);
        let charges = hidden.map(|it| RAYS_A_LISTENER + it.further_rays * RAYS_A_WALL);
        let most = charges.fold(RAYS_IN_CROWD, usize::saturating_sub);
        let most = most.clamp(*MOST_IN_CROWD.start(), *MOST_IN_CROWD.end());
        self.go_round(listeners, arrivals, most, Some(roadmap), |_| {});
    }

    /// `most` caps the usual budget, and `found` is given each path that is the loudest so far to its listener.
    fn go_round<'b>(
        &self,
        listeners: impl Iterator<Item = &'b Observer<'b, Who>> + Clone,
        arrivals: &mut [Arrival],
        most: usize,
        roadmap: Option<&mut Roadmap>,
        mut found: impl FnMut(Path),
    ) where
        Who: 'b,
    {
        let Self { world, noise, occluder, .. } = *self;
        let mut waiting = arrivals.iter().filter(|it| it.is_open).count();
        let keenest = listeners.clone().map(|it| it.hearing_threshold).fold(f32::MAX, f32::min);
        let usual = ((noise.loudness / keenest - QUIET_METRES) * RAYS_A_METRE) as usize;
        let mut rays_left = noise.max_rays.unwrap_or(usual.clamp(LEAST_RAYS, most));
        let mut roadmap = roadmap.filter(|_| rays_left >= LEAST_FOR_ROADMAP);
        if let Some(roadmap) = &mut roadmap {
            roadmap.prepare();
        }
        let mut hidden = listeners.zip(arrivals).filter(|(_, arrival)| arrival.is_open);
        while waiting > 0 && rays_left > 0 {
            let mut group = SmallVec::<[_; MAX_EARS]>::from_iter(hidden.by_ref().take(MAX_EARS));
            let observers = SmallVec::<[_; MAX_EARS]>::from_iter(group.iter().map(|it| it.0));
            let ears = SmallVec::<[_; MAX_EARS]>::from_iter(group.iter().map(|(it, arrival)| {
                let faintest = arrival.level.max(it.hearing_threshold);
                (it.eye.position, (noise.loudness / faintest).min(LONGEST_WAY))
            }));
            let quest = Quest {
                places: &self.places,
                ears: &ears,
                up: observers[0].eye.up,
                corner_share: noise.corner_share,
                is_budget_loose: noise.max_rays.is_none(),
                keep: &|ear, id| {
                    let listener = ear.map_or(noise.who, |ear| observers[ear].who);
                    !occluder(id).is_ignored(&[listener, noise.who])
                },
                is_soft: &|id| matches!(occluder(id), Occluder::Passes(_) | Occluder::Absorbs(_)),
            };
            // A third of the rays are kept for the groups that are farther off.
            waiting -= group.len();
            let kept = if waiting > 0 { rays_left / 3 } else { 0 };
            rays_left -= kept;
            find_ways(
                world,
                &quest,
                roadmap.as_deref_mut(),
                &mut rays_left,
                &mut |ear, way, is_muffled| {
                    let (level, arrival) =
                        (self.level(observers[ear], &way, is_muffled), &mut group[ear].1);
                    if level > arrival.level {
                        (arrival.level, arrival.from) = (level, way.path[way.path.len() - 2]);
                        found(way.path);
                    }
                },
            );
            rays_left += kept;
        }
    }

    /// A bush or a cloud that an end is in was no obstacle to the search, and still muffles.
    fn level(&self, observer: &Observer<Who>, way: &Way, is_muffled: bool) -> f32 {
        let legs = way.path.windows(2).filter(|_| is_muffled);
        let passed = legs.map(|leg| f64::from(self.passes(observer, leg[1], leg[0]).0));
        self.noise.level(way.length, way.share * passed.product::<f64>())
    }
}
