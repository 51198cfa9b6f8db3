//! Many observers and many targets in one call.

mod looking;
mod noticing;
mod roster;
pub(super) mod table;

use alloc::vec::Vec;

use glam::Vec3;

use self::looking::Looks;
use self::noticing::Sounds;
use self::roster::Roster;
use self::table::{PairState, PairTable, Turn};
use super::air::Roadmap;
use super::awareness::{Awareness, AwarenessChange, AwarenessEvent, AwarenessSettings};
use super::look::Observer;
use super::occlusion::Occluder;
use super::sight::Sight;
use super::target::Target;
use crate::base::error::Result;
use crate::base::event_sort::EventSorter;
use crate::base::settings::settings;
use crate::base::{check, origin};
use crate::world::RayWorld;
use crate::world::stamp::LastStep;

settings! {
    /// What makes a [`Crowd`].
    pub struct CrowdSettings {
        /// The meter that each pair gets.
        awareness: AwarenessSettings = AwarenessSettings::default(),
        /// The most rays that one step casts, through smoke and foliage too, or `None` for no limit.
        /// A pair that needs more than this by itself is looked at in a step of its own.
        max_rays: Option<usize> = None,
    }
}

impl CrowdSettings {
    pub(super) fn validate(&self) -> Result<()> {
        check::at_least_one("max_rays", self.max_rays.unwrap_or(1))?;
        self.awareness.validate()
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

/// Sight, hearing and awareness for every pair of an observer and a target in range, in batches.
///
/// Under a [budget](CrowdSettings#structfield.max_rays), a pair's claim grows with its wait and falls
/// with its distance, so near pairs come first and none starves. A pair that is put off keeps its last
/// sight, but its meter gains the time between two looks only if both saw the target.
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
    pub(super) table: PairTable<Who>,
    /// Seconds. It times the observers' intervals, and runs only while one has an interval.
    pub(super) clock: f64,
    /// The corners that noises have gone round.
    pub(super) roadmap: Roadmap,
    last_step: LastStep,
    // Memory that is reused from step to step.
    roster: Roster<Who>,
    looks: Looks<Who>,
    sounds: Sounds,
    sorter: EventSorter,
}

impl<Who: PartialEq> PartialEq for Crowd<Who> {
    fn eq(&self, other: &Self) -> bool {
        (&self.settings, self.clock, &self.table) == (&other.settings, other.clock, &other.table)
            && self.roadmap.graph == other.roadmap.graph
    }
}

impl<Who: Copy + Ord> Crowd<Who> {
    /// A crowd in which nobody has seen anybody.
    ///
    /// # Errors
    /// If a setting is not valid.
    pub fn new(settings: CrowdSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            table: PairTable::new(settings.awareness.clone()),
            settings,
            clock: 0.0,
            roadmap: Roadmap::default(),
            last_step: LastStep::default(),
            roster: Roster::new(),
            looks: Looks::new(),
            sounds: Sounds::default(),
            sorter: EventSorter::default(),
        })
    }

    /// Looks, lets `seconds` pass, and replaces the contents of `events` with the changes in time order.
    ///
    /// An observer who is left out loses all awareness, with no event: one who is
    /// [asleep](Observer#structfield.asleep) loses it in time. A target who is left out is unseen, and is
    /// forgotten in time. Nobody looks at themselves.
    ///
    /// # Errors
    /// If `seconds`, a waking observer or a target is not valid, if two observers or two targets are the
    /// same person, if more pairs are in reach than the [limit](crate::limits), or if the world's origin has been
    /// [shifted](Self::shift_origin) and the crowd's has not.
    pub fn step<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        observers: &[Observer<Who>],
        targets: &[Target<Who>],
        seconds: f32,
        occluder: impl Fn(W::Id) -> Occluder<Who>,
        events: &mut Vec<CrowdEvent<Who>>,
    ) -> Result<()> {
        check::step(seconds).and_then(|()| self.check_origin(world))?;
        let Self { settings, table, clock, roster, looks, .. } = self;
        let span = *clock..*clock + f64::from(seconds);
        roster.call(observers)?;
        let has_intervals = roster.choose_lookers(observers, table, &span)?;
        looks.admit(targets)?;
        looks.find_candidates(roster, observers, targets, table)?;
        looks.look(world, (roster, observers, targets), &occluder, settings, table);
        *clock = if has_intervals { span.end } else { span.start };

        events.clear();
        table.each(|(observer, target), turn, PairState { sight, awareness }| {
            let emit = &mut |AwarenessEvent { kind, fraction }| {
                events.push(CrowdEvent { observer, target, kind, fraction });
            };
            match turn {
                Turn::Asleep => awareness.advance(&Sight::UNSEEN, seconds, emit),
                Turn::Waiting if sight.seen => awareness.hold(seconds.into()),
                _ => awareness.advance(sight, seconds, emit),
            }
        });
        self.sorter.make_room(events.capacity());
        self.sorter.sort(events, |event| event.fraction);
        self.last_step.note(world);
        Ok(())
    }

    /// A crowd that remembers nobody need not be shifted. A roadmap that is left behind is replaced in time.
    fn check_origin<W: RayWorld + ?Sized>(&self, world: &W) -> Result<()> {
        if self.table.entries.is_empty() {
            Ok(())
        } else {
            self.last_step.check_origin(world, "crowd")
        }
    }

    /// What `observer` last made of `target`: the points in view, and the best to aim at.
    pub fn sight(&self, observer: Who, target: Who) -> Sight {
        self.table.get((observer, target)).map_or(Sight::UNSEEN, |state| state.sight)
    }

    /// `observer`'s awareness of `target`, or `None` if the target is in no zone and not remembered.
    pub fn awareness(&self, observer: Who, target: Who) -> Option<&Awareness> {
        self.table.get((observer, target)).map(|state| &state.awareness)
    }

    /// Makes everyone forget `target` at once, with no event, as when it dies or respawns.
    pub fn forget(&mut self, target: Who) {
        self.table.retain(|pair| pair.1 != target);
    }

    /// Makes one observer forget one target at once, with no event, as when it changes sides.
    pub fn forget_pair(&mut self, observer: Who, target: Who) {
        self.table.remove((observer, target));
    }

    /// Makes the point `origin` the [new origin](crate::Scene::shift_origin).
    ///
    /// # Errors
    /// If that would put a place that it remembers out of range.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        origin::shift(origin, |point| {
            self.table.each(|_, _, state| {
                state
                    .sight
                    .best_point
                    .iter_mut()
                    .chain(state.awareness.places())
                    .for_each(&mut *point);
            });
        })?;
        self.roadmap.graph.shift_origin(origin);
        self.last_step.shift(origin);
        Ok(())
    }

    /// Renames everyone whom it knows, as when a loaded game's entities have new ids.
    pub fn rename(&mut self, new_name: impl FnMut(Who) -> Who) {
        self.table.rename(new_name);
    }

    /// The targets that are in one of `observer`'s zones or are remembered, in order.
    pub fn targets_of(&self, observer: Who) -> impl Iterator<Item = (Who, &Sight, &Awareness)> {
        let own =
            self.table.entries_of(observer).map(|entry| (entry.pair.1, self.table.state(entry)));
        own.map(|(target, state)| (target, &state.sight, &state.awareness))
    }

    /// The observers who have `target` in a zone or remember them, in order.
    pub fn observers_of(&self, target: Who) -> impl Iterator<Item = (Who, &Sight, &Awareness)> {
        let theirs = self.table.iter().filter(move |(entry, _)| entry.pair.1 == target);
        theirs.map(|(entry, state)| (entry.pair.0, &state.sight, &state.awareness))
    }

    /// The crowd's settings.
    pub fn settings(&self) -> &CrowdSettings {
        &self.settings
    }
}
