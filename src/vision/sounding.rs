//! One noise on its way to any number of ears, which share its rays and the corners that it has gone round.

use glam::Vec3;
use smallvec::SmallVec;

use super::air::{Corners, Quest, Relays, find_way};
use super::hearing::Noise;
use super::look::Observer;
use super::occlusion::{Line, Occluder, Tracer};
use super::sides::sides;
use super::stimulus::{Sense, Stimulus};
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// A noise's usual budget is this many rays for each metre of earshot, within these bounds. A footstep gets the
/// least, which is enough for a doorway, and a gunshot the most, which takes a millisecond or two.
const RAYS_A_METRE: f32 = 30.0;
const USUAL_RAYS: [usize; 2] = [150, 3000];

/// A listener's first search may take this many even shares of the rays, since later ones gain by it.
const FIRST_SHARES: usize = 3;

/// The rays that it takes to try the best few relays. They are kept back for each listener who is yet to come.
const RELAY_RAYS: usize = 12;

/// The last rays go to at most this many listeners, since a search that is cut short finds nothing.
const LAST_SEARCHES: usize = 10;

/// How a noise gets to one ear, by the loudest way that is known so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    level: f32,
    /// The last corner, or the noise itself.
    from: Vec3,
    /// Whether a louder way may yet be found.
    is_open: bool,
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
    /// Two if the noise is exactly on a sheet.
    places: SmallVec<[Vec3; 2]>,
    /// The ways from the first of those.
    relays: Relays,
    rays_left: usize,
}

impl<'a, W: RayWorld + ?Sized, Who: Copy + Eq, F: Fn(W::Id) -> Occluder<Who>>
    Sounding<'a, W, Who, F>
{
    /// `threshold` is that of the keenest ear.
    pub fn new(world: &'a W, noise: &'a Noise<Who>, occluder: &'a F, threshold: f32) -> Self {
        let places = sides(world, noise.position, &|id| !occluder(id).is_ignored(&[noise.who]));
        let usual = (noise.loudness / threshold * RAYS_A_METRE) as usize;
        let rays_left = noise.max_rays.unwrap_or(usual.clamp(USUAL_RAYS[0], USUAL_RAYS[1]));
        Self { world, noise, occluder, places, relays: Relays::default(), rays_left }
    }

    fn passes(&self, observer: &Observer<Who>, from: Vec3, to: Vec3) -> f32 {
        let line =
            Line { ray: Ray::new(from, to).leaving(), parties: [observer.who, self.noise.who] };
        Tracer::exact(self.world, self.occluder).one(&line)
    }

    /// What gets to an observer through whatever is between.
    pub fn straight_to(&mut self, observer: &Observer<Who>) -> Arrival {
        let (ear, noise) = (observer.eye.position, self.noise);
        let passed = self.places.iter().map(|&place| self.passes(observer, ear, place));
        let passed = passed.fold(0.0, f32::max);
        let level = noise.level(ear.as_dvec3().distance(noise.position.as_dvec3()), passed.into());
        Arrival { level, from: noise.position, is_open: passed < 1.0 && noise.corner_share > 0.0 }
    }

    /// Shares the rays among some listeners, who come nearest first, each with their straight arrival.
    pub fn go_round_to_all<'b>(
        &mut self,
        listeners: impl Iterator<Item = &'b Observer<'b, Who>> + Clone,
        arrivals: &mut [Arrival],
    ) where
        Who: 'b,
    {
        let budget = self.rays_left;
        // Whoever is not reached at first tries the relays that have been found since, and then what rays remain.
        for round in 0..3 {
            let mut waiting = arrivals.iter().filter(|it| it.is_open).count();
            for (listener, arrival) in
                listeners.clone().zip(&mut *arrivals).filter(|it| it.1.is_open)
            {
                let share = self.rays_left / waiting;
                waiting -= 1;
                let spare = self.rays_left.saturating_sub(waiting * RELAY_RAYS).max(RELAY_RAYS);
                let allowance = match round {
                    0 => share.saturating_mul(FIRST_SHARES).min(spare),
                    1 => RELAY_RAYS,
                    _ => share.max(budget / LAST_SEARCHES),
                };
                self.go_round(listener, arrival, allowance);
            }
        }
    }

    /// Looks for a louder way through the air with about `allowance` rays, and gives its corners.
    pub fn go_round(
        &mut self,
        observer: &Observer<Who>,
        arrival: &mut Arrival,
        allowance: usize,
    ) -> Corners {
        let Self { world, noise, occluder, .. } = *self;
        let (ear, parties) = (observer.eye.position, [observer.who, noise.who]);
        let keep = &|id| !occluder(id).is_ignored(&parties);
        let is_soft = &|id| matches!(occluder(id), Occluder::Passes(_) | Occluder::Absorbs(_));
        let before = self.rays_left;
        let (mut corners, none) = (Corners::new(), Relays::default());
        for (index, &place) in self.places.iter().enumerate() {
            if !arrival.is_open {
                break;
            }
            let faintest = arrival.level.max(observer.hearing_threshold);
            let longest = f64::from(noise.loudness) / f64::from(faintest);
            let quest = Quest::new([place, ear], observer.eye.up, noise.corner_share, longest);
            let relays = if index == 0 { &self.relays } else { &none };
            let rays = (allowance, &mut self.rays_left);
            let Some(way) = find_way(world, (quest, relays), [keep, is_soft], rays) else {
                continue;
            };

            // A bush or a cloud that an end is in was no obstacle to the search, and still muffles.
            let mut share = way.share;
            let onward = || way.corners.iter().copied().chain([ear]);
            if way.is_muffled {
                let legs = onward().zip([place].into_iter().chain(onward()));
                share *= legs
                    .map(|(from, to)| f64::from(self.passes(observer, from, to)))
                    .product::<f64>();
            } else if index == 0 {
                self.relays.add(place, onward());
            }
            arrival.is_open = false;
            let level = noise.level(way.length, share);
            if level > arrival.level {
                (arrival.level, arrival.from) = (level, *way.corners.last().unwrap_or(&place));
                corners = way.corners;
            }
        }
        // A search that ended with rays to spare has tried everything, and is not worth repeating.
        arrival.is_open &= before - self.rays_left >= allowance;
        corners
    }
}
