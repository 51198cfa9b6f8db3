//! Many observers and many targets in one call.

use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;

use super::awareness::{Awareness, AwarenessChange, AwarenessSettings};
use super::look::{self, Observer, Occluder, SightLine};
use super::sight::{ScoreSum, Sight};
use super::target::Target;
use crate::base::check;
use crate::base::error::Result;
use crate::base::event_sort::EventSorter;
use crate::base::origin;
use crate::base::settings::settings;
use crate::base::tolerance::SEAM;
use crate::bvh::node::Aabb3A;
use crate::bvh::pairs::PairFinder;
use crate::geometry::aabb::DAabb;
use crate::geometry::transform::DTransform;
use crate::world::RayWorld;

settings! {
    /// What makes a [`Crowd`].
    pub struct CrowdSettings {
        /// The most lines of sight tested in one step, or `None` for all of them. A line is one ray,
        /// plus one for each thing that it sees through.
        ray_budget: Option<usize> = None,
        /// The meter that each pair gets.
        awareness: AwarenessSettings = AwarenessSettings::default(),
    }
}

impl CrowdSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::at_least_one("ray_budget", self.ray_budget.unwrap_or(1))
            .and(self.awareness.validate())
    }
}

/// A change in one observer's awareness of one target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdEvent<Who> {
    /// Whose awareness.
    pub observer: Who,
    /// Of whom.
    pub target: Who,
    /// What changed.
    pub kind: AwarenessChange,
    /// When, as a fraction of the step.
    pub fraction: f32,
}

/// What one observer knows of one target.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct PairState<Who> {
    pub pair: (Who, Who),
    pub sight: Sight,
    pub awareness: Awareness,
    /// The steps for which the budget has put off a look.
    pub waited: u32,
}

/// A pair in range.
#[derive(Clone, Debug)]
struct Candidate {
    observer: usize,
    target: usize,
    state: usize,
    /// Its part of the list of lines.
    lines: Range<usize>,
    distance: f64,
}

/// Memory that is reused from step to step.
#[derive(Clone, Debug)]
struct Scratch<Who> {
    finder: PairFinder,
    /// Sorted.
    observers: Vec<Who>,
    targets: Vec<Who>,
    transforms: Vec<DTransform>,
    candidates: Vec<Candidate>,
    lines: Vec<SightLine>,
    /// The candidate and the line of each ray to cast.
    rays: Vec<(usize, usize)>,
    sums: Vec<ScoreSum>,
    sorter: EventSorter,
    states: Vec<PairState<Who>>,
}

/// Sight and awareness for every pair of an observer and a target in range, in one batched call.
///
/// Under a [`ray_budget`](CrowdSettings#structfield.ray_budget), a pair that is put off keeps its
/// last sight. A pair's claim grows with its wait and falls with its distance, so near pairs come
/// first and none starves.
///
/// ```
/// use hitsense::vision::*;
/// use hitsense::{Eye, Scene, Vec3};
///
/// let (level, vision) = (Scene::<()>::new(), Vision::new(VisionSettings::default())?);
/// let guards = [Vec3::X, -Vec3::X].map(|forward| Eye::new(Vec3::ZERO, forward, Vec3::Y));
/// let guards = [Observer::new(1, guards[0], &vision), Observer::new(2, guards[1], &vision)];
/// let chest = [BodyPoint::new(Vec3::X * 8.0, 1.0)];
///
/// let (mut crowd, mut events) = (Crowd::new(CrowdSettings::default())?, Vec::new());
/// crowd.step(&level, &guards, &[Target::new(9, &chest)], 0.5, |_| Occluder::Opaque, &mut events)?;
/// assert!(crowd.sight(1, 9).seen && !crowd.sight(2, 9).seen);
/// assert!(crowd.observers_of(9).map(|(guard, ..)| guard).eq([1]));
/// assert_eq!(events[0].kind, AwarenessChange::Rose(Alertness::Suspicious));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias("UAIPerceptionComponent", "perception"))]
#[derive(Clone, Debug)]
pub struct Crowd<Who> {
    pub(super) settings: CrowdSettings,
    /// Sorted by pair.
    pub(super) states: Vec<PairState<Who>>,
    scratch: Scratch<Who>,
}

impl<Who: PartialEq> PartialEq for Crowd<Who> {
    fn eq(&self, other: &Self) -> bool {
        (&self.settings, &self.states) == (&other.settings, &other.states)
    }
}

impl<Who: Copy + Ord> Crowd<Who> {
    /// A crowd in which nobody has seen anybody.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: CrowdSettings) -> Result<Self> {
        settings.validate()?;
        let scratch = Scratch {
            finder: PairFinder::default(),
            observers: Vec::new(),
            targets: Vec::new(),
            transforms: Vec::new(),
            candidates: Vec::new(),
            lines: Vec::new(),
            rays: Vec::new(),
            sums: Vec::new(),
            sorter: EventSorter::default(),
            states: Vec::new(),
        };
        Ok(Self { settings, states: Vec::new(), scratch })
    }

    /// Looks, lets `seconds` pass, and replaces the contents of `events` with the changes in time order.
    ///
    /// An observer who is left out loses all awareness, with no event. A target who is left out is
    /// unseen, and is forgotten in time. Nobody looks at themselves.
    ///
    /// # Errors
    /// If `seconds`, an eye or a target is not valid, if two observers or two targets are the same
    /// person, if a target has more points than the whole ray budget, or if more pairs are in reach than
    /// the [limit](crate::limits).
    pub fn step<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        observers: &[Observer<Who>],
        targets: &[Target<Who>],
        seconds: f32,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
        events: &mut Vec<CrowdEvent<Who>>,
    ) -> Result<()> {
        check::step(seconds)?;
        self.admit(observers, targets)?;
        self.find_candidates(observers, targets)?;
        self.choose_rays();

        let Scratch { candidates, lines, rays, sums, .. } = &mut self.scratch;
        sums.clear();
        sums.resize(candidates.len(), ScoreSum::default());
        let parties = |index: usize| {
            (&observers[candidates[index].observer], &targets[candidates[index].target])
        };
        let each_ray = rays.iter().map(|&(candidate, line)| {
            let (observer, target) = parties(candidate);
            (observer.ray_to(target, &lines[line]), [observer.who, target.who])
        });
        look::trace(world, each_ray, &occluder, |ray, clarity| {
            let (candidate, line) = rays[ray];
            lines[line].add_to(&mut sums[candidate], parties(candidate).1, clarity);
        });
        for (index, sum) in sums.iter().enumerate() {
            let ((observer, target), state) =
                (parties(index), &mut self.states[candidates[index].state]);
            (state.sight, state.waited) =
                (sum.finish(target.points, target.visibility, observer.vision.settings()), 0);
        }

        events.clear();
        for PairState { pair: (observer, target), sight, awareness, .. } in &mut self.states {
            awareness.advance(sight, seconds, &mut |event| {
                let (kind, fraction) = (event.kind, event.fraction);
                events.push(CrowdEvent { observer: *observer, target: *target, kind, fraction });
            });
        }
        self.scratch.sorter.sort(events, |event| event.fraction);
        Ok(())
    }

    fn admit(&mut self, observers: &[Observer<Who>], targets: &[Target<Who>]) -> Result<()> {
        check::capacity("the number of observers and targets", observers.len() + targets.len())?;
        let scratch = &mut self.scratch;
        scratch.transforms.clear();
        for observer in observers {
            scratch.transforms.push(observer.eye.transform()?);
        }
        for target in targets {
            target.validate()?;
            let budget = self.settings.ray_budget.unwrap_or(usize::MAX);
            check::that(
                budget >= target.points.len(),
                "ray_budget",
                budget as f64,
                "at least the number of points on one target",
            )?;
        }
        sort_distinct(&mut scratch.observers, observers.iter().map(|observer| observer.who))?;
        sort_distinct(&mut scratch.targets, targets.iter().map(|target| target.who))
    }

    /// Lists the pairs with a point in a zone, and merges them with those that are remembered.
    fn find_candidates(
        &mut self,
        observers: &[Observer<Who>],
        targets: &[Target<Who>],
    ) -> Result<()> {
        let Scratch {
            finder,
            observers: present,
            transforms,
            candidates,
            lines,
            states: merged,
            ..
        } = &mut self.scratch;
        let reaches = observers.iter().map(|observer| {
            let eye = observer.eye.position.as_dvec3();
            let reach = observer.vision.reach.min(DAabb::FAR) + SEAM;
            Aabb3A::of(&DAabb::between(eye, eye).padded(reach).to_aabb())
        });
        let bodies = targets.iter().map(|target| {
            let points =
                target.points.iter().map(|point| Aabb3A::new(point.position, point.position));
            points.fold(Aabb3A::EMPTY, |all, one| all.merged(&one))
        });
        candidates.clear();
        lines.clear();
        for (target, observer) in finder.between(bodies, reaches)? {
            let (looker, looked_at) = (&observers[observer], &targets[target]);
            let Some(distance) = looker.distance_in_reach(looked_at) else { continue };
            let (first, was_seen) = (
                lines.len(),
                find(&self.states, (looker.who, looked_at.who))
                    .is_some_and(|state| state.sight.seen),
            );
            lines.extend(looker.lines(&transforms[observer], looked_at, was_seen));
            if lines.len() > first {
                candidates.push(Candidate {
                    observer,
                    target,
                    state: 0,
                    lines: first..lines.len(),
                    distance,
                });
            }
        }

        let pair_of = |candidate: &Candidate| {
            (observers[candidate.observer].who, targets[candidate.target].who)
        };
        candidates.sort_unstable_by_key(pair_of);
        let out_of_view = |state: PairState<Who>| {
            let remembered =
                !state.awareness.is_blank() && present.binary_search(&state.pair.0).is_ok();
            remembered.then_some(PairState { sight: Sight::UNSEEN, waited: 0, ..state })
        };
        let mut old = self.states.drain(..).peekable();
        for candidate in candidates {
            let pair = pair_of(candidate);
            while let Some(state) = old.next_if(|state| state.pair < pair) {
                merged.extend(out_of_view(state));
            }
            candidate.state = merged.len();
            merged.push(old.next_if(|state| state.pair == pair).unwrap_or_else(|| PairState {
                pair,
                sight: Sight::UNSEEN,
                awareness: Awareness::blank(self.settings.awareness.clone()),
                waited: 0,
            }));
        }
        merged.extend(old.filter_map(out_of_view));
        core::mem::swap(&mut self.states, merged);
        Ok(())
    }

    /// Keeps the candidates that the budget allows, and lists their rays.
    fn choose_rays(&mut self) {
        let Scratch { candidates, lines, rays, .. } = &mut self.scratch;
        let budget = self.settings.ray_budget.unwrap_or(usize::MAX);
        if lines.len() > budget {
            // A pair's priority is its wait over its distance. The added metre keeps that finite.
            let claim = |candidate: &Candidate| {
                (f64::from(self.states[candidate.state].waited) + 1.0) / (candidate.distance + 1.0)
            };
            candidates
                .sort_unstable_by(|a, b| claim(b).total_cmp(&claim(a)).then(a.state.cmp(&b.state)));
        }
        rays.clear();
        let mut chosen = 0;
        // Stopping at the first that does not fit keeps smaller ones from starving it.
        while let Some(next) =
            candidates.get(chosen).filter(|next| next.lines.len() <= budget - rays.len())
        {
            rays.extend(next.lines.clone().map(|line| (chosen, line)));
            chosen += 1;
        }
        for put_off in candidates.drain(chosen..) {
            let waited = &mut self.states[put_off.state].waited;
            *waited = waited.saturating_add(1);
        }
    }

    /// What `observer` last made of `target`.
    pub fn sight(&self, observer: Who, target: Who) -> Sight {
        find(&self.states, (observer, target)).map_or(Sight::UNSEEN, |state| state.sight)
    }

    /// `observer`'s awareness of `target`, or `None` if the target is in no zone and not remembered.
    pub fn awareness(&self, observer: Who, target: Who) -> Option<&Awareness> {
        find(&self.states, (observer, target)).map(|state| &state.awareness)
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin).
    ///
    /// # Errors
    /// If that would put a place that it remembers out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            for PairState { sight, awareness, .. } in &mut self.states {
                sight.best_point.iter_mut().chain(&mut awareness.position).for_each(&mut *point);
            }
        })
    }

    /// The targets that are in one of `observer`'s zones or are remembered, in order.
    pub fn targets_of(&self, observer: Who) -> impl Iterator<Item = (Who, &Sight, &Awareness)> {
        let own = &self.states[self.states.partition_point(|state| state.pair.0 < observer)..];
        own.iter()
            .take_while(move |state| state.pair.0 == observer)
            .map(|state| (state.pair.1, &state.sight, &state.awareness))
    }

    /// The observers who have `target` in a zone or remember them, in order.
    pub fn observers_of(&self, target: Who) -> impl Iterator<Item = (Who, &Sight, &Awareness)> {
        let theirs = self.states.iter().filter(move |state| state.pair.1 == target);
        theirs.map(|state| (state.pair.0, &state.sight, &state.awareness))
    }

    /// The crowd's settings.
    pub fn settings(&self) -> &CrowdSettings {
        &self.settings
    }
}

fn find<Who: Copy + Ord>(states: &[PairState<Who>], pair: (Who, Who)) -> Option<&PairState<Who>> {
    states.binary_search_by_key(&pair, |state| state.pair).ok().map(|index| &states[index])
}

fn sort_distinct<Who: Ord>(sorted: &mut Vec<Who>, people: impl Iterator<Item = Who>) -> Result<()> {
    sorted.clear();
    sorted.extend(people);
    sorted.sort_unstable();
    let repeats = sorted.windows(2).filter(|pair| pair[0] == pair[1]).count();
    check::that(repeats == 0, "the number of repeated observers or targets", repeats as f64, "zero")
}
