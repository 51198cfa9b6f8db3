//! A crowd's other senses: noises, and whatever the game tells it.

use alloc::vec::Vec;

use super::{Crowd, CrowdEvent};
use crate::base::check;
use crate::base::error::Result;
use crate::base::tolerance::ROUNDING;
use crate::bvh::node::Aabb3A;
use crate::bvh::pairs::PairFinder;
use crate::geometry::aabb::DAabb;
use crate::vision::hearing::Noise;
use crate::vision::look::Observer;
use crate::vision::occlusion::Occluder;
use crate::vision::sounding::{Arrival, Sounding};
use crate::vision::stimulus::Stimulus;
use crate::world::RayWorld;

#[derive(Clone, Debug, Default)]
pub(super) struct Sounds {
    finder: PairFinder,
    /// The pairs in earshot: the place of a noise, the bits of the distance, and the place of an observer.
    near: Vec<(usize, u64, usize)>,
    /// One for each observer in earshot of one noise.
    arrivals: Vec<Arrival>,
    /// Each with the places of its observer and its noise in the game's lists.
    heard: Vec<(usize, usize, Stimulus)>,
}

impl<Who: Copy + Ord> Crowd<Who> {
    /// Raises `observer`'s awareness of `target` at once, as for a wound or a comrade's shout, even if
    /// they are asleep. It replaces the contents of `events` with the changes, at fraction 0.
    ///
    /// # Errors
    /// If the stimulus is not valid, or the two are the same person.
    pub fn notice(
        &mut self,
        observer: Who,
        target: Who,
        stimulus: &Stimulus,
        events: &mut Vec<CrowdEvent<Who>>,
    ) -> Result<()> {
        stimulus.validate()?;
        check::that(observer != target, "the number of different people in a pair", 1, "2")?;
        // The first place that it remembers is in the present origin, whatever shifts came before.
        if self.table.entries.is_empty() {
            self.last_step.forget();
        }
        events.clear();
        self.table.get_or_open((observer, target)).awareness.take_in(stimulus, &mut |kind| {
            events.push(CrowdEvent { observer, target, kind, fraction: 0.0 });
        });
        Ok(())
    }

    /// Lets every observer, awake or asleep, [listen](Observer::listen) to every noise, and
    /// [notice](Self::notice) those that they hear. Of one person's noises, the loudest gives the place
    /// to search. `occluder` says how each collider muffles. Each noise has its own
    /// [budget](Noise#structfield.max_rays), on which the nearest observers draw first.
    ///
    /// The crowd remembers the corners that loud noises have gone round, and tries those first. So it misses fewer
    /// faint ways as the game goes on. Every way is still proved by rays in this call.
    ///
    /// # Errors
    /// If a noise, or an observer's position or threshold, is not valid, if two observers are the same
    /// person, or if more pairs are in earshot than the [limit](crate::limits).
    pub fn hear<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        observers: &[Observer<Who>],
        noises: &[Noise<Who>],
        occluder: impl Fn(W::Id) -> Occluder<Who>,
        events: &mut Vec<CrowdEvent<Who>>,
    ) -> Result<()> {
        if noises.is_empty() {
            events.clear();
            return Ok(());
        }
        self.check_origin(world)?;
        check::capacity("the number of noises", noises.len())?;
        noises.iter().try_for_each(Noise::validate)?;
        observers.iter().try_for_each(Observer::validate_hearing)?;
        self.roster.call(observers)?;

        let Sounds { finder, near, arrivals, heard } = &mut self.sounds;
        let keenest = observers.iter().map(|it| it.hearing_threshold).fold(f32::INFINITY, f32::min);
        let earshots = noises.iter().map(|noise| {
            let reach = f64::from(noise.loudness) / f64::from(keenest) * f64::from(1.0 + ROUNDING);
            let place = noise.position.as_dvec3();
            Aabb3A::of(&DAabb::between(place, place).padded(reach.min(DAabb::FAR)).to_aabb())
        });
        let ears = observers.iter().map(|it| Aabb3A::new(it.eye.position, it.eye.position));
        let pairs = finder.between(earshots, ears)?;
        near.clear();
        near.extend(pairs.filter_map(|(noise, observer)| {
            let (ear, place) = (observers[observer].eye.position, noises[noise].position);
            let distance = ear.as_dvec3().distance_squared(place.as_dvec3()).to_bits();
            observers[observer].is_in_earshot(&noises[noise]).then_some((noise, distance, observer))
        }));
        near.sort_unstable_by_key(|&(noise, distance, it)| (noise, distance, observers[it].who));
        heard.clear();
        let occluder = &|id| occluder(id).without_bodies();
        for pairs in near.chunk_by(|one, next| one.0 == next.0) {
            let (noise, listeners) = (&noises[pairs[0].0], pairs.iter().map(|it| &observers[it.2]));
            let sounding = Sounding::new(world, noise, occluder);
            arrivals.clear();
            arrivals.extend(listeners.clone().map(|listener| sounding.straight_to(listener)));
            sounding.go_round_to_all(listeners, arrivals, &mut self.roadmap);
            heard.extend(pairs.iter().zip(&*arrivals).filter_map(
                |(&(index, _, observer), arrival)| {
                    Some((observer, index, arrival.stimulus(&observers[observer], noise)?))
                },
            ));
        }

        let pair_of = |&(observer, noise, _): &(usize, usize, _)| {
            (observers[observer].who, noises[noise].who)
        };
        heard.sort_unstable_by_key(|it| (pair_of(it), it.2.amount.to_bits(), it.1));
        self.table.open_all(heard.iter().map(pair_of));
        self.last_step.note(world);
        events.clear();
        for sound in &*heard {
            let (observer, target) = pair_of(sound);
            self.table.get_or_open((observer, target)).awareness.take_in(&sound.2, &mut |kind| {
                events.push(CrowdEvent { observer, target, kind, fraction: 0.0 });
            });
        }
        Ok(())
    }
}
