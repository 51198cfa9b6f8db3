//! A bidirectional search of a visibility graph that is found as it goes.
//!
//! One tree of corners grows from the noise, and serves every ear. A small one grows from each ear. The ears take
//! turns, in which one [explores](super::explore) from a node of either tree, tries a few [links](super::link)
//! between the two, and [joins](super::join) them by the first that is clear.
//!
//! A *node* is a corner that a way from one end reaches. A *sweep* turns a ray about a node to find more corners, and
//! a *link* is a ray between a node of each tree. The *cost* of a way is the length of the straight way that is as loud.
//!
//! The constants of the search say only what is tried first. They were chosen by the ways found for a given
//! number of rays, in a dungeon, a shooter's arena and a floor of rooms. The ignored tests in
//! `tests/vision/levels.rs` measure that.

use glam::Vec3;
use smallvec::SmallVec;

use super::medium::{Medium, Way};
use super::node::Node;
use super::rays::{Rays, Wall};
use super::tree::{MAX_NODES, Tree};

/// The most ears in one search.
pub(in crate::vision) const MAX_EARS: usize = 128;

/// The most walls that are remembered in one turn.
pub(super) const MAX_WALLS: usize = 8;

/// Nodes stand well off their edges, so a way may seem this many times as costly as it is once it is taut.
const SLACK: f32 = 2.15;

/// Once an ear has a way, another is looked at only if its estimate is under this many times the first one's cost.
/// A crowd looks only for much louder ways, which leaves the rays to those who have heard nothing.
const WORTH_FINDING: f32 = 0.8;
const WORTH_FINDING_ALONE: f32 = 1.25;

/// The next turn goes to the ear that has spent least. Every ear starts as if it had cast this many rays.
const FIRST_RAYS: f32 = 90.0;

/// An ear's rays are weighted by its distance as a share of earshot, plus this. So near ears get more rays.
const LEAST_WEIGHT: f32 = 0.155;

/// An ear's rays weigh this many times more once it has a way.
const ONCE_HEARD: f32 = 4.7;

/// In a round, every ear tries links to the nodes that the others have found. There is one each time that this share
/// of the budget has been spent, and one at the end.
const ROUND_SHARE: f32 = 0.79;

/// This many rays are kept for the last round, for each ear that has no way.
const LAST_RAYS: usize = 3;

/// An ear with no way tries this many links before it explores, and this many in a round.
const LINKS: usize = 3;
const ROUND_LINKS: usize = 8;

/// An ear that has a way tries this many links, and only from its own place.
const LINKS_ONCE_HEARD: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Ear {
    /// A way must cost less than this.
    pub cost: f32,
    /// The search ignores any way that is estimated to cost more than this.
    pub bound: f32,
    pub is_heard: bool,
    /// The last node of its tree. The first has the ear's own index.
    pub last: u16,
    /// The rays that it has spent, times their weight. It is infinite once there is nothing left to try.
    pub spent: f32,
    weight: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub ear: usize,
    explores: bool,
}

pub(super) struct Search {
    pub medium: Medium,
    /// The tree from the noise, and the nodes of those from the ears.
    pub forward: Tree,
    pub backward: SmallVec<[Node; MAX_NODES]>,
    pub ears: SmallVec<[Ear; MAX_EARS]>,
    /// The walls that have blocked the links of this turn.
    pub walls: SmallVec<[Wall; MAX_WALLS]>,
    unheard: usize,
    round_rays: usize,
    /// The next round starts when this many rays are left. There is none after the last.
    next_round: Option<usize>,
    /// The ears that are yet to have their turn in this round.
    round: core::ops::Range<usize>,
}

impl Search {
    #[inline]
    pub fn new(medium: Medium) -> Self {
        Self {
            medium,
            forward: Tree::default(),
            backward: SmallVec::new(),
            ears: SmallVec::new(),
            walls: SmallVec::new(),
            unheard: 0,
            round_rays: 0,
            next_round: None,
            round: 0..0,
        }
    }

    /// Takes the places of the noise, and each ear with the cost that its way must be under.
    pub fn start(&mut self, places: &[Vec3], ears: impl Iterator<Item = (Vec3, f32)>) {
        for &place in places {
            self.forward.push(Node::end(place));
        }
        for ((place, cost), last) in ears.zip(0..) {
            let weight = place.distance(places[0]) / cost + LEAST_WEIGHT;
            let (bound, spent) = (cost * SLACK, FIRST_RAYS * weight);
            self.ears.push(Ear { cost, bound, is_heard: false, last, spent, weight });
            self.backward.push(Node::end(place));
        }
        self.unheard = self.ears.len();
    }

    /// Plans the turns for so many rays.
    pub fn plan(&mut self, budget: usize) {
        self.round_rays = (budget as f32 * ROUND_SHARE) as usize;
        self.next_round = Some(budget - self.round_rays);
    }

    pub fn next_turn(&mut self, rays_left: usize) -> Option<Turn> {
        if self.round.is_empty() {
            let (next_round, kept) = (self.next_round?, self.unheard * LAST_RAYS);
            let spent = self.ears.iter().map(|ear| ear.spent).enumerate();
            let (ear, spent) = spent.min_by_key(|(_, spent)| spent.to_bits())?;
            if spent.is_infinite() || rays_left <= kept {
                self.next_round = None;
            } else if rays_left <= next_round && rays_left > kept * 2 {
                self.next_round = Some(rays_left.saturating_sub(self.round_rays.max(1)));
            } else {
                return Some(Turn { ear, explores: true });
            }
            self.round = 0..self.ears.len();
        }
        self.round.next().filter(|_| rays_left > 0).map(|ear| Turn { ear, explores: false })
    }

    /// Gives a way to the turn's ear, if it finds a louder one.
    pub fn take(&mut self, Turn { ear, explores }: Turn, rays: &mut Rays) -> Option<Way> {
        let (before, is_heard) = (rays.left, self.ears[ear].is_heard);
        self.walls.clear();
        rays.ear = Some(ear);
        let (last, links) = match (is_heard, explores) {
            (true, _) => (ear as u16, LINKS_ONCE_HEARD),
            (false, true) => (self.ears[ear].last, LINKS),
            (false, false) => (self.ears[ear].last, ROUND_LINKS),
        };
        let mut way = self.link(ear, last, links, rays);
        if explores && way.is_none() {
            let links = self.explore(ear, rays);
            way = self.link(ear, self.ears[ear].last, links, rays);
        }
        if explores {
            self.ears[ear].spent += (before - rays.left + 1) as f32 * self.ears[ear].weight;
        }
        way.inspect(|way| self.accept(ear, way))
    }

    /// Notes that an ear has a louder way, so that only a way that is louder still is looked for.
    pub fn accept(&mut self, ear: usize, way: &Way) {
        let (is_alone, ear) = (self.is_alone(), &mut self.ears[ear]);
        if !ear.is_heard {
            (ear.spent, ear.weight) = (ear.spent * ONCE_HEARD, ear.weight * ONCE_HEARD);
            self.unheard -= 1;
        }
        let worth = if is_alone { WORTH_FINDING_ALONE } else { WORTH_FINDING };
        (ear.cost, ear.bound, ear.is_heard) = (way.cost(), way.cost() * worth, true);
    }

    /// Whether one ear has the whole budget, and so can afford to be thorough.
    pub fn is_alone(&self) -> bool {
        self.ears.len() == 1
    }

    /// The nodes of an ear's tree, with their indices.
    pub fn nodes_of(&self, ear: usize) -> impl Iterator<Item = (u16, &Node)> {
        let nodes = &self.backward[..];
        let at = |index: u16| Some((index, nodes.get(usize::from(index))?));
        core::iter::successors(at(self.ears[ear].last), move |(_, node)| at(node.previous))
    }
}
