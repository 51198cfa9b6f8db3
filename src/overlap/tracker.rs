//! Begin and end events, from comparing this step's overlaps with the last one's.

use alloc::vec::Vec;

use super::pairs::aabb;
use super::rect::Rect;
use super::swept::ContactInterval;
use crate::base::check;
use crate::base::error::Result;
use crate::bvh::node::Aabb3A;
use crate::bvh::pairs::PairFinder;
use crate::geometry::aabb::DAabb;
use crate::world::{Key, ShapeWorld, visit_kept};

/// Which way an overlap changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    /// The two came to touch.
    Began,
    /// They parted, or one was removed, or the pair is no longer wanted.
    Ended,
}

/// The beginning or the end of an overlap. A step's events are in time order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverlapEvent<Id> {
    /// Which it is.
    pub kind: Change,
    /// The party with the lower [`Key`].
    pub first: Id,
    /// The other party.
    pub second: Id,
    /// When, as a fraction of the step. It is 1 unless the pair was [swept](OverlapTracker::step).
    pub fraction: f32,
    keys: [Key; 2],
}

impl<Id: Copy + Eq> OverlapEvent<Id> {
    /// The party that is not `id`, or `None` if `id` is neither.
    pub fn other(&self, id: Id) -> Option<Id> {
        other_of([self.first, self.second], id)
    }
}

fn other_of<Id: Copy + Eq>([first, second]: [Id; 2], id: Id) -> Option<Id> {
    if id == first { Some(second) } else { (id == second).then_some(first) }
}

/// Two things, the one with the lower key first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OverlapPair<Id> {
    pub keys: [Key; 2],
    pub ids: [Id; 2],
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
}

/// Remembers which pairs overlap, and reports the changes.
///
/// Every [`Change::Began`] gets exactly one [`Change::Ended`], even if a party is removed,
/// teleported or filtered out. Use one tracker for one set of things.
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
    /// Sorted by keys.
    pub(super) current: Vec<OverlapPair<Id>>,
    contacts: Vec<PairContact<Id>>,
    /// Sorted by key.
    things: Vec<(Key, Id, Aabb3A)>,
    finder: PairFinder,
}

impl<Id: PartialEq> PartialEq for OverlapTracker<Id> {
    fn eq(&self, other: &Self) -> bool {
        self.current == other.current
    }
}

impl<Id> Default for OverlapTracker<Id> {
    fn default() -> Self {
        Self {
            current: Vec::new(),
            contacts: Vec::new(),
            things: Vec::new(),
            finder: PairFinder::default(),
        }
    }
}

impl<Id: Copy + Eq> OverlapTracker<Id> {
    /// A tracker in which nothing overlaps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tests every pair of the world's colliders that `keep` accepts, by their true shapes, and
    /// replaces the contents of `events` with the changes. Call it once a step.
    ///
    /// `keep` gets the party with the lower key first. A pair in which one is a ball or a capsule is
    /// swept, so passing right through in one step gives a beginning and an end. Any other pair is
    /// tested at its end poses. The cost grows with the whole world, so give it a
    /// [view](crate::Scene::view) of just the layers that matter.
    ///
    /// # Errors
    /// [`UnsupportedPair`](crate::Error::UnsupportedPair), if `keep` accepts a pair that cannot be tested.
    pub fn step<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        keep: impl Fn(Id, Id) -> bool,
        events: &mut Vec<OverlapEvent<Id>>,
    ) -> Result<()> {
        self.things.clear();
        visit_kept(world, DAabb::EVERYWHERE.to_aabb(), &|_| true, |collider| {
            self.things.extend(
                collider
                    .bounds()
                    .map(|bounds| (world.key(collider.id), collider.id, Aabb3A::of(&bounds))),
            );
        });
        self.compare(events, |pair, overlapped| {
            let [first, second] = pair.ids;
            let colliders =
                keep(first, second).then(|| world.collider(first).zip(world.collider(second)));
            let Some((first, second)) = colliders.flatten() else { return Ok(None) };
            ContactInterval::between(first.with_id(()), second.with_id(()), overlapped)
        })
    }

    /// As [`step`](Self::step), for rectangles under the game's own ids. An id must never be used
    /// again for something else, so give it a generation. Several rectangles may share one.
    ///
    /// # Errors
    /// If a rectangle is not valid.
    pub fn step_rects(
        &mut self,
        rects: impl IntoIterator<Item = (Id, Rect)>,
        keep: impl Fn(Id, Id) -> bool,
        events: &mut Vec<OverlapEvent<Id>>,
    ) -> Result<()>
    where
        Id: Into<Key>,
    {
        self.things.clear();
        for (id, rect) in rects {
            rect.validate().and(check::capacity("the number of things", self.things.len() + 1))?;
            self.things.push((id.into(), id, aabb(&rect)));
        }
        self.compare(events, |pair, _| {
            Ok(keep(pair.ids[0], pair.ids[1])
                .then_some(ContactInterval { began: 1.0, ended: None }))
        })
    }

    /// `test` is told whether a pair whose boxes touch overlapped before.
    fn compare(
        &mut self,
        events: &mut Vec<OverlapEvent<Id>>,
        test: impl Fn(&OverlapPair<Id>, bool) -> Result<Option<ContactInterval>>,
    ) -> Result<()> {
        let Self { current, contacts, things, finder } = self;
        check::capacity("the number of things", things.len())?;
        let overlapped = |pair: &OverlapPair<Id>| {
            current.binary_search_by_key(&pair.keys, |old| old.keys).is_ok()
        };
        things.sort_unstable_by_key(|thing| thing.0);
        contacts.clear();
        for (first, second) in finder.within(things.iter().map(|thing| thing.2)) {
            let (first, second) = (things[first], things[second]);
            let pair = OverlapPair { keys: [first.0, second.0], ids: [first.1, second.1] };
            if first.0 != second.0
                && let Some(interval) = test(&pair, overlapped(&pair))?
            {
                contacts.push(PairContact { pair, interval });
            }
        }
        contacts.sort_unstable_by_key(|contact| contact.pair.keys);
        contacts.dedup_by_key(|contact| contact.pair.keys);

        events.clear();
        for PairContact { pair, interval: ContactInterval { began, ended } } in contacts.iter() {
            events.extend((!overlapped(pair)).then(|| pair.event(Change::Began, *began)));
            events.extend(ended.map(|fraction| pair.event(Change::Ended, fraction)));
        }
        let gone = current.iter().filter(|old| {
            contacts.binary_search_by_key(&old.keys, |contact| contact.pair.keys).is_err()
        });
        events.extend(gone.map(|pair| pair.event(Change::Ended, 1.0)));
        events.sort_unstable_by(|a, b| {
            a.fraction.total_cmp(&b.fraction).then((a.keys, a.kind).cmp(&(b.keys, b.kind)))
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
        self.current.iter().map(|pair| (pair.ids[0], pair.ids[1]))
    }

    /// Everything that overlaps `id`, in the order of their keys. This looks through all the pairs.
    pub fn overlaps_of(&self, id: Id) -> impl Iterator<Item = Id> + '_ {
        self.current.iter().filter_map(move |pair| other_of(pair.ids, id))
    }
}
