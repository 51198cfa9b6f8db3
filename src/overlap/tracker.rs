//! Begin and end events, from comparing this step's overlaps with the last one's.

use alloc::vec::Vec;

use super::candidates::{CandidatePair, CandidatePairs, OverlapPair};
use super::rect::Rect;
use super::settled::SettledPairs;
use super::swept::ContactInterval;
use crate::base::error::Result;
use crate::world::stamp::LastStep;
use crate::world::{Key, ShapeWorld};

/// Which way an overlap changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    /// The two began to touch.
    Began,
    /// The two separated, or one was removed, or the filter no longer accepts the pair.
    Ended,
}

/// The beginning or the end of an overlap. A step's events are in time order. At the same instant,
/// overlaps end before others begin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverlapEvent<Id> {
    /// Whether the overlap began or ended.
    pub kind: Change,
    /// The member of the pair that has the lower [`Key`].
    pub first: Id,
    /// The other member of the pair.
    pub second: Id,
    /// When it happened, as a fraction of the step. It is 1 unless the pair was
    /// [swept](OverlapTracker::step). There is one exception: if a teleport or a removal ends the
    /// overlap, and one of the two enters something else during the step, the fraction is 0.
    pub fraction: f32,
    keys: [Key; 2],
}

impl<Id: Copy + Eq> OverlapEvent<Id> {
    /// The member of the pair that is not `id`, or `None` if `id` is neither.
    pub fn other(&self, id: Id) -> Option<Id> {
        other_of([self.first, self.second], id)
    }
}

fn other_of<Id: Copy + Eq>([first, second]: [Id; 2], id: Id) -> Option<Id> {
    if id == first { Some(second) } else { (id == second).then_some(first) }
}

impl<Id: Copy> OverlapPair<Id> {
    fn event(&self, change: Change, fraction: f32) -> OverlapEvent<Id> {
        OverlapEvent {
            kind: change,
            first: self.ids[0],
            second: self.ids[1],
            fraction,
            keys: self.keys,
        }
    }
}

/// What a step found out about a pair that touched in it.
#[derive(Clone, Copy, Debug)]
struct PairContact<Id> {
    pair: OverlapPair<Id>,
    interval: ContactInterval,
    is_new: bool,
}

impl<Id: Copy> PairContact<Id> {
    /// A pair that overlapped, and is gone or no longer wanted.
    fn parted(&pair: &OverlapPair<Id>) -> Self {
        Self { pair, interval: ContactInterval { began: 0.0, ended: Some(1.0) }, is_new: false }
    }
}

/// A teleport, a removal or a filter ends an overlap at no time within the step, which counts as its end. If a
/// party goes on to enter something in that step, it must have left at the start.
fn end_before_entering<Id>(contacts: &mut [PairContact<Id>], entering: &mut Vec<Key>) {
    let entries = contacts.iter().filter(|contact| contact.is_new && contact.interval.began < 1.0);
    entering.clear();
    entering.extend(entries.flat_map(|contact| contact.pair.keys));
    entering.sort_unstable();
    for PairContact { pair, interval, is_new } in contacts {
        let enters = |key: &Key| entering.binary_search(key).is_ok();
        if !*is_new && interval.ended == Some(1.0) && pair.keys.iter().any(enters) {
            interval.ended = Some(0.0);
        }
    }
}

/// Remembers which pairs overlap, and reports the changes.
///
/// Every [`Change::Began`] is followed by exactly one [`Change::Ended`], even if one of the pair is
/// removed, teleported or filtered out. Use a separate tracker for each set of things.
///
/// ```
/// use hitsense::Vec2;
/// use hitsense::overlap::{Change, OverlapTracker, Rect};
///
/// let at = |x| Rect::from_center_size(Vec2::X * x, Vec2::ONE);
/// let (player, coin) = (1u32, 2);
/// let (mut tracker, mut events) = (OverlapTracker::new(), Vec::new());
///
/// tracker.step_rects([(player, at(0.0)), (coin, at(0.9))], |_, _| true, &mut events)?;
/// assert!(events[0].kind == Change::Began && tracker.overlaps_of(player).eq([coin]));
///
/// tracker.step_rects([(player, at(0.0))], |_, _| true, &mut events)?; // the coin is taken
/// assert_eq!((events[0].kind, events[0].other(player)), (Change::Ended, Some(coin)));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias(
    "OnTriggerEnter",
    "OnTriggerExit",
    "OnComponentBeginOverlap",
    "OnComponentEndOverlap",
    "Area3D",
    "body_entered"
))]
#[derive(Clone, Debug)]
pub struct OverlapTracker<Id> {
    /// The pairs that overlap and are not `settled`, sorted by keys.
    pub(super) current: Vec<OverlapPair<Id>>,
    pub(super) settled: SettledPairs<Id>,
    contacts: Vec<PairContact<Id>>,
    /// Working memory: the sorted keys of what enters something before the step ends.
    entering: Vec<Key>,
    candidates: CandidatePairs<Id>,
    last_step: LastStep,
}

impl<Id: PartialEq> PartialEq for OverlapTracker<Id> {
    fn eq(&self, other: &Self) -> bool {
        self.settled.with(&self.current).eq(other.settled.with(&other.current))
    }
}

impl<Id> Default for OverlapTracker<Id> {
    fn default() -> Self {
        Self {
            current: Vec::new(),
            settled: SettledPairs::default(),
            contacts: Vec::new(),
            entering: Vec::new(),
            candidates: CandidatePairs::default(),
            last_step: LastStep::default(),
        }
    }
}

impl<Id: Copy + Eq> OverlapTracker<Id> {
    /// A tracker in which nothing overlaps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tests every pair of the world's colliders that `keep` accepts, using their exact shapes, and
    /// replaces the contents of `events` with the changes. Call it once in each step. `keep` gets
    /// the collider with the lower key first.
    ///
    /// If either collider is convex or a compound, the pair is *swept*, or tested along its whole
    /// motion. Passing right through in one step then gives both a `Began` and an `Ended`. Any
    /// other pair, such as two meshes, is tested only at its end poses.
    ///
    /// On a [`Scene`](crate::Scene), only the colliders that have changed are tested again. On any
    /// other world, the cost grows with the total number of colliders.
    ///
    /// # Errors
    /// [`UnsupportedPair`](crate::Error::UnsupportedPair), if `keep` accepts a pair that cannot be
    /// tested. It is also an error if there are more pairs than the [limit](crate::limits), or if
    /// the scene has not [begun](crate::Scene::begin_step) a new step.
    pub fn step<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        keep: impl Fn(Id, Id) -> bool,
        events: &mut Vec<OverlapEvent<Id>>,
    ) -> Result<()> {
        self.last_step.check_begun(world)?;
        let (revision, are_few) = self.candidates.find_changes(world);
        let disturbs = |thing: &(Key, Id)| self.settled.has_party(thing.0);
        if !are_few
            || self.candidates.changed.iter().any(disturbs)
            || !self.settled.are_kept_as_before(&keep)
        {
            self.settled.bring_back(&mut self.candidates.pairs, &mut self.current);
        }
        self.candidates.update(world, (revision, are_few))?;
        self.compare(events, |CandidatePair { pair, touches }, overlapped| {
            let [first, second] = pair.ids;
            if !keep(first, second) {
                return Ok(None);
            }
            if let Some(touches) = *touches {
                let ended = (!touches).then_some(1.0);
                return Ok((touches || overlapped).then_some(ContactInterval { began: 1.0, ended }));
            }
            let Some((first, second)) = world.collider(first).zip(world.collider(second)) else {
                return Ok(None);
            };
            let interval =
                ContactInterval::between(first.with_id(()), second.with_id(()), overlapped)?;
            *touches = Some(interval.is_some_and(|interval| interval.ended.is_none()));
            Ok(interval)
        })?;
        if are_few {
            let CandidatePairs { pairs, changed, .. } = &mut self.candidates;
            let has_changed =
                |key: &Key| changed.binary_search_by_key(key, |thing| thing.0).is_ok();
            self.settled
                .set_aside((pairs, &mut self.current), |pair| !pair.keys.iter().any(has_changed));
        }
        self.last_step.note(world);
        Ok(())
    }

    /// Like [`step`](Self::step), for rectangles that have the game's own ids. Never reuse an id
    /// for a different object: use generational ids. Several rectangles may share one id.
    ///
    /// Rectangles have no motion, so every event has the fraction 1, and the events are sorted by
    /// key.
    ///
    /// # Errors
    /// If a rectangle is not valid, or there are more pairs than the [limit](crate::limits).
    pub fn step_rects(
        &mut self,
        rects: impl IntoIterator<Item = (Id, Rect)>,
        keep: impl Fn(Id, Id) -> bool,
        events: &mut Vec<OverlapEvent<Id>>,
    ) -> Result<()>
    where
        Id: Into<Key>,
    {
        self.settled.bring_back(&mut self.candidates.pairs, &mut self.current);
        self.candidates.set_rects(rects)?;
        self.compare(events, |CandidatePair { pair, .. }, _| {
            Ok(keep(pair.ids[0], pair.ids[1])
                .then_some(ContactInterval { began: 1.0, ended: None }))
        })?;
        events.sort_unstable_by_key(|event| event.keys);
        Ok(())
    }

    /// `test` is told whether a pair whose boxes touch overlapped before.
    fn compare(
        &mut self,
        events: &mut Vec<OverlapEvent<Id>>,
        test: impl Fn(&mut CandidatePair<Id>, bool) -> Result<Option<ContactInterval>>,
    ) -> Result<()> {
        let Self { current, contacts, entering, candidates, .. } = self;
        // All three lists are sorted by keys, so they are walked side by side.
        let mut old = current.iter().peekable();
        contacts.clear();
        for candidate in &mut candidates.pairs {
            let pair = candidate.pair;
            let gone = core::iter::from_fn(|| old.next_if(|old| old.keys < pair.keys));
            contacts.extend(gone.map(PairContact::parted));
            let before = old.next_if(|old| old.keys == pair.keys);
            let contact = |interval| PairContact { pair, interval, is_new: before.is_none() };
            contacts.extend(
                test(candidate, before.is_some())?.map(contact).or(before.map(PairContact::parted)),
            );
        }
        contacts.extend(old.map(PairContact::parted));

        end_before_entering(contacts, entering);

        events.clear();
        for PairContact { pair, interval: ContactInterval { began, ended }, is_new } in
            contacts.iter()
        {
            events.extend(is_new.then(|| pair.event(Change::Began, *began)));
            events.extend(ended.map(|fraction| pair.event(Change::Ended, fraction)));
        }
        // At one instant leaving comes first, unless that is when the same pair began.
        let tie = |event: &OverlapEvent<Id>| {
            let began_then = || {
                let place = contacts.binary_search_by_key(&event.keys, |contact| contact.pair.keys);
                let contact = place.ok().map(|place| &contacts[place]);
                contact.is_some_and(|it| it.is_new && it.interval.began == event.fraction)
            };
            (event.kind == Change::Began || began_then(), event.keys, event.kind)
        };
        events.sort_unstable_by(|a, b| {
            a.fraction.total_cmp(&b.fraction).then_with(|| tie(a).cmp(&tie(b)))
        });
        current.clear();
        current.extend(
            contacts
                .iter()
                .filter(|contact| contact.interval.ended.is_none())
                .map(|contact| contact.pair),
        );
        Ok(())
    }

    /// Every pair that overlaps, in the order of their keys.
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = (Id, Id)> + '_ {
        self.settled.with(&self.current).map(|pair| (pair.ids[0], pair.ids[1]))
    }

    /// Everything that overlaps `id`, in the order of their keys. This looks through all the pairs.
    pub fn overlaps_of(&self, id: Id) -> impl Iterator<Item = Id> + '_ {
        self.settled.with(&self.current).filter_map(move |pair| other_of(pair.ids, id))
    }
}
